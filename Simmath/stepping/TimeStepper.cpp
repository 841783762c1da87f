#include "Simmath/stepping/TimeStepper.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/events/RunObserver.h"
#include "SimTKcommon/utilities/ProgressBar.h"
#include "SimTKcommon/utilities/Timing.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

using carom::detail::fail;
using carom::detail::isSameTime;

TimeStepper::TimeStepper(const System& system) : system_(&system) {}
TimeStepper::TimeStepper(const System& system, Integrator& integrator)
    : system_(&system), integrator_(&integrator) {}
CAROM_DEFINE_COPYING(TimeStepper);

Integrator& TimeStepper::integrator() const {
    if (!integrator_) fail("The TimeStepper has no integrator. Call setIntegrator() first.");
    return *integrator_;
}

void TimeStepper::requireOwnIntegrator() const {
    if (&integrator().requireSystem() != system_)
        carom::detail::failArgument(
            "The TimeStepper and its integrator have different Systems. Give both the same one.");
}

void TimeStepper::requireInitialized() const {
    if (!isInitialized_)
        fail("The TimeStepper is new, or a handler has thrown. Call its initialize() first.");
}

void TimeStepper::initialize(const State& state) {
    requireOwnIntegrator();
    isInitialized_ = false;
    origin_ = 0;
    nextSave_ = Infinity;
    integrator().initialize(state);
    reports_.markDone(-Infinity);
    events_.markDone(-Infinity);
    isInitialized_ = true;
}

void TimeStepper::showProgressUntil(Real endTime) {
    requireInitialized();
    progress_ = {std::make_shared<carom::ProgressBar>(), getTime(), endTime};
}

void TimeStepper::beforeStep() {
    const auto& [bar, start, end] = progress_;
    if (bar && bar->isDue())
        bar->draw((getTime() - start) / (end - start),
                  fmt::format("t = {:.4g} of {:g}", getTime(), end));
    if (nextSave_ < Infinity && realTime() >= nextSave_) {
        writeCheckpoint(checkpoints_.path);
        nextSave_ = realTime() + checkpoints_.interval;
    }
}

/// Lives for one call of stepTo.
class TimeStepper::Stepping {
public:
    explicit Stepping(TimeStepper& stepper)
        : stepper_(stepper), hasChores_(stepper.progress_.bar || stepper.nextSave_ < Infinity) {
        stepper.isStepping_ = true;
        if (hasChores_) stepper.integrator_->beforeEachStep_ = [&stepper] { stepper.beforeStep(); };
    }
    Stepping(const Stepping&) = delete;
    Stepping& operator=(const Stepping&) = delete;
    ~Stepping() {
        stepper_.isStepping_ = false;
        if (hasChores_) stepper_.integrator_->beforeEachStep_ = nullptr;
    }

private:
    TimeStepper& stepper_;
    bool hasChores_;
};

Integrator::SuccessfulStepStatus TimeStepper::stepTo(Real time) {
    integrator().requireCanStepTo(time);
    requireInitialized();
    const Stepping stepping(*this);
    try {
        const auto status = run(std::max(time, getTime()));
        if (progress_.bar && (getTime() >= progress_.end || integrator_->isSimulationOver()))
            progress_ = {};
        return status;
    } catch (const std::exception& error) {
        deferredSaves_.clear();
        if (progress_.bar) progress_.bar->erase();
        if (getState().getSystemStage() > Stage::Empty)
            carom::detail::RunObserver::announceFailure(*system_, getTime(), error.what());
        throw;
    }
}

State TimeStepper::rehearse(Real time) {
    using carom::detail::RunObserver;
    integrator().requireCanStepTo(time);
    requireInitialized();
    TimeStepper understudy(*system_, *integrator_);
    understudy.reports_ = reports_;
    understudy.events_ = events_;
    State reached;
    integrator_->runAndTakeBack([&] {
        const bool wasRehearsing = std::exchange(RunObserver::isRehearsing, true);
        try {
            understudy.run(std::max(time, getTime()));
        } catch (...) {
            RunObserver::isRehearsing = wasRehearsing;
            throw;
        }
        RunObserver::isRehearsing = wasRehearsing;
        reached = getState();
    });
    return reached;
}

