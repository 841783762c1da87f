// Boyd et al., "Distributed optimization and statistical learning via the alternating direction
// method of multipliers" (2011), with De Saxcé's term updated in each iteration.
#include "Nonsmooth/solvers/friction/FrictionSolvers.h"
#include "Nonsmooth/solvers/friction/detail/ContactSystem.h"

namespace carom {
namespace detail {
namespace {

/// Splits the reaction into x, which meets the equations, and z, which lies in the cones.
template <int D> void runAdmm(ScaledContacts<D>& contacts) {
    ContactSystem<D> system(contacts);
    system.requireFit();
    Real penalty = 1;
    const auto factor = [&] {
        const LocalMatrix<D> identity = LocalMatrix<D>::Identity();
        for (int c = 0; c < contacts.count(); ++c) system.setRow(c, identity, penalty * identity);
        return system.factor();
    };
    for (; !factor(); penalty *= 3) // Only an indefinite W is singular after the shift.
        if (penalty > 100) return;

    DenseVector z = contacts.best(), x, y, velocity(contacts.size());
    contacts.velocities(z, y);
    for (int c = 0; c < contacts.count(); ++c) // De Saxcé's velocity is the multiplier of x = z.
        at<D>(velocity, c) = projectOnCone(withSlipTerm<D>(at<D>(y, c)));

    for (int done = 1, nextBalance = 10; contacts.monitor().next(); ++done) {
        x = penalty * z + velocity - contacts.q();
        for (int c = 0; c < contacts.count(); ++c) x[D * c] -= tangentNorm<D>(at<D>(velocity, c));
        system.solve(x);
        Real mismatch = 0, motion = 0;
        for (int c = 0; c < contacts.count(); ++c) {
            const Local<D> next = projectOnCone<D>(at<D>(x, c) - at<D>(velocity, c) / penalty);
            mismatch += (next - at<D>(x, c)).squaredNorm();
            motion += (next - at<D>(z, c)).squaredNorm();
            at<D>(velocity, c) += penalty * (next - at<D>(x, c));
            at<D>(z, c) = next;
        }
        if (!(contacts.offer(z) < Unbounded) || mismatch + motion == 0) return;

        // The penalty balances the two residuals, at ever longer intervals so that it settles.
        if (done < nextBalance) continue;
        nextBalance += 10 + done / 4;
        const Real ratio = std::sqrt(mismatch / motion) / penalty;
        if (ratio > 0.2 && ratio < 5) continue;
        penalty = std::clamp(penalty * std::clamp(std::sqrt(ratio), 0.2, 5.0), 1e-5, 1e5);
        if (!factor()) return;
    }
}

} // namespace
} // namespace detail

SolveReport solveAdmm(const FrictionProblem& problem, const SolveOptions& options) {
    return detail::solveScaled(problem, options, [](auto& contacts) { detail::runAdmm(contacts); });
}

} // namespace carom
