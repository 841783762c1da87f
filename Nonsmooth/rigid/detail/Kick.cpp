#include "Nonsmooth/rigid/detail/Kick.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

void Kick::prepare(const Instant& at, const StepSetting& setting) {
    Assembler& path = setting.path;
    path.measure(at.state);
    std::ranges::fill(path.isClosed, 1);
    path.pose(at.state, setting.listedMemory, setting.duration, 0.5);
    path.provider().linearize(at.state);
    contacts_.prepare(at, path, setting.listedMemory, setting.pool);
}

void Kick::build(const Instant& at, const StepSetting& setting) {
    contacts_.build(at, setting.shapeMemory.contacts, setting.pool);
    solver_.prepare(contacts_.problem(), setting.options.largestSmallIsland);
}

void Kick::begin(const Instant& at, const StepSetting& setting) {
    // Each search can pass an impact on to one more body. What is missed ends as an overlap.
    constexpr int MostSearches = 8;
    prepare(at, setting);
    contacts_.propagate(at, -setting.duration / 2, before, setting.pool);
    contacts_.propagate(at, setting.duration / 2, free, setting.pool);
    ContactFinder& finder = contacts_.finder();
    finder.find(before.shapes, free.shapes, horizonOf(setting), setting.pool);
    int count = 0;
    do {
        build(at, setting);
        land(at, setting, true);
    } while (++count < MostSearches &&
             finder.widen(landing_.shapes, horizonOf(setting), setting.pool));
    rebound(at, setting);
}

void Kick::repeat(const Instant& at, const StepSetting& setting) {
    contacts_.propagate(at, setting.duration / 2, free, setting.pool);
    land(at, setting, false);
    rebound(at, setting);
}

void Kick::land(const Instant& at, const StepSetting& setting, bool isFirst) {
    constexpr int LeastSweeps = 10; // They let a quiet island converge from step to step.
    poseLanding(setting, isFirst);
    // What a cold start leaves unsolved would set a tall pile rocking.
    const int leastSweeps =
        setting.shapeMemory.contacts.empty() ? setting.options.maxSweeps : LeastSweeps;
    solve(setting, isFirst ? leastSweeps : 0, {}, laws_, w_);
    error_ = 0;
    for (int island = 0; const Real error : solver_.errors()) {
        if (!(error <= setting.options.looseTolerance)) failIn(island, at, setting);
        error_ = std::max(error_, error);
        ++island;
    }
    landing_.u = free.u;
    contacts_.addSpeeds(at, w_.data(), landing_.u.data(), setting.pool);
    contacts_.propagate(at, setting.duration / 2, landing_, setting.pool);
}

void Kick::poseLanding(const StepSetting& setting, bool isFirst) {
    constexpr Real Blur = 0.03; // The share of a path's bend that is below the step's own error.
    const Real perHorizon = 1 / horizonOf(setting);
    laws_.resize(contacts_.size());
    ratesBefore_.resize(contacts_.size());
    falls_.resize(contacts_.size());
    setting.pool.forRanges(contacts_.size(), [&](int begin, int end) {
        vectorized([&] {
            for (int c = begin; c < end; ++c) {
                ConeLaw& law = laws_[c];
                if (isFirst) {
                    ratesBefore_[c] = contacts_.calcRates(c, before);
                    law.impulse = setting.duration * contacts_[c].lastForce;
                    law.friction = contacts_[c].material.friction;
                }
                law.free = contacts_.calcRates(c, free);
                law.blur = Blur * setting.duration * contacts_.calcBend(c);
                falls_[c] = ratesBefore_[c][0] - law.free[0];
                law.free[0] += openGapOf(contacts_[c]) * perHorizon;
            }
        });
    });
    spreadFalls();
    if (!isFirst) return;
    setting.pool.forRanges(contacts_.size(), [&](int begin, int end) {
        for (int c = begin; c < end; ++c) {
            // The solver's own error must not pass for a slip.
            const Real rest =
                setting.options.speeds.stiction + setting.options.looseTolerance * falls_[c];
            if (square(ratesBefore_[c][1]) + square(ratesBefore_[c][2]) <= square(rest))
                laws_[c].friction = contacts_[c].material.staticFriction;
        }
    });
}

