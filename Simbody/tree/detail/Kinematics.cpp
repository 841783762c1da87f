// The outward passes: positions, then velocities.
#include "Simbody/tree/detail/Passes.h"

namespace carom::detail {

namespace {

void sizePositionCache(const Tree& tree, PositionCache& pos) {
    pos.bodies.resize(tree.size());
    pos.H.assign(tree.nu,
                 SpatialVec(Vec3(0))); // The kernels write only the halves that are not zero.
    pos.generals.resize(tree.generalCount);
}

/// Each kernel sets H, adds its own shift to p_PM, and returns R_GM.
CAROM_INLINE Rotation placePin(const Rotation& R_GF, Real cosine, Real sine, SpatialVec* H) {
    H[0][0] = R_GF.z();
    return {
        Mat33(cosine * R_GF.x() + sine * R_GF.y(), cosine * R_GF.y() - sine * R_GF.x(), R_GF.z()),
        true};
}

CAROM_INLINE Rotation placeBallOrFree(const Joint& joint, const Rotation& R_GF, Coordinates q,
                                      SpatialVec* H, Vec3& p_PM) {
    CAROM_FOR_UNROLLED(i, 3) H[i][0] = R_GF.col(i);
    if (joint.kernel == Kernel::Free) {
        CAROM_FOR_UNROLLED(i, 3) H[3 + i][1] = R_GF.col(i);
        p_PM += R_GF * Vec3::getAs(q.afterOrientation());
    }
    return R_GF * joint.mobilizer->readOrientation(q);
}

CAROM_INLINE Rotation placeGeneral(const Joint& joint, const Rotation& R_GF, Coordinates q,
                                   PositionCache::General& kept, SpatialVec* H, Vec3& p_PM) {
    kept.R_GF = R_GF;
    kept.motion = joint.mobilizer->calcMotion(q);
    for (int i = 0; i < joint.nu; ++i) H[i] = kept.R_GF * kept.motion.H[i];
    p_PM += kept.R_GF * kept.motion.X.p();
    return kept.R_GF * kept.motion.X.R();
}

[[gnu::noinline]] void placeBodies(const Tree& tree, Coordinates q, int begin, int end,
                                   PositionCache& pos) {
    for (int b = begin; b < end; ++b) {
        const Joint& joint = tree.joints[b];
        const PositionCache::Body& parent = pos.bodies[joint.parent];
        const Coordinates own = q.from(joint.q);
        SpatialVec* const H = pos.H.data() + joint.u;
        const Real cosine = joint.kernel == Kernel::Pin ? std::cos(own[0]) : 0,
                   sine = joint.kernel == Kernel::Pin ? std::sin(own[0]) : 0;

        const bool isOnGround = joint.parent == 0;
        const Rotation R_GF = isOnGround ? joint.X_PF.R() : parent.R_GM * joint.X_PF.R();
        Vec3 p_PM = isOnGround ? joint.X_PF.p() : parent.R_GM * joint.X_PF.p();
        const Rotation R_GM =
            joint.kernel == Kernel::Pin ? placePin(R_GF, cosine, sine, H)
            : joint.kernel == Kernel::General
                ? placeGeneral(joint, R_GF, own, pos.generals[joint.general], H, p_PM)
                : placeBallOrFree(joint, R_GF, own, H, p_PM);
        PositionCache::Body& body = pos.bodies[b];
        body.R_GM = R_GM;
        body.p_PM = p_PM;
        body.p_GM = parent.p_GM + p_PM;
        body.p_MB = R_GM * joint.p_MB;
        body.inertia.mass = joint.inertia.mass;
        body.inertia.moment = R_GM * joint.inertia.moment;
        body.inertia.inertia = R_GM.reexpressSymMat33(joint.inertia.inertia);
    }
}

[[gnu::noinline]] void moveBodies(const Tree& tree, const PositionCache& pos, Coordinates q,
                                  const Real* u, int begin, int end, VelocityCache& vel) {
    for (int b = begin; b < end; ++b) {
        const Joint& joint = tree.joints[b];
        const VelocityCache::Body& parent = vel.bodies[joint.parent];
        const Vec3 r = pos.bodies[b].p_PM, w = parent.V[0], swept = w % r;
        const SpatialVec across = acrossJoint(joint, pos, u);

        SpatialVec V(w + across[0], parent.V[1] + swept);
        SpatialVec bias = shiftVelocityBy(parent.bias, r) + SpatialVec(w % across[0], w % swept);
        if (joint.kernel == Kernel::Free || joint.kernel == Kernel::General) {
            V[1] += across[1];
            bias[1] += 2 * (w % across[1]);
        }
        if (joint.kernel == Kernel::General) {
            const PositionCache::General& kept = pos.generals[joint.general];
            bias +=
                kept.R_GF * joint.mobilizer->calcBias(kept.motion, q.from(joint.q), u + joint.u);
        }
        vel.bodies[b].V = V;
        vel.bodies[b].bias = bias;
    }
}

} // namespace

void propagatePositions(const Tree& tree, Coordinates q, PositionCache& pos, WorkerPool* pool) {
    if (pos.bodies.empty()) sizePositionCache(tree, pos);
    forEachGrove(tree, pool, [&](int begin, int end) { placeBodies(tree, q, begin, end, pos); });
}

void propagateVelocities(const Tree& tree, const PositionCache& pos, Coordinates q, const Real* u,
                         VelocityCache& vel, WorkerPool* pool) {
    if (vel.bodies.empty()) vel.bodies.resize(tree.size());
    forEachGrove(tree, pool,
                 [&](int begin, int end) { moveBodies(tree, pos, q, u, begin, end, vel); });
}

} // namespace carom::detail
