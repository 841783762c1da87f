// What every solver takes beside its problem.
#pragma once

#include "Nonsmooth/solvers/core/SolveReport.h"

#include <functional>
#include <memory>
#include <string_view>

namespace carom {

class SparseFactorization;
using FactorizationMaker = std::function<std::unique_ptr<SparseFactorization>()>;

struct SolveProgress {
    int iterations;
    Real error; ///< The least so far. It is infinite while a global problem is being reduced.
    Real seconds;
};

struct SolveOptions {
    Real tolerance = 1e-8;
    int maxIterations = 1'000'000;
    /// In seconds of wall time. It may be `Unbounded`.
    Real timeLimit = 60;
    /// The most threads that a factorization may use. Results do not depend on it.
    int threads = 1;
    /// A warm start, such as an earlier report's solution and multipliers. Empty means zero.
    DenseVector start = {};
    DenseVector startMultipliers = {};
    /// Is called before each iteration, and during long factorizations. Returning false cancels the
    /// solve.
    std::function<bool(const SolveProgress&)> progress = {};
    /// Replaces the built-in sparse LU, for example with `makeUmfpack`.
    FactorizationMaker factorization = {};
};

/// A solver with its settings, so that it can be listed and chosen by name.
template <class Problem> struct NamedSolver {
    std::string_view name;
    std::string_view description;
    SolveReport (*solve)(const Problem&, const SolveOptions&);
};

} // namespace carom
