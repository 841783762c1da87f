// Constraints, locks and Motions that handlers turn on and off in mid-run.
#include "tests/support/Models.h"

namespace carom::test {

class Switching : public MethodTest {};
CAROM_TEST_WITH(Switching, withDaeMethods(allMethods()));

// A cart of mass 1 at speed 2 meets one of mass 3 at t = 0.5, and they move on together.
TEST_P(Switching, ALatchClosesAsAPlasticImpact) {
    Slide cart(0);
    MobilizedBody::Slider wagon(cart.matter.Ground(), MassProperties(3, Vec3(0), Inertia(1)));
    Constraint::Weld latch(cart.body, wagon);
    latch.setDisabledByDefault(true);
    const EnergyAudit audit(cart.system);
    handleWhen(cart.system, rising([&](const State& s) { return q0(s) - wagon.getQ(s); }),
               [&](State& s) { latch.enable(s); });
    start(cart.system, cart.stateAt(-1, 2));
    const State& last = runTo(1.5);
    EXPECT_CLOSE(last.getU(), Vector(2, 0.5), 1e-9);
    EXPECT_CLOSE(last.getQ(), Vector(2, 0.5), 1e-8);
    EXPECT_NEAR(audit.calcAccount(last).jumps, -1.5, 1e-9);
    EXPECT_NEAR(audit.calcAccount(last).lostByIntegrator, 0, 1e-9);
}

TEST_P(Switching, ALatchDoesNotTriggerAgainUntilItHasOpened) {
    Pendulum door;
    const Vec3 catchPoint(sin(0.3), -cos(0.3), 0);
    Constraint::Ball latch(door.matter.Ground(), catchPoint, door.body, Vec3(0));
    latch.setDisabledByDefault(true);
    int closings = 0;
    handleWhen(door.system, falling([](const State& s) { return q0(s) - 0.3; }), [&](State& s) {
        ++closings;
        latch.enable(s);
    });
    handleAt(door.system, 1.5, [&](State& s) {
        latch.disable(s);
        door.body.setU(s, 0.2);
    });
    use(door.system).setAccuracy(1e-6);
    stepper->initialize(door.stateAt(0.5));
    runTo(1.4);
    EXPECT_EQ(closings, 1);
    EXPECT_NEAR(q0(runTo(2.5)), 0.3, 1e-6);
    EXPECT_EQ(closings, 2);
}

// A load that grows as 10 t breaks a weld of strength 4 at t = 0.4, and then moves the cart.
TEST_P(Switching, AWeldBreaks) {
    Slide cart(0);
    cart.push([](const State& s) { return 10 * s.getTime(); });
    const Constraint::Weld weld(cart.matter.Ground(), cart.body);
    Real broken = NaN;
    handleWhen(cart.system,
               rising([&](const State& s) { return weld.getMultipliers(s).norm() - 4; },
                      Stage::Acceleration),
               [&](State& s) {
                   broken = s.getTime();
                   EXPECT_NEAR(q0(s), 0, 1e-12);
                   weld.disable(s);
               });
    start(cart.system, cart.stateAt(0, 0));
    const State& last = runTo(1);
    EXPECT_NEAR(broken, 0.4, 1e-9);
    EXPECT_EQ(last.getNMultipliers(), 0);
    EXPECT_NEAR(u0(last), 5 * (1 - 0.16), tolerance());
    EXPECT_NEAR(q0(last), 5 * ((1 - 0.064) / 3 - 0.16 * 0.6), tolerance());
}

// The ball falls in the intervals from 0.2 to 0.4 and from 0.6 to 0.8, each time from rest.
TEST_P(Switching, ALockComesAndGoes) {
    Slide ball(G);
    ball.body.lockByDefault();
    handleEvery(ball.system, 0.2, [&](State& s) {
        if (s.getTime() == 0) return;
        if (ball.body.isLocked(s)) ball.body.unlock(s);
        else ball.body.lock(s);
    });
    start(ball.system, ball.stateAt(5, 5));
    const State& last = runTo(0.9);
    ball.system.realize(last);
    EXPECT_NEAR(q0(last), -G * 0.04, tolerance());
    EXPECT_EQ(u0(last), 0);
    EXPECT_CLOSE(ball.body.getOneTau(last, MobilizerUIndex(0)), -G);
}

TEST_P(Switching, OneConstraintTakesOverFromAnotherAndAMotionFromThat) {
    Slide cart(G);
    const Constraint::ConstantSpeed forwards(cart.body, 2);
    Constraint::ConstantAcceleration braking(cart.body, -4);
    braking.setDisabledByDefault(true);
    Motion::Steady backwards(cart.body, -1);
    backwards.setDisabledByDefault(true);
    handleAt(cart.system, 0.25, [&](State& s) {
        forwards.disable(s);
        braking.enable(s);
    });
    handleAt(cart.system, 0.75, [&](State& s) {
        braking.disable(s);
        backwards.enable(s);
    });
    start(cart.system, cart.stateAt(0, 0));
    EXPECT_NEAR(q0(runTo(1)), 0.5 + 0.5 - 0.25, tolerance());
}

TEST_P(Switching, ALatchThatCannotCloseIsAnErrorThatNamesIt) {
    Slide cart(0);
    Constraint::Ball latch(cart.matter.Ground(), Vec3(0, 0.3, 0), cart.body, Vec3(0));
    latch.setDisabledByDefault(true);
    handleAt(cart.system, 0.01, [&](State& s) { latch.enable(s); });
    start(cart.system, cart.stateAt(0, 1));
    EXPECT_ERROR(runTo(1), "constraint 0 (Ball", "residual 0.3", "t = 0.01");
    EXPECT_NEAR(q0(integrator->getAdvancedState()), 0.01, 1e-12);
}

TEST(Motions, OneOnAQuaternionGivesTheAngularVelocityAndAcceleration) {
    // A turn about z by t squared.
    class Spin : public Motion::Custom::Implementation {
        Motion::Level getLevel(const State&) const override { return Motion::Position; }
        static Vec4 at(const State& s, Real phase) {
            return {cos(square(s.getTime()) / 2 + phase), 0, 0,
                    sin(square(s.getTime()) / 2 + phase)};
        }
        void calcPrescribedPosition(const State& s, int, Real* q) const override {
            Vec4::updAs(q) = at(s, 0);
        }
        void calcPrescribedPositionDot(const State& s, int, Real* qdot) const override {
            Vec4::updAs(qdot) = s.getTime() * at(s, Pi / 2);
        }
        void calcPrescribedPositionDotDot(const State& s, int, Real* qdotdot) const override {
            Vec4::updAs(qdotdot) = at(s, Pi / 2) - square(s.getTime()) * at(s, 0);
        }
    };
    World world(Vec3(0));
    MobilizedBody::Ball top(world.matter.Ground(), MassProperties(1, Vec3(0), Inertia(3)));
    const Motion::Custom spin(top, new Spin);
    const EnergyAudit audit(world.system);
    const State last = simulate(world.system, world.system.realizeTopology(), 1.5);
    EXPECT_CLOSE(top.getU(last), Vec3(0, 0, 3));
    EXPECT_CLOSE(top.getUDot(last), Vec3(0, 0, 2));
    EXPECT_CLOSE(top.getTauAsVector(last), Vector(Vec3(0, 0, -6)));
    EXPECT_CLOSE(audit.getWork(last, spin), 13.5, 1e-6);
}

TEST(Motions, ALockSurvivesAChangeToEulerAngles) {
    World world;
    const MobilizedBody::Free body(world.matter.Ground(), Body::Rigid());
    const Transform X = Draw(1).transform();
    State state = world.system.realizeTopology(), converted;
    body.setQToFitTransform(state, X);
    body.lock(state);
    world.matter.convertToEulerAngles(state, converted);
    converted.updQ() = 0;
    world.system.project(converted);
    EXPECT_CLOSE(body.getBodyTransform(converted), X);
}

TEST(Motions, BadOnesAreRefused) {
    Slide cart(0);
    EXPECT_ERROR(Motion::Steady(cart.matter.Ground(), 1), "body 0");
    EXPECT_ERROR(Motion::Sinusoid(cart.body, Motion::Position, NaN, 1, 0), "amplitude", "NaN");
    const Motion::Steady motor(cart.body, 1);
    EXPECT_ERROR(Motion::Steady(cart.body, 2), "body 1", "clearMotion");
    State state = cart.stateAt(0, 0);
    EXPECT_ERROR(motor.setOneRate(state, MobilizerUIndex(1), 2), "index 1");
    EXPECT_ERROR(cart.body.lockAt(state, Vec2(0)), "size");
    EXPECT_ERROR(cart.body.lockAt(state, NaN), "body 1", "NaN");
    EXPECT_FALSE(cart.body.isLocked(state));
    cart.body.clearMotion();
    EXPECT_ERROR(motor.setRate(state, 2), "clearMotion");

    const MobilizedBody::Ball ball(cart.body, Body::Rigid());
    state = cart.stateAt(0, 0);
    ball.lockAt(state, Vec4(2, 0, 0, 0));
    EXPECT_ERROR(cart.system.project(state), "body 2", "quaternion of length 2");
}

TEST(Motions, OneMayCallTheOperators) {
    class Curious : public Motion::Custom::Implementation {
    public:
        explicit Curious(const SimbodyMatterSubsystem& matter) : matter_(&matter) {}
        Motion::Level getLevel(const State&) const override { return Motion::Velocity; }
        void calcPrescribedVelocity(const State& s, int, Real* u) const override {
            Vector speeds;
            matter_->multiplyByNInv(s, false, Vector(Vec2(3, 0)), speeds);
            *u = speeds[0];
        }
        void calcPrescribedVelocityDot(const State& s, int nu, Real* udot) const override {
            calcPrescribedVelocity(s, nu, udot);
        }

    private:
        const SimbodyMatterSubsystem* matter_;
    };
    Slide cart(0);
    const MobilizedBody::Slider other(cart.matter.Ground(), MassProperties(2, Vec3(0), Inertia(1)));
    Motion::Custom(cart.body, new Curious(cart.matter));
    State state = cart.stateAt(0, 0);
    other.setU(state, 7);
    cart.system.project(state);
    EXPECT_CLOSE(state.getU(), Vector(Vec2(3, 7)));
    Vector udot;
    Vector_<SpatialVec> A;
    cart.matter.calcAcceleration(state, Vector(2, 1.0), Vector_<SpatialVec>(3, SpatialVec(Vec3(0))),
                                 udot, A);
    EXPECT_CLOSE(udot, Vector(Vec2(3, 0.5)));
}

} // namespace carom::test
