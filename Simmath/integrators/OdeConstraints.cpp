// How an Ode keeps its States on the constraints. Mostly a projection at the end of a step is
// enough. Two kinds of model have accelerations that change wildly just off the constraints, as at
// the inner stages of a step, and are therefore evaluated only on them:
//
// - A linkage like Bricard's moves only because its equations are redundant, and they are so only
// where
//   they hold. A little way off it is a rigid truss.
// - At a singular pose, such as that of a flat parallelogram, two branches of the motion cross. At
// a
//   distance d from it, an error e in the positions makes one of e / d^3 in the accelerations. Very
//   near, even round-off is too much, and they are taken as the limit from both sides.
#include "Simmath/integrators/IntegrationMethod.h"

#include <algorithm>

namespace carom {

namespace {

// How far the largest coordinate moves on the way to a neighbour of a singular pose.
constexpr Real NearestNeighbour = 2e-3;
constexpr Real FarthestNeighbour = 0.1;

/// Adds udot, and qdotdot after it.
void addAccelerations(const State& state, Vector& sum) {
    sum(0, state.getNU()) += state.getUDot();
    sum(state.getNU(), state.getNQ()) += state.getQDotDot();
}

} // namespace

ProjectOptions Ode::optionsFor(Settling how) const {
    using enum Settling;
    ProjectOptions options(settings_->constraintToleranceInUse());
    if (how == Drift || how == Exact) options.setOption(ProjectOptions::LocalOnly);
    if (how != Assemble) options.setOption(ProjectOptions::ConserveMomentum);
    if ((how != Drift && how != Impact) || rankWatch_.needsExactStates())
        options.setOption(ProjectOptions::ForceProjection);
    if (settings_->useInfinityNorm) options.setOption(ProjectOptions::UseInfinityNorm);
    if (settings_->forceFullNewton) options.setOption(ProjectOptions::ForceFullNewton);
    return options;
}

Real Ode::settle(State& state, Stage stage, Settling how) {
    if (state.getSystemStage() < Stage::Instance) system_->realize(state, Stage::Instance);
    if (&state == &state_) requireFinite(state.getY(), "");
    if (stage >= Stage::Velocity && state.getNYErr() == 0) {
        system_->prescribe(state);
        system_->realize(state, stage);
        return 0;
    }
    const ProjectOptions options = optionsFor(how);
    const bool projects = &state == &state_ || settings_->projectInterpolatedStates;

    Real drift = 0;
    ProjectResults results;
    try {
        if (stage >= Stage::Position) system_->prescribeQ(state);
        if (stage >= Stage::Position && projects && state.getNQErr() > 0) {
            system_->realize(state, Stage::Position);
            drift = state.getQErr().normRMS();
            system_->projectQ(state, noErrorEstimate_, options, results);
            statistics_.qProjections += results.getAnyChangeMade() ? 1 : 0;
        }
        if (stage >= Stage::Velocity) system_->prescribeU(state);
        if (stage >= Stage::Velocity && projects && state.getNUErr() > 0) {
            system_->realize(state, Stage::Velocity);
            drift = std::max(drift, state.getUErr().normRMS());
            projectSpeeds(state, options, results);
            statistics_.uProjections += results.getAnyChangeMade() ? 1 : 0;
        }
    } catch (...) {
        if (results.getExitStatus() > ProjectResults::Succeeded) ++statistics_.projectionFailures;
        throw;
    }
    if (stage >= Stage::Velocity || &state != &state_) system_->realize(state, stage);
    return drift;
}

// Near a singular pose the direction of the branch depends on the last digits of q, and at one it
// is better known from the speeds than from q.
void Ode::projectSpeeds(State& state, ProjectOptions options, ProjectResults& results) {
    constexpr Real LeastImpact = 1e-6;
    const Real tolerance = options.getRequiredAccuracy(), error = state.getUErr().normInf();
    const bool isForced = options.isOptionSet(ProjectOptions::ForceProjection),
               isDrift =
                   options.isOptionSet(ProjectOptions::LocalOnly) ||
                   (options.isOptionSet(ProjectOptions::ConserveMomentum) && error < LeastImpact);
    if (isDrift && (isForced || error > tolerance)) {
        if (!isForced && rankWatch_.isNearSingular(system_->calcConstraintRank(state), tolerance)) {
            system_->projectQ(state, noErrorEstimate_, optionsFor(Settling::Exact), results);
            system_->prescribeU(state);
            system_->realize(state, Stage::Velocity);
        }
        if (rankWatch_.isSingular(system_->calcConstraintRank(state)))
            options.setLeastMargin(10 * detail::RankWatch::SingularMargin *
                                   rankWatch_.usual().margin);
    }
    system_->projectU(state, noErrorEstimate_, options, results);
}

void Ode::recordRank() {
    rankWatch_.reset(system_->calcConstraintRank(state_));
    if (state_.getNUDotErr() == 0) return;
    home_ = state_.getY();
    homeRate_ = state_.getQDot();
    for (Vector* sum : {&nearSum_, &farSum_}) sum->resize(nu() + nq());

    // The run may be starting at a singular pose.
    const ConstraintRank& here = rankWatch_.usual();
    if ((here.redundantCount == 0 && here.margin > detail::RankWatch::NearMargin) ||
        homeRate_.normInf() == 0)
        return;
    const Real time = state_.getTime(), shift = FarthestNeighbour / 2 / homeRate_.normInf();
    if (visitNeighbor(time, shift, shift < system_->getDefaultTimeScale()))
        rankWatch_.learn(system_->calcConstraintRank(state_));
    load(time, home_);
}

bool Ode::realizeAccelerations() {
    if (state_.getSystemStage() < Stage::Acceleration) ++statistics_.realizations;
    system_->realize(state_, Stage::Acceleration);
    if (state_.getNUDotErr() == 0) return true;

    const Real tolerance = settings_->constraintToleranceInUse();
    ConstraintRank rank = system_->calcConstraintRank(state_);
    const bool seemedToGain = rankWatch_.hasGainedRank(rank);
    if (!rankWatch_.needsExactStates() &&
        (seemedToGain || rankWatch_.isNearSingular(rank, tolerance))) {
        settle(state_, Stage::Acceleration, Settling::Exact);
        rank = system_->calcConstraintRank(state_);
        if (seemedToGain && !rankWatch_.hasGainedRank(rank)) rankWatch_.noteOverconstrained();
    }
    rankWatch_.learn(rank);
    rankWatch_.setIsNearSingular(rankWatch_.isNearSingular(rank, tolerance));
    return !(rankWatch_.isSingular(rank) && takeLimitOfAccelerations());
}

/// Puts state() on the constraints, where its rates would take it from home_ in the time `shift`.
bool Ode::visitNeighbor(Real time, Real shift, bool shiftsTime) {
    load(shiftsTime ? time + shift : time, home_);
    addScaled(state_.updQ(), state_.getQ(), shift, homeRate_);
    try {
        settle(state_, Stage::Velocity, Settling::Exact);
        return true;
    } catch (const std::exception&) {
        return false; // The mechanism cannot go there.
    }
}

/// Richardson's extrapolation of the means at two distances. Returns false, and leaves the
/// accelerations as they were, if the motion does not lead smoothly through the pose.
bool Ode::takeLimitOfAccelerations() {
    const Real time = state_.getTime(), speed = state_.getQDot().normInf();
    if (speed == 0) return false;
    home_ = state_.getY();
    homeRate_ = state_.getQDot();

    enum class Outcome { Clear, StillSingular, Unreachable };
    const auto sumBothSides = [&](Real shift, bool shiftsTime, Vector& sum) {
        sum.setToZero();
        for (const Real side : {shift, -shift}) {
            if (!visitNeighbor(time, side, shiftsTime)) return Outcome::Unreachable;
            if (rankWatch_.isSingular(system_->calcConstraintRank(state_)))
                return Outcome::StillSingular;
            ++statistics_.realizations;
            system_->realize(state_, Stage::Acceleration);
            addAccelerations(state_, sum);
        }
        return Outcome::Clear;
    };
    Outcome outcome = Outcome::StillSingular;
    for (Real shift = NearestNeighbour / speed;
         outcome == Outcome::StillSingular && shift * speed < FarthestNeighbour; shift *= 2) {
        const bool shiftsTime = shift < system_->getDefaultTimeScale();
        outcome = sumBothSides(shift, shiftsTime, nearSum_);
        if (outcome == Outcome::Clear) outcome = sumBothSides(2 * shift, shiftsTime, farSum_);
    }

    load(time, home_);
    system_->realize(state_, Stage::Acceleration);
    if (outcome == Outcome::StillSingular)
        rankWatch_.reset(system_->calcConstraintRank(state_)); // It is the usual rank now.
    if (outcome != Outcome::Clear) return false;
    farSum_ -= nearSum_;
    if (!(farSum_.normInf() <= 0.05 * (nearSum_.normInf() + square(speed)))) return false;
    addScaled(nearSum_, nearSum_, -1.0 / 3, farSum_);
    nearSum_ /= 2;
    state_.updUDot() = nearSum_(0, nu());
    state_.updQDotDot() = nearSum_(nu(), nq());
    return true;
}

} // namespace carom
