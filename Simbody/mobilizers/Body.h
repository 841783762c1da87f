// The mass, surfaces and looks of a body, apart from its place in a model.
#pragma once

#include "Simbody/contact/ContactSurface.h"

namespace SimTK::inline carom_abi {

/// A value, which a MobilizedBody copies. Change the copy through MobilizedBody::updBody().
class Body {
public:
    class Rigid;
    class Massless;
    class Ground;

    Body();
    Body(const MassProperties& properties);
    CAROM_DECLARE_COPYING(Body);

    const MassProperties& getDefaultRigidBodyMassProperties() const { return massProperties_; }
    Body& setDefaultRigidBodyMassProperties(const MassProperties& properties) {
        massProperties_ = properties;
        return *this;
    }

    /// Returns the decoration's index on this body.
    int addDecoration(const Transform& X_BD, const DecorativeGeometry& geometry);
    int addDecoration(const DecorativeGeometry& geometry) {
        return addDecoration(Transform(), geometry);
    }
    int getNumDecorations() const { return decorations_.size(); }
    const DecorativeGeometry& getDecoration(int i) const { return decorations_.at(i); }
    DecorativeGeometry& updDecoration(int i) { return decorations_.at(i); }

    /// Returns the surface's index on this body.
    int addContactSurface(const Transform& X_BS, const ContactSurface& surface);
    int addContactSurface(const ContactSurface& surface) {
        return addContactSurface(Transform(), surface);
    }
    int getNumContactSurfaces() const { return surfaces_.size(); }
    const ContactSurface& getContactSurface(int i) const { return surfaces_.at(i).surface; }
    ContactSurface& updContactSurface(int i) { return surfaces_.at(i).surface; }
    const Transform& getContactSurfaceTransform(int i) const { return surfaces_.at(i).X_BS; }
    Transform& updContactSurfaceTransform(int i) { return surfaces_.at(i).X_BS; }

private:
    struct PlacedSurface {
        Transform X_BS;
        ContactSurface surface;
    };

    MassProperties massProperties_;
    Array_<DecorativeGeometry, int> decorations_;
    Array_<PlacedSurface, int> surfaces_;
};

class Body::Rigid : public Body {
public:
    Rigid() = default;
    explicit Rigid(const MassProperties& properties) : Body(properties) {}
    Rigid& setDefaultRigidBodyMassProperties(const MassProperties& properties) {
        Body::setDefaultRigidBodyMassProperties(properties);
        return *this;
    }
};

class Body::Massless : public Body {
public:
    Massless() : Body(MassProperties()) {}
};

class Body::Ground : public Body {
public:
    Ground() : Body(MassProperties(Infinity, Vec3(0), UnitInertia(1))) {}
};

} // namespace SimTK::inline carom_abi
