// The shapes that a few numbers give.
#include "SimTKcommon/errors/detail/Parameters.h"
#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "Simmath/geometry/detail/Shape.h"

namespace carom::detail {

namespace {

Real requireShapeSize(const char* what, ShapeType type, Real size) {
    const auto owner = [type] { return fmt::format("a ContactGeometry::{}", nameOf(type)); };
    return requireAboveZero(what, owner, size);
}

Vec3 requireShapeSizes(const char* what, ShapeType type, const Vec3& sizes) {
    for (int i = 0; i < 3; ++i) requireShapeSize(what, type, sizes[i]);
    return sizes;
}

Vec3 directionOrX(const Vec3& v) { return v.norm() > 0 ? v / v.norm() : Vec3(1, 0, 0); }
Vec3 withoutZ(const Vec3& v) { return {v[0], v[1], 0}; }
Mat33 diagonalMatrix(const Vec3& d) { return {d[0], 0, 0, 0, d[1], 0, 0, 0, d[2]}; }

/// On the sphere of this radius about a point of the shape's core.
SurfacePoint nearestAround(const Vec3& core, Real radius, const Vec3& point, const Vec3& normal) {
    return {core + radius * normal, normal, (point - core).norm() - radius};
}

Real firstAhead(Real near, Real far) { return near >= 0 ? near : far >= 0 ? far : Infinity; }

/// The part of the line origin + t direction that is within a convex solid.
struct Chord {
    Real entry = Infinity, exit = -Infinity;

    Real firstHit() const { return entry > exit ? Infinity : firstAhead(entry, exit); }
};

Chord chordOfUnitSphere(const Vec3& origin, const Vec3& direction) {
    const Real a = direction.normSqr(), discriminant = a - (origin % direction).normSqr();
    if (a == 0 && origin.normSqr() <= 1) return {-Infinity, Infinity};
    if (a == 0 || discriminant < 0) return {};
    const Real middle = -dot(origin, direction) / a, spread = std::sqrt(discriminant) / a;
    return {middle - spread, middle + spread};
}

Real castAtUnitSphere(const Vec3& origin, const Vec3& direction) {
    return chordOfUnitSphere(origin, direction).firstHit();
}

Chord chordOfCylinder(const Vec3& origin, const Vec3& direction, const Vec3& size) {
    const Chord side = chordOfUnitSphere(withoutZ(origin) / size[0], withoutZ(direction) / size[0]);
    const auto [entry, exit] = clipLineToBox(origin, direction, Vec3(Infinity, Infinity, size[2]));
    const Chord both{std::max(side.entry, entry), std::min(side.exit, exit)};
    return both.entry > both.exit ? Chord() : both;
}

DecorativeGeometry cylinderAlongZ(Real radius, Real halfLength) {
    return DecorativeCylinder(radius, halfLength).setTransform(Rotation(Pi / 2, XAxis));
}

struct HalfSpaceShape final : Shape {
    HalfSpaceShape() : Shape(ShapeType::HalfSpace, Vec3(0), Infinity) {}

    SurfacePoint nearest(const Vec3& p) const override {
        return {Vec3(0, p[1], p[2]), Vec3(-1, 0, 0), -p[0]};
    }
    Real castRay(const Vec3& origin, const Vec3& direction) const override {
        return firstAhead(-origin[0] / direction[0], Infinity);
    }
    DecorativeGeometry decoration() const override {
        return DecorativeBrick(Vec3(0.01, 1, 1)).setTransform(Vec3(0.01, 0, 0));
    }
    ImplicitValue implicit(const Vec3& p) const override { return {p[0], Vec3(1, 0, 0), Mat33(0)}; }
};

struct SphereShape final : Shape {
    explicit SphereShape(Real radius) : Shape(ShapeType::Sphere, Vec3(radius), radius) {}

    SurfacePoint nearest(const Vec3& p) const override {
        return nearestAround(Vec3(0), reach, p, directionOrX(p));
    }
    Real castRay(const Vec3& origin, const Vec3& direction) const override {
        return castAtUnitSphere(origin / reach, direction / reach);
    }
    DecorativeGeometry decoration() const override { return DecorativeSphere(reach); }
    Vec3 support(const Vec3& direction) const override { return reach * direction; }
    MassProperties massAtUnitDensity() const override {
        return {4 * Pi / 3 * cube(reach), Vec3(0), UnitInertia::sphere(reach)};
    }
    ImplicitValue implicit(const Vec3& p) const override {
        return {square(reach) - p.normSqr(), -2 * p, Mat33(-2)};
    }
};

struct EllipsoidShape final : Shape {
    explicit EllipsoidShape(const Vec3& radii)
        : Shape(ShapeType::Ellipsoid, radii, max(radii)),
          squares(radii.elementwiseMultiply(radii)) {}

