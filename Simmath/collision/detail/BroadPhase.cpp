#include "Simmath/collision/detail/BroadPhase.h"

#include <bit>
#include <numeric>

namespace carom::detail {

namespace {

/// Up to this many, testing every pair is faster.
constexpr std::size_t MostWithoutGrid = 48;
constexpr int EndlessLevel = std::numeric_limits<int>::max();

CAROM_INLINE bool doSpheresOverlap(const BoundingSphere& a, const BoundingSphere& b) {
    return (a.center - b.center).normSqr() <= square(a.radius + b.radius);
}

/// The cell of a coordinate. Those that are absurdly far out share one.
std::int64_t cellAt(Real x, Real inverseWidth) {
    return static_cast<std::int64_t>(std::floor(clamp(-1e15, x * inverseWidth, 1e15)));
}

} // namespace

const std::vector<std::pair<int, int>>&
BroadPhase::findPairs(std::span<const BoundingSphere> spheres, WorkerPool* pool) {
    pairs_.clear();
    const int count = static_cast<int>(spheres.size());
    if (spheres.size() <= MostWithoutGrid) {
        for (int i = 0; i < count; ++i)
            for (int j = i + 1; j < count; ++j)
                if (doSpheresOverlap(spheres[i], spheres[j])) pairs_.emplace_back(i, j);
        return pairs_;
    }

    fillGrids(spheres);
    if (pool) {
        shares_.resize(WorkerPool::countRanges(count));
        pool->forRanges(count, [&](int begin, int end) {
            search(spheres, begin, end, shares_[begin / WorkerPool::Grain].pairs);
        });
        for (const auto& [own] : shares_) pairs_.insert(pairs_.end(), own.begin(), own.end());
    } else {
        search(spheres, 0, count, pairs_);
    }
    sortPairs(spheres.size());
    return pairs_;
}

// A pair is found from its smaller sphere, or from the first of two alike.
void BroadPhase::search(std::span<const BoundingSphere> spheres, int begin, int end,
                        Pairs& pairs) const {
    pairs.clear();
    for (int i = begin; i < end; ++i) {
        const int own = entries_[i].level;
        for (const Grid& grid : grids_)
            if (grid.level >= own) searchGrid(spheres, i, grid, pairs);
        for (int j = 0; own == EndlessLevel && j < std::ssize(spheres); ++j)
            if (j > i || entries_[j].level != EndlessLevel) pairs.emplace_back(std::minmax(i, j));
    }
}

void BroadPhase::fillGrids(std::span<const BoundingSphere> spheres) {
    buckets_.assign(std::bit_ceil(2 * spheres.size()), -1);
    entries_.resize(spheres.size());
    grids_.clear();
    for (int i = 0; const auto& [center, radius] : spheres) {
        Entry& entry = entries_[i++];
        entry.level = radius < Infinity ? std::ilogb(std::max(radius, 1e-100)) + 2
                                        : EndlessLevel; // At least its diameter.
        if (entry.level == EndlessLevel) continue;
        auto grid = std::ranges::lower_bound(grids_, entry.level, {}, &Grid::level);
        if (grid == grids_.end() || grid->level != entry.level)
            grid = grids_.insert(grid, {entry.level, std::ldexp(1.0, -entry.level), 0});
        grid->largestRadius = std::max(grid->largestRadius, radius);
        for (int k = 0; k < 3; ++k) entry.cell[k] = cellAt(center[k], grid->inverseWidth);
        entry.next = std::exchange(buckets_[bucketOf(entry.level, entry.cell)], i - 1);
    }
}

// It looks in three cells along each axis, at most.
void BroadPhase::searchGrid(std::span<const BoundingSphere> spheres, int sphere, const Grid& grid,
                            Pairs& pairs) const {
    const BoundingSphere& own = spheres[sphere];
    const auto [level, inverseWidth, largestRadius] = grid;
    const Real reach = (1 + 1e-9) * (own.radius + largestRadius); // With room for round-off.
    Cell low, high, cell;
    for (int k = 0; k < 3; ++k) {
        low[k] = cellAt(own.center[k] - reach, inverseWidth);
        high[k] = cellAt(own.center[k] + reach, inverseWidth);
    }
    const int firstOther = level == entries_[sphere].level ? sphere + 1 : 0;
    for (cell[0] = low[0]; cell[0] <= high[0]; ++cell[0])
        for (cell[1] = low[1]; cell[1] <= high[1]; ++cell[1])
            for (cell[2] = low[2]; cell[2] <= high[2]; ++cell[2])
                // A bucket lists its spheres from the last to the first.
                for (int other = buckets_[bucketOf(level, cell)]; other >= firstOther;
                     other = entries_[other].next)
                    if (doSpheresOverlap(own, spheres[other]) && entries_[other].level == level &&
                        entries_[other].cell == cell)
                        pairs.emplace_back(std::minmax(sphere, other));
}

std::size_t BroadPhase::bucketOf(int level, const Cell& cell) const {
    auto hash = static_cast<std::uint64_t>(level);
    for (const std::int64_t coordinate : cell)
        hash = (hash + static_cast<std::uint64_t>(coordinate)) * 0x9E3779B97F4A7C15U;
    return hash >> (64 - std::countr_zero(buckets_.size()));
}

// Two stable passes of a counting sort.
void BroadPhase::sortPairs(std::size_t sphereCount) {
    sorted_.resize(pairs_.size());
    for (const auto key : {&std::pair<int, int>::second, &std::pair<int, int>::first}) {
        starts_.assign(sphereCount + 1, 0);
        for (const auto& pair : pairs_) ++starts_[pair.*key + 1];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (const auto& pair : pairs_) sorted_[starts_[pair.*key]++] = pair;
        std::swap(pairs_, sorted_);
    }
}

} // namespace carom::detail