Integrator::SuccessfulStepStatus TimeStepper::run(Real target) {
    while (!integrator_->isSimulationOver()) {
        updateSchedule(std::min(target, integrator_->settings_.finalTime));
        const Real reportTime = std::min(reports_.time, target);
        const Real eventTime = events_.time < target ? events_.time : Infinity;
        const auto status = integrator_->advance(reportTime, eventTime, target);
        switch (status) {
        case Integrator::ReachedReportTime:
            if (getTime() >= reportTime &&
                (reports_.time <= target || isSameTime(reports_.time, target)))
                report();
            break;
        case Integrator::ReachedScheduledEvent:
            if (!events_.isRepeat()) handle(Event::Cause::Scheduled, events_.ids);
            events_.markDone(eventTime);
            break;
        case Integrator::ReachedEventTrigger:
            handle(Event::Cause::Triggered, integrator_->getTriggeredEvents());
            break;
        case Integrator::TimeHasAdvanced:
            if (system_->hasTimeAdvancedEvents()) handle(Event::Cause::TimeAdvanced, {});
            break;
        default: break;
        }
        if (integrator_->isSimulationOver()) handle(Event::Cause::Termination, {});
        if (!deferredSaves_.empty())
            for (const std::string& path : std::exchange(deferredSaves_, {})) writeCheckpoint(path);
        if (returnsAllStates_ || (status == Integrator::ReachedReportTime && getTime() >= target))
            return status;
    }
    return Integrator::EndOfSimulation;
}

// The System is asked afresh each time, because anything may change a schedule. What is already
// due is kept: its time may have been moved by a rounding error, to join something else.
void TimeStepper::updateSchedule(Real target) {
    const State& state = getState();
    if (!system_->maySchedule()) {
        system_->realize(state, Stage::Time); // This checks that the State is still the System's.
        return;
    }
    const Real now = state.getTime();
    for (Due* due : {&reports_, &events_}) // The integrator may have been initialized by itself.
        if (now < due->lastTime) due->markDone(-Infinity);
    if (reports_.time > now)
        system_->calcTimeOfNextScheduledReport(state, reports_.time, reports_.ids,
                                               reports_.lastTime < now);
    if (events_.time > now)
        system_->calcTimeOfNextScheduledEvent(state, events_.time, events_.ids,
                                              events_.lastTime < now);
    if (isSameTime(reports_.time, events_.time))
        reports_.time = events_.time = std::max(reports_.time, events_.time);
    if (isSameTime(reports_.time, target) && reports_.time > target) reports_.time = target;
    // A handler may have moved the time itself.
    reports_.time = std::max(reports_.time, now);
    events_.time = std::max(events_.time, now);
}

void TimeStepper::report() {
    if (!reports_.isRepeat() && !carom::detail::RunObserver::isRehearsing)
        system_->reportEvents(getState(), Event::Cause::Scheduled, reports_.ids);
    reports_.markDone(getTime());
}

void TimeStepper::handle(Event::Cause cause, const Array_<EventId>& ids) {
    HandleEventsOptions options(integrator_->getConstraintToleranceInUse());
    if (integrator_->isInfinityNormInUse()) options.setOption(HandleEventsOptions::UseInfinityNorm);
    HandleEventsResults results;

    isInitialized_ = false; // A handler that throws may leave its work half done.
    system_->handleEvents(integrator_->updAdvancedState(), cause, ids, options, results);
    const bool shouldTerminate = results.getExitStatus() == HandleEventsResults::ShouldTerminate;
    integrator_->reinitialize(results.getLowestModifiedStage(),
                              shouldTerminate && !integrator_->isSimulationOver());
    isInitialized_ = true;
}

} // namespace SimTK::inline carom_abi
