// The routines among which findManifold chooses, and what they share.
#pragma once

#include "Simmath/collision/detail/Manifold.h"

namespace carom::detail {

/// Lengths that differ by less than this share of the smaller shape's reach count as equal, so that
/// a solver's noise neither adds points to a manifold nor renames them.
constexpr Real ManifoldResolution = 1e-6;

/// A vertex, an edge or a face of a shape.
using Feature = std::uint32_t;

constexpr Feature vertexFeature(std::uint32_t index) { return 3 * index; }
constexpr Feature edgeFeature(std::uint32_t index) { return 3 * index + 1; }
constexpr Feature faceFeature(std::uint32_t index) { return 3 * index + 2; }

/// Multiples of 2^32 over the golden ratio stay so far apart, modulo 2^32, that no two pairs get
/// one id while the product of the shapes' largest features is under 10^9.
constexpr std::uint32_t idOfFeatures(Feature first, Feature second) {
    return first * 0x9E3779B9U + second;
}

/// ~R * v, without the transposed copy.
inline Vec3 alongAxesOf(const Rotation& R, const Vec3& v) {
    return {dot(R.x(), v), dot(R.y(), v), dot(R.z(), v)};
}

inline void appendPoint(const Vec3& onFirst, const Vec3& normal, Real gap, std::uint32_t id,
                        std::vector<ManifoldPoint>& points) {
    points.push_back({onFirst + gap / 2 * normal, normal, gap, id});
}

/// Each has the contract of findManifold, for the shapes in the order of its name.
using PairRoutine = void(const Shape& first, const Transform& X_G1, const Shape& second,
                         const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points);

PairRoutine collideSpheres, collideConvexAndSphere, collideCapsules;
PairRoutine collideHalfSpaceAndSphere, collideHalfSpaceAndCapsule, collideHalfSpaceAndBrick,
    collideHalfSpaceAndConvex;
PairRoutine collideBricks, collideBrickAndCapsule;
PairRoutine collideConvexShapes;
/// A height field is a mesh here.
PairRoutine collideHalfSpaceAndMesh, collideMeshAndConvex, collideMeshes;

} // namespace carom::detail
