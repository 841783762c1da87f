// The block matrices of a multigrid hierarchy, in single precision, and their products on the host.
#pragma once

#include "Nonsmooth/solvers/elastic/detail/Backend.h"
#include "SimTKcommon/utilities/detail/Vectorized.h"
#include "SimTKcommon/utilities/detail/WorkerPool.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace carom::detail {

/// Compressed rows, whose columns come in any order. A block is stored by columns.
template <int Rows, int Columns> struct FloatBlocks {
    static constexpr std::ptrdiff_t BlockSize = std::ptrdiff_t(Rows) * Columns;

    FloatBlocks() = default;
    FloatBlocks(int rowCount, int columnCount) : width(columnCount), starts(rowCount + 1, 0) {}

    int height() const { return static_cast<int>(starts.size()) - 1; }
    float* block(int k) { return values.get() + k * BlockSize; }
    const float* block(int k) const { return values.get() + k * BlockSize; }
    std::size_t valueCount() const { return starts.back() * BlockSize + kernels::Padding; }

    /// Takes starts[i + 1] for the length of row i. The values are left for the threads to touch
    /// first.
    void allocateRows() {
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        columns.resize(starts.back());
        values = std::make_unique_for_overwrite<float[]>(valueCount());
        askForHugePages(values.get(), valueCount() * sizeof(float));
        std::fill_n(block(starts.back()), kernels::Padding, 0.0F);
    }

    int width = 0;
    std::vector<int> starts = {0};
    std::vector<int> columns;
    std::unique_ptr<float[]> values;
};

/// A matrix with its mirror on the device.
template <int Rows, int Columns> struct SharedBlocks : FloatBlocks<Rows, Columns> {
    void assign(FloatBlocks<Rows, Columns> matrix, Backend& backend) {
        static_cast<FloatBlocks<Rows, Columns>&>(*this) = std::move(matrix);
        starts_ = backend.mirror(this->starts.data(), this->starts.size());
        columns_ = backend.mirror(this->columns.data(), this->columns.size());
        values_ = backend.mirror(this->values.get(), this->valueCount());
    }
    kernels::BlockRows<float, Rows, Columns> onDevice() const {
        return {starts_.get(), columns_.get(), values_.get()};
    }

private:
    DeviceArray<const int> starts_, columns_;
    DeviceArray<const float> values_;
};

/// Calls visit(row, worker) for each row, compiled for the widest vectors.
template <class Visit> void forEachRow(WorkerPool& pool, int rowCount, const Visit& visit) {
    const int grain = std::clamp(rowCount / 32, 16, 2048);
    pool.forEach((rowCount + grain - 1) / grain, [&](int part, int worker) {
        vectorized([&] {
            for (int i = part * grain, end = std::min(i + grain, rowCount); i < end; ++i)
                visit(i, worker);
        });
    });
}

template <int Rows, int Columns>
FloatBlocks<Columns, Rows> transposeBlocks(const FloatBlocks<Rows, Columns>& A, WorkerPool& pool) {
    FloatBlocks<Columns, Rows> result(A.width, A.height());
    for (const int column : A.columns) ++result.starts[column + 1];
    result.allocateRows();
    std::vector<int> next = result.starts, sources(A.columns.size());
    for (int i = 0; i < A.height(); ++i)
        for (int k = A.starts[i]; k < A.starts[i + 1]; ++k) {
            const int slot = next[A.columns[k]]++;
            result.columns[slot] = i;
            sources[slot] = k;
        }
    forEachRow(pool, result.starts.back(), [&](int slot, int) {
        const float* const from = A.block(sources[slot]);
        for (int e = 0; e < Rows * Columns; ++e)
            result.block(slot)[e] = from[e % Columns * Rows + e / Columns];
    });
    return result;
}

/// Gustavson's method: one pass counts each row, and another fills it.
template <int Rows, int Inner, int Columns>
FloatBlocks<Rows, Columns> multiplyBlocks(const FloatBlocks<Rows, Inner>& A,
                                          const FloatBlocks<Inner, Columns>& B, WorkerPool& pool) {
    // Aligned by hand: a vector type's own alignment depends on the instruction set.
    struct alignas(32) Sum {
        std::array<kernels::Lanes<float, Rows>, Columns> columns;
    };
    struct alignas(64) Scratch {
        std::vector<int> marks; // By column: its last row, and then its place in the result.
        std::vector<Sum> sums;
    };
    std::vector<Scratch> scratches(pool.size());
    const auto forEachPair = [&](int i, const auto& visit) {
        for (int a = A.starts[i], endOfA = A.starts[i + 1]; a < endOfA; ++a)
            for (int b = B.starts[A.columns[a]], end = B.starts[A.columns[a] + 1]; b < end; ++b)
                visit(a, b, B.columns[b]);
    };

    FloatBlocks<Rows, Columns> result(A.height(), B.width);
    for (Scratch& scratch : scratches) scratch.marks.assign(B.width, -1);
    forEachRow(pool, A.height(), [&](int i, int worker) {
        int* const marks = scratches[worker].marks.data();
        int count = 0;
        forEachPair(i, [&](int, int, int j) { count += std::exchange(marks[j], i) != i ? 1 : 0; });
        result.starts[i + 1] = count;
    });
    result.allocateRows();

    for (Scratch& scratch : scratches) std::ranges::fill(scratch.marks, -1);
    forEachRow(pool, A.height(), [&](int i, int worker) {
        const int first = result.starts[i], count = result.starts[i + 1] - first;
        if (count == 0) return;
        auto& [marks, sums] = scratches[worker];
        sums.assign(count, {});
        int found = 0;
        forEachPair(i, [&, places = marks.data(), own = sums.data()](int a, int b, int j) {
            if (places[j] < 0) result.columns[first + (places[j] = found++)] = j;
            CAROM_FOR_UNROLLED(c, Columns)
                own[places[j]].columns[c].template addProduct<Inner>(A.block(a),
                                                                     B.block(b) + c * Inner);
        });
        for (int k = 0; k < count; ++k) {
            marks[result.columns[first + k]] = -1;
            CAROM_FOR_UNROLLED(c, Columns)
                std::memcpy(result.block(first + k) + c * Rows, &sums[k].columns[c],
                            Rows * sizeof(float));
        }
    });
    return result;
}

} // namespace carom::detail
