#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/geometry/detail/MeshShape.h"

namespace SimTK::inline carom_abi {

using carom::detail::MeshPoint;
using carom::detail::MeshShape;
using Mesh = ContactGeometry::TriangleMesh;

namespace {

template <class List> const auto& partOfMesh(const List& list, int index, const char* what) {
    carom::detail::requireIndex(what, index, std::ssize(list));
    return list[index];
}

const MeshShape::Face& faceOf(const MeshShape& mesh, int face) {
    return partOfMesh(mesh.faces, face, "A face of a TriangleMesh");
}
const MeshShape::Edge& edgeOf(const MeshShape& mesh, int edge) {
    return partOfMesh(mesh.edges, edge, "An edge of a TriangleMesh");
}
const MeshShape::Vertex& vertexOf(const MeshShape& mesh, int vertex) {
    return partOfMesh(mesh.vertices, vertex, "A vertex of a TriangleMesh");
}

Vec3 weightsOf(const Vec2& uv) { return {uv[0], uv[1], 1 - uv[0] - uv[1]}; }

} // namespace

Mesh::TriangleMesh(const ArrayViewConst_<Vec3>& vertices, const ArrayViewConst_<int>& faceIndices,
                   bool smooth) {
    shape_ = std::make_shared<MeshShape>(vertices, faceIndices, smooth);
}

// As in Simbody, a quadrilateral is cut in two, and a larger polygon gets a vertex at its middle.
Mesh::TriangleMesh(const PolygonalMesh& mesh, bool smooth) {
    Array_<Vec3> vertices;
    Array_<int> corners;
    for (int v = 0; v < mesh.getNumVertices(); ++v) vertices.push_back(mesh.getVertexPosition(v));
    for (int face = 0; face < mesh.getNumFaces(); ++face) {
        const int count = mesh.getNumVerticesForFace(face);
        const auto at = [&](int k) { return mesh.getFaceVertex(face, k % count); };
        const auto add = [&](int a, int b, int c) {
            for (const int vertex : {a, b, c}) corners.push_back(vertex);
        };
        if (count == 3 || count == 4) add(at(0), at(1), at(2));
        if (count == 4) add(at(2), at(3), at(0));
        if (count <= 4) continue;
        Vec3 middle(0);
        for (int k = 0; k < count; ++k) {
            middle += vertices[at(k)] / count;
            add(at(k), at(k + 1), int(vertices.size()));
        }
        vertices.push_back(middle);
    }
    shape_ = std::make_shared<MeshShape>(vertices, corners, smooth);
}

const MeshShape& Mesh::mesh() const { return static_cast<const MeshShape&>(shape()); }

int Mesh::getNumVertices() const { return static_cast<int>(mesh().vertices.size()); }
int Mesh::getNumEdges() const { return static_cast<int>(mesh().edges.size()); }
int Mesh::getNumFaces() const { return static_cast<int>(mesh().faces.size()); }
const Vec3& Mesh::getVertexPosition(int vertex) const { return vertexOf(mesh(), vertex).position; }
int Mesh::getFaceVertex(int face, int vertex) const {
    return partOfMesh(faceOf(mesh(), face).vertices, vertex, "A vertex of a face");
}
int Mesh::getFaceEdge(int face, int edge) const {
    return partOfMesh(faceOf(mesh(), face).edges, edge, "An edge of a face");
}
int Mesh::getEdgeVertex(int edge, int vertex) const {
    return partOfMesh(edgeOf(mesh(), edge).vertices, vertex, "A vertex of an edge");
}
int Mesh::getEdgeFace(int edge, int face) const {
    return partOfMesh(edgeOf(mesh(), edge).faces, face, "A face of an edge");
}
const UnitVec3& Mesh::getFaceNormal(int face) const { return faceOf(mesh(), face).normal; }
Real Mesh::getFaceArea(int face) const { return faceOf(mesh(), face).area; }

// It walks round the vertex: from an edge to the face that leaves the vertex along it, and on to
// the edge by which that face returns.
void Mesh::findVertexEdges(int vertex, Array_<int>& edges) const {
    const int first = vertexOf(mesh(), vertex).edge;
    for (int edge = first; edge >= 0;) {
        edges.push_back(edge);
        const MeshShape::Edge& own = mesh().edges[edge];
        const MeshShape::Face& face = mesh().faces[own.faces[own.vertices[0] == vertex ? 0 : 1]];
        edge =
            face.edges[(std::ranges::find(face.vertices, vertex) - face.vertices.begin() + 2) % 3];
        if (edge == first) break;
    }
}

Vec3 Mesh::findPoint(int face, const Vec2& uv) const {
    faceOf(mesh(), face);
    return mesh().positionAt(face, weightsOf(uv));
}

UnitVec3 Mesh::findNormalAtPoint(int face, const Vec2& uv) const {
    faceOf(mesh(), face);
    return {mesh().normalAt(face, weightsOf(uv)), true};
}

Vec3 Mesh::findNearestPoint(const Vec3& position, bool& inside, int& face, Vec2& uv) const {
    const MeshPoint at = mesh().findNearest(position);
    inside = at.distance < 0;
    face = at.face;
    uv = at.weights.getSubVec<2>(0);
    return mesh().positionAt(face, at.weights);
}

Vec3 Mesh::findNearestPointToFace(const Vec3& position, int face, Vec2& uv) const {
    faceOf(mesh(), face);
    const MeshPoint at = mesh().findNearestOnFace(position, face);
    uv = at.weights.getSubVec<2>(0);
    return mesh().positionAt(face, at.weights);
}

bool Mesh::intersectsRay(const Vec3& origin, const UnitVec3& direction, Real& distance, int& face,
                         Vec2& uv) const {
    const MeshPoint at = mesh().findHit(origin, direction);
    if (at.face < 0) return false;
    distance = at.distance;
    face = at.face;
    uv = at.weights.getSubVec<2>(0);
    return true;
}

Mesh::OBBTreeNode Mesh::getOBBTreeNode() const { return {mesh(), 0}; }
PolygonalMesh Mesh::createPolygonalMesh() const { return mesh().asPolygons(); }

const OrientedBoundingBox& Mesh::OBBTreeNode::getBounds() const {
    return mesh_->nodes[node_].bounds;
}
bool Mesh::OBBTreeNode::isLeafNode() const { return mesh_->nodes[node_].firstChild == 0; }
int Mesh::OBBTreeNode::getNumTriangles() const { return mesh_->nodes[node_].faceCount; }

const Array_<int>& Mesh::OBBTreeNode::getTriangles() const {
    if (!isLeafNode())
        carom::detail::fail(
            "Only a leaf of an OBB tree lists its triangles. Ask isLeafNode first.");
    return mesh_->nodes[node_].faces;
}

Mesh::OBBTreeNode Mesh::OBBTreeNode::child(int which) const {
    if (isLeafNode())
        carom::detail::fail("A leaf of an OBB tree has no children. Ask isLeafNode first.");
    return {*mesh_, mesh_->nodes[node_].firstChild + which};
}

} // namespace SimTK::inline carom_abi
