// Forces that are variables of the State.
#pragma once

#include "Simbody/forces/Force.h"

namespace SimTK::inline carom_abi {

/// Each force holds until it is set again. Body forces are in Ground, at the body origins. An empty
/// vector stands for zeros.
class Force::DiscreteForces : public Force {
public:
    DiscreteForces() = default;
    DiscreteForces(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter);
    CAROM_DOWNCASTS(DiscreteForces, Force)

    void setOneMobilityForce(State& state, const MobilizedBody& body, MobilizerUIndex whichU,
                             Real force) const;
    void setOneBodyForce(State& state, const MobilizedBody& body, const SpatialVec& force) const;
    /// Needs stage Position. The torque is that of the present pose.
    void addForceToBodyPoint(State& state, const MobilizedBody& body, const Vec3& station,
                             const Vec3& force_G) const;
    void setAllMobilityForces(State& state, const Vector& forces) const;
    void setAllBodyForces(State& state, const Vector_<SpatialVec>& forces) const;
    void clearAllMobilityForces(State& state) const { setAllMobilityForces(state, {}); }
    void clearAllBodyForces(State& state) const { setAllBodyForces(state, {}); }
    void clearAllForces(State& state) const {
        clearAllMobilityForces(state), clearAllBodyForces(state);
    }

    Real getOneMobilityForce(const State& state, const MobilizedBody& body,
                             MobilizerUIndex whichU) const;
    SpatialVec getOneBodyForce(const State& state, const MobilizedBody& body) const;
    const Vector& getAllMobilityForces(const State& state) const;
    const Vector_<SpatialVec>& getAllBodyForces(const State& state) const;
};

} // namespace SimTK::inline carom_abi