    // The nearest point is x = a^2 p / (a^2 + t), for the largest t that puts it on the surface
    // (Eberly, "Distance from a point to an ellipse, an ellipsoid, or a hyperellipsoid"). This
    // finds s = t + the least a^2, which keeps its precision where p is near the plane of the
    // longer axes.
    SurfacePoint nearest(const Vec3& point) const override {
        const Vec3 above = squares - min(squares);
        Vec3 p = point;
        const int least = above[0] == 0 ? 0 : above[1] == 0 ? 1 : 2;
        p[least] = std::copysign(std::max(std::abs(p[least]), 1e-30 * reach), p[least]);
        const Vec3 weighted = size.elementwiseMultiply(p);

        // 1 / |x / a| is concave and nearly linear in s, so Newton's method rises to the root.
        Real s = max(weighted.abs() - above);
        for (int iteration = 0; iteration < 100; ++iteration) {
            const Vec3 scaled = weighted.elementwiseDivide(above + s);
            const Real length = scaled.norm(),
                       step = (length - 1) * square(length) /
                              dot(scaled, scaled.elementwiseDivide(above + s));
            if (!(step > Eps * s)) break;
            s += step;
        }
        const Vec3 gradient = p.elementwiseDivide(above + s);
        return {squares.elementwiseMultiply(gradient), gradient.normalize(),
                (s - min(squares)) * gradient.norm()};
    }
    Real castRay(const Vec3& origin, const Vec3& direction) const override {
        return castAtUnitSphere(origin.elementwiseDivide(size), direction.elementwiseDivide(size));
    }
    DecorativeGeometry decoration() const override { return DecorativeEllipsoid(size); }
    Vec3 support(const Vec3& direction) const override {
        return size.elementwiseMultiply(size.elementwiseMultiply(direction).normalize());
    }
    MassProperties massAtUnitDensity() const override {
        return {4 * Pi / 3 * size[0] * size[1] * size[2], Vec3(0), UnitInertia::ellipsoid(size)};
    }
    ImplicitValue implicit(const Vec3& p) const override {
        const Vec3 half = p.elementwiseDivide(squares);
        return {1 - dot(p, half), -2 * half, diagonalMatrix(Vec3(-2).elementwiseDivide(squares))};
    }

    Vec3 squares;
};

struct BrickShape final : Shape {
    explicit BrickShape(const Vec3& half) : Shape(ShapeType::Brick, half, half.norm()) {}

    SurfacePoint nearest(const Vec3& p) const override {
        const Vec3 beyond = p.abs() - size;
        Vec3 point = p, normal(0);
        if (max(beyond) > 0) {
            for (int i = 0; i < 3; ++i) point[i] = clamp(-size[i], p[i], size[i]);
            return {point, (p - point).normalize(), (p - point).norm()};
        }
        const int axis = beyond[0] == max(beyond) ? 0 : beyond[1] == max(beyond) ? 1 : 2;
        normal[axis] = std::copysign(1, p[axis]);
        point[axis] = normal[axis] * size[axis];
        return {point, normal, beyond[axis]};
    }
    Real castRay(const Vec3& origin, const Vec3& direction) const override {
        const auto [entry, exit] = clipLineToBox(origin, direction, size);
        return entry > exit ? Infinity : firstAhead(entry, exit);
    }
    DecorativeGeometry decoration() const override { return DecorativeBrick(size); }
    Vec3 support(const Vec3& d) const override {
        return {std::copysign(size[0], d[0]), std::copysign(size[1], d[1]),
                std::copysign(size[2], d[2])};
    }
    MassProperties massAtUnitDensity() const override {
        return {8 * size[0] * size[1] * size[2], Vec3(0), UnitInertia::brick(size)};
    }
};

struct EndlessCylinderShape final : Shape {
    explicit EndlessCylinderShape(Real radius)
        : Shape(ShapeType::Cylinder, Vec3(radius, radius, Infinity), Infinity) {}

