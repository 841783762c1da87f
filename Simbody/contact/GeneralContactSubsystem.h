// Simbody's older interface: sets of shapes, whose overlaps force elements turn into forces.
#pragma once

#include "Simbody/system/MultibodySystem.h"
#include "Simmath/collision/Contact.h"

namespace carom::detail {
class SurfaceSet;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

SimTK_DEFINE_UNIQUE_INDEX_TYPE(ContactSetIndex);

/// Only shapes of one set touch. They are numbered in the order of addition.
class GeneralContactSubsystem : public Subsystem {
public:
    GeneralContactSubsystem() = default;
    explicit GeneralContactSubsystem(MultibodySystem& system);
    CAROM_DOWNCASTS(GeneralContactSubsystem, Subsystem)

    ContactSetIndex createContactSet();
    int getNumContactSets() const;
    void addBody(ContactSetIndex set, const MobilizedBody& body, const ContactGeometry& shape,
                 const Transform& X_BS);
    int getNumBodies(ContactSetIndex set) const;
    const MobilizedBody& getBody(ContactSetIndex set, ContactSurfaceIndex index) const;
    const ContactGeometry& getBodyGeometry(ContactSetIndex set, ContactSurfaceIndex index) const;
    ContactGeometry& updBodyGeometry(ContactSetIndex set, ContactSurfaceIndex index);
    const Transform& getBodyTransform(ContactSetIndex set, ContactSurfaceIndex index) const;
    Transform& updBodyTransform(ContactSetIndex set, ContactSurfaceIndex index);

    /// Needs stage Position. Smooth shapes give a PointContact, and a mesh a TriangleMeshContact.
    const Array_<Contact>& getContacts(const State& state, ContactSetIndex set) const;

    const carom::detail::SurfaceSet& surfaces(ContactSetIndex set) const;
};

} // namespace SimTK::inline carom_abi
