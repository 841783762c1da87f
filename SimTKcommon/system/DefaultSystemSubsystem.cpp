#include "SimTKcommon/system/DefaultSystemSubsystem.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/events/RunObserver.h"
#include "SimTKcommon/system/System.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

namespace {

template <class Callback> struct Registered {
    std::unique_ptr<Callback> callback;
    EventId id{};
    EventTriggerByStageIndex trigger{};
};

template <class Callback> std::string nameOf(const Registered<Callback>& entry) {
    const Callback& callback = *entry.callback;
    return carom::detail::typeName(typeid(callback));
}

/// A witness is read at every step, so one that claims to need less than Time is read there.
template <class Callback> Stage stageOf(const Registered<Callback>& entry) {
    return std::max<Stage>(entry.callback->getRequiredStage(), Stage::Time);
}

/// The entries of one list have consecutive ids, so sorted ids give the order of addition.
template <class List, class Visit>
void forEachDue(const List& list, const Array_<EventId>& ids, Visit visit) {
    if (list.empty()) return;
    for (const EventId id : ids) {
        const int position = id - list.front().id;
        if (position >= 0 && position < std::ssize(list)) visit(list[position]);
    }
}

/// It is part of the schedule, whatever the callback's own transfer does.
template <class Periodic, class Callback>
void transferInterval(carom::Archive& archive, Callback* callback) {
    if constexpr (std::derived_from<Periodic, Callback>)
        if (auto* const periodic = dynamic_cast<Periodic*>(callback)) {
            Real interval = periodic->getEventInterval();
            archive(interval);
            periodic->setEventInterval(interval);
        }
}

class CallbackSubsystem final : public Subsystem::Guts {
public:
    CallbackSubsystem() : Guts("DefaultSystemSubsystem", "1") {}

    static CallbackSubsystem& of(const Subsystem& handle) {
        return const_cast<CallbackSubsystem&>(
            static_cast<const CallbackSubsystem&>(handle.getSubsystemGuts()));
    }

    template <class Callback> void add(Callback* callback) {
        if (!callback)
            carom::detail::failArgument(
                "An event handler or reporter is null. Pass one made with new.");
        std::get<std::vector<Registered<Callback>>>(lists_).push_back(
            {std::unique_ptr<Callback>(callback)});
        invalidateSubsystemTopologyCache();
    }

    std::string describe(EventId id) const {
        std::string name;
        const auto search = [&](const auto& list) {
            forEachDue(list, {id}, [&](const auto& entry) { name = nameOf(entry); });
        };
        std::apply([&](const auto&... list) { (search(list), ...); }, lists_);
        return name;
    }

    std::vector<std::pair<std::string, std::function<void(carom::Archive&)>>> keptVariables;

private:
    template <class Callback> auto& list() const {
        return std::get<std::vector<Registered<Callback>>>(lists_);
    }
    template <class Visit> void forEachWitness(Visit visit) const {
        for (auto& entry : list<TriggeredEventHandler>()) visit(entry);
        for (auto& entry : list<TriggeredEventReporter>()) visit(entry);
    }

    int realizeSubsystemTopologyImpl(State& state) const override {
        forEachWitness([&](auto& entry) {
            createTriggeredEvent(state, entry.id, entry.trigger, stageOf(entry));
        });
        for (auto& entry : list<ScheduledEventHandler>()) createScheduledEvent(state, entry.id);
        for (auto& entry : list<ScheduledEventReporter>()) createScheduledEvent(state, entry.id);
        return 0;
    }

    bool isRealizedLateImpl() const override { return true; }
    bool schedulesNothingImpl() const override {
        return list<ScheduledEventHandler>().empty() && list<ScheduledEventReporter>().empty();
    }
    bool isIdleAtImpl(Stage stage) const override {
        bool isIdle = true;
        forEachWitness([&](const auto& entry) { isIdle = isIdle && stageOf(entry) != stage; });
        return isIdle;
    }
    int evaluateWitnesses(const State& state, Stage stage) const {
        forEachWitness([&](const auto& entry) {
            if (stageOf(entry) == stage)
                updEventTriggersByStage(state, stage)[entry.trigger] =
                    entry.callback->getValue(state);
        });
        return 0;
    }
    int realizeSubsystemTimeImpl(const State& s) const override {
        return evaluateWitnesses(s, Stage::Time);
    }
    int realizeSubsystemPositionImpl(const State& s) const override {
        return evaluateWitnesses(s, Stage::Position);
    }
    int realizeSubsystemVelocityImpl(const State& s) const override {
        return evaluateWitnesses(s, Stage::Velocity);
    }
    int realizeSubsystemDynamicsImpl(const State& s) const override {
        return evaluateWitnesses(s, Stage::Dynamics);
    }
    int realizeSubsystemAccelerationImpl(const State& s) const override {
        return evaluateWitnesses(s, Stage::Acceleration);
    }
    int realizeSubsystemReportImpl(const State& s) const override {
        return evaluateWitnesses(s, Stage::Report);
    }

    void calcEventTriggerInfoImpl(const State&, Array_<EventTriggerInfo>& infos) const override {
        forEachWitness([&](const auto& entry) {
            infos.emplace_back(entry.callback->getTriggerInfo()).setEventId(entry.id);
        });
    }