    SurfacePoint nearest(const Vec3& p) const override {
        return nearestAround(Vec3(0, 0, p[2]), size[0], p, directionOrX(withoutZ(p)));
    }
    Real castRay(const Vec3& origin, const Vec3& direction) const override {
        return castAtUnitSphere(withoutZ(origin) / size[0], withoutZ(direction) / size[0]);
    }
    DecorativeGeometry decoration() const override { return cylinderAlongZ(size[0], 2 * size[0]); }
    ImplicitValue implicit(const Vec3& p) const override {
        return {square(size[0]) - withoutZ(p).normSqr(), -2 * withoutZ(p),
                diagonalMatrix(Vec3(-2, -2, 0))};
    }
};

struct CylinderShape final : Shape {
    CylinderShape(Real radius, Real halfLength)
        : Shape(ShapeType::Cylinder, Vec3(radius, radius, halfLength),
                std::hypot(radius, halfLength)) {}

    SurfacePoint nearest(const Vec3& p) const override {
        const Vec3 outward = directionOrX(withoutZ(p)), upward(0, 0, std::copysign(1, p[2]));
        const Real pastSide = dot(outward, p) - size[0], pastCap = std::abs(p[2]) - size[2];
        if (pastSide > 0 && pastCap > 0) {
            const Vec3 offset = pastSide * outward + pastCap * upward;
            return {p - offset, offset.normalize(), offset.norm()};
        }
        if (pastSide > pastCap) return {p - pastSide * outward, outward, pastSide};
        return {p - pastCap * upward, upward, pastCap};
    }
    Real castRay(const Vec3& origin, const Vec3& direction) const override {
        return chordOfCylinder(origin, direction, size).firstHit();
    }
    DecorativeGeometry decoration() const override { return cylinderAlongZ(size[0], size[2]); }
    Vec3 support(const Vec3& d) const override {
        return size[0] * directionOrX(withoutZ(d)) + Vec3(0, 0, std::copysign(size[2], d[2]));
    }
    MassProperties massAtUnitDensity() const override {
        return {2 * Pi * square(size[0]) * size[2], Vec3(0),
                UnitInertia::cylinderAlongZ(size[0], size[2])};
    }
};

struct CapsuleShape final : Shape {
    CapsuleShape(Real radius, Real halfLength)
        : Shape(ShapeType::Capsule, Vec3(radius, radius, halfLength), radius + halfLength) {}

    Vec3 coreNear(const Vec3& p) const { return {0, 0, std::clamp(p[2], -size[2], size[2])}; }

    SurfacePoint nearest(const Vec3& p) const override {
        return nearestAround(coreNear(p), size[0], p, directionOrX(p - coreNear(p)));
    }
    Real castRay(const Vec3& origin, const Vec3& direction) const override {
        Chord whole = chordOfCylinder(origin, direction, size);
        for (const Real end : {-size[2], size[2]}) {
            const Chord ball =
                chordOfUnitSphere((origin - Vec3(0, 0, end)) / size[0], direction / size[0]);
            whole = {std::min(whole.entry, ball.entry), std::max(whole.exit, ball.exit)};
        }
        return whole.firstHit();
    }
    DecorativeGeometry decoration() const override {
        return Decorations(cylinderAlongZ(size[0], size[2]))
            .addDecoration(Vec3(0, 0, -size[2]), DecorativeSphere(size[0]))
            .addDecoration(Vec3(0, 0, size[2]), DecorativeSphere(size[0]));
    }
    Vec3 support(const Vec3& d) const override {
        return size[0] * d + Vec3(0, 0, std::copysign(size[2], d[2]));
    }
    // A hemisphere's centroid is 3/8 of its radius from its flat side.
    MassProperties massAtUnitDensity() const override {
        const Real r = size[0], h = size[2], tube = 2 * Pi * r * r * h, ball = 4 * Pi / 3 * cube(r),
                   along = tube * r * r / 2 + ball * 0.4 * r * r,
                   across =
                       tube * (r * r / 4 + h * h / 3) + ball * (0.4 * r * r + h * h + 0.75 * r * h);
        return {tube + ball, Vec3(0), Inertia(across, across, along)};
    }
    ImplicitValue implicit(const Vec3& p) const override {
        const Vec3 offset = p - coreNear(p);
        return {square(size[0]) - offset.normSqr(), -2 * offset,
                diagonalMatrix(Vec3(-2, -2, offset[2] == 0 ? 0 : -2))};
    }
};

struct TorusShape final : Shape {
    TorusShape(Real givenRing, Real givenTube)
        : Shape(ShapeType::Torus, Vec3(givenRing, givenTube, 0), givenRing + givenTube),
          ring(givenRing), tube(givenTube) {}

