#include "Simbody/contact/SmoothSphereHalfSpaceForce.h"

#include "Simbody/contact/detail/ContactModels.h"
#include "Simbody/contact/detail/ParameterChecks.h"

namespace carom::detail {

namespace {

Real smoothSwitch(Real x) { return (1 + std::tanh(x)) / 2; }

class SmoothContactElement final : public ForceElement {
public:
    explicit SmoothContactElement(const GeneralForceSubsystem& forces) : forces_(forces.getRep()) {}

    void realizeTopology(State&) const override {
        requireOwnBody(given.sphereBody, "setContactSphereBody");
        requireOwnBody(given.halfSpaceBody, "setContactHalfSpaceBody");
        if (isNaN(given.radius))
            failArgument(
                "A SmoothSphereHalfSpaceForce has no radius. Call setContactSphereRadius.");
        const ParameterChecks check{"a SmoothSphereHalfSpaceForce"};
        check.positive("radius", given.radius);
        check.finite("sphere's location", given.center);
        check.finite("half-space frame", given.halfSpaceFrame);
        check.nonNegative("stiffness", given.stiffness);
        check.nonNegative("dissipation", given.dissipation);
        check.nonNegative("static friction", given.staticFriction);
        check.nonNegative("dynamic friction", given.dynamicFriction);
        check.nonNegative("viscous friction", given.viscousFriction);
        check.positive("transition velocity", given.transitionVelocity);
        check.nonNegative("constant contact force", given.constantForce);
        check.nonNegative("Hertz smoothing", given.hertzSmoothing);
        check.nonNegative("Hunt-Crossley smoothing", given.huntCrossleySmoothing);
    }

    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const override {
        const auto [point, normal, depth, elastic] = press(state);
        const MobilizedBody &sphere = given.sphereBody, &floor = given.halfSpaceBody;
        const Vec3 onSphere = sphere.findStationAtGroundPoint(state, point),
                   onFloor = floor.findStationAtGroundPoint(state, point);
        const Vec3 velocity = sphere.findStationVelocityInGround(state, onSphere) -
                              floor.findStationVelocityInGround(state, onFloor);
        const Real rate = -dot(velocity, normal), c = 1.5 * given.dissipation;
        const Real push = elastic * (1 + c * rate) *
                          (c > 0 ? smoothSwitch(given.huntCrossleySmoothing * (rate + 1 / c)) : 1);

        const Vec3 slip = velocity + rate * normal;
        const Real speed = std::sqrt(slip.normSqr() + given.constantForce);
        const Real friction =
            Friction{given.staticFriction, given.dynamicFriction, given.viscousFriction}.hollars(
                speed, given.transitionVelocity);
        const Vec3 force = push * (normal - (speed > 0 ? friction / speed : 0) * slip);
        sphere.applyForceToBodyPoint(state, onSphere, force, bodyForces);
        floor.applyForceToBodyPoint(state, onFloor, -force, bodyForces);
    }

    Real calcPotentialEnergy(const State& state) const override {
        const Pressing pressing = press(state);
        return 0.4 * pressing.force * pressing.depth;
    }
    bool needsRealizeCalls() const override { return false; }
    std::string getTypeName() const override { return "SmoothSphereHalfSpaceForce"; }

    SmoothContactParameters given;

private:
    struct Pressing {
        Vec3 point, normal;
        Real depth, force;
    };

    void requireOwnBody(const MobilizedBody& body, const char* setter) const {
        if (body.isEmptyHandle())
            failArgument("A SmoothSphereHalfSpaceForce lacks a body. Call {}.", setter);
        if (!body.getMatterSubsystem().isInSameSystem(forces_.getOwnerSubsystemHandle()))
            failArgument("A SmoothSphereHalfSpaceForce was given body {} of another System. Call "
                         "{} with one of its own.",
                         int(body.getMobilizedBodyIndex()), setter);
    }

    Pressing press(const State& state) const {
        const Transform X_GH = given.halfSpaceBody.getBodyTransform(state) * given.halfSpaceFrame;
        const Vec3 center = given.sphereBody.findStationLocationInGround(state, given.center),
                   normal = -X_GH.x();
        const Real depth = given.radius - dot(center - X_GH.p(), normal);
        const Real hertz = calcHertzForce(std::pow(given.stiffness, 2.0 / 3) / 2, given.radius,
                                          std::sqrt(square(depth) + given.constantForce));
        return {center - (given.radius - depth / 2) * normal, normal, depth,
                hertz * smoothSwitch(given.hertzSmoothing * depth)};
    }

    const Subsystem::Guts& forces_;
};

} // namespace

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::SmoothContactElement;

SmoothSphereHalfSpaceForce::SmoothSphereHalfSpaceForce(GeneralForceSubsystem& forces)
    : Force(forces, std::make_unique<SmoothContactElement>(forces)) {}
bool SmoothSphereHalfSpaceForce::isInstanceOf(const Force& handle) {
    return holds<SmoothContactElement>(handle);
}

const carom::detail::SmoothContactParameters& SmoothSphereHalfSpaceForce::get() const {
    return element<SmoothContactElement>().given;
}
carom::detail::SmoothContactParameters& SmoothSphereHalfSpaceForce::upd() {
    return updElement<SmoothContactElement>().given;
}

void SmoothSphereHalfSpaceForce::setParameters(Real stiffness, Real dissipation,
                                               Real staticFriction, Real dynamicFriction,
                                               Real viscousFriction, Real transitionVelocity,
                                               Real cf, Real bd, Real bv) {
    setStiffness(stiffness);
    setDissipation(dissipation);
    setStaticFriction(staticFriction);
    setDynamicFriction(dynamicFriction);
    setViscousFriction(viscousFriction);
    setTransitionVelocity(transitionVelocity);
    setConstantContactForce(cf);
    setHertzSmoothing(bd);
    setHuntCrossleySmoothing(bv);
}

} // namespace SimTK::inline carom_abi
