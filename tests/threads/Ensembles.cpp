#include "tests/support/Expectations.h"
#include "tests/support/ScratchFolder.h"

#include <atomic>

namespace carom::test {

namespace {

using RunStatus = RunOutcome::Status;

/// x' = -x from the index, for one second. Run 5 starts from a NaN.
class Ensemble : public testing::Test {
protected:
    std::vector<RunOutcome> run(int count, const EnsembleOptions& options) {
        calls = 0;
        return runEnsemble(
            count,
            [this](int index) {
                ++calls;
                State state = initial;
                state.updZ()[0] = index == 5 ? NaN : index;
                return std::vector{simulate(system, state, 1, {.showsProgress = false}).getZ()[0]};
            },
            options);
    }

    const FirstOrderSystem system{Vector(1, 0.0),
                                  [](Real, const Vector& x, Vector& rate) { rate = -x; }};
    const State initial = system.realizeTopology();
    const ScratchFolder folder;
    std::atomic<int> calls = 0;
};

} // namespace

TEST_F(Ensemble, AFailedRunCostsNoOtherWhateverTheThreads) {
    const std::vector<RunOutcome> alone = run(12, {});
    for (int index = 0; index < 12; ++index) {
        ASSERT_EQ(alone[index].status, index == 5 ? RunStatus::Failed : RunStatus::Succeeded);
        EXPECT_TRUE(index == 5 ? mentions(alone[5].error, {"NaN"})
                               : isClose(alone[index].values[0], index * exp(-1), 1e-5));
    }
    EXPECT_EQ(run(12, {.threads = 3}), alone);
}

TEST_F(Ensemble, AStoppedStudyGoesOnAndMayGrow) {
    const std::vector<RunOutcome> whole = run(12, {});
    const std::string journal = folder / "journal";
    EXPECT_EQ(
        run(10, {.journal = journal, .progress = [](int done) { return done < 7; }})[7].status,
        RunStatus::NotRun);
    const std::string bytes = folder.read("journal");
    folder.write("journal", bytes.substr(0, bytes.size() - 3)); // As a crash leaves it.
    EXPECT_EQ(run(12, {.threads = 2, .journal = journal}), whole);
    EXPECT_EQ(calls, 6);
    EXPECT_EQ(run(12, {.journal = journal}), whole);
    EXPECT_EQ(calls, 0);
}

TEST_F(Ensemble, LeavesOtherFilesAlone) {
    run(2, {.journal = folder / "journal", .study = "seed 1"});
    EXPECT_ERROR(run(2, {.journal = folder / "journal", .study = "seed 2"}), "\"seed 1\"",
                 "\"seed 2\"");
    EXPECT_ERROR(run(2, {.journal = folder.write("thesis", "Chapter 1")}), "thesis", "no journal");
    EXPECT_EQ(folder.read("thesis"), "Chapter 1");
    EXPECT_ERROR(run(2, {.journal = folder / "no/such"}), "no/such");
    EXPECT_ERROR(run(2, {.threads = 0}), "0 threads");
}

} // namespace carom::test
