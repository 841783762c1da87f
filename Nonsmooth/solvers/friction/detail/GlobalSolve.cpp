#include "Nonsmooth/solvers/friction/detail/GlobalSolve.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/friction/FrictionSolvers.h"

namespace carom {
namespace detail {
namespace {

/// Checks the options before M is factored, and returns the number of reactions.
int checkedSize(const GlobalFrictionProblem& problem, const SolveOptions& options) {
    requireValid(options);
    if (options.start.size() > 0)
        requireVector("SolveOptions::start", options.start, problem.size());
    return problem.size();
}

} // namespace

GlobalSolve::GlobalSolve(const GlobalFrictionProblem& problem, const SolveOptions& options)
    : options_(options), size_(checkedSize(problem, options)), deadline_(options),
      mass_(problem, options.threads, [this] { return interrupted(); }) {}

bool GlobalSolve::interrupted() {
    if (!stop_) stop_ = deadline_.check(0, Unbounded, true);
    return stop_.has_value();
}

std::optional<FrictionProblem> GlobalSolve::reduce() {
    if (!mass()) return std::nullopt;
    int asked = 0; // Many a contact takes no longer than reading the clock.
    return mass_.reduce([&] { return ++asked % 4 == 0 && interrupted(); });
}

SolveReport GlobalSolve::abandon() const {
    SolveReport report;
    report.status = stop_.value_or(SolveStatus::Stalled);
    report.solution = options_.start;
    if (options_.start.size() == 0) report.solution.setZero(size_);
    return finish(std::move(report));
}

SolveOptions GlobalSolve::remainingOptions() const {
    SolveOptions remaining = options_;
    const Real spent = deadline_.seconds();
    remaining.timeLimit = std::max(options_.timeLimit - spent, std::numeric_limits<Real>::min());
    if (options_.progress)
        remaining.progress = [this, spent](const SolveProgress& now) {
            return options_.progress({now.iterations, now.error, now.seconds + spent});
        };
    return remaining;
}

SolveReport GlobalSolve::finish(SolveReport report) const {
    if (mass()) report.error = mass_.error(report.solution);
    if (report.converged() && !(report.error <= options_.tolerance))
        report.status = SolveStatus::Stalled;
    report.seconds = deadline_.seconds();
    return report;
}

} // namespace detail

SolveReport solveFriction(const GlobalFrictionProblem& problem, const SolveOptions& options,
                          const FrictionSolver& solver) {
    detail::GlobalSolve global(problem, options);
    const std::optional<FrictionProblem> local = global.reduce();
    if (!local) return global.abandon();
    const SolveOptions remaining = global.remainingOptions();
    return global.finish(solver ? solver(*local, remaining) : solveFriction(*local, remaining));
}

} // namespace carom
