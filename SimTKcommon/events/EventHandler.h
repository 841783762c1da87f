// Handlers, which may change the State when an event occurs, and reporters, which only read it.
#pragma once

#include "SimTKcommon/events/Event.h"
#include "SimTKcommon/state/State.h"

namespace SimTK::inline carom_abi {

// A class overrides one form of handleEvent, which hides the other.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverloaded-virtual"
class EventHandler {
public:
    virtual ~EventHandler() = default;
    /// `accuracy` is the tolerance to which any constraints must be left satisfied.
    virtual void handleEvent(State& state, Real accuracy, bool& shouldTerminate) const;
    /// The form of 2008, which the one above calls unless it is overridden.
    virtual void handleEvent(State& state, Real accuracy, const Vector& yWeights,
                             const Vector& ooConstraintTols, Stage& lowestModified,
                             bool& shouldTerminate) const;
    /// Saves or restores its own members, if they change during a run. See carom::Archive.
    virtual void transfer(carom::Archive&) {}
};
#pragma GCC diagnostic pop

class EventReporter {
public:
    virtual ~EventReporter() = default;
    virtual void handleEvent(const State& state) const = 0;
    /// Saves or restores its own members, if they change during a run. See carom::Archive.
    virtual void transfer(carom::Archive&) {}
};

} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// When a triggered handler or reporter runs.
class Witness {
public:
    virtual ~Witness() = default;
    virtual Real getValue(const State& state) const = 0;
    EventTriggerInfo& getTriggerInfo() { return info_; }
    const EventTriggerInfo& getTriggerInfo() const { return info_; }
    Stage getRequiredStage() const { return stage_; }

protected:
    explicit Witness(Stage requiredStage);

private:
    Stage stage_;
    EventTriggerInfo info_;
};

/// When a scheduled handler or reporter runs.
class Schedule {
public:
    virtual ~Schedule() = default;
    /// The next time after that of the State, or Infinity. Earlier times are ignored.
    virtual Real getNextEventTime(const State& state, bool includeCurrentTime) const = 0;
};

Real requireEventInterval(Real interval);
Real nextMultiple(Real interval, Real time, bool includeCurrentTime);

/// Runs at the multiples of an interval, counted from time zero.
template <class Scheduled> class Periodic : public Scheduled {
public:
    Real getNextEventTime(const State& state, bool includeCurrentTime) const override {
        return nextMultiple(interval_, state.getTime(), includeCurrentTime);
    }
    Real getEventInterval() const { return interval_; }
    void setEventInterval(Real interval) { interval_ = requireEventInterval(interval); }

protected:
    explicit Periodic(Real interval) : interval_(requireEventInterval(interval)) {}

private:
    Real interval_;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

class TriggeredEventHandler : public EventHandler, public carom::detail::Witness {
public:
    explicit TriggeredEventHandler(Stage requiredStage) : Witness(requiredStage) {}
};

class TriggeredEventReporter : public EventReporter, public carom::detail::Witness {
public:
    explicit TriggeredEventReporter(Stage requiredStage) : Witness(requiredStage) {}
};

class ScheduledEventHandler : public EventHandler, public carom::detail::Schedule {};

class ScheduledEventReporter : public EventReporter, public carom::detail::Schedule {};

class PeriodicEventHandler : public carom::detail::Periodic<ScheduledEventHandler> {
public:
    explicit PeriodicEventHandler(Real interval) : Periodic(interval) {}
};

class PeriodicEventReporter : public carom::detail::Periodic<ScheduledEventReporter> {
public:
    explicit PeriodicEventReporter(Real interval) : Periodic(interval) {}
};

} // namespace SimTK::inline carom_abi
