// Convex shapes as the general narrow phase sees them.
#pragma once

#include "Simmath/collision/detail/Pairs.h"

#include <array>
#include <span>

namespace carom::detail {

/// The flat part of a shape that best faces a direction: a point, a segment, a polygon or a disc.
struct Facet {
    /// A segment or a face that slopes by more than 84 degrees is too foreshortened to clip.
    static constexpr Real LeastFacingCosine = 0.1;
    static constexpr int MostCorners = 64;

    struct Corner {
        Vec3 position;
        Feature vertex;
        Feature edge; ///< That which leads to the next corner.
    };

    std::span<const Corner> outline() const { return {corners.data(), std::size_t(count)}; }
    /// Makes it the segment, or only the leading end of one that points along the direction.
    void setSegment(const Corner& from, const Corner& to, const Vec3& direction);
    void setPoint(const Vec3& position, Feature vertex);

    int count;
    /// Counter-clockwise about the normal. A disc's are samples of its rim.
    std::array<Corner, MostCorners> corners;
    Vec3 normal;
    Feature id;
    Vec3 discCenter;
    Real discRadius = 0;
    Real sideRadius = 0; ///< Of the round side on which a segment lies.
};

/// The direction is in the brick's frame.
inline void findBrickFacet(const Vec3& half, const Transform& X_GB, const Vec3& direction,
                           Facet& facet) {
    const Vec3 lean = direction.abs();
    const int axis = lean[0] >= std::max(lean[1], lean[2]) ? 0 : lean[1] >= lean[2] ? 1 : 2;
    const bool isUpper = direction[axis] > 0;
    const int i = (axis + (isUpper ? 1 : 2)) % 3, j = 3 - axis - i;
    facet.count = 4;
    facet.normal = std::copysign(1, direction[axis]) * X_GB.R().col(axis);
    facet.id = faceFeature(2 * axis + int(isUpper));

    // A vertex has a bit for each axis on whose upper side it lies. An edge has the number of its
    // lower vertex, plus 8 times its axis.
    const Vec3 middle = X_GB.p() + half[axis] * facet.normal, u = half[i] * X_GB.R().col(i),
               v = half[j] * X_GB.R().col(j);
    const int base = int(isUpper) << axis, alongU = 1 << i, alongV = 1 << j;
    facet.corners[0] = {middle - u - v, vertexFeature(base), edgeFeature(base + 8 * i)};
    facet.corners[1] = {middle + u - v, vertexFeature(base + alongU),
                        edgeFeature(base + alongU + 8 * j)};
    facet.corners[2] = {middle + u + v, vertexFeature(base + alongU + alongV),
                        edgeFeature(base + alongV + 8 * i)};
    facet.corners[3] = {middle - u + v, vertexFeature(base + alongV), edgeFeature(base + 8 * j)};
}

/// A convex shape in its pose, less its rounding: a sphere's core is a point, and a capsule's a
/// segment. It refers to what it was made from.
class Core {
public:
    Core(const Shape& shape, const Transform& X_GS);
    /// A triangle of a mesh. Its only facet is its support point.
    explicit Core(const std::array<Vec3, 3>& triangle);

    bool isCurved() const {
        return shape_ &&
               (shape_->type == ShapeType::Ellipsoid || shape_->type == ShapeType::Cylinder);
    }
    /// The direction is a unit vector.
    Vec3 support(const Vec3& direction) const;
    /// The facet has the support point in it.
    void findFacet(const Vec3& direction, Facet& facet) const;

    Real radius = 0; ///< Of the rounding.
    // A sphere that holds the shape.
    Vec3 center;
    Real reach;

private:
    void findCylinderFacet(const Vec3& direction, Facet& facet) const;
    void findHullFacet(const Vec3& direction, Facet& facet) const;

    const Shape* shape_ = nullptr;
    const Transform* X_GS_ = nullptr;
    const std::array<Vec3, 3>* triangle_ = nullptr;
};

} // namespace carom::detail
