// What holds for rigid contact in any scene, its settings, and its errors.
#include "tests/support/RigidScene.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test::rigid {

inline ContactGeometry drawShape(Draw& draw) {
    const Vec3 size = 0.06 + 0.02 * draw.vec3();
    switch (draw.below(5)) {
    case 0: return ContactGeometry::Sphere(size[0]);
    case 1: return ContactGeometry::Brick(size);
    case 2: return ContactGeometry::Capsule(size[0], size[1] / 2);
    case 3: return ContactGeometry::Cylinder(size[0], size[1]);
    default: return ContactGeometry::Ellipsoid(size);
    }
}

TEST(RigidProperty, RandomHeapsObeyTheLawsAndLoseEnergy) {
    for (int seed = 1; seed <= 4; ++seed) {
        SCOPED_TRACE(seed);
        Draw draw(seed);
        const Real friction = 0.25 * seed;
        RigidScene scene({.friction = friction, .restitution = 0.3 * (seed % 2)});
        scene.addFloor();
        scene.addWalls(0.2);
        for (int i = 0; i < 5; ++i) {
            const ContactGeometry shape = drawShape(draw);
            scene.addSolid(
                shape, Transform{draw.rotation(), Vec3(0, 0, 0.2 + 0.32 * i) + 0.02 * draw.vec3()});
        }
        scene.start(0.004);
        const Real first = scene.energy();
        Real last = first, sinceStart = 0, turn = 0, travel = 0;
        int failures = 0;
        scene.stepTo(1, [&](const State& state) {
            // In the step in which bodies land, their speeds are not yet those of their heights.
            EXPECT_LE(scene.energy(), last + 0.01 * first);
            last = std::min(last, scene.energy());
            sinceStart += scene.h * (scene.calcSupport(state) - scene.calcWeight(state));
            // A gap is taken as linear in a step. These are the next terms, for two shapes of reach
            // 0.14.
            const Real overlap = 1e-5 + 2 * turn * (0.14 * turn + travel);
            // The mean force of a divided step is of several cones, which turn with the bodies.
            const int before =
                std::exchange(failures, scene.integrator->getNumConvergenceTestFailures());
            const bool isWhole = turn < 0.5 && failures == before;
            turn = travel = 0;
            for (MobilizedBodyIndex b(1); b <= 5; ++b) {
                const SpatialVec move =
                    scene.h * scene.matter.getMobilizedBody(b).getBodyVelocity(state);
                turn = std::max(turn, move[0].norm());
                travel = std::max(travel, move[1].norm());
            }
            for (const RigidContact& contact : scene.contact.findContacts(state)) {
                const Real normal = dot(contact.force, contact.normal);
                EXPECT_GE(contact.gap, -overlap);
                if (!isWhole) continue;
                EXPECT_GT(normal, 0);
                EXPECT_LE((contact.force - normal * contact.normal).norm(),
                          friction * normal * (1 + 1e-9));
            }
        });
        EXPECT_LT(last, 0.3 * first);
        EXPECT_NEAR(sinceStart,
                    scene.matter.calcSystemMomentumAboutGroundOrigin(scene.state())[1][2], 1e-4);
    }
}

// Links spin about their axes at up to 0.4 rad a step.
TEST(RigidProperty, AChainOfSpinningLinksKeepsItsEnergyAndMomentum) {
    RigidScene scene;
    scene.gravity.setDefaultMagnitude(0);
    Draw draw(3);
    const Body::Rigid link(ContactGeometry::Capsule(0.03, 0.07).calcMassProperties(1000));
    const Vec3 end(0, 0, 0.1);
    std::vector<MobilizedBody> links{MobilizedBody::Free(scene.matter.Ground(), link)};
    while (links.size() < 8)
        links.push_back(MobilizedBody::Ball(links.back(), end, link, -end)
                            .setDefaultRotation(Rotation(draw.real(), UnitVec3(1, 1, 0))));
    State state = scene.system.realizeTopology();
    for (const MobilizedBody& body : links) {
        scene.system.realize(state, Stage::Velocity);
        const MobilizedBody& parent = body.getParentMobilizedBody();
        const Vec3 spin =
            body.getBodyRotation(state) * Vec3(5, 5, 100).elementwiseMultiply(draw.vec3());
        body.setUToFitAngularVelocity(state, ~parent.getBodyRotation(state) *
                                                 (spin - parent.getBodyAngularVelocity(state)));
    }
    scene.start(state, 0.004);
    const Real energy = scene.energy();
    const Vec3 momentum = scene.matter.calcSystemCentralMomentum(scene.state())[1];
    scene.runTo(1);
    EXPECT_NEAR(scene.energy() / energy, 1, 0.03);
    EXPECT_CLOSE(scene.matter.calcSystemCentralMomentum(scene.state())[1], momentum, 1e-9);
}

