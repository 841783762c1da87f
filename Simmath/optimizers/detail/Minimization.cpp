#include "Simmath/optimizers/detail/Minimization.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

Minimization::Minimization(const OptimizerSystem& givenSystem,
                           const OptimizerSettings& givenSettings)
    : system(givenSystem), settings(givenSettings),
      bounds{system.getLowerLimits(), system.getUpperLimits()} {
    const int n = system.getNumParameters();
    if (!system.getHasLimits()) bounds = {Vector(n, -Infinity), Vector(n, Infinity)};
    requireSize("The limits of an OptimizerSystem", bounds.lower.size(), n);
}

bool Minimization::moveTo(const Vector& x) {
    if (std::ranges::equal(x, last_)) return false;
    last_ = x;
    return true;
}

Real Minimization::objective(const Vector& x) {
    Real value = NaN;
    return system.objectiveFunc(x, moveTo(x), value) == 0 && isFinite(value) ? value : NaN;
}

Vector Minimization::differenceObjective(const Vector& x, Real value, int order) {
    return ~calcDifferences([this](const Vector& at, Vector& result) { result[0] = objective(at); },
                            x, Vector(1, value), order, settings.gradient.accuracy, &bounds)[0];
}

Vector Minimization::centralGradient(const Vector& x, Real value) {
    return differenceObjective(x, value, 2);
}

Vector Minimization::gradient(const Vector& x, Real value) {
    if (settings.gradient.isUsed)
        return differenceObjective(x, value, Differentiator::getMethodOrder(settings.method));
    Vector slopes(x.size());
    if (system.gradientFunc(x, moveTo(x), slopes) != 0) slopes.setToNaN();
    requireSize("The result of gradientFunc", slopes.size(), x.size());
    return slopes;
}

Vector Minimization::constraints(const Vector& x) {
    Vector values(system.getNumConstraints());
    if (values.size() > 0 && system.constraintFunc(x, moveTo(x), values) != 0) values.setToNaN();
    requireSize("The result of constraintFunc", values.size(), system.getNumConstraints());
    return values;
}

Matrix Minimization::jacobian(const Vector& x) {
    if (settings.jacobian.isUsed)
        return calcDifferences(
            [this](const Vector& at, Vector& result) { result = constraints(at); }, x,
            constraints(x), Differentiator::getMethodOrder(settings.method),
            settings.jacobian.accuracy, &bounds);
    Matrix J(system.getNumConstraints(), x.size());
    if (J.nrow() > 0 && system.constraintJacobian(x, moveTo(x), J) != 0) J.setToNaN();
    requireSize("The rows of the result of constraintJacobian", J.nrow(),
                system.getNumConstraints());
    requireSize("The columns of the result of constraintJacobian", J.ncol(), x.size());
    return J;
}

Vector Minimization::withinBounds(Vector x) const {
    for (int i = 0; i < x.size(); ++i) clampInPlace(bounds.lower[i], x[i], bounds.upper[i]);
    return x;
}

void Minimization::reportProgress(long long iteration, Real value) const {
    if (settings.diagnostics > 0)
        fmt::print("Optimizer: iteration {}, objective {}\n", iteration, Shown{value});
}

void Minimization::failIterations(int limit, Real value) {
    fail<Exception::OptimizerFailed>("The Optimizer has not converged in {} iterations; the "
                                     "objective is {}. Raise setMaxIterations, "
                                     "or scale the parameters alike.",
                                     limit, Shown{value});
}

} // namespace carom::detail
