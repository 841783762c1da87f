// A shape with a material, which a body can carry.
#pragma once

#include "Simmath/geometry/ContactGeometry.h"

namespace SimTK::inline carom_abi {

SimTK_DEFINE_UNIQUE_INDEX_TYPE(ContactCliqueId);

/// The stiffness is a modulus, in force over area. The dissipation is in time over length: the
/// slope of the restitution against the speed of impact. Viscous friction is in the same unit.
class ContactMaterial {
public:
    ContactMaterial() = default;
    ContactMaterial(Real stiffness, Real dissipation, Real staticFriction, Real dynamicFriction,
                    Real viscousFriction = 0) {
        setStiffness(stiffness)
            .setDissipation(dissipation)
            .setFriction(staticFriction, dynamicFriction, viscousFriction);
    }

    bool isValid() const { return stiffness_ > 0; }
    void clear() { *this = {}; }
    Real getStiffness() const { return stiffness_; }
    Real getStiffness23() const { return stiffness23_; } ///< To the power of 2/3.
    Real getDissipation() const { return dissipation_; }
    Real getStaticFriction() const { return staticFriction_; }
    Real getDynamicFriction() const { return dynamicFriction_; }
    Real getViscousFriction() const { return viscousFriction_; }
    ContactMaterial& setStiffness(Real stiffness);
    ContactMaterial& setDissipation(Real dissipation);
    ContactMaterial& setFriction(Real staticFriction, Real dynamicFriction,
                                 Real viscousFriction = 0);

    /// The stiffness for Hertz contact.
    static Real calcPlaneStrainStiffness(Real youngsModulus, Real poissonsRatio);
    /// The stiffness for a thin layer, as of an elastic foundation.
    static Real calcConfinedCompressionStiffness(Real youngsModulus, Real poissonsRatio);
    static Real calcDissipationFromObservedRestitution(Real restitution, Real speed);

private:
    Real stiffness_ = NaN, stiffness23_ = NaN, dissipation_ = 0;
    Real staticFriction_ = 0, dynamicFriction_ = 0, viscousFriction_ = 0;
};

/// Surfaces do not touch if they are on one body, or share a clique. A mesh needs the thickness of
/// its elastic layer.
class ContactSurface {
public:
    ContactSurface();
    ContactSurface(const ContactGeometry& shape, const ContactMaterial& material,
                   Real thickness = 0);
    CAROM_DECLARE_COPYING(ContactSurface);

    ContactSurface& setShape(const ContactGeometry& shape) {
        shape_ = shape;
        return *this;
    }
    ContactSurface& setMaterial(const ContactMaterial& material, Real thickness = 0) {
        material_ = material;
        return setThickness(thickness);
    }
    ContactSurface& setThickness(Real thickness);
    const ContactGeometry& getShape() const { return shape_; }
    ContactGeometry& updShape() { return shape_; }
    const ContactMaterial& getMaterial() const { return material_; }
    ContactMaterial& updMaterial() { return material_; }
    Real getThickness() const { return thickness_; }

    static ContactCliqueId createNewContactClique();
    ContactSurface& joinClique(ContactCliqueId clique);
    void leaveClique(ContactCliqueId clique);
    bool isInSameClique(const ContactSurface& other) const {
        return cliquesIntersect(cliques_, other.cliques_);
    }
    static bool cliquesIntersect(const Array_<ContactCliqueId, short>& a,
                                 const Array_<ContactCliqueId, short>& b);
    const Array_<ContactCliqueId, short>& getCliques() const { return cliques_; }

    ContactSurface& setIndexOnBody(int index) {
        indexOnBody_ = index;
        return *this;
    }
    ContactSurface& setUserRef(void* reference) {
        userRef_ = reference;
        return *this;
    }
    int getIndexOnBody() const { return indexOnBody_; }
    void* getUserRef() const { return userRef_; }

private:
    ContactGeometry shape_;
    ContactMaterial material_;
    Real thickness_ = 0;
    Array_<ContactCliqueId, short> cliques_; // Ascending.
    int indexOnBody_ = -1;
    void* userRef_ = nullptr;
};

} // namespace SimTK::inline carom_abi
