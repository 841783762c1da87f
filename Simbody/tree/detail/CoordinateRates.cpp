// qdot = N(q) u, and its relatives. N is the identity except for the tree's mapped joints.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/tree/detail/Passes.h"

#include <algorithm>

namespace carom::detail {

namespace {

/// The angular velocity in F, or its derivative, from the speeds or from theirs.
CAROM_INLINE Vec3 angularPart(const Joint& joint, Coordinates q, const Real* u) {
    if (joint.orientation == Orientation::Ball) return Vec3::getAs(u);
    return joint.mobilizer->readOrientation(q) * Vec3(u[0], u[1], 0);
}

Mat33 eulerRateMap(const Joint& joint, const Vec3& angles) {
    if (std::abs(std::cos(angles[1])) < SqrtEps)
        fail("The Euler angles of {} are singular: the second is {}, where their rates have no "
             "value. Use quaternions (setUseEulerAngles), or turn the joint's frames.",
             joint.mobilizer->describe(), angles[1]);
    return Rotation::calcNForBodyXYZInParentFrame(angles);
}

/// Copies the rates that equal their speeds. The rest are filled in by writeOrientation(joint, its
/// q, its rates), or for a user's joint by writeCustom, which takes the same. It does the part from
/// one of the mapped joints up to another.
template <class WriteOrientation, class WriteCustom>
CAROM_INLINE void fillRange(const Tree& tree, int begin, int end, const Coordinates& q,
                            const Real* speeds, Real* rates, WriteOrientation writeOrientation,
                            WriteCustom writeCustom) {
    const std::span<const int> mapped = tree.mappedJoints;
    int nextQ = begin == 0 ? 0 : tree.joints[mapped[begin]].q,
        nextU = begin == 0 ? 0 : tree.joints[mapped[begin]].u;
    for (const int b : mapped.subspan(begin, end - begin)) {
        const Joint& joint = tree.joints[b];
        while (nextU < joint.u) rates[nextQ++] = speeds[nextU++];
        if (joint.isCustom) [[unlikely]] {
            writeCustom(joint, q.from(joint.q), rates + joint.q);
            nextU += joint.nu;
            nextQ += joint.nq;
            continue;
        }
        writeOrientation(joint, q.from(joint.q), rates + joint.q);
        nextU += joint.turningSpeeds();
        nextQ += 4;
        if (q.usesEulerAngles) [[unlikely]] {
            for (; nextU < joint.u + joint.nu; ++nextQ) rates[nextQ - 1] = speeds[nextU++];
            rates[nextQ - 1] = 0;
        }
    }
    const int endU = end == std::ssize(mapped) ? tree.nu : tree.joints[mapped[end]].u;
    std::copy(speeds + nextU, speeds + endU, rates + nextQ);
}

template <class... Writers>
CAROM_INLINE void fillRates(const Tree& tree, const Coordinates& q, const Real* speeds, Real* rates,
                            WorkerPool* pool, Writers... writers) {
    const int count = static_cast<int>(tree.mappedJoints.size());
    if (count == 0) return void(std::copy_n(speeds, tree.nu, rates));
    if (!pool) return fillRange(tree, 0, count, q, speeds, rates, writers...);
    pool->forRanges(count, [&](int begin, int end) {
        fillRange(tree, begin, end, q, speeds, rates, writers...);
    });
}

Mat43 paddedBlock(const Mat33& block) {
    Mat43 padded(0);
    padded.updSubMat<3, 3>(0, 0) = block;
    return padded;
}

/// The block of N for an angular velocity in F, or the transpose of that of its pseudo-inverse.
Mat43 turningBlock(const Joint& joint, Coordinates q, bool isInverse) {
    if (q.usesEulerAngles) {
        const Vec3& angles = Vec3::getAs(q.q);
        return paddedBlock(isInverse ? Mat33(~Rotation::calcNInvForBodyXYZInParentFrame(angles))
                                     : eulerRateMap(joint, angles));
    }
    const Vec4& quaternion = Vec4::getAs(q.q);
    return Rotation::calcUnnormalizedNForQuaternion(quaternion) *
           (isInverse ? 4 / quaternion.normSqr() : 1);
}

Mat43 turningBlockRate(const Joint& joint, Coordinates q, const Vec3& w) {
    if (q.usesEulerAngles) {
        const Vec3& angles = Vec3::getAs(q.q);
        return paddedBlock(
            Rotation::calcNDotForBodyXYZInParentFrame(angles, eulerRateMap(joint, angles) * w));
    }
    return Rotation::calcUnnormalizedNForQuaternion(
        Rotation::convertAngVelToQuaternionDot(Vec4::getAs(q.q), w));
}

/// The part of a map that belongs to an orientation, with a row for each q.
Mat43 orientationBlock(const Joint& joint, Coordinates q, const Real* u, RateMap::Kind kind) {
    const bool isLine = joint.orientation == Orientation::Line;
    Mat43 block = turningBlock(joint, q, kind == RateMap::NInv);
    if (kind == RateMap::NDot) {
        const Vec3 w = angularPart(joint, q, u);
        block = turningBlockRate(joint, q, w) + (isLine ? block * crossMat(w) : Mat43(0));
    }
    return isLine ? block * joint.mobilizer->readOrientation(q) : block;
}

} // namespace

void multiplyByRateMap(const Joint& joint, Coordinates q, const Real* u, RateMap map,
                       const Real* in, Real* out) {
    const bool givesQ = map.givesQ();
    std::fill_n(out, givesQ ? joint.nq : joint.nu, 0);
    if (joint.isCustom) {
        joint.mobilizer->multiplyByOwnRateMap(q, map, in, out);
        return;
    }
    const auto addEntry = [&](int qIndex, int uIndex, Real entry) {
        out[givesQ ? qIndex : uIndex] += entry * in[givesQ ? uIndex : qIndex];
    };
    const int turns = joint.turningSpeeds(), angles = turns == 0 ? 0 : (q.usesEulerAngles ? 3 : 4);
    if (map.kind != RateMap::NDot)
        for (int i = 0; i < joint.nu - turns; ++i) addEntry(angles + i, turns + i, 1);
    if (turns == 0) return;
    const Mat43 block = orientationBlock(joint, q, u, map.kind);
    for (int i = 0; i < angles; ++i)
        for (int j = 0; j < turns; ++j) addEntry(i, j, block(i, j));
}

void multiplyByRateMap(const Tree& tree, const Coordinates& q, const Real* u, RateMap map,
                       const Real* in, Real* out) {
    const bool givesQ = map.givesQ();
    if (givesQ && map.kind == RateMap::N) return calcQDot(tree, q, in, out);
    for (const Joint& joint : tree.joints)
        multiplyByRateMap(joint, q.from(joint.q), u + joint.u, map,
                          in + (givesQ ? joint.u : joint.q), out + (givesQ ? joint.q : joint.u));
}

Vec7 calcQDotDot(const Joint& joint, Coordinates q, const Real* u, const Real* udot) {
    Vec7 bias(0), driven(0);
    multiplyByRateMap(joint, q, u, {RateMap::NDot}, u, &bias[0]);
    if (udot) multiplyByRateMap(joint, q, u, {RateMap::N}, udot, &driven[0]);
    return bias + driven;
}

void calcQDot(const Tree& tree, const Coordinates& q, const Real* u, Real* qdot, WorkerPool* pool) {
    fillRates(
        tree, q, u, qdot, pool,
        [u](const Joint& joint, Coordinates own, Real* rates) {
            const Vec3 w = angularPart(joint, own, u + joint.u);
            if (own.usesEulerAngles)
                Vec3::updAs(rates) = eulerRateMap(joint, Vec3::getAs(own.q)) * w;
            else Vec4::updAs(rates) = Rotation::convertAngVelToQuaternionDot(Vec4::getAs(own.q), w);
        },
        [u](const Joint& joint, Coordinates own, Real* rates) {
            multiplyByRateMap(joint, own, u + joint.u, {RateMap::N}, u + joint.u, rates);
        });
}

void calcQDotDot(const Tree& tree, const Coordinates& q, const Real* u, const Real* udot,
                 Real* qdotdot, WorkerPool* pool) {
    fillRates(
        tree, q, udot, qdotdot, pool,
        [u, udot](const Joint& joint, Coordinates own, Real* rates) {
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
        },
        [u, udot](const Joint& joint, Coordinates own, Real* rates) {
            const Vec7 all = calcQDotDot(joint, own, u + joint.u, udot + joint.u);
            std::copy_n(&all[0], joint.nq, rates);
        });
}

} // namespace carom::detail
