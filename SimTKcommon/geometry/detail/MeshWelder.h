// Builds a mesh from faces that give their corners by position.
#pragma once

#include "SimTKcommon/geometry/PolygonalMesh.h"

#include <array>
#include <map>
#include <utility>

namespace carom::detail {

/// Corners at exactly the same place become one vertex.
class MeshWelder {
public:
    void addCorner(const Vec3& p) {
        const auto [at, isNew] = indices_.try_emplace({p[0], p[1], p[2]}, mesh.getNumVertices());
        if (isNew) mesh.addVertex(p);
        corners_.push_back(at->second);
    }
    int cornerCount() const { return static_cast<int>(corners_.size()); }
    void endFace() { mesh.addFace(std::exchange(corners_, {})); }
    /// With one normal for all its corners. One of no length, or NaN, is found from the first
    /// three.
    void endFace(Vec3 normal) {
        const auto corner = [&](int k) { return mesh.getVertexPosition(corners_[k]); };
        if (!(normal.norm() > 0)) normal = (corner(1) - corner(0)) % (corner(2) - corner(0));
        mesh.addFaceWithNormals(corners_,
                                Array_<int>(corners_.size(), mesh.addNormal(UnitVec3(normal))));
        corners_.clear();
    }

    PolygonalMesh mesh;

private:
    std::map<std::array<Real, 3>, int> indices_;
    Array_<int> corners_;
};

} // namespace carom::detail
