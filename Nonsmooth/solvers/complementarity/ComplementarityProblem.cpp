#include "Nonsmooth/solvers/complementarity/ComplementarityProblem.h"

#include "Nonsmooth/solvers/core/detail/BoxAlgebra.h"
#include "Nonsmooth/solvers/core/detail/InputChecks.h"

namespace carom {
namespace {

Bounds lcpBounds(int size, int free) {
    if (free < 0 || free > size)
        detail::failArgument(
            "The number of free rows is {}. Give a number from 0 to {}, the size of "
            "the problem.",
            free, size);
    Bounds bounds{.lower = DenseVector::Zero(size)};
    bounds.lower.head(free).setConstant(-Unbounded);
    return bounds;
}

Bounds relayBounds(int size, const DenseVector& amplitude) {
    detail::requireVector("amplitude", amplitude, size);
    for (int i = 0; i < size; ++i)
        if (amplitude[i] < 0)
            detail::failArgument("amplitude[{}] is {}. Give one that is not negative.", i,
                                 amplitude[i]);
    return {-amplitude, amplitude};
}

} // namespace

BoxProblem::BoxProblem(const AnyMatrix& M, DenseVector q, Bounds bounds)
    : M_(M.csr()), q_(std::move(q)) {
    if (M.rows() != M.cols())
        detail::failArgument("M has size {} by {}. Give a square matrix.", M.rows(), M.cols());
    detail::requireMatrix("M", M_, M.rows(), M.rows());
    detail::requireVector("q", q_, M.rows());
    bounds_ = detail::completeBounds("z", std::move(bounds), size());
}

LcpProblem::LcpProblem(const AnyMatrix& M, DenseVector q, int free)
    : BoxProblem(M, std::move(q), lcpBounds(M.rows(), free)) {}

RelayProblem::RelayProblem(const AnyMatrix& M, DenseVector q, const DenseVector& amplitude)
    : BoxProblem(M, std::move(q), relayBounds(M.rows(), amplitude)) {}

Real complementarityError(const BoxProblem& problem, const DenseVector& z) {
    detail::requireLength("z", z.size(), problem.size());
    DenseVector w(z.size()), preciseW(z.size());
    for (int row = 0; row < z.size(); ++row) {
        Real sum = 0;
        long double preciseSum = 0;
        for (CsrMatrix::InnerIterator entry(problem.M(), row); entry; ++entry) {
            sum += entry.value() * z[entry.index()];
            preciseSum += static_cast<long double>(entry.value()) * z[entry.index()];
        }
        w[row] = sum + problem.q()[row];
        preciseW[row] = static_cast<Real>(preciseSum + problem.q()[row]);
    }
    if (!z.allFinite() || !w.allFinite()) return Unbounded;

    const auto& [lower, upper] = problem.bounds();
    const DenseVector nearest = detail::projectOnBox(problem.bounds(), DenseVector::Zero(z.size()));
    const Real scale = std::hypot(detail::safeNorm(problem.q()),
                                  nearest.isZero(0) ? 0 : detail::safeNorm(problem.M() * nearest));
    for (int i = 0; i < z.size(); ++i) {
        const Real width = upper[i] - lower[i];
        const Real size = width > 0 && width < Unbounded ? width : std::abs(nearest[i]);
        const Real weight = size > 0 ? std::clamp(scale / size, 1.0, 1e12) : 1;
        for (Real* entry : {&w[i], &preciseW[i]})
            *entry = std::clamp(*entry, weight * (z[i] - upper[i]), weight * (z[i] - lower[i]));
    }
    return detail::relativeError(std::max(detail::safeNorm(w), detail::safeNorm(preciseW)), scale);
}

} // namespace carom
