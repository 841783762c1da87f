// Results that no stage needs, and the kinematics without their stages.
#include "Simbody/system/detail/Instant.h"

namespace SimTK::inline carom_abi {

using carom::detail::Instant;
using carom::detail::Matter;
using carom::detail::MatterCache;
using carom::detail::VelocityTerms;

namespace {

template <class T> const T& ofBody(const std::vector<T>& results, MobilizedBodyIndex body) {
    carom::detail::requireIndex("A body", body, std::ssize(results));
    return results[body];
}

// Ground cannot be moved, so its inertias are infinite.

const std::vector<SpatialInertia>& compositeInertias(const SimbodyMatterSubsystem& matter,
                                                     const State& state) {
    const auto at = Instant::of(matter, state, Stage::Position, "The composite-body inertias");
    return at.cache.compositeInertias.get(
        at.cache.positionsVersion, [&](std::vector<SpatialInertia>& inertias) {
            calcCompositeInertias(at.tree, at.cache.pos, at.cache.scratch.composites);
            inertias.assign(1, SpatialInertia(Infinity, Vec3(0), UnitInertia(1)));
            for (int b = 1; b < at.tree.size(); ++b) {
                const carom::detail::RigidInertia& aboutM = at.cache.scratch.composites[b];
                const MassProperties properties(
                    aboutM.mass, aboutM.mass > 0 ? aboutM.moment / aboutM.mass : Vec3(0),
                    Inertia(aboutM.inertia));
                inertias.push_back(SpatialInertia(properties).shift(at.cache.pos.bodies[b].p_MB));
            }
        });
}

const std::vector<ArticulatedInertia>& articulatedInertias(const SimbodyMatterSubsystem& matter,
                                                           const State& state) {
    const auto at = Instant::of(matter, state, Stage::Position, "The articulated-body inertias");
    return at.cache.articulatedInertias.get(
        at.cache.positionsVersion, [&](std::vector<ArticulatedInertia>& inertias) {
            inertias.assign(1, {SymMat33(Infinity), Mat33(0), SymMat33(Infinity)});
            for (int b = 1; b < at.tree.size(); ++b)
                inertias.push_back(
                    at.massFactor().inertias[b].unpack().shift(-at.cache.pos.bodies[b].p_MB));
        });
}

const std::vector<VelocityTerms>& velocityTerms(const SimbodyMatterSubsystem& matter,
                                                const State& state) {
    const auto at =
        Instant::of(matter, state, Stage::Velocity, "The Coriolis and gyroscopic terms");
    return at.cache.velocityTerms.get(
        at.cache.velocitiesVersion, [&](std::vector<VelocityTerms>& terms) {
            const SpatialVec zero(Vec3(0));
            terms.assign(at.tree.size(), {zero, zero, zero, zero});
            for (int b = 1; b < at.tree.size(); ++b) {
                const auto& place = at.cache.pos.bodies[b];
                const auto& motion = at.cache.vel.bodies[b];
                const int parent = at.tree.joints[b].parent;
                const Vec3& w = motion.V[0];
                const SpatialVec total = calcBodyAcceleration(at.cache, b, zero),
                                 inherited = shiftVelocityFromTo(
                                     terms[parent].totalCoriolisAcceleration,
                                     calcBodyOrigin(at.cache, parent), calcBodyOrigin(at.cache, b));
                // When the origin does not accelerate, M still swings about it.
                terms[b] = {.gyroscopicForce = shiftForceBy(
                                place.inertia.forceFor(shiftAccelerationBy(zero, w, -place.p_MB), w)
                                    .unpack(),
                                place.p_MB),
                            .mobilizerCoriolisAcceleration = total - inherited,
                            .totalCoriolisAcceleration = total,
                            .totalCentrifugalForce = shiftForceBy(
                                place.inertia.forceFor(motion.bias, w).unpack(), place.p_MB)};
            }
        });
}

/// The cache, whatever it holds.
MatterCache& anyCache(const SimbodyMatterSubsystem& matter, const State& state) {
    Matter::of(matter).indexIn(state);
    return Matter::of(matter).uncheckedCache(state);
}

} // namespace

void SimbodyMatterSubsystem::realizePositionKinematics(const State& state) const {
    const Matter& matter = Matter::of(*this);
    MatterCache& cache =
        matter.cache(state, Stage::Instance, "SimbodyMatterSubsystem::realizePositionKinematics");
    if (!isPositionKinematicsRealized(state)) matter.realizePositionKinematics(state, cache);
}

void SimbodyMatterSubsystem::realizeVelocityKinematics(const State& state) const {
    const Matter& matter = Matter::of(*this);
    MatterCache& cache =
        matter.cache(state, Stage::Position, "SimbodyMatterSubsystem::realizeVelocityKinematics");
    if (!isVelocityKinematicsRealized(state)) matter.realizeVelocityKinematics(state, cache);
}

void SimbodyMatterSubsystem::realizeCompositeBodyInertias(const State& state) const {
    compositeInertias(*this, state);
}
void SimbodyMatterSubsystem::realizeArticulatedBodyInertias(const State& state) const {
    articulatedInertias(*this, state);
}

void SimbodyMatterSubsystem::realizeArticulatedBodyVelocity(const State& state) const {
    articulatedInertias(*this, state);
    velocityTerms(*this, state);
}

bool SimbodyMatterSubsystem::isPositionKinematicsRealized(const State& state) const {
    return Matter::of(*this).hasKinematics(state, Stage::Position);
}
bool SimbodyMatterSubsystem::isVelocityKinematicsRealized(const State& state) const {
    return Matter::of(*this).hasKinematics(state, Stage::Velocity);
}

bool SimbodyMatterSubsystem::isCompositeBodyInertiasRealized(const State& state) const {
    const MatterCache& cache = anyCache(*this, state);
    return isPositionKinematicsRealized(state) &&
           cache.compositeInertias.isCurrent(cache.positionsVersion);
}

bool SimbodyMatterSubsystem::isArticulatedBodyInertiasRealized(const State& state) const {
    const MatterCache& cache = anyCache(*this, state);
    return isPositionKinematicsRealized(state) &&
           (state.isReadableAt(Stage::Acceleration) ||
            cache.articulatedInertias.isCurrent(cache.positionsVersion));
}

bool SimbodyMatterSubsystem::isArticulatedBodyVelocityRealized(const State& state) const {
    const MatterCache& cache = anyCache(*this, state);
    return isVelocityKinematicsRealized(state) && isArticulatedBodyInertiasRealized(state) &&
           (state.isReadableAt(Stage::Acceleration) ||
            cache.velocityTerms.isCurrent(cache.velocitiesVersion));
}

void SimbodyMatterSubsystem::invalidatePositionKinematics(const State& state) const {
    invalidateVelocityKinematics(state);
    invalidateCompositeBodyInertias(state);
    invalidateArticulatedBodyInertias(state);
    anyCache(*this, state).positionsVersion = 0;
    state.invalidateAllCacheAtOrAbove(Stage::Position);
}

void SimbodyMatterSubsystem::invalidateVelocityKinematics(const State& state) const {
    invalidateArticulatedBodyVelocity(state);
    anyCache(*this, state).velocitiesVersion = 0;
    state.invalidateAllCacheAtOrAbove(Stage::Velocity);
}

void SimbodyMatterSubsystem::invalidateCompositeBodyInertias(const State& state) const {
    anyCache(*this, state).compositeInertias.invalidate();
}

void SimbodyMatterSubsystem::invalidateArticulatedBodyInertias(const State& state) const {
    invalidateArticulatedBodyVelocity(state);
    anyCache(*this, state).articulatedInertias.invalidate();
}

void SimbodyMatterSubsystem::invalidateArticulatedBodyVelocity(const State& state) const {
    anyCache(*this, state).velocityTerms.invalidate();
    state.invalidateAllCacheAtOrAbove(Stage::Acceleration);
}

void SimbodyMatterSubsystem::calcCompositeBodyInertias(
    const State& state, Array_<SpatialInertia, MobilizedBodyIndex>& inertias) const {
    inertias = compositeInertias(*this, state);
}
const SpatialInertia&
SimbodyMatterSubsystem::getCompositeBodyInertia(const State& state, MobilizedBodyIndex body) const {
    return ofBody(compositeInertias(*this, state), body);
}
const ArticulatedInertia&
SimbodyMatterSubsystem::getArticulatedBodyInertia(const State& state,
                                                  MobilizedBodyIndex body) const {
    return ofBody(articulatedInertias(*this, state), body);
}
const SpatialVec& SimbodyMatterSubsystem::getGyroscopicForce(const State& state,
                                                             MobilizedBodyIndex body) const {
    return ofBody(velocityTerms(*this, state), body).gyroscopicForce;
}
const SpatialVec&
SimbodyMatterSubsystem::getMobilizerCoriolisAcceleration(const State& state,
                                                         MobilizedBodyIndex body) const {
    return ofBody(velocityTerms(*this, state), body).mobilizerCoriolisAcceleration;
}
const SpatialVec&
SimbodyMatterSubsystem::getTotalCoriolisAcceleration(const State& state,
                                                     MobilizedBodyIndex body) const {
    return ofBody(velocityTerms(*this, state), body).totalCoriolisAcceleration;
}
const SpatialVec& SimbodyMatterSubsystem::getTotalCentrifugalForces(const State& state,
                                                                    MobilizedBodyIndex body) const {
    return ofBody(velocityTerms(*this, state), body).totalCentrifugalForce;
}

} // namespace SimTK::inline carom_abi
