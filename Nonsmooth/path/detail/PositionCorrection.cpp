#include "Nonsmooth/path/detail/PositionCorrection.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

struct WorstGap {
    Real size = 0;
    int site = 0;
};

/// Turns the posed conditions into those on the gaps. A contact may take back what it has pushed so
/// far. It then ends at zero, and not just open, where it would miss the next step's impact.
WorstGap poseOnGaps(Assembler& path, std::span<const char> isHeld,
                    const std::vector<Real>& pushed) {
    WorstGap worst;
    for (PosedLaw& law : path.laws) {
        law.friction = NaN;
        for (PosedRow& row : std::span(path.posed).subspan(law.first, law.count)) {
            const bool counts =
                           path.kinds[row.row] != Gap::None && row.gap != Gap::None && !row.isOpen,
                       isBilateral = counts && (row.gap == Gap::Bilateral ||
                                                (!isHeld.empty() && isHeld[row.row] != 0));
            const Real gap = counts ? path.gaps[row.row] : 0;
            row = {{.source = row.source,
                    .gap = row.gap,
                    .lower = isBilateral ? -Infinity
                             : counts    ? -pushed[row.row]
                                         : 0,
                    .upper = counts ? Infinity : 0,
                    .offset = gap},
                   row.row};
            if (const Real error = row.lower < 0 ? std::abs(gap) : -gap; error > worst.size)
                worst = {error, law.site};
        }
    }
    return worst;
}

} // namespace

void PositionCorrection::apply(Assembler& path, const System& system, State& state,
                               const ContactMemory& memory, Real allowed, Real bearable,
                               std::span<const char> isHeld) {
    constexpr int MostMoves = 50;
    const int speedCount = state.getNU() + state.getNZ();
    allowed = std::max(allowed, 64 * Eps * state.getQ().normInf());
    Real reach = allowed; // Contacts as near as this may be closed by the move.
    pushed_.assign(path.provider().rowCount(), 0);
    Real lastError = Infinity;
    int moves = 0;
    for (;; ++moves) {
        system.realize(state, Stage::Velocity);
        path.measure(state);
        for (std::size_t row = 0; row < path.gaps.size(); ++row)
            path.isClosed[row] = char(path.gaps[row] <= reach || pushed_[row] > 0 ||
                                      (!isHeld.empty() && isHeld[row] != 0));
        path.pose(state, memory, 0, 1);
        const WorstGap worst = poseOnGaps(path, isHeld, pushed_);
        const bool hasStalled = worst.size > 0.9 * std::exchange(lastError, worst.size);
        if (worst.size <= (hasStalled ? std::max(allowed, bearable) : allowed)) break;
        if (moves == MostMoves)
            fail("The gap of {} is still out by {} after {} corrections at t = {}. Start from a "
                 "State with "
                 "less overlap.",
                 path.provider().describe(worst.site), Shown{worst.size}, moves,
                 Shown{state.getTime()});
        reach = 2 * std::max(reach, worst.size);

        path.provider().linearize(state);
        if (moves == 0) {
            energiesBefore_.assign(state.getNU(), 0);
            path.provider().calcKineticEnergies(state, energiesBefore_.data());
        }
        change_.resize(speedCount);
        change_.setToZero();
        if (!path.solveForOffsets(speedCount, allowed / 10, change_.data())) {
            if (std::exchange(isHeld, {}).empty())
                path.failUnsolved("positions", state.getTime(),
                                  "start from a State with less overlap");
            continue; // Not all of those can touch at once.
        }
        for (std::size_t row = 0; row < pushed_.size(); ++row) {
            const Real total = pushed_[row] + path.impulses[row];
            pushed_[row] = total > 1e-9 * pushed_[row] ? total : 0;
        }
        move(system, state, allowed);
    }
    if (moves > 0) limitKineticEnergy(path, system, state);
}

void PositionCorrection::move(const System& system, State& state, Real tolerance) {
    system.multiplyByN(state, Vector(state.getNU(), change_.data(), true), changeOfQ_);
    state.updQ() += changeOfQ_;
    system.prescribeQ(state);
    if (state.getNQErr() == 0) return;
    ProjectOptions options(std::max(tolerance / 10, 1e-13));
    options.setOption(ProjectOptions::DontThrow); // The integrator has the last word on those.
    ProjectResults results;
    system.projectQ(state, noEstimate_, options, results);
}

void PositionCorrection::limitKineticEnergy(Assembler& path, const System& system, State& state) {
    energiesAfter_.assign(state.getNU(), 0);
    path.provider().calcKineticEnergies(state, energiesAfter_.data());
    if (std::ranges::equal(energiesAfter_, energiesBefore_, std::less_equal())) return;
    Vector& u = state.updU();
    for (int i = 0; i < u.size(); ++i)
        if (energiesAfter_[i] > energiesBefore_[i])
            u[i] *= std::sqrt(energiesBefore_[i] / energiesAfter_[i]);
    system.prescribeU(state);
    system.realize(state, Stage::Velocity);
    path.measure(state);
}

} // namespace carom::detail
