// An elastic rod, released straight and level, droops and springs back. A reporter prints the
// bottom of each droop.
#include "Carom.h"

#include "SuperCircle.h"

#include <cstdio>

using namespace carom;

int main() {
    const SuperCircle rod;
    SecondOrderSystem system(Vector(1, 0.0), Vector(1, 0.0),
                             [&](Real, const Vector& q, const Vector& v, Vector& a) {
                                 a[0] = rod.acceleration(q[0], v[0]);
                             });
    reportWhen(system, rising([](const State& state) { return state.getU()[0]; }),
               [](const State& state) {
                   std::printf("%10.6f %10.6f\n", state.getTime(), state.getQ()[0]);
               });

    std::printf("%10s %10s\n", "time", "curvature");
    simulate(system, system.realizeTopology(), 10, {.accuracy = 1e-10});
}
