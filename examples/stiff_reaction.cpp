// Robertson's chemical reaction, whose time scales span fifteen orders of magnitude.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    const FirstOrderSystem system(Vector(Vec3(1, 0, 0)), [](Real, const Vector& y, Vector& rate) {
        rate[0] = -0.04 * y[0] + 1e4 * y[1] * y[2];
        rate[2] = 3e7 * square(y[1]);
        rate[1] = -rate[0] - rate[2];
    });

    // The error in a variable is relative once it is above 1 / weight. These get very small.
    State state = system.realizeTopology();
    state.updZWeights() = 1e10;

    CPodesIntegrator integrator(system);
    integrator.setAccuracy(1e-10);
    TimeStepper stepper(system, integrator);
    stepper.initialize(state);
    std::printf("%8s %13s %13s %13s %6s\n", "time", "A", "B", "C", "steps");
    for (const Real time : {0.4, 40.0, 1e4, 1e7, 1e11}) {
        stepper.stepTo(time);
        const Vector& y = stepper.getState().getY();
        std::printf("%8.2g %13.6e %13.6e %13.6e %6d\n", time, y[0], y[1], y[2],
                    integrator.getNumStepsTaken());
    }
}
