// The expanding polytope algorithm of van den Bergen (2001). A polytope grows inside the difference
// of two cores until its face that is nearest to the origin lies on the difference's boundary.
#include "Simmath/collision/detail/Simplex.h"

namespace carom::detail {

namespace {

class ExpandingPolytope {
public:
    struct Face {
        std::array<int, 3> corners;
        Vec3 inward; ///< As the normal of a Separation is.
        Real gap;    ///< It is negative if the origin is inside.
    };

    ExpandingPolytope(const Simplex& tetrahedron, Real noise) : noise_(noise) {
        for (const DifferencePoint& point : tetrahedron.points) points_[pointCount_++] = point;
        if (dot(at(1) - at(0), (at(2) - at(0)) % (at(3) - at(0))) < 0)
            std::swap(points_[0], points_[1]);
        for (const auto& [a, b, c] : {std::array{0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}})
            addFace(a, b, c);
    }

    const Face& nearestFace() const { return *std::ranges::max_element(faces(), {}, &Face::gap); }

    /// Replaces the faces that see the point by a cone. It changes nothing, and returns false, if
    /// there is no room or if rounding has left those faces without one simple rim.
    bool expandTo(const DifferencePoint& point) {
        if (pointCount_ == MostPoints) return false;
        const auto hidden = [&](const Face& face) {
            return dot(face.inward, point.offset) >= face.gap - noise_;
        };
        const auto seen = std::ranges::partition(std::span(faces_).first(faceCount_), hidden);

        std::array<std::pair<int, int>, 3 * MostFaces> rim;
        auto end = rim.begin();
        for (const Face& face : seen)
            for (int k = 0; k < 3; ++k) {
                const int from = face.corners[k], to = face.corners[(k + 1) % 3];
                const auto twin = std::find(rim.begin(), end, std::pair(to, from));
                if (twin == end) *end++ = {from, to};
                else *twin = *--end;
            }
        if (end == rim.begin() || end - rim.begin() > std::ssize(seen) + 2) return false;

        faceCount_ -= seen.size();
        points_[pointCount_] = point;
        for (const auto& [from, to] : std::span(rim.begin(), end)) addFace(from, to, pointCount_);
        ++pointCount_;
        return true;
    }

    /// The first core's point at the place of the polytope's surface that is nearest to the offset.
    Vec3 findPointOnFirst(const Vec3& offset) const {
        DifferencePoint best{Vec3(Infinity), points_[0].onFirst};
        const auto consider = [&](const Face& face) {
            if (square(dot(face.inward, offset) - face.gap) >= best.offset.normSqr()) return;
            Simplex triangle;
            for (const int corner : face.corners)
                triangle.points[triangle.count++] = {at(corner) - offset, points_[corner].onFirst};
            const DifferencePoint own = triangle.reduce();
            if (own.offset.normSqr() < best.offset.normSqr()) best = own;
        };
        consider(nearestFace()); // It is nearly always the one, and then rules out the rest.
        std::ranges::for_each(faces(), consider);
        return best.onFirst;
    }

private:
    static constexpr int MostPoints = 256, MostFaces = 2 * MostPoints;

    std::span<const Face> faces() const { return std::span(faces_).first(faceCount_); }
    const Vec3& at(int point) const { return points_[point].offset; }

    void addFace(int a, int b, int c) {
        const Vec3 area = (at(b) - at(a)) % (at(c) - at(a));
        const Real size = area.norm();
        // A face without area sees no point, and is never the nearest.
        if (size == 0) faces_[faceCount_++] = {{a, b, c}, Vec3(0), -Infinity};
        else faces_[faceCount_++] = {{a, b, c}, area / size, dot(area, at(a)) / size};
    }

    std::array<DifferencePoint, MostPoints> points_;
    std::array<Face, MostFaces> faces_;
    int pointCount_ = 0;
    std::size_t faceCount_ = 0;
    Real noise_;
};

/// A unit vector at right angles to a point, a segment or a triangle.
Vec3 directionAcross(const Simplex& simplex) {
    if (simplex.count == 1) return {1, 0, 0};
    const Vec3 along = simplex.points[1].offset - simplex.points[0].offset;
    if (simplex.count == 2) return UnitVec3(along).perp();
    return (along % (simplex.points[2].offset - simplex.points[0].offset)).normalize();
}

} // namespace

Separation findPenetration(const Core& first, const Core& second, Simplex simplex) {
    const Real scale = first.reach + second.reach, accuracy = SeparationAccuracy * scale;
    const Vec3 shared = Simplex(simplex).reduce().onFirst;
    while (simplex.count < 4) {
        const Vec3 across = directionAcross(simplex);
        const DifferencePoint least = findLeastAlong(first, second, across);
        const Real gap = dot(across, least.offset);
        // The origin is on the boundary, as it always is where the difference is flat.
        if (gap >= dot(across, simplex.points[0].offset) - accuracy) return {across, gap, shared};
        simplex.points[simplex.count++] = least;
    }

    ExpandingPolytope polytope(simplex, 100 * Eps * scale);
    Separation best{Vec3(1, 0, 0), -Infinity, shared};
    for (bool isGrowing = true; isGrowing;) {
        const ExpandingPolytope::Face& face = polytope.nearestFace();
        const DifferencePoint least = findLeastAlong(first, second, face.inward);
        if (const Real gap = dot(face.inward, least.offset); gap > best.gap) {
            best.normal = face.inward;
            best.gap = gap;
        }
        isGrowing = face.gap - best.gap > accuracy && polytope.expandTo(least);
    }
    best.onFirst = polytope.findPointOnFirst(best.gap * best.normal);
    return best;
}

} // namespace carom::detail
