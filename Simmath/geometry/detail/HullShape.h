// A convex polyhedron.
#pragma once

#include "Simmath/geometry/detail/MeshShape.h"

namespace carom::detail {

/// As a mesh, it has a fan of triangles about the middle of each side that is not a triangle. Those
/// middles are its last vertices.
class HullShape final : public MeshShape {
public:
    struct Side {
        /// Counter-clockwise. Edge k leads from vertex k to the next.
        std::vector<int> vertices, edges;
        Vec3 normal;
    };
    /// What the mesh is made from.
    struct Plan;

    explicit HullShape(const Plan& plan);

    SurfacePoint nearest(const Vec3& point) const override;
    Vec3 support(const Vec3& direction) const override {
        return vertices[findTopVertex(direction)].position;
    }
    DecorativeGeometry decoration() const override;

    int findTopVertex(const Vec3& direction) const;
    PolygonalMesh sidesAsPolygons() const;

    int cornerCount;
    std::vector<Side> sides;
    std::vector<int> sideOfFace;

private:
    std::array<int, 8> topByOctant_{};
};

} // namespace carom::detail
