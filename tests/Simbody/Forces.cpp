#include "tests/support/Models.h"

namespace carom::test {

namespace {

Real accelerationAt(const Slide& model, Real q, Real u) {
    const State state = model.stateAt(q, u);
    model.system.realize(state);
    return state.getUDot()[0];
}

} // namespace

TEST(Forces, AStopPushesButNeverPulls) {
    Slide cart(0);
    Force::MobilityLinearStop(cart.forces, cart.body, MobilizerQIndex(0), 100, 0.5, -1, 1);
    EXPECT_EQ(accelerationAt(cart, 0.5, 1), 0);
    EXPECT_CLOSE(accelerationAt(cart, 1.1, 2), -20);
    EXPECT_CLOSE(accelerationAt(cart, -1.1, 1), 5);
    EXPECT_EQ(accelerationAt(cart, 1.1, -3), 0);
}

TEST(Forces, TwoPointElementsActAlongTheLine) {
    Slide cart(0);
    const MobilizedBody& ground = cart.matter.Ground();
    Force::TwoPointLinearSpring(cart.forces, ground, Vec3(0, 4, 0), cart.body, Vec3(0), 10, 1);
    Force::TwoPointLinearDamper(cart.forces, ground, Vec3(0, 4, 0), cart.body, Vec3(0), 5);
    Force::TwoPointConstantForce(cart.forces, ground, Vec3(0, 4, 0), cart.body, Vec3(0), 7);
    EXPECT_CLOSE(accelerationAt(cart, 3, 2), 0.6 * (-10 * 4 - 5 * 1.2 + 7));
}

TEST(Forces, ParametersLiveInTheState) {
    Slide ball(G);
    const Force::MobilityLinearSpring spring(ball.forces, ball.body, 0, 4, 0);
    const Force::DiscreteForces loads(ball.forces, ball.matter);
    State state = ball.stateAt(1, 0);
    const auto udot = [&] {
        ball.system.realize(state);
        return state.getUDot()[0];
    };
    EXPECT_CLOSE(udot(), -G - 4);
    ball.gravity.setMagnitude(state, 1);
    EXPECT_CLOSE(udot(), -5);
    spring.setQZero(state, 2);
    loads.setOneMobilityForce(state, ball.body, MobilizerUIndex(0), 10);
    EXPECT_CLOSE(udot(), 13);
    spring.disable(state);
    ball.gravity.setBodyIsExcluded(state, ball.body, true);
    EXPECT_CLOSE(udot(), 10);
    EXPECT_EQ(ball.system.calcPotentialEnergy(state), 0);
    EXPECT_CLOSE(accelerationAt(ball, 1, 0), -G - 4);
}

TEST(Forces, ADisabledBushingStopsDissipating) {
    Slide cart(0);
    const Force::LinearBushing damper(cart.forces, cart.matter.Ground(), cart.body, Vec6(0),
                                      Vec6(1));
    handleAt(cart.system, 1, [&](State& s) { damper.disable(s); });
    const State last = simulate(cart.system, cart.stateAt(0, 1), 2, {.accuracy = 1e-10});
    EXPECT_NEAR(u0(last), exp(-1), 1e-9);
    EXPECT_NEAR(damper.getDissipatedEnergy(last), (1 - exp(-2)) / 2, 1e-9);
}

TEST(Forces, BadParametersAreRefused) {
    Slide cart(0);
    EXPECT_ERROR(Force::MobilityLinearDamper(cart.forces, cart.body, 0, -1), "damping", "-1");
    EXPECT_ERROR(Force::MobilityLinearSpring(cart.forces, cart.body, 1, 1, 0), "index 1", "body 1");
    EXPECT_ERROR(Force::Gravity(cart.forces, cart.matter, Vec3(NaN)), "Gravity", "NaN");
    EXPECT_ERROR(Force::MobilityLinearStop(cart.forces, cart.body, MobilizerQIndex(0), 1, 1, 2, 1),
                 "bounds");
    EXPECT_EQ(cart.forces.getNumForces(), 1);
}

TEST(Decorations, AreListedByTheSystem) {
    Pendulum pendulum;
    pendulum.body.addBodyDecoration(
        Vec3(1, 0, 0), DecorativeSphere(0.1).setColor(Red).setTransform(Vec3(0, 2, 0)));
    DecorationSubsystem(pendulum.system)
        .addRubberBandLine(GroundIndex, Vec3(0), pendulum.body, Vec3(0), DecorativeLine());
    const State last = simulate(pendulum.system, pendulum.stateAt(0), 1);

    Array_<DecorativeGeometry> geometry;
    for (const Stage stage : {Stage::Topology, Stage::Position})
        pendulum.system.calcDecorativeGeometryAndAppend(last, stage, geometry);
    ASSERT_EQ(geometry.size(), 2U);
    EXPECT_EQ(geometry[0].getTransform().p(), Vec3(1, 2, 0));
    EXPECT_CLOSE(geometry[1].getShape().point2, Vec3(0, -1, 0));
}

} // namespace carom::test
