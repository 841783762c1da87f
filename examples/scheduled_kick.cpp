// A scheduled handler doubles a pendulum's speed at t = 10, and a triggered reporter prints the
// left end of each swing.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);
    const MobilizedBody::Pin bob(matter.Ground(), Transform(),
                                 MassProperties(1, Vec3(0), Inertia(0)), Vec3(0, 1, 0));

    handleAt(system, 10, [&](State& state) { bob.setRate(state, 2 * bob.getRate(state)); });

    // At the left end, the rate rises through zero.
    reportWhen(system, rising([&](const State& state) { return bob.getRate(state); }),
               [&](const State& state) {
                   std::printf("%10.6f %10.6f\n", state.getTime(), bob.getAngle(state));
               });

    State state = system.realizeTopology();
    bob.setAngle(state, Pi / 5);
    std::printf("%10s %10s\n", "time", "angle");
    simulate(system, state, 20, {.accuracy = 1e-9});
}
