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

/// Passes on what a speed leaves of the force. Returns the part of its udot that the forces cause.
CAROM_INLINE Real yieldTo(Real unbalanced, const Elimination& speed, Articulated& body,
                          SpatialVec& gain) {
    body.z += unbalanced * speed.gain;
    gain = speed.gain;
    return unbalanced * speed.inversePivot;
}

CAROM_INLINE void eliminatePin(const Joint& joint, const RigidInertia& own, const SpatialVec* H,
                               const Real* tau, Articulated& body, SpatialVec* gains, Real* udot) {
    const Real unbalanced = tau[0] - dot(H[0][0], body.z[0]);
    udot[0] = yieldTo(unbalanced, releasePin(joint, own, H, body.P), body, gains[0]);
}

[[gnu::noinline]] void eliminateGeneral(const Joint& joint, const RigidInertia& own,
                                        const SpatialVec* H, const Real* tau, Articulated& body,
                                        SpatialVec* gains, Real* udot) {
    releaseEach(joint, own, H, body.P, [&](int i, const Elimination& speed) {
        udot[i] = yieldTo(tau[i] - dot(H[i], body.z), speed, body, gains[i]);
    });
}

CAROM_INLINE SymMat33 invertPivots(const SymMat33& S, Real scale, const Joint& joint,
                                   const SpatialVec* H) {
    const SymMat33 cofactors(
        S(1, 1) * S(2, 2) - S(2, 1) * S(2, 1),                                        //
        S(2, 0) * S(2, 1) - S(1, 0) * S(2, 2), S(0, 0) * S(2, 2) - S(2, 0) * S(2, 0), //
        S(1, 0) * S(2, 1) - S(2, 0) * S(1, 1), S(1, 0) * S(2, 0) - S(0, 0) * S(2, 1),
        S(0, 0) * S(1, 1) - S(1, 0) * S(1, 0));
    const Real determinant =
        S(0, 0) * cofactors(0, 0) + S(1, 0) * cofactors(1, 0) + S(2, 0) * cofactors(2, 0);
    // The determinant over the trace of the cofactors is about the least eigenvalue.
    const Real minors = std::abs(cofactors.trace());
    if (std::abs(determinant) <= SingularPivot * scale * minors ||
        minors <= SingularPivot * scale * scale) [[unlikely]]
        failSingular(joint, H);
    return cofactors * (1 / determinant);
}

CAROM_INLINE Vec3 fromAxes(const SpatialVec* H, const Real* components) {
    return components[0] * H[0][0] + components[1] * H[1][0] + components[2] * H[2][0];
}

CAROM_INLINE Vec3 toAxes(const SpatialVec* H, const Vec3& v) {
    return {dot(H[0][0], v), dot(H[1][0], v), dot(H[2][0], v)};
}

/// A ball's speeds span every rotation, so they can be eliminated in Ground's axes, where only the
/// mass block of P survives. For an acceleration a of M, the angular acceleration is then
/// forced - coupling * a. Those two are kept in the gains.
CAROM_INLINE void eliminateBall(const Joint& joint, const SpatialVec* H, const Real* tau,
                                Articulated& body, SpatialVec* gains) {
    const SymMat33 inverse =
        invertPivots(body.P.getInertia(), body.P.getInertia().trace(), joint, H);
    const Mat33 F = body.P.getMassMoment(), coupling = inverse * F;
    const Vec3 torque = fromAxes(H, tau), forced = inverse * (torque - body.z[0]);
    gains[0][0] = forced;
    CAROM_FOR_UNROLLED(j, 3) gains[j][1] = coupling.col(j);
    body.P.updMass() -= SymMat33(~F * coupling);
    body.z = {torque, body.z[1] + ~F * forced};
}

CAROM_INLINE Vec3 ballAcceleration(const SpatialVec* gains, const Vec3& a) {
    return gains[0][0] - (a[0] * gains[0][1] + a[1] * gains[1][1] + a[2] * gains[2][1]);
}

/// A free body's acceleration does not depend on its parent's. Its linear part is kept in gains[3].
CAROM_INLINE void eliminateSlides(const Joint& joint, const SpatialVec* H, const Real* tau,
                                  Real massScale, Articulated& body, SpatialVec* gains) {
    const Vec3 force = fromAxes(H, tau + 3);
    gains[3][1] = invertPivots(body.P.getMass(), massScale, joint, H) * (force - body.z[1]);
    body.P.updMass() = SymMat33(0);
    body.z[1] = force;
}

