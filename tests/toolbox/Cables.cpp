#include "tests/support/Expectations.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

namespace {

using Geometry = ContactGeometry;

/// A cable between two particles, and a free body to carry obstacles.
struct Rigging {
    State start(const Vec3& origin, const Vec3& termination) {
        State state = system.realizeTopology();
        place(state, origin, termination);
        return state;
    }
    void place(State& state, const Vec3& origin, const Vec3& termination) const {
        first.setQ(state, origin);
        last.setQ(state, termination);
        system.realize(state, Stage::Velocity);
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    CableSubsystem cables{system};
    Body body{MassProperties(1, Vec3(0), Inertia(0.3))};
    MobilizedBody::Translation first{matter.Ground(), body}, last{matter.Ground(), body};
    MobilizedBody::Free carrier{matter.Ground(), body};
    CableSpan cable{cables, first, Vec3(0), last, Vec3(0)};
};

constexpr CableSpanObstacleIndex FirstObstacle(0);

/// In a plane: two points at these distances from a circle's centre, and this angle apart around
/// it.
Real lengthRoundCircle(Real radius, Real a, Real b, Real angle) {
    const Real arc = angle - std::acos(radius / a) - std::acos(radius / b);
    if (arc <= 0) return std::sqrt(a * a + b * b - 2 * a * b * cos(angle));
    return std::sqrt(a * a - square(radius)) + std::sqrt(b * b - square(radius)) + radius * arc;
}

Vec3 polarPoint(Real distance, Real angle, Real z = 0) {
    return {distance * cos(angle), distance * sin(angle), z};
}

BicubicSurface hill() {
    Matrix heights(9, 9);
    for (int i = 0; i < 9; ++i)
        for (int j = 0; j < 9; ++j) heights(i, j) = 1 - square(i - 4) / 8.0 + square(j - 4) / 40.0;
    return {Vec2(-2), Vec2(0.5), heights};
}

} // namespace

TEST(Cable, MatchesTheClosedFormOverRandomSpheres) {
    for (int seed = 1; seed <= 60; ++seed) {
        Draw draw(seed);
        const Transform X = draw.transform();
        const Real radius = std::pow(10, 2 * draw.real()), a = radius * (3.02 + 2 * draw.real()),
                   b = radius * (3.02 + 2 * draw.real()), angle = 2.2 + 0.93 * draw.real();
        // An ellipsoid with equal radii takes the numerical geodesics.
        for (const Geometry& ball : std::initializer_list<Geometry>{
                 Geometry::Sphere(radius), Geometry::Ellipsoid(Vec3(radius))}) {
            Rigging rig;
            rig.cable.addObstacle(GroundIndex, X, ball,
                                  seed % 3 == 0   ? Vec3(NaN)
                                  : seed % 3 == 1 ? polarPoint(1, angle / 2)
                                                  : draw.vec3());
            const State state = rig.start(X * polarPoint(a, 0), X * polarPoint(b, angle));
            EXPECT_NEAR(rig.cable.calcLength(state) / lengthRoundCircle(radius, a, b, angle), 1,
                        Geometry::Sphere::isInstance(ball) ? 1e-12 : 1e-9)
                << seed;
        }
    }
}

// Unrolled, the helix and its two tangents are one straight line.
TEST(Cable, WindsOnACylinderAndUnwindsAndLiftsOff) {
    Rigging rig;
    rig.cable.addObstacle(GroundIndex, Transform(), Geometry::Cylinder(0.5));
    State state = rig.start(polarPoint(2, 0), polarPoint(1, 1, 3));
    for (int k = 0; k <= 200; ++k) {
        const Real angle = 1 + 0.2 * std::min(k, 200 - k);
        rig.place(state, polarPoint(2, 0), polarPoint(1, angle, 3));
        ASSERT_NEAR(rig.cable.calcLength(state), std::hypot(lengthRoundCircle(0.5, 2, 1, angle), 3),
                    1e-11)
            << k;
        EXPECT_EQ(rig.cable.isInContactWithObstacle(state, FirstObstacle),
                  angle > std::acos(0.25) + Pi / 3);
    }
}

TEST(Cable, TakesTheSideOfItsHintAndMakesAHalfTurn) {
    for (const Real side : {1, -1}) {
        Rigging rig;
        rig.cable.addObstacle(GroundIndex, Transform(), Geometry::Cylinder(1), Vec3(0, side, 0));
        const State state = rig.start(polarPoint(5, -Pi / 2 - 0.1), polarPoint(5, -Pi / 2 + 0.1));
        EXPECT_NEAR(rig.cable.calcLength(state),
                    lengthRoundCircle(1, 5, 5, side > 0 ? 2 * Pi - 0.2 : 0.2), 1e-12);
    }
}

TEST(Cable, SlipsOffTheLongSideOfASphereUnlessAskedToStay) {
    for (const auto algorithm :
         {CableSpanAlgorithm::MinimumLength, CableSpanAlgorithm::Scholz2015}) {
        Rigging rig;
        rig.cable.addObstacle(GroundIndex, Transform(), Geometry::Sphere(1), Vec3(0, -1, 0));
        rig.cable.setAlgorithm(algorithm);
        EXPECT_NEAR(rig.cable.calcLength(rig.start(polarPoint(3, 0), polarPoint(3, 2.8))),
                    lengthRoundCircle(
                        1, 3, 3, algorithm == CableSpanAlgorithm::Scholz2015 ? 2 * Pi - 2.8 : 2.8),
                    1e-12);
    }
}

TEST(Cable, IsCaughtByAThinRodThatItCrossesInOneStep) {
    Rigging rig;
    rig.cable.addObstacle(GroundIndex, Transform(), Geometry::Cylinder(0.01));
    State state = rig.start(Vec3(-1, 0.5, 0), Vec3(1, 0.5, 0));
    EXPECT_EQ(rig.cable.calcLength(state), 2);
    rig.place(state, Vec3(-1, -1, 0), Vec3(1, -1, 0));
    EXPECT_NEAR(rig.cable.calcLength(state), lengthRoundCircle(0.01, Sqrt2, Sqrt2, 1.5 * Pi),
                1e-12);
}

TEST(Cable, IsNotWoundUpByAPulleyThatSpinsBeneathIt) {
    Rigging rig;
    rig.cable.addObstacle(rig.carrier, Transform(), Geometry::Cylinder(1), Vec3(0, 1, 0));
    State state = rig.start(polarPoint(3, -0.5), polarPoint(3, Pi + 0.5));
    for (int k = 1; k <= 10; ++k) {
        EXPECT_NEAR(rig.cable.calcLength(state), lengthRoundCircle(1, 3, 3, Pi + 1), 1e-12);
        rig.carrier.setQToFitRotation(state, Rotation(0.4 * k * k, ZAxis));
        rig.system.realize(state, Stage::Position);
    }
}

TEST(Cable, RatesMatchDifferencesAndForcesMatchRates) {
    for (int seed = 1; seed <= 30; ++seed) {
        Draw draw(seed);
        Rigging rig;
        const std::array<std::pair<Geometry, Rotation>, 5> obstacles{
            {{Geometry::Sphere(1), Rotation()},
             {Geometry::Cylinder(1), Rotation(Pi / 2, XAxis)},
             {Geometry::Ellipsoid(Vec3(0.8, 1.6, 1)), Rotation()},
             {Geometry::Torus(2, 1), Rotation(Pi / 2, YAxis)},
             {Geometry::SmoothHeightMap(hill()), Rotation()}}};
        const auto& [shape, R] = obstacles[seed % 5];
        const Vec3 offset(0, 0, seed % 5 == 3 ? 2 : 0);
        rig.cable.addObstacle(rig.carrier, Transform(R, offset), shape,
                              ~R * (Vec3(0, 0, 1) - offset));
        rig.cable.addObstacle(GroundIndex, Transform(Rotation(Pi / 2, XAxis), Vec3(4, 0, 0)),
                              Geometry::Cylinder(0.5), Vec3(0, -1, 0));
        rig.cable.addViaPoint(rig.carrier, Vec3(6, 0, 1) + 0.2 * draw.vec3());
        State state = rig.start(Vec3(-4, 0, 0.2) + 0.1 * draw.vec3(), Vec3(8, 0, 0) + draw.vec3());
        state.updU() = draw.vector(state.getNU());
        rig.system.realize(state, Stage::Velocity);
        ASSERT_TRUE(rig.cable.isInContactWithObstacle(state, FirstObstacle)) << seed;

        const auto lengthAfter = [&](Real time) {
            State moved = state;
            moved.updQ() += time * state.getQDot();
            rig.system.realize(moved, Stage::Position);
            return rig.cable.calcLength(moved);
        };
        const Real rate = rig.cable.calcLengthDot(state);
        EXPECT_NEAR(rate, (lengthAfter(1e-5) - lengthAfter(-1e-5)) / 2e-5, 2e-7) << seed;

        Vector_<SpatialVec> forces(rig.matter.getNumBodies(), SpatialVec(0));
        rig.cable.applyBodyForces(state, 3, forces);
        Vector generalized;
        rig.matter.multiplyBySystemJacobianTranspose(state, forces, generalized);
        EXPECT_NEAR(~generalized * state.getU(), -3 * rate, 1e-12);
        EXPECT_NEAR(rig.cable.calcCablePower(state, 3), -3 * rate, 1e-12);

        Real drawn = 0;
        Vec3 before = rig.first.getQ(state);
        rig.cable.calcDecorativePathPoints(state, [&](const Vec3& point) {
            drawn += (point - std::exchange(before, point)).norm();
        });
        EXPECT_NEAR(drawn, rig.cable.calcLength(state), 2e-3);
    }
}

TEST(Cable, TheLengthOverFiveObstaclesIsSimbodys) {
    Rigging rig;
    const Vector grid(Vec4(-4, -2, 2, 4));
    const Matrix heights(0.75 * Mat44(2, 3, 3, 1, 0, 1.5, 1.5, 0, 0, 1.5, 1.5, 0, 2, 3, 3, 1));
    rig.cable.addObstacle(GroundIndex, {Rotation(Pi / 2, YAxis), Vec3(-4, 0, 0)},
                          Geometry::Torus(1, 0.2), Vec3(0.1, 0.2, 0));
    rig.cable.addObstacle(GroundIndex, Vec3(-2, 0, 0), Geometry::Ellipsoid(Vec3(1.5, 2.6, 1)),
                          Vec3(0, 0, 1.1));
    rig.cable.addObstacle(GroundIndex, Vec3(2, 0, 0), Geometry::Sphere(1), Vec3(0.1, 1.1, 0));
    rig.cable.addObstacle(GroundIndex, {Rotation(Pi / 2, XAxis), Vec3(5, 0, 0)},
                          Geometry::Cylinder(1), Vec3(0, -1, 0));
    rig.cable.addObstacle(GroundIndex, {Rotation(Pi / 2, ZAxis), Vec3(10, 0, -1)},
                          Geometry::SmoothHeightMap({grid, grid, heights}), Vec3(0, 0, 1));
    EXPECT_NEAR(rig.cable.calcLength(rig.start(Vec3(-8, 0.1, 0), Vec3(20, 1, -1))), 28.63025816,
                1e-7);
}

TEST(CableSpring, KeepsTheEnergyThroughTouchingAndLeavingAndACheckpoint) {
    for (const bool isStiffMethod : {false, true}) {
        Rigging rig;
        rig.first.setDefaultQ(Vec3(-0.25, 1, 0)).lockByDefault();
        Force::Gravity(rig.forces, rig.matter, -YAxis, 9.81)
            .setDefaultBodyIsExcluded(rig.carrier, true);
        Force::LinearBushing(rig.forces, rig.matter.Ground(), rig.carrier, Vec6(3000), Vec6(0));
        rig.cable.addObstacle(rig.carrier, Transform(), Geometry::Ellipsoid(Vec3(0.2, 0.3, 1.5)));
        const CableSpring spring(rig.forces, rig.cable, 400, 1.9, 0.02);
        const State start = rig.start(Vec3(-0.25, 1, 0), Vec3(-1.6, -0.3, 0.1));

        const auto makeIntegrator = [&]() -> std::unique_ptr<Integrator> {
            if (isStiffMethod) return std::make_unique<CPodesIntegrator>(rig.system);
            return std::make_unique<RungeKuttaMersonIntegrator>(rig.system);
        };
        const auto integrator = makeIntegrator(), second = makeIntegrator();
        // CVODE resumes with other steps, and the errors of both runs add up in the vibration.
        integrator->setAccuracy(isStiffMethod ? 1e-8 : 1e-7);
        TimeStepper stepper(rig.system, *integrator), resumed(rig.system, *second);
        stepper.initialize(start);
        const ScratchFolder folder;
        int changes = 0;
        for (int k = 1; k <= 22; ++k) {
            const bool touched =
                rig.cable.isInContactWithObstacle(stepper.getState(), FirstObstacle);
            stepper.stepTo(0.1 * k);
            const State& now = stepper.getState();
            changes += touched != rig.cable.isInContactWithObstacle(now, FirstObstacle) ? 1 : 0;
            EXPECT_NEAR(rig.system.calcEnergy(now) + spring.getDissipatedEnergy(now),
                        rig.system.calcEnergy(start), 2e-4);
            if (k == 21) stepper.saveCheckpoint(folder / "cable");
        }
        EXPECT_GE(changes, 2);
        EXPECT_GT(spring.getDissipatedEnergy(stepper.getState()), 1e-3);
        resumed.restoreCheckpoint(folder / "cable");
        resumed.stepTo(0.1 * 22);
        EXPECT_CLOSE(resumed.getState().getY(), stepper.getState().getY(),
                     isStiffMethod ? 1e-5 : 1e-13);
    }
}

TEST(Cable, RefusesWhatHasNoPath) {
    Rigging rig;
    EXPECT_ERROR(rig.cable.addObstacle(GroundIndex, Transform(), Geometry::Brick(Vec3(1))),
                 "cable 0", "Brick", "Ellipsoid");
    EXPECT_ERROR(rig.cable.addViaPoint(MobilizedBodyIndex(9), Vec3(0)), "body", "9");
    EXPECT_ERROR(rig.cable.setOriginStation(Vec3(NaN)), "not finite");
    EXPECT_ERROR(CableSpring(rig.forces, rig.cable, -1, 1, 0), "stiffness", "-1");
    rig.cable.addObstacle(GroundIndex, Transform(), Geometry::Sphere(1));
    EXPECT_ERROR(rig.cable.calcLength(rig.start(Vec3(0.5, 0.1, 0), Vec3(-3, 0, 0))),
                 "obstacle 0 of cable 0", "inside");
    const State clear = rig.start(Vec3(2, 2, 0), Vec3(-3, 2, 0));
    EXPECT_ERROR(
        rig.cable.calcCurveSegmentResampledPoints(clear, FirstObstacle, 3, [](const Vec3&) {}),
        "does not touch");
    EXPECT_THROW(rig.cable.calcLength(rig.system.getDefaultState()), Exception::StageTooLow);
}

TEST(Cable, StaysThreadedThroughARing) {
    Rigging rig;
    rig.cable.addObstacle(GroundIndex, Transform(), Geometry::Torus(1, 0.2), Vec3(0.3, 0, 0));
    const State state = rig.start(Vec3(-4, 0, 2), Vec3(-4, 0, -2));
    EXPECT_NEAR(rig.cable.calcLength(state),
                lengthRoundCircle(0.2, std::sqrt(13), std::sqrt(13), 2 * Pi - 2 * std::atan2(2, 3)),
                1e-8);
}

TEST(Cable, WindsAndUnwindsWithItsEndOnOrNearTheDrum) {
    for (const Real distance : {1.0, 1.001, 1.05, 2.0})
        for (const Real step : {0.1, 0.7}) {
            Rigging rig;
            rig.cable.addObstacle(GroundIndex, Transform(), Geometry::Cylinder(1), Vec3(0, 1, 0));
            const State start = rig.start(Vec3(-3, 0, 0), polarPoint(distance, Pi - 0.6));
            State state = start;
            for (int k = 0, count = int(9 / step); k <= 2 * count; ++k) {
                const Real angle = 0.6 + step * std::min(k, 2 * count - k);
                rig.place(state, Vec3(-3, 0, 0), polarPoint(distance, Pi - angle));
                ASSERT_NEAR(rig.cable.calcLength(state), lengthRoundCircle(1, 3, distance, angle),
                            distance > 1 ? 1e-11 : 2e-7)
                    << distance << ' ' << k;
                if (k != count) continue;
                State reset = state; // The windings go with a copy, and an assignment undoes them.
                rig.system.realize(reset, Stage::Position);
                EXPECT_NEAR(rig.cable.calcLength(reset), rig.cable.calcLength(state), 1e-11);
                rig.system.realize(reset = start, Stage::Position);
                EXPECT_NEAR(rig.cable.calcLength(reset), lengthRoundCircle(1, 3, distance, 0.6),
                            2e-7);
            }
        }
}

// With both ends in line with the centre, every plane gives a shortest path.
TEST(Cable, FindsItsPathWithTheEndsNearlyInLineWithASpheresCentre) {
    for (const Real offset :
         {0.0, 1e-30, 1e-12, 1e-9, 1e-8, 1e-7, 3e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2})
        for (int k = 0; k < 8; ++k) {
            Rigging rig;
            rig.cable.addObstacle(GroundIndex, Transform(), Geometry::Sphere(0.3), Vec3(0, 1, 0));
            const Vec3 end(1.6, offset * cos(k * Pi / 4), offset * sin(k * Pi / 4));
            Real length = NaN;
            EXPECT_NO_THROW(length = rig.cable.calcLength(rig.start(Vec3(-1.5, 0, 0), end)));
            EXPECT_NEAR(length,
                        lengthRoundCircle(0.3, 1.5, end.norm(), Pi - std::atan2(offset, 1.6)), 1e-6)
                << offset << ' ' << k;
        }
}

} // namespace carom::test
