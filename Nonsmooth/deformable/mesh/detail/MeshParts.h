// What the makers of tetrahedral meshes share.
#pragma once

#include "Nonsmooth/deformable/mesh/TetrahedralMesh.h"

#include <algorithm>

namespace carom::detail {

template <std::size_t N> std::array<int, N> sortedNodes(std::array<int, N> nodes) {
    std::ranges::sort(nodes);
    return nodes;
}

template <std::size_t N>
std::array<Vec3, N> cornersOf(const std::array<int, N>& nodes, const Vec3* positions) {
    std::array<Vec3, N> corners;
    for (std::size_t k = 0; k < N; ++k) corners[k] = positions[nodes[k]];
    return corners;
}

/// Along the outward normal.
inline Vec3 calcAreaVector(const std::array<Vec3, 3>& corners) {
    return (corners[1] - corners[0]) % (corners[2] - corners[0]) / 2;
}

/// What is wrong with a tetrahedron, and the remedy, or nothing.
std::string findFaultOfTetrahedron(const std::array<Vec3, 4>& corners);

/// A region by node numbers alone. Triangles need not be on the surface, nor nodes in the mesh.
struct RegionDraft {
    std::vector<int> nodes;
    std::vector<SurfaceTriangle> triangles;
    std::vector<int> tetrahedra;
};

/// Leaves out the nodes that no tetrahedron uses, and the regions that have no others.
TetrahedralMesh makeMeshOfUsedNodes(const std::vector<Vec3>& nodes,
                                    std::vector<Tetrahedron> tetrahedra,
                                    const std::map<std::string, RegionDraft>& regions);

} // namespace carom::detail
