// Keeps BDF from creeping along the edge of its region of stability.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"

#include <algorithm>

namespace carom::detail {

/// Above order 3, BDF amplifies a lightly damped vibration that it does not resolve. The vibration
/// grows until it fills the error estimate, and then holds the step at a fraction of its period.
/// The sign is that the backward differences of y no longer shrink with their order (Skelboe, BIT
/// 17, 1977), and then a lower order loses nothing. CVODE's own test sees only a lone mode.
///
/// The order stays low for a number of steps, which doubles if the trouble soon comes back.
class OrderGovernor {
public:
    static constexpr int SafeOrder = 3;

    bool isHolding() const { return stepsToHold_ > 0; }

    /// What a step of order k shows. Both are zero at a safe order.
    struct Reading {
        Real roughness = 0; ///< The difference of order k + 1 over that of order k.
        Real error = 0;
    };

    /// Returns true if isHolding() has changed.
    bool observe(const Reading& step) {
        if (isHolding()) return --stepsToHold_ == 0;
        ++freeSteps_;
        roughSteps_ = step.roughness > Rough ? roughSteps_ + 1 : 0;
        if (roughSteps_ == 1) firstError_ = step.error;
        // A true vibration that is dying away is rough too.
        if (roughSteps_ < StepsToBeSure || step.error < firstError_) return false;
        lastHold_ = freeSteps_ < lastHold_ ? 2 * lastHold_ : ShortestHold;
        stepsToHold_ = lastHold_;
        freeSteps_ = roughSteps_ = 0;
        return true;
    }

    void transfer(Archive& archive) {
        archive(roughSteps_, firstError_, freeSteps_, lastHold_, stepsToHold_);
        archive.require(std::min({roughSteps_, freeSteps_, lastHold_, stepsToHold_}) >= 0 &&
                        std::max({roughSteps_, freeSteps_, lastHold_}) < (1LL << 60));
    }

private:
    static constexpr Real Rough = 0.5;
    static constexpr int StepsToBeSure = 8;        // More than a kink stays in the history.
    static constexpr long long ShortestHold = 400; // Each change costs a restart, of some 20 steps.

    long long roughSteps_ = 0;
    Real firstError_ = 0;
    long long freeSteps_ = 0;
    long long lastHold_ = 0;
    long long stepsToHold_ = 0;
};

} // namespace carom::detail
