// Products with the system Jacobian, which takes u to the velocities of the bodies at M.
#include "Simbody/tree/detail/Passes.h"

namespace carom::detail {

void propagateRates(const Tree& tree, const PositionCache& pos, const Real* rates,
                    std::vector<SpatialVec>& motions, WorkerPool* pool) {
    motions.resize(tree.size());
    motions[0] = SpatialVec(Vec3(0));
    forEachGrove(tree, pool, [&](int begin, int end) {
        for (int b = begin; b < end; ++b) {
            const Joint& joint = tree.joints[b];
            (PackedSpatial(motions[joint.parent]).motionBeyond(pos.bodies[b].p_PM) +
             acrossJoint(joint, pos, rates))
                .storeIn(motions[b]);
        }
    });
}

void gatherForces(const Tree& tree, const PositionCache& pos, SpatialVec* forces,
                  Real* mobilityForces) {
    for (int b = tree.size() - 1; b > 0; --b) {
        const Joint& joint = tree.joints[b];
        for (int i = joint.u; i < joint.u + joint.nu; ++i)
            mobilityForces[i] = alongSpeed(joint, pos.H[i], forces[b]);
        forces[joint.parent] += shiftForceBy(forces[b], -pos.bodies[b].p_PM);
    }
}

} // namespace carom::detail
