#pragma once

#include "SimTKcommon/Namespaces.h"

#include <functional>
#include <string>

namespace carom {

class FrictionProblem;
struct SolveOptions;
struct SolveReport;

/// How the impulses, or the forces, of each island of interactions are found.
struct ImpulseSolverOptions {
    /// Of the error in the laws, relative to that which no impulses at all would leave. Where it
    /// costs little, the default solver goes on to a hundredth of this, or beyond.
    Real tolerance = 1e-8;
    int maxIterations = 100'000;
    /// The name of one of lcpSolvers(), or of frictionSolvers() if there is friction. The default
    /// is a few warm-started Newton steps, and then the default of those.
    std::string solver = {};
    /// A FrictionSolver of your own, in place of a named one. It is given every island, with or
    /// without friction, and its answers are checked.
    std::function<SolveReport(const FrictionProblem&, const SolveOptions&)> ownSolver = {};
};

} // namespace carom
