// The shapes of solids that touch.
#pragma once

#include "SimTKcommon/geometry/DecorativeGeometry.h"
#include "SimTKcommon/mechanics/MassProperties.h"
#include "SimTKcommon/values/Index.h"
#include "SimTKcommon/values/Matrix.h"
#include "Simmath/geometry/OrientedBoundingBox.h"

namespace carom::detail {
class Shape;
class MeshShape;
enum class ShapeType {
    HalfSpace,
    Sphere,
    Ellipsoid,
    Brick,
    Cylinder,
    Torus,
    Capsule,
    ConvexHull,
    HeightField,
    TriangleMesh,
    SmoothHeightMap
};
} // namespace carom::detail

namespace SimTK::inline carom_abi {

SimTK_DEFINE_UNIQUE_INDEX_TYPE(ContactGeometryTypeId);

/// A value, whose copies are cheap. Points and directions are in its own frame, and normals
/// point outwards.
class ContactGeometry {
public:
    class HalfSpace;
    class Sphere;
    class Ellipsoid;
    class Brick;
    class Cylinder;
    class Torus;
    class Capsule;
    class ConvexHull;
    class HeightField;
    class TriangleMesh;
    class SmoothHeightMap;

    ContactGeometry() = default;
    bool isEmptyHandle() const { return !shape_; }
    ContactGeometryTypeId getTypeId() const;
    bool isSmooth() const;
    bool isConvex() const;

    /// On the surface.
    Vec3 findNearestPoint(const Vec3& position, bool& inside, UnitVec3& normal) const;
    /// Where the ray first meets the surface, from either side.
    bool intersectsRay(const Vec3& origin, const UnitVec3& direction, Real& distance,
                       UnitVec3& normal) const;
    void getBoundingSphere(Vec3& center, Real& radius) const;
    /// The point of a bounded shape that lies furthest in a direction.
    Vec3 calcSupportPoint(const UnitVec3& direction) const;
    DecorativeGeometry createDecorativeGeometry() const;
    /// Carom's own. Those of the solid, if it is bounded, about its frame's origin.
    MassProperties calcMassProperties(Real density) const;

    // A smooth shape is where a function is positive.
    Real calcSurfaceValue(const Vec3& point) const;
    Vec3 calcSurfaceGradient(const Vec3& point) const;
    Mat33 calcSurfaceHessian(const Vec3& point) const;
    UnitVec3 calcSurfaceUnitNormal(const Vec3& point) const;
    Real calcGaussianCurvature(const Vec3& point) const;
    Real calcSurfaceCurvatureInDirection(const Vec3& point, const UnitVec3& direction) const;

    const carom::detail::Shape& shape() const;

protected:
    std::shared_ptr<const carom::detail::Shape> shape_;
};

} // namespace SimTK::inline carom_abi

