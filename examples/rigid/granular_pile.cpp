// Spheres, rods and cubes fall into a box, on two threads. Once they rest, the box bears their
// weight.
#include "Playground.h"

#include <cstdio>

using namespace carom;

int main() {
    constexpr int Side = 5, Layers = 6;
    constexpr Real Pitch = 0.12;
    Playground scene({.friction = 0.5});
    scene.addFloor();
    scene.addWalls(Side * Pitch / 2);

    const ContactGeometry grains[] = {ContactGeometry::Sphere(0.05),
                                      ContactGeometry::Capsule(0.028, 0.022),
                                      ContactGeometry::Brick(Vec3(0.029))};
    Random::Uniform random(-1, 1);
    random.setSeed(1);
    const auto jitter = [&] {
        return Vec3{random.getValue(), random.getValue(), random.getValue()};
    };
    for (int i = 0; i < Side * Side * Layers; ++i) {
        const int row = i / Side % Side, layer = i / Side / Side;
        const Vec3 cell(i % Side - (Side - 1) / 2.0, row - (Side - 1) / 2.0, layer + 1);
        scene.addSolid(grains[i % 3], Transform{Rotation(UnitVec3(jitter()), ZAxis),
                                                Pitch * cell + 0.009 * jitter()});
    }
    recordReplay(scene.system);

    RigidContactIntegrator integrator(scene.system, 0.004, {.threads = 2});
    TimeStepper stepper(scene.system, integrator);
    stepper.initialize(scene.system.realizeTopology());
    std::printf("%5s %9s %17s %13s\n", "time", "contacts", "support / weight", "overlap, mm");
    for (int report = 1; report <= 8; ++report) {
        stepper.stepTo(0.2 * report);
        const State& state = stepper.getState();
        const std::vector<RigidContact> contacts = scene.contact.findContacts(state);
        Real overlap = 0;
        for (const RigidContact& contact : contacts) overlap = std::max(overlap, -contact.gap);
        std::printf("%5.1f %9zu %17.3f %13.4f\n", state.getTime(), contacts.size(),
                    scene.calcSupport(state) / scene.calcWeight(state), 1e3 * overlap);
    }
}
