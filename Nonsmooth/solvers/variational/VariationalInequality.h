// Variational inequalities over any convex set that can be projected on.
#pragma once

#include "Nonsmooth/solvers/core/SolveOptions.h"
#include "Nonsmooth/solvers/storage/AnyMatrix.h"

namespace carom {

using VectorFunction = std::function<DenseVector(const DenseVector&)>;
/// Moves a point to the nearest one in a closed convex set.
using Projection = std::function<void(DenseVector&)>;

/// Find x in the set such that F(x) . (y - x) >= 0 for every y in the set.
struct VariationalProblem {
    int size = 0;
    VectorFunction function = {};
    Projection project = {};
    /// A typical size of F, by which the error is divided.
    Real scale = 1;
};

/// |x - P(x - F(x))| / scale. The numerator is at least 2^-52 |x|.
Real variationalError(const VariationalProblem& problem, const DenseVector& x);

/// x = P(x - step F(x)), with an adaptive step. It suits a gradient or a strongly monotone F.
SolveReport solveFixedPoint(const VariationalProblem& problem, const SolveOptions& options = {});
/// Korpelevich's method, with an adaptive step. It converges for any monotone Lipschitz F.
SolveReport solveExtragradient(const VariationalProblem& problem, const SolveOptions& options = {});

/// Find x, and multipliers p in the set, such that A x = B' p + f and p solves the variational
/// inequality of B x + g. A is positive definite. If the set is p >= 0 and A is symmetric, x
/// minimizes x'A x / 2 - f'x subject to B x + g >= 0.
class SaddlePointProblem {
public:
    SaddlePointProblem(const AnyMatrix& A, const AnyMatrix& B, DenseVector f, DenseVector g,
                       Projection project);

    const CscMatrix& A() const { return A_; }
    const CsrMatrix& B() const { return B_; }
    const DenseVector& f() const { return f_; }
    const DenseVector& g() const { return g_; }
    const Projection& project() const { return project_; }

private:
    CscMatrix A_;
    CsrMatrix B_;
    DenseVector f_, g_;
    Projection project_;
};

/// The norm of A x - B' p - f and p - P(p - B x - g) together, over that of f and g.
Real saddlePointError(const SaddlePointProblem& problem, const DenseVector& x,
                      const DenseVector& p);

/// Solves for x, and then projects a step of the multipliers, whose size adapts.
SolveReport solveUzawa(const SaddlePointProblem& problem, const SolveOptions& options = {});

} // namespace carom
