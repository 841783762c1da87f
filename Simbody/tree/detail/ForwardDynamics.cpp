// The articulated-body algorithm (Featherstone, Rigid Body Dynamics Algorithms, chapter 7).
//
// The inward pass eliminates each joint's speeds, and hands the parent the inertia and force that
// remain. The outward pass substitutes back. The bias accelerations are already in the forces, so
// both passes deal only with what udot adds to them.
#include "Simbody/tree/detail/Elimination.h"
#include "Simbody/tree/detail/Passes.h"

namespace carom::detail {

namespace {

using Articulated = AccelerationCache::Articulated;

/// One joint's share of the arrays.
struct Share {
    const Joint& joint;
    const RigidInertia& own;
    const SpatialVec* H;
    const Real* tau;
    PackedSpatial* gains;
    Real* udot;

    /// Keeps a speed's gain, and the part of its udot that the forces cause. Returns the force that
    /// the speed passes on.
    CAROM_INLINE PackedSpatial yield(int i, Real unbalanced, const Elimination& speed) const {
        udot[i] = unbalanced * speed.inversePivot;
        gains[i] = speed.gain();
        return unbalanced * speed.gain();
    }
};

/// Each kernel returns what is left of the body, about the parent's M. A pin goes there first, so
/// that the shift overlaps the division, and its gain is for the parent's own acceleration.
CAROM_INLINE Articulated eliminatePin(const Share& at, const Articulated& body, const Packed3& r) {
    Elimination speed = weighPin(at.joint, at.own, at.H, body.P);
    speed.U = speed.U.forceBefore(r);
    const Real unbalanced = at.tau[0] - dot(Packed3(at.H[0][0]), body.z.angular);
    Articulated rest{body.P.before(r), body.z.forceBefore(r) + at.yield(0, unbalanced, speed)};
    speed.release(rest.P);
    return rest;
}

CAROM_INLINE Articulated eliminateGeneral(const Share& at, Articulated body, const Packed3& r) {
    releaseEach(at.joint, at.own, at.H, body.P, [&](int i, const Elimination& speed) {
        body.z += at.yield(i, at.tau[i] - dot(PackedSpatial(at.H[i]), body.z), speed);
    });
    return {body.P.before(r), body.z.forceBefore(r)};
}

CAROM_INLINE PackedSymmetric invertPivots(const Share& at, const PackedSymmetric& S, Real scale) {
    const PackedSymmetric cofactors = S.cofactors();
    const Real determinant = (S.full() * cofactors.full()).diagonal[0];
    // The determinant over the trace of the cofactors is about the least eigenvalue.
    const Real minors = std::abs(cofactors.trace());
    if (std::abs(determinant) <= SingularPivot * scale * minors ||
        minors <= SingularPivot * scale * scale) [[unlikely]]
        failSingular(at.joint, at.H);
    const Real inverse = 1 / determinant;
    return {inverse * cofactors.diagonal, inverse * cofactors.above};
}

/// A ball's speeds span every rotation, so they can be eliminated in Ground's axes, where only the
/// mass block of P survives. For an acceleration a of M, the angular acceleration is then
/// forced - coupling * a. A free joint's a does not depend on its parent's, and is `sliding`.
struct BallGains {
    CAROM_INLINE static BallGains from(const PackedSpatial* gains) {
        return {gains[0].angular,
                {gains[0].linear, gains[1].angular, gains[1].linear},
                gains[2].linear};
    }
    CAROM_INLINE void storeIn(PackedSpatial* gains) const {
        gains[0] = {forced, coupling.diagonal};
        gains[1] = {coupling.above, coupling.below};
        gains[2].linear = sliding;
    }

