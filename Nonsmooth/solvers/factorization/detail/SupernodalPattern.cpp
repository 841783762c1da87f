#include "Nonsmooth/solvers/factorization/detail/SupernodalPattern.h"

#include "Nonsmooth/solvers/core/EigenTypes.h"
#include "SimTKcommon/errors/detail/Fail.h"

#include <amd.h>

#include <algorithm>
#include <new>
#include <numeric>

namespace carom::detail {
namespace {

/// The columns of a row ascend, so each row must meet its transposes in order.
bool isSymmetric(std::span<const int> rowStarts, std::span<const int> columns) {
    std::vector<int> next(rowStarts.begin(), rowStarts.end());
    for (int row = 0; row + 1 < std::ssize(rowStarts); ++row)
        for (int k = next[row], end = rowStarts[row + 1]; k < end; ++k) {
            const int column = columns[k];
            if (column < row || next[column] == rowStarts[column + 1] ||
                columns[next[column]] != row)
                return false;
            ++next[column];
        }
    return true;
}

/// For each pivot, the earlier ones that it touches in A + A'.
struct EarlierNeighbours {
    EarlierNeighbours(std::span<const int> rowStarts, std::span<const int> columns,
                      const std::vector<int>& order, const std::vector<int>& pivotOf)
        : starts(pivotOf.size() + 2), neighbours(columns.size()) {
        if (isSymmetric(rowStarts, columns)) { // Each pair then stands once, in its own row.
            int count = 0;
            for (std::size_t pivot = 0; pivot < order.size(); ++pivot) {
                for (int k = rowStarts[order[pivot]], end = rowStarts[order[pivot] + 1]; k < end;
                     ++k) {
                    const int other = neighbours[count] = pivotOf[columns[k]];
                    count += other < int(pivot) ? 1 : 0;
                }
                starts[pivot + 1] = count;
            }
            return;
        }
        const auto forEachPair = [&](const auto& visit) {
            for (std::size_t row = 0; row < pivotOf.size(); ++row)
                for (int k = rowStarts[row]; k < rowStarts[row + 1]; ++k) {
                    const auto [early, late] = std::minmax(pivotOf[row], pivotOf[columns[k]]);
                    if (early != late) visit(early, late);
                }
        };
        forEachPair([&](int, int late) { ++starts[late + 2]; });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        forEachPair([&](int early, int late) { neighbours[starts[late + 1]++] = early; });
    }
    std::span<const int> of(int pivot) const {
        return {neighbours.data() + starts[pivot], neighbours.data() + starts[pivot + 1]};
    }

    std::vector<int> starts, neighbours;
};

struct EliminationTree {
    /// Row i of L is the union of the paths from i's neighbours up to i.
    EliminationTree(const EarlierNeighbours& earlier, int size) : parent(size, -1), below(size) {
        std::vector<int> lastRow(size, -1);
        for (int row = 0; row < size; ++row) {
            lastRow[row] = row;
            for (int pivot : earlier.of(row))
                for (; lastRow[pivot] != row; pivot = parent[pivot]) {
                    lastRow[pivot] = row;
                    ++below[pivot];
                    if (parent[pivot] < 0) parent[pivot] = row;
                }
        }
    }

