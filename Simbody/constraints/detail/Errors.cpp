// Asks the constraint elements for their errors and rows.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/constraints/detail/Equations.h"

#include <algorithm>

namespace carom::detail {

namespace {

using Active = ConstraintPlan::Active;

ConstrainedMotion motionOf(const Instant& at, const Active& constraint,
                           const Real* udot = nullptr) {
    const ConstraintCache& cache = at.cache.constraints;
    return {at.state,
            cache.X_AB.data() + constraint.bodies,
            cache.V_AB.data() + constraint.bodies,
            cache.A_AB.data(),
            udot,
            at};
}

ConstraintRows rowsOf(const Instant& at, const Active& constraint) {
    ConstraintCache& cache = at.cache.constraints;
    return {*constraint.element, at, cache.bodyRows.data() + constraint.bodyRows,
            cache.speedRows.data() + constraint.speedRows, constraint.rowCount};
}

/// The products of a constraint's first rows with a velocity or an acceleration of each body.
CAROM_INLINE Real* multiplyByBodyRows(const Instant& at, const Active& constraint, int rowCount,
                                      const SpatialVec* motions) {
    Real* const products = at.cache.constraints.ownErrors.data();
    const SpatialVec* const rows = at.cache.constraints.bodyRows.data() + constraint.bodyRows;
    for (int r = 0; r < rowCount; ++r) {
        Real sum = 0;
        for (int b = 0; b < constraint.bodyCount; ++b)
            sum += dot(rows[b * constraint.rowCount + r], motions[b]);
        products[r] = sum;
    }
    return products;
}

CAROM_INLINE void distribute(const Instant& at, const Active& constraint, int rowCount,
                             const Real* own, Real* all) {
    const int* const equations = at.plan.equations.data() + constraint.equations;
    for (int r = 0; r < rowCount; ++r) all[equations[r]] = own[r];
}

void calcOwnAccelerationErrors(const Instant& at, const Active& constraint, const Real* udot,
                               const SpatialVec* added, Real* errors) {
    const MatterCache& cache = at.cache;
    const auto accelerationOf = [&](int b) {
        return calcBodyAcceleration(cache, b, added ? added[b] : SpatialVec(Vec3(0)));
    };
    SpatialVec* const A_AB = at.cache.constraints.A_AB.data();
    const int a = constraint.ancestor;
    for (int i = 0; const ConstraintPlan::Attachment& attached : at.plan.bodiesOf(constraint)) {
        const int b = attached.body;
        SpatialVec& A = A_AB[i++];
        A = accelerationOf(b);
        if (a != 0)
            A = findRelativeAcceleration(calcBodyPose(at.tree, cache, a),
                                         calcBodyVelocity(cache, a), accelerationOf(a),
                                         calcBodyOrigin(cache, b), calcBodyVelocity(cache, b), A);
    }
    Real* const own = multiplyByBodyRows(at, constraint, constraint.rowCount, A_AB);
    constraint.element->completeAccelerationErrors(motionOf(at, constraint, udot), own);
    distribute(at, constraint, constraint.rowCount, own, errors);
}

} // namespace

void ConstraintCache::sizeFor(const std::shared_ptr<const ConstraintPlan>& plan, const Tree& tree) {
    sizedFor = nullptr;
    stampOfG = stampOfMassMetric = {};
    const SpatialVec zero(Vec3(0));
    const int rowCount = plan->counts.total();
    X_AB.resize(plan->bodies.size());
    V_AB.assign(plan->bodies.size(), zero);
    bodyRows.assign(plan->bodyRowCount, zero);
    speedRows.assign(plan->speedRowCount, Vec6(0));
    G.assign(plan->pattern.matrixSize(), 0);
    Y.assign(plan->pattern.matrixSize(), 0);
    rowScales.resize(rowCount);
    rowSizes.resize(rowCount);
    byEquation.resize(rowCount);
    A_AB.resize(plan->mostBodies);
    ownErrors.resize(plan->mostRows);
    carried.resize(plan->mostCarried);
    if (rowCount > 0) {
        // A run may go a long way before its first projection, which then must not allocate.
        plainMetric.reserve(plan->pattern);
        plainWeights.resize(tree.nu);
        change.resize(tree.nu);
        changeOfQ.resize(tree.nq);
        changeOfBodies.resize(tree.size());
        for (std::vector<Real>* saved : {&original, &accepted})
            saved->reserve(std::max(tree.nq, tree.nu));
    }
    sizedFor = plan;
}

void calcConstrainedPoses(const Instant& at) {
    Transform* X_AB = at.cache.constraints.X_AB.data();
    for (const Active& constraint : at.plan.active)
        for (const ConstraintPlan::Attachment& attached : at.plan.bodiesOf(constraint)) {
            const Transform X_GB = calcBodyPose(at.tree, at.cache, attached.body);
            *X_AB++ = constraint.ancestor == 0
                          ? X_GB
                          : ~calcBodyPose(at.tree, at.cache, constraint.ancestor) * X_GB;
        }
}

void calcPositionErrors(const Instant& at, Real* errors) {
    ConstraintCache& cache = at.cache.constraints;
    std::ranges::fill(cache.bodyRows, SpatialVec(Vec3(0)));
    std::ranges::fill(cache.speedRows, Vec6(0));
    for (const Active& constraint : at.plan.active) {
        ConstraintRows rows = rowsOf(at, constraint);
        constraint.element->calcPosition(motionOf(at, constraint), errors, rows);
        errors += constraint.counts.position;
    }
}

void calcConstrainedVelocities(const Instant& at) {
    const MatterCache& cache = at.cache;
    SpatialVec* V_AB = at.cache.constraints.V_AB.data();
    for (const Active& constraint : at.plan.active)
        for (const ConstraintPlan::Attachment& attached : at.plan.bodiesOf(constraint)) {
            const int a = constraint.ancestor, b = attached.body;
            *V_AB++ = a == 0 ? calcBodyVelocity(cache, b)
                             : findRelativeVelocity(
                                   calcBodyPose(at.tree, cache, a), calcBodyVelocity(cache, a),
                                   calcBodyOrigin(cache, b), calcBodyVelocity(cache, b));
        }
}

void calcVelocityErrors(const Instant& at, Real* errors) {
    for (const Active& constraint : at.plan.active) {
        const ConstrainedMotion motion = motionOf(at, constraint);
        const int rowCount = constraint.counts.at(Stage::Velocity);
        Real* const own = multiplyByBodyRows(at, constraint, rowCount, motion.V_AB);
        constraint.element->completeVelocityErrors(motion, own);
        distribute(at, constraint, rowCount, own, errors);
    }
}

void calcAccelerationErrors(const Instant& at, const Real* udot, const SpatialVec* added,
                            Real* errors) {
    for (const Active& constraint : at.plan.active)
        calcOwnAccelerationErrors(at, constraint, udot, added, errors);
}

void recalcLateAccelerationErrors(const Instant& at, const Real* udot, const SpatialVec* added,
                                  Real* errors) {
    for (const Active& constraint : at.plan.active)
        if (constraint.hasLateRows) calcOwnAccelerationErrors(at, constraint, udot, added, errors);
}

void calcLateRows(const Instant& at, Stage stage) {
    ConstraintCache& cache = at.cache.constraints;
    for (const Active& constraint : at.plan.active) {
        if (!constraint.hasLateRows) continue;
        std::fill_n(cache.bodyRows.begin() + constraint.bodyRows,
                    constraint.bodyCount * constraint.rowCount, SpatialVec(Vec3(0)));
        std::fill_n(cache.speedRows.begin() + constraint.speedRows,
                    constraint.mobilizerCount * constraint.rowCount, Vec6(0));
        ConstraintRows rows = rowsOf(at, constraint);
        constraint.element->calcLateRows(motionOf(at, constraint), stage, rows);
    }
}

std::string describeErrors(const Instant& at, Stage stage, const Vector& errors,
                           const Vector& weights, Real tolerance) {
    struct Offender {
        const Active* constraint;
        Real residual;
        Real weighted; // Infinity stands for NaN, so that these can be sorted.
    };
    std::vector<Offender> offenders;
    for (const Active& constraint : at.plan.active) {
        Real squares = 0, weighted = 0;
        for (const int e : at.plan.equationsOf(constraint).first(constraint.counts.at(stage))) {
            squares += square(errors[e]);
            weighted += square(errors[e] * (weights.size() > 0 ? weights[e] : 1));
        }
        if (!(weighted <= square(tolerance)))
            offenders.push_back(
                {&constraint, std::sqrt(squares), isNaN(weighted) ? Infinity : weighted});
    }
    std::ranges::sort(offenders, {},
                      [](const Offender& one) { return std::pair(-one.weighted, one.constraint); });

    constexpr std::size_t MostNamed = 8;
    const std::size_t named = std::min(offenders.size(), MostNamed);
    std::ranges::sort(offenders.begin(), offenders.begin() + std::ptrdiff_t(named), {},
                      &Offender::constraint);
    std::string text;
    for (const Offender& offender : std::span(offenders).first(named))
        text += fmt::format("{}{} has the residual {}", text.empty() ? "" : ", ",
                            offender.constraint->element->describe(),
                            isNaN(offender.residual) ? "NaN"
                                                     : fmt::format("{:.6g}", offender.residual));
    if (offenders.size() > named)
        text += fmt::format(", and {} more have smaller ones", offenders.size() - named);
    return text;
}

} // namespace carom::detail
