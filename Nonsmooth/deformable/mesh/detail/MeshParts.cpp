#include "Nonsmooth/deformable/mesh/detail/MeshParts.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/detail/IndexSets.h"

namespace carom::detail {

namespace {

void keepDistinct(std::vector<int>& indices) {
    std::erase(indices, -1);
    sortWithoutRepeats(indices);
}

} // namespace

std::string findFaultOfTetrahedron(const std::array<Vec3, 4>& corners) {
    const Vec3 a = corners[1] - corners[0], b = corners[2] - corners[0],
               c = corners[3] - corners[0];
    const Real volume = dot(a % b, c) / 6,
               least = 1e-12 * cube(std::sqrt(std::max({a.normSqr(), b.normSqr(), c.normSqr()})));
    if (volume > least && isFinite(volume)) return {};
    if (volume < -least)
        return fmt::format("is inverted: its volume is {}. Swap two of its nodes, or mend the mesh "
                           "if it is tangled.",
                           Shown{volume});
    return fmt::format("is flat: its volume is {}. Give it four nodes that span a solid.",
                       Shown{volume});
}

TetrahedralMesh makeMeshOfUsedNodes(const std::vector<Vec3>& nodes,
                                    std::vector<Tetrahedron> tetrahedra,
                                    const std::map<std::string, RegionDraft>& regions) {
    std::vector<int> numbers(nodes.size(), -1);
    for (const Tetrahedron& tetrahedron : tetrahedra)
        for (const int node : tetrahedron) numbers[node] = 0;
    std::vector<Vec3> used;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        if (numbers[node] < 0) continue;
        numbers[node] = static_cast<int>(used.size());
        used.push_back(nodes[node]);
    }
    for (Tetrahedron& tetrahedron : tetrahedra)
        for (int& node : tetrahedron) node = numbers[node];
    TetrahedralMesh mesh(std::move(used), std::move(tetrahedra));

    std::map<SurfaceTriangle, int> triangleWith;
    for (int t = 0; t < std::ssize(mesh.surface()) && !regions.empty(); ++t)
        triangleWith[sortedNodes(mesh.surface()[t])] = t;
    for (const auto& [name, draft] : regions) {
        MeshRegion region{.nodes = {}, .tetrahedra = draft.tetrahedra};
        for (const int node : draft.nodes) region.nodes.push_back(numbers[node]);
        for (SurfaceTriangle triangle : draft.triangles) {
            for (int& node : triangle) node = numbers[node];
            if (const auto found = triangleWith.find(sortedNodes(triangle));
                found != triangleWith.end())
                region.triangles.push_back(found->second);
        }
        for (std::vector<int>* indices : {&region.nodes, &region.triangles, &region.tetrahedra})
            keepDistinct(*indices);
        if (!region.nodes.empty()) mesh.nameRegion(name, std::move(region));
    }
    return mesh;
}

} // namespace carom::detail
