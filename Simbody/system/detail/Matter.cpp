#include "Simbody/system/detail/Matter.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include "Simbody/constraints/detail/Equations.h"
#include "Simbody/forces/ForceSubsystem.h"

#include <algorithm>

namespace carom::detail {

namespace {

/// Runs a pass. Those know no State, so the time is added to their errors here.
template <class Pass> void runAt(const State& state, Pass pass) {
    try {
        pass();
    } catch (const Exception::ErrorCheck& error) {
        fail("At t = {}: {}", Shown{state.getTime()}, error.what());
    }
}

} // namespace

Matter::Matter() : Guts("SimbodyMatterSubsystem", "1") {
    adopt(makeMobilizer(MobilizerType::Ground), nullptr).body = Body::Ground();
}

Mobilizer& Matter::adopt(std::unique_ptr<Mobilizer> mobilizer, const Mobilizer* parent) {
    mobilizer->attach(*this, MobilizedBodyIndex(mobilizers_.size()), parent);
    return *mobilizers_.emplace_back(std::move(mobilizer));
}

const Constraint& Matter::adopt(std::unique_ptr<ConstraintElement> element) {
    invalidateSubsystemTopologyCache();
    element->index_ = ConstraintIndex(constraints_.size());
    element->handle_.element_ = element.get();
    return constraints_.emplace_back(std::move(element))->handle_;
}

MotionElement& Matter::adopt(MobilizedBodyIndex body,
                             std::unique_ptr<Motion::Custom::Implementation> motion) {
    invalidateSubsystemTopologyCache();
    Mobilizer& driven = *mobilizers_[body];
    driven.motion =
        motions_.emplace_back(std::make_unique<MotionElement>(driven, std::move(motion))).get();
    return *driven.motion;
}

void Matter::realizePositionKinematics(const State& state, MatterCache& cache) const {
    cache.positionsVersion = 0;
    cache.massFactor.invalidate();
    runAt(state,
          [&] { propagatePositions(tree_, coordinates(state), cache.pos, cache.pool.get()); });
    cache.positionsVersion = versionOfPositions(state);
    cache.X_GB.refresh([&](int b) { return calcBodyPose(tree_, cache, b); }, cache.pool.get());
    cache.X_FM.refresh([&](int b) { return calcMobilizerPose(state, b); });
}

void Matter::realizeVelocityKinematics(const State& state, MatterCache& cache) const {
    const Coordinates q = coordinates(state);
    const Real* const u = getU(state).data();
    cache.velocitiesVersion = 0;
    runAt(state, [&] { calcQDot(tree_, q, u, updQDot(state).data(), cache.pool.get()); });
    propagateVelocities(tree_, cache.pos, q, u, cache.vel, cache.pool.get());
    cache.velocitiesVersion = versionOfVelocities(state);
    cache.V_GB.refresh([&](int b) { return calcBodyVelocity(cache, b); }, cache.pool.get());
    cache.V_FM.refresh([&](int b) { return calcMobilizerVelocity(state, b); });
}

bool Matter::hasKinematics(const State& state, Stage stage) const {
    if (!owns(state) || !state.isReadableAt(Stage::Instance)) return false;
    const MatterCache& cache = uncheckedCache(state);
    return (stage == Stage::Position && cache.positionsVersion == versionOfPositions(state)) ||
           (stage == Stage::Velocity && cache.velocitiesVersion == versionOfVelocities(state));
}

int Matter::realizeSubsystemTimeImpl(const State& state) const {
    notify(state, &StagedElement::realizeTime);
    return 0;
}

int Matter::realizeSubsystemPositionImpl(const State& state) const {
    MatterCache& cache = uncheckedCache(state);
    realizePositionKinematics(state, cache);
    const ConstraintPlan& plan = cache.plan();
    if (plan.active.empty()) {
        notify(state, &StagedElement::realizePosition);
    } else {
        const Instant at(*this, state);
        calcConstrainedPoses(at);
        notify(state, &StagedElement::realizePosition);
        calcPositionErrors(at, updQErr(state).data());
    }
    if (!tree_.quaternionJoints.empty() && !usesEulerAngles(state)) {
        const Real* const q = getQ(state).data();
        Real* error = updQErr(state).data() + plan.counts.position;
        for (const int b : tree_.quaternionJoints)
            *error++ = Vec4::getAs(q + tree_.joints[b].q).norm() - 1;
    }
    return 0;
}

int Matter::realizeSubsystemVelocityImpl(const State& state) const {
    MatterCache& cache = uncheckedCache(state);
    realizeVelocityKinematics(state, cache);
    if (cache.plan().active.empty()) {
        notify(state, &StagedElement::realizeVelocity);
    } else {
        const Instant at(*this, state);
        calcConstrainedVelocities(at);
        notify(state, &StagedElement::realizeVelocity);
        calcVelocityErrors(at, updUErr(state).data());
    }
    return 0;
}

// The matter is realized first, so the force subsystems find these cleared.
int Matter::realizeSubsystemDynamicsImpl(const State& state) const {
    MatterCache& cache = uncheckedCache(state);
    cache.bodyForces.resize(tree_.size());
    cache.mobilityForces.resize(tree_.nu);
    std::memset(static_cast<void*>(cache.bodyForces.data()), 0, tree_.size() * sizeof(SpatialVec));
    std::fill_n(cache.mobilityForces.data(), tree_.nu, 0.0);
    notify(state, &StagedElement::realizeDynamics);
    return 0;
}

int Matter::realizeSubsystemAccelerationImpl(const State& state) const {
    MatterCache& cache = uncheckedCache(state);
    requireSize("The body forces left by the force elements", cache.bodyForces.size(),
                tree_.size());
    requireSize("The mobility forces left by the force elements", cache.mobilityForces.size(),
                tree_.nu);
    Vector& udot = updUDot(state);
    runAt(state, [&] {
        const SpatialVec* const bodyForces = cache.bodyForces.data();
        const Real* const mobilityForces = cache.mobilityForces.data();
        if (cache.plan().isFreeTree)
            solveAccelerations(tree_, cache.pos, cache.vel, bodyForces, mobilityForces, cache.acc,
                               udot.data(), cache.pool.get());
        else
            solveAccelerations(
                Instant(*this, state), bodyForces, mobilityForces,
                {udot.data(), cache.acc.A, updMultipliers(state).data(), updUDotErr(state).data()});
    });
    if (!udot.isFinite()) failNonFinite(state);
    calcQDotDot(tree_, coordinates(state), getU(state).data(), udot.data(),
                updQDotDot(state).data(), cache.pool.get());
    cache.A_GB.refresh([&](int b) { return calcBodyAcceleration(cache, b, cache.acc.A[b]); });
    notify(state, &StagedElement::realizeAcceleration);
    return 0;
}

int Matter::realizeSubsystemReportImpl(const State& state) const {
    notify(state, &StagedElement::realizeReport);
    return 0;
}

CAROM_INLINE void Matter::notify(const State& state,
                                 void (StagedElement::*realize)(const State&) const) const {
    for (const Staged& staged : staged_)
        if (staged.isEnabled(switches(state))) (staged.element->*realize)(state);
}

int Matter::calcDecorativeGeometryAndAppendImpl(const State& state, Stage stage,
                                                Array_<DecorativeGeometry>& geometry) const {
    for (const Staged& staged : elements_)
        if (staged.isEnabled(switches(state)))
            staged.element->calcDecorativeGeometryAndAppend(state, stage, geometry);
    if (stage != Stage::Topology) return 0;
    for (const auto& mobilizer : mobilizers_) {
        const int b = mobilizer->index(),
                  parent = mobilizer->parent() ? mobilizer->parent()->index() : b;
        for (int i = 0; i < mobilizer->body.getNumDecorations(); ++i)
            geometry.push_back(mobilizer->body.getDecoration(i).placedOn(b, Transform()));
        for (const auto& decoration : mobilizer->inboardDecorations)
            geometry.push_back(decoration.placedOn(parent, mobilizer->X_PF));
        for (const auto& decoration : mobilizer->outboardDecorations)
            geometry.push_back(decoration.placedOn(b, mobilizer->X_BM));
    }
    return 0;
}

void Matter::convertCoordinates(Coordinates from, WritableCoordinates to) const {
    for (const Joint& joint : tree_.joints)
        joint.mobilizer->convertCoordinates(from.from(joint.q), to.from(joint.q));
}

std::string Matter::describeCoordinate(int index, bool isSpeed) const {
    for (const Joint& joint : tree_.joints) {
        const int which = index - (isSpeed ? joint.u : joint.q);
        if (which >= 0 && which < (isSpeed ? joint.nu : joint.nq))
            return fmt::format("{} {} of {}", isSpeed ? "speed" : "coordinate", which,
                               joint.mobilizer->describe());
    }
    return {};
}

const Transform& Matter::bodyPose(const State& state, int body) const {
    MatterCache& results = cache(state, Stage::Position, "MobilizedBody::getBodyTransform");
    return results.X_GB.get(body, tree_.size(),
                            [&](int b) { return calcBodyPose(tree_, results, b); });
}

const SpatialVec& Matter::bodyVelocity(const State& state, int body) const {
    MatterCache& results = cache(state, Stage::Velocity, "MobilizedBody::getBodyVelocity");
    return results.V_GB.get(body, tree_.size(),
                            [&](int b) { return calcBodyVelocity(results, b); });
}

const SpatialVec& Matter::bodyAcceleration(const State& state, int body) const {
    MatterCache& results = cache(state, Stage::Acceleration, "MobilizedBody::getBodyAcceleration");
    return results.A_GB.get(body, tree_.size(), [&](int b) {
        return calcBodyAcceleration(results, b, results.acc.A[b]);
    });
}

const Transform& Matter::mobilizerPose(const State& state, int body) const {
    return cache(state, Stage::Position, "MobilizedBody::getMobilizerTransform")
        .X_FM.get(body, tree_.size(), [&](int b) { return calcMobilizerPose(state, b); });
}

const SpatialVec& Matter::mobilizerVelocity(const State& state, int body) const {
    return cache(state, Stage::Velocity, "MobilizedBody::getMobilizerVelocity")
        .V_FM.get(body, tree_.size(), [&](int b) { return calcMobilizerVelocity(state, b); });
}

Transform Matter::calcMobilizerPose(const State& state, int body) const {
    const Joint& joint = tree_.joints[body];
    return joint.mobilizer->calcMotion(coordinates(state).from(joint.q)).X;
}

SpatialVec Matter::calcMobilizerVelocity(const State& state, int body) const {
    const Joint& joint = tree_.joints[body];
    return joint.mobilizer->calcMotion(coordinates(state).from(joint.q))
        .velocity(getU(state).data() + joint.u, joint.nu);
}

const Reactions& Matter::reactions(const State& state) const {
    return cache(state, Stage::Acceleration, "A mobilizer's reaction")
        .reactions.get(state.getStageVersion(Stage::Acceleration),
                       [&](Reactions& found) { calcReactions(Instant(*this, state), found); });
}

void Matter::failNotRealizedHere(const State& state, const char* caller) const {
    getSystem().requireUsable(state);
    fail<Exception::StageTooLow>("{} cannot use results that another System computed, at any stage "
                                 "(t = {}). Call realize on this System first.",
                                 caller, state.getTime());
}

void Matter::failNonFinite(const State& state) const {
    const Shown time{state.getTime()};
    const Vector& y = state.getY();
    for (int i = 0; i < y.size(); ++i)
        if (!isFinite(y[i]))
            fail("{} is {} at t = {}. Give the State finite values.",
                 getSystem().describeVariable(state, i), Shown{y[i]}, time);
    for (SubsystemIndex i(0); i < getSystem().getNumSubsystems(); ++i)
        if (const auto* forces = dynamic_cast<const ForceSubsystem::Guts*>(
                &getSystem().getSubsystem(i).getSubsystemGuts()))
            if (const std::string culprit = forces->describeNonFiniteForce(state); !culprit.empty())
                fail("At t = {}, {}. Make it finite for every State that the motion can reach.",
                     time, culprit);
    if (const Instant at(*this, state); !at.plan.active.empty()) {
        Vector errors(at.plan.counts.total());
        calcAccelerationErrors(at, nullptr, nullptr, errors.data());
        if (!errors.isFinite())
            fail("At t = {}, {}. Make it finite for every State that the motion can reach.", time,
                 describeErrors(at, Stage::Acceleration, errors, Vector(), 1e150));
    }
    fail("The accelerations are NaN or infinite at t = {}. Look for a force or a speed that "
         "overflows.",
         time);
}

} // namespace carom::detail
