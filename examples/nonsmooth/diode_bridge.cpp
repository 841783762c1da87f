// A full-wave rectifier: the voltage alternates, and the load current never does.
#include "DiodeBridge.h"

#include <cstdio>

using namespace carom;

int main() {
    DiodeBridge circuit;
    recordReplay(circuit.system, 2e-6)
        .addPlot("Tank voltage, V", [&](const State& s) { return circuit.tank->getX(s)[0]; })
        .addPlot("Load current, mA",
                 [&](const State& s) { return 1e3 * circuit.getLoadCurrent(s); });

    EulerMoreauIntegrator integrator(circuit.system, 1e-6);
    TimeStepper stepper(circuit.system, integrator);
    stepper.initialize(circuit.system.realizeTopology());

    std::printf("%5s %9s %9s\n", "ms", "volts", "load_mA");
    for (int k = 1; k <= 10; ++k) {
        stepper.stepTo(k * 1e-4);
        const State& state = stepper.getState();
        std::printf("%5.1f %9.4f %9.4f\n", 0.1 * k, circuit.tank->getX(state)[0],
                    1e3 * circuit.getLoadCurrent(state));
    }
}
