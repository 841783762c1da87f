// The step that the articulated-body algorithm repeats: eliminating one speed of a joint.
#pragma once

#include "Simbody/tree/detail/Tree.h"

namespace carom::detail {

/// A pivot this small, relative to the inertia that it came from, is round-off. Its sign is not
/// tested: an implausible inertia runs as given.
inline constexpr Real SingularPivot = 1e-14;

[[noreturn, gnu::cold, gnu::noinline]] void failSingular(const Joint& joint, const SpatialVec* H);

/// A pivot may be tiny beside the inertia in other directions, as at the top of a long planar
/// chain, and yet be sound, because the joint's own body accounts for it. Throws if it does not.
[[gnu::cold, gnu::noinline]] void requireOwnInertia(const Joint& joint, const RigidInertia& own,
                                                    const SpatialVec* H, int i, Real pivot);

/// What a speed meets in an articulated body.
struct Elimination {
    PackedSpatial U;   ///< P * H
    Real inversePivot; ///< That of ~H * U.

    /// How its udot falls with the acceleration before it.
    CAROM_INLINE PackedSpatial gain() const { return inversePivot * U; }
    /// Leaves the inertia that the body has when this speed is free.
    CAROM_INLINE void release(PackedInertia& P) const { P.subtractOuter(gain(), U); }
};

CAROM_INLINE Elimination weighPin(const Joint& joint, const RigidInertia& own, const SpatialVec* H,
                                  const PackedInertia& P) {
    const Packed3 axis(H[0][0]);
    const PackedSpatial U(P.inertia * axis, P.coupling * axis);
    const Real pivot = dot(axis, U.angular);
    if (std::abs(pivot) <= SingularPivot * P.inertia.trace()) [[unlikely]]
        requireOwnInertia(joint, own, H, 0, pivot);
    return {U, 1 / pivot};
}

/// Frees each speed, last first, and calls keep(i, its Elimination). Taking them one at a time
/// factors the joint's matrix without forming it.
template <class Keep>
CAROM_INLINE void releaseEach(const Joint& joint, const RigidInertia& own, const SpatialVec* H,
                              PackedInertia& P, Keep keep) {
    const Real inertia = P.inertia.trace(), mass = P.mass.trace();
    for (int i = joint.nu - 1; i >= 0; --i) {
        const PackedSpatial h(H[i]), U = P * h;
        const Real pivot = dot(h, U);
        if (std::abs(pivot) <= SingularPivot * dot(h, {inertia * h.angular, mass * h.linear}))
            [[unlikely]]
            requireOwnInertia(joint, own, H, i, pivot);
        const Elimination speed{U, 1 / pivot};
        speed.release(P);
        keep(i, speed);
    }
    if (joint.nu == 6) P = PackedInertia::zero(); // All that is left is round-off.
}

} // namespace carom::detail
