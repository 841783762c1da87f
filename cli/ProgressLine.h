// Progress on a terminal, and nothing in a pipe.
#pragma once

#include "Nonsmooth/solvers/core/SolveOptions.h"

#include <fmt/format.h>

#include <iostream>

#include <unistd.h>

namespace carom::cli {

/// One line of standard error, which is redrawn five times a second and erased at the end.
class ProgressLine {
public:
    explicit ProgressLine(Real timeLimit) : timeLimit_(timeLimit) {}
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        if (drawn_) std::cerr << eraseLine;
    }

    void show(const SolveProgress& progress) {
        if (!onTerminal_ || progress.seconds < nextTime_) return;
        nextTime_ = progress.seconds + interval;
        drawn_ = true;
        std::cerr << fmt::format("{}Iteration {}, least error {:.2e}, {:.1f} s of {:g}", eraseLine,
                                 progress.iterations, progress.error, progress.seconds, timeLimit_);
    }

private:
    static constexpr const char* eraseLine = "\r\033[K";
    static constexpr Real interval = 0.2;

    Real timeLimit_;
    bool onTerminal_ = isatty(STDERR_FILENO) != 0;
    Real nextTime_ = interval;
    bool drawn_ = false;
};

} // namespace carom::cli
