#include "Simbody/system/SimbodyMatterSubsystem.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/MultibodySystem.h"
#include "Simbody/system/detail/Matter.h"

namespace SimTK::inline carom_abi {

using carom::detail::Matter;
using carom::detail::MatterCache;
using carom::detail::RateMap;
using carom::detail::requireSize;

namespace {

/// The mean of a property of the bodies, weighted by their masses. Zero if there is no mass.
template <class Property>
Vec3 meanByMass(const SimbodyMatterSubsystem& matter, const State& state, Property property) {
    Vec3 sum(0);
    for (MobilizedBodyIndex b(1); b < matter.getNumBodies(); ++b) {
        const MobilizedBody& body = matter.getMobilizedBody(b);
        sum +=
            body.getBodyMass(state) * (body.*property)(state, body.getBodyMassCenterStation(state));
    }
    const Real mass = matter.calcSystemMass(state);
    return mass > 0 ? sum / mass : sum;
}

void multiplyBy(RateMap map, const Matter& matter, const State& state, const Vector& in,
                Vector& out) {
    state.requireStage(Stage::Position, "SimbodyMatterSubsystem::multiplyByN");
    const carom::detail::Tree& tree = matter.tree(state);
    const bool givesQ = map == RateMap::N || map == RateMap::NInvTranspose;
    requireSize("The vector given to multiplyByN or multiplyByNInv", in.size(),
                givesQ ? tree.nu : tree.nq);
    const Vector copy = in.data() == out.data() ? in : Vector();
    out.resize(givesQ ? tree.nq : tree.nu);
    multiplyByRateMap(tree, matter.coordinates(state), map, copy.size() > 0 ? copy : in, out);
}

} // namespace

SimbodyMatterSubsystem::SimbodyMatterSubsystem() { adoptSubsystemGuts(std::make_unique<Matter>()); }

SimbodyMatterSubsystem::SimbodyMatterSubsystem(MultibodySystem& system) : SimbodyMatterSubsystem() {
    system.setMatterSubsystem(*this);
}

bool SimbodyMatterSubsystem::isInstanceOf(const Subsystem& handle) {
    return handle.hasGuts() && dynamic_cast<const Matter*>(&handle.getSubsystemGuts()) != nullptr;
}

const MobilizedBody& SimbodyMatterSubsystem::getMobilizedBody(MobilizedBodyIndex index) const {
    carom::detail::requireIndex("SimbodyMatterSubsystem::getMobilizedBody", index, getNumBodies());
    return Matter::of(*this).mobilizers()[index]->handle();
}

int SimbodyMatterSubsystem::getNumBodies() const {
    return static_cast<int>(Matter::of(*this).mobilizers().size());
}

int SimbodyMatterSubsystem::getNumMobilities() const {
    if (subsystemTopologyHasBeenRealized()) return getNU(getSystem().getDefaultState());
    int count = 0;
    for (const auto& mobilizer : Matter::of(*this).mobilizers()) count += mobilizer->traits().nu;
    return count;
}

int SimbodyMatterSubsystem::getTotalQAlloc() const { return getNQ(getSystem().getDefaultState()); }

void SimbodyMatterSubsystem::setShowDefaultGeometry(bool show) {
    static_cast<Matter&>(updSubsystemGuts()).showsDefaultGeometry = show;
}
bool SimbodyMatterSubsystem::getShowDefaultGeometry() const {
    return Matter::of(*this).showsDefaultGeometry;
}

Array_<MobilizedBodyIndex> SimbodyMatterSubsystem::findImplausibleBodies() const {
    Array_<MobilizedBodyIndex> found;
    for (MobilizedBodyIndex b(1); b < getNumBodies(); ++b)
        if (!getMobilizedBody(b).getDefaultMassProperties().isPlausible()) found.push_back(b);
    return found;
}

void SimbodyMatterSubsystem::setUseEulerAngles(State& state, bool use) const {
    Matter::of(*this).setUsesEulerAngles(state, use);
}
bool SimbodyMatterSubsystem::getUseEulerAngles(const State& state) const {
    return Matter::of(*this).usesEulerAngles(state);
}

bool SimbodyMatterSubsystem::isUsingQuaternion(const State& state, MobilizedBodyIndex body) const {
    return getMobilizedBody(body).mobilizer().traits().orientation !=
               carom::detail::Orientation::None &&
           !getUseEulerAngles(state);
}

int SimbodyMatterSubsystem::getNumQuaternionsInUse(const State& state) const {
    return getUseEulerAngles(state)
               ? 0
               : static_cast<int>(Matter::of(*this).tree(state).quaternionJoints.size());
}

void SimbodyMatterSubsystem::convert(const State& input, State& output, bool toEulerAngles) const {
    State converted = input;
    setUseEulerAngles(converted, toEulerAngles);
    getSystem().realizeModel(converted);
    converted.setY(input.getY());
    converted.setUWeights(input.getUWeights());
    converted.setZWeights(input.getZWeights());
    Matter::of(*this).convertCoordinates(Matter::of(*this).coordinates(input),
                                         {updQ(converted).data(), toEulerAngles});
    output = converted;
}

Real SimbodyMatterSubsystem::calcSystemMass(const State& state) const {
    Real mass = 0;
    for (const carom::detail::Joint& joint : Matter::of(*this).tree(state).joints)
        mass += joint.inertia.mass;
    return mass;
}

Vec3 SimbodyMatterSubsystem::calcSystemMassCenterLocationInGround(const State& state) const {
    return meanByMass(*this, state, &MobilizedBody::findStationLocationInGround);
}

Vec3 SimbodyMatterSubsystem::calcSystemMassCenterVelocityInGround(const State& state) const {
    return meanByMass(*this, state, &MobilizedBody::findStationVelocityInGround);
}

Vec3 SimbodyMatterSubsystem::calcSystemMassCenterAccelerationInGround(const State& state) const {
    return meanByMass(*this, state, &MobilizedBody::findStationAccelerationInGround);
}

MassProperties SimbodyMatterSubsystem::calcSystemMassPropertiesInGround(const State& state) const {
    Inertia inertia(0);
    for (MobilizedBodyIndex b(1); b < getNumBodies(); ++b) {
        const MobilizedBody& body = getMobilizedBody(b);
        inertia +=
            body.getBodyMassProperties(state).calcTransformedInertia(~body.getBodyTransform(state));
    }
    return {calcSystemMass(state), calcSystemMassCenterLocationInGround(state), inertia};
}

SpatialVec SimbodyMatterSubsystem::calcSystemMomentumAboutGroundOrigin(const State& state) const {
    const MatterCache& cache = Matter::of(*this).cache(
        state, Stage::Velocity, "SimbodyMatterSubsystem::calcSystemMomentumAboutGroundOrigin");
    SpatialVec momentum(Vec3(0));
    for (int b = 1; b < getNumBodies(); ++b)
        momentum += shiftForceBy(cache.pos.bodies[b].inertia * cache.vel.bodies[b].V,
                                 -cache.pos.bodies[b].p_GM);
    return momentum;
}

SpatialVec SimbodyMatterSubsystem::calcSystemCentralMomentum(const State& state) const {
    return shiftForceBy(calcSystemMomentumAboutGroundOrigin(state),
                        calcSystemMassCenterLocationInGround(state));
}

Real SimbodyMatterSubsystem::calcKineticEnergy(const State& state) const {
    const MatterCache& cache = Matter::of(*this).cache(state, Stage::Velocity, "calcKineticEnergy");
    Real twice = 0;
    for (int b = 1; b < getNumBodies(); ++b)
        twice += dot(cache.vel.bodies[b].V, cache.pos.bodies[b].inertia * cache.vel.bodies[b].V);
    return twice / 2;
}

void SimbodyMatterSubsystem::calcM(const State& state, Matrix& M) const {
    MatterCache& cache =
        Matter::of(*this).cache(state, Stage::Position, "SimbodyMatterSubsystem::calcM");
    const carom::detail::Tree& tree = Matter::of(*this).tree(state);
    M.resize(tree.nu, tree.nu);
    calcMassMatrix(tree, cache.pos, cache.scratch, M);
}

void SimbodyMatterSubsystem::calcResidualForceIgnoringConstraints(
    const State& state, const Vector& mobilityForces, const Vector_<SpatialVec>& bodyForces,
    const Vector& udot, Vector& residual) const {
    MatterCache& cache = Matter::of(*this).cache(
        state, Stage::Velocity, "SimbodyMatterSubsystem::calcResidualForceIgnoringConstraints");
    const carom::detail::Tree& tree = Matter::of(*this).tree(state);
    if (mobilityForces.size() > 0)
        requireSize("The mobility forces for inverse dynamics", mobilityForces.size(), tree.nu);
    if (bodyForces.size() > 0)
        requireSize("The body forces for inverse dynamics", bodyForces.size(), tree.size());
    if (udot.size() > 0) requireSize("The udot for inverse dynamics", udot.size(), tree.nu);
    calcJointForces(tree, cache.pos, cache.vel, bodyForces, udot, cache.scratch);
    residual.resize(tree.nu);
    calcResidualForces(tree, cache.pos, cache.scratch, mobilityForces, residual);
}

void SimbodyMatterSubsystem::calcMobilizerReactionForces(const State& state,
                                                         Vector_<SpatialVec>& forcesAtM) const {
    forcesAtM = Matter::of(*this).reactions(state);
}

void SimbodyMatterSubsystem::multiplyByN(const State& state, bool transpose, const Vector& in,
                                         Vector& out) const {
    multiplyBy(transpose ? RateMap::NTranspose : RateMap::N, Matter::of(*this), state, in, out);
}

void SimbodyMatterSubsystem::multiplyByNInv(const State& state, bool transpose, const Vector& in,
                                            Vector& out) const {
    multiplyBy(transpose ? RateMap::NInvTranspose : RateMap::NInv, Matter::of(*this), state, in,
               out);
}

} // namespace SimTK::inline carom_abi
