#include "Simbody/contact/ContactSetForces.h"

#include "Simbody/contact/detail/ContactModels.h"
#include "Simbody/contact/detail/ParameterChecks.h"
#include "Simbody/forces/detail/BuiltInForce.h"
#include "Simmath/geometry/detail/MeshShape.h"

#include <map>

namespace carom::detail {

namespace {

/// Unlike a ContactMaterial, it may have more dynamic friction than static, as in Simbody.
struct BodyParameters {
    Real stiffness, stiffness23, dissipation;
    Friction friction;
};

/// Derived classes list the springs, in Ground, and this applies them.
class ContactSetElement : public BuiltInForce {
public:
    ContactSetElement(const char* name, const GeneralForceSubsystem& forces,
                      const GeneralContactSubsystem& contacts, ContactSetIndex givenSet)
        : BuiltInForce(name, forces,
                       MultibodySystem::downcast(contacts.getSystem()).getMatterSubsystem()),
          set(givenSet), contacts_(GeneralContactSubsystem::downcast(
                             contacts.getSubsystemGuts().getOwnerSubsystemHandle())),
          surfaces_(contacts.surfaces(set)) {}

    void realizeTopology(State&) const override {
        if (!materials.empty() && materials.rbegin()->first >= surfaces_.size())
            failArgument("{} has parameters for surface {}, but its contact set has {} surfaces. "
                         "Number them from 0, in the order of addBody.",
                         getTypeName(), materials.rbegin()->first, surfaces_.size());
    }

    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const final {
        forEachSpring(state, [&](const Overlap& overlap, const Spring& spring) {
            const MobilizedBody &first = surfaces_[overlap.surface1].body,
                                &second = surfaces_[overlap.surface2].body;
            const Vec3 onFirst = first.findStationAtGroundPoint(state, spring.point),
                       onSecond = second.findStationAtGroundPoint(state, spring.point);
            const Vec3 velocity = second.findStationVelocityInGround(state, onSecond) -
                                  first.findStationVelocityInGround(state, onFirst);
            const Real rate = -dot(velocity, spring.normal),
                       push = spring.force * (1 + spring.dissipation * rate);
            if (push <= 0) return;
            const Vec3 slip = velocity + rate * spring.normal;
            const Real speed = slip.norm();
            const Vec3 force =
                push *
                (spring.normal -
                 (speed > 0 ? spring.friction.hollars(speed, transitionSpeed) / speed : 0) * slip);
            first.applyForceToBodyPoint(state, onFirst, -force, bodyForces);
            second.applyForceToBodyPoint(state, onSecond, force, bodyForces);
        });
    }

    Real calcPotentialEnergy(const State& state) const final {
        Real energy = 0;
        forEachSpring(state,
                      [&](const Overlap&, const Spring& spring) { energy += spring.energy; });
        return energy;
    }

    std::map<int, BodyParameters> materials; // By surface.
    Real transitionSpeed = 0.01;
    const ContactSetIndex set;

protected:
    struct Spring {
        Vec3 point;
        Vec3 normal; // From the first surface to the second.
        Real force, energy, dissipation;
        Friction friction;
    };
    using Visit = std::function<void(const Overlap&, const Spring&)>;

    virtual void listSprings(const State& state, const Overlap& overlap,
                             const Visit& visit) const = 0;
    const SurfaceSet& surfaces() const { return surfaces_; }
    const BodyParameters* materialOf(int surface) const {
        const auto found = materials.find(surface);
        return found == materials.end() ? nullptr : &found->second;
    }

private:
    template <class Function>
    void forEachSpring(const State& state, const Function& function) const {
        const Visit visit = std::cref(function); // A reference, so that it allocates nothing.
        for (const Contact& contact : contacts_.getContacts(state, set))
            listSprings(state, contact.overlap, visit);
    }

    const GeneralContactSubsystem& contacts_;
    const SurfaceSet& surfaces_;
};

class HuntCrossleyElement final : public ContactSetElement {
public:
    using ContactSetElement::ContactSetElement;

private:
    const BodyParameters& requireMaterial(int surface) const {
        const BodyParameters* const material = materialOf(surface);
        if (!material)
            fail("A HuntCrossleyForce has no parameters for {}, which is in contact. Call "
                 "setBodyParameters for it.",
                 surfaces().describe(surface));
        return *material;
    }

    void listSprings(const State&, const Overlap& overlap, const Visit& visit) const override {
        if (overlap.kind == Overlap::Kind::BrickHalfSpace)
            fail("A HuntCrossleyForce has no model for {} on a half-space. Use a "
                 "CompliantContactSubsystem.",
                 surfaces().describe(overlap.surface2));
        if (overlap.kind != Overlap::Kind::PointInGround) return;
        const BodyParameters &first = requireMaterial(overlap.surface1),
                             &second = requireMaterial(overlap.surface2);
        if (first.stiffness == 0 || second.stiffness == 0) return;
        const SpringPair pair(first.stiffness23, second.stiffness23, first.dissipation,
                              second.dissipation);
        const Real depth = overlap.depth,
                   radius = 1 / std::sqrt(overlap.curvatures[0] * overlap.curvatures[1]),
                   force = calcHertzForce(pair.stiffness, radius, depth);
        const Vec3 normal = overlap.X_S1C.z();
        visit(overlap, {.point = overlap.X_S1C.p() + depth * (0.5 - pair.firstShare) * normal,
                        .normal = normal,
                        .force = force,
                        .energy = 0.4 * force * depth,
                        .dissipation = 1.5 * pair.dissipation,
                        .friction = first.friction.with(second.friction)});
    }
};

class FoundationElement final : public ContactSetElement {
public:
    using ContactSetElement::ContactSetElement;

