// Rigid shapes pass what they clear, hit what they do not, and gain no energy in flight.
#include "tests/support/RigidScene.h"

namespace carom::test::passing {

using Brick = ContactGeometry::Brick;
using Sphere = ContactGeometry::Sphere;

inline const State& launch(RigidScene& scene, const MobilizedBody& body, const SpatialVec& V) {
    State state = scene.system.realizeTopology();
    body.setUToFitVelocity(state, V);
    scene.start(state, 0.004);
    return scene.state();
}

TEST(RigidPassing, NothingSnagsOnTheSeamOfFlushTiles) {
    const Vec3 half(1, 1, 0.1);
    const std::vector<ContactGeometry> tiles{
        Brick(half), ContactGeometry::TriangleMesh(PolygonalMesh::createBrickMesh(half))};
    const std::vector<ContactGeometry> sliders{Brick(Vec3(0.05)), Sphere(0.05),
                                               ContactGeometry::Cylinder(0.05, 0.05)};
    for (const ContactGeometry& tile : tiles)
        for (const ContactGeometry& shape : sliders)
            for (const Real speed : {0.01, 1.0, 5.0}) {
                RigidScene scene;
                for (const Real x : {-1, 1})
                    scene.contact.addShape(scene.matter.Ground(), tile, scene.material,
                                           Vec3(x, 0, -0.1));
                const MobilizedBody body =
                    scene.addSolid(shape, Vec3(-0.05 - 0.013 * speed, 0, 0.05));
                launch(scene, body, {Vec3(0), Vec3(speed, 0, 0)});
                EXPECT_CLOSE(body.getBodyOriginVelocity(scene.runTo(0.06)), Vec3(speed, 0, 0),
                             1e-6);
            }
}

TEST(RigidPassing, ABoxFallsThroughAChuteOnlyIfItFits) {
    for (const Real clearance : {1e-3, 1e-4, -1e-3}) {
        RigidScene scene({.friction = 0.5});
        for (const Real side : {-1, 1})
            scene.contact.addShape(scene.matter.Ground(), Brick(Vec3(0.05, 0.2, 0.5)),
                                   scene.material, Vec3(side * (0.1 + clearance), 0, 0.5));
        const MobilizedBody box = scene.addSolid(Brick(Vec3(0.05)), Vec3(0, 0, 1.2));
        scene.start(0.004);
        EXPECT_NEAR(box.getBodyOriginLocation(scene.runTo(0.4))[2],
                    clearance > 0 ? 1.2 - 0.08 * RigidScene::Gravity : 1.05, 1e-6);
    }
}

TEST(RigidPassing, AFastPaddleHitsABallFromAnyStart) {
    for (int start = 0; start < 12; ++start) {
        RigidScene scene;
        scene.gravity.setDefaultMagnitude(0);
        const Brick blade(Vec3(0.5, 0.005, 0.05));
        MobilizedBody::Pin paddle(scene.matter.Ground(),
                                  Body::Rigid(blade.calcMassProperties(1000)));
        paddle.setDefaultAngle(-1 - 0.1 * start);
        Motion::Steady(paddle, 300);
        scene.contact.addShape(paddle, blade, scene.material);
        const MobilizedBody ball = scene.addSolid(Sphere(0.02), Vec3(0.4, 0, 0));
        scene.start(0.004);
        EXPECT_GT(ball.getBodyOriginVelocity(scene.runTo(0.008))[1], 0.8 * 120);
    }
}

TEST(RigidPassing, ASlenderRodKeepsItsEnergyAndMomentum) {
    RigidScene scene;
    scene.gravity.setDefaultMagnitude(0);
    const MobilizedBody rod = scene.addSolid(ContactGeometry::Cylinder(0.003, 0.2), Vec3(0));
    launch(scene, rod, {Vec3(5, 0, 50), Vec3(0)});
    const Real energy = scene.energy();
    const Vec3 momentum = scene.matter.calcSystemCentralMomentum(scene.state())[0];
    scene.runTo(2);
    EXPECT_NEAR(scene.energy() / energy, 1, 1e-3);
    EXPECT_LE((scene.matter.calcSystemCentralMomentum(scene.state())[0] - momentum).norm(),
              1e-3 * momentum.norm());
}

TEST(RigidPassing, ElasticBouncesOfATumblingBodyAddLittleEnergy) {
    RigidScene scene({.restitution = 1});
    scene.addFloor();
    scene.addSolid(ContactGeometry::Ellipsoid(Vec3(0.1, 0.06, 0.04)),
                   Transform{Rotation(0.7, UnitVec3(1, 2, 3)), Vec3(0, 0, 1)});
    scene.start(0.002);
    const Real energy = scene.energy();
    scene.stepTo(5, [&](const State&) { EXPECT_LE(scene.energy() / energy, 1.05); });
    EXPECT_GE(scene.energy() / energy, 0.9);
}

} // namespace carom::test::passing
