#include "Scene.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

namespace {

void setRigidVelocity(const ElasticBody& body, State& state, const Vec3& spin,
                      const Vec3& velocity) {
    const Vec3 center = body.calcMassCenter(state);
    for (int node = 0; Vec3 & own : body.updVelocities(state))
        own = velocity + spin % (body.getMesh().nodes()[node++] - center);
}

TetrahedralMesh makeRod(int cells, Real bottom = 0) {
    return TetrahedralMesh::box(Vec3(0, 0, bottom), Vec3(0.1, 0.1, bottom + 1), {1, 1, cells});
}

/// Fails if the energy ever rises by more than this.
auto watchEnergy(const MultibodySystem& system, Real allowed) {
    return [&system, allowed, least = Infinity](const State& state) mutable {
        const Real energy = system.calcEnergy(state);
        EXPECT_LT(energy, least + allowed) << "at t = " << state.getTime();
        least = std::min(least, energy);
    };
}

} // namespace

TEST(ElasticDynamics, AStiffBodyThatTumblesKeepsItsEnergyAtLongSteps) {
    ElasticScene scene(9.81);
    const ElasticBody brick = scene.meshes.addBody(
        TetrahedralMesh::box(Vec3(0), Vec3(0.3, 0.2, 0.1), {3, 2, 1}), {1e8, 0.3, 1000});
    State initial = scene.system.realizeTopology();
    setRigidVelocity(brick, initial, Vec3(1, 9, 2), Vec3(1, 0, 3));
    scene.system.realize(initial, Stage::Velocity);
    const Real energy = scene.system.calcEnergy(initial);
    const State last = scene.run(
        initial, 0.02, 50,
        [&](const State& state) { EXPECT_NEAR(scene.system.calcEnergy(state) / energy, 1, 1e-7); },
        {.tolerance = 1e-8});
    EXPECT_CLOSE(brick.calcMassCenter(last), Vec3(1.15, 0.1, 3.05 - 9.81 / 2), 1e-7);
}

// The lowest mode of a rod with a free end has w = pi c / 2 L, and decays at the rate damping w^2
// / 2.
TEST(ElasticDynamics, ARodRingsAndDecaysAsTheWaveEquationSays) {
    for (const Elasticity elasticity : {Elasticity::Linear, Elasticity::Corotational}) {
        ElasticScene scene;
        ElasticBody rod = scene.meshes.addBody(makeRod(20), {1, 0, 1, 0.02}, elasticity);
        rod.fix(rod.getMesh().regionAt(ZAxis, 0));
        State initial = scene.system.realizeTopology();
        for (int node = 0; Vec3 & u : rod.updDisplacements(initial))
            u[2] = 1e-4 * sin(Pi / 2 * rod.getMesh().nodes()[node++][2]);
        const MeshRegion tip = rod.getMesh().regionAt(ZAxis, 1);
        const Real w = Pi / 2, decay = 0.02 * w * w / 2;
        scene.run(initial, 0.05, 80, [&](const State& state) {
            const Real t = state.getTime();
            EXPECT_NEAR(1e4 * rod.calcMeanDisplacement(state, tip)[2],
                        exp(-decay * t) * (cos(w * t) + decay / w * sin(w * t)), 0.01);
        });
    }
}

// Saint-Venant: the force is rho c v A for the time 2 L / c, and the rod leaves as fast as it came.
TEST(ElasticDynamics, ARodThatStrikesAFloorPressesSteadilyAndRebounds) {
    constexpr Real Speed = 1e-3, Force = Speed * 0.01;
    ElasticScene scene;
    const ElasticBody rod =
        scene.meshes.addBody(makeRod(40, 0.11 * Speed), {1, 0, 1}, Elasticity::Linear);
    scene.addFloor();
    State initial = scene.system.realizeTopology();
    setRigidVelocity(rod, initial, Vec3(0), Vec3(0, 0, -Speed));
    Real impulse = 0;
    auto energy = watchEnergy(scene.system, 1e-5 * Force * Speed);
    const State last = scene.run(initial, 0.02, 125, [&](const State& state) {
        const Real force = sumContactForces(rod, state)[2], t = state.getTime();
        impulse += 0.02 * force;
        energy(state);
        EXPECT_GT(placeOf(rod, state, 0)[2], -1e-15);
        if (t > 0.5 && t < 1.9) {
            EXPECT_NEAR(force / Force, 1, 0.15) << t;
        }
        EXPECT_TRUE(t < 2.3 || force == 0) << t;
    });
    const Real momentum = rod.calcMomentum(last)[2];
    EXPECT_NEAR(momentum / (0.01 * Speed), 1, 0.05);
    EXPECT_NEAR(impulse / (momentum + 0.01 * Speed), 1, 1e-5);
}

