#include "SimTKcommon/events/EventHandler.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

void EventHandler::handleEvent(State& state, Real accuracy, bool& shouldTerminate) const {
    Vector yWeights(state.getNY(), 1.0);
    yWeights(state.getUStart(), state.getNU()) = state.getUWeights();
    yWeights(state.getZStart(), state.getNZ()) = state.getZWeights();
    Vector ooConstraintTols(state.getNYErr());
    ooConstraintTols(0, state.getNQErr()) = state.getQErrWeights();
    ooConstraintTols(state.getNQErr(), state.getNUErr()) = state.getUErrWeights();

    Stage lowestModified = Stage::Infinity;
    handleEvent(state, accuracy, yWeights, ooConstraintTols, lowestModified, shouldTerminate);
    state.invalidateAllCacheAtOrAbove(std::max<Stage>(lowestModified, Stage::Instance));
}

void EventHandler::handleEvent(State&, Real, const Vector&, const Vector&, Stage&, bool&) const {
    carom::detail::fail<Exception::UnimplementedVirtualMethod>(
        "The event handler {} overrides neither form of handleEvent. Add \"void "
        "handleEvent(State&, "
        "Real accuracy, bool& shouldTerminate) const override\".",
        carom::detail::typeName(typeid(*this)));
}

} // namespace SimTK::inline carom_abi

namespace carom::detail {

Witness::Witness(Stage requiredStage) : stage_(requiredStage) {
    if (requiredStage > Stage::Report)
        failArgument("A witness function cannot need stage {}. Name Report or an earlier stage.",
                     requiredStage.name());
}

Real requireEventInterval(Real interval) {
    return requirePositive("The interval of a periodic handler or reporter", interval);
}

// Multiplying, and not adding up intervals, keeps the times free of drift.
Real nextMultiple(Real interval, Real time, bool includeCurrentTime) {
    if (interval == Infinity) return time < 0 || (time == 0 && includeCurrentTime) ? 0 : Infinity;
    if (interval <= 8 * Eps * std::abs(time))
        fail("The interval {} of a periodic handler or reporter is lost in the rounding of t = {}. "
             "Use a longer interval.",
             interval, time);
    const Real count = std::round(time / interval), nearest = count * interval;
    if (isSameTime(nearest, time))
        return includeCurrentTime ? std::max(time, nearest) : (count + 1) * interval;
    return nearest > time ? nearest : (count + 1) * interval;
}

} // namespace carom::detail
