// Frictional contact as a variational inequality on De Saxcé's velocity.
#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/friction/FrictionSolvers.h"
#include "Nonsmooth/solvers/friction/detail/GlobalSolve.h"
#include "Nonsmooth/solvers/friction/detail/ScaledContacts.h"
#include "Nonsmooth/solvers/variational/detail/ProjectionIteration.h"

namespace carom {
namespace detail {
namespace {

/// `velocities` gives u from r. The error is measured here from that u, without another product.
void projectReactions(const DenseVector& mu, const DenseVector& q, ProjectionRule rule,
                      const std::function<DenseVector(const DenseVector&)>& velocities,
                      const DenseVector& weights, Monitor& monitor) {
    withDimension(q.size() == 2 * mu.size() ? 2 : 3, [&]<int D>() {
        DenseVector u;
        const Real scale = safeNorm(q);
        iterateProjections(
            {.function =
                 [&](const DenseVector& r) {
                     DenseVector value = u = velocities(r);
                     for (int c = 0; c < mu.size(); ++c)
                         at<D>(value, c) = withSlipTerm<D>(at<D>(u, c), mu[c]);
                     return value;
                 },
             .project = [&](DenseVector& r) { projectOnCones(mu, r); },
             .offer = [&](const DenseVector& r,
                          const DenseVector&) { monitor.offer(r, coulombError(mu, r, u, scale)); },
             .weights = weights},
            rule, monitor.best(), monitor);
    });
}

SolveReport projectLocal(const FrictionProblem& problem, const SolveOptions& options,
                         ProjectionRule rule, const DenseVector& weights) {
    Monitor monitor(options, problem.size(), yardstickOf(problem));
    const auto velocities = [&](const DenseVector& r) { return contactVelocities(problem, r); };
    projectReactions(problem.mu(), problem.q(), rule, velocities, weights, monitor);
    return monitor.finish();
}

/// One weight for all the rows of a contact, so that the projection on its cone stays orthogonal.
DenseVector contactWeights(const DenseVector& diagonal, int dimension) {
    DenseVector weights(diagonal.size());
    for (int row = 0; row < diagonal.size(); row += dimension) {
        const Real largest = diagonal.segment(row, dimension).maxCoeff();
        weights.segment(row, dimension).setConstant(largest > 0 ? 1 / largest : 1);
    }
    return weights;
}

} // namespace
} // namespace detail

SolveReport solveFixedPoint(const FrictionProblem& problem, const SolveOptions& options) {
    return detail::projectLocal(problem, options, detail::ProjectionRule::FixedPoint,
                                DenseVector::Ones(problem.size()));
}

SolveReport solveExtragradient(const FrictionProblem& problem, const SolveOptions& options) {
    return detail::projectLocal(problem, options, detail::ProjectionRule::Extragradient,
                                DenseVector::Ones(problem.size()));
}

SolveReport solveUzawa(const FrictionProblem& problem, const SolveOptions& options) {
    return detail::projectLocal(
        problem, options, detail::ProjectionRule::FixedPoint,
        detail::contactWeights(detail::diagonalOfW(problem), problem.dimension()));
}

SolveReport solveUzawa(const GlobalFrictionProblem& problem, const SolveOptions& options) {
    using namespace detail;
    GlobalSolve global(problem, options);
    const FactoredMass* mass = global.mass();
    if (!mass) return global.abandon();
    const auto velocities = [&](const DenseVector& r) { return mass->contactVelocities(r); };
    // W's diagonal, if M were diagonal.
    const DenseVector diagonal =
        problem.H().cwiseAbs2().transpose() * DenseVector(problem.M().diagonal()).cwiseInverse();
    Yardstick yardstick{[&](const DenseVector& r) { return mass->error(r); },
                        [&](DenseVector& r) { projectOnCones(problem.mu(), r); }};
    if ((diagonal.array() > balanceAllowance).any())
        yardstick.balancedError = [&](const DenseVector& r) {
            return balancedCoulombError(problem.mu(), diagonal, r, velocities(r),
                                        safeNorm(mass->q()));
        };

    const SolveOptions remaining = global.remainingOptions();
    Monitor monitor(remaining, problem.size(), yardstick);
    projectReactions(problem.mu(), mass->q(), ProjectionRule::FixedPoint, velocities,
                     contactWeights(diagonal, problem.dimension()), monitor);
    return global.finish(monitor.finish());
}

} // namespace carom
