#include "tests/support/Models.h"

namespace carom::test {

// A motor lifts a ball at speed 2 against a damper, and a cart is made to accelerate at 3.
TEST(EnergyAudit, GivesTheWorkOfEachElement) {
    Slide ball(G);
    const EnergyAudit audit(ball.system);
    const Force::MobilityLinearDamper damper(ball.forces, ball.body, 0, 0.5);
    const Motion::Steady motor(ball.body, 2);
    MobilizedBody::Slider cart(ball.matter.Ground(), Rotation(Pi / 2, ZAxis),
                               MassProperties(4, Vec3(0), Inertia(1)), Transform());
    const Constraint::ConstantAcceleration tow(cart, 3);
    EXPECT_ERROR(audit.calcAccount(ball.stateAt(0, 0)), "initialized");

    const State last = simulate(ball.system, ball.stateAt(0, 0), 1);
    EXPECT_CLOSE(audit.getWork(last, ball.gravity), -2 * G);
    EXPECT_CLOSE(audit.getWork(last, damper), -2.0);
    EXPECT_CLOSE(audit.getWork(last, motor), 2 * G + 2);
    EXPECT_CLOSE(audit.getWork(last, tow), 18.0);
    const EnergyAccount account = audit.calcAccount(last);
    EXPECT_CLOSE(account.kineticEnergyGained, 18.0);
    EXPECT_CLOSE(account.lostByIntegrator, 0.0);
    EXPECT_TRUE(mentions(String(account),
                         {"-19.62 J  force element 0 (Force::Gravity)", "18 J  constraint 0"}));
    EXPECT_ERROR(audit.getWork(last, Slide(0).gravity), "another System");
}

TEST(EnergyAudit, TellsAHandlersLossFromTheIntegrators) {
    Slide ball(G);
    const EnergyAudit audit(ball.system);
    handleWhen(ball.system, falling(q0), [](State& s) { s.updU() *= -0.8; });
    const EnergyAccount account = audit.calcAccount(simulate(ball.system, ball.stateAt(1, 0), 1));
    EXPECT_NEAR(account.jumps, -0.36 * G, 1e-8);
    EXPECT_NEAR(account.lostByIntegrator, 0, 1e-8);
}

// With a constant force, explicit Euler gains (h a)^2 / 2 more than the work that it sums, in each
// step.
TEST(EnergyAudit, ShowsWhatEulersMethodMakesUp) {
    Slide ball(G);
    const EnergyAudit audit(ball.system);
    ExplicitEulerIntegrator integrator(ball.system);
    integrator.setFixedStepSize(1.0 / 64);
    TimeStepper stepper(ball.system, integrator);
    for (int run = 0; run < 2; ++run) { // The second starts afresh, from where the first ended.
        stepper.initialize(run == 0 ? ball.stateAt(0, 0) : State(stepper.getState()));
        stepper.stepTo(run + 1);
        EXPECT_NEAR(audit.calcAccount(stepper.getState()).lostByIntegrator, -square(G) / 128, 1e-9);
    }
}

} // namespace carom::test
