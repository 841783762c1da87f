#include "SimTKcommon/mechanics/Rotation.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/mechanics/detail/QuaternionProduct.h"

#include <algorithm>

namespace SimTK::inline carom_abi {

namespace {

/// +1 if the second axis follows the first in the order x, y, z, x; otherwise -1.
Real handedness(CoordinateAxis first, CoordinateAxis second) {
    return first.isNextAxis(second) ? 1 : -1;
}

Vec3 cosinesOf(const Vec3& q) { return {cos(q[0]), cos(q[1]), cos(q[2])}; }
Vec3 sinesOf(const Vec3& q) { return {sin(q[0]), sin(q[1]), sin(q[2])}; }

/// The angles of R = R_i R_j R_k, where neighbouring axes differ.
Vec3 bodyFixedAngles(const Rotation& R, CoordinateAxis i, CoordinateAxis j, CoordinateAxis k) {
    // The last turn leaves axis k alone, so that column gives the first two angles.
    const CoordinateAxis third = i.getThirdAxis(j);
    const Real s = handedness(i, j);
    const Vec3& column = R.col(k);
    const Real offAxis = std::hypot(column[j], column[third]);
    const bool repeats = i.isSameAxis(k);
    const Real second =
        repeats ? std::atan2(offAxis, column[i]) : std::atan2(s * column[i], offAxis);
    if (offAxis <= 4 * Eps) // The outer axes coincide. Give the whole turn to the first.
        return {(R * ~Rotation(second, j)).convertOneAxisRotationToOneAngle(i), second, 0};

    const Real first = repeats ? std::atan2(column[j], -s * column[third])
                               : std::atan2(-s * column[j], column[third]);
    // Taking the last angle from what remains keeps the product exact near the singular pose.
    const Rotation remainder = ~Rotation(BodyRotationSequence, first, i, second, j) * R;
    return {first, second, remainder.convertOneAxisRotationToOneAngle(k)};
}

} // namespace

Quaternion::Quaternion(const Rotation& R) : Quaternion(R.convertRotationToQuaternion()) {}

Quaternion& Quaternion::normalizeThis() {
    const Real length = norm();
    if (length == 0) return *this = Quaternion();
    Vec4::operator/=(length);
    return *this;
}

Quaternion Quaternion::multiply(const Quaternion& right) const {
    return Quaternion(carom::detail::productOf(*this, right));
}

void Quaternion::setQuaternionFromAngleAxis(Real angle, const UnitVec3& axis) {
    const Vec4 q = (sin(angle / 2) * axis).insert1(0, cos(angle / 2));
    *this = Quaternion(q[0] < 0 ? -q : q, true);
}

void Quaternion::setQuaternionFromAngleAxis(const Vec4& angleAxis) {
    if (angleAxis[0] == 0) *this = Quaternion();
    else setQuaternionFromAngleAxis(angleAxis[0], UnitVec3(angleAxis.drop1(0)));
}

Vec4 Quaternion::convertQuaternionToAngleAxis() const {
    const Vec3 v = drop1(0);
    const Real sine = v.norm();
    if (sine < square(Eps)) return {0, 1, 0, 0};
    const Real angle = 2 * std::atan2(sine, get(0));
    return (v / sine).insert1(0, angle > Pi ? angle - 2 * Pi : angle);
}

Rotation::Rotation(BodyOrSpaceType type, Real angle1, Axis axis1, Real angle2, Axis axis2) {
    const Rotation first(angle1, axis1), second(angle2, axis2);
    *this = type == BodyRotationSequence ? first * second : second * first;
}

Rotation::Rotation(BodyOrSpaceType type, Real angle1, Axis axis1, Real angle2, Axis axis2,
                   Real angle3, Axis axis3) {
    const Rotation firstTwo(type, angle1, axis1, angle2, axis2), last(angle3, axis3);
    *this = type == BodyRotationSequence ? firstTwo * last : last * firstTwo;
}

Rotation::Rotation(const UnitVec3& direction, Axis axis) {
    Mat33& m = *this;
    m(axis) = direction;
    m(axis.getNextAxis()) = direction.perp();
    m(axis.getPreviousAxis()) = direction % m(axis.getNextAxis());
}

Rotation::Rotation(const UnitVec3& direction, Axis axis, const Vec3& approximate, Axis secondAxis) {
    const Vec3 normal = direction % approximate;
    if (axis.isSameAxis(secondAxis) || normal.norm() <= SqrtEps * approximate.norm()) {
        *this = Rotation(direction, axis); // The second axis is left undetermined.
        return;
    }
    Mat33& m = *this;
    m(axis) = direction;
    m(secondAxis) = (normal % direction).normalize();
    m(axis.getThirdAxis(secondAxis)) = handedness(axis, secondAxis) * (direction % m(secondAxis));
}

Rotation& Rotation::setRotationFromAngleAboutAxis(Real angle, Axis axis) {
    const int j = axis.getNextAxis(), k = axis.getPreviousAxis();
    Mat33& m = *this;
    m = 1;
    m(j, j) = m(k, k) = cos(angle);
    m(k, j) = sin(angle);
    m(j, k) = -m(k, j);
    return *this;
}

Rotation& Rotation::setRotationFromAngleAboutUnitVector(Real angle, const UnitVec3& axis) {
    Quaternion q;
    q.setQuaternionFromAngleAxis(angle, axis);
    return setRotationFromQuaternion(q);
}

Rotation& Rotation::setRotationFromApproximateMat33(const Mat33& m) {
    return setRotationFromQuaternion(Rotation(m, true).convertRotationToQuaternion());
}

void Rotation::setRotationToBodyFixedXYZ(const Vec3& q) {
    setRotationToBodyFixedXYZ(cosinesOf(q), sinesOf(q));
}

void Rotation::setRotationToBodyFixedXYZ(const Vec3& cosines, const Vec3& sines) {
    const Vec3 &c = cosines, &s = sines;
    const Vec3 xBeforeLastTurn(c[1], s[0] * s[1], -c[0] * s[1]), yBeforeLastTurn(0, c[0], s[0]);
    *this = {Mat33(c[2] * xBeforeLastTurn + s[2] * yBeforeLastTurn,
                   c[2] * yBeforeLastTurn - s[2] * xBeforeLastTurn,
                   Vec3(s[1], -s[0] * c[1], c[0] * c[1])),
             true};
}

// The matrix 4 q ~q is linear in R. Its column with the largest diagonal entry is the best
// conditioned multiple of q (Shepperd, 1978).
Quaternion Rotation::convertRotationToQuaternion() const {
    const Mat33& m = *this;
    const Real t = m.trace();
    const SymMat44 products(1 + t,                                                     //
                            m(2, 1) - m(1, 2), 1 + 2 * m(0, 0) - t,                    //
                            m(0, 2) - m(2, 0), m(0, 1) + m(1, 0), 1 + 2 * m(1, 1) - t, //
                            m(1, 0) - m(0, 1), m(0, 2) + m(2, 0), m(1, 2) + m(2, 1),
                            1 + 2 * m(2, 2) - t);
    int best = 0;
    for (int i = 1; i < 4; ++i)
        if (products(i, i) > products(best, best)) best = i;
    const Vec4 q = products.col(best);
    return Quaternion(q[0] < 0 ? -q : q);
}

Real Rotation::convertOneAxisRotationToOneAngle(Axis axis) const {
    const int j = axis.getNextAxis(), k = axis.getPreviousAxis();
    const Mat33& m = *this;
    return std::atan2(m(k, j) - m(j, k), m(j, j) + m(k, k));
}

Vec2 Rotation::convertTwoAxesRotationToTwoAngles(BodyOrSpaceType type, Axis axis1,
                                                 Axis axis2) const {
    if (axis1.isSameAxis(axis2)) return Vec2(convertOneAxisRotationToOneAngle(axis1) / 2);
    if (type == SpaceRotationSequence) std::swap(axis1, axis2);
    const Mat33& m = *this;
    const int i = axis1, j = axis2, k = axis1.getThirdAxis(axis2);
    const Real s = handedness(axis1, axis2);
    const Real outer = std::atan2(s * m(k, j), m(j, j)), inner = std::atan2(s * m(i, k), m(i, i));
    return type == BodyRotationSequence ? Vec2(outer, inner) : Vec2(inner, outer);
}

Vec3 Rotation::convertThreeAxesRotationToThreeAngles(BodyOrSpaceType type, Axis axis1, Axis axis2,
                                                     Axis axis3) const {
    // Turns about one axis that follow each other share their angle equally.
    if (axis1.isSameAxis(axis2) && axis2.isSameAxis(axis3))
        return Vec3(convertOneAxisRotationToOneAngle(axis1) / 3);
    if (axis1.isSameAxis(axis2) || axis2.isSameAxis(axis3)) {
        const Vec2 q = convertTwoAxesRotationToTwoAngles(type, axis1, axis3);
        return axis1.isSameAxis(axis2) ? Vec3(q[0] / 2, q[0] / 2, q[1])
                                       : Vec3(q[0], q[1] / 2, q[1] / 2);
    }
    if (type == BodyRotationSequence) return bodyFixedAngles(*this, axis1, axis2, axis3);
    const Vec3 reversed = bodyFixedAngles(*this, axis3, axis2, axis1);
    return {reversed[2], reversed[1], reversed[0]};
}

bool Rotation::isSameRotationToWithinAngle(const Rotation& other, Real angle) const {
    return std::abs((~*this * other).convertRotationToAngleAxis()[0]) <= angle;
}

Real Rotation::getMaxAbsDifferenceInRotationElements(const Rotation& other) const {
    const Mat33 difference = (asMat33() - other.asMat33()).abs();
    return std::max({max(difference(0)), max(difference(1)), max(difference(2))});
}

Mat33 Rotation::calcNForBodyXYZInParentFrame(const Vec3& q) {
    const Real c0 = cos(q[0]), s0 = sin(q[0]), tangent = tan(q[1]), secant = 1 / cos(q[1]);
    return {1, s0 * tangent, -c0 * tangent, 0, c0, s0, 0, -s0 * secant, c0 * secant};
}

Mat33 Rotation::calcNForBodyXYZInBodyFrame(const Vec3& q) {
    const Real c2 = cos(q[2]), s2 = sin(q[2]), tangent = tan(q[1]), secant = 1 / cos(q[1]);
    return {c2 * secant, -s2 * secant, 0, s2, c2, 0, -c2 * tangent, s2 * tangent, 1};
}

Mat33 Rotation::calcNInvForBodyXYZInParentFrame(const Vec3& q) {
    const Real c0 = cos(q[0]), s0 = sin(q[0]), c1 = cos(q[1]), s1 = sin(q[1]);
    return {1, 0, s1, 0, c0, -s0 * c1, 0, s0, c0 * c1};
}

Mat33 Rotation::calcNInvForBodyXYZInBodyFrame(const Vec3& q) {
    const Real c1 = cos(q[1]), s1 = sin(q[1]), c2 = cos(q[2]), s2 = sin(q[2]);
    return {c1 * c2, s2, 0, -c1 * s2, c2, 0, s1, 0, 1};
}

// In both frames NDot = -N (d/dt NInv) N, and each column of NInv is an axis of the sequence that
// is carried by the turns between it and the frame.
Mat33 Rotation::calcNDotForBodyXYZInParentFrame(const Vec3& q, const Vec3& qdot) {
    const Mat33 N = calcNForBodyXYZInParentFrame(q), axes = calcNInvForBodyXYZInParentFrame(q);
    const Vec3 w1 = qdot[0] * axes(0), w2 = w1 + qdot[1] * axes(1);
    return -N * Mat33(Vec3(0), w1 % axes(1), w2 % axes(2)) * N;
}

Mat33 Rotation::calcNDotForBodyXYZInBodyFrame(const Vec3& q, const Vec3& qdot) {
    const Mat33 N = calcNForBodyXYZInBodyFrame(q), axes = calcNInvForBodyXYZInBodyFrame(q);
    const Vec3 w1 = qdot[2] * axes(2), w0 = w1 + qdot[1] * axes(1);
    return N * Mat33(w0 % axes(0), w1 % axes(1), Vec3(0)) * N;
}

Vec3 Rotation::convertAngVelDotInBodyFrameToBodyXYZDotDot(const Vec3& q, const Vec3& w_B,
                                                          const Vec3& wDot_B) {
    const Mat33 N = calcNForBodyXYZInBodyFrame(q);
    return N * wDot_B + calcNDotForBodyXYZInBodyFrame(q, N * w_B) * w_B;
}

} // namespace SimTK::inline carom_abi
