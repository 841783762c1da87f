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

    Spline_(int degree, const Vector& x, Vector_<T> y, Real smoothing)
        : basis_(std::make_shared<carom::detail::NaturalSplineBasis>(degree, x)) {
        Matrix columns(y.size(), Components);
        for (int i = 0; i < y.size(); ++i)
            for (int c = 0; c < Components; ++c) columns(i, c) = component(y[i], c);
        coefficients_ = basis_->fit(columns, smoothing);
    }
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

template <class T> class SplineFitter {
public:
    /// A smoothing parameter of 0 interpolates. The x must increase.
    static SplineFitter fitForSmoothingParameter(int degree, const Vector& x, const Vector_<T>& y,
                                                 Real smoothing) {
        return SplineFitter(Spline_<T>(degree, x, y, smoothing), smoothing);
    }
    const Spline_<T>& getSpline() const { return spline_; }
    Real getSmoothingParameter() const { return smoothing_; }

private:
    SplineFitter(Spline_<T> spline, Real smoothing)
        : spline_(std::move(spline)), smoothing_(smoothing) {}

    Spline_<T> spline_;
    Real smoothing_;
};

} // namespace SimTK::inline carom_abi