    std::vector<int> parent, below;
};

/// Returns a bound on the number of blocks in L.
Real orderPivots(std::span<const int> rowStarts, std::span<const int> columns,
                 SupernodalPattern& pattern) {
    const int size = static_cast<int>(pattern.order.size());
    std::iota(pattern.order.begin(), pattern.order.end(), 0);
    // A small or nearly dense matrix gains nothing from an ordering, and neither does a diagonal
    // one.
    Real filled = 0.5 * size * size;
    if (size * pattern.blockSize > 2 * SupernodalPattern::widest &&
        Real(columns.size()) < 1.5 * filled) {
        if (std::ranges::equal(columns, pattern.order) &&
            std::ranges::equal(rowStarts.first(size), pattern.order))
            filled = 0;
        else {
            Real info[AMD_INFO];
            const int status = amd_order(size, rowStarts.data(), columns.data(),
                                         pattern.order.data(), nullptr, info);
            if (status == AMD_OUT_OF_MEMORY) throw std::bad_alloc();
            if (status == AMD_INVALID)
                fail("AMD refuses the pattern of a matrix of {} blocks. Check its indices.", size);
            filled = info[AMD_LNZ];
        }
    }
    for (int pivot = 0; pivot < size; ++pivot) pattern.pivotOf[pattern.order[pivot]] = pivot;
    return filled;
}

/// Joins each pivot to its child's supernode, if that stores few zeros.
void groupPivots(const EliminationTree& tree, SupernodalPattern& pattern) {
    const int size = static_cast<int>(pattern.order.size()), block = pattern.blockSize;
    pattern.nodes.reserve(size + 1);
    SupernodalPattern::Supernode node{};
    while (node.first < size) {
        int last = node.first;
        for (int zeros = 0; last + 1 < size && tree.parent[last] == last + 1; ++last) {
            const int pivots = last + 2 - node.first, rows = tree.below[last + 1];
            zeros += (pivots - 1) * (rows + 1 - tree.below[last]);
            if (pivots * block > SupernodalPattern::widest ||
                zeros > 2 + pivots * (rows + pivots) / 5)
                break;
        }
        node.width = (last + 1 - node.first) * block;
        node.height = tree.below[last] * block;
        node.parent = tree.parent[last]; // A pivot, until all have their supernodes.
        std::fill(&pattern.nodeOf[node.first], &pattern.nodeOf[last] + 1, pattern.nodes.size());
        pattern.nodes.push_back(node);

        const Real width = node.width, height = node.height;
        pattern.multiplications += width * (height * (height + width) + width * width / 3);
        pattern.tallest = std::max(pattern.tallest, node.height);
        node.first = last + 1;
        node.firstRow += tree.below[last];
        node.panel += std::size_t(node.width) * node.stride();
    }
    for (SupernodalPattern::Supernode& each : pattern.nodes)
        if (each.parent >= 0) each.parent = pattern.nodeOf[each.parent];
    pattern.nodes.push_back(node);
}

/// The same walk as the elimination tree's, over supernodes. It meets the rows in ascending order,
/// and so meets the updates grouped by their targets.
void listRowsAndUpdates(const EarlierNeighbours& earlier, SupernodalPattern& pattern) {
    struct Walk {
        int rows = 0, lastRow = -1, lastUpdate = -1;
    };
    std::vector<Walk> walks(pattern.count());
    pattern.rows.resize(pattern.nodes.back().firstRow);
    for (int target = 0; target < pattern.count(); ++target) {
        const int firstUpdate = pattern.nodes[target].firstUpdate;
        for (int row = pattern.nodes[target].first; row < pattern.nodes[target + 1].first; ++row)
            for (const int neighbour : earlier.of(row))
                for (int s = pattern.nodeOf[neighbour]; s != target && walks[s].lastRow != row;
                     s = pattern.nodes[s].parent) {
                    Walk& walk = walks[s];
                    if (walk.lastUpdate < firstUpdate) {
                        walk.lastUpdate = static_cast<int>(pattern.updates.size());
                        pattern.updates.push_back({s, walk.rows, 0});
                    }
                    walk.lastRow = pattern.rows[pattern.nodes[s].firstRow + walk.rows++] = row;
                    pattern.updates[walk.lastUpdate].end = walk.rows;
                }
        // Oldest first, so that a thread waits for the others as late as it can.
        std::ranges::sort(pattern.updates.begin() + firstUpdate, pattern.updates.end(), {},
                          &SupernodalPattern::Update::source);
        pattern.nodes[target + 1].firstUpdate = static_cast<int>(pattern.updates.size());
    }
}

} // namespace

SupernodalPattern::SupernodalPattern(std::span<const int> rowStarts, std::span<const int> columns,
                                     int blockSize)
    : blockSize(blockSize), order(rowStarts.size() - 1), pivotOf(order.size()),
      nodeOf(order.size()) {
    fits = 2 * blockSize * blockSize * orderPivots(rowStarts, columns, *this) <= MaxMatrixEntries;
    if (!fits) {
        nodes.resize(1);
        return;
    }
    const EarlierNeighbours earlier(rowStarts, columns, order, pivotOf);
    groupPivots(EliminationTree(earlier, static_cast<int>(order.size())), *this);
    listRowsAndUpdates(earlier, *this);
}

} // namespace carom::detail
