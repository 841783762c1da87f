// The built-in mobilizers. Unless a class says otherwise, u is the derivative of q.
#pragma once

#include "SimTKcommon/utilities/detail/Handle.h"
#include "Simbody/mobilizers/MobilizedBody.h"

namespace carom::detail {

/// The constructors and typed accessors of a mobilizer. Q and U are Real or a Vec.
template <class Derived, MobilizerType Type, class Q, class U = Q>
class TypedMobilizer : public MobilizedBody {
    template <class T> static const T& as(const Real* first) {
        return *reinterpret_cast<const T*>(first);
    }
    template <class T> static T& as(Real* first) { return *reinterpret_cast<T*>(first); }
    static Vector& contiguous(Vector& v) {
        if (!v.hasContiguousData())
            throw Exception::APIArgcheckFailed(
                "A mobilizer's part cannot be taken from a strided view. Copy it to a Vector.");
        return v;
    }

public:
    TypedMobilizer() = default;
    TypedMobilizer(MobilizedBody& parent, const Transform& X_PF, const Body& body,
                   const Transform& X_BM, Direction direction = Forward)
        : MobilizedBody(Type, parent, X_PF, body, X_BM, direction) {}
    TypedMobilizer(MobilizedBody& parent, const Body& body, Direction direction = Forward)
        : TypedMobilizer(parent, Transform(), body, Transform(), direction) {}

    static bool isInstanceOf(const MobilizedBody& handle) { return hasType(handle, Type); }
    static const Derived& downcast(const MobilizedBody& handle) {
        if (!isInstanceOf(handle)) failDowncast("mobilizer of that type");
        return static_cast<const Derived&>(handle);
    }
    static Derived& updDowncast(MobilizedBody& handle) {
        return const_cast<Derived&>(downcast(handle));
    }

    const Q& getQ(const State& s) const { return as<Q>(qData(s)); }
    const Q& getQDot(const State& s) const { return as<Q>(qDotData(s)); }
    const Q& getQDotDot(const State& s) const { return as<Q>(qDotDotData(s)); }
    const U& getU(const State& s) const { return as<U>(uData(s)); }
    const U& getUDot(const State& s) const { return as<U>(uDotData(s)); }
    void setQ(State& s, const Q& q) const { as<Q>(updQData(s)) = q; }
    void setU(State& s, const U& u) const { as<U>(updUData(s)) = u; }
    // This mobilizer's part of a contiguous vector that is laid out as the matter's q or u.
    const Q& getMyPartQ(const State& s, const Vector& likeQ) const {
        return updMyPartQ(s, const_cast<Vector&>(likeQ));
    }
    const U& getMyPartU(const State& s, const Vector& likeU) const {
        return updMyPartU(s, const_cast<Vector&>(likeU));
    }
    Q& updMyPartQ(const State& s, Vector& likeQ) const {
        return as<Q>(&updOneFromQPartition(s, 0, contiguous(likeQ)));
    }
    U& updMyPartU(const State& s, Vector& likeU) const {
        return as<U>(&updOneFromUPartition(s, 0, contiguous(likeU)));
    }
    const Q& getDefaultQ() const { return as<Q>(defaultQData()); }
    Derived& setDefaultQ(const Q& q) {
        as<Q>(updDefaultQData()) = q;
        return self();
    }
    Derived& setDefaultRotation(const Rotation& R) {
        fitDefaultRotation(R);
        return self();
    }
    Rotation getDefaultRotation() const { return defaultTransform().R(); }
    Transform getDefaultTransform() const { return defaultTransform(); }

