#include "Scene.h"

namespace carom::test {

TEST(ElasticStatics, ATurnedModelWithObliqueRollersGivesTheTurnedAnswer) {
    for (int seed = 0; seed < 4; ++seed) {
        const Transform X = Draw(seed).transform();
        const TetrahedralMesh plain = makeCube(3);
        ElasticScene scene;
        ElasticBody cube = scene.meshes.addBody(plain.transformed(X), Standard, Elasticity::Linear);
        cube.fixAlong(plain.regionAt(XAxis, 0), X.x()).fixAlong(plain.regionAt(YAxis, 0), X.y());
        cube.addPressure(plain.regionAt(ZAxis, 1), 10);
        scene.meshes.addHalfSpace(scene.matter.Ground(), X.z(), X.p());
        const State state = scene.solve();
        EXPECT_CLOSE(cube.getDisplacements(state).back(), X.R() * Vec3(0.003, 0.003, -0.01), 1e-11);
        EXPECT_CLOSE(scene.meshes.calcForceOnBody(state, scene.matter.Ground())[1], -10 * X.z(),
                     1e-9);
    }
}

TEST(ElasticStatics, SupportsTurnACorotationalBodyWithoutStrainingIt) {
    const Rotation R(2.0, UnitVec3(1, 2, 3));
    ElasticScene scene;
    ElasticBody cube = scene.meshes.addBody(makeCube(2), Standard);
    cube.move(cube.getMesh().regionAt(ZAxis, 0),
              [&](const Vec3& p, Real time) { return Rotation(time, UnitVec3(1, 2, 3)) * p - p; });
    State state = scene.system.realizeTopology();
    for (const Real time : {1.0, 2.0}) {
        state.setTime(time);
        scene.meshes.solveStatics(state);
    }
    EXPECT_CLOSE(placeOf(cube, state, 26), R * Vec3(1), 1e-9);
    EXPECT_LT(cube.calcStrainEnergy(state), 1e-15);
}

TEST(ElasticStatics, TwoMaterialsInOneMeshAreSpringsInSeries) {
    ElasticScene scene;
    const TetrahedralMesh mesh = makeCube(2);
    ElasticBody bar = scene.meshes.addBody(mesh, {1000, 0}, Elasticity::Linear);
    bar.setMaterial(mesh.regionWhere([](const Vec3& p) { return p[2] > 0.4; }), {4000, 0});
    bar.fix(mesh.regionAt(ZAxis, 0)).addForce(mesh.regionAt(ZAxis, 1), Vec3(0, 0, 8));
    EXPECT_CLOSE(bar.getDisplacements(scene.solve()).back(), Vec3(0, 0, 0.004 + 0.001), 1e-12);
}

TEST(ElasticStatics, AFloorBeyondTheFirstReachCarriesTheWeight) {
    ElasticScene scene(9.81);
    const ElasticBody cube = scene.meshes.addBody(makeCube(3, Vec3(0, 0, 1.5)), {1e5, 0.3, 2});
    scene.addFloor();
    const State state = scene.solve({.tolerance = 1e-8});
    EXPECT_CLOSE(sumContactForces(cube, state), Vec3(0, 0, 2 * 9.81), 1e-6);
    EXPECT_NEAR(placeOf(cube, state, 5)[2], 0, 1e-12);
}

// No node of either bar is near the other.
TEST(ElasticStatics, CrossedEdgesCarryTheLoad) {
    const auto makeBar = [](const Rotation& R, Real height) {
        return TetrahedralMesh::box(Vec3(-1, -0.1, -0.1), Vec3(1, 0.1, 0.1), {3, 1, 1})
            .transformed({R * Rotation(Pi / 4, XAxis), Vec3(0, 0, height)});
    };
    ElasticScene scene;
    ElasticBody lower = scene.meshes.addBody(makeBar(Rotation(), 0), Standard, Elasticity::Linear),
                upper = scene.meshes.addBody(makeBar(Rotation(Pi / 2, ZAxis), 0.2 * Sqrt2 + 0.01),
                                             Standard, Elasticity::Linear);
    const MeshRegion ends =
        lower.getMesh().regionWhere([](const Vec3& p) { return abs(p[0]) > 0.9; });
    lower.fix(ends);
    upper.fix(ends, Vec3(0, 0, -0.03));
    const State state = scene.solve();
    const std::vector<ElasticContact> contacts = scene.meshes.findContacts(state);
    ASSERT_EQ(contacts.size(), 1U);
    EXPECT_NEAR(contacts[0].point[2], 0.1 * Sqrt2 - 0.01, 5e-4); // They give way about equally.
    EXPECT_NEAR(contacts[0].gap, 0, 1e-5);
    EXPECT_CLOSE(lower.calcSupportForce(state, ends), -upper.calcSupportForce(state, ends), 1e-4);
}

// The shapes are about as large as an element, so they would slip in between the nodes.
TEST(ElasticStatics, NoShapeThatIsPressedInOverlapsAnyPointOfTheSurface) {
    for (int seed = 0; seed < 12; ++seed) {
        SCOPED_TRACE(seed);
        Draw draw(seed);
        const ContactGeometry shape = listShapes(0.25)[seed % 6];
        const Rotation R = seed < 6 ? Rotation() : draw.rotation();
        const Real lowest = (R * shape.calcSupportPoint(UnitVec3(~R * Vec3(0, 0, -1))))[2];
        const Transform X(R, Vec3(0.5 + 0.1 * draw.real(), 0.5 + 0.1 * draw.real(), 1.01 - lowest));
        ElasticScene scene;
        ElasticBody block = scene.meshes.addBody(makeCube(4), Standard);
        const MeshRegion base = block.getMesh().regionAt(ZAxis, 0);
        block.fix(base, Vec3(0, 0, 0.04));
        scene.meshes.addObstacle(scene.matter.Ground(), shape, X);
        const State state = scene.solve({});
        EXPECT_GT(findLeastOnSurface(block, state, distanceFrom(shape, X)), -2e-5);
        const Vec3 force = scene.meshes.calcForceOnBody(state, scene.matter.Ground())[1];
        EXPECT_GT(force[2], 1);
        EXPECT_CLOSE(block.calcSupportForce(state, base), force, 1e-2);
    }
}

// No node is inside at the start, nor is the middle of any face.
TEST(ElasticStatics, FindsAnOverlapAtTheStartThatLiesBetweenTheNodes) {
    const Transform across(Rotation(0.4, ZAxis) * Rotation(Pi / 4, XAxis), Vec3(0.5, 0.5, 1.1));
    for (const auto& [shape, X] : {std::pair<ContactGeometry, Transform>(
                                       ContactGeometry::Capsule(0.05, 0.2), Vec3(0.3, 0.5, 1.22)),
                                   {ContactGeometry::Brick(Vec3(2, 0.1, 0.1)), across}}) {
        ElasticScene scene;
        ElasticBody block = scene.meshes.addBody(makeCube(1), Standard);
        block.fix(block.getMesh().regionAt(ZAxis, 0));
        scene.meshes.addObstacle(scene.matter.Ground(), shape, X);
        EXPECT_GT(findLeastOnSurface(block, scene.solve({}), distanceFrom(shape, X), 40), -2e-5);
    }
}

// Its rows are nearly dependent, and all close. Bold changes of the active set would cycle.
TEST(ElasticStatics, AWideFlatContactTakesFewerIterationsThanItHasRows) {
    ElasticScene scene;
    ElasticBody lower = scene.meshes.addBody(TetrahedralMesh::box(Vec3(0), Vec3(1), {11, 11, 2}),
                                             Standard, Elasticity::Linear),
                upper = scene.meshes.addBody(
                    TetrahedralMesh::box(Vec3(0, 0, 1), Vec3(1, 1, 2), {14, 14, 2}), Standard,
                    Elasticity::Linear);
    addRollers(lower, {XAxis, YAxis, ZAxis});
    addRollers(upper, {XAxis, YAxis});
    const MeshRegion top = upper.getMesh().regionAt(ZAxis, 2);
    upper.addPressure(top, 10);
    EXPECT_NEAR(upper.calcMeanDisplacement(scene.solve({}), top)[2], -0.02, 1e-6);
    EXPECT_LT(scene.report.iterations, 12 * 12 + 15 * 15);
}

TEST(ElasticStatics, ThePiecesOfOneMeshTouchEachOther) {
    ElasticScene scene;
    const TetrahedralMesh mesh = readGmsh(CAROM_MESH_DIR "/text41.msh");
    ElasticBody cubes = scene.meshes.addBody(mesh, Standard, Elasticity::Linear);
    addRollers(cubes, {XAxis, YAxis});
    cubes.fixAlong(mesh.region("base"), ZAxis).addPressure(mesh.region("surface 40"), 10);
    EXPECT_NEAR(cubes.calcMeanDisplacement(scene.solve(), mesh.region("surface 40"))[2], -0.02,
                1e-10);
}

TEST(ElasticStatics, ThreadsAndTheGpuGiveTheSameAnswer) {
    const auto solveWith = [](const ElasticOptions& options) {
        ElasticScene scene(9.81);
        scene.meshes.addBody(makeCube(6), Standard);
        scene.addFloor();
        return Vector(scene.solve(options).getZ());
    };
    const Vector alone = solveWith({.tolerance = 1e-9});
    EXPECT_EQ((solveWith({.tolerance = 1e-9, .threads = 2}) - alone).normInf(), 0);
    if (!hasCudaDevice()) GTEST_SKIP() << "There is no GPU.";
    const Vector onGpu =
        solveWith({.tolerance = 1e-9, .method = {.device = ElasticMethod::Device::Cuda}});
    for (int i = 2; i < alone.size(); i += 3) EXPECT_NEAR(onGpu[i], alone[i], 1e-9);
}

// Without the capsule, the tip would sink by 1.
TEST(ElasticStatics, ABeamDoesNotBendThroughAThinCapsule) {
    ElasticScene scene;
    ElasticBody beam = scene.meshes.addBody(
        TetrahedralMesh::box(Vec3(0, 0, 1), Vec3(10, 0.4, 1.2), {50, 2, 1}), {1e6, 0.3});
    const MeshRegion tip = beam.getMesh().regionAt(XAxis, 10);
    beam.fix(beam.getMesh().regionAt(XAxis, 0)).addForce(tip, Vec3(0, 0, -4));
    scene.meshes.addObstacle(scene.matter.Ground(), ContactGeometry::Capsule(0.05, 2),
                             Transform(Rotation(Pi / 2, XAxis), Vec3(9.5, 0.2, 0.55)));
    // A cantilever's shape is x^2 (3 L - x), and it has sunk by 0.4 at the capsule.
    EXPECT_NEAR(beam.calcMeanDisplacement(scene.solve({}), tip)[2],
                -0.4 * 2000 / (9.5 * 9.5 * 20.5), 0.005);
}

TEST(ElasticStatics, TheReactionsStayWhenTheTimeChanges) {
    ElasticScene scene(1);
    ElasticBody cube = scene.meshes.addBody(makeCube(2), Standard);
    scene.meshes.addHalfSpace(scene.matter.Ground(), UnitVec3(1, 0, 1));
    addRollers(cube, {XAxis, YAxis});
    State state = scene.solve();
    state.setTime(1);
    EXPECT_NEAR(cube.calcSupportForce(state, cube.getMesh().regionAt(XAxis, 0))[0], -1, 1e-8);
}

TEST(ElasticStatics, RefusesGravityWithoutDensity) {
    ElasticScene scene(9.81);
    scene.meshes.addBody(makeCube(1), {1000, 0.3});
    EXPECT_ERROR(scene.solve(), "gravity", "density");
}

TEST(ElasticStatics, NamesABodyThatNothingHoldsAndLeavesTheStateAlone) {
    ElasticScene scene(9.81);
    scene.meshes.addBody(makeCube(2), Standard).setName("anvil");
    State state = scene.system.realizeTopology();
    EXPECT_ERROR(scene.meshes.solveStatics(state), "Nothing holds elastic body 0 (anvil)",
                 "along z");
    EXPECT_EQ(state.getZ().normInf(), 0);
}

TEST(ElasticStatics, NamesWhatContradicts) {
    {
        ElasticScene scene;
        ElasticBody cube = scene.meshes.addBody(makeCube(2), Standard);
        cube.fix(cube.getMesh().regionAt(ZAxis, 0))
            .fixAlong(cube.getMesh().regionAt(XAxis, 0), ZAxis, 0.1);
        EXPECT_ERROR(scene.solve(), "supports contradict", "node 0 of elastic body 0", "0.1");
    }
    {
        ElasticScene scene;
        ElasticBody cube = scene.meshes.addBody(makeCube(2), Standard);
        cube.fix(cube.getMesh().regionAt(ZAxis, 0), Vec3(0, 0, -0.1));
        scene.addFloor();
        EXPECT_ERROR(scene.solve(), "contradict a contact", "obstacle 0 (a HalfSpace on body 0)");
    }
}

TEST(ElasticStatics, NamesAnElementThatTheLoadInverts) {
    for (const Elasticity elasticity : {Elasticity::Linear, Elasticity::Corotational}) {
        ElasticScene scene;
        ElasticBody cube = scene.meshes.addBody(makeCube(1), {1000, 0}, elasticity);
        cube.fix(cube.getMesh().regionAt(ZAxis, 0))
            .fix(cube.getMesh().regionAt(ZAxis, 1), Vec3(0, 0, -1.5));
        EXPECT_ERROR(scene.solve(), "Tetrahedron 0 of elastic body 0 is inverted");
    }
}

TEST(ElasticStatics, ReportsProgressAndCanBeStopped) {
    ElasticScene scene(9.81);
    scene.meshes.addBody(makeCube(4), Standard);
    scene.addFloor();
    int calls = 0;
    EXPECT_ERROR(scene.solve({.progress = [&](const ElasticReport&) { return ++calls < 3; }}),
                 "progress");
    EXPECT_EQ(calls, 3);
}

TEST(ElasticStatics, RefusesBadInput) {
    ElasticScene scene, other;
    EXPECT_ERROR(scene.meshes.addBody(makeCube(1), {1000, 0.5}), "Poisson's ratio", "0.5");
    EXPECT_ERROR(scene.meshes.addBody(makeCube(1), {NaN, 0.3}), "Young's modulus", "NaN");
    ElasticBody cube = scene.meshes.addBody(makeCube(1), Standard);
    EXPECT_ERROR(cube.fix({{8}}), "node of a MeshRegion", "8");
    EXPECT_ERROR(cube.fix(makeCube(2).regionWhere([](const Vec3& p) { return p == Vec3(0); })),
                 "another mesh");
    EXPECT_ERROR(cube.addPressure({{0}}, 1), "without triangles");
    EXPECT_ERROR(cube.addForce({{0}}, Vec3(NaN)), "force on elastic body 0");
    EXPECT_ERROR(ElasticBody().getMesh(), "empty");
    EXPECT_ERROR(other.meshes.setContact(cube, cube, ContactRule::None), "not its own");
    EXPECT_ERROR(scene.meshes.addObstacle(other.matter.Ground(), ContactGeometry::Sphere(1)),
                 "not in its System");
    EXPECT_ERROR(scene.meshes.addObstacle(scene.matter.Ground(), ContactGeometry::Torus(2, 1)),
                 "Torus");
    EXPECT_ERROR(RigidContactSubsystem{scene.system}, "No integrator follows both");
    EXPECT_ERROR(scene.solve({.tolerance = 0}), "tolerance of ElasticOptions is 0");
}

} // namespace carom::test
