#include "Support.h"

namespace carom::test {
namespace {

/// For programs whose data are below 1e6.
testing::AssertionResult isOptimal(const SolveReport& report, const QuadraticProgram& program) {
    const auto unitOf = [](const std::vector<DenseVector>& data) {
        Real largest = 0;
        for (const DenseVector& values : data)
            for (const Real value : values)
                largest = std::max(largest, std::isinf(value) ? 0 : std::abs(value));
        return largest > 0 && largest < 1 ? largest : 1;
    };
    const Bounds &bounds = program.bounds(), &rows = program.rowBounds();
    const Real primal = unitOf({bounds.lower, bounds.upper, rows.lower, rows.upper}),
               ratio = primal / unitOf({program.c()});
    const DenseVector &x = report.solution, &y = report.multipliers;
    const DenseMatrix A = program.A();
    const DenseVector gradient = DenseMatrix(program.Q()) * x + program.c() - A.transpose() * y;
    return isSolved(report, std::hypot(boxResidualOf(bounds, x, ratio * gradient),
                                       boxResidualOf(rows, A * x, ratio * y)) /
                                primal);
}

/// A convex program, and its least value.
std::pair<QuadraticProgram, Real> plantedProgram(Dice& dice, const DenseMatrix& Q, int rows) {
    const int size = static_cast<int>(Q.rows());
    const PlantedBox point(dice, size);
    PlantedBox values(dice, rows);
    DenseMatrix A = dice.matrix(rows, size);
    if (rows > 2) A.row(2) = A.row(0) - A.row(1);
    const DenseVector shift = A * point.z - values.z;
    values.bounds.lower += shift, values.bounds.upper += shift;
    if (rows > 0) values.bounds.lower[0] = values.bounds.upper[0] = values.z[0] + shift[0];
    const DenseVector c = point.w + A.transpose() * values.w - Q * point.z;
    return {{Q, c, point.bounds, A, values.bounds}, point.z.dot(0.5 * Q * point.z + c)};
}

class EachQpSolver : public testing::TestWithParam<std::string> {
protected:
    static SolveReport solve(const QuadraticProgram& program, const SolveOptions& options = {}) {
        if (GetParam() == "gradient") return solveProjectedGradient(program, options);
        return GetParam() == "cg" ? solveProjectedCg(program, options)
                                  : solveActiveSet(program, options);
    }
};
INSTANTIATE_TEST_SUITE_P(All, EachQpSolver, testing::Values("gradient", "cg", "active-set"),
                         nameOfSolver);

TEST_P(EachQpSolver, ProjectsAPointOnABox) {
    const QuadraticProgram program(identity(3), -vectorOf({-4, 0.5, 7}),
                                   {-DenseVector::Ones(3), DenseVector::Ones(3)});
    EXPECT_TRUE(isNear(solve(program).solution, vectorOf({-1, 0.5, 1})));
    EXPECT_TRUE(isSolved(solve({identity(0), {}}), 0));
}

TEST_P(EachQpSolver, FindsPlantedMinimaOfAnyRank) {
    for (int seed = 0; seed < 60; ++seed) {
        Dice dice(seed);
        const int size = 2 + dice.below(12);
        const auto [program, least] =
            plantedProgram(dice, dice.gram(size, seed % 2 ? 2 * size : size / 2), 0);
        const SolveReport report = solve(program);
        EXPECT_TRUE(isOptimal(report, program)) << seed;
        EXPECT_NEAR(program.objective(report.solution), least, 1e-6) << seed;
    }
}

TEST_P(EachQpSolver, ReportsAnUnboundedObjective) {
    const DenseMatrix Q{{1, 0}, {0, 0}};
    const SolveReport report =
        solve({Q, vectorOf({-1, -1}), {.lower = DenseVector::Zero(2)}}, {.maxIterations = 10'000});
    EXPECT_EQ(report.status, SolveStatus::Unbounded);
    EXPECT_TRUE(report.solution.allFinite());
}

TEST_P(EachQpSolver, LargeNumbersHideNoSmallOnes) {
    const DenseMatrix Q{{1e8, 0}, {0, 1e-7}};
    EXPECT_TRUE(isNear(solve({Q, vectorOf({0, -1})}).solution, vectorOf({0, 1e7})));
    EXPECT_TRUE(
        isNear(solve({0 * identity(1), vectorOf({-1e9}), {vectorOf({0}), vectorOf({1})}}).solution,
               vectorOf({1})));
}

TEST_P(EachQpSolver, TakesWarmStartsAndLimits) {
    Dice dice(1);
    const QuadraticProgram program = plantedProgram(dice, dice.gram(30, 40), 0).first;
    const SolveReport cold = solve(program),
                      warm = solve(program, {.start = cold.solution + 1e-6 * dice.vector(30)});
    EXPECT_TRUE(isOptimal(warm, program));
    EXPECT_LT(warm.iterations, cold.iterations);
    EXPECT_EQ(solve(program, {.maxIterations = 2}).status, SolveStatus::IterationLimit);
    EXPECT_EQ(solve(program, {.timeLimit = 1e-12}).status, SolveStatus::TimeLimit);
    EXPECT_EQ(solve(program, {.progress = [](const SolveProgress&) { return false; }}).status,
              SolveStatus::Canceled);
}

TEST(ProjectedCg, NeedsFarFewerStepsThanGradientsWhenIllConditioned) {
    DenseMatrix Q = 2 * identity(40);
    Q.diagonal(1).setConstant(-1), Q.diagonal(-1).setConstant(-1);
    const QuadraticProgram string(Q, -DenseVector::Ones(40),
                                  {.upper = DenseVector::Constant(40, 150)});
    const SolveReport conjugate = solveProjectedCg(string);
    EXPECT_TRUE(isOptimal(conjugate, string));
    EXPECT_LT(4 * conjugate.iterations, solveProjectedGradient(string).iterations);
}

TEST(ActiveSet, SolvesHockSchittkowski35) {
    const DenseMatrix Q{{4, 2, 2}, {2, 4, 0}, {2, 0, 2}}, A{{1, 1, 2}};
    const SolveReport report = solveActiveSet(
        {Q, vectorOf({-8, -6, -4}), {.lower = DenseVector::Zero(3)}, A, {.upper = vectorOf({3})}});
    EXPECT_TRUE(isNear(report.solution, vectorOf({4. / 3, 7. / 9, 4. / 9})));
    EXPECT_TRUE(isNear(report.multipliers, vectorOf({-2. / 9})));
}

TEST(ActiveSet, FindsPlantedMinimaUnderDependentConstraints) {
    for (int seed = 0; seed < 150; ++seed) {
        Dice dice(seed);
        const int size = 2 + dice.below(10);
        const auto [program, least] = plantedProgram(
            dice, dice.gram(size, seed % 2 ? 2 * size : size / 2), 1 + dice.below(15));
        const SolveReport report = solveActiveSet(program);
        EXPECT_TRUE(isOptimal(report, program)) << seed;
        EXPECT_NEAR(program.objective(report.solution), least, 1e-6) << seed;
    }
}

class EachLpSolver : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (GetParam() != "simplex" || hasSimplex()) return;
        EXPECT_ERROR(solve({{}, {}, identity(0), {}}), "coinor-libclp-dev");
        GTEST_SKIP() << "Clp is not installed";
    }
    static SolveReport solve(const LinearProgram& program, const SolveOptions& options = {}) {
        return GetParam() == "simplex" ? solveSimplex(program, options)
                                       : solveActiveSet(program, options);
    }
    /// Hillier and Lieberman, "Introduction to Operations Research", the Wyndor Glass problem.
    static LinearProgram wyndor() {
        return {vectorOf({-3, -5}),
                {.lower = DenseVector::Zero(2)},
                DenseMatrix{{1, 0}, {0, 2}, {3, 2}},
                {.upper = vectorOf({4, 12, 18})}};
    }
};
INSTANTIATE_TEST_SUITE_P(All, EachLpSolver, testing::Values("simplex", "active-set"), nameOfSolver);

TEST_P(EachLpSolver, FindsTheTextbookVertexAndShadowPrices) {
    const SolveReport report = solve(wyndor());
    EXPECT_TRUE(isNear(report.solution, vectorOf({2, 6})));
    EXPECT_TRUE(isNear(report.multipliers, vectorOf({0, -1.5, -1})));
    EXPECT_EQ(solve(wyndor(), {.start = report.solution, .startMultipliers = report.multipliers})
                  .iterations,
              0);
    EXPECT_TRUE(isOptimal(solve(wyndor(), {.start = vectorOf({2, 5})}), wyndor()));
    EXPECT_TRUE(isSolved(solve({{}, {}, identity(0), {}}), 0));
}

TEST_P(EachLpSolver, FindsPlantedMinima) {
    for (int seed = 0; seed < 80; ++seed) {
        Dice dice(seed);
        const auto [general, least] =
            plantedProgram(dice, 0 * identity(1 + dice.below(10)), dice.below(12));
        const LinearProgram program(general.c(), general.bounds(), general.A(),
                                    general.rowBounds());
        const SolveReport report = solve(program);
        EXPECT_TRUE(isOptimal(report, program)) << seed;
        EXPECT_NEAR(program.objective(report.solution), least, 1e-6) << seed;
    }
}

TEST_P(EachLpSolver, TellsInfeasibleFromUnbounded) {
    const Bounds positive{.lower = DenseVector::Zero(2)};
    EXPECT_EQ(
        solve({vectorOf({1, 1}), positive, DenseMatrix{{1, 1}}, {.upper = vectorOf({-1})}}).status,
        SolveStatus::Infeasible);
    EXPECT_EQ(
        solve({vectorOf({-1, 0}), positive, DenseMatrix{{1, -1}}, {.upper = vectorOf({1})}}).status,
        SolveStatus::Unbounded);
}

TEST_P(EachLpSolver, IsNotMisledByScalesOrEmptyColumns) {
    const Bounds positive{.lower = DenseVector::Zero(2)};
    const DenseMatrix second{{0, 1}}, uneven{{1e-6, 1e6}};
    const DenseVector one = vectorOf({1});
    EXPECT_TRUE(isNear(
        solve({vectorOf({-1, 1e9}), positive, DenseMatrix{{1, -1}}, {.upper = 5 * one}}).solution,
        vectorOf({5, 0})));
    EXPECT_TRUE(isNear(solve({vectorOf({-1, 0}), positive, uneven, {.upper = one}}).solution,
                       vectorOf({1e6, 0})));
    EXPECT_EQ(solve({vectorOf({1e9, 1}),
                     {positive.lower, vectorOf({Unbounded, 1})},
                     second,
                     {.lower = 5 * one}})
                  .status,
              SolveStatus::Infeasible);
    EXPECT_EQ(solve({vectorOf({1, 1}), positive, 0 * second, {.lower = one}}).status,
              SolveStatus::Infeasible);
    EXPECT_EQ(solve({vectorOf({2, 1}), {}, -3 * second, {3 * one, 3 * one}}).status,
              SolveStatus::Unbounded);
    EXPECT_EQ(solve({vectorOf({0, -1}), positive, second, {.lower = 1e9 * one}}).status,
              SolveStatus::Unbounded);
    if (GetParam() == "simplex") {
        EXPECT_ERROR(solve({vectorOf({1, 1}), positive, second, {.lower = 1e100 * one}}), "1e+100",
                     "limit");
    }
}

TEST_P(EachLpSolver, StopsWhenAskedAndPassesExceptionsOn) {
    EXPECT_EQ(solve(wyndor(), {.maxIterations = 1}).status, SolveStatus::IterationLimit);
    const auto failing = [](const SolveProgress& now) {
        return now.iterations < 1 ? true : throw std::runtime_error("mine");
    };
    EXPECT_ERROR(solve(wyndor(), {.progress = failing}), "mine");
}

TEST(ProgramInput, ErrorsNameTheCause) {
    const DenseVector c = vectorOf({1, -2});
    const DenseMatrix triangle{{1, 2}, {0, 1}};
    EXPECT_ERROR(QuadraticProgram(triangle, c), "Q(0, 1) is 2", "symmetric");
    EXPECT_ERROR(QuadraticProgram(identity(3), c), "c has size 2");
    EXPECT_ERROR(QuadraticProgram(identity(2), c, {}, identity(3), {}), "A", "3 by 3");
    EXPECT_ERROR(QuadraticProgram(identity(2), c, {.lower = NAN * c}), "x[0]", "NaN");
    EXPECT_ERROR(solveActiveSet({-identity(2), c}), "negative eigenvalue");
    EXPECT_ERROR(solveProjectedCg({identity(2), c, {}, identity(2), {}}), "only bounds",
                 "solveActiveSet");
}

} // namespace
} // namespace carom::test
