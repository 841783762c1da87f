#include "tests/Nonsmooth/solvers/Support.h"

#include <future>

namespace carom::test {
namespace {

TEST(Threads, DoNotChangeWhatASolverFinds) {
    // It is large and dense enough for the factorization to use them.
    Dice dice(1);
    const DenseMatrix noise = dice.matrix(360, 360);
    const PlantedFriction planted(dice, 3, identity(360) + 0.01 * noise, 0.3);
    const FrictionProblem problem = planted.problem();
    auto beside =
        std::async(std::launch::async, [&] { return solveNewton(problem, {.threads = 1}); });
    const SolveReport threaded = solveNewton(problem, {.threads = 4}), single = beside.get();
    EXPECT_TRUE(isNear(single.solution, planted.r));
    EXPECT_EQ(threaded.iterations, single.iterations);
    EXPECT_TRUE(threaded.solution == single.solution);
}

TEST(Threads, EndWhenAFactorizationIsInterrupted) {
    Dice dice(2);
    const DenseMatrix M = 400 * identity(360) + dice.matrix(360, 360);
    const GlobalFrictionProblem problem(3, M, identity(360), dice.vector(360), dice.vector(360),
                                        DenseVector::Ones(120));
    const SolveReport report = solveFriction(problem, {.timeLimit = 1e-9, .threads = 2});
    EXPECT_EQ(report.status, SolveStatus::TimeLimit);
    EXPECT_TRUE(isNear(report.solution, DenseVector::Zero(360), 0));
}

} // namespace
} // namespace carom::test
