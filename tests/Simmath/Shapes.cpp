// Shapes and the broad phase, against slow and plain references.
#include "Simmath/collision/detail/BroadPhase.h"
#include "tests/support/PlainSolids.h"

namespace carom::test {

namespace {

using Geometry = ContactGeometry;

/// A solid, and a plain test of whether a point is in it.
struct Solid {
    Geometry shape;
    std::function<bool(const Vec3&)> holds;
};

std::vector<Solid> solids() {
    const Vec3 half(0.4, 1.1, 0.7);
    const auto inBrick = [=](const Vec3& p) { return max(p.abs() - half) < 0; };
    return {{Geometry::HalfSpace(), [](const Vec3& p) { return p[0] > 0; }},
            {Geometry::Sphere(0.8), [](const Vec3& p) { return p.norm() < 0.8; }},
            {Geometry::Ellipsoid(half),
             [=](const Vec3& p) { return p.elementwiseDivide(half).norm() < 1; }},
            {Geometry::Ellipsoid(Vec3(0.5, 0.5, 1.3)),
             [](const Vec3& p) { return p.elementwiseDivide(Vec3(0.5, 0.5, 1.3)).norm() < 1; }},
            {Geometry::Brick(half), inBrick},
            {Geometry::Cylinder(0.6), [](const Vec3& p) { return std::hypot(p[0], p[1]) < 0.6; }},
            {Geometry::Torus(1, 0.4),
             [](const Vec3& p) { return std::hypot(std::hypot(p[0], p[1]) - 1, p[2]) < 0.4; }},
            {Geometry::TriangleMesh(PolygonalMesh::createBrickMesh(half, 2)), inBrick},
            {Geometry::Cylinder(0.9, 0.6),
             [](const Vec3& p) { return std::hypot(p[0], p[1]) < 0.9 && std::abs(p[2]) < 0.6; }},
            {Geometry::Capsule(0.7, 0.4),
             [](const Vec3& p) {
                 return std::hypot(p[0], p[1], std::max(std::abs(p[2]) - 0.4, 0.0)) < 0.7;
             }},
            {Geometry::ConvexHull(PolygonalMesh::createBrickMesh(half, 2)), inBrick},
            {Geometry::TriangleMesh(makeEll()), [](const Vec3& p) {
                 return max(p.abs() - Vec3(1, 1, 0.5)) < 0 && (p[0] < 0 || p[1] > 0);
             }}};
}

int countDrawnFaces(const Geometry& shape) {
    const DecorativeGeometry drawn = shape.createDecorativeGeometry();
    return static_cast<const DecorativeMesh&>(drawn).getMesh().getNumFaces();
}

} // namespace

TEST(Shapes, TheNearestPointIsOnTheSurfaceAndNoneIsNearer) {
    Draw draw(11);
    for (const auto& [shape, holds] : solids())
        for (int round = 0; round < 60; ++round) {
            Vec3 p = 1.5 * draw.vec3();
            if (Geometry::Ellipsoid::isInstance(shape)) // Its axes and planes are special.
                for (int i = 0; i < 3; ++i) p[i] *= round >> i & 1;
            SCOPED_TRACE(testing::Message() << int(shape.getTypeId()) << " at " << p);
            bool inside = false;
            UnitVec3 normal;
            const Vec3 nearest = shape.findNearestPoint(p, inside, normal), offset = nearest - p;
            ASSERT_EQ(inside, holds(p));
            bool meetsBothSides = false;
            for (int k = 0; k < 150; ++k) {
                const Vec3 direction = draw.vec3().normalize();
                ASSERT_EQ(holds(p + (1 - 1e-9) * offset.norm() * direction), inside);
                meetsBothSides = meetsBothSides || holds(nearest + 1e-9 * direction) != inside;
            }
            ASSERT_TRUE(meetsBothSides);
            ASSERT_FALSE(holds(nearest + 1e-9 * normal + (inside ? 1e-9 : -1e-9) * offset));
        }
}

TEST(Shapes, ARayStopsWhereSmallStepsFirstCross) {
    Draw draw(12);
    for (const auto& [shape, holds] : solids())
        for (int round = 0; round < 25; ++round) {
            const Vec3 origin = 1.5 * draw.vec3();
            const UnitVec3 direction(draw.vec3() - origin);
            Real stepped = 0, distance = Infinity;
            while (stepped < 6 && holds(origin + stepped * direction) == holds(origin))
                stepped += 2e-3;
            UnitVec3 normal;
            shape.intersectsRay(origin, direction, distance, normal);
            EXPECT_NEAR(std::min(distance, 6.0), stepped, 3e-3) << int(shape.getTypeId());
            if (distance < 6) {
                EXPECT_EQ(dot(normal, direction) > 0, holds(origin));
            }
        }
}

TEST(Shapes, BoundsAndMassAgreeWithALatticeOfPoints) {
    Draw draw(13);
    for (const auto& [shape, holds] : solids()) {
        Vec3 center;
        Real radius = 0;
        shape.getBoundingSphere(center, radius);
        if (radius == Infinity) {
            EXPECT_ERROR(shape.calcMassProperties(1), "endless");
            continue;
        }
        const UnitVec3 direction(draw.vec3());
        const Real h = 0.1, weight = 2 * cube(h),
                   height = dot(direction, shape.calcSupportPoint(direction));
        Real mass = 0, highest = -Infinity;
        Vec3 moment(0);
        Inertia inertia(0);
        for (int i = 0; i < 30 * 30 * 30; ++i) {
            const int row = i / 30, layer = row / 30;
            const Vec3 p = h * (Vec3(i % 30, row % 30, layer) - 14.5);
            if (!holds(p)) continue;
            ASSERT_LE((p - center).norm(), radius);
            highest = std::max(highest, dot(direction, p));
            mass += weight;
            moment += weight * p;
            inertia += Inertia(p, weight);
        }
        EXPECT_TRUE(highest <= height && highest > height - h);
        const MassProperties exact = shape.calcMassProperties(2);
        EXPECT_CLOSE(exact.getMass(), mass, 0.04);
        EXPECT_CLOSE(exact.getMassCenter(), moment / mass, 1e-9);
        EXPECT_CLOSE(exact.getUnitInertia().toMat33(), inertia.toMat33() / mass, 0.02);
    }
}

TEST(Shapes, ImplicitFunctionsHaveTheirDerivatives) {
    Draw draw(14);
    for (const Solid& solid : solids()) {
        const Geometry& shape = solid.shape;
        const Vec3 p = draw.vec3(), d = 1e-6 * draw.vec3();
        if (!shape.isSmooth()) continue;
        EXPECT_EQ(shape.calcSurfaceValue(p) > 0, solid.holds(p));
        EXPECT_NEAR(shape.calcSurfaceValue(p + d) - shape.calcSurfaceValue(p - d),
                    2 * dot(shape.calcSurfaceGradient(p), d), 1e-13);
        EXPECT_CLOSE(shape.calcSurfaceGradient(p + d) - shape.calcSurfaceGradient(p - d),
                     2 * shape.calcSurfaceHessian(p) * d, 1e-13);
    }
    EXPECT_CLOSE(Geometry::Torus(2, 0.5).calcGaussianCurvature(Vec3(0, 1.5, 0)), -1 / (1.5 * 0.5));
    EXPECT_CLOSE(
        Geometry::Ellipsoid(Vec3(1, 2, 3)).calcSurfaceCurvatureInDirection(Vec3(0, 0, 3), YAxis),
        3.0 / 4);
}

// The sums are Simbody 3.8's.
TEST(TriangleMesh, OfASimpleSolidHasSimbodysFaces) {
    for (const auto& [polygons, count, expected] :
         {std::tuple(PolygonalMesh::createSphereMesh(1, 2), 128, 15.00744900089),
          {PolygonalMesh::createBrickMesh(Vec3(1, 2, 1.5), 2), 44, 100.3771165044},
          {PolygonalMesh::createCylinderMesh(UnitVec3(1, 2, 3), 1, 1.5, 2), 360, 33.92854329892}}) {
        const Geometry::TriangleMesh mesh(polygons);
        Real sum = 0;
        for (int f = 0; f < mesh.getNumFaces(); ++f)
            sum += mesh.getFaceArea(f) * std::exp(dot(mesh.findCentroid(f), Vec3(0.9, 0.5, -0.7)));
        EXPECT_EQ(mesh.getNumFaces(), count);
        EXPECT_CLOSE(sum, expected, 1e-11);
        EXPECT_EQ(mesh.getNumVertices() - mesh.getNumEdges() + count, 2); // Euler's formula.

        Array_<int> ends;
        for (int v = 0; v < mesh.getNumVertices(); ++v) mesh.findVertexEdges(v, ends);
        for (int e = 0; e < mesh.getNumEdges(); ++e) EXPECT_EQ(std::ranges::count(ends, e), 2);
        int inLeaves = 0;
        for (std::vector pending{mesh.getOBBTreeNode()}; !pending.empty();) {
            const auto node = pending.back();
            pending.pop_back();
            if (!node.isLeafNode())
                pending.insert(pending.end(),
                               {node.getFirstChildNode(), node.getSecondChildNode()});
            else
                for (const int f : node.getTriangles())
                    inLeaves += int(node.getBounds().containsPoint(mesh.findPoint(f, Vec2(1, 0))));
        }
        EXPECT_EQ(inLeaves, count);
    }
}

TEST(TriangleMesh, MustEncloseASolid) {
    const Array_<Vec3> corners{Vec3(0), Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)};
    const auto make = [&](const Array_<int>& faces) {
        return Geometry::TriangleMesh(corners, faces);
    };
    EXPECT_CLOSE(make({0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2}).calcMassProperties(6).getMass(),
                 1.0); // It is inside out.
    EXPECT_ERROR(make({0, 1, 2, 0, 3, 1, 0, 2, 3}), "open", "close", "ConvexHull", "HeightField");
    EXPECT_ERROR(make({0, 1, 2, 0, 2, 1}).calcMassProperties(1), "flat", "thickness");
    EXPECT_ERROR(make({0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 2, 3}), "opposite ways");
    EXPECT_ERROR(make({0, 1, 1}), "no area");
    EXPECT_ERROR(make({0, 1, 4}), "vertex", "4");
    EXPECT_ERROR(Geometry::Sphere(0).getRadius(), "radius", "Sphere", "0");
    EXPECT_ERROR(Geometry::Brick(Vec3(1, NaN, 1)).isConvex(), "half-length", "NaN");
    EXPECT_ERROR(Geometry::Sphere::getAs(Geometry::HalfSpace()), "HalfSpace", "Sphere");
}

