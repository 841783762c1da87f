// BDF on a slow motion beside fast, lightly damped vibrations that have died away.
#include "tests/support/Models.h"

namespace carom::test {

// Simbody 3.8 gives this height at accuracy 1e-9. At 1e-6 it is off by 7e-6, and takes 624 steps,
// most of them at the edge of stability. Such counts vary with round-off, so this takes a mean.
TEST(StiffVibrations, DoNotHoldBdfToTheirPeriod) {
    World world(Vec3(0, 0, -G));
    const Body::Rigid body(MassProperties(1, Vec3(0), UnitInertia::brick(0.1, 0.03, 0.02)));
    const Transform front(Vec3(0.1, 0, 0)), back(Vec3(-0.1, 0, 0));
    MobilizedBody tip = world.matter.Ground();
    for (int i = 0; i < 10; ++i) {
        const MobilizedBody::Free next(tip, front, body, back);
        Force::LinearBushing(world.forces, tip, front, next, back, {2e3, 2e3, 2e3, 1e8, 1e8, 1e8},
                             {20, 20, 20, 1e4, 1e4, 1e4});
        tip = next;
    }
    int steps = 0;
    for (const Real accuracy : {0.9e-6, 1e-6, 1.1e-6}) {
        CPodesIntegrator integrator(world.system);
        integrator.setAccuracy(accuracy);
        TimeStepper stepper(world.system, integrator);
        stepper.initialize(world.system.realizeTopology());
        stepper.stepTo(1);
        EXPECT_NEAR(tip.getBodyOriginLocation(stepper.getState())[2], -0.14136987, 5 * 7e-6);
        steps += integrator.getNumStepsTaken();
    }
    EXPECT_LT(steps / 3, 624);
}

} // namespace carom::test
