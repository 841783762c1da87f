#include "Nonsmooth/solvers/factorization/detail/SupernodalLu.h"

#include "Nonsmooth/solvers/factorization/detail/PanelKernels.h"

#include <algorithm>
#include <atomic>
#include <thread>

namespace carom::detail {
namespace {

// About a millisecond of work. Less is not worth a thread, or a look at the clock.
constexpr Real longFactorization = 1e7;

} // namespace

struct SupernodalLu::Scratch {
    /// Rows that are adjacent both in an update and in its target.
    struct Run {
        int source, target, length;
    };
    explicit Scratch(const SupernodalPattern& pattern)
        : place(pattern.order.size()), stride(pattern.tallest + 4), product(4 * stride),
          runs(stride) {}

    std::vector<int> place;
    int stride;
    std::vector<Real> product;
    std::vector<Run> runs;
};

SupernodalLu::SupernodalLu(std::span<const int> rowStarts, std::span<const int> columns,
                           int blockSize)
    : rowStarts_(rowStarts), columns_(columns), pattern_(rowStarts, columns, blockSize) {}

void SupernodalLu::locateBlocks() {
    const int block = pattern_.blockSize;
    destinations_.resize(columns_.size());
    swaps_.resize(pattern_.order.size() * block);
    // The rows of the matrix are taken in the order of their pivots, so each supernode meets its
    // own rows in order too.
    std::vector<int> place(pattern_.order.size()), rowsPassed(pattern_.count());
    for (int s = 0; s < pattern_.count(); ++s) {
        const auto& own = pattern_.nodes[s];
        placeRows(s, place);
        for (int i = own.first; i < pattern_.nodes[s + 1].first; ++i)
            for (int k = rowStarts_[pattern_.order[i]]; k < rowStarts_[pattern_.order[i] + 1];
                 ++k) {
                const int j = pattern_.pivotOf[columns_[k]], t = pattern_.nodeOf[j];
                if (t > s) {
                    const int row = place[j] + own.upper() - own.lower();
                    destinations_[k] = {int(own.panel) + place[i] * own.stride() + row,
                                        own.stride(), 1};
                    continue;
                }
                const auto& node = pattern_.nodes[t];
                while (t < s && pattern_.rows[node.firstRow + rowsPassed[t]] != i) ++rowsPassed[t];
                const int row = t < s ? node.lower() + block * rowsPassed[t] : place[i];
                destinations_[k] = {int(node.panel) + block * (j - node.first) * node.stride() +
                                        row,
                                    1, node.stride()};
            }
    }
}

void SupernodalLu::placeRows(int s, std::vector<int>& place) const {
    const auto& node = pattern_.nodes[s];
    const int block = pattern_.blockSize;
    for (int k = 0; k * block < node.width; ++k) place[node.first + k] = k * block;
    for (int k = 0; const int row : pattern_.rowsOf(s)) place[row] = node.lower() + block * k++;
}

void SupernodalLu::loadPanels(const Real* blocks) {
    if (swaps_.empty()) locateBlocks();
    panels_.assign(pattern_.entries() + 4, 0);
    const auto scatter = [&](auto block) {
        for (const Destination& to : destinations_)
            for (int j = 0; j < block; ++j)
                for (int i = 0; i < block; ++i)
                    panels_[to.offset + i * to.rowStep + j * to.columnStep] = *blocks++;
    };
    if (pattern_.blockSize == 1) scatter(std::integral_constant<int, 1>());
    else if (pattern_.blockSize == 3) scatter(std::integral_constant<int, 3>());
    else scatter(pattern_.blockSize);
}

void SupernodalLu::subtractUpdate(int s, const SupernodalPattern::Update& update,
                                  Scratch& scratch) {
    const auto &target = pattern_.nodes[s], &source = pattern_.nodes[update.source];
    const int block = pattern_.blockSize, pivots = update.end - update.begin;
    const auto rows = pattern_.rowsOf(update.source).subspan(update.begin);

    // No run spans the end of the pivots, because U' has only the rows that follow them.
    Scratch::Run *const firstRun = scratch.runs.data(), *endRun = firstRun;
    for (int k = 0; k < std::ssize(rows); ++k) {
        const int place = scratch.place[rows[k]];
        if (k != 0 && k != pivots && endRun[-1].target + endRun[-1].length == place)
            endRun[-1].length += block;
        else *endRun++ = {k * block, place, block};
    }
    const int width = pivots * block, height = static_cast<int>(rows.size()) * block;
    const Scratch::Run* firstBelow = firstRun;
    while (firstBelow != endRun && firstBelow->source < width) ++firstBelow;

    const Real* lower = &panels_[source.panel + source.lower() + update.begin * block];
    const Real* upper = &panels_[source.panel + source.upper() + update.begin * block];
    const auto subtract = [&]<int columns>(int j) {
        Real* targets[columns];
        CAROM_FOR_UNROLLED(c, columns) {
            const int column = scratch.place[rows[(j + c) / block]] + (j + c) % block;
            targets[c] = &panels_[target.panel + std::size_t(column) * target.stride()];
        }
        for (const bool toUpper : {false, true}) {
            const int skipped = toUpper ? width : 0;
            const int shift = toUpper ? target.upper() - target.lower() : 0;
            multiplyRows<columns>((toUpper ? upper : lower) + skipped, height - skipped,
                                  (toUpper ? lower : upper) + j, source.stride(), source.width,
                                  &scratch.product[skipped], scratch.stride);
            for (const Scratch::Run* run = toUpper ? firstBelow : firstRun; run != endRun; ++run) {
                const Real* product = &scratch.product[run->source];
                const int to = run->target + shift, stride = scratch.stride;
                int i = 0;
                for (Quad x, y; i + 4 <= run->length; i += 4) {
                    CAROM_FOR_UNROLLED(c, columns) {
                        load(x, targets[c] + to + i);
                        load(y, product + c * stride + i);
                        store(targets[c] + to + i, x - y);
                    }
                }
                for (; i < run->length; ++i) {
                    CAROM_FOR_UNROLLED(c, columns) targets[c][to + i] -= product[c * stride + i];
                }
            }
        }
    };
    int j = 0;
    for (; width - j >= 4 && width - j != 6; j += 4) subtract.operator()<4>(j);
    for (; width - j >= 3; j += 3) subtract.operator()<3>(j);
    if (width - j == 2) subtract.operator()<2>(j);
    if (width - j == 1) subtract.operator()<1>(j);
}

bool SupernodalLu::factorPanel(int s) {
    const auto& node = pattern_.nodes[s];
    const int stride = node.stride();
    Real *panel = &panels_[node.panel], *upper = panel + node.upper();
    int* swaps = &swaps_[node.first * pattern_.blockSize];
    if (!factorPivotBlock(panel, node.width, stride, swaps)) return false;
    for (int k = 0; k < node.width; ++k)
        if (swaps[k] != k)
            std::swap_ranges(upper + k * stride, upper + k * stride + node.height,
                             upper + swaps[k] * stride);
    divideRows<true>(panel + node.lower(), node.height, panel, node.width, stride);
    divideRows<false>(upper, node.height, panel, node.width, stride);
    return true;
}

bool SupernodalLu::factor(const Real* blocks, int threads,
                          const std::function<bool()>& interrupted) {
    if (!pattern_.fits) return false;
    loadPanels(blocks);
    const bool isLong = pattern_.multiplications > longFactorization;
    threads = isLong ? std::clamp<int>(int(std::thread::hardware_concurrency()), 1, threads) : 1;

    // Threads take the supernodes in order, and wait for each source as they come to its update.
    std::atomic<int> next = 0;
    std::atomic<bool> failed = false;
    std::vector<std::atomic<bool>> done(pattern_.count());
    const auto factorSupernode = [&](int s, Scratch& scratch) {
        placeRows(s, scratch.place);
        for (const SupernodalPattern::Update& update : pattern_.updatesOf(s)) {
            for (; !done[update.source].load(std::memory_order_acquire); std::this_thread::yield())
                if (failed) return false;
            subtractUpdate(s, update, scratch);
        }
        return factorPanel(s);
    };
    const auto work = [&](Scratch& scratch, bool mayInterrupt) {
        for (int s = 0; !failed && (s = next++) < pattern_.count();) {
            if ((mayInterrupt && interrupted()) ||
                !vectorized([&] { return factorSupernode(s, scratch); }))
                failed = true;
            else done[s].store(true, std::memory_order_release);
        }
    };
    Scratch scratch(pattern_);
    std::vector<std::jthread> helpers(threads - 1);
    try {
        for (std::jthread& helper : helpers)
            helper = std::jthread([&work, own = scratch]() mutable { work(own, false); });
        work(scratch, isLong);
    } catch (...) {
        failed = true; // Or the helpers would wait for ever.
        throw;
    }
    helpers.clear();
    return !failed;
}

void SupernodalLu::eliminateFour(int s, bool transposed, Real* x) const {
    const auto& node = pattern_.nodes[s];
    const int stride = node.stride(), width = node.width;
    const Real* panel = &panels_[node.panel];
    Real* pivots = x + 4 * node.first;
    for (int k = 0; k < width && !transposed; ++k)
        if (const int other = swaps_[node.first + k]; other != k)
            std::swap_ranges(pivots + 4 * k, pivots + 4 * k + 4, pivots + 4 * other);
    vectorized([&] {
        Quad own[SupernodalPattern::widest], target;
        for (int k = 0; k < width; ++k) {
            load(target, pivots + 4 * k);
            for (int i = 0; i < k; ++i)
                target -= own[i] * panel[transposed ? k * stride + i : i * stride + k];
            own[k] = transposed ? target * panel[k * stride + k] : target;
            store(pivots + 4 * k, own[k]);
        }
        const Real* below = panel + (transposed ? node.upper() : node.lower());
        for (int i = 0; i < node.height;
             i += 8) { // It reads past the last row, within the padding.
            Quad sums[8] = {};
            for (int k = 0; k < width; ++k) {
                CAROM_FOR_UNROLLED(r, 8) sums[r] += own[k] * below[k * stride + i + r];
            }
            for (int r = 0; r < std::min(8, node.height - i); ++r) {
                Real* row = x + 4 * pattern_.rows[node.firstRow + i + r];
                load(target, row);
                store(row, target - sums[r]);
            }
        }
    });
}

void SupernodalLu::eliminate(int s, Real* x) const {
    const auto& node = pattern_.nodes[s];
    const int block = pattern_.blockSize, stride = node.stride(), width = node.width;
    const Real* panel = &panels_[node.panel];
    Real* own = x + node.first * block;
    for (int k = 0; k < width; ++k) std::swap(own[k], own[swaps_[node.first * block + k]]);
    for (int k = 0; k < width; ++k)
        for (int i = k + 1; i < width; ++i) own[i] -= panel[k * stride + i] * own[k];
    const int* row = pattern_.rowsOf(s).data();
    for (int i = 0, within = 0; i < node.height; i += 4) {
        Quad sum = {}, column;
        for (int k = 0; k < width; ++k) {
            load(column, panel + k * stride + node.lower() + i);
            sum += column * own[k];
        }
        for (int lane = 0; lane < std::min(4, node.height - i); ++lane) {
            x[*row * block + within] -= sum[lane];
            if (++within < block) continue;
            within = 0;
            ++row;
        }
    }
}

void SupernodalLu::substituteBack(int s, Real* x, Real* gathered) const {
    const auto& node = pattern_.nodes[s];
    const int block = pattern_.blockSize, stride = node.stride();
    const Real* panel = &panels_[node.panel];
    Real *own = x + node.first * block, *end = gathered;
    for (const int row : pattern_.rowsOf(s))
        for (int i = 0; i < block; ++i) *end++ = x[row * block + i];
    std::fill_n(end, 3, 0);
    for (int k = 0; k < node.width && node.height > 0; ++k) {
        Quad sum = {}, column, known;
        for (int i = 0; i < node.height; i += 4) {
            load(column, panel + k * stride + node.upper() + i);
            load(known, gathered + i);
            sum += column * known;
        }
        own[k] -= (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
    for (int k = node.width - 1; k >= 0; --k) {
        const Real value = own[k] *= panel[k * stride + k];
        for (int i = 0; i < k; ++i) own[i] -= panel[k * stride + i] * value;
    }
}

void SupernodalLu::solve(DenseVector& x) const {
    const int block = pattern_.blockSize, pivots = static_cast<int>(pattern_.order.size());
    DenseVector ordered(x.size() + pattern_.tallest + 3);
    for (int pivot = 0; pivot < pivots; ++pivot)
        for (int i = 0; i < block; ++i)
            ordered[pivot * block + i] = x[pattern_.order[pivot] * block + i];
    vectorized([&] {
        for (int s = 0; s < pattern_.count(); ++s) eliminate(s, ordered.data());
        for (int s = pattern_.count() - 1; s >= 0; --s)
            substituteBack(s, ordered.data(), ordered.data() + x.size());
    });
    for (int pivot = 0; pivot < pivots; ++pivot)
        for (int i = 0; i < block; ++i)
            x[pattern_.order[pivot] * block + i] = ordered[pivot * block + i];
}

} // namespace carom::detail
