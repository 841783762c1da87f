#include "Nonsmooth/deformable/contact/detail/FeaturePair.h"

namespace carom::detail {

namespace {

using PairKind = FeaturePair::Kind;

/// Both are in the shape's frame. The direction leads towards the face.
Vec3 findAnchor(const Shape& shape, int anchor, const Vec3& direction) {
    Vec3 point = shape.support(direction);
    if (countAnchors(shape) == 1) return point;
    point[2] +=
        (anchor == 0 ? -shape.size[2] : shape.size[2]) - std::copysign(shape.size[2], direction[2]);
    return point;
}

/// How an anchor moves as its direction turns: the radii of curvature there.
Mat33 findRadii(const Shape& shape, const Vec3& direction) {
    constexpr Real LeastTilt = 1e-3;
    if (shape.type == ShapeType::Ellipsoid) {
        const Vec3 point = shape.support(direction),
                   squares = shape.size.elementwiseMultiply(shape.size);
        return (Mat33(squares[0], 0, 0, 0, squares[1], 0, 0, 0, squares[2]) - point * ~point) /
               dot(point, direction);
    }
    if (shape.type != ShapeType::Cylinder) return Mat33(shape.size[0]);
    const Vec3 along(-direction[1], direction[0], 0);
    return shape.size[0] / cube(std::max(along.norm(), LeastTilt)) * along * ~along;
}

/// The weights are those of the corners, and the normal is the face's.
template <class PointFor>
Touch touchFace(const Placement& at, const SurfaceTriangle& face, PointFor pointFor) {
    const std::array<Vec3, 3> corners = cornersOf(face, at.points.data());
    const Vec3 area = calcAreaVector(corners);
    const Real twice = 2 * area.norm();
    Touch touch;
    if (!(twice > 0)) return touch;
    touch.normal = 2 / twice * area;
    touch.position = pointFor(touch.normal);
    touch.gap = dot(touch.normal, touch.position - corners[0]);
    for (int k = 0; k < 3; ++k) {
        const Vec3 &from = corners[(k + 1) % 3], along = corners[(k + 2) % 3] - from;
        const Real part = dot(touch.normal, along % (touch.position - from));
        touch.points[k] = face[k];
        touch.weights[k] = part / twice;
        touch.margins[k] = part / along.norm();
    }
    touch.margins[3] = touch.margins[2];
    return touch;
}

/// The sum of its faces' unit normals.
Vec3 outwardAt(const Placement& at, const Surfaces::Edge& edge) {
    const Vec3 &from = at.points[edge.ends[0]], along = at.points[edge.ends[1]] - from;
    return (along % (at.points[edge.wings[0]] - from)).normalize() -
           (along % (at.points[edge.wings[1]] - from)).normalize();
}

Touch touchEdges(const Placement& at, const Surfaces::Edge& one, const Surfaces::Edge& other) {
    constexpr Real LeastSine = 0.01; // The ends of edges that are nearly parallel do their work.
    const Vec3 &p = at.points[one.ends[0]], u = at.points[one.ends[1]] - p,
               &q = at.points[other.ends[0]], v = at.points[other.ends[1]] - q, across = u % v;
    const Real squared = across.normSqr();
    Touch touch;
    if (!(squared > square(LeastSine) * u.normSqr() * v.normSqr())) return touch;
    const Real s = dot((q - p) % v, across) / squared, t = dot((q - p) % u, across) / squared;
    touch.normal = across / std::copysign(std::sqrt(squared),
                                          dot(across, outwardAt(at, other) - outwardAt(at, one)));
    touch.gap = dot(touch.normal, p - q);
    touch.position = p + s * u;
    touch.points = {one.ends[0], one.ends[1], other.ends[0], other.ends[1]};
    touch.weights = {1 - s, s, t - 1, -t};
    touch.margins = {s * u.norm(), (1 - s) * u.norm(), t * v.norm(), (1 - t) * v.norm()};
    return touch;
}

// The distance from a convex shape is convex along the edge, so bisection finds its least. At a
// rim the normal jumps there, and the blend of the two is square to the edge.
Touch touchEdgeAndShape(const Placement& at, const Surfaces::Edge& edge, const Shape& shape,
                        const Transform& X_GS) {
    const Vec3 from = ~X_GS * at.points[edge.ends[0]],
               along = ~X_GS * at.points[edge.ends[1]] - from;
    const Real length = along.norm();
    std::array<Real, 2> shares{0, 1};
    std::array<Vec3, 2> normals{shape.nearest(from).normal, shape.nearest(from + along).normal};
    Touch touch;
    if (!(dot(normals[0], along) < -1e-9 * length && dot(normals[1], along) > 1e-9 * length))
        return touch;
    SurfacePoint middle{};
    Real s = 0;
    for (int halving = 0; halving < 30; ++halving) {
        s = (shares[0] + shares[1]) / 2;
        middle = shape.nearest(from + s * along);
        const int side = dot(middle.normal, along) < 0 ? 0 : 1;
        shares[side] = s;
        normals[side] = middle.normal;
    }
    const Vec3 blend = dot(normals[1], along) * normals[0] - dot(normals[0], along) * normals[1];
    if (!(blend.normSqr() > 0)) return touch;
    touch.gap = middle.distance;
    touch.normal = X_GS.R() * blend.normalize();
    touch.position = X_GS * (from + s * along);
    touch.points = {edge.ends[0], edge.ends[1], -1, -1};
    touch.weights = {1 - s, s, 0, 0};
    touch.margins = length * Vec4(s, 1 - s, s, 1 - s);
    return touch;
}

Real findLeanOfEdge(const Placement& at, const Surfaces::Edge& edge, const Vec3& towards) {
    if (dot(outwardAt(at, edge), towards) < 0) return 1;
    const Vec3 &from = at.points[edge.ends[0]],
               along = (at.points[edge.ends[1]] - from).normalize();
    Real lean = -1;
    for (const int wing : edge.wings) {
        const Vec3 offset = at.points[wing] - from;
        lean = std::max(lean, dot(towards, (offset - dot(offset, along) * along).normalize()));
    }
    return lean;
}

} // namespace

int countAnchors(const Shape& shape) {
    if (shape.type == ShapeType::HalfSpace) return 0;
    return shape.type == ShapeType::Capsule || shape.type == ShapeType::Cylinder ? 2 : 1;
}

Touch Gauge::measure(const FeaturePair& pair) const {
    const Surfaces::Surface& second = surfaces.surfaces[pair.second];
    const Transform* const X_GS = second.isSmooth() ? &at.obstacles[second.obstacle()] : nullptr;
    Touch touch;
    if (pair.kind == PairKind::PointShape) {
        const SurfacePoint nearest = second.shape->nearest(~*X_GS * at.points[pair.a]);
        touch = {nearest.distance,     X_GS->R() * nearest.normal, at.points[pair.a],
                 {pair.a, -1, -1, -1}, Vec4(1, 0, 0, 0),           Vec4(Infinity)};
    } else if (pair.kind == PairKind::PointFace) {
        touch = touchFace(at, surfaces.faces[pair.b].corners,
                          [&](const Vec3&) { return at.points[pair.a]; });
        touch.points[3] = pair.a;
        touch.weights = Vec4(0, 0, 0, 1) - touch.weights;
    } else if (pair.kind == PairKind::AnchorFace) {
        touch = touchFace(at, surfaces.faces[pair.b].corners, [&](const Vec3& normal) {
            return *X_GS * findAnchor(*second.shape, pair.a, ~X_GS->R() * -normal);
        });
        touch.normal = -touch.normal;
    } else if (pair.kind == PairKind::EdgeEdge) {
        touch = touchEdges(at, surfaces.edges[pair.a], surfaces.edges[pair.b]);
    } else {
        touch = touchEdgeAndShape(at, surfaces.edges[pair.a], *second.shape, *X_GS);
    }
    touch.size = Infinity;
    for (const int point : touch.points)
        if (point >= 0) touch.size = std::min(touch.size, surfaces.sizes[point]);
    return touch;
}

Real Gauge::findLean(const FeaturePair& pair, const Touch& touch) const {
    if (pair.kind == PairKind::EdgeEdge)
        return std::max(findLeanOfEdge(at, surfaces.edges[pair.a], -touch.normal),
                        findLeanOfEdge(at, surfaces.edges[pair.b], touch.normal));
    if (pair.roams()) {
        const Surfaces::Surface& second = surfaces.surfaces[pair.second];
        const Real along = dot(at.obstacles[second.obstacle()].R().z(), touch.normal);
        // Within some 25 degrees of a cylinder's axis, its lining takes over.
        const Real ofEnd =
            second.shape->type == ShapeType::Cylinder ? 20 * (std::abs(along) - 0.9) : -1;
        if (pair.kind == PairKind::EdgeShape)
            return std::max(ofEnd, findLeanOfEdge(at, surfaces.edges[pair.a], -touch.normal));
        // The axis leads from the first anchor's end to the other.
        return countAnchors(*second.shape) == 1 ? -1
                                                : std::max(ofEnd, pair.a == 0 ? along : -along);
    }
    if (dot(surfaces.findOutward(pair.a, at).normalize(), touch.normal) > 0.5) return 1;
    Real lean = -1;
    for (const int neighbour : surfaces.neighboursOf(pair.a))
        lean = std::max(lean,
                        dot(touch.normal, (at.points[pair.a] - at.points[neighbour]).normalize()));
    return lean;
}

bool Gauge::isSharp(const FeaturePair& pair) const {
    constexpr Real FlatSum = 1.98; // Of two unit normals that are 16 degrees apart.
    return outwardAt(at, surfaces.edges[pair.a]).norm() < FlatSum ||
           (pair.kind == PairKind::EdgeEdge &&
            outwardAt(at, surfaces.edges[pair.b]).norm() < FlatSum);
}

Mat33 Gauge::findRocking(const FeaturePair& pair, const Touch& touch) const {
    const Surfaces::Surface& second = surfaces.surfaces[pair.second];
    const Transform& X_GS = at.obstacles[second.obstacle()];
    const Vec3 a = ~X_GS * at.points[touch.points[0]], b = ~X_GS * at.points[touch.points[1]];
    if (pair.kind == PairKind::EdgeShape) {
        const Vec3 point = ~X_GS * touch.position, step = 1e-3 * (b - a);
        const Real turn = dot(b - a, second.shape->nearest(point + step).normal -
                                         second.shape->nearest(point - step).normal);
        const Vec3 ends(1, -1, 0);
        return 2e-3 / std::max(turn, 1e-5 * touch.size) * ends * ~ends;
    }
    const Vec3 c = ~X_GS * at.points[touch.points[2]], normal = (b - a) % (c - a);
    const Mat33 slopes =
        Mat33(normal % (c - b), normal % (a - c), normal % (b - a)) / normal.normSqr();
    return ~slopes * findRadii(*second.shape, -normal.normalize()) * slopes;
}

GapGradient Gauge::findGradient(const FeaturePair& pair, const Touch& touch) const {
    const Surfaces::Surface &first = surfaces.surfaces[pair.first],
                            &second = surfaces.surfaces[pair.second];
    GapGradient gradient;
    for (int k = 0; k < 4; ++k) {
        const bool isOfFirst = pair.kind == PairKind::PointFace  ? k == 3
                               : pair.kind == PairKind::EdgeEdge ? k < 2
                                                                 : true;
        gradient.nodes[k] = (isOfFirst ? first : second).isElastic() ? touch.points[k] : -1;
        gradient.onNodes[k] = touch.weights[k] * touch.normal;
    }
    if (first.isElastic() && second.isElastic()) return gradient;
    gradient.obstacle = (first.isElastic() ? second : first).obstacle();
    const Vec3 force = first.isElastic() ? -touch.normal : touch.normal;
    gradient.onObstacle = {(touch.position - at.obstacles[gradient.obstacle].p()) % force, force};
    return gradient;
}

} // namespace carom::detail
