#include "Nonsmooth/rigid/detail/Kick.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

// These are shares of the size of a contact.
/// A smaller gap is round-off. In the law it would tilt a face that lies flat.
constexpr Real ClosedGap = 1e-9;
/// The overlap that is let be, in a small island and in a large one.
constexpr Real Slop = 5e-5, LooseSlop = 1e-3;
/// A deeper overlap is a mistake in the model, and no move that removes overlap is longer.
constexpr Real DeepOverlap = 0.25;

Real openGapOf(const ContactTerms& terms) {
    return terms.gap > ClosedGap * terms.size ? terms.gap : 0;
}

} // namespace

/// Chooses the islands that have a contact which passes the test. Returns false if none has.
template <class Test> bool Kick::chooseIslands(WorkerPool& pool, Test test) {
    marks_.resize(contacts_.size());
    pool.forRanges(contacts_.size(), [&](int begin, int end) {
        for (int c = begin; c < end; ++c) marks_[c] = char(test(c));
    });
    if (std::ranges::count(marks_, 1) == 0) return false;
    isChosen_.assign(solver_.islands().size(), 0);
    for (int c = 0; c < contacts_.size(); ++c)
        if (marks_[c] != 0) isChosen_[islandOf(c)] = 1;
    return true;
}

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

void Kick::guard(const Instant& at, const StepSetting& setting, bool isNew, Real* displacement) {
    const Real half = setting.duration / 2;
    prepare(at, setting);
    contacts_.propagate(at, 0, before, setting.pool);
    contacts_.finder().find(before.shapes, before.shapes, half, setting.pool);
    build(at, setting);
    if (isNew) refuseDeepOverlaps(setting);
    separate(at, setting, Separation::Ahead, displacement);
}

void Kick::refuseDeepOverlaps(const StepSetting& setting) const {
    for (int c = 0; c < contacts_.pointCount(); ++c)
        if (const ContactTerms& terms = contacts_[c];
            terms.canYield && terms.gap < -DeepOverlap * terms.size)
            fail("There is an overlap at {}, of {:.3g}. That is more than the {:.3g} that can be "
                 "undone. Move them apart, or keep them from colliding by excludePair or "
                 "setCollisionGroups.",
                 contacts_.describe(c, setting.path), -terms.gap, DeepOverlap * terms.size);
}

