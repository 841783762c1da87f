#include "Nonsmooth/deformable/contact/detail/BoxTree.h"

#include <algorithm>
#include <numeric>

namespace carom::detail {

// Each node's items are halved along the axis on which they spread the most.
BoxTree::BoxTree(std::span<const Vec3> centers, int first) {
    std::vector<int> order(centers.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::span<int>> shares{order};
    for (std::size_t n = 0; n < shares.size(); ++n) {
        const std::span<int> own = shares[n];
        nodes_.push_back({own.size() == 1 ? 0 : int(shares.size()), first + own[0]});
        if (own.size() == 1) continue;
        AlignedBox spread;
        for (const int item : own) spread.include(centers[item]);
        const Vec3 half = spread.half();
        const int axis = half[0] == max(half) ? 0 : half[1] == max(half) ? 1 : 2;
        const std::size_t middle = own.size() / 2;
        std::ranges::nth_element(own, own.begin() + std::ptrdiff_t(middle), {},
                                 [&](int item) { return centers[item][axis]; });
        shares.insert(shares.end(), {own.first(middle), own.subspan(middle)});
    }
}

} // namespace carom::detail
