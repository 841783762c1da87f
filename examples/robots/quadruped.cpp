// A quadruped is dropped on the ground, and stands on the springs of its joints. It is described
// in code here; readUrdf gives the same kind of description.
#include "Carom.h"

#include <cstdio>

using namespace carom;

namespace {

constexpr Real Segment = 0.2, FootRadius = 0.025, Crouch = 0.6;

RobotLink makeBoxLink(const std::string& name, Real mass, const Vec3& size, const Vec3& centre) {
    const Inertia central = mass * UnitInertia::brick(size / 2);
    return {name,
            {mass, centre, central.shiftFromMassCenter(centre, mass)},
            {{.X_LS = centre, .size = size}}};
}

RobotDescription describeQuadruped() {
    RobotDescription dog{
        "quadruped", {makeBoxLink("trunk", 8, Vec3(0.5, 0.2, 0.1), Vec3(0))}, {}, {}};
    const auto hang = [&](const std::string& name, int parent, const Vec3& place) {
        const int child = static_cast<int>(dog.links.size());
        dog.links.push_back(
            makeBoxLink(name, 0.5, Vec3(0.04, 0.04, Segment), Vec3(0, 0, -Segment / 2)));
        dog.joints.push_back({.name = name,
                              .type = RobotJoint::Type::Continuous,
                              .parent = parent,
                              .child = child,
                              .X_PJ = place,
                              .axis = YAxis,
                              .damping = 1.5});
        return child;
    };
    for (int leg = 0; leg < 4; ++leg) {
        const int thigh = hang("hip" + std::to_string(leg), 0,
                               Vec3(leg < 2 ? 0.22 : -0.22, leg % 2 == 0 ? 0.12 : -0.12, 0));
        RobotLink& shin =
            dog.links[hang("knee" + std::to_string(leg), thigh, Vec3(0, 0, -Segment))];
        shin.collisions.push_back(
            {LinkShape::Type::Sphere, Vec3(0, 0, -Segment), Vec3(FootRadius)});
        shin.visuals.push_back(shin.collisions.back());
    }
    return dog;
}

} // namespace

int main() {
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -ZAxis, 9.81);
    RigidContactSubsystem contact(system);
    contact.addHalfSpace(matter.Ground(), ZAxis, contact.addMaterial({.friction = 0.8}));
    const Robot dog(forces, describeQuadruped(),
                    {.hasFloatingBase = true, .basePose = Vec3(0, 0, 0.42), .contact = &contact});
    for (int leg = 0; leg < 4; ++leg)
        for (const auto& [kind, share] : {std::pair("hip", 1), {"knee", -2}}) {
            const Real angle = (leg < 2 ? share : -share) * Crouch;
            MobilizedBody::Pin joint =
                MobilizedBody::Pin::downcast(dog.getJoint(kind + std::to_string(leg)));
            joint.setDefaultAngle(angle);
            Force::MobilityLinearSpring(forces, joint, 0, 60, angle);
        }
    system.setUpDirection(ZAxis);
    recordReplay(system);

    RigidContactIntegrator integrator(system, 0.001);
    TimeStepper stepper(system, integrator);
    stepper.initialize(system.realizeTopology());
    std::printf("%5s %9s %9s\n", "time", "height", "support");
    for (int report = 1; report <= 6; ++report) {
        stepper.stepTo(0.5 * report);
        const State& state = stepper.getState();
        const Real support = -contact.calcForceOnBody(state, matter.getGround())[1][2];
        std::printf("%5.1f %9.6f %9.4f\n", state.getTime(), dog.findLinkPose(state, "trunk").p()[2],
                    support);
    }
}
