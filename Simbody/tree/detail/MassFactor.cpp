// The articulated-body algorithm taken apart, for those who apply the inverse of M more than once.
#include "Simbody/tree/detail/Elimination.h"
#include "Simbody/tree/detail/Passes.h"

#include <algorithm>

namespace carom::detail {

namespace {

CAROM_INLINE void factorAt(const Tree& tree, const PositionCache& pos, int b, Freedom freedom,
                           MassFactor& factor) {
    const Joint& joint = tree.joints[b];
    const RigidInertia& own = pos.bodies[b].inertia;
    const SpatialVec* const H = pos.H.data() + joint.u;
    const auto keep = [&](int i, const Elimination& speed) {
        speed.gain().storeIn(factor.gains[joint.u + i]);
        factor.inversePivots[joint.u + i] = speed.inversePivot;
    };

    PackedInertia P(own);
    if (!joint.isLeaf) P += factor.inertias[b];
    factor.inertias[b] = P;
    if (freedom != Freedom::Full) {
        for (int i = 0; i < joint.nu; ++i) keep(i, {PackedSpatial::zero(), 0});
    } else if (joint.kernel == Kernel::Pin) {
        const Elimination speed = weighPin(joint, own, H, P);
        speed.release(P);
        keep(0, speed);
    } else {
        releaseEach(joint, own, H, P, keep);
    }

    if (joint.parent == 0) return;
    if (joint.isLastChild) factor.inertias[joint.parent] = P.before(pos.bodies[b].p_PM);
    else factor.inertias[joint.parent] += P.before(pos.bodies[b].p_PM);
}

CAROM_INLINE void reduceAt(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                           int b, SpatialVec* forces, Real* unbalanced) {
    const Joint& joint = tree.joints[b];
    SpatialVec F = forces[b];
    for (int i = joint.u + joint.nu - 1; i >= joint.u; --i)
        unbalanced[i] = yieldAlong(joint, pos.H[i], factor.gains[i], unbalanced[i], F);
    if (joint.parent != 0) forces[joint.parent] += shiftForceBy(F, -pos.bodies[b].p_PM);
}

CAROM_INLINE void expandAt(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                           int b, Real* udot, SpatialVec* accelerations) {
    const Joint& joint = tree.joints[b];
    SpatialVec A = shiftVelocityBy(accelerations[joint.parent], pos.bodies[b].p_PM);
    for (int i = joint.u; i < joint.u + joint.nu; ++i) {
        udot[i] -= dot(factor.gains[i], A);
        A += udot[i] * pos.H[i];
    }
    accelerations[b] = A;
}

} // namespace

void factorMassMatrix(const Tree& tree, const PositionCache& pos, const Freedom* freedoms,
                      MassFactor& factor) {
    factor.inertias.resize(tree.size());
    factor.gains.resize(tree.nu);
    factor.inversePivots.resize(tree.nu);
    vectorized([&] {
        for (int b = tree.size() - 1; b > 0; --b) factorAt(tree, pos, b, freedoms[b], factor);
    });
}

void reduceForces(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                  SpatialVec* forces, Real* unbalanced) {
    for (int b = tree.size() - 1; b > 0; --b) reduceAt(tree, pos, factor, b, forces, unbalanced);
}

void reduceForces(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                  std::span<const int> bodies, SpatialVec* forces, Real* unbalanced) {
    for (std::size_t k = bodies.size(); k > 0; --k)
        reduceAt(tree, pos, factor, bodies[k - 1], forces, unbalanced);
}

void expandAccelerations(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                         Real* udot, SpatialVec* accelerations) {
    accelerations[0] = SpatialVec(Vec3(0));
    for (int b = 1; b < tree.size(); ++b) expandAt(tree, pos, factor, b, udot, accelerations);
}

void expandAccelerations(const Tree& tree, const PositionCache& pos, const MassFactor& factor,
                         std::span<const int> bodies, Real* udot, SpatialVec* accelerations) {
    accelerations[0] = SpatialVec(Vec3(0));
    for (const int b : bodies) expandAt(tree, pos, factor, b, udot, accelerations);
}

} // namespace carom::detail
