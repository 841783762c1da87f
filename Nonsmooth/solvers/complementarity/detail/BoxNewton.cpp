// De Luca, Facchinei and Kanzow, Math. Program. 75 (1996), with Billups' function for two bounds.
#include "Nonsmooth/solvers/complementarity/detail/BoxNewton.h"

#include "Nonsmooth/solvers/complementarity/detail/BoxMethods.h"
#include "Nonsmooth/solvers/core/detail/BoxAlgebra.h"
#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/core/detail/Patience.h"
#include "Nonsmooth/solvers/factorization/detail/CheckedLu.h"

#include <array>

namespace carom::detail {
namespace {

/// A function of two numbers, and its slopes.
struct SoftMinimum {
    Real value, byFirst, bySecond;
};

/// a + b - sqrt(a^2 + b^2), which has the sign of min(a, b).
SoftMinimum softMinimum(Real a, Real b) {
    if (a == Unbounded) return {b, 0, 1};
    const Real root = std::hypot(a, b);
    if (root == 0) return {0, 0.3, 0.3};
    return {a + b > 0 ? 2 * a * (b / (a + b + root)) : a + b - root, 1 - a / root, 1 - b / root};
}

class BoxNewton {
public:
    BoxNewton(const BoxFunction& function, Monitor& monitor, const DenseVector& start)
        : function_(function), monitor_(monitor), n_(static_cast<int>(start.size())), lu_(monitor),
          z_(projectOnBox(function.bounds, start)), rowScale_(n_), residual_(n_), byZ_(n_),
          byW_(n_) {
        // Each w is measured in the units of z.
        const CsrMatrix& jacobian = function.jacobian(z_);
        for (int i = 0; i < n_; ++i) {
            const Real length = jacobian.row(i).norm();
            rowScale_[i] = length > 0 && length < Unbounded ? 1 / length : 1;
        }
    }

    void run(int steps) {
        norm_ = evaluate(z_);
        monitor_.offer(z_);
        recent_.fill(norm_);
        Patience patience(30, 0.99, norm_);
        for (int done = 0; done < steps && patience.remains(); ++done) {
            if (!(norm_ > 0 && norm_ < Unbounded) || !monitor_.next()) return;
            linearize();
            const DenseVector residual = residual_;
            if (!takeNewtonStep(residual) && !takeDampedStep(residual)) return;
            monitor_.offer(z_);
            recent_[done % recent_.size()] = norm_;
            patience.record(norm_);
        }
    }

private:
    Real evaluate(const DenseVector& z) {
        const DenseVector w = function_.value(z);
        if (!w.allFinite()) return Unbounded;
        for (int i = 0; i < n_; ++i) {
            const SoftMinimum inner =
                softMinimum(function_.bounds.upper[i] - z[i], -rowScale_[i] * w[i]);
            const SoftMinimum outer = softMinimum(z[i] - function_.bounds.lower[i], -inner.value);
            residual_[i] = outer.value;
            byZ_[i] = outer.byFirst + outer.bySecond * inner.byFirst;
            byW_[i] = outer.bySecond * inner.bySecond * rowScale_[i];
        }
        return safeNorm(residual_);
    }

    void linearize() {
        const CsrMatrix& jacobian = function_.jacobian(z_);
        matrix_ = {n_, n_};
        for (int i = 0; i < n_; ++i) {
            matrix_.entries.emplace_back(i, i, byZ_[i]);
            if (byW_[i] == 0) continue;
            for (CsrMatrix::InnerIterator entry(jacobian, i); entry; ++entry)
                matrix_.entries.emplace_back(i, entry.index(), byW_[i] * entry.value());
        }
    }

    bool solve(const TripletMatrix& matrix, DenseVector& x) {
        lu_.setMatrix(matrix);
        return lu_.solve(x);
    }

    bool takeNewtonStep(const DenseVector& residual) {
        DenseVector direction = -residual;
        // A step that dwarfs both z and the residual comes from a singular matrix.
        return solve(matrix_, direction) && direction.norm() < 1e9 * (z_.norm() + norm_) &&
               search(direction, std::ranges::max(recent_), norm_, 8);
    }

    /// Minimizes |J d + residual|^2 + damping^2 |d|^2, by the augmented equations, which do not
    /// square the condition of J.
    bool takeDampedStep(const DenseVector& residual) {
        for (int attempt = 0; attempt < 6; ++attempt, damping_ = std::min(10 * damping_, 1e3)) {
            TripletMatrix augmented{2 * n_, 2 * n_};
            for (int i = 0; i < 2 * n_; ++i)
                augmented.entries.emplace_back(i, i, i < n_ ? damping_ : -damping_);
            for (const auto& entry : matrix_.entries) {
                augmented.entries.emplace_back(n_ + entry.row(), entry.col(), entry.value());
                augmented.entries.emplace_back(entry.col(), n_ + entry.row(), entry.value());
            }
            DenseVector both = DenseVector::Zero(2 * n_);
            both.tail(n_) = -residual;
            if (!solve(augmented, both)) continue;
            const Real promised = norm_ - damping_ * safeNorm(both.tail(n_));
            if (promised > 1e-10 * norm_ && search(both.head(n_), norm_, promised, 4)) {
                damping_ = std::max(damping_ / 5, 1e-9);
                return true;
            }
        }
        return false;
    }

    /// Halves the step until the norm is below `bound` by a part of the fall that was promised.
    bool search(const DenseVector& direction, Real bound, Real promised, int halvings) {
        for (Real length = 1; halvings-- >= 0; length /= 2) {
            DenseVector trial = z_ + length * direction;
            if (const Real reached = evaluate(trial); reached <= bound - 1e-4 * length * promised) {
                z_.swap(trial);
                norm_ = reached;
                return true;
            }
        }
        return false;
    }

    const BoxFunction& function_;
    Monitor& monitor_;
    int n_;
    CheckedLu lu_;
    DenseVector z_, rowScale_, residual_, byZ_, byW_;
    TripletMatrix matrix_;
    Real norm_ = 0, damping_ = 1e-3;
    std::array<Real, 3> recent_{}; // A Newton step may rise to the largest of these norms.
};

} // namespace

void runNewton(const BoxFunction& function, Monitor& monitor, const DenseVector& start, int steps) {
    if (monitor.running()) BoxNewton(function, monitor, start).run(steps);
}

void runNewton(const BoxProblem& problem, Monitor& monitor, const DenseVector& start, int steps) {
    runNewton(BoxFunction{problem.bounds(),
                          [&](const DenseVector& z) -> DenseVector {
                              return problem.M() * z + problem.q();
                          },
                          [&](const DenseVector&) -> const CsrMatrix& { return problem.M(); }},
              monitor, start, steps);
}

} // namespace carom::detail
