// Orientations, as matrices and as quaternions.
#pragma once

#include "SimTKcommon/mechanics/UnitVec.h"
#include "SimTKcommon/values/SymMat.h"

namespace SimTK::inline carom_abi {

class Rotation;

/// Whether each later turn of a sequence is about the turned axes, or about the fixed ones.
enum BodyOrSpaceType { BodyRotationSequence, SpaceRotationSequence };

/// A Vec4 of length one, scalar first.
class Quaternion : public Vec4 {
public:
    Quaternion() : Vec4(1, 0, 0, 0) {}
    /// Normalizes. Zero gives the identity.
    explicit Quaternion(const Vec4& q) : Vec4(q) { normalizeThis(); }
    Quaternion(Real w, Real x, Real y, Real z) : Quaternion(Vec4(w, x, y, z)) {}
    /// For a vector that is known to have length one.
    Quaternion(const Vec4& unit, bool) : Vec4(unit) {}
    explicit Quaternion(const Rotation& R);

    const Vec4& asVec4() const { return *this; }
    Quaternion& normalizeThis();
    Quaternion normalize() const { return Quaternion(asVec4()); }
    Quaternion multiply(const Quaternion& right) const;
    Quaternion operator*(const Quaternion& right) const { return multiply(right); }

    void setQuaternionToZeroRotation() { *this = Quaternion(); }
    void setQuaternionFromAngleAxis(Real angle, const UnitVec3& axis);
    void setQuaternionFromAngleAxis(const Vec4& angleAxis);
    /// The angle, in (-Pi, Pi], and then the axis.
    Vec4 convertQuaternionToAngleAxis() const;
};

/// R_AB holds the axes of B, expressed in A, as its columns. Angles are in radians.
class Rotation : public Mat33 {
    using Axis = CoordinateAxis;

public:
    CAROM_INLINE Rotation() : Mat33(1) {}
    /// For a matrix that is known to be orthonormal.
    CAROM_INLINE Rotation(const Mat33& orthonormal, bool) : Mat33(orthonormal) {}
    /// A rotation close to a matrix that is nearly one.
    explicit Rotation(const Mat33& approximate) { setRotationFromApproximateMat33(approximate); }
    explicit Rotation(const Quaternion& q) { setRotationFromQuaternion(q); }
    Rotation(Real angle, Axis axis) { setRotationFromAngleAboutAxis(angle, axis); }
    Rotation(Real angle, const UnitVec3& axis) { setRotationFromAngleAboutUnitVector(angle, axis); }
    Rotation(Real angle, const Vec3& axis) : Rotation(angle, UnitVec3(axis)) {}
    Rotation(BodyOrSpaceType type, Real angle1, Axis axis1, Real angle2, Axis axis2);
    Rotation(BodyOrSpaceType type, Real angle1, Axis axis1, Real angle2, Axis axis2, Real angle3,
             Axis axis3);
    /// Points one axis along a direction.
    Rotation(const UnitVec3& direction, Axis axis);
    /// The same, and turns a second axis as near to `approximate` as it can go.
    Rotation(const UnitVec3& direction, Axis axis, const Vec3& approximate, Axis secondAxis);

