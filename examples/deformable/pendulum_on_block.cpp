// A steel ball on a rod swings into a post of rubber, which bends and throws it back. The replay
// shows the stress. Usage: pendulum_on_block [FILE.pvd]
#include "Carom.h"

#include <cstdio>

using namespace carom;

int main(int count, char** arguments) {
    constexpr Real Length = 0.5, Radius = 0.04, Step = 1e-3;
    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, -YAxis, 9.81);
    DeformableSubsystem meshes(system);

    const ContactGeometry::Sphere ball(Radius);
    const MobilizedBody::Pin pendulum(matter.Ground(), Vec3(0, Length + 0.16, 0),
                                      Body::Rigid(ball.calcMassProperties(7800)),
                                      Vec3(0, Length, 0));
    meshes.addObstacle(pendulum, ball);

    ElasticBody post = meshes.addBody(
        TetrahedralMesh::box(Vec3(Radius, 0, -0.05), Vec3(Radius + 0.06, 0.2, 0.05), {3, 10, 5}),
        {.youngsModulus = 2e6, .poissonsRatio = 0.4, .density = 1100});
    post.fix(post.getMesh().regionAt(YAxis, 0));
    const MeshRegion top = post.getMesh().regionAt(YAxis, 0.2);
    recordReplay(system, 5 * Step).setRealTimeScale(0.15);
    if (count > 1) recordVtk(meshes, arguments[1], 5 * Step);

    State initial = system.realizeTopology();
    pendulum.setAngle(initial, -0.6);
    meshes.solveStatics(initial); // The post settles under its own weight.
    DeformableIntegrator integrator(system, Step);
    TimeStepper stepper(system, integrator);
    stepper.initialize(initial);
    stepper.showProgressUntil(0.6);
    const Real energy = system.calcEnergy(stepper.getState());
    std::printf("%5s %9s %9s %9s %12s\n", "time", "angle", "post, mm", "force", "energy lost");
    for (int report = 0; report <= 8; ++report) {
        stepper.stepTo(0.36 + 0.03 * report);
        const State& state = stepper.getState();
        std::printf("%5.2f %9.4f %9.3f %9.2f %12.5f\n", state.getTime(), pendulum.getAngle(state),
                    1000 * post.calcMeanDisplacement(state, top)[0],
                    meshes.calcForceOnBody(state, pendulum)[1].norm(),
                    energy - system.calcEnergy(state));
    }
}
