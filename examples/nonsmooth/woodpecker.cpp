// The woodpecker toy, run by the loop of Siconos. It prints each peck.
#include "Woodpecker.h"

#include <cstdio>

using namespace carom;

int main() {
    const Woodpecker model(1);
    TimeStepping simulation(model.system, std::make_shared<TimeDiscretisation>(0, 2e-5),
                            std::make_shared<MoreauJeanOSI>(0.5),
                            std::make_shared<FrictionContact>(2));
    const SP::SiconosVector q = model.toy->q(), impulse = model.beak->lambda(1);

    std::printf("%8s %9s\n", "peck", "height");
    while (simulation.hasNextEvent()) {
        simulation.computeOneStep();
        if ((*impulse)(0) > 0) std::printf("%8.4f %9.5f\n", simulation.nextTime(), (*q)(0));
        simulation.nextStep();
    }
}
