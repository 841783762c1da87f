// The strain that an impact leaves in a bar. The half nearer to the wall keeps -0.263%.
#include "PlasticBar.h"

#include <cstdio>

using namespace carom;

int main() {
    PlasticBar bar(200);
    MoreauJeanIntegrator integrator(bar.system, bar.stepSize());
    TimeStepper stepper(bar.system, integrator);
    stepper.initialize(bar.system.realizeTopology());
    stepper.stepTo(5e-4);

    std::printf("%5s %9s\n", "x", "strain_%");
    for (int element = 10; element < 200; element += 20)
        std::printf("%5.2f %9.4f\n", element * bar.length,
                    100 * bar.getPlasticStrain(stepper.getState(), element));
}
