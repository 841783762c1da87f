#include "Simbody/constraints/ContactConstraints.h"

#include "Simbody/constraints/detail/PairConstraint.h"

namespace carom::detail {

namespace {

EquationCounts contactCounts(bool isRolling) { return {1, isRolling ? 2 : 0}; }

Meeting meetOnPlane(const MovingBody& F, const Transform& plane, const Moving& center,
                    Real radius) {
    const Moving normal = F.vector(plane.z());
    return {center - radius * normal,
            {normal, F.vector(plane.x()), F.vector(plane.y())},
            Vec2(dot(center.value - F.X * plane.p(), normal.value) - radius, 0)};
}

Meeting meetPointOnPlane(const PointOnPlaneParameters& contact, const MovingBody& F,
                         const MovingBody& B) {
    return meetOnPlane(F, contact.plane, B.point(contact.point), 0);
}

/// A slab below the plane.
DecorativeGeometry drawnPlane(const MobilizedBody& body, const Transform& plane, Real halfWidth) {
    const Real half = halfWidth / 200;
    return DecorativeBrick(Vec3(halfWidth, halfWidth, half))
        .setColor(Vec3(0.6))
        .setOpacity(0.35)
        .placedOn(body.getMobilizedBodyIndex(), plane * Transform(Vec3(0, 0, -half)));
}

/// It is a little small, so that a decoration of the same size hides it.
DecorativeGeometry drawnBall(const MobilizedBody& body, const Vec3& center, Real radius) {
    return DecorativeSphere(0.98 * radius).placedOn(body.getMobilizedBodyIndex(), center);
}

class PointOnPlaneElement final : public SlipConstraint<PointOnPlaneParameters, meetPointOnPlane> {
public:
    PointOnPlaneElement(const MobilizedBody& F, const MobilizedBody& B)
        : SlipConstraint("PointOnPlaneContact", contactCounts(true), F, B) {}
    void draw(const State&, Array_<DecorativeGeometry>& geometry) const override {
        geometry.push_back(drawnPlane(given(0), defaults.plane, defaults.drawnHalfWidth));
        geometry.push_back(
            DecorativePoint(defaults.point).setBodyId(given(1).getMobilizedBodyIndex()));
    }
    void check(const PointOnPlaneParameters& contact) const override {
        requireFinite("plane", contact.plane);
        requireFinite("point", contact.point);
    }
};

Meeting meetSphereOnPlane(const SphereOnPlaneParameters& contact, const MovingBody& F,
                          const MovingBody& B) {
    return meetOnPlane(F, contact.plane, B.point(contact.center), contact.radius);
}

class SphereOnPlaneElement final
    : public SlipConstraint<SphereOnPlaneParameters, meetSphereOnPlane> {
public:
    SphereOnPlaneElement(const MobilizedBody& F, const MobilizedBody& B, bool isRolling)
        : SlipConstraint("SphereOnPlaneContact", contactCounts(isRolling), F, B) {}
    void draw(const State& state, Array_<DecorativeGeometry>& geometry) const override {
        const SphereOnPlaneParameters& contact = get(state);
        geometry.push_back(drawnPlane(given(0), contact.plane, contact.drawnHalfWidth));
        geometry.push_back(drawnBall(given(1), contact.center, contact.radius));
    }
    void check(const SphereOnPlaneParameters& contact) const override {
        requireFinite("plane", contact.plane);
        requireFinite("centre", contact.center);
        requireLength("radius", contact.radius);
    }
};

// Any two tangents serve. Their rates are those that do not spin them about the normal.
Meeting meetSpheres(const SphereOnSphereParameters& contact, const MovingBody& F,
                    const MovingBody& B) {
    const Moving center = F.point(contact.centerF), span = B.point(contact.centerB) - center,
                 normal = span.directionOr(F.vector(Vec3(0, 0, 1)));
    const auto tangent = [&](const Vec3& t) {
        return Moving{t, -dot(t, normal.rate) * normal.value};
    };
    const Rotation axes(UnitVec3(normal.value, true), ZAxis);
    const Real radii = contact.radiusF + contact.radiusB;
    return {center + contact.radiusF / radii * span,
            {normal, tangent(axes.x()), tangent(axes.y())},
            Vec2(span.value.norm() - radii, 0)};
}

class SphereOnSphereElement final : public SlipConstraint<SphereOnSphereParameters, meetSpheres> {
public:
    SphereOnSphereElement(const MobilizedBody& F, const MobilizedBody& B, bool isRolling)
        : SlipConstraint("SphereOnSphereContact", contactCounts(isRolling), F, B) {}
    void draw(const State& state, Array_<DecorativeGeometry>& geometry) const override {
        const SphereOnSphereParameters& contact = get(state);
        geometry.push_back(drawnBall(given(0), contact.centerF, contact.radiusF));
        geometry.push_back(drawnBall(given(1), contact.centerB, contact.radiusB));
    }
    void check(const SphereOnSphereParameters& contact) const override {
        requireFinite("first centre", contact.centerF);
        requireFinite("second centre", contact.centerB);
        requireLength("first radius", contact.radiusF);
        requireLength("second radius", contact.radiusB);
        if (contact.radiusF + contact.radiusB == 0)
            failArgument("Both radii of {} are 0. Use a Ball constraint for two points.",
                         describe());
    }
};

/// The point of a line that is nearest to another line. `across` is the cross product of their
/// directions, and `span` runs from the origin of the first of those to that of the second.
Moving findNearestPoint(const Moving& origin, const Moving& direction, const Moving& other,
                        const Moving& span, const Moving& across) {
    const Moving moment = span % other;
    const Real size = across.value.normSqr(), distance = dot(moment.value, across.value) / size,
               rate = (dot(moment.rate, across.value) +
                       dot(moment.value - 2 * distance * across.value, across.rate)) /
                      size;
    return origin + distance * direction + Moving{Vec3(0), rate * direction.value};
}

struct NearestPoints {
    Moving onF, onB, normal, alongF;
    bool areParallel;
};

NearestPoints findNearestPoints(const LineOnLineParameters& contact, const MovingBody& F,
                                const MovingBody& B) {
    const Moving originF = F.point(contact.edgeF.p()), originB = B.point(contact.edgeB.p()),
                 span = originB - originF, alongF = F.vector(contact.edgeF.x()),
                 alongB = B.vector(contact.edgeB.x()), across = alongF % alongB,
                 outOfF = F.vector(contact.edgeF.z());
    if (across.value.norm() < SignificantReal) {
        const Moving shift = dot(span.value, alongF.value) / 2 * alongF;
        return {originF + shift, originB - shift, outOfF, alongF, true};
    }
    // The normal leaves F and enters B. The edge that says so more clearly decides.
    const Real leavesF = dot(across.value, outOfF.value),
               entersB = -dot(across.value, B.X.R() * contact.edgeB.z());
    const Real sense = (std::abs(leavesF) >= std::abs(entersB) ? leavesF : entersB) >= 0 ? 1 : -1;
    return {findNearestPoint(originF, alongF, alongB, span, across),
            findNearestPoint(originB, alongB, alongF, span, across),
            sense * across.directionOr(outOfF), alongF, false};
}

Meeting meetLines(const LineOnLineParameters& contact, const MovingBody& F, const MovingBody& B) {
    const NearestPoints nearest = findNearestPoints(contact, F, B);
    return {0.5 * (nearest.onF + nearest.onB),
            {nearest.normal, nearest.alongF, nearest.normal % nearest.alongF},
            Vec2(dot(nearest.onB.value - nearest.onF.value, nearest.normal.value), 0)};
}

class LineOnLineElement final : public SlipConstraint<LineOnLineParameters, meetLines> {
public:
    LineOnLineElement(const MobilizedBody& F, const MobilizedBody& B, bool isRolling)
        : SlipConstraint("LineOnLineContact", contactCounts(isRolling), F, B) {}
    void check(const LineOnLineParameters& contact) const override {
        requireFinite("first edge", contact.edgeF);
        requireFinite("second edge", contact.edgeB);
        requireLength("first half-length", contact.halfLengthF);
        requireLength("second half-length", contact.halfLengthB);
    }
};

Transform frameOf(const Meeting& meeting) {
    return {Rotation(Mat33(meeting.directions[1].value, meeting.directions[2].value,
                           meeting.directions[0].value),
                     true),
            meeting.point.value};
}

Vec3 findForceOnSecondBody(const Constraint& contact, const State& state) {
    const Vector_<SpatialVec> forces = contact.getConstrainedBodyForcesAsVector(state);
    return -forces[forces.size() - 1][1];
}

} // namespace

template <class Derived, class Parameters>
bool ContactConstraintWith<Derived, Parameters>::isEnforcingRolling() const {
    return this->element().structure().counts.velocity > 0;
}

template class ConstraintWith<Constraint::PointOnPlaneContact, PointOnPlaneParameters>;
template class ConstraintWith<Constraint::SphereOnPlaneContact, SphereOnPlaneParameters>;
template class ConstraintWith<Constraint::SphereOnSphereContact, SphereOnSphereParameters>;
template class ConstraintWith<Constraint::LineOnLineContact, LineOnLineParameters>;
template class ContactConstraintWith<Constraint::PointOnPlaneContact, PointOnPlaneParameters>;
template class ContactConstraintWith<Constraint::SphereOnPlaneContact, SphereOnPlaneParameters>;
template class ContactConstraintWith<Constraint::SphereOnSphereContact, SphereOnSphereParameters>;
template class ContactConstraintWith<Constraint::LineOnLineContact, LineOnLineParameters>;

} // namespace carom::detail