    Packed3 forced;
    PackedMatrix coupling;
    Packed3 sliding;
};

CAROM_INLINE Articulated eliminateBallOrFree(const Share& at, const Articulated& body,
                                             const Packed3& r) {
    const auto& [J, K, M] = body.P;
    const PackedAxes axes = axesOf(at.H);
    const PackedSymmetric inverse = invertPivots(at, J, J.trace());
    const Packed3 torque = axes * Vec3::getAs(at.tau);
    BallGains gains{inverse * (torque - body.z.angular), inverse.full() * ~K, Packed3(0)};
    const PackedSymmetric mass = M - PackedSymmetric(K * gains.coupling);
    const Packed3 force = body.z.linear + K * gains.forced;
    if (at.joint.kernel == Kernel::Ball) {
        gains.storeIn(at.gains);
        return {PackedInertia::ofMassAt(mass, r), PackedSpatial(torque, force).forceBefore(r)};
    }
    const Packed3 push = axes * Vec3::getAs(at.tau + 3);
    gains.sliding = invertPivots(at, mass, M.trace()) * (push - force);
    gains.storeIn(at.gains);
    return {PackedInertia::zero(), PackedSpatial(torque, push).forceBefore(r)};
}

/// Newton's and Euler's equations, for a free body on Ground whose centre of mass is at M.
CAROM_INLINE void eliminateLoneBody(const Share& at, const Packed3& w, const PackedSpatial& F) {
    if (at.own.mass == 0) [[unlikely]]
        failSingular(at.joint, at.H);
    const PackedAxes axes = axesOf(at.H);
    const PackedSymmetric I(at.own.inertia);
    const Packed3 none(0);
    BallGains{invertPivots(at, I, I.trace()) *
                  (axes * Vec3::getAs(at.tau) + F.angular - w % (I * w)),
              {none, none, none},
              1 / at.own.mass * (axes * Vec3::getAs(at.tau + 3) + F.linear)}
        .storeIn(at.gains);
}

CAROM_INLINE void handToParent(const Joint& joint, const Articulated& rest, Articulated& parent) {
    if (joint.parent == 0) return;
    if (joint.isLastChild) {
        parent = rest;
    } else {
        parent.P += rest.P;
        parent.z += rest.z;
    }
}

CAROM_INLINE void eliminateInward(const Tree& tree, const PositionCache& pos,
                                  const VelocityCache& vel, const SpatialVec* bodyForces,
                                  const Real* mobilityForces, AccelerationCache& acc, Real* udot,
                                  int begin, int end) {
    Articulated* const articulated = acc.articulated.data();
    for (int b = end - 1; b >= begin; --b) {
        const Joint& joint = tree.joints[b];
        const PositionCache::Body& place = pos.bodies[b];
        const VelocityCache::Body& motion = vel.bodies[b];
        const Share at{joint,
                       place.inertia,
                       pos.H.data() + joint.u,
                       mobilityForces + joint.u,
                       acc.gains.data() + joint.u,
                       udot + joint.u};
        const PackedSpatial applied = PackedSpatial(bodyForces[b]).forceBefore(place.p_MB);
        if (joint.isLoneBody) {
            eliminateLoneBody(at, motion.V[0], applied);
            continue;
        }
        Articulated body{PackedInertia(at.own),
                         at.own.forceFor(motion.bias, motion.V[0]) - applied};
        if (!joint.isLeaf) {
            body.P += articulated[b].P;
            body.z += articulated[b].z;
        }
        const Packed3 r(place.p_PM);
        Articulated& parent = articulated[joint.parent];
        if (joint.kernel == Kernel::Pin) handToParent(joint, eliminatePin(at, body, r), parent);
        else if (joint.kernel == Kernel::General)
            handToParent(joint, eliminateGeneral(at, body, r), parent);
        else handToParent(joint, eliminateBallOrFree(at, body, r), parent);
    }
}

CAROM_INLINE void substituteOutward(const Tree& tree, const PositionCache& pos,
                                    AccelerationCache& acc, Real* udot, int begin, int end) {
    PackedSpatial A = PackedSpatial::zero();
    for (int b = begin, held = 0; b < end; held = b++) {
        const Joint& joint = tree.joints[b];
        const SpatialVec* const H = pos.H.data() + joint.u;
        const PackedSpatial* const gains = acc.gains.data() + joint.u;
        Real* const own = udot + joint.u;
        const PackedSpatial before = joint.parent == held ? A : PackedSpatial(acc.A[joint.parent]);
        A = before.motionBeyond(pos.bodies[b].p_PM);
        if (joint.kernel == Kernel::Pin) {
            const Real rate = own[0] -= dot(gains[0], before);
            A.angular += rate * Packed3(H[0][0]);
        } else if (joint.kernel == Kernel::General) {
            for (int i = 0; i < joint.nu; ++i) {
                const Real rate = own[i] -= dot(gains[i], A);
                A += rate * PackedSpatial(H[i]);
            }
        } else {
            const PackedAxes axes = axesOf(H);
            const BallGains ball = BallGains::from(gains);
            if (joint.kernel == Kernel::Free) {
                Vec3::updAs(own + 3) = axes.componentsOf(ball.sliding - A.linear);
                A.linear = ball.sliding;
            }
            const Packed3 angular = ball.forced - ball.coupling * A.linear;
            Vec3::updAs(own) = axes.componentsOf(angular - A.angular);
            A.angular = angular;
        }
        A.storeIn(acc.A[b]);
    }
}

} // namespace

void solveAccelerations(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                        const SpatialVec* bodyForces, const Real* mobilityForces,
                        AccelerationCache& acc, Real* udot, WorkerPool* pool) {
    if (acc.articulated.empty()) {
        acc.articulated.resize(tree.size());
        acc.gains.resize(tree.nu);
        acc.A.assign(tree.size(), SpatialVec(Vec3(0)));
    }
    forEachGrove(tree, pool, [&](int begin, int end) {
        eliminateInward(tree, pos, vel, bodyForces, mobilityForces, acc, udot, begin, end);
        substituteOutward(tree, pos, acc, udot, begin, end);
    });
}

} // namespace carom::detail
