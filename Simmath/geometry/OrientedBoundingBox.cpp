#include "Simmath/geometry/OrientedBoundingBox.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/geometry/detail/Shape.h"

#include <Eigen/Eigenvalues>

namespace SimTK::inline carom_abi {

namespace {

Rotation findPrincipalAxes(const Vector_<Vec3>& points) {
    const Vec3 mean = points.sum() / points.size();
    Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
    for (const Vec3& point : points) {
        const Vec3 offset = point - mean;
        const Eigen::Vector3d d(offset[0], offset[1], offset[2]);
        scatter += d * d.transpose();
    }
    const Eigen::Matrix3d axes =
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>().computeDirect(scatter).eigenvectors();
    return {UnitVec3(axes(0, 2), axes(1, 2), axes(2, 2)), XAxis,
            Vec3(axes(0, 1), axes(1, 1), axes(2, 1)), YAxis};
}

OrientedBoundingBox fitAlong(const Rotation& R, const Vector_<Vec3>& points) {
    Vec3 low(Infinity), high(-Infinity);
    for (const Vec3& point : points) {
        const Vec3 p = ~R * point;
        for (int i = 0; i < 3; ++i) {
            low[i] = std::min(low[i], p[i]);
            high[i] = std::max(high[i], p[i]);
        }
    }
    const Real slack =
        1e-12 * (low.norm() + high.norm()); // So that rounding leaves no point outside.
    return {Transform(R, R * (low - slack)), high - low + 2 * slack};
}

} // namespace

OrientedBoundingBox::OrientedBoundingBox(const Vector_<Vec3>& points) {
    if (points.size() == 0 || !points.isFinite())
        carom::detail::failArgument("An OrientedBoundingBox was given no points, or one that is "
                                    "not finite. Give finite points.");
    // By area, since flat boxes all have the same volume.
    const auto areaOf = [](const OrientedBoundingBox& box) {
        return square(box.size_.sum()) - box.size_.normSqr();
    };
    const OrientedBoundingBox principal = fitAlong(findPrincipalAxes(points), points),
                              aligned = fitAlong(Rotation(), points);
    *this = areaOf(principal) < areaOf(aligned) ? principal : aligned;
}

void OrientedBoundingBox::getCorners(Vec3 corners[8]) const {
    for (int i = 0; i < 8; ++i)
        corners[i] = X_ * size_.elementwiseMultiply(Vec3(i & 1, i >> 1 & 1, i >> 2));
}

bool OrientedBoundingBox::containsPoint(const Vec3& point) const {
    const Vec3 p = X_.shiftBaseStationToFrame(point);
    return min(p) >= 0 && min(size_ - p) >= 0;
}

Vec3 OrientedBoundingBox::findNearestPoint(const Vec3& point) const {
    Vec3 p = X_.shiftBaseStationToFrame(point);
    for (int i = 0; i < 3; ++i) p[i] = clamp(0.0, p[i], size_[i]);
    return X_ * p;
}

// Two boxes are apart only if a face of one, or an edge of each, gives an axis that separates them.
bool OrientedBoundingBox::intersectsBox(const OrientedBoundingBox& other) const {
    const Transform X = ~X_ * other.X_;
    const Vec3 offset = 2 * (X * (other.size_ / 2)) - size_; // Twice that of the centres.
    const auto separates = [&](const Vec3& axis) {
        const Real reach = dot(size_, axis.abs()) + dot(other.size_, (~X.R() * axis).abs());
        return std::abs(dot(offset, axis)) > reach + SignificantReal * offset.norm();
    };
    for (int i = 0; i < 3; ++i) {
        if (separates(UnitVec3(i)) || separates(X.R().col(i))) return false;
        for (int j = 0; j < 3; ++j)
            if (separates(UnitVec3(i) % Vec3(X.R().col(j)))) return false;
    }
    return true;
}

bool OrientedBoundingBox::intersectsRay(const Vec3& origin, const UnitVec3& direction,
                                        Real& distance) const {
    const auto [entry, exit] = carom::detail::clipLineToBox(
        X_.shiftBaseStationToFrame(origin) - size_ / 2, ~X_.R() * direction.asVec3(), size_ / 2);
    if (entry > exit || exit < 0) return false;
    distance = std::max(entry, 0.0);
    return true;
}

} // namespace SimTK::inline carom_abi
