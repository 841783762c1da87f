// How a System gathers events from its subsystems and hands each to its owner.
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/events/RunObserver.h"
#include "SimTKcommon/measures/Measure.h"
#include "SimTKcommon/system/System.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

using carom::detail::fail;

namespace {

/// A list that borrows its thread's spare memory, so that events allocate nothing once warm. A
/// handler that runs a simulation of its own merely finds the memory taken.
class ScratchIds : public Array_<EventId> {
public:
    ScratchIds() { swap(spare()); }
    ScratchIds(const ScratchIds&) = delete;
    ScratchIds& operator=(const ScratchIds&) = delete;
    ~ScratchIds() { swap(spare()); }

private:
    static Array_<EventId>& spare() {
        static thread_local Array_<EventId> ids;
        return ids;
    }
};

std::string labelOf(const System& system, EventId id, const carom::detail::EventRecord& event) {
    const std::string type = system.getDefaultSubsystem().describeEvent(id);
    // The type of a lambda's handler would tell the user nothing.
    const bool isTelling = !type.empty() && !type.starts_with("carom::");
    return fmt::format("{} event {}{}{}", event.trigger.isValid() ? "Triggered" : "Scheduled",
                       int(id), isTelling || type.empty() ? ": " : "",
                       isTelling      ? type
                       : type.empty() ? std::string(system.getSubsystem(event.owner).getName())
                                      : "");
}

} // namespace

EventId System::registerEvent(const State& state, const carom::detail::EventRecord& record) const {
    if (systemTopologyHasBeenRealized())
        fail<Exception::StageTooHigh>("An event cannot be created at stage {} of a finished "
                                      "System. Create it in realizeSubsystemTopologyImpl.",
                                      state.getSystemStage().name());
    guts().events_.push_back(record);
    return EventId(guts().events_.size() - 1);
}

void System::handleEvents(State& state, Event::Cause cause, const Array_<EventId>& ids,
                          const HandleEventsOptions& options, HandleEventsResults& results) const {
    claim(state);
    const StageVersion before = state.getStageVersion(Stage::Report);
    results.clear().setExitStatus(HandleEventsResults::Succeeded);
    if (cause == Event::Cause::Initialization)
        for (const auto& subsystem : guts().subsystems_)
            for (const auto& measure : subsystem->measures_) measure->initialize(state);
    if (carom::detail::RunObserver::isAnyAttached())
        for (const EventId id : ids)
            if (id.isValid() && id < std::ssize(guts().events_))
                carom::detail::RunObserver::announceEvent(*this, state.getTime(),
                                                          labelOf(*this, id, guts().events_[id]));
    beginJump(state);
    guts().handleEventsImpl(state, cause, ids, options, results);
    endJump(state);

    const Stage lowest =
        std::min(state.getLowestStageChangedSince(before), results.getLowestModifiedStage());
    results.setLowestModifiedStage(lowest).setAnyChangeMade(lowest < Stage::Infinity);
    if (results.getExitStatus() == HandleEventsResults::Failed &&
        !options.isOptionSet(HandleEventsOptions::DontThrow))
        fail("The handler of a {} event failed at t = {}: {}", Event::getCauseName(cause),
             state.getTime(), results.getMessage().c_str());
}

void System::beginJump(const State& state) const {
    for (const auto& subsystem : guts().subsystems_) subsystem->beginJumpImpl(state);
}

void System::endJump(State& state) const {
    for (const auto& subsystem : guts().subsystems_) subsystem->endJumpImpl(state);
}

void System::reportEvents(const State& state, Event::Cause cause,
                          const Array_<EventId>& ids) const {
    claim(state);
    guts().reportEventsImpl(state, cause, ids);
}

void System::calcEventTriggerInfo(const State& state, Array_<EventTriggerInfo>& infos) const {
    realize(state, Stage::Instance);
    infos.clear();
    guts().calcEventTriggerInfoImpl(state, infos);
    carom::detail::requireSize("The result of calcEventTriggerInfoImpl", infos.size(),
                               state.getNEventTriggers());
}

void System::calcTimeOfNextScheduledEvent(const State& state, Real& time, Array_<EventId>& ids,
                                          bool includeCurrentTime) const {
    realize(state, Stage::Time);
    time = Infinity;
    ids.clear();
    guts().calcTimeOfNextScheduledEventImpl(state, time, ids, includeCurrentTime);
}

