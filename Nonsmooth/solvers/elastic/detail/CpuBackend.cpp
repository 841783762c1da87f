#include "Nonsmooth/solvers/elastic/detail/Backend.h"
#include "SimTKcommon/utilities/detail/Vectorized.h"
#include "SimTKcommon/utilities/detail/WorkerPool.h"

#include <sys/mman.h>

#include <cstdlib>
#include <numeric>

namespace carom::detail {

namespace {

class CpuBackend final : public Backend {
public:
    explicit CpuBackend(WorkerPool& pool) : pool_(&pool) {}

    void run(int count, const kernels::Kernel& kernel) override { sum(count, kernel); }

    double sum(int count, const kernels::Kernel& kernel) override {
        // The rows of a coarse level are few and long.
        const int grain = std::clamp(count / 32, 32, 8192);
        parts_.resize((count + grain - 1) / grain);
        std::visit(
            [&](const auto& given) {
                pool_->forEach(static_cast<int>(parts_.size()), [&](int part, int) {
                    parts_[part] = vectorized([&] {
                        const auto own = given; // So that no store can alias its members.
                        double total = 0;
                        for (int i = part * grain, end = std::min(i + grain, count); i < end; ++i)
                            total += own(i);
                        return total;
                    });
                });
            },
            kernel);
        return std::accumulate(parts_.begin(), parts_.end(), 0.0);
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
        if (bytes > 0) std::memcpy(to, from, bytes);
    }

private:
    std::shared_ptr<void> allocate(std::size_t bytes) override {
        void* const memory = std::calloc(bytes + 1, 1);
        if (!memory) throw std::bad_alloc();
        askForHugePages(memory, bytes);
        return {memory, std::free};
    }
    bool sharesMemory() const override { return true; }

    WorkerPool* pool_;
    std::vector<double> parts_;
};

} // namespace

void askForHugePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t HugePage = 2U << 20U;
    if (std::align(HugePage, HugePage, memory, bytes))
        madvise(memory, bytes / HugePage * HugePage, MADV_HUGEPAGE);
#endif
}

std::unique_ptr<Backend> makeCpuBackend(WorkerPool& pool) {
    return std::make_unique<CpuBackend>(pool);
}

#ifndef CAROM_HAS_CUDA
std::unique_ptr<Backend> makeCudaBackend() { return nullptr; }
#endif

} // namespace carom::detail
