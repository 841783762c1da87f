// The W of a global problem.
#pragma once

#include "Nonsmooth/solvers/factorization/detail/SupernodalLu.h"
#include "Nonsmooth/solvers/storage/BlockSparseMatrix.h"

#include <optional>

namespace carom::detail {

/// H' inv(M) H, given the factors of M. Nothing if `interrupted` says so, which is asked for each
/// contact.
std::optional<BlockSparseMatrix> formW(const SupernodalLu& lu, const CscMatrix& H, int dimension,
                                       const std::function<bool()>& interrupted);

} // namespace carom::detail
