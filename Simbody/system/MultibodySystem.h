// A System of bodies and the forces on them.
#pragma once

#include "Simbody/system/SimbodyMatterSubsystem.h"

namespace SimTK::inline carom_abi {

class ForceSubsystem;

class MultibodySystem : public System {
public:
    MultibodySystem();
    explicit MultibodySystem(SimbodyMatterSubsystem& matter) : MultibodySystem() {
        setMatterSubsystem(matter);
    }
    CAROM_DOWNCASTS(MultibodySystem, System)

    // These adopt the subsystem, and return its index.
    int setMatterSubsystem(SimbodyMatterSubsystem& matter);
    int addForceSubsystem(ForceSubsystem& forces);
    bool hasMatterSubsystem() const;
    const SimbodyMatterSubsystem& getMatterSubsystem() const;
    SimbodyMatterSubsystem& updMatterSubsystem() {
        return const_cast<SimbodyMatterSubsystem&>(getMatterSubsystem());
    }

    Real calcPotentialEnergy(const State& state) const; ///< Needs stage Position.
    Real calcKineticEnergy(const State& state) const;
    Real calcEnergy(const State& state) const {
        return calcKineticEnergy(state) + calcPotentialEnergy(state);
    }

    // The sums of the applied forces, to which force subsystems add while Dynamics is being
    // realized. Body forces act at the body origins. The stage must be Dynamics.
    Vector_<SpatialVec>& updRigidBodyForces(const State& state, Stage stage) const;
    Vector_<Vec3>& updParticleForces(const State& state, Stage stage) const;
    Vector& updMobilityForces(const State& state, Stage stage) const;
    const Vector_<SpatialVec>& getRigidBodyForces(const State& state, Stage stage) const {
        return updRigidBodyForces(state, stage);
    }
    const Vector_<Vec3>& getParticleForces(const State& state, Stage stage) const {
        return updParticleForces(state, stage);
    }
    const Vector& getMobilityForces(const State& state, Stage stage) const {
        return updMobilityForces(state, stage);
    }
};

} // namespace SimTK::inline carom_abi
