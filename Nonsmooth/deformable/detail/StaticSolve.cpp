#include "Nonsmooth/deformable/detail/StaticSolve.h"

#include "Nonsmooth/deformable/contact/detail/Intrusion.h"
#include "Nonsmooth/deformable/contact/detail/Passage.h"
#include "Nonsmooth/solvers/elastic/ElasticContact.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

StaticSolve::StaticSolve(const Deformables& owner, const State& state,
                         const ElasticOptions& options)
    : owner_(owner), model_(owner.model()), options_(options), time_(state.getTime()),
      gravity_(owner.findGravity(state)),
      u_(owner.displacements(state).begin(), owner.displacements(state).end()), startU_(u_),
      range_{options.gapTolerance, 1}, elements_(model_), problem_(owner, options),
      stiffness_{&elements_} {
    for (int node = 0; node < model_.nodeCount(); ++node)
        if (!u_[node].isFinite())
            fail("The displacement of node {} of {} is not finite. Give three numbers.",
                 node - model_.solidWith(node).firstNode, model_.solidWith(node).name);
    if (gravity_ != Vec3(0) && std::ranges::all_of(model_.masses, [](Real m) { return m == 0; }))
        fail("The System has gravity, but the density of every elastic body is 0. Give an "
             "ElasticMaterial one, or turn gravity off.");
    owner.placeObstacles(state, start_);
    owner.surfaces().place(model_, u_, start_);
    now_ = start_;
    range_.startOverlap = findDeepestIntrusion(owner.surfaces(), start_, true).depth;
    if (owner.isMemoryOf(state)) owner.memory(state).lendTo(working_);
    problem_.holds = model_.findHolds(time_);
    problem_.displacements = u_;
    problem_.heldMoves.resize(u_.size(), Vec3(0));
}

// A move that goes deep into a round shape, or through it, is cut short, or the normals there would
// mislead.
void StaticSolve::findPairs() {
    const Surfaces& surfaces = owner_.surfaces();
    surfaces.place(model_, u_, now_);
    if (const Real share = findFirstPassage(surfaces, start_, now_).share; share < 1) {
        for (std::size_t node = 0; node < u_.size(); ++node)
            u_[node] = startU_[node] + share * (u_[node] - startU_[node]);
        problem_.heldMoves.resize(u_.size(), Vec3(0));
        surfaces.place(model_, u_, now_);
    }
    verdict_ = working_.update({surfaces, start_}, {surfaces, now_}, range_, false);
}

void StaticSolve::findLoads() {
    elements_.evaluate(u_, resisting_);
    model_.calcLoads(time_, gravity_, u_, problem_.loads);
    problem_.acting.resize(u_.size());
    for (std::size_t node = 0; node < u_.size(); ++node)
        problem_.acting[node] =
            std::max(problem_.loads[node].normSqr(), resisting_[node].normSqr());
    std::ranges::transform(problem_.loads, resisting_, problem_.loads.begin(), std::minus());
    if (problem_.heldMoves.empty()) return;
    for (const Hold& hold : problem_.holds)
        problem_.heldMoves[hold.node] = hold.nearestTo(u_[hold.node]) - u_[hold.node];
}

void StaticSolve::listRows() {
    const Gauge gauge{owner_.surfaces(), now_};
    problem_.rows.clear();
    for (const WorkingPair& own : working_.pairs)
        problem_.addRow(gauge, own, own.shortfall(), own.force);
}

ElasticContactProblem StaticSolve::poseFirstRound(Real reach) {
    range_.share = 0;
    range_.distance = reach;
    findPairs();
    findLoads();
    listRows();
    return problem_.pose(stiffness_, false);
}

ElasticReport StaticSolve::run() {
    ElasticReport& report = problem_.report;
    for (;; ++report.rounds) {
        findPairs();
        findLoads();
        verdict_.error = std::max(verdict_.error, problem_.give);
        const Balance balance = problem_.weigh(Infinity);
        const bool hasMoved = problem_.heldMoves.empty();
        report.error = hasMoved ? balance.error : 1;
        if (verdict_.overlap <= ShallowOverlap / 2 &&
            findDeepestIntrusion(owner_.surfaces(), now_, false).share <= ShallowOverlap / 2) {
            start_ = now_;
            startU_ = u_;
            range_.startOverlap = 0;
        }
        if (report.error <= options_.tolerance && verdict_.error <= options_.gapTolerance &&
            (report.rounds > 0 || balance.isNoise)) {
            if (!verdict_.hasGhosts) break;
            working_.restart();
            findPairs();
        }
        if (report.rounds == options_.maxRounds) failUnconverged();
        if (solveRound(hasMoved ? balance.goal : balance.leastGoal)) takeMove();
    }
    requireUpright(model_, u_);
    if (const Intrusion left = findDeepestIntrusion(owner_.surfaces(), now_, false);
        left.share > ShallowOverlap)
        fail("The static solve cannot part its bodies: {}. Start them apart, or in a shallower "
             "overlap, and apply a large load in stages.",
             left.describe(owner_.surfaces()));
    return report;
}

/// Returns false if it must first look further for what holds a body.
bool StaticSolve::solveRound(Real allowed) {
    constexpr Real FurthestReach = 8; // In sizes of the elements.
    listRows();
    stiffness_.hasTwist = problem_.report.rounds > 0;
    try {
        problem_.solve(stiffness_, allowed);
    } catch (const UnheldBody& error) {
        if (std::exchange(range_.share, FurthestReach) < FurthestReach) return false;
        const int node = model_.nodeOfUnknown[error.node];
        fail("Nothing holds {}: the forces on it move its node {} along {} without end. Give it a "
             "support, "
             "or start it on what it should rest on. Contact here has no friction.",
             model_.solidWith(node).name, node - model_.solidWith(node).firstNode,
             "xyz"[error.axis]);
    }
    for (std::size_t i = 0; i < working_.pairs.size(); ++i)
        working_.pairs[i].force = problem_.rows[i].force;
    return true;
}

// The linearization holds only while no element turns or stretches far.
void StaticSolve::takeMove() {
    constexpr Real SteepestGradient = 0.4;
    const Real share = std::min(
        SteepestGradient / std::max(findSteepestGradient(model_, problem_.moves), SteepestGradient),
        problem_.heldMoves.empty() ? problem_.findRelaxation() : 1);
    for (std::size_t node = 0; node < u_.size(); ++node) u_[node] += share * problem_.moves[node];
    if (share == 1) problem_.heldMoves.clear();
}

void StaticSolve::failUnconverged() const {
    requireUpright(model_, u_);
    if (verdict_.error > options_.gapTolerance && verdict_.worst >= 0) {
        const FeaturePair& pair = working_.pairs[verdict_.worst].pair;
        fail("The static solve did not converge: after {} rounds the contact of {} still changes. "
             "Check that the bodies cannot slide apart. Then apply the load in stages, loosen "
             "gapTolerance, or use ContactRule::Nodes.",
             options_.maxRounds, owner_.surfaces().describe(pair.first, pair.second));
    }
    fail(
        "The static solve did not converge: after {} rounds a share of {:.3g} of the forces is out "
        "of balance. A body may be buckling. Apply the load in stages, or raise maxRounds.",
        options_.maxRounds, problem_.report.error);
}

void StaticSolve::writeTo(State& state) const {
    Real* const z = owner_.updZ(state).data();
    std::ranges::copy(u_, owner_.nodesAt(z, 0).begin());
    std::ranges::fill(owner_.nodesAt(z, 1), Vec3(0));
    owner_.remember(state, TouchMemory::loadedOf(working_));
}

} // namespace carom::detail