TEST(RigidProperty, ALargePyramidStandsStill) {
    RigidScene scene({.friction = 0.5});
    scene.addFloor();
    MobilizedBody top;
    for (int row = 0; row < 9; ++row)
        for (int i = 0; i < 9 - row; ++i)
            top = scene.addSolid(ContactGeometry::Brick(Vec3(0.25)),
                                 Vec3(0.55 * (i + row / 2.0), 0, 0.25 + 0.5 * row));
    scene.start(0.004);
    EXPECT_CLOSE(top.getBodyOriginLocation(scene.runTo(0.4)), Vec3(2.2, 0, 4.25), 2e-5);
    EXPECT_CLOSE(scene.calcSupport(scene.state()), scene.calcWeight(scene.state()), 1e-3);
}

TEST(RigidProperty, AHeavySlabLandsOnALargeIslandOfLightBoxes) {
    RigidScene scene({.friction = 0.5});
    scene.addFloor();
    for (const Real x : {-0.6, 0.0, 0.6})
        for (const Real y : {-0.6, 0.0, 0.6})
            for (const Real z : {0.25, 0.75})
                scene.addSolid(ContactGeometry::Brick(Vec3(0.25)), Vec3(x, y, z), 8);
    const MobilizedBody slab =
        scene.addSolid(ContactGeometry::Brick(Vec3(1, 1, 0.25)), Vec3(0, 0, 1.251), 5000);
    scene.start(0.004, {.largestSmallIsland = 4});
    EXPECT_CLOSE(slab.getBodyOriginLocation(scene.runTo(0.08)), Vec3(0, 0, 1.25), 1e-6);
    EXPECT_CLOSE(scene.calcSupport(scene.state()), scene.calcWeight(scene.state()), 1e-4);
}

TEST(RigidProperty, ReportsBetweenStepsDoNotDisturbARestingBox) {
    RigidScene scene({.friction = 0.5});
    scene.addFloor();
    const MobilizedBody box = scene.addSolid(ContactGeometry::Brick(Vec3(0.1)), Vec3(0, 0, 0.1));
    scene.start(0.004);
    for (const Real time : {0.008, 0.009, 0.00900001, 0.0119999, 0.012, 0.0151}) {
        EXPECT_CLOSE(box.getBodyOriginLocation(scene.runTo(time)), Vec3(0, 0, 0.1), 1e-10);
        EXPECT_CLOSE(scene.calcSupport(scene.state()), 8 * RigidScene::Gravity, 1e-5);
    }
}

TEST(RigidProperty, AShortFirstStepReportsTheWholeWeight) {
    RigidScene scene;
    scene.addPile(1, 1, 0.1, 0);
    scene.start(0.004);
    for (const Real time : {0.001, 0.002, 0.003, 0.007})
        EXPECT_CLOSE(scene.calcSupport(scene.runTo(time)), scene.calcWeight(scene.state()), 1e-7);
}

// The ball's path is that of a mirror image, whenever the reports fall.
TEST(RigidProperty, ShortStepsDoNotMoveTheTurnOfARebound) {
    Draw draw(5);
    for (int trial = 0; trial < 20; ++trial) {
        RigidScene scene({.restitution = 1});
        scene.gravity.setDefaultMagnitude(0);
        scene.addFloor();
        const Real height = 0.1 + 0.02 * draw.real();
        const MobilizedBody ball =
            scene.addSolid(ContactGeometry::Sphere(0.05), Vec3(0, 0, 0.05 + height));
        State state = scene.system.realizeTopology();
        ball.setUToFitLinearVelocity(state, Vec3(0, 0, -5));
        scene.start(state, 0.004);
        for (Real time = 0; time < 0.035; time += 0.0002 + 0.005 * square(draw.real()))
            EXPECT_GE(ball.getBodyOriginLocation(scene.runTo(time))[2], 0.05 - 1e-9);
        // It waits at the floor for less than a step.
        const Real rise = ball.getBodyOriginLocation(scene.runTo(0.05))[2] - 0.05,
                   ideal = 0.25 - height;
        EXPECT_LE(rise, ideal + 1e-9);
        EXPECT_GE(rise, ideal - 5 * 0.004);
    }
}

