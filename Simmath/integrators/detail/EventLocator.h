// Finds the first sign change of the witness functions within a step.
#pragma once

#include "SimTKcommon/values/Matrix.h"
#include "Simmath/integrators/Ode.h"
#include "Simmath/integrators/detail/AccumulationGuard.h"
#include "Simmath/integrators/detail/WitnessCubic.h"

namespace carom::detail {

/// The values of the witnesses on the solution. Each reference holds until the next call.
class WitnessProbe {
public:
    virtual const Vector& witnessesAt(Real time) = 0;
    /// A short interval along the tangent at the start of the step.
    virtual const Vector& witnessesAlongSlope(Real interval) = 0;

protected:
    ~WitnessProbe() = default;
};

CAROM_DEFINE_EXCEPTION(EventsAccumulate, Exception::ErrorCheck);

/// The events that trigger in one narrow window of time.
struct Crossing {
    Vec2 window{NaN};
    Array_<EventId> ids;
    Array_<Real> times;
    Array_<Event::Trigger> transitions;
};

/// A step is sampled inside as well as at its ends, and more finely wherever a witness might cross
/// zero and come back. The samples are visited in order of time.
class EventLocator {
public:
    EventLocator(Ode& ode, WitnessProbe& probe) : ode_(&ode), probe_(&probe) {}

    void start();
    /// Takes the signs afresh from a State that has jumped: only continuous motion triggers.
    void restart();
    /// Returns whether the step has a crossing. Nothing is remembered until acceptStep().
    bool search(Real t0, Real t1, const Vector& valuesAtEnd);
    /// The same from the end of the step alone, where any crossing is then placed.
    bool testEnd(Real t1, const Vector& valuesAtEnd);
    /// A rebound lasts from when a handler turns a witness back until it triggers again. This is
    /// the shortest of those that end at the crossing found, or Infinity.
    Real shortestRebound() const;
    /// The least time that a rebound under way at t can be expected to take, or Infinity.
    Real expectedRebound(Real t) const;
    /// Throws if one that ends at the crossing never got clear of zero, or was shorter than given.
    void requireNoLostRebound(Real shortest) const;
    /// Did the search run out of samples, in a step that witnesses may still shorten?
    bool wasStepTooLong(Real size) const;
    void acceptStep();
    /// Forgets the crossing of the last step, which is given up before it has been handled.
    void discardCrossing();

    const Crossing& crossing() const { return crossing_; }
    /// The longest next step over which four samples will still show the witnesses' shapes.
    Real advisedStepSize() const { return advisedStepSize_; }
    /// Between steps.
    void transfer(Archive& archive);

private:
    struct Side {
        int sign = 0; // Of the witness's value less its level.
        /// A handler gets the State just after the crossing. If it turns the witness back, the
        /// overshoot stands in for zero until the witness is clear, so that its return is no event.
        /// If the handler leaves it at rest there, its sign is 0 until it is clear on either side.
        Real level = 0;
        bool isReturning = false;
    };
    struct Witness {
        EventTriggerInfo info;
        Side side{}; // As far as the search has got.
        Side sideAtStart{};
        Real overshoot = NaN; // Its value just after it last triggered, until a step has passed.
        int signBeforeTrigger = 0;
        Real reboundStart = NaN;
        Real peak = 0; // The largest magnitude that it has had at the start of a step.
        /// Its handler has added a constraint, which may hold it at zero. Values this small count
        /// as zero until one is larger, or a constraint is taken away.
        Real deadBand = 0;
        bool isHandlingRecorded = true;
        AccumulationGuard guard{};
        Roughness roughness{};
    };
    struct Sample {
        Real time;
        int column; // Of values_.
    };

    int count() const { return static_cast<int>(witnesses_.size()); }
    Real offsetValue(int i, const Sample& at) const {
        return values_(i, at.column) - witnesses_[i].side.level;
    }
    Sample store(Real time, int column, const Vector& values);
    Sample sample(Real time, int column) { return store(time, column, probe_->witnessesAt(time)); }
    Event::Trigger transition(int i, const Sample& at) const;
    bool triggersAt(const Sample& at) const;
    void pass(const Sample& at);

    void describeWitnesses();
    void updateDeadBands(const State& state);
    int directionAtStart(int i, Real time);
    bool scan(const Sample& first, const Sample& last, int depth);
    void adviseStepSize(const std::array<Sample, 4>& samples);
    void narrow(Sample before, Sample after);
    void recordCrossing(const Sample& before, const Sample& after);
    Real minimumEventInterval() const;
    [[noreturn]] void failAccumulation(int i, const std::string& symptom) const;

    Ode* ode_;
    WitnessProbe* probe_;
    std::vector<Witness> witnesses_;
    Array_<EventTriggerInfo> infos_;
    Matrix values_; // One column for each sample in use.
    Crossing crossing_;
    std::vector<int> triggered_;
    Sample last_{}; // Where the search ended.
    Real stepEnd_ = NaN;
    Real window_ = NaN; // The narrowest that any witness requires.
    int samplesLeft_ = 0;
    int equationCount_ = 0; // Of the constraints, at the last restart.
    Real advisedStepSize_ = Infinity;
    StageVersion instanceVersion_ = 0;
};

} // namespace carom::detail
