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

/// For an LCP, the norm of min(z, w), with w in the free rows, over |q| unless that is zero. So
/// that a huge z cannot pass by rounding, w is also summed in extended precision.
///
/// In general the entries are w clamped between k (z - upper) and k (z - lower). The divisor s is
/// the norm of q and M p together, where p is the point of the box nearest to zero. The weight k is
/// s over the interval's width, or over |p| if it has none, kept between 1 and 1e12. So a narrow
/// interval counts as much as a wide one.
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
