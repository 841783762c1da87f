#include "SimTKcommon/utilities/detail/WorkerPool.h"

#include <chrono>
#include <utility>

namespace carom::detail {

namespace {

/// Waking a thread takes longer than a round, and often puts it on the core that woke it. So one
/// that waits stays awake for as long as the work between rounds may take.
template <class IsDone> bool spinUntil(IsDone isDone) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(10);
    do {
        for (int spins = 0; spins < 200; ++spins) {
            if (isDone()) return true;
#ifdef __x86_64__
            __builtin_ia32_pause();
#endif
        }
        std::this_thread::yield();
    } while (Clock::now() < deadline);
    return false;
}

} // namespace

WorkerPool::WorkerPool(int size) : shares_(size) {
    try {
        for (int worker = 1; worker < size; ++worker)
            threads_.emplace_back(&WorkerPool::serve, this, worker);
    } catch (...) {
        stop();
        throw;
    }
}

WorkerPool::~WorkerPool() { stop(); }

void WorkerPool::stop() {
    isStopping_ = true;
    ++round_;
    round_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::run(int count, const void* task, Call call) {
    task_ = task;
    call_ = call;
    for (long long worker = 0; Share & share : shares_) {
        share.next.store(static_cast<int>(count * worker / size()), std::memory_order_relaxed);
        share.end = static_cast<int>(count * ++worker / size());
    }
    isOpen_ = true;
    ++round_;
    round_.notify_all();
    work(0);
    isOpen_ = false;
    while (!spinUntil([this] { return busyCount_ == 0; }))
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void WorkerPool::serve(int worker) {
    for (unsigned seen = 0;;) {
        if (!spinUntil([&] { return round_ != seen; })) round_.wait(seen);
        seen = round_;
        if (isStopping_) return;
        // Either this sees the round closed, or run() sees this busy.
        ++busyCount_;
        if (isOpen_) work(worker);
        --busyCount_;
    }
}

void WorkerPool::work(int worker) {
    for (int k = 0; k < size(); ++k) {
        Share& share = shares_[(worker + k) % size()];
        for (int index = share.next++; index < share.end; index = share.next++) {
            try {
                call_(task_, index, worker);
            } catch (...) {
                const std::scoped_lock lock(errorMutex_);
                if (error_ && errorIndex_ < index) continue;
                error_ = std::current_exception();
                errorIndex_ = index;
            }
        }
    }
}

} // namespace carom::detail
