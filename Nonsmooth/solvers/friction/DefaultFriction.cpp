// The default solver. Its choices rest on counts of operations and never on the clock, so that its
// results can be reproduced.
#include "Nonsmooth/solvers/core/detail/Patience.h"
#include "Nonsmooth/solvers/core/detail/RestartPoints.h"
#include "Nonsmooth/solvers/friction/detail/ContactNewton.h"
#include "Nonsmooth/solvers/friction/detail/GaussSeidel.h"
#include "Nonsmooth/solvers/friction/detail/InteriorPoint.h"

namespace carom {
namespace detail {
namespace {

/// Sweeps solve easy problems at the least cost, and a few Newton steps finish those whose contacts
/// have found their states. The rest need the central path.
template <int D> class DefaultFriction {
public:
    explicit DefaultFriction(ScaledContacts<D>& contacts)
        : contacts_(contacts), monitor_(contacts.monitor()), sweeps_(contacts),
          x_(contacts.best()) {}

    void run() {
        sweepWhilePromising();
        if (!monitor_.running()) return;
        if (!system().fits()) return sweep(std::numeric_limits<int>::max());
        ContactNewton<D> newton(contacts_, system(), ContactFunction::NaturalMap);
        x_ = contacts_.best();
        newton.run(x_, 1);
        x_ = contacts_.best();

        Patience patience(20, 0.5);
        for (int round = 0; patience.remains() && monitor_.running(); ++round) {
            followPathAndFinish(round, newton);
            restartNewton(round);
            patience.record(monitor_.bestError());
        }
    }

private:
    ContactSystem<D>& system() { return system_ ? *system_ : system_.emplace(contacts_); }
    void sweep(int count, bool mixing = true) {
        sweeps_.run(x_, count, LocalSolver::Exact, mixing);
    }
    int sweepsWorth(Real steps) { return 1 + int(std::min(steps * system().costInSweeps(), 1e8)); }

    /// Sweeps for as long as their rate of convergence would beat the central path.
    void sweepWhilePromising() {
        constexpr Real pathSteps = 20, leastPathCost = 4 * pathSteps;
        sweep(8);
        for (int window = 16; monitor_.running(); window += window / 2) {
            const Real before = monitor_.bestError();
            sweep(window);
            if (!monitor_.running()) return;
            const Real error = monitor_.bestError(), done = monitor_.iterations();
            const Real needed =
                window * std::log(error / monitor_.options().tolerance) / std::log(before / error);
            if (std::max(needed, done) < leastPathCost)
                continue; // That saves analyzing the factors.
            if (!(std::max(needed, done) < sweepsWorth(pathSteps)) && window > sweepsWorth(0.3))
                return;
        }
    }

    /// Each round starts its path in another way, so that it meets other folds, and tries for
    /// longer.
    void followPathAndFinish(int round, ContactNewton<D>& newton) {
        constexpr Real depths[] = {0.1, 1, 0.01, 10, 0.001}, boldnesses[] = {0.9, 0.8, 0.7};
        const int effort = 1 + round;
        followCentralPath(contacts_, system(), x_,
                          {.depth = depths[round % std::size(depths)],
                           .boldness = boldnesses[round % std::size(boldnesses)],
                           .patience = 80 * effort});
        DenseVector polished = x_;
        newton.run(polished, 3);
        newton.runProximal(x_, 1e-4, 40 * effort);
        x_ = contacts_.best();
        sweeps_.restartMixing();
        sweep(sweepsWorth(20 * effort), round % 2 == 0);
        x_ = contacts_.best();
    }

    /// The best iterate may be far from every solution, so these start from zero or at random. They
    /// are the likelier to succeed the fewer the contacts are.
    void restartNewton(int round) {
        constexpr ContactFunction functions[] = {ContactFunction::AlartCurnier,
                                                 ContactFunction::FischerBurmeister,
                                                 ContactFunction::NaturalMap};
        const int attempts = 1 + 200 / (10 + contacts_.count());
        for (int attempt = round * attempts; attempt < (round + 1) * attempts && monitor_.running();
             ++attempt) {
            DenseVector x = DenseVector::Zero(contacts_.size());
            if (attempt >= 6) x = std::exp(2 * random_.next()) * random_.vector(contacts_.size());
            ContactNewton<D> newton(contacts_, system(), functions[attempt % 3]);
            if (attempt % 2 == 0) newton.run(x, 15);
            else newton.runProximal(x, 0.1, 60);
        }
    }

    ScaledContacts<D>& contacts_;
    Monitor& monitor_;
    GaussSeidel<D> sweeps_;
    std::optional<ContactSystem<D>> system_;
    DenseVector x_;
    RestartPoints random_;
};

} // namespace
} // namespace detail

SolveReport solveFriction(const FrictionProblem& problem, const SolveOptions& options) {
    return detail::solveScaled(problem, options,
                               [](auto& contacts) { detail::DefaultFriction(contacts).run(); });
}

} // namespace carom
