// Spheres and capsules, whose contacts have closed forms.
#include "Simmath/collision/detail/Pairs.h"

namespace carom::detail {

namespace {

/// Capsules whose axes are within 13 degrees may come to lie side by side within a step.
constexpr Real SideBySideSineSquared = 0.05;

/// The axes of two capsules. A place on one is its distance from the centre.
class CapsuleAxes {
public:
    struct Places {
        Real first, second;
    };

    CapsuleAxes(const Shape& first, const Transform& X_G1, const Shape& second,
                const Transform& X_G2)
        : origin_(X_G1.p()), offset_(X_G2.p() - origin_), a_(X_G1.z()), b_(X_G2.z()),
          halfA_(first.size[2]), halfB_(second.size[2]), radiusA_(first.size[0]),
          radii_(radiusA_ + second.size[0]), cosine_(dot(a_, b_)), alongA_(dot(offset_, a_)),
          alongB_(dot(offset_, b_)) {}

    Real sineSquared() const { return 1 - square(cosine_); }

    /// From a place on the first axis to the nearest on the second, and back.
    Places settle(Real first) const {
        const Real second = std::clamp(first * cosine_ - alongB_, -halfB_, halfB_);
        return {std::clamp(second * cosine_ + alongA_, -halfA_, halfA_), second};
    }
    Places nearest() const {
        const Real crossing = (alongA_ - cosine_ * alongB_) / std::max(sineSquared(), Eps);
        return settle(std::clamp(crossing, -halfA_, halfA_));
    }
    /// The stretch of the first axis that the second lies beside.
    std::pair<Real, Real> sharedStretch() const {
        const Real spread = halfB_ * std::abs(cosine_);
        return {std::max(-halfA_, alongA_ - spread), std::min(halfA_, alongA_ + spread)};
    }

    Vec3 between(Places at) const { return offset_ + at.second * b_ - at.first * a_; }

    ManifoldPoint pointAt(Places at, std::uint32_t id) const {
        const Vec3 apart = between(at);
        const Real distance = apart.norm(), gap = distance - radii_;
        const Vec3 normal = distance > 1e-9 * radii_ ? apart * (1 / distance) : acrossBoth();
        return {origin_ + at.first * a_ + (radiusA_ + gap / 2) * normal, normal, gap, id};
    }

private:
    /// The way out for axes that meet.
    Vec3 acrossBoth() const {
        const Vec3 across = a_ % b_;
        return across.norm() > 1e-9 ? across.normalize() : UnitVec3(a_, true).perp().asVec3();
    }

    Vec3 origin_, offset_, a_, b_;
    Real halfA_, halfB_, radiusA_, radii_, cosine_, alongA_, alongB_;
};

} // namespace

void collideSpheres(const Shape& first, const Transform& X_G1, const Shape& second,
                    const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    const Vec3 offset = X_G2.p() - X_G1.p();
    const Real radii = first.reach + second.reach, squared = offset.normSqr();
    if (squared > square(radii + margin)) return;
    const Real distance = std::sqrt(squared), gap = distance - radii;
    const Vec3 normal = distance > Eps * radii ? offset * (1 / distance) : Vec3(1, 0, 0);
    points.push_back({X_G1.p() + (first.reach + gap / 2) * normal, normal, gap, 0});
}

void collideConvexAndSphere(const Shape& first, const Transform& X_G1, const Shape& second,
                            const Transform& X_G2, Real margin,
                            std::vector<ManifoldPoint>& points) {
    const SurfacePoint nearest = first.nearest(alongAxesOf(X_G1.R(), X_G2.p() - X_G1.p()));
    const Real gap = nearest.distance - second.reach;
    if (gap > margin) return;
    const Vec3 normal = X_G1.R() * nearest.normal;
    points.push_back({X_G2.p() - (second.reach + gap / 2) * normal, normal, gap, 0});
}

void collideCapsules(const Shape& first, const Transform& X_G1, const Shape& second,
                     const Transform& X_G2, Real margin, std::vector<ManifoldPoint>& points) {
    const CapsuleAxes axes(first, X_G1, second, X_G2);
    const CapsuleAxes::Places places = axes.nearest();
    if (axes.between(places).normSqr() > square(first.size[0] + second.size[0] + margin)) return;
    const ManifoldPoint nearest = axes.pointAt(places, 0);

    if (axes.sineSquared() < SideBySideSineSquared) {
        const Real tolerance = ManifoldResolution * std::min(first.reach, second.reach);
        const auto [low, high] = axes.sharedStretch();
        Real least = Infinity;
        for (std::uint32_t id = 1; id <= 2 && high - low > tolerance; ++id) {
            const ManifoldPoint end = axes.pointAt(axes.settle(id == 1 ? low : high), id);
            // The ends of axes that pass through each other would push in opposite directions.
            if (end.gap > margin || dot(end.normal, nearest.normal) < 0.5) continue;
            points.push_back(end);
            least = std::min(least, end.gap);
        }
        if (least <= nearest.gap + tolerance) return;
    }
    points.push_back(nearest);
}

} // namespace carom::detail
