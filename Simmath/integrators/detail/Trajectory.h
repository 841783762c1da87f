// The numerical solution: its latest step, and how the next one is found.
#pragma once

#include "Simmath/integrators/detail/EventLocator.h"
#include "Simmath/integrators/detail/StepSize.h"

namespace carom::detail {

class Trajectory final : private WitnessProbe {
public:
    Trajectory(const System& system, const IntegratorSettings& settings, IntegrationMethod& method)
        : ode_(system, settings), method_(&method), stepSize_(settings, method.traits()),
          locator_(ode_, *this) {}

    void start(const State& initial);
    /// Takes one step, to the limit at most. Returns true if it ends at a crossing.
    bool takeStep(Real limit);
    /// Gives up the part of the last step that lies after the time given.
    void takeBackTo(Real time);
    /// Puts the solution at a time within the last step into interpolated().
    const State& interpolate(Real time, Stage stage);
    void markDiscontinuity() { versionAtStepEnd_ = 0; }

    Ode& ode() { return ode_; }
    const State& interpolated() const { return interpolated_; }
    const Crossing& crossing() const { return locator_.crossing(); }
    const StepSize& stepSize() const { return stepSize_; }

private:
    enum class Verdict { Accepted, TooInaccurate, NotConverged, TooLongForWitness };

    const Vector& witnessesAt(Real time) override;
    const Vector& witnessesAlongSlope(Real interval) override;
    State& scratchState();

    bool isFirstOrder() const { return method_->traits().order == 1; }
    bool canShortenStep() const;
    bool hasLimitingVariableMoved() const;
    void absorbJump();
    void advance(Real limit);
    void beginStep();
    void findAcceptableStep(Real limit);
    Verdict attemptStep();
    void endStepAt(Real time);
    void returnToStepStart();
    [[noreturn]] void failStepSize(const std::string& what);

    Ode ode_;
    IntegrationMethod* method_;
    StepSize stepSize_;
    EventLocator locator_;
    Step step_;
    Real errorNorm_ = 0;
    bool isStepTrivial_ = false; // No time passes to speak of, or there is nothing to integrate.
    bool endsAtCrossing_ = false;
    bool methodMustRestart_ = true;
    StageVersion versionAtStepEnd_ = 0; // Shows whether anyone has changed the State since.
    StageVersion instanceVersion_ = 0;  // Shows whether the set of constraints may have changed.
    std::exception_ptr accumulation_;
    std::pair<StageVersion, Real> accumulatedAt_;
    State interpolated_;
    bool isInterpolatedAlike_ = false; // Has it this step's discrete variables?
};

} // namespace carom::detail
