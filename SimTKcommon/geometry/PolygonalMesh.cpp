#include "SimTKcommon/geometry/PolygonalMesh.h"

namespace SimTK::inline carom_abi {

int PolygonalMesh::addVertex(const Vec3& position) {
    vertices_.push_back(position);
    return getNumVertices() - 1;
}

int PolygonalMesh::addFace(const Array_<int>& vertices) {
    for (const int vertex : vertices)
        carom::detail::requireIndex("A vertex given to PolygonalMesh::addFace", vertex,
                                    getNumVertices());
    faces_.emplace_back(vertices);
    return getNumFaces() - 1;
}

PolygonalMesh& PolygonalMesh::scaleMesh(Real scale) {
    for (Vec3& vertex : vertices_) vertex *= scale;
    return *this;
}

PolygonalMesh& PolygonalMesh::transformMesh(const Transform& X_AM) {
    for (Vec3& vertex : vertices_) vertex = X_AM * vertex;
    return *this;
}

} // namespace SimTK::inline carom_abi
