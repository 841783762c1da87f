// The methods for linear complementarity. Each offers its iterates to a monitor, and returns when
// the solve is over or it can go no further, so that another may take its turn.
#pragma once

#include "Nonsmooth/solvers/complementarity/detail/StandardLcp.h"

namespace carom::detail {

struct PgsSettings {
    int sweeps;
    Real relaxation = 1;
    bool mixing = false;
};
void runPgs(const BoxProblem& problem, Monitor& monitor, const PgsSettings& settings);

void runNewton(const BoxProblem& problem, Monitor& monitor, const DenseVector& start, int steps);

void runInteriorPoint(const BoxProblem& problem, Monitor& monitor);

/// One path. It starts with the unknowns basic where `basis` is positive, as far as they can be.
void followLemkePath(const StandardLcp& lcp, Monitor& monitor, const DenseVector& basis,
                     const DenseVector& covering, int pivots);
/// From the basis of the best iterate, and then from the usual one.
void runLemke(const StandardLcp& lcp, Monitor& monitor, int pivots);

void enumerate(const StandardLcp& lcp, Monitor& monitor);

} // namespace carom::detail
