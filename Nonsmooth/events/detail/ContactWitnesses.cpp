// What happens between events.
#include "Nonsmooth/events/detail/ContactEvents.h"

namespace carom::detail {

using enum ContactStatus;

EventTolerances::EventTolerances(const System& system, Real tolerance) {
    const Real length = system.getDefaultLengthScale(), time = system.getDefaultTimeScale();
    touch = 1e-9 * length;
    clearance = 1e-12 * length;
    capture = tolerance * length;
    // A multistep method strays by several times the accuracy just after a restart. A tighter bound
    // would restart it over and over.
    drift = std::clamp(300 * tolerance, 4e-9, 1e-4) * length;
    rest = 1e-10 * length / time;
    driftSpeed = drift / time;
    leastAcceleration = 1e-10 * length / square(time);
    forces = {.relaxationTime = time, .slowSlip = driftSpeed};
}

void realizeContactForces(Assembler& path, const System& system, const State& state,
                          const ContactMemory& memory, std::span<Real> witnesses) {
    const EventTolerances tolerances(system, memory.run.tolerance);
    const std::vector<Site>& sites = path.provider().sites();
    path.measure(state);
    if (!solveForces(path, state, memory, tolerances.forces))
        path.failUnsolved(
            "forces", state.getTime(),
            "use MoreauJeanIntegrator, which also passes through jams and Painleve's paradox");
    for (const PosedLaw& law : path.laws)
        path.provider().addForces(state, law.site, &path.impulses[sites[law.site].row]);

    std::ranges::fill(witnesses, Infinity);
    const auto watch = [&](int site, Real value) {
        Real& witness = witnesses[site % witnesses.size()];
        witness = std::min(witness, value);
    };
    for (int s = 0; s < std::ssize(sites); ++s)
        for (int row = sites[s].row; row < sites[s].row + sites[s].size; ++row)
            if (path.kinds[row] == Gap::Unilateral && memory.statuses[row] == Open)
                watch(s, path.gaps[row] - memory.levels[row]);

    // A law may also cease to act, as when an edge slides off another.
    for (int s = 0, next = 0; s < std::ssize(sites); ++s)
        if (next < std::ssize(path.laws) && path.laws[next].site == s) ++next;
        else if (memory.statuses[sites[s].row] != Open) watch(s, -1);

    // A force's distance from its bound, as an acceleration, joins on to the acceleration that
    // takes over at the bound. The witness is then continuous, and shows the event coming.
    // Redundant forces are good to a few digits only, so their last thousandth before the bound is
    // left out. A witness that rests there is then constant, and not noise that the locator would
    // chase.
    const Real yield = memory.run.yieldAcceleration;
    Real largest = 0;
    for (int i = 0; i < std::ssize(path.posed); ++i)
        largest = std::max(largest, std::abs(path.solved(i).free));
    const auto marginOf = [&](const ImpulseRow& row, Real reserve, Real acceleration) {
        return yield + std::max(std::abs(row.mobility) * reserve - 1e-3 * largest, 0.0) -
               std::max(acceleration, yield / 2);
    };
    for (const PosedLaw& law : path.laws)
        for (int i = law.first; i < law.first + law.count; ++i)
            if (const ImpulseRow& row = path.solved(i);
                path.posed[i].gap == Gap::Unilateral && !path.posed[i].isOpen)
                watch(law.site, marginOf(row, row.impulse - row.bounds.lower, row.value));
    path.forEachSlipSet([&](const SlipSet& set) {
        if (set.isBreakingAway(memory))
            return watch(set.law.site, 3 * tolerances.driftSpeed - set.of(path.rates).norm());
        if (memory.statuses[set.row] == Sliding) {
            // It stops, or has turned 60 degrees from the direction in the memory.
            const Vec2 slip = set.of(path.rates), along = set.of(memory.directions);
            watch(set.law.site, dot(slip, along) - 0.58 * std::abs(slip % along));
            return;
        }
        const ImpulseRow& row = path.solved(set.first);
        const Vec2 slipping(row.value, set.count > 1 ? path.solved(set.first + 1).value : 0);
        const Real reserve =
            set.law.hasFriction()
                ? set.law.friction * path.impulses[set.row - 1] - set.of(path.impulses).norm()
                : std::min(row.impulse - row.bounds.lower, row.bounds.upper - row.impulse);
        if (isFinite(reserve)) watch(set.law.site, marginOf(row, reserve, slipping.norm()));
    });
    for (Real& witness : witnesses)
        if (witness == Infinity) witness = 1;
}

Real calcTimeToImpact(Assembler& path, const State& state, const ContactMemory& memory) {
    ImpulseProvider& provider = path.provider();
    Real soonest = Infinity;
    bool isPrepared = false;
    for (int s = 0; const Site& site : provider.sites()) {
        for (int row = site.row; row < site.row + site.size; ++row) {
            if (path.kinds[row] != Gap::Unilateral || memory.statuses[row] != Open) continue;
            if (!std::exchange(isPrepared, true)) {
                provider.linearize(state);
                provider.calcFreeAccelerations(state);
            }
            provider.measureAccelerations(state, s, &path.accelerations[site.row]);
            const Real gap = std::max(path.gaps[row] - memory.levels[row], 0.0),
                       rate = path.rates[row], pull = std::max(-path.accelerations[row], 0.0),
                       landing = std::sqrt(square(rate) + 2 * pull * gap);
            if (rate < 0) soonest = std::min(soonest, 2 * gap / (landing - rate));
            else if (pull > 0) soonest = std::min(soonest, (landing + rate) / pull);
        }
        ++s;
    }
    return soonest;
}

bool hasDrifted(Assembler& path, const System& system, const State& state,
                const ContactMemory& memory) {
    if (std::ranges::count(memory.statuses, Open) == std::ssize(memory.statuses)) return false;
    const EventTolerances tolerances(system, memory.run.tolerance);
    system.realize(state, Stage::Velocity);
    path.measure(state);
    for (std::size_t row = 0; row < path.gaps.size(); ++row) {
        const ContactStatus status = memory.statuses[row];
        const bool hasGap = path.kinds[row] != Gap::None;
        if (status == Open || (!hasGap && status != Sticking)) continue;
        if (std::abs(path.rates[row]) > tolerances.driftSpeed ||
            (hasGap && std::abs(path.gaps[row]) > tolerances.drift))
            return true;
    }
    return false;
}

} // namespace carom::detail
