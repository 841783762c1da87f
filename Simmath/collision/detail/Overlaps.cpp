#include "Simmath/collision/detail/Overlaps.h"

#include "Simmath/geometry/detail/MeshShape.h"

namespace carom::detail {

namespace {

using OverlapKind = Overlap::Kind;

bool overlapCircular(const Shape& first, Real radius, Overlap& overlap) {
    const SurfacePoint nearest = first.nearest(overlap.X_S1S2.p());
    overlap.depth = radius - nearest.distance;
    if (!(overlap.depth > 0)) return false;
    overlap.kind = OverlapKind::Circular;
    overlap.X_S1C = {Rotation(UnitVec3(nearest.normal, true), ZAxis),
                     nearest.point - overlap.depth / 2 * nearest.normal};
    overlap.radii = {first.reach, radius};
    overlap.curvatures = 1 / first.reach + 1 / radius;
    return true;
}

/// An ellipsoid about the origin, by its matrix M = R diag(radii^2) ~R.
class Ovoid {
public:
    Ovoid(const Rotation& R, const Vec3& radii) : M(0) {
        for (int i = 0; i < 3; ++i) M += square(radii[i]) * (Vec3(R.col(i)) * ~Vec3(R.col(i)));
    }
    Real height(const Vec3& n) const { return std::sqrt(dot(n, M * n)); }
    Vec3 support(const Vec3& n) const { return M * n / height(n); }
    /// Its radii of curvature where the normal is the z of these axes, along their x and y.
    Mat22 radiiIn(const Rotation& axes) const {
        const Mat33 turned = ~axes * M * axes;
        const Vec2 lean(turned(0, 2), turned(1, 2));
        return (turned.getSubMat<2, 2>(0, 0) - lean * ~lean / turned(2, 2)) /
               std::sqrt(turned(2, 2));
    }

