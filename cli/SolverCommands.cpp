#include "SolverCommands.h"

#include "CaromSolvers.h"
#include "SimTKcommon/utilities/ProgressBar.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace carom::cli {
namespace {

namespace fs = std::filesystem;

/// Finds what would waste a long solve, or destroy its input.
void checkRequest(const SolveRequest& request, std::vector<fs::path> inputs) {
    if (request.repeat < 1)
        throw std::invalid_argument(fmt::format("--repeat is {}. Give 1 or more.", request.repeat));
    checkOutput("--output", request.output, inputs);
    inputs.emplace_back(request.output);
    checkOutput("--multipliers", request.multipliers, inputs);
}

void print(const SolveReport& report, const SolveRequest& request) {
    if (request.json) {
        const nlohmann::ordered_json json = {
            {"converged", report.converged()},   {"error", report.error},
            {"iterations", report.iterations},   {"seconds", report.seconds},
            {"status", toString(report.status)}, {"solver", request.solver}};
        std::cout << json << '\n';
        return;
    }
    std::cout << fmt::format(
        "{}: error {:.3g} after {} iteration{}, in {:.3g} s\n",
        report.converged() ? "Solved" : fmt::format("Unsolved ({})", toString(report.status)),
        report.error, report.iterations, report.iterations == 1 ? "" : "s", report.seconds);
}

/// A solve ends at its tolerance or at its time limit, and the bar follows whichever is nearer. The
/// error is taken to fall by equal factors in equal times.
class SolveBar {
public:
    explicit SolveBar(const SolveRequest& request) : request_(request) {}

    void show(const SolveProgress& progress) {
        if (!std::isfinite(firstError_)) firstError_ = progress.error;
        if (!bar_.isDue()) return;
        const Real ofError =
            std::log(firstError_ / progress.error) / std::log(firstError_ / request_.tolerance);
        bar_.draw(
            std::fmax(ofError, progress.seconds / request_.timeLimit),
            fmt::format("Iteration {}, least error {:.2e}", progress.iterations, progress.error));
    }

private:
    const SolveRequest& request_;
    ProgressBar bar_;
    Real firstError_ = Unbounded;
};

ExitStatus solveAndReport(const SolveRequest& request,
                          const std::function<SolveReport(const SolveOptions&)>& solve) {
    catchInterrupt();
    SolveReport best;
    for (int run = 0; run == 0 || (run < request.repeat && !isInterrupted()); ++run) {
        SolveBar bar(request);
        SolveReport report = solve({.tolerance = request.tolerance,
                                    .maxIterations = std::numeric_limits<int>::max(),
                                    .timeLimit = request.timeLimit,
                                    .threads = request.threads,
                                    .progress = [&bar](const SolveProgress& progress) {
                                        bar.show(progress);
                                        return !isInterrupted();
                                    }});
        if (run == 0 || (report.converged() ? !best.converged() || report.seconds < best.seconds
                                            : report.error < best.error))
            best = std::move(report);
    }
    print(best, request);
    std::cout.flush();
    if (!request.output.empty()) writeNumbers(request.output, best.solution);
    if (!request.multipliers.empty()) writeNumbers(request.multipliers, best.multipliers);
    return best.converged() ? ExitStatus::Success : ExitStatus::Unsolved;
}

template <class Problem> std::string list(std::span<const NamedSolver<Problem>> solvers) {
    std::string text;
    for (const NamedSolver<Problem>& solver : solvers)
        text += fmt::format("  {:18}{}\n", solver.name, solver.description);
    return text;
}

} // namespace

ExitStatus solveFrictionFile(const std::string& file, const SolveRequest& request) {
    const auto& solver = findFrictionSolver(request.solver);
    checkRequest(request, {file});
    const FclibProblem problem = readFclib(file);
    return solveAndReport(request, [&](const SolveOptions& options) {
        const auto* global = std::get_if<GlobalFrictionProblem>(&problem);
        if (!global) return solver.solve(std::get<FrictionProblem>(problem), options);
        return solver.name == "uzawa" ? solveUzawa(*global, options)
                                      : solveFriction(*global, options, solver.solve);
    });
}

ExitStatus solveLcpFiles(const std::string& mFile, const std::string& qFile, int free,
                         const SolveRequest& request) {
    const auto& solver = findLcpSolver(request.solver);
    checkRequest(request, {mFile, qFile});
    const AnyMatrix M = readMatrixMarket(mFile);
    const LcpProblem problem(M, readMatrixMarketVector(qFile), free);
    return solveAndReport(
        request, [&](const SolveOptions& options) { return solver.solve(problem, options); });
}

ExitStatus solveElasticFolder(const std::string& folder, const ElasticRequest& elastic,
                              const SolveRequest& request) {
    if (request.solver != "default" && request.solver != "mpcg" && request.solver != "prefiltered")
        throw std::invalid_argument(fmt::format(
            "There is no solver \"{}\". Choose from: mpcg, prefiltered.", request.solver));
    const ElasticMethod method{request.solver == "prefiltered" ? ElasticMethod::Form::Prefiltered
                                                               : ElasticMethod::Form::Mpcg,
                               elastic.usesMultigrid ? ElasticMethod::Preconditioner::Multigrid
                                                     : ElasticMethod::Preconditioner::BlockJacobi,
                               elastic.usesCuda ? ElasticMethod::Device::Cuda
                                                : ElasticMethod::Device::Cpu};
    const auto file = [&](const char* name) {
        return fs::path(folder) / fmt::format("{}.mtx", name);
    };
    checkRequest(request, {file("K"), file("f"), file("C"), file("g"), file("nodes")});
    BlockSparseMatrix K = readMatrixMarket(file("K")).blocks(3);
    const ElasticContactProblem problem(
        std::move(K), readMatrixMarketVector(file("f")), readMatrixMarket(file("C")),
        readMatrixMarketVector(file("g")),
        fs::exists(file("nodes")) ? readMatrixMarket(file("nodes")).dense() : DenseMatrix());
    return solveAndReport(request, [&](const SolveOptions& options) {
        return solveElasticContact(problem, options, method);
    });
}

std::string listElasticSolvers() {
    return "  mpcg              Conjugate gradients that filter every iteration; the default\n"
           "  prefiltered       Conjugate gradients on the filtered system\n";
}
std::string listFrictionSolvers() { return list(frictionSolvers()); }
std::string listLcpSolvers() { return list(lcpSolvers()); }

} // namespace carom::cli