/// Gives each contact the greatest fall in its island, whose loads it may have to bear.
void Kick::spreadFalls() {
    const ContactIslands& islands = solver_.islands();
    fallOfIsland_.assign(islands.size(), 0);
    for (int i = 0; i < islands.size(); ++i) {
        Real most = 0;
        for (const int c : islands[i].contacts) most = std::max(most, falls_[c]);
        for (const int c : islands[i].contacts) falls_[c] = most;
        fallOfIsland_[i] = most;
    }
}

void Kick::solve(const StepSetting& setting, int leastSweeps, std::span<const char> isChosen,
                 std::vector<ConeLaw>& laws, std::vector<Real>& w) {
    const RigidContactOptions& options = setting.options;
    solver_.solve({.tolerance = options.tolerance,
                   .looseTolerance = options.looseTolerance,
                   .falls = fallOfIsland_,
                   .inheritedFalls = setting.nominalStep / setting.duration - 1,
                   .leastSweeps = leastSweeps,
                   .mostSweeps = options.maxSweeps},
                  isChosen, laws, w, setting.pool);
}

void Kick::failIn(int island, const Instant& at, const StepSetting& setting) {
    const IslandTask task{contacts_.problem(), solver_.islands()[island], laws_.data(), w_.data()};
    const int worst =
        std::ranges::max(task.island.contacts, {}, [&](int c) { return task.calcSquaredError(c); });
    throw Unconverged(fmt::format(
        "The solver did not converge: it found no impulses that satisfy {} at t = {}. The error of "
        "its island of {} contacts is {:.3g}, against a loose tolerance of {}. There may be no "
        "solution, as when a body is driven into another that cannot yield. If there is one, "
        "shorten the step, or raise maxSweeps or looseTolerance in RigidContactOptions.",
        contacts_.describe(worst, setting.path), Shown{at.state.getTime()},
        task.island.contacts.size(), solver_.errors()[island],
        Shown{setting.options.looseTolerance}));
}

ContactOutcome Kick::outcomeOf(int contact, const StepSetting& setting) const {
    using enum ContactStatus;
    const ConeLaw& law = (hasRebound_ ? otherLaws_ : laws_)[contact];
    const Vec3 &impulse = law.impulse, &lastForce = contacts_[contact].lastForce;
    // However short a step is, its impulse also makes up for the error of the one before. So the
    // force is the mean over a whole step.
    const Real rest = borrowedTimeOf(setting);
    const bool isBlink = rest > 20 * setting.duration && lastForce[0] > 0;
    if (!(impulse[0] > 0 || isBlink)) return {Vec3(0), Vec3(0), Open};
    const Vec3 force = (impulse + rest * lastForce) / (setting.duration + rest);
    if (law.friction == 0) return {impulse, force, Closed};
    if (square(impulse[1]) + square(impulse[2]) < square(0.999 * law.friction * impulse[0]))
        return {impulse, force, Sticking};
    const Vec3 rates = contacts_.calcRates(contact, hasRebound_ ? after_ : landing_);
    const Real noise = setting.options.speeds.stiction + 10 * error_ * falls_[contact];
    return {impulse, force,
            square(rates[1]) + square(rates[2]) > square(noise) ? Sliding : Sticking};
}

void Kick::finish(const Instant& at, const StepSetting& setting, Real* displacement,
                  ShapeMemory& memory) {
    outcomes_.resize(contacts_.size());
    setting.pool.forRanges(contacts_.size(), [&](int begin, int end) {
        for (int c = begin; c < end; ++c) {
            refuseIfForced(c, setting);
            outcomes_[c] = outcomeOf(c, setting);
        }
    });
    contacts_.keep(outcomes_, memory.contacts, setting.listedMemory, setting.pool);
    memory.error = error_;
    memory.forceSpan = setting.duration + borrowedTimeOf(setting);
    separate(at, setting, Separation::Behind, displacement);
}

} // namespace carom::detail
