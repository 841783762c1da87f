// Rigid contact under an error-controlled integrator.
#pragma once

#include "Nonsmooth/path/ImpulseSolverOptions.h"

namespace SimTK::inline carom_abi {
class MultibodySystem;
} // namespace SimTK::inline carom_abi

namespace carom {

class NonSmoothDynamicalSystem;

/// Adds the witnesses and the handler that locate and resolve impacts, lift-off, sticking and
/// slipping. Call it before realizeTopology(). They lie idle under a time-stepping scheme.
void useEventDrivenContact(MultibodySystem& system, const ImpulseSolverOptions& options = {});
void useEventDrivenContact(NonSmoothDynamicalSystem& system,
                           const ImpulseSolverOptions& options = {});

} // namespace carom
