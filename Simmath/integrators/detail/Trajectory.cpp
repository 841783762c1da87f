#include "Simmath/integrators/detail/Trajectory.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/events/RunObserver.h"

namespace carom::detail {

using Settling = Ode::Settling;

void Trajectory::start(const State& initial) {
    const System& system = ode_.system();
    State& state = ode_.state();
    requireFinite("The initial time", initial.getTime());
    state = initial;
    ode_.statistics() = {};
    system.realizeModel(state);
    ode_.settle(state, Stage::Velocity, Settling::Assemble);
    instanceVersion_ = 0;
    laws_ = NonsmoothModel::of(system);
    if (laws_) laws_->start(state, method_->traits(), ode_.settings().constraintToleranceInUse());
    method_->start(ode_);

    HandleEventsResults results;
    system.handleEvents(state, Event::Cause::Initialization, {},
                        HandleEventsOptions(ode_.settings().constraintToleranceInUse()), results);
    absorbJump();

    stepSize_.start(system.getDefaultTimeScale());
    locator_.start();
    markDiscontinuity();
}

/// Goes on from a State that a handler or the user has changed, perhaps against its constraints.
void Trajectory::absorbJump() {
    const System& system = ode_.system();
    State& state = ode_.state();
    system.realizeModel(state);
    system.realize(state, Stage::Instance);
    const bool isRelinked = state.getStageVersion(Stage::Instance) != instanceVersion_;
    system.beginJump(state);
    ode_.settle(state, Stage::Velocity,
                isRelinked && state.getNUErr() > 0 ? Settling::Relink : Settling::Impact);
    if (laws_ && laws_->absorbJump(state)) ode_.settle(state, Stage::Velocity, Settling::Impact);
    system.endJump(state);
    if (isRelinked) ode_.recordRank();
    instanceVersion_ = state.getStageVersion(Stage::Instance);
    ode_.realizeDerivatives();
}

void Trajectory::transfer(Archive& archive) {
    if (archive.isRestoring()) accumulation_ = nullptr;
    requireNoAccumulation();
    const State& state = ode_.state();
    bool hasMoved = state.getStageVersion(Stage::Report) != versionAtStepEnd_;
    bool isRelinked = state.getStageVersion(Stage::Instance) != instanceVersion_;
    archive(hasMoved, isRelinked, step_, isStepTrivial_, endsAtCrossing_, methodMustRestart_,
            stepSize_, locator_);

    if (archive.isRestoring()) {
        const int ny = ode_.ny();
        const bool hasStep = step_.y0.size() == ny && step_.y1.size() == ny;
        archive.require(hasMoved || hasStep);
        laws_ = NonsmoothModel::of(ode_.system());
        method_->start(ode_);
        if (hasStep && ny > 0) method_->restart(ode_, step_);
    }
    archive.section(fmt::format("the method {}", method_->traits().name),
                    [&] { method_->transfer(archive); });
    if (laws_) laws_->transferWarmStart(archive, state);
    archive(ode_);
    if (!archive.isRestoring()) return;
    isInterpolatedAlike_ = false;
    versionAtStepEnd_ = hasMoved ? 0 : state.getStageVersion(Stage::Report);
    instanceVersion_ = isRelinked ? 0 : state.getStageVersion(Stage::Instance);
}

void Trajectory::transferInterpolated(Archive& archive) {
    const State& state = archive.isRestoring() ? scratchState() : interpolated_;
    Real time = state.getTime();
    Vector y = state.getY();
    archive(time, y);
    if (!archive.isRestoring()) return;
    interpolated_.setTime(time);
    interpolated_.setY(y);
    ode_.system().realize(interpolated_, Stage::Velocity);
}

// Creeping on through an accumulation would lose it.
void Trajectory::requireNoAccumulation() {
    if (accumulation_ && accumulatedAt_ == circumstances()) std::rethrow_exception(accumulation_);
}

bool Trajectory::takeStep(Real limit) {
    requireNoAccumulation();
    ++RunObserver::stepCount;
    try {
        advance(limit);
    } catch (const EventsAccumulate&) {
        accumulation_ = std::current_exception();
        accumulatedAt_ = circumstances();
        throw;
    }
    return endsAtCrossing_;
}

void Trajectory::moveWithinStep(State& state, Real time) const {
    state.setTime(time);
    if (isStepTrivial_) addScaled(state.updY(), step_.y0, time - step_.t0, step_.yDot0);
    else method_->interpolate(step_, time, state.updY());
}

void Trajectory::endStepAt(Real time) {
    State& state = ode_.state();
    moveWithinStep(state, time);
    methodMustRestart_ = true;
    ode_.settle(state, Stage::Velocity, Settling::Drift);
    ode_.realizeDerivatives();
}

void Trajectory::takeBackTo(Real time) {
    locator_.discardCrossing();
    endStepAt(time);
    markDiscontinuity();
}

void Trajectory::rewind(const State& earlier, const StepSize& stepSize) {
    ode_.state() = earlier;
    stepSize_ = stepSize;
    locator_.start();
    accumulation_ = nullptr;
    markDiscontinuity();
    ode_.system().realize(ode_.state(), Stage::Velocity);
}

void Trajectory::returnToStepStart() {
    State& state = ode_.state();
    state.setTime(step_.t0);
    state.updY() = step_.y0;
    markDiscontinuity();
    ode_.system().realize(state, Stage::Velocity);
}

State& Trajectory::scratchState() {
    if (!std::exchange(isInterpolatedAlike_, true)) interpolated_ = ode_.state();
    return interpolated_;
}

const State& Trajectory::interpolate(Real time, Stage stage) {
    State& state = scratchState();
    moveWithinStep(state, time);
    ode_.settle(state, stage, Settling::Drift);
    return state;
}

const Vector& Trajectory::witnessesAt(Real time) {
    const State& state = interpolate(time, ode_.state().getEventTriggerStage());
    ode_.requireFiniteWitnesses(state);
    return state.getEventTriggers();
}

const Vector& Trajectory::witnessesAlongSlope(Real interval) {
    State& state = scratchState();
    state.setTime(step_.t0 + interval);
    addScaled(state.updY(), step_.y0, interval, step_.yDot0);
    ode_.settle(state, state.getEventTriggerStage(), Settling::Drift);
    return state.getEventTriggers();
}

} // namespace carom::detail
