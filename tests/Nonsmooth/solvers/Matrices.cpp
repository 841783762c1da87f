// Storage and factorizations.
#include "Support.h"

#include "Nonsmooth/solvers/factorization/detail/SupernodalLu.h"
#ifdef CAROM_TEST_UMFPACK
#include "Nonsmooth/solvers/factorization/Umfpack.h"
#endif
#ifdef CAROM_TEST_SUPERLU
#include "Nonsmooth/solvers/factorization/SuperLu.h"

// SuperLU 5.3 itself leaks a permuted header when it finds a matrix singular.
// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer names this hook.
extern "C" const char* __lsan_default_suppressions() { return "leak:sp_preorder"; }
#endif

namespace carom::test {
namespace {

DenseMatrix sparseRandom(Dice& dice, int rows, int columns, int oneIn) {
    DenseMatrix matrix = DenseMatrix::Zero(rows, columns);
    for (int k = 0; k < rows * columns / oneIn; ++k)
        matrix(dice.below(rows), dice.below(columns)) = dice.real();
    return matrix;
}

TEST(Storage, EveryConversionKeepsTheMatrix) {
    for (int seed = 0; seed < 20; ++seed) {
        Dice dice(seed);
        const int block = 1 + seed % 4;
        const DenseMatrix dense =
            sparseRandom(dice, block * dice.below(6), block * dice.below(6), 5);
        const AnyMatrix any = dense;
        for (const AnyMatrix& other :
             std::vector<AnyMatrix>{any.csr(), any.csc(), any.triplets(), any.blocks(block)})
            EXPECT_TRUE(isNear(other.dense(), dense, 0));
        const DenseVector x = dice.vector(any.cols());
        EXPECT_TRUE(isNear(any.blocks(block) * x, dense * x, 1e-14));
    }
}

TEST(Storage, RepeatedTripletsAddAndBlocksCanBeFilled) {
    EXPECT_TRUE(isNear(AnyMatrix(TripletMatrix{1, 2, {{0, 1, 2}, {0, 1, 3}}}).dense(),
                       DenseMatrix{{0, 5}}));
    BlockSparseMatrix blocks(2, 2, {0, 1}, {1});
    blocks.block(blocks.find(0, 1)) << 1, 2, 3, 4;
    EXPECT_EQ(blocks.find(0, 0), -1);
    EXPECT_TRUE(isNear(AnyMatrix(blocks).dense(), DenseMatrix{{0, 0, 1, 2}, {0, 0, 3, 4}}));
}

TEST(Storage, ErrorsNameTheCause) {
    EXPECT_ERROR(AnyMatrix(TripletMatrix{2, 2, {{0, 2, 1}}}), "(0, 2)", "out of range");
    EXPECT_ERROR(AnyMatrix(TripletMatrix{2'000'000'000, 1}), "2000000000", "limit");
    EXPECT_ERROR(AnyMatrix(identity(4)).blocks(3), "4 by 4", "size 3");
    EXPECT_ERROR(BlockSparseMatrix(2, 2, {0, 2}, {1, 0}), "column index 0", "ascending");
    EXPECT_ERROR(BlockSparseMatrix(2, 2, {0, 3}, {1}), "row starts");
    EXPECT_ERROR(BlockSparseMatrix(2, 2, {0, 1}, {1}).block(-1), "-1");
}

TEST(SupernodalLu, SolvesUnsymmetricSystemsOfAnyPattern) {
    for (int seed = 0; seed < 45; ++seed) {
        // The heavy entries are off the diagonal, within its blocks, so that it must pivot.
        Dice dice(seed);
        const int block = 1 + seed % 3, size = block * (1 + dice.below(60));
        DenseMatrix A = sparseRandom(dice, size, size, 1 + dice.below(150));
        for (int i = 0; i < size; ++i) A(i, i / block * block + (i + 1) % block) = size;
        const BlockSparseMatrix blocks = AnyMatrix(A).blocks(block);
        detail::SupernodalLu lu(blocks.rowStarts(), blocks.columns(), block);
        for (int pass = 0; pass < 2; ++pass)
            ASSERT_TRUE(lu.factor(blocks.values(), 1, [] { return false; }));
        const DenseVector x = dice.vector(size);
        DenseVector b = A * x;
        lu.solve(b);
        EXPECT_TRUE(isNear(b, x, 1e-12)) << seed;
    }
}

std::vector<FactorizationMaker> backEnds() {
    return {
        makeKlu,
#ifdef CAROM_TEST_UMFPACK
        makeUmfpack,
#endif
#ifdef CAROM_TEST_SUPERLU
        makeSuperLu,
#endif
    };
}

TEST(BackEnds, SolveAndNoticeSingularMatrices) {
    for (const FactorizationMaker& make : backEnds()) {
        const auto factors = make();
        CscMatrix A = AnyMatrix(DenseMatrix{{1, 2}, {3, 4}}).csc();
        factors->analyze(A);
        ASSERT_TRUE(factors->factor(A));
        DenseVector x = vectorOf({-1, -1});
        factors->solve(x);
        EXPECT_TRUE(isNear(x, vectorOf({1, -1}), 1e-14));
        A.coeffs().setOnes();
        EXPECT_FALSE(factors->factor(A));
    }
}

TEST(BackEnds, ServeEveryMethodThatFactors) {
    Dice dice(1);
    const PlantedFriction planted(dice, 3, dice.gram(15, 15) + identity(15), 0.4);
    for (const FactorizationMaker& make : backEnds()) {
        int made = 0;
        const SolveOptions options{.factorization = [&] { return ++made, make(); }};
        for (const char* name : {"newton-ac", "proximal-natural", "admm", "interior-point"})
            EXPECT_TRUE(isNear(findFrictionSolver(name).solve(planted.problem(), options).solution,
                               planted.r))
                << name;
        EXPECT_TRUE(solveNewton(LcpProblem(planted.W, planted.q), options).converged());
        EXPECT_EQ(made, 5);
    }
}

} // namespace
} // namespace carom::test
