// The conditions that one group of coupled interactions puts on its impulses.
#pragma once

#include "Nonsmooth/path/detail/SparseRows.h"

namespace carom::detail {

/// What bounds one impulse. A row with tangents is followed by them, and their own bounds are
/// unused.
struct ImpulseBounds {
    Real lower = 0;
    Real upper = 0;
    int tangents = 0;
    Real friction = 0;
};

/// y = W x + b, scaled so that the diagonal of W is near 1.
struct Island {
    SparseRows W;
    std::vector<Real> b;
    std::vector<ImpulseBounds> bounds;
    Real noise = 0; ///< The uncertainty of b.
    /// The shares of redundant contacts must follow b without noise.
    bool needsSmoothShares = false;

    int size() const { return static_cast<int>(b.size()); }
};

} // namespace carom::detail
