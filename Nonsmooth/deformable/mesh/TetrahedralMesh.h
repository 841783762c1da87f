// A solid as linear tetrahedra, and the parts of it that take supports, loads and materials.
#pragma once

#include "SimTKcommon/mechanics/Transform.h"

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace carom {

/// Node numbers, from 0. Seen from the fourth, the first three run counter-clockwise.
using Tetrahedron = std::array<int, 4>;
/// Seen from outside, the nodes run counter-clockwise.
using SurfaceTriangle = std::array<int, 3>;

struct MeshRegion {
    std::vector<int> nodes;
    std::vector<int> triangles = {}; ///< Indices in the mesh's surface().
    std::vector<int> tetrahedra = {};
    std::size_t numbering = 0; ///< A mesh marks its regions, so that another can refuse them.
};

class TetrahedralMesh {
public:
    using PointTest = std::function<bool(const Vec3&)>;

    /// Throws for a tetrahedron that is inverted or flat, and for a node that none uses.
    TetrahedralMesh(std::vector<Vec3> nodes, std::vector<Tetrahedron> tetrahedra);
    /// Six tetrahedra about the diagonal of each cell. The nodes run along x, then y, then z.
    static TetrahedralMesh box(const Vec3& low, const Vec3& high, const std::array<int, 3>& cells);

    const std::vector<Vec3>& nodes() const { return nodes_; }
    const std::vector<Tetrahedron>& tetrahedra() const { return tetrahedra_; }
    /// The faces that belong to just one tetrahedron.
    const std::vector<SurfaceTriangle>& surface() const { return surface_; }

    /// A copy with each node at place(its position). The regions stay.
    TetrahedralMesh mapped(const std::function<Vec3(const Vec3&)>& place) const;
    TetrahedralMesh transformed(const Transform& X) const;
    /// A mesh of the region's tetrahedra alone, with its share of the named regions.
    TetrahedralMesh part(const MeshRegion& region) const;

    // Each throws if it finds no node.
    const MeshRegion& region(const std::string& name) const;
    /// The nodes that pass the test, and the triangles and tetrahedra that have only such nodes.
    MeshRegion regionWhere(const PointTest& isInside) const;
    /// That at which a coordinate has this value, to a billionth of the mesh's size.
    MeshRegion regionAt(CoordinateAxis axis, Real value) const;

    const std::map<std::string, MeshRegion>& namedRegions() const { return regions_; }
    void nameRegion(const std::string& name, MeshRegion region);
    /// Throws unless the region has nodes, and all its indices are this mesh's.
    void requireOwn(const MeshRegion& region) const;

private:
    void requireSoundElements() const;
    void findSurface();

    std::vector<Vec3> nodes_;
    std::vector<Tetrahedron> tetrahedra_;
    std::vector<SurfaceTriangle> surface_;
    std::map<std::string, MeshRegion> regions_;
    std::size_t numbering_; // A hash of the tetrahedra.
};

} // namespace carom