    Rotation& setRotationToIdentityMatrix() { return *this = Rotation(); }
    Rotation& setRotationToNaN() {
        setToNaN();
        return *this;
    }
    Rotation& setRotationFromAngleAboutAxis(Real angle, Axis axis);
    Rotation& setRotationFromAngleAboutX(Real angle) { return *this = Rotation(angle, XAxis); }
    Rotation& setRotationFromAngleAboutY(Real angle) { return *this = Rotation(angle, YAxis); }
    Rotation& setRotationFromAngleAboutZ(Real angle) { return *this = Rotation(angle, ZAxis); }
    Rotation& setRotationFromAngleAboutUnitVector(Real angle, const UnitVec3& axis);
    Rotation& setRotationFromAngleAboutNonUnitVector(Real angle, const Vec3& axis) {
        return *this = Rotation(angle, axis);
    }
    CAROM_INLINE Rotation& setRotationFromQuaternion(const Quaternion& q);
    Rotation& setRotationFromApproximateMat33(const Mat33& m);
    Rotation& setRotationFromMat33TrustMe(const Mat33& m) { return *this = Rotation(m, true); }
    Rotation& setRotationFromOneAxis(const UnitVec3& direction, Axis axis) {
        return *this = Rotation(direction, axis);
    }
    Rotation& setRotationFromTwoAxes(const UnitVec3& direction, Axis axis, const Vec3& approximate,
                                     Axis secondAxis) {
        return *this = Rotation(direction, axis, approximate, secondAxis);
    }
    Rotation& setRotationFromTwoAnglesTwoAxes(BodyOrSpaceType type, Real angle1, Axis axis1,
                                              Real angle2, Axis axis2) {
        return *this = Rotation(type, angle1, axis1, angle2, axis2);
    }
    Rotation& setRotationFromThreeAnglesThreeAxes(BodyOrSpaceType type, Real angle1, Axis axis1,
                                                  Real angle2, Axis axis2, Real angle3,
                                                  Axis axis3) {
        return *this = Rotation(type, angle1, axis1, angle2, axis2, angle3, axis3);
    }
    void setRotationToBodyFixedXY(const Vec2& q) { setRotationToBodyFixedXYZ(q.append1(0)); }
    void setRotationToBodyFixedXYZ(const Vec3& q);
    void setRotationToBodyFixedXYZ(const Vec3& cosines, const Vec3& sines);

    /// The result has w >= 0.
    Quaternion convertRotationToQuaternion() const;
    Vec4 convertRotationToAngleAxis() const {
        return convertRotationToQuaternion().convertQuaternionToAngleAxis();
    }
    Real convertOneAxisRotationToOneAngle(Axis axis) const;
    Vec2 convertTwoAxesRotationToTwoAngles(BodyOrSpaceType type, Axis axis1, Axis axis2) const;
    Vec3 convertThreeAxesRotationToThreeAngles(BodyOrSpaceType type, Axis axis1, Axis axis2,
                                               Axis axis3) const;
    Vec2 convertRotationToBodyFixedXY() const {
        return convertTwoAxesRotationToTwoAngles(BodyRotationSequence, XAxis, YAxis);
    }
    Vec3 convertRotationToBodyFixedXYZ() const {
        return convertThreeAxesRotationToThreeAngles(BodyRotationSequence, XAxis, YAxis, ZAxis);
    }

    CAROM_INLINE const Mat33& asMat33() const { return *this; }
    Mat33 toMat33() const { return *this; }
    CAROM_INLINE const UnitVec3& col(int j) const { return UnitVec3::getAs(&asMat33()(0, j)); }
    const TRow& row(int i) const { return asMat33().row(i); }
    CAROM_INLINE const UnitVec3& x() const { return col(0); }
    CAROM_INLINE const UnitVec3& y() const { return col(1); }
    CAROM_INLINE const UnitVec3& z() const { return col(2); }
    const UnitVec3& operator()(int j) const { return col(j); }
    const TRow& operator[](int i) const { return row(i); }
    CAROM_INLINE const Real& operator()(int i, int j) const { return asMat33()(i, j); }
    UnitVec3 getAxisUnitVec(CoordinateDirection direction) const {
        return {direction.getDirection() * col(direction.getAxis()), true};
    }

    CAROM_INLINE const Rotation operator~() const { return {~asMat33(), true}; }
    Rotation transpose() const { return ~*this; }
    Rotation invert() const { return ~*this; }
    Rotation& operator*=(const Rotation& R) { return *this = {asMat33() * R.asMat33(), true}; }
    Rotation& operator/=(const Rotation& R) { return *this *= ~R; }

    /// R * S * ~R.
    CAROM_INLINE SymMat33 reexpressSymMat33(const SymMat33& S) const;

    bool isSameRotationToWithinAngle(const Rotation& other, Real angle) const;
    bool isSameRotationToWithinAngleOfMachinePrecision(const Rotation& other) const {
        return isSameRotationToWithinAngle(other, SignificantReal);
    }
    Real getMaxAbsDifferenceInRotationElements(const Rotation& other) const;

