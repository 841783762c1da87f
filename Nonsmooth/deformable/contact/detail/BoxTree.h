// A bounding-volume tree for a surface that deforms. Its branching is found once and shared. Its
// boxes belong to each search, which fits them anew.
#pragma once

#include "SimTKcommon/values/Vec.h"

#include <array>
#include <span>
#include <vector>

namespace carom::detail {

struct AlignedBox {
    void include(const AlignedBox& other) {
        CAROM_FOR_UNROLLED(i, 3) {
            low[i] = std::min(low[i], other.low[i]);
            high[i] = std::max(high[i], other.high[i]);
        }
    }
    void include(const Vec3& point, Real radius = 0) { include({point - radius, point + radius}); }
    bool meets(const AlignedBox& other) const {
        return low[0] <= other.high[0] && other.low[0] <= high[0] && low[1] <= other.high[1] &&
               other.low[1] <= high[1] && low[2] <= other.high[2] && other.low[2] <= high[2];
    }
    Vec3 center() const { return (low + high) / 2; }
    Vec3 half() const { return (high - low) / 2; }

    Vec3 low{Infinity}, high{-Infinity};
};

class BoxTree {
public:
    /// By node of the tree. The first holds everything.
    using Boxes = std::vector<AlignedBox>;

    BoxTree() = default;
    /// The items are numbered from `first`.
    BoxTree(std::span<const Vec3> centers, int first);

    template <class BoxOfItem> void fit(Boxes& boxes, BoxOfItem boxOf) const {
        boxes.resize(nodes_.size());
        for (int n = static_cast<int>(nodes_.size()) - 1; n >= 0; --n) {
            const Node& node = nodes_[n];
            boxes[n] = node.isLeaf() ? boxOf(node.item) : boxes[node.child];
            if (!node.isLeaf()) boxes[n].include(boxes[node.child + 1]);
        }
    }

    /// Calls visit(item) for each whose box, and those above it, pass the test.
    template <class Test, class Visit>
    void search(const Boxes& boxes, Test passes, Visit visit) const {
        std::array<int, MostLevels> pending{};
        for (int count = 1; count > 0;) {
            const int n = pending[--count];
            if (!passes(boxes[n])) continue;
            if (nodes_[n].isLeaf()) visit(nodes_[n].item);
            else
                for (const int k : {1, 0}) pending[count++] = nodes_[n].child + k;
        }
    }

    /// Calls visit(own item, other's item) for each pair whose boxes meet.
    template <class Visit>
    void searchPairs(const Boxes& boxes, const BoxTree& other, const Boxes& otherBoxes,
                     Visit visit) const {
        std::array<std::pair<int, int>, MostLevels> pending{};
        for (int count = 1; count > 0;) {
            const auto [m, n] = pending[--count];
            if (!boxes[m].meets(otherBoxes[n])) continue;
            const Node &one = nodes_[m], &two = other.nodes_[n];
            if (one.isLeaf() && two.isLeaf()) visit(one.item, two.item);
            else if (two.isLeaf() ||
                     (!one.isLeaf() && boxes[m].half().sum() > otherBoxes[n].half().sum()))
                for (const int k : {1, 0}) pending[count++] = {one.child + k, n};
            else
                for (const int k : {1, 0}) pending[count++] = {m, two.child + k};
        }
    }

private:
    static constexpr int MostLevels = 64; // Of two trees, which are balanced.

    struct Node {
        int child = 0; // The second follows it.
        int item = 0;

        bool isLeaf() const { return child == 0; }
    };

    std::vector<Node> nodes_;
};

} // namespace carom::detail
