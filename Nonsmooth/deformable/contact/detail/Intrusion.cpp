#include "Nonsmooth/deformable/contact/detail/Intrusion.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/collision/detail/Separation.h"
#include "Simmath/geometry/detail/MeshShape.h"

namespace carom::detail {

namespace {

Real findDistanceToTriangle(const Vec3& point, const std::array<Vec3, 3>& corners) {
    const Vec3 area = calcAreaVector(corners);
    return findNearestOnTriangle(point, corners, area / area.norm(), area.norm()).distance;
}

/// The signed volumes between a line and the triangle's edges. They agree if it passes through.
Vec3 findVolumes(const Vec3& origin, const Vec3& direction, const std::array<Vec3, 3>& corners) {
    const Vec3 a = corners[0] - origin, b = corners[1] - origin, c = corners[2] - origin;
    return {dot(direction, b % c), dot(direction, c % a), dot(direction, a % b)};
}

class Prober {
public:
    Prober(const Surfaces& all, const Placement& at) : all_(all), at_(at) {
        all.fitBoxes(at, at, 0, 0, boxes_);
    }

    void probePoints(int intruder, int host, bool probesFaces) {
        forFacesNear(intruder, host, [&](const Surfaces::Face& face) {
            for (const int point : face.ownPoints)
                if (point >= 0) probe(at_.points[point], all_.sizes[point], intruder, host);
            if (!probesFaces) return;
            const auto [a, b, c] = cornersOf(face.corners, at_.points.data());
            probe((a + b + c) / 3, all_.sizes[face.corners[0]], intruder, host);
        });
    }

    /// Halfway between the places where an edge passes through faces.
    void probeEdges(int intruder, int host) {
        std::vector<std::pair<int, Real>> crossings;
        all_.surfaces[intruder].tree.searchPairs(
            boxes_[intruder], all_.surfaces[host].tree, boxes_[host], [&](int own, int other) {
                const auto corners = cornersOf(all_.faces[other].corners, at_.points.data());
                const Vec3 normal = calcAreaVector(corners).normalize();
                for (const int edge : all_.faces[own].ownEdges) {
                    if (edge < 0) continue;
                    const auto [from, to] = cornersOf(all_.edges[edge].ends, at_.points.data());
                    const Real one = dot(normal, from - corners[0]),
                               two = dot(normal, to - corners[0]);
                    if (one * two >= 0) continue;
                    if (const Vec3 volumes = findVolumes(from, to - from, corners);
                        min(volumes) >= 0 || max(volumes) <= 0)
                        crossings.emplace_back(edge, one / (one - two));
                }
            });
        std::ranges::sort(crossings);
        for (std::size_t k = 1; k < crossings.size(); ++k) {
            if (crossings[k].first != crossings[k - 1].first) continue;
            const auto [from, to] = all_.edges[crossings[k].first].ends;
            const Real share = (crossings[k - 1].second + crossings[k].second) / 2;
            probe((1 - share) * at_.points[from] + share * at_.points[to], all_.sizes[from],
                  intruder, host);
        }
    }

    /// Of a smooth shape that is bounded.
    void probeShape(int intruder, int host) {
        const Surfaces::Surface& own = all_.surfaces[intruder];
        const Transform& X_GS = at_.obstacles[own.obstacle()];
        probe(X_GS.p(), Infinity, intruder, host);
        const Core core(*own.shape, X_GS);
        forFacesNear(host, intruder, [&](const Surfaces::Face& face) {
            const auto corners = cornersOf(face.corners, at_.points.data());
            if (const auto found = findSeparation(Core(corners), core, core.radius))
                note(core.radius - found->gap, all_.sizes[face.corners[0]], found->onFirst,
                     intruder, host);
        });
    }

    Intrusion deepest;

private:
    template <class Visit> void forFacesNear(int own, int other, Visit visit) const {
        all_.surfaces[own].tree.search(
            boxes_[own], [&](const AlignedBox& box) { return mayEnter(box, other); },
            [&](int face) { visit(all_.faces[face]); });
    }