    Derived& setDefaultInboardFrame(const Transform& X_PF) {
        MobilizedBody::setDefaultInboardFrame(X_PF);
        return self();
    }
    Derived& setDefaultOutboardFrame(const Transform& X_BM) {
        MobilizedBody::setDefaultOutboardFrame(X_BM);
        return self();
    }
    using MobilizedBody::addBodyDecoration;
    Derived& addBodyDecoration(const Transform& X_BD, const DecorativeGeometry& g) {
        MobilizedBody::addBodyDecoration(X_BD, g);
        return self();
    }
    Derived& addInboardDecoration(const Transform& X_FD, const DecorativeGeometry& g) {
        MobilizedBody::addInboardDecoration(X_FD, g);
        return self();
    }
    Derived& addOutboardDecoration(const Transform& X_MD, const DecorativeGeometry& g) {
        MobilizedBody::addOutboardDecoration(X_MD, g);
        return self();
    }

protected:
    Derived& self() { return static_cast<Derived&>(*this); }
    /// Sets the part of the default q that begins at `start`.
    template <class Part> Derived& setDefaultPart(int start, const Part& part) {
        as<Part>(updDefaultQData() + start) = part;
        return self();
    }
};

struct NoCoordinates {};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define CAROM_MOBILIZER(Name, ...)                                                                 \
    MobilizedBody::Name                                                                            \
        : public carom::detail::TypedMobilizer<Name, carom::detail::MobilizerType::Name,           \
                                               __VA_ARGS__>
// NOLINTEND(bugprone-macro-parentheses)

class CAROM_MOBILIZER(Ground, carom::detail::NoCoordinates) {};

/// Holds M on F.
class CAROM_MOBILIZER(Weld, carom::detail::NoCoordinates) {
public:
    using TypedMobilizer::TypedMobilizer;
};

/// Turns about z.
class CAROM_MOBILIZER(Pin, Real) {
public:
    using TypedMobilizer::TypedMobilizer;
    Pin& setDefaultAngle(Real angle) { return setDefaultQ(angle); }
    Real getDefaultAngle() const { return getDefaultQ(); }
    void setAngle(State& s, Real angle) const { setQ(s, angle); }
    Real getAngle(const State& s) const { return getQ(s); }
    void setRate(State& s, Real rate) const { setU(s, rate); }
    Real getRate(const State& s) const { return getU(s); }
    void applyPinTorque(const State& s, Real torque, Vector& mobilityForces) const {
        applyOneMobilityForce(s, 0, torque, mobilityForces);
    }
    Real getAppliedPinTorque(const State& s, const Vector& mobilityForces) const {
        return getOneFromUPartition(s, 0, mobilityForces);
    }
};

/// Slides along x.
class CAROM_MOBILIZER(Slider, Real) {
public:
    using TypedMobilizer::TypedMobilizer;
    Slider& setDefaultLength(Real length) { return setDefaultQ(length); }
    Real getDefaultLength() const { return getDefaultQ(); }
    void setLength(State& s, Real length) const { setQ(s, length); }
    Real getLength(const State& s) const { return getQ(s); }
    void setRate(State& s, Real rate) const { setU(s, rate); }
    Real getRate(const State& s) const { return getU(s); }
    void applyForce(const State& s, Real force, Vector& mobilityForces) const {
        applyOneMobilityForce(s, 0, force, mobilityForces);
    }
    Real getAppliedForce(const State& s, const Vector& mobilityForces) const {
        return getOneFromUPartition(s, 0, mobilityForces);
    }
};

/// Turns about z, and slides along it by the pitch for each radian.
class CAROM_MOBILIZER(Screw, Real) {
public:
    Screw() = default;
    Screw(MobilizedBody& parent, const Transform& X_PF, const Body& body, const Transform& X_BM,
          Real pitch, Direction direction = Forward)
        : TypedMobilizer(parent, X_PF, body, X_BM, direction) {
        setDefaultPitch(pitch);
    }
    Screw(MobilizedBody& parent, const Body& body, Real pitch, Direction direction = Forward)
        : Screw(parent, Transform(), body, Transform(), pitch, direction) {}
    Screw& setDefaultPitch(Real pitch);
    Real getDefaultPitch() const;
};

/// Turns about x, then about the new y.
class CAROM_MOBILIZER(Universal, Vec2) {
public:
    using TypedMobilizer::TypedMobilizer;
};

/// Turns about z, and slides along it.
class CAROM_MOBILIZER(Cylinder, Vec2) {
public:
    using TypedMobilizer::TypedMobilizer;
};

/// Turns about z, then slides along the new x.
class CAROM_MOBILIZER(BendStretch, Vec2) {
public:
    using TypedMobilizer::TypedMobilizer;
};

/// An angle about z, and then x and y in F.
class CAROM_MOBILIZER(Planar, Vec3) {
public:
    using TypedMobilizer::TypedMobilizer;
    Planar& setDefaultAngle(Real angle) { return setDefaultPart(0, angle); }
    Planar& setDefaultTranslation(const Vec2& xy) { return setDefaultPart(1, xy); }
    Real getDefaultAngle() const { return getDefaultQ()[0]; }
    const Vec2& getDefaultTranslation() const { return getDefaultQ().getSubVec<2>(1); }
    void setAngle(State& s, Real angle) const { setOneQ(s, 0, angle); }
    void setTranslation(State& s, const Vec2& xy) const { Vec2::updAs(updQData(s) + 1) = xy; }
    Real getAngle(const State& s) const { return getQ(s)[0]; }
    const Vec2& getTranslation(const State& s) const { return getQ(s).getSubVec<2>(1); }
};

/// Body-fixed x-y-z angles. Singular where the second is a right angle.
class CAROM_MOBILIZER(Gimbal, Vec3) {
public:
    using TypedMobilizer::TypedMobilizer;
    Gimbal& setDefaultRadius(Real radius); ///< For drawing only.
    Real getDefaultRadius() const;
};

/// The angles of a Gimbal, and then the position of M in F.
class CAROM_MOBILIZER(Bushing, Vec6) {
public:
    using TypedMobilizer::TypedMobilizer;
    Bushing& setDefaultTransform(const Transform& X) {
        return setDefaultRotation(X.R()).setDefaultPart(3, X.p());
    }
};

/// The position of M in F.
class CAROM_MOBILIZER(Translation, Vec3) {
public:
    using TypedMobilizer::TypedMobilizer;
    Translation& setDefaultTranslation(const Vec3& p) { return setDefaultQ(p); }
    const Vec3& getDefaultTranslation() const { return getDefaultQ(); }
    void setTranslation(State& s, const Vec3& p) const { setQ(s, p); }
    void setVelocity(State& s, const Vec3& v) const { setU(s, v); }
    const Vec3& getTranslation(const State& s) const { return getQ(s); }
    const Vec3& getVelocity(const State& s) const { return getU(s); }
    const Vec3& getAcceleration(const State& s) const { return getUDot(s); }
};

/// An azimuth about z, a zenith about the new y, and a radius along the new z or x.
class CAROM_MOBILIZER(SphericalCoords, Vec3) {
public:
    using TypedMobilizer::TypedMobilizer;
    SphericalCoords() = default;
    /// Each angle is its offset plus or minus its q.
    SphericalCoords(MobilizedBody& parent, const Transform& X_PF, const Body& body,
                    const Transform& X_BM, Real azimuthOffset, bool azimuthNegated,
                    Real zenithOffset, bool zenithNegated, CoordinateAxis radialAxis,
                    bool radialNegated, Direction direction = Forward);

