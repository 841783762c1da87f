// Two uses of the Assembler that Simbody has names for. Both keep the constraints, change only q,
// and leave the State as it was if they fail.
#pragma once

#include "Simbody/system/MultibodySystem.h"

namespace SimTK::inline carom_abi {

class LocalEnergyMinimizer {
public:
    /// Goes down to a minimum of the potential energy. Forces that have none are ignored; see
    /// carom::findEquilibrium for those.
    static void minimizeEnergy(const MultibodySystem& system, State& state, Real tolerance);
};

class ObservedPointFitter {
public:
    /// Brings the stations of each body as near as it can to their targets in Ground. Returns the
    /// root of the weighted mean of the squared distances. A target that is not finite is left out.
    static Real findBestFit(const MultibodySystem& system, State& state,
                            const Array_<MobilizedBodyIndex>& bodies,
                            const Array_<Array_<Vec3>>& stations,
                            const Array_<Array_<Vec3>>& targets,
                            const Array_<Array_<Real>>& weights, Real tolerance = 0.001);
    static Real findBestFit(const MultibodySystem& system, State& state,
                            const Array_<MobilizedBodyIndex>& bodies,
                            const Array_<Array_<Vec3>>& stations,
                            const Array_<Array_<Vec3>>& targets, Real tolerance = 0.001);
};

} // namespace SimTK::inline carom_abi
