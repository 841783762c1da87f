#include "Support.h"

namespace carom::test {
namespace {

void toUnitBall(DenseVector& x) { x /= std::max(x.norm(), 1.0); }
void toOrthant(DenseVector& x) { x = x.cwiseMax(0); }

class EachViSolver : public testing::TestWithParam<std::string> {
protected:
    static SolveReport solve(const VariationalProblem& problem, const SolveOptions& options = {}) {
        return GetParam() == "fixed-point" ? solveFixedPoint(problem, options)
                                           : solveExtragradient(problem, options);
    }
};
INSTANTIATE_TEST_SUITE_P(All, EachViSolver, testing::Values("fixed-point", "extragradient"),
                         nameOfSolver);

TEST_P(EachViSolver, TheStepAdaptsToAnyScale) {
    for (const Real scale : {1e-5, 1.0, 1e5}) {
        const VariationalProblem nearest{
            2, [=](const DenseVector& x) -> DenseVector { return scale * (x - vectorOf({3, 4})); },
            toUnitBall, std::min(scale, 1.0)};
        const SolveReport report = solve(nearest, {.maxIterations = 200});
        EXPECT_TRUE(report.converged()) << scale;
        EXPECT_TRUE(isNear(report.solution, vectorOf({0.6, 0.8})));
    }
}

TEST_P(EachViSolver, FindsPlantedSolutions) {
    for (int seed = 0; seed < 20; ++seed) {
        Dice dice(seed);
        const int size = seed % 10;
        const DenseMatrix M =
            seed < 10 ? dice.gram(size, 2) : identity(size) + 0.2 * dice.matrix(size, size);
        const PlantedBox planted(dice, size);
        const VariationalProblem problem{
            size,
            [&](const DenseVector& x) -> DenseVector { return planted.w + M * (x - planted.z); },
            [&](DenseVector& x) {
                x = x.cwiseMax(planted.bounds.lower).cwiseMin(planted.bounds.upper);
            }};
        const SolveReport report = solve(problem);
        EXPECT_TRUE(isSolved(report, boxResidualOf(planted.bounds, report.solution,
                                                   problem.function(report.solution))))
            << seed;
        EXPECT_EQ(solve(problem, {.start = planted.z}).iterations, 0);
    }
}

TEST_P(EachViSolver, AProblemWithNoSolutionEndsUnsolved) {
    const SolveReport report = solve(
        {1, [](const DenseVector&) { return vectorOf({-1}); }, toOrthant}, {.maxIterations = 5000});
    EXPECT_FALSE(report.converged());
    EXPECT_NEAR(report.error, 1, 0.5);
    EXPECT_ERROR(solve({1, {}, toOrthant}), "function", "empty");
}

TEST(Extragradient, FindsTheCentreOfARotationWhereTheFixedPointCannot) {
    const VariationalProblem rotation{
        2, [](const DenseVector& x) { return vectorOf({x[1] - 0.2, 0.1 - x[0]}); }, toUnitBall};
    EXPECT_TRUE(isNear(solveExtragradient(rotation).solution, vectorOf({0.1, 0.2})));
    EXPECT_FALSE(solveFixedPoint(rotation, {.maxIterations = 1000}).converged());
}

TEST(Uzawa, ASpringPressesOnAWall) {
    // A force of 10 would stretch the spring by 5, but the wall is at 1.
    const SolveReport report =
        solveUzawa({2 * identity(1), -identity(1), vectorOf({10}), vectorOf({1}), toOrthant});
    EXPECT_TRUE(isNear(report.solution, vectorOf({1})));
    EXPECT_TRUE(isNear(report.multipliers, vectorOf({8})));
    EXPECT_ERROR(
        solveUzawa({0 * identity(1), -identity(1), vectorOf({10}), vectorOf({1}), toOrthant}), "A",
        "singular");
}

TEST(Uzawa, FindsPlantedSolutionsUnderAnyNumberOfConstraints) {
    for (int seed = 0; seed < 16; ++seed) {
        Dice dice(seed);
        const int size = seed == 0 ? 0 : 6, rows = seed % 8;
        const DenseMatrix A = dice.gram(size, 6) + identity(size), B = dice.matrix(rows, size);
        const DenseVector x = dice.vector(size), signs = dice.vector(rows), p = signs.cwiseMax(0);
        const DenseVector f = A * x - B.transpose() * p, g = p - signs - B * x;
        const SolveReport report = solveUzawa({A, B, f, g, toOrthant});
        const Real residual =
            std::hypot((A * report.solution - B.transpose() * report.multipliers - f).norm(),
                       report.multipliers.cwiseMin(B * report.solution + g).norm());
        EXPECT_TRUE(
            isSolved(report, seed == 0 ? residual : residual / std::hypot(f.norm(), g.norm())))
            << seed;
        EXPECT_TRUE(isNear(report.solution, x));
    }
}

} // namespace
} // namespace carom::test
