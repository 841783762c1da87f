// Coulomb's law for one scaled contact, with all the others held.
#pragma once

#include "Nonsmooth/solvers/friction/detail/ContactAlgebra.h"
#include "Nonsmooth/solvers/friction/detail/ResidualFunctions.h"

#include <Eigen/LU>

#include <optional>

namespace carom::detail {

/// Each solver takes the contact's reaction x and velocity y, and returns a better x. They suppose
/// that y changes by `matrix` times the change in x. Any invertible matrix has the same fixed
/// points, which allows relaxation, and a stand-in for a singular block.
template <int D> struct OneContact {
    using Vector = Local<D>;

    OneContact(const LocalMatrix<D>& block, const Vector& nominalDiagonal, Real relaxation)
        : matrix(block / relaxation) {
        const Vector nominal = nominalDiagonal / relaxation;
        const auto isSound = [&] {
            return (matrix.diagonal().array() > 1e-9 * nominal.array()).all() &&
                   matrix.determinant() > 1e-9 * matrix.diagonal().prod();
        };
        if (!isSound()) matrix.diagonal() += 1e-4 * nominal;
        if (!isSound()) matrix = (nominal + matrix.cwiseAbs().rowwise().sum()).asDiagonal();
        inverse = matrix.inverse();
    }

    /// One step of Jean and Moreau's projection: the normal, and then the tangent on its disc.
    CAROM_INLINE Vector project(const Vector& x, const Vector& y) const {
        const Real normal = projectNormal(x, y);
        return projectTangent(x, y, normal, normal);
    }
    CAROM_INLINE Real projectNormal(const Vector& x, const Vector& y) const {
        return std::max(x[0] - y[0] / matrix(0, 0), 0.0);
    }
    CAROM_INLINE Vector projectTangent(const Vector& x, const Vector& y, Real normal,
                                       Real radius) const {
        const Real step =
            1 /
            matrix.template bottomRightCorner<D - 1, D - 1>().cwiseAbs().rowwise().sum().maxCoeff();
        return projectOnDisc<D>(normal, x - step * (y + matrix.col(0) * (normal - x[0])), radius);
    }
    /// One step towards the convex problem, in which y already has its slip term.
    CAROM_INLINE Vector projectConvex(const Vector& x, const Vector& y) const {
        Vector sticking = x - inverse * y;
        if (isInCone(sticking)) return sticking;
        return projectOnCone<D>(x - y / matrix.cwiseAbs().rowwise().sum().maxCoeff());
    }

    Vector iterateProjection(const Vector& x, const Vector& y) const {
        Vector next = project(x, y);
        const Real firstChange = (next - x).squaredNorm();
        for (int i = 0; i < 50; ++i) {
            const Vector last = std::exchange(next, project(next, y + matrix * (next - x)));
            if ((next - last).squaredNorm() <= 1e-6 * firstChange) break;
        }
        return next;
    }

    /// Newton's method on Alart and Curnier's function.
    Vector iterateNewton(const Vector& x, const Vector& y) const {
        const Real tangentStep = 1 / matrix.diagonal().template tail<D - 1>().maxCoeff();
        Vector next = x;
        Real first = 0;
        for (int i = 0; i < 10; ++i) {
            const auto [value, byX, byY] =
                alartCurnier<D>(next, y + matrix * (next - x), tangentStep);
            if (i == 0) first = value.squaredNorm();
            if (value.squaredNorm() <= 1e-8 * first) return next;
            next -= LocalMatrix<D>(byX + byY * matrix).inverse() * value;
        }
        return iterateProjection(x, y);
    }

    /// Tries open, sticking and sliding in turn.
    CAROM_INLINE Vector solveExactly(const Vector& x, const Vector& y) const {
        const Vector free = y - matrix * x;
        if (free[0] >= 0) return Vector::Zero();
        Vector sticking = x - inverse * y;
        if (isInCone(sticking)) return sticking;
        if (const std::optional<Vector> sliding = slide(free)) return *sliding;
        return project(x, y);
    }

    LocalMatrix<D> matrix, inverse;

private:
    CAROM_INLINE static bool isInCone(const Vector& x) {
        return x[0] >= 0 && squaredTangent(x) <= x[0] * x[0];
    }

    /// With x = n (1, -t) and |t| = 1, the condition yN = 0 gives n, and yT is a positive multiple
    /// of a - C t. That is lambda t if (C + lambda) t = a, so lambda >= 0 is a root of 1/|t| - 1.
    /// This function is nearly linear, as in a trust-region step, and exactly so for isotropic
    /// contacts.
    CAROM_INLINE std::optional<Vector> slide(const Vector& free) const {
        const LocalMatrix<D>& W = matrix;
        const auto a = [&](int i) { return W(0, 0) * free[i] - free[0] * W(i, 0); };
        const auto C = [&](int i, int j) { return free[i] * W(0, j) - free[0] * W(i, j); };
        Vector direction;
        direction[0] = 1;
        if constexpr (D == 2) {
            direction[1] = a(1) > 0 ? -1 : 1;
            if (std::abs(a(1)) < C(1, 1)) return std::nullopt;
        } else {
            const Real a1 = a(1), a2 = a(2), aa = a1 * a1 + a2 * a2;
            const Real c11 = C(1, 1), c12 = C(1, 2), c21 = C(2, 1), c22 = C(2, 2);
            const Real p1 = c22 * a1 - c12 * a2, p2 = c11 * a2 - c21 * a1; // adj(C) a
            const Real trace = c11 + c22, determinant = c11 * c22 - c12 * c21;
            Real lambda = std::sqrt(aa) - trace + (a1 * p1 + a2 * p2) / aa, low = 0,
                 high = Unbounded;
            for (int i = 0;; ++i) {
                if (i == 30) return std::nullopt;
                if (!(lambda >= low && lambda <= high))
                    lambda = i == 0             ? 0
                             : high < Unbounded ? (low + high) / 2
                                                : 2 * low + std::sqrt(aa);
                const Real t1 = p1 + lambda * a1, t2 = p2 + lambda * a2, tt = t1 * t1 + t2 * t2;
                const Real length = std::sqrt(tt),
                           divisor = determinant + lambda * (trace + lambda);
                const Real excess = divisor - length;
                if (std::abs(excess) <= 1e-12 * length) {
                    direction = {length, -t1, -t2};
                    break;
                }
                (excess < 0 ? low : high) = lambda;
                lambda -= excess * tt / ((trace + 2 * lambda) * tt - divisor * (t1 * a1 + t2 * a2));
            }
        }
        const Real compliance = W.row(0).dot(direction);
        if (!(compliance > 0)) return std::nullopt;
        return direction * (-free[0] / compliance);
    }
};

} // namespace carom::detail
