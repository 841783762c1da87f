#include "Simbody/contact/detail/ContactModels.h"

#include "Simmath/geometry/detail/MeshShape.h"

namespace carom::detail {

namespace {

Real harmonicMean(Real a, Real b) { return a * b == 0 ? 0 : 2 * a * b / (a + b); }

Friction frictionOf(const ContactSurface& surface) {
    const ContactMaterial& material = surface.getMaterial();
    return {material.getStaticFriction(), material.getDynamicFriction(),
            material.getViscousFriction()};
}

struct HertzEllipse {
    Real forceFactor; ///< Over the force of a circle with the same mean curvature and depth.
    Real areaFactor;  ///< Likewise.
};

// Johnson, Contact Mechanics, section 4.2. With k = a / b, the ratio of the curvatures is
// (k^2 E - K) / (K - E), which the secant method inverts, in logarithms.
HertzEllipse solveHertzEllipse(const Vec2& curvatures) {
    const Real wanted = std::log(curvatures[0] / curvatures[1]);
    if (!(wanted > 1e-7)) return {1, 1};
    Real k = 1, K = Pi / 2, E = Pi / 2;
    // By the arithmetic-geometric mean, where K - E does not cancel.
    const auto missAt = [&](Real logK) {
        k = std::exp(logK);
        const Real m = -std::expm1(-2 * logK);
        Real a = 1, b = 1 / k, lost = m / 2;
        for (Real weight = 1; a - b > Eps * a; weight *= 2) {
            lost += weight * square((a - b) / 2);
            std::tie(a, b) = std::pair((a + b) / 2, std::sqrt(a * b));
        }
        K = Pi / (2 * a);
        E = K * (1 - lost);
        return 2 * logK + std::log(m / lost - 1) - wanted;
    };
    Real before = 0, missBefore = -wanted, now = 2 * wanted / 3;
    for (int iteration = 0; iteration < 20; ++iteration) {
        const Real miss = missAt(now);
        if (std::abs(miss) < 1e-13 * (1 + wanted) || miss == missBefore) break;
        before = std::exchange(now, now - miss * (now - before) / (miss - missBefore));
        missBefore = miss;
    }
    return {Pi / 2 * k * std::sqrt(E / K) / K, k * E / K};
}

struct WeightedMean {
    void add(Real weight, const Vec3& point) {
        total += weight;
        moment += weight * point;
    }
    Vec3 mean() const { return moment / total; }

    Real total = 0;
    Vec3 moment{0};
};

/// Adds springs to a patch.
class PatchMaker {
public:
    PatchMaker(const SurfaceSet& surfaces, const Overlap& overlap, const SpatialVec& V_S1S2,
               Real transitionSpeed, ContactPatch& patch)
        : first_(surfaces[overlap.surface1].surface), second_(surfaces[overlap.surface2].surface),
          overlap_(overlap), V_S1S2_(V_S1S2), transitionSpeed_(transitionSpeed),
          friction_(frictionOf(first_).with(frictionOf(second_))), patch_(patch) {}

    void addHertz() {
        const SpringPair pair =
            pairOf(first_.getMaterial().getStiffness23(), second_.getMaterial().getStiffness23());
        const Real depth = overlap_.depth, radius = 2 / overlap_.curvatures.sum();
        const HertzEllipse ellipse = solveHertzEllipse(overlap_.curvatures);
        const Real elastic = ellipse.forceFactor * calcHertzForce(pair.stiffness, radius, depth);
        const Vec3 normal = overlap_.X_S1C.z();
        add({.point = overlap_.X_S1C.p() + depth * (0.5 - pair.firstShare) * normal,
             .normal = normal,
             .depth = depth,
             .force = elastic,
             .energy = 0.4 * elastic * depth,
             .dissipation = 1.5 * pair.dissipation,
             .area = ellipse.areaFactor * Pi * radius * depth,
             .peakOverMean = 1.5});
    }

