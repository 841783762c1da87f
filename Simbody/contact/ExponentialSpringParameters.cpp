#include "Simbody/contact/ExponentialSpringParameters.h"

#include "Simbody/contact/detail/ParameterChecks.h"

namespace SimTK::inline carom_abi {

namespace {
constexpr carom::detail::ParameterChecks SpringParameter{"an exponential spring"};
} // namespace

void ExponentialSpringParameters::setShapeParameters(Real d0, Real d1, Real d2) {
    SpringParameter.finite("height d0", d0);
    SpringParameter.positive("force d1", d1);
    SpringParameter.positive("steepness d2", d2);
    d0_ = d0, d1_ = d1, d2_ = d2;
}

void ExponentialSpringParameters::setNormalViscosity(Real viscosity) {
    normalViscosity_ = SpringParameter.nonNegative("normal viscosity", viscosity);
}

void ExponentialSpringParameters::setMaxNormalForce(Real force) {
    maxNormalForce_ =
        force == Infinity ? force : SpringParameter.positive("maximum normal force", force);
}

void ExponentialSpringParameters::setFrictionElasticity(Real elasticity) {
    frictionElasticity_ = SpringParameter.positive("friction elasticity", elasticity);
}

void ExponentialSpringParameters::setFrictionViscosity(Real viscosity) {
    frictionViscosity_ = SpringParameter.nonNegative("friction viscosity", viscosity);
}

void ExponentialSpringParameters::setElasticityAndViscosityForCriticalDamping(Real elasticity,
                                                                              Real mass) {
    SpringParameter.positive("mass for critical damping", mass);
    setFrictionElasticity(elasticity);
    setFrictionViscosity(2 * std::sqrt(elasticity * mass));
}

void ExponentialSpringParameters::setSettleVelocity(Real speed) {
    settleVelocity_ = SpringParameter.positive("settle velocity", speed);
}

void ExponentialSpringParameters::setInitialMuStatic(Real mu) {
    muStatic_ = std::max(SpringParameter.finite("static friction", mu), 0.0);
    muKinetic_ = std::min(muKinetic_, muStatic_);
}

void ExponentialSpringParameters::setInitialMuKinetic(Real mu) {
    muKinetic_ = std::max(SpringParameter.finite("kinetic friction", mu), 0.0);
    muStatic_ = std::max(muStatic_, muKinetic_);
}

} // namespace SimTK::inline carom_abi
