#include "Simbody/constraints/BodyConstraints.h"

#include "Simbody/constraints/detail/PairConstraint.h"

namespace carom::detail {

namespace {

Meeting meetAlongRod(const RodParameters& rod, const MovingBody& F, const MovingBody& B) {
    const Moving end = B.point(rod.point2), span = end - F.point(rod.point1);
    return {
        end, {span.directionOr(F.vector(Vec3(0, 0, 1)))}, Vec2(span.value.norm() - rod.length, 0)};
}

class RodElement final : public SlipConstraint<RodParameters, meetAlongRod> {
public:
    RodElement(const MobilizedBody& F, const MobilizedBody& B) : SlipConstraint("Rod", {1}, F, B) {}
    void draw(const State& state, Array_<DecorativeGeometry>& geometry) const override {
        geometry.push_back(
            DecorativeLine(given(0).findStationLocationInGround(state, get(state).point1),
                           given(1).findStationLocationInGround(state, get(state).point2)));
    }
    void check(const RodParameters& rod) const override {
        requireFinite("first point", rod.point1);
        requireFinite("second point", rod.point2);
        if (!(rod.length > 0 && rod.length < Infinity))
            failArgument("The length of {} is {}. Give a finite positive length, or use a Ball "
                         "constraint for none.",
                         describe(), Shown{rod.length});
    }
};

Meeting meetInPlane(const PointInPlaneParameters& plane, const MovingBody& F, const MovingBody& B) {
    const Moving point = B.point(plane.follower), normal = F.vector(plane.normal);
    return {point, {normal}, Vec2(dot(point.value - F.X.p(), normal.value) - plane.height, 0)};
}

class PointInPlaneElement final : public SlipConstraint<PointInPlaneParameters, meetInPlane> {
public:
    PointInPlaneElement(const MobilizedBody& F, const MobilizedBody& B)
        : SlipConstraint("PointInPlane", {1}, F, B) {}
    void check(const PointInPlaneParameters& plane) const override {
        requireFinite("normal", plane.normal);
        requireFinite("height", plane.height);
        requireFinite("point", plane.follower);
    }
};

Meeting meetOnLine(const PointOnLineParameters& line, const MovingBody& F, const MovingBody& B) {
    const Vec3 across = line.direction.perp();
    const Moving point = B.point(line.follower), x = F.vector(across),
                 y = F.vector(line.direction % across);
    const Vec3 offset = point.value - F.X * line.point;
    return {point, {x, y}, Vec2(dot(offset, x.value), dot(offset, y.value))};
}

class PointOnLineElement final : public SlipConstraint<PointOnLineParameters, meetOnLine> {
public:
    PointOnLineElement(const MobilizedBody& F, const MobilizedBody& B)
        : SlipConstraint("PointOnLine", {2}, F, B) {}
    void check(const PointOnLineParameters& line) const override {
        requireFinite("direction", line.direction);
        requireFinite("point on the line", line.point);
        requireFinite("follower's point", line.follower);
    }
};

/// The equations from which the joint-like constraints are put together.
template <class Parameters> class JointConstraint : public PairConstraint<Parameters> {
protected:
    using PairConstraint<Parameters>::PairConstraint;

    // Both bodies take the force at B's point, so that the two forces balance even off the
    // constraint.
    CAROM_INLINE void joinPoints(const ConstrainedMotion& motion, const Vec3& onF, const Vec3& onB,
                                 int first, Real* errors, ConstraintRows& rows) const {
        const auto [F, B] = this->atRest(motion);
        const Vec3 point = B.X * onB;
        Vec3::updAs(errors + first) = point - F.X * onF;
        CAROM_FOR_UNROLLED(i, 3)
            this->setSlipRow(motion, rows, first + i, point, Vec3(i == 0, i == 1, i == 2));
    }
    CAROM_INLINE void addPointsBias(const ConstrainedMotion& motion, const Vec3& onB,
                                    Real* errors) const {
        const auto [F, B] = this->inMotion(motion);
        const Moving arm = B.vector(onB);
        Vec3::updAs(errors) +=
            B.V[0] % arm.rate - F.V[0] % (F.V[0] % (B.X.p() + arm.value - F.X.p()));
    }

    /// Returns the cosine of the angle between the axes.
    Real joinAxes(const ConstrainedMotion& motion, const Vec3& onF, const Vec3& onB, int row,
                  ConstraintRows& rows) const {
        const auto [F, B] = this->atRest(motion);
        const Vec3 f = F.X.R() * onF, b = B.X.R() * onB;
        this->setTurnRow(rows, row, b % f);
        return dot(f, b);
    }
    Real calcAxesBias(const ConstrainedMotion& motion, const Vec3& onF, const Vec3& onB) const {
        const auto [F, B] = this->inMotion(motion);
        return dot(B.V[0] - F.V[0], (B.vector(onB) % F.vector(onF)).rate);
    }

    void joinFrames(const ConstrainedMotion& motion, const Rotation& onF, const Rotation& onB,
                    Real* errors, ConstraintRows& rows) const {
        for (int i = 0; i < 3; ++i)
            errors[i] = joinAxes(motion, onF.col((i + 1) % 3), onB.col(i), i, rows);
    }
    void addFramesBias(const ConstrainedMotion& motion, const Rotation& onF, const Rotation& onB,
                       Real* errors) const {
        for (int i = 0; i < 3; ++i)
            errors[i] += calcAxesBias(motion, onF.col((i + 1) % 3), onB.col(i));
    }
};

class BallElement final : public JointConstraint<BallParameters> {
public:
    BallElement(const MobilizedBody& F, const MobilizedBody& B)
        : JointConstraint("Ball", {3}, F, B) {}
    void check(const BallParameters& ball) const override {
        requireFinite("first point", ball.point1);
        requireFinite("second point", ball.point2);
    }
    void calcPosition(const ConstrainedMotion& motion, Real* errors,
                      ConstraintRows& rows) const override {
        const BallParameters& ball = get(motion.state);
        joinPoints(motion, ball.point1, ball.point2, 0, errors, rows);
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const override {
        addPointsBias(motion, get(motion.state).point2, errors);
    }
};

class WeldElement final : public JointConstraint<WeldParameters> {
public:
    WeldElement(const MobilizedBody& F, const MobilizedBody& B)
        : JointConstraint("Weld", {6}, F, B) {}
    void check(const WeldParameters& weld) const override {
        requireFinite("first frame", weld.frame1);
        requireFinite("second frame", weld.frame2);
    }
    void calcPosition(const ConstrainedMotion& motion, Real* errors,
                      ConstraintRows& rows) const override {
        joinFrames(motion, defaults.frame1.R(), defaults.frame2.R(), errors, rows);
        joinPoints(motion, defaults.frame1.p(), defaults.frame2.p(), 3, errors, rows);
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const override {
        addFramesBias(motion, defaults.frame1.R(), defaults.frame2.R(), errors);
        addPointsBias(motion, defaults.frame2.p(), errors + 3);
    }
};

class AngleElement final : public JointConstraint<AngleParameters> {
public:
    AngleElement(const MobilizedBody& F, const MobilizedBody& B)
        : JointConstraint("ConstantAngle", {1}, F, B) {}
    void check(const AngleParameters& axes) const override {
        requireFinite("base axis", axes.base);
        requireFinite("follower's axis", axes.follower);
        requireFinite("angle", axes.angle);
    }
    void calcPosition(const ConstrainedMotion& motion, Real* errors,
                      ConstraintRows& rows) const override {
        errors[0] =
            joinAxes(motion, defaults.base, defaults.follower, 0, rows) - std::cos(defaults.angle);
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const override {
        errors[0] += calcAxesBias(motion, defaults.base, defaults.follower);
    }
};

class OrientationElement final : public JointConstraint<OrientationParameters> {
public:
    OrientationElement(const MobilizedBody& F, const MobilizedBody& B)
        : JointConstraint("ConstantOrientation", {3}, F, B) {}
    void check(const OrientationParameters& frames) const override {
        requireFinite("base rotation", frames.base);
        requireFinite("follower's rotation", frames.follower);
    }
    void calcPosition(const ConstrainedMotion& motion, Real* errors,
                      ConstraintRows& rows) const override {
        joinFrames(motion, defaults.base, defaults.follower, errors, rows);
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const override {
        addFramesBias(motion, defaults.base, defaults.follower, errors);
    }
};

class NoSlipElement final : public PairConstraint<NoSlipParameters> {
    static constexpr int Case = 0; // The first constrained body.

public:
    NoSlipElement(const MobilizedBody& caseBody, const MobilizedBody& F, const MobilizedBody& B)
        : PairConstraint("NoSlip1D", {0, 1}, F, B, &caseBody) {}
    void check(const NoSlipParameters& mesh) const override {
        requireFinite("point", mesh.point);
        requireFinite("direction", mesh.direction);
    }
    void calcPosition(const ConstrainedMotion& motion, Real*, ConstraintRows& rows) const override {
        const NoSlipParameters& mesh = get(motion.state);
        const Transform& X_AC = motion.X_AB[Case];
        setSlipRow(motion, rows, 0, X_AC * mesh.point, X_AC.R() * mesh.direction);
    }
    void completeAccelerationErrors(const ConstrainedMotion& motion, Real* errors) const override {
        const NoSlipParameters& mesh = get(motion.state);
        const MovingBody C{motion.X_AB[Case], motion.V_AB[Case]};
        const auto [F, B] = inMotion(motion);
        errors[0] += calcSlipBias(F, B, C.point(mesh.point), C.vector(mesh.direction));
    }
};

/// The force on one of a weld's bodies, at its frame there, in that body's axes.
SpatialVec findWeldReaction(const Constraint& weld, const State& state, const MobilizedBody& body,
                            const Transform& frame, bool isFirst) {
    const Vector_<SpatialVec> forces = weld.getConstrainedBodyForcesAsVector(state);
    return shiftForceBy(~body.getBodyRotation(state) * forces[isFirst ? 0 : forces.size() - 1],
                        frame.p());
}

} // namespace

template class ConstraintWith<Constraint::Rod, RodParameters>;
template class ConstraintWith<Constraint::Ball, BallParameters>;
template class ConstraintWith<Constraint::Weld, WeldParameters>;
template class ConstraintWith<Constraint::PointInPlane, PointInPlaneParameters>;
template class ConstraintWith<Constraint::PointOnLine, PointOnLineParameters>;
template class ConstraintWith<Constraint::ConstantAngle, AngleParameters>;
template class ConstraintWith<Constraint::ConstantOrientation, OrientationParameters>;
template class ConstraintWith<Constraint::NoSlip1D, NoSlipParameters>;

} // namespace carom::detail

namespace SimTK::inline carom_abi {

namespace detail = carom::detail;

Constraint::Rod::Rod(MobilizedBody& body1, const Vec3& point1, MobilizedBody& body2,
                     const Vec3& point2, Real length)
    : ConstraintWith(
          detail::makeConstraint<detail::RodElement>(P{point1, point2, length}, body1, body2)) {}

UnitVec3 Constraint::Rod::findRodOrientationInG(const State& s) const {
    return UnitVec3(detail::RodElement::meetInGround(*this, s).directions[0].value);
}
Real Constraint::Rod::findLengthViolation(const State& s) const {
    return detail::RodElement::meetInGround(*this, s).gaps[0];
}

Constraint::Ball::Ball(MobilizedBody& body1, const Vec3& point1, MobilizedBody& body2,
                       const Vec3& point2)
    : ConstraintWith(detail::makeConstraint<detail::BallElement>(P{point1, point2}, body1, body2)) {
}

Vec3 Constraint::Ball::getBallReactionForceOnBody1(const State& s) const {
    return getAncestorMobilizedBody().expressVectorInAnotherBodyFrame(s, -getMultipliers(s),
                                                                      body(0));
}
Vec3 Constraint::Ball::getBallReactionForceOnBody2(const State& s) const {
    return getAncestorMobilizedBody().expressVectorInAnotherBodyFrame(s, getMultipliers(s),
                                                                      body(1));
}

Constraint::Weld::Weld(MobilizedBody& body1, const Transform& frame1, MobilizedBody& body2,
                       const Transform& frame2)
    : ConstraintWith(detail::makeConstraint<detail::WeldElement>(P{frame1, frame2}, body1, body2)) {
}

SpatialVec Constraint::Weld::getWeldReactionOnBody1(const State& s) const {
    return detail::findWeldReaction(*this, s, body(0), in(s).frame1, true);
}
SpatialVec Constraint::Weld::getWeldReactionOnBody2(const State& s) const {
    return detail::findWeldReaction(*this, s, body(1), in(s).frame2, false);
}

Constraint::PointInPlane::PointInPlane(MobilizedBody& planeBody, const UnitVec3& normal,
                                       Real height, MobilizedBody& follower, const Vec3& point)
    : ConstraintWith(detail::makeConstraint<detail::PointInPlaneElement>(P{normal, height, point},
                                                                         planeBody, follower)) {}

Constraint::PointOnLine::PointOnLine(MobilizedBody& lineBody, const UnitVec3& direction,
                                     const Vec3& pointOnLine, MobilizedBody& follower,
                                     const Vec3& point)
    : ConstraintWith(detail::makeConstraint<detail::PointOnLineElement>(
          P{direction, pointOnLine, point}, lineBody, follower)) {}

Constraint::ConstantAngle::ConstantAngle(MobilizedBody& base, const UnitVec3& baseAxis,
                                         MobilizedBody& follower, const UnitVec3& followerAxis,
                                         Real angle)
    : ConstraintWith(detail::makeConstraint<detail::AngleElement>(P{baseAxis, followerAxis, angle},
                                                                  base, follower)) {}

Constraint::ConstantOrientation::ConstantOrientation(MobilizedBody& base, const Rotation& baseFrame,
                                                     MobilizedBody& follower,
                                                     const Rotation& followerFrame)
    : ConstraintWith(detail::makeConstraint<detail::OrientationElement>(P{baseFrame, followerFrame},
                                                                        base, follower)) {}

Constraint::NoSlip1D::NoSlip1D(MobilizedBody& caseBody, const Vec3& point,
                               const UnitVec3& direction, MobilizedBody& moving0,
                               MobilizedBody& moving1)
    : ConstraintWith(detail::makeConstraint<detail::NoSlipElement>(P{point, direction}, caseBody,
                                                                   moving0, moving1)) {}

MobilizedBodyIndex Constraint::NoSlip1D::getMovingBodyMobilizedBodyIndex(int which) const {
    detail::requireIndex("A moving body of a NoSlip1D", which, 2);
    return body(1 + which);
}

} // namespace SimTK::inline carom_abi
