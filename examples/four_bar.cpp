// A crank-rocker. The Assembler closes the loop, and a motor turns the crank once a second.
#include "Carom.h"

#include <cstdio>

using namespace carom;

namespace {

/// A uniform bar that runs along x from its origin.
MassProperties bar(Real mass, Real length) {
    return {mass, Vec3(length / 2, 0, 0), UnitInertia(0, square(length) / 3, square(length) / 3)};
}

} // namespace

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);

    // The tree has two branches. A Ball constraint joins their ends; its third equation is
    // redundant.
    MobilizedBody::Pin crank(matter.Ground(), bar(0.5, 0.2));
    MobilizedBody::Pin coupler(crank, Vec3(0.2, 0, 0), bar(1.5, 0.7), Vec3(0));
    MobilizedBody::Pin rocker(matter.Ground(), Vec3(0.6, 0, 0), bar(1, 0.5), Vec3(0));
    const Constraint::Ball pin(coupler, Vec3(0.7, 0, 0), rocker, Vec3(0.5, 0, 0));
    Motion::Steady(crank, 2 * Pi);

    recordReplay(system, 1.0 / 60);
    reportEvery(system, 0.125, [&](const State& state) {
        system.realize(state, Stage::Acceleration);
        std::printf("%6.3f %10.6f %10.4f %10.4f\n", state.getTime(), rocker.getAngle(state),
                    -crank.getOneTau(state, MobilizerUIndex(0)), pin.getMultipliers(state).norm());
    });

    // A rough guess chooses the branch on which the rocker points up.
    State state = system.realizeTopology();
    coupler.setAngle(state, 1);
    rocker.setAngle(state, 1.5);
    Assembler assembler(system);
    assembler.lockMobilizer(crank);
    assembler.assemble(state);

    std::printf("%6s %10s %10s %10s\n", "time", "rocker", "torque", "pin force");
    simulate(system, state, 1, {.accuracy = 1e-8});
}
