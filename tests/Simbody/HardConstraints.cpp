// Constraints that are redundant, singular, in conflict or misused.
#include "tests/support/Models.h"

namespace carom::test {

namespace {

/// Cranks of 1 and a coupler of 2, in a plane that has the tilt given.
struct Parallelogram : World {
    explicit Parallelogram(const Rotation& tilt = {}) : World(Vec3(0)) {
        const auto bar = [](Real length) {
            return MassProperties(1, Vec3(length / 2, 0, 0), Inertia(square(length) / 3));
        };
        crank = Mobod::Pin(matter.Ground(), tilt, bar(1), Transform());
        MobilizedBody::Pin coupler(crank, Vec3(1, 0, 0), bar(2), Transform());
        MobilizedBody::Pin other(matter.Ground(), {tilt, tilt * Vec3(2, 0, 0)}, bar(1),
                                 Transform());
        closure = Constraint::Ball(coupler, Vec3(2, 0, 0), other, Vec3(1, 0, 0));
    }
    State stateAt(Real angle, Real rate) const {
        State state = system.realizeTopology();
        state.setQ(angle * Vector(Vec3(1, -1, 1)));
        state.setU(rate * Vector(Vec3(1, -1, 1)));
        return state;
    }

    MobilizedBody::Pin crank;
    Constraint::Ball closure;
};

} // namespace

class HardConstraints : public MethodTest {};
CAROM_TEST_WITH(HardConstraints, withDaeMethods(errorControlledMethods()));

TEST_P(HardConstraints, EventsWithConstraints) {
    Bob bob;
    std::vector<Real> times;
    const auto expectOnRod = [](const State& s) { EXPECT_NEAR(s.getQ().norm(), 1, 1e-8); };
    handleWhen(bob.system, falling(q0), [&](State& s) {
        expectOnRod(s);
        times.push_back(s.getTime());
        s.updU() *= -1;
    });
    reportEvery(bob.system, 0.0317, expectOnRod);
    start(bob.system, bob.stateAt(Vec3(1, 0, 0)));
    runTo(10);
    ASSERT_EQ(times.size(), 8U);
    for (int k = 0; k < 8; ++k) EXPECT_NEAR(times[k], (2 * k + 1) * 0.5919604869, tolerance());
}

TEST_P(HardConstraints, ABobSwingsOnTwoRodsAsOnOne) {
    Bob bob(2);
    const Constraint::Rod second(bob.matter.Ground(), bob.body, 1);
    const State hanging = bob.stateAt(Vec3(0, -1, 0));
    bob.system.realize(hanging);
    EXPECT_CLOSE(hanging.getMultipliers(), Vector(2, G));
    EXPECT_THAT(bob.matter.findRedundantConstraints(hanging),
                testing::ElementsAre(second.getConstraintIndex()));
    EXPECT_THAT(bob.matter.findIndependentEquations(hanging), testing::ElementsAre(0));

    start(bob.system, bob.stateAt(Vec3(sin(Pi / 5), -cos(Pi / 5), 0)));
    EXPECT_NEAR(q0(runTo(1)), sin(-0.626001437398), tolerance());
}

TEST_P(HardConstraints, AParallelogramKeepsItsBranchThroughTheFlatPoses) {
    for (const Rotation& tilt : {Rotation(), Rotation(0.9, UnitVec3(1, -2, 3))}) {
        const Parallelogram model(tilt);
        start(model.system, model.stateAt(1, 3));
        EXPECT_CLOSE(runTo(20).getQ(), Vector(Vec3(61, -61, 61)), tolerance() / 61);
    }
}

TEST_P(HardConstraints, StepsMayEndAtTheFlatPosesOrNearThem) {
    for (const Real offset : {0.0, 1e-12, -1e-9, 1e-7, -3e-6, 1e-5, -1e-4}) {
        Parallelogram model(Rotation(0.9, UnitVec3(1, -2, 3)));
        for (int k = 1; k <= 2; ++k) handleAt(model.system, (k * Pi + offset) / 3, [](State&) {});
        start(model.system, model.stateAt(0, 3));
        EXPECT_CLOSE(runTo(3).getQ(), Vector(Vec3(9, -9, 9)), tolerance()) << offset;
    }
}

// Round-off decides how a method that creeps up to the pose gets through, so this tries many
// planes.
TEST(Ida, KeepsItsSpeedThroughAnEventAtAFlatPose) {
    for (const DaeForm form :
         {DaeForm::Index3, DaeForm::StabilizedIndex2, DaeForm::StabilizedIndex1})
        for (int trial = 0; trial < 20; ++trial) {
            Parallelogram model(Rotation(0.9 + 0.01 * trial, UnitVec3(1, -2, 3)));
            handleAt(model.system, (Pi - 1e-9) / 3, [](State&) {});
            IdaIntegrator integrator(model.system, form);
            integrator.setAccuracy(1e-8);
            TimeStepper stepper(model.system, integrator);
            stepper.initialize(model.stateAt(0, 3));
            stepper.stepTo(1.2);
            EXPECT_NEAR(u0(stepper.getState()), 3, 1e-6) << trial;
        }
}

TEST_P(HardConstraints, InconsistentPositionsNameBothRods) {
    Bob bob;
    Constraint::Rod(bob.matter.Ground(), bob.body, 1.5);
    EXPECT_ERROR(start(bob.system, bob.stateAt(Vec3(1, 0, 0))),
                 "constraint 0 (Rod, on bodies 0 and 1) has the residual 0.25,",
                 "constraint 1 (Rod, on bodies 0 and 1) has the residual 0.25.", "t = 0");
}

TEST_P(HardConstraints, InconsistentVelocitiesAndAccelerations) {
    Slide cart(0), other(0);
    Constraint::ConstantAcceleration(cart.body, 1);
    Constraint::ConstantAcceleration(cart.body, 3);
    EXPECT_ERROR(start(cart.system, cart.stateAt(0, 0)), "constraint 0 (ConstantAcceleration",
                 "constraint 1", "residual 1");
    Constraint::ConstantSpeed(other.body, 2);
    Motion::Steady(other.body, 5);
    EXPECT_ERROR(start(other.system, other.stateAt(0, 0)), "velocity",
                 "constraint 0 (ConstantSpeed", "residual 3");
}

// The slider is pulled out until the rod cannot reach it, at t = 1.
TEST_P(HardConstraints, AMechanismDrivenPastItsReachStopsThere) {
    Slide cart(0);
    MobilizedBody::Slider follower(cart.matter.Ground(), Rotation(Pi / 2, ZAxis),
                                   MassProperties(1, Vec3(0), Inertia(1)), Transform());
    Constraint::Rod(cart.body, follower, 1);
    Motion::Sinusoid(cart.body, Motion::Position, 2, Pi / 6, 0);
    State state = cart.stateAt(0, 0);
    follower.setQ(state, 1);
    use(cart.system).setAccuracy(1e-5);
    stepper->initialize(state);
    EXPECT_ERROR(runTo(2), "t = ");
    EXPECT_NEAR(integrator->getAdvancedTime(), 1, 1e-3);
    EXPECT_TRUE(integrator->getAdvancedState().getY().isFinite());
}

TEST(HardConstraint, ReadingBelowTheStage) {
    Bob bob;
    State state = bob.stateAt(Vec3(0, -1, 0));
    bob.system.realize(state);
    state.updQ() = state.updU() = 0.5;
    EXPECT_ERROR(bob.body.getBodyTransform(state), "stage Position", "stage Time");
    EXPECT_ERROR(state.getQErr(), "stage Position", "stage Time");
    EXPECT_ERROR(state.getUErr(), "stage Velocity", "stage Time");
    EXPECT_ERROR(state.getQDot(), "stage Velocity", "stage Time");
    EXPECT_ERROR(state.getUDot(), "stage Acceleration", "stage Time");
    EXPECT_ERROR(state.getMultipliers(), "stage Acceleration", "stage Time");
    EXPECT_ERROR(bob.rod.getPositionError(state), "stage Position", "stage Time");
    EXPECT_ERROR(bob.rod.getRodTension(state), "stage Acceleration", "stage Time");
}

TEST(HardConstraint, ACopyAfterAChange) {
    Bob bob;
    State state = bob.stateAt(Vec3(0, -1, 0));
    bob.system.realize(state);
    State assigned = state;
    bob.system.realize(assigned);
    bob.body.setQ(state, Vec3(0.6, -0.8, 0));
    assigned = state;
    for (const State& copy : {State(state), std::move(assigned)}) {
        bob.system.realize(copy);
        EXPECT_CLOSE(bob.body.getUDot(copy), Vec3(-4.7088, -3.5316, 0));
    }
}

TEST(HardConstraint, ATwinSystemUsesItsOwnConstraints) {
    Bob light, heavy(2);
    const State state = light.stateAt(Vec3(0, -1, 0));
    light.system.realize(state);
    heavy.system.realizeTopology();
    EXPECT_ERROR(heavy.rod.getRodTension(state), "another System");
    heavy.system.realize(state);
    EXPECT_CLOSE(heavy.rod.getRodTension(state), 2 * G);
}

TEST(HardConstraint, AFailedProjectionLeavesTheState) {
    Bob bob;
    Constraint::ConstantSpeed(bob.body, 1);
    Constraint::ConstantSpeed(bob.body, 2);
    State state = bob.stateAt(Vec3(0, -3, 0));
    const Vector before = state.getY();
    EXPECT_ERROR(bob.system.project(state), "constraint 1", "constraint 2", "residual 0.5");
    EXPECT_EQ((state.getY() - before).norm(), 0);
}

TEST(HardConstraint, APlanarLoopCarriesNoForceOutOfItsPlane) {
    for (int seed = 0; seed < 20; ++seed) {
        Draw draw(seed);
        const Rotation tilt(std::pow(10, -seed / 2.0), UnitVec3(draw.vec3()));
        const Parallelogram flat, tilted(tilt);
        const State expected = flat.stateAt(1, 3), state = tilted.stateAt(1, 3);
        flat.system.realize(expected);
        tilted.system.realize(state);
        EXPECT_CLOSE(~tilt * tilted.closure.getMultipliers(state),
                     flat.closure.getMultipliers(expected), 1e-4);
        EXPECT_CLOSE(state.getUDot(), expected.getUDot(), 1e-9);
    }
}

TEST(HardConstraint, RankDoesNotDependOnUnits) {
    for (const Real length : {1e-6, 1.0, 1e4}) {
        World world;
        const Real mass = cube(length);
        MobilizedBody::Free body(
            world.matter.Ground(),
            MassProperties(mass, Vec3(length, 0, 0), UnitInertia(2 * square(length))));
        const Constraint::Weld weld(world.matter.Ground(), body);
        const State state = world.system.realizeTopology();
        world.system.realize(state);
        EXPECT_EQ(world.system.calcConstraintRank(state).redundantCount, 0);
        EXPECT_CLOSE(weld.getWeldReactionOnBody2(state)[0] / (mass * G * length), Vec3(0, 0, -1));
        EXPECT_CLOSE(weld.getWeldReactionOnBody1(state)[1] / (mass * G), Vec3(0, 1, 0));
    }
}

TEST(HardConstraint, OneBetweenBodiesThatCannotMoveIsHarmless) {
    Pendulum pendulum;
    MobilizedBody::Weld post(pendulum.matter.Ground(), Body::Rigid());
    Constraint::Weld(pendulum.matter.Ground(), post);
    Constraint::Ball(pendulum.body, pendulum.body);
    Constraint::Ball(pendulum.matter.Ground(), Vec3(0), pendulum.body, Vec3(0, 1, 0));
    const State state = pendulum.stateAt(1);
    pendulum.system.realize(state);
    EXPECT_NEAR(state.getUDot()[0], -4.127415, 1e-6);
    EXPECT_EQ(state.getMultipliers().norm(), 0);
    EXPECT_EQ(pendulum.matter.findRedundantConstraints(state).size(), 3U);
    EXPECT_NEAR(pendulum.system.calcEnergy(simulate(pendulum.system, state, 1, {.accuracy = 1e-9})),
                -G * cos(1.0), 1e-6);
}

TEST(HardConstraint, BadArgumentsAreRefusedAndAddNothing) {
    Bob bob, other;
    MobilizedBody& ground = bob.matter.Ground();
    EXPECT_ERROR(Constraint::Rod(ground, bob.body, -1), "length", "Rod", "-1");
    EXPECT_ERROR(Constraint::Ball(ground, Vec3(NaN), bob.body, Vec3(0)), "first point", "NaN");
    EXPECT_ERROR(Constraint::PointInPlane(ground, UnitVec3(0, 0, 0), 0, bob.body, Vec3(0)),
                 "normal");
    EXPECT_ERROR(Constraint::Weld(ground, other.body), "another System");
    EXPECT_ERROR(Constraint::ConstantSpeed(bob.body, MobilizerUIndex(3), 1), "index 3", "body 1");
    EXPECT_ERROR(Constraint::CoordinateCoupler(bob.matter, new Function::Linear(Vector(3, 1.0)),
                                               {bob.body}, {MobilizerQIndex(0)}),
                 "size 2", "1 values");
    EXPECT_ERROR(Constraint::Custom(static_cast<Constraint::Custom::Implementation*>(nullptr)),
                 "null");
    EXPECT_ERROR(Constraint::Ball().getDefaultRadius(), "empty");
    EXPECT_ERROR(Constraint::Ball::downcast(bob.rod), "isInstanceOf");
    EXPECT_EQ(bob.matter.getNumConstraints(), 1);

    State state = bob.stateAt(Vec3(1, 0, 0));
    EXPECT_ERROR(bob.rod.setRodLength(state, NaN), "length", "NaN");
    EXPECT_EQ(bob.rod.getRodLength(state), 1);
}

TEST(HardConstraint, ACustomOneThatIsIncompleteOrInconsistentIsNamed) {
    class Lopsided : public Constraint::Custom::Implementation {
    public:
        explicit Lopsided(MobilizedBody& body)
            : Implementation(body.updMatterSubsystem(), 0, 0, 1),
              body_(addConstrainedMobilizer(body)) {}
        void calcAccelerationErrors(const State&, const Spatials&, const LikeU& udot,
                                    Array_<Real>& errors) const override {
            errors[0] = 2 * udot[ConstrainedUIndex(0)] - 1;
        }
        void addInAccelerationConstraintForces(const State& s, const Array_<Real>& lambda,
                                               Spatials&, LikeU& forces) const override {
            addInOneMobilityForce(s, body_, MobilizerUIndex(0), lambda[0], forces);
        }

    private:
        ConstrainedMobilizerIndex body_;
    };
    Slide ball(G);
    auto* const element = new Lopsided(ball.body);
    const Constraint::Custom custom(element);
    EXPECT_ERROR(simulate(ball.system, ball.stateAt(0, 0), 1), "constraint 0", "Lopsided",
                 "transpose");
    element->setDefaultNumConstraintEquations(1, 0, 1);
    EXPECT_ERROR(ball.system.realize(ball.stateAt(0, 0)), "Lopsided", "calcPositionErrors");
}

} // namespace carom::test
