// What every ContactGeometry can answer. A Shape never changes.
#pragma once

#include "Simmath/geometry/ContactGeometry.h"

namespace carom::detail {

struct SurfacePoint {
    Vec3 point;
    Vec3 normal;
    Real distance; ///< From the point asked about. It is negative inside.
};

struct ImplicitValue {
    Real value;
    Vec3 gradient;
    Mat33 hessian;
};

class Shape {
public:
    Shape(const Shape&) = delete;
    Shape& operator=(const Shape&) = delete;
    virtual ~Shape() = default;

    virtual SurfacePoint nearest(const Vec3& point) const = 0;
    /// The distance to the surface along a unit direction, or Infinity.
    virtual Real castRay(const Vec3& origin, const Vec3& direction) const = 0;
    virtual DecorativeGeometry decoration() const = 0;
    // These throw for a shape that has none.
    virtual Vec3 support(const Vec3& direction) const;
    virtual MassProperties massAtUnitDensity() const;
    virtual ImplicitValue implicit(const Vec3& point) const;
    /// False where its implicit function only extrapolates.
    virtual bool covers(const Vec3&) const { return true; }

    const ShapeType type;
    /// The numbers that its handle was made from. A capsule's and a cylinder's are the radius,
    /// twice, and the half-length.
    const Vec3 size;
    // A sphere that holds it.
    Vec3 center{0};
    Real reach;

protected:
    Shape(ShapeType givenType, const Vec3& givenSize, Real givenReach)
        : type(givenType), size(givenSize), reach(givenReach) {}
};

const char* nameOf(ShapeType type);

/// Where a line enters a box about the origin, and where it leaves. It misses if that comes first.
inline std::pair<Real, Real> clipLineToBox(const Vec3& origin, const Vec3& direction,
                                           const Vec3& half) {
    Real entry = -Infinity, exit = Infinity;
    for (int i = 0; i < 3; ++i) {
        if (direction[i] == 0) {
            if (std::abs(origin[i]) > half[i]) return {Infinity, -Infinity};
            continue;
        }
        const Real middle = -origin[i] / direction[i], spread = half[i] / std::abs(direction[i]);
        entry = std::max(entry, middle - spread);
        exit = std::min(exit, middle + spread);
    }
    return {entry, exit};
}

} // namespace carom::detail
