#include "Nonsmooth/multibody/detail/MatterProvider.h"
#include "SimTKcommon/errors/detail/Parameters.h"
#include "Simbody/constraints/BodyConstraints.h"
#include "Simbody/constraints/ContactConstraints.h"
#include "Simbody/constraints/MobilityConstraints.h"

namespace carom::detail {

BuiltInContact::BuiltInContact(const char* name, int sign, const ContactCoefficients& coefficients)
    : UnilateralContact(sign), given_(coefficients) {
    requireShare("restitution minCOR", name, given_.minCOR);
    if (!given_.hasFriction) return;
    requireMagnitude("friction coefficient mu_s", name, given_.mu_s);
    requireMagnitude("friction coefficient mu_d", name, given_.mu_d);
    requireMagnitude("friction coefficient mu_v", name, given_.mu_v);
    if (given_.mu_d > given_.mu_s)
        failArgument("The mu_d of {} is {}, which is above its mu_s of {}. Give a static "
                     "coefficient that is at least "
                     "the dynamic one.",
                     name, given_.mu_d, given_.mu_s);
}

void BuiltInContact::setConstraint(const Constraint& constraint, const MobilizedBody& shownOn,
                                   const Vec3& shownAt) {
    constraint_ = constraint;
    constraint_.setDisabledByDefault(true);
    shownOn_ = shownOn;
    shownAt_ = shownAt;
}

bool BuiltInContact::enable(State& state) const {
    const bool changes = !isEnabled(state);
    constraint_.enable(state);
    return changes;
}

bool BuiltInContact::disable(State& state) const {
    const bool changes = isEnabled(state);
    constraint_.disable(state);
    return changes;
}

Vec3 BuiltInContact::whereToDisplay(const State& state) const {
    return shownOn_.findStationLocationInGround(state, shownAt_);
}

MultiplierIndex BuiltInContact::getContactMultiplierIndex(const State& state) const {
    MultiplierIndex position, velocity, acceleration;
    constraint_.getIndexOfMultipliersInUse(state, position, velocity, acceleration);
    return position;
}

void BuiltInContact::getFrictionMultiplierIndices(const State& state, MultiplierIndex& x,
                                                  MultiplierIndex& y) const {
    MultiplierIndex position, acceleration;
    constraint_.getIndexOfMultipliersInUse(state, position, x, acceleration);
    y = x.isValid() ? MultiplierIndex(x + 1) : x;
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::ContactSubsystem;

namespace {

Vec3 padded(const Vector& byRow) {
    Vec3 result(0);
    std::copy(byRow.begin(), byRow.end(), &result[0]);
    return result;
}

Transform planeFrame(const UnitVec3& normal, Real height) {
    return {Rotation(normal, ZAxis), height * normal};
}

} // namespace

UnilateralContact::UnilateralContact(int sign) : sign_(sign) {
    if (sign != 1 && sign != -1)
        carom::detail::failArgument("The sign of a UnilateralContact is {}. Give 1 or -1.", sign);
}

const ContactSubsystem& UnilateralContact::owner() const {
    if (!owner_)
        carom::detail::fail(
            "A UnilateralContact is not in a System. Give it to matter.adoptUnilateralContact.");
    return *owner_;
}

Real UnilateralContact::getGap(const State& state) const {
    return owner().readGaps(state, site_)[0];
}
Vec3 UnilateralContact::getVelocity(const State& state) const {
    return padded(owner().readRates(state, site_));
}
Vec3 UnilateralContact::getImpulse(const State& state) const {
    return padded(owner().readImpulses(state, site_));
}
Vec3 UnilateralContact::getForce(const State& state) const {
    return padded(owner().readForces(state, site_));
}
carom::ContactStatus UnilateralContact::getStatus(const State& state) const {
    return owner().readStatus(state, site_, 0);
}

Real UnilateralContact::getAerr(const State& state) const {
    return sign_ * static_cast<carom::detail::MatterProvider&>(owner().path(state).provider())
                       .calcGapAcceleration(state, site_);
}

HardStopLower::HardStopLower(MobilizedBody& body, MobilizerQIndex which, Real limit, Real minCOR)
    : BuiltInContact("a HardStopLower", 1, {minCOR}) {
    setConstraint(Constraint::ConstantCoordinate(body, which, limit), body,
                  body.getDefaultOutboardFrame().p());
}

HardStopUpper::HardStopUpper(MobilizedBody& body, MobilizerQIndex which, Real limit, Real minCOR)
    : BuiltInContact("a HardStopUpper", -1, {minCOR}) {
    setConstraint(Constraint::ConstantCoordinate(body, which, limit), body,
                  body.getDefaultOutboardFrame().p());
}

Rope::Rope(MobilizedBody& body1, const Vec3& point1, MobilizedBody& body2, const Vec3& point2,
           Real length, Real minCOR)
    : BuiltInContact("a Rope", -1, {minCOR}) {
    setConstraint(Constraint::Rod(body1, point1, body2, point2, length), body2, point2);
}

PointPlaneFrictionlessContact::PointPlaneFrictionlessContact(MobilizedBody& planeBody,
                                                             const UnitVec3& normal, Real height,
                                                             MobilizedBody& follower,
                                                             const Vec3& point, Real minCOR)
    : BuiltInContact("a PointPlaneFrictionlessContact", 1, {minCOR}) {
    setConstraint(Constraint::PointInPlane(planeBody, normal, height, follower, point), follower,
                  point);
}

PointPlaneContact::PointPlaneContact(MobilizedBody& planeBody, const UnitVec3& normal, Real height,
                                     MobilizedBody& follower, const Vec3& point, Real minCOR,
                                     Real mu_s, Real mu_d, Real mu_v)
    : BuiltInContact("a PointPlaneContact", 1, {minCOR, mu_s, mu_d, mu_v, true}) {
    setConstraint(
        Constraint::PointOnPlaneContact(planeBody, planeFrame(normal, height), follower, point),
        follower, point);
}

SpherePlaneContact::SpherePlaneContact(MobilizedBody& planeBody, const UnitVec3& normal,
                                       Real height, MobilizedBody& follower, const Vec3& center,
                                       Real radius, Real minCOR, Real mu_s, Real mu_d, Real mu_v)
    : BuiltInContact("a SpherePlaneContact", 1, {minCOR, mu_s, mu_d, mu_v, true}) {
    setConstraint(Constraint::SphereOnPlaneContact(planeBody, planeFrame(normal, height), follower,
                                                   center, radius, true),
                  follower, center);
}

Vec3 SpherePlaneContact::whereToDisplay(const State& state) const {
    return Constraint::SphereOnPlaneContact::downcast(getConstraint()).findContactPointInG(state);
}

SphereSphereContact::SphereSphereContact(MobilizedBody& F, const Vec3& centerOnF, Real radiusOnF,
                                         MobilizedBody& B, const Vec3& centerOnB, Real radiusOnB,
                                         Real minCOR, Real mu_s, Real mu_d, Real mu_v)
    : BuiltInContact("a SphereSphereContact", 1, {minCOR, mu_s, mu_d, mu_v, true}) {
    setConstraint(
        Constraint::SphereOnSphereContact(F, centerOnF, radiusOnF, B, centerOnB, radiusOnB, true),
        B, centerOnB);
}

Vec3 SphereSphereContact::whereToDisplay(const State& state) const {
    return Constraint::SphereOnSphereContact::downcast(getConstraint())
        .findContactFrameInG(state)
        .p();
}

EdgeEdgeContact::EdgeEdgeContact(MobilizedBody& F, const Transform& edgeOnF, Real halfLengthF,
                                 MobilizedBody& B, const Transform& edgeOnB, Real halfLengthB,
                                 Real minCOR, Real mu_s, Real mu_d, Real mu_v)
    : BuiltInContact("an EdgeEdgeContact", 1, {minCOR, mu_s, mu_d, mu_v, true}) {
    setConstraint(
        Constraint::LineOnLineContact(F, edgeOnF, halfLengthF, B, edgeOnB, halfLengthB, true), B,
        edgeOnB.p());
}

bool EdgeEdgeContact::isProximal(const State& state, Real tolerance) const {
    const auto& edges = Constraint::LineOnLineContact::downcast(getConstraint());
    Vec3 onF, onB;
    bool areParallel = false;
    edges.findClosestPointsInG(state, onF, onB, areParallel);
    const Real gap = edges.findSeparation(state), halfF = edges.getHalfLengthF(state),
               halfB = edges.getHalfLengthB(state);
    return !areParallel && gap <= tolerance && gap > -0.1 * std::min(halfF, halfB) &&
           (onF - edges.getMobilizedBodyF().findStationLocationInGround(
                      state, edges.getEdgeFrameF(state).p()))
                   .norm() <= halfF &&
           (onB - edges.getMobilizedBodyB().findStationLocationInGround(
                      state, edges.getEdgeFrameB(state).p()))
                   .norm() <= halfB;
}

Vec3 EdgeEdgeContact::whereToDisplay(const State& state) const {
    return Constraint::LineOnLineContact::downcast(getConstraint()).findContactFrameInG(state).p();
}

UnilateralContactIndex SimbodyMatterSubsystem::adoptUnilateralContact(UnilateralContact* contact) {
    // One that is adopted already must not be deleted again.
    if (contact && contact->getMyIndex().isValid())
        carom::detail::failArgument(
            "Unilateral contact {} has been adopted already. Adopt it once.",
            int(contact->getMyIndex()));
    return adoptUnilateralContact(std::unique_ptr<UnilateralContact>(contact));
}

UnilateralContactIndex
SimbodyMatterSubsystem::adoptUnilateralContact(std::unique_ptr<UnilateralContact> contact) {
    return ContactSubsystem::of(*this).adopt(std::move(contact));
}

int SimbodyMatterSubsystem::getNumUnilateralContacts() const {
    const ContactSubsystem* const contacts = ContactSubsystem::find(*this);
    return contacts ? static_cast<int>(contacts->contacts().size()) : 0;
}

const UnilateralContact&
SimbodyMatterSubsystem::getUnilateralContact(UnilateralContactIndex index) const {
    carom::detail::requireIndex("SimbodyMatterSubsystem::getUnilateralContact", index,
                                getNumUnilateralContacts());
    return *ContactSubsystem::find(*this)->contacts()[index];
}

} // namespace SimTK::inline carom_abi
