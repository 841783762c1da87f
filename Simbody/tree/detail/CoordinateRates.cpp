// qdot = N(q) u, and its relatives. N is the identity except for the joints with an orientation.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/tree/detail/Passes.h"

#include <algorithm>

namespace carom::detail {

namespace {

int turningSpeeds(const Joint& joint) {
    return joint.orientation == Orientation::None
               ? 0
               : (joint.orientation == Orientation::Line ? 2 : 3);
}

/// The angular velocity in F, or its derivative, from the speeds or from theirs.
CAROM_INLINE Vec3 angularPart(const Joint& joint, Coordinates q, const Real* u) {
    if (joint.orientation == Orientation::Ball) return Vec3::getAs(u);
    return joint.mobilizer->readOrientation(q) * Vec3(u[0], u[1], 0);
}

Mat33 eulerRateMap(const Joint& joint, const Vec3& angles) {
    if (std::abs(std::cos(angles[1])) < SqrtEps)
        fail("The Euler angles of {} are singular: the second is {}, where their rates have no "
             "value. Use "
             "quaternions (setUseEulerAngles), or turn the joint's frames.",
             joint.mobilizer->describe(), angles[1]);
    return Rotation::calcNForBodyXYZInParentFrame(angles);
}

/// Copies the rates that equal their speeds, and has writeOrientation(joint, its q, its rates) fill
/// in the rest.
template <class WriteOrientation>
CAROM_INLINE void fillRates(const Tree& tree, Coordinates q, const Real* speeds, Real* rates,
                            WriteOrientation writeOrientation) {
    int nextQ = 0, nextU = 0;
    for (const int b : tree.quaternionJoints) {
        const Joint& joint = tree.joints[b];
        while (nextU < joint.u) rates[nextQ++] = speeds[nextU++];
        writeOrientation(joint, Coordinates{q.q + joint.q, q.usesEulerAngles}, rates + joint.q);
        nextU += turningSpeeds(joint);
        nextQ += 4;
        if (q.usesEulerAngles) [[unlikely]] {
            for (; nextU < joint.u + joint.nu; ++nextQ) rates[nextQ - 1] = speeds[nextU++];
            rates[nextQ - 1] = 0;
        }
    }
    std::copy(speeds + nextU, speeds + tree.nu, rates + nextQ);
}

/// The block of N for an orientation, or the transpose of that of its pseudo-inverse.
Mat43 orientationBlock(const Joint& joint, Coordinates q, bool isInverse) {
    Mat43 block(0);
    if (q.usesEulerAngles) {
        const Vec3& angles = Vec3::getAs(q.q);
        block.updSubMat<3, 3>(0, 0) = isInverse ? ~Rotation::calcNInvForBodyXYZInParentFrame(angles)
                                                : eulerRateMap(joint, angles);
    } else {
        const Vec4& quaternion = Vec4::getAs(q.q);
        block = Rotation::calcUnnormalizedNForQuaternion(quaternion) *
                (isInverse ? 4 / quaternion.normSqr() : 1);
    }
    return joint.orientation == Orientation::Line ? block * joint.mobilizer->readOrientation(q)
                                                  : block;
}

} // namespace

void calcQDot(const Tree& tree, Coordinates q, const Real* u, Real* qdot) {
    fillRates(tree, q, u, qdot, [u](const Joint& joint, Coordinates own, Real* rates) {
        const Vec3 w = angularPart(joint, own, u + joint.u);
        if (own.usesEulerAngles) Vec3::updAs(rates) = eulerRateMap(joint, Vec3::getAs(own.q)) * w;
        else Vec4::updAs(rates) = Rotation::convertAngVelToQuaternionDot(Vec4::getAs(own.q), w);
    });
}

void calcQDotDot(const Tree& tree, Coordinates q, const Real* u, const Real* udot, Real* qdotdot) {
    fillRates(tree, q, udot, qdotdot, [u, udot](const Joint& joint, Coordinates own, Real* rates) {
        const Vec3 w = angularPart(joint, own, u + joint.u),
                   wDot = angularPart(joint, own, udot + joint.u);
        if (own.usesEulerAngles) {
            const Vec3& angles = Vec3::getAs(own.q);
            const Mat33 N = eulerRateMap(joint, angles);
            Vec3::updAs(rates) =
                N * wDot + Rotation::calcNDotForBodyXYZInParentFrame(angles, N * w) * w;
        } else {
            Vec4::updAs(rates) =
                Rotation::convertAngVelDotToQuaternionDotDot(Vec4::getAs(own.q), w, wDot);
        }
    });
}

void multiplyByRateMap(const Tree& tree, Coordinates q, RateMap map, const Vector& in,
                       Vector& out) {
    const bool givesQ = map == RateMap::N || map == RateMap::NInvTranspose;
    const auto addEntry = [&](int qIndex, int uIndex, Real entry) {
        out[givesQ ? qIndex : uIndex] += entry * in[givesQ ? uIndex : qIndex];
    };
    out.setToZero();
    for (const Joint& joint : tree.joints) {
        const int turns = turningSpeeds(joint),
                  angles = turns == 0 ? 0 : (q.usesEulerAngles ? 3 : 4);
        for (int i = 0; i < joint.nu - turns; ++i)
            addEntry(joint.q + angles + i, joint.u + turns + i, 1);
        if (turns == 0) continue;
        const Mat43 block = orientationBlock(joint, {q.q + joint.q, q.usesEulerAngles},
                                             map == RateMap::NInv || map == RateMap::NInvTranspose);
        for (int i = 0; i < angles; ++i)
            for (int j = 0; j < turns; ++j) addEntry(joint.q + i, joint.u + j, block(i, j));
    }
}

} // namespace carom::detail
