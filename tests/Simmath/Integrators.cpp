// What every integrator must do.
#include "tests/support/Models.h"

namespace carom::test {

namespace {

/// q'' = 2 q q' + (q - tan t) cos t, which is nonlinear, depends on all of t, q and u, and is
/// solved by tan t.
struct Tangent : Slide {
    Tangent() : Slide(0) {
        push([](const State& s) {
            return 2 * q0(s) * u0(s) + (q0(s) - tan(s.getTime())) * cos(s.getTime());
        });
    }
    State start() const { return stateAt(0, 1); }

    static Real errorOf(const State& state) {
        return std::hypot(q0(state) - tan(state.getTime()),
                          u0(state) - 1 - square(tan(state.getTime())));
    }
};

} // namespace

class OneStepMethod : public MethodTest {};
CAROM_TEST_WITH(OneStepMethod, oneStepMethods());

TEST_P(OneStepMethod, ConvergesAtItsOrder) {
    const Tangent model;
    const auto errorWith = [&](int steps) {
        use(model.system).setFixedStepSize(1.0 / steps);
        stepper->initialize(model.start());
        const Real error = Tangent::errorOf(runTo(1));
        EXPECT_EQ(integrator->getNumStepsTaken(), steps);
        return error;
    };
    const Real order = std::log2(errorWith(160) / errorWith(320));
    EXPECT_NEAR(order, GetParam().order, 0.3);
    EXPECT_EQ(integrator->getMethodMinOrder(), GetParam().order);
}

class MultistepMethod : public MethodTest {};
CAROM_TEST_WITH(MultistepMethod, withMultistepMethods({}));

// Under error control, a method of order p takes a number of steps that goes as accuracy^(-1 / (p +
// 1)).
TEST_P(MultistepMethod, ConvergesAtEachOrderLimit) {
    const Tangent model;
    for (const int limit : {1, 2, 3, 4}) {
        const auto stepsAt = [&](Real accuracy) {
            dynamic_cast<CPodesIntegrator&>(use(model.system)).setOrderLimit(limit);
            integrator->setAccuracy(accuracy);
            stepper->initialize(model.start());
            runTo(1.3);
            return Real(integrator->getNumStepsTaken());
        };
        const Real loose = std::pow(10, -4 - limit),
                   order = std::log(1e4) / std::log(stepsAt(loose / 1e4) / stepsAt(loose)) - 1;
        EXPECT_NEAR(order, limit, 0.4);
    }
}

// At first order the error of a step is h^2 / 2 of the second derivative, which is at least 1 here.
TEST_P(MultistepMethod, TakesANewOrderLimitWithinARun) {
    const Tangent model;
    start(model.system, model.start());
    runTo(0.5);
    dynamic_cast<CPodesIntegrator&>(*integrator).setOrderLimit(1);
    runTo(1);
    EXPECT_GT(integrator->getNumStepsTaken(), 0.5 / std::sqrt(2e-8) / 2);
}

class AnyMethod : public MethodTest {};
CAROM_TEST_WITH(AnyMethod, withDaeMethods(allMethods()));

TEST_P(AnyMethod, ReportsWithinStepsAreAsAccurateAsTheSteps) {
    Tangent model;
    Real worst = 0;
    reportEvery(model.system, 0.0137,
                [&](const State& state) { worst = std::max(worst, Tangent::errorOf(state)); });
    start(model.system, model.start());
    runTo(1);
    EXPECT_LT(worst, tolerance());
}

TEST_P(AnyMethod, KeepsQuaternionsOnTheSphereAndMomentumConstant) {
    World world(Vec3(0));
    const MobilizedBody::Free top(world.matter.Ground(),
                                  MassProperties(1, Vec3(0), Inertia(1, 2, 2.5)));
    Real drift = 0;
    reportEvery(world.system, 0.01, [&](const State& s) {
        drift = std::max(drift, std::abs(top.getQ(s).getSubVec<4>(0).norm() - 1));
    });
    State state = world.system.realizeTopology();
    top.setU(state, Vec6(0.3, 2, 0.4, 1, 0, 0));
    start(world.system, state);
    EXPECT_CLOSE(world.matter.calcSystemCentralMomentum(runTo(2))[0], Vec3(0.3, 4, 1), tolerance());
    EXPECT_LE(drift, integrator->getConstraintToleranceInUse());
}

TEST_P(AnyMethod, StepsDoNotPassAScheduledEventThatIsNamedLate) {
    Slide cart(0);
    use(cart.system).initialize(cart.stateAt(0, 1));
    EXPECT_EQ(integrator->stepTo(1), Integrator::StartOfContinuousInterval);
    EXPECT_EQ(integrator->stepTo(1.00005), Integrator::ReachedReportTime);
    EXPECT_EQ(integrator->stepTo(2, 1.00006), Integrator::ReachedScheduledEvent);
    EXPECT_EQ(integrator->getAdvancedTime(), 1.00006);
    EXPECT_NEAR(q0(integrator->getState()), 1.00006, 1e-11);
}

TEST_P(AnyMethod, ReturnsTheStateBeforeACrossingAndHoldsTheOneAfter) {
    Slide cart(0);
    reportWhen(cart.system, rising([](const State& s) { return q0(s) - 0.123456; }),
               [](const State&) { ADD_FAILURE() << "only a TimeStepper reports"; });
    use(cart.system).initialize(cart.stateAt(0, 1));
    integrator->stepTo(1);
    ASSERT_EQ(integrator->stepTo(1), Integrator::ReachedEventTrigger);
    EXPECT_LT(q0(integrator->getState()), 0.123456);
    EXPECT_GE(q0(integrator->getAdvancedState()), 0.123456);
    EXPECT_LE(integrator->getEventWindow()[1] - integrator->getEventWindow()[0], 1e-8 * 0.1 * 0.1);
    EXPECT_THAT(integrator->getEventTransitionsSeen(), testing::ElementsAre(Event::Rising));
    EXPECT_EQ(integrator->stepTo(1), Integrator::ReachedReportTime);
}

TEST_P(AnyMethod, NoticesAChangeToTheAdvancedState) {
    Slide cart(0);
    const Force::MobilityDiscreteForce motor(cart.forces, cart.body);
    start(cart.system, cart.stateAt(0, 0));
    runTo(1);
    motor.setMobilityForce(integrator->updAdvancedState(), 2);
    EXPECT_NEAR(q0(runTo(2)), 1, tolerance());
}

TEST(Integrator, AReboundShorterThanAFixedStepIsAnError) {
    Slide ball(G);
    handleWhen(ball.system, falling(q0), [](State& s) { s.updU() *= -0.5; });
    SemiExplicitEulerIntegrator integrator(ball.system, 0.01);
    TimeStepper stepper(ball.system, integrator);
    stepper.initialize(ball.stateAt(1, 0));
    EXPECT_ERROR(stepper.stepTo(5), "accumulate");
    EXPECT_GT(q0(stepper.getState()), -1e-5);
}

TEST(Integrator, ReturnsAtEveryStepOrAtAStepLimit) {
    Slide cart(0);
    RungeKuttaMersonIntegrator integrator(cart.system);
    integrator.setFixedStepSize(0.1);
    integrator.setInternalStepLimit(3);
    integrator.initialize(cart.stateAt(0, 1));
    integrator.stepTo(1);
    EXPECT_EQ(integrator.stepTo(1), Integrator::ReachedStepLimit);
    EXPECT_NEAR(integrator.getTime(), 0.3, 1e-15);
    integrator.setReturnEveryInternalStep(true);
    EXPECT_EQ(integrator.stepTo(1), Integrator::TimeHasAdvanced);
    EXPECT_NEAR(integrator.getTime(), 0.4, 1e-15);
}

TEST(Integrator, AnEndlessRunIsAnError) {
    Slide cart(0);
    EXPECT_ERROR(simulate(cart.system, cart.stateAt(0, 0), Infinity), "finite time");
}

TEST(Integrator, RunsAUsersOwnMethod) {
    struct Midpoint : IntegrationMethod {
        Midpoint() : IntegrationMethod({.name = "Midpoint", .order = 2}) {}
        bool attempt(Ode& ode, Step& step) override {
            const Real h = step.size();
            step.y1 = step.y0 + h * ode.evaluate(step.t0 + h / 2, step.y0 + h / 2 * step.yDot0);
            step.error = step.y1 - (step.y0 + h * step.yDot0);
            return true;
        }
    };
    Slide ball(G);
    stopWhen(ball.system, falling(q0));
    Integrator integrator(ball.system, std::make_unique<Midpoint>());
    TimeStepper stepper(ball.system, integrator);
    stepper.initialize(ball.stateAt(1, 0));
    EXPECT_EQ(stepper.stepTo(5), Integrator::EndOfSimulation);
    EXPECT_EQ(integrator.getTerminationReason(), Integrator::EventHandlerRequestedTermination);
    EXPECT_NEAR(stepper.getTime(), sqrt(2 / G), 1e-10);
}

} // namespace carom::test
