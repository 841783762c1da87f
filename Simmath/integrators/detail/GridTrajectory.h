// The steps of an Impulsive method.
#pragma once

#include "Simmath/integrators/detail/Trajectory.h"

namespace carom::detail {

/// Steps end on a grid of times. A report or an event between two of them splits that step in two,
/// and leaves the grid where it was.
class GridTrajectory final : public Trajectory {
public:
    using Trajectory::Trajectory;

    void transfer(Archive& archive) override {
        archive(origin_, spacing_, pointsPassed_);
        Trajectory::transfer(archive);
    }

private:
    void advance(Real limit) override;
    void beginStep();
    void chooseEnd(Real limit);
    void testTriggers();

    Real origin_ = NaN;
    Real spacing_ = NaN;
    Real pointsPassed_ = 0;
};

} // namespace carom::detail
