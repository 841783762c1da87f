// Sweeps over the contacts.
#pragma once

#include "Nonsmooth/solvers/core/detail/AndersonMixing.h"
#include "Nonsmooth/solvers/friction/FrictionSolvers.h"
#include "Nonsmooth/solvers/friction/detail/OneContact.h"
#include "Nonsmooth/solvers/friction/detail/ScaledContacts.h"

namespace carom::detail {

template <int D> class GaussSeidel {
public:
    explicit GaussSeidel(ScaledContacts<D>& contacts, Real relaxation = 1);

    /// Replaces the x of each contact in turn with `solve(number, contact, x, y)`. Returns the norm
    /// of the change.
    template <class Solve> Real sweep(DenseVector& x, const Solve& solve) const {
        return vectorized([&] {
            Real change = 0;
            for (int c = 0, count = contacts_.count(); c < count; ++c) {
                const Local<D> old = at<D>(x, c);
                const Local<D> next = solve(c, locals_[c], old, contacts_.velocity(c, x));
                at<D>(x, c) = next;
                change += (next - old).squaredNorm();
            }
            return std::sqrt(change);
        });
    }

    /// Sweeps with Coulomb's law until the solve is over or the count is reached. Returns the last
    /// change, which is zero at a fixed point and is not finite after divergence.
    Real run(DenseVector& x, int sweeps, LocalSolver local, bool mixing);

    /// Call this if x was changed since the last run.
    void restartMixing() { anderson_.restart(); }

private:
    Real sweepWith(LocalSolver local, DenseVector& x) const;

    ScaledContacts<D>& contacts_;
    std::vector<OneContact<D>> locals_;
    AndersonMixing anderson_;
    DenseVector image_;
    Real errorPerChange_ = 0;
};

} // namespace carom::detail
