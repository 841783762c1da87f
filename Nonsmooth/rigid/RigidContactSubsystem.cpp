#include "Nonsmooth/rigid/RigidContactSubsystem.h"

#include "Nonsmooth/multibody/detail/ContactSubsystem.h"
#include "Nonsmooth/rigid/detail/RigidShapes.h"
#include "SimTKcommon/errors/detail/Parameters.h"
#include "Simmath/collision/detail/Manifold.h"

namespace carom {

using detail::failArgument;
using detail::RigidShapes;

namespace {

const RigidShapes& gutsOf(const RigidContactSubsystem& handle) {
    return static_cast<const RigidShapes&>(handle.getSubsystemGuts());
}

detail::ShapeModel& updModel(RigidContactSubsystem& handle) {
    return static_cast<RigidShapes&>(handle.updSubsystemGuts()).updModel();
}

const detail::GivenShape& givenShape(const RigidContactSubsystem& handle, RigidShapeIndex shape) {
    detail::requireIndex("A rigid shape", shape, handle.getNumShapes());
    return gutsOf(handle).model().shapes[shape];
}

int checkedMaterial(const RigidContactSubsystem& handle, RigidMaterialIndex material) {
    detail::requireIndex("A rigid material", material, gutsOf(handle).model().materials.size());
    return material;
}

int checkedBody(const RigidContactSubsystem& handle, const MobilizedBody& body) {
    if (!body.isInSubsystem() || &body.getMatterSubsystem().getSystem().getSystemGuts() !=
                                     &handle.getSystem().getSystemGuts())
        failArgument("A RigidContactSubsystem was given a body that is not in its System. Give one "
                     "of that System's matter.");
    return body.getMobilizedBodyIndex();
}

RigidMaterial completed(RigidMaterial material) {
    const char* const owner = "a RigidMaterial";
    detail::requireMagnitude("friction", owner, material.friction);
    detail::requireShare("restitution", owner, material.restitution);
    if (detail::requireMagnitude("static friction", owner, material.staticFriction) == 0)
        material.staticFriction = material.friction;
    if (material.staticFriction < material.friction)
        failArgument("The static friction of {} is {}. Give at least its friction, {}.", owner,
                     detail::Shown{material.staticFriction}, detail::Shown{material.friction});
    return material;
}

} // namespace

RigidContactSubsystem::RigidContactSubsystem(MultibodySystem& system) {
    SimbodyMatterSubsystem& matter = system.updMatterSubsystem();
    if (detail::findGuts<RigidShapes>(system))
        failArgument(
            "This System has a RigidContactSubsystem already. Add all shapes to that one.");
    detail::ContactSubsystem::of(matter).reserveFor(RigidShapes::MethodName,
                                                    "the shapes of the RigidContactSubsystem");
    adoptSubsystemGuts(std::make_unique<RigidShapes>(detail::Matter::of(matter)));
    system.adoptSubsystem(*this);
}

bool RigidContactSubsystem::isInstanceOf(const Subsystem& handle) {
    return handle.hasGuts() &&
           dynamic_cast<const RigidShapes*>(&handle.getSubsystemGuts()) != nullptr;
}

RigidMaterialIndex RigidContactSubsystem::addMaterial(const RigidMaterial& material) {
    const RigidMaterial checked = completed(material);
    return RigidMaterialIndex(updModel(*this).materials.add(checked));
}

void RigidContactSubsystem::setPair(RigidMaterialIndex one, RigidMaterialIndex other,
                                    const RigidMaterial& material) {
    const int first = checkedMaterial(*this, one), second = checkedMaterial(*this, other);
    const RigidMaterial checked = completed(material);
    updModel(*this).materials.setPair(first, second, checked);
}

RigidShapeIndex RigidContactSubsystem::addShape(const MobilizedBody& body,
                                                const ContactGeometry& geometry,
                                                RigidMaterialIndex material,
                                                const Transform& X_BS) {
    const RigidShapeIndex index(getNumShapes());
    const detail::GivenShape given{checkedBody(*this, body), geometry, X_BS,
                                   checkedMaterial(*this, material)};
    if (!hasManifolds(geometry.shape()))
        failArgument("Rigid contact has no model for {}. Give a TriangleMesh in place of a torus, "
                     "and give a cylinder a half-length.",
                     given.describe(index));
    if (!(X_BS.p().isFinite() && X_BS.R().asMat33().isFinite()))
        failArgument("The frame of {} has a NaN or an infinity. Give finite numbers.",
                     given.describe(index));
    updModel(*this).shapes.push_back(given);
    return index;
}

RigidShapeIndex RigidContactSubsystem::addHalfSpace(const MobilizedBody& body,
                                                    const UnitVec3& outwardNormal,
                                                    RigidMaterialIndex material,
                                                    const Vec3& point) {
    return addShape(body, ContactGeometry::HalfSpace(), material,
                    Transform(Rotation(-outwardNormal, XAxis), point));
}

void RigidContactSubsystem::setCollisionGroups(RigidShapeIndex shape, std::uint32_t groups,
                                               std::uint32_t meets) {
    givenShape(*this, shape);
    detail::GivenShape& given = updModel(*this).shapes[shape];
    given.groups = groups;
    given.meets = meets;
}

void RigidContactSubsystem::excludePair(const MobilizedBody& one, const MobilizedBody& other) {
    const int first = checkedBody(*this, one), second = checkedBody(*this, other);
    updModel(*this).excludedBodies.insert(std::minmax(first, second));
}

void RigidContactSubsystem::setJointedBodiesCollide(bool collide) {
    updModel(*this).jointedBodiesCollide = collide;
}

int RigidContactSubsystem::getNumShapes() const {
    return static_cast<int>(gutsOf(*this).model().shapes.size());
}

const MobilizedBody& RigidContactSubsystem::getMobilizedBody(RigidShapeIndex shape) const {
    return gutsOf(*this).matter().handle().getMobilizedBody(
        MobilizedBodyIndex(givenShape(*this, shape).body));
}

const ContactGeometry& RigidContactSubsystem::getGeometry(RigidShapeIndex shape) const {
    return givenShape(*this, shape).geometry;
}

const Transform& RigidContactSubsystem::getShapeTransform(RigidShapeIndex shape) const {
    return givenShape(*this, shape).X_BS;
}

std::vector<RigidContact> RigidContactSubsystem::findContacts(const State& state) const {
    return gutsOf(*this).findContacts(state);
}

SpatialVec RigidContactSubsystem::calcForceOnBody(const State& state,
                                                  const MobilizedBody& body) const {
    return gutsOf(*this).calcForceOnBody(state, checkedBody(*this, body));
}

Real RigidContactSubsystem::getSolverError(const State& state) const {
    return gutsOf(*this).memory(state).error;
}

} // namespace carom
