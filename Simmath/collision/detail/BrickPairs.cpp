// Short cuts for a brick with a brick or a capsule. What they cannot settle goes the general way.
#include "Simmath/collision/detail/Patch.h"

namespace carom::detail {

namespace {

struct BrickAxis {
    Vec3 direction;  ///< From the first brick to the second.
    Real separation; ///< The greatest along any axis. No gap is smaller.
};

/// Tries the normals of the faces, and the common normals of the edges. Of axes that are within the
/// tolerance it takes the earlier. It stops at the first that separates by more than the margin.
BrickAxis findBestBrickAxis(const Vec3& halfA, const Transform& X_GA, const Vec3& halfB,
                            const Transform& X_GB, Real margin, Real tolerance) {
    const Vec3 offset = X_GB.p() - X_GA.p(), p = alongAxesOf(X_GA.R(), offset);
    std::array<Vec3, 3> R, size; // The rows of R_AB, and their absolute values.
    Real greatest = -Infinity, toBeat = -Infinity;
    int chosen = 0;
    const auto separates = [&](Real separation, int axis) {
        if (separation > toBeat) {
            toBeat = separation + tolerance;
            chosen = axis;
        }
        greatest = std::max(greatest, separation);
        return separation > margin;
    };
    const auto apart = [] { return BrickAxis{Vec3(0), Infinity}; };

    CAROM_FOR_UNROLLED(i, 3) {
        R[i] = alongAxesOf(X_GB.R(), X_GA.R().col(i));
        size[i] = R[i].abs();
        if (separates(std::abs(p[i]) - halfA[i] - dot(size[i], halfB), i)) return apart();
    }
    const Vec3 q = alongAxesOf(X_GB.R(), offset),
               spanOfA = halfA[0] * size[0] + halfA[1] * size[1] + halfA[2] * size[2];
    CAROM_FOR_UNROLLED(j, 3) {
        if (separates(std::abs(q[j]) - halfB[j] - spanOfA[j], 3 + j)) return apart();
    }
    CAROM_FOR_UNROLLED(pair, 9) {
        const int i = pair / 3, i1 = (i + 1) % 3, i2 = (i + 2) % 3;
        const int j = pair % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
        const Real sineSquared = square(R[i1][j]) + square(R[i2][j]),
                   scaled = std::abs(p[i2] * R[i1][j] - p[i1] * R[i2][j]) -
                            halfA[i1] * size[i2][j] - halfA[i2] * size[i1][j] -
                            halfB[j1] * size[i][j2] - halfB[j2] * size[i][j1];
        // Signed squares spare most axes the root. Parallel edges have no common normal.
        if (scaled * std::abs(scaled) > greatest * std::abs(greatest) * sineSquared &&
            sineSquared > 1e-14 && separates(scaled / std::sqrt(sineSquared), 6 + pair))
            return apart();
    }

    const Vec3 axis = chosen < 3 ? X_GA.R().col(chosen).asVec3()
                      : chosen < 6
                          ? X_GB.R().col(chosen - 3).asVec3()
                          : (X_GA.R().col(chosen / 3 - 2) % X_GB.R().col(chosen % 3)).normalize();
    return {std::copysign(1, dot(axis, offset)) * axis, greatest};
}

Vec3 excessOverBox(const Vec3& point, const Vec3& half) {
    Vec3 excess;
    CAROM_FOR_UNROLLED(i, 3) excess[i] = point[i] - std::clamp(point[i], -half[i], half[i]);
    return excess;
}

/// The point of center + t arm, for |t| <= 1, that is nearest to a box about the origin. The slope
/// of the squared distance rises with t, and is linear between the planes of the box's faces.
Vec3 findSegmentPointNearBox(const Vec3& center, const Vec3& arm, const Vec3& half) {
    const auto slopeAt = [&](Real t) { return dot(excessOverBox(center + t * arm, half), arm); };
    Real low = -1, high = 1, lowSlope = slopeAt(low), highSlope = slopeAt(high);
    if (lowSlope >= 0) return center - arm;
    if (highSlope <= 0) return center + arm;
    for (int i = 0; i < 3; ++i)
        for (const Real plane : {-half[i], half[i]}) {
            const Real t = arm[i] == 0 ? low : (plane - center[i]) / arm[i];
            if (t <= low || t >= high) continue;
            const Real slope = slopeAt(t);
            (slope < 0 ? low : high) = t;
            (slope < 0 ? lowSlope : highSlope) = slope;
        }
    return center + (low + (high - low) * lowSlope / (lowSlope - highSlope)) * arm;
}

} // namespace

void collideBricks(const Shape& first, const Transform& X_G1, const Shape& second,
                   const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    const Real tolerance = ManifoldResolution * std::min(first.reach, second.reach);
    const auto [normal, separation] =
        findBestBrickAxis(first.size, X_G1, second.size, X_G2, margin, tolerance);
    if (separation > margin) return;

    Facet firstFacet, secondFacet;
    findBrickFacet(first.size, X_G1, alongAxesOf(X_G1.R(), normal), firstFacet);
    findBrickFacet(second.size, X_G2, -alongAxesOf(X_G2.R(), normal), secondFacet);
    Patch patch(normal, tolerance);
    patch.addOverlapOf(firstFacet, secondFacet);
    // Bricks that are apart may be nearest along none of the axes, as from a corner to an edge.
    if (patch.leastGap() <= separation + tolerance) patch.appendTo(points, 0, 0, margin);
    else collideConvexShapes(first, X_G1, second, X_G2, margin, points);
}

void collideBrickAndCapsule(const Shape& first, const Transform& X_G1, const Shape& second,
                            const Transform& X_G2, Real margin,
                            std::vector<ManifoldPoint>& points) {
    const Vec3 onAxis = findSegmentPointNearBox(alongAxesOf(X_G1.R(), X_G2.p() - X_G1.p()),
                                                alongAxesOf(X_G1.R(), second.size[2] * X_G2.z()),
                                                first.size),
               excess = excessOverBox(onAxis, first.size);
    if (excess.normSqr() > square(second.size[0] + margin)) return;
    const Real distance = excess.norm();
    if (distance < ManifoldResolution * second.reach)
        return collideConvexShapes(first, X_G1, second, X_G2, margin, points);
    const Separation separation{X_G1.R() * (excess / distance), distance, X_G1 * (onAxis - excess)};
    appendPatch(Core(first, X_G1), Core(second, X_G2), separation, margin, points);
}

} // namespace carom::detail