TEST(ConvexHull, HasTheSidesThatTryingEachThreePointsFinds) {
    Draw draw(17);
    for (int round = 0; round < 6; ++round) {
        Array_<Vec3> points;
        for (int i = 0; i < 14; ++i)
            points.push_back(round % 2 == 0 ? draw.vec3() : 4 * drawGridPoint(draw, 1));
        std::ranges::sort(points, {}, [](const Vec3& p) { return dot(p, Vec3(1, 3, 9)); });
        points.erase(std::unique(points.begin(), points.end()), points.end());
        const PlainSolid plain = plainHull("cloud", points);
        for (int k = 0; k < 50; ++k) {
            const UnitVec3 direction(draw.vec3());
            EXPECT_CLOSE(dot(plain.geometry.calcSupportPoint(direction), direction),
                         plain.height(direction));
            const Vec3 p = draw.vec3();
            const auto [point, normal, distance] = plain.geometry.shape().nearest(p);
            EXPECT_CLOSE(distance, dot(p, normal) - plain.height(normal));
            EXPECT_CLOSE(point + distance * normal, p);
            EXPECT_NEAR(plain.excess(point), 0, 1e-12);
        }
    }
}

TEST(ConvexHull, OfAnEllIsAPrismWithoutTheInnerCorner) {
    const Geometry::ConvexHull hull(makeEll());
    EXPECT_TRUE(hull.isConvex());
    EXPECT_EQ(hull.getNumVertices(), 10);
    EXPECT_EQ(hull.getVertexPosition(0), Vec3(1, 0, -0.5));
    EXPECT_EQ(countDrawnFaces(hull), 7);
    // A square of area 4, less a triangle of area 1/2 whose centroid is at (2/3, -2/3).
    EXPECT_CLOSE(hull.calcMassProperties(2).getMass(), 7.0);
    EXPECT_CLOSE(hull.calcMassProperties(2).getMassCenter(), Vec3(-2, 2, 0) / 21);
}

