// The ways in which two meshes meet: a peak on a face, a ridge across a ridge, and, while they are
// apart, a peak that is nearest to a ridge or to a peak. All are in the first mesh's frame.
#pragma once

#include "Simmath/collision/detail/MeshFeatures.h"

#include <optional>

namespace carom::detail {

struct PlacedMesh {
    Vec3 position(int vertex) const { return X * mesh.vertices[vertex].position; }
    Vec3 toOwnAxes(const Vec3& direction) const { return alongAxesOf(X.R(), direction); }

    const MeshShape& mesh;
    Transform X;
    int side; ///< 0 for the first mesh, and 1 for the second.
};

struct PlacedFace {
    PlacedFace(const PlacedMesh& givenOwner, int givenIndex)
        : owner(givenOwner), face(owner.mesh.faces[givenIndex]), index(givenIndex),
          corners{owner.position(face.vertices[0]), owner.position(face.vertices[1]),
                  owner.position(face.vertices[2])},
          normal(owner.X.R() * face.normal.asVec3()) {}

    Real heightOf(const Vec3& point) const { return dot(normal, point - corners[0]); }
    Vec3 heightsOf(const PlacedFace& other) const {
        return {heightOf(other.corners[0]), heightOf(other.corners[1]), heightOf(other.corners[2])};
    }
    /// Is a point further than the slack beyond an edge, as seen along the normal?
    bool isBeyond(int k, const Vec3& point, Real slack) const {
        const Vec3 outward = (corners[(k + 1) % 3] - corners[k]) % normal;
        const Real excess = dot(outward, point - corners[k]);
        return excess > 0 && square(excess) > square(slack) * outward.normSqr();
    }

    const PlacedMesh& owner;
    const MeshShape::Face& face;
    int index;
    Candidate::Piece corners;
    Vec3 normal;
};

/// From a candidate that is written as if this mesh were the first.
Candidate seenFrom(const PlacedMesh& own, Candidate candidate, Feature ownFeature, Feature other);

// Each gives nothing unless the features face each other within the limit of the candidates. None
// knows whether a negative gap is an overlap.
std::optional<Candidate> meetPeakAndFace(const PlacedMesh& own, int vertex, const Vec3& peak,
                                         const PlacedFace& face, const Candidates& found);
std::optional<Candidate> meetRidges(const Ridge& first, const Ridge& second,
                                    const Candidates& found);
std::optional<Candidate> meetPeakAndRidge(const PlacedMesh& own, int vertex, const Vec3& peak,
                                          const PlacedMesh& other, const Ridge& ridge,
                                          const Candidates& found);

} // namespace carom::detail
