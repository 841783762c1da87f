// A mesh with a convex shape. A face pushes only along its normal, a ridge only between the normals
// of its faces, and a peak only where it leads. Other edges and vertices do not push at all, so
// nothing snags on them.
#include "Simmath/collision/detail/MeshFeatures.h"
#include "Simmath/collision/detail/Patch.h"

namespace carom::detail {

namespace {

PlacedBox boxAround(const Shape& convex, const Transform& X) {
    if (convex.type == ShapeType::ConvexHull)
        return PlacedBox(X * static_cast<const MeshShape&>(convex).nodes[0].bounds);
    if (convex.type != ShapeType::Capsule) return {X, convex.size};
    return {X, Vec3(convex.size[0], convex.size[0], convex.reach)};
}

/// It works in the mesh's frame.
class MeshAndConvex {
public:
    MeshAndConvex(const MeshShape& mesh, const Shape& convex, const Transform& X_MC,
                  Candidates& found)
        : mesh_(mesh), convex_(convex), X_MC_(X_MC), core_(convex, X_MC), found_(found) {}

    void visitFace(int index);
    void addWayOutIfBuried();

private:
    using Origin = Candidate::Origin;

    void addFace(int index, Real floor);
    void addRidge(int edge);
    void addRidgeAlong(const Ridge& ridge, const Vec3& normal);
    void addPeak(int vertex);
    void offer(const Patch::Point& point, const Vec3& normal, Real floor, Origin origin,
               bool isTentative, const Candidate::Piece& piece);

    bool meetsFace(int face) const;
    bool isOverlap(const Patch::Point& point, const Vec3& onConvex, Real gap) const;

    Candidate::Piece cornersOf(int face) const {
        return {mesh_.corner(face, 0), mesh_.corner(face, 1), mesh_.corner(face, 2)};
    }
    /// From a point up to the lowest of the convex shape.
    Real floorOver(const Vec3& point, const Vec3& normal) const {
        return dot(normal, core_.support(-normal) - point) - core_.radius;
    }
    SurfacePoint nearestOfConvex(const Vec3& point) const {
        return convex_.nearest(X_MC_.shiftBaseStationToFrame(point));
    }

