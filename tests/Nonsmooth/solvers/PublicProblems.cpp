// The collections of Siconos and FCLIB. They are kept outside the project.
#include "Support.h"

namespace carom::test {
namespace {

std::vector<std::filesystem::path> filesIn(const char* folder, std::string_view ending) {
    std::vector<std::filesystem::path> files;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(
             std::filesystem::path(CAROM_DATA_DIR) / folder, absent))
        if (entry.path().string().ends_with(ending)) files.push_back(entry.path());
    return files;
}

TEST(PublicProblems, TheDefaultSolvesEveryFrictionProblem) {
    if (!hasFclib() || filesIn("friction3d", ".hdf5").empty())
        GTEST_SKIP() << "It needs HDF5 and the data";
    for (const char* folder : {"friction2d", "friction3d"})
        for (const auto& file : filesIn(folder, ".hdf5"))
            std::visit(
                [&](const auto& problem) {
                    const SolveReport report = solveFriction(problem, {.timeLimit = 300});
                    EXPECT_TRUE(isSolved(report, frictionError(problem, report.solution))) << file;
                },
                readFclib(file));
}

TEST(PublicProblems, TheDefaultSolvesEveryFeasibleLcp) {
    if (filesIn("lcp", ".M.mtx").empty()) GTEST_SKIP() << "It needs the data";
    for (std::filesystem::path file : filesIn("lcp", ".M.mtx")) {
        std::ifstream text(file);
        std::string banner, word;
        int free = 0;
        std::getline(text, banner) >> word >> word >> free;
        const AnyMatrix M = readMatrixMarket(file);
        const LcpProblem problem(
            M, readMatrixMarketVector(file.replace_extension().replace_extension("q.mtx")), free);
        EXPECT_EQ(solveLcp(problem).converged(),
                  file.filename() != "lcp_Pang_isolated_sol_perturbed.q.mtx")
            << file;
    }
}

} // namespace
} // namespace carom::test
