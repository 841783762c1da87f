// The expanding polytope algorithm of van den Bergen (2001). A polytope grows inside the difference
// of two cores until its face that is nearest to the origin lies on the difference's boundary.
#include "Simmath/collision/detail/Simplex.h"

namespace carom::detail {

namespace {

__extension__ using WideInteger = __int128;

/// Flat faces and straight sides give many points in one plane, and rounding would let them fold
/// the polytope. Its points therefore lie on a grid, on which the side of a face is found exactly.
class ExpandingPolytope {
public:
    struct Face {
        std::array<int, 3> corners;
        Vec3 inward; ///< As the normal of a Separation is.
        Real gap;    ///< It is negative if the origin is inside.
    };

    /// With 2^40 steps across the width, volumes fit in 128 bits.
    ExpandingPolytope(const Simplex& tetrahedron, Real width) : step_(std::ldexp(width, -40)) {
        for (const DifferencePoint& point : tetrahedron.points) addPoint(point);
        const int swapped = int(volumeOver({0, 1, 2}, 3) < 0), a = swapped, b = 1 - swapped;
        for (const std::array<int, 3>& corners :
             {std::array{a, b, 2}, {a, 3, b}, {a, 2, 3}, {b, 3, 2}})
            addFace(corners);
    }

    bool isFull() const { return pointCount_ == MostPoints; }
    const Face& nearestFace() const { return *std::ranges::max_element(faces(), {}, &Face::gap); }

    /// Replaces the faces that see the point by a cone.
    void expandTo(const DifferencePoint& point) {
        const int apex = addPoint(point);
        const auto isHidden = [&](const Face& face) {
            const Real rough = dot(face.inward, points_[apex].offset) - face.gap;
            return std::abs(rough) > step_ ? rough > 0 : volumeOver(face.corners, apex) >= 0;
        };
        const auto seen = std::ranges::partition(std::span(faces_).first(faceCount_), isHidden);

        std::array<std::array<int, 2>, 3 * MostFaces> rim;
        auto end = rim.begin();
        for (const Face& face : seen)
            for (int k = 0; k < 3; ++k) {
                const int from = face.corners[k], to = face.corners[(k + 1) % 3];
                const auto twin = std::find(rim.begin(), end, std::array{to, from});
                if (twin == end) *end++ = {from, to};
                else *twin = *--end;
            }
        faceCount_ -= seen.size();
        for (const auto& [from, to] : std::span(rim.begin(), end)) addFace({from, to, apex});
    }

    /// The first core's point at the place of the polytope's surface that is nearest to the offset.
    Vec3 findPointOnFirst(const Vec3& offset) const {
        DifferencePoint best{Vec3(Infinity), points_[0].onFirst};
        const auto consider = [&](const Face& face) {
            if (square(dot(face.inward, offset) - face.gap) >= best.offset.normSqr()) return;
            Simplex triangle;
            for (const int corner : face.corners)
                triangle.points[triangle.count++] = {points_[corner].offset - offset,
                                                     points_[corner].onFirst};
            const DifferencePoint own = triangle.reduce();
            if (own.offset.normSqr() < best.offset.normSqr()) best = own;
        };
        consider(nearestFace()); // It is nearly always the one, and then rules out the rest.
        std::ranges::for_each(faces(), consider);
        return best.onFirst;
    }

private:
    static constexpr int MostPoints = 512, MostFaces = 2 * MostPoints;

    std::span<const Face> faces() const { return std::span(faces_).first(faceCount_); }

    int addPoint(const DifferencePoint& point) {
        points_[pointCount_].onFirst = point.onFirst;
        for (int i = 0; i < 3; ++i) {
            grid_[pointCount_][i] = std::int64_t(point.offset[i] / step_);
            points_[pointCount_].offset[i] = Real(grid_[pointCount_][i]) * step_;
        }
        return pointCount_++;
    }

    /// Component i of twice the triangle's area, in steps.
    WideInteger areaOf(const std::array<int, 3>& corners, int i) const {
        const auto &a = grid_[corners[0]], &b = grid_[corners[1]], &c = grid_[corners[2]];
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        return WideInteger(b[j] - a[j]) * (c[k] - a[k]) - WideInteger(b[k] - a[k]) * (c[j] - a[j]);
    }

    WideInteger volumeOver(const std::array<int, 3>& corners, int apex) const {
        WideInteger volume = 0;
        for (int i = 0; i < 3; ++i)
            volume += areaOf(corners, i) * (grid_[apex][i] - grid_[corners[0]][i]);
        return volume;
    }

    void addFace(const std::array<int, 3>& corners) {
        const Vec3 area(Real(areaOf(corners, 0)), Real(areaOf(corners, 1)),
                        Real(areaOf(corners, 2))),
            inward = area * (1 / area.norm());
        faces_[faceCount_++] = {corners, inward, dot(inward, points_[corners[0]].offset)};
    }

    Real step_;
    std::array<DifferencePoint, MostPoints> points_;
    std::array<std::array<std::int64_t, 3>, MostPoints> grid_;
    std::array<Face, MostFaces> faces_;
    int pointCount_ = 0;
    std::size_t faceCount_ = 0;
};

/// The part of a vector that is at right angles to a point, a segment or a triangle.
Vec3 partAcross(const Simplex& simplex, const Vec3& v) {
    if (simplex.count == 1) return v;
    const Vec3 along = simplex.points[1].offset - simplex.points[0].offset;
    if (simplex.count == 2) return along % (v % along) / along.normSqr();
    const Vec3 normal = along % (simplex.points[2].offset - simplex.points[0].offset);
    return dot(normal, v) / normal.normSqr() * normal;
}

Vec3 directionAcross(const Simplex& simplex) {
    const std::array parts{partAcross(simplex, Vec3(1, 0, 0)), partAcross(simplex, Vec3(0, 1, 0)),
                           partAcross(simplex, Vec3(0, 0, 1))};
    return std::ranges::max(parts, {}, [](const Vec3& v) { return v.normSqr(); }).normalize();
}

} // namespace

Separation findPenetration(const Core& first, const Core& second, Simplex start) {
    const Real scale = first.reach + second.reach, accuracy = SeparationAccuracy * scale;
    Simplex simplex{{start.points[0]}, 1};
    const auto takeIfClear = [&](const DifferencePoint& point) {
        const bool isClear =
            partAcross(simplex, point.offset - simplex.points[0].offset).norm() > accuracy;
        if (isClear) simplex.points[simplex.count++] = point;
        return isClear;
    };
    for (int i = 1; i < start.count; ++i) takeIfClear(start.points[i]);
    while (simplex.count < 4) {
        const Vec3 across = directionAcross(simplex);
        const DifferencePoint least = findLeastAlong(first, second, across);
        // Otherwise the origin is on the boundary, as it always is where the difference is flat.
        if (!takeIfClear(least)) return {across, dot(across, least.offset), start.reduce().onFirst};
    }

    ExpandingPolytope polytope(simplex, 2 * scale);
    Separation best{Vec3(1, 0, 0), -Infinity, first.center};
    for (;;) {
        const ExpandingPolytope::Face& face = polytope.nearestFace();
        const DifferencePoint least = findLeastAlong(first, second, face.inward);
        if (const Real gap = dot(face.inward, least.offset); gap > best.gap) {
            best.normal = face.inward;
            best.gap = gap;
        }
        if (!(face.gap - best.gap > accuracy) || polytope.isFull()) break;
        polytope.expandTo(least);
    }
    best.onFirst = polytope.findPointOnFirst(best.gap * best.normal);
    return best;
}

} // namespace carom::detail
