// The force elements that act at the contacts of a GeneralContactSubsystem.
#pragma once

#include "Simbody/contact/GeneralContactSubsystem.h"
#include "Simbody/forces/Force.h"

namespace carom::detail {

class ContactSetForce : public Force {
public:
    /// The numbers mean what those of a ContactMaterial do. Both setters invalidate the topology.
    void setBodyParameters(ContactSurfaceIndex surface, Real stiffness, Real dissipation,
                           Real staticFriction, Real dynamicFriction, Real viscousFriction);
    /// The default is 0.01.
    void setTransitionVelocity(Real speed);
    Real getTransitionVelocity() const;
    ContactSetIndex getContactSetIndex() const;

protected:
    using Force::Force;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// Hertz's force at each PointContact. Both surfaces need their parameters.
class HuntCrossleyForce : public carom::detail::ContactSetForce {
public:
    HuntCrossleyForce(GeneralForceSubsystem& forces, GeneralContactSubsystem& contacts,
                      ContactSetIndex set);
    CAROM_DOWNCASTS(HuntCrossleyForce, Force)
};

/// A spring at each face of the meshes that are given parameters. Its stiffness is in force over
/// area and depth.
class ElasticFoundationForce : public carom::detail::ContactSetForce {
public:
    ElasticFoundationForce(GeneralForceSubsystem& forces, GeneralContactSubsystem& contacts,
                           ContactSetIndex set);
    CAROM_DOWNCASTS(ElasticFoundationForce, Force)
};

} // namespace SimTK::inline carom_abi
