// Random problems with planted solutions, and error measures written apart from the library's.
#pragma once

#include "CaromSolvers.h"
#include "tests/support/ErrorChecks.h"
#include "tests/support/ScratchFolder.h"

#include <filesystem>
#include <fstream>
#include <random>

namespace carom::test {

inline DenseVector vectorOf(std::initializer_list<Real> values) {
    return Eigen::Map<const DenseVector>(values.begin(), std::ssize(values));
}

inline DenseMatrix identity(int order) { return DenseMatrix::Identity(order, order); }

inline testing::AssertionResult isNear(const DenseMatrix& a, const DenseMatrix& b,
                                       Real tolerance = 1e-6) {
    if (a.rows() == b.rows() && a.cols() == b.cols() &&
        (a - b).norm() <= tolerance * std::max(b.norm(), 1.0))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << a.transpose() << "\nis not\n" << b.transpose();
}

/// The report says that it converged, and has the error that was recomputed from its answer.
inline testing::AssertionResult isSolved(const SolveReport& report, Real recomputed) {
    if (report.converged() && recomputed <= 1e-8 && std::abs(report.error - recomputed) <= 1e-13)
        return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << toString(report.status) << " after " << report.iterations
           << " iterations, with error " << report.error << ", recomputed as " << recomputed;
}

/// A parameter's name in a test's name.
inline std::string nameOfSolver(const testing::TestParamInfo<std::string>& info) {
    std::string name = info.param;
    std::ranges::replace(name, '-', '_');
    return name;
}

template <class Problem>
std::vector<std::string> namesOf(std::span<const NamedSolver<Problem>> solvers) {
    std::vector<std::string> names;
    for (const auto& solver : solvers) names.emplace_back(solver.name);
    return names;
}

class Dice {
public:
    explicit Dice(int seed) : engine_(seed) {}

    /// From -1 to 1.
    Real real() { return static_cast<Real>(engine_()) / 2147483648.0 - 1; }
    Real positive() { return 1 + 0.8 * real(); }
    int below(int count) { return static_cast<int>(engine_() % count); }
    DenseMatrix matrix(int rows, int columns) {
        DenseMatrix result(rows, columns);
        for (Eigen::Index k = 0; k < result.size(); ++k) result.data()[k] = real();
        return result;
    }
    DenseVector vector(int size) { return matrix(size, 1); }
    /// Symmetric and positive semidefinite, with entries of order 1.
    DenseMatrix gram(int order, int rank) {
        const DenseMatrix factor = matrix(order, rank);
        return factor.lazyProduct(factor.transpose()) * (3.0 / rank);
    }

private:
    std::mt19937 engine_;
};

struct PlantedFriction {
    /// The contacts are open, sticking and sliding in turn.
    PlantedFriction(Dice& dice, int dimension, DenseMatrix matrix, Real coefficient)
        : dimension(dimension), W(std::move(matrix)), r(DenseVector::Zero(W.rows())),
          mu(DenseVector::Constant(W.rows() / dimension, coefficient)) {
        DenseVector u = r;
        for (int row = 0, state = dice.below(3); row < W.rows(); row += dimension, ++state) {
            const DenseVector tangent = dice.vector(dimension - 1).normalized();
            if (state % 3 == 0) u[row] = dice.positive();
            else r[row] = dice.positive();
            r.segment(row + 1, dimension - 1) =
                -(state % 3 == 1 ? 0.5 : 1) * coefficient * r[row] * tangent;
            if (state % 3 != 1) u.segment(row + 1, dimension - 1) = dice.positive() * tangent;
        }
        q = u - W * r;
    }

    FrictionProblem problem() const { return {dimension, W, q, mu}; }

    Real errorOf(const DenseVector& reactions) const {
        const DenseVector u = W * reactions + q;
        DenseVector residual = reactions;
        for (int c = 0; c < mu.size(); ++c) {
            DenseVector z = (reactions - u).segment(c * dimension, dimension);
            z[0] -= mu[c] * u.segment(c * dimension + 1, dimension - 1).norm();
            const Real radius = z.tail(dimension - 1).norm();
            if (z[0] < 0 || radius > mu[c] * z[0]) {
                z[0] = std::max(z[0] + mu[c] * radius, 0.0) / (1 + mu[c] * mu[c]);
                z.tail(dimension - 1) *= radius > 0 ? mu[c] * z[0] / radius : 0;
            }
            residual.segment(c * dimension, dimension) -= z;
        }
        return std::max(residual.norm(), 0x1p-52 * reactions.norm()) / q.norm();
    }

    int dimension;
    DenseMatrix W;
    DenseVector r, mu, q;
};

/// A point within random bounds of every kind, and a w that is complementary to it.
struct PlantedBox {
    PlantedBox(Dice& dice, int size)
        : z(dice.vector(size)), w(DenseVector::Zero(size)),
          bounds{DenseVector::Constant(size, -Unbounded), DenseVector::Constant(size, Unbounded)} {
        for (int i = 0; i < size; ++i) {
            if (dice.below(2) == 0) bounds.lower[i] = z[i] - dice.positive();
            if (dice.below(2) == 0) bounds.upper[i] = z[i] + dice.positive();
            const int state = dice.below(3);
            if (state == 1) bounds.lower[i] = z[i], w[i] = dice.positive();
            if (state == 2) bounds.upper[i] = z[i], w[i] = -dice.positive();
        }
    }

    DenseVector z, w;
    Bounds bounds;
};

inline Real boxResidualOf(const Bounds& bounds, const DenseVector& z, const DenseVector& w) {
    return (z - (z - w).cwiseMax(bounds.lower).cwiseMin(bounds.upper)).norm();
}

} // namespace carom::test
