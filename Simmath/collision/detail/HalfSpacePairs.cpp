// A half-space with a bounded shape.
#include "Simmath/collision/detail/MeshFeatures.h"
#include "Simmath/collision/detail/Patch.h"

namespace carom::detail {

namespace {

/// The boundary of a half-space, which adds the points of the other shape that are near it.
struct Floor {
    Floor(const Transform& X_GH, Real givenMargin, std::vector<ManifoldPoint>& givenPoints)
        : normal(-X_GH.x()), origin(X_GH.p()), margin(givenMargin), points(givenPoints) {}

    Real heightOf(const Vec3& point) const { return dot(normal, point - origin); }

    void addBall(const Vec3& center, Real radius, std::uint32_t id) const {
        const Real gap = heightOf(center) - radius;
        if (gap <= margin)
            points.push_back({center - (radius + gap / 2) * normal, normal, gap, id});
    }

    Vec3 normal, origin;
    Real margin;
    std::vector<ManifoldPoint>& points;
};

} // namespace

void collideHalfSpaceAndSphere(const Shape&, const Transform& X_G1, const Shape& second,
                               const Transform& X_G2, Real margin,
                               std::vector<ManifoldPoint>& points) {
    Floor(X_G1, margin, points).addBall(X_G2.p(), second.reach, 0);
}

void collideHalfSpaceAndCapsule(const Shape&, const Transform& X_G1, const Shape& second,
                                const Transform& X_G2, Real margin,
                                std::vector<ManifoldPoint>& points) {
    const Floor floor(X_G1, margin, points);
    const Vec3 half = second.size[2] * X_G2.z();
    floor.addBall(X_G2.p() - half, second.size[0], 0);
    floor.addBall(X_G2.p() + half, second.size[0], 1);
}

// A corner that is not on the lowest face becomes the lowest only after a turn of 35 degrees.
void collideHalfSpaceAndBrick(const Shape&, const Transform& X_G1, const Shape& second,
                              const Transform& X_G2, Real margin,
                              std::vector<ManifoldPoint>& points) {
    const Floor floor(X_G1, margin, points);
    const Vec3 down = -alongAxesOf(X_G2.R(), floor.normal);
    if (floor.heightOf(X_G2.p()) - dot(down.abs(), second.size) > margin) return;
    Facet lowest;
    findBrickFacet(second.size, X_G2, down, lowest);
    for (int k = 0; k < 4; ++k)
        floor.addBall(lowest.corners[k].position, 0, lowest.corners[k].vertex);
}

void collideHalfSpaceAndConvex(const Shape&, const Transform& X_G1, const Shape& second,
                               const Transform& X_G2, Real margin,
                               std::vector<ManifoldPoint>& points) {
    const Floor floor(X_G1, margin, points);
    const Core core(second, X_G2);
    if (floor.heightOf(core.center) - core.reach > margin) return;
    Facet lowest;
    core.findFacet(-floor.normal, lowest);
    Patch patch(floor.normal, ManifoldResolution * second.reach);
    for (const Facet::Corner& corner : lowest.outline()) {
        const Real gap = floor.heightOf(corner.position);
        patch.add({corner.position - gap * floor.normal, gap, 0, corner.vertex});
    }
    patch.appendTo(points, 0, core.radius, margin);
}

// A vertex that is not a peak is never lower than all the peaks.
void collideHalfSpaceAndMesh(const Shape&, const Transform& X_G1, const Shape& second,
                             const Transform& X_G2, Real margin,
                             std::vector<ManifoldPoint>& points) {
    const auto& mesh = static_cast<const MeshShape&>(second);
    const Floor floor(X_G1, margin, points);
    const Vec3 up = alongAxesOf(X_G2.R(), floor.normal);
    const Real height = floor.heightOf(X_G2.p());
    const auto lowestOf = [&](const OrientedBoundingBox& bounds) {
        const PlacedBox box(bounds);
        return height + dot(up, box.center) - box.spanAlong(up);
    };
    const std::size_t start = points.size();
    mesh.search(margin, lowestOf, [&](int index) {
        const MeshShape::Face& face = mesh.faces[index];
        for (int k = 0; k < 3; ++k)
            if (const MeshShape::Vertex& vertex = mesh.vertices[face.vertices[k]];
                vertex.isPeak && mesh.ownsVertex(index, k))
                floor.addBall(X_G2 * vertex.position, 0, face.vertices[k]);
    });
    std::ranges::sort(std::span(points).subspan(start), {}, &ManifoldPoint::id);
    keepSupportingPoints(points, start, second.reach);
}

} // namespace carom::detail
