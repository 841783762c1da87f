// The vocabulary of events.
#pragma once

#include "SimTKcommon/state/Stage.h"
#include "SimTKcommon/values/Array.h"
#include "SimTKcommon/values/Index.h"
#include "SimTKcommon/values/Scalar.h"

namespace SimTK::inline carom_abi {

SimTK_DEFINE_UNIQUE_INDEX_TYPE(EventId);

class Event {
public:
    class Cause {
    public:
        enum Num {
            Invalid = -1,
            Initialization = 1,
            Triggered,
            Scheduled,
            TimeAdvanced,
            Signaled,
            Termination
        };
        constexpr Cause(Num value = Invalid) : value_(value) {}
        constexpr operator Num() const { return value_; }
        bool isValid() const { return value_ != Invalid; }

    private:
        Num value_;
    };

    enum Trigger {
        NoEventTrigger = 0,
        PositiveToNegative = 1,
        NegativeToPositive = 2,
        AnySignChange = 3,
        Falling = PositiveToNegative,
        Rising = NegativeToPositive
    };

    static const char* getCauseName(Cause cause) {
        constexpr const char* names[] = {"Initialization", "Triggered", "Scheduled",
                                         "TimeAdvanced",   "Signaled",  "Termination"};
        return cause.isValid() ? names[cause - 1] : "Invalid";
    }
    static std::string eventTriggerString(Trigger trigger) {
        constexpr const char* names[] = {"NoEventTrigger", "PositiveToNegative",
                                         "NegativeToPositive", "AnySignChange"};
        return names[trigger];
    }
    /// Arriving at zero is a transition; leaving it is not. The arguments are signs.
    static Trigger classifyTransition(int before, int after) {
        if (before == after || before == 0) return NoEventTrigger;
        return before > 0 ? PositiveToNegative : NegativeToPositive;
    }
    static Trigger maskTransition(Trigger transition, Trigger mask) {
        return Trigger(transition & mask);
    }
};

/// Which sign changes of a witness function trigger its event, and how finely it is located.
class EventTriggerInfo {
public:
    EventTriggerInfo() = default;
    explicit EventTriggerInfo(EventId id) : id_(id) {}

    EventTriggerInfo& setEventId(EventId id) {
        id_ = id;
        return *this;
    }
    EventTriggerInfo& setTriggerOnRisingSignTransition(bool on) {
        rising_ = on;
        return *this;
    }
    EventTriggerInfo& setTriggerOnFallingSignTransition(bool on) {
        falling_ = on;
        return *this;
    }
    /// The widest window, in units of the accuracy times the System's time scale.
    EventTriggerInfo& setRequiredLocalizationTimeWindow(Real window) {
        window_ = carom::detail::requirePositive("An event's localization window", window);
        return *this;
    }
    /// Says that the handler itself ends a run of ever faster events, which is then no error.
    EventTriggerInfo& setMayAccumulate(bool may) {
        mayAccumulate_ = may;
        return *this;
    }

    EventId getEventId() const { return id_; }
    bool mayAccumulate() const { return mayAccumulate_; }
    bool shouldTriggerOnRisingSignTransition() const { return rising_; }
    bool shouldTriggerOnFallingSignTransition() const { return falling_; }
    Real getRequiredLocalizationTimeWindow() const { return window_; }
    Event::Trigger calcTransitionMask() const {
        return Event::Trigger((rising_ ? Event::Rising : 0) | (falling_ ? Event::Falling : 0));
    }

private:
    EventId id_;
    bool rising_ = true;
    bool falling_ = true;
    bool mayAccumulate_ = false;
    Real window_ = 0.1;
};

class HandleEventsOptions {
public:
    enum Option { None = 0, DontThrow = 1, UseInfinityNorm = 2 };

    HandleEventsOptions() = default;
    explicit HandleEventsOptions(Real accuracy) { setAccuracy(accuracy); }
    explicit HandleEventsOptions(Option option) : options_(option) {}

    HandleEventsOptions& clear() { return *this = {}; }
    HandleEventsOptions& setAccuracy(Real accuracy) {
        accuracy_ = accuracy > 0 ? accuracy : getDefaultAccuracy();
        return *this;
    }
    HandleEventsOptions& setOption(Option option) {
        options_ |= option;
        return *this;
    }
    HandleEventsOptions& clearOption(Option option) {
        options_ &= ~option;
        return *this;
    }
    Real getAccuracy() const { return accuracy_; }
    bool isOptionSet(Option option) const { return (options_ & option) != 0; }
    static constexpr Real getDefaultAccuracy() { return 1e-4; }

private:
    Real accuracy_ = getDefaultAccuracy();
    int options_ = None;
};

class HandleEventsResults {
public:
    enum Status { Invalid = -1, Succeeded, ShouldTerminate, Failed };

    HandleEventsResults& clear() { return *this = {}; }
    HandleEventsResults& setExitStatus(Status status) {
        status_ = status;
        return *this;
    }
    HandleEventsResults& setAnyChangeMade(bool changed) {
        changed_ = changed;
        return *this;
    }
    HandleEventsResults& setLowestModifiedStage(Stage stage) {
        lowestModified_ = stage;
        return *this;
    }
    HandleEventsResults& setMessage(const String& message) {
        message_ = message;
        return *this;
    }

    bool isValid() const { return status_ != Invalid; }
    Status getExitStatus() const { return status_; }
    bool getAnyChangeMade() const { return changed_; }
    Stage getLowestModifiedStage() const { return lowestModified_; }
    const String& getMessage() const { return message_; }

private:
    Status status_ = Invalid;
    bool changed_ = false;
    Stage lowestModified_ = Stage::Infinity;
    String message_;
};

} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// Are two times equal up to rounding, as 3 * 0.1 and 0.3 are?
inline bool isSameTime(Real a, Real b) {
    return a == b || std::abs(a - b) <= 2 * Eps * std::fmin(std::abs(a), std::abs(b));
}

/// Gathers the events that are due first. Times equal up to rounding are merged, at the latest of
/// them, so that none of the events is handled before its time.
inline void keepEarliest(Real& earliest, Array_<EventId>& ids, Real time,
                         ArrayViewConst_<EventId> more) {
    if (time == Infinity) return;
    if (isSameTime(time, earliest)) {
        earliest = std::fmax(time, earliest);
    } else if (time < earliest) {
        earliest = time;
        ids.clear();
    } else {
        return;
    }
    for (const EventId id : more) ids.push_back(id);
}

} // namespace carom::detail
