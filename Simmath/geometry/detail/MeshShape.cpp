#include "Simmath/geometry/detail/MeshShape.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/geometry/DecorativeShapes.h"

namespace carom::detail {

Vec3 MeshShape::positionAt(int face, const Vec3& weights) const {
    return weights[0] * corner(face, 0) + weights[1] * corner(face, 1) +
           weights[2] * corner(face, 2);
}

Vec3 MeshShape::normalAt(int face, const Vec3& weights) const {
    if (!isSmooth_) return faces[face].normal;
    Vec3 blend(0);
    for (int k = 0; k < 3; ++k) blend += weights[k] * vertices[faces[face].vertices[k]].normal;
    return blend.normalize();
}

Real MeshShape::steepestRise(int vertex, const Vec3& direction) const {
    Real steepest = -1;
    for (const int edge : edgesAt(vertex)) {
        const Vec3 along = vertices[otherEnd(edge, vertex)].position - vertices[vertex].position;
        steepest = std::max(steepest, dot(along, direction) / along.norm());
    }
    return steepest;
}

MeshPoint findNearestOnTriangle(const Vec3& point, const std::array<Vec3, 3>& corners,
                                const Vec3& normal, Real area) {
    Vec3 weights;
    for (int k = 0; k < 3; ++k) {
        const Vec3& from = corners[(k + 1) % 3];
        weights[k] = dot(normal, (corners[(k + 2) % 3] - from) % (point - from)) / (2 * area);
    }
    if (min(weights) > 0) return {-1, weights, std::abs(dot(normal, point - corners[0]))};

    MeshPoint best;
    for (int k = 0; k < 3; ++k) {
        if (weights[k] > 0)
            continue; // The point is not beyond the edge that is opposite this vertex.
        const Vec3 &from = corners[(k + 1) % 3], along = corners[(k + 2) % 3] - from;
        const Real share = clamp(0.0, dot(point - from, along) / along.normSqr(), 1.0),
                   distance = (point - from - share * along).norm();
        if (distance >= best.distance) continue;
        best = {-1, Vec3(0), distance};
        best.weights[(k + 1) % 3] = 1 - share;
        best.weights[(k + 2) % 3] = share;
    }
    return best;
}

MeshPoint MeshShape::findNearestOnFace(const Vec3& point, int face) const {
    MeshPoint nearest =
        findNearestOnTriangle(point, {corner(face, 0), corner(face, 1), corner(face, 2)},
                              faces[face].normal.asVec3(), faces[face].area);
    nearest.face = face;
    return nearest;
}

// The side of this normal tells inside from outside, also at an edge or a vertex (Baerentzen and
// Aanaes, "Signed distance computation using the angle weighted pseudonormal", 2005).
Vec3 MeshShape::featureNormal(const MeshPoint& at) const {
    const Face& face = faces[at.face];
    for (int k = 0; k < 3; ++k)
        if (at.weights[k] == 1) return vertices[face.vertices[k]].normal;
    for (int k = 0; k < 3; ++k)
        if (const Edge& edge = edges[face.edges[(k + 1) % 3]]; at.weights[k] == 0)
            return faces[edge.faces[0]].normal + faces[edge.faces[1]].normal;
    return face.normal;
}

MeshPoint MeshShape::findNearest(const Vec3& point) const {
    MeshPoint best;
    search(
        best.distance,
        [&](const OrientedBoundingBox& box) {
            return (box.findNearestPoint(point) - point).norm();
        },
        [&](int face) {
            if (const MeshPoint found = findNearestOnFace(point, face);
                found.distance < best.distance)
                best = found;
        });
    if (best.face < 0)
        fail("A point near a {} is not finite. Look for a NaN or an overflow in the State.",
             nameOf(type));
    if (dot(point - positionAt(best.face, best.weights), featureNormal(best)) < 0)
        best.distance = -best.distance;
    return best;
}

SurfacePoint MeshShape::nearest(const Vec3& point) const {
    const MeshPoint at = findNearest(point);
    return {positionAt(at.face, at.weights), normalAt(at.face, at.weights), at.distance};
}

MeshPoint MeshShape::findHit(const Vec3& origin, const Vec3& direction) const {
    MeshPoint best;
    const auto entryOf = [&](const OrientedBoundingBox& box) {
        Real entry = Infinity;
        box.intersectsRay(origin, UnitVec3(direction, true), entry);
        return entry;
    };
    search(best.distance, entryOf, [&](int face) {
        // Two faces get exactly opposite volumes for their common edge, so no ray slips between
        // them.
        const Vec3 a = corner(face, 0) - origin, b = corner(face, 1) - origin,
                   c = corner(face, 2) - origin;
        const Vec3 volumes(dot(direction, b % c), dot(direction, c % a), dot(direction, a % b));
        if ((min(volumes) < 0 && max(volumes) > 0) || volumes.sum() == 0) return;
        const Vec3 weights = volumes / volumes.sum();
        const Real distance = dot(direction, positionAt(face, weights) - origin);
        if (distance >= 0 && distance < best.distance) best = {face, weights, distance};
    });
    return best;
}

Vec3 MeshShape::support(const Vec3& direction) const {
    return std::ranges::max_element(
               vertices, {},
               [&](const Vertex& v) { return v.edge < 0 ? -Infinity : dot(v.position, direction); })
        ->position;
}

// A sum over the tetrahedra that join each face to the centre.
MassProperties MeshShape::massAtUnitDensity() const {
    Real volume = 0;
    Vec3 moment(0);
    Mat33 second(0);
    for (int f = 0; f < std::ssize(faces); ++f) {
        const Vec3 a = corner(f, 0) - center, b = corner(f, 1) - center, c = corner(f, 2) - center,
                   sum = a + b + c;
        const Real own = dot(a, b % c) / 6;
        volume += own;
        moment += own / 4 * sum;
        second += own / 20 * (a * ~a + b * ~b + c * ~c + sum * ~sum);
    }
    if (!(volume > SignificantReal * cube(reach)))
        fail("A TriangleMesh is flat, and has no mass properties. Give it a thickness.");
    const Vec3 offset = moment / volume;
    second -= volume * (offset * ~offset);
    const Inertia central(Mat33(second.trace()) - second);
    return {volume, center + offset, central.shiftFromMassCenter(center + offset, volume)};
}

PolygonalMesh MeshShape::asPolygons() const {
    PolygonalMesh mesh;
    for (const Vertex& vertex : vertices) mesh.addVertex(vertex.position);
    for (const Face& face : faces)
        mesh.addFace({face.vertices[0], face.vertices[1], face.vertices[2]});
    return mesh;
}

DecorativeGeometry MeshShape::decoration() const { return DecorativeMesh(asPolygons()); }

} // namespace carom::detail