TEST(ConvexHull, JoinsTheSidesOfABrickThatWasSavedInSinglePrecision) {
    Draw draw(18);
    for (int round = 0; round < 10; ++round) {
        const PolygonalMesh brick =
            PolygonalMesh::createBrickMesh(Vec3(0.3, 0.2, 0.4), 0).transformMesh(draw.rotation());
        Array_<Vec3> points;
        for (int v = 0; v < 3 * brick.getNumVertices(); ++v) {
            const Vec3& p = brick.getVertexPosition(v / 3);
            points.push_back(Vec3(float(p[0]), float(p[1]), float(p[2])));
        }
        const PolygonalMesh sides = Geometry::ConvexHull(points).createPolygonalMesh();
        EXPECT_EQ(sides.getNumVertices(), 8);
        EXPECT_EQ(sides.getNumFaces(), 6);
    }
}

TEST(ConvexHull, OfPointsScatteredOverACubeHasTheirSupport) {
    Draw draw(20);
    for (int round = 0; round < 20; ++round) {
        Array_<Vec3> points;
        for (int i = 0; i < 300; ++i) {
            Vec3 p = 3 * draw.vec3();
            for (int k = 0; k < 3; ++k) p[k] = std::clamp(p[k], -1.0, 1.0) + 1e-6 * draw.real();
            points.push_back(p);
        }
        const Geometry::ConvexHull hull(points);
        for (int k = 0; k < 40; ++k) {
            const UnitVec3 direction(draw.vec3());
            const auto heightOf = [&](const Vec3& p) { return dot(p, direction); };
            ASSERT_NEAR(heightOf(hull.calcSupportPoint(direction)),
                        heightOf(std::ranges::max(points, {}, heightOf)), 1e-5);
        }
    }
}

