// Complementarity problems, and their error measures.
#pragma once

#include "Nonsmooth/solvers/core/Bounds.h"
#include "Nonsmooth/solvers/storage/AnyMatrix.h"

#include <functional>

namespace carom {

/// Find z within the bounds such that each entry of w = M z + q is zero, or is positive with z at
/// its lower bound, or is negative with z at its upper bound.
class BoxProblem {
public:
    BoxProblem(const AnyMatrix& M, DenseVector q, Bounds bounds);

    int size() const { return static_cast<int>(q_.size()); }
    const CsrMatrix& M() const { return M_; }
    const DenseVector& q() const { return q_; }
    const Bounds& bounds() const { return bounds_; }

private:
    CsrMatrix M_;
    DenseVector q_;
    Bounds bounds_;
};

/// z >= 0, w >= 0 and z w = 0. In a mixed problem the first `free` rows have w = 0 and any z.
class LcpProblem : public BoxProblem {
public:
    LcpProblem(const AnyMatrix& M, DenseVector q, int free = 0);
};

/// z = -amplitude sign(w), and anything between where w = 0.
class RelayProblem : public BoxProblem {
public:
    RelayProblem(const AnyMatrix& M, DenseVector q, const DenseVector& amplitude);
};

/// |z - P(z - w)| / |q|, where P projects on the box. For an LCP the entries are min(z, w), and w
/// in the free rows. If the box does not hold zero, its distance joins |q|; if that is zero there
/// is no division. So that a huge z cannot pass by rounding, w is also summed in extended
/// precision.
Real complementarityError(const BoxProblem& problem, const DenseVector& z);

/// The same conditions on w = function(z).
struct NcpProblem {
    int size = 0;
    std::function<DenseVector(const DenseVector&)> function = {};
    /// If this is empty, differences stand in for it.
    std::function<AnyMatrix(const DenseVector&)> jacobian = {};
    /// If both vectors are empty, z >= 0. The function is also called outside the bounds, where it
    /// may return NaN.
    Bounds bounds = {};
    /// A typical size of w, by which the error is divided.
    Real scale = 1;
};

Real complementarityError(const NcpProblem& problem, const DenseVector& z);

} // namespace carom
