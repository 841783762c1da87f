// Semismooth Newton for complementarity with bounds.
#pragma once

#include "Nonsmooth/solvers/core/Bounds.h"
#include "Nonsmooth/solvers/core/detail/Monitor.h"

namespace carom::detail {

struct BoxFunction {
    const Bounds& bounds;
    std::function<DenseVector(const DenseVector&)> value;
    /// The reference lasts until the next call.
    std::function<const CsrMatrix&(const DenseVector&)> jacobian;
};

void runNewton(const BoxFunction& function, Monitor& monitor, const DenseVector& start, int steps);

} // namespace carom::detail
