// Goldfarb and Idnani's method needs a positive definite Hessian. A singular Q gets a proximal
// term, whose centre follows the solutions until they settle.
#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/core/detail/Patience.h"
#include "Nonsmooth/solvers/optimization/detail/ProgramMonitor.h"
#include "Nonsmooth/solvers/optimization/detail/WorkingSet.h"

namespace carom {
namespace detail {
namespace {

/// Ruiz's scaling of the matrix [Q A'; A 0]. Returns the scales of the unknowns.
DenseVector equilibratingScales(const QuadraticProgram& program) {
    const int n = program.size();
    DenseVector scales = DenseVector::Ones(n + program.constraints()), largest(scales.size());
    const auto measure = [&](const CsrMatrix& matrix, int firstRow) {
        for (int row = 0; row < matrix.rows(); ++row)
            for (CsrMatrix::InnerIterator entry(matrix, row); entry; ++entry) {
                const Real size =
                    std::abs(entry.value()) * scales[firstRow + row] * scales[entry.index()];
                for (const int i : {firstRow + row, entry.index()})
                    largest[i] = std::max(largest[i], size);
            }
    };
    for (int pass = 0; pass < 20; ++pass) {
        largest.setZero();
        measure(program.Q(), 0);
        measure(program.A(), n);
        for (int i = 0; i < scales.size(); ++i)
            if (largest[i] > 0) scales[i] /= std::sqrt(largest[i]);
    }
    for (int i = 0; i < n; ++i) // Where there is curvature, it sets the scale.
        if (const Real own = program.Q().coeff(i, i); own > 0)
            scales[i] = std::min(1 / std::sqrt(own), 1e6 * scales[i]);
    return scales.head(n);
}

/// Its unknowns are scaled. The values of the rows, and their multipliers, are not.
class DualActiveSet {
public:
    DualActiveSet(const QuadraticProgram& program, Monitor& monitor)
        : monitor_(monitor), n_(program.size()), rows_(n_ + program.constraints()),
          scales_(equilibratingScales(program)), c_(scales_.cwiseProduct(program.c())),
          Q_(scales_.asDiagonal() * program.Q() * scales_.asDiagonal()), normals_(n_, rows_),
          lower_(rows_), upper_(rows_), x_(monitor.best().head(n_).cwiseQuotient(scales_)),
          units_(program),
          slack_(0.01 * monitor.options().tolerance * units_.primal / std::sqrt(rows_)) {
        normals_ << DenseMatrix::Identity(n_, n_), DenseMatrix(program.A()).transpose();
        normals_.array().colwise() *= scales_.array();
        lower_ << program.bounds().lower, program.rowBounds().lower;
        upper_ << program.bounds().upper, program.rowBounds().upper;
        lengths_ = normals_.colwise().norm().cwiseMax(std::numeric_limits<Real>::min());
        factorHessian();
        if (!monitor.best().isZero(0)) activateWarmStart(program);
    }

    SolveStatus run() {
        for (Patience patience(50, 0.999); patience.remains() && monitor_.next();) {
            centre_ = x_;
            minimizeOnWorkingSet();
            std::optional<Side> side = mostViolated();
            while (side && enforce(*side)) side = mostViolated();
            const bool infeasible = side && monitor_.running() && contradictsWorkingSet(*side);
            patience.record(offer());
            if (infeasible) return SolveStatus::Infeasible;
            if (!side && weight_ > 0 && extrapolate() == Unbounded) return SolveStatus::Unbounded;
        }
        return SolveStatus::Stalled;
    }

private:
    /// One bound of a row, as sign * normal . x >= sign * bound.
    struct Side {
        int row;
        Real sign;
        Real multiplier = 0;
    };

    DenseVector normalOf(const Side& side) const { return side.sign * normals_.col(side.row); }
    Real limitOf(const Side& side) const {
        return side.sign > 0 ? lower_[side.row] : -upper_[side.row];
    }
    Real shortfallOf(const Side& side) const {
        return limitOf(side) - side.sign * normals_.col(side.row).dot(x_);
    }
    bool isEquation(const Side& side) const { return lower_[side.row] == upper_[side.row]; }
    WorkingSet::Response push(const Side& side) const {
        return set_.respond(normalOf(side), DenseVector::Zero(std::ssize(active_)));
    }
    void activate(const Side& side) {
        set_.add(normalOf(side));
        active_.push_back(side);
    }
    void release(int index) {
        set_.remove(index);
        active_.erase(active_.begin() + index);
    }

    void factorHessian() {
        const auto interrupted = [&] { return monitor_.interrupted(); };
        DenseMatrix H = Q_;
        curvature_ = n_ > 0 ? H.cwiseAbs().maxCoeff() : 0;
        if (set_.factor(H, 1e-8 * curvature_, interrupted)) return;
        weight_ = curvature_ > 0 ? 1e-7 * curvature_ : c_.isZero(0) ? 1 : 1e-4 * c_.norm();
        H.diagonal().array() += weight_;
        if (!set_.factor(H, weight_ / 2, interrupted) && !interrupted())
            failArgument(
                "Q has a negative eigenvalue. Give solveActiveSet a positive semidefinite Q.");
    }

    void activateWarmStart(const QuadraticProgram& program) {
        const DenseVector x = monitor_.best().head(n_), y = monitor_.best().tail(rows_ - n_);
        DenseVector pull(rows_);
        pull << program.Q() * x + program.c() - program.A().transpose() * y, y;
        for (int row = 0; row < rows_ && !monitor_.interrupted(); ++row) {
            const Side side{row, pull[row] > 0 ? 1.0 : -1.0};
            if (-shortfallOf(side) < std::abs(pull[row]) && push(side).moves) activate(side);
        }
    }

