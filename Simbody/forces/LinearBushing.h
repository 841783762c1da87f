// A spring and damper in all six directions.
#pragma once

#include "Simbody/forces/Force.h"

namespace SimTK::inline carom_abi {

/// Joins frame F on one body to frame M on another. Its coordinates q are the body-fixed x-y-z
/// angles of M in F, and then the position of M in F; along each it exerts -k q - c qdot. The
/// second angle must stay clear of a right angle. Its parameters invalidate Instance.
class Force::LinearBushing : public Force {
public:
    LinearBushing() = default;
    LinearBushing(GeneralForceSubsystem& forces, const MobilizedBody& body1, const Transform& X_B1F,
                  const MobilizedBody& body2, const Transform& X_B2M, const Vec6& stiffness,
                  const Vec6& damping);
    LinearBushing(GeneralForceSubsystem& forces, const MobilizedBody& body1,
                  const MobilizedBody& body2, const Vec6& stiffness, const Vec6& damping)
        : LinearBushing(forces, body1, Transform(), body2, Transform(), stiffness, damping) {}
    CAROM_DOWNCASTS(LinearBushing, Force)

    LinearBushing& setDefaultFrameOnBody1(const Transform& X_B1F);
    LinearBushing& setDefaultFrameOnBody2(const Transform& X_B2M);
    LinearBushing& setDefaultStiffness(const Vec6& stiffness);
    LinearBushing& setDefaultDamping(const Vec6& damping);
    const Transform& getDefaultFrameOnBody1() const;
    const Transform& getDefaultFrameOnBody2() const;
    const Vec6& getDefaultStiffness() const;
    const Vec6& getDefaultDamping() const;

    const LinearBushing& setFrameOnBody1(State& state, const Transform& X_B1F) const;
    const LinearBushing& setFrameOnBody2(State& state, const Transform& X_B2M) const;
    const LinearBushing& setStiffness(State& state, const Vec6& stiffness) const;
    const LinearBushing& setDamping(State& state, const Vec6& damping) const;
    const Transform& getFrameOnBody1(const State& state) const;
    const Transform& getFrameOnBody2(const State& state) const;
    const Vec6& getStiffness(const State& state) const;
    const Vec6& getDamping(const State& state) const;

    // These need stage Position.
    const Vec6& getQ(const State& state) const;
    const Transform& getX_GF(const State& state) const;
    const Transform& getX_GM(const State& state) const;
    const Transform& getX_FM(const State& state) const;
    Real getPotentialEnergy(const State& state) const;

    // These need stage Velocity.
    const Vec6& getQDot(const State& state) const;
    const SpatialVec& getV_GF(const State& state) const;
    const SpatialVec& getV_GM(const State& state) const;
    const SpatialVec& getV_FM(const State& state) const;
    const Vec6& getF(const State& state) const;          ///< Along each q.
    const SpatialVec& getF_GF(const State& state) const; ///< On the first body, at F.
    const SpatialVec& getF_GM(const State& state) const; ///< On the second body, at M.
    Real getPowerDissipation(const State& state) const;

    /// The integral of the power dissipation, which is a z.
    Real getDissipatedEnergy(const State& state) const;
    void setDissipatedEnergy(State& state, Real energy) const;
};

} // namespace SimTK::inline carom_abi
