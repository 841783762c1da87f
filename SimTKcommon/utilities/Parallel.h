// Simbody's three ways to spread work over threads. An exception in a task comes out of the call
// that waits for it.
#pragma once

#include "SimTKcommon/Namespaces.h"
#include "SimTKcommon/utilities/detail/Owned.h"

namespace carom::detail {

class ThreadTask {
public:
    virtual ~ThreadTask() = default;
    /// Called once on each thread, before its work.
    virtual void initialize() {}
    /// Called once on each thread after its work, by one thread at a time.
    virtual void finish() {}
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

class ParallelExecutor {
public:
    class Task : public carom::detail::ThreadTask {
    public:
        virtual void execute(int index) = 0;
    };

    explicit ParallelExecutor(int maxThreads = getNumProcessors());
    ParallelExecutor* clone() const { return new ParallelExecutor(*this); }

    /// Executes each index below `times`, and returns when all are done.
    void execute(Task& task, int times) const;
    int getMaxThreads() const { return maxThreads_; }
    static int getNumProcessors();
    static bool isWorkerThread();

private:
    int maxThreads_;
};

/// Executes pairs of indices. Two pairs that have an index in common never run at once.
class Parallel2DExecutor {
public:
    class Task : public carom::detail::ThreadTask {
    public:
        virtual void execute(int i, int j) = 0;
    };
    /// Every (i, j); those with i > j; or those with i >= j.
    enum RangeType { FullMatrix, HalfMatrix, HalfPlusDiagonal };

    explicit Parallel2DExecutor(int gridSize, int threads = ParallelExecutor::getNumProcessors());
    Parallel2DExecutor(int gridSize, const ParallelExecutor& executor)
        : Parallel2DExecutor(gridSize, executor.getMaxThreads()) {}

    void execute(Task& task, RangeType range) const;
    ParallelExecutor& getExecutor() { return executor_; }

private:
    int gridSize_;
    ParallelExecutor executor_;
};

class ParallelWorkQueue {
public:
    class Task {
    public:
        virtual ~Task() = default;
        virtual void execute() = 0;
    };

    explicit ParallelWorkQueue(int queueSize, int threads = ParallelExecutor::getNumProcessors());
    /// Finishes the tasks. Call flush() first, or their exceptions are lost.
    ~ParallelWorkQueue();

    /// Adopts the task. Waits while the queue is full.
    void addTask(Task* task);
    /// Waits until every task is done.
    void flush();

private:
    class Queue;
    carom::detail::Owned<Queue> queue_;
};

} // namespace SimTK::inline carom_abi
