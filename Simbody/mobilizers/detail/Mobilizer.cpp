#include "Simbody/mobilizers/detail/Mobilizer.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"

namespace carom::detail {

namespace {

/// Reversal is its own inverse, so this goes either way between M in F and F in M.
JointMotion reversed(const JointMotion& motion, int nu) {
    JointMotion result{~motion.X, {}};
    for (int i = 0; i < nu; ++i) result.H[i] = reverseRelativeVelocity(motion.X, motion.H[i]);
    return result;
}

} // namespace

Mobilizer::Mobilizer(const Traits& traits) : traits_(traits) {
    handle_.mobilizer_ = this;
    if (traits.orientation != Orientation::None) defaultQ[0] = 1;
}

void Mobilizer::attach(Matter& matter, MobilizedBodyIndex index, const Mobilizer* parent) {
    matter_ = &matter;
    index_ = index;
    parent_ = parent;
    level_ = parent ? parent->level_ + 1 : 0;
}

std::string Mobilizer::describe() const {
    return fmt::format("body {} ({}{}{})", int(index_), isReversed ? "reversed " : "", traits_.name,
                       name.empty() ? "" : " \"" + printable(name) + '"');
}

JointMotion Mobilizer::calcMotion(Coordinates q) const {
    return isReversed ? reversed(calcOwnMotion(q), traits_.nu) : calcOwnMotion(q);
}

SpatialVec Mobilizer::calcBias(const JointMotion& motion, Coordinates q, const Real* u) const {
    if (!isReversed) return calcOwnBias(motion, q, u);
    // The acceleration of a frame that is at rest, as seen from the one that the joint moves.
    const JointMotion own = reversed(motion, traits_.nu);
    const SpatialVec rest(Vec3(0));
    return findRelativeAcceleration(own.X, own.velocity(u, traits_.nu), calcOwnBias(own, q, u),
                                    Transform(), rest, rest);
}

void Mobilizer::fitTranslation(const Vec3& p_FM, WritableCoordinates q) const {
    fitOwnTranslation(isReversed ? -(calcOwnMotion(q).X.R() * p_FM) : p_FM, q, !isReversed);
}

// Conjugate gradients on the normal equations (Hestenes and Stiefel, 1952). They end within nu
// steps, need no memory, and leave alone whatever the target does not determine.
void fitSpeeds(JointMotion motion, int nu, const SpatialVec& target, const Vec2& weights, Real* u) {
    const auto weighted = [&](const SpatialVec& V) {
        return SpatialVec(weights[0] * V[0], weights[1] * V[1]);
    };
    Real scale = 0;
    for (int i = 0; i < nu; ++i) {
        motion.H[i] = weighted(motion.H[i]);
        scale += motion.H[i].normSqr();
    }
    const Real noise =
        square(4 * Eps) * scale * (target.normSqr() + motion.velocity(u, nu).normSqr());

    Vec6 direction(0);
    Real lastSize = Infinity;
    for (int iteration = 0; iteration < 3 * nu; ++iteration) {
        const SpatialVec residual = weighted(target) - motion.velocity(u, nu);
        Vec6 gradient(0);
        for (int i = 0; i < nu; ++i) gradient[i] = dot(motion.H[i], residual);
        const Real size = gradient.normSqr();
        if (size <= noise) break;
        direction = gradient + (size / lastSize) * direction;
        lastSize = size;
        const Real step = size / motion.velocity(&direction[0], nu).normSqr();
        for (int i = 0; i < nu; ++i) u[i] += step * direction[i];
    }
}

void Mobilizer::writeOrientation(const Rotation& R, WritableCoordinates q) {
    if (q.usesEulerAngles) Vec3::updAs(q.q) = R.convertRotationToBodyFixedXYZ();
    else Vec4::updAs(q.q) = R.convertRotationToQuaternion();
}

void Mobilizer::convertCoordinates(Coordinates from, WritableCoordinates to) const {
    if (traits_.orientation == Orientation::None || from.usesEulerAngles == to.usesEulerAngles) {
        std::copy_n(from.q, traits_.nq, to.q);
        return;
    }
    to[traits_.nq - 1] = 0;
    writeOrientation(readOrientation(from), to);
    std::copy_n(from.afterOrientation(), traits_.nq - 4, to.afterOrientation());
}

void Mobilizer::failQuaternion(const Vec4& q) const {
    fail("The quaternion of {} is ({}, {}, {}, {}), which gives no orientation. Use (1, 0, 0, 0) "
         "for no rotation.",
         describe(), q[0], q[1], q[2], q[3]);
}

} // namespace carom::detail
