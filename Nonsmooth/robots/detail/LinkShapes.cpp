#include "Nonsmooth/robots/detail/LinkShapes.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "Simmath/geometry/detail/Shape.h"

#include <filesystem>

#ifdef CAROM_HAS_ASSIMP
#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#endif

#include <span>

namespace carom::detail {

namespace {

PolygonalMesh loadCollada(const std::string& path) {
#ifdef CAROM_HAS_ASSIMP
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true); // As ROS has it.
    const aiScene* const scene =
        importer.ReadFile(path, aiProcess_Triangulate | aiProcess_PreTransformVertices);
    if (!scene) fail("Cannot read {}: {}", path, importer.GetErrorString());
    PolygonalMesh whole;
    for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) {
        const int first = whole.getNumVertices();
        for (const aiVector3D& vertex : std::span(part->mVertices, part->mNumVertices))
            whole.addVertex(Vec3(vertex.x, vertex.y, vertex.z));
        for (const aiFace& face : std::span(part->mFaces, part->mNumFaces))
            if (const unsigned* const own = face.mIndices; face.mNumIndices == 3)
                whole.addFace({first + int(own[0]), first + int(own[1]), first + int(own[2])});
    }
    return whole;
#else
    fail("Cannot read {}, because Carom was built without COLLADA. Install libassimp-dev and build "
         "it again, "
         "or convert the mesh to STL.",
         path);
#endif
}

} // namespace

PolygonalMesh LinkShapes::loadScaled(const LinkShape& shape) {
    if (!meshes_.contains(shape.file)) {
        const std::string extension = std::filesystem::path(shape.file).extension().string();
        PolygonalMesh mesh;
        if (extension == ".dae" || extension == ".DAE") mesh = loadCollada(shape.file);
        else mesh.loadFile(shape.file);
        meshes_[shape.file] = std::move(mesh);
    }
    const PolygonalMesh& given = meshes_[shape.file];
    const bool isMirrored = shape.size[0] * shape.size[1] * shape.size[2] < 0;
    PolygonalMesh scaled;
    for (int v = 0; v < given.getNumVertices(); ++v)
        scaled.addVertex(given.getVertexPosition(v).elementwiseMultiply(shape.size));
    Array_<int> corners;
    for (int face = 0; face < given.getNumFaces(); ++face) {
        corners.resize(given.getNumVerticesForFace(face));
        for (int k = 0; int& corner : corners) corner = given.getFaceVertex(face, k++);
        if (isMirrored) std::reverse(corners.begin(), corners.end());
        scaled.addFace(corners);
    }
    return scaled;
}

ContactGeometry LinkShapes::makeGeometry(const LinkShape& shape) {
    switch (shape.type) {
    case LinkShape::Type::Box: return ContactGeometry::Brick(shape.size / 2);
    case LinkShape::Type::Cylinder:
        return ContactGeometry::Cylinder(shape.size[0], shape.size[2] / 2);
    case LinkShape::Type::Sphere: return ContactGeometry::Sphere(shape.size[0]);
    case LinkShape::Type::Capsule:
        return ContactGeometry::Capsule(shape.size[0], shape.size[2] / 2);
    case LinkShape::Type::Mesh: break;
    }
    return ContactGeometry::ConvexHull(loadScaled(shape));
}

DecorativeGeometry LinkShapes::makeDecoration(const LinkShape& shape) {
    DecorativeGeometry decoration = shape.type == LinkShape::Type::Mesh
                                        ? DecorativeMesh(loadScaled(shape))
                                        : makeGeometry(shape).shape().decoration();
    if (shape.color[0] >= 0)
        decoration.setColor(shape.color.getSubVec<3>(0)).setOpacity(shape.color[3]);
    return decoration;
}

} // namespace carom::detail
