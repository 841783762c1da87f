// Explicit Runge-Kutta methods.
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace carom {

/// A Butcher table. The slopes k are those of the stages, followed by the slope at the result.
struct RungeKuttaTable {
    IntegrationMethod::Traits traits;
    /// One row for each stage after the first, then one for the result: y0 + h * (row . k).
    std::vector<std::vector<Real>> rows;
    /// The error estimate is h * (error . k).
    std::vector<Real> error;
    /// Interpolation adds s^2 (1 - s)^2 h * (quartic . k) to the cubic. May be empty.
    std::vector<Real> quartic{};
};

std::unique_ptr<IntegrationMethod> makeRungeKuttaMethod(RungeKuttaTable table);
/// That of RungeKutta2Integrator.
std::unique_ptr<IntegrationMethod> makeHeunMethod();
std::unique_ptr<IntegrationMethod> makeDormandPrinceMethod();

/// Order 5, with an interpolant of order 4. The best choice for smooth problems at high accuracy.
class DormandPrinceIntegrator : public Integrator {
public:
    explicit DormandPrinceIntegrator(const System& system);
};

} // namespace carom

namespace SimTK::inline carom_abi {

class RungeKuttaMersonIntegrator : public Integrator {
public:
    explicit RungeKuttaMersonIntegrator(const System& system);
};

class RungeKuttaFeldbergIntegrator : public Integrator {
public:
    explicit RungeKuttaFeldbergIntegrator(const System& system);
};

class RungeKutta3Integrator : public Integrator {
public:
    explicit RungeKutta3Integrator(const System& system);
};

class RungeKutta2Integrator : public Integrator {
public:
    explicit RungeKutta2Integrator(const System& system);
};

class ExplicitEulerIntegrator : public Integrator {
public:
    explicit ExplicitEulerIntegrator(const System& system);
    ExplicitEulerIntegrator(const System& system, Real stepSize) : ExplicitEulerIntegrator(system) {
        setFixedStepSize(stepSize);
    }
};

} // namespace SimTK::inline carom_abi
