#include "Nonsmooth/solvers/friction/detail/ContactSystem.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/factorization/detail/ChosenFactorization.h"

#include <numeric>

namespace carom::detail {

template <int D>
ContactSystem<D>::ContactSystem(const ScaledContacts<D>& contacts)
    : contacts_(contacts), blocks_(contacts.pattern().blockCount() * D * D),
      lu_(contacts.pattern().rowStarts(), contacts.pattern().columns(), D) {
    if (contacts.monitor().options().factorization) prepareBackEnd();
}

template <int D> void ContactSystem<D>::prepareBackEnd() {
    BlockSparseMatrix numbered = contacts_.pattern();
    std::iota(numbered.values(), numbered.values() + blocks_.size(), 1);
    matrix_ = AnyMatrix(numbered).csc();
    for (const Real number : matrix_.coeffs()) sources_.push_back(static_cast<int>(number) - 1);
    backEnd_ = chosenFactorization(contacts_.monitor().options());
    backEnd_->analyze(matrix_);
}

template <int D> void ContactSystem<D>::requireFit() const {
    if (!fits())
        failArgument("The factors of W are past the size limit of {} entries. Use the default "
                     "solver, or one that sweeps.",
                     MaxMatrixEntries);
}

template <int D> Real ContactSystem<D>::costInSweeps() const {
    // The weights are times in units of one multiplication in a large dense product.
    const SupernodalPattern& factors = lu_.pattern();
    const Real entries = Real(blocks_.size()), count = contacts_.count();
    const Real sweep = 3 * entries + 150 * D * count + 1000;
    const Real step = 1.5 * factors.multiplications + 30 * Real(factors.entries()) + 20 * entries +
                      1000 * D * count + 5000;
    return step / sweep;
}

template <int D>
void ContactSystem<D>::setRow(int c, const LocalMatrix<D>& A, const LocalMatrix<D>& B) {
    using Block = Eigen::Map<LocalMatrix<D>>;
    const std::span<const int> starts = contacts_.pattern().rowStarts();
    for (int b = starts[c]; b < starts[c + 1]; ++b)
        Block(&blocks_[b * D * D]).noalias() = A * contacts_.block(b);
    Block(&blocks_[contacts_.diagonalNumber(c) * D * D]) += B;
}

template <int D> bool ContactSystem<D>::factor() {
    Monitor& monitor = contacts_.monitor();
    if (!backEnd_)
        return lu_.factor(blocks_.data(), monitor.options().threads,
                          [&monitor] { return monitor.interrupted(); });
    for (int k = 0; k < matrix_.nonZeros(); ++k) matrix_.valuePtr()[k] = blocks_[sources_[k]];
    return blocks_.allFinite() && backEnd_->factor(matrix_);
}

template <int D> void ContactSystem<D>::solve(DenseVector& x) const {
    if (backEnd_) backEnd_->solve(x);
    else lu_.solve(x);
}

template class ContactSystem<2>;
template class ContactSystem<3>;

} // namespace carom::detail
