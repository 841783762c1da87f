// Finds the overlaps of the surfaces that bodies carry.
#pragma once

#include "Simbody/system/MultibodySystem.h"
#include "Simmath/collision/Contact.h"

namespace carom::detail {
class SurfaceSet;
class Tracker;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

class ContactSnapshot {
public:
    Real getTimestamp() const { return time_; }
    int getNumContacts() const { return static_cast<int>(contacts_.size()); }
    const Contact& getContact(int n) const {
        carom::detail::requireIndex("ContactSnapshot::getContact", n, getNumContacts());
        return contacts_[n];
    }
    /// It is empty if there is none.
    const Contact& getContactById(ContactId id) const;
    /// It is invalid if they do not touch.
    ContactId getContactIdForSurfacePair(ContactSurfaceIndex one, ContactSurfaceIndex other) const;
    bool hasContact(ContactId id) const { return !getContactById(id).isEmpty(); }
    bool hasContact(ContactSurfaceIndex one, ContactSurfaceIndex other) const {
        return getContactIdForSurfacePair(one, other).isValid();
    }

private:
    friend class carom::detail::Tracker;
    Real time_ = NaN;
    Array_<Contact> contacts_;
};

std::ostream& operator<<(std::ostream& out, const ContactSnapshot& snapshot);

/// Surfaces are numbered by body, and then in the order of addition, when the topology is realized.
class ContactTrackerSubsystem : public Subsystem {
public:
    ContactTrackerSubsystem() = default;
    explicit ContactTrackerSubsystem(MultibodySystem& system);
    CAROM_DOWNCASTS(ContactTrackerSubsystem, Subsystem)

    /// Needs stage Position.
    const ContactSnapshot& getActiveContacts(const State& state) const;

    int getNumSurfaces() const;
    ContactSurfaceIndex getContactSurfaceIndex(MobilizedBodyIndex body, int ordinal) const;
    const MobilizedBody& getMobilizedBody(ContactSurfaceIndex surface) const;
    const ContactSurface& getContactSurface(ContactSurfaceIndex surface) const;
    const Transform& getContactSurfaceTransform(ContactSurfaceIndex surface) const;

    const carom::detail::SurfaceSet& surfaces() const;
};

} // namespace SimTK::inline carom_abi