    void note(Real depth, Real size, const Vec3& point, int intruder, int host) {
        const Real most = std::max(deepest.depth, depth);
        if (depth > deepest.share * size) deepest = {depth / size, depth, point, intruder, host};
        deepest.depth = most;
    }

    bool mayEnter(const AlignedBox& box, int host) const {
        const Surfaces::Surface& surface = all_.surfaces[host];
        if (!surface.isSmooth()) return box.meets(boxes_[host][0]);
        return surface.shape->nearest(~at_.obstacles[surface.obstacle()] * box.center()).distance <=
               box.half().norm();
    }

    void probe(const Vec3& point, Real size, int intruder, int host) {
        const Surfaces::Surface& surface = all_.surfaces[host];
        if (!mayEnter({point, point}, host)) return;
        Real depth = Infinity;
        if (!surface.isElastic()) {
            depth = -surface.shape->nearest(~at_.obstacles[surface.obstacle()] * point).distance;
        } else {
            if (!encloses(all_, at_, host, boxes_[host], point)) return;
            Real hostSize = Infinity;
            surface.tree.search(
                boxes_[host],
                [&](const AlignedBox& box) { return box.meets({point - depth, point + depth}); },
                [&](int f) {
                    const SurfaceTriangle& corners = all_.faces[f].corners;
                    const Real distance =
                        findDistanceToTriangle(point, cornersOf(corners, at_.points.data()));
                    if (distance < depth) hostSize = all_.sizes[corners[0]];
                    depth = std::min(depth, distance);
                });
            size = std::min(size, hostSize);
        }
        note(depth, size, point, intruder, host);
    }

    const Surfaces& all_;
    const Placement& at_;
    std::vector<BoxTree::Boxes> boxes_;
};

} // namespace

// Does a ray leave more often than it enters? Its direction is none that a mesh is built on.
bool encloses(const Surfaces& all, const Placement& at, int host, const BoxTree::Boxes& boxes,
              const Vec3& point) {
    const Vec3 ray(0.5410927, 0.6283717, 0.5589153);
    int exits = 0;
    all.surfaces[host].tree.search(
        boxes,
        [&](const AlignedBox& box) {
            const auto [entry, exit] =
                clipLineToBox(point - box.center(), ray, (1 + 1e-9) * box.half());
            return exit >= 0 && entry <= exit + 1e-9 * std::abs(exit);
        },
        [&](int f) {
            const auto corners = cornersOf(all.faces[f].corners, at.points.data());
            const Vec3 volumes = findVolumes(point, ray, corners);
            const Real behind = dot(calcAreaVector(corners), corners[0] - point);
            if (min(volumes) > 0 && behind > 0) ++exits;
            if (max(volumes) < 0 && behind < 0) --exits;
        });
    return exits > 0;
}

std::string Intrusion::describe(const Surfaces& surfaces) const {
    return fmt::format("{} overlap by {:.3g} at ({:.4g}, {:.4g}, {:.4g})",
                       surfaces.describe(first, second), depth, position[0], position[1],
                       position[2]);
}

Intrusion findDeepestIntrusion(const Surfaces& surfaces, const Placement& at, bool probesFaces) {
    if (surfaces.meetings.empty()) return {};
    Prober prober(surfaces, at);
    for (const auto& [first, second, isFull] : surfaces.meetings) {
        if (surfaces.surfaces[second].isLining()) continue;
        prober.probePoints(first, second, probesFaces && isFull);
        if (!isFull) continue;
        if (!surfaces.surfaces[second].isSmooth()) {
            prober.probePoints(second, first, probesFaces);
            prober.probeEdges(first, second);
        } else if (surfaces.surfaces[second].shape->type != ShapeType::HalfSpace) {
            prober.probeShape(second, first);
        }
    }
    return prober.deepest;
}

} // namespace carom::detail
