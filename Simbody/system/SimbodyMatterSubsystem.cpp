#include "Simbody/system/SimbodyMatterSubsystem.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/constraints/detail/Equations.h"
#include "Simbody/system/MultibodySystem.h"

namespace SimTK::inline carom_abi {

using carom::detail::Matter;
using carom::detail::MatterCache;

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

const Constraint& SimbodyMatterSubsystem::getConstraint(ConstraintIndex index) const {
    carom::detail::requireIndex("SimbodyMatterSubsystem::getConstraint", index,
                                getNumConstraints());
    return Matter::of(*this).constraints()[index]->getConstraint();
}

int SimbodyMatterSubsystem::getNumConstraints() const {
    return static_cast<int>(Matter::of(*this).constraints().size());
}

bool SimbodyMatterSubsystem::isConstraintDisabled(const State& state, ConstraintIndex index) const {
    return Matter::of(*this)
               .switches(state)
               .isConstraintDisabled[getConstraint(index).getConstraintIndex()] != 0;
}

void SimbodyMatterSubsystem::setConstraintIsDisabled(State& state, ConstraintIndex index,
                                                     bool disabled) const {
    if (isConstraintDisabled(state, index) != disabled)
        Matter::of(*this).updSwitches(state).isConstraintDisabled[index] = char(disabled);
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

void SimbodyMatterSubsystem::normalizeQuaternions(State& state) const {
    getSystem().realize(state, Stage::Position); // It refuses a quaternion of zero.
    carom::detail::normalizeQuaternions({Matter::of(*this), state}, updQ(state).data());
    getSystem().realize(state, Stage::Position);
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

} // namespace SimTK::inline carom_abi
