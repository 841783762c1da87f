#include "Nonsmooth/rigid/detail/ConeSolver.h"

long gSmallSweeps, gStalls; //DEBUG
namespace carom::detail {

namespace {

/// The speed to which errors are relative. If it is zero, nothing approaches and no impulse is
/// needed: the task is then solved.
Real findScaleOrSolve(const IslandTask& task, Real least) {
    Real approach = 0, slip = 0;
    for (const int c : task.island.contacts) {
        const Vec3& free = task.laws[c].free;
        if (!(free[0] < 0 && task.problem.contacts[c].normalStep > 0)) continue;
        approach = std::max(approach, -free[0]);
        slip = std::max(slip, std::abs(free[1]) + std::abs(free[2]));
    }
    if (approach > 0) return std::max({approach, least, 1e-4 * slip}); // Below that lies round-off.
    for (const int c : task.island.contacts) task.laws[c].impulse = Vec3(0);
    return 0;
}

/// Returns the largest error that it meets on the way.
Real sweepOnce(const IslandTask& task) {
    Real worst = 0;
    ++gSmallSweeps; //DEBUG
    for (const int c : task.island.contacts) {
        const ContactRows& contact = task.problem.contacts[c];
        ConeLaw& law = task.laws[c];
        const Vec3 relaxed = relax(contact, law, law.free + ratesOf(contact, task.w));
        if (relaxed[0] == 0 && law.impulse[0] == 0) continue;
        const Vec3 change = relaxed - std::exchange(law.impulse, relaxed);
        addImpulse(contact, change, task.w);
        worst = std::max(worst, squaredErrorOf(contact, change));
    }
    return std::sqrt(worst);
}

/// Gauss-Seidel sweeps, while their rate promises to reach the goal within a number of them.
Real sweepWhilePromising(const IslandTask& task, Real goal, int allowed, int stride) {
    return vectorized([&] {
        task.applyImpulses();
        Real error = sweepOnce(task);
        for (int count = 0; error > goal; count += stride) {
            const Real before = error;
            for (int k = 0; k < stride && error > goal; ++k) error = sweepOnce(task);
            if (count >= allowed ||
                !(error * std::pow(error / before, Real(allowed - count) / stride) <= goal))
                break;
        }
        return task.calcError();
    });
}

} // namespace

void ConeSolver::prepare(const ConeProblem& problem, int mostInSmallIsland) {
    problem_ = &problem;
    mostInSmall_ = mostInSmallIsland;
    islands_.find(problem);
    small_.clear();
    large_.clear();
    for (int i = 0; i < islands_.size(); ++i) (isLarge(i) ? large_ : small_).push_back(i);
    if (sweeps_.size() < large_.size()) sweeps_.resize(large_.size());
    isPacked_.assign(large_.size(), 0);
}

ConeSolver::Report ConeSolver::solve(const Goal& goal, std::span<const char> isChosen,
                                     std::vector<ConeLaw>& laws, std::vector<Real>& w,
                                     WorkerPool& pool) {
    w.assign(problem_->width, 0);
    errors_.assign(islands_.size(), 0);
    newtons_.resize(pool.size());
    const auto taskOf = [&](int i) { return IslandTask{*problem_, islands_[i], laws.data(), w.data()}; };
    const auto isWanted = [&](int i) { return isChosen.empty() || isChosen[i] != 0; };
    pool.forEach(static_cast<int>(small_.size()), [&](int k, int worker) {
        if (const int i = small_[k]; isWanted(i))
            errors_[i] = solveSmall(taskOf(i), goal, newtons_[worker]);
    });
    for (int k = 0; k < std::ssize(large_); ++k)
        if (const int i = large_[k]; isWanted(i)) errors_[i] = solveLarge(taskOf(i), goal, k, pool);

    const auto worst = std::ranges::max_element(errors_);
    return errors_.empty() ? Report() : Report{*worst, static_cast<int>(worst - errors_.begin())};
}

Real ConeSolver::solveSmall(const IslandTask& task, const Goal& goal, ConeNewton& newton) const {
    constexpr int WorthOfNewton = 60; // In sweeps.
    const Real scale = findScaleOrSolve(task, goal.leastScale);
    if (scale == 0) return 0;
    // What one step leaves unsolved, the next inherits. A margin spares that a second try.
    const Real bearable = goal.tolerance * scale, wanted = bearable / 30;
    Real error = sweepWhilePromising(task, wanted, WorthOfNewton, 2);
    if (error > bearable) error = newton.solve(task, islands_, wanted, bearable);
    if (error > bearable) ++gStalls; //DEBUG
    if (error > goal.looseTolerance * scale && goal.insists) {
        sweepWhilePromising(task, wanted, goal.mostSweeps, goal.mostSweeps);
        error = newton.solve(task, islands_, wanted, bearable);
    }
    return error / scale;
}

Real ConeSolver::solveLarge(const IslandTask& task, const Goal& goal, int index, WorkerPool& pool) {
    constexpr Real SinglePrecision = 3e-6;
    const Real scale = findScaleOrSolve(task, goal.leastScale);
    if (scale == 0) return 0;
    if (std::exchange(isPacked_[index], 1) == 0) sweeps_[index].pack(task, islands_, pool);
    const Real error = sweeps_[index].solve(
        task,
        {scale, std::max(goal.tolerance, SinglePrecision),
         std::max(goal.looseTolerance, SinglePrecision), goal.leastSweeps, goal.mostSweeps},
        pool);
    if (error <= goal.looseTolerance || !goal.insists) return error;
    const Real bearable = goal.looseTolerance * scale;
    return newtons_[0].solve(task, islands_, bearable, bearable) / scale;
}

} // namespace carom::detail
