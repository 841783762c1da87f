#include "tests/support/Expectations.h"

namespace carom::test {

TEST(Rotation, EverySequenceOfAnglesRoundTripsEvenAtItsSingularPose) {
    Draw draw(1);
    for (const BodyOrSpaceType type : {BodyRotationSequence, SpaceRotationSequence})
        for (int code = 0; code < 27; ++code)
            for (const Real middle : {draw.real(), 0.0, Pi / 2, -Pi / 2, Pi, Pi / 2 - 1e-9, 1e-9}) {
                const CoordinateAxis i(code % 3), j(code / 3 % 3), k(code / 9);
                const Rotation R(type, 3 * draw.real(), i, middle, j, 3 * draw.real(), k);
                const Vec3 q = R.convertThreeAxesRotationToThreeAngles(type, i, j, k);
                EXPECT_CLOSE(Rotation(type, q[0], i, q[1], j, q[2], k), R) << code << ' ' << middle;
            }
}

TEST(Rotation, QuaternionsAndAxesRoundTrip) {
    Draw draw(2);
    for (int trial = 0; trial < 100; ++trial) {
        const Rotation R = trial < 10 ? Rotation(Pi, draw.vec3()) : draw.rotation(),
                       other = draw.rotation();
        const Vec4 angleAxis = R.convertRotationToAngleAxis();
        EXPECT_GE(Quaternion(R)[0], 0);
        EXPECT_CLOSE(Rotation(Quaternion(R) * Quaternion(other)), R * other);
        EXPECT_CLOSE(Rotation(angleAxis[0], angleAxis.drop1(0)), R);
        EXPECT_CLOSE(Rotation(R.z(), ZAxis, R.y() + 0.3 * R.z(), YAxis), R);
        const SymMat33 S(Mat33(draw.vec3(), draw.vec3(), draw.vec3()));
        EXPECT_CLOSE(R.reexpressSymMat33(S).toMat(), R * S * ~R);
    }
    EXPECT_CLOSE(Rotation(Pi / 2, ZAxis) * Vec3(1, 0, 0), Vec3(0, 1, 0));
}

TEST(Rotation, RateMapsMatchDifferences) {
    Draw draw(3);
    const Vec3 q = draw.vec3(), qdot = draw.vec3();
    const auto rateOf = [&](auto function) {
        return (function(q + 1e-6 * qdot) - function(q - 1e-6 * qdot)) / 2e-6;
    };
    const auto rotationAt = [](const Vec3& a) {
        return Rotation(BodyRotationSequence, a[0], XAxis, a[1], YAxis, a[2], ZAxis).toMat33();
    };
    const Mat33 R = rotationAt(q), RDot = rateOf(rotationAt);
    EXPECT_CLOSE(crossMat(Rotation::calcNInvForBodyXYZInParentFrame(q) * qdot), RDot * ~R, 1e-8);
    EXPECT_CLOSE(crossMat(Rotation::calcNInvForBodyXYZInBodyFrame(q) * qdot), ~R * RDot, 1e-8);
    EXPECT_CLOSE(Rotation::calcNDotForBodyXYZInParentFrame(q, qdot),
                 rateOf(Rotation::calcNForBodyXYZInParentFrame), 1e-8);
    EXPECT_CLOSE(Rotation::calcNDotForBodyXYZInBodyFrame(q, qdot),
                 rateOf(Rotation::calcNForBodyXYZInBodyFrame), 1e-8);
}

TEST(Inertia, ShapesAndShiftsHaveTheirTextbookValues) {
    EXPECT_CLOSE(UnitInertia::brick(1, 2, 3).getMoments(), Vec3(13, 10, 5) / 3);
    EXPECT_CLOSE(UnitInertia::cylinderAlongZ(2, 3).getMoments(), Vec3(4, 4, 2));
    EXPECT_CLOSE(Inertia(1).shiftFromMassCenter(Vec3(1, 2, 0), 2), Inertia(9, 3, 11, -4, 0, 0));
    EXPECT_CLOSE(MassProperties(2, Vec3(0), UnitInertia(3)).calcInertia(), Inertia(6));
    EXPECT_CLOSE(MassProperties(2, Vec3(0), Inertia(3)).calcInertia(), Inertia(3));
}

TEST(SpatialAlgebra, KineticEnergyAndPowerDoNotDependOnTheFrame) {
    Draw draw(4);
    for (int trial = 0; trial < 30; ++trial) {
        const SpatialInertia inertia(draw.massProperties());
        const SpatialVec V = draw.spatialVec(), F = draw.spatialVec();
        const Transform X = draw.transform();
        const SpatialVec moved = ~X.R() * shiftVelocityBy(V, X.p());
        EXPECT_CLOSE(~moved * (inertia.transform(X) * moved), ~V * (inertia.toSpatialMat() * V));
        EXPECT_CLOSE(~moved * (~X.R() * shiftForceBy(F, X.p())), ~V * F);
        const PhiMatrix phi(X.p());
        EXPECT_CLOSE(ArticulatedInertia(inertia).shift(X.p()).toSpatialMat(),
                     phi * inertia.toSpatialMat() * ~phi);
    }
}

} // namespace carom::test
