// Tells from the rank of the constraints, State by State, when they need more than the usual care.
#pragma once

#include "SimTKcommon/system/System.h"

namespace carom::detail {

class RankWatch {
public:
    // Margins, as fractions of the usual one. They go as the square of the distance to a singular
    // pose.
    static constexpr Real NearMargin = 1e-3;
    static constexpr Real SingularMargin = 1e-5;

    void reset(const ConstraintRank& rank) {
        usual_ = rank;
        isOverconstrained_ = isNearSingular_ = false;
    }
    /// For a State that satisfies the constraints, and so cannot overstate their rank.
    void learn(const ConstraintRank& rank) {
        if (hasGainedRank(rank) || relativeMargin(rank) > 1) usual_ = rank;
    }

    const ConstraintRank& usual() const { return usual_; }
    bool hasGainedRank(const ConstraintRank& rank) const {
        return rank.redundantCount < usual_.redundantCount;
    }
    Real relativeMargin(const ConstraintRank& rank) const {
        return rank.redundantCount > usual_.redundantCount ? 0
               : hasGainedRank(rank)                       ? 1
                                                           : rank.margin / usual_.margin;
    }
    bool isSingular(const ConstraintRank& rank) const {
        return relativeMargin(rank) < SingularMargin;
    }
    /// A State that is off its constraints by the tolerance cannot come nearer than the root of
    /// that.
    bool isNearSingular(const ConstraintRank& rank, Real tolerance) const {
        return relativeMargin(rank) < std::fmin(std::fmax(NearMargin, 100 * tolerance), 0.1);
    }

    bool needsExactStates() const { return isOverconstrained_ || isNearSingular_; }
    bool wasNearSingular() const { return isNearSingular_; }
    void noteOverconstrained() { isOverconstrained_ = true; }
    void setIsNearSingular(bool isNear) { isNearSingular_ = isNear; }
    void transfer(Archive& archive) {
        archive(usual_.redundantCount, usual_.margin, isOverconstrained_, isNearSingular_);
    }

private:
    ConstraintRank usual_;
    bool isOverconstrained_ = false;
    bool isNearSingular_ = false;
};

} // namespace carom::detail
