#include "Nonsmooth/deformable/contact/detail/Intrusion.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

Real findDistanceToTriangle(const Vec3& point, const std::array<Vec3, 3>& corners) {
    const Vec3 area = calcAreaVector(corners);
    Real least = Infinity;
    for (int k = 0; k < 3; ++k) {
        const Vec3 along = corners[(k + 1) % 3] - corners[k], offset = point - corners[k];
        if (dot(area, along % offset) > 0) continue;
        const Real share = std::clamp(dot(offset, along) / along.normSqr(), 0.0, 1.0);
        least = std::min(least, (offset - share * along).norm());
    }
    return least < Infinity ? least : std::abs(dot(area.normalize(), point - corners[0]));
}

class Prober {
public:
    Prober(const Surfaces& all, const Placement& at) : all_(all), at_(at) {
        all.fitBoxes(at, at, 0, 0, boxes_);
    }

    void probeWith(int intruder, int host, bool probesFaces) {
        const Surfaces::Surface& own = all_.surfaces[intruder];
        if (own.isSmooth()) {
            if (own.shape->reach < Infinity)
                probe(at_.obstacles[own.obstacle()].p(), Infinity, intruder, host);
            return;
        }
        own.tree.search(
            boxes_[intruder], [&](const AlignedBox& box) { return mayEnter(box, host); },
            [&](int f) {
                const Surfaces::Face& face = all_.faces[f];
                for (const int point : face.ownPoints)
                    if (point >= 0) probe(at_.points[point], all_.sizes[point], intruder, host);
                if (!probesFaces) return;
                const auto [a, b, c] = cornersOf(face.corners, at_.points.data());
                probe((a + b + c) / 3, all_.sizes[face.corners[0]], intruder, host);
            });
    }

    Intrusion deepest;

private:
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
            if (!encloses(host, point)) return;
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
        if (depth > deepest.share * size) deepest = {depth / size, depth, point, intruder, host};
    }

    /// Does a ray leave more often than it enters? Its direction is none that a mesh is built on.
    bool encloses(int host, const Vec3& point) const {
        const Vec3 ray(0.5410927, 0.6283717, 0.5589153);
        int exits = 0;
        all_.surfaces[host].tree.search(
            boxes_[host],
            [&](const AlignedBox& box) {
                const auto [entry, exit] = clipLineToBox(point - box.center(), ray, (1 + 1e-9) * box.half());
                return exit >= 0 && entry <= exit + 1e-9 * std::abs(exit);
            },
            [&](int f) {
                auto [a, b, c] = cornersOf(all_.faces[f].corners, at_.points.data());
                for (Vec3* corner : {&a, &b, &c}) *corner -= point;
                const Vec3 volumes(dot(ray, b % c), dot(ray, c % a), dot(ray, a % b));
                if (min(volumes) > 0 && dot(a, b % c) > 0) ++exits;
                if (max(volumes) < 0 && dot(a, b % c) < 0) --exits;
            });
        return exits > 0;
    }

    const Surfaces& all_;
    const Placement& at_;
    std::vector<BoxTree::Boxes> boxes_;
};

} // namespace

std::string Intrusion::describe(const Surfaces& surfaces) const {
    return fmt::format("{} overlap by {:.3g} at ({:.4g}, {:.4g}, {:.4g})",
                       surfaces.describe(first, second), depth, position[0], position[1], position[2]);
}

Intrusion findDeepestIntrusion(const Surfaces& surfaces, const Placement& at, bool probesFaces) {
    if (surfaces.meetings.empty()) return {};
    Prober prober(surfaces, at);
    for (const auto& [first, second, isFull] : surfaces.meetings) {
        prober.probeWith(first, second, probesFaces && isFull);
        if (isFull) prober.probeWith(second, first, probesFaces);
    }
    return prober.deepest;
}

} // namespace carom::detail
