#include "Simmath/collision/detail/Patch.h"

#include <bit>

namespace carom::detail {

namespace {

constexpr std::size_t MostPatchPoints = 8;

/// A round side that lies along an edge of a polygon, and not on its face, touches that edge alone.
/// Against the polygon, it would be beside the overlap as often as in it.
void narrowToEdgeAlong(const Facet& side, const Vec3& direction, Facet& polygon) {
    constexpr Real ParallelCosine = 0.9995; // Of 1.8 degrees.
    if (side.count != 2 || side.sideRadius == 0 || polygon.count < 3 || polygon.discRadius > 0 ||
        dot(polygon.normal, direction) > ParallelCosine)
        return;
    const auto corners = polygon.outline();
    const auto heightOf = [&](const Facet::Corner& c) { return dot(c.position, direction); };
    const int top = int(std::ranges::max_element(corners, {}, heightOf) - corners.begin());
    const Vec3 axis = side.corners[1].position - side.corners[0].position;
    for (const int start : {top, top + polygon.count - 1}) {
        const Facet::Corner &from = corners[start % polygon.count],
                            &to = corners[(start + 1) % polygon.count];
        const Vec3 along = to.position - from.position;
        if (square(dot(along, axis)) > square(ParallelCosine) * along.normSqr() * axis.normSqr())
            // Copies, since it overwrites its corners.
            return polygon.setSegment(Facet::Corner(from), Facet::Corner(to), direction);
    }
}

} // namespace

/// A facet as seen along the normal: the lines that bound it, and where the other's corners lie.
class Patch::Outline {
public:
    /// The facet looks along the normal if the sense is 1, and against it if -1.
    Outline(const Facet& givenFacet, const Vec3& normal, Real sense, bool givenIsDisc, Real slack,
            Real sideSlack)
        : facet(givenFacet), isDisc(givenIsDisc),
          edgeCount(facet.count < 3 ? facet.count - 1 : facet.count), normal_(normal),
          slope_(facet.normal * (1 / dot(facet.normal, normal))), slack_(slack) {
        if (isDisc || facet.count == 1) return;
        for (int i = 0; i < facet.count; ++i)
            addLine(sense * (at(next(i)) - at(i)) % normal, at(i), sideSlack);
        if (facet.count > 2) return;
        const Vec3 along = at(1) - at(0), level = along - dot(along, normal) * normal;
        addLine(level, at(1), slack);
        addLine(-level, at(0), slack);
    }

    const Vec3& at(int corner) const { return facet.corners[corner].position; }
    int next(int corner) const { return corner + 1 == facet.count ? 0 : corner + 1; }

    /// How far along the normal the facet's plane is from a point.
    Real heightAbove(const Vec3& point) const { return dot(slope_, at(0) - point); }
    Vec3 fromDiscCenter(const Vec3& point) const {
        return point + heightAbove(point) * normal_ - facet.discCenter;
    }
    /// It is not scaled to a length.
    Real excessOver(int line, const Vec3& point) const {
        return dot(lines_[line].outward, point) - lines_[line].offset;
    }

    /// Moves a point sideways, to lie over a segment.
    void center(Vec3& point) const {
        point -= excessOver(0, point) / lines_[0].outward.normSqr() * lines_[0].outward;
    }

    /// Notes where a corner of the other facet lies, and tells whether that is over this one.
    bool locate(int corner, const Vec3& point) {
        if (isDisc) return fromDiscCenter(point).normSqr() <= square(facet.discRadius + slack_);
        std::uint64_t outside = 0, inside = 0;
        for (int i = 0; i < lineCount_; ++i) {
            const Real excess = excessOver(i, point);
            outside |= std::uint64_t(excess > lines_[i].slack) << i;
            inside |= std::uint64_t(excess < -lines_[i].slack) << i;
        }
        outside_[corner] = outside;
        inside_[corner] = inside;
        return outside == 0 && lineCount_ > 0;
    }
    /// A bit for each line that clearly passes between two corners that have been located.
    std::uint64_t linesBetween(int from, int to) const {
        return (outside_[from] & inside_[to]) | (inside_[from] & outside_[to]);
    }

