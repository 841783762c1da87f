// A double pendulum with a bending spring in its middle joint, recorded as CSV.
#include "Carom.h"

#include <iostream>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);

    const MassProperties pointMass(1, Vec3(0), Inertia(0));
    const Vec3 link(0, 1, 0);
    MobilizedBody::Pin upper(matter.Ground(), Transform(), pointMass, link);
    const MobilizedBody::Pin lower(upper, Transform(), pointMass, link);
    Force::MobilityLinearSpring(forces, lower, MobilizerQIndex(0), 5, 0); // N m / rad

    // A pin's angle is relative to its parent. Both columns are from the vertical.
    recordCsv(system, std::cout, 1,
              {{"upper", [&](const State& s) { return upper.getAngle(s); }},
               {"lower", [&](const State& s) { return upper.getAngle(s) + lower.getAngle(s); }},
               {"energy", [&](const State& s) { return system.calcEnergy(s); }}});

    State state = system.realizeTopology();
    upper.setAngle(state, Pi / 5);
    lower.setAngle(state, -Pi / 5);
    simulate(system, state, 10, {.accuracy = 1e-10});
}
