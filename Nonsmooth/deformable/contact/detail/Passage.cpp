#include "Nonsmooth/deformable/contact/detail/Passage.h"

namespace carom::detail {

namespace {

using Segment = std::array<Vec3, 2>;

// The distance from a convex shape is convex along a line.
Real findDistanceOfSegment(const Shape& shape, const Vec3& from, const Vec3& to) {
    if (from == to) return shape.nearest(from).distance;
    Real low = 0, high = 1;
    SurfacePoint nearest{};
    for (int halving = 0; halving < 20; ++halving) {
        const Real middle = (low + high) / 2;
        nearest = shape.nearest(from + middle * (to - from));
        (dot(nearest.normal, to - from) < 0 ? low : high) = middle;
    }
    return nearest.distance;
}

// Conservative advancement: a distance cannot shrink by more than the ends travel.
Real findShareBeforePassage(const Shape& shape, const Segment& from, const Segment& to) {
    constexpr Real LeastAdvance = 1e-5;
    const Real radius = min(shape.size),
               travel = std::max((to[0] - from[0]).norm(), (to[1] - from[1]).norm());
    if (travel < radius / 4 ||
        shape.nearest(from[0]).distance > travel + (from[1] - from[0]).norm())
        return 1;
    for (Real last = 0, share = 0; last < 1;) {
        const Real gap = findDistanceOfSegment(shape, from[0] + share * (to[0] - from[0]),
                                               from[1] + share * (to[1] - from[1]));
        if (share == 0 && gap < -radius / 8) break;
        if (gap < -radius / 2) return last;
        last = share;
        share = std::min(share + std::max((std::max(gap, 0.0) + radius / 4) / travel, LeastAdvance),
                         1.0);
    }
    return 1;
}

} // namespace

Passage findFirstPassage(const Surfaces& surfaces, const Placement& from, const Placement& to) {
    Passage first;
    for (const Surfaces::Meeting& meeting : surfaces.meetings) {
        const Surfaces::Surface &mesh = surfaces.surfaces[meeting.first],
                                &smooth = surfaces.surfaces[meeting.second];
        if (!smooth.isSmooth() || smooth.shape->type == ShapeType::HalfSpace) continue;
        const auto follow = [&](int one, int other) {
            const auto segmentAt = [&](const Placement& at) {
                const Transform& X_GS = at.obstacles[smooth.obstacle()];
                return Segment{~X_GS * at.points[one], ~X_GS * at.points[other]};
            };
            const Real share =
                findShareBeforePassage(*smooth.shape, segmentAt(from), segmentAt(to));
            if (share < first.share) first = {share, &meeting};
        };
        for (int f = mesh.firstFace; f < mesh.endFace; ++f)
            for (const int own :
                 meeting.isFull ? surfaces.faces[f].ownEdges : surfaces.faces[f].ownPoints) {
                if (own < 0) continue;
                meeting.isFull ? follow(surfaces.edges[own].ends[0], surfaces.edges[own].ends[1])
                               : follow(own, own);
            }
    }
    return first;
}

} // namespace carom::detail
