// Two features that must not cross, and how they stand in a placement.
#pragma once

#include "Nonsmooth/deformable/contact/detail/Surfaces.h"
#include "SimTKcommon/mechanics/SpatialAlgebra.h"

#include <compare>

namespace carom::detail {

struct FeaturePair {
    /// A smooth shape is always the second surface. It meets a face with one of its anchors: the
    /// points at which it can be nearest to a plane.
    enum class Kind : unsigned char { PointFace, EdgeEdge, PointShape, EdgeShape, AnchorFace };

    bool isOnFace() const { return kind == Kind::PointFace || kind == Kind::AnchorFace; }
    bool isOnEdge() const { return kind == Kind::EdgeEdge || kind == Kind::EdgeShape; }
    /// Does the shape's nearest point roam over the feature, as that tilts?
    bool roams() const { return kind == Kind::EdgeShape || kind == Kind::AnchorFace; }
    auto operator<=>(const FeaturePair&) const = default;
    void transfer(Archive& archive) { archive(first, second, kind, a, b); }

    int first = 0, second = 0; ///< Surfaces.
    Kind kind = Kind::PointFace;
    int a = 0, b = 0; ///< The features, in the order of the kind's name.
};

/// Faces count as whole planes, and edges as whole lines.
struct Touch {
    /// How far it is within its features, or less than zero.
    Real inset() const { return min(margins); }
    bool exists() const { return inset() > -Infinity; }
    void transfer(Archive& archive) { archive(gap, normal, position, points, weights); }

    Real gap = 0;
    Vec3 normal{0}; ///< From the second surface to the first.
    Vec3 position{0};
    /// The gap grows by the normal times the weighted sum of their moves, less the shape's own.
    std::array<int, 4> points{-1, -1, -1, -1};
    Vec4 weights{0};
    Vec4 margins{-Infinity}; ///< The distances to the features' borders.
    Real size = 0;           ///< The least of its points'.
};

/// How a gap grows with small moves, and so what a unit of its force does.
struct GapGradient {
    Real along(NodeView ofNodes, const SpatialVec& ofObstacle) const {
        Real growth = dot(onObstacle, ofObstacle);
        for (int k = 0; k < 4; ++k) growth += nodes[k] < 0 ? 0 : dot(onNodes[k], ofNodes[nodes[k]]);
        return growth;
    }

    std::array<int, 4> nodes{-1, -1, -1, -1};
    std::array<Vec3, 4> onNodes{};
    int obstacle = -1;
    SpatialVec onObstacle{Vec3(0)}; ///< At the origin of its shape.
};

int countAnchors(const Shape& shape);

/// Measures pairs in one placement.
struct Gauge {
    Touch measure(const FeaturePair& pair) const;
    /// The sine of the steepest angle at which a feature's surroundings lean towards the other
    /// surface. It is negative for a peak or a ridge. Where it is positive, others touch first. It
    /// is 1 for a feature that faces away.
    Real findLean(const FeaturePair& pair, const Touch& touch) const;
    /// Is one of its edges sharply bent?
    bool isSharp(const FeaturePair& pair) const;
    GapGradient findGradient(const FeaturePair& pair, const Touch& touch) const;

    /// For a pair that roams, by its points: how the gap closes with the squares of their moves
    /// along the normal, as the feature rocks on the shape.
    Mat33 findRocking(const FeaturePair& pair, const Touch& touch) const;

    const Surfaces& surfaces;
    const Placement& at;
};

} // namespace carom::detail
