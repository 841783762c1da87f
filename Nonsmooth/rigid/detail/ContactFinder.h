// Finds the points at which shapes touch, or may before the next search.
#pragma once

#include "Nonsmooth/rigid/detail/RigidShapes.h"
#include "SimTKcommon/utilities/detail/Prefetch.h"
#include "SimTKcommon/utilities/detail/WorkerPool.h"
#include "Simmath/collision/detail/BroadPhase.h"
#include "Simmath/collision/detail/Manifold.h"

#include <optional>

namespace carom::detail {

/// What it finds depends on the poses and the velocities alone, not on earlier searches.
class ContactFinder {
public:
    /// For a run with this model.
    void start(const ShapeModel& model);
    void place(const PositionCache& pos, WorkerPool& pool);
    Vec3 centerFromM(int shape) const { return bounds_[shape].center - placements_[shape].p_GM; }
    /// For shapes that keep these velocities, at the M of their bodies, for the time given. The
    /// earlier ones are from before the forces have acted.
    void find(std::span<const SpatialVec> earlier, std::span<const SpatialVec> velocities,
              Real horizon, WorkerPool& pool);
    /// Searches again if impulses have changed the velocities so much that more shapes may meet.
    /// Returns true if it has.
    bool widen(std::span<const SpatialVec> velocities, Real horizon, WorkerPool& pool);

    /// Sorted by their shapes.
    std::span<const ContactPoint> points() const { return points_; }
    /// The thickness of the smaller of two shapes.
    Real sizeOf(const std::array<int, 2>& shapes) const {
        return sizeOf(bounds_[shapes[0]], bounds_[shapes[1]]);
    }
    /// Starts to fetch what sizeOf() reads.
    CAROM_INLINE void prefetchSize(int shape) const { prefetch(&bounds_[shape].reach, 2); }

private:
    struct Bound {
        Vec3 center;
        Real reach, thickness;
        Real travel, turn; // The farthest that it has been seen to go, and the same angle.
        // Of its centre: before the forces, before the impulses, and after the latest.
        Vec3 coast, shift, laterShift;
        bool isRound;
    };
    struct Placement {
        Transform X_GS;
        Vec3 p_GM;
    };
    using Pair = std::array<int, 2>;
    /// The results for a range of the near pairs.
    struct alignas(64) Share {
        std::vector<ContactPoint> points;
        std::vector<Pair> misses; // Fast shapes that pass each other by.
        std::vector<ManifoldPoint> manifold, beyond;
        std::size_t start = 0;
    };

    static Real sizeOf(const Bound& a, const Bound& b) {
        return a.reach <= b.reach ? a.thickness : b.thickness;
    }
    /// How far its turn can move the points of a shape that are near another.
    static Real sweepOf(const Bound& own, const Bound& other);
    /// How near two shapes must pass to count as touching, whatever their shifts.
    static Real clearanceOf(const Bound& a, const Bound& b);
    Vec3 shiftOf(int shape, const SpatialVec& V, Real horizon) const {
        return horizon * (V[1] + V[0] % centerFromM(shape));
    }
    bool move(int shape, const SpatialVec& V, Real horizon);
    static BoundingSphere sphereOf(const Bound& bound);
    void refreshNearPairs(WorkerPool& pool);
    bool isClearOfWall(int wall, int other) const;
    void prefetchAfter(int pair) const;
    void search(WorkerPool& pool);
    void collide(const Pair& pair, Share& share) const;
    void findAt(const Pair& pair, const Vec3& moved, Real margin,
                std::vector<ManifoldPoint>& manifold) const;
    /// These leave a manifold in the share, and return how far they moved the second shape for it.
    std::optional<Vec3> advanceToTouch(const Pair& pair, Vec3 Bound::* shift, Real margin,
                                       Share& share) const;
    Vec3 lookBeyond(const Pair& pair, const Vec3& moved, Real margin, Share& share) const;
    void keep(const Pair& pair, const Vec3& moved, Share& share) const;

    const ShapeModel* model_ = nullptr;
    std::vector<Bound> bounds_;
    std::vector<Placement> placements_;
    // The near pairs are those of spheres with room to spare, and serve until a shape leaves its
    // own.
    BroadPhase broadPhase_;
    std::vector<BoundingSphere> spheres_;
    std::vector<Pair> nearPairs_;
    std::vector<Share> shares_; // It only grows, to keep their memory.
    std::vector<ContactPoint> points_;
};

} // namespace carom::detail
