// The interface through which the Newton, ADMM, interior-point and Uzawa methods solve equations.
#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"

#include <memory>

namespace carom {

/// An LU factorization of square matrices, which need not be symmetric.
class SparseFactorization {
public:
    virtual ~SparseFactorization() = default;

    /// Prepares for matrices of this pattern.
    virtual void analyze(const CscMatrix& matrix) = 0;
    /// False if the matrix is singular. It has the pattern that was last analyzed, and it stays
    /// as it is until the last solve() with it.
    virtual bool factor(const CscMatrix& matrix) = 0;
    /// Replaces a right side with the solution.
    virtual void solve(DenseVector& x) = 0;
};

/// SuiteSparse's KLU, with partial pivoting.
std::unique_ptr<SparseFactorization> makeKlu();

/// Adapts one of Eigen's sparse solvers, or one of its wrappers of other libraries.
template <class Solver> class EigenFactorization final : public SparseFactorization {
public:
    void analyze(const CscMatrix& matrix) override { solver_.analyzePattern(matrix); }
    bool factor(const CscMatrix& matrix) override {
        solver_.factorize(matrix);
        return solver_.info() == Eigen::Success;
    }
    void solve(DenseVector& x) override { x = solver_.solve(DenseVector(x)); }

private:
    Solver solver_;
};

} // namespace carom
