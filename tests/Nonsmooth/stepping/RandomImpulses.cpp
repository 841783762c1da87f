// Seeded problems that mix every kind of condition, checked against the laws themselves.
#include "Nonsmooth/path/detail/ImpulseProblem.h"
#include "Support.h"

namespace carom::test {

namespace {

/// Unit masses in scaled units. With more rows than speeds it is redundant, and a random point that
/// satisfies every hard condition keeps it solvable.
detail::ImpulseProblem drawProblem(Draw& draw, int speedCount, int lawCount) {
    detail::ImpulseProblem problem;
    const Vector freeSpeeds = draw.vector(speedCount);
    for (int law = 0; law < lawCount; ++law) {
        const Real unit = std::pow(10, 3 * draw.real()), a = std::abs(draw.real()) / unit;
        const std::array<detail::ImpulseBounds, 7> kinds{{{0, Infinity},
                                                          {-Infinity, a},
                                                          {-Infinity, Infinity},
                                                          {-a, 2 * a},
                                                          {0, Infinity, 1, 0.5},
                                                          {0, Infinity, 2, 0.8},
                                                          {a, Infinity, 2, 0.3}}};
        const detail::ImpulseBounds bounds = kinds[draw.below(7)];
        for (int k = 0; k <= bounds.tangents; ++k) {
            Real free = 0;
            for (int j = 0; j < speedCount; ++j) {
                const Real entry =
                    draw.below(speedCount) < 4 || j == law % speedCount ? unit * draw.real() : 0;
                problem.H.add(j, entry);
                problem.R.add(j, entry);
                free += entry * freeSpeeds[j];
            }
            detail::ImpulseRow& row = problem.endRow();
            if (k == 0) row.bounds = bounds;
            row.free = free;
            row.noise = 1e-14 * unit;
        }
    }
    return problem;
}

void expectLawsHold(const detail::ImpulseProblem& problem, int speedCount) {
    std::vector<Real> change(speedCount);
    for (int i = 0; const detail::ImpulseRow& row : problem.rows)
        addRow(row.impulse, problem.R[i++], change.data());
    const auto y = [&](int i) {
        return problem.rows[i].free + dotRow(problem.H[i], change.data());
    };
    for (int i = 0; i < std::ssize(problem.rows); i += 1 + problem.rows[i].bounds.tangents) {
        const detail::ImpulseRow& row = problem.rows[i];
        const Real slack = 1e-7 * sqrt(row.mobility), give = 1e-7 / sqrt(row.mobility);
        EXPECT_TRUE(row.impulse >= row.bounds.lower - give &&
                    row.impulse <= row.bounds.upper + give);
        EXPECT_TRUE(y(i) <= slack || row.impulse <= row.bounds.lower + give);
        EXPECT_TRUE(y(i) >= -slack || row.impulse >= row.bounds.upper - give);
        Vec2 friction(0), slip(0);
        for (int k = 0; k < row.bounds.tangents; ++k) {
            friction[k] = problem.rows[i + 1 + k].impulse;
            slip[k] = y(i + 1 + k);
        }
        if (row.bounds.tangents == 0) continue;
        const Real limit = row.bounds.friction * row.impulse;
        EXPECT_LE(friction.norm(), limit + give);
        EXPECT_LE((friction * slip.norm() + limit * slip).norm(), 1e-7 * (1 + limit / give * 1e-7));
    }
}

} // namespace

TEST(RandomImpulses, ObeyTheirLaws) {
    Draw draw(1);
    for (int trial = 0; trial < 300; ++trial) {
        SCOPED_TRACE(trial);
        const int speedCount = 3 + draw.below(20),
                  lawCount = 1 + draw.below(trial % 2 == 0 ? speedCount / 3 : speedCount);
        detail::ImpulseProblem problem = drawProblem(draw, speedCount, lawCount);
        ASSERT_TRUE(problem.solve(speedCount, {.tolerance = 1e-10})) << problem.failure().error;
        expectLawsHold(problem, speedCount);
    }
}

TEST(RandomImpulses, ObeyTheirLawsUnderANamedSolver) {
    Draw draw(2);
    for (int trial = 0; trial < 40; ++trial) {
        SCOPED_TRACE(trial);
        detail::ImpulseProblem problem = drawProblem(draw, 16, 4);
        ASSERT_TRUE(problem.solve(16, {.tolerance = 1e-10, .solver = "default"}))
            << problem.failure().error;
        expectLawsHold(problem, 16);
    }
}

} // namespace carom::test
