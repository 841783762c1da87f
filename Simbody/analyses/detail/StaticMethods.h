// The two ways of bringing a RestingModel to its equilibrium.
#pragma once

#include "Simbody/analyses/detail/RestingModel.h"

namespace carom::detail {

struct StaticEffort {
    int iterations = 0;
    bool wentUphill = false; ///< Its first move was against the forces, as to an unstable pose.
};

StaticEffort balanceForces(RestingModel& model, const StaticSettings& settings);
StaticEffort drainKineticEnergy(RestingModel& model, const StaticSettings& settings);

} // namespace carom::detail
