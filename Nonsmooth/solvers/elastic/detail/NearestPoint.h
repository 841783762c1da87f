// The projection on a polyhedron: the nearest point with C x >= bounds, which is start + C'pushes.
// The rows of C have unit length, and may depend on each other. The pushes come as a guess.
#pragma once

#include "Nonsmooth/solvers/core/detail/Monitor.h"

#include <Eigen/SparseCholesky>

#include <span>

namespace carom::detail {

CsrMatrix chooseRows(const CsrMatrix& C, std::span<const int> rows);

/// Of C C'. Its shift lets dependent rows stay. What that adds to a solution, C' takes away again.
class GramOfRows : public Eigen::SimplicialLDLT<CscMatrix> {
public:
    static constexpr Real Shift = 1e-12;

    void factor(const CsrMatrix& C) { setShift(Shift).compute(CscMatrix(C * C.transpose())); }
};

/// Hildreth's method. x must have the pushes in it already. Returns true at round-off.
bool sweepToNearest(const CsrMatrix& C, const DenseVector& bounds, DenseVector& x,
                    DenseVector& pushes, int mostSweeps);
/// x comes as the start. Returns false if it found no point, or the solve is over.
bool findNearest(const CsrMatrix& C, const DenseVector& bounds, DenseVector& x, DenseVector& pushes,
                 Monitor& monitor);

} // namespace carom::detail
