#include "tests/support/Expectations.h"

namespace carom::test {

TEST(SparseLu, SolvesRandomSystemsWithOneAnalysis) {
    for (int seed = 0; seed < 20; ++seed) {
        Draw draw(seed);
        const int n = 1 + draw.below(30);
        std::vector<SparseEntry> entries;
        for (int i = 0; i < n; ++i)
            for (const int j : {(i + 1) % n, draw.below(n), draw.below(n)})
                entries.push_back({i, j, 0});
        SparseLu lu;
        for (int round = 0; round < 5; ++round) {
            const Vector planted = draw.vector(n);
            Vector b(n, 0.0);
            for (int k = 0; auto& [row, column, value] : entries) {
                value = draw.real() + (k++ % 3 == 0 ? 4 : 0);
                b[row] += value * planted[column];
            }
            ASSERT_TRUE(lu.factor(n, entries));
            lu.solve(b);
            EXPECT_CLOSE(b, planted, 1e-10);
        }
        EXPECT_EQ(lu.getStatistics().analyses, 1);
        EXPECT_EQ(lu.getStatistics().factorizations, 1);
        EXPECT_EQ(lu.getStatistics().refactorizations, 4);
        EXPECT_EQ(lu.getStatistics().solutions, 5);
    }
}

// Few entries leave many diagonal blocks, and some of them are zeros in one round only.
TEST(SparseLu, SolvesForManyRightSidesWithEachFactor) {
    for (int seed = 0; seed < 30; ++seed) {
        Draw draw(seed);
        const int n = 1 + draw.below(40);
        std::vector<SparseEntry> entries(std::size_t(n) * (1 + seed % 4));
        for (int k = 0; k < std::ssize(entries); ++k)
            entries[k] = {k % n, k < n ? (k + seed) % n : draw.below(n), 0};
        SparseLu lu;
        for (int round = 0; round < 3; ++round) {
            for (int k = 0; auto& [row, column, value] : entries)
                value = std::pow(10, row % 5) * (k++ < n ? 5 : draw.real() * draw.below(2));
            ASSERT_TRUE(lu.factor(n, entries));
            for (int count = 0; count < 20; ++count) {
                const Vector planted = draw.vector(n);
                Vector b(n, 0.0);
                for (const auto& [row, column, value] : entries) b[row] += value * planted[column];
                lu.solve(b);
                EXPECT_CLOSE(b, planted, 1e-10);
            }
        }
    }
}

TEST(SparseLu, PivotsAgainWhenThePivotsDegrade) {
    SparseLu lu;
    for (int expected = 0; const auto& [diagonal, searches] :
                           {std::pair(2.0, 1), {0.5, 0}, {1e-13, 1}, {0.0, 0}, {1e13, 1}}) {
        ASSERT_TRUE(lu.factor(
            2, std::vector<SparseEntry>{{0, 0, diagonal}, {0, 1, 1}, {1, 0, 1}, {1, 1, diagonal}}));
        Vector b(Vec2(diagonal + 2, 1 + 2 * diagonal));
        lu.solve(b);
        EXPECT_CLOSE(b, Vector(Vec2(1, 2)));
        EXPECT_EQ(lu.getStatistics().factorizations, expected += searches) << diagonal;
    }
    EXPECT_EQ(lu.getStatistics().analyses, 1);
}

TEST(SparseLu, RefusesWhatItCannotSolve) {
    using Entries = std::vector<SparseEntry>;
    SparseLu lu;
    Vector b(2, 1.0), none;
    EXPECT_ERROR(lu.solve(b), "no factors");
    EXPECT_ERROR(lu.factor(2, Entries{{0, 2, 1}}), "(0, 2)", "order 2");
    EXPECT_FALSE(lu.factor(2, {}));
    EXPECT_FALSE(lu.factor(2, Entries{{0, 0, 1}, {1, 0, 1}}));
    EXPECT_TRUE(lu.factor(2, Entries{{0, 0, 1}, {1, 1, 1}}));
    EXPECT_ERROR(lu.solve(none), "right side");
    for (const Real bad : {0.0, NaN, Infinity}) {
        EXPECT_TRUE(lu.factor(2, Entries{{0, 0, 1}, {1, 1, 1}}));
        EXPECT_FALSE(lu.factor(2, Entries{{0, 0, 1}, {1, 1, bad}}));
        EXPECT_ERROR(lu.solve(b), "no factors");
    }
    EXPECT_TRUE(lu.factor(0, {}));
}

} // namespace carom::test
