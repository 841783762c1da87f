#include "Nonsmooth/solvers/friction/FrictionProblem.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/friction/detail/CoulombError.h"
#include "Nonsmooth/solvers/friction/detail/FactoredMass.h"

namespace carom {
namespace {

/// Returns the number of rows that the contacts have.
Eigen::Index checkContacts(int dimension, const DenseVector& mu, const char* name,
                           const DenseVector& velocities) {
    if (dimension != 2 && dimension != 3)
        detail::failArgument("The dimension of the contacts is {}. Give 2 or 3.", dimension);
    if (velocities.size() != dimension * mu.size())
        detail::failArgument("{} has size {} and mu has size {}. Give one mu and {} rows for each "
                             "contact.",
                             name, velocities.size(), mu.size(), dimension);
    detail::requireVector(name, velocities, velocities.size());
    for (Eigen::Index c = 0; c < mu.size(); ++c)
        if (!(mu[c] >= 0 && mu[c] <= MaxFrictionCoefficient))
            detail::failArgument("mu[{}] is {}. Give a friction coefficient that is not negative, "
                                 "and is at most {:g}.",
                                 c, detail::Shown{mu[c]}, MaxFrictionCoefficient);
    return velocities.size();
}

} // namespace

FrictionProblem::FrictionProblem(int dimension, const AnyMatrix& W, DenseVector q, DenseVector mu)
    : q_(std::move(q)), mu_(std::move(mu)) {
    const Eigen::Index size = checkContacts(dimension, mu_, "q", q_);
    detail::requireMatrix("W", W.csr(), size, size);
    W_ = W.blocks(dimension);
}

FrictionProblem::FrictionProblem(BlockSparseMatrix W, DenseVector q, DenseVector mu)
    : W_(std::move(W)), q_(std::move(q)), mu_(std::move(mu)) {}

GlobalFrictionProblem::GlobalFrictionProblem(int dimension, const AnyMatrix& M, const AnyMatrix& H,
                                             DenseVector f, DenseVector w, DenseVector mu)
    : dimension_(dimension), M_(M.csr()), H_(H.csc()), f_(std::move(f)), w_(std::move(w)),
      mu_(std::move(mu)) {
    const Eigen::Index size = checkContacts(dimension, mu_, "w", w_);
    detail::requireMatrix("M", M_, M.rows(), M.rows());
    detail::requireMatrix("H", H.csr(), M.rows(), size);
    detail::requireVector("f", f_, M.rows());
    for (int i = 0; i < M.rows(); ++i)
        if (!(M_.coeff(i, i) > 0))
            detail::failArgument("M({0}, {0}) is {1}. Give a positive definite M.", i,
                                 M_.coeff(i, i));
}

FrictionProblem GlobalFrictionProblem::reduce() const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): nothing interrupts it.
    return *detail::FactoredMass(*this).reduce([] { return false; });
}

DenseVector GlobalFrictionProblem::velocities(const DenseVector& r) const {
    detail::requireVector("r", r, size());
    return detail::FactoredMass::solveAll(M_, H_ * r + f_);
}

Real frictionError(const FrictionProblem& problem, const DenseVector& r) {
    detail::requireLength("r", r.size(), problem.size());
    return detail::coulombError(problem.mu(), r, detail::contactVelocities(problem, r),
                                detail::safeNorm(problem.q()));
}

Real frictionError(const GlobalFrictionProblem& problem, const DenseVector& r) {
    detail::requireLength("r", r.size(), problem.size());
    return r.allFinite() ? detail::FactoredMass(problem).error(r) : Unbounded;
}

} // namespace carom
