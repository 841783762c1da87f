#pragma once

#include "Nonsmooth/solvers/core/detail/Monitor.h"
#include "Nonsmooth/solvers/optimization/QuadraticProgram.h"

namespace carom::detail {

/// What optimalityError divides by.
Real errorScale(const QuadraticProgram& program);
/// Its iterates are x followed by the multipliers of A's rows.
Monitor monitorOf(const QuadraticProgram& program, const SolveOptions& options);

} // namespace carom::detail
