// Rigid contact on shapes, against closed forms.
#include "tests/support/RigidScene.h"

namespace carom::test {

namespace rigid {
using Sphere = ContactGeometry::Sphere;
using Brick = ContactGeometry::Brick;
constexpr Real g = RigidScene::Gravity;

TEST(RigidContact, ABallLandsWithoutOverlapAndStays) {
    RigidScene scene;
    scene.addFloor();
    const MobilizedBody ball = scene.addSolid(Sphere(0.1), Vec3(0, 0, 1.1));
    scene.start(0.01);
    Real impulse = 0;
    scene.stepTo(1, [&](const State& state) {
        const Real height = ball.getBodyOriginLocation(state)[2] - 0.1, t = state.getTime();
        EXPECT_GE(height, -1e-12);
        if (t < 0.44 || t > 0.47) {
            EXPECT_NEAR(height, std::max(1 - g * t * t / 2, 0.0), 1e-12);
        }
        impulse += scene.h * scene.calcSupport(state);
    });
    EXPECT_CLOSE(impulse, scene.calcWeight(scene.state()), 1e-10);

    const std::vector<RigidContact> contacts = scene.contact.findContacts(scene.state());
    ASSERT_EQ(contacts.size(), 1U);
    EXPECT_EQ(contacts[0].status, ContactStatus::Closed);
    EXPECT_CLOSE(contacts[0].point, Vec3(0));
    EXPECT_CLOSE(Vec3(contacts[0].normal), Vec3(0, 0, 1));
    scene.system.realize(scene.state(), Stage::Acceleration);
    EXPECT_CLOSE(ball.getBodyOriginAcceleration(scene.state()), Vec3(0), 1e-9);
}

TEST(RigidContact, EachBounceRisesByTheSquareOfTheRestitution) {
    for (const Real e : {0.5, 0.9, 1.0}) {
        RigidScene scene({.restitution = e});
        scene.addFloor();
        const MobilizedBody ball = scene.addSolid(Sphere(0.1), Vec3(0, 0, 1.1));
        scene.start(0.004);
        Real apex = 1, lastSpeed = 0;
        int bounces = 0;
        scene.stepTo(2, [&](const State& state) {
            const Real height = ball.getBodyOriginLocation(state)[2] - 0.1,
                       speed = ball.getBodyOriginVelocity(state)[2];
            EXPECT_GE(height, -1e-12);
            if (std::exchange(lastSpeed, speed) <= 0 || speed > 0 || bounces == 3) return;
            ++bounces;
            EXPECT_NEAR(height + square(speed) / (2 * g), apex *= e * e, 1e-4);
        });
        EXPECT_GE(bounces, 2);
        if (e == 0.5) {
            EXPECT_CLOSE(ball.getBodyOriginLocation(scene.state()), Vec3(0, 0, 0.1));
        }
    }
}

// The slope falls along no edge of the box, so a cone with facets would show.
TEST(RigidContact, ABoxHoldsInsideTheConeAndSlidesOutside) {
    constexpr Real Friction = 0.4, Static = 0.5;
    const Vec3 along(std::cos(0.5), std::sin(0.5), 0);
    for (const Real slope : {0.499, 0.501, 0.8}) {
        RigidScene scene({.friction = Friction, .staticFriction = Static});
        const Real normal = g / std::hypot(1, slope);
        scene.gravity.setDefaultGravityVector(normal * (slope * along - Vec3(0, 0, 1)));
        scene.addFloor();
        const MobilizedBody box = scene.addSolid(Brick(Vec3(0.2, 0.2, 0.05)), Vec3(0, 0, 0.05));
        scene.start(0.002);
        Vec3 gain = -box.getBodyOriginVelocity(scene.runTo(0.5));
        gain += box.getBodyOriginVelocity(scene.runTo(1));
        EXPECT_CLOSE(2 * gain, slope < Static ? Vec3(0) : normal * (slope - Friction) * along,
                     1e-6);
        if (slope < Static) {
            EXPECT_CLOSE(box.getBodyOriginLocation(scene.state()), Vec3(0, 0, 0.05), 1e-9);
        }
        for (const RigidContact& contact : scene.contact.findContacts(scene.state()))
            EXPECT_EQ(contact.status,
                      slope < Static ? ContactStatus::Sticking : ContactStatus::Sliding);
    }
}

// A round body of inertia k m r^2 that starts to slide at v ends up rolling at v / (1 + k).
TEST(RigidContact, RoundBodiesEndUpRolling) {
    const Rotation lying(Pi / 2, XAxis);
    for (const auto& [shape, k] : {std::pair<ContactGeometry, Real>(Sphere(0.1), 0.4),
                                   {ContactGeometry::Cylinder(0.1, 0.2), 0.5},
                                   {ContactGeometry::Ellipsoid(Vec3(0.1, 0.1, 0.2)), 0.4}}) {
        RigidScene scene({.friction = 0.3});
        scene.addFloor();
        const MobilizedBody body = scene.addSolid(shape, {lying, Vec3(0, 0, 0.1)});
        State state = scene.system.realizeTopology();
        body.setUToFitLinearVelocity(state, Vec3(2, 0, 0));
        scene.start(state, 0.002);
        EXPECT_CLOSE(body.getBodyOriginVelocity(scene.runTo(0.1)), Vec3(2 - 0.03 * g, 0, 0), 1e-6);
        EXPECT_CLOSE(body.getBodyVelocity(scene.runTo(0.5)),
                     SpatialVec(Vec3(0, 20, 0), Vec3(2, 0, 0)) / (1 + k), 1e-6);
    }
}

TEST(RigidContact, AnImpactPassesAlongARowOfBalls) {
    RigidScene scene({.restitution = 1});
    scene.addFloor();
    std::vector<MobilizedBody> balls;
    for (const Real x : {-0.3, 0.0, 0.2, 0.4, 0.6})
        balls.push_back(scene.addSolid(Sphere(0.1), Vec3(x, 0, 0.1)));
    State state = scene.system.realizeTopology();
    balls[0].setUToFitLinearVelocity(state, Vec3(1, 0, 0));
    scene.start(state, 0.001);
    scene.runTo(0.2);
    for (const MobilizedBody& ball : balls)
        EXPECT_CLOSE(ball.getBodyOriginVelocity(scene.state()),
                     Vec3(&ball == &balls.back() ? 1 : 0, 0, 0), 1e-6);
}

// The ball goes 40 of its diameters in a step, and starts within the first half of one.
TEST(RigidContact, AFastSmallBallDoesNotPassThroughAThinWall) {
    const Vec3 half(0.0005, 1, 1);
    const PolygonalMesh plate = PolygonalMesh::createBrickMesh(half);
    for (const ContactGeometry& wall : std::vector<ContactGeometry>{
             Brick(half), ContactGeometry::ConvexHull(plate), ContactGeometry::TriangleMesh(plate)})
        for (const Real distance : {0.01, 0.3, 1.0}) {
            RigidScene scene({.restitution = 0.5});
            scene.gravity.setDefaultMagnitude(0);
            scene.contact.addShape(scene.matter.Ground(), wall, scene.material);
            const MobilizedBody ball = scene.addSolid(Sphere(0.005), Vec3(-distance, 0.1, 0.2));
            State state = scene.system.realizeTopology();
            ball.setUToFitLinearVelocity(state, Vec3(100, 10, 0));
            scene.start(state, 0.004);
            scene.stepTo(0.04, [&](const State& now) {
                EXPECT_LE(ball.getBodyOriginLocation(now)[0], -0.0055 + 1e-9);
            });
            EXPECT_CLOSE(ball.getBodyOriginVelocity(scene.state()), Vec3(-50, 10, 0), 1e-6);
        }
}

TEST(RigidContact, AStruckBallDoesNotPassThroughAThinWall) {
    RigidScene scene;
    scene.gravity.setDefaultMagnitude(0);
    scene.contact.addShape(scene.matter.Ground(), Brick(Vec3(0.0005, 1, 1)), scene.material);
    const MobilizedBody struck = scene.addSolid(Sphere(0.005), Vec3(-0.05, 0, 0)),
                        fast = scene.addSolid(Sphere(0.005), Vec3(-0.7, 0, 0));
    State state = scene.system.realizeTopology();
    fast.setUToFitLinearVelocity(state, Vec3(100, 0, 0));
    scene.start(state, 0.004);
    EXPECT_CLOSE(struck.getBodyOriginLocation(scene.runTo(0.04)), Vec3(-0.0055, 0, 0), 1e-8);
    EXPECT_CLOSE(fast.getBodyOriginLocation(scene.state()), Vec3(-0.0155, 0, 0), 1e-8);
}

// Equal elastic balls part at a right angle, and one that passes by is not deflected.
TEST(RigidContact, FastBallsMeetWhereTheirPathsSay) {
    for (const Real offset : {0.05, 0.103}) {
        RigidScene scene({.restitution = 1});
        scene.gravity.setDefaultMagnitude(0);
        const MobilizedBody still = scene.addSolid(Sphere(0.05), Vec3(0)),
                            fast = scene.addSolid(Sphere(0.05), Vec3(-1, -offset, 0));
        State state = scene.system.realizeTopology();
        fast.setUToFitLinearVelocity(state, Vec3(40, 0, 0));
        scene.start(state, 0.004);
        const Vec3 normal(std::sqrt(0.75), 0.5, 0),
            given = offset < 0.1 ? 40 * normal[0] * normal : Vec3(0);
        EXPECT_LE((still.getBodyOriginVelocity(scene.runTo(0.06)) - given).norm(),
                  0.01 * given.norm());
        EXPECT_CLOSE(scene.matter.calcSystemMassCenterVelocityInGround(scene.state()),
                     Vec3(20, 0, 0));
    }
}

TEST(RigidContact, AHeavyBoxRestsOnLightOnes) {
    RigidScene scene({.friction = 0.5});
    scene.addFloor();
    MobilizedBody top;
    for (int i = 0; i < 4; ++i)
        top = scene.addSolid(Brick(Vec3(0.25)), Vec3(0.01 * i, 0.02 * (i % 2), 0.25 + 0.5 * i),
                             i < 3 ? 8 : 80'000);
    scene.start(0.004);
    EXPECT_CLOSE(top.getBodyOriginLocation(scene.runTo(1)), Vec3(0.03, 0.02, 1.75), 1e-8);
    EXPECT_CLOSE(scene.calcSupport(scene.state()), 10'003 * g, 1e-7);
    EXPECT_CLOSE(scene.contact.calcForceOnBody(scene.state(), top) / (10'000 * g),
                 SpatialVec(Vec3(0), Vec3(0, 0, 1)), 1e-7);
    EXPECT_LE(scene.contact.getSolverError(scene.state()), 1e-6);
}

// A beam on a pin lies with its far end on the floor, which bears half of it. A parallelogram's
// coupler is borne in full, with half of each rocker.
TEST(RigidContact, TreesAndLoopsRestWithTheForcesOfStatics) {
    for (const bool isLoop : {false, true}) {
        RigidScene scene;
        scene.gravity.setDefaultDownDirection(-YAxis);
        MobilizedBody& ground = scene.matter.Ground();
        scene.contact.addHalfSpace(ground, YAxis, scene.material, Vec3(0, -0.1, 0));
        const Body::Rigid beam(MassProperties(2, Vec3(0), UnitInertia::brick(0.5, 0.1, 0.1)));
        const Vec3 end(0.5, 0, 0), up(0, 0.4, 0);
        MobilizedBody::Pin lower(ground, Vec3(0), beam, -end);
        lower.setDefaultAngle(0.3);
        MobilizedBody tip = lower;
        if (isLoop) {
            MobilizedBody::Pin upper(ground, up, beam, -end), coupler(lower, end, beam, end);
            upper.setDefaultAngle(0.3);
            coupler.setDefaultAngle(-0.3);
            Constraint::Ball(coupler, end + up, upper, end);
            tip = coupler;
        }
        scene.contact.addShape(tip, Sphere(0.1), scene.material, end);
        scene.start(0.002);
        EXPECT_NEAR(lower.getAngle(scene.runTo(0.6)), 0, 1e-5);
        EXPECT_CLOSE(scene.contact.calcForceOnBody(scene.state(), tip)[1],
                     Vec3(0, isLoop ? 4 * g : g, 0), 1e-6);
    }
}

TEST(RigidContact, ADrivenBeltCarriesABoxAlong) {
    RigidScene scene({.friction = 0.5});
    MobilizedBody::Slider belt(scene.matter.Ground(), Body::Rigid(Sphere(1).calcMassProperties(1)));
    Motion::Steady(belt, 1);
    scene.contact.addHalfSpace(belt, ZAxis, scene.material);
    const MobilizedBody box = scene.addSolid(Brick(Vec3(0.2, 0.2, 0.05)), Vec3(0, 0, 0.05));
    scene.start(0.002);
    EXPECT_CLOSE(box.getBodyOriginVelocity(scene.runTo(0.1)), Vec3(0.05 * g, 0, 0), 1e-7);
    EXPECT_CLOSE(box.getBodyOriginVelocity(scene.runTo(0.5)), Vec3(1, 0, 0), 1e-7);
}

TEST(RigidContact, AStopAndARopeBearWhatRestsOnThem) {
    RigidScene scene({.friction = 0.5});
    MobilizedBody& ground = scene.matter.Ground();
    const Brick tray(Vec3(0.3, 0.3, 0.05));
    const Rotation xUp(-Pi / 2, YAxis);
    MobilizedBody::Slider lift(ground, xUp, Body::Rigid(tray.calcMassProperties(100)), xUp);
    scene.contact.addShape(lift, tray, scene.material);
    auto* const stop = new HardStopLower(lift, MobilizerQIndex(0), -0.2, 0);
    scene.matter.adoptUnilateralContact(stop);
    scene.addSolid(Brick(Vec3(0.1)), Vec3(0.1, 0, 0.3));
    MobilizedBody bob = scene.addSolid(Brick(Vec3(0.1)), Vec3(2, 0, 0));
    auto* const rope = new Rope(ground, Vec3(2, 0, 1), bob, Vec3(0, 0, 0.1), 1, 0);
    scene.matter.adoptUnilateralContact(rope);
    scene.start(0.002);
    scene.stepTo(0.6, [&](const State& state) { EXPECT_GE(lift.getLength(state), -0.2 - 1e-9); });
    EXPECT_CLOSE(stop->getForce(scene.state())[0], (3.6 + 8) * g, 1e-7);
    EXPECT_CLOSE(rope->getForce(scene.state())[0], 8 * g, 1e-7);
    EXPECT_CLOSE(bob.getBodyOriginLocation(scene.state()), Vec3(2, 0, -0.1), 1e-8);
}

TEST(RigidContact, EveryShapeRestsOnEveryKindOfGround) {
    const PolygonalMesh cube = PolygonalMesh::createBrickMesh(Vec3(0.1)),
                        slab = PolygonalMesh::createBrickMesh(Vec3(1, 1, 0.5), 2);
    const std::vector<std::pair<ContactGeometry, Transform>> grounds{
        {ContactGeometry::HalfSpace(), Rotation(Pi / 2, YAxis)},
        {Brick(Vec3(1, 1, 0.5)), Vec3(0, 0, -0.5)},
        {ContactGeometry::TriangleMesh(slab), Vec3(0, 0, -0.5)},
        {ContactGeometry::HeightField(Matrix(9, 9, 0.0), Vec2(0.1)), Transform()}};
    const std::vector<ContactGeometry> shapes{Sphere(0.1),
                                              Brick(Vec3(0.1)),
                                              ContactGeometry::Ellipsoid(Vec3(0.2, 0.15, 0.1)),
                                              ContactGeometry::Capsule(0.05, 0.05),
                                              ContactGeometry::Cylinder(0.1, 0.1),
                                              ContactGeometry::ConvexHull(cube),
                                              ContactGeometry::TriangleMesh(cube)};
    for (const auto& [ground, X_GS] : grounds)
        for (const ContactGeometry& shape : shapes) {
            SCOPED_TRACE(testing::Message() << shape.getTypeId() << " on " << ground.getTypeId());
            RigidScene scene({.friction = 0.5});
            scene.contact.addShape(scene.matter.Ground(), ground, scene.material, X_GS);
            const MobilizedBody body =
                scene.addSolid(shape, {Rotation(0.3, ZAxis), Vec3(0.22, 0.23, 0.12)});
            scene.start(0.004);
            EXPECT_CLOSE(body.getBodyOriginLocation(scene.runTo(0.2)), Vec3(0.22, 0.23, 0.1), 1e-6);
            EXPECT_CLOSE(scene.calcSupport(scene.state()), scene.calcWeight(scene.state()), 1e-6);
        }
}

TEST(RigidContact, AnOverlapIsRemovedWithoutSpeed) {
    RigidScene scene({.restitution = 1});
    scene.gravity.setDefaultMagnitude(0);
    const MobilizedBody light = scene.addSolid(Sphere(0.1), Vec3(0), 1),
                        heavy = scene.addSolid(Sphere(0.1), Vec3(0.18, 0, 0), 3);
    scene.start(0.01);
    EXPECT_CLOSE(light.getBodyOriginLocation(scene.runTo(0.1)), Vec3(-0.015, 0, 0), 1e-9);
    EXPECT_CLOSE(heavy.getBodyOriginLocation(scene.state()), Vec3(0.185, 0, 0), 1e-9);
    EXPECT_LE(scene.state().getU().normInf(), 1e-12);
}

// It is critically damped: x = (1 + w t) exp(-w t).
TEST(RigidContact, SmoothMotionIsOfSecondOrder) {
    const auto errorFor = [](Real h) {
        RigidScene scene;
        const MobilizedBody::Slider mass(scene.matter.Ground(),
                                         MassProperties(1, Vec3(0), Inertia(1)));
        Force::MobilityLinearSpring(scene.forces, mass, MobilizerQIndex(0), 9, 0);
        Force::MobilityLinearDamper(scene.forces, mass, MobilizerUIndex(0), 6);
        State state = scene.system.realizeTopology();
        mass.setLength(state, 1);
        scene.start(state, h);
        return mass.getLength(scene.runTo(1)) - 4 * std::exp(-3);
    };
    EXPECT_NEAR(errorFor(0.02) / errorFor(0.01), 4, 0.05);
}

TEST(RigidContact, SeveralSolidsMakeOneBody) {
    const Brick half(Vec3(0.1, 0.2, 0.3));
    const Transform X_BS(Rotation(0.7, UnitVec3(1, 2, 3)), Vec3(1, -2, 0.5));
    const MassProperties whole =
        calcMassProperties({{half, 50, X_BS * Transform(Vec3(0.1, 0, 0))},
                            {half, 50, X_BS * Transform(Vec3(-0.1, 0, 0))}})
            .calcTransformedMassProps(X_BS);
    EXPECT_CLOSE(whole.getMass(), 4.8);
    EXPECT_CLOSE(whole.getMassCenter(), Vec3(0));
    EXPECT_CLOSE(whole.calcInertia().toMat33(), Mat33(0.208, 0, 0, 0, 0.208, 0, 0, 0, 0.128));
}

} // namespace rigid
} // namespace carom::test
