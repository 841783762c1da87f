// Solves with the mass, or the iteration matrix, of one dynamical system.
#pragma once

#include "Nonsmooth/path/detail/SparseRows.h"
#include "SimTKcommon/values/Matrix.h"

#include <memory>

namespace carom::detail {

/// A small or diagonal matrix is inverted. Any other goes to KLU.
class BlockFactor {
public:
    BlockFactor();
    BlockFactor(BlockFactor&&) noexcept;
    BlockFactor& operator=(BlockFactor&&) noexcept;
    ~BlockFactor();

    /// Returns false if the matrix is singular.
    bool factor(const SparseRows& A);
    /// For a mass that changes at every step. It allocates only once, and returns false unless the
    /// matrix is positive definite.
    bool factorDefinite(const Matrix& M);

    /// It has no rows if the matrix went to KLU.
    const SparseRows& inverse() const { return inverse_; }
    /// x = inverse(A) b. They do not overlap.
    void solve(const Real* b, Real* x, int size) const {
        if (inverse_.isEmpty()) return solveSparse(b, x);
        for (int i = 0; i < size; ++i) x[i] = dotRow(inverse_[i], b);
    }
    /// Adds inverse(A) b to the sum. Both count from `start`, and b may have entries beyond this
    /// block.
    void addResponse(SparseRow b, int start, int size, RowSum& sum) const;

private:
    struct Work;
    void solveSparse(const Real* b, Real* x) const;

    SparseRows inverse_, inverseColumns_;
    std::unique_ptr<Work> work_;
};

} // namespace carom::detail
