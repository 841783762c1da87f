// The sparse factorization against a dense pseudo-inverse, on random patterns.
#include "Simmath/linear/detail/GramFactor.h"
#include "tests/support/Expectations.h"

#include <numeric>

namespace carom::test {

using detail::GramFactor;
using detail::GramPattern;

/// The parameter is the seed. Later seeds have fewer columns, and so more rows that are dependent.
class RandomGram : public testing::TestWithParam<int> {
protected:
    RandomGram() {
        constexpr int GroupCount = 24;
        std::vector<std::vector<int>> groups(GroupCount);
        for (int row = 0; row < RowCount; ++row) groups[draw.below(GroupCount)].push_back(row);
        std::vector<GramPattern::Bundle> bundles(60 - GetParam());
        for (GramPattern::Bundle& bundle : bundles) {
            bundle.firstColumn = static_cast<int>(weights.size());
            bundle.width = 1 + draw.below(3);
            bundle.hasWeight = draw.below(8) > 0;
            const int first = draw.below(GroupCount);
            const std::set<int> met{first, (first + 1) % GroupCount,
                                    draw.below(4) == 0 ? draw.below(GroupCount) : first};
            bundle.groups.assign(met.begin(), met.end());
            for (int k = 0; k < bundle.width; ++k)
                weights.push_back(bundle.hasWeight ? 2 + draw.real() : 0);
        }
        if (GetParam() % 8 == 0) { // One supernode, several blocks wide.
            bundles[0].groups.resize(GroupCount);
            std::iota(bundles[0].groups.begin(), bundles[0].groups.end(), 0);
        }
        pattern = GramPattern(groups, bundles);

        values.resize(pattern.matrixSize());
        C = Matrix(RowCount, static_cast<int>(weights.size()), 0.0);
        for (int b = 0; b < std::ssize(bundles); ++b)
            for (const int group : bundles[b].groups)
                for (const int row : groups[group])
                    for (int k = 0; k < bundles[b].width; ++k)
                        C(row, bundles[b].firstColumn + k) =
                            values[pattern.locate(b, row) + k * pattern.bundles()[b].height] =
                                draw.real();
        Matrix scaled = C;
        for (int j = 0; j < C.ncol(); ++j) scaled(j) *= weights[j];
        A = scaled * ~C;
    }

    GramFactor factorize(Real damping = 0) const {
        GramFactor factor;
        factor.factor(pattern, values.data(), weights.data(), std::vector<Real>(RowCount, 1).data(),
                      {.damping = damping});
        return factor;
    }

    static constexpr int RowCount = 50;
    Draw draw{GetParam()};
    GramPattern pattern;
    std::vector<Real> values, weights;
    Matrix C, A;
};
INSTANTIATE_TEST_SUITE_P(Seed, RandomGram, testing::Range(0, 56, 2));

TEST_P(RandomGram, GivesTheShortestOfTheBestSolutions) {
    GramFactor factor = factorize();
    const FactorQTZ dense(A, 1e-13);
    Vector x = draw.vector(RowCount), expected;
    dense.solve(x, expected);
    factor.solve(x.data());
    EXPECT_EQ(factor.rank(), dense.getRank());
    EXPECT_LT((x - expected).norm(), 1e-6 * expected.norm());

    Matrix independent(factor.rank(), RowCount);
    for (int row = 0, next = 0; row < RowCount; ++row)
        if (factor.isIndependent(row)) independent[next++] = A[row];
    EXPECT_EQ(FactorQTZ(independent, 1e-13).getRank(), dense.getRank());
}

TEST_P(RandomGram, DampingIsAddedToTheDiagonal) {
    const Vector b = draw.vector(RowCount);
    Vector x = b;
    factorize(0.1).solve(x.data());
    EXPECT_CLOSE(A * x + 0.1 * x, b, 1e-11);
}

TEST_P(RandomGram, MultipliesAsTheDenseMatrixDoes) {
    const Vector x = draw.vector(C.ncol()), y = draw.vector(RowCount);
    Vector xSum = x, ySum = y;
    pattern.addProduct(values.data(), x.data(), ySum.data());
    pattern.addTransposedProduct(values.data(), y.data(), xSum.data());
    EXPECT_CLOSE(ySum, y + C * x);
    EXPECT_CLOSE(xSum, x + ~C * y);
}

TEST(GramPattern, OrdersAStarSoThatNothingFillsIn) {
    constexpr int Count = 1000;
    std::vector<std::vector<int>> groups{{0}};
    std::vector<GramPattern::Bundle> spokes;
    for (int i = 1; i < Count; ++i) {
        groups.push_back({i});
        spokes.push_back({i, 1, {0, i}});
    }
    EXPECT_LE(GramPattern(groups, spokes).factorSize(), 2 * Count);
}

} // namespace carom::test
