#pragma once

#include "Nonsmooth/solvers/core/SolveOptions.h"
#include "Nonsmooth/solvers/factorization/SparseFactorization.h"

namespace carom::detail {

/// The back end that the options name, or KLU.
std::unique_ptr<SparseFactorization> chosenFactorization(const SolveOptions& options);

} // namespace carom::detail
