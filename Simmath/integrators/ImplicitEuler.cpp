#include "Simmath/integrators/ImplicitEuler.h"

#include "Simmath/linear/Factorizations.h"

#include <algorithm>

namespace carom {

namespace {

/// I - h J, factored, where J is the Jacobian of f by the variables from `first` on.
class NewtonMatrix {
public:
    /// Central differences, because the linearised methods pass the Jacobian's error on to y.
    void differentiate(Ode& ode, Real t, const Vector& y, int first) {
        constexpr Real cubeRootOfEps = 6e-6;
        const int n = ode.ny();
        jacobian_.resize(n, n);
        jacobian_.setToZero();
        point_ = y;
        for (int j = first; j < n; ++j) {
            const Real delta = cubeRootOfEps * std::max(std::min(1.0, 1 / ode.weights()[j]), 1e-2 * std::abs(y[j]));
            const Real above = y[j] + delta, below = y[j] - delta;
            point_[j] = above;
            slope_ = ode.evaluate(t, point_);
            point_[j] = below;
            slope_ -= ode.evaluate(t, point_);
            point_[j] = y[j];
            for (int i = first; i < n; ++i) jacobian_(i, j) = slope_[i] / (above - below);
        }
        factoredStep_ = NaN;
    }

    /// Returns false if the matrix is singular.
    bool factor(Real h) {
        if (!(std::abs(h - factoredStep_) <= SignificantReal * h)) {
            matrix_ = jacobian_;
            matrix_ *= -h;
            for (int i = 0; i < matrix_.nrow(); ++i) matrix_(i, i) += 1;
            lu_.factor(matrix_);
            factoredStep_ = h;
        }
        return !lu_.isSingular();
    }

    void solve(const Vector& b, Vector& x) const { lu_.solve(b, x); }

private:
    Matrix jacobian_;
    Matrix matrix_;
    FactorLU lu_;
    Real factoredStep_ = NaN;
    Vector point_;
    Vector slope_;
};

class ImplicitEulerMethod final : public IntegrationMethod {
public:
    explicit ImplicitEulerMethod(bool iterates)
        : IntegrationMethod({.name = iterates ? "ImplicitEuler" : "LinearisedImplicitEuler", .order = 1, .errorOrder = 2}),
          iterates_(iterates) {}

    void restart(Ode& ode, const Step&) override {
        hasJacobian_ = false;
        residual_.resize(ode.ny());
    }

    bool attempt(Ode& ode, Step& step) override {
        step.y1 = step.y0;
        if (!(iterates_ ? iterate(ode, step) : (refresh(ode, step) && correct(ode, step)))) return false;
        // Half the distance from the explicit step. Solving with the matrix keeps the estimate
        // bounded for stiff components (Hairer and Wanner, Solving ODEs II, section IV.8).
        for (int i = 0; i < ode.ny(); ++i) residual_[i] = (step.y1[i] - step.y0[i] - step.size() * step.yDot0[i]) / 2;
        matrix_.solve(residual_, step.error);
        return true;
    }

    /// A cubic would multiply the error in the slopes by the stiffness.
    void interpolate(const Step& step, Real t, Vector& y) const override {
        const Real s = (t - step.t0) / step.size();
        for (int i = 0; i < y.size(); ++i) y[i] = step.y0[i] + s * (step.y1[i] - step.y0[i]);
    }

private:
    bool refresh(Ode& ode, const Step& step) {
        matrix_.differentiate(ode, step.t1, step.y1, 0);
        hasJacobian_ = true;
        return matrix_.factor(step.size());
    }

    /// One Newton iteration. Leaves its change to y1 in step.error.
    bool correct(Ode& ode, Step& step) {
        ++ode.statistics().iterations;
        addScaled(residual_, step.y0, step.size(), ode.evaluate(step.t1, step.y1));
        residual_ -= step.y1;
        matrix_.solve(residual_, step.error);
        step.y1 += step.error;
        return true;
    }

    /// Keeps an old Jacobian for as long as it converges fast.
    bool iterate(Ode& ode, Step& step) {
        constexpr int mostIterations = 12;
        if (!(hasJacobian_ ? matrix_.factor(step.size()) : refresh(ode, step))) return false;
        Real lastChange = Infinity;
        for (int iteration = 0; iteration < mostIterations; ++iteration) {
            correct(ode, step);
            const Real change = ode.errorNorm(step.error);
            if (iteration > 0 && change <= std::max(ode.settings().accuracy / 100, SignificantReal)) return true;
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
        matrix_.differentiate(ode, step.t0, step.y0, ode.nq());
        if (!matrix_.factor(h)) return false;
        matrix_.solve(step.yDot0, meanSlope_);
        for (int i = 0; i < ode.nq(); ++i) meanSlope_[i] = 0;
        addScaled(step.y1, step.y0, h, meanSlope_);
        const Vector& qDot = ode.evaluateQDot(step.t0, step.y1);
        for (int i = 0; i < ode.nq(); ++i) step.y1[i] += h * qDot[i];
        return true;
    }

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
