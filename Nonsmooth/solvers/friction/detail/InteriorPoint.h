// A primal-dual interior-point method on the friction cones.
#pragma once

#include "Nonsmooth/solvers/friction/detail/ContactSystem.h"

namespace carom::detail {

struct PathSettings {
    /// How far inside the cones the path starts.
    Real depth = 1;
    /// How much of the way to the surface of a cone a step may go.
    Real boldness = 0.9;
    /// It gives up after this many steps without progress.
    int patience = 100;
};

/// Follows the central path from near x, until the solve is over or the path ends. Leaves the best
/// of its own iterates in x. Rounding ends the path near an error of 1e-8, so Newton steps should
/// follow.
template <int D>
void followCentralPath(ScaledContacts<D>& contacts, ContactSystem<D>& system, DenseVector& x,
                       const PathSettings& settings);

} // namespace carom::detail
