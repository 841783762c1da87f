// Advances a State through time, and stops at reports and events.
#pragma once

#include "SimTKcommon/utilities/detail/Owned.h"
#include "Simmath/integrators/IntegrationMethod.h"

namespace carom::detail {
class Trajectory;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// An integrator finds events but does not handle them; a TimeStepper does. After an error from a
/// step it holds its last accepted State.
class Integrator {
public:
    enum SuccessfulStepStatus {
        InvalidSuccessfulStepStatus = -1,
        ReachedReportTime = 1,
        ReachedEventTrigger, ///< getState() is just before the crossing, the advanced State just
                             ///< after.
        ReachedScheduledEvent,
        TimeHasAdvanced,
        ReachedStepLimit,
        EndOfSimulation,
        StartOfContinuousInterval, ///< Returned without advancing, after initialize or a change.
    };
    enum TerminationReason {
        InvalidTerminationReason = -1,
        ReachedFinalTime = 1,
        AnUnrecoverableErrorOccurred,
        EventHandlerRequestedTermination,
    };
    static String getSuccessfulStepStatusString(SuccessfulStepStatus status);
    static String getTerminationReasonString(TerminationReason reason);

    Integrator(const System& system, std::unique_ptr<carom::IntegrationMethod> method);
    Integrator(const Integrator&) = delete;
    Integrator& operator=(const Integrator&) = delete;
    virtual ~Integrator();

    /// Copies the State, and moves the copy onto the constraints.
    void initialize(const State& state);
    /// Call this after changing the advanced State, with the lowest stage changed.
    void reinitialize(Stage lowestModified, bool shouldTerminate);
    /// Steps may pass the report time, and the State there is then interpolated. They never pass
    /// the scheduled event or the final time.
    SuccessfulStepStatus stepTo(Real reportTime, Real scheduledEventTime = Infinity) {
        return advance(reportTime, scheduledEventTime, Infinity);
    }
    SuccessfulStepStatus stepBy(Real interval, Real scheduledEventTime = Infinity) {
        return stepTo(getTime() + interval, scheduledEventTime);
    }

    /// Realized through Velocity at least. Empty before initialize().
    const State& getState() const;
    Real getTime() const { return getState().getTime(); }
    bool isStateInterpolated() const { return isInterpolated_; }
    const State& getAdvancedState() const;
    State& updAdvancedState();
    Real getAdvancedTime() const { return getAdvancedState().getTime(); }
    bool isSimulationOver() const { return terminationReason_ != InvalidTerminationReason; }
    TerminationReason getTerminationReason() const { return terminationReason_; }

    // What stepTo found when it last returned ReachedEventTrigger.
    Vec2 getEventWindow() const;
    const Array_<EventId>& getTriggeredEvents() const;
    const Array_<Real>& getEstimatedEventTimes() const;
    const Array_<Event::Trigger>& getEventTransitionsSeen() const;

    // Settings. As in Simbody, -1 restores the default of a step size or of the final time.
    void setAccuracy(Real accuracy);
    void setConstraintTolerance(Real tolerance);
    void setFinalTime(Real time);
    void setInitialStepSize(Real size);
    /// A step of this size is accepted whatever its error.
    void setMinimumStepSize(Real size);
    void setMaximumStepSize(Real size);
    void setFixedStepSize(Real size);
    void setInternalStepLimit(int steps) { settings_.internalStepLimit = steps; }
    void setAllowInterpolation(bool allow) { settings_.allowInterpolation = allow; }
    void setReturnEveryInternalStep(bool every) { settings_.returnEveryStep = every; }
    void setUseInfinityNorm(bool use) { settings_.useInfinityNorm = use; }
    void setProjectEveryStep(bool every) { settings_.projectEveryStep = every; }
    void setProjectInterpolatedStates(bool project) {
        settings_.projectInterpolatedStates = project;
    }
    void setForceFullNewton(bool force) { settings_.forceFullNewton = force; }
    /// Events that follow each other ever faster are an error below this interval. 0 allows them.
    void setMinimumEventInterval(Real interval);
    /// This many steps in a row that have collapsed to almost nothing are an error. 0 allows them.
    void setCollapsedStepLimit(int steps) { settings_.collapsedStepLimit = steps; }
    Real getAccuracyInUse() const { return settings_.accuracy; }
    Real getConstraintToleranceInUse() const { return settings_.constraintToleranceInUse(); }
    bool isInfinityNormInUse() const { return settings_.useInfinityNorm; }