    SphericalCoords& setRadialAxis(CoordinateAxis axis);
    SphericalCoords& setNegateAzimuth(bool negate) { return setNegated(0, negate); }
    SphericalCoords& setNegateZenith(bool negate) { return setNegated(1, negate); }
    SphericalCoords& setNegateRadial(bool negate) { return setNegated(2, negate); }
    CoordinateAxis getRadialAxis() const;
    bool isAzimuthNegated() const { return isNegated(0); }
    bool isZenithNegated() const { return isNegated(1); }
    bool isRadialNegated() const { return isNegated(2); }

    SphericalCoords& setDefaultAngles(const Vec2& angles) { return setDefaultPart(0, angles); }
    SphericalCoords& setDefaultRadius(Real radius) { return setDefaultPart(2, radius); }
    const Vec2& getDefaultAngles() const { return getDefaultQ().getSubVec<2>(0); }
    void setAngles(State& s, const Vec2& angles) const { Vec2::updAs(updQData(s)) = angles; }
    void setRadius(State& s, Real radius) const { setOneQ(s, 2, radius); }
    const Vec2& getAngles(const State& s) const { return getQ(s).getSubVec<2>(0); }
    Real getRadius(const State& s) const { return getQ(s)[2]; }

private:
    SphericalCoords& setNegated(int which, bool negate);
    bool isNegated(int which) const;
};

/// q is a quaternion, or body-fixed x-y-z angles. u is the angular velocity, expressed in F.
class CAROM_MOBILIZER(Ball, Vec4, Vec3) {
public:
    using TypedMobilizer::TypedMobilizer;
    Quaternion getDefaultQ() const { return Quaternion(TypedMobilizer::getDefaultQ()); }
    Ball& setDefaultRadius(Real radius); ///< For drawing only.
    Real getDefaultRadius() const;
};

/// As Ball, with M's origin at the radii times M's z axis, element by element.
class CAROM_MOBILIZER(Ellipsoid, Vec4, Vec3) {
public:
    using TypedMobilizer::TypedMobilizer;
    Ellipsoid() = default;
    Ellipsoid(MobilizedBody& parent, const Transform& X_PF, const Body& body, const Transform& X_BM,
              const Vec3& radii, Direction direction = Forward)
        : TypedMobilizer(parent, X_PF, body, X_BM, direction) {
        setDefaultRadii(radii);
    }
    Quaternion getDefaultQ() const { return Quaternion(TypedMobilizer::getDefaultQ()); }
    Ellipsoid& setDefaultRadii(const Vec3& radii);
    const Vec3& getDefaultRadii() const;
};

/// As Ball, and then the position and velocity of M in F.
class CAROM_MOBILIZER(Free, Vec7, Vec6) {
public:
    using TypedMobilizer::TypedMobilizer;
    Free& setDefaultTranslation(const Vec3& p) { return setDefaultPart(4, p); }
    Free& setDefaultQuaternion(const Quaternion& q) { return setDefaultPart(0, q.asVec4()); }
    Free& setDefaultTransform(const Transform& X) {
        return setDefaultRotation(X.R()).setDefaultTranslation(X.p());
    }
    const Vec3& getDefaultTranslation() const { return getDefaultQ().getSubVec<3>(4); }
    Quaternion getDefaultQuaternion() const { return Quaternion(getDefaultQ().getSubVec<4>(0)); }
};

/// As Ball, for a body that does not spin about z. u is the angular velocity's x and y, in M.
class CAROM_MOBILIZER(LineOrientation, Vec4, Vec2) {
public:
    using TypedMobilizer::TypedMobilizer;
    Quaternion getDefaultQ() const { return Quaternion(TypedMobilizer::getDefaultQ()); }
};

/// As LineOrientation, and then the position and velocity of M in F.
class CAROM_MOBILIZER(FreeLine, Vec7, Vec5) {
public:
    using TypedMobilizer::TypedMobilizer;
};

#undef CAROM_MOBILIZER

} // namespace SimTK::inline carom_abi
