// Turns decorations into the layers of successive frames.
#pragma once

#include "SimTKcommon/geometry/DecorativeGeometry.h"
#include "Simbody/visualizer/detail/Recording.h"

#include <map>

namespace carom::detail {

/// Writes the origin, and then the quaternion with its scalar last.
void appendPose(std::vector<float>& floats, const Transform& X);

/// A layer or mesh that is as it was in the last frame is shared with that.
class LayerMaker {
public:
    LayerMaker(Recording& recording, PartId& lastId) : recording_(recording), lastId_(lastId) {}

    std::shared_ptr<const Layer> make(const Array_<DecorativeGeometry>& geometry, int bodyCount);

private:
    void addShape(const DecorativeGeometry& geometry);
    std::shared_ptr<const Triangles> triangulate(const PolygonalMesh& mesh);
    std::shared_ptr<const Triangles> trianglesOf(const std::shared_ptr<const PolygonalMesh>& mesh);
    std::shared_ptr<const Triangles> trianglesOf(const std::string& path);

    Recording& recording_;
    PartId& lastId_;
    Layer draft_;
    std::shared_ptr<const Layer> last_;
    std::map<std::shared_ptr<const PolygonalMesh>, std::shared_ptr<const Triangles>> meshes_,
        lastMeshes_;
    std::map<std::string, std::shared_ptr<const Triangles>> files_; // Null if it cannot be read.
};

} // namespace carom::detail
