// Quadratic and linear programs. A report's solution is x, and its error is optimalityError().
#pragma once

#include "Nonsmooth/solvers/core/Bounds.h"
#include "Nonsmooth/solvers/core/SolveOptions.h"
#include "Nonsmooth/solvers/storage/AnyMatrix.h"

namespace carom {

/// Minimize x'Q x / 2 + c'x, with x within `bounds` and A x within `rowBounds`. Q is symmetric, and
/// is given in full. Equal bounds make an equation.
class QuadraticProgram {
public:
    QuadraticProgram(const AnyMatrix& Q, DenseVector c, Bounds bounds = {});
    QuadraticProgram(const AnyMatrix& Q, DenseVector c, Bounds bounds, const AnyMatrix& A,
                     Bounds rowBounds);

    int size() const { return static_cast<int>(c_.size()); }
    int constraints() const { return static_cast<int>(A_.rows()); }
    const CsrMatrix& Q() const { return Q_; }
    const DenseVector& c() const { return c_; }
    const Bounds& bounds() const { return bounds_; }
    const CsrMatrix& A() const { return A_; }
    const Bounds& rowBounds() const { return rowBounds_; }

    Real objective(const DenseVector& x) const;

private:
    CsrMatrix Q_, A_;
    DenseVector c_;
    Bounds bounds_, rowBounds_;
};

/// The same with Q = 0.
class LinearProgram : public QuadraticProgram {
public:
    LinearProgram(const DenseVector& c, Bounds bounds, const AnyMatrix& A, Bounds rowBounds);
};

/// The residual of the Karush-Kuhn-Tucker conditions: Q x + c - A'y is complementary to the bounds
/// on x, as in a BoxProblem, and the multipliers y to those on A x. So y is positive at a lower
/// bound.
///
/// The residual is absolute for data between 1 and 1e6, so that a large cost hides no small one.
/// Beyond that range its units follow the data. That of x and A x is the largest finite bound if
/// that is below 1, and at least 1e-6 of their largest entry. That of the gradient and y is the
/// largest cost if that is below 1, and at least 1e-6 of the largest entry of c and Q x.
Real optimalityError(const QuadraticProgram& program, const DenseVector& x,
                     const DenseVector& y = {});

// For sparse programs without A. If Q is indefinite, what they find may be a local minimum or a
// saddle point.

/// Calamai and Moré, Math. Program. 39 (1987).
SolveReport solveProjectedGradient(const QuadraticProgram& program,
                                   const SolveOptions& options = {});
/// Moré and Toraldo, SIAM J. Optim. 1 (1991).
SolveReport solveProjectedCg(const QuadraticProgram& program, const SolveOptions& options = {});

/// Goldfarb and Idnani's dual active-set method, on dense matrices. Q is positive semidefinite, and
/// the constraints may be dependent.
SolveReport solveActiveSet(const QuadraticProgram& program, const SolveOptions& options = {});

/// The sparse simplex method of COIN-OR's Clp, which is optional.
SolveReport solveSimplex(const LinearProgram& program, const SolveOptions& options = {});
bool hasSimplex();

} // namespace carom