    const char* getMethodName() const { return method().traits().name; }
    int getMethodMinOrder() const { return method().traits().order; }
    int getMethodMaxOrder() const { return method().traits().maxOrder; }
    bool methodHasErrorControl() const {
        using enum carom::IntegrationMethod::Control;
        return method().traits().control == ErrorEstimate || method().traits().control == OwnSteps;
    }

    // Statistics, since initialize().
    const carom::IntegratorStatistics& getStatistics() const;
    void resetAllStatistics();
    int getNumStepsTaken() const { return narrow(getStatistics().stepsTaken); }
    int getNumStepsAttempted() const { return narrow(getStatistics().stepsAttempted); }
    int getNumErrorTestFailures() const { return narrow(getStatistics().errorTestFailures); }
    int getNumConvergenceTestFailures() const {
        return narrow(getStatistics().convergenceFailures);
    }
    int getNumRealizations() const { return narrow(getStatistics().realizations); }
    int getNumRealizationFailures() const { return narrow(getStatistics().realizationFailures); }
    int getNumIterations() const { return narrow(getStatistics().iterations); }
    int getNumQProjections() const { return narrow(getStatistics().qProjections); }
    int getNumUProjections() const { return narrow(getStatistics().uProjections); }
    int getNumProjections() const {
        return narrow(getStatistics().qProjections + getStatistics().uProjections);
    }
    int getNumProjectionFailures() const { return narrow(getStatistics().projectionFailures); }
    Real getActualInitialStepSizeTaken() const;
    Real getPreviousStepSizeTaken() const;
    Real getPredictedNextStepSize() const;

protected:
    const carom::IntegrationMethod& method() const { return *method_; }
    carom::IntegrationMethod& updMethod() { return *method_; }

private:
    friend class TimeStepper;
    static int narrow(long long count) {
        return static_cast<int>(std::min<long long>(count, std::numeric_limits<int>::max()));
    }

    bool isImpulsive() const {
        return method().traits().control == carom::IntegrationMethod::Control::Impulsive;
    }
    const System& requireSystem() const;
    void requireCanStepTo(Real time) const;
    /// stepTo, with a further time that steps must not pass.
    SuccessfulStepStatus advance(Real reportTime, Real scheduledTime, Real stopTime);
    SuccessfulStepStatus interpolateAt(Real time, SuccessfulStepStatus status);
    SuccessfulStepStatus finish(bool isScheduledEventDue);
    /// Goes back to getState() after the run, even if it throws.
    void runAndTakeBack(const std::function<void()>& run);
    /// All but the variables of the advanced State, which must be in place.
    void transfer(carom::Archive& archive);

    /// What remains to be returned at the final time.
    enum class Ending { Report, ScheduledEvent, End };

    std::weak_ptr<const void> systemLifetime_;
    carom::IntegratorSettings settings_;
    carom::detail::Owned<carom::IntegrationMethod> method_;
    carom::detail::Owned<carom::detail::Trajectory> trajectory_;
    std::function<void()> beforeEachStep_; // A TimeStepper's, while it steps.
    TerminationReason terminationReason_ = InvalidTerminationReason;
    Ending ending_ = Ending::Report;
    bool isInitialized_ = false;
    bool isInterpolated_ = false;
    bool startsInterval_ = false;
    bool hasUnreturnedEvent_ = false;
    bool hasUnreturnedStep_ = false;
};

} // namespace SimTK::inline carom_abi