    void realizeTopology(State& state) const override {
        ContactSetElement::realizeTopology(state);
        for (const auto& [surface, material] : materials)
            if (surfaces()[surface].shape().type != ShapeType::TriangleMesh)
                failArgument("ElasticFoundationForce has parameters for {}. Give them only to a "
                             "TriangleMesh.",
                             surfaces().describe(surface));
    }

private:
    void listSprings(const State& state, const Overlap& overlap,
                     const Visit& visit) const override {
        if (overlap.kind != Overlap::Kind::Mesh) return;
        const Real weight = materialOf(overlap.surface1) && materialOf(overlap.surface2) ? 0.5 : 1;
        for (const bool isFirst : {true, false}) {
            const int own = isFirst ? overlap.surface1 : overlap.surface2;
            const BodyParameters* const material = materialOf(own);
            if (!material) continue;
            const PlacedSurface& other = surfaces()[isFirst ? overlap.surface2 : overlap.surface1];
            const Transform X_GO = other.poseIn(state),
                            X_OM = isFirst ? ~overlap.X_S1S2 : overlap.X_S1S2;
            for (const int f : isFirst ? overlap.faces1 : overlap.faces2) {
                const MeshShape::Face& face =
                    static_cast<const MeshShape&>(surfaces()[own].shape()).faces[f];
                const Vec3 centroid = X_OM * face.centroid;
                const SurfacePoint nearest = other.shape().nearest(centroid);
                const Real depth = (nearest.point - centroid).norm(),
                           force = weight * material->stiffness * face.area * depth;
                if (nearest.distance < 0 && depth > 0)
                    visit(overlap, {.point = X_GO * nearest.point,
                                    .normal = X_GO.R() * (nearest.point - centroid) /
                                              (isFirst ? -depth : depth),
                                    .force = force,
                                    .energy = force * depth / 2,
                                    .dissipation = material->dissipation,
                                    .friction = material->friction});
            }
        }
    }
};

} // namespace

void ContactSetForce::setBodyParameters(ContactSurfaceIndex surface, Real stiffness,
                                        Real dissipation, Real staticFriction, Real dynamicFriction,
                                        Real viscousFriction) {
    requireIndex("The surface given to setBodyParameters", surface, SurfaceSet::MostSurfaces);
    const std::string owner = fmt::format("surface {} of {}", int(surface), describe());
    const ParameterChecks check{owner};
    const BodyParameters given{
        .stiffness = check.nonNegative("stiffness", stiffness),
        .stiffness23 = std::pow(stiffness, 2.0 / 3),
        .dissipation = check.nonNegative("dissipation", dissipation),
        .friction = {check.nonNegative("static friction", staticFriction),
                     check.nonNegative("dynamic friction", dynamicFriction),
                     check.nonNegative("viscous friction", viscousFriction)}};
    updElement<ContactSetElement>().materials[surface] = given;
}

void ContactSetForce::setTransitionVelocity(Real speed) {
    ParameterChecks{describe()}.positive("transition velocity", speed);
    updElement<ContactSetElement>().transitionSpeed = speed;
}
Real ContactSetForce::getTransitionVelocity() const {
    return element<ContactSetElement>().transitionSpeed;
}
ContactSetIndex ContactSetForce::getContactSetIndex() const {
    return element<ContactSetElement>().set;
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::FoundationElement;
using carom::detail::HuntCrossleyElement;

HuntCrossleyForce::HuntCrossleyForce(GeneralForceSubsystem& forces,
                                     GeneralContactSubsystem& contacts, ContactSetIndex set)
    : ContactSetForce(forces, std::make_unique<HuntCrossleyElement>("HuntCrossleyForce", forces,
                                                                    contacts, set)) {}
bool HuntCrossleyForce::isInstanceOf(const Force& handle) {
    return holds<HuntCrossleyElement>(handle);
}

ElasticFoundationForce::ElasticFoundationForce(GeneralForceSubsystem& forces,
                                               GeneralContactSubsystem& contacts,
                                               ContactSetIndex set)
    : ContactSetForce(forces, std::make_unique<FoundationElement>("ElasticFoundationForce", forces,
                                                                  contacts, set)) {}
bool ElasticFoundationForce::isInstanceOf(const Force& handle) {
    return holds<FoundationElement>(handle);
}

} // namespace SimTK::inline carom_abi
