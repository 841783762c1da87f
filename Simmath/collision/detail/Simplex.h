// Points of the difference of two convex cores, which has the origin in it if they overlap.
#pragma once

#include "Simmath/collision/detail/Separation.h"

namespace carom::detail {

struct DifferencePoint {
    Vec3 offset; ///< From the point of the first core to that of the second.
    Vec3 onFirst;
};

/// The point of the difference that is least along a unit normal.
inline DifferencePoint findLeastAlong(const Core& first, const Core& second, const Vec3& normal) {
    const Vec3 onFirst = first.support(normal);
    return {second.support(-normal) - onFirst, onFirst};
}

/// The searches end when their bounds on the gap are this share of the cores' reach apart.
constexpr Real SeparationAccuracy = 1e-11;

struct Simplex {
    /// Drops the points that are not needed for the place nearest to the origin, and returns that
    /// place. All four stay only if they enclose the origin.
    DifferencePoint reduce();

    std::array<DifferencePoint, 4> points;
    int count = 0;
};

/// For cores that overlap or touch, from a simplex that has the origin in it or next to it.
Separation findPenetration(const Core& first, const Core& second, Simplex simplex);

} // namespace carom::detail
