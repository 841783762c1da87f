// A digital controller moves an arm by computed torque. It cancels the dynamics, so each joint's
// error decays as that of a critically damped spring.
#include "Carom.h"

#include <cstdio>
#include <filesystem>

using namespace carom;

int main() {
    constexpr Real Rate = 6; // 1/s
    const Vector target(Vec3(1, 0.5, 1.2));
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    const Force::Gravity gravity(forces, matter, -ZAxis, 9.81);
    const Robot arm(forces, readUrdf(std::filesystem::path(__FILE__).replace_filename("arm.urdf")));
    useEventDrivenContact(system); // For the limits.
    system.setUpDirection(ZAxis);
    recordReplay(system);

    handleEvery(system, 0.001, [&](State& state) {
        system.realize(state, Stage::Velocity);
        const Vector wanted = Rate * Rate * (target - state.getQ()) - 2 * Rate * state.getU();
        Vector torques;
        matter.calcResidualForceIgnoringConstraints(state, Vector(), gravity.getBodyForces(state),
                                                    wanted, torques);
        for (int k = 0; const std::string& joint : arm.getJointNames())
            arm.setEffort(state, joint, torques[k++]);
    });
    reportEvery(system, 0.25, [&](const State& state) {
        const Vector& q = state.getQ();
        std::printf("%5.2f %9.5f %9.5f %9.5f %9.5f\n", state.getTime(), q[0], q[1], q[2],
                    arm.findLinkPose(state, "hand").p()[2]);
    });

    State state = system.realizeTopology();
    arm.setPosition(state, "elbow", 0.5);
    std::printf("%5s %9s %9s %9s %9s\n", "time", "turn", "shoulder", "elbow", "height");
    simulate(system, state, 3);
}