TEST(ConvexHull, MustSpanAVolume) {
    const auto make = [](const Array_<Vec3>& points) { return Geometry::ConvexHull(points); };
    const Vec3 x(1, 0, 0), y(0, 1, 0), z(0, 0, 1);
    EXPECT_ERROR(make({x, y, z}), "ConvexHull", "3 points", "at least four");
    EXPECT_ERROR(Geometry::ConvexHull(PolygonalMesh()).isConvex(), "0 points");
    EXPECT_ERROR(make({x, y, z, x + y - z}), "one plane", "thickness", "add a point");
    EXPECT_ERROR(make({x, 2 * x, 3 * x, 4 * x}), "one plane");
    EXPECT_ERROR(make({x, x, x, x}), "one plane");
    EXPECT_ERROR(make({x, y, Vec3(NaN), z}), "Point 2", "not finite");
    EXPECT_ERROR(make({x, y, z, -z}).getVertexPosition(4), "ConvexHull", "4");
    EXPECT_CLOSE(make({Vec3(0), x, y, 1e-4 * z}).calcMassProperties(6e4).getMass(), 1.0);
}

TEST(HeightField, IsABlockUnderItsTriangles) {
    const Geometry::HeightField field(Matrix(Mat23(0, 1, 2, 3, 7, 5)), Vec2(4, 0.5));
    EXPECT_FALSE(field.isConvex());
    EXPECT_EQ(countDrawnFaces(field), 4);
    EXPECT_CLOSE(field.calcHeight(Vec2(2, 0.25)), (0.0 + 7) / 2);
    EXPECT_CLOSE(field.calcHeight(Vec2(4, 1)), 5.0);
    // Each triangle has the area 1, and the base is at -1.
    EXPECT_CLOSE(field.calcMassProperties(1).getMass(), 4 + (10.0 + 8 + 13 + 8) / 3);

    Draw draw(19);
    for (int round = 0; round < 30; ++round) {
        const Vec2 place(2 + 2 * draw.real(), 0.5 + 0.5 * draw.real());
        const Vec3 top = place.append1(field.calcHeight(place));
        EXPECT_CLOSE(field.shape().castRay(place.append1(10), Vec3(0, 0, -1)), 10 - top[2]);
        EXPECT_LT(field.shape().nearest(top - Vec3(0, 0, 0.1)).distance, 0);
        EXPECT_GT(field.shape().nearest(top + Vec3(0, 0, 0.1)).distance, 0);
        EXPECT_LE((top - field.shape().center).norm(), field.shape().reach);
    }
    EXPECT_ERROR(field.calcHeight(Vec2(1, 1.5)), "(1, 1.5)", "outside", "(4, 1)");
}

