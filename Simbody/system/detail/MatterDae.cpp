#include "Simbody/system/detail/MatterDae.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/constraints/detail/Equations.h"
#include "Simbody/tree/DynamicsDerivatives.h"
#include "Simbody/tree/detail/JointSteps.h"
#include "Simbody/tree/detail/PlainTree.h"
#include "Simmath/integrators/detail/NonsmoothModel.h"

#include <algorithm>

namespace carom::detail {

namespace {

/// A group for each branch from Ground, whose inertia joins all its speeds, and one for each
/// constraint or force that has unknowns of its own.
class Grouping {
public:
    Grouping(const Tree& tree, DaeStructure& structure)
        : structure_(&structure), groupOfBody_(tree.size(), -1) {
        for (int b = 1; b < tree.size(); ++b) {
            const Joint& joint = tree.joints[b];
            const int inherited = groupOfBody_[joint.parent];
            groupOfBody_[b] = inherited < 0 && joint.nu > 0 ? addGroup() : inherited;
            std::fill_n(structure.groupOfSpeed.begin() + joint.u, joint.nu, groupOfBody_[b]);
        }
    }

    int addGroup() {
        const int group = static_cast<int>(structure_->neighbors.size());
        structure_->neighbors.push_back({group});
        return group;
    }
    /// `own` is a further group, or -1.
    void join(const std::vector<MobilizedBodyIndex>& bodies, int own) {
        std::vector<int> groups{own};
        for (const int body : bodies) {
            requireIndex("A body given to Couplings::join", body, std::ssize(groupOfBody_));
            groups.push_back(groupOfBody_[body]);
        }
        std::erase(groups, -1);
        for (const int group : groups)
            for (const int other : groups)
                if (auto& known = structure_->neighbors[group];
                    std::ranges::find(known, other) == known.end())
                    known.push_back(other);
    }
    void joinEverything() {
        structure_->neighbors = {{0}};
        for (auto* groups :
             {&structure_->groupOfSpeed, &structure_->groupOfZ, &structure_->groupOfRow})
            std::ranges::fill(*groups, 0);
    }

private:
    DaeStructure* structure_;
    std::vector<int> groupOfBody_; // -1 for a body that cannot move.
};

void groupUnknowns(const Instant& at, const Couplings& couplings, DaeStructure& structure) {
    Grouping grouping(at.tree, structure);
    for (const ConstraintPlan::Active& constraint : at.plan.active) {
        std::vector<MobilizedBodyIndex> bodies;
        for (const auto& list : {at.plan.bodiesOf(constraint), at.plan.mobilizersOf(constraint)})
            for (const ConstraintPlan::Attachment& attached : list)
                bodies.emplace_back(attached.body);
        const int own = grouping.addGroup();
        for (const int row : at.plan.equationsOf(constraint)) structure.groupOfRow[row] = own;
        grouping.join(bodies, own);
    }
    bool isComplete = couplings.isComplete;
    for (const Couplings::Link& link : couplings.links) {
        const int own = link.variables.empty() ? -1 : grouping.addGroup();
        for (const int z : link.variables) {
            requireIndex("A z given to Couplings::join", z, std::ssize(structure.groupOfZ));
            isComplete = std::exchange(structure.groupOfZ[z], own) >= 0 || isComplete;
        }
        grouping.join(link.bodies, own);
    }
    structure.zNeedsAccelerations = std::ranges::count(structure.groupOfZ, -1) > 0;
    if (isComplete || structure.zNeedsAccelerations) grouping.joinEverything();
}

} // namespace

DaeStructure MatterDae::findStructure(const State& state) const {
    const Instant at(*matter, state);
    if (state.getNQ() != at.tree.nq || state.getNU() != at.tree.nu ||
        state.getNUDotErr() != at.plan.counts.total())
        failArgument("A subsystem other than the matter has a q, a u or a constraint, which DAE "
                     "methods and analyses cannot take. Make its variables z, or use a method for "
                     "ODEs such as CPodesIntegrator.");
    DaeStructure structure;
    structure.positionRows = at.plan.counts.at(Stage::Position);
    structure.velocityRows = at.plan.counts.at(Stage::Velocity);
    structure.rows = at.plan.counts.total();
    structure.isFree.resize(at.tree.nu);
    for (int b = 1; b < at.tree.size(); ++b) {
        const Joint& joint = at.tree.joints[b];
        structure.joints.push_back({joint.q, joint.nq, joint.u, joint.nu});
        std::fill_n(structure.isFree.begin() + joint.u, joint.nu,
                    at.plan.freedoms[b] == Freedom::Full);
    }
    structure.groupOfSpeed.resize(at.tree.nu);
    structure.groupOfRow.resize(structure.rows);
    structure.groupOfZ.assign(state.getNZ(), -1);

    Couplings couplings;
    if (NonsmoothModel::of(matter->getSystem())) couplings.joinEverything();
    for (const ForceSubsystem::Guts* subsystem : forces)
        subsystem->declareCouplings(state, couplings);
    groupUnknowns(at, couplings, structure);
    return structure;
}

void MatterDae::findIndependentRows(const State& state, std::vector<char>& marks) const {
    const GramFactor& factor = factorWithMass(Instant(*matter, state), Stage::Acceleration);
    for (int row = 0; row < std::ssize(marks); ++row)
        marks[row] = factor.isIndependent(row) ? 1 : 0;
}

std::string MatterDae::describeRow(const State& state, int row) const {
    const ConstraintPlan& plan = matter->uncheckedCache(state).plan();
    for (const ConstraintPlan::Active& constraint : plan.active) {
        const std::span<const int> own = plan.equationsOf(constraint);
        if (const auto found = std::ranges::find(own, row); found != own.end())
            return fmt::format("row {} of {}", found - own.begin(), constraint.element->describe());
    }
    return {};
}

void MatterDae::prescribeUDot(const State& state, Vector& udot) const {
    const Instant at(*matter, state);
    for (const Drive& drive : at.plan.choice.drives) {
        const Joint& joint = at.tree.joints[drive.body];
        const Vec7 values = calcPrescribedValues(at, drive, Motion::Acceleration);
        std::copy_n(&values[0], joint.nu, udot.data() + joint.u);
    }
}

void MatterDae::calcUnbalancedForces(const State& state, const Vector& udot, Vector& result) const {
    const Tree& tree = matter->tree(state);
    MatterCache& cache = matter->cache(state, Stage::Dynamics, "A DAE residual");
    calcJointForces(tree, cache.pos, cache.vel, cache.bodyForces, udot, cache.scratch);
    calcResidualForces(tree, cache.pos, cache.scratch, cache.mobilityForces, result);
}

void MatterDae::addRowForces(const State& state, Stage stage, const Vector& multipliers,
                             Vector& sum) const {
    const Instant at(*matter, state);
    at.plan.pattern.addTransposedProduct(realizeJacobian(at, stage), multipliers.data(),
                                         sum.data());
}

void MatterDae::calcUDotErrors(const State& state, const Vector& udot, Vector& errors) const {
    const Instant at(*matter, state);
    std::vector<SpatialVec>& added = at.cache.outerScratch.accelerations;
    propagateRates(at.tree, at.cache.pos, udot.data(), added);
    calcAccelerationErrors(at, udot.data(), added.data(), errors.data());
}

// Each column is the force that accelerates its speed alone, carried down to the base.
void MatterDae::listMassEntries(const State& state, std::vector<SparseEntry>& entries) const {
    const Instant at(*matter, state);
    const PositionCache& pos = at.cache.pos;
    std::vector<RigidInertia>& composites = at.cache.scratch.composites;
    calcCompositeInertias(at.tree, pos, composites);
    entries.clear();
    for (int b = 1; b < at.tree.size(); ++b) {
        if (at.plan.freedoms[b] != Freedom::Full) continue;
        for (int j = at.tree.joints[b].u, end = j + at.tree.joints[b].nu; j < end; ++j) {
            SpatialVec F = composites[b] * pos.H[j];
            for (int a = b; a != 0; a = at.tree.joints[a].parent) {
                const Joint& joint = at.tree.joints[a];
                const int count = at.plan.freedoms[a] == Freedom::Full ? joint.nu : 0;
                for (int i = joint.u; i < joint.u + count; ++i) {
                    const Real value = alongSpeed(joint, pos.H[i], F);
                    entries.push_back({i, j, value});
                    if (a != b) entries.push_back({j, i, value});
                }
                F = shiftForceBy(F, -pos.bodies[a].p_PM);
            }
        }
    }
}

void MatterDae::listRowEntries(const State& state, Stage stage,
                               std::vector<SparseEntry>& entries) const {
    const Instant at(*matter, state);
    entries.clear();
    if (at.plan.counts.total() == 0) return;
    const Real* const G = realizeJacobian(at, stage);
    for (const ConstraintPlan::Active& constraint : at.plan.active) {
        const auto rows = at.plan.equationsOf(constraint).first(constraint.counts.at(stage));
        for (const ConstraintPlan::Step& step : at.plan.stepsOf(constraint)) {
            if (!step.isInG || at.plan.freedoms[step.body] != Freedom::Full) continue;
            const Joint& joint = at.tree.joints[step.body];
            for (int i = 0; i < joint.nu; ++i)
                for (int r = 0; r < std::ssize(rows); ++r)
                    entries.push_back({rows[r], joint.u + i,
                                       G[step.entries + std::ptrdiff_t(i) * step.stride + r]});
        }
    }
}

bool MatterDae::findAccelerationSlopes(const State& state, Matrix& byQ, Matrix& byU) const {
    const auto at =
        Instant::of(matter->handle(), state, Stage::Acceleration, "findAccelerationSlopes");
    const int n = at.tree.nu;
    if (state.getNY() != 2 * n || !at.tree.mappedJoints.empty() || !isPlainTree(at) ||
        !std::all_of(at.tree.joints.begin() + 1, at.tree.joints.end(), hasSteps) ||
        NonsmoothModel::of(matter->getSystem()))
        return false;
    // A step allocates nothing once it is warm, and this is a part of one.
    MatterCache::SlopeWork& work = at.cache.slopeWork;
    work.forces.gravity = Vec3(0);
    for (Vector* slopes : {&work.forces.byQ, &work.forces.byU}) {
        slopes->resize(n);
        slopes->setToZero();
    }
    for (const ForceSubsystem::Guts* subsystem : forces)
        if (!subsystem->addSlopes(state, work.forces)) return false;
    const std::uint64_t topology = state.getTopologyTag().id;
    if (!work.derivatives || work.gravity != work.forces.gravity || work.topology != topology)
        work.derivatives =
            std::make_shared<DynamicsDerivatives>(matter->handle(), work.forces.gravity);
    work.gravity = work.forces.gravity;
    work.topology = topology;

    const DynamicsSlopes& slopes =
        work.derivatives->ofForwardDynamics(state, at.cache.mobilityForces);
    byQ = slopes.byQ;
    byU = slopes.byU;
    Real gap = 0; // It shows forces from a subsystem that is no ForceSubsystem.
    for (int j = 0; j < n; ++j) {
        gap = std::max(gap, std::abs(slopes.value[j] - state.getUDot()[j]));
        for (int i = 0; i < n; ++i) {
            byQ(i, j) += slopes.byInput(i, j) * work.forces.byQ[j];
            byU(i, j) += slopes.byInput(i, j) * work.forces.byU[j];
        }
    }
    return gap <= 1e-6 * (slopes.value.normInf() + 1);
}

} // namespace carom::detail
