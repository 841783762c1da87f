// The carom program: its commands and their options.
#include "SolverCommands.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace {

using namespace carom::cli;

constexpr const char* exitStatuses =
    "The exit status is 0 for solved, 1 for unsolved and 2 for bad input.";

void addSolveOptions(CLI::App& command, SolveRequest& request, const std::string& solvers) {
    command.add_option("--solver", request.solver, "One of those below")->capture_default_str();
    command.add_option("--tolerance", request.tolerance, "The largest relative error")
        ->capture_default_str();
    command.add_option("--time-limit", request.timeLimit, "In seconds, for each solve")
        ->capture_default_str();
    command
        .add_option("--threads", request.threads, "The most threads; results do not depend on it")
        ->capture_default_str();
    command
        .add_option("--repeat", request.repeat,
                    "Solve this many times from zero, and report the least time")
        ->capture_default_str();
    command.add_option("--output", request.output,
                       "Write the best iterate here, one number a line");
    command.add_flag("--json", request.json, "Print the report as JSON");
    command.footer("Solvers:\n" + solvers + "\n" + exitStatuses);
}

ExitStatus run(int argc, char** argv) {
    CLI::App program("Carom solves contact and complementarity problems.", "carom");
    program.set_version_flag("--version", "carom " CAROM_VERSION);
    program.require_subcommand(0, 1);
    program.footer(exitStatuses);

    SolveRequest request;
    std::string file, qFile;
    int free = 0;
    CLI::App* friction = program.add_subcommand("friction", "Solve a frictional-contact problem");
    friction->add_option("FILE", file, "An FCLIB file, in local or global form")->required();
    addSolveOptions(*friction, request, listFrictionSolvers());

    CLI::App* lcp = program.add_subcommand("lcp", "Solve 0 <= z, 0 <= M z + q, z'(M z + q) = 0");
    lcp->add_option("M", file, "A square matrix in a Matrix Market file")->required();
    lcp->add_option("q", qFile, "A vector in a Matrix Market file")->required();
    lcp->add_option("--free", free, "The first rows, this many, are equations whose z is free");
    addSolveOptions(*lcp, request, listLcpSolvers());

    ElasticRequest elastic;
    CLI::App* qp = program.add_subcommand("qp", "Minimize u'K u / 2 - f'u, subject to C u >= g");
    qp->add_option("FOLDER", file, "It holds K.mtx, f.mtx, C.mtx, g.mtx and perhaps nodes.mtx")
        ->required();
    qp->add_option("--multipliers", request.multipliers, "Write the contact forces here");
    qp->add_flag("!--jacobi", elastic.usesMultigrid, "Precondition by block Jacobi, not multigrid");
    qp->add_flag("--cuda", elastic.usesCuda, "Iterate on the GPU");
    addSolveOptions(*qp, request, listElasticSolvers());

    const CLI::App* solvers = program.add_subcommand("solvers", "List the solvers");

    try {
        program.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? ExitStatus::Success : ExitStatus::BadInput;
    }
    if (friction->parsed()) return solveFrictionFile(file, request);
    if (lcp->parsed()) return solveLcpFiles(file, qFile, free, request);
    if (qp->parsed()) return solveElasticFolder(file, elastic, request);
    if (solvers->parsed()) {
        std::cout << "carom friction --solver NAME\n"
                  << listFrictionSolvers() << "\ncarom lcp --solver NAME\n"
                  << listLcpSolvers() << "\ncarom qp --solver NAME\n"
                  << listElasticSolvers();
        return ExitStatus::Success;
    }
    std::cerr << program.help();
    return ExitStatus::BadInput;
}

} // namespace

int main(int argc, char** argv) {
    try {
        const ExitStatus status = run(argc, argv);
        if (std::cout.flush()) return static_cast<int>(status);
        std::cerr << "carom: Cannot write to standard output. Send it to another place.\n";
    } catch (const std::bad_alloc&) {
        std::cerr << "carom: The problem does not fit in memory. Split it, or choose a solver that "
                     "sweeps.\n";
    } catch (const std::exception& error) {
        std::cerr << "carom: " << error.what() << '\n';
    }
    return static_cast<int>(ExitStatus::BadInput);
}
