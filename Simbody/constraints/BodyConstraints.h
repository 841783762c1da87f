// Constraints that join bodies. Points and directions are given in the frames of their bodies.
#pragma once

#include "Simbody/constraints/Constraint.h"

namespace carom::detail {

// The sizes whose names begin with `drawn` matter only to a display.

struct RodParameters {
    static constexpr Stage::Level Invalidates = Stage::Position;
    Vec3 point1, point2;
    Real length;

    void transfer(Archive& archive) { archive(point1, point2, length); }
};
struct BallParameters {
    static constexpr Stage::Level Invalidates = Stage::Instance;
    Vec3 point1, point2;
    Real drawnRadius = 0.1;

    void transfer(Archive& archive) { archive(point1, point2); }
};
struct WeldParameters {
    static constexpr Stage::Level Invalidates = Stage::Topology;
    Transform frame1, frame2;
    Real drawnLength = 1;
};
struct PointInPlaneParameters {
    static constexpr Stage::Level Invalidates = Stage::Topology;
    UnitVec3 normal;
    Real height;
    Vec3 follower;
    Real drawnHalfWidth = 1, drawnRadius = 0.05;
};
struct PointOnLineParameters {
    static constexpr Stage::Level Invalidates = Stage::Topology;
    UnitVec3 direction;
    Vec3 point, follower;
    Real drawnHalfLength = 1, drawnRadius = 0.05;
};
struct AngleParameters {
    static constexpr Stage::Level Invalidates = Stage::Topology;
    UnitVec3 base, follower;
    Real angle;
    Real drawnLength = 1, drawnWidth = 1;
};
struct OrientationParameters {
    static constexpr Stage::Level Invalidates = Stage::Topology;
    Rotation base, follower;
};
struct NoSlipParameters {
    static constexpr Stage::Level Invalidates = Stage::Instance;
    Vec3 point;
    UnitVec3 direction;
    Real drawnLength = 1, drawnRadius = 0.05;

    void transfer(Archive& archive) { archive(point, direction); }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// Keeps two points a distance apart. The error is in metres, and the multiplier is the tension.
class Constraint::Rod : public carom::detail::ConstraintWith<Rod, carom::detail::RodParameters> {
    using P = carom::detail::RodParameters;

public:
    Rod() = default;
    Rod(MobilizedBody& body1, const Vec3& point1, MobilizedBody& body2, const Vec3& point2,
        Real length);
    Rod(MobilizedBody& body1, MobilizedBody& body2, Real length)
        : Rod(body1, Vec3(0), body2, Vec3(0), length) {}

    const MobilizedBody& getMobilizedBody1() const { return body(0); }
    const MobilizedBody& getMobilizedBody2() const { return body(1); }
    MobilizedBodyIndex getBody1MobilizedBodyIndex() const { return body(0); }
    MobilizedBodyIndex getBody2MobilizedBodyIndex() const { return body(1); }
    Rod& setDefaultPointOnBody1(const Vec3& point) { return setDefault(&P::point1, point); }
    Rod& setDefaultPointOnBody2(const Vec3& point) { return setDefault(&P::point2, point); }
    Rod& setDefaultRodLength(Real length) { return setDefault(&P::length, length); }
    const Vec3& getDefaultPointOnBody1() const { return defaults().point1; }
    const Vec3& getDefaultPointOnBody2() const { return defaults().point2; }
    Real getDefaultRodLength() const { return defaults().length; }
    const Rod& setPointOnBody1(State& s, const Vec3& point) const {
        return set(s, &P::point1, point);
    }
    const Rod& setPointOnBody2(State& s, const Vec3& point) const {
        return set(s, &P::point2, point);
    }
    const Rod& setRodLength(State& s, Real length) const { return set(s, &P::length, length); }
    const Vec3& getPointOnBody1(const State& s) const { return in(s).point1; }
    const Vec3& getPointOnBody2(const State& s) const { return in(s).point2; }
    Real getRodLength(const State& s) const { return in(s).length; }

