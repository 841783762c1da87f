#include "Simbody/contact/ContactSetForces.h"

#include "Simbody/contact/detail/ContactModels.h"
#include "Simbody/forces/detail/BuiltInForce.h"
#include "Simmath/geometry/detail/MeshShape.h"

namespace carom::detail {

namespace {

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

    std::vector<ContactMaterial> materials; // By surface.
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
    const ContactMaterial* materialOf(int surface) const {
        return surface < std::ssize(materials) && !isNaN(materials[surface].getStiffness())
                   ? &materials[surface]
                   : nullptr;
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
    const ContactMaterial& requireMaterial(int surface) const {
        const ContactMaterial* const material = materialOf(surface);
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
        const ContactMaterial &first = requireMaterial(overlap.surface1),
                              &second = requireMaterial(overlap.surface2);
        if (!first.isValid() || !second.isValid()) return;
        const SpringPair pair(first.getStiffness23(), second.getStiffness23(), first, second);
        const Real depth = overlap.depth,
                   radius = 1 / std::sqrt(overlap.curvatures[0] * overlap.curvatures[1]),
                   force = calcHertzForce(pair.stiffness, radius, depth);
        const Vec3 normal = overlap.X_S1C.z();
        visit(overlap, {overlap.X_S1C.p() + depth * (0.5 - pair.firstShare) * normal,
                        normal,
                        force,
                        0.4 * force * depth,
                        1.5 * pair.dissipation,
                        {first, second}});
    }
};

class FoundationElement final : public ContactSetElement {
public:
    using ContactSetElement::ContactSetElement;

private:
    void listSprings(const State& state, const Overlap& overlap,
                     const Visit& visit) const override {
        if (overlap.kind != Overlap::Kind::Mesh) return;
        const auto isElastic = [&](int surface) {
            return materialOf(surface) &&
                   surfaces()[surface].shape().type == ShapeType::TriangleMesh;
        };
        const Real weight = isElastic(overlap.surface1) && isElastic(overlap.surface2) ? 0.5 : 1;
        for (const bool isFirst : {true, false}) {
            const int own = isFirst ? overlap.surface1 : overlap.surface2;
            if (!isElastic(own)) continue;
            const ContactMaterial& material = *materialOf(own);
            const PlacedSurface& other = surfaces()[isFirst ? overlap.surface2 : overlap.surface1];
            const Transform X_GO = other.poseIn(state),
                            X_OM = isFirst ? ~overlap.X_S1S2 : overlap.X_S1S2;
            for (const int f : isFirst ? overlap.faces1 : overlap.faces2) {
                const MeshShape::Face& face =
                    static_cast<const MeshShape&>(surfaces()[own].shape()).faces[f];
                const Vec3 centroid = X_OM * face.centroid;
                const SurfacePoint nearest = other.shape().nearest(centroid);
                const Real depth = (nearest.point - centroid).norm(),
                           force = weight * material.getStiffness() * face.area * depth;
                if (nearest.distance < 0 && depth > 0)
                    visit(overlap,
                          {X_GO * nearest.point,
                           X_GO.R() * (nearest.point - centroid) / (isFirst ? -depth : depth),
                           force,
                           force * depth / 2,
                           material.getDissipation(),
                           {material, material}});
            }
        }
    }
};

} // namespace

void ContactSetForce::setBodyParameters(ContactSurfaceIndex surface, Real stiffness,
                                        Real dissipation, Real staticFriction, Real dynamicFriction,
                                        Real viscousFriction) {
    requireIndex("The surface given to setBodyParameters", surface, SurfaceSet::MostSurfaces);
    const ContactMaterial material(stiffness, dissipation, staticFriction, dynamicFriction,
                                   viscousFriction);
    std::vector<ContactMaterial>& materials = updElement<ContactSetElement>().materials;
    materials.resize(std::max<std::size_t>(materials.size(), surface + 1));
    materials[surface] = material;
}

void ContactSetForce::setTransitionVelocity(Real speed) {
    updElement<ContactSetElement>().transitionSpeed =
        requirePositive("The transition velocity", speed);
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
