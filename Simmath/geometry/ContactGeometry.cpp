#include "Simmath/geometry/ContactGeometry.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/geometry/detail/Shape.h"

namespace carom::detail {

const char* nameOf(ShapeType type) {
    return std::array{"HalfSpace",   "Sphere",       "Ellipsoid",      "Brick",
                      "Cylinder",    "Torus",        "Capsule",        "ConvexHull",
                      "HeightField", "TriangleMesh", "SmoothHeightMap"}
        .at(int(type));
}

void failShapeType(const ContactGeometry& given, ShapeType wanted) {
    failArgument("A ContactGeometry::{} was used as a {}. Ask isInstance first.",
                 nameOf(given.shape().type), nameOf(wanted));
}

Vec3 Shape::support(const Vec3&) const {
    fail("A ContactGeometry::{} is endless, and has no support point. Use a bounded shape.",
         nameOf(type));
}

MassProperties Shape::massAtUnitDensity() const {
    fail("A ContactGeometry::{} is endless, and has no mass properties. Use a bounded shape.",
         nameOf(type));
}

ImplicitValue Shape::implicit(const Vec3&) const {
    fail("A ContactGeometry::{} is not smooth, and has no implicit function. Use findNearestPoint.",
         nameOf(type));
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::ShapeType;

const carom::detail::Shape& ContactGeometry::shape() const {
    if (!shape_) carom::detail::failEmptyHandle("ContactGeometry");
    return *shape_;
}

ContactGeometryTypeId ContactGeometry::getTypeId() const {
    return ContactGeometryTypeId(int(shape().type));
}
bool ContactGeometry::isSmooth() const {
    using enum ShapeType;
    const ShapeType type = shape().type;
    if (type == Cylinder) return shape().reach == Infinity;
    return type == HalfSpace || type == Sphere || type == Ellipsoid || type == Torus ||
           type == Capsule || type == SmoothHeightMap;
}
bool ContactGeometry::isConvex() const {
    using enum ShapeType; // Simbody does not count the half-space.
    const ShapeType type = shape().type;
    return type != HalfSpace && type != Torus && type != HeightField && type != TriangleMesh &&
           type != SmoothHeightMap;
}

Vec3 ContactGeometry::findNearestPoint(const Vec3& position, bool& inside, UnitVec3& normal) const {
    if (!position.isFinite())
        carom::detail::failArgument(
            "The point given to findNearestPoint is not finite. Give three numbers.");
    const carom::detail::SurfacePoint nearest = shape().nearest(position);
    inside = nearest.distance < 0;
    normal = UnitVec3(nearest.normal, true);
    return nearest.point;
}

bool ContactGeometry::intersectsRay(const Vec3& origin, const UnitVec3& direction, Real& distance,
                                    UnitVec3& normal) const {
    const Real found = shape().castRay(origin, direction);
    if (!(found < Infinity)) return false;
    distance = found;
    normal = UnitVec3(shape().nearest(origin + found * direction).normal, true);
    return true;
}

void ContactGeometry::getBoundingSphere(Vec3& center, Real& radius) const {
    center = shape().center;
    radius = shape().reach;
}

Vec3 ContactGeometry::calcSupportPoint(const UnitVec3& direction) const {
    return shape().support(direction);
}
DecorativeGeometry ContactGeometry::createDecorativeGeometry() const {
    return shape().decoration();
}

MassProperties ContactGeometry::calcMassProperties(Real density) const {
    const MassProperties unit = shape().massAtUnitDensity();
    carom::detail::requirePositive("The density",
                                   carom::detail::requireFinite("The density", density));
    return {density * unit.getMass(), unit.getMassCenter(), unit.getUnitInertia()};
}

Real ContactGeometry::calcSurfaceValue(const Vec3& point) const {
    return shape().implicit(point).value;
}
Vec3 ContactGeometry::calcSurfaceGradient(const Vec3& point) const {
    return shape().implicit(point).gradient;
}
Mat33 ContactGeometry::calcSurfaceHessian(const Vec3& point) const {
    return shape().implicit(point).hessian;
}

UnitVec3 ContactGeometry::calcSurfaceUnitNormal(const Vec3& point) const {
    const UnitVec3 normal(-calcSurfaceGradient(point));
    return normal.isFinite() ? normal : UnitVec3(shape().nearest(point).normal, true);
}

Real ContactGeometry::calcGaussianCurvature(const Vec3& point) const {
    const auto [value, gradient, H] = shape().implicit(point);
    const Vec3 a = UnitVec3(gradient).perp(), b = UnitVec3(gradient) % a;
    return (dot(a, H * a) * dot(b, H * b) - square(dot(a, H * b))) / gradient.normSqr();
}

Real ContactGeometry::calcSurfaceCurvatureInDirection(const Vec3& point,
                                                      const UnitVec3& direction) const {
    const auto [value, gradient, H] = shape().implicit(point);
    return -dot(direction.asVec3(), H * direction.asVec3()) / gradient.norm();
}

} // namespace SimTK::inline carom_abi
