// The points at which two shapes touch, or soon may. Rigid contact keeps each from overlapping.
#pragma once

#include "Simmath/geometry/detail/Shape.h"

#include <cstdint>
#include <vector>

namespace carom::detail {

/// In the frame in which the poses are given. The first shape's point is position - gap / 2 *
/// normal, and the second's is as far the other way.
struct ManifoldPoint {
    Vec3 position;
    Vec3 normal;      ///< A unit vector, from the first shape to the second.
    Real gap;         ///< It is negative in an overlap.
    std::uint32_t id; ///< Of the features that meet. No two points of a pair share one.
};

/// Does findManifold know the shape? It knows every pair of those of which one is bounded.
bool hasManifolds(const Shape& shape);

/// Appends the points whose gap is at most the margin, which is finite and not negative. There are
/// at most eight, or sixteen where a mesh pushes in more than two directions. Threads may call it
/// at once. It allocates only while the points, or the thread's own memory for meshes, grow.
void findManifold(const Shape& first, const Transform& X_G1, const Shape& second,
                  const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points);

} // namespace carom::detail
