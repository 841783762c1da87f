#include "Simbody/system/detail/Matter.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/detail/Hash.h"
#include "Simbody/forces/ForceSubsystem.h"

#include <algorithm>

namespace carom::detail {

namespace {

Transform calcBodyPose(const Tree& tree, const MatterCache& cache, int b) {
    const PositionCache::Body& body = cache.pos.bodies[b];
    if (b == 0) return {};
    return {body.R_GM * ~tree.joints[b].mobilizer->X_BM.R(), body.p_GM + body.p_MB};
}

SpatialVec calcBodyVelocity(const MatterCache& cache, int b) {
    return shiftVelocityBy(cache.vel.bodies[b].V, cache.pos.bodies[b].p_MB);
}

SpatialVec calcBodyAcceleration(const MatterCache& cache, int b) {
    const VelocityCache::Body& motion = cache.vel.bodies[b];
    return shiftAccelerationBy(cache.acc.A[b] + motion.bias, motion.V[0], cache.pos.bodies[b].p_MB);
}

/// Runs a pass. Those know no State, so the time is added to their errors here.
template <class Pass> void runAt(const State& state, Pass pass) {
    try {
        pass();
    } catch (const Exception::ErrorCheck& error) {
        fail("At t = {}: {}", Shown{state.getTime()}, error.what());
    }
}

void convertJoint(const Joint& joint, Coordinates from, WritableCoordinates to) {
    if (!joint.hasQuaternion() || from.usesEulerAngles == to.usesEulerAngles) {
        std::copy_n(from.q, joint.nq, to.q);
        return;
    }
    to[joint.nq - 1] = 0;
    Mobilizer::writeOrientation(joint.mobilizer->readOrientation(from), to);
    std::copy_n(from.afterOrientation(), joint.nq - 4, to.afterOrientation());
}

} // namespace

Matter::Matter() : Guts("SimbodyMatterSubsystem", "1") {
    adopt(makeMobilizer(MobilizerType::Ground), nullptr).body = Body::Ground();
}

Mobilizer& Matter::adopt(std::unique_ptr<Mobilizer> mobilizer, const Mobilizer* parent) {
    mobilizer->attach(*this, MobilizedBodyIndex(mobilizers_.size()), parent);
    return *mobilizers_.emplace_back(std::move(mobilizer));
}

int Matter::realizeSubsystemTopologyImpl(State& state) const {
    tree_ = compileTree(mobilizers_);
    usesEulerAngles_ = allocateDiscreteVariable(state, Stage::Model, new Value<bool>(false));
    cache_ = allocateLazyCacheEntry(state, Stage::Position, new Value<MatterCache>());
    return 0;
}

int Matter::realizeSubsystemModelImpl(State& state) const {
    const bool usesAngles = usesEulerAngles(state);
    Vector q(tree_.nq);
    for (const Joint& joint : tree_.joints)
        convertJoint(joint, {&joint.mobilizer->defaultQ[0], false},
                     {q.data() + joint.q, usesAngles});
    allocateQ(state, q);
    allocateU(state, Vector(tree_.nu, 0.0));
    allocateQErr(state, usesAngles ? 0 : static_cast<int>(tree_.quaternionJoints.size()));
    return 0;
}

int Matter::realizeSubsystemPositionImpl(const State& state) const {
    MatterCache& cache = uncheckedCache(state);
    const Coordinates q = coordinates(state);
    runAt(state, [&] { propagatePositions(tree_, q, cache.pos); });
    if (!tree_.quaternionJoints.empty() && !q.usesEulerAngles) {
        Real* error = updQErr(state).data();
        for (const int b : tree_.quaternionJoints)
            *error++ = Vec4::getAs(q.q + tree_.joints[b].q).norm() - 1;
    }
    cache.X_GB.refresh([&](int b) { return calcBodyPose(tree_, cache, b); });
    cache.X_FM.refresh([&](int b) { return calcMobilizerPose(state, b); });
    return 0;
}

int Matter::realizeSubsystemVelocityImpl(const State& state) const {
    MatterCache& cache = uncheckedCache(state);
    const Real* const u = getU(state).data();
    propagateVelocities(tree_, cache.pos, u, cache.vel);
    runAt(state, [&] { calcQDot(tree_, coordinates(state), u, updQDot(state).data()); });
    cache.V_GB.refresh([&](int b) { return calcBodyVelocity(cache, b); });
    cache.V_FM.refresh([&](int b) { return calcMobilizerVelocity(state, b); });
    return 0;
}

// The matter is realized first, so the force subsystems find these cleared.
int Matter::realizeSubsystemDynamicsImpl(const State& state) const {
    MatterCache& cache = uncheckedCache(state);
    cache.bodyForces.resize(tree_.size());
    cache.mobilityForces.resize(tree_.nu);
    cache.bodyForces.setToZero();
    cache.mobilityForces.setToZero();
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
        solveAccelerations(tree_, cache.pos, cache.vel, cache.bodyForces.data(),
                           cache.mobilityForces.data(), cache.acc, udot.data());
    });
    if (!udot.isFinite()) failNonFinite(state);
    calcQDotDot(tree_, coordinates(state), getU(state).data(), udot.data(),
                updQDotDot(state).data());
    cache.A_GB.refresh([&](int b) { return calcBodyAcceleration(cache, b); });
    return 0;
}