    SurfacePoint nearest(const Vec3& p) const override {
        const Vec3 core = ring * directionOrX(withoutZ(p));
        return nearestAround(core, tube, p, p == core ? Vec3(0, 0, 1) : (p - core).normalize());
    }
    /// No step of the distance to the surface can pass through it.
    Real castRay(const Vec3& origin, const Vec3& direction) const override {
        const Real end = -dot(origin, direction) + reach,
                   tolerance = 1e-13 * (reach + origin.norm());
        Real t = 0;
        for (int step = 0; step < 100'000 && t <= end; ++step) {
            const Real gap = std::abs(nearest(origin + t * direction).distance);
            if (gap <= tolerance) return t;
            t += gap;
        }
        return t <= end ? t : Infinity; // It grazes.
    }
    DecorativeGeometry decoration() const override { return DecorativeTorus(ring, tube); }
    Vec3 support(const Vec3& direction) const override {
        return ring * directionOrX(withoutZ(direction)) + tube * direction;
    }
    MassProperties massAtUnitDensity() const override {
        const Real across = square(ring) / 2 + 5 * square(tube) / 8;
        return {2 * square(Pi * tube) * ring, Vec3(0),
                UnitInertia(across, across, square(ring) + 3 * square(tube) / 4)};
    }
    ImplicitValue implicit(const Vec3& p) const override {
        const Vec3 outward = directionOrX(withoutZ(p)), offset = p - ring * outward,
                   along = Vec3(0, 0, 1) % outward;
        const Real factor = -2 / square(tube);
        return {1 - offset.normSqr() / square(tube), factor * offset,
                factor * (Mat33(1) - ring / withoutZ(p).norm() * (along * ~along))};
    }

    Real ring, tube;
};

} // namespace

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using namespace carom::detail;

ContactGeometry::HalfSpace::HalfSpace() { shape_ = std::make_shared<HalfSpaceShape>(); }

ContactGeometry::Sphere::Sphere(Real radius) {
    shape_ = std::make_shared<SphereShape>(requireShapeSize("radius", ShapeType::Sphere, radius));
}
Real ContactGeometry::Sphere::getRadius() const { return shape().size[0]; }

ContactGeometry::Ellipsoid::Ellipsoid(const Vec3& radii) {
    shape_ =
        std::make_shared<EllipsoidShape>(requireShapeSizes("radius", ShapeType::Ellipsoid, radii));
}
const Vec3& ContactGeometry::Ellipsoid::getRadii() const { return shape().size; }

ContactGeometry::Brick::Brick(const Vec3& halfLengths) {
    shape_ = std::make_shared<BrickShape>(
        requireShapeSizes("half-length", ShapeType::Brick, halfLengths));
}
const Vec3& ContactGeometry::Brick::getHalfLengths() const { return shape().size; }

ContactGeometry::Cylinder::Cylinder(Real radius, Real halfLength) {
    requireShapeSize("radius", ShapeType::Cylinder, radius);
    if (halfLength == Infinity) shape_ = std::make_shared<EndlessCylinderShape>(radius);
    else
        shape_ = std::make_shared<CylinderShape>(
            radius, requireShapeSize("half-length", ShapeType::Cylinder, halfLength));
}
Real ContactGeometry::Cylinder::getRadius() const { return shape().size[0]; }
Real ContactGeometry::Cylinder::getHalfLength() const { return shape().size[2]; }

ContactGeometry::Capsule::Capsule(Real radius, Real halfLength) {
    requireShapeSize("radius", ShapeType::Capsule, radius);
    shape_ = std::make_shared<CapsuleShape>(
        radius, requireShapeSize("half-length", ShapeType::Capsule, halfLength));
}
Real ContactGeometry::Capsule::getRadius() const { return shape().size[0]; }
Real ContactGeometry::Capsule::getHalfLength() const { return shape().size[2]; }

ContactGeometry::Torus::Torus(Real torusRadius, Real tubeRadius) {
    if (requireShapeSize("tube's radius", ShapeType::Torus, tubeRadius) >
        requireShapeSize("radius", ShapeType::Torus, torusRadius))
        failArgument("A ContactGeometry::Torus has the radius {} and a tube of radius {}, which "
                     "overlaps itself. Give the larger one first.",
                     torusRadius, tubeRadius);
    shape_ = std::make_shared<TorusShape>(torusRadius, tubeRadius);
}
Real ContactGeometry::Torus::getTorusRadius() const { return shape().size[0]; }
Real ContactGeometry::Torus::getTubeRadius() const { return shape().size[1]; }

} // namespace SimTK::inline carom_abi
