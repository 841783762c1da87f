#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "Simmath/geometry/detail/HullPolygons.h"
#include "Simmath/geometry/detail/HullShape.h"

namespace carom::detail {

struct HullShape::Plan {
    Array_<Vec3> positions;
    Array_<int> triangles;
    int cornerCount = 0;
    std::vector<int> sideOfFace;
};

namespace {

void requireVolume(std::span<const Vec3> points) {
    constexpr Real LeastThickness = 1e-5; // Over the length. It is well above what Qhull joins.
    if (points.size() < 4)
        failArgument("A ContactGeometry::ConvexHull was given {} points. Give at least four that "
                     "do not lie in one plane.",
                     points.size());
    Vector_<Vec3> cloud(int(points.size()));
    for (int i = 0; i < cloud.size(); ++i) {
        if (!points[i].isFinite())
            failArgument("Point {} of a ContactGeometry::ConvexHull is not finite. Give three "
                         "numbers.",
                         i);
        cloud[i] = points[i] - points[0];
    }
    const Vec3 box = OrientedBoundingBox(cloud).getSize();
    if (min(box) <= LeastThickness * max(box))
        failArgument("The {} points of a ContactGeometry::ConvexHull lie in one plane: they span a "
                     "length of {:.3g} and a thickness of {:.3g}. Contact needs a solid, so add a "
                     "point off that plane.",
                     points.size(), max(box), min(box));
}

HullShape::Plan planHull(std::span<const Vec3> points) {
    requireVolume(points);
    const std::vector<std::vector<int>> polygons = findHullPolygons(points);
    std::vector<int> vertexOf(points.size(), -1);
    for (const std::vector<int>& polygon : polygons)
        for (const int point : polygon) vertexOf[point] = 0;
    HullShape::Plan plan;
    for (std::size_t i = 0; i < points.size(); ++i)
        if (vertexOf[i] == 0) {
            vertexOf[i] = plan.cornerCount++;
            plan.positions.push_back(points[i]);
        }

    for (int side = 0; side < std::ssize(polygons); ++side) {
        const std::vector<int>& polygon = polygons[side];
        const int count = int(polygon.size());
        const auto addTriangle = [&](int k, int apex) {
            for (const int vertex :
                 {vertexOf[polygon[k]], vertexOf[polygon[(k + 1) % count]], apex})
                plan.triangles.push_back(vertex);
            plan.sideOfFace.push_back(side);
        };
        if (count == 3) {
            addTriangle(0, vertexOf[polygon[2]]);
            continue;
        }
        Vec3 middle(0);
        for (int k = 0; k < count; ++k) {
            middle += points[polygon[k]];
            addTriangle(k, int(plan.positions.size()));
        }
        plan.positions.push_back(middle / count);
    }
    return plan;
}

const HullShape& hullOf(const ContactGeometry& geometry) {
    return static_cast<const HullShape&>(geometry.shape());
}

} // namespace

HullShape::HullShape(const Plan& plan)
    : MeshShape(plan.positions, plan.triangles, false, ShapeType::ConvexHull),
      cornerCount(plan.cornerCount), sides(plan.sideOfFace.back() + 1, {{}, {}, Vec3(0)}),
      sideOfFace(plan.sideOfFace) {
    for (std::size_t f = 0; f < faces.size(); ++f) {
        const Face& face = faces[f];
        Side& side = sides[sideOfFace[f]];
        side.normal += face.area * face.normal;
        for (int k = 0; k < (face.vertices[2] < cornerCount ? 3 : 1); ++k) {
            side.vertices.push_back(face.vertices[k]);
            side.edges.push_back(face.edges[k]);
        }
    }
    for (Side& side : sides) side.normal = side.normal.normalize();

    const auto corners = std::span(vertices).first(cornerCount);
    for (int octant = 0; octant < 8; ++octant) {
        const Vec3 direction = Vec3(octant & 1, octant >> 1 & 1, octant >> 2) - 0.5;
        const auto heightOf = [&](const Vertex& v) { return dot(v.position, direction); };
        topByOctant_[octant] =
            int(std::ranges::max_element(corners, {}, heightOf) - corners.begin());
    }
}

// Off an edge or a corner the normal points at the point, as a brick's does.
SurfacePoint HullShape::nearest(const Vec3& point) const {
    const MeshPoint at = findNearest(point);
    const Vec3 place = positionAt(at.face, at.weights);
    const bool isOffEdge = min(at.weights) == 0 && at.distance > 1e-8 * reach;
    return {place, isOffEdge ? (point - place).normalize() : sides[sideOfFace[at.face]].normal,
            at.distance};
}

// On a convex polyhedron, a vertex that no neighbour tops is the highest. A side that was joined
// from several may have dents in its outline, so all its corners count as neighbours.
int HullShape::findTopVertex(const Vec3& direction) const {
    int top =
        topByOctant_[int(direction[0] > 0) + 2 * int(direction[1] > 0) + 4 * int(direction[2] > 0)];
    Real height = dot(vertices[top].position, direction);
    const auto climbTo = [&](int corner) {
        if (const Real own = dot(vertices[corner].position, direction); own > height) {
            height = own;
            top = corner;
        }
    };
    for (int from = -1; from != top;) {
        from = top;
        for (const int edge : edgesAt(from))
            if (const int next = otherEnd(edge, from); next < cornerCount) climbTo(next);
            else
                for (const int corner : sides[sideOfFace[edges[edge].faces[0]]].vertices)
                    climbTo(corner);
    }
    return top;
}

PolygonalMesh HullShape::sidesAsPolygons() const {
    PolygonalMesh mesh;
    for (int v = 0; v < cornerCount; ++v) mesh.addVertex(vertices[v].position);
    for (const Side& side : sides)
        mesh.addFace(Array_<int>(side.vertices.begin(), side.vertices.end()));
    return mesh;
}

DecorativeGeometry HullShape::decoration() const { return DecorativeMesh(sidesAsPolygons()); }

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using namespace carom::detail;

ContactGeometry::ConvexHull::ConvexHull(const ArrayViewConst_<Vec3>& points) {
    shape_ = std::make_shared<HullShape>(planHull({points.begin(), points.end()}));
}

ContactGeometry::ConvexHull::ConvexHull(const PolygonalMesh& mesh) {
    std::vector<Vec3> points(mesh.getNumVertices());
    for (int v = 0; v < mesh.getNumVertices(); ++v) points[v] = mesh.getVertexPosition(v);
    shape_ = std::make_shared<HullShape>(planHull(points));
}

int ContactGeometry::ConvexHull::getNumVertices() const { return hullOf(*this).cornerCount; }

const Vec3& ContactGeometry::ConvexHull::getVertexPosition(int vertex) const {
    requireIndex("A vertex of a ConvexHull", vertex, getNumVertices());
    return hullOf(*this).vertices[vertex].position;
}

PolygonalMesh ContactGeometry::ConvexHull::createPolygonalMesh() const {
    return hullOf(*this).sidesAsPolygons();
}

} // namespace SimTK::inline carom_abi
