#include "Simbody/analyses/detail/RestingModel.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Instant.h"
#include "Simmath/equations/detail/EquationSet.h"
#include "Simmath/integrators/detail/NonsmoothModel.h"

namespace carom::detail {

namespace {

constexpr Real AssemblyTolerance = 1e-10;

std::vector<SystemZIndex> listUnknownZ(const System& system, const State& state) {
    const EquationSet* const equations = EquationSet::of(system);
    return equations ? equations->listStaticUnknowns(state) : std::vector<SystemZIndex>();
}

} // namespace

RestingModel::RestingModel(const MultibodySystem& system, const State& start)
    : system_(&system), state_(lockedCopy(system, start)), probe_(state_),
      equations_(system, state_, "A static analysis"), unknownZ_(listUnknownZ(system, state_)),
      saddle_(equations_), stiffSaddle_(equations_), stiffness_(findPattern()),
      response_(saddle_.order()), imbalance_(moveSize()) {
    evaluate();
}

State RestingModel::lockedCopy(const MultibodySystem& system, const State& start) {
    if (NonsmoothModel::of(system))
        failArgument(
            "A static analysis would ignore this model's contacts and other nonsmooth laws. "
            "Use compliant contact, or let a transient run settle.");
    State state = start;
    system.realizeModel(state);
    system.realize(state, Stage::Time);
    system.prescribeQ(state);
    system.projectQ(state, AssemblyTolerance);
    const SimbodyMatterSubsystem& matter = system.getMatterSubsystem();
    const std::vector<Drive> drives = Instant(Matter::of(matter), state).plan.choice.drives;
    for (const Drive& drive : drives)
        matter.getMobilizedBody(MobilizedBodyIndex(drive.body)).lock(state);
    state.updU().setToZero();
    system.realize(state, Stage::Instance);
    return state;
}

std::vector<std::vector<int>> RestingModel::findPattern() const {
    const DaeStructure& structure = equations_.structure;
    std::vector<int> groups(saddle_.order(), -1);
    for (int i = 0; i < speedCount(); ++i)
        if (structure.isFree[i] != 0) groups[i] = structure.groupOfSpeed[i];
    for (const int z : unknownZ_) groups.push_back(structure.groupOfZ[z]);
    const auto rowsNear = gatherNeighbors(structure.neighbors, groups);
    std::vector<std::vector<int>> pattern(groups.size());
    for (std::size_t j = 0; j < groups.size(); ++j)
        if (groups[j] >= 0) pattern[j] = rowsNear[groups[j]];
    return pattern;
}

void RestingModel::shift(State& state, const Vector& move, Real factor) const {
    Vector change;
    system_->multiplyByN(state_, partOf(move, 0, speedCount()), change);
    state.setQ(state_.getQ() + factor * change);
    state.setZ(state_.getZ());
    for (int k = saddle_.order(); const int z : unknownZ_) state.updZ()[z] += factor * move[k++];
}

void RestingModel::calcImbalance(const State& state, Vector& result) const {
    const int nu = speedCount(), rows = equations_.structure.rows;
    const Vector& zDot = equations_.realizeForces(state);
    Vector forces = partOf(result, 0, nu);
    result.setToZero();
    equations_.model.calcUnbalancedForces(state, Vector(), forces);
    if (rows > 0)
        equations_.model.addRowForces(state, Stage::Acceleration, partOf(response_, nu, rows),
                                      forces);
    for (int i = 0; i < nu; ++i) forces[i] = equations_.structure.isFree[i] != 0 ? -forces[i] : 0;
    for (int k = saddle_.order(); const int z : unknownZ_) result[k++] = zDot[z];
    if (!result.isFinite()) system_->realize(state, Stage::Acceleration); // It names the force.
}

void RestingModel::evaluate() {
    response_.setToZero();
    calcImbalance(state_, imbalance_);
    forceScale_ = largestForce();
    equations_.chooseRows(state_);
    saddle_.assemble(state_);
    if (!saddle_.factor()) {
        system_->realize(state_, Stage::Acceleration); // It names a body that has no inertia.
        fail("met a singular pose", "Start from another.");
    }
    response_ = partOf(imbalance_, 0, saddle_.order());
    saddle_.solve(response_);
    if (equations_.structure.rows > 0) calcImbalance(state_, imbalance_);
}

bool RestingModel::tryMove(const Vector& move) {
    yBeforeMove_ = state_.getY();
    shift(state_, move, 1);
    try {
        system_->realize(state_, Stage::Position);
        ProjectOptions options(AssemblyTolerance);
        options.setOption(ProjectOptions::LocalOnly).setOption(ProjectOptions::ForceProjection);
        ProjectResults results;
        Vector noEstimate;
        system_->projectQ(state_, noEstimate, options, results);
        evaluate();
        return true;
    } catch (const std::exception&) {
        state_.setY(yBeforeMove_);
        evaluate();
        return false;
    }
}

bool RestingModel::retryMove(const Vector& move) {
    state_.setY(yBeforeMove_);
    system_->realize(state_, Stage::Position);
    return tryMove(move);
}

Vec2 RestingModel::measure(const Vector& move) const {
    const Instant at(Matter::of(system_->getMatterSubsystem()), state_);
    Vec2 largest(0);
    for (int i = 0; i < speedCount(); ++i)
        for (const int k : {0, 1})
            largest[k] = std::max(largest[k], std::abs(move[i]) * at.cache.pos.H[i][k].norm());
    return {largest[0], largest[1] / system_->getDefaultLengthScale()};
}

Real RestingModel::largestRate() const {
    return partOf(imbalance_, saddle_.order(), moveSize() - saddle_.order()).normInf();
}

/// The largest of the numbers whose round-off moves the bodies.
Real RestingModel::findExtent() const {
    Real extent = state_.getQ().normInf();
    for (const auto& body :
         Instant(Matter::of(system_->getMatterSubsystem()), state_).cache.pos.bodies)
        extent = std::max(extent, body.p_GM.norm());
    return std::max(extent, 1e-3 * system_->getDefaultLengthScale());
}

Real RestingModel::largestStiffness() const {
    Real stiffest = 0;
    for (const auto& [row, column, value] : stiffness_.entries())
        if (std::max(row, column) < speedCount()) stiffest = std::max(stiffest, std::abs(value));
    return stiffest;
}

Real RestingModel::forceNoise() const {
    return 32 * Eps * (forceScale_ + largestStiffness() * findExtent());
}

const State& RestingModel::realizeAtRest() {
    system_->realize(state_, Stage::Acceleration);
    const int rows = equations_.structure.rows;
    Vector bias(rows);
    if (rows > 0) equations_.model.calcUDotErrors(state_, Vector(speedCount(), 0.0), bias);
    if (bias.normInf() == 0) return state_;

    MatterCache& cache = Matter::of(system_->getMatterSubsystem()).uncheckedCache(state_);
    state_.updMultipliers() = response_(speedCount(), rows);
    state_.updUDot().setToZero();
    state_.updQDotDot().setToZero();
    std::ranges::fill(cache.acc.A, SpatialVec(Vec3(0)));
    cache.A_GB.refresh([](int) { return SpatialVec(Vec3(0)); });
    cache.reactions.invalidate();
    return state_;
}

Real RestingModel::constrain(Vector& velocity) {
    Vector momentum(saddle_.order());
    saddle_.multiplyByMass(velocity, momentum);
    velocity = momentum;
    saddle_.solve(velocity);
    partOf(velocity, speedCount(), equations_.structure.rows).setToZero();
    return ~velocity * momentum;
}

// Central differences: a one-sided one would give a neutral direction a stiffness of either sign.
void RestingModel::calcStiffness(Real lastMove) {
    constexpr Real Increment = 1e-6;
    Vector increments(
        moveSize(),
        std::max(1e4 * Eps * findExtent(),
                 std::min(1e-3 * lastMove,
                          Increment * std::min(1.0, system_->getDefaultLengthScale()))));
    for (int k = saddle_.order(); const int z : unknownZ_)
        increments[k++] = Increment * std::max(1.0, std::abs(state_.getZ()[z]));
    Vector ahead(moveSize()), behind(moveSize());
    stiffness_.evaluate(increments, [&](const Vector& move) -> const Vector& {
        shift(probe_, move, 0.5);
        calcImbalance(probe_, ahead);
        shift(probe_, move, -0.5);
        calcImbalance(probe_, behind);
        behind -= ahead;
        return behind;
    });
    stiffSaddle_.assemble(state_);
}

// The share is 1 / h^2 for an implicit step of the time h from rest. The z take the same step.
bool RestingModel::findNewtonMove(Real massShare, Vector& move) {
    std::vector<SparseEntry> entries = stiffness_.entries();
    for (int k = saddle_.order(); k < moveSize(); ++k)
        entries.push_back({k, k, std::min(massShare, std::sqrt(massShare))});
    if (!stiffSaddle_.factor(massShare, entries, moveSize() - saddle_.order())) return false;
    move = imbalance_;
    stiffSaddle_.solve(move);
    partOf(move, speedCount(), equations_.structure.rows).setToZero();
    return move.isFinite();
}

void RestingModel::fail(const std::string& what, const char* remedy) const {
    int worst = 0;
    for (int i = 0; i < moveSize(); ++i)
        if (std::abs(imbalance_[i]) > std::abs(imbalance_[worst])) worst = i;
    const bool isForce = worst < speedCount();
    const int variable = isForce ? state_.getUStart() + worst
                                 : state_.getZStart() + unknownZ_[worst - saddle_.order()];
    detail::fail("The static analysis at t = {} {}. The worst equation is {} {}, whose residual is "
                 "{}. {}",
                 Shown{state_.getTime()}, what,
                 isForce ? "the balance of forces on" : "the rate of",
                 system_->describeVariable(state_, variable), Shown{imbalance_[worst]}, remedy);
}

Equilibrium RestingModel::summarize(int iterations) const {
    return {iterations, largestForce(), response_(speedCount(), equations_.structure.rows)};
}

} // namespace carom::detail