    /// A linear spring at each corner of the brick's lowest face.
    void addBrickCorners() {
        const SpringPair pair =
            pairOf(first_.getMaterial().getStiffness(), second_.getMaterial().getStiffness());
        const Vec3 down = ~overlap_.X_S1S2.R() * Vec3(1, 0, 0), steepness = down.abs(),
                   lowest = second_.getShape().shape().support(down);
        const int axis = steepness[0] == max(steepness)   ? 0
                         : steepness[1] == max(steepness) ? 1
                                                          : 2;
        for (const Real u : {1, -1})
            for (const Real v : {1, -1}) {
                Vec3 corner = lowest;
                corner[(axis + 1) % 3] *= u;
                corner[(axis + 2) % 3] *= v;
                const Vec3 point = overlap_.X_S1S2 * corner;
                if (point[0] > 0)
                    addLinear(Vec3(pair.firstShare * point[0], point[1], point[2]), Vec3(-1, 0, 0),
                              point[0], pair.stiffness, pair, NaN);
            }
    }

    /// A linear spring at the centroid of each face. Two meshes each give half of their mean patch.
    void addFoundation() {
        const auto layerStiffness = [](const ContactSurface& own, const ContactSurface& other) {
            return own.getMaterial().getStiffness() /
                   (own.getThickness() > 0 ? own.getThickness() : other.getThickness());
        };
        const SpringPair pair =
            pairOf(layerStiffness(first_, second_), layerStiffness(second_, first_));
        const Transform& X_12 = overlap_.X_S1S2;
        const WeightedMean patch1 = centroidOf(first_, overlap_.faces1),
                           patch2 = centroidOf(second_, overlap_.faces2);
        const bool isShared = patch1.total > 0 && patch2.total > 0;
        const Real areaOfEach = (patch1.total + patch2.total) / (isShared ? 4 : 1);
        anchor_ = isShared           ? (patch1.mean() + X_12 * patch2.mean()) / 2
                  : patch1.total > 0 ? patch1.mean()
                                     : X_12 * patch2.mean();
        const auto addSpring = [&](const Vec3& onFirst, const Vec3& onSecond, Real area) {
            const Real depth = (onFirst - onSecond).norm();
            if (depth > 0)
                addLinear(onFirst + pair.firstShare * (onSecond - onFirst),
                          (onFirst - onSecond) / depth, depth, pair.stiffness * area, pair, area);
        };
        for (const int f : overlap_.faces1) {
            const MeshShape::Face& face = faceOf(first_, f);
            const SurfacePoint nearest =
                second_.getShape().shape().nearest(X_12.shiftBaseStationToFrame(face.centroid));
            if (nearest.distance < 0)
                addSpring(face.centroid, X_12 * nearest.point,
                          face.area * areaOfEach / patch1.total);
        }
        for (const int f : overlap_.faces2) {
            const MeshShape::Face& face = faceOf(second_, f);
            const Vec3 centroid = X_12 * face.centroid;
            const SurfacePoint nearest = first_.getShape().shape().nearest(centroid);
            if (nearest.distance < 0)
                addSpring(nearest.point, centroid, face.area * areaOfEach / patch2.total);
        }
    }

    void sumUp() {
        if (elastic_.total == 0) return;
        const Vec3 center = findCenter();
        SpatialVec force(Vec3(0));
        Real energy = 0, power = 0;
        for (const ContactDetail& spring : patch_.m_elements) {
            force += SpatialVec((spring.m_contactPt - center) % spring.m_forceOnSurface2,
                                spring.m_forceOnSurface2);
            energy += spring.m_potentialEnergy;
            power += spring.m_powerLoss;
        }
        patch_.m_resultant = {overlap_.id, center, force, energy, power};
    }

private:
    struct Spring {
        Vec3 point, normal;
        Real depth, force, energy, dissipation, area, peakOverMean;
    };

