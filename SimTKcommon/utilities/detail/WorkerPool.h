// Threads for work that comes in many short rounds, such as the sweeps of a solver.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace carom::detail {

/// The caller is worker 0. Each worker starts on its own share of the tasks, so that it meets the
/// same data in every round, and then helps the others. No round waits for a worker that is late.
class WorkerPool {
public:
    explicit WorkerPool(int size);
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;
    ~WorkerPool();

    int size() const { return static_cast<int>(shares_.size()); }

    /// Calls task(index, worker) for each index below the count. If some throw, the error of the
    /// lowest index comes out.
    template <class Task> void forEach(int count, const Task& task) {
        if (count <= 1 || threads_.empty()) {
            for (int i = 0; i < count; ++i) task(i, 0);
            return;
        }
        run(count, &task, [](const void* own, int index, int worker) {
            (*static_cast<const Task*>(own))(index, worker);
        });
    }

    /// How many light items, such as contacts, make one task.
    static constexpr int Grain = 512;
    static int countRanges(int count) { return (count + Grain - 1) / Grain; }
    /// Calls task(begin, end) for ranges that cover the count.
    template <class Task> void forRanges(int count, const Task& task) {
        forEach(countRanges(count),
                [&](int range, int) { task(range * Grain, std::min((range + 1) * Grain, count)); });
    }

private:
    using Call = void (*)(const void* task, int index, int worker);
    struct alignas(64) Share {
        std::atomic<int> next = 0;
        int end = 0;
    };

    void run(int count, const void* task, Call call);
    void serve(int worker);
    void work(int worker);
    void stop();

    std::vector<Share> shares_;
    const void* task_ = nullptr;
    Call call_ = nullptr;
    std::atomic<unsigned> round_ = 0;
    std::atomic<bool> isOpen_ = false, isStopping_ = false;
    std::atomic<int> busyCount_ = 0;
    std::mutex errorMutex_;
    std::exception_ptr error_;
    int errorIndex_ = 0;
    std::vector<std::thread> threads_;
};

} // namespace carom::detail
