// Andrews' squeezing mechanism runs for 30 ms. An audit then shows where its energy came from.
#include "Andrews.h"

#include <cstdio>
#include <iostream>

using namespace carom;

int main() {
    Andrews model;
    const EnergyAudit audit(model.system);
    reportEvery(model.system, 0.005, [&](const State& state) {
        std::printf("%6.3f %12.6f %12.4f\n", state.getTime(), model.beta.getAngle(state),
                    model.beta.getRate(state));
    });

    std::printf("%6s %12s %12s\n", "time", "crank angle", "crank rate");
    const State last =
        simulate(model.system, model.system.realizeTopology(), 0.03, {.accuracy = 1e-10});
    std::cout << '\n' << audit.calcAccount(last);
}
