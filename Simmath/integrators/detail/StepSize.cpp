#include "Simmath/integrators/detail/StepSize.h"

#include <algorithm>

namespace carom::detail {

namespace {

// The controller of Hairer, Norsett and Wanner, Solving ODEs I, section II.4, with Simbody's
// constants, so that an accuracy means the same in both.
constexpr Real Safety = 0.9;
constexpr Real LeastFactor = 0.1;
constexpr Real GreatestFactor = 5;
constexpr Real LeastGrowth = 1.2;

constexpr Real FactorAfterFailure = 0.25;
constexpr Real GrowthOfOwnSteps = 10; // CVODE's own limit.
constexpr Real Stretch = 1.001;

// Steps have collapsed when their mean is below the first of these, and either of the others.
constexpr Real CollapsedShareOfTimeScale = 3e-6;
constexpr Real CollapsedShareOfLongest = 1e-3;
constexpr Real CollapsedShareOfTimeLeft = 1e-7;

} // namespace

void StepSize::start(Real timeScale) {
    *this = StepSize(*settings_, *method_);
    timeScale_ = timeScale;
    next_ = settings_->initialStep > 0 ? settings_->initialStep : timeScale / 10;
}

Real StepSize::endOfNextStep(Real t0, Real limit) {
    const Real resolution = std::max(4 * Eps * std::abs(t0), 1e-30 * timeScale_);
    next_ = std::max({std::min(next_, settings_->maximumStep), settings_->minimumStep, resolution});
    limit_ = limit;
    timeToLimit_ = limit - t0;
    return limit <= t0 + Stretch * next_ ? limit : t0 + next_;
}

bool StepSize::isAtMinimum(const Step& step) const {
    return isAtUserMinimum() ||
           step.size() <= std::max(16 * Eps * std::abs(step.t0), 2e-30 * timeScale_);
}

Real StepSize::idealFactor(Real errorNorm) const {
    return clamp(LeastFactor,
                 Safety * std::pow(settings_->accuracy / errorNorm, 1.0 / method_->errorOrder),
                 GreatestFactor);
}

void StepSize::reject(Real nextSize) {
    next_ = nextSize;
    trackCollapse(0);
}

void StepSize::rejectForError(const Step& step, Real errorNorm) {
    reject(step.size() * idealFactor(errorNorm));
}

void StepSize::rejectForFailure(const Step& step) { reject(step.size() * FactorAfterFailure); }

void StepSize::accept(const Step& step, Real errorNorm) {
    previous_ = step.size();
    if (isNaN(first_)) first_ = previous_;
    const bool wasCutShort = step.t1 == limit_ && previous_ < 0.95 * next_;
    const bool wasSetByUser = isAtUserMinimum() || previous_ > 0.95 * settings_->maximumStep;
    if (wasSetByUser) forgetCollapse();
    else if (!wasCutShort) trackCollapse(previous_);

    using Control = IntegrationMethod::Control;
    if (method_->control == Control::FixedStep) {
        next_ = settings_->initialStep > 0 ? settings_->initialStep : timeScale_ / 10;
        return;
    }
    if (method_->control == Control::OwnSteps) {
        next_ = std::max(next_, GrowthOfOwnSteps * previous_);
    } else if (!wasCutShort) {
        const Real factor = idealFactor(errorNorm);
        if (factor >= LeastGrowth) next_ *= factor;
    }
    limitTo(settings_->maximumStep);
}

void StepSize::trackCollapse(Real size) {
    longest_ = std::max(longest_, size);
    const Real threshold = std::min(
        CollapsedShareOfTimeScale * timeScale_,
        std::max(CollapsedShareOfLongest * longest_, CollapsedShareOfTimeLeft * timeToLimit_));
    collapsedTime_ += size;
    if (collapsedTime_ >= threshold * ++collapsedSteps_) forgetCollapse();
}

} // namespace carom::detail
