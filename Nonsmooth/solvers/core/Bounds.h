#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"

namespace carom {

/// lower <= x <= upper, entry by entry. An entry may be `Unbounded`, with its sign, and an empty
/// vector means that all are.
struct Bounds {
    DenseVector lower = {};
    DenseVector upper = {};
};

} // namespace carom
