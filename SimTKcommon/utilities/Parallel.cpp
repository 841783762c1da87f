#include "SimTKcommon/utilities/Parallel.h"

#include "SimTKcommon/errors/Checks.h"
#include "SimTKcommon/errors/detail/Fail.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace SimTK::inline carom_abi {

namespace {

thread_local bool isExecutorThread = false;

int requireOneOrMore(const char* what, int count) {
    if (count < 1) carom::detail::failArgument("{} is {}. Give 1 or more.", what, count);
    return count;
}

/// Threads that work in rounds, each of which starts when the last has ended for all.
class Team {
public:
    using Work = std::function<void(int member, int round)>;

    Team(int size, int rounds, carom::detail::ThreadTask& task, const Work& work)
        : size_(size), rounds_(rounds), task_(task), work_(work) {}

    void run() {
        std::vector<std::jthread> threads;
        attempt([&] {
            for (int member = 1; member < size_; ++member)
                threads.emplace_back([this, member] { serve(member); });
        });
        serve(0);
        threads.clear();
        if (error_) std::rethrow_exception(error_);
    }

private:
    void serve(int member) {
        const bool wasWorker = std::exchange(isExecutorThread, true);
        attempt([&] {
            task_.initialize();
            for (int round = 0; round < rounds_ && waitForRound(round); ++round)
                work_(member, round);
            const std::lock_guard lock(mutex_);
            task_.finish();
        });
        isExecutorThread = wasWorker;
    }
    /// False once anyone has failed.
    bool waitForRound(int round) {
        std::unique_lock lock(mutex_);
        if (round > 0) ++arrivals_;
        changed_.notify_all();
        changed_.wait(lock, [&] { return error_ || arrivals_ >= round * size_; });
        return !error_;
    }
    void attempt(const std::function<void()>& action) {
        try {
            action();
        } catch (...) {
            const std::lock_guard lock(mutex_);
            if (!error_) error_ = std::current_exception();
            changed_.notify_all();
        }
    }

    int size_, rounds_, arrivals_ = 0;
    carom::detail::ThreadTask& task_;
    const Work& work_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::exception_ptr error_;
};

} // namespace

ParallelExecutor::ParallelExecutor(int maxThreads)
    : maxThreads_(requireOneOrMore("An executor's number of threads", maxThreads)) {}

int ParallelExecutor::getNumProcessors() {
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}
bool ParallelExecutor::isWorkerThread() { return isExecutorThread; }

void ParallelExecutor::execute(Task& task, int times) const {
    const int size = std::clamp(times, 1, maxThreads_);
    Team(size, 1, task, [&](int member, int) {
        for (long long i = member; i < times; i += size) task.execute(static_cast<int>(i));
    }).run();
}

Parallel2DExecutor::Parallel2DExecutor(int gridSize, int threads)
    : gridSize_(gridSize), executor_(threads) {
    if (gridSize < 0) carom::detail::failNegativeSize("Parallel2DExecutor", gridSize);
}

// The indices fall into an odd number of bins. In round r, bins a and b meet if a + b = 2 r, modulo
// that number: each meets exactly one, and bin r meets itself.
void Parallel2DExecutor::execute(Task& task, RangeType range) const {
    const int size = std::clamp(gridSize_ / 2, 1, executor_.getMaxThreads()), bins = 2 * size - 1;
    const auto startOf = [&](long long bin) { return static_cast<int>(bin * gridSize_ / bins); };
    const auto meet = [&](int a, int b) {
        for (int i = startOf(a); i < startOf(a + 1); ++i)
            for (int j = startOf(b); j < startOf(b + 1); ++j)
                if (range == FullMatrix || i > j || (i == j && range == HalfPlusDiagonal))
                    task.execute(i, j);
    };
    Team(size, bins, task, [&](int member, int round) {
        const int a = (round + member) % bins, b = (round + bins - member) % bins;
        meet(a, b);
        if (a != b) meet(b, a);
    }).run();
}

class ParallelWorkQueue::Queue {
public:
    Queue(int capacity, int threads) : capacity_(capacity) {
        for (int i = 0; i < threads; ++i)
            threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    }

    void add(std::unique_ptr<Task> task) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return std::ssize(waiting_) < capacity_; });
        waiting_.push_back(std::move(task));
        changed_.notify_all();
    }
    void flush() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return waiting_.empty() && running_ == 0; });
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    }

private:
    void serve(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
            std::unique_ptr<Task> task = std::move(waiting_.front());
            waiting_.pop_front();
            ++running_;
            changed_.notify_all();
            lock.unlock();
            std::exception_ptr error;
            try {
                task->execute();
            } catch (...) {
                error = std::current_exception();
            }
            task.reset();
            lock.lock();
            if (!error_) error_ = std::move(error);
            --running_;
            changed_.notify_all();
        }
    }

    int capacity_, running_ = 0;
    std::deque<std::unique_ptr<Task>> waiting_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::exception_ptr error_;
    std::vector<std::jthread> threads_; // Last, so that they end before the rest goes.
};

ParallelWorkQueue::ParallelWorkQueue(int queueSize, int threads)
    : queue_(
          std::make_unique<Queue>(requireOneOrMore("A work queue's size", queueSize),
                                  requireOneOrMore("A work queue's number of threads", threads))) {}
ParallelWorkQueue::~ParallelWorkQueue() = default;

void ParallelWorkQueue::addTask(Task* task) {
    if (!task) carom::detail::failEmptyHandle("ParallelWorkQueue::Task");
    queue_->add(std::unique_ptr<Task>(task));
}
void ParallelWorkQueue::flush() { queue_->flush(); }

} // namespace SimTK::inline carom_abi
