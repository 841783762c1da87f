#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"

namespace carom::detail {

/// Tells a method when to give up: after too many steps in which its error has not fallen by a
/// factor.
class Patience {
public:
    Patience(int steps, Real factor, Real error = Unbounded)
        : steps_(steps), factor_(factor), milestone_(error) {}

    /// A step without progress counts `weight` times.
    void record(Real error, int weight = 1) {
        const bool progressed = error < factor_ * milestone_;
        if (progressed) milestone_ = error;
        idle_ = progressed ? 0 : idle_ + weight;
    }
    bool remains() const { return idle_ < steps_; }

private:
    int steps_;
    Real factor_, milestone_;
    int idle_ = 0;
};

} // namespace carom::detail
