// A link's shapes as decorations and as contact geometry. Each mesh file is read once.
#pragma once

#include "Simbody/io/Urdf.h"
#include "Simmath/geometry/ContactGeometry.h"

#include <map>

namespace carom::detail {

/// These throw for a mesh that cannot be read, or has no hull.
class LinkShapes {
public:
    DecorativeGeometry makeDecoration(const LinkShape& shape);
    ContactGeometry makeGeometry(const LinkShape& shape);

private:
    PolygonalMesh loadScaled(const LinkShape& shape);

    std::map<std::string, PolygonalMesh> meshes_;
};

} // namespace carom::detail
