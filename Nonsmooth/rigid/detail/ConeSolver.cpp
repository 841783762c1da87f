#include "Nonsmooth/rigid/detail/ConeSolver.h"

namespace carom::detail {

namespace {

/// The speed to which errors are relative. If it is zero, nothing approaches and no impulse is
/// needed: the task is then solved.
Real findScaleOrSolve(const IslandTask& task, Real least) {
    Real scale = 0;
    for (const int c : task.island.contacts) {
        const Vec3& free = task.laws[c].free;
        // Below a share of the slip lies round-off.
        const Real own = std::max(-free[0], 1e-4 * (std::abs(free[1]) + std::abs(free[2])));
        if (own > scale && free[0] < 0 && task.problem.contacts[c].normalStep > 0) scale = own;
    }
    if (scale > 0) return std::max(scale, least);
    for (const int c : task.island.contacts) task.laws[c].impulse = Vec3(0);
    return 0;
}

/// Gauss-Seidel sweeps, while their rate promises to reach the goal within a number of them.
Real sweepWhilePromising(const IslandTask& task, Real goal, int allowed) {
    constexpr int Stride = 2;
    return vectorized([&] {
        task.applyImpulses();
        Real error = task.sweep();
        for (int count = 0; error > goal; count += Stride) {
            const Real before = error;
            for (int k = 0; k < Stride && error > goal; ++k) error = task.sweep();
            if (count >= allowed ||
                !(error * std::pow(error / before, Real(allowed - count) / Stride) <= goal))
                break;
        }
        return task.calcError();
    });
}

/// Under a heavy body, sweeps show a small error long before they have stopped it.
bool bearsHeavyLoad(const IslandTask& task, Real scale) {
    constexpr Real MostLoad = 100; // In units of the impulse that would stop the contact alone.
    return std::ranges::any_of(task.island.contacts, [&](int c) {
        return task.laws[c].impulse[0] * task.problem.contacts[c].normalMobility > MostLoad * scale;
    });
}

/// Where friction jams, Newton's method can circle a solution that the solver library reaches from
/// within the cones. Returns false if it has left the task as it was.
bool askLibrary(const IslandTask& task, Real tolerance, Real looseTolerance,
                ImpulseProblem& library) {
    library.clear();
    for (const int c : task.island.contacts) {
        const ContactRows& contact = task.problem.contacts[c];
        const ConeLaw& law = task.laws[c];
        const bool takesPart = contact.normalStep > 0 && law.free[0] < ConeLaw::Absent;
        for (int k = 0; k < 3; ++k) {
            for (int side = 0; side < 2 && takesPart; ++side)
                for (int j = 0, length = contact.sides[side].length; j < length; ++j)
                    for (SparseRows* rows : {&library.H, &library.R})
                        rows->add(contact.sides[side].start + j,
                                  contact.rowsOf(side)[k * length + j]);
            ImpulseRow& row = library.endRow();
            row.free = takesPart ? law.free[k] : 0;
            if (k == 0) row.bounds = {0, Infinity, 2, law.friction};
        }
    }
    const auto solves = [&](Real own) {
        return library.solve(task.problem.width, {.tolerance = own, .maxIterations = 20'000});
    };
    if (!solves(tolerance) && !solves(looseTolerance)) return false;
    for (const ImpulseRow* row = library.rows.data(); const int c : task.island.contacts)
        for (int k = 0; k < 3; ++k) task.laws[c].impulse[k] = row++->impulse;
    task.applyImpulses();
    return true;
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

void ConeSolver::solve(const Goal& goal, std::span<const char> isChosen, std::vector<ConeLaw>& laws,
                       std::vector<Real>& w, WorkerPool& pool) {
    w.assign(problem_->width, 0);
    errors_.assign(islands_.size(), 0);
    workers_.resize(pool.size());
    const auto taskOf = [&](int i) {
        return IslandTask{*problem_, islands_[i], laws.data(), w.data()};
    };
    const auto isWanted = [&](int i) { return isChosen.empty() || isChosen[i] != 0; };
    pool.forEach(static_cast<int>(small_.size()), [&](int k, int worker) {
        if (const int i = small_[k]; isWanted(i))
            errors_[i] = solveSmall(taskOf(i), goal, goal.fallOf(i), workers_[worker]);
    });
    for (int k = 0; k < std::ssize(large_); ++k)
        if (const int i = large_[k]; isWanted(i)) errors_[i] = solveLarge(taskOf(i), goal, k, pool);
}

Real ConeSolver::solveSmall(const IslandTask& task, const Goal& goal, Real fall,
                            Worker& worker) const {
    constexpr Real MostBlur = 5e-4;
    constexpr int WorthOfNewton = 150; // In sweeps.
    const Real scale = findScaleOrSolve(task, goal.inheritedFalls * fall);
    if (scale == 0) return 0;
    Real blur = 0;
    for (const int c : task.island.contacts) blur = std::max(blur, task.laws[c].blur);
    blur = std::min(blur, std::min(MostBlur, goal.looseTolerance / 4) * scale);
    // What one step leaves unsolved, the next inherits. A margin spares that a second try.
    const Real strict = goal.tolerance * scale, wanted = strict / 30 + blur / 2,
               good = std::min(100 * strict + 2 * blur, goal.looseTolerance * scale);
    Real error = sweepWhilePromising(task, wanted, WorthOfNewton);
    if (error > strict + blur) error = worker.newton.solve(task, islands_, wanted, good);
    if (error > good + square(goal.looseTolerance) * scale && goal.insists)
        if (askLibrary(task, goal.tolerance, square(goal.looseTolerance), worker.library))
            error = task.calcError();
    return error / scale;
}

Real ConeSolver::solveLarge(const IslandTask& task, const Goal& goal, int index, WorkerPool& pool) {
    constexpr Real SinglePrecision = 3e-6;
    const Real fall = goal.fallOf(large_[index]),
               scale = findScaleOrSolve(task, goal.inheritedFalls * fall);
    if (scale == 0) return 0;
    if (std::exchange(isPacked_[index], 1) == 0) sweeps_[index].pack(task, islands_, pool);
    // A load travels about a level in a sweep. With too few to reach the floor, a tall pile would
    // rock as if on springs.
    const int leastSweeps = goal.leastSweeps > 0 && scale <= 1.1 * fall
                                ? std::max(goal.leastSweeps, islands_.countLevels(large_[index]))
                                : goal.leastSweeps;
    const Real loose = goal.looseTolerance;
    const Real error = sweeps_[index].solve(
        task,
        {scale, std::max(goal.tolerance, SinglePrecision), loose, leastSweeps, goal.mostSweeps},
        pool);
    if (!goal.insists || !ConeNewton::canAfford(task.island) ||
        (error <= loose && !bearsHeavyLoad(task, scale)))
        return error;
    workers_[0].newton.solve(task, islands_, goal.tolerance * scale, square(loose) * scale);
    return task.calcMeanError() / scale;
}

} // namespace carom::detail
