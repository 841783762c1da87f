// Sparse equations of any structure.
#pragma once

#include "Nonsmooth/solvers/core/detail/Monitor.h"
#include "Nonsmooth/solvers/factorization/SparseFactorization.h"
#include "Nonsmooth/solvers/factorization/detail/SupernodalLu.h"
#include "Nonsmooth/solvers/storage/AnyMatrix.h"

namespace carom::detail {

/// For a large matrix it first tries fixed pivots, which are far faster than KLU's and can be
/// interrupted. It checks each result, and turns to KLU if one is poor. The user's back end
/// replaces both.
class CheckedLu {
public:
    explicit CheckedLu(Monitor& monitor);

    /// The matrix is factored when it is first needed.
    void setMatrix(const TripletMatrix& matrix);
    /// False if the matrix is singular or too hard, or the solve is over.
    bool solve(DenseVector& x);

private:
    enum class Stage { Fresh, FixedPivots, BackEnd, Failed };

    Stage factorByBackEnd();

    Monitor& monitor_;
    CsrMatrix rows_;
    CscMatrix columns_;
    Stage stage_ = Stage::Failed;
    std::optional<SupernodalLu> fixed_;
    std::unique_ptr<SparseFactorization> backEnd_;
};

} // namespace carom::detail
