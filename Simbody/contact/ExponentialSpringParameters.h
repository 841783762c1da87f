// The constants of an ExponentialSpringForce.
#pragma once

#include "SimTKcommon/values/Vec.h"

namespace SimTK::inline carom_abi {

/// The defaults are in SI units, and suit a foot on a floor. docs/contact.md gives the equations.
class ExponentialSpringParameters {
public:
    bool operator==(const ExponentialSpringParameters&) const = default;

    /// At the height z, the elastic force is d1 exp(-d2 (z - d0)).
    void setShapeParameters(Real d0, Real d1 = DefaultD1, Real d2 = DefaultD2);
    void getShapeParameters(Real& d0, Real& d1, Real& d2) const { d0 = d0_, d1 = d1_, d2 = d2_; }
    /// In time over length: the damping is in proportion to the elastic force.
    void setNormalViscosity(Real viscosity);
    Real getNormalViscosity() const { return normalViscosity_; }
    /// It may be Infinity.
    void setMaxNormalForce(Real force);
    Real getMaxNormalForce() const { return maxNormalForce_; }

    // Of the spring and damper that tie the station to its anchor.
    void setFrictionElasticity(Real elasticity);
    Real getFrictionElasticity() const { return frictionElasticity_; }
    void setFrictionViscosity(Real viscosity);
    Real getFrictionViscosity() const { return frictionViscosity_; }
    void setElasticityAndViscosityForCriticalDamping(Real elasticity, Real mass = 1);

    /// The speed of the anchor from which friction is wholly kinetic.
    void setSettleVelocity(Real speed);
    Real getSettleVelocity() const { return settleVelocity_; }

    // Those of the default State. A negative one counts as zero, and the other gives way, so that
    // the kinetic one is never the greater.
    void setInitialMuStatic(Real mu);
    Real getInitialMuStatic() const { return muStatic_; }
    void setInitialMuKinetic(Real mu);
    Real getInitialMuKinetic() const { return muKinetic_; }

private:
    static constexpr Real DefaultD1 = 0.5336, DefaultD2 = 1150;

    Real d0_ = 0.0065905, d1_ = DefaultD1, d2_ = DefaultD2;
    Real normalViscosity_ = 0.5, maxNormalForce_ = 1e5;
    Real frictionElasticity_ = 2e4;
    Real frictionViscosity_ = 2 * std::sqrt(frictionElasticity_); // Critical for a mass of 1.
    Real settleVelocity_ = 0.01, muStatic_ = 0.7, muKinetic_ = 0.5;
};

} // namespace SimTK::inline carom_abi
