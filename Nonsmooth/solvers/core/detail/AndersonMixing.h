// Anderson's acceleration of a fixed-point iteration (Walker and Ni, SIAM J. Numer. Anal. 49,
// 2011).
#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"

#include <array>

namespace carom::detail {

class AndersonMixing {
public:
    /// `x` is an iterate and `image` what the iteration made of it. Replaces `x` with the
    /// combination of recent images whose update is least.
    void mix(DenseVector& x, const DenseVector& image);
    void restart() { steps_ = 0; }

private:
    static constexpr int memory = 6;
    using Weights = std::array<Real, memory>;

    void record(const DenseVector& x, const DenseVector& image);
    Weights leastSquares(int count) const;

    int steps_ = 0;
    Real leastUpdate_ = 0; // Squared.
    // The last update and image, and then pairs of their differences, each padded to whole Quads.
    DenseMatrix history_;
    std::array<Weights, memory> gram_{};
    Weights projections_{}; // Of the last update on the differences.
};

} // namespace carom::detail
