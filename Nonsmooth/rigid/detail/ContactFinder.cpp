#include "Nonsmooth/rigid/detail/ContactFinder.h"

namespace carom::detail {

namespace {

// These are shares of a shape's thickness.
/// Shapes that are as near as this are in the solve, however slowly they move.
constexpr Real Slack = 0.01;
/// A body whose impulses take it so much farther than was foreseen needs another search.
constexpr Real Surprise = 0.05;
/// Shapes that close by more than this in a step may touch elsewhere than where they are nearest.
constexpr Real Fast = 0.2;

} // namespace

void ContactFinder::start(const ShapeModel& model) {
    model_ = &model;
    bounds_.resize(model.compiled.size());
    placements_.resize(bounds_.size());
    spheres_.clear();
    nearPairs_.clear();
}

void ContactFinder::place(const PositionCache& pos, WorkerPool& pool) {
    pool.forRanges(static_cast<int>(bounds_.size()), [&](int begin, int end) {
        for (int i = begin; i < end; ++i) {
            const CompiledShape& own = model_->compiled[i];
            const PositionCache::Body& body = pos.bodies[own.body];
            placements_[i] = {Transform(body.R_GM, body.p_GM) * own.X_MS, body.p_GM};
            Bound& bound = bounds_[i];
            bound.center = placements_[i].X_GS * own.shape->center;
            bound.reach = own.shape->reach;
            bound.thickness = own.thickness;
            bound.travel = bound.turn = 0;
        }
    });
}

void ContactFinder::find(std::span<const SpatialVec> velocities, Real horizon, WorkerPool& pool) {
    pool.forRanges(static_cast<int>(bounds_.size()), [&](int begin, int end) {
        for (int i = begin; i < end; ++i) {
            move(i, velocities[i], horizon);
            bounds_[i].shift = bounds_[i].laterShift;
        }
    });
    search(pool);
}

/// Returns true if the shape goes much farther than it was known to.
bool ContactFinder::move(int shape, const SpatialVec& V, Real horizon) {
    Bound& bound = bounds_[shape];
    bound.laterShift = horizon * (V[1] + V[0] % centerFromM(shape));
    const bool isRound = model_->compiled[shape].shape->type == ShapeType::Sphere;
    const Real travel = std::max(bound.travel, bound.laterShift.norm()),
               turn = isRound ? 0 : std::clamp(horizon * V[0].norm(), bound.turn, 2.0),
               more = travel - std::exchange(bound.travel, travel),
               moreTurn = turn - std::exchange(bound.turn, turn);
    if (bound.reach == Infinity) return more + moreTurn > 0;
    return more + moreTurn * bound.reach > Surprise * bound.thickness;
}

bool ContactFinder::widen(std::span<const SpatialVec> velocities, Real horizon, WorkerPool& pool) {
    std::atomic<bool> isSurprised = false;
    pool.forRanges(static_cast<int>(bounds_.size()), [&](int begin, int end) {
        for (int i = begin; i < end; ++i)
            if (move(i, velocities[i], horizon)) isSurprised = true;
    });
    for (Share& share : shares_)
        for (const Pair& pair : share.misses)
            if (!isSurprised && collideOnPath(pair, &Bound::laterShift, 0, share))
                isSurprised = true;
    if (isSurprised) search(pool);
    return isSurprised;
}

Real ContactFinder::sweepOf(const Bound& own, const Bound& other) {
    if (own.turn == 0) return 0;
    return own.turn *
           (own.reach < Infinity ? own.reach : (other.center - own.center).norm() + other.reach);
}

Real ContactFinder::clearanceOf(const Bound& a, const Bound& b) {
    return Slack * sizeOf(a, b) + sweepOf(a, b) + sweepOf(b, a);
}

BoundingSphere ContactFinder::sphereOf(const Bound& bound) {
    return {bound.center, (1 + bound.turn) * bound.reach + bound.travel + Slack * bound.thickness};
}

void ContactFinder::refreshNearPairs(WorkerPool& pool) {
    bool isAnyOutside = spheres_.size() != bounds_.size();
    for (std::size_t i = 0; i < spheres_.size() && !isAnyOutside; ++i) {
        const Real room = spheres_[i].radius - sphereOf(bounds_[i]).radius;
        isAnyOutside =
            bounds_[i].reach < Infinity &&
            (room < 0 || (bounds_[i].center - spheres_[i].center).normSqr() > room * room);
    }
    if (!isAnyOutside) return;

    constexpr Real Skin = 0.15, StepsAhead = 2;
    spheres_.clear();
    for (const Bound& bound : bounds_)
        spheres_.emplace_back(sphereOf(bound)).radius +=
            Skin * bound.thickness + StepsAhead * bound.travel;
    nearPairs_.clear();
    for (const auto& [first, second] : broadPhase_.findPairs(spheres_, &pool))
        if (!isClearOfWall(first, second) && !isClearOfWall(second, first) &&
            model_->mayCollide(first, second))
            nearPairs_.push_back({first, second});
}

/// Is the first a fixed half-space that the other's sphere does not reach?
bool ContactFinder::isClearOfWall(int wall, int other) const {
    if (spheres_[wall].radius < Infinity || model_->compiled[wall].cluster != 0) return false;
    const Transform& X_GS = placements_[wall].X_GS;
    return dot(X_GS.x(), X_GS.p() - spheres_[other].center) > spheres_[other].radius;
}

void ContactFinder::search(WorkerPool& pool) {
    refreshNearPairs(pool);
    const int pairCount = static_cast<int>(nearPairs_.size()),
              shareCount = WorkerPool::countRanges(pairCount);
    if (std::ssize(shares_) < shareCount) shares_.resize(shareCount);
    for (Share& share : shares_) share.misses.clear();
    pool.forRanges(pairCount, [&](int begin, int end) {
        Share& share = shares_[begin / WorkerPool::Grain];
        share.points.clear();
        for (int i = begin; i < end; ++i) collide(nearPairs_[i], share);
    });

    std::size_t count = 0;
    for (Share& share : std::span(shares_).first(shareCount))
        share.start = std::exchange(count, count + share.points.size());
    points_.resize(count);
    pool.forEach(shareCount, [&](int s, int) {
        std::ranges::copy(shares_[s].points, points_.data() + shares_[s].start);
    });
}

void ContactFinder::collide(const Pair& pair, Share& share) const {
    const Bound &a = bounds_[pair[0]], &b = bounds_[pair[1]];
    const Real clearance = clearanceOf(a, b), distanceSquared = (b.center - a.center).normSqr();
    if (distanceSquared > square(a.reach + b.reach + clearance + a.travel + b.travel)) return;
    // Shapes that move together still meet if something stops the one in front.
    const Real closing = std::sqrt(std::max((b.shift - a.shift).normSqr(),
                                            (b.laterShift - a.laterShift).normSqr())),
               margin = clearance + std::max({closing, a.travel, b.travel});
    if (distanceSquared > square(a.reach + b.reach + margin)) return;
    if (closing > Fast * sizeOf(a, b)) {
        if (!collideOnPath(pair, &Bound::shift, margin, share) &&
            ((a.shift == a.laterShift && b.shift == b.laterShift) ||
             !collideOnPath(pair, &Bound::laterShift, margin, share)))
            share.misses.push_back(pair);
        return;
    }
    share.manifold.clear();
    findManifold(*model_->compiled[pair[0]].shape, placements_[pair[0]].X_GS,
                 *model_->compiled[pair[1]].shape, placements_[pair[1]].X_GS, margin,
                 share.manifold);
    keep(pair, Vec3(0), share);
}

// Conservative advancement (Mirtich 1996), of the second shape along its path from the first. The
// gap of convex shapes is convex along it, so that Newton's method cannot overshoot. Their points
// are kept unless the margin is zero.
bool ContactFinder::collideOnPath(const Pair& pair, Vec3 Bound::* shift, Real margin,
                                  Share& share) const {
    constexpr int MostAdvances = 32;
    const Bound &a = bounds_[pair[0]], &b = bounds_[pair[1]];
    const CompiledShape &first = model_->compiled[pair[0]], &second = model_->compiled[pair[1]];
    const Vec3 path = b.*shift - a.*shift;
    const Real clearance = clearanceOf(a, b), length = path.norm();
    Real progress = 0;
    for (int count = 0;; ++count) {
        const Transform& X_G2 = placements_[pair[1]].X_GS;
        share.manifold.clear();
        findManifold(*first.shape, placements_[pair[0]].X_GS, *second.shape,
                     Transform(X_G2.R(), X_G2.p() + progress * path),
                     std::max(margin, clearance + length), share.manifold);
        if (share.manifold.empty()) return false;
        const ManifoldPoint& nearest =
            *std::ranges::min_element(share.manifold, {}, &ManifoldPoint::gap);
        if (nearest.gap <= clearance || count == MostAdvances) break;
        const Real closing =
            first.isConvex && second.isConvex ? -dot(nearest.normal, path) : length;
        if (nearest.gap - clearance > (1 - progress) * closing) return false;
        progress = std::min(progress + nearest.gap / closing, 1.0);
    }
    if (margin > 0) keep(pair, progress * path, share);
    return true;
}

/// Keeps the manifold in hand, for which the second shape has been moved.
void ContactFinder::keep(const Pair& pair, const Vec3& moved, Share& share) const {
    for (const auto& [position, normal, gap, id] : share.manifold)
        share.points.push_back({pair,
                                id,
                                {position - gap / 2 * normal - placements_[pair[0]].p_GM,
                                 position + gap / 2 * normal - moved - placements_[pair[1]].p_GM},
                                normal,
                                gap + std::max(-dot(normal, moved), 0.0)});
}

} // namespace carom::detail