    /// Works with corrections, so that a repeated call also refines. Releases the bounds that pull.
    void minimizeOnWorkingSet() {
        while (true) {
            DenseVector force = -(Q_ * x_ + c_ + weight_ * (x_ - centre_));
            DenseVector shortfall(active_.size());
            for (int k = 0; const Side& side : active_) {
                force += side.multiplier * normalOf(side);
                shortfall[k++] = shortfallOf(side);
            }
            const WorkingSet::Response response = set_.respond(force, shortfall);
            x_ += response.dx;
            int worst = -1;
            for (int k = 0; k < std::ssize(active_); ++k) {
                active_[k].multiplier += response.dy[k];
                if (!isEquation(active_[k]) &&
                    active_[k].multiplier < (worst < 0 ? 0 : active_[worst].multiplier))
                    worst = k;
            }
            if (worst < 0) return;
            release(worst);
        }
    }

    std::optional<Side> mostViolated() const {
        DenseVector values = normals_.transpose() * x_;
        for (const Side& side : active_)
            values[side.row] = (side.sign > 0 ? lower_ : upper_)[side.row];
        const Real size = std::max(x_.norm(), reach_);
        std::optional<Side> worst;
        Real largest = 0;
        for (int row = 0; row < rows_; ++row) {
            const Real below = lower_[row] - values[row], above = values[row] - upper_[row];
            const Real violation = std::max(below, above);
            if (violation > slack_ + 1e-14 * size * lengths_[row] &&
                violation / lengths_[row] > largest) {
                largest = violation / lengths_[row];
                worst = Side{row, below > above ? 1.0 : -1.0};
            }
        }
        return worst;
    }

    /// Raises a bound's multiplier until the bound holds, releasing those whose own reach zero.
    bool enforce(Side side) {
        while (monitor_.next()) {
            const auto [dx, dy, moves] = push(side);
            Real length = moves ? shortfallOf(side) / normalOf(side).dot(dx) : Unbounded;
            int blocking = -1;
            for (int k = 0; k < dy.size(); ++k)
                if (dy[k] * lengths_[active_[k].row] < -1e-12 * lengths_[side.row] &&
                    !isEquation(active_[k]) && active_[k].multiplier < -dy[k] * length) {
                    length = std::max(active_[k].multiplier / -dy[k], 0.0);
                    blocking = k;
                }
            if (!(length < Unbounded)) return false;

            reach_ = std::max(reach_, x_.norm());
            if (moves) x_ += length * dx;
            side.multiplier += length;
            for (int k = 0; k < dy.size(); ++k) active_[k].multiplier += length * dy[k];
            if (blocking < 0) {
                activate(side);
                return true;
            }
            release(blocking);
        }
        return false;
    }

    /// For a bound whose normal is a combination of the active ones: is the same combination of
    /// their limits beyond its own, by more than rounding? Unlike its violation, that does not
    /// depend on x.
    bool contradictsWorkingSet(const Side& side) const {
        const DenseVector weights = push(side).dy;
        Real excess = limitOf(side), size = std::abs(excess);
        for (int k = 0; k < weights.size(); ++k) {
            excess += weights[k] * limitOf(active_[k]);
            size += std::abs(weights[k] * limitOf(active_[k]));
        }
        return excess > 1e-9 * size + slack_;
    }

    /// If the last proximal step was along a line on which the objective is flat, goes on along it
    /// to the next bound. Returns how many such steps that is.
    Real extrapolate() {
        const DenseVector step = x_ - centre_, rates = normals_.transpose() * step;
        const DenseVector values = normals_.transpose() * x_;
        const Real length = step.norm();
        if (!monitor_.running() || (Q_ * step).norm() > 1e-12 * curvature_ * length ||
            !(c_.dot(step) <
              -monitor_.options().tolerance * units_.dual * scales_.cwiseProduct(step).norm()) ||
            length < 1e-6 * x_.norm())
            return 0;
        Real steps = Unbounded;
        for (int row = 0; row < rows_; ++row)
            if (std::abs(rates[row]) > 1e-11 * lengths_[row] * length)
                steps = std::min(steps, ((rates[row] > 0 ? upper_ : lower_)[row] - values[row]) /
                                            rates[row]);
        if (steps > 0 && steps < Unbounded) x_ += steps * step;
        return steps;
    }

    Real offer() {
        DenseVector both = DenseVector::Zero(rows_);
        for (const Side& side : active_) both[side.row] = side.sign * side.multiplier;
        both.head(n_) = scales_.cwiseProduct(x_);
        reach_ = 0;
        return monitor_.offer(both);
    }

    Monitor& monitor_;
    int n_, rows_; // The bounds on x come first among the rows.
    DenseVector scales_, c_;
    CsrMatrix Q_;
    DenseMatrix normals_;
    DenseVector lower_, upper_, lengths_, x_, centre_;
    ProgramUnits units_;
    Real slack_;     // A violation that does not matter.
    Real reach_ = 0; // The largest |x| since the last refinement, which sets the rounding error.
    Real curvature_ = 0, weight_ = 0;
    WorkingSet set_;
    std::vector<Side> active_;
};

} // namespace
} // namespace detail

SolveReport solveActiveSet(const QuadraticProgram& program, const SolveOptions& options) {
    if (program.size() + program.constraints() > detail::maxDenseOrder)
        detail::failArgument(
            "The program has {} unknowns and constraints, past the size limit of {} "
            "for solveActiveSet. Use solveProjectedCg, solveUzawa or solveSimplex.",
            program.size() + program.constraints(), detail::maxDenseOrder);
    detail::Monitor monitor = detail::monitorOf(program, options);
    if (!monitor.running()) return monitor.finish();
    return monitor.finish(detail::DualActiveSet(program, monitor).run());
}

} // namespace carom
