// Closed forms, and the discrete values of an independent code on the same meshes.
#include "Nonsmooth/deformable/StaticProblem.h"
#include "Scene.h"
#include "examples/deformable/CurvedBlocks.h"

namespace carom::test {

namespace {

/// Unit cubes on rollers, under a pressure of 10. The upper is twice as stiff.
struct StackedCubes : ElasticScene {
    StackedCubes(int lowerCells, int upperCells, ContactRule rule, Real overlap = 0)
        : lower(meshes.addBody(makeCube(lowerCells), Standard, Elasticity::Linear)),
          upper(meshes.addBody(makeCube(upperCells, Vec3(0, 0, 1 - overlap)), {2000, 0.3},
                               Elasticity::Linear)),
          top(upper.getMesh().regionAt(ZAxis, 2 - overlap)) {
        addRollers(lower, {XAxis, YAxis, ZAxis});
        addRollers(upper, {XAxis, YAxis});
        upper.addPressure(top, 10);
        meshes.setContact(upper, lower, rule);
    }
    Real sinking(const State& state) const { return upper.calcMeanDisplacement(state, top)[2]; }

    ElasticBody lower, upper;
    MeshRegion top;
};

/// Clamped at z = 0, with a force along x at z = 10.
Vec3 bendCantilever(int cells, Real force, Elasticity elasticity) {
    ElasticScene scene;
    const auto mesh = TetrahedralMesh::box(Vec3(0), Vec3(1, 1, 10), {cells, cells, 10 * cells});
    const MeshRegion root = mesh.regionAt(ZAxis, 0), tip = mesh.regionAt(ZAxis, 10);
    ElasticBody beam = scene.meshes.addBody(mesh, Standard, elasticity);
    beam.fix(root).addForce(tip, Vec3(force, 0, 0));
    const State state = scene.solve({.tolerance = 1e-9});
    EXPECT_CLOSE(beam.calcSupportForce(state, root) / force, Vec3(-1, 0, 0), 1e-7);
    return beam.calcMeanDisplacement(state, tip);
}

ElasticReport solveCurvedBlocks(int n, std::size_t contactCount, const ElasticMethod& method = {}) {
    const CurvedBlocks blocks(n);
    State state = blocks.system.realizeTopology();
    const ElasticReport report =
        blocks.meshes.solveStatics(state, {.gapTolerance = 1e-3, .method = method});
    EXPECT_EQ(blocks.meshes.findContacts(state).size(), contactCount);
    return report;
}

} // namespace

TEST(PublishedElastic, PatchTestWithDisplacedNodes) {
    for (const Elasticity elasticity : {Elasticity::Linear, Elasticity::Corotational}) {
        Draw draw(1);
        const TetrahedralMesh mesh = makeCube(4).mapped(
            [&](const Vec3& p) { return min(p) > 0 && max(p) < 1 ? p + 0.05 * draw.vec3() : p; });
        ElasticScene scene;
        ElasticBody cube = scene.meshes.addBody(mesh, Standard, elasticity);
        addRollers(cube, {XAxis, YAxis, ZAxis});
        const bool isLinear = elasticity == Elasticity::Linear; // Otherwise the top grows.
        cube.addPressure(mesh.regionAt(ZAxis, 1), isLinear ? 10 : 10 / square(1.003));
        const State state = scene.solve({.tolerance = 1e-13});
        for (int node = 0; const Vec3& p : mesh.nodes())
            EXPECT_CLOSE(cube.getDisplacements(state)[node++],
                         p.elementwiseMultiply(Vec3(0.003, 0.003, -0.01)), 1e-13);
        EXPECT_NEAR(cube.calcStrainEnergy(state), 0.05, 1e-12);
        const Real pressure = isLinear ? 10 : 10 / square(1.003);
        EXPECT_CLOSE(cube.calcStress(state, 17), SymMat33(0, 0, 0, 0, 0, -pressure), 1e-9);
        EXPECT_NEAR(calcVonMises(cube.calcNodeStresses(state)[31]), pressure, 1e-9);
    }
}

TEST(PublishedElastic, StackedBlocksWithUpperNodesOnLowerTriangles) {
    struct Row {
        int lower, upper;
        Real top, leastPressure, mostPressure;
    };
    for (const Row& row : {Row{4, 4, -0.015, 10, 10}, Row{4, 5, -0.01501347, 6.410, 10.705},
                           Row{5, 4, -0.01503543, 7.310, 11.749}}) {
        StackedCubes cubes(row.lower, row.upper, ContactRule::Nodes);
        // The figures are for rows that stay as the meshes give them.
        const State state = cubes.solve({.tolerance = 1e-11, .gapTolerance = 1e-3});
        EXPECT_EQ(cubes.report.rounds, 1);
        EXPECT_NEAR(cubes.sinking(state), row.top, 5e-9);
        EXPECT_NEAR(sumContactForces(cubes.upper, state)[2], 10, 1e-4);
        std::vector<Real> pressures = cubes.upper.calcContactPressures(state);
        pressures.resize(square(row.upper + 1));
        EXPECT_NEAR(std::ranges::min(pressures), row.leastPressure, 1e-3);
        EXPECT_NEAR(std::ranges::max(pressures), row.mostPressure, 1e-3);
    }
}

TEST(PublishedElastic, TheReversePairsOfMatchingBlocksChangeNothing) {
    StackedCubes cubes(4, 4, ContactRule::Full);
    const State state = cubes.solve();
    EXPECT_NEAR(cubes.sinking(state), -0.015, 1e-11);
    EXPECT_NEAR(cubes.lower.getDisplacements(state).back()[2], -0.01, 1e-11);
    EXPECT_CLOSE(sumContactForces(cubes.lower, state), Vec3(0, 0, -10), 1e-9);
}

// Forces at the corners of the triangles' overlaps can make up a uniform pressure.
TEST(PublishedElastic, EdgesCarryAUniformPressureBetweenMeshesThatDoNotMatch) {
    StackedCubes cubes(4, 5, ContactRule::Full);
    const State state = cubes.solve();
    EXPECT_NEAR(cubes.sinking(state), -0.015, 4e-6);
    for (const int node : cubes.upper.getMesh().regionAt(ZAxis, 1).nodes)
        EXPECT_NEAR(cubes.upper.getDisplacements(state)[node][2], -0.01, 2e-5);
}

TEST(PublishedElastic, CantileverOfLinearTetrahedra) {
    for (const auto& [cells, deflection] :
         {std::pair(1, 0.00884347), {2, 0.02030519}, {4, 0.03173096}, {8, 0.03747338}})
        EXPECT_NEAR(bendCantilever(cells, 0.01, Elasticity::Linear)[0], deflection, 1e-8);
}

// The elastica for F L^2 / E I = 2 (Mattiasson, IJNME 17, 1981), with the E I of this mesh.
TEST(PublishedElastic, CantileverThatBendsFar) {
    const Real stiffness = 0.01 * 1000 / (3 * 0.02030519);
    const Vec3 tip = bendCantilever(2, 2 * stiffness / 100, Elasticity::Corotational);
    EXPECT_NEAR(tip[0] / 10, 0.49346, 0.01);
    EXPECT_NEAR(tip[2] / 10, -0.16064, 0.01);
}

// A quarter of each body, graded towards the patch. Under Hertz's pressure the mean of r^2 is
// 2 a^2 / 5.
TEST(PublishedElastic, HertzContactOfASphere) {
    constexpr Real Radius = 10, Side = 3, PatchRadius = 0.51489, Peak = 18.010;
    const TetrahedralMesh graded = makeCube(12).mapped([](Vec3 p) {
        for (int i = 0; i < 3; ++i) p[i] = Side * (0.25 * p[i] + 0.75 * cube(p[i]));
        return p;
    });
    ElasticScene scene;
    ElasticBody ground =
        scene.meshes.addBody(graded.mapped([](const Vec3& p) { return Vec3(p[1], p[0], -p[2]); }),
                             Standard, Elasticity::Linear);
    ElasticBody ball = scene.meshes.addBody(graded.mapped([](const Vec3& p) {
        return p + Vec3(0, 0, (square(p[0]) + square(p[1])) / (2 * Radius) * (1 - p[2] / Side));
    }),
                                            Standard, Elasticity::Linear);
    addRollers(ground, {XAxis, YAxis});
    addRollers(ball, {XAxis, YAxis});
    ground.fix(ground.getMesh().regionAt(ZAxis, -Side));
    ball.addForce(ball.getMesh().regionAt(ZAxis, Side), Vec3(0, 0, -10.0 / 4));
    scene.meshes.setContact(ball, ground, ContactRule::Nodes);
    const State state = scene.solve({.gapTolerance = 1e-4});

    const std::vector<Real> pressures = ball.calcContactPressures(state);
    Real meanSquare = 0, pressure = 0, hertz = 0;
    for (int node = 0; const Vec3& force : ball.calcContactForces(state)) {
        const Real squared = graded.nodes()[node].getSubVec<2>(0).normSqr();
        meanSquare += force[2] / 2.5 * squared;
        if (node < 13 * 13 && squared < square(0.3)) {
            pressure += pressures[node];
            hertz += Peak * std::sqrt(1 - squared / square(PatchRadius));
        }
        ++node;
    }
    EXPECT_NEAR(std::sqrt(2.5 * meanSquare) / PatchRadius, 1, 0.03);
    EXPECT_NEAR(pressure / hertz, 1, 0.05);
}

// The figures are those of OSQP, for matrices that another program assembled.
TEST(PublishedElastic, CurvedBlocksPoseTheBenchmarksProblem) {
    const CurvedBlocks blocks(7);
    const ElasticContactProblem problem =
        makeStaticProblem(blocks.meshes, blocks.system.realizeTopology(), 0.1);
    EXPECT_EQ(problem.size(), 10'101);
    EXPECT_EQ(problem.constraints(), 256);
    for (const auto form : {ElasticMethod::Form::Mpcg, ElasticMethod::Form::Prefiltered}) {
        const SolveReport report = solveElasticContact(problem, {.tolerance = 1e-10}, {form});
        const DenseVector& u = report.solution;
        EXPECT_NEAR(report.multipliers.sum(), 10.73260418, 1e-7);
        EXPECT_NEAR(u.dot(problem.K() * u / 2 - problem.f()), -6.9183096837, 1e-9);
        EXPECT_EQ((report.multipliers.array() > 0).count(), 52);
    }
}

// The published method has three limitations. First, it needs a start without overlap.
TEST(LimitationOfMpcg, AStartInOverlapGivesTheSameRest) {
    for (const int cells : {1, 4})
        for (const Real overlap : {0.02, 0.3}) {
            StackedCubes cubes(cells, cells, ContactRule::Full, overlap);
            EXPECT_NEAR(cubes.sinking(cubes.solve()), overlap - 0.015, 1e-10);
        }
}

// Second, each change of one row costs a solve and a new projection. Here 112 rows come to bear.
TEST(LimitationOfMpcg, ManyRowsChangeAtOnce) {
    EXPECT_LT(solveCurvedBlocks(10, 112).iterations, 112 / 4);
}

// Third, each change costs the prefiltered form a new preconditioner. Here one hierarchy serves
// all, so the iterations do not grow with the mesh as Jacobi's do.
TEST(LimitationOfMpcg, OnePreconditionerServesThePrefilteredFormThroughAllChanges) {
    constexpr auto Prefiltered = ElasticMethod::Form::Prefiltered;
    const int coarse = solveCurvedBlocks(7, 52, {Prefiltered}).iterations;
    EXPECT_LT(solveCurvedBlocks(12, 152, {Prefiltered}).iterations, 1.4 * coarse);
    EXPECT_GT(solveCurvedBlocks(7, 52, {Prefiltered, ElasticMethod::Preconditioner::BlockJacobi})
                  .iterations,
              5 * coarse);
}

} // namespace carom::test
