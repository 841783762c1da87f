// How two surfaces overlap.
#pragma once

#include "SimTKcommon/mechanics/Transform.h"
#include "SimTKcommon/values/Index.h"

#include <set>
#include <vector>

namespace SimTK::inline carom_abi {

// clang-format off
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ContactSurfaceIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ContactId);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ContactTypeId);
// clang-format on

} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// In the frame of the first surface, unless the kind is PointInGround.
struct Overlap {
    enum class Kind { None, Circular, Elliptical, BrickHalfSpace, Mesh, PointInGround };

    Kind kind = Kind::None;
    ContactSurfaceIndex surface1, surface2;
    ContactId id;
    Transform X_S1S2;
    Real depth = 0;

    // At a point. The origin is midway between the surfaces, z points from the first to the second,
    // and x is along the greatest curvature.
    Transform X_S1C;
    Vec2 curvatures{0}; ///< Of the gap: the greatest and the least.
    Vec2 radii{0};      ///< Of the two surfaces, if they are circular.

    /// Of each mesh: those that reach into the other surface, ascending.
    std::vector<int> faces1, faces2;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// It holds the data of every kind, so that slicing a derived class loses nothing.
class Contact {
public:
    Contact() = default;

    bool isEmpty() const { return overlap.kind == carom::detail::Overlap::Kind::None; }
    void clear() { *this = {}; }
    ContactTypeId getTypeId() const { return ContactTypeId(int(overlap.kind)); }
    /// Two surfaces always have the same one.
    ContactId getContactId() const { return overlap.id; }
    ContactSurfaceIndex getSurface1() const { return overlap.surface1; }
    ContactSurfaceIndex getSurface2() const { return overlap.surface2; }
    /// X_S1S2.
    const Transform& getTransform() const { return overlap.X_S1S2; }

    carom::detail::Overlap overlap;

protected:
    mutable std::set<int> faceSets_[2]; // Filled when they are asked for.
};

} // namespace SimTK::inline carom_abi

namespace carom::detail {

template <class Derived, Overlap::Kind Kind> class ContactOf : public Contact {
public:
    static ContactTypeId classTypeId() { return ContactTypeId(int(Kind)); }
    static bool isInstance(const Contact& contact) { return contact.overlap.kind == Kind; }
    static const Derived& getAs(const Contact& contact) {
        if (!isInstance(contact))
            throw Exception::APIArgcheckFailed(
                "A Contact was used as one of another kind. Ask isInstance first.");
        return static_cast<const Derived&>(contact);
    }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

class CircularPointContact
    : public carom::detail::ContactOf<CircularPointContact,
                                      carom::detail::Overlap::Kind::Circular> {
public:
    Real getRadius1() const { return overlap.radii[0]; }
    Real getRadius2() const { return overlap.radii[1]; }
    Real getEffectiveRadius() const { return 1 / overlap.curvatures[0]; }
    Real getDepth() const { return overlap.depth; }
    const Vec3& getOrigin() const { return overlap.X_S1C.p(); }
    UnitVec3 getNormal() const { return overlap.X_S1C.z(); }
};

class EllipticalPointContact
    : public carom::detail::ContactOf<EllipticalPointContact,
                                      carom::detail::Overlap::Kind::Elliptical> {
public:
    const Vec2& getCurvatures() const { return overlap.curvatures; }
    const Transform& getContactFrame() const { return overlap.X_S1C; }
    Real getDepth() const { return overlap.depth; }
};

/// The half-space is the first surface.
class BrickHalfSpaceContact
    : public carom::detail::ContactOf<BrickHalfSpaceContact,
                                      carom::detail::Overlap::Kind::BrickHalfSpace> {
public:
    Real getDepth() const { return overlap.depth; }
};

class TriangleMeshContact
    : public carom::detail::ContactOf<TriangleMeshContact, carom::detail::Overlap::Kind::Mesh> {
public:
    const std::set<int>& getSurface1Faces() const { return asSet(overlap.faces1, faceSets_[0]); }
    const std::set<int>& getSurface2Faces() const { return asSet(overlap.faces2, faceSets_[1]); }

private:
    static const std::set<int>& asSet(const std::vector<int>& faces, std::set<int>& set);
};

/// What a GeneralContactSubsystem gives for smooth shapes. It is in Ground.
class PointContact
    : public carom::detail::ContactOf<PointContact, carom::detail::Overlap::Kind::PointInGround> {
public:
    Vec3 getLocation() const { return overlap.X_S1C.p(); }
    Vec3 getNormal() const { return overlap.X_S1C.z(); }
    Real getDepth() const { return overlap.depth; }
    Real getRadiusOfCurvature1() const { return 1 / overlap.curvatures[0]; }
    Real getRadiusOfCurvature2() const { return 1 / overlap.curvatures[1]; }
    Real getEffectiveRadiusOfCurvature() const {
        return 1 / std::sqrt(overlap.curvatures[0] * overlap.curvatures[1]);
    }
};

} // namespace SimTK::inline carom_abi
