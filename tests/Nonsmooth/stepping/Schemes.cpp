// What each scheme promises: its order, its energy, and its place under the TimeStepper.
#include "Support.h"

namespace carom::test {

class EachScheme : public ApproachTest {};
CAROM_TEST_WITH(EachScheme, schemes());

namespace {

/// The slope of the error against the step, from h to h / 8, on a logarithmic plot.
template <class Error> Real orderOf(Real h, Error error) {
    return std::log2(error(h) / error(h / 8)) / 3;
}

/// A particle on the inside of a circle of radius 1, as a graph.
struct BeadInHoop {
    BeadInHoop(const SP::NonSmoothLaw& law, Real angle) {
        const auto bead = make_shared<LagrangianLinearTIDS>(makeVector({sin(angle), -cos(angle)}),
                                                            makeVector({0, 0}), nullptr);
        bead->setFExtPtr(makeVector({0, -G}));
        system.insertDynamicalSystem(bead);
        system.link(make_shared<Interaction>(
                        law, make_shared<LagrangianScleronomousR>(
                                 [](const Vector& q, Vector& y) { y[0] = 1 - q.norm(); },
                                 [](const Vector& q, Matrix& H) { H[0] = ~q / -q.norm(); })),
                    bead);
    }
    NonSmoothDynamicalSystem system;
};

/// Of a simple pendulum of length 1 that is let go at a right angle: 4 K(1/2) / sqrt(g).
const Real RightAnglePeriod = 4 * 1.8540746773013719 / sqrt(G);

} // namespace

TEST_P(EachScheme, IsOfSecondOrderInSmoothMotion) {
    const auto error = [&](Real h) {
        Beads model;
        model.add(1, 0.5)->setKPtr(makeMatrix({{4.0}}));
        model.beads[0]->setComputeFExtFunction([](Real t, Vector& f) { f[0] = 3 * cos(t); });
        return (start(*model.system, h).to(2).getY() -
                Vector(Vec2(cos(2) + sin(4) / 4, cos(4) / 2 - sin(2))))
            .norm();
    };
    EXPECT_NEAR(orderOf(0.02, error), 2, 0.05);
}

TEST_P(EachScheme, IsOfFirstOrderThroughImpacts) {
    const auto error = [&](Real h) {
        const DroppedBall ball(0.5);
        Real sum = 0;
        start(*ball.system, h).each(static_cast<int>(2 / h), h, [&](const State& s) {
            sum += h * std::abs(q0(s) - exactHeight(s.getTime(), 0.5));
        });
        return sum;
    };
    Real order = 0; // Where the impacts fall among the steps adds noise.
    for (int k = 0; k < 12; ++k) order += orderOf(2e-3 + k * 1.37e-4, error) / 12;
    EXPECT_NEAR(order, 1, 0.2);
}

TEST(ThetaMethod, IsOfSecondOrderOnlyAtOneHalf) {
    for (const Real theta : {0.0, 0.5, 1.0}) {
        const auto error = [&](Real h) {
            NonSmoothDynamicalSystem system;
            const auto logistic = make_shared<FirstOrderNonLinearDS>(makeVector({0.1}));
            logistic->setComputeFFunction(
                [](Real, const Vector& x, Vector& f) { f[0] = x[0] * (1 - x[0]); });
            system.insertDynamicalSystem(logistic);
            return std::abs(
                stepping<EulerMoreauIntegrator>(system, h, {.theta = theta}).to(2).getZ()[0] -
                1 / (1 + 9 * exp(-2)));
        };
        EXPECT_NEAR(orderOf(0.02, error), theta == 0.5 ? 2 : 1, 0.05);
    }
}

// An ideal diode keeps x' = cos(t) from taking x below zero, so that x = 1 + sin(t) after 3 pi / 2.
TEST(EulerMoreau, IsOfFirstOrderWhereALawActs) {
    const auto error = [](Real h) {
        NonSmoothDynamicalSystem system;
        const auto charge = make_shared<FirstOrderLinearDS>(makeVector({0.0}));
        charge->setComputebFunction([](Real t, Vector& b) { b[0] = cos(t); });
        const auto diode = make_shared<Interaction>(
            make_shared<ComplementarityConditionNSL>(1),
            make_shared<FirstOrderLinearTIR>(makeMatrix({{1.0}}), makeMatrix({{1.0}})));
        system.insertDynamicalSystem(charge);
        system.link(diode, charge);
        Course run = stepping<EulerMoreauIntegrator>(system, h);
        const Real missed = std::abs(diode->getForce(run.to(4))[0] + cos(4));
        EXPECT_NEAR(run.to(6).getZ()[0], 1 + sin(6), h);
        return missed;
    };
    EXPECT_NEAR(orderOf(0.02, error), 1, 0.05);
}

TEST(Joints, AreKeptToSecondOrder) {
    for (const Approach& approach : schemes()) {
        const auto ofGraph = [&](Real h) {
            const BeadInHoop model(make_shared<EqualityConditionNSL>(1), Pi / 2);
            return (approach.start(model.system, h).to(RightAnglePeriod / 4).getQ() -
                    Vector(Vec2(0, -1)))
                .norm();
        };
        const auto ofRod = [&](Real h) {
            Bob bob;
            bob.system.realizeTopology();
            bob.body.setQ(bob.system.updDefaultState(), Vec3(1, 0, 0));
            return (approach.start(bob.system, h).to(RightAnglePeriod / 4).getQ() -
                    Vector(Vec3(0, -1, 0)))
                .norm();
        };
        EXPECT_GT(orderOf(RightAnglePeriod / 400, ofGraph),
                  approach.name == "SchatzmanPaoli" ? 0.9 : 1.9)
            << approach;
        EXPECT_GT(orderOf(RightAnglePeriod / 400, ofRod),
                  approach.name == "SchatzmanPaoli" ? 0.9 : 1.9)
            << approach;
    }
}

TEST(LastingContacts, AreKeptToSecondOrder) {
    for (const Approach& approach : {schemes()[0], schemes()[2]}) {
        const auto error = [&](Real h) {
            const BeadInHoop model(make_shared<NewtonImpactNSL>(0), Pi / 2);
            return (approach.start(model.system, h).to(RightAnglePeriod / 4).getQ() -
                    Vector(Vec2(0, -1)))
                .norm();
        };
        EXPECT_GT(orderOf(RightAnglePeriod / 400, error), 1.9) << approach;
    }
}

TEST_P(EachScheme, GoesOnFromASavedStateAsIfItHadNotStopped) {
    const DroppedBall ball;
    const Real expected = q0(start(*ball.system, 1e-3).to(0.8));
    for (int step = 449; step < 456; ++step) {
        const State saved = start(*ball.system, 1e-3).to(step * 1e-3);
        Course resumed = start(*ball.system, 1e-3);
        resumed.stepper.initialize(saved);
        EXPECT_NEAR(q0(resumed.to(0.8)), expected, 1e-10) << step;
    }
}

class EnergyOf : public ApproachTest {};
CAROM_TEST_WITH(EnergyOf, approaches());

// Beads of random masses rattle between two walls, often several at once.
TEST_P(EnergyOf, ARattleIsNeverGained) {
    Draw draw(5);
    for (int trial = 0; trial < 12; ++trial) {
        const Real e = trial % 3 == 0 ? 1 : std::abs(draw.real());
        const bool isPoisson = trial % 2 == 1 && GetParam().name != "SchatzmanPaoli";
        const SP::NonSmoothLaw law =
            isPoisson ? make_shared<PoissonImpactNSL>(e) : make_shared<NewtonImpactNSL>(e);
        Beads box;
        // Schatzman-Paoli can add energy where impacts follow each other within three steps.
        const int count = GetParam().name == "SchatzmanPaoli" ? 1 : 5;
        for (int i = 0; i < count; ++i) {
            box.add(0.01 * ((i + 2) >> 1), draw.real(), 0, exp(2 * draw.real()));
            box.join(i, law);
        }
        box.system->link(linear(law, makeMatrix({{-1.0}}), makeVector({0.04})), box.beads.back());
        const Real initial = box.system->calcKineticEnergy(box.system->realizeTopology());
        Real last = initial;
        start(*box.system, 1e-3).each(500, 1e-3, [&](const State& s) {
            const Real energy = box.system->calcKineticEnergy(s);
            // Schatzman-Paoli holds a rebound back for a step, and then gives it.
            ASSERT_LE(energy,
                      (GetParam().name == "SchatzmanPaoli" ? initial : last) + 1e-9 * initial)
                << trial << " " << s.getTime();
            last = energy;
        });
        if (e == 1 && !isPoisson && GetParam().name != "SchatzmanPaoli") {
            EXPECT_NEAR(last, initial, 1e-8 * initial);
        }
    }
}

// With friction, only an impact without Newton's restitution is sure to lose energy.
TEST_P(EnergyOf, ATumblingBrickIsNeverGained) {
    Draw draw(6);
    for (int trial = 0; trial < 3; ++trial) {
        ContactWorld world;
        MobilizedBody::Free brick(world.matter.Ground(),
                                  MassProperties(1, Vec3(0), UnitInertia::brick(0.3, 0.2, 0.1)));
        for (int corner = 0; corner < 8; ++corner)
            world.addFoot(
                brick,
                Vec3(corner & 1 ? 0.3 : -0.3, corner & 2 ? 0.2 : -0.2, corner & 4 ? 0.1 : -0.1), 0,
                0.2 + 0.3 * trial);
        brick.setQToFitTransform(world.initial(), Transform(draw.rotation(), Vec3(0, 0.5, 0)));
        brick.setUToFitVelocity(world.initial(), 2 * draw.spatialVec());
        Course run = start(world.system, 1e-3);
        Real lowest = world.system.calcEnergy(run.to(0));
        run.each(300, 0.01, [&](const State& s) {
            ASSERT_LE(world.system.calcEnergy(s),
                      lowest + within(GetParam().name == "SchatzmanPaoli" ? 5e-3 : 1e-4, 1e-6))
                << s.getTime();
            lowest = std::min(lowest, world.system.calcEnergy(s));
        });
        EXPECT_LT(run.to(3).getU().normInf(), 1e-6) << "It has come to rest";
    }
}

TEST(MoreauJean, KeepsTheEnergyOfAnElasticBallExactly) {
    const DroppedBall ball(1);
    stepping(*ball.system, 1e-2).each(2000, 1e-2, [](const State& s) {
        ASSERT_NEAR(square(u0(s)) / 2 + G * q0(s), G, 1e-9);
    });
}

TEST(PositionCorrection, RemovesOverlapWithoutAddingKineticEnergy) {
    Draw draw(2);
    for (int trial = 0; trial < 10; ++trial) {
        ContactWorld world(Vec3(0));
        MobilizedBody::Pin upper(world.matter.Ground(), Vec3(0, 1.5, 0), draw.massProperties(),
                                 Vec3(0, 1, 0));
        MobilizedBody::Ball lower(upper, Transform(), draw.massProperties(), Vec3(0, 1, 0));
        const UnilateralContact& foot = world.addFoot(lower, Vec3(0), 0, 0);
        upper.setAngle(world.initial(), 0.4);
        world.initial().updU() = draw.vector(4);

        const State plain = stepping(world.system, 1e-3).to(1e-3),
                    corrected = stepping(world.system, 1e-3, {.correctsPositions = true}).to(1e-3);
        for (const State* state : {&plain, &corrected})
            world.system.realize(*state, Stage::Velocity);
        EXPECT_LT(foot.getGap(plain), -0.3);
        EXPECT_GT(foot.getGap(corrected), -1e-10);
        EXPECT_LE(world.system.calcKineticEnergy(corrected),
                  world.system.calcKineticEnergy(plain) * (1 + 1e-12));
    }
}

TEST(PositionCorrection, LetsASpinningDieComeToRest) {
    Draw draw(3);
    for (int trial = 0; trial < 8; ++trial) {
        ContactWorld world(gravityOnSlope(10));
        MobilizedBody::Free die(world.matter.Ground(),
                                MassProperties(1, Vec3(0), UnitInertia::brick(0.1, 0.1, 0.1)));
        for (int corner = 0; corner < 8; ++corner)
            world.addFoot(
                die,
                Vec3(corner & 1 ? 0.1 : -0.1, corner & 2 ? 0.1 : -0.1, corner & 4 ? 0.1 : -0.1),
                0.1 * trial, 0.5);
        die.setQToFitTransform(world.initial(), Transform(draw.rotation(), Vec3(0, 0.3, 0)));
        die.setUToFitAngularVelocity(world.initial(), 5 * draw.vec3());
        EXPECT_LT(stepping(world.system, 2e-3, {.correctsPositions = true}).to(4).getU().normInf(),
                  1e-8)
            << trial;

        SemiExplicitEulerTimeStepper stepper(world.system);
        stepper.initialize(world.initial());
        for (int k = 1; k <= 2000; ++k) stepper.stepTo(2e-3 * k);
        EXPECT_LT(stepper.getState().getU().normInf(), 1e-8) << trial;
    }
}

TEST(PositionCorrection, LetsAStackComeToRest) {
    ContactWorld world;
    MobilizedBody below = world.matter.Ground();
    for (int i = 0; i < 3; ++i) {
        MobilizedBody::Free box(world.matter.Ground(), Vec3(0.02 * i, 0.11 + 0.21 * i, 0),
                                MassProperties(1, Vec3(0), UnitInertia::brick(0.2, 0.1, 0.2)),
                                Vec3(0));
        for (int corner = 0; corner < 4; ++corner)
            world.add<PointPlaneContact>(
                below, YAxis, i > 0 ? 0.1 : 0, box,
                Vec3(corner & 1 ? 0.2 : -0.2, -0.1, corner & 2 ? 0.2 : -0.2), 0.2, 0.7, 0.5, 0);
        below = box;
    }
    Course run = stepping(world.system, 1e-3, {.correctsPositions = true});
    EXPECT_CLOSE(below.getBodyOriginLocation(run.to(1)), Vec3(0.04, 0.5, 0), 1e-3);
    EXPECT_LT(run.to(1).getU().normInf(), 1e-8);
}

TEST(PositionCorrection, LiftsAWholeColumn) {
    Beads column;
    for (int i = 0; i < 20; ++i) {
        column.add(-0.01 * (i + 1), 0, G);
        column.join(i, make_shared<NewtonImpactNSL>(0.5));
    }
    EXPECT_LT(stepping(*column.system, 1e-2, {.correctsPositions = true}).to(1).getY().normInf(),
              1e-10);
}

TEST(MoreauJean, BearsStiffForcesThatItHasNoJacobianFor) {
    ContactWorld world(Vec3(-G, 0, 0));
    const MassProperties unit(1, Vec3(0), Inertia(1));
    MobilizedBody::Slider foot(world.matter.Ground(), unit), load(foot, unit);
    Force::MobilityLinearSpring(world.forces, load, MobilizerQIndex(0), 1e9, 0);
    Force::MobilityLinearDamper(world.forces, load, MobilizerUIndex(0), 1e5);
    const UnilateralContact& floor = world.add<HardStopLower>(foot, MobilizerQIndex(0), -0.1, 0);
    Course run = stepping(world.system, 1e-2, {.theta = 1});
    const State& state = run.to(1);
    EXPECT_NEAR(floor.getForce(state)[0], 2 * G, 1e-6);
    EXPECT_NEAR(load.getLength(state) * 1e9, -G, 1e-5);
}

TEST_P(EachScheme, CallsAPeriodicReporterOnAndOffItsGrid) {
    for (const Real period : {0.05, 0.0123}) {
        DroppedBall ball(0);
        std::vector<Real> times;
        reportEvery(*ball.system, period, [&](const State& s) {
            times.push_back(s.getTime());
            EXPECT_NEAR(q0(s), exactHeight(s.getTime(), 0), 1e-2);
            // No speed is made up between that before the impact and that after it.
            if (GetParam().name == "SchatzmanPaoli") return;
            EXPECT_LT(std::min(std::abs(u0(s)), std::abs(u0(s) + G * s.getTime())), 1e-9);
        });
        start(*ball.system, 1e-3).to(1);
        ASSERT_EQ(times.size(), std::size_t(1 / period + 1e-9) + 1);
        for (std::size_t k = 0; k < times.size(); ++k)
            EXPECT_NEAR(times[k], Real(k) * period, 1e-15);
    }
}

// This is the handler of a model without contact, which bounces the ball itself.
TEST_P(EachScheme, CallsATriggeredHandlerOnceForEachCrossing) {
    Slide ball(G);
    std::vector<Real> times;
    handleWhen(ball.system, crossing(q0), [&](State& s) {
        times.push_back(s.getTime());
        s.updU() *= -0.8;
    });
    ball.system.realizeTopology();
    ball.system.updDefaultState().updQ()[0] = 1;
    Course run = start(ball.system, 1e-4);
    run.to(2.5);
    EXPECT_THAT(times, testing::Pointwise(testing::DoubleNear(1.5e-3),
                                          {0.451524, 1.173961, 1.751912, 2.214272}));
    EXPECT_ERROR(run.to(6), "accumulate");
}

TEST_P(EachScheme, LetsHandlersThrowARestingBallAndStopTheRun) {
    DroppedBall ball(0);
    handleAt(*ball.system, 1, [](State& s) { s.updU()[0] = 3; });
    stopWhen(*ball.system, rising([](const State& s) { return q0(s) - 0.4; }));
    Course run = start(*ball.system, 1e-4);
    EXPECT_NEAR(run.to(5).getTime(), 1 + (3 - sqrt(9 - 0.8 * G)) / G, 1e-3);
    EXPECT_EQ(run.integrator->getTerminationReason(), Integrator::EventHandlerRequestedTermination);
}

TEST_P(EachScheme, IntegratesTheVariablesOfOtherSubsystems) {
    DroppedBall ball;
    Subsystem& own = ball.system->updDefaultSubsystem();
    const Measure::Integrate area(own, Measure::Time(own), Measure::Zero(own));
    Course run = start(*ball.system, 1e-3);
    EXPECT_NEAR(area.getValue(run.to(1)), 0.5, 1e-3);
    EXPECT_NEAR(q0(run.to(1)), exactHeight(1), 1e-2);
}

TEST(SchemeSettings, AreChecked) {
    const DroppedBall ball;
    const System& system = *ball.system;
    EXPECT_ERROR(stepping(system, -1), "step size", "-1");
    EXPECT_ERROR(stepping(system, 1e-3, {.theta = 1.5}), "theta", "1.5");
    EXPECT_ERROR(stepping(system, 1e-3, {.solver = {.tolerance = NaN}}), "tolerance", "NaN");
    EXPECT_ERROR(stepping(system, 1e-3, {.solver = {.solver = "magic"}}), "magic");
    EXPECT_ERROR(stepping<SchatzmanPaoliIntegrator>(system, 1e-3, {.correctsPositions = true}),
                 "correctsPositions");
    Beads sunk;
    sunk.add(-0.1, 0);
    sunk.join(0, make_shared<NewtonImpactNSL>(0));
    EXPECT_ERROR(stepping<SchatzmanPaoliIntegrator>(*sunk.system, 1e-3).to(1), "interaction 0",
                 "-0.1", "overlap");
}

} // namespace carom::test
