// The articulated-body algorithm (Featherstone, Rigid Body Dynamics Algorithms, chapter 7).
//
// The inward pass eliminates each joint's speeds, and hands the parent the inertia and force that
// remain. The outward pass substitutes back. The bias accelerations are already in the forces, so
// both passes deal only with what udot adds to them.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/tree/detail/Passes.h"

namespace carom::detail {

namespace {

using Articulated = AccelerationCache::Articulated;

/// A pivot this small, relative to the inertia that it came from, is round-off. Its sign is not
/// tested: an implausible inertia runs as given.
constexpr Real SingularPivot = 1e-14;

bool hasDependentColumns(const SpatialVec* H, int nu) {
    std::array<SpatialVec, 6> basis;
    for (int i = 0; i < nu; ++i) {
        SpatialVec rest = H[i];
        for (int k = 0; k < i; ++k) rest -= dot(rest, basis[k]) * basis[k];
        if (rest.norm() <= 1e-5 * H[i].norm()) return true;
        basis[i] = rest / rest.norm();
    }
    return false;
}

[[noreturn, gnu::cold, gnu::noinline]] void failSingular(const Joint& joint, const SpatialVec* H) {
    if (hasDependentColumns(H, joint.nu))
        fail("The joint of {} is at a singular pose, where two of its speeds give the same motion. "
             "Move it off that "
             "pose, or use a Ball or Free mobilizer, which has none.",
             joint.mobilizer->describe());
    fail("The joint of {} moves no mass or inertia in some direction (the body's own mass is {}), "
         "so its "
         "acceleration has no value. Give the body, or one beyond it, mass and inertia, or use a "
         "joint with "
         "fewer freedoms.",
         joint.mobilizer->describe(), joint.inertia.mass);
}

/// A pivot may be tiny beside the inertia in other directions, as at the top of a long planar
/// chain, and yet be sound, because the joint's own body accounts for it.
[[gnu::cold, gnu::noinline]] void requireOwnInertia(const Joint& joint, const RigidInertia& own,
                                                    const SpatialVec* H, int i, Real pivot) {
    const Real ownPivot = dot(H[i], own * H[i]);
    const Real ownScale = own.inertia.trace() * H[i][0].normSqr() + own.mass * H[i][1].normSqr();
    if (ownPivot <= SingularPivot * ownScale || std::abs(pivot) <= 1e-6 * ownPivot)
        failSingular(joint, H);
}

/// The symmetric matrix a * ~b, for vectors that are parallel.
CAROM_INLINE SymMat33 parallelOuter(const Vec3& a, const Vec3& b) { return SymMat33(outer(a, b)); }

/// Eliminates one speed, for which U = P * H and the pivot is ~H * U. Returns the part of its udot
/// that the forces cause.
CAROM_INLINE Real eliminate(Articulated& body, const SpatialVec& U, Real pivot, Real unbalanced,
                            SpatialVec& gain) {
    const Real inverse = 1 / pivot;
    const SpatialVec G = inverse * U;
    body.P -=
        ArticulatedInertia(parallelOuter(G[1], U[1]), outer(G[0], U[1]), parallelOuter(G[0], U[0]));
    body.z += unbalanced * G;
    gain = G;
    return unbalanced * inverse;
}

CAROM_INLINE void eliminatePin(const Joint& joint, const RigidInertia& own, const SpatialVec* H,
                               const Real* tau, Articulated& body, SpatialVec* gains, Real* udot) {
    const Vec3 axis = H[0][0];
    const SpatialVec U(body.P.getInertia() * axis, ~body.P.getMassMoment() * axis);
    const Real pivot = dot(axis, U[0]);
    if (std::abs(pivot) <= SingularPivot * body.P.getInertia().trace()) [[unlikely]]
        requireOwnInertia(joint, own, H, 0, pivot);
    udot[0] = eliminate(body, U, pivot, tau[0] - dot(axis, body.z[0]), gains[0]);
}

/// Taking the speeds one at a time, last first, factors the joint's matrix without forming it.
[[gnu::noinline]] void eliminateGeneral(const Joint& joint, const RigidInertia& own,
                                        const SpatialVec* H, const Real* tau, Articulated& body,
                                        SpatialVec* gains, Real* udot) {
    const Real inertia = body.P.getInertia().trace(), mass = body.P.getMass().trace();
    for (int i = joint.nu - 1; i >= 0; --i) {
        const SpatialVec U = body.P * H[i];
        const Real pivot = dot(H[i], U);
        if (std::abs(pivot) <=
            SingularPivot * (inertia * H[i][0].normSqr() + mass * H[i][1].normSqr()))
            requireOwnInertia(joint, own, H, i, pivot);
        udot[i] = eliminate(body, U, pivot, tau[i] - dot(H[i], body.z), gains[i]);
    }
    if (joint.nu == 6)
        body.P = {SymMat33(0), Mat33(0), SymMat33(0)}; // All that is left is round-off.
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

void eliminateInward(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                     const SpatialVec* bodyForces, const Real* mobilityForces,
                     AccelerationCache& acc, Real* udot) {
    for (int b = tree.size() - 1; b > 0; --b) {
        const Joint& joint = tree.joints[b];
        const PositionCache::Body& place = pos.bodies[b];
        const RigidInertia& own = place.inertia;
        Articulated body{{SymMat33(own.mass), crossMat(own.moment), own.inertia},
                         own.forceFor(vel.bodies[b].bias, vel.bodies[b].V[0]) -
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

void substituteOutward(const Tree& tree, const PositionCache& pos, AccelerationCache& acc,
                       Real* udot) {
    for (int b = 1; b < tree.size(); ++b) {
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
                        AccelerationCache& acc, Real* udot) {
    if (acc.A.empty()) {
        acc.articulated.resize(tree.size());
        acc.gains.resize(tree.nu);
        acc.A.assign(tree.size(), SpatialVec(Vec3(0)));
    }
    eliminateInward(tree, pos, vel, bodyForces, mobilityForces, acc, udot);
    substituteOutward(tree, pos, acc, udot);
}

} // namespace carom::detail
