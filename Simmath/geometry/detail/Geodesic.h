// Straightest curves on smooth shapes, and where a straight line cuts one.
#pragma once

#include "Simmath/geometry/detail/Shape.h"

#include <optional>

namespace carom::detail {

/// A point on a surface, with a direction. The binormal is tangent x normal.
struct SurfaceFrame {
    Vec3 point, tangent, normal, binormal;
    // Moving by (along, across) turns the normal by (kAlong along + twist across) towards the
    // tangent, and by (twist along + kAcross across) towards the binormal.
    Real kAlong, kAcross, twist;
    Real scale; ///< A distance over which the surface changes markedly.

    SurfaceFrame movedBy(const Transform& X) const {
        return {X * point, X.R() * tangent, X.R() * normal, X.R() * binormal,
                kAlong,    kAcross,         twist,          scale};
    }
};

struct GeodesicArc {
    SurfaceFrame start, end;
    /// Jacobi's fields: how far the end moves across, and how much it turns, for each unit that the
    /// start moves across, and for each that it turns.
    Vec2 byShift, byTurn;
};

/// Are there geodesics on it? They need a curvature without jumps.
bool hasGeodesics(const Shape& shape);
inline bool isConvexShape(const Shape& shape) {
    return shape.type != ShapeType::Torus && shape.type != ShapeType::SmoothHeightMap;
}
/// At a point of the surface near the one given, and along the direction as far as that is tangent.
SurfaceFrame findSurfaceFrame(const Shape& shape, const Vec3& near, const Vec3& direction);
/// The length may be negative. The accuracy is relative, for each radian that the curve bends.
GeodesicArc shootGeodesic(const Shape& shape, const SurfaceFrame& start, Real length,
                          Real accuracy);

/// The least radius of the shape, or the finest spacing of its grid.
Real finestSizeOf(const Shape& shape);
/// The point of a segment that lies deepest in the solid, if the segment enters it.
std::optional<Vec3> findDeepestPoint(const Shape& shape, const Vec3& from, const Vec3& to);

} // namespace carom::detail
