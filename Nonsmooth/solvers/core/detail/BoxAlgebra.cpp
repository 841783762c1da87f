#include "Nonsmooth/solvers/core/detail/BoxAlgebra.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"

namespace carom::detail {

Bounds completeBounds(const char* name, Bounds bounds, Eigen::Index size) {
    auto& [lower, upper] = bounds;
    if (lower.size() == 0) lower.setConstant(size, -Unbounded);
    if (upper.size() == 0) upper.setConstant(size, Unbounded);
    if (lower.size() != size || upper.size() != size)
        failArgument("The bounds on {} have sizes {} and {}, but the problem needs size {}. Make "
                     "the sizes agree.",
                     name, lower.size(), upper.size(), size);
    for (Eigen::Index i = 0; i < size; ++i)
        if (!(lower[i] <= upper[i] && lower[i] < Unbounded && upper[i] > -Unbounded))
            failArgument("The bounds on {}[{}] are {} and {}. Give a lower and an upper bound with "
                         "a number between them.",
                         name, i, Shown{lower[i]}, Shown{upper[i]});
    return bounds;
}

Real boxResidual(const Bounds& bounds, const DenseVector& z, const DenseVector& w) {
    if (!z.allFinite() || !w.allFinite()) return Unbounded;
    return safeNorm(w.cwiseMax(z - bounds.upper).cwiseMin(z - bounds.lower));
}

} // namespace carom::detail
