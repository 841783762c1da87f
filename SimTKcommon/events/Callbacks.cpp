#include "SimTKcommon/events/Callbacks.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom {

namespace {

template <class Base> class When : public Base {
public:
    explicit When(Trigger trigger) : Base(trigger.stage), witness_(std::move(trigger.witness)) {
        if (!witness_) detail::failArgument("The witness of a Trigger is empty. Pass a function.");
        this->getTriggerInfo()
            .setTriggerOnRisingSignTransition((trigger.direction & Event::Rising) != 0)
            .setTriggerOnFallingSignTransition((trigger.direction & Event::Falling) != 0);
    }
    Real getValue(const State& state) const override { return witness_(state); }

private:
    std::function<Real(const State&)> witness_;
};

template <class Base> class At : public Base {
public:
    explicit At(Real time) : time_(detail::requireFinite("The time of a scheduled event", time)) {}
    Real getNextEventTime(const State&, bool) const override { return time_; }

private:
    Real time_;
};

template <class Timing> class LambdaHandler final : public Timing {
public:
    template <class Argument>
    LambdaHandler(Argument when, Action action)
        : Timing(std::move(when)), action_(std::move(action)) {}
    void handleEvent(State& state, Real, bool& shouldTerminate) const override {
        shouldTerminate = action_(state) == Then::Stop;
    }
    void transfer(Archive& archive) override {
        if (action_.isMutable())
            archive.refuse("its function is mutable, and hides what it changes. Have it refer to a "
                           "variable outside it, and pass that to keepInCheckpoints.");
    }

private:
    Action action_;
};

template <class Timing> class LambdaReporter final : public Timing {
public:
    template <class Argument>
    LambdaReporter(Argument when, Observer observer)
        : Timing(std::move(when)), observer_(std::move(observer)) {
        if (!observer_)
            detail::failArgument("The function of a reporter is empty. Pass a function.");
    }
    void handleEvent(const State& state) const override { observer_(state); }

private:
    Observer observer_;
};

} // namespace

void handleWhen(System& system, Trigger trigger, Action action) {
    system.addEventHandler(
        new LambdaHandler<When<TriggeredEventHandler>>(std::move(trigger), std::move(action)));
}

void handleEvery(System& system, Real interval, Action action) {
    system.addEventHandler(new LambdaHandler<PeriodicEventHandler>(interval, std::move(action)));
}

void handleAt(System& system, Real time, Action action) {
    system.addEventHandler(new LambdaHandler<At<ScheduledEventHandler>>(time, std::move(action)));
}

void stopWhen(System& system, Trigger trigger) {
    handleWhen(system, std::move(trigger), [](State&) { return Then::Stop; });
}

void reportWhen(System& system, Trigger trigger, Observer observer) {
    system.addEventReporter(
        new LambdaReporter<When<TriggeredEventReporter>>(std::move(trigger), std::move(observer)));
}

void reportEvery(System& system, Real interval, Observer observer) {
    system.addEventReporter(
        new LambdaReporter<PeriodicEventReporter>(interval, std::move(observer)));
}

void reportAt(System& system, Real time, Observer observer) {
    system.addEventReporter(
        new LambdaReporter<At<ScheduledEventReporter>>(time, std::move(observer)));
}

} // namespace carom