    Real getPositionError(const State& s) const { return positionErrors(s)[0]; }
    Real getVelocityError(const State& s) const { return velocityErrors(s)[0]; }
    Real getAccelerationError(const State& s) const { return accelerationErrors(s)[0]; }
    Real getMultiplier(const State& s) const { return multipliers(s)[0]; }
    Real getRodTension(const State& s) const { return getMultiplier(s); }
    // These two work even while it is disabled.
    UnitVec3 findRodOrientationInG(const State& s) const;
    Real findLengthViolation(const State& s) const;
};

/// Makes two points coincide. The errors are point 2 less point 1.
class Constraint::Ball : public carom::detail::ConstraintWith<Ball, carom::detail::BallParameters> {
    using P = carom::detail::BallParameters;

public:
    Ball() = default;
    Ball(MobilizedBody& body1, const Vec3& point1, MobilizedBody& body2, const Vec3& point2);
    Ball(MobilizedBody& body1, MobilizedBody& body2) : Ball(body1, Vec3(0), body2, Vec3(0)) {}

    MobilizedBodyIndex getBody1MobilizedBodyIndex() const { return body(0); }
    MobilizedBodyIndex getBody2MobilizedBodyIndex() const { return body(1); }
    Ball& setDefaultPointOnBody1(const Vec3& point) { return setDefault(&P::point1, point); }
    Ball& setDefaultPointOnBody2(const Vec3& point) { return setDefault(&P::point2, point); }
    Ball& setDefaultRadius(Real radius) { return setDefault(&P::drawnRadius, radius); }
    const Vec3& getDefaultPointOnBody1() const { return defaults().point1; }
    const Vec3& getDefaultPointOnBody2() const { return defaults().point2; }
    Real getDefaultRadius() const { return defaults().drawnRadius; }
    void setPointOnBody1(State& s, const Vec3& point) const { set(s, &P::point1, point); }
    void setPointOnBody2(State& s, const Vec3& point) const { set(s, &P::point2, point); }
    const Vec3& getPointOnBody1(const State& s) const { return in(s).point1; }
    const Vec3& getPointOnBody2(const State& s) const { return in(s).point2; }

    Vec3 getPositionErrors(const State& s) const { return Vec3::getAs(&positionErrors(s)[0]); }
    Vec3 getVelocityErrors(const State& s) const { return Vec3::getAs(&velocityErrors(s)[0]); }
    Vec3 getAccelerationErrors(const State& s) const {
        return Vec3::getAs(&accelerationErrors(s)[0]);
    }
    Vec3 getMultipliers(const State& s) const { return Vec3::getAs(&multipliers(s)[0]); }
    // Each in the frame of its body, and with the sign of a multiplier.
    Vec3 getBallReactionForceOnBody1(const State& s) const;
    Vec3 getBallReactionForceOnBody2(const State& s) const;
};

/// Makes two frames coincide. The errors are those of ConstantOrientation, then those of Ball.
class Constraint::Weld : public carom::detail::ConstraintWith<Weld, carom::detail::WeldParameters> {
    using P = carom::detail::WeldParameters;

public:
    Weld() = default;
    Weld(MobilizedBody& body1, const Transform& frame1, MobilizedBody& body2,
         const Transform& frame2);
    Weld(MobilizedBody& body1, MobilizedBody& body2)
        : Weld(body1, Transform(), body2, Transform()) {}

    MobilizedBodyIndex getBody1MobilizedBodyIndex() const { return body(0); }
    MobilizedBodyIndex getBody2MobilizedBodyIndex() const { return body(1); }
    Weld& setDefaultFrameOnBody1(const Transform& frame) { return setDefault(&P::frame1, frame); }
    Weld& setDefaultFrameOnBody2(const Transform& frame) { return setDefault(&P::frame2, frame); }
    Weld& setAxisDisplayLength(Real length) { return setDefault(&P::drawnLength, length); }
    const Transform& getDefaultFrameOnBody1() const { return defaults().frame1; }
    const Transform& getDefaultFrameOnBody2() const { return defaults().frame2; }
    Real getAxisDisplayLength() const { return defaults().drawnLength; }
    const Transform& getFrameOnBody1(const State& s) const { return in(s).frame1; }
    const Transform& getFrameOnBody2(const State& s) const { return in(s).frame2; }

