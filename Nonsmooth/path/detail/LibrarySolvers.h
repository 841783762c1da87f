// Hands an island to the solvers of CaromSolvers.h. This header keeps their Eigen types out of the
// rest.
#pragma once

#include "Nonsmooth/path/ImpulseSolverOptions.h"
#include "Nonsmooth/path/detail/Island.h"

namespace carom::detail {

struct LibraryOutcome {
    bool converged;
    int iterations;
};

/// x comes as a guess, and leaves as the best that was found.
LibraryOutcome solveInLibrary(const Island& island, const ImpulseSolverOptions& options,
                              std::vector<Real>& x);

/// Throws for values that have no meaning, or a solver that does not exist.
void requireValid(const ImpulseSolverOptions& options);

} // namespace carom::detail
