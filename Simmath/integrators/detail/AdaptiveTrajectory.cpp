#include "Simmath/integrators/detail/AdaptiveTrajectory.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>

namespace carom::detail {

using Control = IntegrationMethod::Control;
using Settling = Ode::Settling;

namespace {

// A rebound may be smaller than the accuracy. Any higher order still follows its parabola, but a
// first-order step can get even the sign of the velocity wrong, and the handler would then send the
// body through the floor. So these methods, and multistep ones, which restart at first order, take
// about this many steps for each rebound.
constexpr Real StepsInRebound = 16;

// A multistep method restarts when it has drifted this many times the accuracy from the
// constraints. The first steps after a restart drift by several, so a lower bound would hold it at
// first order.
constexpr Real DriftBeforeRestart = 30;
// More than this could carry it onto the other branch.
constexpr Real DriftNearSingularPose = 3e-5;

} // namespace

void AdaptiveTrajectory::advance(Real limit) {
    beginStep();
    try {
        findAcceptableStep(limit);
        if (endsAtCrossing_ && crossing().window[1] < step_.t1) endStepAt(crossing().window[1]);
    } catch (...) {
        returnToStepStart();
        throw;
    }
    locator_.acceptStep();
    ++ode_.statistics().stepsTaken;
    stepSize_.accept(step_, errorNorm_);
    if (stepSize_.isCollapsing() && hasLimitingVariableMoved()) stepSize_.forgetCollapse();
    stepSize_.limitTo(locator_.advisedStepSize());
    markStepEnd();
}

bool AdaptiveTrajectory::canShortenStep() const {
    return method_->traits().control != Control::FixedStep && !stepSize_.isAtMinimum(step_);
}

/// Short steps are healthy if they follow a fast motion. At a jump in a force they go nowhere: the
/// variable chatters by about the accuracy, where even Euler's method moves it by the square root.
bool AdaptiveTrajectory::hasLimitingVariableMoved() const {
    if (isStepTrivial_) return true;
    const int i = ode_.worstVariable(step_.error);
    return ode_.weights()[i] * std::abs(step_.y1[i] - step_.y0[i]) >
           std::sqrt(ode_.settings().accuracy) / 10;
}

void AdaptiveTrajectory::beginStep() {
    State& state = ode_.state();
    const bool hasJumped = this->hasJumped();
    if (hasJumped) {
        absorbJump();
        methodMustRestart_ = true;
    }
    step_.t0 = step_.t1 = state.getTime();
    step_.y0 = state.getY();
    step_.yDot0 = state.getYDot();
    for (Vector* result : {&step_.y1, &step_.yDot1, &step_.error}) result->resize(state.getNY());
    ode_.updateWeights();
    isInterpolatedAlike_ = false;

    if (stepSize_.hasCollapsed()) {
        stepSize_.forgetCollapse();
        failStepSize(fmt::format(
            "has collapsed, to about {:.1e} for {} attempts in a row (see setCollapsedStepLimit)",
            stepSize_.previous(), ode_.settings().collapsedStepLimit));
    }
    if (laws_) stepSize_.limitTo(laws_->calcLongestStep(state));
    if (hasJumped) locator_.restart();
    if (isFirstOrder()) stepSize_.limitTo(locator_.expectedRebound(step_.t0) / StepsInRebound);
    state.autoUpdateDiscreteVariables();
    isInterpolatedAlike_ = false;
}

void AdaptiveTrajectory::findAcceptableStep(Real limit) {
    IntegratorStatistics& statistics = ode_.statistics();
    while (true) {
        step_.t1 = stepSize_.endOfNextStep(step_.t0, limit);
        if (!isFinite(step_.t1))
            fail(
                "The time overflows after t = {}: nothing ends the run. Give stepTo a finite time.",
                Shown{step_.t0});
        isStepTrivial_ =
            ode_.ny() == 0 || (step_.t1 == limit && step_.size() <= 16 * Eps * std::abs(limit));
        ++statistics.stepsAttempted;

        Verdict verdict = Verdict::Accepted;
        try {
            verdict = attemptStep();
        } catch (const std::exception& error) {
            // The trial may have strayed outside the model's domain, which a shorter one will not.
            ++statistics.realizationFailures;
            if (!canShortenStep())
                fail("The integration cannot go past t = {}: {}", Shown{step_.t0}, error.what());
            stepSize_.rejectForFailure(step_);
            methodMustRestart_ = true;
            continue;
        }
        if (verdict == Verdict::Accepted) break;
        if (verdict == Verdict::TooLongForWitness) {
            stepSize_.reject(std::min(locator_.shortestRebound() + step_.size(), 4 * step_.size()) /
                             StepsInRebound);
            methodMustRestart_ = true;
            continue;
        }

        ++(verdict == Verdict::TooInaccurate ? statistics.errorTestFailures
                                             : statistics.convergenceFailures);
        if (!canShortenStep())
            failStepSize(
                fmt::format("{:.1e} is too long to {}, and cannot be shortened", step_.size(),
                            verdict == Verdict::TooInaccurate ? "meet the accuracy" : "converge"));
        if (verdict == Verdict::TooInaccurate) stepSize_.rejectForError(step_, errorNorm_);
        else stepSize_.rejectForFailure(step_);
    }
    locator_.requireNoLostRebound(isFirstOrder() ? 2 * step_.size() : 0);
}

AdaptiveTrajectory::Verdict AdaptiveTrajectory::attemptStep() {
    errorNorm_ = 0;
    if (isStepTrivial_) {
        addScaled(step_.y1, step_.y0, step_.size(), step_.yDot0);
        methodMustRestart_ = true;
    } else {
        if (methodMustRestart_) method_->restart(ode_, step_);
        const Real offered = step_.size();
        const bool converged = method_->attempt(ode_, step_);
        // A method that chooses its own steps may choose one that the time can barely show.
        methodMustRestart_ =
            !converged || step_.size() <= std::min(offered / 2, 16 * Eps * std::abs(step_.t0));
        if (methodMustRestart_) return Verdict::NotConverged;
        if (method_->traits().control == Control::ErrorEstimate)
            errorNorm_ = ode_.errorNorm(step_.error);
        if (errorNorm_ > ode_.settings().accuracy && !stepSize_.isAtUserMinimum())
            return Verdict::TooInaccurate;
    }

    // Some methods end with an evaluation at their result, which need not be repeated.
    State& state = ode_.state();
    if (state.getTime() != step_.t1 ||
        !std::equal(step_.y1.data(), step_.y1.data() + ode_.ny(), state.getY().data())) {
        state.setTime(step_.t1);
        state.updY() = step_.y1;
    }
    const Real drift =
        ode_.settle(state, Stage::Velocity,
                    ode_.settings().projectEveryStep ? Settling::Exact : Settling::Drift);
    ode_.realizeDerivatives();
    const Real harmlessDrift =
        std::min(DriftBeforeRestart * ode_.settings().accuracy,
                 ode_.isNearSingularPose() ? DriftNearSingularPose : Infinity);
    if (drift > std::max(ode_.settings().constraintToleranceInUse(), harmlessDrift))
        methodMustRestart_ = true;
    step_.y1 = state.getY();
    step_.yDot1 = state.getYDot();
    endsAtCrossing_ = locator_.search(step_.t0, step_.t1, state.getEventTriggers());
    const bool isTooLong = endsAtCrossing_ && isFirstOrder() &&
                           step_.size() > 2 * locator_.shortestRebound() / StepsInRebound;
    return (isTooLong || locator_.wasStepTooLong(step_.size())) && canShortenStep()
               ? Verdict::TooLongForWitness
               : Verdict::Accepted;
}

void AdaptiveTrajectory::failStepSize(const std::string& what) {
    const std::string equation = method_->describeWorstEquation();
    fail("At t = {} the step size {}. The variable that limits it is {}, whose value is {}.{} The "
         "solution may blow up here, or a force may jump; model a jump as an event, and give a "
         "stiff model CPodesIntegrator or IdaIntegrator.",
         Shown{step_.t0}, what,
         ode_.system().describeVariable(ode_.state(), ode_.worstVariable(step_.error)),
         Shown{step_.y0[ode_.worstVariable(step_.error)]},
         equation.empty() ? ""
                          : fmt::format(" The worst equation in Newton's method is {}.", equation));
}

} // namespace carom::detail
