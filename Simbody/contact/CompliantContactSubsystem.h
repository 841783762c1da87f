// Elastic forces, with dissipation and friction, at the overlaps that a tracker finds.
#pragma once

#include "Simbody/contact/ContactForce.h"
#include "Simbody/contact/ContactTrackerSubsystem.h"
#include "Simbody/forces/ForceSubsystem.h"

namespace SimTK::inline carom_abi {

class CompliantContactSubsystem : public ForceSubsystem {
public:
    CompliantContactSubsystem() = default;
    CompliantContactSubsystem(MultibodySystem& system, const ContactTrackerSubsystem& tracker);
    CAROM_DOWNCASTS(CompliantContactSubsystem, ForceSubsystem)

    const ContactTrackerSubsystem& getContactTrackerSubsystem() const;
    const MultibodySystem& getMultibodySystem() const {
        return MultibodySystem::downcast(getSystem());
    }

    /// The slip at which friction reaches its static value. The default is 0.01. A change
    /// invalidates the topology.
    void setTransitionVelocity(Real speed);
    Real getTransitionVelocity() const;
    Real getOOTransitionVelocity() const { return 1 / getTransitionVelocity(); }

    /// Adds a z that integrates the power that is lost.
    void setTrackDissipatedEnergy(bool tracks);
    bool getTrackDissipatedEnergy() const;
    Real getDissipatedEnergy(const State& state) const;
    void setDissipatedEnergy(State& state, Real energy) const;

    // These need stage Velocity.
    int getNumContactForces(const State& state) const;
    const ContactForce& getContactForce(const State& state, int n) const;
    /// It is not valid if there is none.
    const ContactForce& getContactForceById(const State& state, ContactId id) const;
    bool calcContactPatchDetailsById(const State& state, ContactId id, ContactPatch& patch) const;
};

} // namespace SimTK::inline carom_abi