TEST(ElasticDynamics, MeshesThatCollideKeepTheirMomentumAndGainNoEnergy) {
    for (int seed = 0; seed < 4; ++seed) {
        SCOPED_TRACE(seed);
        Draw draw(seed);
        ElasticScene scene;
        const ElasticBody one = scene.meshes.addBody(
                              makeCube(2, Vec3(-0.5)).transformed(draw.rotation()), Standard),
                          other = scene.meshes.addBody(
                              makeCube(1, Vec3(-0.4), 0.8)
                                  .transformed({draw.rotation(), Vec3(1.6, 0.1, 0)}),
                              Standard);
        State initial = scene.system.realizeTopology();
        setRigidVelocity(one, initial, draw.vec3(), Vec3(2, 0, 0));
        const State last = scene.run(initial, 0.01, 60, watchEnergy(scene.system, 2e-4));
        EXPECT_CLOSE(one.calcMomentum(last) + other.calcMomentum(last), Vec3(2, 0, 0), 1e-5);
        EXPECT_GT(other.calcMomentum(last).norm(), 0.2);
    }
}

TEST(ElasticDynamics, EachShapeThatStrikesAMeshPassesItsMomentumOn) {
    for (int seed = 0; seed < 6; ++seed) {
        SCOPED_TRACE(seed);
        Draw draw(seed);
        const ContactGeometry shape = listShapes(0.3)[seed];
        ElasticScene scene;
        const ElasticBody block = scene.meshes.addBody(makeCube(2), Standard);
        const MobilizedBody::Free solid =
            scene.addSolid(shape, {draw.rotation(), Vec3(0.4, 0.55, 1.33)}, 5);
        State initial = scene.system.realizeTopology();
        solid.setUToFitVelocity(initial, {draw.vec3(), Vec3(0.2, 0, -1)});
        const Real mass = solid.getBodyMass(initial);
        auto energy = watchEnergy(scene.system, 1e-3 * mass);
        const State last = scene.run(initial, 0.01, 40, [&](const State& state) {
            energy(state);
            EXPECT_GT(findLeastOnSurface(block, state,
                                         distanceFrom(shape, solid.getBodyTransform(state)), 3),
                      -1e-4);
        });
        EXPECT_CLOSE(block.calcMomentum(last) +
                         mass * solid.findStationVelocityInGround(
                                    last, solid.getBodyMassCenterStation(last)),
                     mass * Vec3(0.2, 0, -1), 1e-4);
        EXPECT_LT(block.calcMomentum(last)[2], -0.1 * mass);
    }
}

TEST(ElasticDynamics, CubesThatTumbleOverEachOtherGainNoEnergy) {
    for (const int seed : {36, 54}) {
        Draw draw(seed);
        const ElasticMaterial material{std::pow(10, 4.5 + 1.5 * draw.real()), 0.3, 10};
        ElasticScene scene(9.81);
        scene.addFloor();
        for (const Vec3& inward : {Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 1, 0), Vec3(0, -1, 0)})
            scene.meshes.addHalfSpace(scene.matter.Ground(), UnitVec3(inward), -0.6 * inward);
        for (int k = 0; k < 3; ++k) {
            const TetrahedralMesh cube = makeCube(1 + draw.below(3), Vec3(-0.25), 0.5);
            const Transform X{draw.rotation(),
                              Vec3{0.1 * draw.real(), 0.1 * draw.real(), 0.45 + 0.88 * k}};
            scene.meshes.addBody(cube.transformed(X), material);
        }
        scene.run(scene.system.realizeTopology(), 0.005, 200,
                  watchEnergy(scene.system, 0.05)); // Of 49.
    }
}

// Each step is longer than the ball and the plate are thick.
TEST(ElasticDynamics, AFastBallDoesNotPassThroughAThinPlate) {
    ElasticScene scene;
    ElasticBody plate = scene.meshes.addBody(
        TetrahedralMesh::box(Vec3(0), Vec3(1, 1, 0.02), {3, 3, 1}), {1e7, 0.3, 100});
    plate.fix(plate.getMesh().regionAt(XAxis, 0)).fix(plate.getMesh().regionAt(XAxis, 1));
    const MobilizedBody::Free ball =
        scene.addSolid(ContactGeometry::Sphere(0.02), Vec3(0.45, 0.52, 0.5), 100);
    State initial = scene.system.realizeTopology();
    ball.setUToFitLinearVelocity(initial, Vec3(0, 0, -20));
    scene.run(initial, 0.01, 6,
              [&](const State& state) { EXPECT_GT(ball.getBodyOriginLocation(state)[2], 0.03); });
}

