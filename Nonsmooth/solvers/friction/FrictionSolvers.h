// The methods for frictional contact. A report's solution is r, and its error is frictionError().
// Acary, Brémond and Huber survey them in "On solving contact problems with Coulomb friction"
// (2018).
#pragma once

#include "Nonsmooth/solvers/core/SolveOptions.h"
#include "Nonsmooth/solvers/friction/FrictionProblem.h"

#include <span>

namespace carom {

/// The default, which needs no tuning. It joins Gauss-Seidel, Newton and interior-point steps.
SolveReport solveFriction(const FrictionProblem& problem, const SolveOptions& options = {});

/// How a sweep solves for one contact.
enum class LocalSolver {
    Exact,              ///< Open, sticking or sliding, in closed form or by one scalar equation.
    Newton,             ///< On Alart and Curnier's function.
    IteratedProjection, ///< Projections until they settle.
    Projection          ///< One projection.
};

struct SweepOptions {
    LocalSolver localSolver = LocalSolver::Exact;
    /// Between 0 and 2. Any value but 1 makes the method PSOR.
    Real relaxation = 1;
    /// Anderson's acceleration.
    bool usesMixing = false;
};

/// Block Gauss-Seidel and projected successive over-relaxation.
SolveReport solveNsgs(const FrictionProblem& problem, const SolveOptions& options = {},
                      const SweepOptions& sweeps = {});

enum class ContactFunction { AlartCurnier, FischerBurmeister, NaturalMap };

/// Semismooth Newton with a line search. It may stall if W is singular.
SolveReport solveNewton(const FrictionProblem& problem, const SolveOptions& options = {},
                        ContactFunction function = ContactFunction::AlartCurnier);
/// The same on a sequence of problems, each with a multiple of the identity added to W.
SolveReport solveProximalNewton(const FrictionProblem& problem, const SolveOptions& options = {},
                                ContactFunction function = ContactFunction::NaturalMap);

/// Solves in turn for the normal reactions and for the tangential ones.
SolveReport solvePanagiotopoulos(const FrictionProblem& problem, const SolveOptions& options = {});
/// A fixed point over problems whose friction thresholds are given.
SolveReport solveTresca(const FrictionProblem& problem, const SolveOptions& options = {});
/// A fixed point over second-order-cone QPs, whose slip speeds are given.
SolveReport solveConeFixedPoint(const FrictionProblem& problem, const SolveOptions& options = {});

/// The alternating direction method of multipliers, with an adaptive penalty.
SolveReport solveAdmm(const FrictionProblem& problem, const SolveOptions& options = {});
/// Predictor-corrector steps with Nesterov-Todd scaling.
SolveReport solveInteriorPoint(const FrictionProblem& problem, const SolveOptions& options = {});

// The methods for variational inequalities, on De Saxcé's velocity.
SolveReport solveFixedPoint(const FrictionProblem& problem, const SolveOptions& options = {});
SolveReport solveExtragradient(const FrictionProblem& problem, const SolveOptions& options = {});
/// Each contact has a step of its own size.
SolveReport solveUzawa(const FrictionProblem& problem, const SolveOptions& options = {});
/// Solves with M in each iteration, and never forms W.
SolveReport solveUzawa(const GlobalFrictionProblem& problem, const SolveOptions& options = {});

using FrictionSolver = std::function<SolveReport(const FrictionProblem&, const SolveOptions&)>;

/// Reduces a global problem, and solves it by any method, or by the default. The time includes the
/// reduction, and the error is measured on the global form.
SolveReport solveFriction(const GlobalFrictionProblem& problem, const SolveOptions& options = {},
                          const FrictionSolver& solver = {});

/// The default comes first.
std::span<const NamedSolver<FrictionProblem>> frictionSolvers();
const NamedSolver<FrictionProblem>& findFrictionSolver(std::string_view name);

} // namespace carom
