#include "Support.h"

namespace carom::test {
namespace {

class EachFrictionSolver : public testing::TestWithParam<std::string> {
protected:
    static SolveReport solve(const FrictionProblem& problem, const SolveOptions& options = {}) {
        return findFrictionSolver(GetParam()).solve(problem, options);
    }
    static void expectSolved(const PlantedFriction& planted) {
        const SolveReport report = solve(planted.problem());
        EXPECT_TRUE(isSolved(report, planted.errorOf(report.solution)));
    }
    /// It takes every method more than three iterations.
    static PlantedFriction coupled() {
        Dice dice(5);
        return {dice, 3, dice.gram(24, 24) + identity(24), 0.4};
    }
};
INSTANTIATE_TEST_SUITE_P(All, EachFrictionSolver, testing::ValuesIn(namesOf(frictionSolvers())),
                         nameOfSolver);

TEST_P(EachFrictionSolver, AParticleLeavesSticksOrSlides) {
    // Its mass is 2, and it meets the ground at speed 1 while moving along it at 0.5.
    const auto impulse = [&](Real normalSpeed, Real mu) {
        return solve({3, identity(3) / 2, vectorOf({normalSpeed, 0.3, -0.4}), vectorOf({mu})})
            .solution;
    };
    EXPECT_TRUE(isNear(impulse(1, 0.3), vectorOf({0, 0, 0})));
    EXPECT_TRUE(isNear(impulse(-1, 0), vectorOf({2, 0, 0})));
    EXPECT_TRUE(isNear(impulse(-1, 0.25), vectorOf({2, -0.3, 0.4})));
    EXPECT_TRUE(isNear(impulse(-1, 0.7), vectorOf({2, -0.6, 0.8})));
    EXPECT_TRUE(isNear(impulse(-0.1, 2.5), vectorOf({0.2, -0.3, 0.4})));
}

TEST_P(EachFrictionSolver, ASlidingRodPressesAsPainleveFound) {
    // A uniform rod of mass 1 and length 2, at 60 degrees, slides backwards for a step of 0.01 s.
    const Real c = 0.5, s = std::sqrt(0.75), step = 0.01, g = 9.81, mu = 0.6;
    const DenseMatrix W{{1 + 3 * c * c, -3 * s * c}, {-3 * s * c, 1 + 3 * s * s}};
    const Real normal = step * g / (1 + 3 * c * c - 3 * mu * s * c);
    EXPECT_TRUE(isNear(solve({2, W, vectorOf({-step * g, -1}), vectorOf({mu})}).solution,
                       vectorOf({normal, mu * normal})));
}

TEST_P(EachFrictionSolver, EachBeadOfAColumnCarriesThoseAbove) {
    const int beads = 5;
    DenseMatrix H = identity(2 * beads);
    H.diagonal(2).setConstant(-1);
    const GlobalFrictionProblem column(
        2, 3 * identity(2 * beads), H, vectorOf({-3, 0}).replicate(beads, 1),
        DenseVector::Zero(2 * beads), DenseVector::Constant(beads, 0.5));
    const SolveReport report = solveFriction(column, {}, findFrictionSolver(GetParam()).solve);
    EXPECT_TRUE(isSolved(report, frictionError(column, report.solution)));
    EXPECT_TRUE(isNear(report.solution, vectorOf({15, 0, 12, 0, 9, 0, 6, 0, 3, 0})));
    EXPECT_TRUE(isNear(column.velocities(report.solution), DenseVector::Zero(2 * beads)));
}

TEST_P(EachFrictionSolver, FindsPlantedSolutions) {
    for (int seed = 0; seed < 16; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const int dimension = 2 + seed % 2, size = dimension * (1 + dice.below(9));
        const Real mu = std::array{0.0, 0.1, 0.6, 1.8}[seed / 2 % 4];
        const DenseMatrix W =
            identity(size) + 0.3 * dice.gram(size, size) + 0.02 * dice.matrix(size, size);
        const PlantedFriction planted(dice, dimension, W, mu);
        const SolveReport report = solve(planted.problem());
        EXPECT_TRUE(isSolved(report, planted.errorOf(report.solution)));
        EXPECT_TRUE(isNear(report.solution, planted.r));
    }
}

TEST_P(EachFrictionSolver, LightBodiesDoNotMakeSmallReactionsZero) {
    const PlantedFriction planted = coupled();
    const SolveReport report = solve({3, 1e9 * planted.W, planted.q, planted.mu});
    EXPECT_TRUE(report.converged());
    EXPECT_TRUE(isNear(1e9 * report.solution, planted.r, 1e-3));
}

TEST_P(EachFrictionSolver, SolvesSingularProblems) {
    for (int seed = 0; seed < 8; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const int dimension = 2 + seed % 2, size = 6 * dimension;
        expectSolved(
            {dice, dimension, dice.gram(size, 2 * size / 3), 0.1 * (seed / 2 % 4 == 0 ? 0 : 2)});
    }
}

TEST_P(EachFrictionSolver, SolvesAContactThatCannotMoveSideways) {
    Dice dice(1);
    PlantedFriction planar(dice, 3, vectorOf({1, 2, 0}).asDiagonal(), 0.5);
    planar.q = vectorOf({-1, 3, 0});
    expectSolved(planar);
    planar.q = vectorOf({-1, 0.2, 0});
    expectSolved(planar);
}

TEST_P(EachFrictionSolver, AnEmptyOrRestingProblemIsSolvedAtOnce) {
    for (const int contacts : {0, 2}) {
        const SolveReport report =
            solve({3, identity(3 * contacts), DenseVector::Zero(3 * contacts),
                   DenseVector::Ones(contacts)});
        EXPECT_TRUE(isSolved(report, 0));
        EXPECT_EQ(report.solution.size(), 3 * contacts);
        EXPECT_EQ(report.iterations, 0);
    }
}

TEST_P(EachFrictionSolver, AProblemWithNoSolutionEndsUnsolved) {
    Dice dice(2);
    for (const Real diagonal : {0.0, -1.0, -1e10}) {
        PlantedFriction wall(dice, 3, diagonal * identity(3), 0.5);
        wall.q = vectorOf({-1, 0.1, 0});
        const SolveReport report = solve(wall.problem(), {.maxIterations = 2000});
        EXPECT_FALSE(report.converged());
        EXPECT_GT(report.error, 0.1);
        EXPECT_NEAR(report.error, wall.errorOf(report.solution), 1e-9);
    }
}

TEST_P(EachFrictionSolver, AWarmStartSavesIterations) {
    const PlantedFriction planted = coupled();
    EXPECT_EQ(solve(planted.problem(), {.start = planted.r}).iterations, 0);
    const DenseVector near = planted.r * (1 + 1e-6);
    const SolveReport warm = solve(planted.problem(), {.start = near});
    EXPECT_TRUE(isSolved(warm, planted.errorOf(warm.solution)));
    EXPECT_LT(warm.iterations, solve(planted.problem()).iterations);
}

TEST_P(EachFrictionSolver, StopsAtItsLimitsWithItsBestIterate) {
    const PlantedFriction planted = coupled();
    const SolveReport counted = solve(planted.problem(), {.maxIterations = 2});
    EXPECT_EQ(counted.status, SolveStatus::IterationLimit);
    EXPECT_EQ(counted.iterations, 2);
    EXPECT_NEAR(counted.error, planted.errorOf(counted.solution), 1e-13);
    EXPECT_LE(counted.error, planted.errorOf(DenseVector::Zero(24)) + 1e-13);
    EXPECT_EQ(solve(planted.problem(), {.timeLimit = 1e-12}).status, SolveStatus::TimeLimit);

    std::vector<int> seen;
    const auto progress = [&](const SolveProgress& now) {
        return seen.push_back(now.iterations), seen.size() < 3;
    };
    EXPECT_EQ(solve(planted.problem(), {.progress = progress}).status, SolveStatus::Canceled);
    EXPECT_THAT(seen, testing::ElementsAre(0, 1, 2));
}

/// Bodies in a chain, each touching the ground and the next at several points, so that W is
/// singular.
GlobalFrictionProblem hyperstaticChain(Dice& dice, int bodies, Real mu) {
    const int contacts = 6 * bodies;
    DenseMatrix H = DenseMatrix::Zero(6 * bodies, 3 * contacts);
    for (int c = 0; c < contacts; ++c) {
        const int body = c / 6, rows = c % 2 == 0 && body + 1 < bodies ? 12 : 6;
        H.block(6 * body, 3 * c, rows, 3) = 0.5 * dice.matrix(rows, 3);
        H(6 * body, 3 * c) = 3; // All the normals allow a body to rise.
    }
    DenseVector masses = (3 * dice.vector(6 * bodies)).array().exp();
    const DenseVector f = masses.cwiseProduct(0.3 * dice.vector(6 * bodies) -
                                              DenseVector::Unit(6, 0).replicate(bodies, 1));
    return {3, DenseMatrix(masses.asDiagonal()), H,
            f, DenseVector::Zero(3 * contacts),  DenseVector::Constant(contacts, mu)};
}

TEST(DefaultFriction, SolvesHyperstaticProblemsWithLargeMassRatios) {
    for (int seed = 0; seed < 24; ++seed) {
        Dice dice(seed);
        const GlobalFrictionProblem chain = hyperstaticChain(dice, 2 + seed % 6, 0.4 * (seed % 4));
        const SolveReport report = solveFriction(chain);
        EXPECT_TRUE(isSolved(report, frictionError(chain, report.solution))) << seed;
        EXPECT_NEAR(frictionError(chain.reduce(), report.solution), report.error, 1e-10);
    }
}

TEST(DefaultFriction, SolvesPlantedProblemsOfLowRankAndHighFriction) {
    for (int seed = 0; seed < 400; ++seed) {
        Dice dice(seed);
        const int dimension = 2 + seed % 2, size = dimension * (3 + dice.below(8));
        const PlantedFriction planted(dice, dimension, dice.gram(size, 2 * size / 3),
                                      0.5 * (seed % 5 + 1));
        const SolveReport report = solveFriction(planted.problem());
        EXPECT_TRUE(isSolved(report, planted.errorOf(report.solution))) << seed;
    }
}

TEST(DefaultFriction, UnitsDoNotMatter) {
    for (const Real compliance : {1e-6, 1.0, 1e6})
        for (const Real speed : {1e-200, 1e-15, 1e200}) {
            Dice dice(3);
            const PlantedFriction planted(dice, 3, dice.gram(15, 15) + identity(15), 0.3);
            const SolveReport report =
                solveFriction({3, compliance * planted.W, speed * planted.q, planted.mu});
            EXPECT_TRUE(report.converged()) << compliance << ' ' << speed;
            EXPECT_TRUE(isNear(report.solution * compliance / speed, planted.r, 1e-2));
        }
}

TEST(DefaultFriction, FrictionlessAndRoughContactsMix) {
    Dice dice(4);
    PlantedFriction mixed(dice, 3, dice.gram(18, 18) + 0.01 * identity(18), 0.5);
    mixed.mu = vectorOf({0, 1e-300, 1e-9, 1e-3, 1, 50});
    const SolveReport report = solveFriction(mixed.problem());
    EXPECT_TRUE(isSolved(report, mixed.errorOf(report.solution)));
}

TEST(FrictionError, ADivergedReactionDoesNotPass) {
    const FrictionProblem wall(2, DenseMatrix::Zero(2, 2), vectorOf({-1, 0}), vectorOf({0.5}));
    EXPECT_DOUBLE_EQ(frictionError(wall, vectorOf({1, 0})), 1);
    EXPECT_DOUBLE_EQ(frictionError(wall, vectorOf({0x1p60, 0})), 256);
    EXPECT_EQ(frictionError(wall, vectorOf({NAN, 0})), Unbounded);
    EXPECT_EQ(frictionError(wall, vectorOf({Unbounded, 0})), Unbounded);
}

TEST(GlobalFriction, ReducesAsDenseAlgebraDoes) {
    for (int seed = 0; seed < 12; ++seed) {
        // M is block diagonal and unsymmetric, and the contacts touch only some of its blocks.
        Dice dice(seed);
        const int dimension = 2 + seed % 2, block = 1 + dice.below(40), size = 5 * block,
                  rows = 4 * dimension;
        DenseMatrix M = DenseMatrix::Zero(size, size), velocities = DenseMatrix::Zero(size, rows);
        for (int k = 0; k < size; k += block)
            M.block(k, k, block, block) =
                dice.gram(block, 3) + identity(block) + 0.05 * dice.matrix(block, block);
        for (int c = 0; c < 4; ++c)
            velocities.block(block * dice.below(2 + seed % 4), c * dimension, 1, dimension) =
                dice.matrix(1, dimension);
        const DenseMatrix H = M.lazyProduct(velocities);
        const DenseVector free = dice.vector(size), w = dice.vector(rows), r = dice.vector(rows);
        const GlobalFrictionProblem global(dimension, M, H, M * free, w, DenseVector::Ones(4));
        const FrictionProblem local = global.reduce();
        EXPECT_TRUE(
            isNear(AnyMatrix(local.W()).dense(), H.transpose().lazyProduct(velocities), 1e-11));
        EXPECT_TRUE(isNear(local.q(), H.transpose() * free + w, 1e-11));
        EXPECT_TRUE(isNear(global.velocities(r), free + velocities * r, 1e-11));
    }
}

TEST(GlobalFriction, ReducesAChainAndCanStopWhileItDoes) {
    // The inverse of the second difference of order n is min(i, j) (n + 1 - max(i, j)) / (n + 1).
    const int n = 240;
    DenseMatrix M = 2 * identity(n), inverse(n, n);
    M.diagonal(1).setConstant(-1);
    M.diagonal(-1).setConstant(-1);
    for (int i = 1; i <= n; ++i)
        for (int j = 1; j <= n; ++j)
            inverse(i - 1, j - 1) = std::min(i, j) * (n + 1.0 - std::max(i, j)) / (n + 1);
    const GlobalFrictionProblem chain(3, M, identity(n), -DenseVector::Ones(n),
                                      DenseVector::Zero(n), DenseVector::Ones(n / 3));
    EXPECT_TRUE(isNear(AnyMatrix(chain.reduce().W()).dense(), inverse, 1e-11));
    const SolveReport stopped = solveFriction(chain, {.timeLimit = 1e-12});
    EXPECT_EQ(stopped.status, SolveStatus::TimeLimit);
    EXPECT_DOUBLE_EQ(stopped.error, frictionError(chain, stopped.solution));
}

TEST(GlobalFriction, UzawaFindsPlantedSolutionsWithoutW) {
    for (int seed = 0; seed < 6; ++seed) {
        Dice dice(seed);
        const int dimension = 2 + seed % 2, rows = 4 * dimension;
        const DenseMatrix H = identity(rows) + 0.15 * dice.matrix(rows, rows);
        const PlantedFriction planted(dice, dimension, H.transpose().lazyProduct(H) / 2,
                                      0.6 * (seed % 3));
        const SolveReport report = solveUzawa(GlobalFrictionProblem(
            dimension, 2 * identity(rows), H, DenseVector::Zero(rows), planted.q, planted.mu));
        EXPECT_TRUE(isSolved(report, planted.errorOf(report.solution))) << seed;
    }
}

TEST(GlobalFriction, MayBeEmpty) {
    for (const int bodies : {0, 2}) {
        const GlobalFrictionProblem flight(3, identity(bodies), DenseMatrix(bodies, 0),
                                           DenseVector::Ones(bodies), {}, {});
        EXPECT_TRUE(isSolved(solveFriction(flight), 0));
        EXPECT_TRUE(isSolved(solveUzawa(flight), 0));
        EXPECT_TRUE(isNear(flight.velocities({}), DenseVector::Ones(bodies)));
    }
}

TEST(FrictionInput, ErrorsNameTheCause) {
    const DenseMatrix I = identity(3);
    const DenseVector q = vectorOf({-1, 0, 0}), mu = vectorOf({0.5});
    EXPECT_ERROR(FrictionProblem(4, I, q, mu), "dimension", "4", "2 or 3");
    EXPECT_ERROR(FrictionProblem(2, I, q, mu), "q has size 3", "mu has size 1");
    EXPECT_ERROR(FrictionProblem(3, identity(2), q, mu), "W", "2 by 2", "3 by 3");
    EXPECT_ERROR(FrictionProblem(3, NAN * I, q, mu), "W(0, 0)", "NaN");
    EXPECT_ERROR(FrictionProblem(3, I, vectorOf({0, Unbounded, 0}), mu), "q[1]", "inf");
    EXPECT_ERROR(FrictionProblem(3, I, q, -mu), "mu[0]", "-0.5", "negative");
    EXPECT_ERROR(GlobalFrictionProblem(3, I, identity(2), q, q, mu), "H", "2 by 2");
    EXPECT_ERROR(GlobalFrictionProblem(3, -I, I, q, q, mu), "M(0, 0)", "-1", "positive definite");
    EXPECT_ERROR(solveFriction(GlobalFrictionProblem(3, DenseMatrix::Ones(3, 3), I, q, q, mu)), "M",
                 "singular");

    EXPECT_ERROR(FrictionProblem(3, I, q, 1e160 * mu), "mu[0]", "at most 1e+12");
    EXPECT_ERROR(solveFriction(GlobalFrictionProblem(3, 1e-200 * I, 1e200 * I, q, q, mu)),
                 "overflows", "units");

    const FrictionProblem problem(3, I, q, mu);
    EXPECT_ERROR(solveFriction(problem, {.tolerance = -1}), "tolerance", "-1");
    EXPECT_ERROR(solveFriction(problem, {.timeLimit = NAN}), "time limit", "NaN");
    EXPECT_ERROR(solveFriction(problem, {.threads = 0}), "threads", "0");
    EXPECT_ERROR(solveFriction(problem, {.start = mu}), "start", "size 1", "size 3");
    EXPECT_ERROR(solveNsgs(problem, {}, {.relaxation = 2}), "relaxation", "2");
    EXPECT_ERROR(findFrictionSolver("gauss"), "gauss", "nsgs", "admm");
}

} // namespace
} // namespace carom::test
