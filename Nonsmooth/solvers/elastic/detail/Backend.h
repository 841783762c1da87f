// Where the kernels run, and where their vectors live. This header is C++17 too.
#pragma once

#include "Nonsmooth/solvers/elastic/detail/Kernels.h"

#include <memory>

namespace carom::detail {

class WorkerPool;

/// Only kernels, and the Backend, may read through it.
template <class T> using DeviceArray = std::shared_ptr<T[]>; // NOLINT(modernize-avoid-c-arrays)

class Backend {
public:
    virtual ~Backend() = default;

    virtual void run(int count, const kernels::Kernel& kernel) = 0;
    /// The same, with the sum. Its order depends on the count alone.
    virtual double sum(int count, const kernels::Kernel& kernel) = 0;
    /// To the device or from it.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

    template <class T> DeviceArray<T> zeros(std::size_t count) {
        const std::shared_ptr<void> memory = allocate(count * sizeof(T));
        return {memory, static_cast<T*>(memory.get())};
    }
    /// The host's array, which must outlive it unchanged. The CPU makes no copy.
    template <class T> DeviceArray<const T> mirror(const T* data, std::size_t count) {
        if (sharesMemory()) return {std::shared_ptr<void>(), data};
        const DeviceArray<T> copied = zeros<T>(count);
        copy(copied.get(), data, count * sizeof(T));
        return copied;
    }

private:
    /// It is zeroed.
    virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
    virtual bool sharesMemory() const = 0;
};

/// For a large array of the host's, before its first use. Small pages would take a fifth of a
/// set-up.
void askForHugePages(void* memory, std::size_t bytes);

std::unique_ptr<Backend> makeCpuBackend(WorkerPool& pool);
/// Null if there is no GPU, or the build has no CUDA.
std::unique_ptr<Backend> makeCudaBackend();

} // namespace carom::detail