namespace carom::detail {

[[noreturn]] void failShapeType(const ContactGeometry& given, ShapeType wanted);

template <class Derived, ShapeType Type> class GeometryOf : public ContactGeometry {
public:
    static ContactGeometryTypeId classTypeId() { return ContactGeometryTypeId(int(Type)); }
    static bool isInstance(const ContactGeometry& geometry) {
        return !geometry.isEmptyHandle() && geometry.getTypeId() == classTypeId();
    }
    static const Derived& getAs(const ContactGeometry& geometry) {
        if (!isInstance(geometry)) failShapeType(geometry, Type);
        return static_cast<const Derived&>(geometry);
    }
    static Derived& updAs(ContactGeometry& geometry) {
        return const_cast<Derived&>(getAs(geometry));
    }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// It fills x > 0.
class ContactGeometry::HalfSpace
    : public carom::detail::GeometryOf<HalfSpace, carom::detail::ShapeType::HalfSpace> {
public:
    HalfSpace();
    UnitVec3 getNormal() const { return NegXAxis; }
};

class ContactGeometry::Sphere
    : public carom::detail::GeometryOf<Sphere, carom::detail::ShapeType::Sphere> {
public:
    explicit Sphere(Real radius);
    Real getRadius() const;
    void setRadius(Real radius) { *this = Sphere(radius); }
};

class ContactGeometry::Ellipsoid
    : public carom::detail::GeometryOf<Ellipsoid, carom::detail::ShapeType::Ellipsoid> {
public:
    explicit Ellipsoid(const Vec3& radii);
    const Vec3& getRadii() const;
    void setRadii(const Vec3& radii) { *this = Ellipsoid(radii); }
    UnitVec3 findUnitNormalAtPoint(const Vec3& point) const { return calcSurfaceUnitNormal(point); }
    Vec3 findPointWithThisUnitNormal(const UnitVec3& normal) const {
        return calcSupportPoint(normal);
    }
    Vec3 findPointInSameDirection(const Vec3& point) const {
        return point / point.elementwiseDivide(getRadii()).norm();
    }
};

class ContactGeometry::Brick
    : public carom::detail::GeometryOf<Brick, carom::detail::ShapeType::Brick> {
public:
    explicit Brick(const Vec3& halfLengths);
    const Vec3& getHalfLengths() const;
    void setHalfLengths(const Vec3& halfLengths) { *this = Brick(halfLengths); }
};

/// Along z, with flat ends.
class ContactGeometry::Cylinder
    : public carom::detail::GeometryOf<Cylinder, carom::detail::ShapeType::Cylinder> {
public:
    /// Endless, as in Simbody.
    explicit Cylinder(Real radius) : Cylinder(radius, Infinity) {}
    /// Carom's own.
    Cylinder(Real radius, Real halfLength);
    Real getRadius() const;
    Real getHalfLength() const;
    void setRadius(Real radius) { *this = Cylinder(radius, getHalfLength()); }
    void setHalfLength(Real halfLength) { *this = Cylinder(getRadius(), halfLength); }
};

/// About z.
class ContactGeometry::Torus
    : public carom::detail::GeometryOf<Torus, carom::detail::ShapeType::Torus> {
public:
    Torus(Real torusRadius, Real tubeRadius);
    Real getTorusRadius() const;
    Real getTubeRadius() const;
    void setTorusRadius(Real radius) { *this = Torus(radius, getTubeRadius()); }
    void setTubeRadius(Real radius) { *this = Torus(getTorusRadius(), radius); }
};

/// Carom's own. A cylinder along z, of this half-length, with a hemisphere on each end.
class ContactGeometry::Capsule
    : public carom::detail::GeometryOf<Capsule, carom::detail::ShapeType::Capsule> {
public:
    Capsule(Real radius, Real halfLength);
    Real getRadius() const;
    Real getHalfLength() const;
    void setRadius(Real radius) { *this = Capsule(radius, getHalfLength()); }
    void setHalfLength(Real halfLength) { *this = Capsule(getRadius(), halfLength); }
};

/// Carom's own. The least convex solid that holds the points, which must not lie in one plane.
class ContactGeometry::ConvexHull
    : public carom::detail::GeometryOf<ConvexHull, carom::detail::ShapeType::ConvexHull> {
public:
    explicit ConvexHull(const ArrayViewConst_<Vec3>& points);
    /// Of its vertices. The mesh may be open.
    explicit ConvexHull(const PolygonalMesh& mesh);

    /// Those of the points that are corners, in the order in which they were given.
    int getNumVertices() const;
    const Vec3& getVertexPosition(int vertex) const;
    /// With one polygon for each flat side.
    PolygonalMesh createPolygonalMesh() const;
};

/// Carom's own. A block of ground whose top is at z = heights(i, j) over x = i spacing[0] and
/// y = j spacing[1]. Each cell is two triangles, which meet on the diagonal from (i, j) to
/// (i + 1, j + 1). The base lies below the lowest height by a quarter of the block's longer side.
class ContactGeometry::HeightField
    : public carom::detail::GeometryOf<HeightField, carom::detail::ShapeType::HeightField> {
public:
    HeightField(const Matrix& heights, const Vec2& spacing);

    const Matrix& getHeights() const;
    Vec2 getSpacing() const;
    /// Of the top, over a place within the grid.
    Real calcHeight(const Vec2& place) const;
    /// Of the whole block.
    PolygonalMesh createPolygonalMesh() const;
};

/// The solid within a closed mesh. One that is inside out is turned. A point on a face is given by
/// uv, the weights of the face's first two vertices.
class ContactGeometry::TriangleMesh
    : public carom::detail::GeometryOf<TriangleMesh, carom::detail::ShapeType::TriangleMesh> {
public:
    class OBBTreeNode;

    /// Three indices for each face. A smooth mesh blends the normals of its vertices.
    TriangleMesh(const ArrayViewConst_<Vec3>& vertices, const ArrayViewConst_<int>& faceIndices,
                 bool smooth = false);
    explicit TriangleMesh(const PolygonalMesh& mesh, bool smooth = false);

    int getNumVertices() const;
    int getNumEdges() const;
    int getNumFaces() const;
    const Vec3& getVertexPosition(int vertex) const;
    int getFaceVertex(int face, int vertex) const;
    /// Edge k joins the face's vertices k and k + 1.
    int getFaceEdge(int face, int edge) const;
    int getEdgeVertex(int edge, int vertex) const;
    int getEdgeFace(int edge, int face) const;
    /// Appends them.
    void findVertexEdges(int vertex, Array_<int>& edges) const;
    const UnitVec3& getFaceNormal(int face) const;
    Real getFaceArea(int face) const;

    Vec3 findPoint(int face, const Vec2& uv) const;
    Vec3 findCentroid(int face) const { return findPoint(face, Vec2(1.0 / 3)); }
    UnitVec3 findNormalAtPoint(int face, const Vec2& uv) const;
    using ContactGeometry::findNearestPoint, ContactGeometry::intersectsRay;
    Vec3 findNearestPoint(const Vec3& position, bool& inside, int& face, Vec2& uv) const;
    Vec3 findNearestPointToFace(const Vec3& position, int face, Vec2& uv) const;
    bool intersectsRay(const Vec3& origin, const UnitVec3& direction, Real& distance, int& face,
                       Vec2& uv) const;

    OBBTreeNode getOBBTreeNode() const;
    PolygonalMesh createPolygonalMesh() const;

private:
    const carom::detail::MeshShape& mesh() const;
};

/// It refers to its mesh, which must outlive it.
class ContactGeometry::TriangleMesh::OBBTreeNode {
public:
    OBBTreeNode(const carom::detail::MeshShape& mesh, int node) : mesh_(&mesh), node_(node) {}

    const OrientedBoundingBox& getBounds() const;
    bool isLeafNode() const;
    OBBTreeNode getFirstChildNode() const { return child(0); }
    OBBTreeNode getSecondChildNode() const { return child(1); }
    /// Of a leaf.
    const Array_<int>& getTriangles() const;
    /// Of all the leaves below it.
    int getNumTriangles() const;

private:
    OBBTreeNode child(int which) const;

    const carom::detail::MeshShape* mesh_;
    int node_;
};

} // namespace SimTK::inline carom_abi
