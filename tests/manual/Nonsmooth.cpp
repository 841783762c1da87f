// The manual's code for contact, robots and the solvers, against closed forms.
#include "tests/manual/Manual.h"

namespace carom::test {

namespace siconos {
#include "from-siconos_1.inc"
} // namespace siconos

namespace solvers {
#include "solvers_1.inc"
} // namespace solvers

TEST_F(Manual, SiconosBallComesToRest) {
    siconos::program();
    EXPECT_THAT(lastPrinted(2), testing::Pointwise(testing::DoubleNear(1e-2), {10.0, 0.0}));
}

TEST_F(Manual, AFrictionProblemIsSolved) { EXPECT_EQ(solvers::program(), 0); }

TEST_F(Manual, AFootCarriesItsBody) {
    Force::Gravity(forces, matter, -YAxis, G);
    MobilizedBody::Translation body(matter.Ground(), Vec3(0, 1, 0), unitBody, Vec3(0));
#include "nonsmooth_1.inc"
    EXPECT_NEAR(foot->getForce(stepper.getState()).norm(), G, 1e-6);
}

TEST_F(Manual, ABoxRestsOnTheFloor) {
    Force::Gravity(forces, matter, -YAxis, G);
#include "rigid-contact_1.inc"
    EXPECT_NEAR(box.getBodyOriginLocation(stepper.getState())[1], 0.05, 1e-6);
}

TEST_F(Manual, ARobotsHandStaysWithinReach) {
    std::filesystem::copy(CAROM_SOURCE_DIR "/examples/robots/arm.urdf", "arm.urdf");
#include "robots_1.inc"
    EXPECT_GT(hand.p().norm(), 0);
    EXPECT_LT(hand.p().norm(), 1.5);
}

TEST_F(Manual, APadIsPressedOntoTheFloor) {
    // One tetrahedron of height 1 and volume 1/6. Only the strain along z is not zero.
    folder.write("pad.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                            "$PhysicalNames\n1\n2 1 \"top\"\n$EndPhysicalNames\n"
                            "$Nodes\n4\n1 0 0 0\n2 0 0 1\n3 1 0 1\n4 0 1 1\n$EndNodes\n"
                            "$Elements\n2\n1 2 2 1 1 2 3 4\n2 4 2 2 1 1 3 4 2\n$EndElements\n");
#include "deformable_1.inc"
    const Real confinedModulus = 2e6 * 0.6 / (1.4 * 0.2);
    EXPECT_NEAR(force[2], -confinedModulus * 0.001 / 6, 3);
}

TEST_F(Manual, AMeshFallsAndIsRecorded) {
    DeformableSubsystem meshes(system);
    meshes.addBody(TetrahedralMesh::box(Vec3(0), Vec3(1), {1, 1, 1}),
                   {.youngsModulus = 1e5, .poissonsRatio = 0.3, .density = 1000});
#include "deformable_2.inc"
    EXPECT_THAT(folder.read("run.pvd"), testing::HasSubstr("timestep=\"1\""));
}

TEST_F(Manual, ASpringIsPressedOnAWall) {
    const DenseMatrix K = DenseMatrix::Identity(3, 3), C{{0.0, 0.0, 1.0}}, nodes;
    const DenseVector f{{1.0, 0.0, -3.0}}, g{{-1.0}};
#include "elastic-contact_1.inc"
    EXPECT_NEAR(report.solution[2], -1, 1e-6);
    EXPECT_NEAR(report.multipliers[0], 2, 1e-6);
}

} // namespace carom::test