    const MeshShape& mesh_;
    const Shape& convex_;
    const Transform& X_MC_;
    const Core core_;
    Candidates& found_;
    std::span<const int> facesInHand_;
};

// An edge or a vertex is left to one of its faces, which is near whenever it is.
void MeshAndConvex::visitFace(int index) {
    const MeshShape::Face& face = mesh_.faces[index];
    const Real floor = floorOver(face.centroid, face.normal);
    if (floor > found_.limit) return;
    addFace(index, floor);
    for (int k = 0; k < 3; ++k) {
        const MeshShape::Edge& edge = mesh_.edges[face.edges[k]];
        const MeshShape::Vertex& vertex = mesh_.vertices[face.vertices[k]];
        if (edge.bend > 0 && edge.faces[0] == index) addRidge(face.edges[k]);
        if (vertex.isPeak && vertex.edge == face.edges[k]) addPeak(face.vertices[k]);
    }
}

void MeshAndConvex::addFace(int index, Real floor) {
    constexpr Feature Interior = faceFeature(0);
    const MeshShape::Face& face = mesh_.faces[index];
    const Candidate::Piece piece = cornersOf(index);
    facesInHand_ = {&index, 1};
    Facet triangle, facing;
    triangle.count = 3;
    triangle.normal = face.normal;
    triangle.id = Interior;
    for (int k = 0; k < 3; ++k)
        triangle.corners[k] = {piece[k], vertexFeature(face.vertices[k]),
                               edgeFeature(face.edges[k])};
    core_.findFacet(-triangle.normal, facing);
    Patch patch(triangle.normal, found_.tolerance);
    patch.addOverlapOf(triangle, facing);

    for (Patch::Point point : patch.points()) {
        bool isOnBend = false, isOnRidge = false;
        for (int k = 0; k < 3; ++k)
            if (point.first == triangle.corners[k].edge ||
                point.first == triangle.corners[k].vertex ||
                point.first == triangle.corners[(k + 1) % 3].vertex) {
                isOnBend = isOnBend || mesh_.edges[face.edges[k]].bend != 0;
                isOnRidge = isOnRidge || mesh_.edges[face.edges[k]].bend > 0;
            }
        if (point.first == Interior) point.first = featureOfSlope(triangle.normal);
        else if (!isOnBend) continue;
        offer(point, triangle.normal, floor, Origin::Face, isOnRidge, piece);
    }
}

// The normal is where the separation from the ridge's line is greatest, as the direction turns
// about it from one face's normal to the other's. The separation rises for a quarter turn before
// such a place and falls for as long after it, so steps of an eighth bracket it.
void MeshAndConvex::addRidge(int edge) {
    constexpr Real Inset = 1e-8, Precision = 1e-10; // Angles.
    const Ridge ridge(mesh_, edge, Transform());
    const Real bend = mesh_.edges[edge].bend,
               place = dot(core_.center - ridge.ends[0], ridge.along);
    const Vec3 nearest = ridge.ends[0] + std::clamp(place, 0.0, ridge.length) * ridge.along;
    if (bend <= 2 * Inset || (core_.center - nearest).norm() > core_.reach + found_.limit) return;

    const auto isRising = [&](const Vec3& direction) {
        return dot(ridge.along % direction, core_.support(-direction) - ridge.ends[0]) > 0;
    };
    const auto directionAt = [&](Real angle) {
        return std::cos(angle) * ridge.normals[0] - std::sin(angle) * ridge.intoFaces[0];
    };
    const int steps = 1 + int(bend / (Pi / 4 + Inset));
    const Real step = (bend - 2 * Inset) / steps;
    Vec3 from = directionAt(Inset);
    bool wasRising = isRising(from);
    for (int k = 1; k <= steps; ++k) {
        const Vec3 to = directionAt(Inset + k * step);
        const bool rises = isRising(to);
        if (wasRising && !rises) {
            Vec3 low = from, high = to;
            while ((high - low).normSqr() > square(Precision)) {
                const Vec3 middle = (low + high).normalize();
                (isRising(middle) ? low : high) = middle;
            }
            addRidgeAlong(ridge, low);
        }
        from = to;
        wasRising = rises;
    }
}

void MeshAndConvex::addRidgeAlong(const Ridge& ridge, const Vec3& normal) {
    const Real floor = floorOver(ridge.ends[0], normal);
    if (floor > found_.limit) return;
    facesInHand_ = mesh_.edges[ridge.index].faces;
    const auto& [from, to] = mesh_.edges[ridge.index].vertices;
    const Feature own = edgeFeature(ridge.index);
    Facet segment, facing;
    segment.setSegment({ridge.ends[0], vertexFeature(from), own},
                       {ridge.ends[1], vertexFeature(to), own}, normal);
    core_.findFacet(-normal, facing);
    Patch patch(normal, found_.tolerance);
    patch.addOverlapOf(segment, facing);
    for (const Patch::Point& point : patch.points())
        offer(point, normal, floor, Origin::Edge,
              point.gap - core_.radius > floor + found_.tolerance, ridge.piece());
}

void MeshAndConvex::addPeak(int vertex) {
    const Vec3& peak = mesh_.vertices[vertex].position;
    if ((peak - core_.center).norm() > core_.reach + found_.limit) return;
    const SurfacePoint nearest = nearestOfConvex(peak);
    const Vec3 normal = -(X_MC_.R() * nearest.normal);
    if (nearest.distance <= found_.limit && isLeadingPeak(mesh_, vertex, normal, LeadingRise))
        offer({peak, nearest.distance + core_.radius, vertexFeature(vertex), 0}, normal,
              nearest.distance, Origin::Vertex, false, {peak, peak, peak});
}

bool MeshAndConvex::meetsFace(int face) const {
    const Candidate::Piece corners = cornersOf(face);
    return areWithin(Core(corners), core_, core_.radius);
}

// What is behind a face need not overlap it: it may be on the far side of a wall.
bool MeshAndConvex::isOverlap(const Patch::Point& point, const Vec3& onConvex, Real gap) const {
    if (nearestOfConvex(point.onFirst).distance <= found_.tolerance ||
        mesh_.findNearest(onConvex).distance <= gap / 2)
        return true;
    return std::ranges::any_of(facesInHand_, [&](int face) { return meetsFace(face); });
}

void MeshAndConvex::offer(const Patch::Point& point, const Vec3& normal, Real floor, Origin origin,
                          bool isTentative, const Candidate::Piece& piece) {
    const Real gap = std::max(point.gap - core_.radius, floor);
    if (!(gap <= found_.limit)) return;
    const Vec3 onConvex = point.onFirst + gap * normal;
    if (gap < -found_.tolerance && !isOverlap(point, onConvex, gap)) return;
    const bool isAtVertex = point.first == vertexFeature(point.first / 3);
    found_.add({point.onFirst,
                normal,
                gap,
                floor,
                idOfFeatures(point.first, isAtVertex ? 0 : point.second),
                origin,
                isTentative,
                piece,
                {onConvex, onConvex, onConvex}});
}

// A shape that is wholly inside is near no face.
void MeshAndConvex::addWayOutIfBuried() {
    if (found_.leastGap() <= 1000 * found_.tolerance) return;
    const Vec3 axis = X_MC_.x(), inner = (core_.support(axis) + core_.support(-axis)) / 2;
    if (!mesh_.nodes[0].bounds.containsPoint(inner)) return;
    const SurfacePoint exit = mesh_.nearest(inner);
    if (exit.distance >= -found_.tolerance) return;
    const Vec3 &point = exit.point, normal = (point - inner).normalize();
    const Real gap = floorOver(point, normal);
    found_.add({point, normal, gap, gap, 0, Origin::Face, false, {}, {}});
}

} // namespace

void collideMeshAndConvex(const Shape& first, const Transform& X_G1, const Shape& second,
                          const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    const auto& mesh = static_cast<const MeshShape&>(first);
    const Transform X_12 = ~X_G1 * X_G2;
    const PlacedBox box = boxAround(second, X_12);
    Candidates found(std::min(first.reach, second.reach), margin);
    MeshAndConvex pair(mesh, second, X_12, found);
    mesh.search(
        found.limit,
        [&](const OrientedBoundingBox& bounds) { return PlacedBox(bounds).clearanceOf(box); },
        [&](int face) { pair.visitFace(face); });
    found.dropDetours();
    pair.addWayOutIfBuried();
    found.appendTo(X_G1, points);
}

} // namespace carom::detail
