#include "tests/Nonsmooth/solvers/Truss.h"

namespace carom::test {

/// By form, preconditioner and device.
class EachElasticMethod : public testing::TestWithParam<std::tuple<int, int, int>> {
protected:
    void SetUp() override {
        if (method().device == ElasticMethod::Device::Cuda && !hasCudaDevice())
            GTEST_SKIP() << "There is no GPU, or the build has no CUDA";
    }
    static ElasticMethod method() {
        const auto [form, preconditioner, device] = GetParam();
        return {ElasticMethod::Form(form), ElasticMethod::Preconditioner(preconditioner),
                ElasticMethod::Device(device)};
    }
    static SolveReport solve(const ElasticContactProblem& problem,
                             const SolveOptions& options = {.tolerance = 1e-11}) {
        return solveElasticContact(problem, options, method());
    }

    /// A truss without supports, 0.01 above a floor, under a load along an axis on every node.
    static ElasticContactProblem dropOnFloor(int axis) {
        const Truss truss(4, 1, false);
        DenseMatrix C = DenseMatrix::Zero(16, 192);
        for (int i = 0; i < 16; ++i) C(i, 3 * i + 2) = 1;
        DenseVector f = DenseVector::Zero(192);
        for (int i = 0; i < 64; ++i) f[3 * i + axis] = -0.001;
        return {AnyMatrix(truss.K).blocks(3), f, C, DenseVector::Constant(16, -0.01), truss.nodes};
    }
};
INSTANTIATE_TEST_SUITE_P(Each, EachElasticMethod,
                         testing::Combine(testing::Values(0, 1), testing::Values(0, 1),
                                          testing::Values(0, 1)));

// The start overlaps, and many rows change at once.
TEST_P(EachElasticMethod, FindsPlantedSolutionsInAnyUnits) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        const int side = 3 + static_cast<int>(seed % 3);
        const bool hasDependentRows = seed % 2 == 1;
        const Real unit = std::array{1.0, 1e-9, 1e7}[seed / 2];
        Truss truss(side, seed);
        const ElasticContactProblem problem = truss.plant(2 * side * side, hasDependentRows, unit);
        const SolveReport report = solve(problem);
        ASSERT_TRUE(report.converged())
            << seed << ": " << toString(report.status) << ", " << report.error;
        EXPECT_TRUE(isNear(report.solution / unit, truss.solution / unit, 1e-8)) << seed;
        EXPECT_GE(report.multipliers.minCoeff(), 0);
        EXPECT_TRUE(isNear(problem.C().transpose() * (report.multipliers - truss.forces) * unit,
                           DenseVector::Zero(problem.size()), 1e-7));
    }
}

TEST_P(EachElasticMethod, AgreesWithADirectMethodOnAnyLoads) {
    for (unsigned seed = 0; seed < 4; ++seed) {
        Truss truss(3, seed);
        const ElasticContactProblem planted = truss.plant(40, true);
        const DenseVector f = DenseVector::NullaryExpr(81, [&] { return 20 * truss.draw(); });
        const SolveReport direct = solveActiveSet(
            QuadraticProgram(planted.K(), -f, {}, planted.C(), {.lower = planted.g()}));
        const SolveReport report = solve({planted.K(), f, planted.C(), planted.g()});
        ASSERT_TRUE(direct.converged() && report.converged()) << seed << ": " << report.error;
        EXPECT_TRUE(isNear(report.solution, direct.solution, 1e-7));
    }
}

TEST_P(EachElasticMethod, AnEarlyStopOverlapsNothingAndAWarmStartGoesOn) {
    Truss truss(5, 3);
    const ElasticContactProblem problem = truss.plant(25, false);
    const SolveReport whole = solve(problem),
                      early = solve(
                          problem, {.tolerance = 1e-11, .maxIterations = whole.iterations * 3 / 4});
    EXPECT_EQ(early.status, SolveStatus::IterationLimit);
    EXPECT_GT((problem.C() * early.solution - problem.g()).minCoeff(), -1e-13);
    EXPECT_LT(solve(problem, {.tolerance = 1e-11, .start = early.solution}).iterations,
              whole.iterations);
    EXPECT_EQ(solve(problem, {.tolerance = 1e-30}).status, SolveStatus::Stalled);
}

TEST_P(EachElasticMethod, AFloorCarriesABodyThatHasNoSupports) {
    const SolveReport report = solve(dropOnFloor(2), {.tolerance = 1e-9});
    EXPECT_TRUE(report.converged()) << report.error;
    EXPECT_NEAR(report.multipliers.sum(), 0.064, 1e-9);
    EXPECT_ERROR(solve(dropOnFloor(0)), "nothing holds", "node");
}

TEST_P(EachElasticMethod, NamesRowsThatContradictEachOther) {
    const DenseMatrix C{{1, 0, 0}, {0, 1, 1}, {0, -2, 0}, {0, 0, -1}};
    EXPECT_ERROR(
        solve({AnyMatrix(identity(3)).blocks(3), vectorOf({0, 0, 0}), C, vectorOf({1, 1, 0, 0})}),
        "contradict", "rows 1, 2, 3 ");
    EXPECT_ERROR(solve({AnyMatrix(identity(3)).blocks(3), vectorOf({0, 0, 0}), C,
                        vectorOf({-1e20, 0.01, 0, 0})}),
                 "contradict", "rows 1, 2, 3 ");
}

// Block Jacobi needs iterations in proportion to the side.
TEST(ElasticContact, MultigridNeedsFewIterationsAndChangesManyRowsInEach) {
    Truss truss(12, 2);
    const ElasticContactProblem problem = truss.plant(144, false);
    const SolveReport report = solveElasticContact(problem),
                      shared = solveElasticContact(problem, {.threads = 3}),
                      plain = solveElasticContact(
                          problem, {},
                          {.preconditioner = ElasticMethod::Preconditioner::BlockJacobi});
    EXPECT_TRUE(report.converged() && plain.converged());
    EXPECT_LT(report.iterations, 72); // The number of rows that it must add.
    EXPECT_LT(4 * report.iterations, plain.iterations);
    EXPECT_EQ(report.solution, shared.solution);
}

TEST(ElasticContact, RefusesBadInput) {
    const auto solveWith = [](const DenseMatrix& K, const DenseMatrix& C = DenseMatrix(0, 3)) {
        return solveElasticContact(
            {AnyMatrix(K).blocks(3), vectorOf({1, -1, 0}), C, DenseVector::Ones(C.rows())});
    };
    EXPECT_TRUE(isNear(solveWith(2 * identity(3)).solution, vectorOf({0.5, -0.5, 0})));
    EXPECT_ERROR(solveWith(DenseMatrix{{1, 0, 0}, {0, 0, 0}, {0, 0, 1}}), "diagonal", "node 0");
    EXPECT_ERROR(solveWith(DenseMatrix{{1, 0.5, 0}, {0, 1, 0}, {0, 0, 1}}), "not symmetric");
    EXPECT_ERROR(solveWith(DenseMatrix{{1, 2, 0}, {2, 1, 0}, {0, 0, 1}}), "not positive");
    EXPECT_ERROR(solveWith(identity(3), DenseMatrix::Zero(1, 3)), "Row 0", "zero");
    EXPECT_ERROR(solveWith(identity(3), DenseMatrix::Ones(1, 4)), "C");
}

} // namespace carom::test