    // As in Simbody, each spring counts by the moment of its push about the anchor. Any point would
    // do, since the resultant has its moment too.
    Vec3 findCenter() const {
        WeightedMean center;
        for (const ContactDetail& spring : patch_.m_elements) {
            const Vec3& normal = spring.m_patchNormal;
            center.add(dot(spring.m_forceOnSurface2, normal) *
                           ((spring.m_contactPt - anchor_) % normal).norm(),
                       spring.m_contactPt);
        }
        return center.total > 0                       ? center.mean()
               : overlap_.kind == Overlap::Kind::Mesh ? anchor_
                                                      : elastic_.mean();
    }
    static WeightedMean centroidOf(const ContactSurface& mesh, const std::vector<int>& faces) {
        WeightedMean centroid;
        for (const int f : faces) centroid.add(faceOf(mesh, f).area, faceOf(mesh, f).centroid);
        return centroid;
    }

    static const MeshShape::Face& faceOf(const ContactSurface& mesh, int face) {
        return static_cast<const MeshShape&>(mesh.getShape().shape()).faces[face];
    }
    SpringPair pairOf(Real first, Real second) const {
        return {first, second, first_.getMaterial().getDissipation(),
                second_.getMaterial().getDissipation()};
    }

    void addLinear(const Vec3& point, const Vec3& normal, Real depth, Real stiffness,
                   const SpringPair& pair, Real area) {
        add({point, normal, depth, stiffness * depth, stiffness * square(depth) / 2,
             pair.dissipation, area, 1});
    }

    // Hunt and Crossley's dissipation is in proportion to the elastic force, and never pulls. As in
    // Simbody, a spring that would pull drops out with its energy, except at a brick's corner.
    void add(const Spring& spring) {
        const Vec3 velocity = V_S1S2_[1] + V_S1S2_[0] % (spring.point - overlap_.X_S1S2.p());
        const Real rate = -dot(velocity, spring.normal),
                   damping = spring.force * std::max(spring.dissipation * rate, -1.0),
                   push = spring.force + damping;
        elastic_.add(spring.force, spring.point);
        if (push <= 0 && overlap_.kind != Overlap::Kind::BrickHalfSpace) return;
        const Vec3 slip = velocity + rate * spring.normal;
        const Real speed = slip.norm(), drag = push * friction_.stribeck(speed, transitionSpeed_);
        patch_.m_elements.push_back(
            {.m_contactPt = spring.point,
             .m_patchNormal = {spring.normal, true},
             .m_slipVelocity = slip,
             .m_forceOnSurface2 = push * spring.normal - (speed > 0 ? drag / speed : 0) * slip,
             .m_deformation = spring.depth,
             .m_deformationRate = rate,
             .m_patchArea = spring.area,
             .m_peakPressure = spring.peakOverMean * push / spring.area,
             .m_potentialEnergy = spring.energy,
             .m_powerLoss = damping * rate + drag * speed});
    }

    const ContactSurface &first_, &second_;
    const Overlap& overlap_;
    const SpatialVec& V_S1S2_;
    Real transitionSpeed_;
    Friction friction_;
    ContactPatch& patch_;
    WeightedMean elastic_;
    Vec3 anchor_{0};
};

} // namespace

Friction Friction::with(const Friction& other) const {
    return {harmonicMean(atRest, other.atRest), harmonicMean(sliding, other.sliding),
            harmonicMean(viscous, other.viscous)};
}

Real Friction::stribeck(Real slip, Real transitionSpeed) const {
    const Real v = slip / transitionSpeed;
    return viscous * slip + (v >= 3   ? sliding
                             : v >= 1 ? atRest - (atRest - sliding) * stepUp((v - 1) / 2)
                                      : atRest * stepUp(v));
}

Real Friction::hollars(Real slip, Real transitionSpeed) const {
    const Real v = slip / transitionSpeed;
    return viscous * slip + std::min(v, 1.0) * (sliding + 2 * (atRest - sliding) / (1 + square(v)));
}

void calcContactPatch(const SurfaceSet& surfaces, const Overlap& overlap, const SpatialVec& V_S1S2,
                      Real transitionSpeed, ContactPatch& patch) {
    patch.clear();
    PatchMaker maker(surfaces, overlap, V_S1S2, transitionSpeed, patch);
    if (overlap.kind == Overlap::Kind::Mesh) maker.addFoundation();
    else if (overlap.kind == Overlap::Kind::BrickHalfSpace) maker.addBrickCorners();
    else maker.addHertz();
    maker.sumUp();
}

} // namespace carom::detail
