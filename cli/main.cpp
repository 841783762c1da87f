// The carom program: its commands and their options.
#include "RobotCommands.h"
#include "SolverCommands.h"

#include <CLI/CLI.hpp>

#include <csignal>
#include <iostream>

namespace {

using namespace carom::cli;

constexpr const char* exitStatuses = "The exit status is 0 for success, 1 for an unsolved problem "
                                     "or a failed run, and 2 for bad input.";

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

CLI::App* addRobotCommand(CLI::App& program, const char* name, const char* purpose,
                          ModelRequest& model) {
    CLI::App* command = program.add_subcommand(name, purpose);
    command->add_option("MODEL", model.file, "A URDF file")->required();
    command
        ->add_option("--package-path", model.packageFolders,
                     "A folder in which to look for package://")
        ->allow_extra_args(false);
    return command;
}

void addRunOptions(CLI::App& run, RunRequest& request) {
    run.option_defaults()->always_capture_default();
    CLI::Option* deck =
        run.add_option("--deck", request.deck,
                       "An XML deck, which gives the analyses, their times and the integrator");
    run.add_option("--duration", request.duration, "In seconds. A deck overrides it");
    run.add_option("--interval", request.interval, "Between the rows of the CSV")
        ->default_str("0.01")
        ->excludes(deck);
    run.add_option("--csv", request.csv,
                   "Write the positions and speeds here. - is standard output");
    run.add_option("--replay", request.replay, "Write a web page that plays the run");
    run.add_option("--checkpoint", request.checkpoint, "Save the run here, and go on from there")
        ->excludes(deck);
    for (const auto& [name, settings, meaning] :
         {std::tuple("--q", &request.positions, "An initial position"),
          {"--u", &request.speeds, "An initial speed"},
          {"--tau", &request.efforts, "A constant torque or force"}})
        run.add_option(name, *settings, meaning)
            ->type_name("JOINT=NUMBER")
            ->allow_extra_args(false)
            ->default_str("");
    run.add_option("--gravity", request.gravity, "Its x, y and z");
    run.add_option("--base-position", request.basePosition, "The x, y and z of the root link");
    run.add_option("--base-rpy", request.baseAngles, "Its roll, pitch and yaw");
    CLI::Option* ground =
        run.add_flag("--ground", request.hasGround, "Add the plane z = 0, with rigid contact");
    run.add_option("--friction", request.groundFriction, "Coulomb's coefficient on the ground")
        ->needs(ground);
    run.add_option("--step", request.step, "The size of the steps, if there is ground")
        ->needs(ground);
    run.add_option("--accuracy", request.accuracy, "Of the integrator otherwise")
        ->excludes(deck, ground);
}

ExitStatus run(int argc, char** argv) {
    CLI::App program("Carom runs robots, and solves contact and complementarity problems.",
                     "carom");
    program.set_version_flag("--version", "carom " CAROM_VERSION);
    program.require_subcommand(0, 1);
    program.footer(exitStatuses);

    ModelRequest model;
    RunRequest runRequest;
    std::string caseFile;
    CLI::App* simulation = addRobotCommand(program, "run", "Simulate a robot", model);
    CLI::App* info = addRobotCommand(program, "info",
                                     "Show a robot's tree, masses and degrees of freedom", model);
    CLI::App* dynamics =
        addRobotCommand(program, "dynamics", "Find a robot's accelerations in one state", model);
    dynamics->add_option("--state", caseFile, "A JSON file with q, u and tau by joint name")
        ->required();
    for (CLI::App* command : {simulation, info})
        command->add_flag("--floating-base", model.hasFloatingBase,
                          "Let the root link move freely");
    for (CLI::App* command : {info, dynamics})
        command->add_flag("--json", model.json, "Print JSON");
    addRunOptions(*simulation, runRequest);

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
    runRequest.isDurationGiven = simulation->count("--duration") > 0;
    if (simulation->parsed()) return runRobot(model, runRequest);
    if (info->parsed()) return describeRobot(model);
    if (dynamics->parsed()) return calcRobotDynamics(model, caseFile);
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
    std::signal(SIGXFSZ, SIG_IGN); // A limit on file sizes is then an error like a full disk.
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
