// Simbody's geometric primitives, in double precision.
#pragma once

#include "SimTKcommon/mechanics/Transform.h"
#include "SimTKcommon/values/Array.h"
#include "SimTKcommon/values/SymMat.h"

namespace SimTK::inline carom_abi::Geo {

class Sphere {
public:
    Sphere() = default;
    Sphere(const Vec3& center, Real radius) : center_(center), radius_(radius) {}

    const Vec3& getCenter() const { return center_; }
    Vec3& updCenter() { return center_; }
    Real getRadius() const { return radius_; }
    Real& updRadius() { return radius_; }
    Sphere& setCenter(const Vec3& center) { return *this = {center, radius_}; }
    Sphere& setRadius(Real radius) { return *this = {center_, radius}; }
    Sphere& scaleBy(Real factor) { return setRadius(factor * radius_); }
    /// By enough that rounding leaves nothing outside.
    Sphere& stretchBoundary();

    Real findVolume() const { return 4 * Pi / 3 * cube(radius_); }
    Real findArea() const { return 4 * Pi * square(radius_); }
    bool isPointOutside(const Vec3& point, Real tolerance = 0) const;

private:
    Vec3 center_;
    Real radius_ = NaN;
};

class AlignedBox;
class OrientedBox;

/// About the origin, along the axes.
class Box {
public:
    Box() = default;
    Box(const Vec3& halfLengths);

    const Vec3& getHalfLengths() const { return half_; }
    Box& setHalfLengths(const Vec3& halfLengths) { return *this = halfLengths; }
    Real findVolume() const;
    Real findArea() const;

    bool containsPoint(const Vec3& point) const;
    Vec3 findClosestPointOfSolidBox(const Vec3& point, bool& isInside) const;
    Vec3 findClosestPointOnSurface(const Vec3& point, bool& isInside) const;
    Vec3 findSupportPoint(const Vec3& direction) const;
    // Each is 0 for something that touches it.
    Real findDistanceSqrToPoint(const Vec3& point) const;
    Real findDistanceSqrToSphere(const Sphere& sphere) const;
    Real findDistanceSqrToAlignedBox(const AlignedBox& box) const;
    bool intersectsSphere(const Sphere& sphere) const {
        return findDistanceSqrToSphere(sphere) == 0;
    }
    bool intersectsAlignedBox(const AlignedBox& box) const {
        return findDistanceSqrToAlignedBox(box) == 0;
    }
    bool intersectsOrientedBox(const OrientedBox& box) const;
    bool mayIntersectOrientedBox(const OrientedBox& box) const {
        return intersectsOrientedBox(box);
    }

private:
    Vec3 half_;
};

class OrientedBox {
public:
    OrientedBox() = default;
    OrientedBox(const Transform& X_FB, const Box& box) : X_FB_(X_FB), box_(box) {}

    const Transform& getTransform() const { return X_FB_; }
    const Vec3& getCenter() const { return X_FB_.p(); }
    const Rotation& getOrientation() const { return X_FB_.R(); }
    const Box& getBox() const { return box_; }
    const Vec3& getHalfLengths() const { return box_.getHalfLengths(); }
    OrientedBox& setTransform(const Transform& X_FB) { return *this = {X_FB, box_}; }
    OrientedBox& setHalfLengths(const Vec3& halfLengths) { return *this = {X_FB_, halfLengths}; }
    bool containsPoint(const Vec3& point) const;

private:
    Transform X_FB_;
    Box box_;
};

class AlignedBox {
public:
    AlignedBox() = default;
    AlignedBox(const Vec3& center, const Box& box) : center_(center), box_(box) {}

    const Vec3& getCenter() const { return center_; }
    const Box& getBox() const { return box_; }
    const Vec3& getHalfLengths() const { return box_.getHalfLengths(); }
    AlignedBox& setCenter(const Vec3& center) { return *this = {center, box_}; }
    AlignedBox& setHalfLengths(const Vec3& halfLengths) { return *this = {center_, halfLengths}; }
    bool containsPoint(const Vec3& point) const;

private:
    Vec3 center_;
    Box box_;
};

/// Its static functions need at least one point, and all finite.
class Point {
public:
    Point() = default;
    Point(const Vec3& location) : location_(location) {}

    const Vec3& getLocation() const { return location_; }
    Point& setLocation(const Vec3& location) { return *this = location; }
    Real calcDistance(const Vec3& other) const { return calcDistance(location_, other); }
    Real findDistanceSqr(const Vec3& other) const { return findDistanceSqr(location_, other); }
    static Real calcDistance(const Vec3& a, const Vec3& b) { return (b - a).norm(); }
    static Real findDistanceSqr(const Vec3& a, const Vec3& b) { return (b - a).normSqr(); }
    static Vec3 findMidpoint(const Vec3& a, const Vec3& b) { return (a + b) / 2; }

