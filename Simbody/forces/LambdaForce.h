// Force elements made from lambdas.
#pragma once

#include "Simbody/forces/Force.h"

#include <functional>

namespace carom {

/// What a force made from a lambda adds to.
class AppliedForces {
public:
    AppliedForces(const State& state, Vector_<SpatialVec>& bodyForces, Vector& mobilityForces)
        : state_(&state), bodyForces_(&bodyForces), mobilityForces_(&mobilityForces) {}

    void addAtStation(const MobilizedBody& body, const Vec3& station, const Vec3& force_G) {
        body.applyForceToBodyPoint(*state_, station, force_G, *bodyForces_);
    }
    void addTorque(const MobilizedBody& body, const Vec3& torque_G) {
        body.applyBodyTorque(*state_, torque_G, *bodyForces_);
    }
    void addAtMobility(const MobilizedBody& body, int which, Real force) {
        body.applyOneMobilityForce(*state_, which, force, *mobilityForces_);
    }

private:
    const State* state_;
    Vector_<SpatialVec>* bodyForces_;
    Vector* mobilityForces_;
};

/// Adds a force element made from a lambda, and from another for its potential energy if it has
/// any.
Force addForce(GeneralForceSubsystem& forces,
               std::function<void(const State&, AppliedForces&)> apply,
               std::function<Real(const State&)> potentialEnergy = {});

} // namespace carom
