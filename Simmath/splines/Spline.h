// Natural splines of odd degree, and their fitting to data.
#pragma once

#include "SimTKcommon/utilities/Function.h"
#include "SimTKcommon/values/Matrix.h"

#include <memory>

namespace carom::detail {

/// The natural splines of one odd degree on one set of knots, in terms of B-splines.
class NaturalSplineBasis {
public:
    NaturalSplineBasis(int degree, const Vector& knots);
    static std::shared_ptr<const NaturalSplineBasis> make(int degree, const Vector& knots);

    int degree() const { return degree_; }
    const Vector& knots() const { return knots_; }
    /// For each column of y, the B-spline coefficients of the f that minimizes
    /// sum (y - f)^2 + smoothing * integral (d^m f)^2, where the degree is 2m - 1.
    Matrix fit(const Matrix& y, Real smoothing) const;
    Real evaluate(const Matrix& coefficients, int column, int order, Real x) const;

private:
    static constexpr int MaxDegree = 15;
    using Weights = Vec<MaxDegree + 1>;

    int intervalOf(Real x) const;
    Weights weightsAt(int interval, int order, Real x) const;

    int degree_;
    Vector knots_;
};

enum class SmoothingRule { Given, CrossValidation, KnownVariance, Freedom };

struct Smoothing {
    Real parameter = 0, freedom = 0, meanSquaredError = 0;
};

/// The value is the parameter, the variance or the freedom, as the rule needs.
Smoothing chooseSmoothing(const NaturalSplineBasis& basis, const Matrix& y, SmoothingRule rule,
                          Real value);

} // namespace carom::detail

namespace SimTK::inline carom_abi {

template <class T> class SplineFitter;

/// T is Real or a Vec. Beyond its knots a spline goes on as a polynomial of half its degree, so a
/// cubic goes on straight.
template <class T> class Spline_ : public carom::detail::FunctionOfOne<Spline_<T>, T> {
    using Base = carom::detail::FunctionOfOne<Spline_<T>, T>;

public:
    Spline_() = default;

    using Base::calcDerivative;
    using Base::calcValue;
    T calcValue(Real x) const { return derivative(0, x); }
    T calcDerivative(int order, Real x) const { return derivative(order, x); }
    T derivative(int order, Real x) const {
        T value;
        for (int c = 0; c < Components; ++c)
            component(value, c) = basis().evaluate(coefficients_, c, order, x);
        return value;
    }
    int getSplineDegree() const { return basis().degree(); }
    const Vector& getControlPointLocations() const { return basis().knots(); }

private:
    friend class SplineFitter<T>;
    static constexpr int Components =
        sizeof(T) / sizeof(Real); // NOLINT(bugprone-sizeof-expression)

    static Real& component(T& value, int c) {
        if constexpr (carom::detail::Number<T>) return value;
        else return value[c];
    }
    const carom::detail::NaturalSplineBasis& basis() const {
        if (!basis_) carom::detail::failEmptyHandle("Spline");
        return *basis_;
    }

    std::shared_ptr<const carom::detail::NaturalSplineBasis> basis_;
    Matrix coefficients_;
};

using Spline = Spline_<Real>;

/// The x must increase. The degrees of freedom are those left in the residuals: none for a spline
/// that interpolates, and all but (degree + 1) / 2 for the smoothest.
template <class T> class SplineFitter {
    using Rule = carom::detail::SmoothingRule;

public:
    /// A smoothing parameter of 0 interpolates.
    static SplineFitter fitForSmoothingParameter(int degree, const Vector& x, const Vector_<T>& y,
                                                 Real smoothing) {
        return {degree, x, y, Rule::Given, smoothing};
    }
    /// Smooths as much as generalized cross-validation says, for noise of unknown size.
    static SplineFitter fitFromGCV(int degree, const Vector& x, const Vector_<T>& y) {
        return {degree, x, y, Rule::CrossValidation, 0};
    }
    static SplineFitter fitFromErrorVariance(int degree, const Vector& x, const Vector_<T>& y,
                                             Real variance) {
        return {degree, x, y, Rule::KnownVariance, variance};
    }
    static SplineFitter fitFromDOF(int degree, const Vector& x, const Vector_<T>& y, Real freedom) {
        return {degree, x, y, Rule::Freedom, freedom};
    }

    const Spline_<T>& getSpline() const { return spline_; }
    Real getSmoothingParameter() const { return smoothing_.parameter; }
    /// An estimate, of the spline against the data without their noise.
    Real getMeanSquaredError() const { return smoothing_.meanSquaredError; }
    Real getDegreesOfFreedom() const { return smoothing_.freedom; }

private:
    SplineFitter(int degree, const Vector& x, Vector_<T> y, Rule rule, Real value) {
        Matrix columns(y.size(), Spline_<T>::Components);
        for (int i = 0; i < y.size(); ++i)
            for (int c = 0; c < columns.ncol(); ++c) columns(i, c) = Spline_<T>::component(y[i], c);
        spline_.basis_ = carom::detail::NaturalSplineBasis::make(degree, x);
        smoothing_ = chooseSmoothing(*spline_.basis_, columns, rule, value);
        spline_.coefficients_ = spline_.basis_->fit(columns, smoothing_.parameter);
    }

    Spline_<T> spline_;
    carom::detail::Smoothing smoothing_;
};

} // namespace SimTK::inline carom_abi