TEST(RigidProperty, AForceOnOneIslandDoesNotStopAnotherBouncing) {
    RigidScene scene({.restitution = 0.5});
    scene.addFloor();
    const MobilizedBody pressed = scene.addSolid(ContactGeometry::Sphere(0.01), Vec3(1, 0, 0.01)),
                        ball = scene.addSolid(ContactGeometry::Sphere(0.05), Vec3(0, 0, 0.45));
    Force::ConstantForce(scene.forces, pressed, Vec3(0), Vec3(0, 0, -10));
    scene.start(0.004);
    const Real apex = 1.5 * std::sqrt(0.8 / RigidScene::Gravity);
    EXPECT_NEAR(ball.getBodyOriginLocation(scene.runTo(apex))[2], 0.15, 1e-3);
}

// A spinning chain has its steps divided, while a ball lands on the floor.
TEST(RigidProperty, ADividedStepReportsAllOfItsImpulses) {
    RigidScene scene({.restitution = 0.5});
    scene.addFloor();
    const MobilizedBody ball = scene.addSolid(ContactGeometry::Sphere(0.05), Vec3(0, 0, 0.1));
    const Body::Rigid wheel(MassProperties(1, Vec3(0), Inertia(1)));
    MobilizedBody::Pin hub(scene.matter.Ground(), wheel), rim(hub, wheel);
    State state = scene.system.realizeTopology();
    hub.setRate(state, 300);
    scene.start(state, 0.004);
    Real impulse = 0;
    scene.stepTo(0.4, [&](const State& now) { impulse += scene.h * scene.calcSupport(now); });
    EXPECT_CLOSE(impulse,
                 ball.getBodyMass(state) *
                     (ball.getBodyOriginVelocity(scene.state())[2] + 0.4 * RigidScene::Gravity),
                 1e-7);
}

TEST(RigidProperty, ANewLockTakesOverTheLoad) {
    RigidScene scene({.friction = 0.5});
    scene.addFloor();
    const MobilizedBody lower = scene.addSolid(ContactGeometry::Brick(Vec3(0.1)), Vec3(0, 0, 0.1)),
                        upper = scene.addSolid(ContactGeometry::Brick(Vec3(0.1)), Vec3(0, 0, 0.3));
    scene.start(0.004);
    EXPECT_CLOSE(scene.calcSupport(scene.runTo(0.02)), 16 * RigidScene::Gravity, 1e-7);
    State state = scene.state();
    lower.lock(state);
    scene.stepper->initialize(state);
    EXPECT_EQ(scene.calcSupport(scene.runTo(0.04)), 0);
    EXPECT_CLOSE(scene.contact.calcForceOnBody(scene.state(), upper)[1],
                 Vec3(0, 0, 8 * RigidScene::Gravity), 1e-6);
}

// Each is two boxes on a rod. They lie on each other in pairs, so that contacts join loops.
TEST(RigidProperty, SeparateLoopsBearTheirOwnLoads) {
    RigidScene scene({.friction = 0.5});
    scene.addFloor();
    std::vector<MobilizedBody> ends;
    for (int i = 0; i < 6; ++i) {
        const Real density = 500 * (i + 1);
        const int stack = i / 2;
        const Vec3 place(0, stack, 0.1 + 0.2 * (i % 2));
        for (const Real x : {0, 1})
            ends.push_back(
                scene.addSolid(ContactGeometry::Brick(Vec3(0.1)), place + Vec3(x, 0, 0), density));
        Constraint::Rod(ends[ends.size() - 2], ends.back(), 1);
    }
    scene.start(0.004);
    const State& state = scene.runTo(0.04);
    for (const MobilizedBody& end : ends)
        EXPECT_CLOSE(scene.contact.calcForceOnBody(state, end)[1][2],
                     end.getBodyMass(state) * RigidScene::Gravity, 1e-6);
    EXPECT_LE(state.getU().normInf(), 1e-7);
}