    static void findSupportPoint(const Array_<Vec3>& points, const UnitVec3& direction, int& index,
                                 Real& height);
    static Vec3 calcCentroid(const Array_<Vec3>& points);
    static void calcCovariance(const Array_<Vec3>& points, Vec3& centroid, SymMat33& covariance);
    static AlignedBox calcAxisAlignedBoundingBox(const Array_<Vec3>& points);
    /// A tight box, though not always the least.
    static OrientedBox calcOrientedBoundingBox(const Array_<Vec3>& points);
    /// The least sphere.
    static Sphere calcBoundingSphere(const Array_<Vec3>& points);
    template <class... More>
    static Sphere calcBoundingSphere(const Vec3& first, const More&... more) {
        return calcBoundingSphere(Array_<Vec3>{first, more...});
    }

private:
    Vec3 location_;
};

class LineSeg {
public:
    LineSeg() = default;
    LineSeg(const Vec3& first, const Vec3& second) : ends_{first, second} {}

    const Vec3& getEndpoint(int which) const;
    Vec3& updEndpoint(int which) { return const_cast<Vec3&>(getEndpoint(which)); }
    const Vec3& operator[](int which) const { return getEndpoint(which); }
    Vec3& operator[](int which) { return updEndpoint(which); }
    LineSeg& setEndpoints(const Vec3& first, const Vec3& second) { return *this = {first, second}; }

    Real calcLength() const { return Point::calcDistance(ends_[0], ends_[1]); }
    Real calcLengthSqr() const { return Point::findDistanceSqr(ends_[0], ends_[1]); }
    /// As in Simbody, t is the weight of the first end.
    Vec3 findPoint(Real t) const { return t * ends_[0] + (1 - t) * ends_[1]; }
    Vec3 findMidpoint() const { return findPoint(0.5); }
    Sphere calcBoundingSphere() const;
    Real findDistanceToPoint(const Vec3& point) const {
        return std::sqrt(findDistanceToPointSqr(point));
    }
    Real findDistanceToPointSqr(const Vec3& point) const;

private:
    Vec3 ends_[2];
};

class Triangle {
public:
    Triangle() = default;
    Triangle(const Vec3& a, const Vec3& b, const Vec3& c) : vertices_{a, b, c} {}

    const Vec3& getVertex(int which) const;
    Vec3& updVertex(int which) { return const_cast<Vec3&>(getVertex(which)); }
    const Vec3& operator[](int which) const { return getVertex(which); }
    Vec3& operator[](int which) { return updVertex(which); }
    Triangle& setVertices(const Vec3& a, const Vec3& b, const Vec3& c) { return *this = {a, b, c}; }
    LineSeg getEdge(int which) const { return {getVertex(which), getVertex((which + 1) % 3)}; }

    /// From the weights of the first two vertices.
    Vec3 findPoint(const Vec2& uv) const;
    Vec3 findCentroid() const;
    UnitVec3 calcUnitNormal() const;
    Real calcArea() const;
    Sphere calcBoundingSphere() const;

private:
    Vec3 vertices_[3];
};

/// P(u) = A[0] u^3 + A[1] u^2 + A[2] u + A[3]. Its Hermite coefficients are P(0), P(1), P'(0) and
/// P'(1).
class CubicHermiteCurve {
public:
    using Coefficients = Vec<4, Vec3>;

    CubicHermiteCurve() = default;
    explicit CubicHermiteCurve(const Coefficients& algebraic);
    const Coefficients& getAlgebraicCoefficients() const;
    Coefficients calcGeometricCoefficients() const;
    static Coefficients calcAFromH(const Coefficients& hermite);

    Vec3 evalP(Real u) const;
    Vec3 evalPu(Real u) const;
    Vec3 evalPuu(Real u) const;
    Vec3 evalPuuu(Real u) const;

private:
    Coefficients A_;
};

class CubicBezierCurve : public CubicHermiteCurve {
public:
    CubicBezierCurve() = default;
    explicit CubicBezierCurve(const Coefficients& controlPoints);
    Coefficients getControlPoints() const;
    Coefficients calcAlgebraicCoefficients() const;
    Coefficients calcHermiteCoefficients() const;

    Real calcDsdu(Real u) const;
    UnitVec3 calcUnitTangent(Real u) const;
    /// Towards the centre of curvature, with the curvature as its length.
    Vec3 calcCurvatureVector(Real u) const;
    void split(Real u, CubicBezierCurve& before, CubicBezierCurve& after) const;
    /// That of the control points.
    Sphere calcBoundingSphere() const;
};

} // namespace SimTK::inline carom_abi::Geo
