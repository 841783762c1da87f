#include "tests/support/Expectations.h"

#include <thread>

namespace carom::test {

namespace {

/// Any problem, from functions. It has derivatives only if they are given.
struct Problem : OptimizerSystem {
    Problem(int n, std::function<Real(const Vector&)> given)
        : OptimizerSystem(n), objective(std::move(given)) {}

    int objectiveFunc(const Vector& x, bool, Real& f) const override {
        f = objective(x);
        return 0;
    }
    int gradientFunc(const Vector& x, bool isNew, Vector& g) const override {
        if (!gradient) return OptimizerSystem::gradientFunc(x, isNew, g);
        g = gradient(x);
        return 0;
    }
    int constraintFunc(const Vector& x, bool, Vector& c) const override {
        c = constraints(x);
        return 0;
    }
    int constraintJacobian(const Vector& x, bool isNew, Matrix& J) const override {
        if (!jacobian) return OptimizerSystem::constraintJacobian(x, isNew, J);
        J = jacobian(x);
        return 0;
    }

    std::function<Real(const Vector&)> objective;
    std::function<Vector(const Vector&)> gradient, constraints;
    std::function<Matrix(const Vector&)> jacobian;
};

Problem rosenbrock(int n, bool hasGradient) {
    Problem problem(n, [n](const Vector& x) {
        Real sum = 0;
        for (int i = 0; i + 1 < n; ++i)
            sum += 100 * square(x[i + 1] - square(x[i])) + square(1 - x[i]);
        return sum;
    });
    if (hasGradient)
        problem.gradient = [n](const Vector& x) {
            Vector g(n, 0.0);
            for (int i = 0; i + 1 < n; ++i) {
                g[i] -= 400 * x[i] * (x[i + 1] - square(x[i])) + 2 * (1 - x[i]);
                g[i + 1] += 200 * (x[i + 1] - square(x[i]));
            }
            return g;
        };
    return problem;
}

Problem hockSchittkowski71(bool hasDerivatives) {
    Problem problem(4, [](const Vector& x) { return x[0] * x[3] * (x[0] + x[1] + x[2]) + x[2]; });
    problem.setParameterLimits(Vector(4, 1.0), Vector(4, 5.0));
    problem.setNumEqualityConstraints(1);
    problem.setNumInequalityConstraints(1);
    problem.constraints = [](const Vector& x) {
        return Vector(Vec2(x.normSqr() - 40, x[0] * x[1] * x[2] * x[3] - 25));
    };
    if (!hasDerivatives) return problem;
    problem.gradient = [](const Vector& x) {
        return Vector(Vec4(x[3] * (2 * x[0] + x[1] + x[2]), x[0] * x[3], x[0] * x[3] + 1,
                           x[0] * (x[0] + x[1] + x[2])));
    };
    problem.jacobian = [](const Vector& x) {
        Matrix J(2, 4);
        J[0] = 2 * ~x;
        J[1] = x[0] * x[1] * x[2] * x[3] * ~x.elementwiseInvert();
        return J;
    };
    return problem;
}

Real minimize(const Problem& problem, OptimizerAlgorithm algorithm, Vector& x,
              Real tolerance = 1e-8) {
    Optimizer optimizer(problem, algorithm);
    optimizer.setConvergenceTolerance(tolerance);
    optimizer.setConstraintTolerance(tolerance);
    optimizer.useNumericalGradient(!problem.gradient);
    optimizer.useNumericalJacobian(!problem.jacobian);
    return optimizer.optimize(x);
}

} // namespace

class EachOptimizer : public testing::TestWithParam<OptimizerAlgorithm> {
    void SetUp() override {
        if (!Optimizer::isAlgorithmAvailable(GetParam()))
            GTEST_SKIP() << "Its library is not installed.";
    }
};
INSTANTIATE_TEST_SUITE_P(Each, EachOptimizer, testing::Values(InteriorPoint, LBFGS, LBFGSB, CMAES));
class Constrained : public EachOptimizer {};
INSTANTIATE_TEST_SUITE_P(Each, Constrained, testing::Values(InteriorPoint));
class QuasiNewton : public EachOptimizer {};
INSTANTIATE_TEST_SUITE_P(Each, QuasiNewton, testing::Values(LBFGS, LBFGSB));

TEST_P(EachOptimizer, ReachesRosenbrocksMinimumInSilence) {
    testing::internal::CaptureStdout();
    for (const int n : {2, 3})
        for (const bool hasGradient : {true, false}) {
            Vector x(n, 1.0);
            x[0] = -1.2;
            EXPECT_LT(minimize(rosenbrock(n, hasGradient), GetParam(), x,
                               GetParam() == CMAES ? 1e-12 : 1e-7),
                      1e-11);
            EXPECT_CLOSE(x, Vector(n, 1.0), 1e-5);
        }
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
}

// The minimum of a separable bowl in a box is its centre, clamped.
TEST_P(EachOptimizer, KeepsWithinRandomLimits) {
    for (int seed = 1; seed <= 6; ++seed) {
        Draw draw(seed);
        const Vector centre = 2 * draw.vector(4), weights = draw.vector(4) + 1.5,
                     lower = draw.vector(4) - 1, upper = lower + 1.5;
        Problem problem(4, [&](const Vector& x) {
            EXPECT_TRUE(min(x - lower) >= 0 && max(x - upper) <= 0) << x;
            return weights.elementwiseMultiply(x - centre).normSqr();
        });
        problem.setParameterLimits(lower, upper);
        Vector x = 3 * draw.vector(4);
        minimize(problem, GetParam(), x, 1e-10);
        for (int i = 0; i < 4; ++i)
            EXPECT_NEAR(x[i], clamp(lower[i], centre[i], upper[i]), 1e-4) << seed;
    }
}

TEST_P(EachOptimizer, TurnsBackFromWhereTheObjectiveIsUndefined) {
    Vector x(Vec2(0.05, 30));
    EXPECT_NEAR(
        minimize(Problem(2, [](const Vector& y) { return sum(5 * y - log(y)); }), GetParam(), x),
        2 + 2 * std::log(5), 1e-7);
    x = -1e3;
    EXPECT_ERROR(minimize(Problem(2, [](const Vector& y) { return sum(log(y)); }), GetParam(), x),
                 "undefined");
}

TEST_P(EachOptimizer, SaysThatASlopeHasNoMinimum) {
    Vector x(2, 1.0);
    EXPECT_THROW(minimize(Problem(2, [](const Vector& y) { return y[0] + square(y[1]); }),
                          GetParam(), x, 1e-3),
                 Exception::OptimizerFailed);
}

TEST_P(EachOptimizer, PassesOnTheUsersException) {
    int calls = 0;
    const Problem problem(2, [&](const Vector& x) {
        return ++calls < 20 ? square(x.normSqr()) : throw std::domain_error("mine");
    });
    Vector x(2, 3.0);
    EXPECT_THROW(minimize(problem, GetParam(), x), std::domain_error);
    EXPECT_EQ(calls, 20);
}

// Hock and Schittkowski, Test Examples for Nonlinear Programming Codes, 1981.
TEST_P(Constrained, ReachesThePublishedOptimumOfProblem71) {
    const auto solve = [](bool hasDerivatives) {
        Vector x(Vec4(1, 5, 5, 1));
        EXPECT_NEAR(minimize(hockSchittkowski71(hasDerivatives), BestAvailable, x), 17.0140173,
                    1e-7);
        EXPECT_CLOSE(x, Vector(Vec4(1, 4.7429994, 3.8211503, 1.3794082)), 5e-7);
    };
    const std::jthread other(solve, true);
    solve(false);
}

TEST_P(Constrained, ReportsAnInfeasibleProblem) {
    for (const bool hasDerivatives : {true, false}) {
        Problem problem = hockSchittkowski71(hasDerivatives);
        problem.setParameterLimits(Vector(4, 1.0),
                                   Vector(4, 3.0)); // The squares add up to 36 at most.
        Vector x(4, 2.0);
        EXPECT_THROW(minimize(problem, GetParam(), x), InfeasibleProblem);
        EXPECT_ERROR(minimize(problem, GetParam(), x), "infeasible", "constraint 0", "violated by");
    }
    Problem apart(2, [](const Vector& x) { return x.normSqr(); });
    apart.setNumInequalityConstraints(2);
    apart.constraints = [](const Vector& x) { return Vector(Vec2(1 - x.normSqr(), x[0] - 2)); };
    Vector x(2, 0.0);
    EXPECT_THROW(minimize(apart, GetParam(), x), InfeasibleProblem);
}

TEST_P(Constrained, TakesIpoptsOptionsAndRefusesBadOnes) {
    const Problem problem = hockSchittkowski71(true);
    Vector x(Vec4(1, 5, 5, 1));
    Optimizer optimizer(problem);
    optimizer.setAdvancedIntOption("max_iter", 2);
    EXPECT_ERROR(optimizer.optimize(x), "iterations");
    optimizer.setAdvancedStrOption("mu_strategy", "fastest");
    EXPECT_ERROR(optimizer.optimize(x), "mu_strategy", "fastest");
}

TEST_P(QuasiNewton, IsNotThrownByTheScaleOfTheProblem) {
    const Problem valley = rosenbrock(2, true);
    for (const Real scale : {1e-8, 1e-4, 1e5, 1e10}) {
        Problem problem(2, [&](const Vector& x) { return scale * valley.objective(x); });
        problem.gradient = [&](const Vector& x) { return scale * valley.gradient(x); };
        Vector x(Vec2(-1.2, 1));
        minimize(problem, GetParam(), x, 1e-6 * std::min(1.0, scale));
        EXPECT_CLOSE(x, Vector(2, 1.0), 1e-5) << scale;
    }
    Problem far(1, [](const Vector& x) { return square(x[0] - 1e4); });
    Vector x(1, 0.0);
    EXPECT_LT(minimize(far, GetParam(), x, 1e-3), 1e-6);
    far.setParameterLimits(Vector(1, 0.0), Vector(1, 1e-4));
    x = 0;
    minimize(far, GetParam(), x, 1e-3);
    EXPECT_NEAR(x[0], 1e-4, 1e-11);
}

TEST_P(QuasiNewton, DoesNotTakeAWrongGradientForAMinimum) {
    Problem problem = rosenbrock(2, false);
    problem.gradient = [](const Vector& x) { return -rosenbrock(2, true).gradient(x); };
    Vector x(Vec2(-1.2, 1));
    EXPECT_ERROR(minimize(problem, GetParam(), x), "no minimum", "gradientFunc");
}

TEST_P(QuasiNewton, StopsAtRoundingOrAtItsLimit) {
    const Problem problem(
        2, [](const Vector& x) { return 1e6 + square(x[0] - 1) + 10 * square(x[1] + x[0]); });
    Vector x(2, 5.0);
    EXPECT_NEAR(minimize(problem, GetParam(), x, 1e-300), 1e6, 1e-6);

    const Problem valley = rosenbrock(2, true);
    Optimizer optimizer(valley, GetParam());
    optimizer.setMaxIterations(3);
    x = Vector(Vec2(-1.2, 1));
    EXPECT_ERROR(optimizer.optimize(x), "3 iterations");
    EXPECT_LT(valley.objective(x), 24.2);
}

// Ackley's function has a hollow at each point of the integer grid, and its minimum of 0 at the
// origin.
TEST(Evolution, FindsTheGlobalMinimumAlikeOnAnyNumberOfThreads) {
    const Problem ackley(3, [](const Vector& x) {
        return 20 + E - 20 * exp(-0.2 * x.normRMS()) - exp(mean(cos(2 * Pi * x)));
    });
    Vector alone(3, 15.0), shared = alone;
    Optimizer optimizer(ackley, CMAES);
    optimizer.setConvergenceTolerance(1e-8);
    optimizer.setAdvancedIntOption("popsize", 30);
    optimizer.setAdvancedRealOption("init_stepsize", 8);
    EXPECT_LT(optimizer.optimize(alone), 1e-7);
    optimizer.setAdvancedStrOption("parallel", "multithreading");
    optimizer.setAdvancedIntOption("nthreads", 3);
    optimizer.optimize(shared);
    EXPECT_EQ((alone - shared).normInf(), 0);
}

TEST(Optimizer, RefusesWhatItWouldGetWrong) {
    Problem problem = hockSchittkowski71(true);
    Vector x(4, 2.0), few(3);
    EXPECT_ERROR(Optimizer(problem, CMAES).optimize(x), "2 constraints", "InteriorPoint");
    EXPECT_ERROR(Optimizer(problem).optimize(few), "3", "4");
    EXPECT_ERROR(Optimizer().optimize(x), "setOptimizerSystem");
    EXPECT_ERROR(problem.setParameterLimits(Vector(4, 2.0), Vector(4, 1.0)), "parameter 0",
                 "infeasible");
    EXPECT_ERROR(Optimizer(problem).setConvergenceTolerance(-1), "tolerance", "-1");
    x[2] = NaN;
    EXPECT_ERROR(Optimizer(problem).optimize(x), "parameter 2", "NaN");
    Vector start(2, 0.0);
    const Problem bare = rosenbrock(2, false);
    EXPECT_ERROR(Optimizer(bare, LBFGS).optimize(start),
                 Optimizer::isAlgorithmAvailable(LBFGS) ? "useNumericalGradient" : "libnlopt-dev");
}

TEST(Differentiator, MatchesRandomJacobiansToItsOrder) {
    struct Waves : Differentiator::JacobianFunction {
        explicit Waves(Matrix given) : JacobianFunction(3, 4), A(std::move(given)) {}
        int f(const Vector& y, Vector& values) const override {
            values = sin(A * y);
            return y[0] > 10 ? 7 : 0;
        }
        Matrix A;
    };
    for (int seed = 1; seed <= 20; ++seed) {
        Draw draw(seed);
        const Waves waves(draw.matrix(3, 4));
        const Vector y = draw.vector(4);
        const Matrix exact = waves.A.rowScale(cos(waves.A * y));
        const Differentiator slopes(waves);
        EXPECT_CLOSE(slopes.calcJacobian(y), exact, 2e-7);
        EXPECT_CLOSE(slopes.calcJacobian(y, Differentiator::CentralDifference), exact, 1e-9);
        EXPECT_EQ(slopes.getNumCallsToUserFunction(), 5 + 9);
        EXPECT_THROW(slopes.calcGradient(y), Differentiator::OpNotAllowedForFunctionOfThisShape);
        EXPECT_ERROR(slopes.calcJacobian(y + 20), "returned 7");
        EXPECT_EQ(slopes.getNumDifferentiationFailures(), 2);
        EXPECT_EQ(waves.getNumFailures(), 1);
    }
}

} // namespace carom::test
