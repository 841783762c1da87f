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

    Body() = default;

    const MassProperties& getDefaultRigidBodyMassProperties() const { return massProperties_; }
    Body& setDefaultRigidBodyMassProperties(const MassProperties& properties) {
        massProperties_ = properties;
        return *this;
    }

    /// Returns the decoration's index on this body.
    int addDecoration(const Transform& X_BD, const DecorativeGeometry& geometry) {
        decorations_.push_back(
            geometry.placedOn(geometry.getBodyId(), X_BD).setIndexOnBody(getNumDecorations()));
        return getNumDecorations() - 1;
    }
    int addDecoration(const DecorativeGeometry& geometry) {
        return addDecoration(Transform(), geometry);
    }
    int getNumDecorations() const { return decorations_.size(); }
    const DecorativeGeometry& getDecoration(int i) const { return decorations_.at(i); }
    DecorativeGeometry& updDecoration(int i) { return decorations_.at(i); }

    /// Returns the surface's index on this body.
    int addContactSurface(const Transform& X_BS, const ContactSurface& surface) {
        surfaces_.push_back(
            {X_BS, ContactSurface(surface).setIndexOnBody(getNumContactSurfaces())});
        return getNumContactSurfaces() - 1;
    }
    int addContactSurface(const ContactSurface& surface) {
        return addContactSurface(Transform(), surface);
    }
    int getNumContactSurfaces() const { return surfaces_.size(); }
    const ContactSurface& getContactSurface(int i) const { return surfaces_.at(i).second; }
    ContactSurface& updContactSurface(int i) { return surfaces_.at(i).second; }
    const Transform& getContactSurfaceTransform(int i) const { return surfaces_.at(i).first; }
    Transform& updContactSurfaceTransform(int i) { return surfaces_.at(i).first; }

protected:
    explicit Body(const MassProperties& properties) : massProperties_(properties) {}

private:
    MassProperties massProperties_{1, Vec3(0), Inertia(1)};
    Array_<DecorativeGeometry, int> decorations_;
    Array_<std::pair<Transform, ContactSurface>, int> surfaces_;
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

namespace carom::detail {

/// A Body argument, for which MassProperties alone may stand.
class BodyArgument {
public:
    BodyArgument(const Body& body) : given_(&body) {}
    BodyArgument(const MassProperties& properties) : made_(properties) {}
    const Body& get() const { return given_ ? *given_ : made_; }

private:
    const Body* given_ = nullptr;
    Body::Rigid made_;
};

} // namespace carom::detail
