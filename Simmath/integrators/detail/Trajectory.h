// The numerical solution: its latest step, and what lies between one step and the next.
#pragma once

#include "Simmath/integrators/detail/EventLocator.h"
#include "Simmath/integrators/detail/NonsmoothModel.h"
#include "Simmath/integrators/detail/StepSize.h"

namespace carom::detail {

class Trajectory : private WitnessProbe {
public:
    Trajectory(const System& system, const IntegratorSettings& settings, IntegrationMethod& method)
        : ode_(system, settings), method_(&method), stepSize_(settings, method.traits()),
          locator_(ode_, *this) {}
    virtual ~Trajectory() = default;

    void start(const State& initial);
    /// Takes one step, to the limit at most. Returns true if it ends at a crossing.
    bool takeStep(Real limit);
    /// Gives up the part of the last step that lies after the time given.
    void takeBackTo(Real time);
    /// Goes back to an earlier State, and forgets what has been learned since.
    void rewind(const State& earlier, const StepSize& stepSize);
    /// Puts the solution at a time within the last step into interpolated().
    const State& interpolate(Real time, Stage stage);
    void markDiscontinuity() { versionAtStepEnd_ = 0; }
    /// All but the variables of the State, which must be in place.
    virtual void transfer(Archive& archive);
    void transferInterpolated(Archive& archive);

    Ode& ode() { return ode_; }
    const State& interpolated() const { return interpolated_; }
    const Crossing& crossing() const { return locator_.crossing(); }
    const StepSize& stepSize() const { return stepSize_; }

protected:
    /// Fills step_ and endsAtCrossing_, and leaves the State at the end of the step.
    virtual void advance(Real limit) = 0;

    /// Has anyone changed the State, or the laws of the model, since markStepEnd()?
    bool hasJumped() {
        const State& state = ode_.state();
        return state.getStageVersion(Stage::Report) != versionAtStepEnd_ ||
               (laws_ && laws_->hasChanged(state));
    }
    void markStepEnd() { versionAtStepEnd_ = ode_.state().getStageVersion(Stage::Report); }
    void absorbJump();
    void endStepAt(Real time);
    void returnToStepStart();

    Ode ode_;
    IntegrationMethod* method_;
    const NonsmoothModel* laws_ = nullptr;
    StepSize stepSize_;
    EventLocator locator_;
    Step step_;
    bool isStepTrivial_ = false; // No time passes to speak of, or there is nothing to integrate.
    bool endsAtCrossing_ = false;
    bool methodMustRestart_ = true;
    bool isInterpolatedAlike_ = false; // Has interpolated() this step's discrete variables?

private:
    const Vector& witnessesAt(Real time) final;
    const Vector& witnessesAlongSlope(Real interval) final;
    State& scratchState();
    void moveWithinStep(State& state, Real time) const;
    /// The error of an accumulation stands for as long as these stay the same.
    std::pair<StageVersion, Real> circumstances() {
        return {ode_.state().getStageVersion(Stage::Report), ode_.settings().minimumEventInterval};
    }
    void requireNoAccumulation();

    StageVersion versionAtStepEnd_ = 0;
    StageVersion instanceVersion_ = 0; // Shows whether the set of constraints may have changed.
    std::exception_ptr accumulation_;
    std::pair<StageVersion, Real> accumulatedAt_;
    State interpolated_;
};

} // namespace carom::detail
