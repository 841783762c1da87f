#include "Simmath/collision/detail/Core.h"

#include "Simmath/geometry/detail/HullShape.h"

#include <numbers>

namespace carom::detail {

namespace {

constexpr Real HalfRootTwo = std::numbers::sqrt2 / 2;
constexpr std::array<Real, 8> OctagonCosines{1,  HalfRootTwo,  0, -HalfRootTwo,
                                             -1, -HalfRootTwo, 0, HalfRootTwo};

} // namespace

void Facet::setPoint(const Vec3& position, Feature vertex) {
    count = 1;
    corners[0] = {position, vertex, vertex};
    id = vertex;
}

void Facet::setSegment(const Corner& from, const Corner& to, const Vec3& direction) {
    const Vec3 along = to.position - from.position;
    const Real rise = dot(along, direction);
    const Vec3 across = direction - rise / along.normSqr() * along;
    if (across.normSqr() < square(LeastFacingCosine)) {
        const Corner& leading = rise > 0 ? to : from;
        normal = direction;
        return setPoint(leading.position, leading.vertex);
    }
    count = 2;
    corners[0] = from;
    corners[1] = to;
    normal = across * (1 / across.norm());
    id = from.edge;
}

Core::Core(const Shape& shape, const Transform& X_GS)
    : center(X_GS * shape.center), reach(shape.reach), shape_(&shape), X_GS_(&X_GS) {
    if (shape.type == ShapeType::Sphere || shape.type == ShapeType::Capsule) radius = shape.size[0];
}

Core::Core(const std::array<Vec3, 3>& triangle)
    : center((triangle[0] + triangle[1] + triangle[2]) / 3), reach(0), triangle_(&triangle) {
    for (const Vec3& corner : triangle) reach = std::max(reach, (corner - center).norm());
}

Vec3 Core::support(const Vec3& direction) const {
    if (triangle_)
        return std::ranges::max(*triangle_, {}, [&](const Vec3& p) { return dot(p, direction); });
    const Transform& X_GS = *X_GS_;
    switch (shape_->type) {
    case ShapeType::Sphere: return center;
    case ShapeType::Capsule:
        return center + std::copysign(shape_->size[2], dot(X_GS.z(), direction)) * X_GS.z();
    default: return X_GS * shape_->support(alongAxesOf(X_GS.R(), direction));
    }
}

void Core::findFacet(const Vec3& direction, Facet& facet) const {
    if (triangle_) return facet.setPoint(support(direction), vertexFeature(0));
    const Transform& X_GS = *X_GS_;
    switch (shape_->type) {
    case ShapeType::Brick:
        return findBrickFacet(shape_->size, X_GS, alongAxesOf(X_GS.R(), direction), facet);
    case ShapeType::Cylinder: return findCylinderFacet(direction, facet);
    case ShapeType::ConvexHull: return findHullFacet(direction, facet);
    case ShapeType::Capsule: {
        const Vec3 half = shape_->size[2] * X_GS.z();
        facet.sideRadius = radius;
        return facet.setSegment({center - half, vertexFeature(0), edgeFeature(0)},
                                {center + half, vertexFeature(1), edgeFeature(0)}, direction);
    }
    default: facet.normal = direction; return facet.setPoint(support(direction), vertexFeature(0));
    }
}

// The side is one of the two at the most level edge from the top. The side that best faces the
// direction might lack that edge, on which a wedge stands.
void Core::findHullFacet(const Vec3& direction, Facet& facet) const {
    const auto& hull = static_cast<const HullShape&>(*shape_);
    const Vec3 local = alongAxesOf(X_GS_->R(), direction);
    const int top = hull.findTopVertex(local);
    const auto riseOf = [&](int edge) {
        const int end = hull.otherEnd(edge, top);
        const Vec3 along = hull.vertices[end].position - hull.vertices[top].position;
        return end < hull.cornerCount ? dot(along, local) / along.norm() : -Infinity;
    };
    const auto cornerAt = [&](int vertex, int edge) {
        return Facet::Corner{*X_GS_ * hull.vertices[vertex].position, vertexFeature(vertex),
                             edgeFeature(edge)};
    };
    const int level = std::ranges::max(hull.edgesAt(top), {}, riseOf);
    const MeshShape::Edge& edge = hull.edges[level];
    const int index =
        std::ranges::max(hull.sideOfFace[edge.faces[0]], hull.sideOfFace[edge.faces[1]], {},
                         [&](int s) { return dot(hull.sides[s].normal, local); });
    const HullShape::Side& side = hull.sides[index];
    if (dot(side.normal, local) < Facet::LeastFacingCosine)
        return facet.setSegment(cornerAt(edge.vertices[0], level),
                                cornerAt(edge.vertices[1], level), direction);

    const int count = int(side.vertices.size());
    facet.count = std::min(count, Facet::MostCorners);
    facet.normal = X_GS_->R() * side.normal;
    facet.id = faceFeature(index);
    // Of too many corners, each run gives one: the top if it has that, and otherwise its first.
    for (int k = 0; k < facet.count; ++k) {
        const int start = k * count / facet.count, end = (k + 1) * count / facet.count;
        const bool hasTop = std::count(&side.vertices[start], side.vertices.data() + end, top) > 0;
        facet.corners[k] = cornerAt(hasTop ? top : side.vertices[start], side.edges[start]);
    }
}

// A cap's samples are fixed in the cylinder, so that they keep their ids while it stands. Once it
// tilts, the sample that is nearest to the leading point of the rim moves there.
void Core::findCylinderFacet(const Vec3& direction, Facet& facet) const {
    const Transform& X_GS = *X_GS_;
    const Vec3 local = alongAxesOf(X_GS.R(), direction), half = shape_->size[2] * X_GS.z();
    const Real rim = shape_->size[0], tilt = std::sqrt(square(local[0]) + square(local[1]));
    const auto spoke = [&](Real x, Real y) { return rim * (x * X_GS.x() + y * X_GS.y()); };

    if (tilt > HalfRootTwo) {
        const Vec3 middle = center + spoke(local[0] / tilt, local[1] / tilt);
        facet.sideRadius = rim;
        return facet.setSegment({middle - half, vertexFeature(16), edgeFeature(16)},
                                {middle + half, vertexFeature(17), edgeFeature(16)}, direction);
    }
    const Real side = std::copysign(1, local[2]);
    const int cap = int(side > 0);
    const Vec3 middle = center + side * half;
    facet.count = 8;
    facet.normal = side * X_GS.z();
    facet.id = faceFeature(cap);
    facet.discRadius = rim;
    int leading = 0;
    Real lead = -Infinity;
    for (int k = 0; k < 8; ++k) {
        const Real x = OctagonCosines[k], y = side * OctagonCosines[(k + 6) % 8];
        facet.corners[k] = {middle + spoke(x, y), vertexFeature(8 * cap + k),
                            edgeFeature(8 * cap + k)};
        if (const Real own = x * local[0] + y * local[1]; own > lead) {
            lead = own;
            leading = k;
        }
    }
    if (tilt > ManifoldResolution)
        facet.corners[leading].position = middle + spoke(local[0] / tilt, local[1] / tilt);
    facet.discCenter = middle;
}

} // namespace carom::detail
