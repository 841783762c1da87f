// The narrow phase of rigid contact with meshes and height fields.
#include "tests/support/PlainSolids.h"

#include <thread>

namespace carom::test {

namespace {

constexpr Real MeshResolution = 5e-6; // A few millionths of the reach.

/// A solid that need not be convex, and the convex solids whose union it is.
struct PlainUnion {
    std::string name;
    ContactGeometry geometry;
    std::vector<PlainSolid> parts;

    Real excess(const Vec3& p) const {
        Real least = Infinity;
        for (const PlainSolid& part : parts) least = std::min(least, part.excess(p));
        return least;
    }
};

PlainSolid plainBlock(const Vec3& low, const Vec3& high) {
    Array_<Vec3> corners;
    for (int k = 0; k < 8; ++k)
        corners.push_back(low + (high - low).elementwiseMultiply(Vec3(k & 1, k >> 1 & 1, k >> 2)));
    return plainHull("block", corners);
}

/// Two prisms for each cell.
PlainUnion plainField(const Matrix& heights, Real spacing) {
    PlainUnion field{"field", ContactGeometry::HeightField(heights, Vec2(spacing)), {}};
    const Real base =
        min(min(heights)) - spacing * (std::max(heights.nrow(), heights.ncol()) - 1) / 4;
    for (int i = 1; i < heights.nrow(); ++i)
        for (int j = 1; j < heights.ncol(); ++j)
            for (const int half : {0, 1}) {
                Array_<Vec3> corners;
                for (const auto& [x, y] :
                     {std::pair(i - 1, j - 1), {i, j}, {i - half, j - 1 + half}})
                    for (const Real z : {base, heights(x, y)})
                        corners.push_back(Vec3(x * spacing, y * spacing, z));
                field.parts.push_back(plainHull("prism", corners));
            }
    return field;
}

std::vector<PlainUnion> plainMeshes() {
    const PlainSolid wedge = plainWedge();
    const Vec3 half(0.5, 0.25, 0.75);
    return {{"fine brick",
             ContactGeometry::TriangleMesh(PolygonalMesh::createBrickMesh(half, 3)),
             {plainBrick(half)}},
            {"mesh wedge",
             ContactGeometry::TriangleMesh(
                 ContactGeometry::ConvexHull::getAs(wedge.geometry).createPolygonalMesh()),
             {wedge}},
            {"ell",
             ContactGeometry::TriangleMesh(makeEll()),
             {plainBlock(Vec3(-1, 0, -0.5), Vec3(1, 1, 0.5)),
              plainBlock(Vec3(-1, -1, -0.5), Vec3(0, 1, 0.5))}},
            plainField(Matrix(Mat33(0, 0.1, 0, -0.25, 0.25, 0, 0, 0.02, 0.5)), 0.5)};
}

struct PosedUnions {
    const PlainUnion &first, &second;
    Transform X_G1, X_G2;

    Manifold manifold(Real margin) const {
        return manifoldOf(first.geometry, X_G1, second.geometry, X_G2, margin);
    }

