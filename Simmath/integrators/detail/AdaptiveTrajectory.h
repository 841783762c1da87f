// The steps of a smooth motion: attempted until one is accurate, and searched for crossings.
#pragma once

#include "Simmath/integrators/detail/Trajectory.h"

namespace carom::detail {

class AdaptiveTrajectory final : public Trajectory {
public:
    using Trajectory::Trajectory;

private:
    enum class Verdict { Accepted, TooInaccurate, NotConverged, TooLongForWitness };

    void advance(Real limit) override;

    bool isFirstOrder() const { return method_->traits().order == 1; }
    bool canShortenStep() const;
    bool hasLimitingVariableMoved() const;
    void beginStep();
    void findAcceptableStep(Real limit);
    Verdict attemptStep();
    [[noreturn]] void failStepSize(const std::string& what);

    Real errorNorm_ = 0;
};

} // namespace carom::detail
