#include "Simbody/contact/detail/CrossingFaces.h"

#include "SimTKcommon/utilities/detail/IndexSets.h"

#include <algorithm>

namespace carom::detail {

namespace {

using FaceCorners = std::array<Vec3, 3>;

FaceCorners cornersOfFace(const MeshShape& mesh, int face) {
    return {mesh.corner(face, 0), mesh.corner(face, 1), mesh.corner(face, 2)};
}

bool hasEdgeThrough(const FaceCorners& own, const FaceCorners& other) {
    const Vec3 normal = (other[1] - other[0]) % (other[2] - other[0]);
    for (int k = 0; k < 3; ++k) {
        const Vec3 &from = own[k], &to = own[(k + 1) % 3];
        const Real before = dot(from - other[0], normal), after = dot(to - other[0], normal);
        if (before * after >= 0) continue;
        const Vec3 point = from + before / (before - after) * (to - from);
        const auto isInsideEdge = [&](int e) {
            return dot((other[(e + 1) % 3] - other[e]) % (point - other[e]), normal) >= 0;
        };
        if (isInsideEdge(0) && isInsideEdge(1) && isInsideEdge(2)) return true;
    }
    return false;
}

} // namespace

void addCrossingFaces(const MeshShape& first, const MeshShape& second, Overlap& overlap) {
    const Transform& X_12 = overlap.X_S1S2;
    const auto clearanceFromFirst = [&](const OrientedBoundingBox& box) {
        const Vec3 half = box.getSize() / 2;
        return std::abs(first.findNearest(X_12 * (box.getTransform() * half)).distance) -
               half.norm();
    };
    second.search(0, clearanceFromFirst, [&](int face2) {
        FaceCorners corners2 = cornersOfFace(second, face2);
        for (Vec3& corner : corners2) corner = X_12 * corner;
        const Vec3 centroid = X_12 * second.faces[face2].centroid;
        const auto distanceFromCentroid = [&](const OrientedBoundingBox& box) {
            return (box.findNearestPoint(centroid) - centroid).norm();
        };
        first.search(second.faces[face2].reach, distanceFromCentroid, [&](int face1) {
            const FaceCorners corners1 = cornersOfFace(first, face1);
            if (!hasEdgeThrough(corners1, corners2) && !hasEdgeThrough(corners2, corners1)) return;
            overlap.faces1.push_back(face1);
            overlap.faces2.push_back(face2);
        });
    });
    sortWithoutRepeats(overlap.faces1);
    sortWithoutRepeats(overlap.faces2);
}

} // namespace carom::detail