void System::calcTimeOfNextScheduledReport(const State& state, Real& time, Array_<EventId>& ids,
                                           bool includeCurrentTime) const {
    realize(state, Stage::Time);
    time = Infinity;
    ids.clear();
    guts().calcTimeOfNextScheduledReportImpl(state, time, ids, includeCurrentTime);
}

/// Calls visit(subsystem, its ids in order) for those that have any. Causes that come without ids
/// go to every subsystem.
template <class Visit>
void System::Guts::forEachOwner(Event::Cause cause, const Array_<EventId>& ids, Visit visit) const {
    const bool isForAll = cause != Event::Cause::Triggered && cause != Event::Cause::Scheduled;
    ScratchIds own;
    for (const auto& subsystem : subsystems_) {
        own.clear();
        for (const EventId id : ids)
            if (id.isValid() && id < std::ssize(events_) && events_[id].owner == subsystem->index_)
                own.push_back(id);
        std::sort(own.begin(), own.end());
        if (isForAll || !own.empty()) visit(*subsystem, own);
    }
}

void System::Guts::handleEventsImpl(State& state, Event::Cause cause, const Array_<EventId>& ids,
                                    const HandleEventsOptions& options,
                                    HandleEventsResults& results) const {
    forEachOwner(cause, ids, [&](const Subsystem::Guts& subsystem, const Array_<EventId>& own) {
        const HandleEventsResults::Status worstSoFar = results.getExitStatus();
        subsystem.handleEventsImpl(state, cause, own, options, results);
        results.setExitStatus(std::max(worstSoFar, results.getExitStatus()));
    });
}

int System::Guts::reportEventsImpl(const State& state, Event::Cause cause,
                                   const Array_<EventId>& ids) const {
    forEachOwner(cause, ids, [&](const Subsystem::Guts& subsystem, const Array_<EventId>& own) {
        subsystem.reportEventsImpl(state, cause, own);
    });
    return 0;
}

int System::Guts::calcEventTriggerInfoImpl(const State& state,
                                           Array_<EventTriggerInfo>& infos) const {
    infos.resize(state.getNEventTriggers());
    const auto infoOf = [&](EventId id) -> EventTriggerInfo& {
        const auto& event = events_[id];
        return infos[state.getEventTriggerStartByStage(event.stage) +
                     state.getEventTriggerStartByStage(event.owner, event.stage) + event.trigger];
    };
    for (EventId id(0); id < std::ssize(events_); ++id)
        if (events_[id].trigger.isValid()) infoOf(id).setEventId(id);

    Array_<EventTriggerInfo> given;
    for (const auto& subsystem : subsystems_) {
        given.clear();
        subsystem->calcEventTriggerInfoImpl(state, given);
        for (const EventTriggerInfo& info : given) {
            const EventId id = info.getEventId();
            if (!id.isValid() || id >= std::ssize(events_) || !events_[id].trigger.isValid())
                fail("The subsystem \"{}\" describes event {}, which is not a triggered event. Use "
                     "the id from createTriggeredEvent.",
                     subsystem->getName().c_str(), int(id));
            infoOf(id) = info;
        }
    }
    return 0;
}

template <class Query>
int System::Guts::findEarliest(Real& time, Array_<EventId>& ids, Query query) const {
    ScratchIds own;
    for (const Subsystem::Guts* subsystem : schedulers_) {
        Real ownTime = Infinity;
        own.clear();
        query(*subsystem, ownTime, own);
        carom::detail::keepEarliest(time, ids, ownTime, own);
    }
    return 0;
}

int System::Guts::calcTimeOfNextScheduledEventImpl(const State& state, Real& time,
                                                   Array_<EventId>& ids,
                                                   bool includeCurrentTime) const {
    return findEarliest(
        time, ids, [&](const Subsystem::Guts& subsystem, Real& ownTime, Array_<EventId>& own) {
            subsystem.calcTimeOfNextScheduledEventImpl(state, ownTime, own, includeCurrentTime);
        });
}

int System::Guts::calcTimeOfNextScheduledReportImpl(const State& state, Real& time,
                                                    Array_<EventId>& ids,
                                                    bool includeCurrentTime) const {
    return findEarliest(
        time, ids, [&](const Subsystem::Guts& subsystem, Real& ownTime, Array_<EventId>& own) {
            subsystem.calcTimeOfNextScheduledReportImpl(state, ownTime, own, includeCurrentTime);
        });
}

} // namespace SimTK::inline carom_abi
