// The choice of step sizes.
#pragma once

#include "Simmath/integrators/IntegrationMethod.h"

namespace carom::detail {

class StepSize {
public:
    StepSize(const IntegratorSettings& settings, const IntegrationMethod::Traits& method)
        : settings_(&settings), method_(&method) {}

    void start(Real timeScale);
    /// Where a step from t0 should end. It is stretched a little if that reaches the limit.
    Real endOfNextStep(Real t0, Real limit);
    /// Is the step as short as the user allows, or as the rounding of its time does?
    bool isAtMinimum(const Step& step) const;
    bool isAtUserMinimum() const { return next_ <= settings_->minimumStep; }

    void reject(Real nextSize);
    void rejectForError(const Step& step, Real errorNorm);
    void rejectForFailure(const Step& step);
    void accept(const Step& step, Real errorNorm);
    /// For a step whose size was chosen elsewhere.
    void record(Real size, Real nextSize) {
        if (isNaN(first_)) first_ = size;
        previous_ = size;
        next_ = nextSize;
    }
    /// The next step will be no longer than this, unless the settings demand it.
    void limitTo(Real size) { next_ = std::fmin(next_, size); }
    /// Have the latest steps been so short, for so long, that the run will not end?
    bool hasCollapsed() const {
        return settings_->collapsedStepLimit > 0 &&
               collapsedSteps_ >= settings_->collapsedStepLimit;
    }
    bool isCollapsing() const { return collapsedSteps_ > 0; }
    void forgetCollapse() {
        collapsedSteps_ = 0;
        collapsedTime_ = 0;
    }

    Real first() const { return first_; }
    Real previous() const { return previous_; }
    Real next() const { return next_; }
    void transfer(Archive& archive) {
        archive(timeScale_, first_, previous_, next_, longest_, limit_, timeToLimit_,
                collapsedSteps_, collapsedTime_);
    }

private:
    Real idealFactor(Real errorNorm) const;
    void trackCollapse(Real size);

    const IntegratorSettings* settings_;
    const IntegrationMethod::Traits* method_;
    Real timeScale_ = NaN;
    Real first_ = NaN;
    Real previous_ = NaN;
    Real next_ = NaN;
    Real longest_ = 0;
    Real limit_ = Infinity;
    Real timeToLimit_ = Infinity;
    int collapsedSteps_ = 0;
    Real collapsedTime_ = 0;
};

} // namespace carom::detail