namespace SimTK::inline carom_abi {

namespace detail = carom::detail;

Constraint::PointOnPlaneContact::PointOnPlaneContact(MobilizedBody& planeBody,
                                                     const Transform& plane,
                                                     MobilizedBody& follower, const Vec3& point)
    : ContactConstraintWith(detail::makeConstraint<detail::PointOnPlaneElement>(
          P{plane, point}, planeBody, follower)) {}

Constraint::SphereOnPlaneContact::SphereOnPlaneContact(MobilizedBody& planeBody,
                                                       const Transform& plane,
                                                       MobilizedBody& sphereBody,
                                                       const Vec3& center, Real radius,
                                                       bool enforceRolling)
    : ContactConstraintWith(detail::makeConstraint<detail::SphereOnPlaneElement>(
          P{plane, center, radius}, planeBody, sphereBody, enforceRolling)) {}

Vec3 Constraint::SphereOnPlaneContact::findForceOnSphereInG(const State& s) const {
    return detail::findForceOnSecondBody(*this, s);
}
Vec3 Constraint::SphereOnPlaneContact::findContactPointInG(const State& s) const {
    return detail::SphereOnPlaneElement::meetInGround(*this, s).point.value;
}
Real Constraint::SphereOnPlaneContact::findSeparation(const State& s) const {
    return detail::SphereOnPlaneElement::meetInGround(*this, s).gaps[0];
}

Constraint::SphereOnSphereContact::SphereOnSphereContact(MobilizedBody& F, const Vec3& centerOnF,
                                                         Real radiusOnF, MobilizedBody& B,
                                                         const Vec3& centerOnB, Real radiusOnB,
                                                         bool enforceRolling)
    : ContactConstraintWith(detail::makeConstraint<detail::SphereOnSphereElement>(
          P{centerOnF, centerOnB, radiusOnF, radiusOnB}, F, B, enforceRolling)) {}

Vec3 Constraint::SphereOnSphereContact::findForceOnSphereBInG(const State& s) const {
    return detail::findForceOnSecondBody(*this, s);
}
Real Constraint::SphereOnSphereContact::findSeparation(const State& s) const {
    return detail::SphereOnSphereElement::meetInGround(*this, s).gaps[0];
}

// The tangents depend on the frame in which they are chosen, and the multipliers go with those of
// A.
Transform Constraint::SphereOnSphereContact::findContactFrameInG(const State& s) const {
    const MobilizedBody& A = getAncestorMobilizedBody();
    return A.getBodyTransform(s) * detail::frameOf(detail::meetSpheres(
                                       in(s), {body(0).findBodyTransformInAnotherBody(s, A)},
                                       {body(1).findBodyTransformInAnotherBody(s, A)}));
}

Constraint::LineOnLineContact::LineOnLineContact(MobilizedBody& F, const Transform& edgeOnF,
                                                 Real halfLengthF, MobilizedBody& B,
                                                 const Transform& edgeOnB, Real halfLengthB,
                                                 bool enforceRolling)
    : ContactConstraintWith(detail::makeConstraint<detail::LineOnLineElement>(
          P{edgeOnF, edgeOnB, halfLengthF, halfLengthB}, F, B, enforceRolling)) {}

Vec3 Constraint::LineOnLineContact::findForceOnBodyBInG(const State& s) const {
    return detail::findForceOnSecondBody(*this, s);
}
Transform Constraint::LineOnLineContact::findContactFrameInG(const State& s) const {
    return detail::frameOf(detail::LineOnLineElement::meetInGround(*this, s));
}
Real Constraint::LineOnLineContact::findSeparation(const State& s) const {
    return detail::LineOnLineElement::meetInGround(*this, s).gaps[0];
}

void Constraint::LineOnLineContact::findClosestPointsInG(const State& s, Vec3& onF, Vec3& onB,
                                                         bool& linesAreParallel) const {
    const detail::NearestPoints nearest = detail::findNearestPoints(
        in(s), {body(0).getBodyTransform(s)}, {body(1).getBodyTransform(s)});
    onF = nearest.onF.value;
    onB = nearest.onB.value;
    linesAreParallel = nearest.areParallel;
}

} // namespace SimTK::inline carom_abi
