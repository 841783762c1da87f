#include "Nonsmooth/solvers/friction/detail/ContactNewton.h"

#include "Nonsmooth/solvers/core/detail/Patience.h"

#include <algorithm>
#include <array>

namespace carom {
namespace detail {

template <int D>
ContactNewton<D>::ContactNewton(ScaledContacts<D>& contacts, ContactSystem<D>& system,
                                ContactFunction function)
    : contacts_(contacts), system_(system), function_(function), residuals_(contacts.count()),
      direction_(contacts.size()) {}

template <int D> Real ContactNewton<D>::evaluate(const DenseVector& x) {
    contacts_.velocities(x, y_);
    Real sum = 0;
    for (int c = 0; c < contacts_.count(); ++c) {
        const Local<D> own = at<D>(x, c);
        const Local<D> y = at<D>(y_, c) + weight_ * (own - at<D>(centre_, c));
        Residual<D>& residual = residuals_[c];
        switch (function_) {
        case ContactFunction::AlartCurnier:
            residual = alartCurnier(own, y, 1 / contacts_.nominalDiagonal(c)[1]);
            break;
        case ContactFunction::FischerBurmeister: residual = fischerBurmeister(own, y); break;
        case ContactFunction::NaturalMap: residual = naturalMap(own, y, smoothing_); break;
        }
        sum += residual.value.squaredNorm();
    }
    return std::sqrt(sum);
}

template <int D> std::optional<Real> ContactNewton<D>::step(DenseVector& x, Real norm, Real bound) {
    // Without a proximal term, a shift that vanishes with the residual stands in for it.
    const Real shift = weight_ > 0 ? weight_ : std::clamp(1e-3 * norm, 1e-11, 1e-3);
    for (int c = 0; c < contacts_.count(); ++c) {
        const auto& [value, byX, byY] = residuals_[c];
        system_.setRow(c, byY, byX + shift * byY);
        at<D>(direction_, c) = -value;
    }
    if (!system_.factor()) return std::nullopt;
    system_.solve(direction_);
    for (Real length = 1; length > 1e-4; length /= 2) {
        trial_ = x + length * direction_;
        if (const Real reached = evaluate(trial_); reached <= bound - 1e-4 * length * norm) {
            x.swap(trial_);
            contacts_.offer(x, y_);
            return reached;
        }
    }
    return std::nullopt;
}

template <int D> void ContactNewton<D>::run(DenseVector& x, int idleSteps) {
    if (!contacts_.monitor().running()) return;
    weight_ = smoothing_ = 0;
    centre_ = x;
    Real norm = evaluate(x);
    Patience patience(idleSteps, 0.5, norm);
    // A step may rise to the largest recent residual, which lets it cross kinks (Grippo,
    // Lampariello and Lucidi, SIAM J. Numer. Anal. 23, 1986).
    std::array<Real, 5> recent{};
    recent.fill(norm);
    for (int done = 0; patience.remains() && norm > 0 && contacts_.monitor().next(); ++done) {
        const std::optional<Real> reached = step(x, norm, std::ranges::max(recent));
        if (!reached) return;
        norm = recent[done % recent.size()] = *reached;
        patience.record(norm);
    }
}

template <int D> void ContactNewton<D>::runProximal(DenseVector& x, Real weight, int steps) {
    Monitor& monitor = contacts_.monitor();
    const int first = monitor.iterations();
    weight_ = weight;
    while (monitor.running() && monitor.iterations() - first < steps && weight_ < 1e4) {
        centre_ = x;
        smoothing_ = 0;
        const Real outer = evaluate(x);
        if (!(outer > 0)) return;
        smoothing_ = 0.1 * outer / std::sqrt(Real(contacts_.count()));
        std::optional<Real> norm = evaluate(x);
        const Real goal = 0.1 * outer;
        int taken = 0;
        do {
            if (!monitor.next()) return;
            norm = step(x, *norm, *norm);
        } while (++taken < 12 && norm && *norm > goal);

        // The weight falls after an easy subproblem, and rises after a failure.
        if (norm && *norm <= goal)
            weight_ = std::max(weight_ / (taken <= 2 ? 10 : taken <= 5 ? 3 : 1), 1e-11);
        else {
            x = centre_;
            weight_ *= 10;
        }
    }
}

template class ContactNewton<2>;
template class ContactNewton<3>;

} // namespace detail

SolveReport solveNewton(const FrictionProblem& problem, const SolveOptions& options,
                        ContactFunction function) {
    return detail::solveScaled(problem, options, [&](auto& contacts) {
        detail::ContactSystem system(contacts);
        system.requireFit();
        DenseVector x = contacts.best();
        detail::ContactNewton(contacts, system, function).run(x, 100);
    });
}

SolveReport solveProximalNewton(const FrictionProblem& problem, const SolveOptions& options,
                                ContactFunction function) {
    return detail::solveScaled(problem, options, [&](auto& contacts) {
        detail::ContactSystem system(contacts);
        system.requireFit();
        DenseVector x = contacts.best();
        detail::ContactNewton(contacts, system, function)
            .runProximal(x, 0.1, std::numeric_limits<int>::max());
    });
}

} // namespace carom
