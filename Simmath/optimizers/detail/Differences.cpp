#include "Simmath/optimizers/detail/Differences.h"

namespace carom::detail {

Matrix calcDifferences(const VectorFunction& function, const Vector& y, const Vector& values,
                       int order, Real accuracy, const Bounds* bounds) {
    const Real relativeStep = order == 1 ? std::sqrt(accuracy) : std::cbrt(accuracy);
    Matrix J(values.size(), y.size());
    Vector moved = y, first(values.size()), second(values.size());
    for (int j = 0; j < y.size(); ++j) {
        const auto evaluate = [&](Real step, Vector& result) {
            moved[j] = y[j] + step;
            function(moved, result);
            moved[j] = y[j];
        };
        const Real above = bounds ? bounds->upper[j] - y[j] : Infinity,
                   below = bounds ? y[j] - bounds->lower[j] : Infinity,
                   size = std::min(relativeStep * std::max(std::abs(y[j]), 0.1),
                                   std::max(above, below) / 3),
                   h = (y[j] + (above >= order * size ? size : -size)) -
                       y[j]; // It is exactly the change in y.
        if (h == 0) continue;
        evaluate(h, first);
        if (order == 1) {
            J(j) = (first - values) / h;
        } else if (std::min(above, below) >= std::abs(h)) {
            evaluate(-h, second);
            J(j) = (first - second) / (2 * h);
        } else {
            evaluate(2 * h, second);
            J(j) = (4 * (first - values) - (second - values)) / (2 * h);
        }
    }
    return J;
}

} // namespace carom::detail
