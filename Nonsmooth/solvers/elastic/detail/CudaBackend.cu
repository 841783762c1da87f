#include "Nonsmooth/solvers/elastic/detail/Backend.h"

#include <cuda_runtime.h>

#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace carom::detail {

namespace {

constexpr int ThreadsInBlock = 128;

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError(); // So that the next solve starts clean.
    throw std::runtime_error(std::string("The GPU failed: ") + cudaGetErrorString(status) +
                             ". Solve on the CPU instead.");
}

/// With `parts`, each block leaves its sum there.
template <class Kernel> __global__ void runItems(int count, Kernel kernel, double* parts) {
    __shared__ double terms[ThreadsInBlock];
    const int item = blockIdx.x * ThreadsInBlock + threadIdx.x;
    const double term = item < count ? kernel(item) : 0;
    if (!parts) return;
    terms[threadIdx.x] = term;
    for (int half = ThreadsInBlock / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) terms[threadIdx.x] += terms[threadIdx.x + half];
    }
    if (threadIdx.x == 0) parts[blockIdx.x] = terms[0];
}

class CudaBackend final : public Backend {
public:
    void run(int count, const kernels::Kernel& kernel) override { launch(count, kernel, nullptr); }

    double sum(int count, const kernels::Kernel& kernel) override {
        const std::size_t blocks = countBlocks(count);
        if (blocks > hostParts_.size()) {
            parts_ = zeros<double>(blocks);
            hostParts_.resize(blocks);
        }
        launch(count, kernel, parts_.get());
        copy(hostParts_.data(), parts_.get(), blocks * sizeof(double));
        return std::accumulate(hostParts_.data(), hostParts_.data() + blocks, 0.0);
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
        if (bytes > 0) check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    }

private:
    static int countBlocks(int count) { return (count + ThreadsInBlock - 1) / ThreadsInBlock; }

    static void launch(int count, const kernels::Kernel& kernel, double* parts) {
        if (count == 0) return;
        std::visit(
            [&](const auto& given) {
                runItems<<<countBlocks(count), ThreadsInBlock>>>(count, given, parts);
            },
            kernel);
        check(cudaGetLastError());
    }

    std::shared_ptr<void> allocate(std::size_t bytes) override {
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes + 1));
        std::shared_ptr<void> owned(memory, [](void* own) { cudaFree(own); });
        check(cudaMemset(memory, 0, bytes));
        return owned;
    }
    bool sharesMemory() const override { return false; }

    DeviceArray<double> parts_;
    std::vector<double> hostParts_;
};

} // namespace

std::unique_ptr<Backend> makeCudaBackend() {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) return nullptr;
    return std::make_unique<CudaBackend>();
}

} // namespace carom::detail
