// Checks a mesh, and works out its adjacency and its tree.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/geometry/detail/MeshShape.h"

#include <numeric>
#include <span>
#include <unordered_map>

namespace carom::detail {

MeshShape::MeshShape(const ArrayViewConst_<Vec3>& positions, const ArrayViewConst_<int>& corners,
                     bool smooth, ShapeType givenType)
    : Shape(givenType, Vec3(0), 0), isSmooth_(smooth) {
    if (corners.empty() || corners.size() % 3 != 0)
        failArgument(
            "A TriangleMesh was given {} indices. Give three for each face of a closed surface.",
            corners.size());
    for (const Vec3& position : positions) {
        if (!position.isFinite())
            failArgument("Vertex {} of a TriangleMesh is not finite. Give three numbers.",
                         vertices.size());
        vertices.push_back({position});
    }
    for (const int vertex : corners)
        requireIndex("A vertex of a TriangleMesh's face", vertex, std::ssize(vertices));
    faces.resize(corners.size() / 3);
    for (unsigned i = 0; i < corners.size(); ++i) faces[i / 3].vertices[i % 3] = corners[i];

    faceOutwards();
    measureFaces();
    joinFaces();
    measureEdges();
    growTree();
    const OrientedBoundingBox& bounds = nodes[0].bounds;
    center = bounds.getTransform() * (bounds.getSize() / 2);
    for (const int vertex : corners)
        reach = std::max(reach, (vertices[vertex].position - center).norm());
}

void MeshShape::faceOutwards() {
    Real volume = 0;
    const Vec3 apex = corner(0, 0);
    for (int f = 0; f < std::ssize(faces); ++f)
        volume += dot(corner(f, 0) - apex, (corner(f, 1) - apex) % (corner(f, 2) - apex));
    if (volume < 0)
        for (Face& face : faces) std::swap(face.vertices[0], face.vertices[1]);
}

void MeshShape::measureFaces() {
    for (int f = 0; Face & face : faces) {
        const Vec3 twiceArea = (corner(f, 1) - corner(f, 0)) % (corner(f, 2) - corner(f, 0));
        face.area = twiceArea.norm() / 2;
        if (!(face.area > 0))
            failArgument("Face {} of a TriangleMesh, with the vertices {}, {} and {}, has no area. "
                         "Remove it, and join its neighbours.",
                         f, face.vertices[0], face.vertices[1], face.vertices[2]);
        face.normal = UnitVec3(twiceArea);
        face.centroid = positionAt(f, Vec3(1.0 / 3));
        face.reach = 0;
        for (int k = 0; k < 3; ++k) {
            const Vec3 a = corner(f, (k + 1) % 3) - corner(f, k),
                       b = corner(f, (k + 2) % 3) - corner(f, k);
            vertices[face.vertices[k]].normal += std::atan2(2 * face.area, dot(a, b)) * face.normal;
            face.reach = std::max(face.reach, (corner(f, k) - face.centroid).norm());
        }
        ++f;
    }
    for (Vertex& vertex : vertices)
        if (vertex.normal.norm() > 0) vertex.normal = vertex.normal.normalize();
}

// In a closed surface each edge is run through once in each direction.
void MeshShape::joinFaces() {
    std::unordered_map<std::int64_t, int> edgeBetween;
    for (int f = 0; f < std::ssize(faces); ++f)
        for (int k = 0; k < 3; ++k) {
            const int from = faces[f].vertices[k], to = faces[f].vertices[(k + 1) % 3];
            const auto [entry, isNew] = edgeBetween.try_emplace(
                std::min(from, to) * std::ssize(vertices) + std::max(from, to), int(edges.size()));
            faces[f].edges[k] = vertices[from].edge = entry->second;
            if (isNew) {
                edges.push_back({{from, to}, {f, -1}});
                continue;
            }
            Edge& edge = edges[entry->second];
            if (edge.faces[1] >= 0)
                failArgument("Faces {}, {} and {} of a TriangleMesh share the edge from vertex {} "
                             "to {}. Give each edge two faces.",
                             edge.faces[0], edge.faces[1], f, from, to);
            if (edge.vertices[0] == from)
                failArgument("Faces {} and {} of a TriangleMesh are neighbours, and face opposite "
                             "ways. List the vertices of each "
                             "counter-clockwise, as seen from outside.",
                             edge.faces[0], f);
            edge.faces[1] = f;
        }
    for (const Edge& edge : edges)
        if (edge.faces[1] < 0)
            failArgument("A TriangleMesh is open: only face {} has the edge from vertex {} to {}. "
                         "Contact needs a solid, so close the hole, or merge vertices that are "
                         "repeated. Or use a ConvexHull, or a HeightField for ground.",
                         edge.faces[0], edge.vertices[0], edge.vertices[1]);
}

void MeshShape::measureEdges() {
    constexpr Real LeastBend = 1e-9; // Less is rounding.
    edgeStarts_.assign(vertices.size() + 1, 0);
    for (Edge& edge : edges) {
        const Vec3 &left = faces[edge.faces[0]].normal, &right = faces[edge.faces[1]].normal,
                   along =
                       vertices[edge.vertices[1]].position - vertices[edge.vertices[0]].position;
        const Real bend = std::atan2(dot(left % right, along.normalize()), dot(left, right));
        // The rim of a sheet without thickness is a ridge.
        edge.bend = std::abs(bend) < LeastBend ? 0 : bend < LeastBend - Pi ? Pi : bend;
        for (const int vertex : edge.vertices) ++edgeStarts_[vertex];
    }
    std::partial_sum(edgeStarts_.begin(), edgeStarts_.end(), edgeStarts_.begin());
    edgesByVertex_.resize(2 * edges.size());
    for (int e = 0; e < std::ssize(edges); ++e)
        for (const int vertex : edges[e].vertices) edgesByVertex_[--edgeStarts_[vertex]] = e;
    for (int v = 0; v < std::ssize(vertices); ++v)
        vertices[v].isPeak =
            std::ranges::count_if(edgesAt(v), [&](int e) { return edges[e].bend > 0; }) >= 3;
}

// Each node's faces are halved along the longest side of its box.
void MeshShape::growTree() {
    std::vector<int> order(faces.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::span<int>> shares{order};
    Vector_<Vec3> points;
    for (std::size_t n = 0; n < shares.size(); ++n) {
        const std::span<int> own = shares[n];
        points.resize(3 * int(own.size()));
        for (int i = 0; i < points.size(); ++i) points[i] = corner(own[i / 3], i % 3);
        Node& node = nodes.emplace_back();
        node.bounds = OrientedBoundingBox(points);
        node.faceCount = int(own.size());
        if (own.size() <= MostFacesInLeaf) {
            node.faces.assign(own.begin(), own.end());
            continue;
        }
        const Vec3& sides = node.bounds.getSize();
        const Vec3 axis = node.bounds.getTransform().R().col(sides[0] == max(sides)   ? 0
                                                             : sides[1] == max(sides) ? 1
                                                                                      : 2);
        const std::size_t half = own.size() / 2;
        std::ranges::nth_element(own, own.begin() + std::ptrdiff_t(half), {},
                                 [&](int f) { return dot(axis, faces[f].centroid); });
        node.firstChild = int(shares.size());
        shares.insert(shares.end(), {own.first(half), own.subspan(half)});
    }
}

} // namespace carom::detail
