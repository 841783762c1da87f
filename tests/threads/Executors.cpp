#include "tests/support/Expectations.h"

#include <atomic>

namespace carom::test {

TEST(Parallel, ExecutesEachPairOnceAndNeverTwoThatShareAnIndex) {
    struct Pairs final : Parallel2DExecutor::Task {
        void execute(int i, int j) override {
            EXPECT_FALSE(isBusy[i].exchange(true) || (i != j && isBusy[j].exchange(true)));
            ++counts(i, j);
            isBusy[i] = isBusy[j] = false;
        }
        void finish() override { ++finished; }
        std::array<std::atomic<bool>, 23> isBusy{};
        Matrix counts{23, 23};
        int finished = 0;
    };
    for (int threads = 1; threads <= 4; ++threads)
        for (const auto range : {Parallel2DExecutor::FullMatrix, Parallel2DExecutor::HalfMatrix,
                                 Parallel2DExecutor::HalfPlusDiagonal}) {
            Pairs task;
            Parallel2DExecutor(23, threads).execute(task, range);
            EXPECT_EQ(task.finished, threads);
            for (int i = 0; i < 23; ++i)
                for (int j = 0; j < 23; ++j)
                    EXPECT_EQ(task.counts(i, j),
                              range == Parallel2DExecutor::FullMatrix || i > j ||
                                  (i == j && range == Parallel2DExecutor::HalfPlusDiagonal));
        }
}

TEST(Parallel, AnExceptionComesOutOfTheCallThatWaits) {
    struct Failing final : Parallel2DExecutor::Task {
        void execute(int i, int j) override {
            if (i == 7 && j == 2) throw std::domain_error("pair");
        }
    } failing;
    EXPECT_THROW(Parallel2DExecutor(10, 3).execute(failing, Parallel2DExecutor::HalfMatrix),
                 std::domain_error);

    struct Adding final : ParallelWorkQueue::Task {
        Adding(std::atomic<int>& givenSum, int givenTerm) : sum(givenSum), term(givenTerm) {}
        void execute() override { sum += term == 50 ? throw std::domain_error("term") : term; }
        std::atomic<int>& sum;
        int term;
    };
    std::atomic<int> sum = 0;
    {
        ParallelWorkQueue queue(3, 2);
        for (int i = 1; i <= 100; ++i) queue.addTask(new Adding(sum, i));
        EXPECT_THROW(queue.flush(), std::domain_error);
        EXPECT_EQ(sum, 5000);
        for (int i = 0; i < 3; ++i) queue.addTask(new Adding(sum, 1));
    }
    EXPECT_EQ(sum, 5003);
}

} // namespace carom::test
