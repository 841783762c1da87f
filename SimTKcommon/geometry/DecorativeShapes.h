// The kinds of DecorativeGeometry.
#pragma once

#include "SimTKcommon/geometry/DecorativeGeometry.h"

namespace SimTK::inline carom_abi {

class DecorativePoint : public carom::detail::Decoration<DecorativePoint> {
public:
    explicit DecorativePoint(const Vec3& p = Vec3(0)) : Decoration(Kind::Point) {
        shape_.point1 = p;
    }
    DecorativePoint& setPoint(const Vec3& p) {
        shape_.point1 = p;
        return *this;
    }
    const Vec3& getPoint() const { return shape_.point1; }
};

class DecorativeLine : public carom::detail::Decoration<DecorativeLine> {
public:
    explicit DecorativeLine(const Vec3& p1 = Vec3(0), const Vec3& p2 = Vec3(1))
        : Decoration(Kind::Line) {
        shape_.point1 = p1;
        shape_.point2 = p2;
    }
    DecorativeLine& setPoint1(const Vec3& p) {
        shape_.point1 = p;
        return *this;
    }
    DecorativeLine& setPoint2(const Vec3& p) {
        shape_.point2 = p;
        return *this;
    }
    DecorativeLine& setEndpoints(const Vec3& p1, const Vec3& p2) {
        return setPoint1(p1).setPoint2(p2);
    }
    const Vec3& getPoint1() const { return shape_.point1; }
    const Vec3& getPoint2() const { return shape_.point2; }
};

/// In the x-y plane.
class DecorativeCircle : public carom::detail::Decoration<DecorativeCircle> {
public:
    explicit DecorativeCircle(Real radius = 0.5) : Decoration(Kind::Circle) {
        shape_.size = Vec3(radius);
    }
    DecorativeCircle& setRadius(Real radius) {
        shape_.size = radius;
        return *this;
    }
    Real getRadius() const { return shape_.size[0]; }
};

class DecorativeSphere : public carom::detail::Decoration<DecorativeSphere> {
public:
    explicit DecorativeSphere(Real radius = 0.5) : Decoration(Kind::Sphere) {
        shape_.size = Vec3(radius);
    }
    DecorativeSphere& setRadius(Real radius) {
        shape_.size = radius;
        return *this;
    }
    Real getRadius() const { return shape_.size[0]; }
};

class DecorativeEllipsoid : public carom::detail::Decoration<DecorativeEllipsoid> {
public:
    explicit DecorativeEllipsoid(const Vec3& radii = Vec3(0.5, 1.0 / 3, 0.25))
        : Decoration(Kind::Ellipsoid) {
        shape_.size = radii;
    }
    DecorativeEllipsoid& setRadii(const Vec3& radii) {
        shape_.size = radii;
        return *this;
    }
    const Vec3& getRadii() const { return shape_.size; }
};

class DecorativeBrick : public carom::detail::Decoration<DecorativeBrick> {
public:
    explicit DecorativeBrick(const Vec3& halfLengths = Vec3(0.5)) : Decoration(Kind::Brick) {
        shape_.size = halfLengths;
    }
    DecorativeBrick& setHalfLengths(const Vec3& halfLengths) {
        shape_.size = halfLengths;
        return *this;
    }
    const Vec3& getHalfLengths() const { return shape_.size; }
};

/// Along y.
class DecorativeCylinder : public carom::detail::Decoration<DecorativeCylinder> {
public:
    explicit DecorativeCylinder(Real radius = 0.5, Real halfHeight = 0.5)
        : Decoration(Kind::Cylinder) {
        shape_.size = Vec3(radius, halfHeight, 0);
    }
    DecorativeCylinder& setRadius(Real radius) {
        shape_.size[0] = radius;
        return *this;
    }
    DecorativeCylinder& setHalfHeight(Real halfHeight) {
        shape_.size[1] = halfHeight;
        return *this;
    }
    Real getRadius() const { return shape_.size[0]; }
    Real getHalfHeight() const { return shape_.size[1]; }
};

class DecorativeCone : public carom::detail::Decoration<DecorativeCone> {
public:
    explicit DecorativeCone(const Vec3& origin = Vec3(0),
                            const UnitVec3& direction = UnitVec3(1, 1, 1), Real height = 1,
                            Real baseRadius = 1)
        : Decoration(Kind::Cone) {
        shape_.size = Vec3(baseRadius, height, 0);
        shape_.point1 = origin;
        shape_.point2 = direction;
    }
    DecorativeCone& setOrigin(const Vec3& origin) {
        shape_.point1 = origin;
        return *this;
    }
    DecorativeCone& setDirection(const UnitVec3& direction) {
        shape_.point2 = direction;
        return *this;
    }
    DecorativeCone& setHeight(Real height) {
        shape_.size[1] = height;
        return *this;
    }
    DecorativeCone& setBaseRadius(Real radius) {
        shape_.size[0] = radius;
        return *this;
    }
    const Vec3& getOrigin() const { return shape_.point1; }
    const UnitVec3& getDirection() const { return UnitVec3::getAs(&shape_.point2[0]); }
    Real getHeight() const { return shape_.size[1]; }
    Real getBaseRadius() const { return shape_.size[0]; }
};

/// About z.
class DecorativeTorus : public carom::detail::Decoration<DecorativeTorus> {
public:
    explicit DecorativeTorus(Real torusRadius = 1, Real tubeRadius = 0.1)
        : Decoration(Kind::Torus) {
        shape_.size = Vec3(torusRadius, tubeRadius, 0);
    }
    DecorativeTorus& setTorusRadius(Real radius) {
        shape_.size[0] = radius;
        return *this;
    }
    DecorativeTorus& setTubeRadius(Real radius) {
        shape_.size[1] = radius;
        return *this;
    }
    Real getTorusRadius() const { return shape_.size[0]; }
    Real getTubeRadius() const { return shape_.size[1]; }
};

class DecorativeArrow : public carom::detail::Decoration<DecorativeArrow> {
public:
    explicit DecorativeArrow(const Vec3& start = Vec3(0), const Vec3& end = Vec3(1),
                             Real tipLength = 0.35)
        : Decoration(Kind::Arrow) {
        shape_.size = Vec3(tipLength);
        shape_.point1 = start;
        shape_.point2 = end;
    }
    DecorativeArrow& setStartPoint(const Vec3& p) {
        shape_.point1 = p;
        return *this;
    }
    DecorativeArrow& setEndPoint(const Vec3& p) {
        shape_.point2 = p;
        return *this;
    }
    DecorativeArrow& setTipLength(Real length) {
        shape_.size = length;
        return *this;
    }
    const Vec3& getStartPoint() const { return shape_.point1; }
    const Vec3& getEndPoint() const { return shape_.point2; }
    Real getTipLength() const { return shape_.size[0]; }
};

class DecorativeFrame : public carom::detail::Decoration<DecorativeFrame> {
public:
    explicit DecorativeFrame(Real axisLength = 1) : Decoration(Kind::Frame) {
        shape_.size = Vec3(axisLength);
    }
    DecorativeFrame& setAxisLength(Real length) {
        shape_.size = length;
        return *this;
    }
    Real getAxisLength() const { return shape_.size[0]; }
};

class DecorativeText : public carom::detail::Decoration<DecorativeText> {
public:
    explicit DecorativeText(const std::string& text = "") : Decoration(Kind::Text) {
        shape_.text = text;
    }
    DecorativeText& setText(const std::string& text) {
        shape_.text = text;
        return *this;
    }
    DecorativeText& setIsScreenText(bool onScreen) {
        shape_.isScreenText = onScreen;
        return *this;
    }
    const std::string& getText() const { return shape_.text; }
    bool getIsScreenText() const { return shape_.isScreenText; }
};

class DecorativeMesh : public carom::detail::Decoration<DecorativeMesh> {
public:
    explicit DecorativeMesh(const PolygonalMesh& mesh);
    const PolygonalMesh& getMesh() const { return *shape_.mesh; }
};

class DecorativeMeshFile : public carom::detail::Decoration<DecorativeMeshFile> {
public:
    explicit DecorativeMeshFile(const std::string& path) : Decoration(Kind::MeshFile) {
        shape_.text = path;
    }
    const std::string& getMeshFile() const { return shape_.text; }
};

/// Several shapes that move as one.
class Decorations : public carom::detail::Decoration<Decorations> {
public:
    Decorations() : Decoration(Kind::Group) {}
    explicit Decorations(const DecorativeGeometry& first) : Decorations() { addDecoration(first); }
    Decorations& addDecoration(const DecorativeGeometry& part);
    Decorations& addDecoration(const Transform& placement, const DecorativeGeometry& part) {
        return addDecoration(part.placedOn(part.getBodyId(), placement));
    }
    int getNumDecorations() const { return static_cast<int>(shape_.parts.size()); }
    const DecorativeGeometry& getDecoration(int i) const { return *shape_.parts.at(i); }
};

} // namespace SimTK::inline carom_abi
