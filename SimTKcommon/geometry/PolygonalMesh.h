// A surface of flat faces.
#pragma once

#include "SimTKcommon/mechanics/Transform.h"
#include "SimTKcommon/values/Array.h"

namespace SimTK::inline carom_abi {

/// Each face lists its vertices counter-clockwise as seen from outside.
class PolygonalMesh {
public:
    int addVertex(const Vec3& position);
    int addFace(const Array_<int>& vertices);
    void clear() { *this = PolygonalMesh(); }
    PolygonalMesh& scaleMesh(Real scale);
    PolygonalMesh& transformMesh(const Transform& X_AM);

    int getNumVertices() const { return vertices_.size(); }
    int getNumFaces() const { return faces_.size(); }
    const Vec3& getVertexPosition(int vertex) const { return vertices_.at(vertex); }
    int getNumVerticesForFace(int face) const { return faces_.at(face).size(); }
    int getFaceVertex(int face, int vertex) const { return faces_.at(face).at(vertex); }

private:
    Array_<Vec3, int> vertices_;
    Array_<Array_<int, int>, int> faces_;
};

} // namespace SimTK::inline carom_abi
