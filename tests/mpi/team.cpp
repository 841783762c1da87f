// Under mpirun, a team must get what one process gets, go on from a journal, and fail together.
#include "Carom.h"
#include "Simmath/ensembles/EnsembleOverMpi.h"
#include "tests/support/ScratchFolder.h"

#include <atomic>
#include <iostream>

using namespace carom;

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the test.
int main() {
    constexpr int Count = 300;
    const test::ScratchFolder folder;
    const FirstOrderSystem system(
        Vector(1, 0.0), [](Real t, const Vector& x, Vector& rate) { rate[0] = sin(t * x[0]); });
    const State& initial = system.realizeTopology();
    std::atomic<int> calls = 0;
    const auto run = [&](int index) {
        ++calls;
        State state = initial;
        state.updZ()[0] = index % 50 == 7 ? NaN : 0.01 * index;
        return std::vector{simulate(system, state, 1, {.showsProgress = false}).getZ()[0]};
    };
    int failures = 0;
    const auto expect = [&](bool holds, const char* claim) {
        if (!holds) std::cerr << "Not so: " << claim << '\n';
        failures += holds ? 0 : 1;
    };

    const std::vector<RunOutcome> alone = runEnsemble(Count, run);
    const EnsembleOptions options;
    const auto print = [&](const std::vector<RunOutcome>& printed) {
        expect(std::equal(printed.begin(), printed.end(), alone.begin()),
               "the manual's code works");
    };
#include "ensembles_2.inc"
    calls = 0;
    const std::string journal = folder / "journal";
    const auto stopped = runEnsemble(
        Count, run, {.journal = journal, .progress = [](int) { return false; }}, mpi.team());
    expect(stopped.back().status == RunOutcome::Status::NotRun, "the study stops");
    expect(runEnsemble(Count, run, {.threads = 2, .journal = journal}, mpi.team()) == alone,
           "the outcomes are the same");
    expect(mpi.team().size == 2 && calls == Count / 2,
           "each of two processes makes half of the runs");
    try {
        runEnsemble(Count, run, {.journal = journal, .study = "another"}, mpi.team());
        expect(false, "every process is refused the journal");
    } catch (const Exception::Base& error) {
        expect(std::string(error.what()).find("another") != std::string::npos,
               "the error names the study");
    }
    return failures;
}
