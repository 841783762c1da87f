// Where two facets lie over each other, as seen along the normal of their contact.
#pragma once

#include "Simmath/collision/detail/Separation.h"

namespace carom::detail {

class Patch {
public:
    struct Point {
        Vec3 onFirst;
        Real gap; ///< Between the cores.
        Feature first, second;
    };

    Patch(const Vec3& normal, Real tolerance) : normal_(normal), tolerance_(tolerance) {}

    /// Adds the corners of each facet that lie over the other, and the crossings of their edges.
    /// Those are the corners of the overlap, each named by the features that make it.
    void addOverlapOf(const Facet& first, const Facet& second);
    /// The overlap of the facets that the cores turn to each other, and the point of the separation
    /// if that misses it. The separation's normal is the patch's.
    void addContactOf(const Core& first, const Core& second, const Separation& separation);
    void add(const Point& point) {
        if (count_ < points_.size()) points_[count_++] = point;
    }

    std::span<const Point> points() const { return {points_.data(), count_}; }
    Real leastGap() const;

    /// Rounds the cores, and appends at most eight points: the deepest, and others that lie apart.
    void appendTo(std::vector<ManifoldPoint>& manifold, Real firstRadius, Real secondRadius,
                  Real margin);

private:
    class Outline;

    void addCornersOf(Outline& a, Outline& b, Real sideSlack);
    void addUnlessPresent(const Point& point, Real slack);
    void addEdgeCrossings(const Outline& first, const Outline& second);
    void addRimCrossings(const Outline& disc, const Outline& other, bool isDiscFirst);
    void thinOut();

    Vec3 normal_;
    Real tolerance_;
    std::size_t count_ = 0;
    std::array<Point, 2 * Facet::MostCorners + 1> points_;
};

void appendPatch(const Core& first, const Core& second, const Separation& separation, Real margin,
                 std::vector<ManifoldPoint>& points);

} // namespace carom::detail
