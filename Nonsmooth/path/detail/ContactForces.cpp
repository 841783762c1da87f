#include "Nonsmooth/path/detail/ContactForces.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

/// It goes on smoothly through a stop, so that a trial step can pass the event that will end it.
Vec2 slipDirection(const Vec2& slip, const Vec2& remembered, Real slowSlip) {
    const Vec2 forward = slip - 2 * std::min(dot(slip, remembered), 0.0) * remembered,
               blend = forward + std::max(slowSlip - slip.norm(), TinyReal) * remembered;
    return blend / blend.norm();
}

} // namespace

bool solveForces(Assembler& path, const State& state, const ContactMemory& memory,
                 const ForceOptions& options, Real* udot) {
    ImpulseProvider& provider = path.provider();
    for (int row = 0; row < provider.rowCount(); ++row)
        path.isClosed[row] = char(memory.statuses[row] != ContactStatus::Open);
    path.pose(state, memory, 1, 1);
    if (!path.laws.empty()) {
        provider.linearize(state);
        provider.calcFreeAccelerations(state);
    }

    const Real decay = 1 / options.relaxationTime;
    Real largest = 0;
    for (PosedLaw& law : path.laws) {
        provider.measureAccelerations(state, law.site,
                                      &path.accelerations[provider.sites()[law.site].row]);
        law.isPoisson = false;
        for (PosedRow& row : std::span(path.posed).subspan(law.first, law.count)) {
            if (row.compliance != 0 || row.offset != 0)
                fail("The law of {} has an offset or a compliance, which only MoreauJeanIntegrator "
                     "can "
                     "follow. Use that.",
                     provider.describe(law.site));
            row.offset = path.accelerations[row.row];
            if (row.gap != Gap::None) row.offset += decay * path.rates[row.row];
            largest = std::max(largest, std::abs(row.offset));
        }
    }
    path.forEachSlipSet([&](const SlipSet& set) {
        if (memory.statuses[set.row] != ContactStatus::Sliding || set.isBreakingAway(memory)) {
            for (int k = 0; k < set.count; ++k)
                path.posed[set.first + k].offset += decay * path.rates[set.row + k];
            return;
        }
        const Vec2 remembered = set.of(memory.directions);
        PosedRow& row = path.posed[set.first];
        if (set.law.hasFriction())
            set.law.slip = slipDirection(set.of(path.rates), remembered, options.slowSlip);
        else if (const Real bound = remembered[0] > 0 ? row.lower : row.upper; isFinite(bound))
            row.lower = row.upper = bound;
    });
    return path.solveForOffsets(state.getNU() + state.getNZ(), 1e-13 * largest, udot);
}

} // namespace carom::detail
