// Derivatives of the user's functions, by differences.
#pragma once

#include "SimTKcommon/values/Matrix.h"

namespace SimTK::inline carom_abi {

/// The step for a variable y is max(|y|, 0.1) times the square root of the function's accuracy, or
/// its cube root for central differences. It refers to the function, which must outlive it.
class Differentiator {
public:
    class Function;
    class ScalarFunction;
    class GradientFunction;
    class JacobianFunction;
    CAROM_DEFINE_EXCEPTION(OpNotAllowedForFunctionOfThisShape, Exception::Base);
    CAROM_DEFINE_EXCEPTION(UserFunctionThrewAnException, Exception::Base);
    CAROM_DEFINE_EXCEPTION(UserFunctionReturnedNonzeroStatus, Exception::Base);
    CAROM_DEFINE_EXCEPTION(UnknownMethodSpecified, Exception::Base);

    enum Method : int { UnspecifiedMethod, ForwardDifference, CentralDifference };
    static bool isValidMethod(Method method) {
        return method >= UnspecifiedMethod && method <= CentralDifference;
    }
    static const char* getMethodName(Method method);
    static int getMethodOrder(Method method);

    explicit Differentiator(const Function& function, Method method = UnspecifiedMethod);
    virtual ~Differentiator() = default;
    /// Unspecified stands for forward differences.
    Differentiator& setDefaultMethod(Method method);
    Method getDefaultMethod() const { return method_; }

    // The second argument is the function's value at the first. A result that is not finite throws.
    void calcDerivative(Real y, Real value, Real& derivative,
                        Method method = UnspecifiedMethod) const;
    void calcGradient(const Vector& y, Real value, Vector& gradient,
                      Method method = UnspecifiedMethod) const;
    void calcJacobian(const Vector& y, const Vector& values, Matrix& J,
                      Method method = UnspecifiedMethod) const;
    Real calcDerivative(Real y, Method method = UnspecifiedMethod) const;
    Vector calcGradient(const Vector& y, Method method = UnspecifiedMethod) const;
    Matrix calcJacobian(const Vector& y, Method method = UnspecifiedMethod) const;

    void resetAllStatistics() { attempts_ = successes_ = calls_ = 0; }
    int getNumDifferentiations() const { return attempts_; }
    int getNumDifferentiationFailures() const { return attempts_ - successes_; }
    int getNumCallsToUserFunction() const { return calls_; }

private:
    /// With no values, it evaluates the function for them.
    Matrix differentiate(const Vector& y, const Vector* values, Method method,
                         bool needsOneValue) const;
    void call(const Vector& y, Vector& values) const;

    const Function* function_;
    Method method_ = ForwardDifference;
    mutable int attempts_ = 0, successes_ = 0, calls_ = 0;
};

/// Each f returns 0 for success. A negative accuracy stands for SignificantReal.
class Differentiator::Function {
public:
    Function(const Function&) = delete;
    Function& operator=(const Function&) = delete;
    virtual ~Function() = default;

    Function& setNumFunctions(int count);
    Function& setNumParameters(int count);
    Function& setEstimatedAccuracy(Real relativeError);
    int getNumFunctions() const { return functions_; }
    int getNumParameters() const { return parameters_; }
    Real getEstimatedAccuracy() const { return accuracy_; }

    void resetAllStatistics() { calls_ = failures_ = 0; }
    int getNumCalls() const { return calls_; }
    int getNumFailures() const { return failures_; }

protected:
    Function(int functions, int parameters, Real accuracy);

private:
    friend class Differentiator;
    virtual int evaluateAsVector(const Vector& y, Vector& values) const = 0;

    int functions_, parameters_;
    Real accuracy_ = SignificantReal;
    mutable int calls_ = 0, failures_ = 0;
};

class Differentiator::ScalarFunction : public Function {
public:
    virtual int f(Real x, Real& value) const = 0;

protected:
    explicit ScalarFunction(Real accuracy = -1) : Function(1, 1, accuracy) {}

private:
    int evaluateAsVector(const Vector& y, Vector& values) const final { return f(y[0], values[0]); }
};

class Differentiator::GradientFunction : public Function {
public:
    virtual int f(const Vector& y, Real& value) const = 0;

protected:
    explicit GradientFunction(int parameters = -1, Real accuracy = -1)
        : Function(1, parameters, accuracy) {}

private:
    int evaluateAsVector(const Vector& y, Vector& values) const final { return f(y, values[0]); }
};

class Differentiator::JacobianFunction : public Function {
public:
    virtual int f(const Vector& y, Vector& values) const = 0;

protected:
    explicit JacobianFunction(int functions = -1, int parameters = -1, Real accuracy = -1)
        : Function(functions, parameters, accuracy) {}

private:
    int evaluateAsVector(const Vector& y, Vector& values) const final { return f(y, values); }
};

} // namespace SimTK::inline carom_abi
