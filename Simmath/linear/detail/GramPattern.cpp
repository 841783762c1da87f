// Symbolic Cholesky factorization, by groups of rows (Davis, Direct Methods for Sparse Linear
// Systems, chapter 4).
#include "Simmath/linear/detail/GramPattern.h"

#include "SimTKcommon/utilities/detail/IndexSets.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

#include <algorithm>
#include <utility>

namespace carom::detail {

namespace {

using Bundle = GramPattern::Bundle;
using IndexLists = std::vector<std::vector<int>>;

bool shapesFactor(const Bundle& bundle) { return bundle.hasWeight && !bundle.isCovered; }

/// For each group, those with which it shares a bundle, and itself.
IndexLists findNeighbours(int groupCount, const std::vector<Bundle>& bundles) {
    std::vector<std::vector<const Bundle*>> bundlesOf(groupCount);
    for (const Bundle& bundle : bundles)
        if (shapesFactor(bundle))
            for (const int group : bundle.groups) bundlesOf[group].push_back(&bundle);

    IndexLists neighbours(groupCount);
    std::vector<int> lastSeenBy(groupCount, -1);
    for (int group = 0; group < groupCount; ++group) {
        const auto meet = [&](int other) {
            if (std::exchange(lastSeenBy[other], group) != group)
                neighbours[group].push_back(other);
        };
        meet(group);
        for (const Bundle* bundle : bundlesOf[group]) std::ranges::for_each(bundle->groups, meet);
        std::ranges::sort(neighbours[group]);
    }
    return neighbours;
}

/// The groups, in an order of elimination that fills in little.
std::vector<int> orderByMinimumDegree(const IndexLists& neighbours) {
    const int count = static_cast<int>(neighbours.size());
    if (count == 0) return {};
    Eigen::SparseMatrix<Real> graph(count, count);
    for (int group = 0; group < count; ++group) {
        graph.startVec(group);
        for (const int other : neighbours[group]) graph.insertBack(other, group) = 1;
    }
    graph.finalize();
    Eigen::AMDOrdering<int>::PermutationType order;
    Eigen::AMDOrdering<int>()(graph, order);
    return {order.indices().begin(), order.indices().end()};
}

std::vector<int> invertOrder(const std::vector<int>& order) {
    std::vector<int> turns(order.size());
    for (int turn = 0; turn < std::ssize(order); ++turn) turns[order[turn]] = turn;
    return turns;
}

/// For each turn, the later turns that its column of the factor reaches, ascending.
IndexLists findFill(const IndexLists& neighbours, const std::vector<int>& order) {
    const std::vector<int> turnOf = invertOrder(order);
    IndexLists reached(order.size());
    for (int turn = 0; turn < std::ssize(order); ++turn) {
        std::vector<int>& own = reached[turn];
        for (const int other : neighbours[order[turn]])
            if (turnOf[other] > turn) own.push_back(turnOf[other]);
        sortWithoutRepeats(own);
        if (!own.empty())
            reached[own.front()].insert(reached[own.front()].end(), own.begin() + 1, own.end());
    }
    return reached;
}

/// The groups of a supernode's columns, and those of the rows below them.
struct SupernodeGroups {
    std::vector<int> own;
    std::vector<int> below;
};

std::vector<SupernodeGroups> findSupernodes(const IndexLists& neighbours) {
    const std::vector<int> order = orderByMinimumDegree(neighbours);
    const IndexLists reached = findFill(neighbours, order);
    std::vector<SupernodeGroups> supernodes;
    SupernodeGroups next;
    for (int turn = 0; turn < std::ssize(order); ++turn) {
        next.own.push_back(order[turn]);
        const std::vector<int>& later = reached[turn];
        if (!later.empty() && later[0] == turn + 1 && later.size() == reached[turn + 1].size() + 1)
            continue;
        std::ranges::sort(next.own); // Of rows that repeat each other, the first is then kept.
        for (const int other : later) next.below.push_back(order[other]);
        supernodes.push_back(std::exchange(next, {}));
    }
    return supernodes;
}

} // namespace

GramPattern::GramPattern(const IndexLists& groups, const std::vector<Bundle>& bundles) {
    std::vector<SupernodeGroups> found =
        findSupernodes(findNeighbours(static_cast<int>(groups.size()), bundles));

    for (const std::vector<int>& group : groups) rowCount_ += static_cast<int>(group.size());
    turnOfRow_.resize(rowCount_);
    std::vector<int> supernodeOfRow(rowCount_), widths(found.size());
    for (int s = 0, turn = 0; s < std::ssize(found); ++s)
        for (const int group : found[s].own)
            for (const int row : groups[group]) {
                turnOfRow_[row] = turn++;
                supernodeOfRow[row] = s;
                ++widths[s];
            }

    for (int s = 0; s < std::ssize(found); ++s) {
        found[s].own.insert(found[s].own.end(), found[s].below.begin(), found[s].below.end());
        Panel& panel = supernodes_.emplace_back(addPanel(groups, found[s].own));
        panel.width = widths[s];
        panel.values = factorSize_;
        factorSize_ += std::ptrdiff_t(panel.height) * panel.width;
    }
    for (Panel& panel : supernodes_) addScatters(panel, panel.width, supernodeOfRow);

    for (const Bundle& bundle : bundles) {
        Panel& panel = bundles_.emplace_back(addPanel(groups, bundle.groups));
        panel.width = bundle.width;
        panel.firstColumn = bundle.firstColumn;
        panel.values = matrixSize_;
        matrixSize_ += std::ptrdiff_t(panel.height) * panel.width;
        if (bundle.hasWeight) addScatters(panel, 0, supernodeOfRow);
    }
}

GramPattern::Panel GramPattern::addPanel(const IndexLists& groups,
                                         const std::vector<int>& members) {
    const int first = static_cast<int>(rows_.size());
    for (const int group : members)
        rows_.insert(rows_.end(), groups[group].begin(), groups[group].end());
    std::ranges::sort(rows_.begin() + first, rows_.end(), {},
                      [this](int row) { return turnOfRow_[row]; });
    return {.rows = first, .height = static_cast<int>(rows_.size()) - first};
}

void GramPattern::addScatters(Panel& panel, int firstRow, const std::vector<int>& supernodeOfRow) {
    const int* const rows = rows_.data() + panel.rows;
    panel.firstScatter = static_cast<int>(scatters_.size());
    for (int first = firstRow, end = first; first < panel.height; first = end) {
        const int s = supernodeOfRow[rows[first]];
        while (end < panel.height && supernodeOfRow[rows[end]] == s) ++end;
        const Panel& target = supernodes_[s];
        scatters_.push_back(
            {target.values, target.height, first, end, static_cast<int>(places_.size())});
        for (int i = first; i < panel.height; ++i) places_.push_back(placeOf(target, rows[i]));
    }
    panel.endScatter = static_cast<int>(scatters_.size());
}

int GramPattern::placeOf(const Panel& panel, int row) const {
    const std::span<const int> rows(rows_.data() + panel.rows, panel.height);
    const auto turnOf = [this](int other) { return turnOfRow_[other]; };
    return static_cast<int>(std::ranges::lower_bound(rows, turnOf(row), {}, turnOf) - rows.begin());
}

std::ptrdiff_t GramPattern::locate(int bundle, int row) const {
    return bundles_[bundle].values + placeOf(bundles_[bundle], row);
}

void GramPattern::addProduct(const Real* C, const Real* x, Real* y) const {
    for (const Panel& panel : bundles_) {
        const int* const rows = rows_.data() + panel.rows;
        for (int k = 0; k < panel.width; ++k, C += panel.height) {
            const Real factor = x[panel.firstColumn + k];
            for (int i = 0; i < panel.height; ++i) y[rows[i]] += C[i] * factor;
        }
    }
}

void GramPattern::addTransposedProduct(const Real* C, const Real* y, Real* x) const {
    for (const Panel& panel : bundles_) {
        const int* const rows = rows_.data() + panel.rows;
        for (int k = 0; k < panel.width; ++k, C += panel.height) {
            Real sum = 0;
            for (int i = 0; i < panel.height; ++i) sum += C[i] * y[rows[i]];
            x[panel.firstColumn + k] += sum;
        }
    }
}

} // namespace carom::detail
