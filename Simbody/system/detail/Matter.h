// The subsystem behind SimbodyMatterSubsystem: it owns the bodies, constraints and motions, and
// runs the passes by stage.
#pragma once

#include "Simbody/system/SimbodyMatterSubsystem.h"
#include "Simbody/system/detail/MatterCache.h"
#include "Simbody/tree/detail/Passes.h"

namespace carom::detail {

// The motion of a body's own frame, from that of its M.
CAROM_INLINE Vec3 calcBodyOrigin(const MatterCache& cache, int b) {
    return cache.pos.bodies[b].p_GM + cache.pos.bodies[b].p_MB;
}
CAROM_INLINE Transform calcBodyPose(const Tree& tree, const MatterCache& cache, int b) {
    if (b == 0) return {};
    const Joint& joint = tree.joints[b];
    const Rotation& R_GM = cache.pos.bodies[b].R_GM;
    if (joint.isAligned) return {R_GM, calcBodyOrigin(cache, b)};
    return {R_GM * ~joint.mobilizer->X_BM.R(), calcBodyOrigin(cache, b)};
}
CAROM_INLINE SpatialVec calcBodyVelocity(const MatterCache& cache, int b) {
    return shiftVelocityBy(cache.vel.bodies[b].V, cache.pos.bodies[b].p_MB);
}
/// `added` is what udot adds to the acceleration of M.
CAROM_INLINE SpatialVec calcBodyAcceleration(const MatterCache& cache, int b,
                                             const SpatialVec& added) {
    const VelocityCache::Body& motion = cache.vel.bodies[b];
    return shiftAccelerationBy(added + motion.bias, motion.V[0], cache.pos.bodies[b].p_MB);
}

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
    const Constraint& adopt(std::unique_ptr<ConstraintElement> element);
    const std::vector<std::unique_ptr<ConstraintElement>>& constraints() const {
        return constraints_;
    }
    MotionElement& adopt(MobilizedBodyIndex body,
                         std::unique_ptr<Motion::Custom::Implementation> motion);

    /// The compiled tree, which exists if the State is one that this System can use.
    const Tree& tree(const State& state) const {
        indexIn(state);
        return tree_;
    }
    /// The cache, once it has been checked to hold this System's results for the stage. For
    /// Position and Velocity the kinematics suffice, which outlast a change of time.
    MatterCache& cache(const State& state, Stage stage, const char* caller) const {
        if (!owns(state)) [[unlikely]]
            failNotRealizedHere(state, caller);
        if (!state.isReadableAt(stage) && !hasKinematics(state, stage)) [[unlikely]]
            state.failStage(stage, caller);
        return uncheckedCache(state);
    }
    MatterCache& uncheckedCache(const State& state) const {
        return valueAs<MatterCache>(state.updCacheEntry(getMySubsystemIndex(), cache_));
    }

    // The passes of stages Position and Velocity that need nothing but q and u.
    bool hasKinematics(const State& state, Stage stage) const;
    void realizePositionKinematics(const State& state, MatterCache& cache) const;
    void realizeVelocityKinematics(const State& state, MatterCache& cache) const;

    const Switches& switches(const State& state) const {
        return valueAs<Switches>(getDiscreteVariable(state, switches_));
    }
    Switches& updSwitches(State& state) const {
        return valueAs<Switches>(updDiscreteVariable(state, switches_));
    }

    bool usesEulerAngles(const State& state) const {
        return valueAs<bool>(getDiscreteVariable(state, usesEulerAngles_));
    }
    void setUsesEulerAngles(State& state, bool uses) const {
        valueAs<bool>(updDiscreteVariable(state, usesEulerAngles_)) = uses;
    }
    Coordinates coordinates(const State& state) const {
        return {getQ(state).data(), !tree_.quaternionJoints.empty() && usesEulerAngles(state),
                &state};
    }
    /// Writes q from the same coordinates in the other form, or in the same.
    void convertCoordinates(Coordinates from, WritableCoordinates to) const;
    /// Names the mobilizer that has a q, or a u.
    std::string describeCoordinate(int index, bool isSpeed) const;

    const Transform& bodyPose(const State& state, int body) const;
    const Transform& mobilizerPose(const State& state, int body) const;
    const SpatialVec& bodyVelocity(const State& state, int body) const;
    const SpatialVec& mobilizerVelocity(const State& state, int body) const;
    const SpatialVec& bodyAcceleration(const State& state, int body) const;
    const Reactions& reactions(const State& state) const;

    bool showsDefaultGeometry = true;

private:
    int realizeSubsystemTopologyImpl(State& state) const override;
    int realizeSubsystemModelImpl(State& state) const override;
    int realizeSubsystemInstanceImpl(const State& state) const override;
    int realizeSubsystemTimeImpl(const State& state) const override;
    int realizeSubsystemPositionImpl(const State& state) const override;
    int realizeSubsystemVelocityImpl(const State& state) const override;
    int realizeSubsystemDynamicsImpl(const State& state) const override;
    int realizeSubsystemAccelerationImpl(const State& state) const override;
    int realizeSubsystemReportImpl(const State& state) const override;
    void appendParametersImpl(std::vector<Real>& numbers) const override;
    int calcDecorativeGeometryAndAppendImpl(const State& state, Stage stage,
                                            Array_<DecorativeGeometry>& geometry) const override;
    bool isIdleAtImpl(Stage stage) const override {
        return staged_.empty() && (stage == Stage::Time || stage == Stage::Report);
    }
    bool schedulesNothingImpl() const override { return true; }
    std::uint64_t hashStructureImpl() const override;

    /// An element to be told of the stages, with the switch that can turn it off.
    struct Staged {
        const StagedElement* element;
        int constraint = -1;
        int drivenBody = -1;

        bool isEnabled(const Switches& switches) const;
    };
    // The kinematics depend on q, u and stage Instance, but not on time, unless a user's joint is
    // among them. A State draws all its versions from one counter, so the largest of several
    // changes when any does.
    StageVersion versionOfPositions(const State& state) const {
        return std::max(
            state.getStageVersion(tree_.hasCustomJoints ? Stage::Position : Stage::Instance),
            state.getQValueVersion());
    }
    StageVersion versionOfVelocities(const State& state) const {
        return std::max(versionOfPositions(state), state.getUValueVersion());
    }

    std::vector<Staged> listElements() const;
    void notify(const State& state, void (StagedElement::*realize)(const State&) const) const;
    Switches makeDefaultSwitches() const;
    void readChoice(const State& state, ConstraintPlan::Choice& choice) const;
    Transform calcMobilizerPose(const State& state, int body) const;
    SpatialVec calcMobilizerVelocity(const State& state, int body) const;
    [[noreturn, gnu::cold]] void failNotRealizedHere(const State& state, const char* caller) const;
    [[noreturn, gnu::cold]] void failNonFinite(const State& state) const;

    std::vector<std::unique_ptr<Mobilizer>> mobilizers_;
    std::vector<std::unique_ptr<ConstraintElement>> constraints_;
    std::vector<std::unique_ptr<MotionElement>>
        motions_; // Cleared ones too, which handles may hold.
    // Written by realizeTopology(), and only read afterwards.
    mutable std::vector<Staged> elements_;
    mutable std::vector<Staged> staged_; // Those that need every call.
    mutable DiscreteVariableIndex switches_;
    mutable Tree tree_;
    mutable DiscreteVariableIndex usesEulerAngles_;
    mutable CacheEntryIndex cache_;
};

} // namespace carom::detail
