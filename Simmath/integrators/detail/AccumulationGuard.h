// Recognizes events that come ever faster, so that time would never get past them.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/values/Scalar.h"

#include <algorithm>

namespace carom::detail {

/// Watches the times at which the handler of one witness changes the State. A high but steady rate
/// is healthy, unless time barely moves at all.
class AccumulationGuard {
public:
    /// Returns true if the events accumulate. If they may, only a run that does not end counts.
    bool record(Real time, Real minimumInterval, bool mayAccumulate) {
        const Real gap = time - lastTime_;
        if (gap < lastGap_) {
            ++shrinkingGaps_;
        } else {
            shrinkingGaps_ = 0;
            gapBeforeShrinking_ = gap;
        }
        stalledGaps_ = gap < std::max(1e-5 * minimumInterval, 1e4 * Eps * std::abs(time))
                           ? stalledGaps_ + 1
                           : 0;
        shortGaps_ = gap < minimumInterval ? shortGaps_ + 1 : 0;
        lastTime_ = time;
        lastGap_ = gap;
        const bool converges =
            shrinkingGaps_ >= 3 && gap < minimumInterval && gap < 1e-3 * gapBeforeShrinking_;
        return minimumInterval > 0 &&
               ((mayAccumulate ? shortGaps_ >= 10000 : converges) || stalledGaps_ >= 1000);
    }

    Real lastGap() const { return lastGap_; }
    void transfer(Archive& archive) {
        archive(lastTime_, lastGap_, gapBeforeShrinking_, shrinkingGaps_, stalledGaps_, shortGaps_);
    }

private:
    Real lastTime_ = NaN;
    Real lastGap_ = NaN;
    Real gapBeforeShrinking_ = NaN;
    int shrinkingGaps_ = 0;
    int stalledGaps_ = 0;
    int shortGaps_ = 0;
};

} // namespace carom::detail
