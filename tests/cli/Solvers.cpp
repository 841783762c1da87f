#include "Program.h"
#include "tests/Nonsmooth/solvers/Support.h"

namespace carom::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Program : public ProgramTest {
protected:
    Program() {
        writeMatrixMarket(folder / "M", DenseMatrix{{3, 0}, {0, 2}});
        writeMatrixMarketVector(folder / "q", vectorOf({1, -1}));
    }
};

TEST_F(Program, SolvesAnLcpAndWritesItInFullPrecision) {
    EXPECT_EQ(carom("lcp M q --output z"), 0);
    EXPECT_THAT(out, HasSubstr("Solved"));
    EXPECT_EQ(folder.read("z"), "0\n0.5\n");
    EXPECT_EQ(carom("lcp M q --free 1 --solver lemke --tolerance 1e-12 --time-limit 5 --threads 2 "
                    "--repeat 3 --output z --json"),
              0);
    EXPECT_EQ(folder.read("z"), "-0.3333333333333333\n0.5\n");
    EXPECT_THAT(
        out,
        ContainsRegex(
            R"(^\{"converged":true,"error":[-0-9.e]+,"iterations":[0-9]+,"seconds":[-0-9.e]+,)"));
    EXPECT_EQ(err, "");
}

TEST_F(Program, AnUnsolvedProblemExitsWithOneAndKeepsItsBestIterate) {
    writeMatrixMarket(folder / "M", -identity(2));
    EXPECT_EQ(carom("lcp M q --json --output z"), 1);
    EXPECT_THAT(out, ContainsRegex(R"("converged":false,"error":0\.[3-7])"));
    EXPECT_THAT(folder.read("z"), ContainsRegex("^[-0-9.e]+\n[-0-9.e]+\n$"));
}

// A node on springs of stiffness 2 is pressed by 10 onto a floor 1 below it.
TEST_F(Program, SolvesAFolderOfElasticContact) {
    writeMatrixMarket(folder / "K.mtx", 2 * identity(3));
    writeMatrixMarketVector(folder / "f.mtx", vectorOf({4, 0, -10}));
    writeMatrixMarket(folder / "C.mtx", DenseMatrix{{0, 0, 1}});
    writeMatrixMarketVector(folder / "g.mtx", vectorOf({-1}));
    for (const std::string options : {"", "--solver prefiltered --jacobi --threads 2"}) {
        EXPECT_EQ(carom("qp . --output u --multipliers lambda --json " + options), 0) << err;
        Real x = 0, y = 1, z = 0;
        std::istringstream(folder.read("u")) >> x >> y >> z;
        EXPECT_TRUE(
            isNear(vectorOf({x, y, z, std::stod(folder.read("lambda"))}), vectorOf({2, 0, -1, 8})));
    }
    for (const auto& [options, message] : {std::pair("--solver cg", "mpcg, prefiltered"),
                                           {"--multipliers g.mtx", "is an input"},
                                           {"--output u --multipliers ./u", "another output"}}) {
        EXPECT_EQ(carom(std::string("qp . ") + options), 2);
        EXPECT_THAT(err, HasSubstr(message));
    }
}

TEST_F(Program, SolvesBothFormsOfFriction) {
    if (!hasFclib()) GTEST_SKIP() << "HDF5 is not installed";
    const GlobalFrictionProblem global(2, 4 * identity(2), identity(2), vectorOf({-2, 8}),
                                       vectorOf({0, 0}), vectorOf({0.25}));
    writeFclib(folder / "global", global);
    writeFclib(folder / "local", global.reduce());
    for (const std::string arguments :
         {"local", "global", "global --solver uzawa", "local --solver admm"}) {
        EXPECT_EQ(carom("friction " + arguments + " --output r"), 0) << err;
        DenseVector r(2);
        std::istringstream(folder.read("r")) >> r[0] >> r[1];
        EXPECT_TRUE(isNear(r, vectorOf({2, -0.5}))) << arguments;
    }
}

TEST_F(Program, ListsItsSolvers) {
    EXPECT_EQ(carom("solvers"), 0);
    EXPECT_TRUE(mentions(out, {"nsgs", "interior-point", "lemke"}));
    EXPECT_EQ(carom("friction --help"), 0);
    EXPECT_TRUE(mentions(out, {"--time-limit", "nsgs"}));
}

TEST_F(Program, BadInputExitsWithTwoAndLosesNothing) {
    folder.write("z", "kept");
    const std::string q = folder.read("q");
    const std::pair<const char*, const char*> cases[] = {
        {"", "lcp"},
        {"lcp M", "q"},
        {"lcp M absent --output z", "absent"},
        {"lcp q q --output z", "square"},
        {"lcp M q --free 3", "free"},
        {"lcp M q --solver x --output z", "lemke"},
        {"lcp M q --tolerance nan", "tolerance"},
        {"lcp M q --time-limit 0", "time limit"},
        {"lcp M q --threads 0 --output z", "threads"},
        {"lcp M q --repeat 0", "repeat"},
        {"lcp M q --output no/z", "no/z"},
        {"lcp M q --output q", "input"},
        {"lcp M q --fast", "fast"},
        {"friction M", "HDF5"}};
    for (const auto& [arguments, cause] : cases) {
        EXPECT_EQ(carom(arguments), 2) << arguments;
        EXPECT_TRUE(mentions(err, {cause}));
        EXPECT_EQ(out, "");
    }
    EXPECT_EQ(folder.read("z"), "kept");
    EXPECT_EQ(folder.read("q"), q);
}

} // namespace
} // namespace carom::test
