// The Bricard linkage falls from rest. Carom finds its redundant equation without being told.
#include "Bricard.h"

#include <cstdio>

using namespace carom;

int main() {
    Bricard model;
    reportEvery(model.system, 1, [&](const State& state) {
        const Vec3& pin = model.rods[2].getBodyOriginLocation(state);
        std::printf("%4.0f %10.6f %10.6f %10.6f %11.6f %12u\n", state.getTime(), pin[0], pin[1],
                    pin[2], model.system.calcEnergy(state),
                    model.matter.findIndependentEquations(state).size());
    });

    std::printf("%4s %10s %10s %10s %11s %12s\n", "time", "x", "y", "z", "energy", "rank, of 5");
    simulate(model.system, model.system.realizeTopology(), 10, {.accuracy = 1e-10});
}
