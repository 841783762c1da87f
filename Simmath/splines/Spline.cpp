#include "Simmath/splines/Spline.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/linear/SparseLu.h"

#include <algorithm>
#include <vector>

namespace carom::detail {

NaturalSplineBasis::NaturalSplineBasis(int degree, const Vector& knots)
    : degree_(degree), knots_(knots) {
    if (degree < 1 || degree > MaxDegree || degree % 2 == 0)
        failArgument("A spline's degree is {}. Give an odd degree from 1 to {}.", degree,
                     int{MaxDegree});
    if (knots.size() <= degree)
        failArgument("A spline of degree {} has {} points. Give more points than the degree.",
                     degree, knots.size());
    for (int i = 0; i < knots.size(); ++i)
        if (!isFinite(knots[i]) || (i > 0 && knots[i] <= knots[i - 1]))
            failArgument("A spline's x[{}] is {}. Give finite x in increasing order.", i,
                         Shown{knots[i]});
}

std::shared_ptr<const NaturalSplineBasis> NaturalSplineBasis::make(int degree,
                                                                   const Vector& knots) {
    return std::make_shared<NaturalSplineBasis>(degree, knots);
}

int NaturalSplineBasis::intervalOf(Real x) const {
    const auto after = std::upper_bound(knots_.begin() + 1, knots_.end() - 1, x);
    return static_cast<int>(after - knots_.begin()) - 1;
}

// The derivatives of the B-splines numbered interval to interval + degree, by the recurrences of
// de Boor, A Practical Guide to Splines, chapters IX and X. The end knots repeat.
NaturalSplineBasis::Weights NaturalSplineBasis::weightsAt(int interval, int order, Real x) const {
    const auto knot = [&](int offset) {
        return knots_[clamp(0, interval + offset, knots_.size() - 1)];
    };
    Weights weights(0);
    weights[0] = order <= degree_ ? 1 : 0;
    for (int d = 1; d <= degree_; ++d) {
        const bool differentiate = d > degree_ - order;
        for (int r = d - 1; r >= 0; --r) {
            const Real left = knot(r + 1 - d), right = knot(r + 1);
            const Real share = weights[r] / (right - left);
            weights[r + 1] += share * (differentiate ? d : x - left);
            weights[r] = share * (differentiate ? -d : right - x);
        }
    }
    return weights;
}

// The minimizer has derivatives m to 2m - 2 zero at both ends, and at each knot
// f + (-1)^m smoothing * (jump of derivative 2m - 1) = y (Reinsch, 1967).
Matrix NaturalSplineBasis::fit(const Matrix& y, Real smoothing) const {
    const int n = knots_.size(), m = (degree_ + 1) / 2, size = n + degree_ - 1;
    const Real jumpFactor = smoothing * (m % 2 == 0 ? 1 : -1);

    std::vector<SparseEntry> entries;
    const auto add = [&](int row, int interval, int order, Real x, Real factor) {
        const Weights weights = weightsAt(interval, order, x);
        for (int r = 0; r <= degree_; ++r)
            entries.push_back({row, interval + r, factor * weights[r]});
    };
    for (int i = 0; i < n; ++i) {
        add(i, std::min(i, n - 2), 0, knots_[i], 1);
        if (i < n - 1) add(i, i, degree_, knots_[i], jumpFactor);
        if (i > 0) add(i, i - 1, degree_, knots_[i], -jumpFactor);
    }
    for (int order = m, row = n; order < degree_; ++order) {
        add(row++, 0, order, knots_[0], std::pow(knots_[1] - knots_[0], order));
        add(row++, n - 2, order, knots_[n - 1], std::pow(knots_[n - 1] - knots_[n - 2], order));
    }

    SparseLu lu;
    if (!lu.factor(size, entries))
        fail("A spline of degree {} cannot be fitted to these {} points. Space the x more evenly.",
             degree_, n);
    Matrix coefficients(size, y.ncol());
    coefficients(0, 0, n, y.ncol()) = y;
    for (int column = 0; column < y.ncol(); ++column) lu.solve(coefficients(column));
    return coefficients;
}

Real NaturalSplineBasis::evaluate(const Matrix& coefficients, int column, int order, Real x) const {
    requireNonNegative("The order of a spline's derivative", order);
    if (isNaN(x)) return NaN;
    const Real inside = clamp(knots_[0], x, knots_[knots_.size() - 1]);
    const int interval = intervalOf(inside);
    const auto derivative = [&](int k) {
        const Weights weights = weightsAt(interval, k, inside);
        Real total = 0;
        for (int r = 0; r <= degree_; ++r) total += weights[r] * coefficients(interval + r, column);
        return total;
    };
    if (inside == x) return derivative(order);

    Real taylor = 0;
    for (int k = degree_ / 2; k >= order; --k)
        taylor = derivative(k) + taylor * (x - inside) / (k - order + 1);
    return taylor;
}

} // namespace carom::detail
