// Explicit methods that treat positions and velocities differently.
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace SimTK::inline carom_abi {

/// Steps u and z, and then q with the new u. It has no error control.
class SemiExplicitEulerIntegrator : public Integrator {
public:
    SemiExplicitEulerIntegrator(const System& system, Real stepSize);
};

/// Two half steps of the above, whose error is estimated from one whole step.
class SemiExplicitEuler2Integrator : public Integrator {
public:
    explicit SemiExplicitEuler2Integrator(const System& system);
};

/// Velocity Verlet, iterated where the forces depend on the velocities.
class VerletIntegrator : public Integrator {
public:
    explicit VerletIntegrator(const System& system);
    VerletIntegrator(const System& system, Real stepSize) : VerletIntegrator(system) {
        setFixedStepSize(stepSize);
    }
};

} // namespace SimTK::inline carom_abi
