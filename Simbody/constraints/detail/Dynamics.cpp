// Accelerations under constraints and drives, and the forces that these exert.
//
// With M = L D ~L and Y = G inverse(~L), the tree alone would give udot = inverse(~L) w, where
// w = inverse(D) inverse(L) f. The constraints' errors would then be Y w + b. So the multipliers
// are found between the inward pass and the outward one, and the tree is swept only once each way.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/constraints/detail/Equations.h"

#include <algorithm>

namespace carom::detail {

namespace {

/// Puts the prescribed udot, and the accelerations that it causes, in the cache. Returns false, and
/// leaves those unset, if it is all zero.
bool realizeDrivenAccelerations(const Instant& at) {
    if (at.plan.choice.drives.empty()) return false;
    ConstraintCache& cache = at.cache.constraints;
    cache.drivenUDot.assign(at.tree.nu, 0);
    cache.drivenA.resize(at.tree.size());
    bool isDriven = false;
    for (const Drive& drive : at.plan.choice.drives) {
        const Joint& joint = at.tree.joints[drive.body];
        const Vec7 udot = calcPrescribedValues(at, drive, Motion::Acceleration);
        std::copy_n(&udot[0], joint.nu, cache.drivenUDot.begin() + joint.u);
        isDriven = isDriven || udot.normSqr() > 0;
    }
    if (isDriven) propagateRates(at.tree, at.cache.pos, cache.drivenUDot.data(), cache.drivenA);
    return isDriven;
}

} // namespace

void constrain(const Instant& at, const MassFactor& mass, Real* w, Real* multipliers,
               Real* errors) {
    ConstraintCache& cache = at.cache.constraints;
    const GramPattern& pattern = at.plan.pattern;
    GramFactor& factor = factorWithMass(at, Stage::Acceleration);
    std::copy_n(errors, pattern.rowCount(), multipliers);
    pattern.addProduct(cache.Y.data(), w, multipliers);
    factor.solve(multipliers);
    std::ranges::fill(cache.change, 0);
    pattern.addTransposedProduct(cache.Y.data(), multipliers, cache.change.data());
    for (int i = 0; i < at.tree.nu; ++i) w[i] -= mass.inversePivots[i] * cache.change[i];
    pattern.addProduct(cache.Y.data(), w, errors);
}

void solveAccelerations(const Instant& at, const SpatialVec* bodyForces, const Real* mobilityForces,
                        const AccelerationResults& results) {
    const Tree& tree = at.tree;
    const PositionCache& pos = at.cache.pos;
    const ConstraintCache& cache = at.cache.constraints;
    const MassFactor& mass = at.massFactor();
    const bool isDriven = realizeDrivenAccelerations(at),
               isConstrained = results.multipliers && at.plan.counts.total() > 0;

    std::vector<SpatialVec>& forces = results.added; // Until they turn into accelerations.
    forces.resize(tree.size());
    calcUnbalancedForces(tree, pos, at.cache.vel, bodyForces,
                         isDriven ? cache.drivenA.data() : nullptr, forces.data());
    Real* const udot = results.udot;
    std::copy_n(mobilityForces, tree.nu, udot);
    applyInverseMass(tree, pos, mass, forces.data(), udot, [&] {
        if (!isConstrained) return;
        calcAccelerationErrors(at, isDriven ? cache.drivenUDot.data() : nullptr,
                               isDriven ? cache.drivenA.data() : nullptr, results.errors);
        constrain(at, mass, udot, results.multipliers, results.errors);
    });
    if (isDriven) {
        for (int i = 0; i < tree.nu; ++i) udot[i] += cache.drivenUDot[i];
        for (int b = 1; b < tree.size(); ++b) results.added[b] += cache.drivenA[b];
    }
    // A user's errors and forces may not match, and only the errors can show it.
    if (isConstrained && at.plan.hasLateRows)
        recalcLateAccelerationErrors(at, udot, results.added.data(), results.errors);
}

SpatialVec calcBodyForce(const Instant& at, const ConstraintPlan::Active& constraint, int body,
                         const Real* multipliers) {
    const SpatialVec* row =
        at.cache.constraints.bodyRows.data() + constraint.bodyRows + body * constraint.rowCount;
    SpatialVec force(Vec3(0));
    for (const int equation : at.plan.equationsOf(constraint))
        force += multipliers[equation] * *row++;
    return force;
}

Vec6 calcMobilizerForce(const Instant& at, const ConstraintPlan::Active& constraint, int mobilizer,
                        const Real* multipliers) {
    const Vec6* row = at.cache.constraints.speedRows.data() + constraint.speedRows +
                      mobilizer * constraint.rowCount;
    Vec6 force(0);
    for (const int equation : at.plan.equationsOf(constraint))
        force += multipliers[equation] * *row++;
    return force;
}

void addConstraintForces(const Instant& at, const Real* multipliers, Real factor,
                         Vector_<SpatialVec>& bodyForces, Vector& mobilityForces) {
    realizeJacobian(at, Stage::Acceleration);
    for (const ConstraintPlan::Active& constraint : at.plan.active) {
        const int a = constraint.ancestor;
        const Transform X_GA = calcBodyPose(at.tree, at.cache, a);
        for (int i = 0; const ConstraintPlan::Attachment& attached : at.plan.bodiesOf(constraint)) {
            const SpatialVec F =
                factor * (X_GA.R() * calcBodyForce(at, constraint, i++, multipliers));
            bodyForces[attached.body] += F;
            // The errors see only motion in A, so A takes whatever the forces leave unbalanced.
            if (a != 0)
                bodyForces[a] -=
                    shiftForceFromTo(F, calcBodyOrigin(at.cache, attached.body), X_GA.p());
        }
        for (int i = 0;
             const ConstraintPlan::Attachment& attached : at.plan.mobilizersOf(constraint)) {
            const Joint& joint = at.tree.joints[attached.body];
            const Vec6 force = calcMobilizerForce(at, constraint, i++, multipliers);
            for (int k = 0; k < joint.nu; ++k) mobilityForces[joint.u + k] += factor * force[k];
        }
    }
}

void calcReactions(const Instant& at, Reactions& reactions) {
    MatterCache& cache = at.cache;
    // These two start as the net forces on the bodies and on the mobilities.
    reactions.onBodies = cache.bodyForces;
    reactions.bySpeed = cache.mobilityForces;
    addConstraintForces(at, at.matter.getMultipliers(at.state).data(), -1, reactions.onBodies,
                        reactions.bySpeed);
    calcJointForces(at.tree, cache.pos, cache.vel, reactions.onBodies, at.matter.getUDot(at.state),
                    cache.scratch);
    std::ranges::copy(cache.scratch.forces, reactions.onBodies.data());

    int drivenCount = 0;
    for (const Drive& drive : at.plan.choice.drives) drivenCount += at.tree.joints[drive.body].nu;
    reactions.ofDrives.resize(drivenCount);
    for (int b = 1, next = 0; b < at.tree.size(); ++b) {
        const Joint& joint = at.tree.joints[b];
        for (int i = joint.u; i < joint.u + joint.nu; ++i) {
            Real& tau = reactions.bySpeed[i];
            if (at.plan.freedoms[b] == Freedom::Full) tau = 0;
            else
                reactions.ofDrives[next++] = tau -=
                    alongSpeed(joint, cache.pos.H[i], reactions.onBodies[b]);
        }
    }
}

// Redundant equations that agree still leave errors: in proportion to the State's distance from the
// constraints, and to the angle below which rows count as dependent.
void requireConsistentAccelerations(const Instant& at, Real tolerance) {
    const Vector& errors = at.matter.getUDotErr(at.state);
    const Real allowed = std::clamp(100 * tolerance, 1e-4, 1e-2), largest = errors.normInf();
    if (largest <= allowed) return;

    Real* const bias = at.cache.constraints.byEquation.data();
    calcAccelerationErrors(at, nullptr, nullptr, bias);
    Real lever = 1;
    for (const Real entry : at.cache.constraints.G) lever = std::max(lever, std::abs(entry));
    const Real scale = 1 + Vector(errors.size(), bias, true).normInf() +
                       lever * (at.matter.getUDot(at.state).normInf() +
                                square(at.matter.getU(at.state).normInf()));
    if (largest <= allowed * scale) return;
    fail("No acceleration satisfies the constraints at t = {}: {}. Correct or disable those that "
         "conflict with each other, or with a lock or a Motion. If none do, the mechanism is "
         "jammed at a singular pose, as a taut chain is.{}",
         Shown{at.state.getTime()},
         describeErrors(at, Stage::Acceleration, errors, Vector(), largest / 100),
         at.plan.hasLateRows
             ? " The forces of a Constraint::Custom must be the transpose of its errors' Jacobian."
             : "");
}

} // namespace carom::detail
