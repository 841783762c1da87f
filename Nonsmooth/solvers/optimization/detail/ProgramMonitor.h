// The error measure of a QP, for the methods that solve one.
#pragma once

#include "Nonsmooth/solvers/core/detail/Monitor.h"
#include "Nonsmooth/solvers/optimization/QuadraticProgram.h"

namespace carom::detail {

/// The units of optimalityError: one for x and A x, and one for gradients and multipliers.
struct ProgramUnits {
    /// The least that they can be.
    explicit ProgramUnits(const QuadraticProgram& program);

    Real primal, dual;
};

/// Its iterates are x followed by the multipliers of A's rows.
Monitor monitorOf(const QuadraticProgram& program, const SolveOptions& options);

} // namespace carom::detail
