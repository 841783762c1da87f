// A rope of free bodies, joined by stiff bushings, falls from the level with both ends held. This
// source builds on Carom, where it uses IDA, and on Simbody, where it uses CPodes.
// Usage: bushings BODIES ACCURACY DURATION
// It prints the CPU seconds, the steps, and the position of each body at the end.
#if __has_include("Carom.h")
#include "Carom.h"
using StiffIntegrator = carom::IdaIntegrator;
#else
#include "Simbody.h"
using StiffIntegrator = SimTK::CPodesIntegrator;
#endif

#include <cstdio>
#include <vector>

using namespace SimTK;

int main(int argc, char** argv) {
    if (argc != 4) return std::fprintf(stderr, "Usage: bushings BODIES ACCURACY DURATION\n"), 2;
    const int count = std::stoi(argv[1]);

    MultibodySystem system;
    SimbodyMatterSubsystem matter(system);
    GeneralForceSubsystem forces(system);
    Force::Gravity(forces, matter, Vec3(0, -9.81, -1));
    const Body::Rigid link(MassProperties(1, Vec3(0), UnitInertia::brick(0.1, 0.03, 0.02)));
    const Vec6 stiffness(2e3, 2e3, 2e3, 1e8, 1e8, 1e8), damping(20, 20, 20, 1e4, 1e4, 1e4);
    const Vec3 half(0.1, 0, 0);
    std::vector<MobilizedBodyIndex> bodies;
    for (int i = 0; i < count; ++i) {
        const MobilizedBody::Free next(matter.Ground(), Vec3((2 * i + 1) * half), link, Vec3(0));
        Force::LinearBushing(forces,
                             i == 0 ? matter.getGround() : matter.getMobilizedBody(bodies.back()),
                             i == 0 ? Vec3(0) : half, next, Vec3(-half), stiffness, damping);
        bodies.push_back(next.getMobilizedBodyIndex());
    }
    Force::LinearBushing(forces, matter.getMobilizedBody(bodies.back()), half, matter.Ground(),
                         Vec3(2 * count * half), stiffness, damping);
    const State initial = system.realizeTopology();

    const double start = cpuTime();
    StiffIntegrator integrator(system);
    integrator.setAccuracy(std::stod(argv[2]));
    TimeStepper stepper(system, integrator);
    stepper.initialize(initial);
    stepper.stepTo(std::stod(argv[3]));
    std::printf("%.6f %d\n", cpuTime() - start, integrator.getNumStepsTaken());
    system.realize(stepper.getState(), Stage::Position);
    for (const MobilizedBodyIndex body : bodies) {
        const Vec3 p = matter.getMobilizedBody(body).getBodyOriginLocation(stepper.getState());
        std::printf("%.15g %.15g %.15g\n", p[0], p[1], p[2]);
    }
}