int Matter::calcDecorativeGeometryAndAppendImpl(const State&, Stage stage,
                                                Array_<DecorativeGeometry>& geometry) const {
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

std::uint64_t Matter::hashStructureImpl() const {
    Hash hash;
    for (const Joint& joint : tree_.joints) {
        hash.add(joint.parent);
        hash.add(static_cast<int>(joint.mobilizer->traits().type));
        hash.add(joint.mobilizer->isReversed ? 1 : 0);
    }
    return hash.value();
}

void Matter::convertCoordinates(Coordinates from, WritableCoordinates to) const {
    for (const Joint& joint : tree_.joints)
        convertJoint(joint, {from.q + joint.q, from.usesEulerAngles},
                     {to.q + joint.q, to.usesEulerAngles});
}

void Matter::normalizeQuaternions(State& state, Vector& qErrorEstimate,
                                  const ProjectOptions& options, ProjectResults& results) const {
    const Vector& errors = getQErr(state);
    int worst = -1;
    const Real largest = errors.normInf(&worst);
    const Real norm =
        options.isOptionSet(ProjectOptions::UseInfinityNorm) ? largest : errors.normRMS();
    results.setNormOnEntrance(norm, worst).setNormOnExit(norm);
    if (!(norm <= options.getProjectionLimit())) {
        results.setProjectionLimitExceeded(true).setExitStatus(ProjectResults::FailedToConverge);
        return;
    }
    results.setExitStatus(ProjectResults::Succeeded);
    if (norm == 0 || (norm <= options.getRequiredAccuracy() &&
                      !options.isOptionSet(ProjectOptions::ForceProjection)))
        return;

    if (qErrorEstimate.size() > 0)
        requireSize("The error estimate given to projectQ", qErrorEstimate.size(), state.getNQ());
    Real* const q = updQ(state).data();
    for (const int b : tree_.quaternionJoints) {
        Vec4& quaternion = Vec4::updAs(q + tree_.joints[b].q);
        quaternion = quaternion.normalize();
        if (qErrorEstimate.size() == 0) continue;
        auto estimate = qErrorEstimate(getQStart(state) + tree_.joints[b].q, 4);
        estimate -= (~estimate * Vector(quaternion)) * Vector(quaternion);
    }
    results.setAnyChangeMade(true).setNumIterations(1).setNormOnExit(0);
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
    return results.A_GB.get(body, tree_.size(),
                            [&](int b) { return calcBodyAcceleration(results, b); });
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
    const Coordinates q = coordinates(state);
    return joint.mobilizer->calcMotion({q.q + joint.q, q.usesEulerAngles}).X;
}

SpatialVec Matter::calcMobilizerVelocity(const State& state, int body) const {
    const Joint& joint = tree_.joints[body];
    const Coordinates q = coordinates(state);
    return joint.mobilizer->calcMotion({q.q + joint.q, q.usesEulerAngles})
        .velocity(getU(state).data() + joint.u, joint.nu);
}

const Vector_<SpatialVec>& Matter::reactions(const State& state) const {
    MatterCache& results = cache(state, Stage::Acceleration, "A mobilizer's reaction");
    if (results.reactionsVersion != state.getStageVersion(Stage::Acceleration)) {
        calcJointForces(tree_, results.pos, results.vel, results.bodyForces, getUDot(state),
                        results.scratch);
        results.reactions.resize(tree_.size());
        std::ranges::copy(results.scratch.forces, results.reactions.data());
        results.reactionsVersion = state.getStageVersion(Stage::Acceleration);
    }
    return results.reactions;
}

void Matter::failNotRealizedHere(const State& state, const char* caller) const {
    getSystem().requireUsable(state);
    fail<Exception::StageTooLow>(
        "{} cannot use results that another System computed, at any stage (t = {}). Call "
        "realize on this System first.",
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
    fail("The accelerations are NaN or infinite at t = {}. Look for a force or a speed that "
         "overflows.",
         time);
}

} // namespace carom::detail
