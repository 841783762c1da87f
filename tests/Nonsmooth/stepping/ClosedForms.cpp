// Problems of impact and friction whose answers are known exactly.
#include "Support.h"

namespace carom::test {

class ClosedForm : public ApproachTest {};
CAROM_TEST_WITH(ClosedForm, approaches());

namespace {

Real meanHeightError(const Approach& approach, Real h) {
    const DroppedBall ball;
    Real sum = 0;
    const int steps = static_cast<int>(std::lround(10 / h));
    approach.start(*ball.system, h).each(steps, h, [&](const State& s) {
        sum += std::abs(q0(s) - exactHeight(s.getTime()));
    });
    return sum / steps;
}

struct BlockOnSlope : ContactWorld {
    BlockOnSlope(Real degrees, Real mu) : ContactWorld(gravityOnSlope(degrees)) {
        for (const Real x : {-0.5, 0.5})
            for (const Real z : {-0.3, 0.3})
                feet.push_back(&addFoot(block, Vec3(x, -0.1, z), 0, mu));
    }

    MobilizedBody::Free block{matter.Ground(), Vec3(0, 0.1, 0),
                              MassProperties(2, Vec3(0), UnitInertia::brick(0.5, 0.1, 0.3)),
                              Vec3(0)};
    std::vector<const UnilateralContact*> feet;
};

struct RollingBall : ContactWorld {
    RollingBall(Real degrees, Real mu)
        : ContactWorld(gravityOnSlope(degrees)),
          contact(add<SpherePlaneContact>(matter.Ground(), YAxis, 0, ball, Vec3(0), 0.1, 0, mu, mu,
                                          0)) {}

    MobilizedBody::Free ball{matter.Ground(), Vec3(0, 0.1, 0),
                             MassProperties(1, Vec3(0), UnitInertia::sphere(0.1)), Vec3(0)};
    const UnilateralContact& contact;
};

/// A uniform rod of length 2, whose lower end slides on the floor.
struct PainleveRod : ContactWorld {
    explicit PainleveRod(Real mu) : tip(addFoot(rod, Vec3(-1, 0, 0), 0, mu)) {
        rod.setQ(initial(), Vec3(Pi / 3, 0, sin(Pi / 3)));
        rod.setU(initial(), Vec3(0, -1, 0));
    }