    // Rate maps, qdot = N(q) w, for body-fixed x-y-z angles and for quaternions. The angular
    // velocity w is expressed in the parent frame, unless the name says otherwise.
    static Mat33 calcNForBodyXYZInParentFrame(const Vec3& q);
    static Mat33 calcNForBodyXYZInBodyFrame(const Vec3& q);
    static Mat33 calcNInvForBodyXYZInParentFrame(const Vec3& q);
    static Mat33 calcNInvForBodyXYZInBodyFrame(const Vec3& q);
    static Mat33 calcNDotForBodyXYZInParentFrame(const Vec3& q, const Vec3& qdot);
    static Mat33 calcNDotForBodyXYZInBodyFrame(const Vec3& q, const Vec3& qdot);
    static Vec3 convertAngVelInBodyFrameToBodyXYZDot(const Vec3& q, const Vec3& w_B) {
        return calcNForBodyXYZInBodyFrame(q) * w_B;
    }
    static Vec3 convertBodyXYZDotToAngVelInBodyFrame(const Vec3& q, const Vec3& qdot) {
        return calcNInvForBodyXYZInBodyFrame(q) * qdot;
    }
    static Vec3 convertAngVelDotInBodyFrameToBodyXYZDotDot(const Vec3& q, const Vec3& w_B,
                                                           const Vec3& wDot_B);
    CAROM_INLINE static Mat43 calcUnnormalizedNForQuaternion(const Vec4& q) {
        const Vec4 h = 0.5 * q;
        return {-h[1], -h[2], -h[3], h[0], h[3], -h[2], -h[3], h[0], h[1], h[2], -h[1], h[0]};
    }
    static Mat43 calcUnnormalizedNDotForQuaternion(const Vec4& qdot) {
        return calcUnnormalizedNForQuaternion(qdot);
    }
    static Mat34 calcUnnormalizedNInvForQuaternion(const Vec4& q) {
        return 4 * ~calcUnnormalizedNForQuaternion(q);
    }
    CAROM_INLINE static Vec4 convertAngVelToQuaternionDot(const Vec4& q, const Vec3& w) {
        return calcUnnormalizedNForQuaternion(q) * w;
    }
    static Vec3 convertQuaternionDotToAngVel(const Vec4& q, const Vec4& qdot) {
        return calcUnnormalizedNInvForQuaternion(q) * qdot;
    }
    CAROM_INLINE static Vec4 convertAngVelDotToQuaternionDotDot(const Vec4& q, const Vec3& w,
                                                                const Vec3& wDot) {
        return convertAngVelToQuaternionDot(q, wDot) - (0.25 * w.normSqr()) * q;
    }
};

using InverseRotation = Rotation;

CAROM_INLINE Rotation operator*(const Rotation& a, const Rotation& b) {
    return {a.asMat33() * b.asMat33(), true};
}
inline Rotation operator/(const Rotation& a, const Rotation& b) { return a * ~b; }
/// A template, so that an axis does not convert to the right factor and Vec3 never competes.
template <std::same_as<UnitVec3> Unit> UnitVec3 operator*(const Rotation& R, const Unit& v) {
    return {R.asMat33() * v.asVec3(), true};
}

Rotation& Rotation::setRotationFromQuaternion(const Quaternion& q) {
    const Real w = q[0], x = q[1], y = q[2], z = q[3];
    const Real x2 = x + x, y2 = y + y, z2 = z + z;
    Mat33::operator=({1 - y2 * y - z2 * z, x2 * y - z2 * w, x2 * z + y2 * w, //
                      x2 * y + z2 * w, 1 - x2 * x - z2 * z, y2 * z - x2 * w, //
                      x2 * z - y2 * w, y2 * z + x2 * w, 1 - x2 * x - y2 * y});
    return *this;
}

// With k = S(2,2), the rest of S has a zero corner, so R (S - k) ~R = a ~x + x ~a + b ~y + y ~b for
// two vectors a and b and the columns x and y of R. That takes 60 operations in place of 75.
SymMat33 Rotation::reexpressSymMat33(const SymMat33& S) const {
    const Real k = S(2, 2);
    const Vec3 a = asMat33() * Vec3(0.5 * (S(0, 0) - k), S(1, 0), S(2, 0));
    const Vec3 b = 0.5 * (S(1, 1) - k) * y() + S(2, 1) * z();
    const auto half = [&](int i, int j) { return a[i] * x()[j] + b[i] * y()[j]; };
    return {k + 2 * half(0, 0),      half(1, 0) + half(0, 1), k + 2 * half(1, 1),
            half(2, 0) + half(0, 2), half(2, 1) + half(1, 2), k + 2 * half(2, 2)};
}

} // namespace SimTK::inline carom_abi
