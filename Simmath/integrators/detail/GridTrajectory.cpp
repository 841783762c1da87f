#include "Simmath/integrators/detail/GridTrajectory.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>

namespace carom::detail {

namespace {

/// A limit within this share of a step from a point of the grid is taken for that point.
constexpr Real SnapToGrid = 1e-6;

} // namespace

void GridTrajectory::advance(Real limit) {
    beginStep();
    chooseEnd(limit);
    State& state = ode_.state();
    ++ode_.statistics().stepsAttempted;
    try {
        if (std::exchange(methodMustRestart_, false)) method_->restart(ode_, step_);
        method_->attempt(ode_, step_);
        state.setTime(step_.t1);
        std::copy_n(step_.y1.data(), step_.y1.size(), state.updY().data());
        ode_.settle(state, Stage::Velocity, Ode::Settling::Drift);
    } catch (const std::exception& error) {
        ++ode_.statistics().convergenceFailures;
        returnToStepStart();
        fail("The integration cannot go past t = {}: {}", Shown{step_.t0}, error.what());
    }

    method_->accept(ode_, step_);
    if (step_.endsOnGrid) ++pointsPassed_;
    ++ode_.statistics().stepsTaken;
    stepSize_.record(step_.size(), spacing_);
    if (state.hasAutoUpdateDiscreteVariables()) ode_.system().realize(state, Stage::Acceleration);
    endsAtCrossing_ = false;
    if (state.getNEventTriggers() > 0) testTriggers();
    markStepEnd();
}

void GridTrajectory::beginStep() {
    State& state = ode_.state();
    const bool hasJumped = this->hasJumped();
    if (hasJumped) absorbJump();
    const Real now = state.getTime(), size = ode_.settings().maximumStep;
    if (size != spacing_ || now != step_.t1 || isNaN(stepSize_.first())) {
        if (!isFinite(size))
            fail("{} needs a step size. Call setFixedStepSize.", method_->traits().name);
        origin_ = now;
        spacing_ = size;
        pointsPassed_ = 0;
        methodMustRestart_ = true;
    }
    step_.t0 = step_.t1 = now;
    if (hasJumped) {
        step_.y0 = step_.y1 = state.getY();
        step_.yDot0 = state.getYDot();
        isInterpolatedAlike_ = false;
        locator_.restart();
        methodMustRestart_ = true;
    } else {
        std::copy_n(state.getY().data(), step_.y0.size(), step_.y0.data());
    }
    if (state.hasAutoUpdateDiscreteVariables()) state.autoUpdateDiscreteVariables();
    isInterpolatedAlike_ = false;
}

void GridTrajectory::chooseEnd(Real limit) {
    const Real next = origin_ + (pointsPassed_ + 1) * spacing_,
               reach = SnapToGrid * spacing_ + 4 * Eps * std::abs(next);
    if (!(reach < spacing_ / 4))
        fail("The step size {} is too short for the time t = {} to show it. Lengthen it, or start "
             "the clock nearer to zero.",
             Shown{spacing_}, Shown{step_.t0});
    step_.endsOnGrid = limit >= next - reach;
    step_.t1 = limit <= next + reach ? limit : next;
}

void GridTrajectory::testTriggers() {
    State& state = ode_.state();
    ode_.system().realize(state, state.getEventTriggerStage());
    ode_.requireFiniteWitnesses(state);
    step_.y1 = state.getY();
    endsAtCrossing_ = locator_.testEnd(step_.t1, state.getEventTriggers());
    locator_.requireNoLostRebound(0);
    locator_.acceptStep();
}

} // namespace carom::detail
