// Differentiable functions of real arguments.
#pragma once

#include "SimTKcommon/values/Array.h"
#include "SimTKcommon/values/Vector.h"

namespace SimTK::inline carom_abi {

template <class T> class Function_ {
public:
    class Constant;
    class Linear;
    class Polynomial;
    class Sinusoid;
    class Step;

    virtual ~Function_() = default;
    virtual T calcValue(const Vector& x) const = 0;
    /// Differentiates once by each argument listed: (0, 0) is the second derivative by x[0].
    virtual T calcDerivative(const Array_<int>& arguments, const Vector& x) const = 0;
    virtual int getArgumentSize() const = 0;
    virtual int getMaxDerivativeOrder() const = 0;
    virtual Function_* clone() const { carom::detail::failUnimplemented("Function::clone"); }
};

using Function = Function_<Real>;

} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// What the built-in functions of one argument share. Derived supplies derivative(order, x).
template <class Derived, class T> class FunctionOfOne : public Function_<T> {
public:
    T calcValue(const Vector& x) const override { return evaluate(0, x); }
    T calcDerivative(const Array_<int>& arguments, const Vector& x) const override {
        return evaluate(static_cast<int>(arguments.size()), x);
    }
    int getArgumentSize() const override { return 1; }
    int getMaxDerivativeOrder() const override { return std::numeric_limits<int>::max(); }
    Function_<T>* clone() const override { return new Derived(static_cast<const Derived&>(*this)); }

private:
    friend Derived;
    FunctionOfOne() = default;

    T evaluate(int order, const Vector& x) const {
        requireSize("The argument of a Function", x.size(), 1);
        return static_cast<const Derived&>(*this).derivative(order, x[0]);
    }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

template <class T> class Function_<T>::Constant : public Function_<T> {
public:
    explicit Constant(T value, int argumentSize = 1) : value_(value), argumentSize_(argumentSize) {}

    T calcValue(const Vector&) const override { return value_; }
    T calcDerivative(const Array_<int>& arguments, const Vector&) const override {
        return arguments.empty() ? value_ : T(0);
    }
    int getArgumentSize() const override { return argumentSize_; }
    int getMaxDerivativeOrder() const override { return std::numeric_limits<int>::max(); }
    Constant* clone() const override { return new Constant(*this); }

private:
    T value_;
    int argumentSize_;
};

/// One coefficient for each argument, then the constant.
template <class T> class Function_<T>::Linear : public Function_<T> {
public:
    explicit Linear(const Vector_<T>& coefficients) : coefficients_(coefficients) {
        carom::detail::requirePositive("The size of Function::Linear's coefficients",
                                       coefficients.size());
    }

    T calcValue(const Vector& x) const override {
        carom::detail::requireSize("The argument of Function::Linear", x.size(), getArgumentSize());
        T value = coefficients_[x.size()];
        for (int i = 0; i < x.size(); ++i) value += x[i] * coefficients_[i];
        return value;
    }
    T calcDerivative(const Array_<int>& arguments, const Vector& x) const override {
        if (arguments.empty()) return calcValue(x);
        carom::detail::requireIndex("Function::Linear", arguments[0], getArgumentSize());
        return arguments.size() == 1 ? coefficients_[arguments[0]] : T(0);
    }
    int getArgumentSize() const override { return coefficients_.size() - 1; }
    int getMaxDerivativeOrder() const override { return std::numeric_limits<int>::max(); }
    Linear* clone() const override { return new Linear(*this); }

private:
    Vector_<T> coefficients_;
};

/// The highest power comes first.
template <class T>
class Function_<T>::Polynomial : public carom::detail::FunctionOfOne<Polynomial, T> {
public:
    explicit Polynomial(const Vector_<T>& coefficients) : coefficients_(coefficients) {}

    T derivative(int order, Real x) const {
        T value(0);
        for (int i = 0, power = coefficients_.size() - 1; power >= order; ++i, --power) {
            Real factor = 1;
            for (int k = 0; k < order; ++k) factor *= power - k;
            value = value * x + factor * coefficients_[i];
        }
        return value;
    }

private:
    Vector_<T> coefficients_;
};

/// amplitude * sin(frequency * x + phase).
template <class T> class Function_<T>::Sinusoid : public carom::detail::FunctionOfOne<Sinusoid, T> {
public:
    Sinusoid(T amplitude, Real frequency, Real phase = 0)
        : amplitude_(amplitude), frequency_(frequency), phase_(phase) {}

    T derivative(int order, Real x) const {
        const Real angle = frequency_ * x + phase_;
        const Real wave = order % 2 == 0 ? std::sin(angle) : std::cos(angle);
        return amplitude_ * (std::pow(frequency_, order) * (order % 4 < 2 ? wave : -wave));
    }
    T getAmplitude() const { return amplitude_; }
    Real getFrequency() const { return frequency_; }
    Real getPhase() const { return phase_; }
    void setAmplitude(T amplitude) { amplitude_ = amplitude; }
    void setFrequency(Real frequency) { frequency_ = frequency; }
    void setPhase(Real phase) { phase_ = phase; }

private:
    T amplitude_;
    Real frequency_;
    Real phase_;
};

/// Goes from y0 at x0 to y1 at x1 along a quintic, and is level outside.
template <class T> class Function_<T>::Step : public carom::detail::FunctionOfOne<Step, T> {
public:
    Step(const T& y0, const T& y1, Real x0, Real x1) : y0_(y0), y1_(y1), x0_(x0), x1_(x1) {
        carom::detail::requirePositive("The width of a Function::Step", std::abs(x1 - x0));
    }
    void setParameters(const T& y0, const T& y1, Real x0, Real x1) { *this = Step(y0, y1, x0, x1); }

    T derivative(int order, Real x) const {
        carom::detail::requireIndex("The derivative order of a Function::Step", order, 4);
        const Real s = (x - x0_) / (x1_ - x0_);
        if (s <= 0 || s >= 1) return order > 0 ? T(0) : (s <= 0 ? y0_ : y1_);
        if (order == 0) return y0_ + (y1_ - y0_) * stepUp(s);
        const Real rate = order == 1 ? dstepUp(s) : (order == 2 ? d2stepUp(s) : d3stepUp(s));
        return (y1_ - y0_) * (rate / std::pow(x1_ - x0_, order));
    }
    int getMaxDerivativeOrder() const override { return 3; }

private:
    T y0_;
    T y1_;
    Real x0_;
    Real x1_;
};

} // namespace SimTK::inline carom_abi
