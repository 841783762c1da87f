// Meshes of simple solids. The force of an elastic foundation depends on the faces, so these have
// the same faces as Simbody's.
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/geometry/detail/MeshWelder.h"

namespace SimTK::inline carom_abi {

using carom::detail::MeshWelder;
using carom::detail::requireFinite;
using carom::detail::requirePositive;

namespace {

void requireMeshSize(Real size) {
    requirePositive("A size of a mesh", requireFinite("A size of a mesh", size));
}

void requireResolution(int resolution, int highest) {
    if (resolution < 0 || resolution > highest)
        carom::detail::failArgument("The resolution of a mesh is {}. Give one from 0 to {}.",
                                    resolution, highest);
}

/// At least one. A brick rounds a half down, and a cylinder up.
int countPieces(Real length, Real piece, Real bias) {
    return static_cast<int>(clamp(1.0, std::floor(length / piece + bias), 1e4));
}

void addPolygon(MeshWelder& welder, std::vector<Vec3> corners, bool isReversed) {
    if (isReversed) std::ranges::reverse(corners);
    for (const Vec3& corner : corners) welder.addCorner(corner);
    welder.endFace();
}

} // namespace

PolygonalMesh PolygonalMesh::createSphereMesh(Real radius, int resolution) {
    requireMeshSize(radius);
    requireResolution(resolution, 9);
    std::vector<std::array<Vec3, 3>> faces; // Of an octahedron, and then each split in four.
    for (const Real x : {1, -1})
        for (const Real y : {1, -1})
            for (const Real z : {1, -1}) {
                faces.push_back({Vec3(x, 0, 0), Vec3(0, y, 0), Vec3(0, 0, z)});
                if (x * y * z < 0) std::swap(faces.back()[0], faces.back()[2]);
            }
    for (int level = 0; level < resolution; ++level)
        for (const auto& [a, b, c] : std::exchange(faces, {})) {
            const Vec3 ab = (a + b).normalize(), bc = (b + c).normalize(), ca = (c + a).normalize();
            faces.insert(faces.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
        }
    MeshWelder welder;
    for (const auto& [a, b, c] : faces)
        addPolygon(welder, {radius * a, radius * b, radius * c}, false);
    return welder.mesh;
}

PolygonalMesh PolygonalMesh::createBrickMesh(const Vec3& halfLengths, int resolution) {
    requireResolution(resolution, 500);
    std::array<int, 3> pieces{};
    for (int i = 0; i < 3; ++i) requireMeshSize(halfLengths[i]);
    for (int i = 0; i < 3; ++i)
        pieces[i] = countPieces(halfLengths[i], max(halfLengths) / (resolution + 1), 0.49);

    MeshWelder welder;
    for (const auto& [normal, first, second] : {std::array{0, 1, 2}, {1, 0, 2}, {2, 0, 1}})
        for (const int side : {0, 1}) {
            const auto corner = [&, n = normal, a = first, b = second](int i, int j) {
                Vec3 share;
                share[n] = side;
                share[a] = Real(i) / pieces[a];
                share[b] = Real(j) / pieces[b];
                return halfLengths.elementwiseMultiply(2 * share - 1);
            };
            for (int i = 0; i < pieces[first]; ++i)
                for (int j = 0; j < pieces[second]; ++j)
                    addPolygon(
                        welder,
                        {corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)},
                        (side == 0) != (normal == 1));
        }
    return welder.mesh;
}

PolygonalMesh PolygonalMesh::createCylinderMesh(const UnitVec3& axis, Real radius, Real halfLength,
                                                int resolution) {
    requireMeshSize(radius);
    requireMeshSize(halfLength);
    requireResolution(resolution, 200);
    if (!axis.isFinite())
        carom::detail::failArgument(
            "The axis of a cylinder's mesh is NaN. Give a direction that is not zero.");
    const int rings = resolution + 1, sectors = 6 * rings,
              rows = countPieces(halfLength, radius / rings, 0.51);
    const Rotation R(axis, ZAxis);
    const auto corner = [&](int ring, int sector, int row) {
        const Real angle = 2 * Pi * (sector % sectors) / sectors, r = radius * ring / rings;
        return R *
               Vec3(r * std::sin(angle), r * std::cos(angle), halfLength * (2.0 * row / rows - 1));
    };

    MeshWelder welder;
    for (int s = 0; s < sectors; ++s) {
        for (int row = 0; row < rows; ++row)
            addPolygon(welder,
                       {corner(rings, s, row), corner(rings, s, row + 1),
                        corner(rings, s + 1, row + 1), corner(rings, s + 1, row)},
                       false);
        for (const int row : {0, rows})
            for (int ring = 0; ring < rings; ++ring) {
                std::vector corners{corner(ring, s, row), corner(ring + 1, s, row),
                                    corner(ring + 1, s + 1, row)};
                if (ring > 0) corners.push_back(corner(ring, s + 1, row));
                addPolygon(welder, corners, row > 0);
            }
    }
    return welder.mesh;
}

} // namespace SimTK::inline carom_abi
