#include "Nonsmooth/solvers/friction/detail/FactoredMass.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/friction/detail/CoulombError.h"
#include "Nonsmooth/solvers/friction/detail/Reduction.h"

#include <algorithm>

namespace carom::detail {
namespace {

[[noreturn]] void failSingularMass() {
    failArgument("M is singular, or too nearly so. Give a positive definite M, in which every "
                 "motion has a mass or a stiffness.");
}

void requireInRange(const Eigen::Ref<const DenseVector>& values, const char* name) {
    if (!values.allFinite()) failArgument("{} overflows. Give M, H and f in other units.", name);
}

/// False if it was interrupted.
bool factorMass(SupernodalLu& lu, const CsrMatrix& M, int threads,
                const std::function<bool()>& interrupted) {
    if (!lu.pattern().fits)
        failArgument("The factors of M are past the size limit of {} entries. Split the problem.",
                     MaxMatrixEntries);
    if (lu.factor(M.valuePtr(), threads, interrupted)) return true;
    if (!interrupted()) failSingularMass();
    return false;
}

DenseVector solveChecked(const CsrMatrix& M, const SupernodalLu& lu, const DenseVector& force) {
    DenseVector v = force;
    lu.solve(v);
    if (!(safeNorm(M * v - force) <= 1e-4 * safeNorm(force))) failSingularMass();
    return v;
}

/// The rows of H, and all that they depend on through M. Nothing if that is most of the rows.
std::optional<std::vector<int>> touchedRows(const CsrMatrix& M, const CscMatrix& H) {
    std::vector<int> rows;
    std::vector<bool> isTouched(M.rows());
    const auto touch = [&](int row) {
        if (!isTouched[row]) rows.push_back(row);
        isTouched[row] = true;
    };
    std::for_each_n(H.innerIndexPtr(), H.nonZeros(), touch);
    for (std::size_t k = 0; k < rows.size(); ++k) {
        if (3 * std::ssize(rows) > 2 * M.rows()) return std::nullopt;
        for (CsrMatrix::InnerIterator entry(M, rows[k]); entry; ++entry) touch(entry.index());
    }
    rows.clear();
    for (int row = 0; row < M.rows(); ++row)
        if (isTouched[row]) rows.push_back(row);
    return rows;
}

} // namespace

std::optional<FactoredMass::Touched>
FactoredMass::dropUntouched(const GlobalFrictionProblem& problem) {
    const std::optional<std::vector<int>> rows = touchedRows(problem.M(), problem.H());
    if (!rows) return std::nullopt;
    const int size = static_cast<int>(rows->size());
    std::vector<int> numberOf(problem.M().rows());
    for (int k = 0; k < size; ++k) numberOf[(*rows)[k]] = k;

    std::optional<Touched> touched(std::in_place);
    auto& [M, H, f] = *touched;
    f = problem.f()(*rows);
    M.resize(size, size);
    M.reserve(problem.M().nonZeros());
    for (int k = 0; k < size; ++k) {
        M.startVec(k);
        for (CsrMatrix::InnerIterator entry(problem.M(), (*rows)[k]); entry; ++entry)
            M.insertBack(k, numberOf[entry.index()]) = entry.value();
    }
    M.finalize();
    H.resize(size, problem.size());
    H.reserve(problem.H().nonZeros());
    for (int column = 0; column < problem.size(); ++column) {
        H.startVec(column);
        for (CscMatrix::InnerIterator entry(problem.H(), column); entry; ++entry)
            H.insertBack(numberOf[entry.index()], column) = entry.value();
    }
    H.finalize();
    return touched;
}

FactoredMass::FactoredMass(const GlobalFrictionProblem& problem, int threads,
                           const std::function<bool()>& interrupted)
    : problem_(problem), touched_(dropUntouched(problem)), M_(touched_ ? touched_->M : problem.M()),
      H_(touched_ ? touched_->H : problem.H()), lu_(M_),
      isWhole_(factorMass(lu_, M_, threads, interrupted)) {
    if (!isWhole_) return;
    q_ = H_.transpose() * solveChecked(M_, lu_, touched_ ? touched_->f : problem.f()) + problem.w();
    requireInRange(q_, "H' inv(M) f");
}

DenseVector FactoredMass::solveAll(const CsrMatrix& M, const DenseVector& force) {
    SupernodalLu lu(M);
    factorMass(lu, M, 1, [] { return false; });
    return solveChecked(M, lu, force);
}

DenseVector FactoredMass::contactVelocities(const DenseVector& r) const {
    if (r.isZero(0)) return q_;
    DenseVector v = H_ * r;
    lu_.solve(v);
    return H_.transpose() * v + q_;
}

Real FactoredMass::error(const DenseVector& r) const {
    return coulombError(problem_.mu(), r, contactVelocities(r), safeNorm(q_));
}

std::optional<FrictionProblem>
FactoredMass::reduce(const std::function<bool()>& interrupted) const {
    std::optional<BlockSparseMatrix> W = formW(lu_, H_, problem_.dimension(), interrupted);
    if (!W) return std::nullopt;
    requireInRange(
        Eigen::Map<DenseVector>(W->values(), W->blockCount() * W->blockSize() * W->blockSize()),
        "H' inv(M) H");
    return FrictionProblem(std::move(*W), q_, problem_.mu());
}

} // namespace carom::detail