TEST(ElasticDynamics, AFastPlateDoesNotPassThroughAThinRod) {
    for (const ContactGeometry& rod :
         std::vector<ContactGeometry>{ContactGeometry::Capsule(0.01, 0.5),
                                      ContactGeometry::Ellipsoid(Vec3(0.01, 0.01, 0.5))}) {
        ElasticScene scene;
        const ElasticBody plate = scene.meshes.addBody(
            TetrahedralMesh::box(Vec3(0, -0.1, -0.1), Vec3(0.01, 0.1, 0.1), {1, 4, 4}),
            {1e7, 0.3, 1000});
        scene.meshes.addObstacle(scene.matter.Ground(), rod, Transform(Vec3(-0.012, 0.013, 0.2)));
        State initial = scene.system.realizeTopology();
        setRigidVelocity(plate, initial, Vec3(0), Vec3(-5, 0, 0));
        EXPECT_GT(plate.calcMomentum(scene.run(initial, 0.01, 1, [](const State&) {}))[0] /
                      plate.getMass(),
                  -2.5);
    }
}

TEST(ElasticDynamics, AHammerThatTurnsFarInAStepStillStrikes) {
    ElasticScene scene;
    const ElasticBody cube = scene.meshes.addBody(
        makeCube(2, Vec3(-0.1), 0.2).transformed(Transform(Rotation(1.0, ZAxis) * Vec3(1.5, 0, 0))),
        {1e8, 0.3, 1000});
    const MobilizedBody::Pin arm(scene.matter.Ground(),
                                 Body::Rigid(MassProperties(100, Vec3(0), Inertia(1e4))));
    scene.meshes.addObstacle(arm, ContactGeometry::Sphere(0.1), Transform(Vec3(1.5, 0, 0)));
    State initial = scene.system.realizeTopology();
    arm.setOneU(initial, 0, 20);
    EXPECT_GT(cube.calcMomentum(scene.run(initial, 0.1, 1, [](const State&) {})).norm() /
                  cube.getMass(),
              15);
}

TEST(ElasticDynamics, ALightBodyFallsBesideOneThatBearsAGreatLoad) {
    ElasticScene scene(9.81);
    ElasticBody steel = scene.meshes.addBody(makeCube(1, Vec3(5, 0, 0)), {2e11, 0.3, 7800});
    steel.fix(steel.getMesh().regionAt(ZAxis, 0))
        .fix(steel.getMesh().regionAt(ZAxis, 1), Vec3(0, 0, -1e-3));
    const ElasticBody cube = scene.meshes.addBody(makeCube(2, Vec3(0), 0.1), {1e6, 0.3, 1000});
    const State last = scene.run(scene.system.realizeTopology(), 0.01, 10, [](const State&) {});
    EXPECT_NEAR(cube.calcMassCenter(last)[2], 0.05 - 9.81 * 0.01 / 2, 1e-6);
}

TEST(ElasticDynamics, ABlockSlidesOverAnotherMeshWithoutCatching) {
    ElasticScene scene(9.81);
    const ElasticMaterial stiff{1e7, 0.3, 1000, 1e-3};
    ElasticBody table = scene.meshes.addBody(
        TetrahedralMesh::box(Vec3(-0.2, -0.2, -0.1), Vec3(1.2, 0.4, 0), {9, 4, 1}), stiff);
    table.fix(table.getMesh().regionAt(ZAxis, -0.1));
    const ElasticBody block = scene.meshes.addBody(makeCube(2, Vec3(0), 0.2), stiff);
    State initial = scene.system.realizeTopology();
    setRigidVelocity(block, initial, Vec3(0, 0, 1), Vec3(1, 0, 0));
    const State last = scene.run(initial, 0.01, 60, [](const State&) {});
    EXPECT_CLOSE(block.calcMomentum(last) / block.getMass(), Vec3(1, 0, 0), 5e-3);
}

// A heavy bob is a mass on the block's spring, E A / L, for half a period.
TEST(ElasticDynamics, ASliderReboundsFromABlockAsFromASpring) {
    constexpr Real Mass = 400, Stiffness = 1000;
    ElasticScene scene;
    ElasticBody block = scene.meshes.addBody(makeCube(2), {Stiffness, 0, 1}, Elasticity::Linear);
    block.fix(block.getMesh().regionAt(XAxis, 1));
    MobilizedBody::Slider slider(scene.matter.Ground(),
                                 Body::Rigid(MassProperties(Mass, Vec3(0), UnitInertia(1))));
    scene.meshes.addHalfSpace(slider, XAxis);
    State initial = scene.system.realizeTopology();
    slider.setRate(initial, 0.01);
    const Real w = std::sqrt(Stiffness / (Mass + 1.0 / 3));
    const State last = scene.run(initial, 0.02, 110, [&](const State& state) {
        if (w * state.getTime() > 3) return;
        EXPECT_NEAR(slider.getLength(state) * w / 0.01, sin(w * state.getTime()), 2e-3);
        scene.system.realize(state, Stage::Acceleration);
        EXPECT_NEAR(Mass * slider.getUDot(state), scene.meshes.calcForceOnBody(state, slider)[1][0],
                    1e-9);
    });
    EXPECT_NEAR(slider.getRate(last), -0.01, 5e-5);
}

