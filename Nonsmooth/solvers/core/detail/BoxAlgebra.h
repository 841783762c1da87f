// Complementarity with bounds, which is also the optimality condition of QPs and LPs.
#pragma once

#include "Nonsmooth/solvers/core/Bounds.h"

#include <algorithm>

namespace carom::detail {

/// Fills in empty vectors. Throws unless each interval has a finite point.
Bounds completeBounds(const char* name, Bounds bounds, Eigen::Index size);

inline DenseVector projectOnBox(const Bounds& bounds, const DenseVector& x) {
    return x.cwiseMax(bounds.lower).cwiseMin(bounds.upper);
}

/// The norm of z - P(z - w), computed without cancellation: for z >= 0 its entries are min(z, w).
Real boxResidual(const Bounds& bounds, const DenseVector& z, const DenseVector& w);

} // namespace carom::detail
