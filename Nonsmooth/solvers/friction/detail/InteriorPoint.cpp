// Coulomb's law is two complementarity conditions, with the slip speed as a further unknown:
//
//     xN >= 0 against yN >= 0,    and    x in the cone against (speed, yT) in the cone.
//
// All else is linear, so Mehrotra's predictor and corrector apply as they do to a convex problem.
// But this one is not monotone, and its central path may fold back. The contacts that block a step
// there get a proximal term of their own, which lets them drift to the next branch while the others
// keep Newton's pace.
#include "Nonsmooth/solvers/friction/detail/InteriorPoint.h"

#include "Nonsmooth/solvers/core/detail/Patience.h"
#include "Nonsmooth/solvers/friction/detail/ConeAlgebra.h"
#include "Nonsmooth/solvers/friction/detail/ContactNewton.h"

namespace carom {
namespace detail {
namespace {

/// One contact's share of the iterate, and of the step.
template <int D> struct PathContact {
    PathContact(const Local<D>& reaction, const Local<D>& y, Real depth)
        : x(projectOnCone(reaction) + depth * Local<D>::Unit(0)),
          slip(withNormal(tangentNorm(y) + depth, y)), separation(std::max(y[0], 0.0) + depth) {}

    /// The mean of the two products, after a step of this length.
    Real product(Real length) const {
        const Local<D> reaction = x + length * dx;
        const Real normal = reaction[0] * (separation + length * dSeparation);
        return (normal + reaction.dot(slip + length * dSlip)) / 2;
    }

    /// What the complementarity conditions add to W, as a function of dx.
    LocalMatrix<D> linearize() {
        scaling = NesterovTodd<D>(x, slip);
        LocalMatrix<D> barrier = scaling.G * scaling.G;
        barrier.row(0) = separation / x[0] * Local<D>::Unit(0).transpose();
        return barrier;
    }

    /// Aims the products at `centre`, less a part of the last step's second-order terms. Returns
    /// the velocity that this asks for if x stays.
    Local<D> aim(Real centre, Real correction) {
        const Local<D> scaledX = scaling.G * dx;
        const Local<D> secondOrder = arrow(scaledX) * (slipAim - scaledX);
        slipAim =
            coneQuotient<D>(centre * Local<D>::Unit(0) - correction * secondOrder, scaling.point) -
            scaling.point;
        separationAim = (centre - correction * dx[0] * dSeparation) / x[0];
        return withNormal<D>(separationAim, slip + scaling.G * slipAim);
    }

    void follow(const Local<D>& reactionChange) {
        dx = reactionChange;
        const Local<D> scaledX = scaling.G * dx, scaledSlip = slipAim - scaledX;
        dSlip = scaling.G * scaledSlip;
        dSeparation = separationAim - separation * (1 + dx[0] / x[0]);
        inverseReach =
            std::max({inverseStepToSurface(scaling.point, scaledX),
                      inverseStepToSurface(scaling.point, scaledSlip), -dSeparation / separation});
    }

    void advance(Real length, Real meanProduct) {
        x += length * dx;
        slip += length * dSlip;
        separation += length * dSeparation;
        constexpr Real shortStep = 0.4;
        const bool isCramped = inverseReach > 1 / shortStep;
        const bool nearlyBlocks = inverseReach * length > 0.3;
        if (isCramped && nearlyBlocks)
            damping = std::min(std::max(4 * damping, meanProduct / (x[0] * x[0])), 1e3);
        else damping /= 1.5;
        if (isCramped) moveInside(0.3 * meanProduct);
    }

    /// Raises the small factor of each product that is below `least`.
    void moveInside(Real least) {
        const Real radius = tangentNorm(x), speed = tangentNorm(slip);
        x[0] = std::max(x[0], radius + least / std::max(slip[0] + speed, std::sqrt(least)));
        slip[0] = std::max(slip[0], speed + least / (x[0] + radius));
        separation = std::max(separation, least / x[0]);
    }

    Local<D> x, slip; // The slip is (speed, yT), and the separation is yN, once the equations hold.
    Real separation;
    Real damping = 0;
    NesterovTodd<D> scaling;
    Local<D> dx = Local<D>::Zero(), dSlip = dx, slipAim = dx;
    Real dSeparation = 0, separationAim = 0;
    Real inverseReach = 0; // Of the step that would bring it to the surface of a cone.
};

template <int D> class CentralPath {
public:
    CentralPath(ScaledContacts<D>& contacts, ContactSystem<D>& system, const DenseVector& start,
                const PathSettings& settings)
        : contacts_(contacts), system_(system), boldness_(settings.boldness), x_(start),
          dx_(start.size()) {
        contacts.velocities(x_, y_);
        points_.reserve(contacts.count());
        for (int c = 0; c < contacts.count(); ++c)
            points_.emplace_back(at<D>(x_, c), at<D>(y_, c), settings.depth);
        gather();
    }

    const DenseVector& x() const { return x_; }
    Real offer() { return contacts_.offer(x_, y_); }

    /// False if there is no way on.
    bool step() {
        const Real mean = meanProduct(0);
        if (!(mean > 1e-17) || !factor()) return false;
        const Real reach = std::min(findDirection(0, 0), 1.0), fall = meanProduct(reach) / mean;
        // The products may not run far ahead of the equations, or the iterate is trapped at the
        // surface.
        const Real centre = std::max(fall * fall * mean, std::min(0.1 * meanImbalance(), mean));
        const Real length = std::min(boldness_ * findDirection(centre, reach), 1.0);
        if (!(length > 0) || !dx_.allFinite()) return false;
        for (PathContact<D>& point : points_) point.advance(length, mean);
        gather();
        return true;
    }

private:
    void gather() {
        for (int c = 0; c < contacts_.count(); ++c) at<D>(x_, c) = points_[c].x;
        contacts_.velocities(x_, y_);
    }

    Real meanProduct(Real length) const {
        Real sum = 0;
        for (const PathContact<D>& point : points_) sum += point.product(length);
        return sum / contacts_.count();
    }

    /// The error of the velocities, weighted by the reactions.
    Real meanImbalance() const {
        Real sum = 0;
        for (int c = 0; const PathContact<D>& point : points_)
            sum += point.x[0] * (withNormal(point.separation, point.slip) - at<D>(y_, c++)).norm();
        return sum / contacts_.count();
    }

    bool factor() {
        constexpr Real leastDamping = 1e-12; // It keeps a singular W from rounding to indefinite.
        for (int c = 0; c < contacts_.count(); ++c) {
            LocalMatrix<D> diagonal = points_[c].linearize();
            diagonal.diagonal() +=
                (leastDamping + points_[c].damping) * contacts_.nominalDiagonal(c);
            system_.setRow(c, LocalMatrix<D>::Identity(), diagonal);
        }
        return system_.factor();
    }

    /// Returns the length of the step that first reaches the surface of a cone.
    Real findDirection(Real centre, Real correction) {
        for (int c = 0; c < contacts_.count(); ++c)
            at<D>(dx_, c) = points_[c].aim(centre, correction) - at<D>(y_, c);
        system_.solve(dx_);
        Real inverseReach = 0;
        for (int c = 0; c < contacts_.count(); ++c) {
            points_[c].follow(at<D>(dx_, c));
            inverseReach = std::max(inverseReach, points_[c].inverseReach);
        }
        return 1 / inverseReach;
    }

    ScaledContacts<D>& contacts_;
    ContactSystem<D>& system_;
    Real boldness_;
    std::vector<PathContact<D>> points_;
    DenseVector x_, y_, dx_;
};

} // namespace

template <int D>
void followCentralPath(ScaledContacts<D>& contacts, ContactSystem<D>& system, DenseVector& x,
                       const PathSettings& settings) {
    CentralPath<D> path(contacts, system, x, settings);
    Patience patience(settings.patience, 0.7);
    for (Real least = Unbounded; patience.remains() && contacts.monitor().next() && path.step();) {
        const Real error = path.offer();
        if (error < least) x = path.x();
        least = std::min(least, error);
        patience.record(error, least < 1e-6 ? 10 : 1); // So near the end, rounding holds it back.
    }
}

template void followCentralPath(ScaledContacts<2>&, ContactSystem<2>&, DenseVector&,
                                const PathSettings&);
template void followCentralPath(ScaledContacts<3>&, ContactSystem<3>&, DenseVector&,
                                const PathSettings&);

} // namespace detail

SolveReport solveInteriorPoint(const FrictionProblem& problem, const SolveOptions& options) {
    return detail::solveScaled(problem, options, [](auto& contacts) {
        detail::ContactSystem system(contacts);
        system.requireFit();
        DenseVector x = contacts.best();
        const Real depth = std::clamp(std::sqrt(contacts.monitor().bestError()), 1e-4, 1.0);
        followCentralPath(contacts, system, x, {.depth = x.isZero(0) ? 1 : depth, .patience = 300});
        detail::ContactNewton(contacts, system, ContactFunction::NaturalMap).run(x, 5);
    });
}

} // namespace carom
