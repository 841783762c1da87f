// Descent within bounds: along projected gradients, and by conjugate gradients on a face.
#include "Nonsmooth/solvers/core/detail/BoxAlgebra.h"
#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/optimization/detail/ProgramMonitor.h"

namespace carom {
namespace detail {
namespace {

class BoxDescent {
public:
    BoxDescent(const QuadraticProgram& program, const SolveOptions& options)
        : program_(program), bounds_(program.bounds()), monitor_(monitorOf(program, options)),
          units_(program), diagonal_(program.Q().diagonal().cwiseAbs()) {
        if (program.constraints() > 0)
            failArgument("The projected methods take only bounds, but A has {} rows. Use "
                         "solveActiveSet.",
                         program.constraints());
        moveTo(projectOnBox(bounds_, monitor_.best()));
    }

    SolveReport byGradients() {
        // Gradients may zigzag for ever along an unbounded valley. Their net motion shows it.
        DenseVector earlier = x_;
        while (status_ != SolveStatus::Unbounded && monitor_.next() && stepAlongGradient() > 0)
            if (monitor_.iterations() % 100 == 0)
                descend(feasiblePart(x_ - std::exchange(earlier, x_)));
        return monitor_.finish(status_);
    }

    /// Gradient steps choose a face, and conjugate gradients explore it while it looks optimal.
    SolveReport byConjugateGradients() {
        for (bool settled = false; monitor_.running();) {
            Real most = 0;
            for (int steps = 0; steps < 10 && !settled && monitor_.next(); ++steps) {
                const DenseVector before = freeMask();
                const Real fall = stepAlongGradient();
                if (!(fall > 0)) return monitor_.finish(status_);
                settled = before == freeMask() || fall <= 0.1 * most;
                most = std::max(most, fall);
            }
            settled = exploreFace() > 0 && freeMask().cwiseProduct(gradient_) == -steepestDescent();
            if (status_ == SolveStatus::Unbounded) break;
        }
        return monitor_.finish(status_);
    }

private:
    void moveTo(DenseVector x) {
        x_ = std::move(x);
        gradient_ = program_.Q() * x_ + program_.c();
        monitor_.offer(x_);
    }

    /// Is the curvature along a direction negative, or lost in rounding?
    bool isFlat(const DenseVector& direction, Real curvature) const {
        return curvature <= 1e-14 * diagonal_.dot(direction.cwiseAbs2());
    }

    /// Along a flat direction the slope is that of c, and any more in the gradient is rounding
    /// error.
    bool fallsForEver(const DenseVector& direction, Real curvature) const {
        const Real rounding = 1e-6 * program_.c().cwiseAbs().dot(direction.cwiseAbs()) +
                              monitor_.options().tolerance * units_.dual * direction.norm();
        return !isFlat(direction, -curvature) || program_.c().dot(direction) < -rounding;
    }

    DenseVector freeMask() const {
        return (x_.array() > bounds_.lower.array() && x_.array() < bounds_.upper.array())
            .cast<Real>();
    }

    DenseVector steepestDescent() const { return feasiblePart(-gradient_); }

    DenseVector feasiblePart(DenseVector direction) const {
        for (int i = 0; i < x_.size(); ++i)
            if (x_[i] == (direction[i] > 0 ? bounds_.upper : bounds_.lower)[i]) direction[i] = 0;
        return direction;
    }

    Real stepAlongGradient() { return descend(steepestDescent()); }

    /// Searches the projection of a ray, from the minimum along it. Returns the objective's fall.
    Real descend(const DenseVector& direction) {
        const Real slope = gradient_.dot(direction),
                   curvature = direction.dot(program_.Q() * direction);
        if (!(slope < 0)) return 0;
        Real length = -slope / curvature;
        if (isFlat(direction, curvature)) {
            length = lastBreakpoint(direction);
            if (length == 0 && fallsForEver(direction, curvature)) status_ = SolveStatus::Unbounded;
        }
        for (int halvings = 0; halvings < 200 && length > 0; ++halvings, length /= 2) {
            DenseVector trial = projectOnBox(bounds_, x_ + length * direction);
            const DenseVector step = trial - x_;
            const Real linear = gradient_.dot(step),
                       change = linear + step.dot(program_.Q() * step) / 2;
            if (step.isZero(0)) break;
            if (linear < 0 && change <= 0.01 * linear) {
                moveTo(std::move(trial));
                return -change;
            }
        }
        return 0;
    }

    /// The length at which the ray meets its last bound, or zero if it meets none.
    Real lastBreakpoint(const DenseVector& direction) const {
        Real last = 0;
        for (int i = 0; i < x_.size(); ++i) {
            const Real room = (direction[i] > 0 ? bounds_.upper : bounds_.lower)[i] - x_[i];
            if (direction[i] != 0 && std::isfinite(room))
                last = std::max(last, room / direction[i]);
        }
        return last;
    }

    /// Conjugate gradients on the free unknowns. They go on while they stay within the bounds, and
    /// otherwise while they still make good progress.
    Real exploreFace() {
        const DenseVector mask = freeMask();
        DenseVector residual = -mask.cwiseProduct(gradient_), direction = residual;
        DenseVector step = DenseVector::Zero(x_.size());
        const Real goal =
            std::max(1e-3 * residual.norm(), 0.1 * monitor_.options().tolerance * units_.dual);
        for (Real squared = residual.squaredNorm(), most = 0;
             squared > goal * goal && monitor_.next();) {
            const DenseVector product = mask.cwiseProduct(program_.Q() * direction);
            const Real curvature = direction.dot(product);
            if (isFlat(direction, curvature)) return descend(direction);
            const Real length = squared / curvature, fall = length * squared / 2;
            step += length * direction;
            if (fall <= 0.05 * most && projectOnBox(bounds_, x_ + step) != x_ + step) break;
            most = std::max(most, fall);
            residual -= length * product;
            const Real before = std::exchange(squared, residual.squaredNorm());
            direction = residual + squared / before * direction;
        }
        return descend(step);
    }

    const QuadraticProgram& program_;
    const Bounds& bounds_;
    Monitor monitor_;
    ProgramUnits units_;
    DenseVector diagonal_, x_, gradient_;
    SolveStatus status_ = SolveStatus::Stalled;
};

} // namespace
} // namespace detail

SolveReport solveProjectedGradient(const QuadraticProgram& program, const SolveOptions& options) {
    return detail::BoxDescent(program, options).byGradients();
}

SolveReport solveProjectedCg(const QuadraticProgram& program, const SolveOptions& options) {
    return detail::BoxDescent(program, options).byConjugateGradients();
}

} // namespace carom
