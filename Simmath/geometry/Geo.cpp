#include "Simmath/geometry/Geo.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/geometry/ContactGeometry.h"

#include <random>

namespace SimTK::inline carom_abi::Geo {

namespace {

ArrayViewConst_<Vec3> requirePoints(const Array_<Vec3>& points) {
    if (points.empty() || !std::ranges::all_of(points, &Vec3::isFinite))
        carom::detail::failArgument(
            "Geo::Point was given no points, or one that is not finite. Give finite points.");
    return points;
}

/// The least sphere that has them all on its surface. Each point moves the centre at right angles
/// to those before it.
Sphere sphereThrough(std::initializer_list<Vec3> points) {
    const Vec3 first = *points.begin();
    Vec3 center = first;
    std::vector<Vec3> spanned;
    for (const Vec3& point : points) {
        Vec3 outward = point - first;
        for (const Vec3& known : spanned) outward -= dot(outward, known) * known;
        if (!(outward.norm() > SignificantReal * (point - first).norm())) continue;
        center += ((point - center).normSqr() - (first - center).normSqr()) /
                  (2 * outward.normSqr()) * outward;
        spanned.push_back(outward.normalize());
    }
    return {center, (first - center).norm()};
}

OrientedBoundingBox fromCorner(const Transform& X, const Vec3& half) {
    return {X * Transform(-half), 2 * half};
}

} // namespace

Sphere& Sphere::stretchBoundary() {
    return setRadius(radius_ + SignificantReal * (radius_ + center_.norm()));
}
bool Sphere::isPointOutside(const Vec3& point, Real tolerance) const {
    return (point - center_).norm() > radius_ + tolerance;
}

Box::Box(const Vec3& halfLengths) : half_(halfLengths) {
    for (int i = 0; i < 3; ++i)
        carom::detail::requireNonNegative("A half-length of a Geo::Box", half_[i]);
}

Real Box::findVolume() const { return 8 * half_[0] * half_[1] * half_[2]; }
Real Box::findArea() const { return 4 * (square(half_.sum()) - half_.normSqr()); }
bool Box::containsPoint(const Vec3& point) const { return point.abs() <= half_; }

Vec3 Box::findClosestPointOfSolidBox(const Vec3& point, bool& isInside) const {
    isInside = containsPoint(point);
    return {clamp(-half_[0], point[0], half_[0]), clamp(-half_[1], point[1], half_[1]),
            clamp(-half_[2], point[2], half_[2])};
}
Vec3 Box::findClosestPointOnSurface(const Vec3& point, bool& isInside) const {
    const Vec3 solid = findClosestPointOfSolidBox(point, isInside);
    bool ignored = false;
    UnitVec3 normal;
    return isInside && min(half_) > 0
               ? ContactGeometry::Brick(half_).findNearestPoint(point, ignored, normal)
               : solid;
}
Vec3 Box::findSupportPoint(const Vec3& d) const {
    return {std::copysign(half_[0], d[0]), std::copysign(half_[1], d[1]),
            std::copysign(half_[2], d[2])};
}

Real Box::findDistanceSqrToPoint(const Vec3& point) const {
    bool ignored = false;
    return (point - findClosestPointOfSolidBox(point, ignored)).normSqr();
}
Real Box::findDistanceSqrToSphere(const Sphere& sphere) const {
    return square(
        std::max(0.0, std::sqrt(findDistanceSqrToPoint(sphere.getCenter())) - sphere.getRadius()));
}
Real Box::findDistanceSqrToAlignedBox(const AlignedBox& box) const {
    return Box(half_ + box.getHalfLengths()).findDistanceSqrToPoint(box.getCenter());
}
bool Box::intersectsOrientedBox(const OrientedBox& box) const {
    return fromCorner(Transform(), half_)
        .intersectsBox(fromCorner(box.getTransform(), box.getHalfLengths()));
}

bool OrientedBox::containsPoint(const Vec3& point) const {
    return box_.containsPoint(~X_FB_ * point);
}
bool AlignedBox::containsPoint(const Vec3& point) const {
    return box_.containsPoint(point - center_);
}

void Point::findSupportPoint(const Array_<Vec3>& points, const UnitVec3& direction, int& index,
                             Real& height) {
    requirePoints(points);
    const auto heightOf = [&](const Vec3& point) { return dot(point, direction.asVec3()); };
    index = static_cast<int>(std::ranges::max_element(points, {}, heightOf) - points.begin());
    height = heightOf(points[index]);
}

Vec3 Point::calcCentroid(const Array_<Vec3>& points) {
    Vec3 sum(0);
    for (const Vec3& point : requirePoints(points)) sum += point;
    return sum / points.size();
}

void Point::calcCovariance(const Array_<Vec3>& points, Vec3& centroid, SymMat33& covariance) {
    centroid = calcCentroid(points);
    Mat33 sum(0);
    for (const Vec3& point : points) sum += (point - centroid) * ~(point - centroid);
    covariance = SymMat33(sum / points.size());
}

AlignedBox Point::calcAxisAlignedBoundingBox(const Array_<Vec3>& points) {
    Vec3 low(Infinity), high(-Infinity);
    for (const Vec3& point : requirePoints(points))
        for (int i = 0; i < 3; ++i) {
            low[i] = std::min(low[i], point[i]);
            high[i] = std::max(high[i], point[i]);
        }
    return {(low + high) / 2, (high - low) / 2 + 2 * Eps * (low.abs() + high.abs())};
}

OrientedBox Point::calcOrientedBoundingBox(const Array_<Vec3>& points) {
    const OrientedBoundingBox box(Vector_<Vec3>(static_cast<int>(points.size()), points.data()));
    return {box.getTransform() * Transform(box.getSize() / 2), box.getSize() / 2};
}

// Welzl's method: a point outside the least sphere of those before it lies on their common one. In
// random order that takes linear time.
Sphere Point::calcBoundingSphere(const Array_<Vec3>& points) {
    Array_<Vec3> p = requirePoints(points);
    std::shuffle(p.begin(), p.end(), std::minstd_rand(p.size()));
    Sphere least(p[0], 0);
    const auto forEachOutside = [&](unsigned end, auto visit) {
        for (unsigned i = 0; i < end; ++i)
            if (least.isPointOutside(p[i], 1e-10 * least.getRadius() + 8 * Eps * p[i].norm()))
                visit(i);
    };
    forEachOutside(p.size(), [&](unsigned a) {
        least = {p[a], 0};
        forEachOutside(a, [&](unsigned b) {
            least = sphereThrough({p[a], p[b]});
            forEachOutside(b, [&](unsigned c) {
                least = sphereThrough({p[a], p[b], p[c]});
                forEachOutside(
                    c, [&](unsigned d) { least = sphereThrough({p[a], p[b], p[c], p[d]}); });
            });
        });
    });
    for (const Vec3& point : p)
        least.setRadius(std::max(least.getRadius(), calcDistance(point, least.getCenter())));
    return least.stretchBoundary();
}

const Vec3& LineSeg::getEndpoint(int which) const {
    carom::detail::requireIndex("An end of a Geo::LineSeg", which, 2);
    return ends_[which];
}
Sphere LineSeg::calcBoundingSphere() const { return Point::calcBoundingSphere(ends_[0], ends_[1]); }
Real LineSeg::findDistanceToPointSqr(const Vec3& point) const {
    const Real t = dot(point - ends_[1], ends_[0] - ends_[1]) / calcLengthSqr();
    return (point - findPoint(t > 0 ? std::min(t, 1.0) : 0)).normSqr();
}

const Vec3& Triangle::getVertex(int which) const {
    carom::detail::requireIndex("A vertex of a Geo::Triangle", which, 3);
    return vertices_[which];
}
Vec3 Triangle::findPoint(const Vec2& uv) const {
    return uv[0] * vertices_[0] + uv[1] * vertices_[1] + (1 - uv.sum()) * vertices_[2];
}
Vec3 Triangle::findCentroid() const { return findPoint(Vec2(1.0 / 3)); }
UnitVec3 Triangle::calcUnitNormal() const {
    return UnitVec3((vertices_[1] - vertices_[0]) % (vertices_[2] - vertices_[0]));
}
Real Triangle::calcArea() const {
    return ((vertices_[1] - vertices_[0]) % (vertices_[2] - vertices_[0])).norm() / 2;
}
Sphere Triangle::calcBoundingSphere() const {
    return Point::calcBoundingSphere(vertices_[0], vertices_[1], vertices_[2]);
}

using Coefficients = CubicHermiteCurve::Coefficients;

CubicHermiteCurve::CubicHermiteCurve(const Coefficients& algebraic) : A_(algebraic) {}
const Coefficients& CubicHermiteCurve::getAlgebraicCoefficients() const { return A_; }
Coefficients CubicHermiteCurve::calcGeometricCoefficients() const {
    return {evalP(0), evalP(1), evalPu(0), evalPu(1)};
}
Coefficients CubicHermiteCurve::calcAFromH(const Coefficients& H) {
    return {2 * (H[0] - H[1]) + H[2] + H[3], 3 * (H[1] - H[0]) - 2 * H[2] - H[3], H[2], H[0]};
}

Vec3 CubicHermiteCurve::evalP(Real u) const {
    return ((A_[0] * u + A_[1]) * u + A_[2]) * u + A_[3];
}
Vec3 CubicHermiteCurve::evalPu(Real u) const { return (3 * u * A_[0] + 2 * A_[1]) * u + A_[2]; }
Vec3 CubicHermiteCurve::evalPuu(Real u) const { return 6 * u * A_[0] + 2 * A_[1]; }
Vec3 CubicHermiteCurve::evalPuuu(Real) const { return 6 * A_[0]; }

CubicBezierCurve::CubicBezierCurve(const Coefficients& B)
    : CubicHermiteCurve(calcAFromH({B[0], B[3], 3 * (B[1] - B[0]), 3 * (B[3] - B[2])})) {}

namespace {

/// Of the part of a curve between two values of u.
Coefficients controlPointsOf(const CubicHermiteCurve& curve, Real from, Real to) {
    const Real third = (to - from) / 3;
    return {curve.evalP(from), curve.evalP(from) + third * curve.evalPu(from),
            curve.evalP(to) - third * curve.evalPu(to), curve.evalP(to)};
}

} // namespace

Coefficients CubicBezierCurve::getControlPoints() const { return controlPointsOf(*this, 0, 1); }
Coefficients CubicBezierCurve::calcAlgebraicCoefficients() const {
    return getAlgebraicCoefficients();
}
Coefficients CubicBezierCurve::calcHermiteCoefficients() const {
    return calcGeometricCoefficients();
}

Real CubicBezierCurve::calcDsdu(Real u) const { return evalPu(u).norm(); }
UnitVec3 CubicBezierCurve::calcUnitTangent(Real u) const { return UnitVec3(evalPu(u)); }
Vec3 CubicBezierCurve::calcCurvatureVector(Real u) const {
    return evalPu(u) % evalPuu(u) % evalPu(u) / square(evalPu(u).normSqr());
}

void CubicBezierCurve::split(Real u, CubicBezierCurve& before, CubicBezierCurve& after) const {
    const CubicBezierCurve first(controlPointsOf(*this, 0, u)),
        second(controlPointsOf(*this, u, 1));
    before = first;
    after = second;
}

Sphere CubicBezierCurve::calcBoundingSphere() const {
    const Coefficients B = getControlPoints();
    return Point::calcBoundingSphere(B[0], B[1], B[2], B[3]);
}

} // namespace SimTK::inline carom_abi::Geo