    template <class Callback>
    void findNext(const State& state, Real& earliest, Array_<EventId>& ids,
                  bool includeCurrentTime) const {
        const Real now = state.getTime();
        for (const auto& entry : list<Callback>()) {
            const Real time = entry.callback->getNextEventTime(state, includeCurrentTime);
            if (isNaN(time))
                carom::detail::fail(
                    "{}::getNextEventTime returned NaN at t = {}. Return Infinity when "
                    "there are no more events.",
                    nameOf(entry), now);
            if (time > now || (includeCurrentTime && time == now))
                carom::detail::keepEarliest(earliest, ids, time, {&entry.id, &entry.id + 1});
        }
    }
    void calcTimeOfNextScheduledEventImpl(const State& state, Real& time, Array_<EventId>& ids,
                                          bool includeCurrentTime) const override {
        findNext<ScheduledEventHandler>(state, time, ids, includeCurrentTime);
    }
    void calcTimeOfNextScheduledReportImpl(const State& state, Real& time, Array_<EventId>& ids,
                                           bool includeCurrentTime) const override {
        findNext<ScheduledEventReporter>(state, time, ids, includeCurrentTime);
    }

    void handleEventsImpl(State& state, Event::Cause, const Array_<EventId>& ids,
                          const HandleEventsOptions& options,
                          HandleEventsResults& results) const override {
        // Each callback can read what the first could, whatever those before it have changed.
        const auto prepare = [&, entryStage = std::min<Stage>(state.getSystemStage(),
                                                              Stage::Velocity)](Stage needed) {
            getSystem().realizeModel(state);
            getSystem().realize(state, std::max(entryStage, needed));
        };
        const auto handle = [&](const EventHandler& handler) {
            bool shouldTerminate = false;
            handler.handleEvent(state, options.getAccuracy(), shouldTerminate);
            if (shouldTerminate) results.setExitStatus(HandleEventsResults::ShouldTerminate);
        };
        forEachDue(list<TriggeredEventHandler>(), ids, [&](const auto& entry) {
            prepare(stageOf(entry));
            handle(*entry.callback);
        });
        forEachDue(list<TriggeredEventReporter>(), ids, [&](const auto& entry) {
            if (carom::detail::RunObserver::isRehearsing) return;
            prepare(stageOf(entry));
            entry.callback->handleEvent(state);
        });
        forEachDue(list<ScheduledEventHandler>(), ids, [&](const auto& entry) {
            prepare(Stage::Model);
            handle(*entry.callback);
        });
    }

    void reportEventsImpl(const State& state, Event::Cause,
                          const Array_<EventId>& ids) const override {
        forEachDue(list<ScheduledEventReporter>(), ids,
                   [&](const auto& entry) { entry.callback->handleEvent(state); });
    }

    void transferImpl(carom::Archive& archive) const override {
        const auto transferAll = [&](const char* kind, const auto& entries) {
            archive.requireSame(fmt::format("the number of {}s", kind),
                                std::to_string(entries.size()));
            for (int i = 0; const auto& entry : entries)
                archive.section(fmt::format("{} {} (a {})", kind, i++, nameOf(entry)), [&] {
                    transferInterval<PeriodicEventHandler>(archive, entry.callback.get());
                    transferInterval<PeriodicEventReporter>(archive, entry.callback.get());
                    entry.callback->transfer(archive);
                });
        };
        transferAll("triggered handler", list<TriggeredEventHandler>());
        transferAll("triggered reporter", list<TriggeredEventReporter>());
        transferAll("scheduled handler", list<ScheduledEventHandler>());
        transferAll("scheduled reporter", list<ScheduledEventReporter>());
        archive.requireSame("the number of kept variables", std::to_string(keptVariables.size()));
        for (const auto& kept : keptVariables)
            archive.section(fmt::format("the variable \"{}\"", kept.first),
                            [&] { kept.second(archive); });
    }

    // Their ids are written by realizeTopology(), and only read afterwards.
    mutable std::tuple<std::vector<Registered<TriggeredEventHandler>>,
                       std::vector<Registered<TriggeredEventReporter>>,
                       std::vector<Registered<ScheduledEventHandler>>,
                       std::vector<Registered<ScheduledEventReporter>>>
        lists_;
};

} // namespace

DefaultSystemSubsystem::DefaultSystemSubsystem(System& system) {
    adoptSubsystemGuts(std::make_unique<CallbackSubsystem>());
    system.adoptSubsystem(*this);
}

void DefaultSystemSubsystem::addEventHandler(ScheduledEventHandler* handler) {
    CallbackSubsystem::of(*this).add(handler);
}
void DefaultSystemSubsystem::addEventHandler(TriggeredEventHandler* handler) {
    CallbackSubsystem::of(*this).add(handler);
}
void DefaultSystemSubsystem::addEventReporter(ScheduledEventReporter* reporter) const {
    CallbackSubsystem::of(*this).add(reporter);
}
void DefaultSystemSubsystem::addEventReporter(TriggeredEventReporter* reporter) const {
    CallbackSubsystem::of(*this).add(reporter);
}
void DefaultSystemSubsystem::addToCheckpoints(const std::string& name,
                                              std::function<void(carom::Archive&)> transfer) {
    CallbackSubsystem::of(*this).keptVariables.emplace_back(name, std::move(transfer));
}
std::string DefaultSystemSubsystem::describeEvent(EventId id) const {
    return CallbackSubsystem::of(*this).describe(id);
}

} // namespace SimTK::inline carom_abi
