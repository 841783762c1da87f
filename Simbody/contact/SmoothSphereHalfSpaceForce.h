// Contact that is smooth everywhere, for optimizers that take its derivatives.
#pragma once

#include "Simbody/forces/Force.h"

namespace carom::detail {

struct SmoothContactParameters {
    Real stiffness = 1, dissipation = 0, staticFriction = 0, dynamicFriction = 0,
         viscousFriction = 0;
    Real transitionVelocity = 0.01, constantForce = 1e-5, hertzSmoothing = 300,
         huntCrossleySmoothing = 50;
    MobilizedBody sphereBody, halfSpaceBody;
    Vec3 center{0};
    Real radius = NaN;
    Transform halfSpaceFrame;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// Hertz, Hunt-Crossley and friction forces, with each switch replaced by a tanh (Serrancoli and
/// others, 2019). So it acts slightly at a distance. The half-space fills x > 0 of its frame.
/// Each setter invalidates the topology.
class SmoothSphereHalfSpaceForce : public Force {
public:
    explicit SmoothSphereHalfSpaceForce(GeneralForceSubsystem& forces);
    CAROM_DOWNCASTS(SmoothSphereHalfSpaceForce, Force)

    void setParameters(Real stiffness, Real dissipation, Real staticFriction, Real dynamicFriction,
                       Real viscousFriction, Real transitionVelocity, Real cf, Real bd, Real bv);
    void setStiffness(Real stiffness) { upd().stiffness = stiffness; }
    void setDissipation(Real dissipation) { upd().dissipation = dissipation; }
    void setStaticFriction(Real friction) { upd().staticFriction = friction; }
    void setDynamicFriction(Real friction) { upd().dynamicFriction = friction; }
    void setViscousFriction(Real friction) { upd().viscousFriction = friction; }
    void setTransitionVelocity(Real speed) { upd().transitionVelocity = speed; }
    void setConstantContactForce(Real cf) { upd().constantForce = cf; }
    void setHertzSmoothing(Real bd) { upd().hertzSmoothing = bd; }
    void setHuntCrossleySmoothing(Real bv) { upd().huntCrossleySmoothing = bv; }

    void setContactSphereBody(const MobilizedBody& body) { upd().sphereBody = body; }
    void setContactSphereLocationInBody(const Vec3& center) { upd().center = center; }
    void setContactSphereRadius(Real radius) { upd().radius = radius; }
    void setContactHalfSpaceBody(const MobilizedBody& body) { upd().halfSpaceBody = body; }
    void setContactHalfSpaceFrame(const Transform& frame) { upd().halfSpaceFrame = frame; }
    MobilizedBody getBodySphere() const { return get().sphereBody; }
    MobilizedBody getBodyHalfSpace() const { return get().halfSpaceBody; }
    Vec3 getContactSphereLocationInBody() const { return get().center; }
    Real getContactSphereRadius() const { return get().radius; }
    Transform getContactHalfSpaceTransform() const { return get().halfSpaceFrame; }

private:
    const carom::detail::SmoothContactParameters& get() const;
    carom::detail::SmoothContactParameters& upd();
};

} // namespace SimTK::inline carom_abi
