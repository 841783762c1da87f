// Everything that the matter caches in a State.
#pragma once

#include "SimTKcommon/utilities/detail/WorkerPool.h"
#include "SimTKcommon/values/Matrix.h"
#include "Simbody/constraints/detail/ConstraintCache.h"
#include "Simbody/forces/ForceSlopes.h"

#include <algorithm>

namespace carom {
class DynamicsDerivatives;
} // namespace carom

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
    template <class Compute> void refresh(Compute compute, WorkerPool* pool = nullptr) {
        const auto refreshRange = [&](int begin, int end) {
            for (int i = begin; i < end; ++i) values_[wanted_[i]] = compute(wanted_[i]);
        };
        if (pool) pool->forRanges(static_cast<int>(wanted_.size()), refreshRange);
        else refreshRange(0, static_cast<int>(wanted_.size()));
    }

private:
    std::vector<T> values_;
    std::vector<char> isWanted_;
    std::vector<int> wanted_;
};

/// A result that is computed when it is first read, and again when a version has changed.
template <class T> class Lazy {
public:
    template <class Compute> const T& get(StageVersion version, Compute compute) {
        if (version_ != version) {
            invalidate();
            compute(value_);
            version_ = version;
        }
        return value_;
    }
    bool isCurrent(StageVersion version) const { return version_ == version; }
    void invalidate() { version_ = -1; }

private:
    T value_;
    StageVersion version_ = -1;
};

struct Reactions {
    Vector_<SpatialVec> onBodies; ///< What each mobilizer exerts, at M.
    Vector bySpeed;               ///< The multipliers of the drives, and zero for a free speed.
    Vector ofDrives;              ///< The same without those zeros.
};

/// What each body's velocity alone gives it, about its origin.
struct VelocityTerms {
    SpatialVec gyroscopicForce;
    SpatialVec mobilizerCoriolisAcceleration;
    SpatialVec totalCoriolisAcceleration;
    SpatialVec totalCentrifugalForce;
};

/// The results from stage Position on.
struct MatterResults {
    PositionCache pos;
    VelocityCache vel;
    AccelerationCache acc;
    StageVersion positionsVersion = 0; ///< What Matter::versionOfPositions gave for `pos`.
    StageVersion velocitiesVersion = 0;

    Vector_<SpatialVec> bodyForces;
    Vector_<Vec3> particleForces;
    Vector mobilityForces;
    OnDemand<Transform> X_GB;
    OnDemand<Transform> X_FM;
    OnDemand<SpatialVec> V_GB;
    OnDemand<SpatialVec> V_FM;
    OnDemand<SpatialVec> A_GB;

    ConstraintCache constraints;
    Lazy<MassFactor> massFactor;
    Lazy<std::vector<SpatialInertia>> compositeInertias;
    Lazy<std::vector<ArticulatedInertia>> articulatedInertias;
    Lazy<std::vector<VelocityTerms>> velocityTerms;
    Lazy<Reactions> reactions;
    struct SlopeWork {
        ForceSlopes forces;
        Vec3 gravity; ///< That of the derivatives.
        std::uint64_t topology;
        std::shared_ptr<DynamicsDerivatives> derivatives;
    } slopeWork;
    OperatorScratch scratch;
    /// For work that calls users' elements, which may themselves call the operators.
    OperatorScratch outerScratch;
    ConstraintPlan::Choice choice; ///< Work space.
    /// The integrator that owns the State may lend it threads.
    std::shared_ptr<WorkerPool> pool;
};

/// No copy of a State keeps results from stage Position on, so a copy of this takes only the plans.
struct MatterCache : MatterResults {
    MatterCache() = default;
    MatterCache(const MatterCache& other) : MatterCache() { *this = other; }
    MatterCache& operator=(const MatterCache& other) { // NOLINT(bugprone-unhandled-self-assignment)
        if (other.plans.front()) use(other.plans.front());
        return *this;
    }
    ~MatterCache() = default;

    /// The one in force, from stage Instance on.
    const ConstraintPlan& plan() const { return *plans.front(); }

    /// Moves a plan to the front. One that is new there pushes out the oldest.
    void use(const std::shared_ptr<const ConstraintPlan>& chosen) {
        auto* const found = std::find(plans.begin(), plans.end() - 1, chosen);
        *found = chosen;
        std::rotate(plans.begin(), found, found + 1);
    }

    /// The latest first. A latch that opens and closes finds its old ones here.
    std::array<std::shared_ptr<const ConstraintPlan>, 4> plans;
};

} // namespace carom::detail
