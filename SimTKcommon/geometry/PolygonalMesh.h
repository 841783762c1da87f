// A surface of flat faces.
#pragma once

#include "SimTKcommon/mechanics/Transform.h"
#include "SimTKcommon/values/Array.h"
#include "SimTKcommon/values/String.h"

namespace SimTK::inline carom_abi {

/// Each face lists its vertices counter-clockwise as seen from outside.
class PolygonalMesh {
public:
    // Closed, and centred on the origin. Each step of the resolution, from 0 on, gives more faces.
    static PolygonalMesh createSphereMesh(Real radius, int resolution = 1);
    static PolygonalMesh createBrickMesh(const Vec3& halfLengths, int resolution = 1);
    static PolygonalMesh createCylinderMesh(const UnitVec3& axis, Real radius, Real halfLength,
                                            int resolution = 1);

    int addVertex(const Vec3& position);
    int addFace(const Array_<int>& vertices);
    void clear() { *this = PolygonalMesh(); }
    PolygonalMesh& scaleMesh(Real scale);
    PolygonalMesh& transformMesh(const Transform& X_AM);

    // Each adds the file's faces to the mesh, or throws and adds none. docs/viewing.md has the
    // limits.
    void loadFile(const String& path); ///< By its extension.
    void loadObjFile(const String& path);
    void loadStlFile(const String& path);
    void loadVtpFile(const String& path);

    int getNumVertices() const { return vertices_.size(); }
    int getNumFaces() const { return faces_.size(); }
    const Vec3& getVertexPosition(int vertex) const { return vertices_.at(vertex); }
    int getNumVerticesForFace(int face) const { return faces_.at(face).size(); }
    int getFaceVertex(int face, int vertex) const { return faces_.at(face).at(vertex); }

private:
    void append(const PolygonalMesh& other, const std::string& path);

    Array_<Vec3, int> vertices_;
    Array_<Array_<int, int>, int> faces_;
};

} // namespace SimTK::inline carom_abi
