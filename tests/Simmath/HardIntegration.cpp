// Runs that cannot go on, and must say why.
#include "tests/support/Models.h"

namespace carom::test {

class HardIntegration : public MethodTest {
protected:
    void expectStoppedNear(Real time, Real within) const {
        EXPECT_NEAR(stepper->getTime(), time, within);
        EXPECT_TRUE(stepper->getState().getY().isFinite());
    }
};
CAROM_TEST_WITH(HardIntegration, withDaeMethods(errorControlledMethods()));

TEST_P(HardIntegration, AStepIntoThePast) {
    Pendulum pendulum;
    start(pendulum.system, pendulum.stateAt(0.1));
    runTo(5);
    EXPECT_ERROR(runTo(1), "earlier");
    EXPECT_EQ(stepper->getTime(), 5);
    EXPECT_EQ(runTo(5.5).getTime(), 5.5);
}

TEST_P(HardIntegration, BadSettings) {
    Pendulum pendulum;
    use(pendulum.system);
    EXPECT_EQ(integrator->getState().getSystemStage(), Stage::Empty);
    EXPECT_ERROR(runTo(1), "initialize");
    EXPECT_ERROR(integrator->stepTo(1), "initialize");
    EXPECT_ERROR(integrator->setAccuracy(-1), "accuracy", "-1");
    stepper->initialize(pendulum.stateAt(1));
    EXPECT_ERROR(runTo(NaN), "NaN");
}

TEST_P(HardIntegration, NaNInATrialStepOnly) {
    Slide cart(0);
    cart.push([](const State& s) { return -50 * std::pow(u0(s), 1.5); });
    use(cart.system).setInitialStepSize(1);
    stepper->initialize(cart.stateAt(0, 1));
    EXPECT_NEAR(u0(runTo(1)), 1.0 / 676, tolerance() / 100);
}

TEST_P(HardIntegration, NaNForce) {
    Slide cart(0);
    cart.push([](const State& s) { return sqrt(0.5 - s.getTime()); });
    start(cart.system, cart.stateAt(0, 0));
    EXPECT_ERROR(runTo(1), "NaN", "force element 1", "t = 0.5");
    expectStoppedNear(0.5, 1e-5);
}

TEST_P(HardIntegration, AForceThatThrows) {
    Slide cart(0);
    cart.push([](const State& s) {
        return s.getTime() > 0.5 ? throw std::out_of_range("past the end of the table") : 1.0;
    });
    start(cart.system, cart.stateAt(0, 0));
    EXPECT_ERROR(runTo(1), "past the end of the table", "t = 0.5");
    expectStoppedNear(0.5, 1e-5);
}

TEST_P(HardIntegration, NaNInTheState) {
    Pendulum pendulum;
    EXPECT_ERROR(start(pendulum.system, pendulum.stateAt(NaN)), "NaN", "q[0]", "body 1");
}

TEST_P(HardIntegration, BlowUp) {
    Slide cart(0);
    cart.push([](const State& s) { return square(u0(s)); });
    start(cart.system, cart.stateAt(0, 1));
    EXPECT_ERROR(runTo(2), "step size", "[0]", "body 1");
    expectStoppedNear(1, 2e-3);
}

TEST_P(HardIntegration, DiscontinuousForce) {
    Slide cart(0);
    cart.push([](const State& s) { return -3 * sign(u0(s)); });
    start(cart.system, cart.stateAt(0, 1.5));
    const std::string error = errorOf([&] { runTo(10); });
    if (!error.empty()) {
        EXPECT_TRUE(mentions(error, {"step size", "u[0]"}));
        expectStoppedNear(0.5, 0.01);
    }
    EXPECT_LT(integrator->getNumRealizations(), 1'000'000);
    EXPECT_NEAR(q0(stepper->getState()), 0.375, tolerance());
    EXPECT_NEAR(u0(stepper->getState()), 0, tolerance());
}

TEST_P(HardIntegration, ChatterEndsAlsoNearTheTargetAndFromTheStart) {
    for (const auto& [speed, target] : {std::pair(1.5, 0.6), {0.0, 10.0}}) {
        Slide cart(0);
        cart.push([](const State& s) { return 1 - 4 * sign(u0(s)); });
        start(cart.system, cart.stateAt(0, speed));
        const std::string error = errorOf([this, time = target] { runTo(time); });
        EXPECT_TRUE(error.empty() || mentions(error, {"step size"}));
        EXPECT_LT(integrator->getNumRealizations(), 1'000'000);
    }
}

TEST_P(HardIntegration, AFastMotionAfterAQuietOneIsNoCollapse) {
    Slide fast(0);
    fast.push([](const State& s) { return -1e12 * q0(s); });
    handleAt(fast.system, 0.1, [](State& s) { s.updU() = 1; });
    start(fast.system, fast.stateAt(0, 0));
    runTo(0.05);
    integrator->setMaximumStepSize(1e-7);
    runTo(0.0525);
    integrator->setMaximumStepSize(Infinity);
    EXPECT_EQ(runTo(0.100005).getTime(), 0.100005);
}

TEST_P(HardIntegration, ManyShortButHealthyStepsAreNoCollapse) {
    Slide fast(0);
    fast.push([](const State& s) { return -1e14 * q0(s); });
    use(fast.system).setCollapsedStepLimit(50);
    integrator->setAccuracy(1e-5);
    stepper->initialize(fast.stateAt(1, 0));
    EXPECT_EQ(runTo(1e-5).getTime(), 1e-5);
    EXPECT_GT(integrator->getNumStepsTaken(), 100);
}

TEST_P(HardIntegration, EndOfSimulationFollowsTheFinalState) {
    Slide cart(0);
    use(cart.system).setFinalTime(2);
    stepper->setReportAllSignificantStates(true);
    stepper->initialize(cart.stateAt(0, 1));
    EXPECT_EQ(stepper->stepTo(2), Integrator::StartOfContinuousInterval);
    EXPECT_EQ(stepper->stepTo(2), Integrator::ReachedReportTime);
    EXPECT_EQ(stepper->getTime(), 2);
    EXPECT_EQ(stepper->stepTo(2), Integrator::EndOfSimulation);
    EXPECT_EQ(integrator->getTerminationReason(), Integrator::ReachedFinalTime);
    EXPECT_ERROR(integrator->stepTo(3), "ended");
}

TEST_P(HardIntegration, NothingToIntegrate) {
    World world;
    MobilizedBody::Weld(world.matter.Ground(), Body::Rigid());
    int reports = 0;
    reportEvery(world.system, 0.25, [&](const State&) { ++reports; });
    start(world.system, world.system.realizeTopology());
    runTo(1);
    EXPECT_EQ(reports, 5);
}

TEST_P(HardIntegration, TheSystemIsDestroyedFirst) {
    auto pendulum = std::make_unique<Pendulum>();
    const State state = pendulum->stateAt(1);
    start(pendulum->system, state);
    runTo(0.1);
    pendulum.reset();
    EXPECT_ERROR(runTo(1), "destroyed");
    EXPECT_ERROR(integrator->stepTo(1), "destroyed");
    EXPECT_ERROR(stepper->initialize(state), "destroyed");
}

TEST_P(HardIntegration, AnUnnormalizedQuaternion) {
    World world(Vec3(0));
    const MobilizedBody::Ball ball(world.matter.Ground(), Body::Rigid());
    State state = world.system.realizeTopology();
    ball.setQ(state, Vec4(3, 0, 0, 3));
    ball.setU(state, Vec3(0, 0, 1));
    world.system.realize(state, Stage::Position);
    EXPECT_CLOSE(ball.getBodyRotation(state), Rotation(Pi / 2, ZAxis));
    start(world.system, state);
    EXPECT_CLOSE(ball.getQ(runTo(1)), Vec4(0.281540, 0, 0, 0.959550), tolerance());
}

} // namespace carom::test
