#include "Support.h"

namespace carom::test {
namespace {

Real recomputedError(const BoxProblem& problem, const DenseVector& z) {
    const Bounds& bounds = problem.bounds();
    const DenseMatrix M = problem.M();
    const DenseVector nearest = bounds.lower.cwiseMax(0).cwiseMin(bounds.upper);
    const Real scale = std::hypot(problem.q().norm(), (M * nearest).norm());
    DenseVector residual = M * z + problem.q();
    for (int i = 0; i < z.size(); ++i) {
        const Real width = bounds.upper[i] - bounds.lower[i];
        const Real size = std::isnormal(width) ? width : std::abs(nearest[i]);
        const Real k = size > 0 ? std::max(scale / size, 1.0) : 1;
        residual[i] = std::min(std::max(residual[i], k * (z[i] - bounds.upper[i])),
                               k * (z[i] - bounds.lower[i]));
    }
    return residual.norm() / (scale > 0 ? scale : 1);
}

testing::AssertionResult solves(const SolveReport& report, const BoxProblem& problem) {
    return isSolved(report, recomputedError(problem, report.solution));
}

class EachLcpSolver : public testing::TestWithParam<std::string> {
protected:
    static SolveReport solve(const BoxProblem& problem, const SolveOptions& options = {}) {
        return findLcpSolver(GetParam()).solve(problem, options);
    }
    static LcpProblem coupled() {
        Dice dice(8);
        return {dice.gram(10, 10) + 0.3 * identity(10),
                dice.vector(10) - DenseVector::Constant(10, 0.5)};
    }
};
INSTANTIATE_TEST_SUITE_P(All, EachLcpSolver, testing::ValuesIn(namesOf(lcpSolvers())),
                         nameOfSolver);

TEST_P(EachLcpSolver, MatchesClosedForms) {
    const DenseMatrix M{{2, 1}, {1, 2}};
    EXPECT_TRUE(
        isNear(solve(LcpProblem(M, vectorOf({-5, -6}))).solution, vectorOf({4. / 3, 7. / 3})));
    EXPECT_TRUE(isNear(solve(LcpProblem(M, vectorOf({-4, 1}))).solution, vectorOf({2, 0})));
    EXPECT_TRUE(isNear(solve(LcpProblem(M, vectorOf({4, 3}), 1)).solution, vectorOf({-2, 0})));
    EXPECT_TRUE(isNear(solve(LcpProblem(M, vectorOf({4, 5}), 2)).solution, vectorOf({-1, -2})));
    EXPECT_TRUE(isNear(solve(RelayProblem(M, vectorOf({-9, 0}), vectorOf({1, 1}))).solution,
                       vectorOf({1, -0.5})));
    EXPECT_TRUE(isNear(
        solve(BoxProblem(M, vectorOf({0, 0}), {vectorOf({3, -9}), vectorOf({3, -2})})).solution,
        vectorOf({3, -2})));
}

TEST_P(EachLcpSolver, AWeakRelayStillSwitches) {
    EXPECT_TRUE(isNear(solve(RelayProblem(identity(1), vectorOf({1e6}), vectorOf({1e-3}))).solution,
                       vectorOf({-1e-3}), 1e-10));
}

TEST_P(EachLcpSolver, ALargeMatrixDoesNotMakeSmallUnknownsZero) {
    const DenseMatrix M{{2, 1}, {1, 2}};
    const SolveReport report = solve(LcpProblem(1e10 * M, vectorOf({-1, -6})));
    EXPECT_TRUE(report.converged());
    EXPECT_TRUE(isNear(1e10 * report.solution, vectorOf({0, 3}), 1e-3));
}

TEST_P(EachLcpSolver, SolvesMurtysExample) {
    // Murty, Math. Program. Study 7 (1978): it takes Lemke's method 2^n pivots.
    DenseMatrix M = identity(7);
    M.triangularView<Eigen::StrictlyUpper>().setConstant(2);
    EXPECT_TRUE(
        isNear(solve(LcpProblem(M, -DenseVector::Ones(7))).solution, DenseVector::Unit(7, 6)));
}

TEST_P(EachLcpSolver, FindsPlantedSolutions) {
    for (int seed = 0; seed < 30; ++seed) {
        Dice dice(seed);
        const int size = 1 + dice.below(7);
        const DenseMatrix M =
            dice.gram(size, size) + identity(size) + 0.1 * dice.matrix(size, size);
        const PlantedBox planted(dice, size);
        const BoxProblem problem(M, planted.w - M * planted.z, planted.bounds);
        const SolveReport report = solve(problem);
        EXPECT_TRUE(solves(report, problem)) << seed;
        EXPECT_TRUE(isNear(report.solution, planted.z)) << seed;
    }
}

TEST_P(EachLcpSolver, SolvesSingularProblems) {
    for (int seed = 0; seed < 30; ++seed) {
        Dice dice(seed);
        const int size = 3 + dice.below(5);
        const DenseMatrix M = dice.gram(size, size / 2);
        const PlantedBox planted(dice, size);
        const BoxProblem problem(M, planted.w - M * planted.z, planted.bounds);
        EXPECT_TRUE(solves(solve(problem), problem)) << seed;
    }
}

TEST_P(EachLcpSolver, AnEmptyProblemIsSolved) {
    const SolveReport report = solve(LcpProblem(identity(0), {}));
    EXPECT_TRUE(isSolved(report, 0));
    EXPECT_EQ(report.solution.size(), 0);
}

TEST_P(EachLcpSolver, AProblemWithNoSolutionEndsUnsolved) {
    const DenseMatrix opposed{{1, -1}, {-1, 1}};
    for (const LcpProblem& problem :
         {LcpProblem(-identity(1), vectorOf({-1})), LcpProblem(-1e10 * identity(1), vectorOf({-1})),
          LcpProblem(0 * identity(1), vectorOf({1}), 1),
          LcpProblem(opposed, vectorOf({1, -1.0001}))}) {
        const SolveReport report = solve(problem, {.maxIterations = 3000});
        EXPECT_FALSE(report.converged());
        EXPECT_GT(report.error, 1e-5);
        EXPECT_NEAR(report.error, recomputedError(problem, report.solution), 1e-9);
    }
}

TEST_P(EachLcpSolver, AWarmStartSavesIterations) {
    const SolveReport cold = solve(coupled());
    const SolveReport warm = solve(coupled(), {.start = cold.solution * (1 + 1e-5)});
    EXPECT_TRUE(solves(warm, coupled()));
    EXPECT_LT(warm.iterations, cold.iterations);
}

TEST_P(EachLcpSolver, StopsAtItsLimits) {
    const SolveReport counted = solve(coupled(), {.maxIterations = 2});
    EXPECT_EQ(counted.status, SolveStatus::IterationLimit);
    EXPECT_NEAR(counted.error, recomputedError(coupled(), counted.solution), 1e-13);
    EXPECT_EQ(solve(coupled(), {.timeLimit = 1e-12}).status, SolveStatus::TimeLimit);
    const auto progress = [](const SolveProgress& now) { return now.iterations < 1; };
    EXPECT_EQ(solve(coupled(), {.progress = progress}).status, SolveStatus::Canceled);
}

TEST(Lemke, DoesNotCycleOnKostrevasExample) {
    // Kostreva, Math. Program. 16 (1979).
    const DenseMatrix M{{1, 2, 0}, {0, 1, 2}, {2, 0, 1}};
    EXPECT_TRUE(isNear(solveLemke(LcpProblem(M, -DenseVector::Ones(3))).solution,
                       DenseVector::Ones(3) / 3));
}

TEST(Lemke, SolvesDegenerateMonotoneProblems) {
    for (int seed = 0; seed < 200; ++seed) {
        // Small whole numbers make ties in the ratio test common.
        Dice dice(seed);
        const int size = 4 + dice.below(12);
        const DenseMatrix factor = dice.matrix(size, 2).array().round(),
                          skew = dice.matrix(size, size).array().round();
        const DenseMatrix M =
            factor.lazyProduct(factor.transpose()) + (seed % 2) * (skew - skew.transpose());
        const DenseVector signs = dice.vector(size).array().round(), z = signs.cwiseMax(0);
        DenseVector w = z - signs;
        w.head(seed % 3).setZero();
        const LcpProblem problem(M, w - M * z, seed % 3);
        EXPECT_TRUE(solves(solveLemke(problem, {.maxIterations = 500}), problem)) << seed;
    }
}

TEST(Lemke, SolvesMixedProblemsWithDependentEquations) {
    for (int seed = 0; seed < 600; ++seed) {
        Dice dice(seed);
        const int size = 6 + dice.below(6), free = size - 2 - dice.below(2);
        const DenseMatrix M = dice.gram(size, size / 2);
        const DenseVector signs = dice.vector(size);
        DenseVector w = (-signs).cwiseMax(0);
        w.head(free).setZero();
        EXPECT_TRUE(solveLemke(LcpProblem(M, w - M * signs.cwiseMax(0), free)).converged()) << seed;
    }
}

TEST(DefaultLcp, SolvesMatchingPennies) {
    // A bimatrix game ends Lemke's usual path on a ray. Both players mix equally.
    const DenseMatrix M{{0, 0, 1, 3}, {0, 0, 3, 1}, {3, 1, 0, 0}, {1, 3, 0, 0}};
    const LcpProblem game(M, -DenseVector::Ones(4));
    EXPECT_EQ(solveLemke(game).status, SolveStatus::Stalled);
    EXPECT_TRUE(isNear(solveLcp(game).solution, DenseVector::Constant(4, 0.25)));
}

TEST(DefaultLcp, SolvesIndefiniteAndBadlyScaledProblems) {
    for (int seed = 0; seed < 40; ++seed) {
        Dice dice(seed);
        const int size = 2 + dice.below(9);
        const DenseVector rows = (4 * dice.vector(size)).array().exp(), signs = dice.vector(size);
        const DenseMatrix M = rows.asDiagonal() * dice.matrix(size, size);
        const LcpProblem problem(M,
                                 rows.cwiseProduct((-signs).cwiseMax(0)) - M * signs.cwiseMax(0));
        const SolveReport report = solveLcp(problem);
        EXPECT_TRUE(report.converged()) << seed;
        EXPECT_LE(recomputedError(problem, report.solution), 1e-8) << seed;
    }
}

TEST(DefaultLcp, AStringHangsOntoATable) {
    // -u'' = -16 with u(0) = u(1) = 0.5 and u >= 0 meets the table at x = 1/4, as 8 (x - 1/4)^2.
    const int cells = 6400; // Too many for pivoting.
    TripletMatrix M{cells - 1, cells - 1};
    for (int i = 0; i < cells - 1; ++i) {
        M.entries.emplace_back(i, i, 2);
        if (i > 0) M.entries.emplace_back(i, i - 1, -1), M.entries.emplace_back(i - 1, i, -1);
    }
    DenseVector q = DenseVector::Constant(cells - 1, 16.0 / (cells * cells));
    q[0] = q[cells - 2] -= 0.5;
    const SolveReport report = solveLcp(LcpProblem(M, q), {.tolerance = 1e-13});
    ASSERT_TRUE(report.converged());
    EXPECT_NEAR(report.solution[cells / 8 - 1], 0.125, 1e-7);
    EXPECT_NEAR(report.solution[cells / 2], 0, 1e-8);
}

TEST(DefaultLcp, SolvesALongStringUnderAWavyLoad) {
    // The solution is nearly a million times the load.
    const int n = 6000;
    TripletMatrix M{n, n};
    DenseVector q(n);
    for (int i = 0; i < n; ++i) {
        for (int j = std::max(i - 1, 0); j < std::min(i + 2, n); ++j)
            M.entries.emplace_back(i, j, i == j ? 2 : -1);
        q[i] = -std::sin(10.0 * i / n);
    }
    const LcpProblem problem(M, q);
    const DenseVector z = solveLcp(problem, {.timeLimit = 300}).solution;
    EXPECT_LE(z.cwiseMin(problem.M() * z + q).norm(), 1e-8 * q.norm());
}

TEST(Ncp, SolvesJosephysProblem) {
    const auto function = [](const DenseVector& z) {
        const Real a = z[0], b = z[1], c = z[2], d = z[3];
        return vectorOf({3 * a * a + 2 * a * b + 2 * b * b + c + 3 * d - 6,
                         2 * a * a + a + b * b + 3 * c + 2 * d - 2,
                         3 * a * a + a * b + 2 * b * b + 2 * c + 3 * d - 1,
                         a * a + 3 * b * b + 2 * c + 3 * d - 3});
    };
    const SolveReport report =
        solveNewton(NcpProblem{4, function}, {.start = DenseVector::Ones(4)});
    EXPECT_TRUE(isSolved(report, report.solution.cwiseMin(function(report.solution)).norm()));
    EXPECT_TRUE(isNear(report.solution, vectorOf({std::sqrt(6) / 2, 0, 0, 0.5})));
}

TEST(Ncp, FindsPlantedSolutions) {
    for (int seed = 0; seed < 20; ++seed) {
        Dice dice(seed);
        const int size = seed % 10;
        const DenseMatrix M =
            dice.gram(size, 2); // Singular, and so is the Jacobian at the solution.
        const PlantedBox planted(dice, size);
        const NcpProblem problem{
            size,
            [&](const DenseVector& z) -> DenseVector {
                return planted.w + M * (z - planted.z) + (z - planted.z).array().cube().matrix();
            },
            [&](const DenseVector& z) -> AnyMatrix {
                return M + DenseMatrix((3 * (z - planted.z).cwiseAbs2()).asDiagonal());
            },
            planted.bounds};
        const SolveReport report = solveNewton(problem);
        EXPECT_TRUE(isSolved(report, boxResidualOf(planted.bounds, report.solution,
                                                   problem.function(report.solution))))
            << seed;
    }
}

TEST(Ncp, StepsBackFromWhereTheFunctionIsUndefined) {
    const NcpProblem logarithm{1,
                               [](const DenseVector& z) { return vectorOf({std::log(z[0]) + 3}); }};
    EXPECT_TRUE(isNear(solveNewton(logarithm, {.start = vectorOf({5})}).solution,
                       vectorOf({std::exp(-3)})));
    const NcpProblem nowhere{1, [](const DenseVector&) { return vectorOf({NAN}); }};
    EXPECT_FALSE(solveNewton(nowhere).converged());
}

TEST(ComplementarityInput, ErrorsNameTheCause) {
    const DenseVector q = vectorOf({1, 2});
    EXPECT_ERROR(LcpProblem(DenseMatrix::Ones(2, 3), q), "M", "2 by 3", "square");
    EXPECT_ERROR(LcpProblem(identity(3), q), "q has size 2", "3");
    EXPECT_ERROR(LcpProblem(identity(2), q, 3), "free", "3", "0 to 2");
    EXPECT_ERROR(LcpProblem(identity(2), NAN * q), "q[0]", "NaN");
    EXPECT_ERROR(RelayProblem(identity(2), q, -q), "amplitude[0]", "-1");
    EXPECT_ERROR(BoxProblem(identity(2), q, {q, -q}), "bounds", "z[0]", "1 and -1");
    EXPECT_ERROR(solveByEnumeration(LcpProblem(identity(31), DenseVector::Ones(31))), "31", "limit",
                 "30");
    EXPECT_ERROR(solveLemke(LcpProblem(TripletMatrix{5001, 5001}, DenseVector::Ones(5001))), "5001",
                 "limit", "5000");
    EXPECT_ERROR(solveNewton(NcpProblem{3}), "function", "empty");
    EXPECT_ERROR(solveNewton(NcpProblem{3, [&](const DenseVector&) { return DenseVector(q); }}),
                 "function", "size 2", "size 3");
}

} // namespace
} // namespace carom::test
