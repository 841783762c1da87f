// A gene network that comes to rest on two of its thresholds, without chatter.
#include "GeneNetwork.h"

#include <cstdio>

using namespace carom;

int main() {
    GeneNetwork cell;
    EulerMoreauIntegrator integrator(cell.system, 1e-3);
    TimeStepper stepper(cell.system, integrator);
    stepper.initialize(cell.system.realizeTopology());

    std::printf("%4s %9s %9s %9s %9s\n", "t", "x1", "x2", "S(x1-8)", "S(x2-8)");
    for (int k = 1; k <= 8; ++k) {
        stepper.stepTo(0.1 * k);
        const Vector x = cell.proteins->getX(stepper.getState()),
                     S = cell.switches->getForce(stepper.getState());
        std::printf("%4.1f %9.6f %9.6f %9.6f %9.6f\n", 0.1 * k, x[0], x[1], S[2], S[3]);
    }
}