    Vec6 getPositionErrors(const State& s) const { return positionErrors(s); }
    Vec6 getVelocityErrors(const State& s) const { return velocityErrors(s); }
    Vec6 getAccelerationErrors(const State& s) const { return accelerationErrors(s); }
    Vec6 getMultipliers(const State& s) const { return multipliers(s); }
    // Each at the weld, in the axes of its body, and with the sign of a multiplier.
    SpatialVec getWeldReactionOnBody1(const State& s) const;
    SpatialVec getWeldReactionOnBody2(const State& s) const;
};

/// Keeps a point of the follower in a plane of the first body. The error is its height above that.
class Constraint::PointInPlane
    : public carom::detail::ConstraintWith<PointInPlane, carom::detail::PointInPlaneParameters> {
    using P = carom::detail::PointInPlaneParameters;

public:
    PointInPlane() = default;
    PointInPlane(MobilizedBody& planeBody, const UnitVec3& normal, Real height,
                 MobilizedBody& follower, const Vec3& point);

    MobilizedBodyIndex getPlaneMobilizedBodyIndex() const { return body(0); }
    MobilizedBodyIndex getFollowerMobilizedBodyIndex() const { return body(1); }
    PointInPlane& setDefaultPlaneNormal(const UnitVec3& normal) {
        return setDefault(&P::normal, normal);
    }
    PointInPlane& setDefaultPlaneHeight(Real height) { return setDefault(&P::height, height); }
    PointInPlane& setDefaultFollowerPoint(const Vec3& point) {
        return setDefault(&P::follower, point);
    }
    PointInPlane& setPlaneDisplayHalfWidth(Real size) {
        return setDefault(&P::drawnHalfWidth, size);
    }
    PointInPlane& setPointDisplayRadius(Real radius) { return setDefault(&P::drawnRadius, radius); }
    const UnitVec3& getDefaultPlaneNormal() const { return defaults().normal; }
    Real getDefaultPlaneHeight() const { return defaults().height; }
    const Vec3& getDefaultFollowerPoint() const { return defaults().follower; }
    Real getPlaneDisplayHalfWidth() const { return defaults().drawnHalfWidth; }
    Real getPointDisplayRadius() const { return defaults().drawnRadius; }
    const UnitVec3& getPlaneNormal(const State& s) const { return in(s).normal; }
    Real getPlaneHeight(const State& s) const { return in(s).height; }
    const Vec3& getFollowerPoint(const State& s) const { return in(s).follower; }

    Real getPositionError(const State& s) const { return positionErrors(s)[0]; }
    Real getVelocityError(const State& s) const { return velocityErrors(s)[0]; }
    Real getAccelerationError(const State& s) const { return accelerationErrors(s)[0]; }
    Real getMultiplier(const State& s) const { return multipliers(s)[0]; }
    /// Along the normal.
    Real getForceOnFollowerPoint(const State& s) const { return -getMultiplier(s); }
};

/// Keeps a point of the follower on a line of the first body. The errors are its offsets along
/// x = direction.perp() and y = direction % x.
class Constraint::PointOnLine
    : public carom::detail::ConstraintWith<PointOnLine, carom::detail::PointOnLineParameters> {
    using P = carom::detail::PointOnLineParameters;

public:
    PointOnLine() = default;
    PointOnLine(MobilizedBody& lineBody, const UnitVec3& direction, const Vec3& pointOnLine,
                MobilizedBody& follower, const Vec3& point);

    MobilizedBodyIndex getLineMobilizedBodyIndex() const { return body(0); }
    MobilizedBodyIndex getFollowerMobilizedBodyIndex() const { return body(1); }
    PointOnLine& setDefaultLineDirection(const UnitVec3& direction) {
        return setDefault(&P::direction, direction);
    }
    PointOnLine& setDefaultPointOnLine(const Vec3& point) { return setDefault(&P::point, point); }
    PointOnLine& setDefaultFollowerPoint(const Vec3& point) {
        return setDefault(&P::follower, point);
    }
    PointOnLine& setLineDisplayHalfLength(Real size) {
        return setDefault(&P::drawnHalfLength, size);
    }
    PointOnLine& setPointDisplayRadius(Real radius) { return setDefault(&P::drawnRadius, radius); }
    const UnitVec3& getDefaultLineDirection() const { return defaults().direction; }
    const Vec3& getDefaultPointOnLine() const { return defaults().point; }
    const Vec3& getDefaultFollowerPoint() const { return defaults().follower; }
    Real getLineDisplayHalfLength() const { return defaults().drawnHalfLength; }
    Real getPointDisplayRadius() const { return defaults().drawnRadius; }
    const UnitVec3& getLineDirection(const State& s) const { return in(s).direction; }
    const Vec3& getPointOnLine(const State& s) const { return in(s).point; }
    const Vec3& getFollowerPoint(const State& s) const { return in(s).follower; }

    Vec2 getPositionErrors(const State& s) const { return Vec2::getAs(&positionErrors(s)[0]); }
    Vec2 getVelocityErrors(const State& s) const { return Vec2::getAs(&velocityErrors(s)[0]); }
    Vec2 getAccelerationErrors(const State& s) const {
        return Vec2::getAs(&accelerationErrors(s)[0]);
    }
    Vec2 getMultipliers(const State& s) const { return Vec2::getAs(&multipliers(s)[0]); }
};

/// Keeps the angle between two axes, which must not be near 0 or Pi. The error is that of its
/// cosine.
class Constraint::ConstantAngle
    : public carom::detail::ConstraintWith<ConstantAngle, carom::detail::AngleParameters> {
    using P = carom::detail::AngleParameters;

public:
    ConstantAngle() = default;
    ConstantAngle(MobilizedBody& base, const UnitVec3& baseAxis, MobilizedBody& follower,
                  const UnitVec3& followerAxis, Real angle = Pi / 2);

    MobilizedBodyIndex getBaseMobilizedBodyIndex() const { return body(0); }
    MobilizedBodyIndex getFollowerMobilizedBodyIndex() const { return body(1); }
    ConstantAngle& setDefaultBaseAxis(const UnitVec3& axis) { return setDefault(&P::base, axis); }
    ConstantAngle& setDefaultFollowerAxis(const UnitVec3& axis) {
        return setDefault(&P::follower, axis);
    }
    ConstantAngle& setDefaultAngle(Real angle) { return setDefault(&P::angle, angle); }
    ConstantAngle& setAxisDisplayLength(Real length) { return setDefault(&P::drawnLength, length); }
    ConstantAngle& setAxisDisplayWidth(Real width) { return setDefault(&P::drawnWidth, width); }
    const UnitVec3& getDefaultBaseAxis() const { return defaults().base; }
    const UnitVec3& getDefaultFollowerAxis() const { return defaults().follower; }
    Real getDefaultAngle() const { return defaults().angle; }
    Real getAxisDisplayLength() const { return defaults().drawnLength; }
    Real getAxisDisplayWidth() const { return defaults().drawnWidth; }
    const UnitVec3& getBaseAxis(const State& s) const { return in(s).base; }
    const UnitVec3& getFollowerAxis(const State& s) const { return in(s).follower; }
    Real getAngle(const State& s) const { return in(s).angle; }

    Real getPositionError(const State& s) const { return positionErrors(s)[0]; }
    Real getVelocityError(const State& s) const { return velocityErrors(s)[0]; }
    Real getAccelerationError(const State& s) const { return accelerationErrors(s)[0]; }
    Real getMultiplier(const State& s) const { return multipliers(s)[0]; }
};

/// Keeps two frames parallel. The errors are x2.y1, y2.z1 and z2.x1, so it must start near the
/// answer.
class Constraint::ConstantOrientation
    : public carom::detail::ConstraintWith<ConstantOrientation,
                                           carom::detail::OrientationParameters> {
    using P = carom::detail::OrientationParameters;

public:
    ConstantOrientation() = default;
    ConstantOrientation(MobilizedBody& base, const Rotation& baseFrame, MobilizedBody& follower,
                        const Rotation& followerFrame);

    MobilizedBodyIndex getBaseMobilizedBodyIndex() const { return body(0); }
    MobilizedBodyIndex getFollowerMobilizedBodyIndex() const { return body(1); }
    ConstantOrientation& setDefaultBaseRotation(const Rotation& R) {
        return setDefault(&P::base, R);
    }
    ConstantOrientation& setDefaultFollowerRotation(const Rotation& R) {
        return setDefault(&P::follower, R);
    }
    const Rotation& getDefaultBaseRotation() const { return defaults().base; }
    const Rotation& getDefaultFollowerRotation() const { return defaults().follower; }
    const Rotation& getBaseRotation(const State& s) const { return in(s).base; }
    const Rotation& getFollowerRotation(const State& s) const { return in(s).follower; }

    Vec3 getPositionErrors(const State& s) const { return Vec3::getAs(&positionErrors(s)[0]); }
    Vec3 getVelocityErrors(const State& s) const { return Vec3::getAs(&velocityErrors(s)[0]); }
    Vec3 getAccelerationErrors(const State& s) const {
        return Vec3::getAs(&accelerationErrors(s)[0]);
    }
    Vec3 getMultipliers(const State& s) const { return Vec3::getAs(&multipliers(s)[0]); }
};

/// Makes two bodies move alike at a point and in a direction that are fixed on a third, as gears do
/// in their case. The error is the velocity of body 1 less that of body 0.
class Constraint::NoSlip1D
    : public carom::detail::ConstraintWith<NoSlip1D, carom::detail::NoSlipParameters> {
    using P = carom::detail::NoSlipParameters;

public:
    NoSlip1D() = default;
    NoSlip1D(MobilizedBody& caseBody, const Vec3& point, const UnitVec3& direction,
             MobilizedBody& moving0, MobilizedBody& moving1);

    MobilizedBodyIndex getCaseMobilizedBodyIndex() const { return body(0); }
    MobilizedBodyIndex getMovingBodyMobilizedBodyIndex(int which) const;
    NoSlip1D& setDefaultContactPoint(const Vec3& point) { return setDefault(&P::point, point); }
    NoSlip1D& setDefaultDirection(const UnitVec3& direction) {
        return setDefault(&P::direction, direction);
    }
    NoSlip1D& setDirectionDisplayLength(Real length) { return setDefault(&P::drawnLength, length); }
    NoSlip1D& setPointDisplayRadius(Real radius) { return setDefault(&P::drawnRadius, radius); }
    const Vec3& getDefaultContactPoint() const { return defaults().point; }
    const UnitVec3& getDefaultDirection() const { return defaults().direction; }
    Real getDirectionDisplayLength() const { return defaults().drawnLength; }
    Real getPointDisplayRadius() const { return defaults().drawnRadius; }
    void setContactPoint(State& s, const Vec3& point) const { set(s, &P::point, point); }
    void setDirection(State& s, const UnitVec3& direction) const {
        set(s, &P::direction, direction);
    }
    const Vec3& getContactPoint(const State& s) const { return in(s).point; }
    const UnitVec3& getDirection(const State& s) const { return in(s).direction; }

    Real getVelocityError(const State& s) const { return velocityErrors(s)[0]; }
    Real getAccelerationError(const State& s) const { return accelerationErrors(s)[0]; }
    Real getMultiplier(const State& s) const { return multipliers(s)[0]; }
    /// On moving body 1, along the direction.
    Real getForceAtContactPoint(const State& s) const { return -getMultiplier(s); }
};

} // namespace SimTK::inline carom_abi
