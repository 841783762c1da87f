// The tentative prolongator of smoothed aggregation (Vanek, Mandel and Brezina, Computing 56,
// 1996): neighbouring nodes move together, as a rigid body.
#pragma once

#include "Nonsmooth/solvers/core/EigenTypes.h"
#include "Nonsmooth/solvers/elastic/detail/FloatBlocks.h"

namespace carom::detail {

/// What the six rigid motions do to each unknown.
using RigidModes = std::vector<std::array<Real, 6>>;

/// With no positions, the three turns are zero.
RigidModes listRigidModes(const DenseMatrix& nodes, int nodeCount);

/// Its columns are orthonormal, or zero where an aggregate has fewer than six motions. `modes`
/// become those of the aggregates. A node that is strongly joined to none belongs to none.
template <int N>
FloatBlocks<N, 6> aggregate(const FloatBlocks<N, N>& A, RigidModes& modes, WorkerPool& pool);

} // namespace carom::detail
