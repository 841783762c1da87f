// Assembles the curved blocks, and times the solver's set-up and solve to a residual of 1e-6.
// Usage: blocks N THREADS ROUNDS [FOLDER]. The folder gets the same problem, for the peers.
#include "CaromSolvers.h"
#include "Nonsmooth/deformable/StaticProblem.h"
#include "examples/deformable/CurvedBlocks.h"

#include <sys/resource.h>

#include <cstdio>
#include <fstream>

using namespace carom;

namespace {

ElasticContactProblem assemble(int n) {
    constexpr Real WidestGap = 0.1; // So that each node of the curved face gets a row.
    const CurvedBlocks blocks(n);
    return makeStaticProblem(blocks.meshes, blocks.system.realizeTopology(), WidestGap);
}

/// K.bsr has the number of nodes, the row starts, the columns, and then the blocks, each by rows.
void save(const ElasticContactProblem& problem, const std::filesystem::path& folder) {
    const BlockSparseMatrix& K = problem.K();
    std::ofstream out(folder / "K.bsr", std::ios::binary);
    out.exceptions(std::ios::failbit | std::ios::badbit);
    const auto write = [&](const auto* numbers, std::size_t count) {
        out.write(reinterpret_cast<const char*>(numbers), std::streamsize(count * sizeof *numbers));
    };
    const int nodeCount = K.blockRows();
    write(&nodeCount, 1);
    write(K.rowStarts().data(), K.rowStarts().size());
    write(K.columns().data(), K.columns().size());
    for (int k = 0; k < K.blockCount(); ++k)
        write(Eigen::Matrix3d(K.block(k).transpose()).data(), 9);
    writeMatrixMarket(folder / "C.mtx", problem.C());
    writeMatrixMarketVector(folder / "f.mtx", problem.f());
    writeMatrixMarketVector(folder / "g.mtx", problem.g());
    writeMatrixMarketVector(folder / "nodes.mtx", problem.nodes().reshaped());
}

} // namespace

int main(int count, char** arguments) try {
    if (count < 4) throw std::invalid_argument("Usage: blocks N THREADS ROUNDS [FOLDER]");
    const double start = realTime();
    const ElasticContactProblem problem = assemble(std::stoi(arguments[1]));
    const double assembly = realTime() - start;
    if (count > 4) save(problem, arguments[4]);

    SolveReport best{.seconds = Infinity, .solution = {}, .multipliers = {}};
    for (int round = std::stoi(arguments[3]); round > 0; --round) {
        SolveReport report = solveElasticContact(
            problem,
            {.tolerance = 1e-6, .timeLimit = Unbounded, .threads = std::stoi(arguments[2])});
        if (report.seconds < best.seconds) best = std::move(report);
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf(
        "unknowns %d rows %d assembly %.3f total %.4f iterations %d residual %.2e force %.10g "
        "gigabytes %.2f\n",
        problem.size(), problem.constraints(), assembly, best.seconds, best.iterations, best.error,
        best.multipliers.sum(), 1024e-9 * double(usage.ru_maxrss));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
