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

/// The hull of a few points, whose sides are found by trying each three of them.
inline PlainSolid plainHull(const std::string& name, const Array_<Vec3>& corners) {
    const auto height = [=](const Vec3& d) {
        Real greatest = -Infinity;
        for (const Vec3& c : corners)
            greatest = std::max(greatest, c[0] * d[0] + c[1] * d[1] + c[2] * d[2]);
        return greatest;
    };
    std::vector<Vec4> planes;
    std::vector<Vec3> lines;
    for (unsigned i = 0; i < corners.size(); ++i)
        for (unsigned j = 0; j < i; ++j) {
            const Vec3 along = (corners[j] - corners[i]).normalize();
            std::vector<Vec3> normals;
            for (const Vec3& third : corners)
                for (const Real sign : {-1, 1}) {
                    const Vec3 area = sign * along % (third - corners[i]), n = area.normalize();
                    if (area.norm() > 1e-9 && height(n) < dot(n, third) + 1e-12)
                        normals.push_back(n);
                }
            for (const Vec3& n : normals)
                if (std::ranges::none_of(
                        planes, [&](const Vec4& p) { return (p.drop1(3) - n).norm() < 1e-9; }))
                    planes.push_back(n.append1(height(n)));
            if (std::ranges::any_of(normals,
                                    [&](auto& n) { return (n - normals[0]).norm() > 1e-9; }) &&
                std::ranges::none_of(lines, [&](auto& l) { return (l % along).norm() < 1e-9; }))
                lines.push_back(along);
        }
    const auto excess = [=](const Vec3& p) {
        Real greatest = -Infinity;
        for (const Vec4& n : planes)
            greatest = std::max(greatest, n[0] * p[0] + n[1] * p[1] + n[2] * p[2] - n[3]);
        return greatest;
    };
    return {name, ContactGeometry::ConvexHull(corners), height, excess, lines};
}

/// With a sharp edge, a slanted end, and sides of three and of four corners.
inline PlainSolid plainWedge() {
    return plainHull("wedge", {Vec3(-0.5, -0.25, -0.5), Vec3(-0.5, 0.25, -0.5), Vec3(0.75, 0, -0.5),
                               Vec3(-0.5, -0.25, 0.5), Vec3(-0.5, 0.25, 0.5), Vec3(0.75, 0, 0.25)});
}

inline std::vector<PlainSolid> plainConvexSolids() {
    return {plainSphere(0.5),
            plainEllipsoid(Vec3(0.5, 0.25, 0.75)),
            plainBrick(Vec3(0.5, 0.25, 0.75)),
            plainCapsule(0.25, 0.5),
            plainCylinder(0.5, 0.25),
            plainWedge()};
}

/// An L of three unit cubes, which has an inner edge.
inline PolygonalMesh makeEll() {
    PolygonalMesh mesh;
    const std::array<Vec2, 7> outline{Vec2(0, 0),  Vec2(1, 0),   Vec2(1, 1), Vec2(-1, 1),
                                      Vec2(-1, 0), Vec2(-1, -1), Vec2(0, -1)};
    for (const Vec2& p : outline)
        for (const Real z : {-0.5, 0.5}) mesh.addVertex(Vec3(p[0], p[1], z));
    for (int i = 0; i < 7; ++i)
        mesh.addFace({2 * i, (2 * i + 2) % 14, (2 * i + 3) % 14, 2 * i + 1});
    for (int i = 1; i < 6; ++i) {
        mesh.addFace({1, 2 * i + 1, 2 * i + 3});
        mesh.addFace({0, 2 * i + 2, 2 * i});
    }
    return mesh;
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

struct PosedPair {
    const PlainSolid &first, &second;
    Transform X_G1, X_G2;

    Manifold manifold(Real margin) const {
        return manifoldOf(first.geometry, X_G1, second.geometry, X_G2, margin);
    }

    /// Its greatest value is the distance, or minus the depth.
    Real separationAlong(const Vec3& n) const {
        return dot(n, X_G2.p() - X_G1.p()) - first.height(~X_G1.R() * n) -
               second.height(~X_G2.R() * -n);
    }

    /// Across each two straight lines, which finds the depth of polyhedra, and by a random climb.
    Real searchForSeparation(Draw& draw) const {
        Vec3 best(1, 0, 0);
        Real greatest = -Infinity;
        const auto consider = [&](const Vec3& direction) {
            if (direction.norm() < 1e-12) return;
            if (const Real own = separationAlong(direction.normalize()); own > greatest) {
                greatest = own;
                best = direction.normalize();
            }
        };
        std::vector<Vec3> lines;
        lines.reserve(first.lines.size() + second.lines.size());
        for (const Vec3& line : first.lines) lines.push_back(X_G1.R() * line);
        for (const Vec3& line : second.lines) lines.push_back(X_G2.R() * line);
        for (const Vec3& a : lines)
            for (const Vec3& b : lines) consider(a % b);
        for (int k = 0; k < 40; ++k) consider(draw.vec3());
        for (int k = 0; k < 100; ++k) consider(best + std::pow(0.93, k) * draw.vec3());
        return greatest;
    }
};

inline const Transform FloorAtZero(Rotation(Pi / 2, YAxis)); ///< A half-space then fills z < 0.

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
