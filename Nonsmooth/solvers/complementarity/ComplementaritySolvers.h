// The methods for LCPs, mixed LCPs, relay and box problems, and NCPs. A report's solution is z, and
// its error is complementarityError(). See Cottle, Pang and Stone, "The Linear Complementarity
// Problem" (1992).
#pragma once

#include "Nonsmooth/solvers/complementarity/ComplementarityProblem.h"
#include "Nonsmooth/solvers/core/SolveOptions.h"

#include <span>

namespace carom {

/// The default, which needs no tuning. It tries the methods below, and restarts them.
SolveReport solveLcp(const BoxProblem& problem, const SolveOptions& options = {});

/// Lemke's method with lexicographic pivoting, on a dense tableau. It finds a solution, if there is
/// one, when M is copositive-plus (positive semidefinite, for example) or a P-matrix.
SolveReport solveLemke(const BoxProblem& problem, const SolveOptions& options = {});

/// Projected Gauss-Seidel, or SOR if the relaxation is not 1. It suits a symmetric positive
/// semidefinite M.
SolveReport solvePgs(const BoxProblem& problem, const SolveOptions& options = {},
                     Real relaxation = 1);

/// Semismooth Newton on the Fischer-Burmeister function, with Levenberg-Marquardt steps where
/// Newton's fail.
SolveReport solveNewton(const BoxProblem& problem, const SolveOptions& options = {});
SolveReport solveNewton(const NcpProblem& problem, const SolveOptions& options = {});

/// Predictor-corrector steps, finished by Newton's. It suits a large positive semidefinite M.
SolveReport solveInteriorPoint(const BoxProblem& problem, const SolveOptions& options = {});

/// Tries each choice of active bounds, of which there may be at most 30.
SolveReport solveByEnumeration(const BoxProblem& problem, const SolveOptions& options = {});

/// The default comes first.
std::span<const NamedSolver<BoxProblem>> lcpSolvers();
const NamedSolver<BoxProblem>& findLcpSolver(std::string_view name);

} // namespace carom
