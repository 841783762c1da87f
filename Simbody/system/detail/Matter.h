// The subsystem behind SimbodyMatterSubsystem: it owns the bodies, and runs the passes by stage.
#pragma once

#include "Simbody/system/SimbodyMatterSubsystem.h"
#include "Simbody/tree/detail/Passes.h"

namespace carom::detail {

/// A result in the user's frames, which the passes do not need. It is computed for a body once
/// someone has asked for it, and at every realization after that, so that a reference stays
/// current.
template <class T> class OnDemand {
public:
    template <class Compute> const T& get(int body, int bodyCount, Compute compute) {
        if (values_.empty() || isWanted_[body] == 0) [[unlikely]] {
            values_.resize(bodyCount);
            isWanted_.resize(bodyCount);
            wanted_.reserve(bodyCount);
            values_[body] = compute(body);
            isWanted_[body] = 1;
            wanted_.push_back(body);
        }
        return values_[body];
    }
    template <class Compute> void refresh(Compute compute) {
        for (const int body : wanted_) values_[body] = compute(body);
    }

private:
    std::vector<T> values_;
    std::vector<char> isWanted_;
    std::vector<int> wanted_;
};

/// Everything that the matter caches in a State. All of it is from stage Position on, which no
/// copy of a State keeps, so a copy of this starts empty.
struct MatterCache {
    MatterCache() = default;
    MatterCache(const MatterCache&) {}
    MatterCache& operator=(const MatterCache&) {
        return *this;
    } // NOLINT(bugprone-unhandled-self-assignment)
    ~MatterCache() = default;

    PositionCache pos;
    VelocityCache vel;
    AccelerationCache acc;
    OperatorScratch scratch;
    Vector_<SpatialVec> bodyForces;
    Vector_<Vec3> particleForces;
    Vector mobilityForces;
    Vector_<SpatialVec> reactions;
    StageVersion reactionsVersion = 0;
    OnDemand<Transform> X_GB;
    OnDemand<Transform> X_FM;
    OnDemand<SpatialVec> V_GB;
    OnDemand<SpatialVec> V_FM;
    OnDemand<SpatialVec> A_GB;
};

class Matter final : public Subsystem::Guts {
public:
    Matter();

    static const Matter& of(const SimbodyMatterSubsystem& handle) {
        return static_cast<const Matter&>(handle.getSubsystemGuts());
    }
    const SimbodyMatterSubsystem& handle() const {
        return static_cast<const SimbodyMatterSubsystem&>(getOwnerSubsystemHandle());
    }

    Mobilizer& adopt(std::unique_ptr<Mobilizer> mobilizer, const Mobilizer* parent);
    const std::vector<std::unique_ptr<Mobilizer>>& mobilizers() const { return mobilizers_; }

    /// The compiled tree, which exists if the State is one that this System can use.
    const Tree& tree(const State& state) const {
        indexIn(state);
        return tree_;
    }
    /// The cache, once it has been checked to hold this System's results for the stage.
    MatterCache& cache(const State& state, Stage stage, const char* caller) const {
        if (!owns(state)) [[unlikely]]
            failNotRealizedHere(state, caller);
        state.requireStage(stage, caller);
        return uncheckedCache(state);
    }

    bool usesEulerAngles(const State& state) const {
        return valueAs<bool>(getDiscreteVariable(state, usesEulerAngles_));
    }
    void setUsesEulerAngles(State& state, bool uses) const {
        valueAs<bool>(updDiscreteVariable(state, usesEulerAngles_)) = uses;
    }
    Coordinates coordinates(const State& state) const {
        return {getQ(state).data(), !tree_.quaternionJoints.empty() && usesEulerAngles(state)};
    }
    /// Writes q from the same coordinates in the other form, or in the same.
    void convertCoordinates(Coordinates from, WritableCoordinates to) const;
    void normalizeQuaternions(State& state, Vector& qErrorEstimate, const ProjectOptions& options,
                              ProjectResults& results) const;
    /// Names the mobilizer that has a q, or a u.
    std::string describeCoordinate(int index, bool isSpeed) const;

    const Transform& bodyPose(const State& state, int body) const;
    const Transform& mobilizerPose(const State& state, int body) const;
    const SpatialVec& bodyVelocity(const State& state, int body) const;
    const SpatialVec& mobilizerVelocity(const State& state, int body) const;
    const SpatialVec& bodyAcceleration(const State& state, int body) const;
    const Vector_<SpatialVec>& reactions(const State& state) const;

    bool showsDefaultGeometry = true;

private:
    int realizeSubsystemTopologyImpl(State& state) const override;
    int realizeSubsystemModelImpl(State& state) const override;
    int realizeSubsystemPositionImpl(const State& state) const override;
    int realizeSubsystemVelocityImpl(const State& state) const override;
    int realizeSubsystemDynamicsImpl(const State& state) const override;
    int realizeSubsystemAccelerationImpl(const State& state) const override;
    int calcDecorativeGeometryAndAppendImpl(const State& state, Stage stage,
                                            Array_<DecorativeGeometry>& geometry) const override;
    bool isIdleAtImpl(Stage stage) const override {
        return stage == Stage::Time || stage == Stage::Report;
    }
    std::uint64_t hashStructureImpl() const override;

    MatterCache& uncheckedCache(const State& state) const {
        return valueAs<MatterCache>(state.updCacheEntry(getMySubsystemIndex(), cache_));
    }
    Transform calcMobilizerPose(const State& state, int body) const;
    SpatialVec calcMobilizerVelocity(const State& state, int body) const;
    [[noreturn, gnu::cold]] void failNotRealizedHere(const State& state, const char* caller) const;
    [[noreturn, gnu::cold]] void failNonFinite(const State& state) const;

    std::vector<std::unique_ptr<Mobilizer>> mobilizers_;
    // Written by realizeTopology(), and only read afterwards.
    mutable Tree tree_;
    mutable DiscreteVariableIndex usesEulerAngles_;
    mutable CacheEntryIndex cache_;
};

} // namespace carom::detail
