#include "Simmath/integrators/ImplicitEuler.h"

#include "Simmath/integrators/detail/NewtonMatrix.h"

#include <algorithm>

namespace carom {

namespace {

using detail::NewtonMatrix;

class ImplicitEulerMethod final : public IntegrationMethod {
public:
    explicit ImplicitEulerMethod(bool iterates)
        : IntegrationMethod({.name = iterates ? "ImplicitEuler" : "LinearizedImplicitEuler",
                             .order = 1,
                             .errorOrder = 2}),
          iterates_(iterates) {}

    void restart(Ode& ode, const Step&) override {
        hasJacobian_ = false;
        residual_.resize(ode.ny());
    }

    bool attempt(Ode& ode, Step& step) override {
        step.y1 = step.y0;
        if (!(iterates_ ? iterate(ode, step) : refresh(ode, step))) return false;
        if (!iterates_) correct(ode, step);
        // Half the distance from the explicit step. Solving with the matrix keeps the estimate
        // bounded for stiff components (Hairer and Wanner, Solving ODEs II, section IV.8).
        for (int i = 0; i < ode.ny(); ++i)
            residual_[i] = (step.y1[i] - step.y0[i] - step.size() * step.yDot0[i]) / 2;
        matrix_.solve(residual_, step.error);
        return true;
    }

    /// A cubic would multiply the error in the slopes by the stiffness.
    void interpolate(const Step& step, Real t, Vector& y) const override {
        const Real s = (t - step.t0) / step.size();
        for (int i = 0; i < y.size(); ++i) y[i] = step.y0[i] + s * (step.y1[i] - step.y0[i]);
    }

    void transfer(Archive& archive) override {
        if (iterates_) archive(hasJacobian_);
        if (iterates_ && hasJacobian_) archive(matrix_);
    }

private:
    bool refresh(Ode& ode, const Step& step) {
        if (iterates_)
            matrix_.differentiateRoughly(ode, step.t1, step.y1, ode.evaluate(step.t1, step.y1));
        else matrix_.differentiateExactly(ode, step.t1, step.y1, 0);
        hasJacobian_ = true;
        return matrix_.factor(step.size());
    }

    /// One Newton iteration. Leaves its change to y1 in step.error.
    void correct(Ode& ode, Step& step) {
        ++ode.statistics().iterations;
        addScaled(residual_, step.y0, step.size(), ode.evaluate(step.t1, step.y1));
        residual_ -= step.y1;
        matrix_.solve(residual_, step.error);
        step.y1 += step.error;
    }

    /// Keeps an old Jacobian for as long as it converges fast.
    bool iterate(Ode& ode, Step& step) {
        constexpr int mostIterations = 12;
        if (!(hasJacobian_ ? matrix_.factor(step.size()) : refresh(ode, step))) return false;
        Real lastChange = Infinity;
        for (int iteration = 0; iteration < mostIterations; ++iteration) {
            correct(ode, step);
            const Real change = ode.errorNorm(step.error);
            if (iteration > 0 && change <= std::max(ode.settings().accuracy / 100, SignificantReal))
                return true;
            if (change > 0.1 * std::exchange(lastChange, change) && !refresh(ode, step)) break;
        }
        return false;
    }

    bool iterates_;
    bool hasJacobian_ = false;
    NewtonMatrix matrix_;
    Vector residual_;
};

class SemiImplicitEulerMethod final : public IntegrationMethod {
public:
    SemiImplicitEulerMethod() : IntegrationMethod({"SemiImplicitEuler", 1, Control::FixedStep}) {}

    bool attempt(Ode& ode, Step& step) override {
        const Real h = step.size();
        matrix_.differentiateExactly(ode, step.t0, step.y0, ode.nq());
        if (!matrix_.factor(h)) return false;
        matrix_.solve(step.yDot0, meanSlope_);
        for (int i = 0; i < ode.nq(); ++i) meanSlope_[i] = 0;
        addScaled(step.y1, step.y0, h, meanSlope_);
        const Vector& qDot = ode.evaluateQDot(step.t0, step.y1);
        for (int i = 0; i < ode.nq(); ++i) step.y1[i] += h * qDot[i];
        return true;
    }
    void transfer(Archive&) override {}

private:
    NewtonMatrix matrix_;
    Vector meanSlope_;
};

} // namespace

ImplicitEulerIntegrator::ImplicitEulerIntegrator(const System& system, Solution solution)
    : Integrator(system, std::make_unique<ImplicitEulerMethod>(solution == Iterated)) {}

SemiImplicitEulerIntegrator::SemiImplicitEulerIntegrator(const System& system, Real stepSize)
    : Integrator(system, std::make_unique<SemiImplicitEulerMethod>()) {
    setFixedStepSize(stepSize);
}

} // namespace carom
