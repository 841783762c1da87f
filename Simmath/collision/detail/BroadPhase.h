// Finds the spheres that overlap, in a time that is linear in their number and that of the pairs.
#pragma once

#include "SimTKcommon/utilities/detail/WorkerPool.h"
#include "SimTKcommon/values/Vec.h"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace carom::detail {

struct BoundingSphere {
    Vec3 center;
    Real radius; ///< Infinity overlaps everything.
};

/// A hashed grid for each size, in which a sphere lies in the one cell that has its centre. It
/// keeps its memory from call to call.
class BroadPhase {
public:
    /// The lower index comes first, and the pairs are sorted. The centres must be finite.
    const std::vector<std::pair<int, int>>& findPairs(std::span<const BoundingSphere> spheres,
                                                      WorkerPool* pool = nullptr);

private:
    using Pairs = std::vector<std::pair<int, int>>;
    struct alignas(64) Share {
        Pairs pairs;
    };
    using Cell = std::array<std::int64_t, 3>;
    struct Grid {
        int level; // Its cells are 2^level wide.
        Real inverseWidth, largestRadius;
    };
    struct Entry {
        int level;
        Cell cell;
        int next; // In its bucket.
    };

    void fillGrids(std::span<const BoundingSphere> spheres);
    void search(std::span<const BoundingSphere> spheres, int begin, int end, Pairs& pairs) const;
    void searchGrid(std::span<const BoundingSphere> spheres, int sphere, const Grid& grid,
                    Pairs& pairs) const;
    std::size_t bucketOf(int level, const Cell& cell) const;
    void sortPairs(std::size_t sphereCount);

    std::vector<Entry> entries_;
    std::vector<int> buckets_, starts_;
    std::vector<Grid> grids_; // Sorted by level.
    Pairs pairs_, sorted_;
    std::vector<Share> shares_; // By range of spheres.
};

} // namespace carom::detail