/// Newton's and Euler's equations, for a free body on Ground whose centre of mass is at M.
[[gnu::noinline]] void eliminateLoneBody(const Joint& joint, const SpatialVec* H, const Real* tau,
                                         const RigidInertia& own, const Vec3& w,
                                         const SpatialVec& F, SpatialVec* gains) {
    if (own.mass == 0) [[unlikely]]
        failSingular(joint, H);
    gains[0][0] = invertPivots(own.inertia, own.inertia.trace(), joint, H) *
                  (fromAxes(H, tau) + F[0] - w % (own.inertia * w));
    CAROM_FOR_UNROLLED(j, 3) gains[j][1] = Vec3(0);
    gains[3][1] = (fromAxes(H, tau + 3) + F[1]) * (1 / own.mass);
}

/// ArticulatedInertia::shift, for an inertia that has only its mass block.
CAROM_INLINE ArticulatedInertia shiftMass(const SymMat33& M, const Vec3& r) {
    const Mat33 F = r % M.toMat();
    return {M, F, SymMat33(r % ~F)};
}

CAROM_INLINE void handToParent(const Joint& joint, const ArticulatedInertia& P, const SpatialVec& z,
                               Articulated& parent) {
    if (joint.isLastChild) {
        parent.P = P;
        parent.z = z;
    } else {
        parent.P += P;
        parent.z += z;
    }
}

[[gnu::noinline]] void eliminateInward(const Tree& tree, const PositionCache& pos,
                                       const VelocityCache& vel, const SpatialVec* bodyForces,
                                       const Real* mobilityForces, AccelerationCache& acc,
                                       Real* udot, int begin, int end) {
    for (int b = end - 1; b >= begin; --b) {
        const Joint& joint = tree.joints[b];
        const PositionCache::Body& place = pos.bodies[b];
        const RigidInertia& own = place.inertia;
        if (joint.kernel == Kernel::Free && joint.parent == 0 && joint.isLeaf &&
            own.moment == Vec3(0)) {
            eliminateLoneBody(joint, pos.H.data() + joint.u, mobilityForces + joint.u, own,
                              vel.bodies[b].V[0], shiftForceBy(bodyForces[b], -place.p_MB),
                              acc.gains.data() + joint.u);
            continue;
        }
        Articulated body{own.articulated(), own.forceFor(vel.bodies[b].bias, vel.bodies[b].V[0]) -
                                                shiftForceBy(bodyForces[b], -place.p_MB)};
        if (!joint.isLeaf) {
            body.P += acc.articulated[b].P;
            body.z += acc.articulated[b].z;
        }

        const SpatialVec* const H = pos.H.data() + joint.u;
        const Real* const tau = mobilityForces + joint.u;
        SpatialVec* const gains = acc.gains.data() + joint.u;
        Articulated& parent = acc.articulated[joint.parent];
        const Vec3& r = place.p_PM;
        if (joint.kernel == Kernel::Pin) {
            eliminatePin(joint, own, H, tau, body, gains, udot + joint.u);
            if (joint.parent != 0)
                handToParent(joint, body.P.shift(r), shiftForceBy(body.z, -r), parent);
        } else if (joint.kernel == Kernel::General) {
            Articulated& kept = acc.articulated[b] =
                body; // Leaves `body` free to stay in registers.
            eliminateGeneral(joint, own, H, tau, kept, gains, udot + joint.u);
            if (joint.parent != 0)
                handToParent(joint, kept.P.shift(r), shiftForceBy(kept.z, -r), parent);
        } else {
            const Real massScale = body.P.getMass().trace();
            eliminateBall(joint, H, tau, body, gains);
            if (joint.kernel == Kernel::Free)
                eliminateSlides(joint, H, tau, massScale, body, gains);
            if (joint.parent != 0)
                handToParent(joint, shiftMass(body.P.getMass(), r), shiftForceBy(body.z, -r),
                             parent);
        }
    }
}

[[gnu::noinline]] void substituteOutward(const Tree& tree, const PositionCache& pos,
                                         AccelerationCache& acc, Real* udot, int begin, int end) {
    for (int b = begin; b < end; ++b) {
        const Joint& joint = tree.joints[b];
        const SpatialVec* const H = pos.H.data() + joint.u;
        const SpatialVec* const gains = acc.gains.data() + joint.u;
        Real* const own = udot + joint.u;
        SpatialVec A = shiftVelocityBy(acc.A[joint.parent], pos.bodies[b].p_PM);
        if (joint.kernel == Kernel::Pin) {
            const Real rate = own[0] -= dot(gains[0], A);
            A[0] += rate * H[0][0];
        } else if (joint.kernel == Kernel::General) {
            for (int i = 0; i < joint.nu; ++i) {
                const Real rate = own[i] -= dot(gains[i], A);
                A += rate * H[i];
            }
        } else {
            if (joint.kernel == Kernel::Free) {
                Vec3::updAs(own + 3) = toAxes(H, gains[3][1] - A[1]);
                A[1] = gains[3][1];
            }
            const Vec3 angular = ballAcceleration(gains, A[1]);
            Vec3::updAs(own) = toAxes(H, angular - A[0]);
            A[0] = angular;
        }
        acc.A[b] = A;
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
