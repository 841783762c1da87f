#include "SimTKcommon/geometry/PolygonalMesh.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace SimTK::inline carom_abi {

namespace {

void requireOneForEachCorner(const char* what, const Array_<int>& indices, int valueCount,
                             int cornerCount) {
    if (std::ssize(indices) != cornerCount)
        carom::detail::failArgument("A face of a PolygonalMesh has {} corners and {} {}. Give one "
                                    "for each corner.",
                                    cornerCount, indices.size(), what);
    for (const int index : indices)
        if (index < 0 || index >= valueCount)
            carom::detail::failArgument("A face of a PolygonalMesh refers to number {} of its {} "
                                        "{}. Add them before the face, and count from 0.",
                                        index, valueCount, what);
}

template <class Faces> void appendShifted(Faces& to, const Faces& from, int shift) {
    for (const auto& face : from)
        for (int& index : to.emplace_back(face)) index += shift;
}

} // namespace

PolygonalMesh::PolygonalMesh() = default;
CAROM_DEFINE_COPYING(PolygonalMesh);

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

int PolygonalMesh::addNormal(const UnitVec3& normal) {
    normals_.values.push_back(normal);
    return normals_.values.size() - 1;
}

int PolygonalMesh::addTextureCoordinate(const Vec2& coordinate) {
    texture_.values.push_back(coordinate);
    return texture_.values.size() - 1;
}

int PolygonalMesh::addFaceWithNormals(const Array_<int>& vertices, const Array_<int>& normals) {
    requireOneForEachCorner("normals", normals, normals_.values.size(), int(vertices.size()));
    const int face = addFace(vertices);
    normals_.ofFaces.emplace_back(normals);
    return face;
}

void PolygonalMesh::addFaceTextureCoordinates(const Array_<int>& coordinates) {
    const int face = texture_.ofFaces.size();
    if (face == getNumFaces())
        carom::detail::failArgument("A PolygonalMesh was given texture coordinates for more than "
                                    "its {} faces. Add the face first.",
                                    face);
    requireOneForEachCorner("texture coordinates", coordinates, texture_.values.size(),
                            getNumVerticesForFace(face));
    texture_.ofFaces.emplace_back(coordinates);
}

const UnitVec3& PolygonalMesh::getVertexNormal(int vertex) const {
    if (!hasNormalsAtVertices())
        carom::detail::fail("The PolygonalMesh does not have one normal for each vertex. Ask "
                            "hasNormalsAtVertices first, or name a face and its corner.");
    return normals_.values.at(vertex);
}

UnitVec3 PolygonalMesh::getVertexNormal(int face, int vertex) const {
    if (!hasNormals())
        carom::detail::fail("The PolygonalMesh has no normals. Ask hasNormals first.");
    return normals_.values[indicesOf(normals_)->at(face).at(vertex)];
}

Vec2 PolygonalMesh::getVertexTextureCoordinate(int face, int vertex) const {
    if (!hasTextureCoordinates())
        carom::detail::fail(
            "The PolygonalMesh has no texture coordinates. Ask hasTextureCoordinates first.");
    return texture_.values[indicesOf(texture_)->at(face).at(vertex)];
}

/// They are kept if both meshes have them.
template <class T>
void PolygonalMesh::appendValues(CornerValues<T> PolygonalMesh::* member,
                                 const PolygonalMesh& other) {
    CornerValues<T>& own = this->*member;
    const CornerValues<T>& added = other.*member;
    const Faces *ownIndices = indicesOf(own), *addedIndices = other.indicesOf(added);
    if (!ownIndices || !addedIndices) {
        own = {};
        return;
    }
    if (!own.ofFaces.empty() || !added.ofFaces.empty()) {
        if (own.ofFaces.empty()) own.ofFaces = faces_;
        appendShifted(own.ofFaces, *addedIndices, own.values.size());
    }
    own.values.insert(own.values.end(), added.values.begin(), added.values.end());
}

void PolygonalMesh::append(PolygonalMesh other, const std::string& path) {
    if (other.getNumFaces() == 0)
        carom::detail::fail("{} has no faces. Export it as a surface mesh.", path);
    if (vertices_.empty() && faces_.empty()) {
        *this = std::move(other);
        return;
    }
    appendValues(&PolygonalMesh::normals_, other);
    appendValues(&PolygonalMesh::texture_, other);
    appendShifted(faces_, other.faces_, getNumVertices());
    vertices_.insert(vertices_.end(), other.vertices_.begin(), other.vertices_.end());
}

PolygonalMesh& PolygonalMesh::scaleMesh(Real scale) {
    for (Vec3& vertex : vertices_) vertex *= scale;
    return *this;
}

PolygonalMesh& PolygonalMesh::transformMesh(const Transform& X_AM) {
    for (Vec3& vertex : vertices_) vertex = X_AM * vertex;
    for (UnitVec3& normal : normals_.values) normal = X_AM.R() * normal;
    return *this;
}

} // namespace SimTK::inline carom_abi