    const Facet& facet;
    const bool isDisc;
    const int edgeCount;

private:
    struct Line {
        Vec3 outward;
        Real offset, slack;
    };

    void addLine(const Vec3& outward, const Vec3& through, Real slack) {
        lines_[lineCount_++] = {outward, dot(outward, through), slack * outward.norm()};
    }

    Vec3 normal_, slope_;
    Real slack_;
    int lineCount_ = 0;
    std::array<Line, Facet::MostCorners> lines_;
    // For each corner of the other facet, bit i is set if it is clearly on that side of line i.
    std::array<std::uint64_t, Facet::MostCorners> outside_, inside_;
};

void Patch::addOverlapOf(const Facet& first, const Facet& second) {
    // A round side departs from its tangent plane by less than the tolerance over this half-width.
    const bool areSegments = first.count == 2 && second.count == 2;
    const Real sideSlack =
        areSegments ? tolerance_ + std::sqrt(tolerance_ * (first.sideRadius + second.sideRadius))
                    : tolerance_;
    // Of two discs, the smaller counts as the polygon of its samples.
    const bool isFirstDisc = first.discRadius > 0 && first.discRadius >= second.discRadius;
    Outline a(first, normal_, 1, isFirstDisc, tolerance_, sideSlack);
    Outline b(second, normal_, -1, !isFirstDisc && second.discRadius > 0, tolerance_, sideSlack);

    const std::size_t start = count_;
    addCornersOf(a, b, sideSlack);
    if (areSegments) // A point may be beside the rounder one, but not beside an edge.
        for (std::size_t i = start; i < count_; ++i)
            (first.sideRadius < second.sideRadius ? a : b).center(points_[i].onFirst);
}

void Patch::addCornersOf(Outline& a, Outline& b, Real sideSlack) {
    const Facet &first = a.facet, &second = b.facet;
    const std::size_t start = count_;
    for (int j = 0; j < second.count; ++j)
        if (const Vec3& corner = b.at(j); a.locate(j, corner)) {
            const Real height = a.heightAbove(corner);
            add({corner + height * normal_, -height, first.id, second.corners[j].vertex});
        }
    if (count_ - start == std::size_t(second.count) && !b.isDisc) return;
    for (int i = 0; i < first.count; ++i)
        if (const Vec3& corner = a.at(i); b.locate(i, corner))
            addUnlessPresent({corner, b.heightAbove(corner), first.corners[i].vertex, second.id},
                             sideSlack);

    if (a.isDisc) addRimCrossings(a, b, true);
    else if (b.isDisc) addRimCrossings(b, a, false);
    else addEdgeCrossings(a, b);
}

void Patch::addUnlessPresent(const Point& point, Real slack) {
    for (const Point& other : points())
        if ((other.onFirst - point.onFirst).normSqr() <= square(3 * slack)) return;
    add(point);
}

// Where an end of one edge is within the slack of the other, that corner stands for the crossing.
void Patch::addEdgeCrossings(const Outline& first, const Outline& second) {
    for (int i = 0; i < first.edgeCount; ++i)
        for (std::uint64_t lines = second.linesBetween(i, first.next(i)); lines != 0;
             lines &= lines - 1) {
            const int j = std::countr_zero(lines);
            if (j >= second.edgeCount || (first.linesBetween(j, second.next(j)) >> i & 1) == 0)
                continue;
            const Vec3 &from = first.at(i), &to = first.at(first.next(i));
            const Real before = second.excessOver(j, from), after = second.excessOver(j, to);
            const Vec3 crossing = from + before / (before - after) * (to - from);
            add({crossing, second.heightAbove(crossing), first.facet.corners[i].edge,
                 second.facet.corners[j].edge});
        }
}

void Patch::addRimCrossings(const Outline& disc, const Outline& other, bool isDiscFirst) {
    for (int j = 0; j < other.edgeCount; ++j) {
        const Vec3 &from = other.at(j), &to = other.at(other.next(j));
        const Vec3 start = disc.fromDiscCenter(from), along = disc.fromDiscCenter(to) - start;
        const Real middle = -dot(start, along) / along.normSqr(),
                   room = square(disc.facet.discRadius) - (start + middle * along).normSqr();
        if (!(room > 0)) continue;
        const Real spread = std::sqrt(room / along.normSqr());
        for (const int end : {0, 1}) {
            const Real share = end == 0 ? middle - spread : middle + spread;
            if (share <= 0 || share >= 1) continue;
            const Vec3 onEdge = from + share * (to - from);
            const Real height = disc.heightAbove(onEdge);
            const Feature rim = disc.facet.corners[end].edge, edge = other.facet.corners[j].edge;
            addUnlessPresent(isDiscFirst ? Point{onEdge + height * normal_, -height, rim, edge}
                                         : Point{onEdge, height, edge, rim},
                             tolerance_);
        }
    }
}

void Patch::addContactOf(const Core& first, const Core& second, const Separation& separation) {
    Facet firstFacet, secondFacet;
    first.findFacet(normal_, firstFacet);
    second.findFacet(-normal_, secondFacet);
    narrowToEdgeAlong(secondFacet, normal_, firstFacet);
    narrowToEdgeAlong(firstFacet, -normal_, secondFacet);
    addOverlapOf(firstFacet, secondFacet);
    // A corner that is just beside a sloping facet would seem to be deeper than it is.
    for (std::size_t i = 0; i < count_; ++i)
        points_[i].gap = std::max(points_[i].gap, separation.gap);
    if (leastGap() <= separation.gap + tolerance_) return;

    const Point nearest{separation.onFirst, separation.gap, firstFacet.id, secondFacet.id};
    const auto namesake =
        std::find_if(points_.begin(), points_.begin() + count_, [&](const Point& p) {
            return p.first == nearest.first && p.second == nearest.second;
        });
    if (namesake == points_.begin() + count_) add(nearest);
    else *namesake = nearest;
}

Real Patch::leastGap() const {
    Real least = Infinity;
    for (const Point& point : points()) least = std::min(least, point.gap);
    return least;
}

// Each choice is the point furthest from those chosen. A tie goes to the earlier point, so that
// noise does not change the choice in a regular polygon.
void Patch::thinOut() {
    const Real least = leastGap();
    std::swap(points_[0], *std::ranges::find_if(points_, [&](const Point& point) {
                  return point.gap <= least + tolerance_;
              }));
    std::array<Real, std::tuple_size_v<decltype(points_)>> clearance;
    clearance.fill(Infinity);
    for (std::size_t chosen = 1; chosen < MostPatchPoints; ++chosen) {
        std::size_t best = chosen;
        for (std::size_t i = chosen; i < count_; ++i) {
            const Real distance = (points_[i].onFirst - points_[chosen - 1].onFirst).norm();
            clearance[i] = std::min(clearance[i], distance);
            if (clearance[i] > clearance[best] + tolerance_) best = i;
        }
        std::swap(points_[chosen], points_[best]);
        std::swap(clearance[chosen], clearance[best]);
    }
    count_ = MostPatchPoints;
}

void Patch::appendTo(std::vector<ManifoldPoint>& manifold, Real firstRadius, Real secondRadius,
                     Real margin) {
    const Real radii = firstRadius + secondRadius;
    const auto isFar = [&](const Point& point) { return !(point.gap - radii <= margin); };
    if (count_ > MostPatchPoints)
        count_ -= std::ranges::remove_if(std::span(points_).first(count_), isFar).size();
    if (count_ > MostPatchPoints) thinOut();
    for (const Point& point : points())
        if (!isFar(point))
            appendPoint(point.onFirst + firstRadius * normal_, normal_, point.gap - radii,
                        idOfFeatures(point.first, point.second), manifold);
}

void appendPatch(const Core& first, const Core& second, const Separation& separation, Real margin,
                 std::vector<ManifoldPoint>& points) {
    Patch patch(separation.normal, ManifoldResolution * std::min(first.reach, second.reach));
    patch.addContactOf(first, second, separation);
    patch.appendTo(points, first.radius, second.radius, margin);
}

void collideConvexShapes(const Shape& first, const Transform& X_G1, const Shape& second,
                         const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    const Core a(first, X_G1), b(second, X_G2);
    if (const auto separation = findSeparation(a, b, margin + a.radius + b.radius))
        appendPatch(a, b, *separation, margin, points);
}

} // namespace carom::detail
