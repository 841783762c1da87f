#include "Nonsmooth/solvers/factorization/detail/CheckedLu.h"

#include "Nonsmooth/solvers/factorization/detail/ChosenFactorization.h"

namespace carom::detail {

CheckedLu::CheckedLu(Monitor& monitor)
    : monitor_(monitor), backEnd_(chosenFactorization(monitor.options())) {}

void CheckedLu::setMatrix(const TripletMatrix& matrix) {
    fixed_.reset();
    rows_ = AnyMatrix(matrix).csr();
    stage_ = rows_.coeffs().allFinite() ? Stage::Fresh : Stage::Failed;
}

CheckedLu::Stage CheckedLu::factorByBackEnd() {
    constexpr Real mostForKlu = 2e8; // Multiplications. More would hold it for a second or so.
    if (fixed_ && (!fixed_->pattern().fits || fixed_->pattern().multiplications > mostForKlu))
        return Stage::Failed;
    columns_ = rows_;
    backEnd_->analyze(columns_);
    return backEnd_->factor(columns_) ? Stage::BackEnd : Stage::Failed;
}

bool CheckedLu::solve(DenseVector& x) {
    const auto interrupted = [this] { return monitor_.interrupted(); };
    if (interrupted()) return false;
    if (stage_ == Stage::Fresh) {
        const SolveOptions& options = monitor_.options();
        const bool byFixedPivots =
            rows_.rows() > 200 && !options.factorization &&
            fixed_.emplace(rows_).factor(rows_.valuePtr(), options.threads, interrupted);
        stage_ = byFixedPivots ? Stage::FixedPivots : factorByBackEnd();
    }
    if (stage_ == Stage::FixedPivots && fixed_) {
        DenseVector solution = x;
        fixed_->solve(solution);
        if ((rows_ * solution - x).norm() <= 1e-6 * x.norm()) {
            x.swap(solution);
            return true;
        }
        stage_ = factorByBackEnd();
    }
    if (stage_ == Stage::Failed) return false;
    backEnd_->solve(x);
    return x.allFinite();
}

} // namespace carom::detail
