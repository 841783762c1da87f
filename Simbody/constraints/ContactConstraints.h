// Constraints that keep two surfaces touching, and may keep them from slipping. They pull as well
// as push. Results that have three parts are along x, y and z of the contact frame, whose z is the
// normal from the first body to the second. The functions named find… work even while one is
// disabled.
#pragma once

#include "Simbody/constraints/Constraint.h"

namespace carom::detail {

struct PointOnPlaneParameters {
    static constexpr Stage::Level Invalidates = Stage::Topology;
    Transform plane;
    Vec3 point;
    Real drawnHalfWidth = 1, drawnRadius = 0.05;
};
struct SphereOnPlaneParameters {
    static constexpr Stage::Level Invalidates = Stage::Position;
    Transform plane;
    Vec3 center;
    Real radius;
    Real drawnHalfWidth = 1;

    void transfer(Archive& archive) { archive(plane, center, radius); }
};
struct SphereOnSphereParameters {
    static constexpr Stage::Level Invalidates = Stage::Position;
    Vec3 centerF, centerB;
    Real radiusF, radiusB;

    void transfer(Archive& archive) { archive(centerF, centerB, radiusF, radiusB); }
};
struct LineOnLineParameters {
    static constexpr Stage::Level Invalidates = Stage::Position;
    Transform edgeF, edgeB;
    Real halfLengthF, halfLengthB;

