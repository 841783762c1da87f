#include "Simmath/optimizers/OptimizerSystem.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <climits>

namespace SimTK::inline carom_abi {

using namespace carom::detail;

namespace {

[[noreturn]] void failMissing(const char* function, const char* otherwise = "") {
    fail<Exception::UnimplementedVirtualMethod>("The OptimizerSystem has no {}. Override it{}.",
                                                function, otherwise);
}

int requireCountOf(const char* what, int count, int least, int most = INT_MAX) {
    if (count < least || count > most)
        fail<Exception::ValueOutOfRange>("An OptimizerSystem was given {} {}. Give {} {}.", count,
                                         what, count < least ? "at least" : "at most",
                                         count < least ? least : most);
    return count;
}

} // namespace

OptimizerSystem::OptimizerSystem() = default;
OptimizerSystem::OptimizerSystem(int parameters) { setNumParameters(parameters); }
OptimizerSystem::~OptimizerSystem() = default;

int OptimizerSystem::objectiveFunc(const Vector&, bool, Real&) const {
    failMissing("objectiveFunc");
}
int OptimizerSystem::gradientFunc(const Vector&, bool, Vector&) const {
    failMissing("gradientFunc", ", or call useNumericalGradient(true)");
}
int OptimizerSystem::constraintFunc(const Vector&, bool, Vector&) const {
    failMissing("constraintFunc");
}
int OptimizerSystem::constraintJacobian(const Vector&, bool, Matrix&) const {
    failMissing("constraintJacobian", ", or call useNumericalJacobian(true)");
}
int OptimizerSystem::hessian(const Vector&, bool, Vector&) const { failMissing("hessian"); }

void OptimizerSystem::setNumParameters(int count) {
    parameters_ = requireCountOf("parameters", count, 1);
}
void OptimizerSystem::setNumEqualityConstraints(int count) {
    equalities_ = requireCountOf("equalities", count, 0);
}
void OptimizerSystem::setNumInequalityConstraints(int count) {
    inequalities_ = requireCountOf("inequalities", count, 0);
}
void OptimizerSystem::setNumLinearEqualityConstraints(int count) {
    linearEqualities_ = requireCountOf("linear equalities", count, 0, equalities_);
}
void OptimizerSystem::setNumLinearInequalityConstraints(int count) {
    linearInequalities_ = requireCountOf("linear inequalities", count, 0, inequalities_);
}

void OptimizerSystem::setParameterLimits(const Vector& lower, const Vector& upper) {
    if (lower.size() > 0 || upper.size() > 0) {
        requireSize("The lower limits of an OptimizerSystem", lower.size(), parameters_);
        requireSize("The upper limits of an OptimizerSystem", upper.size(), parameters_);
    }
    for (int i = 0; i < lower.size(); ++i)
        if (!(lower[i] <= upper[i] && lower[i] < Infinity && upper[i] > -Infinity))
            failArgument("The limits of parameter {} are {} and {}, which makes the problem "
                         "infeasible. Give the lower one first.",
                         i, Shown{lower[i]}, Shown{upper[i]});
    lower_ = lower;
    upper_ = upper;
}

void OptimizerSystem::getParameterLimits(Real** lower, Real** upper) const {
    *lower = const_cast<Real*>(lower_.data());
    *upper = const_cast<Real*>(upper_.data());
}

} // namespace SimTK::inline carom_abi
