#include "Simmath/optimizers/Differentiator.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/optimizers/detail/Differences.h"

namespace SimTK::inline carom_abi {

using namespace carom::detail;

Differentiator::Function::Function(int functions, int parameters, Real accuracy)
    : functions_(functions), parameters_(parameters) {
    if (!(accuracy < 0)) setEstimatedAccuracy(accuracy);
}

Differentiator::Function& Differentiator::Function::setNumFunctions(int count) {
    if (count < 0) failNegativeSize("Differentiator::Function::setNumFunctions", count);
    functions_ = count;
    return *this;
}

Differentiator::Function& Differentiator::Function::setNumParameters(int count) {
    if (count < 0) failNegativeSize("Differentiator::Function::setNumParameters", count);
    parameters_ = count;
    return *this;
}

Differentiator::Function& Differentiator::Function::setEstimatedAccuracy(Real relativeError) {
    if (!(relativeError > 0 && relativeError <= 1))
        failArgument("The accuracy of a function to differentiate is {}. Give its relative error, "
                     "above 0 and at most 1.",
                     Shown{relativeError});
    accuracy_ = std::max(relativeError, square(16 * Eps)); // So that a step changes its variable.
    return *this;
}

int Differentiator::getMethodOrder(Method method) {
    if (!isValidMethod(method))
        fail<UnknownMethodSpecified>(
            "Differentiator has no method {}. Give ForwardDifference or CentralDifference.",
            int(method));
    return method == CentralDifference ? 2 : 1;
}

const char* Differentiator::getMethodName(Method method) {
    return getMethodOrder(method) == 2   ? "CentralDifference"
           : method == ForwardDifference ? "ForwardDifference"
                                         : "UnspecifiedMethod";
}

Differentiator::Differentiator(const Function& function, Method method) : function_(&function) {
    setDefaultMethod(method);
}

Differentiator& Differentiator::setDefaultMethod(Method method) {
    method_ = getMethodOrder(method) == 2 ? CentralDifference : ForwardDifference;
    return *this;
}

void Differentiator::call(const Vector& y, Vector& values) const {
    ++calls_;
    ++function_->calls_;
    ++function_->failures_;
    int status = 0;
    try {
        status = function_->evaluateAsVector(y, values);
    } catch (const std::exception& error) {
        fail<UserFunctionThrewAnException>("The function to differentiate threw: {}", error.what());
    }
    if (status != 0)
        fail<UserFunctionReturnedNonzeroStatus>(
            "The function to differentiate returned {}. Return 0 for success.", status);
    requireSize("The values of the function to differentiate", values.size(),
                function_->functions_);
    --function_->failures_;
}

Matrix Differentiator::differentiate(const Vector& y, const Vector* values, Method method,
                                     bool needsOneValue) const {
    ++attempts_;
    const int rows = function_->functions_, columns = function_->parameters_;
    if (rows < 0 || columns < 0)
        failArgument("The function to differentiate has no size yet. Call setNumFunctions and "
                     "setNumParameters.");
    if (y.size() != columns || (needsOneValue && rows != 1))
        fail<OpNotAllowedForFunctionOfThisShape>(
            "A function with {} values and {} parameters cannot be differentiated this way at {} "
            "numbers. Use calcJacobian, with a number for each parameter.",
            rows, columns, y.size());
    Vector own(rows);
    if (values) requireSize("The values given to a Differentiator", values->size(), rows);
    else call(y, own);
    Matrix J = calcDifferences(
        [this](const Vector& at, Vector& result) { call(at, result); }, y, values ? *values : own,
        getMethodOrder(method == UnspecifiedMethod ? method_ : method), function_->accuracy_);
    for (int j = 0; j < columns; ++j)
        if (!J(j).isFinite())
            fail("The derivative by parameter {}, at {}, is NaN or infinite. Keep a step away from "
                 "where the function is undefined.",
                 j, Shown{y[j]});
    ++successes_;
    return J;
}

void Differentiator::calcDerivative(Real y, Real value, Real& derivative, Method method) const {
    const Vector values(1, value);
    derivative = differentiate(Vector(1, y), &values, method, true)(0, 0);
}
void Differentiator::calcGradient(const Vector& y, Real value, Vector& gradient,
                                  Method method) const {
    const Vector values(1, value);
    gradient = ~differentiate(y, &values, method, true)[0];
}
void Differentiator::calcJacobian(const Vector& y, const Vector& values, Matrix& J,
                                  Method method) const {
    J = differentiate(y, &values, method, false);
}

Real Differentiator::calcDerivative(Real y, Method method) const {
    return differentiate(Vector(1, y), nullptr, method, true)(0, 0);
}
Vector Differentiator::calcGradient(const Vector& y, Method method) const {
    return ~differentiate(y, nullptr, method, true)[0];
}
Matrix Differentiator::calcJacobian(const Vector& y, Method method) const {
    return differentiate(y, nullptr, method, false);
}

} // namespace SimTK::inline carom_abi
