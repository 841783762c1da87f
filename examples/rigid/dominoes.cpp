// A row of dominoes along a bend. The first starts past its balance, and each topples the next. It
// prints when each leans by 30 degrees.
#include "Playground.h"

#include <cstdio>

using namespace carom;

int main() {
    constexpr int Count = 16;
    constexpr Real Radius = 0.4, Spacing = 0.03;
    const Vec3 half(0.004, 0.012, 0.024), frontEdge(half[0], 0, -half[2]);
    Playground scene({.friction = 0.2, .restitution = 0.2});
    const RigidMaterialIndex felt = scene.contact.addMaterial({});
    scene.contact.setPair(scene.material, felt, {.friction = 0.8});
    scene.contact.addHalfSpace(scene.matter.Ground(), ZAxis, felt);

    for (int i = 0; i < Count; ++i) {
        const Rotation heading(i * Spacing / Radius, ZAxis);
        const Transform edge(heading * Rotation(i == 0 ? 0.25 : 0, YAxis),
                             heading * Vec3(0, -Radius, 0));
        const MobilizedBody domino =
            scene.addSolid(ContactGeometry::Brick(half), edge * Transform(-frontEdge));
        const auto uprightness = [domino](const State& state) {
            return domino.getBodyRotation(state).z()[2] - std::cos(Pi / 6);
        };
        reportWhen(scene.system, falling(uprightness),
                   [i](const State& state) { std::printf("%6d %6.3f\n", i, state.getTime()); });
    }
    recordReplay(scene.system);

    RigidContactIntegrator integrator(scene.system, 0.001);
    TimeStepper stepper(scene.system, integrator);
    stepper.initialize(scene.system.realizeTopology());
    std::printf("%6s %6s\n", "domino", "time");
    stepper.stepTo(1);
}
