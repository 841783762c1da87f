// The clock of a solve, and the user's say in it.
#pragma once

#include "Nonsmooth/solvers/core/SolveOptions.h"

#include <chrono>
#include <optional>

namespace carom::detail {

class Deadline {
public:
    explicit Deadline(const SolveOptions& options) : options_(options) {}

    Real seconds() const { return std::chrono::duration<Real>(Clock::now() - start_).count(); }

    /// Why the solve must stop, if it must. Within an iteration, progress is reported only ten
    /// times a second.
    std::optional<SolveStatus> check(int iterations, Real error, bool withinIteration) {
        const Real now = seconds();
        if (now > options_.timeLimit) return SolveStatus::TimeLimit;
        if (!options_.progress || (withinIteration && now < lastProgress_ + 0.1))
            return std::nullopt;
        lastProgress_ = now;
        if (options_.progress({iterations, error, now})) return std::nullopt;
        return SolveStatus::Canceled;
    }

private:
    using Clock = std::chrono::steady_clock;

    const SolveOptions& options_;
    Clock::time_point start_ = Clock::now();
    Real lastProgress_ = 0;
};

} // namespace carom::detail
