// A box that need not lie along the axes.
#pragma once

#include "SimTKcommon/mechanics/Transform.h"

namespace SimTK::inline carom_abi {

/// In its own frame it reaches from the origin to its size.
class OrientedBoundingBox {
public:
    OrientedBoundingBox() = default;
    OrientedBoundingBox(const Transform& transform, const Vec3& size)
        : X_(transform), size_(size) {}
    /// A box around the points, along their principal axes or the frame's, whichever is smaller.
    explicit OrientedBoundingBox(const Vector_<Vec3>& points);

    const Transform& getTransform() const { return X_; }
    const Vec3& getSize() const { return size_; }
    void getCorners(Vec3 corners[8]) const;

    bool containsPoint(const Vec3& point) const;
    /// The point itself, if it is inside.
    Vec3 findNearestPoint(const Vec3& point) const;
    bool intersectsBox(const OrientedBoundingBox& other) const;
    /// The distance is 0 from inside.
    bool intersectsRay(const Vec3& origin, const UnitVec3& direction, Real& distance) const;

private:
    Transform X_;
    Vec3 size_{0};
};

inline OrientedBoundingBox operator*(const Transform& X, const OrientedBoundingBox& box) {
    return {X * box.getTransform(), box.getSize()};
}

} // namespace SimTK::inline carom_abi
