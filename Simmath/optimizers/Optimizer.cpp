#include "Simmath/optimizers/Optimizer.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/optimizers/detail/Minimization.h"

namespace SimTK::inline carom_abi {

using namespace carom::detail;

namespace {

OptimizerSettings::Differencing checkedDifferencing(bool uses, Real accuracy) {
    if (!(accuracy > 0 && accuracy < 1))
        failArgument("The accuracy of an Optimizer's function is {}. Give its relative error, "
                     "between 0 and 1.",
                     Shown{accuracy});
    return {uses, accuracy};
}

Real checkedTolerance(Real tolerance) {
    return requirePositive("An Optimizer's tolerance",
                           requireFinite("An Optimizer's tolerance", tolerance));
}

const char* requireOptionText(const char* text) {
    if (!text) failArgument("An Optimizer's option or its value is a null pointer. Give a text.");
    return text;
}

} // namespace

Optimizer::Optimizer() : settings_(std::make_unique<OptimizerSettings>()) {}
Optimizer::Optimizer(const OptimizerSystem& system, OptimizerAlgorithm algorithm) : Optimizer() {
    setOptimizerSystem(system, algorithm);
}
Optimizer::~Optimizer() = default;

bool Optimizer::isAlgorithmAvailable(OptimizerAlgorithm algorithm) {
#ifdef CAROM_HAS_IPOPT
    if (algorithm == InteriorPoint) return true;
#endif
#ifdef CAROM_HAS_NLOPT
    if (algorithm == LBFGS || algorithm == LBFGSB) return true;
#endif
    return algorithm == CMAES;
}

void Optimizer::setOptimizerSystem(const OptimizerSystem& system, OptimizerAlgorithm algorithm) {
    if (algorithm == CFSQP || algorithm > CMAES)
        failArgument("Carom has no optimizer algorithm {}. Give BestAvailable, InteriorPoint, "
                     "LBFGS, LBFGSB or CMAES.",
                     int(algorithm));
    system_ = &system;
    algorithm_ = algorithm;
}

const OptimizerSystem& Optimizer::getOptimizerSystem() const {
    if (!system_) fail("The Optimizer has no problem. Call setOptimizerSystem first.");
    return *system_;
}

OptimizerAlgorithm Optimizer::getAlgorithm() const {
    if (algorithm_ != BestAvailable) return algorithm_;
    if (getOptimizerSystem().getNumConstraints() > 0 ||
        (!isAlgorithmAvailable(LBFGS) && isAlgorithmAvailable(InteriorPoint)))
        return InteriorPoint;
    return system_->getHasLimits() ? LBFGSB : LBFGS;
}

Real Optimizer::optimize(Vector& parameters) {
    Minimization run(getOptimizerSystem(), *settings_);
    requireSize("The parameters given to an Optimizer", parameters.size(),
                system_->getNumParameters());
    if (parameters.size() == 0)
        failArgument("The OptimizerSystem has no parameters. Call setNumParameters.");
    for (int i = 0; i < parameters.size(); ++i)
        if (!isFinite(parameters[i]))
            failArgument("Parameter {} starts at {}. Give the Optimizer a finite guess.", i,
                         Shown{parameters[i]});
    const OptimizerAlgorithm algorithm = getAlgorithm();
    if (algorithm == InteriorPoint) return minimizeByInteriorPoint(run, parameters);
    if (system_->getNumConstraints() > 0)
        failArgument(
            "The problem has {} constraints, which this algorithm would ignore. Use InteriorPoint.",
            system_->getNumConstraints());
    return algorithm == CMAES ? minimizeByEvolution(run, parameters)
                              : minimizeByQuasiNewton(run, parameters);
}

void Optimizer::setConvergenceTolerance(Real tolerance) {
    settings_->tolerance = checkedTolerance(tolerance);
}
void Optimizer::setConstraintTolerance(Real tolerance) {
    settings_->constraintTolerance = checkedTolerance(tolerance);
}
void Optimizer::setMaxIterations(int iterations) {
    requireNonNegative("An Optimizer's limit of iterations", iterations);
    settings_->mostIterations = iterations;
}
void Optimizer::setLimitedMemoryHistory(int steps) {
    requirePositive("An Optimizer's history", steps);
    settings_->history = steps;
}
void Optimizer::setDiagnosticsLevel(int level) { settings_->diagnostics = level; }

void Optimizer::useNumericalGradient(bool uses, Real accuracy) {
    settings_->gradient = checkedDifferencing(uses, accuracy);
}
void Optimizer::useNumericalJacobian(bool uses, Real accuracy) {
    settings_->jacobian = checkedDifferencing(uses, accuracy);
}
bool Optimizer::isUsingNumericalGradient() const { return settings_->gradient.isUsed; }
bool Optimizer::isUsingNumericalJacobian() const { return settings_->jacobian.isUsed; }
Real Optimizer::getEstimatedAccuracyOfObjective() const { return settings_->gradient.accuracy; }
Real Optimizer::getEstimatedAccuracyOfConstraints() const { return settings_->jacobian.accuracy; }

void Optimizer::setDifferentiatorMethod(Differentiator::Method method) {
    settings_->method =
        Differentiator::getMethodOrder(method) == 2 ? method : Differentiator::ForwardDifference;
}
Differentiator::Method Optimizer::getDifferentiatorMethod() const { return settings_->method; }

bool Optimizer::setAdvancedStrOption(const char* option, const char* value) {
    settings_->words[requireOptionText(option)] = requireOptionText(value);
    return true;
}
bool Optimizer::setAdvancedVectorOption(const char* option, const Vector& value) {
    settings_->numbers[requireOptionText(option)] = value;
    return true;
}
bool Optimizer::setAdvancedRealOption(const char* option, Real value) {
    return setAdvancedVectorOption(option, Vector(1, value));
}
bool Optimizer::setAdvancedIntOption(const char* option, int value) {
    return setAdvancedRealOption(option, value);
}
bool Optimizer::setAdvancedBoolOption(const char* option, bool value) {
    return setAdvancedStrOption(option, value ? "yes" : "no");
}

} // namespace SimTK::inline carom_abi
