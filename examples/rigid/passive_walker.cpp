// The compass gait: two straight legs walk down a slope of 3 degrees, with no motor and no control
// (Goswami, Thuilot and Espiau 1998). Each leg has stepping stones of its own, as McGeer's had, or
// it would scuff the ground as it swings. It prints each heel strike.
#include "Playground.h"

#include <cstdio>

using namespace carom;

int main() {
    constexpr int Steps = 10;
    constexpr Real Slope = Pi / 60, Stride = 0.535, Lane = 0.08, FootRadius = 0.002;
    Playground scene({.friction = 1});
    const Rotation R_GF(Pi / 2, XAxis); // The legs swing about z of this frame, whose y is up.
    const Rotation downhill = R_GF * Rotation(-Slope, ZAxis);
    const Vec3 halfStone(0.1, 0.02, 0.06);
    for (int i = -1; i <= Steps + 1; ++i)
        scene.contact.addShape(
            scene.matter.Ground(), ContactGeometry::Brick(halfStone), scene.material,
            {downhill, downhill * Vec3(i * Stride, -halfStone[1], i % 2 == 0 ? Lane : -Lane)});

    // Each leg is 1 m long, with 5 kg at its middle and half of the hip's 10 kg.
    const Vec3 middle(0, -0.5, 0);
    const Body::Rigid leg(MassProperties(10, middle / 2, Inertia(middle, 5)));
    MobilizedBody::Planar right(scene.matter.Ground(), R_GF, leg, Transform());
    MobilizedBody::Pin left(right, leg);
    for (const auto& [body, lane] : {std::pair<MobilizedBody, Real>(right, Lane), {left, -Lane}}) {
        const Vec3 foot(0, FootRadius - 1, lane);
        scene.contact.addShape(body, ContactGeometry::Sphere(FootRadius), scene.material, foot);
        MobilizedBody(body).addBodyDecoration(middle + Vec3(0, 0, lane),
                                              DecorativeCylinder(0.015, 0.5));
    }
    recordReplay(scene.system);

    // Just after a heel strike, near the limit cycle. The angles are from the vertical.
    const Real stance = 0.2187, swing = -0.3234, stanceRate = -1.0918, swingRate = -0.3772;
    State state = scene.system.realizeTopology();
    right.setQ(state, Vec3(stance, -std::sin(stance), std::cos(stance) + 1e-4));
    right.setU(state, stanceRate * Vec3(1, -std::cos(stance), -std::sin(stance)));
    left.setAngle(state, swing - stance);
    left.setRate(state, swingRate - stanceRate);

    RigidContactIntegrator integrator(scene.system, 0.001);
    TimeStepper stepper(scene.system, integrator);
    stepper.initialize(state);
    std::printf("%5s %7s %9s\n", "stone", "time", "distance");
    for (int step = 1, stone = 1; step <= 800 * Steps && stone <= Steps; ++step) {
        stepper.stepTo(step * 0.001);
        for (const RigidContact& contact : scene.contact.findContacts(stepper.getState()))
            if (contact.first == stone + 1)
                std::printf("%5d %7.3f %9.4f\n", stone++, stepper.getTime(),
                            (~downhill * contact.point)[0]);
    }
}
