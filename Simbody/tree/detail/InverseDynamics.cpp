// The recursive Newton-Euler and composite-rigid-body algorithms (Featherstone, Rigid Body Dynamics
// Algorithms, chapters 5 and 6).
#include "Simbody/tree/detail/Passes.h"

namespace carom::detail {

namespace {

/// The force at M that a body needs, beside the one applied to it, for the bias and `added`.
CAROM_INLINE PackedSpatial missingForce(const PositionCache::Body& place,
                                        const VelocityCache::Body& motion,
                                        const PackedSpatial& added, const PackedSpatial& applied) {
    return place.inertia.forceFor(added + motion.bias, motion.V[0]) -
           applied.forceBefore(place.p_MB);
}

} // namespace

void calcUnbalancedForces(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                          const SpatialVec* bodyForces, const SpatialVec* added,
                          SpatialVec* forces) {
    forEachGrove(tree, nullptr, [&](int begin, int end) {
        const PackedSpatial zero = PackedSpatial::zero();
        for (int b = begin; b < end; ++b)
            (zero -
             missingForce(pos.bodies[b], vel.bodies[b], added ? added[b] : zero, bodyForces[b]))
                .storeIn(forces[b]);
    });
}

void calcJointForces(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                     const Vector_<SpatialVec>& bodyForces, const Vector& udot,
                     OperatorScratch& scratch) {
    scratch.accelerations.resize(tree.size());
    scratch.forces.resize(tree.size());
    SpatialVec *const accelerations = scratch.accelerations.data(), *const forces =
                                                                        scratch.forces.data();
    accelerations[0] = SpatialVec(Vec3(0));
    forces[0] = bodyForces.size() > 0 ? -bodyForces[0] : SpatialVec(Vec3(0));
    vectorized([&] {
        for (int b = 1; b < tree.size(); ++b) {
            const Joint& joint = tree.joints[b];
            const PositionCache::Body& place = pos.bodies[b];
            PackedSpatial A = PackedSpatial(accelerations[joint.parent]).motionBeyond(place.p_PM);
            if (udot.size() > 0) A += acrossJoint(joint, pos, udot);
            A.storeIn(accelerations[b]);
            missingForce(place, vel.bodies[b], A,
                         bodyForces.size() > 0 ? bodyForces[b] : PackedSpatial::zero())
                .storeIn(forces[b]);
        }
        for (int b = tree.size() - 1; b > 0; --b)
            forces[tree.joints[b].parent] += shiftForceBy(forces[b], -pos.bodies[b].p_PM);
    });
}

void calcResidualForces(const Tree& tree, const PositionCache& pos, const OperatorScratch& scratch,
                        const Vector& mobilityForces, Vector& residual) {
    for (int b = 1; b < tree.size(); ++b) {
        const Joint& joint = tree.joints[b];
        for (int i = joint.u; i < joint.u + joint.nu; ++i)
            residual[i] = alongSpeed(joint, pos.H[i], scratch.forces[b]) -
                          (mobilityForces.size() > 0 ? mobilityForces[i] : 0);
    }
}

void calcCompositeInertias(const Tree& tree, const PositionCache& pos,
                           std::vector<RigidInertia>& composites) {
    composites.resize(tree.size());
    for (int b = 0; b < tree.size(); ++b) composites[b] = pos.bodies[b].inertia;
    vectorized([&] {
        for (int b = tree.size() - 1; b > 0; --b)
            composites[tree.joints[b].parent].addShifted(composites[b], pos.bodies[b].p_PM);
    });
}

void calcMassMatrix(const Tree& tree, const PositionCache& pos, OperatorScratch& scratch,
                    Matrix& M) {
    calcCompositeInertias(tree, pos, scratch.composites);
    const Window<Real> entries = M.window();
    if (entries.isContiguous()) std::fill_n(entries.data, M.nelt(), 0.0);
    else M.setToZero();
    vectorized([&] {
        for (int b = tree.size() - 1; b > 0; --b) {
            const Joint& joint = tree.joints[b];
            const RigidInertia& composite = scratch.composites[b];
            for (int j = joint.u; j < joint.u + joint.nu; ++j) {
                // The force that accelerates this speed alone, carried down to the base.
                SpatialVec F = composite * pos.H[j];
                const auto set = [&](int i, Real value) { entries(i, j) = entries(j, i) = value; };
                for (int i = joint.u; i <= j; ++i) set(i, alongSpeed(joint, pos.H[i], F));
                for (int child = b, a = joint.parent; a != 0;
                     child = a, a = tree.joints[a].parent) {
                    const Joint& ancestor = tree.joints[a];
                    F[0] += pos.bodies[child].p_PM % F[1];
                    if (ancestor.kernel == Kernel::Pin) {
                        set(ancestor.u, dot(pos.H[ancestor.u][0], F[0]));
                    } else if (ancestor.kernel == Kernel::Free) {
                        CAROM_FOR_UNROLLED(i, 6)
                            set(ancestor.u + i, dot(pos.H[ancestor.u + i][i / 3], F[i / 3]));
                    } else {
                        for (int i = ancestor.u; i < ancestor.u + ancestor.nu; ++i)
                            set(i, alongSpeed(ancestor, pos.H[i], F));
                    }
                }
            }
        }
    });
}

} // namespace carom::detail
