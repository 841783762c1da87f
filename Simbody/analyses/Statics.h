// Static equilibrium, and series of equilibria.
#pragma once

#include "SimTKcommon/events/Callbacks.h"
#include "Simbody/analyses/SolverSettings.h"
#include "Simbody/system/MultibodySystem.h"

namespace carom {

struct Equilibrium {
    int iterations = 0;
    Real imbalance = 0; ///< The largest force that is left on a speed.
    /// The static ones. Of redundant rows, the dependent ones get zero.
    Vector multipliers = {};
};

/// Moves the State to rest at an equilibrium, at its time. Driven joints stand where their drives
/// put them. A failure leaves the State as it was.
Equilibrium findEquilibrium(const MultibodySystem& system, State& state,
                            const StaticSettings& settings = {});

/// Follows the equilibrium through times that ascend from the State's. The observer gets each,
/// realized through Acceleration with the driven joints locked, so that its reactions are static.
/// No handler or reporter runs. A failure leaves the State at the last equilibrium.
void analyzeQuasiStatics(const MultibodySystem& system, State& state,
                         const std::vector<Real>& times, const Observer& observer,
                         const StaticSettings& settings = {});

} // namespace carom
