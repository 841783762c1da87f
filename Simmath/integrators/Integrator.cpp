#include "Simmath/integrators/Integrator.h"

#include "SimTKcommon/checkpoints/detail/TransferEnum.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/integrators/StepCheck.h"
#include "Simmath/integrators/detail/AdaptiveTrajectory.h"
#include "Simmath/integrators/detail/GridTrajectory.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

using carom::detail::fail;
using carom::detail::failArgument;
using carom::detail::requireNonNegative;
using carom::detail::requirePositive;

Integrator::Integrator(const System& system, std::unique_ptr<carom::IntegrationMethod> method)
    : systemLifetime_(system.getLifetime()), method_(std::move(method)) {
    if (!method_)
        failArgument("An Integrator's method is null. Pass one made with std::make_unique.");
    if (!system.hasGuts()) carom::detail::failEmptyHandle("System");
    using namespace carom::detail;
    if (isImpulsive()) trajectory_ = std::make_unique<GridTrajectory>(system, settings_, *method_);
    else trajectory_ = std::make_unique<AdaptiveTrajectory>(system, settings_, *method_);
}

Integrator::~Integrator() = default;

const System& Integrator::requireSystem() const {
    if (systemLifetime_.expired())
        fail("The integrator's System has been destroyed. Keep a System alive for as long as it is "
             "stepped.");
    return trajectory_->ode().system();
}

void Integrator::initialize(const State& state) {
    requireSystem().requireUsable(state);
    if (settings_.minimumStep > settings_.maximumStep)
        failArgument("The minimum step size {} is above the maximum {}. Lower it.",
                     settings_.minimumStep, settings_.maximumStep);
    if (settings_.finalTime < state.getTime())
        failArgument("The final time {} is earlier than the initial time {}. Raise it.",
                     settings_.finalTime, state.getTime());
    isInitialized_ = isInterpolated_ = hasUnreturnedEvent_ = hasUnreturnedStep_ = false;
    terminationReason_ = InvalidTerminationReason;
    ending_ = Ending::Report;
    trajectory_->start(state);
    isInitialized_ = startsInterval_ = true;
}

void Integrator::reinitialize(Stage lowestModified, bool shouldTerminate) {
    const System& system = requireSystem();
    isInterpolated_ = false;
    if (shouldTerminate) terminationReason_ = EventHandlerRequestedTermination;
    if (lowestModified < Stage::Report) {
        startsInterval_ = true;
        trajectory_->markDiscontinuity();
    }
    system.realizeModel(updAdvancedState());
    system.realize(getAdvancedState(), Stage::Velocity);
}

void Integrator::runAndTakeBack(const std::function<void()>& run) {
    const State start = getState();
    const carom::detail::StepSize stepSize = trajectory_->stepSize();
    const auto goBack = [&, reason = terminationReason_, ending = ending_] {
        trajectory_->rewind(start, stepSize);
        isInterpolated_ = hasUnreturnedEvent_ = hasUnreturnedStep_ = false;
        terminationReason_ = reason;
        ending_ = ending;
    };
    goBack(); // So that every run from here takes the same steps.
    try {
        run();
    } catch (...) {
        goBack();
        throw;
    }
    goBack();
}

void Integrator::requireCanStepTo(Real time) const {
    requireSystem();
    if (!isInitialized_) fail("The integrator has no State to step. Call initialize() first.");
    if (isNaN(time))
        failArgument("stepTo was given the time NaN at t = {}. Give a number.", getTime());
    if (time < getTime() && !carom::detail::isSameTime(time, getTime()))
        failArgument(
            "stepTo was given the time {}, which is earlier than the present t = {}. To go back, "
            "call initialize() with a saved State.",
            time, getTime());
}

Integrator::SuccessfulStepStatus Integrator::advance(Real reportTime, Real scheduledTime,
                                                     Real stopTime) {
    // A TimeStepper has checked the time at which it stops.
    if (stopTime == Infinity) {
        requireCanStepTo(reportTime);
        requireCanStepTo(scheduledTime);
    }
    if (isSimulationOver())
        fail("The simulation ended at t = {} ({}). Call initialize() to start another.", getTime(),
             getTerminationReasonString(terminationReason_).c_str());
    if (std::exchange(startsInterval_, false)) return StartOfContinuousInterval;

    reportTime = std::max(reportTime, getTime());
    Real limit = std::min({scheduledTime, stopTime, settings_.finalTime});
    if (!settings_.allowInterpolation || isImpulsive()) limit = std::min(limit, reportTime);
    limit = std::max(limit, getTime());
    if (limit < getAdvancedTime()) { // The last step was taken before this limit was known.
        hasUnreturnedEvent_ = false;
        trajectory_->takeBackTo(limit);
    }

    for (int steps = 0;; ++steps) {
        const Real advancedTime = getAdvancedTime();
        if (reportTime < advancedTime) return interpolateAt(reportTime, ReachedReportTime);
        if (std::exchange(hasUnreturnedEvent_, false))
            return interpolateAt(
                std::max(getEventWindow()[0], isInterpolated_ ? getTime() : -Infinity),
                ReachedEventTrigger);

        isInterpolated_ = false;
        const bool isStepNews = std::exchange(hasUnreturnedStep_, false);
        if (advancedTime >= settings_.finalTime) return finish(scheduledTime <= advancedTime);
        if (reportTime == advancedTime) return ReachedReportTime;
        if (scheduledTime <= advancedTime) return ReachedScheduledEvent;
        if (isStepNews &&
            (settings_.returnEveryStep || trajectory_->ode().system().hasTimeAdvancedEvents()))
            return TimeHasAdvanced;
        if (settings_.internalStepLimit > 0 && steps >= settings_.internalStepLimit)
            return ReachedStepLimit;

        carom::StepCheck::callAll();
        if (beforeEachStep_) beforeEachStep_();
        hasUnreturnedEvent_ = trajectory_->takeStep(limit);
        hasUnreturnedStep_ = !hasUnreturnedEvent_;
    }
}