TEST(ElasticDynamics, AStopAndAPrescribedMotionActBesideTheMeshes) {
    ElasticScene scene;
    const ElasticBody block =
        scene.meshes.addBody(makeCube(1), {1000, 0, 1, 0.05}, Elasticity::Linear);
    const Body::Rigid plate(MassProperties(50, Vec3(0), UnitInertia(1)));
    MobilizedBody::Slider ram(scene.matter.Ground(), plate), anvil(scene.matter.Ground(), plate);
    Motion::Steady(ram, 0.01);
    scene.meshes.addHalfSpace(ram, XAxis);
    scene.meshes.addHalfSpace(anvil, -XAxis, Vec3(1, 0, 0));
    scene.matter.adoptUnilateralContact(new HardStopUpper(anvil, MobilizerQIndex(0), 0.005, 0));
    const State last = scene.run(scene.system.realizeTopology(), 0.02, 100, [](const State&) {});
    EXPECT_NEAR(anvil.getLength(last), 0.005, 3e-4);
    // The stress is E times the strain halfway through the step, and the damping times its rate.
    EXPECT_NEAR(scene.meshes.calcForceOnBody(last, anvil)[1][0],
                1000 * (0.0199 - anvil.getLength(last) + 0.05 * 0.01), 0.02);
    EXPECT_NEAR(block.getDisplacements(last)[0][0], 0.02, 1e-6);
}

TEST(ElasticDynamics, WhatStaticsHasBalancedStaysAtRestThroughStepsOfAnyLength) {
    ElasticScene scene(9.81);
    const ElasticBody cube = scene.meshes.addBody(makeCube(3), {1e4, 0.3, 1});
    scene.addFloor();
    const State rest = scene.solve();
    DeformableIntegrator integrator(scene.system, 0.1);
    TimeStepper stepper(scene.system, integrator);
    stepper.initialize(rest);
    for (const Real time : {0.1, 0.10001, 0.137, 0.5}) {
        stepper.stepTo(time);
        EXPECT_LT((stepper.getState().getZ() - rest.getZ()).normInf(), 1e-6);
        EXPECT_NEAR(sumContactForces(cube, stepper.getState())[2], 9.81, 1e-3);
    }
}

TEST(ElasticDynamics, ACheckpointResumesBitForBit) {
    const ScratchFolder folder;
    const auto run = [&](bool resumes) {
        ElasticScene scene(9.81);
        scene.meshes.addBody(makeCube(2), {1000, 0.3, 1});
        scene.addFloor();
        scene.addSolid(ContactGeometry::Sphere(0.3), Vec3(0.4, 0.55, 1.31), 5);
        DeformableIntegrator integrator(scene.system, 0.01);
        TimeStepper stepper(scene.system, integrator);
        stepper.initialize(scene.system.realizeTopology());
        if (resumes) stepper.restoreCheckpoint(folder / "run.checkpoint");
        stepper.stepTo(0.1);
        if (!resumes) stepper.saveCheckpoint(folder / "run.checkpoint");
        stepper.stepTo(0.2);
        return Vector(stepper.getState().getY());
    };
    const Vector whole = run(false);
    EXPECT_EQ((run(true) - whole).normInf(), 0);
}

TEST(ElasticDynamics, RefusesWhatItCannotRun) {
    const auto runBriefly = [](ElasticScene& scene) {
        scene.run(scene.system.realizeTopology(), 0.01, 1, [](const State&) {});
    };
    ElasticScene sunk, massless;
    sunk.meshes.addBody(makeCube(2, Vec3(0, 0, -0.1)), Standard);
    sunk.addFloor();
    EXPECT_ERROR(runBriefly(sunk), "overlap by 0.1", "solveStatics");
    EXPECT_ERROR(simulate(sunk.system, sunk.system.realizeTopology(), 1), "would ignore the meshes",
                 "DeformableIntegrator");
    massless.meshes.addBody(makeCube(1), {1000, 0.3});
    EXPECT_ERROR(runBriefly(massless), "density of elastic body 0 is 0");
}

} // namespace carom::test