    Mat33 M;
};

void setElliptical(const Rotation& axes, const Vec3& origin, const Mat22& curvature,
                   Overlap& overlap) {
    const Real mean = curvature.trace() / 2, difference = (curvature(0, 0) - curvature(1, 1)) / 2,
               spread = std::hypot(difference, curvature(0, 1));
    overlap.kind = OverlapKind::Elliptical;
    overlap.curvatures = {mean + spread, mean - spread};
    overlap.X_S1C = {axes * Rotation(std::atan2(curvature(0, 1), difference) / 2, ZAxis), origin};
}

bool overlapEllipsoidAndHalfSpace(const Vec3& radii, Overlap& overlap) {
    const Ovoid ovoid(overlap.X_S1S2.R(), radii);
    const Vec3 deepest = overlap.X_S1S2.p() + ovoid.support(Vec3(1, 0, 0));
    overlap.depth = deepest[0];
    if (!(overlap.depth > 0)) return false;
    const Rotation axes(UnitVec3(NegXAxis), ZAxis);
    setElliptical(axes, deepest - Vec3(overlap.depth / 2, 0, 0), ovoid.radiiIn(axes).invert(),
                  overlap);
    return true;
}

/// Two ellipsoids overlap if the greatest value of Perram and Wertheim's contact function (1985) is
/// below one. Returns the normal where they would touch if they shrank, or NaN if they are apart.
Vec3 findShrunkenNormal(const Ovoid& a, const Ovoid& b, const Vec3& offset) {
    Real low = 0, high = 1;
    Vec3 normal;
    for (int halving = 0; halving < 30; ++halving) {
        const Real share = (low + high) / 2;
        normal = ((1 - share) * a.M + share * b.M).invert() * offset;
        if (share * (1 - share) * dot(offset, normal) >= 1) return Vec3(NaN);
        ((1 - share) * a.height(normal) > share * b.height(normal) ? low : high) = share;
    }
    return normal.norm() > 0 ? normal.normalize() : Vec3(1, 0, 0);
}

// The depth is the least overlap along any direction. Newton's method finds that, on the unit
// sphere.
bool overlapEllipsoids(const Vec3& firstRadii, const Vec3& secondRadii, Overlap& overlap) {
    const Ovoid a(Rotation(), firstRadii), b(overlap.X_S1S2.R(), secondRadii);
    const Vec3 offset = overlap.X_S1S2.p();
    const auto depthAlong = [&](const Vec3& n) {
        return a.height(n) + b.height(n) - dot(offset, n);
    };
    Vec3 n = findShrunkenNormal(a, b, offset);
    if (!n.isFinite()) return false;

    const Real noise = 8 * Eps * (max(firstRadii) + max(secondRadii) + offset.norm());
    for (int iteration = 0; iteration < 200; ++iteration) {
        const Rotation axes(UnitVec3(n, true), ZAxis);
        const Vec3 apart = ~axes * (a.support(n) + b.support(n) - offset);
        const Vec2 slope(apart[0], apart[1]);
        if (slope.norm() <= noise) break;
        // Deep inside, the true Hessian is not positive. The radii alone always are.
        const Mat22 radii = a.radiiIn(axes) + b.radiiIn(axes), hessian = radii - Mat22(apart[2]);
        const bool isPositive = det(hessian) > 1e-3 * det(radii) && hessian.trace() > 0;
        Vec2 turn = -((isPositive ? hessian : radii).invert() * slope);
        const auto turned = [&] { return (axes * Vec3(turn[0], turn[1], 1)).normalize(); };
        while (depthAlong(turned()) > apart[2] + noise && turn.norm() > Eps) turn /= 2;
        n = turned();
        if (turn.norm() <= 4 * Eps) break;
    }
    overlap.depth = depthAlong(n);
    if (!(overlap.depth > 0)) return false;
    const Rotation axes(UnitVec3(n, true), ZAxis);
    setElliptical(axes, (a.support(n) + offset - b.support(n)) / 2,
                  a.radiiIn(axes).invert() + b.radiiIn(axes).invert(), overlap);
    return true;
}

bool overlapBrickAndHalfSpace(const Shape& brick, Overlap& overlap) {
    overlap.kind = OverlapKind::BrickHalfSpace;
    overlap.depth = (overlap.X_S1S2 * brick.support(~overlap.X_S1S2.R() * Vec3(1, 0, 0)))[0];
    return overlap.depth > 0;
}

/// Those that a sphere touches, or whose centroid or a corner is within any other shape.
void findFacesWithin(const MeshShape& mesh, const Shape& other, const Transform& X_OM,
                     std::vector<int>& faces) {
    const auto distanceOf = [&](const Vec3& point) { return other.nearest(X_OM * point).distance; };
    const auto clearanceOf = [&](const OrientedBoundingBox& box) {
        return distanceOf(box.getTransform() * (box.getSize() / 2)) - box.getSize().norm() / 2;
    };
    const auto reachesIn = [&](int face) {
        const Real distance = distanceOf(mesh.faces[face].centroid);
        if (distance < 0 || distance > mesh.faces[face].reach) return distance < 0;
        if (other.type == ShapeType::Sphere)
            return mesh.findNearestOnFace(X_OM.shiftBaseStationToFrame(Vec3(0)), face).distance <
                   other.reach;
        return distanceOf(mesh.corner(face, 0)) < 0 || distanceOf(mesh.corner(face, 1)) < 0 ||
               distanceOf(mesh.corner(face, 2)) < 0;
    };
    mesh.search(0, clearanceOf, [&](int face) {
        if (reachesIn(face)) faces.push_back(face);
    });
    std::ranges::sort(faces);
}

bool overlapWithMesh(const Shape& first, const MeshShape& second, Overlap& overlap) {
    overlap.kind = OverlapKind::Mesh;
    findFacesWithin(second, first, overlap.X_S1S2, overlap.faces2);
    if (first.type == ShapeType::TriangleMesh)
        findFacesWithin(static_cast<const MeshShape&>(first), second, ~overlap.X_S1S2,
                        overlap.faces1);
    return !overlap.faces1.empty() || !overlap.faces2.empty();
}

/// Looks for a point that is well inside both, by projecting onto each in turn. It is never wrong
/// when it says yes, and may miss a shallow overlap.
bool haveCommonPoint(const Shape& first, const Shape& second, const Transform& X_12) {
    const Real margin = 1e-4 * std::min(first.reach, second.reach);
    if (margin == Infinity) return false; // Two walls of one room.
    Vec3 point = first.reach < second.reach ? first.center : X_12 * second.center;
    for (int round = 0; round < 20; ++round) {
        const SurfacePoint onFirst = first.nearest(point);
        if (onFirst.distance > -margin) point = onFirst.point - 2 * margin * onFirst.normal;
        const SurfacePoint onSecond = second.nearest(X_12.shiftBaseStationToFrame(point));
        if (onSecond.distance < 0 && first.nearest(point).distance < 0) return true;
        point = X_12 * (onSecond.point - 2 * margin * onSecond.normal);
    }
    return false;
}

} // namespace

Encounter findOverlap(const Shape& first, const Shape& second, Overlap& overlap) {
    using enum ShapeType;
    overlap.faces1.clear();
    overlap.faces2.clear();
    const auto verdict = [](bool overlaps) {
        return overlaps ? Encounter::Overlapping : Encounter::Apart;
    };
    if (second.type == Sphere) return verdict(overlapCircular(first, second.reach, overlap));
    if (second.type == Ellipsoid)
        return verdict(first.type == HalfSpace
                           ? overlapEllipsoidAndHalfSpace(second.size, overlap)
                           : overlapEllipsoids(first.size, second.size, overlap));
    if (second.type == Brick && first.type == HalfSpace)
        return verdict(overlapBrickAndHalfSpace(second, overlap));
    if (second.type == TriangleMesh)
        return verdict(overlapWithMesh(first, static_cast<const MeshShape&>(second), overlap));
    return haveCommonPoint(first, second, overlap.X_S1S2) ? Encounter::OverlappingWithoutModel
                                                          : Encounter::Apart;
}

} // namespace carom::detail
