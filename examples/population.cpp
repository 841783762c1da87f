// A population that changes only at events: it breeds each spring, and is harvested each autumn.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    System system; // It has no continuous variables, so there is nothing to integrate.
    system.adoptSystemGuts(std::make_unique<System::Guts>());
    const Measure::Variable animals(system, Stage::Report, 100);

    // The Beverton-Holt law: the population doubles while it is small, and levels off at 1000.
    handleEvery(system, 1, [&](State& state) {
        const Real n = animals.getValue(state);
        animals.setValue(state, 2 * n / (1 + n / 1000));
    });
    for (int year = 5; year < 10; ++year)
        handleAt(system, year + 0.5,
                 [&](State& state) { animals.setValue(state, 0.7 * animals.getValue(state)); });

    // A reporter runs before the handlers of the same instant, so it counts before the breeding.
    reportEvery(system, 1, [&](const State& state) {
        std::printf("%4.0f %9.3f\n", state.getTime(), animals.getValue(state));
    });

    std::printf("%4s %9s\n", "year", "animals");
    simulate(system, system.realizeTopology(), 10);
}
