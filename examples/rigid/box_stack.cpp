// Ten boxes lean out over the edge of the lowest, at 95% of the most that statics allows. They
// stand without creeping until a marble, dropped from 15 m, lands on the top one.
#include "Playground.h"

#include <cstdio>

using namespace carom;

int main() {
    constexpr int Count = 10;
    const Vec3 half(0.2, 0.1, 0.025);
    Playground scene({.friction = 0.6});
    scene.addFloor();
    MobilizedBody top;
    Vec3 place(0, 0, half[2]);
    for (int above = Count - 1; above >= 0; --above) {
        top = scene.addSolid(ContactGeometry::Brick(half), place);
        // The centre of the n boxes above may lie as far out as this one's edge.
        if (above > 0) place += Vec3(0.95 * half[0] / above, 0, 2 * half[2]);
    }
    scene.addSolid(ContactGeometry::Sphere(0.03), place + Vec3(0.1, 0.02, 15), 2500);
    recordReplay(scene.system);

    RigidContactIntegrator integrator(scene.system, 0.002);
    TimeStepper stepper(scene.system, integrator);
    stepper.initialize(scene.system.realizeTopology());
    std::printf("%5s %12s %10s\n", "time", "top moved", "support");
    for (int report = 1; report <= 6; ++report) {
        stepper.stepTo(0.5 * report);
        const State& state = stepper.getState();
        std::printf("%5.1f %12.9f %10.4f\n", state.getTime(),
                    (top.getBodyOriginLocation(state) - place).norm(), scene.calcSupport(state));
    }
}