/// An overlap that stays as it is, as that of a wheel with its frame, does no harm.
void Kick::refuseIfForced(int contact, const StepSetting& setting) const {
    const ContactTerms& terms = contacts_[contact];
    if (terms.canYield || terms.gap >= -LooseSlop * terms.size) return;
    const Real closing = -contacts_.calcRates(contact, landing_)[0];
    if (closing * setting.nominalStep > 1e-6 * terms.size)
        fail("Neither side can yield at {}, which overlaps by {:.3g} and is driven shut at {:.3g}. "
             "Change the Motion, lock or constraint that drives it, or let them pass by "
             "excludePair or setCollisionGroups.",
             contacts_.describe(contact, setting.path), -terms.gap, closing);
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

bool Kick::rebounds(int contact, const StepSetting& setting) const {
    const Real approach = -ratesBefore_[contact][0];
    // Slower bodies would be back within a few steps.
    return laws_[contact].impulse[0] > 0 &&
           contacts_[contact].material.restitution * approach > 2 * falls_[contact] &&
           approach > setting.options.speeds.capture + setting.options.speeds.stiction;
}

/// The gyroscopic and centrifugal forces are left out, since they do no work.
void Kick::calcAppliedAccelerations(const Instant& at, WorkerPool& pool) {
    bodyForces_.resize(at.tree.size());
    for (int b = 1; b < at.tree.size(); ++b)
        bodyForces_[b] = shiftForceBy(at.cache.bodyForces[b], -at.cache.pos.bodies[b].p_MB);
    applied_.u.assign(at.cache.mobilityForces.data(), at.cache.mobilityForces.data() + at.tree.nu);
    response_.solve(at, bodyForces_.data(), applied_.u.data());
    contacts_.propagate(at, 0, applied_, pool);
}

// The speeds before and after belong to the middles of the flights on either side of the impact,
// and so differ from those at the impact by the work of the forces on the way.
Real Kick::calcReboundSpeed(int contact, const StepSetting& setting) const {
    if (!rebounds(contact, setting)) return 0;
    const ContactTerms& terms = contacts_[contact];
    const Real acceleration = -contacts_.calcRates(contact, applied_)[0],
               approach = acceleration * setting.duration / 2 - ratesBefore_[contact][0],
               atImpact =
                   std::sqrt(std::max(square(approach) + 2 * acceleration * openGapOf(terms), 0.0));
    return std::max(terms.material.restitution * atImpact + acceleration * setting.nominalStep / 2,
                    0.0);
}

void Kick::rebound(const Instant& at, const StepSetting& setting) {
    hasRebound_ = chooseIslands(setting.pool, [&](int c) { return rebounds(c, setting); });
    if (!hasRebound_) return;
    calcAppliedAccelerations(at, setting.pool);
    otherLaws_ = laws_;
    Real fastest = 0;
    for (const ConeLaw& law : laws_) fastest = std::max(fastest, -law.free[0]);
    for (int c = 0; c < contacts_.size(); ++c) {
        if (isChosen_[islandOf(c)] == 0) continue;
        const ContactTerms& terms = contacts_[c];
        ConeLaw& law = otherLaws_[c];
        // A contact that only the landing has closed is struck in the next step. That passes an
        // impact along a row of bodies, as in Newton's cradle.
        const bool takesPart = law.impulse[0] > 0
                                   ? terms.lastForce[0] > 0 || law.free[0] < -1e-6 * fastest
                                   : openGapOf(terms) == 0 && terms.lastForce[0] > 0;
        if (!takesPart) {
            law = {Vec3(ConeLaw::Absent, 0, 0), Vec3(0), 0};
            continue;
        }
        law.free[0] -= openGapOf(terms) / horizonOf(setting);
        // Moreau's law keeps the energy from growing only if it holds for parting contacts too.
        law.free[0] += ratesBefore_[c][0] > 0 ? terms.material.restitution * ratesBefore_[c][0]
                                              : -calcReboundSpeed(c, setting);
    }
    solve(setting, 0, isChosen_, otherLaws_, otherW_);
    for (int i = 0; i < solver_.islands().size(); ++i) {
        // A body that friction has wedged cannot rebound, and stays as it has landed.
        if (const Real error = solver_.errors()[i];
            isChosen_[i] != 0 && error <= setting.options.looseTolerance) {
            error_ = std::max(error_, error);
            continue;
        }
        const IslandTask task{contacts_.problem(), solver_.islands()[i], nullptr, nullptr};
        task.forEachSpeed([&](int k) { otherW_[k] = w_[k]; });
        for (const int c : task.island.contacts) otherLaws_[c] = laws_[c];
    }
    after_.u = free.u;
    contacts_.addSpeeds(at, otherW_.data(), after_.u.data(), setting.pool);
    contacts_.propagate(at, setting.duration / 2, after_, setting.pool);
}

void Kick::separate(const Instant& at, const StepSetting& setting, Separation when,
                    Real* displacement) {
    // The gaps are to be open at two times from now.
    const bool isGuard = when == Separation::Ahead;
    const SpeedField& speeds = isGuard ? before : landing_;
    const Real earliest = setting.duration / 2, latest = isGuard ? earliest : horizonOf(setting);
    const RigidContactOptions& options = setting.options;
    const auto gapOf = [&](int c) {
        const Real rate = contacts_.calcRates(c, speeds)[0];
        return contacts_[c].gap + std::min(earliest * rate, latest * rate);
    };
    const auto overlaps = [&](int c) {
        const Real slop = Slop * contacts_[c].size;
        return (isGuard || contacts_[c].gap < -slop) && contacts_[c].canYield &&
               gapOf(c) < -(solver_.isLarge(islandOf(c)) ? LooseSlop * contacts_[c].size : slop);
    };
    if (!chooseIslands(setting.pool, overlaps)) return;
    otherLaws_.resize(contacts_.size());
    std::atomic<bool> isDeep = false;
    setting.pool.forRanges(contacts_.size(), [&](int begin, int end) {
        for (int c = begin; c < end; ++c) {
            otherLaws_[c] = {Vec3(gapOf(c), 0, 0), Vec3(0), 0};
            if (otherLaws_[c].free[0] < -DeepOverlap / 10 * contacts_[c].size) isDeep = true;
        }
    });
    // What is left, the next step takes up. There may be no room to remove it all.
    constexpr Real RoughTolerance = 1e-3;
    constexpr int FewSweeps = 20;
    solver_.solve({.tolerance = isGuard ? options.tolerance : RoughTolerance,
                   .looseTolerance = RoughTolerance,
                   .mostSweeps = isGuard || isDeep ? options.maxSweeps : FewSweeps,
                   .insists = false},
                  isChosen_, otherLaws_, otherW_, setting.pool);

    // A body in a narrow wedge would be sent far beyond the reach of the linear model.
    for (int i = 0; i < solver_.islands().size(); ++i) {
        if (isChosen_[i] == 0 || solver_.isLarge(i)) continue;
        const IslandTask task{contacts_.problem(), solver_.islands()[i], nullptr, otherW_.data()};
        Real allowed = 0, farthest = 0;
        for (const int c : task.island.contacts) {
            allowed =
                std::max(allowed, DeepOverlap * contacts_[c].size - 2 * otherLaws_[c].free[0]);
            farthest = std::max(farthest, ratesOf(task.problem.contacts[c], task.w).norm());
        }
        if (farthest > allowed) task.forEachSpeed([&](int k) { otherW_[k] *= allowed / farthest; });
    }
    contacts_.addSpeeds(at, otherW_.data(), displacement, setting.pool);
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
