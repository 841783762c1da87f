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
/// Shapes that would overlap by no more than this slide past each other.
constexpr Real Graze = 1e-3;
/// A shorter move in a step is the solver's noise.
constexpr Real Still = 1e-6;

const ManifoldPoint& nearestOf(const std::vector<ManifoldPoint>& manifold) {
    return *std::ranges::min_element(manifold, {}, &ManifoldPoint::gap);
}

} // namespace

void ContactFinder::start(const ShapeModel& model) {
    model_ = &model;
    bounds_.clear();
    for (const CompiledShape& own : model.compiled) {
        Bound& bound = bounds_.emplace_back();
        bound.reach = own.shape->reach;
        bound.thickness = own.thickness;
        bound.isRound = own.shape->type == ShapeType::Sphere;
    }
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
            bound.center = body.p_GM + body.R_GM * own.centerInM;
            bound.travel = bound.turn = 0;
        }
    });
}

void ContactFinder::find(std::span<const SpatialVec> earlier,
                         std::span<const SpatialVec> velocities, Real horizon, WorkerPool& pool) {
    pool.forRanges(static_cast<int>(bounds_.size()), [&](int begin, int end) {
        for (int i = begin; i < end; ++i) {
            move(i, velocities[i], horizon);
            bounds_[i].shift = bounds_[i].laterShift;
            bounds_[i].coast = shiftOf(i, earlier[i], horizon);
        }
    });
    search(pool);
}

/// Returns true if the shape goes much farther than it was known to.
bool ContactFinder::move(int shape, const SpatialVec& V, Real horizon) {
    Bound& bound = bounds_[shape];
    bound.laterShift = shiftOf(shape, V, horizon);
    const Real travel = std::max(bound.travel, bound.laterShift.norm()),
               turn = bound.isRound ? 0 : std::clamp(horizon * V[0].norm(), bound.turn, 2.0),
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
            if (!isSurprised && advanceToTouch(pair, &Bound::laterShift, 0, share))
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

// The first shapes of the pairs come in order. The second ones do not.
CAROM_INLINE void ContactFinder::prefetchAfter(int pair) const {
    const int next = pair + PrefetchLead, later = next + PrefetchLead;
    if (later >= std::ssize(nearPairs_)) return;
    const int shape = nearPairs_[later][1];
    prefetch(&bounds_[shape]);
    prefetch(&placements_[shape]);
    prefetch(&model_->compiled[shape].shape);
    prefetch(model_->compiled[nearPairs_[next][1]].shape);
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
        for (int i = begin; i < end; ++i) {
            prefetchAfter(i);
            collide(nearPairs_[i], share);
        }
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
    std::optional<Vec3> moved = Vec3(0);
    if (closing <= Fast * sizeOf(a, b)) {
        findAt(pair, *moved, margin, share.manifold);
    } else {
        moved = advanceToTouch(pair, &Bound::shift, margin, share);
        if (!moved && (a.shift != a.laterShift || b.shift != b.laterShift))
            moved = advanceToTouch(pair, &Bound::laterShift, margin, share);
    }
    if (!moved) share.misses.push_back(pair);
    else if (!share.manifold.empty()) keep(pair, lookBeyond(pair, *moved, margin, share), share);
}

/// With the second shape moved.
void ContactFinder::findAt(const Pair& pair, const Vec3& moved, Real margin,
                           std::vector<ManifoldPoint>& manifold) const {
    const Transform& X_G2 = placements_[pair[1]].X_GS;
    manifold.clear();
    findManifold(*model_->compiled[pair[0]].shape, placements_[pair[0]].X_GS,
                 *model_->compiled[pair[1]].shape, Transform(X_G2.R(), X_G2.p() + moved), margin,
                 manifold);
}

// Conservative advancement (Mirtich 1996). The gap of convex shapes is convex along the path, so
// that Newton's method cannot overshoot.
std::optional<Vec3> ContactFinder::advanceToTouch(const Pair& pair, Vec3 Bound::* shift,
                                                  Real margin, Share& share) const {
    constexpr int MostAdvances = 32;
    const Bound &a = bounds_[pair[0]], &b = bounds_[pair[1]];
    const bool isConvex = model_->compiled[pair[0]].isConvex && model_->compiled[pair[1]].isConvex;
    const Vec3 path = b.*shift - a.*shift;
    const Real clearance = clearanceOf(a, b), length = path.norm();
    Real progress = 0;
    for (int count = 0;; ++count) {
        findAt(pair, progress * path, std::max(margin, clearance + length), share.manifold);
        if (share.manifold.empty()) return {};
        const ManifoldPoint& nearest = nearestOf(share.manifold);
        if (nearest.gap <= clearance || count == MostAdvances) return progress * path;
        const Real closing = isConvex ? -dot(nearest.normal, path) : length;
        if (nearest.gap - clearance > (1 - progress) * closing) return {};
        progress = std::min(progress + nearest.gap / closing, 1.0);
    }
}

// A contact stands for a whole plane, but its shapes may end short of it: a box is not stopped by
// the side of the next flush tile, nor by the rim of a chute that it clears. So the second shape is
// pushed through the plane. If it meets little there, and what it meets parts the shapes now as
// well, that takes the place of the contact.
Vec3 ContactFinder::lookBeyond(const Pair& pair, const Vec3& moved, Real margin,
                               Share& share) const {
    const Bound &a = bounds_[pair[0]], &b = bounds_[pair[1]];
    if (a.reach + b.reach == Infinity || (a.isRound && b.isRound)) return moved;
    const ManifoldPoint& nearest = nearestOf(share.manifold);
    const Vec3 normal = nearest.normal;
    const Real size = sizeOf(a, b), gap = nearest.gap - dot(normal, moved),
               closing = -std::min(dot(normal, b.shift - a.shift),
                                   dot(normal, b.laterShift - a.laterShift));
    if (gap - closing > Slack * size || gap < -Graze * size) return moved;

    // The forces are left out of the way there, since other contacts may bear them.
    Vec3 probe = b.coast - a.coast;
    const Real coasting = -dot(normal, probe),
               depth = std::clamp(coasting - gap, 4 * Graze * size, Fast * size);
    if (coasting > gap + depth) probe *= (gap + depth) / coasting;
    else probe -= (gap + depth - coasting) * normal;
    findAt(pair, probe, margin + probe.norm(), share.beyond);
    const auto isAside = [&](const ManifoldPoint& point) {
        return point.gap > -depth / 2 && point.gap - dot(point.normal, probe) >= -Graze * size;
    };
    if (share.beyond.empty() || !std::ranges::all_of(share.beyond, isAside)) return moved;

    // Where edge meets edge, each plane hides the other. The shapes move along the true one, and if
    // they are at rest there, neither holds them.
    const ManifoldPoint& other = nearestOf(share.beyond);
    const Real otherCoasting = -dot(other.normal, b.coast - a.coast);
    if (std::max(coasting, otherCoasting) < Still * size &&
        other.gap - dot(other.normal, probe) < Graze * size)
        share.beyond.clear();
    else if (otherCoasting > coasting) return moved;
    std::swap(share.manifold, share.beyond);
    return probe;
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
