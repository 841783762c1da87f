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
        : mesh_(mesh), convex_(convex), X_MC_(X_MC), core_(convex, X_MC),
          box_(boxAround(convex, X_MC)), found_(found) {}

    void run();

private:
    using Origin = Candidate::Origin;

    /// A feature of the mesh, and the direction in which it pushes.
    struct Source {
        Origin origin;
        Candidate::Piece piece;
        std::span<const int> faces;
        Vec3 normal;
        Real floor;
    };

    void visitFace(int index);
    void addFace(int index, Real floor);
    void addRidge(int edge);
    void addRidgeAlong(const Ridge& ridge, const Vec3& normal);
    void addPeak(int vertex);
    void addWayOut();
    void offer(const Source& source, const Patch::Point& point, bool isTentative);
    std::optional<Separation> findOverlapWith(int face) const;
    std::optional<Vec3> findWitness(const Vec3& onMesh, const Vec3& onConvex, Real gap,
                                    std::span<const int> faces) const;

    template <class Visit> void visitFacesWithin(Real distance, Visit visit) const {
        mesh_.search(
            distance,
            [&](const OrientedBoundingBox& bounds) {
                const PlacedBox box(bounds);
                const Real fromSphere = box.distanceTo(core_.center) - core_.reach;
                return fromSphere > distance ? fromSphere : box.clearanceOf(box_);
            },
            visit);
    }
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
    const PlacedBox box_;
    Candidates& found_;
};

// An edge or a vertex is left to one of its faces, which is near whenever it is.
void MeshAndConvex::visitFace(int index) {
    const MeshShape::Face& face = mesh_.faces[index];
    if ((face.centroid - core_.center).normSqr() > square(face.reach + core_.reach + found_.limit))
        return;
    const Real floor = floorOver(face.centroid, face.normal);
    if (floor > found_.limit) return;
    addFace(index, floor);
    for (int k = 0; k < 3; ++k) {
        if (mesh_.edges[face.edges[k]].bend > 0 && mesh_.ownsEdge(index, k))
            addRidge(face.edges[k]);
        if (mesh_.vertices[face.vertices[k]].isPeak && mesh_.ownsVertex(index, k))
            addPeak(face.vertices[k]);
    }
}

void MeshAndConvex::addFace(int index, Real floor) {
    constexpr Feature Interior = faceFeature(0);
    const MeshShape::Face& face = mesh_.faces[index];
    const Source source{Origin::Face, cornersOf(index), {&index, 1}, face.normal, floor};
    Facet triangle, facing;
    triangle.count = 3;
    triangle.normal = face.normal;
    triangle.id = Interior;
    for (int k = 0; k < 3; ++k)
        triangle.corners[k] = {source.piece[k], vertexFeature(face.vertices[k]),
                               edgeFeature(face.edges[k])};
    core_.findFacet(-triangle.normal, facing);
    const auto isNearFace = [&](const Facet::Corner& corner) {
        return ((corner.position - face.centroid) % triangle.normal).normSqr() <=
               square(face.reach + 100 * found_.tolerance);
    };
    // Within flat ground, only the convex shape's corners count.
    if (std::ranges::all_of(face.edges, [&](int edge) { return mesh_.edges[edge].bend == 0; }) &&
        std::ranges::none_of(facing.outline(), isNearFace))
        return;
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
        offer(source, point, isOnRidge);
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
    const Source source{Origin::Edge, ridge.piece(), mesh_.edges[ridge.index].faces, normal, floor};
    const auto& [from, to] = mesh_.edges[ridge.index].vertices;
    const Feature own = edgeFeature(ridge.index);
    Facet segment, facing;
    segment.setSegment({ridge.ends[0], vertexFeature(from), own},
                       {ridge.ends[1], vertexFeature(to), own}, normal);
    core_.findFacet(-normal, facing);
    Patch patch(normal, found_.tolerance);
    patch.addOverlapOf(segment, facing);
    for (const Patch::Point& point : patch.points())
        offer(source, point, point.gap - core_.radius > floor + found_.tolerance);
}