TEST(RigidProperty, ARestoredRunGoesOnBitForBit) {
    const ScratchFolder folder;
    RigidScene first({.friction = 0.5, .restitution = 0.5}),
        second({.friction = 0.5, .restitution = 0.5}), other({.friction = 0.4, .restitution = 0.5});
    for (RigidScene* scene : {&first, &second, &other}) {
        scene->addPile(4, 3, 0.11, 0.004);
        scene->start(0.004);
    }
    first.runTo(0.08);
    first.stepper->saveCheckpoint(folder / "run");
    second.stepper->restoreCheckpoint(folder / "run");
    EXPECT_EQ((first.runTo(0.2).getY() - second.runTo(0.2).getY()).normInf(), 0);
    EXPECT_GT(first.contact.findContacts(first.state()).size(), 16U);
    EXPECT_ERROR(other.stepper->restoreCheckpoint(folder / "run"), "another model");
}

TEST(RigidSetting, MaterialsMeetByTheirMeansOrAsTheirPairSays) {
    for (const bool isPaired : {false, true}) {
        RigidScene scene({.friction = 0.8});
        const RigidMaterialIndex ice = scene.contact.addMaterial({.friction = 0.05});
        if (isPaired) scene.contact.setPair(ice, scene.material, {.friction = 0.1});
        scene.contact.addHalfSpace(scene.matter.Ground(), ZAxis, ice);
        const MobilizedBody box =
            scene.addSolid(ContactGeometry::Brick(Vec3(0.1)), Vec3(0, 0, 0.1));
        State state = scene.system.realizeTopology();
        box.setUToFitLinearVelocity(state, Vec3(1, 0, 0));
        scene.start(state, 0.004);
        EXPECT_NEAR(box.getBodyOriginVelocity(scene.runTo(0.1))[0],
                    1 - (isPaired ? 0.1 : 0.2) * 0.981, 1e-7);
    }
}

TEST(RigidSetting, GroupsAndExclusionsLetShapesPass) {
    RigidScene scene;
    const RigidShapeIndex floor = scene.addFloor();
    std::vector<MobilizedBody> balls;
    for (const Real x : {0, 1, 2, 3})
        balls.push_back(scene.addSolid(ContactGeometry::Sphere(0.1), Vec3(x, 0, 0.1)));
    scene.contact.setCollisionGroups(floor, 0b001, 0b011);
    scene.contact.setCollisionGroups(RigidShapeIndex(2), 0b100, 0b111);
    scene.contact.setCollisionGroups(RigidShapeIndex(3), 0b001, 0b110);
    scene.contact.excludePair(balls[3], scene.matter.Ground());
    scene.start(0.004);
    for (const MobilizedBody& ball : balls)
        EXPECT_NEAR(ball.getBodyOriginLocation(scene.runTo(0.2))[2],
                    &ball == balls.data() ? 0.1 : 0.1 - 0.1962, 1e-12);
}

TEST(RigidSetting, JointedBodiesCollideOnlyIfAsked) {
    for (const bool collide : {false, true}) {
        RigidScene scene;
        scene.addFloor();
        scene.contact.setJointedBodiesCollide(collide);
        MobilizedBody base = scene.addSolid(ContactGeometry::Brick(Vec3(0.1)), Vec3(0, 0, 0.1));
        const ContactGeometry::Sphere ball(0.05);
        const MobilizedBody::Slider rider(base, {Rotation(-Pi / 2, YAxis), Vec3(0, 0, 0.2)},
                                          ball.calcMassProperties(100), Transform());
        scene.contact.addShape(rider, ball, scene.material);
        scene.start(0.004);
        EXPECT_NEAR(rider.getLength(scene.runTo(0.4)), collide ? -0.05 : -0.25, 1e-8);
    }
}

