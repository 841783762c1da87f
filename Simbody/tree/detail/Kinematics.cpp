// The outward passes: positions, then velocities.
#include "Simbody/tree/detail/CosineAndSine.h"
#include "Simbody/tree/detail/Passes.h"

namespace carom::detail {

namespace {

void sizePositionCache(const Tree& tree, PositionCache& pos) {
    pos.bodies.resize(tree.size());
    pos.H.assign(tree.nu,
                 SpatialVec(Vec3(0))); // The kernels write only the halves that are not zero.
    pos.generals.resize(tree.generalCount);
    pos.cosines.resize(tree.pinCoordinates.size());
    pos.sines.resize(tree.pinCoordinates.size());
}

CAROM_INLINE void turnPins(const Tree& tree, const Real* q, PositionCache& pos) {
    const int* const pins = tree.pinCoordinates.data();
    for (int i = 0; i < std::ssize(tree.pinCoordinates); i += 4) {
        Quad cosines, sines;
        findCosineAndSine(Quad{q[pins[i]], q[pins[i + 1]], q[pins[i + 2]], q[pins[i + 3]]}, cosines,
                          sines);
        store(&pos.cosines[i], cosines);
        store(&pos.sines[i], sines);
    }
}

/// Each kernel sets H, adds its own shift to p_PM, and returns R_GM.
CAROM_INLINE PackedAxes placePin(const PackedAxes& R_GF, Real cosine, Real sine, SpatialVec* H) {
    R_GF.z.storeIn(H[0][0]);
    return {cosine * R_GF.x + sine * R_GF.y, cosine * R_GF.y - sine * R_GF.x, R_GF.z};
}

CAROM_INLINE void storeAxes(const PackedAxes& R_GF, SpatialVec* H, int half) {
    R_GF.x.storeIn(H[0][half]);
    R_GF.y.storeIn(H[1][half]);
    R_GF.z.storeIn(H[2][half]);
}

CAROM_INLINE PackedAxes placeBallOrFree(const Joint& joint, const PackedAxes& R_GF, Coordinates q,
                                        SpatialVec* H, Packed3& p_PM) {
    storeAxes(R_GF, H, 0);
    if (joint.kernel == Kernel::Free) {
        storeAxes(R_GF, H + 3, 1);
        p_PM += R_GF * Vec3::getAs(q.afterOrientation());
    }
    return R_GF * joint.mobilizer->readOrientation(q);
}

CAROM_INLINE PackedAxes placeGeneral(const Joint& joint, const PackedAxes& R_GF, Coordinates q,
                                     PositionCache::General& kept, SpatialVec* H, Packed3& p_PM) {
    R_GF.storeIn(kept.R_GF);
    kept.motion = joint.mobilizer->calcMotion(q);
    for (int i = 0; i < joint.nu; ++i)
        PackedSpatial(R_GF * kept.motion.H[i][0], R_GF * kept.motion.H[i][1]).storeIn(H[i]);
    p_PM += R_GF * kept.motion.X.p();
    return R_GF * kept.motion.X.R();
}

CAROM_INLINE void placeBodies(const Tree& tree, const Coordinates& q, int begin, int end,
                              PositionCache& pos) {
    const Joint* const joints = tree.joints.data();
    PositionCache::Body* const bodies = pos.bodies.data();
    for (int b = begin; b < end; ++b) {
        const Joint& joint = joints[b];
        const PositionCache::Body& parent = bodies[joint.parent];
        SpatialVec* const H = pos.H.data() + joint.u;
        const PackedAxes R_GP(parent.R_GM), R_GF = R_GP * joint.X_PF.R();
        Packed3 p_PM = R_GP * joint.X_PF.p();
        const PackedAxes R_GM =
            joint.kernel == Kernel::Pin
                ? placePin(R_GF, pos.cosines[joint.slot], pos.sines[joint.slot], H)
            : joint.kernel == Kernel::General
                ? placeGeneral(joint, R_GF, q.from(joint.q), pos.generals[joint.slot], H, p_PM)
                : placeBallOrFree(joint, R_GF, q.from(joint.q), H, p_PM);
        PositionCache::Body& body = bodies[b];
        R_GM.storeIn(body.R_GM);
        p_PM.storeIn(body.p_PM);
        (Packed3(parent.p_GM) + p_PM).storeIn(body.p_GM);
        (R_GM * joint.p_MB).storeIn(body.p_MB);
        body.inertia.mass = joint.inertia.mass;
        (R_GM * joint.inertia.moment).storeIn(body.inertia.moment);
        R_GM.reexpress(joint.inertia.inertia).storeIn(body.inertia.inertia);
    }
}

CAROM_INLINE void moveBodies(const Tree& tree, const PositionCache& pos, const Coordinates& q,
                             const Real* u, int begin, int end, VelocityCache& vel) {
    const Joint* const joints = tree.joints.data();
    VelocityCache::Body* const bodies = vel.bodies.data();
    for (int b = begin; b < end; ++b) {
        const Joint& joint = joints[b];
        const PackedSpatial before(bodies[joint.parent].V), across = acrossJoint(joint, pos, u);
        const Packed3 r(pos.bodies[b].p_PM), w = before.angular, swept = w % r;

        PackedSpatial V(w + across.angular, before.linear + swept);
        PackedSpatial bias = PackedSpatial(bodies[joint.parent].bias).motionBeyond(r) +
                             PackedSpatial(w % across.angular, w % swept);
        if (joint.kernel == Kernel::Free || joint.kernel == Kernel::General) {
            V.linear += across.linear;
            bias.linear += 2 * (w % across.linear);
        }
        if (joint.kernel == Kernel::General) {
            const PositionCache::General& kept = pos.generals[joint.slot];
            const SpatialVec own =
                joint.mobilizer->calcBias(kept.motion, q.from(joint.q), u + joint.u);
            const PackedAxes R_GF(kept.R_GF);
            bias += PackedSpatial(R_GF * own[0], R_GF * own[1]);
        }
        V.storeIn(bodies[b].V);
        bias.storeIn(bodies[b].bias);
    }
}

} // namespace

void propagatePositions(const Tree& tree, const Coordinates& q, PositionCache& pos,
                        WorkerPool* pool) {
    if (pos.bodies.empty()) sizePositionCache(tree, pos);
    vectorized([&] { turnPins(tree, q.q, pos); });
    forEachGrove(tree, pool, [&](int begin, int end) { placeBodies(tree, q, begin, end, pos); });
}

void propagateVelocities(const Tree& tree, const PositionCache& pos, const Coordinates& q,
                         const Real* u, VelocityCache& vel, WorkerPool* pool) {
    if (vel.bodies.empty()) vel.bodies.resize(tree.size());
    forEachGrove(tree, pool,
                 [&](int begin, int end) { moveBodies(tree, pos, q, u, begin, end, vel); });
}

} // namespace carom::detail
