#include "Simmath/geometry/detail/Geodesic.h"

namespace carom::detail {

namespace {

/// The point and the tangent, then Jacobi's two fields, each with its rate.
using GeodesicState = Vec<10>;

GeodesicState rateAlongGeodesic(const Shape& shape, const GeodesicState& y) {
    const Vec3& tangent = y.getSubVec<3>(3);
    const auto [value, g, H] = shape.implicit(y.getSubVec<3>(0));
    const Vec3 across = tangent % g, Ht = H * tangent, bend = -dot(tangent, Ht) / g.normSqr() * g;
    const Real gaussian = (dot(tangent, Ht) * dot(across, H * across) - square(dot(across, Ht))) /
                          (across.normSqr() * g.normSqr());
    return {tangent[0], tangent[1], tangent[2],       bend[0], bend[1],
            bend[2],    y[7],       -gaussian * y[6], y[9],    -gaussian * y[8]};
}

/// By the classical Runge-Kutta method. The steps depend continuously on the start, and so does the
/// result, which Newton's method needs.
GeodesicArc integrateGeodesic(const Shape& shape, const SurfaceFrame& start, Real length,
                              Real accuracy) {
    const Real radiansPerStep = 2 * std::sqrt(std::sqrt(accuracy));
    GeodesicArc arc{start, start, Vec2(1, 0), Vec2(0, 1)};
    for (Real left = length; std::abs(left) > 0;) {
        const Real h =
            std::copysign(std::min(std::abs(left), radiansPerStep * arc.end.scale), left);
        GeodesicState y;
        y.updSubVec<3>(0) = arc.end.point;
        y.updSubVec<3>(3) = arc.end.tangent;
        y.updSubVec<2>(6) = arc.byShift;
        y.updSubVec<2>(8) = arc.byTurn;
        const GeodesicState k1 = rateAlongGeodesic(shape, y),
                            k2 = rateAlongGeodesic(shape, y + h / 2 * k1),
                            k3 = rateAlongGeodesic(shape, y + h / 2 * k2),
                            k4 = rateAlongGeodesic(shape, y + h * k3);
        y += h / 6 * (k1 + 2 * (k2 + k3) + k4);
        arc = {start, findSurfaceFrame(shape, y.getSubVec<3>(0), y.getSubVec<3>(3)),
               y.getSubVec<2>(6), y.getSubVec<2>(8)};
        left = y.isFinite() ? left - h : 0;
    }
    return arc;
}

Real depthOf(const ImplicitValue& at) { return at.value / at.gradient.norm(); }

/// Newton's method for the peak of the implicit function on a line, kept within a bracket.
Real climbAlongLine(const Shape& shape, const Vec3& origin, const Vec3& direction, Real low, Real s,
                    Real high) {
    for (int iteration = 0; iteration < 60; ++iteration) {
        const ImplicitValue at = shape.implicit(origin + s * direction);
        const Real slope = dot(at.gradient, direction),
                   bend = dot(direction, at.hessian * direction);
        (slope > 0 ? low : high) = s;
        const Real next = bend < 0 ? std::clamp(s - slope / bend, low, high) : (low + high) / 2;
        if (slope == 0 || !(std::abs(next - std::exchange(s, next)) > 1e-9 * finestSizeOf(shape)))
            break;
    }
    return s;
}

} // namespace

bool hasGeodesics(const Shape& shape) {
    using enum ShapeType;
    return shape.type == Sphere || shape.type == Ellipsoid || shape.type == Torus ||
           shape.type == SmoothHeightMap || (shape.type == Cylinder && shape.reach == Infinity);
}

Real finestSizeOf(const Shape& shape) {
    return shape.type == ShapeType::Torus ? shape.size[1] : min(shape.size);
}

SurfaceFrame findSurfaceFrame(const Shape& shape, const Vec3& near, const Vec3& direction) {
    const Real size = finestSizeOf(shape);
    Vec3 point = near;
    ImplicitValue at = shape.implicit(point);
    for (int iteration = 0;
         iteration < 100 && !(std::abs(depthOf(at)) <= 8 * Eps * (size + point.norm()));
         ++iteration) {
        // At a centre every way out is as good as another. From near one, Newton's step is too
        // long.
        if (std::isfinite(depthOf(at)))
            point -= std::min(depthOf(at), size) * at.gradient.normalize();
        else point += size / 2 * UnitVec3(direction + Vec3(0, 0, TinyReal)).perp();
        at = shape.implicit(point);
    }
    const Vec3 normal = -at.gradient.normalize(), sideways = direction % normal,
               binormal = sideways.norm() > SqrtEps * direction.norm()
                              ? sideways.normalize()
                              : Vec3(UnitVec3(normal).perp()),
               tangent = normal % binormal;
    const Mat33 S = at.hessian / -at.gradient.norm();
    const Real kAlong = dot(tangent, S * tangent), kAcross = dot(binormal, S * binormal),
               twist = dot(binormal, S * tangent),
               bend = std::sqrt(square(kAlong) + square(kAcross) + 2 * square(twist));
    // Where a flat shape is straight, its rim may be near. The limit keeps a cusp from stopping all
    // progress.
    return {point,  tangent, normal, binormal,
            kAlong, kAcross, twist,  std::clamp(1 / bend, 1e-3 * size, size)};
}

GeodesicArc shootGeodesic(const Shape& shape, const SurfaceFrame& start, Real length,
                          Real accuracy) {
    const Real radius = shape.size[0];
    if (shape.type == ShapeType::Sphere) {
        const Real c = std::cos(length / radius), s = std::sin(length / radius);
        return {start,
                findSurfaceFrame(shape, radius * (c * start.normal + s * start.tangent),
                                 c * start.tangent - s * start.normal),
                Vec2(c, -s / radius), Vec2(radius * s, c)};
    }
    if (shape.type == ShapeType::Cylinder) {
        const Transform screw(Rotation(length * (start.normal % start.tangent)[2] / radius, ZAxis),
                              Vec3(0, 0, length * start.tangent[2]));
        return {start, start.movedBy(screw), Vec2(1, 0), Vec2(length, 1)};
    }
    return integrateGeodesic(shape, start, length, accuracy);
}

std::optional<Vec3> findDeepestPoint(const Shape& shape, const Vec3& from, const Vec3& to) {
    const Real length = (to - from).norm(), size = finestSizeOf(shape);
    const Vec3 direction = length > 0 ? (to - from) / length : Vec3(1, 0, 0);
    const Real middle = dot(shape.center - from, direction),
               half = std::sqrt(square(shape.reach) -
                                (from + middle * direction - shape.center).normSqr()),
               first = std::max(0.0, middle - half), last = std::min(length, middle + half);
    if (isNaN(half) || first > last) return std::nullopt;

    // A convex solid has one peak. The others may have one in each stretch of their finest size.
    const int stretches =
        isConvexShape(shape) ? 1 : 1 + static_cast<int>(std::min(2 * (last - first) / size, 1e4));
    std::optional<Vec3> deepest;
    Real depth = 1e-8 * size; // Less would lengthen a cable by less than its rounding.
    for (int k = 0; k < stretches; ++k) {
        const Real low = std::lerp(first, last, Real(k) / stretches),
                   high = std::lerp(first, last, Real(k + 1) / stretches);
        const Vec3 point =
            from + climbAlongLine(shape, from, direction, low, (low + high) / 2, high) * direction;
        if (const Real own = depthOf(shape.implicit(point)); own > depth && shape.covers(point)) {
            deepest = point;
            depth = own;
        }
    }
    return deepest;
}

} // namespace carom::detail
