// Convex solids by their definitions, which share no code with the narrow phase.
#pragma once

#include "Expectations.h"
#include "Simmath/collision/detail/Manifold.h"

#include <set>

namespace carom::test {

using Manifold = std::vector<detail::ManifoldPoint>;

struct PlainSolid {
    std::string name;
    ContactGeometry geometry;
    /// How far it reaches along a unit direction.
    std::function<Real(const Vec3&)> height;
    /// Negative inside, and near the surface of the order of the distance.
    std::function<Real(const Vec3&)> excess;
    /// The directions of its straight lines.
    std::vector<Vec3> lines;
};

inline PlainSolid plainSphere(Real r) {
    return {"sphere",
            ContactGeometry::Sphere(r),
            [=](const Vec3&) { return r; },
            [=](const Vec3& p) { return p.norm() - r; },
            {}};
}

inline PlainSolid plainEllipsoid(const Vec3& radii) {
    return {"ellipsoid",
            ContactGeometry::Ellipsoid(radii),
            [=](const Vec3& d) { return d.elementwiseMultiply(radii).norm(); },
            [=](const Vec3& p) { return (p.elementwiseDivide(radii).norm() - 1) * min(radii); },
            {}};
}

inline PlainSolid plainBrick(const Vec3& half) {
    return {"brick",
            ContactGeometry::Brick(half),
            [=](const Vec3& d) { return dot(d.abs(), half); },
            [=](const Vec3& p) { return max(p.abs() - half); },
            {Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)}};
}

inline PlainSolid plainCapsule(Real r, Real h) {
    return {"capsule",
            ContactGeometry::Capsule(r, h),
            [=](const Vec3& d) { return r + h * std::abs(d[2]); },
            [=](const Vec3& p) {
                return std::hypot(p[0], p[1], std::max(std::abs(p[2]) - h, 0.0)) - r;
            },
            {Vec3(0, 0, 1)}};
}

inline PlainSolid plainCylinder(Real r, Real h) {
    return {"cylinder",
            ContactGeometry::Cylinder(r, h),
            [=](const Vec3& d) { return r * std::hypot(d[0], d[1]) + h * std::abs(d[2]); },
            [=](const Vec3& p) { return std::max(std::hypot(p[0], p[1]) - r, std::abs(p[2]) - h); },
            {Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)}};
}

inline std::vector<PlainSolid> plainConvexSolids() {
    return {plainSphere(0.5), plainEllipsoid(Vec3(0.5, 0.25, 0.75)),
            plainBrick(Vec3(0.5, 0.25, 0.75)), plainCapsule(0.25, 0.5), plainCylinder(0.5, 0.25)};
}

inline Manifold manifoldOf(const ContactGeometry& first, const Transform& X_G1,
                           const ContactGeometry& second, const Transform& X_G2, Real margin) {
    Manifold points;
    detail::findManifold(first.shape(), X_G1, second.shape(), X_G2, margin, points);
    return points;
}

inline Vec3 onFirst(const detail::ManifoldPoint& p) { return p.position - p.gap / 2 * p.normal; }
inline Vec3 onSecond(const detail::ManifoldPoint& p) { return p.position + p.gap / 2 * p.normal; }

inline const detail::ManifoldPoint& deepestOf(const Manifold& points) {
    return *std::ranges::min_element(points, {}, &detail::ManifoldPoint::gap);
}

inline std::set<std::uint32_t> idsOf(const Manifold& points) {
    std::set<std::uint32_t> ids;
    for (const detail::ManifoldPoint& point : points) ids.insert(point.id);
    return ids;
}

/// Has the manifold a point at each of these places, and no others?
inline testing::AssertionResult isAt(const Manifold& points, const std::vector<Vec3>& places,
                                     Real tolerance = 1e-7) {
    const auto isFound = [&](const Vec3& place) {
        return std::ranges::any_of(points, [&](const detail::ManifoldPoint& point) {
            return (point.position - place).norm() <= tolerance;
        });
    };
    if (points.size() == places.size() && std::ranges::all_of(places, isFound))
        return testing::AssertionSuccess();
    testing::AssertionResult failure = testing::AssertionFailure() << "The points are at";
    for (const detail::ManifoldPoint& point : points) failure << ' ' << point.position;
    return failure;
}

/// A turn by eighths or quarters of a circle about each axis, which makes features parallel.
inline Rotation drawSquareTurn(Draw& draw) {
    const Real step = draw.below(3) == 0 ? Pi / 4 : Pi / 2;
    const Vec3 angles{step * draw.below(4), Pi / 2 * draw.below(4), step * draw.below(4)};
    return {BodyRotationSequence, angles[0], XAxis, angles[1], YAxis, angles[2], ZAxis};
}

/// On a grid of quarters, on which the solids' features coincide.
inline Vec3 drawGridPoint(Draw& draw, int reach) {
    const auto one = [&] { return 0.25 * (draw.below(2 * reach + 1) - reach); };
    return Vec3{one(), one(), one()};
}

inline Transform disturbed(const Transform& X, Real size, Draw& draw) {
    const Vec3 axis = draw.vec3();
    return X * Transform{Rotation(size * draw.real(), axis), size * draw.vec3()};
}

} // namespace carom::test
