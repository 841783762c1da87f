// Contact between a point of a body and a plane in Ground, with friction that can grip.
#pragma once

#include "Simbody/contact/ExponentialSpringParameters.h"
#include "Simbody/forces/Force.h"

namespace SimTK::inline carom_abi {

/// The plane pushes the station along the z of its frame P, with a force that falls exponentially
/// with the height (Anderson and Pandy, 1999). A damped spring ties the station to an anchor in the
/// plane, and drags the anchor along at the limit of friction. docs/contact.md gives the equations.
///
/// Vectors are in Ground, or in P if `inGround` is false.
class ExponentialSpringForce : public Force {
public:
    ExponentialSpringForce(GeneralForceSubsystem& forces, const Transform& X_GP,
                           const MobilizedBody& body, const Vec3& station,
                           const ExponentialSpringParameters& parameters = {});
    CAROM_DOWNCASTS(ExponentialSpringForce, Force)

    const Transform& getContactPlaneTransform() const;
    const MobilizedBody& getBody() const;
    const Vec3& getStation() const;
    /// Invalidates the topology.
    void setParameters(const ExponentialSpringParameters& parameters);
    const ExponentialSpringParameters& getParameters() const;

    // A negative one counts as zero, and the other gives way, so that the kinetic one is never the
    // greater.
    void setMuStatic(State& state, Real mu) const;
    Real getMuStatic(const State& state) const;
    void setMuKinetic(State& state, Real mu) const;
    Real getMuKinetic(const State& state) const;
    /// Puts the anchor under the station, which relaxes the spring.
    void resetAnchorPoint(State& state) const;

    /// Needs stage Position.
    Vec3 getStationPosition(const State& state, bool inGround = true) const;
    /// Needs stage Velocity.
    Vec3 getStationVelocity(const State& state, bool inGround = true) const;

    // These need stage Dynamics.
    Vec3 getForce(const State& state, bool inGround = true) const;
    Vec3 getNormalForce(const State& state, bool inGround = true) const;
    Vec3 getNormalForceElasticPart(const State& state, bool inGround = true) const;
    Vec3 getNormalForceDampingPart(const State& state, bool inGround = true) const;
    Vec3 getFrictionForce(const State& state, bool inGround = true) const;
    Vec3 getFrictionForceElasticPart(const State& state, bool inGround = true) const;
    Vec3 getFrictionForceDampingPart(const State& state, bool inGround = true) const;
    Real getMu(const State& state) const;
    Real getFrictionForceLimit(const State& state) const;
    /// From 0, if it sticks, to 1. It and the anchor are those that the next step starts with.
    Real getSliding(const State& state) const;
    Vec3 getAnchorPointPosition(const State& state, bool inGround = true) const;

    // Discrete variables of the force subsystem. The anchor is a Vec3 in P, and the others are
    // Real.
    DiscreteVariableIndex getMuStaticStateIndex() const;
    DiscreteVariableIndex getMuKineticStateIndex() const;
    DiscreteVariableIndex getSlidingStateIndex() const;
    DiscreteVariableIndex getAnchorPointStateIndex() const;

private:
    Vec3 expressed(const Vec3& v_P, bool inGround) const;
};

} // namespace SimTK::inline carom_abi
