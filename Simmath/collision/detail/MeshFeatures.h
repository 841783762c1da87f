// The faces, ridges and boxes of a mesh, as its narrow phase sees them.
#pragma once

#include "Simmath/collision/detail/Candidates.h"
#include "Simmath/geometry/detail/MeshShape.h"

namespace carom::detail {

/// A feature leads in a direction if no edge or face that leaves it has a greater sine of rise.
constexpr Real LeadingRise = 1e-6;

/// Faces are named by their normal, in the mesh's frame, so that a point keeps its id while it
/// slides from triangle to triangle of flat or gently rolling ground.
inline Feature featureOfSlope(const Vec3& normal) {
    std::uint32_t cell = 0;
    for (int i = 0; i < 3; ++i) cell = 67 * cell + std::uint32_t(32 * normal[i] + 33.37);
    return faceFeature(cell);
}

/// Is it a corner that no neighbour tops, by more than a sine, along a unit direction?
inline bool isLeadingPeak(const MeshShape& mesh, int vertex, const Vec3& direction, Real rise) {
    const MeshShape::Vertex& own = mesh.vertices[vertex];
    return own.isPeak && dot(own.normal, direction) > -rise &&
           mesh.steepestRise(vertex, direction) <= rise;
}

/// An edge at which the mesh is convex.
struct Ridge {
    Ridge(const MeshShape& mesh, int edge, const Transform& X) : index(edge) {
        const MeshShape::Edge& own = mesh.edges[edge];
        for (int k = 0; k < 2; ++k) {
            ends[k] = X * mesh.vertices[own.vertices[k]].position;
            normals[k] = X.R() * mesh.faces[own.faces[k]].normal.asVec3();
        }
        length = (ends[1] - ends[0]).norm();
        along = (ends[1] - ends[0]) / length;
        intoFaces = {normals[0] % along, along % normals[1]};
    }

    Candidate::Piece piece() const { return {ends[0], ends[1], ends[1]}; }
    /// The sine of the steeper rise of its two faces along a unit direction, or 1 for one that
    /// points into the solid.
    Real riseAlong(const Vec3& direction) const {
        const Real first = dot(intoFaces[0], direction), second = dot(intoFaces[1], direction);
        return dot(normals[0] + normals[1], direction) < first + second ? 1
                                                                        : std::max(first, second);
    }

    int index;
    std::array<Vec3, 2> ends, normals, intoFaces;
    Vec3 along;
    Real length;
};

struct PlacedBox {
    PlacedBox(const Transform& X, const Vec3& givenHalf)
        : center(X.p()), half(givenHalf), axes{X.x(), X.y(), X.z()} {}
    explicit PlacedBox(const OrientedBoundingBox& box)
        : PlacedBox(box.getTransform(), box.getSize() / 2) {
        center = box.getTransform() * half;
    }

    /// How far it reaches from its centre along a unit direction.
    Real spanAlong(const Vec3& d) const {
        return half[0] * std::abs(dot(axes[0], d)) + half[1] * std::abs(dot(axes[1], d)) +
               half[2] * std::abs(dot(axes[2], d));
    }
    Real distanceTo(const Vec3& point) const {
        Vec3 excess;
        CAROM_FOR_UNROLLED(i, 3)
            excess[i] = std::max(std::abs(dot(axes[i], point - center)) - half[i], 0.0);
        return excess.norm();
    }
    /// The greatest separation along its own axes. The distance is no less.
    Real clearanceOf(const PlacedBox& other) const {
        Real greatest = -Infinity;
        CAROM_FOR_UNROLLED(i, 3) {
            greatest = std::max(greatest, std::abs(dot(axes[i], other.center - center)) - half[i] -
                                              other.spanAlong(axes[i]));
        }
        return greatest;
    }

    Vec3 center, half;
    std::array<Vec3, 3> axes;
};

} // namespace carom::detail
