// A surface of flat faces.
#pragma once

#include "SimTKcommon/geometry/detail/CornerValues.h"
#include "SimTKcommon/mechanics/Transform.h"
#include "SimTKcommon/utilities/detail/Owned.h"
#include "SimTKcommon/values/Array.h"
#include "SimTKcommon/values/String.h"

namespace SimTK::inline carom_abi {

/// Each face lists its vertices counter-clockwise as seen from outside.
class PolygonalMesh {
public:
    PolygonalMesh();
    CAROM_DECLARE_COPYING(PolygonalMesh);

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

    // Normals and texture coordinates are only carried along. Add one for each vertex, or give each
    // face their indices. A mesh that has them only in part counts as having none.
    int addNormal(const UnitVec3& normal);
    int addTextureCoordinate(const Vec2& coordinate);
    int addFaceWithNormals(const Array_<int>& vertices, const Array_<int>& normals);
    /// For the first face that has none.
    void addFaceTextureCoordinates(const Array_<int>& coordinates);

    bool hasNormals() const { return hasNormalsAtVertices() || hasNormalsAtFaces(); }
    bool hasNormalsAtVertices() const { return normals_.areAtVertices(getNumVertices()); }
    bool hasNormalsAtFaces() const { return normals_.areAtFaces(getNumFaces()); }
    const UnitVec3& getVertexNormal(int vertex) const;
    /// At a corner of a face, in whichever way they were given.
    UnitVec3 getVertexNormal(int face, int vertex) const;
    bool hasTextureCoordinates() const { return indicesOf(texture_) != nullptr; }
    bool hasTextureCoordinatesAtVertices() const {
        return texture_.areAtVertices(getNumVertices());
    }
    /// As in Simbody, those at the vertices count too.
    bool hasTextureCoordinatesAtFaces() const { return hasTextureCoordinates(); }
    Vec2 getVertexTextureCoordinate(int face, int vertex) const;

private:
    using Faces = Array_<Array_<int, int>, int>;
    template <class T> using CornerValues = carom::detail::CornerValues<T>;

    template <class T> const Faces* indicesOf(const CornerValues<T>& own) const {
        return own.indices(getNumVertices(), faces_);
    }
    void append(PolygonalMesh other, const std::string& path);
    template <class T>
    void appendValues(CornerValues<T> PolygonalMesh::* member, const PolygonalMesh& other);

    Array_<Vec3, int> vertices_;
    Faces faces_;
    CornerValues<UnitVec3> normals_;
    CornerValues<Vec2> texture_;
};

} // namespace SimTK::inline carom_abi
