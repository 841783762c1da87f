// What every solver returns.
#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"

#include <string_view>

namespace carom {

enum class SolveStatus {
    Converged,      ///< The error is within the tolerance. No other status says so.
    IterationLimit, ///< SolveOptions::maxIterations was reached.
    TimeLimit,      ///< SolveOptions::timeLimit was reached.
    Canceled,       ///< The progress callback returned false.
    Stalled,        ///< The method can go no further. The problem may have no solution.
    Infeasible,     ///< No point meets the constraints of a QP or LP.
    Unbounded       ///< The objective of a QP or LP has no least value.
};

/// In lower-case words, such as "time limit".
std::string_view toString(SolveStatus status);

struct SolveReport {
    SolveStatus status = SolveStatus::Stalled;
    /// Of `solution`, by the error measure of the problem. It is infinite if the solve was stopped
    /// before it
    /// had factored the M of a global problem.
    Real error = Unbounded;
    /// Sweeps, pivots or Newton steps.
    int iterations = 0;
    /// Wall time.
    Real seconds = 0;
    /// The iterate of least error among those that have not diverged. It is always finite.
    DenseVector solution;
    /// One for each constraint of a QP, LP or saddle-point problem. Otherwise empty.
    DenseVector multipliers;

    bool converged() const { return status == SolveStatus::Converged; }
};

} // namespace carom
