// The differences that the Differentiator and the Optimizer share.
#pragma once

#include "Simmath/optimizers/detail/FeasibleNewton.h"

namespace carom::detail {

using VectorFunction = std::function<void(const Vector& y, Vector& values)>;

/// The Jacobian at y, where the function has the values given, to the first or second order. With
/// bounds, it is evaluated only within them.
Matrix calcDifferences(const VectorFunction& function, const Vector& y, const Vector& values,
                       int order, Real accuracy, const Bounds* bounds = nullptr);

} // namespace carom::detail
