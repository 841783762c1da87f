// Meshes from Gmsh.
#pragma once

#include "Nonsmooth/deformable/mesh/TetrahedralMesh.h"

namespace carom {

/// Reads the tetrahedra of a .msh file of version 2.2 or 4.1, in text or binary, with at most 10
/// million nodes and 50 million elements. The nodes keep their order, less those in no tetrahedron.
/// A physical group becomes a region. One without a name is called as in "surface 3".
TetrahedralMesh readGmsh(const std::string& path);

} // namespace carom
