#include "Nonsmooth/deformable/detail/ElasticStep.h"

#include "Nonsmooth/deformable/contact/detail/Intrusion.h"
#include "Nonsmooth/deformable/contact/detail/Passage.h"
#include "Nonsmooth/schemes/detail/Unconverged.h"
#include "SimTKcommon/errors/detail/Fail.h"

#include <numeric>

namespace carom::detail {

ElasticStep::ElasticStep(const Deformables& owner, Ode& ode, const ElasticOptions& options,
                         RigidMotion::LawSolver solveLaws)
    : owner_(owner), model_(owner.model()), surfaces_(owner.surfaces()), ode_(ode),
      options_(options), rigid_(owner, ode, std::move(solveLaws)), elements_(model_),
      problem_(owner, options) {}

void ElasticStep::requireApart() {
    owner_.placeObstacles(ode_.state(), now_);
    surfaces_.place(model_, owner_.displacements(ode_.state()), now_);
    if (const Intrusion deepest = findDeepestIntrusion(surfaces_, now_, true);
        deepest.share > ShallowOverlap)
        fail("At the start of a step, {}. Move them apart, or call solveStatics first.",
             deepest.describe(surfaces_));
}

std::vector<KeptTouch> ElasticStep::advance(Real duration, const TouchMemory& last) {
    TouchMemory found;
    begin(duration);
    last.lendTo(working_);
    arrive();
    requireGentleTurns();
    stopOvershoot(found);
    calmGuess();
    converge();
    requireNoWork();
    found.add(TouchMemory::loadedOf(working_), 1);
    removeOverlap();
    requireUpright(model_, u_);
    if (const Intrusion deepest = findDeepestIntrusion(surfaces_, now_, false);
        deepest.share > ShallowOverlap)
        fail<Unconverged>("A contact was missed: {}. Shorten the step.",
                          deepest.describe(surfaces_));
    if (const Surfaces::Meeting* const crossed = findFirstPassage(surfaces_, start_, now_).meeting)
        fail<Unconverged>("A contact was missed: {} pass through each other. Shorten the step.",
                          surfaces_.describe(crossed->first, crossed->second));
    return found.touches;
}

void ElasticStep::begin(Real duration) {
    const State& state = ode_.state();
    duration_ = duration;
    middleTime_ = state.getTime() + duration / 2;
    first_ = owner_.findStart(state);
    gravity_ = owner_.findGravity(state);
    y_ = state.getY();
    rigid_.begin(duration);
    owner_.placeObstacles(state, start_);
    const NodeView u = startU(), v = owner_.velocities(state);
    surfaces_.place(model_, u, start_);

    problem_.holds = model_.findHolds(state.getTime() + duration);
    problem_.report = {};
    drift_.resize(v.size());
    for (std::size_t node = 0; node < v.size(); ++node) drift_[node] = duration * v[node];
    for (const auto& [node, rank, free, displacement] : problem_.holds)
        drift_[node] = free * drift_[node] + (displacement - (Mat33(1) - free) * u[node]);
    move_ = drift_;
    nudge_.assign(v.size(), Vec3(0));
    u_.resize(v.size());
    problem_.displacements = u_;
}

/// Puts everything at the end of the step, as the iterate has it, and finds the contacts there.
void ElasticStep::arrive() {
    constexpr Real Reach = 0.05; // In sizes of the elements.
    const NodeView start = startU();
    const std::span<Vec3> u = owner_.nodesAt(y_.data() + first_, 0),
                          v = owner_.nodesAt(y_.data() + first_, 1);
    for (std::size_t node = 0; node < u.size(); ++node) {
        u[node] = u_[node] = start[node] + move_[node] + nudge_[node];
        v[node] = (2 * move_[node] - drift_[node]) / duration_;
    }
    rigid_.finish(std::max(options_.tolerance / 100, 1e-13), y_);
    owner_.placeObstacles(ode_.state(), now_);
    surfaces_.place(model_, u_, now_);
    verdict_ = working_.update({surfaces_, start_}, {surfaces_, now_},
                               {options_.gapTolerance, Reach}, true);
}

// The search for contacts follows the chord of an obstacle's path, and not its arc.
void ElasticStep::requireGentleTurns() const {
    constexpr Real MostTurn = 0.5;
    for (const Surfaces::Meeting& meeting : surfaces_.meetings) {
        const Surfaces::Surface& second = surfaces_.surfaces[meeting.second];
        if (second.isElastic()) continue;
        if (const Real turn = rigid_.driftOf(second.obstacle())[0].norm(); turn > MostTurn)
            fail<Unconverged>("Contacts could be missed: {} turns by {:.3g} radians in a part of "
                              "the step. Shorten the step.",
                              second.name, turn);
    }
}

void ElasticStep::stopOvershoot(TouchMemory& found) {
    const Gauge gauge{surfaces_, start_};
    bool overshoots = false;
    problem_.rows.clear();
    for (const WorkingPair& own : working_.pairs) {
        const Real least = options_.gapTolerance * own.now.size;
        if (!own.start.exists() || (own.force == 0 && own.shortfall() <= least)) continue;
        const GapGradient gradient = gauge.findGradient(own.pair, own.start);
        const SpatialVec ofObstacle =
            gradient.obstacle < 0 ? SpatialVec(Vec3(0)) : rigid_.driftOf(gradient.obstacle);
        const Real bound = -std::max(own.start.gap, 0.0) - gradient.along(drift_, ofObstacle);
        problem_.rows.push_back({&own, gradient, bound, 0});
        overshoots = overshoots || bound > 1e-6 * least;
    }
    if (!overshoots) return;

    MoveStiffness masses{nullptr, 2 / square(duration_)};
    problem_.loads.assign(u_.size(), Vec3(0));
    rigid_.findModes(problem_.rows, problem_.modes);
    problem_.solve(masses, 0);
    std::ranges::transform(drift_, problem_.moves, drift_.begin(), std::plus());
    move_ = drift_;
    rigid_.kick(problem_.amounts);
    // A force over the step would have to be twice that impulse's, to move as far.
    for (const MoveRow& row : problem_.rows)
        if (row.force > 0) found.touches.push_back({row.pair->pair, row.pair->now, row.force / 2});
    arrive();
}

// Vibrations that are much faster than the step would carry the nodes far past where they turn
// back.
void ElasticStep::calmGuess() {
    constexpr Real SteepestGradient = 0.4;
    if (findSteepestGradient(model_, move_) <= SteepestGradient) return;
    for (const ElasticSolid& solid : model_.solids) {
        const std::span<Vec3> own = std::span(move_).subspan(solid.firstNode, solid.nodeCount());
        std::ranges::fill(own, std::accumulate(own.begin(), own.end(), Vec3(0)) / Real(own.size()));
    }
    for (const Hold& hold : problem_.holds)
        move_[hold.node] = drift_[hold.node] + hold.free * (move_[hold.node] - drift_[hold.node]);
    arrive();
}

void ElasticStep::findLoads() {
    const NodeView start = startU();
    middleU_.resize(u_.size());
    for (std::size_t node = 0; node < u_.size(); ++node)
        middleU_[node] = start[node] + move_[node] / 2;
    elements_.evaluate(u_, resisting_);
    model_.calcLoads(middleTime_, gravity_, middleU_, problem_.loads);
    problem_.acting.resize(u_.size());
    for (std::size_t node = 0; node < u_.size(); ++node) {
        const Real weight = stiffness_.massWeight * model_.masses[node];
        const Vec3 inertia = weight * (move_[node] - drift_[node]),
                   ofRounding = 8 * Eps / options_.tolerance * weight * move_[node];
        problem_.acting[node] =
            std::max({problem_.loads[node].normSqr(), resisting_[node].normSqr(), inertia.normSqr(),
                      ofRounding.normSqr()});
        problem_.loads[node] -= resisting_[node] + inertia;
    }
}

void ElasticStep::converge() {
    constexpr int FirstRoundWithTwist = 4;
    ElasticReport& report = problem_.report;
    stiffness_ = {&elements_, 2 / square(duration_)};
    elements_.beginStep(startU(), duration_);
    problem_.reactions.clear();
    for (;; ++report.rounds) {
        findLoads();
        const Balance balance = problem_.weigh(duration_);
        report.error = balance.error;
        if (report.error <= options_.tolerance && verdict_.error <= options_.gapTolerance &&
            (report.rounds > 0 || (working_.pairs.empty() && balance.isNoise)))
            return;
        if (report.rounds == options_.maxRounds) failUnconverged();
        if (report.rounds == FirstRoundWithTwist) stiffness_.hasTwist = true;
        solveRound(balance.goal);
    }
}

// With the mean of the gradients at both ends, a contact that slides on a curve does no work.
void ElasticStep::takeMeanOverStep(MoveRow& row) const {
    const WorkingPair& own = *row.pair;
    if (own.start.inset() < -own.now.size / 2 || dot(own.start.normal, own.now.normal) < 0.9)
        return;
    const GapGradient first = Gauge{surfaces_, start_}.findGradient(own.pair, own.start);
    GapGradient& mean = row.gradient;
    for (int k = 0; k < 4; ++k) mean.onNodes[k] = (mean.onNodes[k] + first.onNodes[k]) / 2;
    mean.onObstacle = (mean.onObstacle + first.onObstacle) / 2;
    row.rocking /= 2;
}

void ElasticStep::solveRound(Real allowed) {
    ++ode_.statistics().iterations;
    problem_.rows.clear();
    for (const WorkingPair& own : working_.pairs)
        takeMeanOverStep(problem_.addRow({surfaces_, now_}, own, own.shortfall(), own.force));
    // The amounts of the modes are totals, and replace the last.
    rigid_.findModes(problem_.rows, problem_.modes);
    for (MoveRow& row : problem_.rows)
        if (row.gradient.obstacle >= 0)
            row.bound += dot(row.gradient.onObstacle, rigid_.pushOn(row.gradient.obstacle));
    problem_.solve(stiffness_, allowed);

    for (std::size_t i = 0; i < working_.pairs.size(); ++i)
        working_.pairs[i].force = problem_.rows[i].force;
    const Real share = problem_.findRelaxation();
    for (std::size_t node = 0; node < move_.size(); ++node)
        move_[node] += share * problem_.moves[node];
    rigid_.push(problem_.amounts, share);
    arrive();
    verdict_.error = std::max(verdict_.error, problem_.give);
}

// A contact would add energy if the move lay along its force, as when it comes round a corner and
// so starts behind the plane of its face.
void ElasticStep::requireNoWork() const {
    constexpr Real MostGrowth = 1e-3; // In sizes of the elements.
    for (const WorkingPair& own : working_.pairs) {
        if (own.force == 0) continue;
        MoveRow row{&own, Gauge{surfaces_, now_}.findGradient(own.pair, own.now), 0, own.force};
        takeMeanOverStep(row);
        SpatialVec ofObstacle(Vec3(0));
        if (const int k = row.gradient.obstacle; k >= 0) {
            const Vec4 turn =
                (now_.obstacles[k].R() * ~start_.obstacles[k].R()).convertRotationToAngleAxis();
            ofObstacle = {turn[0] * turn.getSubVec<3>(1),
                          now_.obstacles[k].p() - start_.obstacles[k].p()};
        }
        if (row.gradient.along(move_, ofObstacle) >
            std::max(MostGrowth, 10 * options_.gapTolerance) * own.now.size)
            fail<Unconverged>(
                "The contact of {} goes round a corner within a step. Shorten the step.",
                surfaces_.describe(own.pair.first, own.pair.second));
    }
}

// A step only keeps an overlap from growing, because speeds that undid it would add energy. What
// has gathered is moved away, as far as the tolerance asks.
void ElasticStep::removeOverlap() {
    constexpr int MostRounds = 10;
    for (int round = 0; verdict_.overlap > options_.gapTolerance; ++round) {
        if (round == MostRounds) failUnconverged();
        const Gauge gauge{surfaces_, now_};
        problem_.rows.clear();
        for (const WorkingPair& own : working_.pairs) problem_.addRow(gauge, own, -own.now.gap, 0);
        problem_.loads.assign(u_.size(), Vec3(0));
        rigid_.findModes(problem_.rows, problem_.modes);
        problem_.solve(stiffness_, 0);
        std::ranges::transform(nudge_, problem_.moves, nudge_.begin(), std::plus());
        rigid_.nudge(problem_.amounts);
        arrive();
    }
}

void ElasticStep::failUnconverged() const {
    if (std::max(verdict_.error, verdict_.overlap) > options_.gapTolerance && verdict_.worst >= 0) {
        const FeaturePair& pair = working_.pairs[verdict_.worst].pair;
        fail<Unconverged>("The step did not converge: the contact of {} still changes. Shorten the "
                          "step, loosen gapTolerance, or use ContactRule::Nodes.",
                          surfaces_.describe(pair.first, pair.second));
    }
    fail<Unconverged>(
        "The step did not converge: after {} rounds a share of {:.3g} of the forces is "
        "out of balance. Shorten the step.",
        options_.maxRounds, problem_.report.error);
}

} // namespace carom::detail