TEST(Shapes, ThatAreDegenerateAreRefusedByName) {
    Matrix heights(2, 3, 0.0);
    EXPECT_ERROR(Geometry::HeightField(Matrix(1, 3, 0.0), Vec2(1)).isConvex(), "HeightField",
                 "1 by 3");
    EXPECT_ERROR(Geometry::HeightField(heights, Vec2(1, -2)).isConvex(), "spacing along y", "-2");
    heights(1, 2) = NaN;
    EXPECT_ERROR(Geometry::HeightField(heights, Vec2(1)).isConvex(), "(1, 2)", "NaN");
    EXPECT_ERROR(Geometry::Capsule(1, 0).isConvex(), "half-length", "Capsule", "above zero");
    EXPECT_ERROR(Geometry::Cylinder(-1, 1).isConvex(), "radius", "Cylinder", "-1");
    EXPECT_ERROR(Geometry::Ellipsoid(Vec3(1, 1, 0)).isConvex(), "radius", "Ellipsoid");
    EXPECT_ERROR(
        manifoldOf(Geometry::Torus(2, 1), Transform(), Geometry::Sphere(1), Transform(), 0),
        "Torus", "TriangleMesh");
}

// Projecting onto each of two convex sets in turn finds a common point if there is one.
TEST(OrientedBoundingBox, IntersectsAnotherIfTheyHaveAPointInCommon) {
    Draw draw(15);
    for (int round = 0; round < 100; ++round) {
        const OrientedBoundingBox a(draw.transform(), draw.vec3() + 1.2);
        const OrientedBoundingBox b(
            Transform(round % 4 == 0 ? a.getTransform().R() : draw.rotation(), draw.vec3()),
            draw.vec3() + 1.2);
        Vec3 p(0);
        for (Vec3 before(1); (p - before).norm() > 1e-9;)
            before = std::exchange(p, a.findNearestPoint(b.findNearestPoint(p)));
        EXPECT_EQ(a.intersectsBox(b), (b.findNearestPoint(p) - p).norm() < 1e-4) << round;
    }
}

TEST(BroadPhase, FindsThePairsThatTestingAllWould) {
    Draw draw(16);
    detail::BroadPhase broadPhase;
    for (const int count : {0, 1, 48, 49, 400, 60}) {
        std::vector<detail::BoundingSphere> spheres;
        for (int i = 0; i < count; ++i) {
            // Some touch exactly, some are endless, and the others span a factor of a thousand.
            if (i % 5 == 0) spheres.push_back({Vec3(draw.below(6), draw.below(3), -1e3), 0.5});
            else
                spheres.push_back(
                    {5 * draw.vec3(), i % 37 == 1 ? Infinity : 0.1 * std::pow(30, draw.real())});
        }
        std::vector<std::pair<int, int>> expected;
        for (int i = 0; i < count; ++i)
            for (int j = i + 1; j < count; ++j)
                if ((spheres[i].center - spheres[j].center).norm() <=
                    spheres[i].radius + spheres[j].radius)
                    expected.emplace_back(i, j);
        EXPECT_EQ(broadPhase.findPairs(spheres), expected);
    }
}

} // namespace carom::test
