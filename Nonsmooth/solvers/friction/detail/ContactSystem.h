// The linear equations of the Newton, interior-point and ADMM steps.
#pragma once

#include "Nonsmooth/solvers/factorization/SparseFactorization.h"
#include "Nonsmooth/solvers/factorization/detail/SupernodalLu.h"
#include "Nonsmooth/solvers/friction/detail/ScaledContacts.h"

namespace carom::detail {

/// Matrices A W + B, where A and B are block diagonal. All have the pattern of W.
template <int D> class ContactSystem {
public:
    explicit ContactSystem(const ScaledContacts<D>& contacts);

    /// False if the factors are past the limit on entries.
    bool fits() const { return backEnd_ || lu_.pattern().fits; }
    void requireFit() const;
    /// Roughly, the number of sweeps that take as long as one Newton step.
    Real costInSweeps() const;

    void setRow(int c, const LocalMatrix<D>& A, const LocalMatrix<D>& B);
    /// False if the matrix is singular, or the time is up.
    bool factor();
    void solve(DenseVector& x) const;

private:
    void prepareBackEnd();

    const ScaledContacts<D>& contacts_;
    DenseVector blocks_;
    SupernodalLu lu_;
    // In place of that, the user's factorization, and the entry of blocks_ for each of its matrix.
    std::unique_ptr<SparseFactorization> backEnd_;
    CscMatrix matrix_;
    std::vector<int> sources_;
};

} // namespace carom::detail