    MobilizedBody::Planar rod{matter.Ground(), MassProperties(1, Vec3(0), Inertia(1.0 / 3))};
    const UnilateralContact& tip;
};

} // namespace

TEST(BouncingBall, HasThePublishedErrorUnderEachScheme) {
    const std::array errors{3.4e-3, 8.3e-3, 2.2e-3};
    for (int i = 0; i < 3; ++i) {
        const Real coarse = meanHeightError(schemes()[i], 1e-3);
        // The last figure is for a D1MinusLinear that goes on sinking after the accumulation.
        EXPECT_NEAR(coarse, errors[i], i < 2 ? 0.05e-3 : 0.1e-3) << schemes()[i];
        EXPECT_LT(meanHeightError(schemes()[i], 1e-4), coarse / 10) << schemes()[i];
    }
}

TEST(BouncingBall, StrikesAtTheExactTimesAndComesToRest) {
    const DroppedBall ball;
    Course run = locating(*ball.system);
    run.stepper.setReportAllSignificantStates(true);
    std::vector<Real> impacts;
    while (run.stepper.getTime() < 10)
        if (run.stepper.stepTo(10) == Integrator::ReachedEventTrigger) {
            const Real landing = sqrt(2 * G) * std::pow(0.9, impacts.size());
            EXPECT_NEAR(ball.contacts[0]->getImpulse(run.stepper.getState())[0], 1.9 * landing,
                        1e-4);
            impacts.push_back(run.stepper.getTime());
        }
    ASSERT_GT(impacts.size(), 100U);
    EXPECT_NEAR(impacts[0], 0.4515236410, 1e-8);
    EXPECT_NEAR(impacts[1], 1.2642661948, 1e-8);
    EXPECT_NEAR(impacts[2], 1.9957344932, 1e-8);
    EXPECT_NEAR(impacts.back(), 8.5789491787, 1e-4);
    EXPECT_NEAR(q0(run.stepper.getState()), 0, 1e-9);
    EXPECT_NEAR(u0(run.stepper.getState()), 0, 1e-9);
}

TEST_P(ClosedForm, ReboundsPeakAtPowersOfTheRestitution) {
    const DroppedBall ball;
    Course run = start(*ball.system, 1e-4);
    for (int n = 1; n <= 3; ++n) {
        const Real peakTime = sqrt(2 / G) * ((1.9 - 2 * std::pow(0.9, n)) / 0.1 + std::pow(0.9, n));
        EXPECT_NEAR(q0(run.to(peakTime)), std::pow(0.9, 2 * n), within(2e-3, 1e-7));
    }
}

TEST_P(ClosedForm, ABlockSlidesDownASlope) {
    for (const auto& [degrees, acceleration] :
         {std::pair(30, 2.3562872367), std::pair(20, G * (sin(Pi / 9) - 0.3 * cos(Pi / 9)))}) {
        BlockOnSlope slope(degrees, 0.3);
        Course run = start(slope.system, 1e-2);
        const Real before = slope.block.getBodyOriginVelocity(run.to(1))[0];
        const State& state = run.to(2);
        EXPECT_CLOSE(slope.block.getBodyOriginVelocity(state), Vec3(before + acceleration, 0, 0),
                     within(1e-8, 1e-7));
        EXPECT_EQ(slope.feet[3]->getStatus(state), Sliding);
    }
    EXPECT_NEAR(G * (sin(Pi / 9) - 0.3 * cos(Pi / 9)), 0.589702, 1e-6);
}

TEST_P(ClosedForm, ABlockSticksOnASlopeWithoutCreeping) {
    for (const auto& [degrees, mu] : {std::pair(30, 0.6), std::pair(20, 0.5)}) {
        BlockOnSlope slope(degrees, mu);
        Course run = start(slope.system, 1e-2);
        const State& state = run.to(10);
        EXPECT_CLOSE(slope.block.getBodyOriginLocation(state), Vec3(0, 0.1, 0), 1e-8);
        Real load = 0;
        for (const UnilateralContact* foot : slope.feet) {
            load += foot->getForce(state)[0];
            EXPECT_EQ(foot->getStatus(state), Sticking);
        }
        EXPECT_NEAR(load, -2 * gravityOnSlope(degrees)[1], 1e-7);
        slope.system.realize(state, Stage::Acceleration);
        EXPECT_LT(state.getUDot().normInf(), 1e-7);
    }
}

TEST_P(ClosedForm, ASphereSlidesAndThenRolls) {
    RollingBall world(0, 0.2);
    world.ball.setUToFitLinearVelocity(world.initial(), Vec3(2, 0, 0));
    Course run = start(world.system, 1e-3);
    const Real margin = within(2e-3, 1e-7);
    EXPECT_EQ(world.contact.getStatus(run.to(0.2912479977 - margin)), Sliding);
    EXPECT_EQ(world.contact.getStatus(run.to(0.2912479977 + margin)), Sticking);
    const State& state = run.to(1);
    EXPECT_NEAR(world.ball.getBodyOriginVelocity(state)[0], 1.4285714286, 1e-8);
    EXPECT_NEAR(world.ball.getBodyOriginLocation(state)[0], 1.5117851, 1e-6);
}

TEST_P(ClosedForm, ASphereRollsDownASlope) {
    RollingBall world(30, 0.17); // It needs 2/7 tan(30 degrees), which is 0.165.
    Course run = start(world.system, 1e-3);
    const Real before = world.ball.getBodyOriginVelocity(run.to(0.5))[0];
    EXPECT_NEAR(world.ball.getBodyOriginVelocity(run.to(1.5))[0] - before, 3.5035714286, 1e-8);
}

// Its slip keeps its direction, but the force must find that anew from rounded numbers.
TEST_P(ClosedForm, ASpinningSphereCurvesUntilItRolls) {
    RollingBall world(0, 0.3);
    const Vec3 spin(15, 4, 8), velocity(2, 0, 0.5);
    world.ball.setUToFitVelocity(world.initial(), SpatialVec(spin, velocity));
    EXPECT_CLOSE(world.ball.getBodyOriginVelocity(start(world.system, 1e-3).to(1)),
                 5.0 / 7 * velocity + 2.0 / 7 * (spin % Vec3(0, 0.1, 0)), 1e-8);
}

TEST_P(ClosedForm, ARowOfBeadsSharesAnImpactAtOnce) {
    for (const auto& [n, e] : {std::pair(3, 1.0), std::pair(5, 1.0), std::pair(4, 0.3)}) {
        Beads row;
        for (int i = 0; i < n; ++i) row.add(0, i == 0 ? 1 : 0);
        for (int i = 1; i < n; ++i) row.join(i, make_shared<NewtonImpactNSL>(e));
        const Vector u = start(*row.system, 1e-3).to(0.1).getU();
        for (int i = 0; i < n; ++i) EXPECT_NEAR(u[i], (1 + e) / n - (i == 0 ? e : 0), 1e-10);
    }
}

TEST_P(ClosedForm, BeadsWithGapsPassAnImpactAlong) {
    Beads row;
    for (int i = 0; i < 5; ++i) row.add(0.0103 * i, i == 0 ? 1 : 0);
    for (int i = 1; i < 5; ++i) row.join(i, make_shared<NewtonImpactNSL>(1));
    EXPECT_CLOSE(start(*row.system, 1e-3).to(0.1).getU(), Vector(Vec5(0, 0, 0, 0, 1)), 1e-10);
}

TEST_P(ClosedForm, EachBeadOfAColumnCarriesThoseAboveIt) {
    constexpr int Count = 30;
    Beads column;
    for (int i = 0; i < Count; ++i) {
        column.add(0, 0, 2 * G, 2);
        column.join(i, make_shared<NewtonImpactNSL>(0));
    }
    Course run = start(*column.system, 1e-2);
    const State& state = run.to(1);
    for (int j = 1; j <= Count; ++j)
        EXPECT_NEAR(column.contacts[Count - j]->getForce(state)[0], j * 2 * G, 1e-6);
    EXPECT_LT(state.getQ().normInf(), 1e-10);
}

TEST_P(ClosedForm, ABlockRocksAsHousnerFound) {
    ContactWorld world;
    MobilizedBody::Planar block(world.matter.Ground(),
                                MassProperties(1, Vec3(0), UnitInertia::brick(0.25, 0.75, 0.25)));
    const UnilateralContact& landing = world.addFoot(block, Vec3(0.25, -0.75, 0), 0, 1);
    world.addFoot(block, Vec3(-0.25, -0.75, 0), 0, 1);
    const Vec3 centre = Rotation(0.2, ZAxis) * Vec3(0.25, 0.75, 0);
    block.setQ(world.initial(), Vec3(0.2, centre[0], centre[1]));

    Course run = start(world.system, 1e-4);
    const Real margin = within(3e-4, 1e-7), tolerance = within(1e-3, 1e-6);
    const State& before = run.to(0.53449684 - margin);
    EXPECT_NEAR(u0(before), -0.90409254, 2 * tolerance);
    EXPECT_EQ(landing.getStatus(before), Open);
    const State& after = run.to(0.53449684 + margin);
    EXPECT_NEAR(u0(after), -0.85 * 0.90409254, 2 * tolerance);
    EXPECT_EQ(landing.getStatus(after), Sticking);
    Real peak = 0;
    run.each(500, 1e-3, [&](const State& s) { peak = std::max(peak, -q0(s)); });
    EXPECT_NEAR(peak, 0.12349344, tolerance);
    if (GetParam().isEventDriven) { // It rocks infinitely often, and then stands.
        EXPECT_LT(std::abs(q0(run.to(8))) + run.to(8).getU().normInf(), 1e-7);
    }
}

TEST_P(ClosedForm, PainlevesRodHasAFiniteForceUnderMildFriction) {
    const PainleveRod world(1);
    Course run = start(world.system, 1e-7);
    EXPECT_NEAR(world.tip.getForce(run.to(3e-7))[0], 21.7535, within(5e-2, 1e-3));
}

TEST(PainlevesRod, HasAnImpactWithoutCollisionUnderStrongFriction) {
    for (const Approach& approach : {approaches()[0], approaches()[2], approaches()[3]}) {
        const PainleveRod world(2);
        Course run = approach.start(world.system, 1e-6);
        const State& state = run.to(1e-6);
        const Vec3 impulse = world.tip.getImpulse(state);
        EXPECT_CLOSE(world.rod.getU(state), Vec3(0.6495191, -0.5625, 0.3247595), 1e-5) << approach;
        EXPECT_CLOSE(Vec2(impulse[0], impulse.getSubVec<2>(1).norm()), Vec2(0.3247595, 0.4375),
                     1e-5)
            << approach;
    }
}

} // namespace carom::test