void MeshAndConvex::addPeak(int vertex) {
    const Vec3& peak = mesh_.vertices[vertex].position;
    if ((peak - core_.center).norm() > core_.reach + found_.limit) return;
    const SurfacePoint nearest = nearestOfConvex(peak);
    const Vec3 normal = -(X_MC_.R() * nearest.normal);
    if (nearest.distance <= found_.limit && isLeadingPeak(mesh_, vertex, normal, LeadingRise))
        offer({Origin::Vertex, {peak, peak, peak}, {}, normal, nearest.distance},
              {peak, nearest.distance + core_.radius, vertexFeature(vertex), 0}, false);
}

std::optional<Separation> MeshAndConvex::findOverlapWith(int face) const {
    const Candidate::Piece corners = cornersOf(face);
    return findSeparation(Core(corners), core_, core_.radius);
}

// What is behind a face need not overlap it: it may be on the far side of a wall.
std::optional<Vec3> MeshAndConvex::findWitness(const Vec3& onMesh, const Vec3& onConvex, Real gap,
                                               std::span<const int> faces) const {
    if (gap >= -found_.tolerance || nearestOfConvex(onMesh).distance <= found_.tolerance)
        return onMesh;
    if (mesh_.findNearest(onConvex).distance <= gap / 2) return onConvex;
    for (const int face : faces)
        if (const auto overlap = findOverlapWith(face)) return overlap->onFirst;
    return std::nullopt;
}

void MeshAndConvex::offer(const Source& source, const Patch::Point& point, bool isTentative) {
    const Real gap = std::max(point.gap - core_.radius, source.floor);
    if (!(gap <= found_.limit)) return;
    const Vec3 onConvex = point.onFirst + gap * source.normal;
    const std::optional<Vec3> witness = findWitness(point.onFirst, onConvex, gap, source.faces);
    if (!witness) return;
    // A vertex has one name, whichever of its faces and ridges offers it.
    const bool isAtVertex = point.first == vertexFeature(point.first / 3);
    found_.add({point.onFirst,
                source.normal,
                gap,
                source.floor,
                idOfFeatures(point.first, isAtVertex ? 0 : point.second),
                source.origin,
                isTentative,
                source.piece,
                {onConvex, onConvex, onConvex},
                *witness});
}

// In a deep overlap, no feature need lead: the shape may be wholly inside, or under a valley.
void MeshAndConvex::addWayOut() {
    Separation way{Vec3(0), -found_.tolerance, Vec3(0)};
    const Vec3 inner = (core_.support(X_MC_.x()) + core_.support(-X_MC_.x())) / 2;
    if (mesh_.nodes[0].bounds.containsPoint(inner))
        if (const SurfacePoint exit = mesh_.nearest(inner); exit.distance < way.gap) {
            const Vec3 normal = (exit.point - inner).normalize();
            way = {normal, floorOver(exit.point, normal), exit.point};
        }
    visitFacesWithin(0, [&](int index) {
        if (floorOver(mesh_.faces[index].centroid, mesh_.faces[index].normal) >= way.gap) return;
        if (const auto overlap = findOverlapWith(index);
            overlap && overlap->gap - core_.radius < way.gap)
            way = {overlap->normal, overlap->gap - core_.radius, overlap->onFirst};
    });
    if (way.gap < -found_.tolerance)
        found_.add({way.onFirst,
                    way.normal,
                    way.gap,
                    way.gap,
                    0,
                    Origin::Face,
                    false,
                    {},
                    {},
                    way.onFirst});
}

void MeshAndConvex::run() {
    visitFacesWithin(found_.limit, [&](int face) { visitFace(face); });
    found_.dropDetours();
    if (found_.leastGap() > 1000 * found_.tolerance) addWayOut();
}

} // namespace

void collideMeshAndConvex(const Shape& first, const Transform& X_G1, const Shape& second,
                          const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    Candidates found(std::min(first.reach, second.reach), margin);
    MeshAndConvex(static_cast<const MeshShape&>(first), second, ~X_G1 * X_G2, found).run();
    found.appendTo(X_G1, points);
}

} // namespace carom::detail
