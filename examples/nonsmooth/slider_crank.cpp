// The slider-crank with clearance, with each impact located. A model graph is a System like any
// other.
#include "SliderCrank.h"

#include <cstdio>

using namespace carom;

int main() {
    SliderCrank model;
    useEventDrivenContact(model.system);
    reportEvery(model.system, 0.05, [&](const State& state) {
        std::printf("%5.2f %11.6f %11.7f %s\n", state.getTime(), state.getQ()[0],
                    model.corners[0]->getY(state)[0], toString(model.corners[0]->getStatus(state)));
    });
    std::printf("%5s %11s %11s %s\n", "t", "crank", "upper_gap", "status");
    simulate(model.system, model.system.realizeTopology(), 0.2, {.accuracy = 1e-9});
}
