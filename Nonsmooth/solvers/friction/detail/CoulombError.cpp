#include "Nonsmooth/solvers/friction/detail/CoulombError.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/friction/detail/ContactAlgebra.h"

namespace carom::detail {
namespace {

Real largestDiagonalEntry(const BlockSparseMatrix& W) {
    const int D = W.blockSize();
    Real largest = 0;
    for (int c = 0; c < W.blockRows(); ++c) {
        const Real* const block = W.values() + W.find(c, c) * D * D;
        for (int i = 0; i < D; ++i) largest = std::max(largest, std::abs(block[i * (D + 1)]));
    }
    return largest;
}

} // namespace

DenseVector contactVelocities(const FrictionProblem& problem, const DenseVector& r) {
    DenseVector u;
    withDimension(problem.dimension(), [&]<int D>() {
        multiplyAdd<D>(problem.W(), problem.W().values(), r, problem.q(), u);
    });
    return u;
}

DenseVector diagonalOfW(const FrictionProblem& problem) {
    const int dimension = problem.dimension();
    DenseVector diagonal(problem.size());
    for (int c = 0; c < problem.contacts(); ++c)
        diagonal.segment(c * dimension, dimension) =
            problem.W().block(problem.W().find(c, c)).diagonal();
    return diagonal;
}

Real coulombError(const DenseVector& mu, const DenseVector& r, const DenseVector& u, Real scale) {
    // The residual is homogeneous, so dividing first keeps its squares within range.
    if (scale == 0) scale = 1;
    const Real divisor = 1 / std::max(scale, std::numeric_limits<Real>::min());
    Real residual = 0, size = 0;
    withDimension(r.size() == 2 * mu.size() ? 2 : 3, [&]<int D>() {
        vectorized([&] {
            for (int c = 0; c < mu.size(); ++c) {
                const Local<D> reaction = divisor * at<D>(r, c), velocity = divisor * at<D>(u, c);
                const Local<D> trial = reaction - withSlipTerm(velocity, mu[c]);
                residual += (reaction - projectOnCone(trial, mu[c])).squaredNorm();
                size +=
                    reaction.squaredNorm() + 0 * trial.sum(); // The projection might hide a NaN.
            }
        });
    });
    constexpr Real spacing = std::numeric_limits<Real>::epsilon();
    if (std::isnan(residual + size)) return Unbounded;
    return std::sqrt(std::max(residual, spacing * spacing * size)) / (divisor * scale);
}

Real balancedCoulombError(const DenseVector& mu, const DenseVector& diagonal, DenseVector r,
                          const DenseVector& u, Real scale) {
    for (Eigen::Index row = 0; row < r.size(); ++row)
        r[row] *= std::abs(diagonal[row - row % (r.size() / mu.size())]);
    return coulombError(mu, r, u, scale);
}

void projectOnCones(const DenseVector& mu, DenseVector& r) {
    withDimension(r.size() == 2 * mu.size() ? 2 : 3, [&]<int D>() {
        for (int c = 0; c < mu.size(); ++c) {
            const Real size = at<D>(r, c).cwiseAbs().maxCoeff(); // Its square must stay in range.
            if (size > 1e-140 && size < 1e140) at<D>(r, c) = projectOnCone<D>(at<D>(r, c), mu[c]);
            else if (size > 0) at<D>(r, c) = size * projectOnCone<D>(at<D>(r, c) / size, mu[c]);
        }
    });
}

Yardstick yardstickOf(const FrictionProblem& problem) {
    const Real scale = safeNorm(problem.q());
    Yardstick yardstick{[&problem, scale](const DenseVector& r) {
                            if (r.isZero(0))
                                return coulombError(problem.mu(), r, problem.q(), scale);
                            return coulombError(problem.mu(), r, contactVelocities(problem, r),
                                                scale);
                        },
                        [&](DenseVector& r) { projectOnCones(problem.mu(), r); }};
    if (largestDiagonalEntry(problem.W()) > balanceAllowance)
        yardstick.balancedError = [&problem, scale,
                                   diagonal = diagonalOfW(problem)](const DenseVector& r) {
            return balancedCoulombError(problem.mu(), diagonal, r, contactVelocities(problem, r),
                                        scale);
        };
    return yardstick;
}

} // namespace carom::detail
