// Contacts, stops, ropes and joint friction on a MultibodySystem.
#include "Support.h"
#include "examples/nonsmooth/SliderCrank.h"

namespace carom::test {

class OnBodies : public ApproachTest {};
CAROM_TEST_WITH(OnBodies, approaches());

namespace {

const MassProperties UnitMass(1, Vec3(0), Inertia(1));
const MobilizerQIndex Q0(0);

struct BallOnStop : ContactWorld {
    explicit BallOnStop(Real e)
        : ContactWorld(Vec3(-G, 0, 0)), floor(add<HardStopLower>(ball, Q0, 0, e)) {
        ball.setQ(initial(), 1);
    }

    MobilizedBody::Slider ball{matter.Ground(), UnitMass};
    const UnilateralContact& floor;
};

} // namespace

class HardContact : public MethodTest {};
CAROM_TEST_WITH(HardContact, errorControlledMethods());

TEST_P(HardContact, ZenoComesToRest) {
    BallOnStop world(0.8);
    start(world.system, world.initial());
    const State& state = runTo(6);
    EXPECT_NEAR(q0(state), 0, 1e-8);
    EXPECT_NEAR(u0(state), 0, 1e-8);
    EXPECT_NEAR(world.floor.getForce(state)[0], G, 1e-6);
    EXPECT_EQ(world.floor.getStatus(state), Closed);
}

TEST_P(HardContact, ABlockSticksOrSlidesOnASlope) {
    for (const Real mu : {0.5, 0.3}) {
        ContactWorld world(gravityOnSlope(20));
        MobilizedBody::Translation block(world.matter.Ground(), UnitMass);
        world.addFoot(block, Vec3(0), 0, mu);
        start(world.system, world.initial());
        if (mu == 0.5) EXPECT_LT(runTo(10).getQ().normInf(), 1e-8);
        else EXPECT_NEAR(u0(runTo(1)), 0.589702, 1e-6);
    }
}

TEST(Integrators, RefuseLawsThatTheyWouldIgnore) {
    World world;
    MobilizedBody::Slider ball(world.matter.Ground(), UnitMass);
    world.matter.adoptUnilateralContact(new HardStopLower(ball, Q0, 0, 0.5));
    for (const Method& method : allMethods())
        EXPECT_ERROR(method.make(world.system)->initialize(world.system.realizeTopology()),
                     "ignore", "HardStopLower", "useEventDrivenContact");
    useEventDrivenContact(world.system);
    EXPECT_ERROR(
        SemiExplicitEulerIntegrator(world.system, 1e-3).initialize(world.system.realizeTopology()),
        "error control");
    const NonsmoothConstraint hinge(Constraint::ConstantCoordinate(ball, 0),
                                    make_shared<PlasticityNSL>(1, 1));
    EXPECT_ERROR(locating(world.system), "memory", "MoreauJeanIntegrator");
    EXPECT_ERROR(stepping<D1MinusLinearIntegrator>(world.system, 1e-3), "memory",
                 "MoreauJeanIntegrator");
}

TEST_P(OnBodies, TheSliderCrankMovesAsItsGraphDoes) {
    SliderCrank graph;
    useEventDrivenContact(graph.system);
    ContactWorld world;
    const auto link = [](Real mass, Real inertia) {
        return MassProperties(mass, Vec3(0), Inertia(inertia));
    };
    MobilizedBody::Pin crank(world.matter.Ground(), Vec3(0), link(0.038, 7.4e-5),
                             Vec3(-0.0765, 0, 0)),
        rod(crank, Vec3(0.0765, 0, 0), link(0.038, 5.9e-4), Vec3(-0.153, 0, 0)),
        slider(rod, Vec3(0.153, 0, 0), link(0.076, 2.7e-6), Vec3(0));
    for (const Real end : {-1, 1})
        for (const Real side : {1, -1})
            world.add<PointPlaneContact>(world.matter.Ground(), UnitVec3(0, -side, 0), -0.026,
                                         slider, Vec3(0.05 * end, 0.025 * side, 0), 0.4, 0.01, 0.01,
                                         0);
    world.initial().updU() = Vector(Vec3(150, -225, 75));

    Course bodies = start(world.system, 1e-5);
    start(graph.system, 1e-5).each(10, 3e-3, [&](const State& s) {
        const Vector& q = bodies.to(s.getTime()).getQ();
        EXPECT_CLOSE(Vector(Vec3(q[0], q[0] + q[1], q.sum())), s.getQ(), 1e-7);
    });
}

TEST_P(OnBodies, ARigidBodyMovesAsANewtonEulerSystemDoes) {
    const Vec3 foot(0.1, -0.3, 0.05), inertia(0.05, 0.02, 0.06), velocity(1, 0, 0.2),
        spin(1, 2, -1);
    ContactWorld world;
    MobilizedBody::Free body(world.matter.Ground(), MassProperties(2, Vec3(0), Inertia(inertia)));
    world.addFoot(body, foot, 0.5, 0.3);
    body.setQToFitTranslation(world.initial(), Vec3(0, 0.5, 0));
    body.setUToFitVelocity(world.initial(), SpatialVec(spin, velocity));

    NonSmoothDynamicalSystem graph;
    const auto rigid = make_shared<NewtonEulerDS>(
        makeVector({0, 0.5, 0, 1, 0, 0, 0}), makeVector({1, 0, 0.2, 1, 2, -1}), 2,
        makeMatrix({{0.05, 0, 0}, {0, 0.02, 0}, {0, 0, 0.06}}));
    rigid->setFExtPtr(makeVector({0, -2 * G, 0}));
    graph.insertDynamicalSystem(rigid);
    const auto touch = [&](const Transform& X, const Transform&) {
        return ContactPoint{(X * foot)[1], X * foot, Vec3(0, 1, 0)};
    };
    graph.link(make_shared<Interaction>(make_shared<NewtonImpactFrictionNSL>(0.5, 0, 0.3, 3),
                                        make_shared<NewtonEuler3DR>(touch)),
               rigid);
    useEventDrivenContact(graph);

    Course run = start(world.system, 1e-4);
    const Transform X = body.getBodyTransform(run.to(0.5));
    const Vector q = start(graph, 1e-4).to(0.5).getQ();
    const Real tolerance = within(GetParam().name == "SchatzmanPaoli" ? 2e-3 : 1e-5, 1e-7);
    EXPECT_GT(std::abs(X.p()[1] - (0.5 - G / 8)), 0.1) << "It has struck";
    EXPECT_CLOSE(X.p(), Vec3(q[0], q[1], q[2]), tolerance);
    EXPECT_CLOSE(X.R().asMat33(), Rotation(Quaternion(q[3], q[4], q[5], q[6])).asMat33(),
                 tolerance);
}

// It goes slack where cos(angle) = v^2 / (g L), which is (v0^2 / g - 2) / 3 from the top.
TEST_P(OnBodies, ARopeGoesSlackOnTheWayUp) {
    ContactWorld world;
    MobilizedBody::Translation bob(world.matter.Ground(), UnitMass);
    const UnilateralContact& rope =
        world.add<Rope>(world.matter.Ground(), Vec3(0), bob, Vec3(0), 1, 0);
    bob.setQ(world.initial(), Vec3(0, -1, 0));
    bob.setU(world.initial(), Vec3(sqrt(3.5 * G), 0, 0));
    Course run = start(world.system, 1e-4);
    EXPECT_NEAR(rope.getForce(run.to(3e-4))[0], 4.5 * G, 1e-2);
    Real peak = -1;
    run.each(800, 1e-3, [&](const State& s) {
        const Real height = s.getQ()[1];
        if (s.getU()[1] > 0 && std::abs(height - 0.5) > 0.01) {
            ASSERT_EQ(rope.getStatus(s), height < 0.5 ? Closed : Open);
        }
        peak = std::max(peak, height);
    });
    EXPECT_NEAR(peak, 0.5 + 0.5 * 0.75 / 2, within(2e-3, 2e-6));
}

// Each half swing of a spring with dry friction is shorter by twice the limit over the stiffness.
TEST_P(OnBodies, JointFrictionStopsASpringShortOfItsRest) {
    ContactWorld world(Vec3(0));
    MobilizedBody::Pin wheel(world.matter.Ground(), UnitMass);
    Force::MobilityLinearSpring(world.forces, wheel, Q0, square(Pi), 0);
    const JointFriction friction(wheel, MobilizerUIndex(0), 0.15 * square(Pi));
    wheel.setAngle(world.initial(), 1);
    Course run = start(world.system, 1e-3);
    for (const auto& [time, angle] :
         {std::pair(1, -0.7), std::pair(2, 0.4), std::pair(3, -0.1), std::pair(9, -0.1)})
        EXPECT_NEAR(q0(run.to(time)), angle, within(1e-4, 1e-7));
    EXPECT_EQ(friction.getStatus(run.to(9)), Sticking);
    EXPECT_NEAR(friction.getForce(run.to(9))[0], -0.1 * square(Pi), 1e-3);
}

TEST_P(OnBodies, StaticFrictionHoldsLongerThanDynamic) {
    ContactWorld world;
    MobilizedBody::Translation block(world.matter.Ground(), UnitMass);
    world.add<PointPlaneContact>(world.matter.Ground(), YAxis, 0, block, Vec3(0), 0, 0.5, 0.2, 0);
    addForce(world.forces, [&](const State& s, AppliedForces& applied) {
        applied.addAtMobility(block, 2, G * s.getTime());
    });
    Course run = start(world.system, 1e-4);
    EXPECT_LT(run.to(0.499).getQ().normInf(), 1e-10);
    EXPECT_NEAR(run.to(1).getU()[2], G * (0.375 - 0.2 * 0.5), within(1e-3, 1e-6));
}

// It slides up a slope on which only static friction can hold it.
TEST_P(OnBodies, StaticFrictionCatchesASlipThatTurnsBack) {
    for (const Real speed : {0.0, 1.0, 1.0021, 1.0043}) {
        ContactWorld world(Vec3(-4, -10, 0));
        MobilizedBody::Translation block(world.matter.Ground(), UnitMass);
        world.add<PointPlaneContact>(world.matter.Ground(), YAxis, 0, block, Vec3(0), 0, 0.6, 0.2,
                                     0);
        block.setU(world.initial(), Vec3(speed, 0, 0));
        EXPECT_NEAR(q0(start(world.system, 1e-3).to(1)), square(speed) / 12, within(2e-3, 1e-7));
    }
}

TEST_P(OnBodies, ABallThatHasBouncedStaysWhereItRests) {
    ContactWorld world(gravityOnSlope(15));
    MobilizedBody::Translation ball(world.matter.Ground(), Vec3(0, 0.1, 0), UnitMass, Vec3(0));
    world.addFoot(ball, Vec3(0), 0.3, 0.8);
    Course run = start(world.system, 1e-3);
    const Vector rest = run.to(2).getQ();
    EXPECT_CLOSE(run.to(5).getQ(), rest, 1e-8);
}

// Reports that split steps, some within round-off of their ends, must not show in the tension.
TEST_P(OnBodies, ARopesTensionIsRightAtAnyReport) {
    for (const Real period : {0.0333, 0.1}) {
        ContactWorld world;
        MobilizedBody::Translation bob(world.matter.Ground(), UnitMass);
        const UnilateralContact& rope =
            world.add<Rope>(world.matter.Ground(), Vec3(0), bob, Vec3(0), 1, 0);
        reportEvery(world.system, period, [&](const State& s) {
            if (s.getTime() == 0) return;
            ASSERT_NEAR(rope.getForce(s)[0], G * (-3 * s.getQ()[1] - 1.6), 0.25) << s.getTime();
        });
        bob.setQ(world.initial(), Vec3(0.6, -0.8, 0));
        Course run = start(world.system, 1e-3);
        Real time = 0;
        for (int k = 0; k < 300; ++k) run.to(time += 0.01);
    }
}

TEST_P(OnBodies, SmallSpheresDoNotPassThroughEachOther) {
    for (int trial = 0; trial < 20; ++trial) {
        ContactWorld world(Vec3(0));
        MobilizedBody::Translation ball(world.matter.Ground(), UnitMass);
        world.add<SphereSphereContact>(world.matter.Ground(), Vec3(0), 0.01, ball, Vec3(0), 0.01, 1,
                                       0, 0, 0);
        ball.setQ(world.initial(), Vec3(-0.5 - 0.137 * trial, 1e-3, 0));
        ball.setU(world.initial(), Vec3(1, 0, 0));
        EXPECT_LT(u0(start(world.system, 5e-3).to(4)), -0.9);
    }
}

// The loop's joints hold exactly through an impact, although three of its five equations are
// redundant.
TEST_P(OnBodies, AParallelogramReboundsFromAStop) {
    ContactWorld world(Vec3(0));
    MobilizedBody::Pin left(world.matter.Ground(), Vec3(0), UnitMass, Vec3(0, -1, 0)),
        top(left, Vec3(0), UnitMass, Vec3(-1, 0, 0)),
        right(world.matter.Ground(), Vec3(2, 0, 0), UnitMass, Vec3(0, -1, 0));
    const Constraint::Ball pin(top, Vec3(1, 0, 0), right, Vec3(0)),
        twin(top, Vec3(1, 0, 0), right, Vec3(0));
    world.add<HardStopUpper>(right, Q0, 0.25, 0.5);
    world.initial().updU() = Vector(Vec3(1, -1, 1));
    Course run = start(world.system, 1e-3);
    const State& state = run.to(0.75);
    EXPECT_CLOSE(state.getU(), Vector(Vec3(-0.5, 0.5, -0.5)), within(1e-3, 1e-7));
    EXPECT_NEAR(q0(state), 0, within(2e-3, 1e-7));
    EXPECT_LT(state.getQErr().normInf(), 1e-8);
}

// It lifts off when the table's acceleration, -sin(4 t) times 16, falls below -g.
TEST_P(OnBodies, AShakenTableThrowsItsLoad) {
    ContactWorld world(Vec3(-G, 0, 0));
    MobilizedBody::Slider table(world.matter.Ground(), UnitMass),
        load(world.matter.Ground(), UnitMass);
    Motion::Sinusoid(table, Motion::Position, 1, 4, 0);
    const UnilateralContact& contact =
        world.add<PointPlaneFrictionlessContact>(table, XAxis, 0, load, Vec3(0), 0);
    load.setU(world.initial(), 4);
    const Real liftOff = asin(G / 16) / 4, flight = 0.6 - liftOff;
    Course run = start(world.system, 1e-4);
    EXPECT_NEAR(contact.getForce(run.to(0.1))[0], G - 16 * sin(0.4), within(2e-2, 1e-6));
    EXPECT_NEAR(load.getLength(run.to(0.6)),
                G / 16 + 4 * cos(4 * liftOff) * flight - G * square(flight) / 2,
                within(1e-3, 1e-7));
}

TEST_P(OnBodies, SpheresAndEdgesExchangeMomentum) {
    ContactWorld world(Vec3(0));
    MobilizedBody& ground = world.matter.Ground();
    const MassProperties ball(1, Vec3(0), UnitInertia::sphere(0.1));
    MobilizedBody::Free cue(ground, ball), object(ground, Vec3(0.3, 0.1, 0), ball, Vec3(0));
    world.add<SphereSphereContact>(cue, Vec3(0), 0.1, object, Vec3(0), 0.1, 1, 0, 0, 0);
    MobilizedBody::Translation across(ground, Vec3(0, 0, 0.1), ball, Vec3(0)),
        beyond(ground, Vec3(2, 0, 0.1), ball, Vec3(0));
    for (MobilizedBody* edge : {&across, &beyond})
        world.add<EdgeEdgeContact>(ground, Transform(), 1, *edge,
                                   Rotation(BodyRotationSequence, Pi / 2, ZAxis, Pi, XAxis), 1, 0.5,
                                   0.3, 0.3, 0);
    cue.setUToFitLinearVelocity(world.initial(), Vec3(1, 0, 0));
    for (const MobilizedBody::Translation* edge : {&across, &beyond})
        edge->setU(world.initial(), Vec3(0, 0, -1));
    Course run = start(world.system, 1e-4);
    const State& state = run.to(0.3);
    EXPECT_CLOSE(object.getBodyOriginVelocity(state), Vec3(0.75, sqrt(3) / 4, 0),
                 within(1e-3, 1e-8));
    EXPECT_CLOSE(across.getU(state), Vec3(0, 0, 0.5), 1e-8);
    EXPECT_CLOSE(beyond.getU(state), Vec3(0, 0, -1), 1e-8);
}

TEST_P(OnBodies, ReactionsIncludeTheContactForces) {
    ContactWorld world;
    MobilizedBody::Pin beam(world.matter.Ground(), Vec3(0), UnitMass, Vec3(-1, 0, 0));
    world.addFoot(beam, Vec3(3, 0, 0), 0, 0);
    Course run = start(world.system, 1e-3);
    world.system.realize(run.to(0.1), Stage::Acceleration);
    EXPECT_CLOSE(beam.findMobilizerReactionOnBodyAtMInGround(run.to(0.1))[1], Vec3(0, 0.75 * G, 0),
                 1e-8);
}

TEST(EventDriven, StopsAJointThatIsTakenToStick) {
    ContactWorld world(Vec3(0));
    MobilizedBody::Pin wheel(world.matter.Ground(), UnitMass);
    JointFriction(wheel, MobilizerUIndex(0), 1);
    wheel.setRate(world.initial(), 1.5e-3);
    EXPECT_NEAR(u0(locating<CPodesIntegrator>(world.system, 1e-3).to(0.01)), 0, 1e-12);
}

TEST(EventDriven, ClosesItsEnergyAudit) {
    ContactWorld world(gravityOnSlope(30));
    MobilizedBody::Translation block(world.matter.Ground(), Vec3(0, 0.2, 0), UnitMass, Vec3(0));
    world.addFoot(block, Vec3(0), 0.5, 0.3);
    const EnergyAudit audit(world.system);
    const EnergyAccount account = audit.calcAccount(locating(world.system).to(2));
    EXPECT_LT(account.jumps, -1);
    EXPECT_LT(account.forces.back().work, -1);
    EXPECT_NEAR(account.lostByIntegrator, 0, 1e-7);
}

TEST(MoreauJean, RefusesAStepInWhichABodyIsDrivenIntoAStop) {
    ContactWorld world;
    MobilizedBody::Slider ram(world.matter.Ground(), UnitMass);
    Motion::Steady(ram, 1);
    world.add<HardStopUpper>(ram, Q0, 0.5, 0);
    Course run = stepping(world.system, 1e-2);
    EXPECT_ERROR(run.to(1), "HardStopUpper", "t = 0.5", "residual");
    EXPECT_NEAR(q0(run.stepper.getState()), 0.5, 1e-12);
}

TEST(UnilateralContacts, CheckTheirParametersAndShowTheirGeometry) {
    BallOnStop world(0.5);
    MobilizedBody& ground = world.matter.Ground();
    EXPECT_ERROR(HardStopLower(world.ball, Q0, 0, 1.5), "HardStopLower", "minCOR", "1.5");
    EXPECT_ERROR(PointPlaneContact(ground, YAxis, 0, world.ball, Vec3(0), 0, 0.2, 0.5, 0), "mu_d",
                 "0.5");
    EXPECT_ERROR(JointFriction(world.ball, MobilizerUIndex(0), -1), "JointFriction", "-1");
    EXPECT_ERROR(world.matter.getUnilateralContact(UnilateralContactIndex(1)), "index");
    EXPECT_ERROR(
        NonsmoothConstraint(Constraint::Ball(ground, world.ball), make_shared<RelayNSL>(2)), "Ball",
        "size 3");

    // Simbody 3.8 gives these.
    const UnilateralContact& rope =
        world.add<Rope>(ground, Vec3(5, 0, 0), world.ball, Vec3(0), 7, 0.8);
    State state = world.system.realizeTopology();
    world.ball.setQ(state, 1);
    EXPECT_ERROR(rope.getPerr(state), "stage");
    world.system.realize(state, Stage::Acceleration);
    EXPECT_EQ(Vec3(rope.getSignConvention(), rope.getPerr(state), world.floor.getPerr(state)),
              Vec3(-1, -3, 1));
    EXPECT_NEAR(rope.getAerr(state), G, 1e-12);
}

// As Simbody's users write one: a normal and two tangents, each a constraint of its own.
TEST(UnilateralContacts, CanBeDerived) {
    struct Foot : UnilateralContact {
        Foot(MobilizedBody& ground, MobilizedBody& body)
            : parts{Constraint::NoSlip1D(ground, Vec3(0), XAxis, ground, body),
                    Constraint::PointInPlane(ground, YAxis, 0, body, Vec3(0))} {}
        bool enable(State& state) const override {
            for (const Constraint& part : parts) part.enable(state);
            return true;
        }
        bool disable(State& state) const override {
            for (const Constraint& part : parts) part.disable(state);
            return true;
        }
        bool isEnabled(const State& state) const override { return !parts[0].isDisabled(state); }
        Real calcEffectiveCOR(const State&, Real, Real, Real) const override { return 0; }
        bool hasFriction(const State&) const override { return true; }
        Real calcEffectiveCOF(const State&, Real, Real) const override { return 0.3; }
        std::array<Constraint, 2> parts;
    };
    ContactWorld world(gravityOnSlope(30));
    MobilizedBody::Translation block(world.matter.Ground(), UnitMass);
    world.add<Foot>(world.matter.Ground(), block);
    EXPECT_CLOSE(stepping(world.system, 1e-2).to(1).getU(), Vector(Vec3(2.3562872367, 0, 0)), 1e-9);
}

// The figures are those of Simbody 3.8.
TEST(SimbodysStepper, BouncesAsSimbodyDoes) {
    BallOnStop world(0.8);
    SemiExplicitEulerTimeStepper stepper(world.system);
    EXPECT_ERROR(stepper.stepTo(1), "initialize");
    stepper.setImpulseSolver(new PLUSImpulseSolver(0.01));
    stepper.initialize(world.initial());
    EXPECT_EQ(stepper.getDefaultImpactCaptureVelocityInUse(), 0.002);
    for (int k = 1; k <= 50; ++k)
        EXPECT_EQ(stepper.stepTo(0.01 * k), Integrator::ReachedScheduledEvent);
    EXPECT_CLOSE(stepper.getState().getY(), Vector(Vec2(0.161865, 3.0411)), 1e-9);
    for (int k = 51; k <= 600; ++k) stepper.stepTo(0.01 * k);
    EXPECT_LT(stepper.getState().getY().normInf(), 1e-10);
}

TEST(SimbodysStepper, PassesAnImpactAlongInSequence) {
    ContactWorld world(Vec3(0));
    std::vector<MobilizedBody::Slider> balls;
    for (int i = 0; i < 4; ++i) {
        balls.emplace_back(world.matter.Ground(), Vec3(i, 0, 0), UnitMass, Vec3(0));
        if (i > 0)
            world.add<SphereSphereContact>(balls[i - 1], Vec3(0), 0.5, balls[i], Vec3(0), 0.5, 1, 0,
                                           0, 0);
    }
    balls[0].setU(world.initial(), 1);
    SemiExplicitEulerTimeStepper stepper(world.system);
    stepper.setInducedImpactModel(SemiExplicitEulerTimeStepper::Sequential);
    stepper.initialize(world.initial());
    stepper.stepTo(0.01);
    EXPECT_CLOSE(stepper.getState().getU(), Vector(Vec4(0, 0, 0, 1)), 1e-10);
}

} // namespace carom::test
