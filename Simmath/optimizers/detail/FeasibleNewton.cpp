// Damped Newton steps in the tangent space of the equations, each followed by a return to them.
// What the problem does not know of the Lagrangian's Hessian is learnt by symmetric rank-one
// updates. See Nocedal and Wright, Numerical Optimization, sections 6.2, 10.3 and 16.5.
#include "Simmath/optimizers/detail/FeasibleNewton.h"

#include <Eigen/Cholesky>
#include <Eigen/QR>

#include <algorithm>
#include <optional>

namespace carom::detail {

namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Differences leave errors of about 1e-10 in a Jacobian.
constexpr Real DependentRow = 1e-7;
constexpr int MostRestoringSteps = 200;
constexpr int MostMinimizingSteps = 2000;

VectorXd toDense(const Vector& v) { return Eigen::Map<const VectorXd>(v.data(), v.size()); }
MatrixXd toDense(const Matrix& m) {
    return Eigen::Map<const MatrixXd>(m.data(), m.nrow(), m.ncol());
}

struct QuadraticStep {
    VectorXd step;
    VectorXd multipliers;
};

/// Minimizes ~g d + ~d H d / 2, with J d = 0 and x + d within the bounds, by an active set. Returns
/// nothing if H is not positive in the directions that are free.
std::optional<QuadraticStep> solveQuadratic(const MatrixXd& H, const VectorXd& g, const MatrixXd& J,
                                            const Bounds& bounds, const Vector& x) {
    const int n = x.size();
    const VectorXd lowest = toDense(bounds.lower - x), highest = toDense(bounds.upper - x);
    struct Held {
        int variable;
        Real outward;
    };
    std::vector<Held> held;
    QuadraticStep result{VectorXd::Zero(n), VectorXd::Zero(J.rows())};
    VectorXd& d = result.step;
    if (J.rows() == 0) { // Inverse kinematics mostly ends here.
        const Eigen::LLT<MatrixXd> whole(H);
        if (whole.info() != Eigen::Success) return std::nullopt;
        d = -whole.solve(g);
        if ((d.array() >= lowest.array() && d.array() <= highest.array()).all()) return result;
        d.setZero();
    }
    for (int count = 0; count < 3 * n + 1; ++count) {
        // One column of zeros keeps the factorization from being empty.
        MatrixXd normals = MatrixXd::Zero(n, J.rows() + std::ssize(held) + 1);
        normals.leftCols(J.rows()) = J.transpose();
        for (int k = 0; k < std::ssize(held); ++k)
            normals(held[k].variable, J.rows() + k) = held[k].outward;
        Eigen::CompleteOrthogonalDecomposition<MatrixXd> qr;
        qr.setThreshold(DependentRow).compute(normals);
        const MatrixXd free = MatrixXd(qr.householderQ()).rightCols(n - qr.rank());
        const Eigen::LLT<MatrixXd> reduced(free.transpose() * H * free);
        if (reduced.info() != Eigen::Success) return std::nullopt;
        const VectorXd p = -free * reduced.solve(free.transpose() * (g + H * d));

        Real fraction = 1;
        std::optional<Held> blocking;
        for (int i = 0; i < n; ++i) {
            if (std::abs(p[i]) <= 1e-12 * p.norm()) continue;
            const Real room =
                std::max<Real>(0, ((p[i] > 0 ? highest[i] : lowest[i]) - d[i]) / p[i]);
            if (room >= fraction) continue;
            fraction = room;
            blocking = {i, p[i] > 0 ? 1.0 : -1.0};
        }
        d += fraction * p;
        if (blocking) {
            held.push_back(*blocking);
            continue;
        }

        const VectorXd forces = qr.solve(-(g + H * d));
        result.multipliers = forces.head(J.rows());
        Eigen::Index weakest = 0;
        if (held.empty() ||
            forces.segment(J.rows(), std::ssize(held)).minCoeff(&weakest) >= -1e-12 * g.norm())
            break;
        held.erase(held.begin() + weakest);
    }
    return result;
}

Vector stepWithin(const Bounds& bounds, const Vector& x, const VectorXd& step) {
    Vector moved(x.size());
    for (int i = 0; i < x.size(); ++i)
        moved[i] = std::clamp(x[i] + step[i], bounds.lower[i], bounds.upper[i]);
    return moved;
}

struct Linearization {
    explicit Linearization(EquationsAndGoal& problem, int n)
        : J(toDense(problem.calcErrorJacobian())) {
        Vector slopes(n, 0.0);
        Matrix known(n, n, 0.0);
        problem.addGoalDerivatives(slopes, known);
        gradient = toDense(slopes);
        curvature = toDense(known);
    }