TEST(RigidError, BadModelsAreNamed) {
    RigidScene scene, other;
    RigidContactSubsystem& contact = scene.contact;
    const MobilizedBody& ground = scene.matter.Ground();
    const ContactGeometry::Sphere ball(1);
    EXPECT_ERROR(contact.addMaterial({.friction = -1}), "friction", "-1");
    EXPECT_ERROR(contact.addMaterial({.restitution = 1.5}), "restitution", "1.5");
    EXPECT_ERROR(contact.addMaterial({.friction = 0.5, .staticFriction = 0.2}), "static", "0.2",
                 "0.5");
    EXPECT_ERROR(contact.addShape(ground, ball, RigidMaterialIndex(7)), "material", "7");
    EXPECT_ERROR(contact.addShape(other.matter.Ground(), ball, scene.material),
                 "not in its System");
    EXPECT_ERROR(contact.addShape(MobilizedBody(), ball, scene.material), "not in its System");
    EXPECT_ERROR(contact.addShape(ground, ContactGeometry(), scene.material), "empty");
    EXPECT_ERROR(contact.addShape(ground, ContactGeometry::Torus(1, 0.1), scene.material), "torus",
                 "TriangleMesh");
    EXPECT_ERROR(contact.addShape(ground, ball, scene.material, Vec3(NaN)), "shape 0", "NaN");
    EXPECT_ERROR(contact.setCollisionGroups(RigidShapeIndex(0), 1, 1), "shape", "0");
    EXPECT_ERROR(RigidContactSubsystem{scene.system}, "already");
    EXPECT_EQ(contact.getNumShapes(), 0);
    EXPECT_ERROR(scene.start(0), "step size", "0");
    EXPECT_ERROR(scene.start(0.01, {.threads = 0}), "threads", "0");
    EXPECT_ERROR(scene.start(0.01, {.looseTolerance = 1e-9}), "loose tolerance", "1e-09");
}

TEST(RigidError, OtherIntegratorsRefuseTheShapes) {
    RigidScene scene;
    scene.addPile(1, 1, 0.2, 0);
    const State state = scene.system.realizeTopology();
    EXPECT_ERROR(RungeKuttaMersonIntegrator(scene.system).initialize(state), "ignore",
                 "RigidContactIntegrator");
    EXPECT_ERROR(MoreauJeanIntegrator(scene.system, 0.01).initialize(state), "ignore",
                 "RigidContactIntegrator");
}

TEST(RigidError, ADeepOverlapAtTheStartIsNamed) {
    RigidScene scene;
    scene.addFloor();
    scene.addSolid(ContactGeometry::Sphere(0.1), Vec3(0, 0, 0.04));
    EXPECT_ERROR((scene.start(0.01), scene.runTo(0.1)), "overlap", "0.06", "shape 1", "body 1",
                 "Ground", "apart");
}

TEST(RigidError, ABodyThatIsCrushedIsNamed) {
    RigidScene scene;
    scene.addFloor();
    scene.addSolid(ContactGeometry::Sphere(0.1), Vec3(0, 0, 0.1));
    MobilizedBody::Slider press(scene.matter.Ground(), {Rotation(Pi / 2, YAxis), Vec3(0, 0, 0.25)},
                                MassProperties(1, Vec3(0), Inertia(1)), Transform());
    Motion::Steady(press, 1);
    scene.contact.addShape(press, ContactGeometry::HalfSpace(), scene.material,
                           Rotation(Pi, ZAxis));
    scene.start(0.01);
    EXPECT_ERROR(scene.runTo(0.1), "did not converge", "shape 1", "driven");
}

TEST(RigidError, ABodyThatIsDrivenIntoGroundIsNamed) {
    RigidScene scene;
    scene.addFloor();
    MobilizedBody::Slider ram(scene.matter.Ground(), {Rotation(Pi / 2, YAxis), Vec3(0, 0, 0.15)},
                              MassProperties(1, Vec3(0), Inertia(1)), Transform());
    Motion::Steady(ram, 1);
    scene.contact.addShape(ram, ContactGeometry::Sphere(0.1), scene.material);
    scene.start(0.01);
    scene.runTo(0.05);
    EXPECT_ERROR(scene.runTo(0.1), "Neither side can yield", "shape 1", "excludePair");
}

TEST(RigidError, ALawOfAnotherKindIsNamed) {
    RigidScene scene;
    MobilizedBody::Pin pin(scene.matter.Ground(), MassProperties(1, Vec3(0), Inertia(1)));
    const JointFriction brake(pin, MobilizerUIndex(0), 1);
    EXPECT_ERROR((scene.start(0.01), scene.runTo(0.1)), "cannot follow", "MoreauJeanIntegrator");
}

} // namespace carom::test::rigid
