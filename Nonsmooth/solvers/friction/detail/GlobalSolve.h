// The work that comes before and after the iterations on a global problem.
#pragma once

#include "Nonsmooth/solvers/core/detail/Deadline.h"
#include "Nonsmooth/solvers/friction/detail/FactoredMass.h"

namespace carom::detail {

/// It factors M, within the limits of the solve.
class GlobalSolve {
public:
    GlobalSolve(const GlobalFrictionProblem& problem, const SolveOptions& options);

    /// Null if the solve was stopped.
    const FactoredMass* mass() const { return mass_.isWhole() ? &mass_ : nullptr; }
    /// Nothing if the solve was stopped.
    std::optional<FrictionProblem> reduce();
    /// The report of a solve that was stopped before its first iteration.
    SolveReport abandon() const;

    /// For the iterations, with the time that is left.
    SolveOptions remainingOptions() const;
    /// Measures the error again on the global form, and counts all the time.
    SolveReport finish(SolveReport report) const;

private:
    bool interrupted();

    const SolveOptions& options_;
    int size_;
    Deadline deadline_;
    std::optional<SolveStatus> stop_;
    FactoredMass mass_;
};

} // namespace carom::detail