    void transfer(Archive& archive) { archive(edgeF, edgeB, halfLengthF, halfLengthB); }
};

/// The equations are in the order z, x, y.
template <class Derived, class Parameters>
class ContactConstraintWith : public ConstraintWith<Derived, Parameters> {
public:
    bool isEnforcingRolling() const;
    Real getPositionError(const State& s) const { return this->positionErrors(s)[0]; }
    Vec3 getVelocityErrors(const State& s) const { return inContactOrder(this->velocityErrors(s)); }
    Vec3 getAccelerationErrors(const State& s) const {
        return inContactOrder(this->accelerationErrors(s));
    }
    Vec3 getMultipliers(const State& s) const { return inContactOrder(this->multipliers(s)); }

protected:
    using ConstraintWith<Derived, Parameters>::ConstraintWith;

private:
    static Vec3 inContactOrder(const Vec6& byEquation) {
        return {byEquation[1], byEquation[2], byEquation[0]};
    }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// A point that sticks to the x-y plane of a frame.
class Constraint::PointOnPlaneContact
    : public carom::detail::ContactConstraintWith<PointOnPlaneContact,
                                                  carom::detail::PointOnPlaneParameters> {
    using P = carom::detail::PointOnPlaneParameters;

public:
    PointOnPlaneContact() = default;
    PointOnPlaneContact(MobilizedBody& planeBody, const Transform& plane, MobilizedBody& follower,
                        const Vec3& point);

    MobilizedBodyIndex getPlaneMobilizedBodyIndex() const { return body(0); }
    MobilizedBodyIndex getFollowerMobilizedBodyIndex() const { return body(1); }
    PointOnPlaneContact& setDefaultPlaneFrame(const Transform& plane) {
        return setDefault(&P::plane, plane);
    }
    PointOnPlaneContact& setDefaultFollowerPoint(const Vec3& point) {
        return setDefault(&P::point, point);
    }
    PointOnPlaneContact& setPlaneDisplayHalfWidth(Real size) {
        return setDefault(&P::drawnHalfWidth, size);
    }
    PointOnPlaneContact& setPointDisplayRadius(Real radius) {
        return setDefault(&P::drawnRadius, radius);
    }
    const Transform& getDefaultPlaneFrame() const { return defaults().plane; }
    const Vec3& getDefaultFollowerPoint() const { return defaults().point; }
    Real getPlaneDisplayHalfWidth() const { return defaults().drawnHalfWidth; }
    Real getPointDisplayRadius() const { return defaults().drawnRadius; }
    const Transform& getPlaneFrame(const State& s) const { return in(s).plane; }
    const Vec3& getFollowerPoint(const State& s) const { return in(s).point; }
    Vec3 getForceOnFollowerPoint(const State& s) const { return -getMultipliers(s); }
};

/// A sphere on the x-y plane of a frame.
class Constraint::SphereOnPlaneContact
    : public carom::detail::ContactConstraintWith<SphereOnPlaneContact,
                                                  carom::detail::SphereOnPlaneParameters> {
    using P = carom::detail::SphereOnPlaneParameters;

public:
    SphereOnPlaneContact() = default;
    SphereOnPlaneContact(MobilizedBody& planeBody, const Transform& plane,
                         MobilizedBody& sphereBody, const Vec3& center, Real radius,
                         bool enforceRolling);

    const MobilizedBody& getPlaneMobilizedBody() const { return body(0); }
    const MobilizedBody& getSphereMobilizedBody() const { return body(1); }
    SphereOnPlaneContact& setDefaultPlaneFrame(const Transform& plane) {
        return setDefault(&P::plane, plane);
    }
    SphereOnPlaneContact& setDefaultSphereCenter(const Vec3& center) {
        return setDefault(&P::center, center);
    }
    SphereOnPlaneContact& setDefaultSphereRadius(Real radius) {
        return setDefault(&P::radius, radius);
    }
    SphereOnPlaneContact& setPlaneDisplayHalfWidth(Real size) {
        return setDefault(&P::drawnHalfWidth, size);
    }
    const Transform& getDefaultPlaneFrame() const { return defaults().plane; }
    const Vec3& getDefaultSphereCenter() const { return defaults().center; }
    Real getDefaultSphereRadius() const { return defaults().radius; }
    Real getPlaneDisplayHalfWidth() const { return defaults().drawnHalfWidth; }
    const SphereOnPlaneContact& setPlaneFrame(State& s, const Transform& plane) const {
        return set(s, &P::plane, plane);
    }
    const SphereOnPlaneContact& setSphereCenter(State& s, const Vec3& center) const {
        return set(s, &P::center, center);
    }
    const SphereOnPlaneContact& setSphereRadius(State& s, Real radius) const {
        return set(s, &P::radius, radius);
    }
    const Transform& getPlaneFrame(const State& s) const { return in(s).plane; }
    const Vec3& getSphereCenter(const State& s) const { return in(s).center; }
    Real getSphereRadius(const State& s) const { return in(s).radius; }

    Vec3 findForceOnSphereInG(const State& s) const;
    Vec3 findContactPointInG(const State& s) const;
    Real findSeparation(const State& s) const;
};

/// Two spheres that touch on the outside.
class Constraint::SphereOnSphereContact
    : public carom::detail::ContactConstraintWith<SphereOnSphereContact,
                                                  carom::detail::SphereOnSphereParameters> {
    using P = carom::detail::SphereOnSphereParameters;

public:
    SphereOnSphereContact() = default;
    SphereOnSphereContact(MobilizedBody& F, const Vec3& centerOnF, Real radiusOnF, MobilizedBody& B,
                          const Vec3& centerOnB, Real radiusOnB, bool enforceRolling);

    const MobilizedBody& getMobilizedBodyF() const { return body(0); }
    const MobilizedBody& getMobilizedBodyB() const { return body(1); }
    SphereOnSphereContact& setDefaultCenterOnF(const Vec3& center) {
        return setDefault(&P::centerF, center);
    }
    SphereOnSphereContact& setDefaultCenterOnB(const Vec3& center) {
        return setDefault(&P::centerB, center);
    }
    SphereOnSphereContact& setDefaultRadiusOnF(Real radius) {
        return setDefault(&P::radiusF, radius);
    }
    SphereOnSphereContact& setDefaultRadiusOnB(Real radius) {
        return setDefault(&P::radiusB, radius);
    }
    const Vec3& getDefaultCenterOnF() const { return defaults().centerF; }
    const Vec3& getDefaultCenterOnB() const { return defaults().centerB; }
    Real getDefaultRadiusOnF() const { return defaults().radiusF; }
    Real getDefaultRadiusOnB() const { return defaults().radiusB; }
    const SphereOnSphereContact& setCenterOnF(State& s, const Vec3& center) const {
        return set(s, &P::centerF, center);
    }
    const SphereOnSphereContact& setCenterOnB(State& s, const Vec3& center) const {
        return set(s, &P::centerB, center);
    }
    const SphereOnSphereContact& setRadiusOnF(State& s, Real radius) const {
        return set(s, &P::radiusF, radius);
    }
    const SphereOnSphereContact& setRadiusOnB(State& s, Real radius) const {
        return set(s, &P::radiusB, radius);
    }
    const Vec3& getCenterOnF(const State& s) const { return in(s).centerF; }
    const Vec3& getCenterOnB(const State& s) const { return in(s).centerB; }
    Real getRadiusOnF(const State& s) const { return in(s).radiusF; }
    Real getRadiusOnB(const State& s) const { return in(s).radiusB; }

    Vec3 findForceOnSphereBInG(const State& s) const;
    Transform findContactFrameInG(const State& s) const;
    Real findSeparation(const State& s) const;
};

/// Two lines that cross. Each runs along x of its edge frame, whose z points out of the body. The
/// contact frame's x is along the first. The half-lengths matter only to a display.
class Constraint::LineOnLineContact
    : public carom::detail::ContactConstraintWith<LineOnLineContact,
                                                  carom::detail::LineOnLineParameters> {
    using P = carom::detail::LineOnLineParameters;

public:
    LineOnLineContact() = default;
    LineOnLineContact(MobilizedBody& F, const Transform& edgeOnF, Real halfLengthF,
                      MobilizedBody& B, const Transform& edgeOnB, Real halfLengthB,
                      bool enforceRolling);

    const MobilizedBody& getMobilizedBodyF() const { return body(0); }
    const MobilizedBody& getMobilizedBodyB() const { return body(1); }
    LineOnLineContact& setDefaultEdgeFrameF(const Transform& edge) {
        return setDefault(&P::edgeF, edge);
    }
    LineOnLineContact& setDefaultEdgeFrameB(const Transform& edge) {
        return setDefault(&P::edgeB, edge);
    }
    LineOnLineContact& setDefaultHalfLengthF(Real size) {
        return setDefault(&P::halfLengthF, size);
    }
    LineOnLineContact& setDefaultHalfLengthB(Real size) {
        return setDefault(&P::halfLengthB, size);
    }
    const Transform& getDefaultEdgeFrameF() const { return defaults().edgeF; }
    const Transform& getDefaultEdgeFrameB() const { return defaults().edgeB; }
    Real getDefaultHalfLengthF() const { return defaults().halfLengthF; }
    Real getDefaultHalfLengthB() const { return defaults().halfLengthB; }
    const LineOnLineContact& setEdgeFrameF(State& s, const Transform& edge) const {
        return set(s, &P::edgeF, edge);
    }
    const LineOnLineContact& setEdgeFrameB(State& s, const Transform& edge) const {
        return set(s, &P::edgeB, edge);
    }
    const LineOnLineContact& setHalfLengthF(State& s, Real size) const {
        return set(s, &P::halfLengthF, size);
    }
    const LineOnLineContact& setHalfLengthB(State& s, Real size) const {
        return set(s, &P::halfLengthB, size);
    }
    const Transform& getEdgeFrameF(const State& s) const { return in(s).edgeF; }
    const Transform& getEdgeFrameB(const State& s) const { return in(s).edgeB; }
    Real getHalfLengthF(const State& s) const { return in(s).halfLengthF; }
    Real getHalfLengthB(const State& s) const { return in(s).halfLengthB; }

    Vec3 findForceOnBodyBInG(const State& s) const;
    Transform findContactFrameInG(const State& s) const;
    void findClosestPointsInG(const State& s, Vec3& onF, Vec3& onB, bool& linesAreParallel) const;
    Real findSeparation(const State& s) const;
};

} // namespace SimTK::inline carom_abi
