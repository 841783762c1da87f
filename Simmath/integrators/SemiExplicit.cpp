#include "Simmath/integrators/SemiExplicit.h"

namespace SimTK::inline carom_abi {

namespace {

using carom::addScaled;
using carom::IntegrationMethod;
using carom::Ode;
using carom::Step;

void semiExplicitStep(Ode& ode, Real t, Real h, const Vector& y, const Vector& yDot,
                      Vector& result) {
    addScaled(result, y, h, yDot);
    for (int i = 0; i < ode.nq(); ++i) result[i] = y[i];
    const Vector& qDot = ode.evaluateQDot(t, result);
    for (int i = 0; i < ode.nq(); ++i) result[i] += h * qDot[i];
}

class SemiExplicitEulerMethod final : public IntegrationMethod {
public:
    SemiExplicitEulerMethod() : IntegrationMethod({"SemiExplicitEuler", 1, Control::FixedStep}) {}

    bool attempt(Ode& ode, Step& step) override {
        semiExplicitStep(ode, step.t0, step.size(), step.y0, step.yDot0, step.y1);
        return true;
    }
    void transfer(carom::Archive&) override {}
};

class StepDoublingEulerMethod final : public IntegrationMethod {
public:
    StepDoublingEulerMethod()
        : IntegrationMethod({.name = "SemiExplicitEuler2", .order = 1, .errorOrder = 2}) {}

    void restart(Ode& ode, const Step&) override { middle_.resize(ode.ny()); }

    bool attempt(Ode& ode, Step& step) override {
        const Real half = step.size() / 2;
        semiExplicitStep(ode, step.t0, step.size(), step.y0, step.yDot0, step.error);
        semiExplicitStep(ode, step.t0, half, step.y0, step.yDot0, middle_);
        slope_ = ode.evaluate(step.t0 + half, middle_);
        semiExplicitStep(ode, step.t0 + half, half, middle_, slope_, step.y1);
        step.error -= step.y1;
        return true;
    }
    void transfer(carom::Archive&) override {}

private:
    Vector middle_;
    Vector slope_;
};

class VerletMethod final : public IntegrationMethod {
public:
    VerletMethod() : IntegrationMethod({"Verlet", 2}) {}

    bool attempt(Ode& ode, Step& step) override {
        const Real h = step.size();
        const int nq = ode.nq();
        if (timeOfQDotDot_ != step.t0) { // A second attempt at one step finds the State elsewhere.
            if (ode.state().getTime() != step.t0) ode.evaluate(step.t0, step.y0);
            qDotDot_ = ode.state().getQDotDot();
            timeOfQDotDot_ = step.t0;
        }
        addScaled(step.y1, step.y0, h, step.yDot0);
        for (int i = 0; i < nq; ++i) step.y1[i] += h * h / 2 * qDotDot_[i];

        // The trapezoidal rule for u and z, by fixed-point iteration.
        Real lastChange = Infinity;
        for (int iteration = 0; iteration < MostIterations; ++iteration) {
            ++ode.statistics().iterations;
            const Vector& yDot1 = ode.evaluate(step.t1, step.y1);
            step.error.setToZero();
            for (int i = nq; i < ode.ny(); ++i) {
                const Real next = step.y0[i] + h / 2 * (step.yDot0[i] + yDot1[i]);
                step.error[i] = next - std::exchange(step.y1[i], next);
            }
            const Real change = ode.errorNorm(step.error);
            if (change <= ode.settings().accuracy / 10) {
                for (int i = 0; i < ode.ny(); ++i)
                    step.error[i] = h / 2 * (yDot1[i] - step.yDot0[i]);
                return true;
            }
            if (change >= lastChange) break;
            lastChange = change;
        }
        return false;
    }

    void restart(Ode&, const Step&) override { timeOfQDotDot_ = NaN; }
    void transfer(carom::Archive&) override {}

private:
    static constexpr int MostIterations = 20;
    Vector qDotDot_;
    Real timeOfQDotDot_ = NaN;
};

} // namespace

SemiExplicitEulerIntegrator::SemiExplicitEulerIntegrator(const System& system, Real stepSize)
    : Integrator(system, std::make_unique<SemiExplicitEulerMethod>()) {
    setFixedStepSize(stepSize);
}

SemiExplicitEuler2Integrator::SemiExplicitEuler2Integrator(const System& system)
    : Integrator(system, std::make_unique<StepDoublingEulerMethod>()) {}

VerletIntegrator::VerletIntegrator(const System& system)
    : Integrator(system, std::make_unique<VerletMethod>()) {}

} // namespace SimTK::inline carom_abi