    MatrixXd J;
    VectorXd gradient;
    MatrixXd curvature;
};

} // namespace

// The method of Levenberg and Marquardt, with a damping that vanishes with the errors.
Real findFeasiblePoint(EquationsAndGoal& problem, const Bounds& bounds, Vector& x) {
    const int n = x.size();
    problem.moveTo(x);
    Vector errors = problem.calcErrors();
    if (n == 0 || !errors.isFinite() || errors.normInf() == 0) return errors.normInf();

    MatrixXd J = toDense(problem.calcErrorJacobian());
    Real caution = 1e-3;
    for (int count = 0; count < MostRestoringSteps; ++count) {
        MatrixXd H = J.transpose() * J;
        H.diagonal().array() += caution * errors.norm() * std::sqrt(H.trace()) + 1e-14 * H.trace();
        const auto found =
            solveQuadratic(H, J.transpose() * toDense(errors), MatrixXd(0, n), bounds, x);
        if (!found || !(found->step.norm() > 4 * Eps * (1 + x.norm()))) break;
        const Vector trial = stepWithin(bounds, x, found->step);
        problem.moveTo(trial);
        const Vector trialErrors = problem.calcErrors();
        if (trialErrors.norm() < errors.norm()) {
            x = trial;
            errors = trialErrors;
            J = toDense(problem.calcErrorJacobian());
            caution /= 3;
        } else if (found->step.norm() < 1e-12) {
            break;
        } else {
            caution *= 10;
        }
    }
    problem.moveTo(x);
    return errors.normInf();
}

bool minimizeFeasibly(EquationsAndGoal& problem, const Bounds& bounds, Real accuracy,
                      Real tolerance, Vector& x) {
    const int n = x.size();
    problem.moveTo(x);
    if (n == 0) return true;
    Real goal = problem.calcGoal();
    Linearization here(problem, n);
    MatrixXd learnt = MatrixXd::Zero(n, n);
    // With no curvature to go by, the first step has length 1.
    const Real scale =
        here.curvature.trace() > 0 ? 1e-5 * here.curvature.trace() / n : here.gradient.norm();
    if (!(scale > 0 && scale < Infinity)) return scale == 0;
    Real damping = scale;

    for (int count = 0; count < MostMinimizingSteps; ++count) {
        const MatrixXd H = here.curvature + learnt;
        const auto found = solveQuadratic(H + damping * MatrixXd::Identity(n, n), here.gradient,
                                          here.J, bounds, x);
        if (!found) {
            damping *= 4;
            continue;
        }
        const VectorXd& d = found->step;
        const Real promised = -d.dot(here.gradient + H * d / 2);
        if (d.lpNorm<Eigen::Infinity>() <= 1e-3 * accuracy ||
            promised <= 4 * Eps * std::abs(goal)) {
            problem.moveTo(x);
            return true;
        }

        Vector trial = stepWithin(bounds, x, d);
        const Real trialGoal =
            findFeasiblePoint(problem, bounds, trial) <= tolerance ? problem.calcGoal() : Infinity;
        const Real kept = (goal - trialGoal) / promised;
        if (!(kept > 0.05)) {
            damping *= 4;
            continue;
        }
        if (kept > 0.5) damping = std::max(damping / 8, 1e-7 * scale);

        const VectorXd moved = toDense(trial - x);
        x = trial;
        problem.noteStep();
        // A step that is short for its damping says nothing of the distance that is left.
        if (moved.lpNorm<Eigen::Infinity>() <= accuracy && damping * d.squaredNorm() < promised)
            return true;

        Linearization there(problem, n);
        const VectorXd unexplained = there.gradient - here.gradient +
                                     (there.J - here.J).transpose() * found->multipliers -
                                     (there.curvature + learnt) * moved;
        if (const Real along = unexplained.dot(moved);
            std::abs(along) > 1e-2 * unexplained.norm() * moved.norm())
            learnt += unexplained * unexplained.transpose() / along;
        // What a sum of squares adds to its known curvature shrinks with it.
        if (there.curvature.trace() > 0 && trialGoal >= 0 && trialGoal < goal / 2)
            learnt *= std::sqrt(trialGoal / goal);
        here = std::move(there);
        goal = trialGoal;
    }
    problem.moveTo(x);
    return false;
}

} // namespace carom::detail