    /// The distance, or minus the depth of the parts that overlap most. The tests of convex solids
    /// show that their normal is the direction of greatest separation.
    Real gapOfParts() const {
        Real least = Infinity;
        for (const PlainSolid& a : first.parts)
            for (const PlainSolid& b : second.parts) {
                const PosedPair pair{a, b, X_G1, X_G2};
                least = std::min(least, pair.separationAlong(deepestOf(pair.manifold(10)).normal));
            }
        return least;
    }
};

/// The gap is that of their parts. A move of the length wayOut can part them.
void checkUnions(const PosedUnions& pair, Real gap, Real margin, Real wayOut) {
    const Manifold points = pair.manifold(margin);
    SCOPED_TRACE(testing::Message() << "gap " << gap << ", margin " << margin);
    ASSERT_TRUE(points.empty() == (gap > margin) || std::abs(gap - margin) < MeshResolution);
    if (points.empty()) return;
    ASSERT_LE(points.size(), 16);
    ASSERT_EQ(idsOf(points).size(), points.size());
    const Real least = deepestOf(points).gap;
    if (gap > -MeshResolution && wayOut <= 0) {
        ASSERT_NEAR(least, gap, MeshResolution);
    } else {
        // Each point has its own normal, and one that slants to the way out sees more depth.
        ASSERT_GE(least, -2 * wayOut - MeshResolution);
        ASSERT_LE(least, std::max(gap / 2, -0.01) + MeshResolution);
    }
    for (const detail::ManifoldPoint& point : points) {
        ASSERT_NEAR(point.normal.norm(), 1, 1e-12);
        ASSERT_LE(point.gap, margin);
        const Real slack = MeshResolution + std::max(-point.gap, 0.0);
        ASSERT_LE(pair.first.excess(~pair.X_G1 * onFirst(point)), slack);
        ASSERT_LE(pair.second.excess(~pair.X_G2 * onSecond(point)), slack);
    }
}

/// At a pose that is drawn, then apart, touching, and pressed in a little.
void checkApproach(PosedUnions pair, const Vec3& away) {
    const Real diameter =
        2 * (pair.first.geometry.shape().reach + pair.second.geometry.shape().reach);
    Real gap = pair.gapOfParts();
    ASSERT_NO_FATAL_FAILURE(checkUnions(pair, gap, 0.05, gap < 0 ? diameter / 2 : 0));
    // No one point need know the whole way out of a deep overlap, but following them leads out.
    PosedUnions pushed = pair;
    for (int push = 0; (push == 0 ? gap : pushed.gapOfParts()) < -MeshResolution; ++push) {
        ASSERT_LT(push, 30);
        const Manifold points = pushed.manifold(0);
        ASSERT_FALSE(points.empty());
        pushed.X_G2 += (1e-3 - deepestOf(points).gap) * deepestOf(points).normal;
    }
    for (; gap < 1e-3; gap = pair.gapOfParts()) pair.X_G2 += pair.X_G1.R() * away;
    ASSERT_NO_FATAL_FAILURE(checkUnions(pair, gap, 10, 0));
    const detail::ManifoldPoint nearest = deepestOf(pair.manifold(10));
    pair.X_G2 -= nearest.gap * nearest.normal;
    ASSERT_NO_FATAL_FAILURE(checkUnions(pair, pair.gapOfParts(), 0.05, 0));
    pair.X_G2 -= 1e-3 * nearest.normal;
    ASSERT_NO_FATAL_FAILURE(checkUnions(pair, pair.gapOfParts(), 0, 1e-3));
}

template <class DrawPose> void checkMeshPairs(int seed, DrawPose drawRelativePose) {
    Draw draw(seed);
    const std::vector<PlainUnion> meshes = plainMeshes();
    std::vector<PlainUnion> all = meshes;
    for (const PlainSolid& solid : plainConvexSolids())
        all.push_back({solid.name, solid.geometry, {solid}});
    for (const PlainUnion& mesh : meshes)
        for (const PlainUnion& other : all)
            for (int round = 0; round < 2; ++round) {
                const PlainUnion &first = round % 2 == 0 ? mesh : other,
                                 &second = round % 2 == 0 ? other : mesh;
                SCOPED_TRACE(first.name + " and " + second.name + ", " + std::to_string(round));
                const Transform X_G1 = draw.below(2) == 0 ? Transform() : draw.transform();
                const Vec3 away = (draw.below(2) - 0.5) * Vec3(UnitVec3(draw.below(3)));
                checkApproach({first, second, X_G1, X_G1 * drawRelativePose(draw)}, away);
            }
}

/// Grounds whose top is the plane z = 0 around the origin, in many triangles.
std::vector<std::pair<ContactGeometry, Transform>> flatGrounds() {
    return {{ContactGeometry::HeightField(Matrix(17, 17, 0.0), Vec2(0.25)), Vec3(-2, -2, 0)},
            {ContactGeometry::TriangleMesh(PolygonalMesh::createBrickMesh(Vec3(2, 2, 0.5), 7)),
             Vec3(0, 0, -0.5)}};
}

std::vector<Vec3> placesOf(const Manifold& points) {
    std::vector<Vec3> places;
    for (const detail::ManifoldPoint& point : points) places.push_back(point.position);
    return places;
}

std::vector<ContactGeometry> boxesOf(const Vec3& half) {
    const PolygonalMesh polygons = PolygonalMesh::createBrickMesh(half, 2);
    return {ContactGeometry::Brick(half), ContactGeometry::ConvexHull(polygons),
            ContactGeometry::TriangleMesh(polygons)};
}

} // namespace

TEST(MeshManifolds, MatchTheUnionOfConvexPartsAtRandomPoses) {
    checkMeshPairs(21, [](Draw& draw) { return draw.transform(); });
}

TEST(MeshManifolds, MatchTheUnionOfConvexPartsWhereFeaturesAreParallel) {
    checkMeshPairs(
        22, [](Draw& draw) { return Transform{drawSquareTurn(draw), drawGridPoint(draw, 4)}; });
}

TEST(MeshManifolds, MatchTheUnionOfConvexPartsWhereFeaturesAreNearlyParallel) {
    checkMeshPairs(23, [](Draw& draw) {
        const Transform square{drawSquareTurn(draw), drawGridPoint(draw, 4)};
        return disturbed(square, std::pow(0.1, 2 + draw.below(11)), draw);
    });
}

TEST(MeshManifolds, MatchTheUnionOfConvexPartsAtAndNearCoincidentCentres) {
    checkMeshPairs(24, [](Draw& draw) {
        const Rotation R = draw.below(2) == 0 ? drawSquareTurn(draw) : draw.rotation();
        const Real spread = 0.1 * draw.below(2);
        return Transform(R, spread * draw.vec3());
    });
}

TEST(MeshManifolds, AHalfSpaceMeetsEachMeshAtItsLowestPoints) {
    Draw draw(25);
    for (const PlainUnion& solid : plainMeshes())
        for (int round = 0; round < 20; ++round) {
            const Transform X_GS{round % 2 == 0 ? drawSquareTurn(draw) : draw.rotation(),
                                 draw.vec3()};
            Real gap = Infinity;
            for (const PlainSolid& part : solid.parts)
                gap = std::min(gap, X_GS.p()[2] - part.height(~X_GS.R() * Vec3(0, 0, -1)));
            const Manifold points =
                manifoldOf(solid.geometry, X_GS, ContactGeometry::HalfSpace(), FloorAtZero, 0.2);
            ASSERT_EQ(points.empty(), gap > 0.2);
            if (points.empty()) continue;
            EXPECT_NEAR(deepestOf(points).gap, gap, MeshResolution);
            EXPECT_LE(points.size(), 8);
            EXPECT_EQ(idsOf(points).size(), points.size());
            for (const detail::ManifoldPoint& point : points) {
                EXPECT_CLOSE(point.normal, Vec3(0, 0, -1));
                EXPECT_NEAR(onSecond(point)[2], 0, 1e-12);
                EXPECT_LE(solid.excess(~X_GS * onFirst(point)), 1e-12);
            }
        }
}

// So nothing snags on the edges between the triangles, and no warm start is lost there.
TEST(MeshManifolds, FlatGroundGivesThePointsOfAHalfSpaceAndKeepsTheirIds) {
    Draw draw(26);
    std::vector<PlainSolid> solids = plainConvexSolids();
    solids.push_back(plainBrick(Vec3(0.3)));
    solids.back().geometry = boxesOf(Vec3(0.3)).back();
    for (const auto& [ground, X_GF] : flatGrounds())
        for (const PlainSolid& solid : solids)
            for (const Rotation& R :
                 {Rotation(), Rotation(Pi / 2, YAxis), Rotation(0.01, XAxis), draw.rotation()})
                for (const Real gap : {0.0, 5e-3, -5e-3}) {
                    SCOPED_TRACE(testing::Message() << solid.name << " at " << gap << R);
                    std::set<std::set<std::uint32_t>> ids;
                    for (int round = 0; round < 4; ++round) {
                        Vec3 p = round % 2 == 0 ? drawGridPoint(draw, 3) : draw.vec3();
                        p[2] = gap + solid.height(~R * Vec3(0, 0, -1));
                        const Manifold points =
                            manifoldOf(ground, X_GF, solid.geometry, {R, p}, 0.02);
                        ASSERT_TRUE(isAt(
                            points, placesOf(manifoldOf(ContactGeometry::HalfSpace(), FloorAtZero,
                                                        solid.geometry, {R, p}, 0.02))));
                        for (const detail::ManifoldPoint& point : points)
                            EXPECT_CLOSE(point.normal, Vec3(0, 0, 1));
                        ids.insert(idsOf(points));
                    }
                    EXPECT_EQ(ids.size(), 1);
                }
}

TEST(MeshManifolds, NothingSnagsOnTheWayToTheEdgeOfATable) {
    std::vector<ContactGeometry> bodies = boxesOf(Vec3(0.25));
    bodies.insert(bodies.end(),
                  {ContactGeometry::Sphere(0.25), ContactGeometry::Cylinder(0.25, 0.25)});
    for (const auto& [table, X_GT] : flatGrounds())
        for (const ContactGeometry& body : bodies)
            for (const Real x : {1.74, 1.7499, 1.75, 1.7501, 1.9, 1.99})
                for (const Real gap : {0.0, 1e-3, -1e-3}) {
                    const Manifold points =
                        manifoldOf(table, X_GT, body, Vec3(x, 0.1, 0.25 + gap), 0.05);
                    ASSERT_GE(points.size(), ContactGeometry::Sphere::isInstance(body) ? 1 : 4);
                    for (const detail::ManifoldPoint& point : points) {
                        ASSERT_TRUE(isClose(point.normal, Vec3(0, 0, 1), 1e-7)) << x << ' ' << gap;
                        ASSERT_NEAR(point.gap, gap, 1e-7);
                    }
                }
}

TEST(MeshManifolds, ABoxInACornerIsHeldByFloorAndWall) {
    const ContactGeometry::TriangleMesh step(makeEll()); // The corner is x > 0 and y < 0.
    for (const ContactGeometry& box : boxesOf(Vec3(0.25)))
        for (const Vec2& gaps : {Vec2(0), Vec2(1e-3), Vec2(-1e-3, 1e-4), Vec2(-1e-4, -1e-3)}) {
            const Manifold points = manifoldOf(step, Transform(), box,
                                               Vec3(0.25 + gaps[0], -0.25 - gaps[1], 0.1), 0.01);
            for (const auto& [normal, gap] :
                 {std::pair(Vec3(1, 0, 0), gaps[0]), {Vec3(0, -1, 0), gaps[1]}})
                EXPECT_EQ(std::ranges::count_if(points,
                                                [&](const detail::ManifoldPoint& point) {
                                                    return isClose(point.normal, normal) &&
                                                           isClose(point.gap, gap);
                                                }),
                          4)
                    << gaps;
            EXPECT_EQ(points.size(), 8);
        }
}

TEST(MeshManifolds, ATipThatSlidesAlongTheFloorDeepIntoAWallIsPushedBack) {
    const PlainSolid tip = plainHull(
        "tip", {Vec3(-0.1, -1e-4, 0), Vec3(0.4, 0, -0.2), Vec3(0.4, 0, 0.2), Vec3(0.4, -0.3, 0)});
    const Manifold points = manifoldOf(ContactGeometry::TriangleMesh(makeEll()), Transform(),
                                       tip.geometry, Transform(), 0.01);
    EXPECT_CLOSE(deepestOf(points).gap, -0.1);
    EXPECT_CLOSE(deepestOf(points).normal, Vec3(1, 0, 0));
}

TEST(MeshManifolds, APlankOnARidgeIsPushedAlongItsOwnNormal) {
    Matrix heights(3, 5, 0.0);
    for (int j = 0; j < 5; ++j) heights(1, j) = 0.5;
    const ContactGeometry::HeightField roof(heights, Vec2(1, 0.25));
    for (const ContactGeometry& plank : boxesOf(Vec3(0.4, 0.3, 0.05)))
        for (const Real tilt : {0.0, 0.3, 0.44}) // The roof slopes by 0.464.
            for (const Real gap : {0.0, 1e-3, -1e-3}) {
                const Rotation R(tilt, YAxis);
                const Vec3& up = R.z();
                const Vec3 middle = Vec3(1, 0.5, 0.5) + gap / 2 * up;
                const Manifold points =
                    manifoldOf(roof, Transform(), plank, {R, middle + (0.05 + gap / 2) * up}, 2e-3);
                Real low = Infinity, high = -Infinity;
                for (const detail::ManifoldPoint& point : points) {
                    ASSERT_TRUE(isClose(point.normal, up, 1e-7)) << tilt << ' ' << gap;
                    EXPECT_NEAR(point.gap, gap, 1e-7);
                    low = std::min(low, point.position[1]);
                    high = std::max(high, point.position[1]);
                }
                EXPECT_CLOSE(Vec2(low, high), Vec2(0.2, 0.8), 1e-7);
            }
}

TEST(MeshManifolds, ABuriedBodyIsPushedToTheNearestSurface) {
    const ContactGeometry::TriangleMesh ball(PolygonalMesh::createSphereMesh(0.1, 3));
    for (const auto& [ground, X_GF] : flatGrounds())
        for (const ContactGeometry& body :
             {ContactGeometry(ball), ContactGeometry(ContactGeometry::Sphere(0.1))})
            for (const Real z : {0.05, -0.05, -0.3}) {
                const Manifold points = manifoldOf(ground, X_GF, body, Vec3(0.3, 0.4, z), 0);
                ASSERT_FALSE(points.empty());
                EXPECT_NEAR(deepestOf(points).gap, z - 0.1, 1e-12);
                EXPECT_CLOSE(deepestOf(points).normal, Vec3(0, 0, 1));
            }
}

TEST(MeshManifolds, EachFootOfAMeshHasItsOwnGap) {
    const ContactGeometry::TriangleMesh ell(makeEll());
    const Rotation R(0.3, ZAxis), upright = Rotation(Pi / 2, XAxis) * Rotation(-0.85, ZAxis);
    const Real first = (upright * Vec3(0, -1, 0))[2], second = (upright * Vec3(1, 0, 0))[2];
    for (const auto& [ground, X_GF] : flatGrounds()) {
        const Transform X_GE(R * upright, Vec3(0, 0, -std::max(first, second) - 1e-4));
        const Manifold points = manifoldOf(ground, X_GF, ell, X_GE, 0);
        EXPECT_TRUE(isAt(
            points, placesOf(manifoldOf(ContactGeometry::HalfSpace(), FloorAtZero, ell, X_GE, 0))));
        EXPECT_EQ(points.size(), 4);
    }
}

TEST(MeshManifolds, ThreadsGetTheSamePoints) {
    const std::vector<PlainUnion> meshes = plainMeshes();
    const auto collideAll = [&] {
        Draw draw(27);
        Manifold points;
        for (int round = 0; round < 100; ++round) {
            const PlainUnion& other = meshes[draw.below(4)];
            detail::findManifold(
                meshes[draw.below(4)].geometry.shape(), Transform(),
                (round % 2 == 0 ? other.geometry : other.parts[0].geometry).shape(),
                draw.transform(), 0.1, points);
        }
        return placesOf(points);
    };
    std::vector<Vec3> elsewhere;
    std::thread thread([&] { elsewhere = collideAll(); });
    const std::vector<Vec3> here = collideAll();
    thread.join();
    EXPECT_GT(here.size(), 100);
    EXPECT_TRUE(here == elsewhere);
}

} // namespace carom::test
