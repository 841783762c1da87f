// A quarter of a car on a parallelogram of wishbones: its ride height, and its modes as a replay.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);

    Body::Rigid chassisBody(MassProperties(300, Vec3(0), UnitInertia(0.1)));
    chassisBody.addDecoration(Vec3(-0.25, 0.1, 0),
                              DecorativeBrick(Vec3(0.25, 0.2, 0.3)).setColor(Blue));
    Body::Rigid armBody(MassProperties(0, Vec3(0), Inertia(0.01)));
    armBody.addDecoration(Vec3(0.2, 0, 0), DecorativeBrick(Vec3(0.2, 0.012, 0.06)));
    Body::Rigid wheelBody(MassProperties(40, Vec3(0), UnitInertia(0.03)));
    wheelBody.addDecoration({Rotation(Pi / 2, ZAxis), Vec3(0.1, 0.1, 0)},
                            DecorativeCylinder(0.3, 0.08).setColor(Gray));

    // The chassis slides up and down. The upper wishbone is a rod, which closes the loop.
    const Rotation upwards(Pi / 2, ZAxis);
    MobilizedBody::Slider chassis(matter.Ground(), {upwards, Vec3(0, 0.2, 0)}, chassisBody,
                                  upwards);
    MobilizedBody::Pin arm(chassis, armBody);
    MobilizedBody::Pin wheel(arm, Vec3(0.4, 0, 0), wheelBody, Vec3(0));
    Constraint::Rod(chassis, Vec3(0, 0.2, 0), wheel, Vec3(0, 0.2, 0), 0.4);

    // A torsion bar, wound so that the wishbones are level under the load, a damper, and the tyre.
    const Real barStiffness = 3200;
    Force::MobilityLinearSpring(forces, arm, 0, barStiffness, -300 * 9.81 * 0.4 / barStiffness);
    Force::MobilityLinearDamper(forces, arm, 0, 240);
    addForce(forces, [&](const State& state, AppliedForces& applied) {
        const Real squash = 0.2 - wheel.getBodyOriginLocation(state)[1];
        applied.addAtStation(wheel, Vec3(0), Vec3(0, 2e5 * squash, 0));
    });

    Visualizer visualizer(system);
    State state = system.realizeTopology();
    findEquilibrium(system, state, {.maximumError = 1e-9});
    std::printf(
        "The chassis sinks by, in m; then each mode's frequency in Hz, and damping ratio:\n");
    std::printf("%.6f\n", -chassis.getQ(state));

    const std::vector<Mode> modes = findModes(linearize(system, state));
    for (const Mode& mode : modes)
        std::printf("%.6f %.6f\n", mode.naturalFrequency(), mode.dampingRatio());
    playModes(system, state, modes, [&](const State& pose) { visualizer.report(pose); },
              {.amplitude = 0.2});
}
