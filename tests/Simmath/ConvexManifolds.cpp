// The narrow phase of rigid contact between convex shapes.
#include "tests/support/PlainSolids.h"

namespace carom::test {

namespace {

/// The narrow phase resolves a millionth of a shape's reach, which is under 1 here.
constexpr Real ConvexResolution = 2e-6;

// No separation exceeds the true gap, and no two points of the solids are nearer than that. A
// manifold is therefore right if its points are in the solids, its least gap is the separation
// along its normal, and no other direction does better.
void checkConvexPair(const PosedPair& pair, Draw& draw) {
    const Manifold points = pair.manifold(10);
    ASSERT_THAT(points.size(), testing::AllOf(testing::Ge(1), testing::Le(8)));
    ASSERT_EQ(idsOf(points).size(), points.size());
    const detail::ManifoldPoint& deepest = deepestOf(points);
    ASSERT_NEAR(deepest.gap, pair.separationAlong(deepest.normal), ConvexResolution);
    ASSERT_GE(deepest.gap, pair.searchForSeparation(draw) - ConvexResolution);
    for (const detail::ManifoldPoint& point : points) {
        ASSERT_NEAR(point.normal.norm(), 1, 1e-12);
        ASSERT_LE(pair.first.excess(~pair.X_G1 * onFirst(point)), 3 * ConvexResolution);
        ASSERT_LE(pair.second.excess(~pair.X_G2 * onSecond(point)), 3 * ConvexResolution);
    }

    const Real margin = 0.05;
    const Manifold near = pair.manifold(margin);
    ASSERT_EQ(near.empty(), deepest.gap > margin);
    for (const detail::ManifoldPoint& point : near) ASSERT_LE(point.gap, margin);
    if (near.empty()) return;
    ASSERT_NEAR(deepestOf(near).gap, deepest.gap, ConvexResolution);
}

/// Checks each pair at poses that the function draws, and again once they are moved until they
/// touch.
template <class DrawPose> void checkConvexPairs(int seed, DrawPose drawRelativePose) {
    Draw draw(seed);
    const std::vector<PlainSolid> solids = plainConvexSolids();
    for (const PlainSolid& first : solids)
        for (const PlainSolid& second : solids)
            for (int round = 0; round < 4; ++round) {
                const Transform X_G1 = round % 2 == 0 ? Transform() : draw.transform();
                PosedPair pair{first, second, X_G1, X_G1 * drawRelativePose(draw)};
                SCOPED_TRACE(first.name + " and " + second.name + ", " + std::to_string(round));
                ASSERT_NO_FATAL_FAILURE(checkConvexPair(pair, draw));
                const detail::ManifoldPoint deepest = deepestOf(pair.manifold(10));
                pair.X_G2 -= deepest.gap * deepest.normal;
                ASSERT_NO_FATAL_FAILURE(checkConvexPair(pair, draw));
                ASSERT_NEAR(deepestOf(pair.manifold(10)).gap, 0, 2 * ConvexResolution);
            }
}

} // namespace

TEST(ConvexManifolds, MatchTheDefinitionAtRandomPoses) {
    checkConvexPairs(1, [](Draw& draw) { return draw.transform(); });
}

TEST(ConvexManifolds, MatchTheDefinitionWhereFeaturesAreParallel) {
    checkConvexPairs(
        2, [](Draw& draw) { return Transform{drawSquareTurn(draw), drawGridPoint(draw, 4)}; });
}

TEST(ConvexManifolds, MatchTheDefinitionWhereFeaturesAreNearlyParallel) {
    checkConvexPairs(3, [](Draw& draw) {
        const Transform square{drawSquareTurn(draw), drawGridPoint(draw, 4)};
        return disturbed(square, std::pow(0.1, 2 + draw.below(11)), draw);
    });
}

TEST(ConvexManifolds, MatchTheDefinitionAtAndNearCoincidentCentres) {
    checkConvexPairs(4, [](Draw& draw) {
        const Rotation R = draw.below(2) == 0 ? drawSquareTurn(draw) : draw.rotation();
        const Real spread = 0.1 * draw.below(2);
        return Transform(R, spread * draw.vec3());
    });
}

TEST(ConvexManifolds, AHalfSpaceMeetsEachShapeAtItsLowestPoints) {
    Draw draw(5);
    const ContactGeometry::HalfSpace floor;
    for (const PlainSolid& solid : plainConvexSolids())
        for (int round = 0; round < 30; ++round) {
            SCOPED_TRACE(solid.name + ", " + std::to_string(round));
            const Transform X_GH = draw.transform();
            Transform X_HS{round % 2 == 0 ? drawSquareTurn(draw) : draw.rotation(), draw.vec3()};
            const Real height = solid.height(~X_HS.R() * Vec3(1, 0, 0));
            if (round % 3 == 0) X_HS.updP()[0] = -height;
            const Real gap = -X_HS.p()[0] - height, margin = 0.2;
            const Transform X_GS = X_GH * X_HS;
            const Manifold points = manifoldOf(floor, X_GH, solid.geometry, X_GS, margin),
                           mirror = manifoldOf(solid.geometry, X_GS, floor, X_GH, margin);
            ASSERT_EQ(points.empty(), gap > margin);
            ASSERT_EQ(mirror.size(), points.size());
            if (points.empty()) continue;
            EXPECT_NEAR(deepestOf(points).gap, gap, 1e-12);
            EXPECT_EQ(idsOf(points).size(), points.size());
            for (std::size_t i = 0; i < points.size(); ++i) {
                EXPECT_CLOSE(points[i].normal, Vec3(-X_GH.x()));
                EXPECT_CLOSE(mirror[i].normal, Vec3(X_GH.x()));
                EXPECT_NEAR((~X_GH * onFirst(points[i]))[0], 0, 1e-12);
                EXPECT_LE(solid.excess(~X_GS * onSecond(points[i])), 1e-12);
            }
        }
}

TEST(ConvexManifolds, StackedCubesKeepTheFourCornersOfTheirOverlapAndTheirIds) {
    Draw draw(6);
    const Real h = 0.05;
    const ContactGeometry::Brick brick{Vec3(h)};
    const PolygonalMesh polygons = PolygonalMesh::createBrickMesh(Vec3(h), 0);
    const std::vector<ContactGeometry> cubes{brick, ContactGeometry::ConvexHull(polygons),
                                             ContactGeometry::TriangleMesh(polygons)};
    for (int kinds = 0; kinds < 9; ++kinds)
        for (const Vec2& shift : {Vec2(0, 0), Vec2(h, 0), Vec2(-1.1 * h, 0), Vec2(0.3 * h, -h)})
            for (const Real gap : {0.0, 1e-3, -1e-3}) {
                SCOPED_TRACE(testing::Message() << kinds << ' ' << shift << ' ' << gap);
                const ContactGeometry &lower = cubes[kinds / 3], &cube = cubes[kinds % 3];
                std::vector<Vec3> corners;
                for (const Real x : {std::max(shift[0], 0.0) - h, std::min(shift[0], 0.0) + h})
                    for (const Real y : {std::max(shift[1], 0.0) - h, std::min(shift[1], 0.0) + h})
                        corners.emplace_back(x, y, h + gap / 2);
                const Transform upper(shift.append1(2 * h + gap));
                const auto ids = idsOf(manifoldOf(lower, Transform(), cube, upper, 0.02));
                ASSERT_EQ(ids.size(), 4);
                for (int round = 0; round < 5; ++round) {
                    const Transform X_G1 = disturbed(Transform(), 1e-9, draw);
                    const Manifold points =
                        manifoldOf(lower, X_G1, cube, disturbed(upper, 1e-9, draw), 0.02);
                    ASSERT_TRUE(isAt(points, corners));
                    ASSERT_EQ(idsOf(points), ids);
                }
            }
}

TEST(ConvexManifolds, CubesTurnedByAnEighthMeetInAnOctagon) {
    const ContactGeometry::Brick cube(Vec3(1));
    const Real cut = std::sqrt(2) - 1;
    std::vector<Vec3> corners;
    for (const Real a : {-1, 1})
        for (const Real b : {-cut, cut})
            corners.insert(corners.end(), {Vec3(a, b, 1), Vec3(b, a, 1)});
    const Transform upper(Rotation(Pi / 4, ZAxis), Vec3(0, 0, 2));
    EXPECT_TRUE(isAt(manifoldOf(cube, Transform(), cube, upper, 0.01), corners));
}

TEST(ConvexManifolds, AnEdgeOrARoundSideOnAFaceGivesTheEndsOfWhatLiesOnIt) {
    const ContactGeometry::Brick table(Vec3(1));
    const Transform below(Vec3(0, 0, -1));
    const Rotation alongX(Pi / 2, YAxis);
    const std::vector<std::pair<ContactGeometry, Transform>> lying{
        {ContactGeometry::Brick(Vec3(0.5, 0.1, 0.1)),
         {Rotation(Pi / 4, XAxis), Vec3(0.8, 0, 0.1 * std::sqrt(2))}},
        {ContactGeometry::Capsule(0.1, 0.5), {alongX, Vec3(0.8, 0, 0.1)}},
        {ContactGeometry::Cylinder(0.1, 0.5), {alongX, Vec3(0.8, 0, 0.1)}}};
    for (const auto& [shape, X_GS] : lying) {
        EXPECT_TRUE(
            isAt(manifoldOf(table, below, shape, X_GS, 0.01), {Vec3(0.3, 0, 0), Vec3(1, 0, 0)}));
        EXPECT_TRUE(isAt(manifoldOf(ContactGeometry::HalfSpace(), FloorAtZero, shape, X_GS, 0.01),
                         {Vec3(0.3, 0, 0), Vec3(1.3, 0, 0)}));
    }
}

TEST(ConvexManifolds, ParallelRoundSidesAndEdgesKeepTwoPointsAndTheirIds) {
    Draw draw(7);
    const Vec3 across = Vec3(3, 4, 0) / 5;
    const ContactGeometry::Capsule capsule(0.1, 0.5);
    const ContactGeometry::Cylinder cylinder(0.1, 0.5);
    const ContactGeometry::Brick brick(Vec3(0.06, 0.08, 0.5)); // Its edge is at 0.1 * across.
    for (const ContactGeometry& first : std::vector<ContactGeometry>{capsule, cylinder, brick})
        for (const ContactGeometry& second : std::vector<ContactGeometry>{capsule, cylinder}) {
            const Transform beside(0.2 * across + Vec3(0, 0, 0.3));
            const auto ids = idsOf(manifoldOf(first, Transform(), second, beside, 0.01));
            for (int round = 0; round < 20; ++round) {
                const Manifold points =
                    manifoldOf(first, Transform(), second, disturbed(beside, 1e-9, draw), 0.01);
                ASSERT_TRUE(isAt(points,
                                 {0.1 * across + Vec3(0, 0, -0.2), 0.1 * across + Vec3(0, 0, 0.5)},
                                 ConvexResolution));
                ASSERT_EQ(idsOf(points), ids);
            }
        }
}

TEST(ConvexManifolds, AHullWithAHundredCornersToASideStandsOnEightAndTipsOnTheLowest) {
    Array_<Vec3> corners;
    for (int k = 0; k < 100; ++k)
        for (const Real z : {0, 1})
            corners.push_back(Vec3(std::cos(k * Pi / 50), std::sin(k * Pi / 50), z));
    const ContactGeometry::ConvexHull drum(corners);
    const ContactGeometry::Brick table(Vec3(2));
    const Transform below(Vec3(0, 0, -2));
    const Manifold standing = manifoldOf(table, below, drum, Transform(), 0.01);
    EXPECT_EQ(standing.size(), 8);
    for (int k = 0; k < 100; ++k) {
        const Vec3& rim = corners[2 * k];
        EXPECT_TRUE(std::ranges::any_of(standing, [&](const detail::ManifoldPoint& point) {
            return dot(point.position, rim) > std::cos(Pi / 6);
        }));
        const Rotation tipped(0.1, Vec3(0, 0, 1) % rim);
        const Manifold points = manifoldOf(table, below, drum, {tipped, -(tipped * rim)}, 0.01);
        EXPECT_CLOSE(onSecond(deepestOf(points)), Vec3(0));
    }
}

TEST(ConvexManifolds, ACylindersCapIsAWholeDisc) {
    const ContactGeometry::Cylinder drum(1, 0.5);
    const Transform below(Vec3(0, 0, -0.5));
    const Manifold standing =
        manifoldOf(ContactGeometry::HalfSpace(), FloorAtZero, drum, Vec3(0, 0, 0.5), 0.01);
    EXPECT_EQ(standing.size(), 8);
    for (const detail::ManifoldPoint& point : standing) EXPECT_CLOSE(point.position.norm(), 1.0);

    // Between two of those eight points, and over the rim.
    const Rotation turn(Pi / 8, ZAxis);
    const Real rim = std::sqrt(1 - square(0.02));
    EXPECT_TRUE(isAt(manifoldOf(drum, below, ContactGeometry::Brick(Vec3(0.02)),
                                Transform(turn, turn * Vec3(0.99, 0, 0.02)), 0.01),
                     {turn * Vec3(0.97, -0.02, 0), turn * Vec3(0.97, 0.02, 0),
                      turn * Vec3(rim, -0.02, 0), turn * Vec3(rim, 0.02, 0)}));
}

} // namespace carom::test
