// How the balance of elastic bodies is found, at rest or in a step.
#pragma once

#include "Nonsmooth/solvers/elastic/ElasticMethod.h"
#include "SimTKcommon/Namespaces.h"

#include <functional>

namespace carom {

/// A round finds the contacts, linearizes the forces, and solves for a move.
struct ElasticReport {
    int rounds = 0;
    int iterations = 0; ///< Of conjugate gradients, in all the rounds.
    Real error = 0;     ///< Of the forces, measured as the tolerance is.
};

struct ElasticOptions {
    /// Of the forces that are out of balance, relative to all that act.
    Real tolerance = 1e-6;
    /// Of overlap, and of the gap under a force, as a share of the size of the elements there.
    Real gapTolerance = 1e-5;
    int maxRounds = 100;
    int threads = 1; ///< Of the solver. The results do not depend on it.
    /// A step uses block Jacobi in place of multigrid while the masses outweigh the stiffness.
    ElasticMethod method = {};
    /// Has solveStatics draw a bar, if standard error is a terminal.
    bool showsProgress = true;
    /// Is called before each iteration. Returning false ends the solve with an error.
    std::function<bool(const ElasticReport&)> progress = {};
};

} // namespace carom
