// The recursive Newton-Euler and composite-rigid-body algorithms (Featherstone, Rigid Body Dynamics
// Algorithms, chapters 5 and 6).
#include "Simbody/tree/detail/Passes.h"

namespace carom::detail {

void calcJointForces(const Tree& tree, const PositionCache& pos, const VelocityCache& vel,
                     const Vector_<SpatialVec>& bodyForces, const Vector& udot,
                     OperatorScratch& scratch) {
    scratch.accelerations.resize(tree.size());
    scratch.forces.resize(tree.size());
    scratch.accelerations[0] = SpatialVec(Vec3(0));
    scratch.forces[0] = bodyForces.size() > 0 ? -bodyForces[0] : SpatialVec(Vec3(0));
    for (int b = 1; b < tree.size(); ++b) {
        const Joint& joint = tree.joints[b];
        const PositionCache::Body& place = pos.bodies[b];
        SpatialVec A = shiftVelocityBy(scratch.accelerations[joint.parent], place.p_PM);
        if (udot.size() > 0) A += acrossJoint(joint, pos, udot);
        scratch.accelerations[b] = A;
        SpatialVec F = place.inertia.forceFor(A + vel.bodies[b].bias, vel.bodies[b].V[0]);
        if (bodyForces.size() > 0) F -= shiftForceBy(bodyForces[b], -place.p_MB);
        scratch.forces[b] = F;
    }
    for (int b = tree.size() - 1; b > 0; --b)
        scratch.forces[tree.joints[b].parent] +=
            shiftForceBy(scratch.forces[b], -pos.bodies[b].p_PM);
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
    for (int b = tree.size() - 1; b > 0; --b)
        composites[tree.joints[b].parent].addShifted(composites[b], pos.bodies[b].p_PM);
}

void calcMassMatrix(const Tree& tree, const PositionCache& pos, OperatorScratch& scratch,
                    Matrix& M) {
    calcCompositeInertias(tree, pos, scratch.composites);
    M.setToZero();
    const Window<Real> entries = M.window();
    for (int b = tree.size() - 1; b > 0; --b) {
        const Joint& joint = tree.joints[b];
        const RigidInertia& composite = scratch.composites[b];
        for (int j = joint.u; j < joint.u + joint.nu; ++j) {
            // The force that accelerates this speed alone, carried down to the base.
            SpatialVec F = composite * pos.H[j];
            const auto set = [&](int i, Real value) { entries(i, j) = entries(j, i) = value; };
            for (int i = joint.u; i <= j; ++i) set(i, alongSpeed(joint, pos.H[i], F));
            for (int child = b, a = joint.parent; a != 0; child = a, a = tree.joints[a].parent) {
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
}

} // namespace carom::detail
