// The base of subsystems that apply forces.
#pragma once

#include "SimTKcommon/system/Subsystem.h"
#include "Simbody/forces/Couplings.h"
#include "Simbody/forces/ForceSlopes.h"

namespace SimTK::inline carom_abi {

class ForceSubsystem : public Subsystem {
public:
    /// Adds to MultibodySystem::updRigidBodyForces and updMobilityForces while it realizes
    /// Dynamics.
    class Guts : public Subsystem::Guts {
    public:
        using Subsystem::Guts::Guts;
        virtual Real calcPotentialEnergy(const State& state) const = 0;
        /// Of mass that is its own, and not the matter's.
        virtual Real calcOwnKineticEnergy(const State&) const { return 0; }
        /// As ForceElement's.
        virtual bool addSlopes(const State&, carom::ForceSlopes&) const { return false; }
        /// Says which element gives a force that is not finite, for an error message, or nothing.
        virtual std::string describeNonFiniteForce(const State&) const { return {}; }
        virtual void declareCouplings(const State&, carom::Couplings& couplings) const {
            couplings.joinEverything();
        }
    };

    CAROM_DOWNCASTS(ForceSubsystem, Subsystem)
    const Guts& getRep() const { return static_cast<const Guts&>(getSubsystemGuts()); }
    Guts& updRep() { return static_cast<Guts&>(updSubsystemGuts()); }
};

using ForceSubsystemRep = ForceSubsystem::Guts;

inline bool ForceSubsystem::isInstanceOf(const Subsystem& handle) {
    return handle.hasGuts() && dynamic_cast<const Guts*>(&handle.getSubsystemGuts()) != nullptr;
}

} // namespace SimTK::inline carom_abi
