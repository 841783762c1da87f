#include "Nonsmooth/deformable/mesh/TetrahedralMesh.h"

#include "Nonsmooth/deformable/mesh/detail/MeshParts.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"

#include <numeric>
#include <span>

namespace carom {

using detail::failArgument;
using detail::Shown;

namespace {

/// Face 4 t + k is that of tetrahedron t opposite its node k. Its least node comes first.
SurfaceTriangle outwardFace(const std::vector<Tetrahedron>& tetrahedra, int face) {
    constexpr int Corners[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    const Tetrahedron& own = tetrahedra[face / 4];
    const auto& [a, b, c] = Corners[face % 4];
    SurfaceTriangle triangle{own[a], own[b], own[c]};
    std::ranges::rotate(triangle, std::ranges::min_element(triangle));
    return triangle;
}

template <class Element>
std::vector<int> findElementsWithin(const std::vector<Element>& elements,
                                    const std::vector<bool>& isInside) {
    std::vector<int> found;
    for (int i = 0; i < std::ssize(elements); ++i)
        if (std::ranges::all_of(elements[i], [&](int node) { return isInside[node]; }))
            found.push_back(i);
    return found;
}

} // namespace

TetrahedralMesh::TetrahedralMesh(std::vector<Vec3> nodes, std::vector<Tetrahedron> tetrahedra)
    : nodes_(std::move(nodes)), tetrahedra_(std::move(tetrahedra)),
      numbering_(std::hash<std::string_view>()({reinterpret_cast<const char*>(tetrahedra_.data()),
                                                tetrahedra_.size() * sizeof(Tetrahedron)})) {
    if (tetrahedra_.empty())
        failArgument("A TetrahedralMesh has no tetrahedra. Give at least one.");
    std::vector<bool> isUsed(nodes_.size());
    for (const Tetrahedron& tetrahedron : tetrahedra_)
        for (const int node : tetrahedron) {
            detail::requireIndex("A node of a tetrahedron", node, std::ssize(nodes_));
            isUsed[node] = true;
        }
    if (const auto unused = std::find(isUsed.begin(), isUsed.end(), false); unused != isUsed.end())
        failArgument("Node {} of a TetrahedralMesh is in no tetrahedron. Remove it.",
                     unused - isUsed.begin());
    requireSoundElements();
    findSurface();
}

void TetrahedralMesh::requireSoundElements() const {
    for (std::size_t node = 0; node < nodes_.size(); ++node)
        if (!nodes_[node].isFinite())
            failArgument("Node {} of a TetrahedralMesh is not finite. Give three numbers.", node);
    for (std::size_t t = 0; t < tetrahedra_.size(); ++t)
        if (const std::string fault =
                detail::findFaultOfTetrahedron(detail::cornersOf(tetrahedra_[t], nodes_.data()));
            !fault.empty())
            failArgument("Tetrahedron {} of a TetrahedralMesh {}", t, fault);
}

// Two tetrahedra that share a face run through it in opposite directions.
void TetrahedralMesh::findSurface() {
    const int faceCount = 4 * static_cast<int>(tetrahedra_.size());
    std::vector<int> starts(nodes_.size() + 1), faces(faceCount);
    for (int face = 0; face < faceCount; ++face) ++starts[outwardFace(tetrahedra_, face)[0]];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (int face = 0; face < faceCount; ++face)
        faces[--starts[outwardFace(tetrahedra_, face)[0]]] = face;

    std::vector<std::pair<SurfaceTriangle, int>> own;
    const auto triangleOf = &std::pair<SurfaceTriangle, int>::first;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
        own.clear();
        for (int k = starts[node]; k < starts[node + 1]; ++k)
            own.emplace_back(outwardFace(tetrahedra_, faces[k]), faces[k] / 4);
        std::ranges::sort(own);
        if (const auto twice = std::ranges::adjacent_find(own, {}, triangleOf); twice != own.end())
            failArgument("Tetrahedra {} and {} of a TetrahedralMesh overlap: they lie on the same "
                         "side of the face that they share. Remove one, or mend the mesh.",
                         twice[0].second, twice[1].second);
        for (const auto& [face, tetrahedron] : own)
            if (!std::ranges::binary_search(own, SurfaceTriangle{face[0], face[2], face[1]}, {},
                                            triangleOf))
                surface_.push_back(face);
    }
}

TetrahedralMesh TetrahedralMesh::box(const Vec3& low, const Vec3& high,
                                     const std::array<int, 3>& cells) {
    constexpr Real MostCells = 8e6;
    const auto [nx, ny, nz] = cells;
    if (std::min({nx, ny, nz}) < 1 || Real(nx) * ny * nz > MostCells)
        failArgument("A box has {} by {} by {} cells. Give at least 1 each way, and at most {} in "
                     "all.",
                     nx, ny, nz, MostCells);
    for (int i = 0; i < 3; ++i)
        if (!(low[i] < high[i] && isFinite(high[i] - low[i])))
            failArgument("A box runs from {} to {} along {}. Give finite numbers, the lower first.",
                         Shown{low[i]}, Shown{high[i]}, "xyz"[i]);

    const std::array<int, 3> strides{1, nx + 1, (nx + 1) * (ny + 1)};
    std::vector<Vec3> nodes(std::size_t(strides[2]) * (nz + 1));
    std::vector<Tetrahedron> tetrahedra;
    tetrahedra.reserve(std::size_t(6) * nx * ny * nz);
    for (int node = 0; node < std::ssize(nodes); ++node) {
        bool startsCell = true;
        for (int i = 0; i < 3; ++i) {
            const int index = node / strides[i] % (cells[i] + 1);
            nodes[node][i] = std::lerp(low[i], high[i], Real(index) / cells[i]);
            startsCell = startsCell && index < cells[i];
        }
        const int far = node + strides[0] + strides[1] + strides[2];
        for (int i = 0; i < 3 && startsCell; ++i) {
            const int next = node + strides[i];
            tetrahedra.push_back({node, next, next + strides[(i + 1) % 3], far});
            tetrahedra.push_back({node, next + strides[(i + 2) % 3], next, far});
        }
    }
    return {std::move(nodes), std::move(tetrahedra)};
}

TetrahedralMesh TetrahedralMesh::mapped(const std::function<Vec3(const Vec3&)>& place) const {
    TetrahedralMesh copy = *this;
    for (Vec3& node : copy.nodes_) node = place(node);
    copy.requireSoundElements();
    return copy;
}

TetrahedralMesh TetrahedralMesh::transformed(const Transform& X) const {
    return mapped([&](const Vec3& node) { return X * node; });
}

TetrahedralMesh TetrahedralMesh::part(const MeshRegion& region) const {
    requireOwn(region);
    if (region.tetrahedra.empty())
        failArgument(
            "A part of a mesh was asked for by a region without tetrahedra. Give a volume.");
    std::vector<Tetrahedron> kept;
    std::vector<int> numbers(tetrahedra_.size(), -1);
    for (const int t : region.tetrahedra) {
        numbers[t] = static_cast<int>(kept.size());
        kept.push_back(tetrahedra_[t]);
    }
    std::map<std::string, detail::RegionDraft> drafts;
    for (const auto& [name, named] : regions_) {
        detail::RegionDraft& draft = drafts[name];
        draft.nodes = named.nodes;
        for (const int t : named.triangles) draft.triangles.push_back(surface_[t]);
        for (const int t : named.tetrahedra) draft.tetrahedra.push_back(numbers[t]);
    }
    return detail::makeMeshOfUsedNodes(nodes_, std::move(kept), drafts);
}

const MeshRegion& TetrahedralMesh::region(const std::string& name) const {
    if (const auto found = regions_.find(name); found != regions_.end()) return found->second;
    std::string names;
    for (const auto& known : regions_)
        names += fmt::format("{}\"{}\"", names.empty() ? "" : ", ", known.first);
    failArgument("The mesh has no region \"{}\". {}.", name,
                 names.empty() ? "Name one, as a physical group in Gmsh or by nameRegion"
                               : "Give one of " + detail::printable(names));
}

MeshRegion TetrahedralMesh::regionWhere(const PointTest& isInside) const {
    MeshRegion found{.nodes = {}, .numbering = numbering_};
    std::vector<bool> passes(nodes_.size());
    for (int node = 0; node < std::ssize(nodes_); ++node) {
        passes[node] = isInside(nodes_[node]);
        if (passes[node]) found.nodes.push_back(node);
    }
    if (found.nodes.empty())
        failArgument("No node of the mesh passes the test of a region. Allow for rounding in it.");
    found.triangles = findElementsWithin(surface_, passes);
    found.tetrahedra = findElementsWithin(tetrahedra_, passes);
    return found;
}

MeshRegion TetrahedralMesh::regionAt(CoordinateAxis axis, Real value) const {
    Real size = 0, nearest = Infinity;
    for (const Vec3& node : nodes_) {
        size = std::max(size, (node - nodes_[0]).norm());
        if (!(std::abs(node[axis] - value) >= std::abs(nearest - value))) nearest = node[axis];
    }
    const auto isThere = [&](Real coordinate) {
        return std::abs(coordinate - value) <= 1e-9 * size;
    };
    if (!isThere(nearest))
        failArgument(
            "The mesh has no node at {} = {}. Give the coordinate of one, such as {}.",
            "xyz" [axis], Shown { value }, Shown{nearest});
    return regionWhere([&](const Vec3& node) { return isThere(node[axis]); });
}

void TetrahedralMesh::nameRegion(const std::string& name, MeshRegion region) {
    requireOwn(region);
    region.numbering = numbering_;
    regions_[name] = std::move(region);
}

void TetrahedralMesh::requireOwn(const MeshRegion& region) const {
    if (region.nodes.empty()) failArgument("A MeshRegion has no nodes. Give at least one.");
    if (region.numbering != 0 && region.numbering != numbering_)
        failArgument("A MeshRegion of {} nodes is from another mesh. Take it from the body's own "
                     "mesh: a part numbers its nodes anew.",
                     region.nodes.size());
    for (const int node : region.nodes)
        detail::requireIndex("A node of a MeshRegion", node, std::ssize(nodes_));
    for (const int triangle : region.triangles)
        detail::requireIndex("A triangle of a MeshRegion", triangle, std::ssize(surface_));
    for (const int tetrahedron : region.tetrahedra)
        detail::requireIndex("A tetrahedron of a MeshRegion", tetrahedron, std::ssize(tetrahedra_));
}

} // namespace carom
