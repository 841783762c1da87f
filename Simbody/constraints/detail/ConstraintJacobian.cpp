// The sparse matrices G and Y = G * inverse(~L), and the factors made from them.
//
// A row of G is found by carrying its forces from the constrained bodies to their ancestor, and
// taking their part along each speed on the way. A row of Y is found by the same walk, in which
// each free joint also absorbs what it yields to, as in the articulated-body algorithm. Neither
// touches a joint that is off the way to Ground, so loops on different branches cost nothing
// together.
#include "Simbody/constraints/detail/Equations.h"

#include <algorithm>

namespace carom::detail {

namespace {

using Active = ConstraintPlan::Active;
using Attachment = ConstraintPlan::Attachment;
using PlanStep = ConstraintPlan::Step;

/// The distance from Ground's origin counts as a lever only for the round-off that it brings: 16
/// Eps, over the angle below which the factor takes rows for dependent.
constexpr Real RoundOffLever = 1e-9;

ConstraintCache::Stamp stampFor(const Instant& at, Stage stage) {
    const EquationCounts& counts = at.plan.counts;
    const int rowCount = counts.at(stage);
    const Stage dependsOn = rowCount == counts.position              ? Stage::Position
                            : rowCount == counts.at(Stage::Velocity) ? Stage::Velocity
                                                                     : Stage::Dynamics;
    return {rowCount, at.state.getStageVersion(dependsOn)};
}

SpatialVec* clearCarried(const Instant& at, const Active& constraint) {
    SpatialVec* const carried = at.cache.constraints.carried.data();
    std::fill_n(carried, (constraint.stepCount + 1) * constraint.rowCount, SpatialVec(Vec3(0)));
    return carried;
}

/// Puts the forces of the first rows at M of their bodies, in Ground's axes, and notes their sizes.
void loadBodyRows(const Instant& at, const Active& constraint, int rowsInUse, SpatialVec* carried) {
    ConstraintCache& cache = at.cache.constraints;
    const auto& places = at.cache.pos.bodies;
    Real leverSquared = 0;
    for (const PlanStep& step : at.plan.stepsOf(constraint))
        if (step.isInLoop && at.tree.joints[step.body].parent != constraint.ancestor)
            leverSquared += places[step.body].p_PM.normSqr();

    const int* const equations = at.plan.equations.data() + constraint.equations;
    for (int r = 0; r < constraint.rowCount; ++r) cache.rowScales[equations[r]] = 0;
    const Rotation R_GA = calcBodyPose(at.tree, at.cache, constraint.ancestor).R();
    const SpatialVec* rows = cache.bodyRows.data() + constraint.bodyRows;
    for (const Attachment& attached : at.plan.bodiesOf(constraint)) {
        const SpatialVec* const own = std::exchange(rows, rows + constraint.rowCount);
        if (attached.step < 0) continue;
        const PositionCache::Body& place = places[attached.body];
        const Real reachSquared =
            leverSquared + place.p_MB.normSqr() + square(RoundOffLever) * place.p_GM.normSqr();
        for (int r = 0; r < rowsInUse; ++r) {
            const SpatialVec F = constraint.ancestor == 0 ? own[r] : R_GA * own[r];
            carried[attached.step * constraint.rowCount + r] = shiftForceBy(F, -place.p_MB);
            const Real forceSquared = F[1].normSqr();
            cache.rowScales[equations[r]] +=
                Vec2(F[0].normSqr() + forceSquared * reachSquared, forceSquared);
        }
    }
}

void calcRowsOfG(const Instant& at, const Active& constraint, int rowsInUse) {
    ConstraintCache& cache = at.cache.constraints;
    const PositionCache& pos = at.cache.pos;
    const int rowCount = constraint.rowCount;
    SpatialVec* const carried = clearCarried(at, constraint);
    loadBodyRows(at, constraint, rowsInUse, carried);

    const std::span<const PlanStep> steps = at.plan.stepsOf(constraint);
    for (std::size_t s = 0; s < steps.size(); ++s) {
        const PlanStep& step = steps[s];
        if (!step.isInG) continue;
        const Joint& joint = at.tree.joints[step.body];
        const SpatialVec* const forces = carried + s * rowCount;
        for (int i = 0; i < joint.nu; ++i) {
            Real* const column = cache.G.data() + step.entries + std::ptrdiff_t(i) * step.stride;
            const SpatialVec H = pos.H[joint.u + i];
            for (int r = 0; r < rowCount; ++r) column[r] = alongSpeed(joint, H, forces[r]);
        }
        if (!step.isInLoop || joint.parent == constraint.ancestor) continue;
        const Vec3 p_MP = -pos.bodies[step.body].p_PM;
        for (int r = 0; r < rowCount; ++r)
            carried[step.parent * rowCount + r] += shiftForceBy(forces[r], p_MP);
    }

    const Vec6* rows = cache.speedRows.data() + constraint.speedRows;
    for (const Attachment& attached : at.plan.mobilizersOf(constraint)) {
        for (int i = 0; i < at.tree.joints[attached.body].nu; ++i) {
            const PlanStep& step = steps[attached.step];
            for (int r = 0; r < rowsInUse; ++r)
                cache.G[step.entries + std::ptrdiff_t(i) * step.stride + r] += rows[r][i];
        }
        rows += rowCount;
    }
}

void calcRowsOfY(const Instant& at, const Active& constraint, const MassFactor& mass) {
    ConstraintCache& cache = at.cache.constraints;
    const PositionCache& pos = at.cache.pos;
    const int rowCount = constraint.rowCount;
    SpatialVec* const carried = clearCarried(at, constraint);
    SpatialVec* forces = carried;
    for (const PlanStep& step : at.plan.stepsOf(constraint)) {
        const Joint& joint = at.tree.joints[step.body];
        for (int i = step.entries < 0 ? -1 : joint.nu - 1; i >= 0; --i) {
            const std::ptrdiff_t column = step.entries + std::ptrdiff_t(i) * step.stride;
            const SpatialVec H = pos.H[joint.u + i], gain = mass.gains[joint.u + i];
            for (int r = 0; r < rowCount; ++r)
                cache.Y[column + r] = yieldAlong(joint, H, gain, cache.G[column + r], forces[r]);
        }
        if (step.parent < constraint.stepCount) {
            const Vec3 p_MP = -pos.bodies[step.body].p_PM;
            for (int r = 0; r < rowCount; ++r)
                carried[step.parent * rowCount + r] += shiftForceBy(forces[r], p_MP);
        }
        forces += rowCount;
    }
}

/// The square of the row's largest entry beside the force and lever that it was made from, among
/// the speeds that have weight. Any that is not small counts as 1.
Real calcRowSize(const Instant& at, const Active& constraint, int row, const Real* weights) {
    constexpr Real Small = 1e-2;
    const ConstraintCache& cache = at.cache.constraints;
    const Vec2 scale = cache.rowScales[at.plan.equations[constraint.equations + row]];
    Real size = 0;
    for (const PlanStep& step : at.plan.stepsOf(constraint)) {
        if (!step.isInG) continue;
        const Joint& joint = at.tree.joints[step.body];
        for (int i = 0; i < joint.nu; ++i) {
            const Real squared =
                square(cache.G[step.entries + std::ptrdiff_t(i) * step.stride + row]);
            if (squared == 0 || weights[joint.u + i] == 0) continue;
            const SpatialVec& H = at.cache.pos.H[joint.u + i];
            const Real bound = scale[0] * H[0].normSqr() + scale[1] * H[1].normSqr();
            if (!(squared < Small * bound)) return 1;
            size = std::max(size, squared / bound);
        }
    }
    return size;
}

/// A row of round-off looks independent beside its own length, so the factor must be told of it.
const Real* calcRowSizes(const Instant& at, const Real* weights) {
    Real* const sizes = at.cache.constraints.rowSizes.data();
    for (const Active& constraint : at.plan.active)
        for (int r = 0; r < constraint.rowCount; ++r)
            sizes[at.plan.equations[constraint.equations + r]] =
                calcRowSize(at, constraint, r, weights);
    return sizes;
}

} // namespace

const Real* realizeJacobian(const Instant& at, Stage stage) {
    ConstraintCache& cache = at.cache.constraints;
    if (const ConstraintCache::Stamp stamp = stampFor(at, stage); cache.stampOfG != stamp) {
        cache.stampOfG = {};
        if (at.plan.hasLateRows) calcLateRows(at, stage);
        for (const Active& constraint : at.plan.active)
            if (constraint.rowCount > 0) calcRowsOfG(at, constraint, constraint.counts.at(stage));
        cache.stampOfG = stamp;
    }
    return cache.G.data();
}

GramFactor& factorWithMass(const Instant& at, Stage stage) {
    ConstraintCache& cache = at.cache.constraints;
    if (const ConstraintCache::Stamp stamp = stampFor(at, stage);
        cache.stampOfMassMetric != stamp) {
        const MassFactor& mass = at.massFactor();
        realizeJacobian(at, stage);
        for (const Active& constraint : at.plan.active) calcRowsOfY(at, constraint, mass);
        const Real* const weights = mass.inversePivots.data();
        cache.massMetric.factor(at.plan.pattern, cache.Y.data(), weights, calcRowSizes(at, weights),
                                {});
        cache.stampOfMassMetric = stamp;
    }
    return cache.massMetric;
}

GramFactor& factorWithWeights(const Instant& at, Stage stage, const GramFactor::Options& options) {
    ConstraintCache& cache = at.cache.constraints;
    const Real *const G = realizeJacobian(at, stage), *const weights = cache.plainWeights.data();
    cache.plainMetric.factor(at.plan.pattern, G, weights, calcRowSizes(at, weights), options);
    return cache.plainMetric;
}

} // namespace carom::detail
