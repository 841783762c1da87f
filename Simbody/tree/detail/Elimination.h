// The step that the articulated-body algorithm repeats: eliminating one speed of a joint.
#pragma once

#include "Simbody/tree/detail/Tree.h"

namespace carom::detail {

/// A pivot this small, relative to the inertia that it came from, is round-off. Its sign is not
/// tested: an implausible inertia runs as given.
inline constexpr Real SingularPivot = 1e-14;

[[noreturn, gnu::cold]] void failSingular(const Joint& joint, const SpatialVec* H);

/// A pivot may be tiny beside the inertia in other directions, as at the top of a long planar
/// chain, and yet be sound, because the joint's own body accounts for it. Throws if it does not.
[[gnu::cold]] void requireOwnInertia(const Joint& joint, const RigidInertia& own,
                                     const SpatialVec* H, int i, Real pivot);

/// How a speed's udot falls with the acceleration before it, and rises with the force along it.
struct Elimination {
    SpatialVec gain;
    Real inversePivot;
};

/// Frees a speed, for which U = P * H and the pivot is ~H * U.
CAROM_INLINE Elimination release(ArticulatedInertia& P, const SpatialVec& U, Real pivot) {
    const Real inverse = 1 / pivot;
    const SpatialVec G = inverse * U;
    P -= ArticulatedInertia(SymMat33(outer(G[1], U[1])), outer(G[0], U[1]),
                            SymMat33(outer(G[0], U[0])));
    return {G, inverse};
}

CAROM_INLINE Elimination releasePin(const Joint& joint, const RigidInertia& own,
                                    const SpatialVec* H, ArticulatedInertia& P) {
    const Vec3 axis = H[0][0];
    const SpatialVec U(P.getInertia() * axis, ~P.getMassMoment() * axis);
    const Real pivot = dot(axis, U[0]);
    if (std::abs(pivot) <= SingularPivot * P.getInertia().trace()) [[unlikely]]
        requireOwnInertia(joint, own, H, 0, pivot);
    return release(P, U, pivot);
}

/// Calls keep(i, its Elimination) for each speed, last first. Taking them one at a time factors the
/// joint's matrix without forming it.
template <class Keep>
CAROM_INLINE void releaseEach(const Joint& joint, const RigidInertia& own, const SpatialVec* H,
                              ArticulatedInertia& P, Keep keep) {
    const Real inertia = P.getInertia().trace(), mass = P.getMass().trace();
    for (int i = joint.nu - 1; i >= 0; --i) {
        const SpatialVec U = P * H[i];
        const Real pivot = dot(H[i], U);
        if (std::abs(pivot) <=
            SingularPivot * (inertia * H[i][0].normSqr() + mass * H[i][1].normSqr()))
            requireOwnInertia(joint, own, H, i, pivot);
        keep(i, release(P, U, pivot));
    }
    if (joint.nu == 6) P = {SymMat33(0), Mat33(0), SymMat33(0)}; // All that is left is round-off.
}

} // namespace carom::detail
