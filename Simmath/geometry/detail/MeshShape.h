// A closed mesh of triangles, with its adjacency and a tree of boxes.
#pragma once

#include "Simmath/geometry/detail/Shape.h"

#include <array>
#include <span>

namespace carom::detail {

/// A place on a mesh, and its distance from a point or along a ray.
struct MeshPoint {
    int face = -1;
    Vec3 weights{0}; ///< Of the face's vertices. They are exactly zero on an edge.
    Real distance = Infinity;
};

/// The normal is of unit length, and the area is the triangle's. The result has no face.
MeshPoint findNearestOnTriangle(const Vec3& point, const std::array<Vec3, 3>& corners,
                                const Vec3& normal, Real area);

class MeshShape : public Shape {
public:
    static constexpr std::size_t MostFacesInLeaf = 4;

    struct Vertex {
        Vec3 position;
        Vec3 normal{0};      ///< Of its faces, weighted by their angles.
        int edge = -1;       ///< One of its own.
        bool isPeak = false; ///< Three or more of its edges are ridges.
    };
    struct Edge {
        /// The first face runs from the first vertex to the second.
        std::array<int, 2> vertices, faces;
        /// The angle between the faces' normals. It is positive on a ridge, negative in a valley,
        /// and exactly zero between faces that lie in one plane.
        Real bend = 0;
    };
    struct Face {
        std::array<int, 3> vertices, edges;
        UnitVec3 normal;
        Vec3 centroid;
        Real area, reach;
    };
    struct Node {
        OrientedBoundingBox bounds;
        int firstChild = 0; ///< The second follows it. A leaf has 0.
        int faceCount = 0;
        Array_<int> faces; ///< Of a leaf.
    };

    /// Throws unless the faces enclose a solid.
    MeshShape(const ArrayViewConst_<Vec3>& positions, const ArrayViewConst_<int>& corners,
              bool smooth, ShapeType givenType = ShapeType::TriangleMesh);

    SurfacePoint nearest(const Vec3& point) const override;
    Real castRay(const Vec3& origin, const Vec3& direction) const override {
        return findHit(origin, direction).distance;
    }
    DecorativeGeometry decoration() const override;
    Vec3 support(const Vec3& direction) const override;
    MassProperties massAtUnitDensity() const override;

    /// Its distance is negative inside.
    MeshPoint findNearest(const Vec3& point) const;
    MeshPoint findNearestOnFace(const Vec3& point, int face) const;
    MeshPoint findHit(const Vec3& origin, const Vec3& direction) const;
    const Vec3& corner(int face, int k) const { return vertices[faces[face].vertices[k]].position; }
    Vec3 positionAt(int face, const Vec3& weights) const;
    Vec3 normalAt(int face, const Vec3& weights) const;
    PolygonalMesh asPolygons() const;
    std::span<const int> edgesAt(int vertex) const {
        return {edgesByVertex_.data() + edgeStarts_[vertex],
                edgesByVertex_.data() + edgeStarts_[vertex + 1]};
    }
    // Each vertex and each edge is owned by just one of its faces, so that a search meets it once.
    bool ownsVertex(int face, int k) const {
        return vertices[faces[face].vertices[k]].edge == faces[face].edges[k];
    }
    bool ownsEdge(int face, int k) const { return edges[faces[face].edges[k]].faces[0] == face; }
    int otherEnd(int edge, int vertex) const {
        return edges[edge].vertices[edges[edge].vertices[0] == vertex ? 1 : 0];
    }
    /// The sine of the steepest rise along a unit direction of the edges that leave a vertex.
    Real steepestRise(int vertex, const Vec3& direction) const;

    /// Calls visit(face) in each leaf whose box, and those above it, have a rank(box) that is at
    /// most the bound, which visit may lower. Of two boxes, the one of lower rank is searched
    /// first.
    template <class Rank, class Visit>
    void search(const Real& bound, Rank rank, Visit visit) const {
        std::array<std::pair<Real, int>, 64> pending; // The tree is balanced.
        pending[0] = {rank(nodes[0].bounds), 0};
        for (int count = 1; count > 0;) {
            const auto [least, index] = pending[--count];
            if (!(least <= bound && least < Infinity)) continue;
            const Node& node = nodes[index];
            for (const int face : node.faces) visit(face);
            if (node.firstChild == 0) continue;
            for (const int child : {node.firstChild, node.firstChild + 1})
                pending[count++] = {rank(nodes[child].bounds), child};
            if (pending[count - 1].first > pending[count - 2].first)
                std::swap(pending[count - 1], pending[count - 2]);
        }
    }

    std::vector<Vertex> vertices;
    std::vector<Edge> edges;
    std::vector<Face> faces;
    std::vector<Node> nodes;

private:
    void faceOutwards();
    void joinFaces();
    void measureFaces();
    void measureEdges();
    void growTree();
    Vec3 featureNormal(const MeshPoint& at) const;

    bool isSmooth_;
    std::vector<int> edgesByVertex_, edgeStarts_;
};

} // namespace carom::detail
