// BDF on a slow motion beside fast, lightly damped vibrations that have died away.
#include "tests/support/Models.h"

namespace carom::test {

// Orders 4 and 5 amplify these modes at steps between 2e-4 and 5e-3, so a method that stays at the
// edge of that range takes 10,000 steps or more.
TEST(StiffVibrations, DoNotHoldBdfToTheirPeriod) {
    constexpr int Modes = 8;
    const SecondOrderSystem system(
        Vector(Modes, 0.0), Vector(Modes, 0.0),
        [](Real t, const Vector& q, const Vector& u, Vector& udot) {
            for (int i = 0; i < Modes; ++i) { // Each has the solution 1 - cos(3 t).
                const Real omega = 1000 + 500 * i;
                udot[i] = 9 * cos(3 * t) - square(omega) * (q[i] - 1 + cos(3 * t)) -
                          0.14 * omega * (u[i] - 3 * sin(3 * t));
            }
        });
    CPodesIntegrator integrator(system);
    integrator.setAccuracy(1e-7);
    TimeStepper stepper(system, integrator);
    stepper.initialize(system.realizeTopology());
    stepper.stepTo(4);
    for (int i = 0; i < Modes; ++i) EXPECT_NEAR(stepper.getState().getQ()[i], 1 - cos(12), 1e-6);
    EXPECT_LT(integrator.getNumStepsTaken(), 4000);
}

} // namespace carom::test
