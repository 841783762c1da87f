#include "Simmath/collision/detail/Manifold.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/collision/detail/Pairs.h"

namespace carom::detail {

namespace {

constexpr int ShapeTypeCount = int(ShapeType::TriangleMesh) + 1;

void refusePair(const Shape& first, const Transform&, const Shape& second, const Transform&, Real,
                std::vector<ManifoldPoint>&) {
    fail("Rigid contact has no model for a {} with a {}. Make one a TriangleMesh.",
         nameOf(first.type), nameOf(second.type));
}

template <PairRoutine* Routine>
void collideReversed(const Shape& first, const Transform& X_G1, const Shape& second,
                     const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    const std::size_t start = points.size();
    Routine(second, X_G2, first, X_G1, margin, points);
    for (std::size_t i = start; i < points.size(); ++i) points[i].normal = -points[i].normal;
}

class PairTable {
    // Clang evaluates the constructor only if this template comes before it.
    template <PairRoutine* Routine> constexpr void enter(ShapeType first, ShapeType second) {
        routines_[int(second)][int(first)] = collideReversed<Routine>;
        routines_[int(first)][int(second)] = Routine;
    }

    std::array<std::array<PairRoutine*, ShapeTypeCount>, ShapeTypeCount> routines_{};

public:
    /// From the general to the special: a later entry replaces an earlier one.
    constexpr PairTable() {
        using enum ShapeType;
        for (auto& row : routines_) row.fill(refusePair);
        const std::array convex{Sphere, Ellipsoid, Brick, Cylinder, Capsule, ConvexHull};
        for (const ShapeType type : convex)
            for (const ShapeType other : convex) enter<collideConvexShapes>(type, other);
        for (const ShapeType type : convex) {
            enter<collideConvexAndSphere>(type, Sphere);
            enter<collideHalfSpaceAndConvex>(HalfSpace, type);
        }
        for (const ShapeType mesh : {HeightField, TriangleMesh}) {
            for (const ShapeType type : convex) enter<collideMeshAndConvex>(mesh, type);
            for (const ShapeType other : {HeightField, TriangleMesh})
                enter<collideMeshes>(mesh, other);
            enter<collideHalfSpaceAndMesh>(HalfSpace, mesh);
        }
        enter<collideHalfSpaceAndMesh>(HalfSpace, ConvexHull);
        enter<collideHalfSpaceAndSphere>(HalfSpace, Sphere);
        enter<collideHalfSpaceAndCapsule>(HalfSpace, Capsule);
        enter<collideHalfSpaceAndBrick>(HalfSpace, Brick);
        enter<collideSpheres>(Sphere, Sphere);
        enter<collideCapsules>(Capsule, Capsule);
        enter<collideBricks>(Brick, Brick);
        enter<collideBrickAndCapsule>(Brick, Capsule);
    }

    PairRoutine* operator()(ShapeType first, ShapeType second) const {
        return routines_[int(first)][int(second)];
    }
};

constexpr PairTable routineForPair;

} // namespace

bool hasManifolds(const Shape& shape) {
    if (shape.type == ShapeType::Cylinder) return shape.reach < Infinity;
    return shape.type != ShapeType::Torus && shape.type != ShapeType::SmoothHeightMap;
}

void findManifold(const Shape& first, const Transform& X_G1, const Shape& second,
                  const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    routineForPair(first.type, second.type)(first, X_G1, second, X_G2, margin, points);
}

} // namespace carom::detail
