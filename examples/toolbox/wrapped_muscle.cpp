// A muscle runs through a sheath, over the knuckle of a joint, to the bone beyond, which it holds
// against gravity. While it wraps the knuckle, its moment arm is the knuckle's radius of 0.02 m.
// Once it has lifted off, the arm grows.
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    CableSubsystem cables(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);

    MobilizedBody::Pin bone(matter.Ground(),
                            MassProperties(1, Vec3(0.15, 0, 0), Inertia(0.001, 0.03, 0.03)));
    bone.addBodyDecoration(Vec3(0.15, 0, 0), DecorativeBrick(Vec3(0.15, 0.005, 0.005)));
    Force::MobilityLinearDamper(forces, bone, 0, 0.05);

    CableSpan muscle(cables, matter.Ground(), Vec3(-0.3, 0.04, 0.02), bone, Vec3(0.06, 0.01, 0));
    muscle.addViaPoint(matter.Ground(), Vec3(-0.1, 0.02, 0));
    const auto knuckle = muscle.addObstacle(matter.Ground(), Transform(),
                                            ContactGeometry::Cylinder(0.02), Vec3(0, 0.02, 0));
    const CableSpring fibres(forces, muscle, 5000, 0.36, 0.5);

    // The muscle shortens by 2 mm every 0.2 s.
    handleEvery(system, 0.2, [&](State& state) {
        fibres.setSlackLength(state, fibres.getSlackLength(state) - 0.002);
    });
    recordReplay(system);
    State state = system.realizeTopology();
    bone.setAngle(state, -0.5);

    RungeKuttaMersonIntegrator integrator(system);
    integrator.setAccuracy(1e-6);
    TimeStepper stepper(system, integrator);
    stepper.initialize(state);
    std::printf("%5s %9s %9s %9s %6s\n", "time", "angle", "tension", "arm", "wraps");
    for (int i = 0; i <= 6; ++i) {
        stepper.stepTo(i / 2.0);
        const State& now = stepper.getState();
        // The moment arm is the torque of a unit tension.
        Vector_<SpatialVec> pulls(matter.getNumBodies(), SpatialVec(0));
        muscle.applyBodyForces(now, 1, pulls);
        Vector torques;
        matter.multiplyBySystemJacobianTranspose(now, pulls, torques);
        std::printf("%5.1f %9.4f %9.2f %9.6f %6d\n", now.getTime(), bone.getAngle(now),
                    fibres.getTension(now), torques[0],
                    int(muscle.isInContactWithObstacle(now, knuckle)));
    }
}