Integrator::SuccessfulStepStatus Integrator::interpolateAt(Real time, SuccessfulStepStatus status) {
    isInterpolated_ = false;
    trajectory_->interpolate(time, Stage::Velocity);
    isInterpolated_ = true;
    return status;
}

Integrator::SuccessfulStepStatus Integrator::finish(bool isScheduledEventDue) {
    if (ending_ == Ending::Report) {
        ending_ = Ending::ScheduledEvent;
        return ReachedReportTime;
    }
    if (std::exchange(ending_, Ending::End) == Ending::ScheduledEvent && isScheduledEventDue)
        return ReachedScheduledEvent;
    terminationReason_ = ReachedFinalTime;
    return EndOfSimulation;
}

void Integrator::transfer(carom::Archive& archive) {
    if (archive.isRestoring()) isInitialized_ = isInterpolated_ = false;
    bool isInterpolated = isInterpolated_;
    archive(settings_);
    carom::detail::transferEnum(archive, terminationReason_, InvalidTerminationReason,
                                EventHandlerRequestedTermination);
    archive(ending_, isInterpolated, startsInterval_, hasUnreturnedEvent_, hasUnreturnedStep_);
    trajectory_->transfer(archive);
    if (isInterpolated) trajectory_->transferInterpolated(archive);
    isInterpolated_ = isInterpolated;
    isInitialized_ = true;
}

const State& Integrator::getState() const {
    return isInterpolated_ ? trajectory_->interpolated() : getAdvancedState();
}
const State& Integrator::getAdvancedState() const { return trajectory_->ode().state(); }
State& Integrator::updAdvancedState() { return trajectory_->ode().state(); }

Vec2 Integrator::getEventWindow() const { return trajectory_->crossing().window; }
const Array_<EventId>& Integrator::getTriggeredEvents() const {
    return trajectory_->crossing().ids;
}
const Array_<Real>& Integrator::getEstimatedEventTimes() const {
    return trajectory_->crossing().times;
}
const Array_<Event::Trigger>& Integrator::getEventTransitionsSeen() const {
    return trajectory_->crossing().transitions;
}

void Integrator::setAccuracy(Real accuracy) {
    if (!(accuracy > 0 && accuracy <= 1))
        failArgument("The accuracy is {}. Give a number above 0 and at most 1, such as 1e-6.",
                     carom::detail::Shown{accuracy});
    settings_.accuracy = accuracy;
}

void Integrator::setConstraintTolerance(Real tolerance) {
    settings_.constraintTolerance = requirePositive("The constraint tolerance", tolerance);
}

void Integrator::setFinalTime(Real time) {
    if (isNaN(time)) failArgument("The final time is NaN. Give a number, or Infinity for none.");
    settings_.finalTime = time == -1 ? Infinity : time;
    ending_ = Ending::Report;
}

void Integrator::setInitialStepSize(Real size) {
    settings_.initialStep = size == -1 ? 0 : requirePositive("The initial step size", size);
}

void Integrator::setMinimumStepSize(Real size) {
    settings_.minimumStep = size == -1 ? 0 : requireNonNegative("The minimum step size", size);
}

void Integrator::setMaximumStepSize(Real size) {
    settings_.maximumStep = size == -1 ? Infinity : requirePositive("The maximum step size", size);
}

void Integrator::setFixedStepSize(Real size) {
    if (size != -1) requirePositive("The fixed step size", size);
    setMinimumStepSize(size);
    setMaximumStepSize(size);
    setInitialStepSize(size);
}

void Integrator::setMinimumEventInterval(Real interval) {
    settings_.minimumEventInterval = requireNonNegative("The minimum event interval", interval);
}

const carom::IntegratorStatistics& Integrator::getStatistics() const {
    return trajectory_->ode().statistics();
}
void Integrator::resetAllStatistics() { trajectory_->ode().statistics() = {}; }
Real Integrator::getActualInitialStepSizeTaken() const { return trajectory_->stepSize().first(); }
Real Integrator::getPreviousStepSizeTaken() const { return trajectory_->stepSize().previous(); }
Real Integrator::getPredictedNextStepSize() const { return trajectory_->stepSize().next(); }

String Integrator::getSuccessfulStepStatusString(SuccessfulStepStatus status) {
    constexpr std::array names{"InvalidSuccessfulStepStatus",
                               "ReachedReportTime",
                               "ReachedEventTrigger",
                               "ReachedScheduledEvent",
                               "TimeHasAdvanced",
                               "ReachedStepLimit",
                               "EndOfSimulation",
                               "StartOfContinuousInterval"};
    return names.at(std::max<int>(status, 0));
}

String Integrator::getTerminationReasonString(TerminationReason reason) {
    constexpr std::array names{"InvalidTerminationReason", "ReachedFinalTime",
                               "AnUnrecoverableErrorOccurred", "EventHandlerRequestedTermination"};
    return names.at(std::max<int>(reason, 0));
}

} // namespace SimTK::inline carom_abi
