// Exact derivatives of a tree's dynamics, M(q) udot + C(q, u) = tau + the weights. See
// docs/derivatives.md.
#pragma once

#include "Simbody/system/SimbodyMatterSubsystem.h"

namespace carom {

namespace detail {
class DerivativePasses;
} // namespace detail

/// Column j of byQ is for a small move along speed j, which is a change of q[j] where qdot = u.
struct DynamicsSlopes {
    Vector value;
    Matrix byQ, byU;
    Matrix byInput; ///< M for the inverse dynamics, and its inverse for the forward.
};

/// It keeps its work space, so give each thread its own. It ignores the System's forces, and
/// refuses a State that has constraints, locks or Motions.
class DynamicsDerivatives {
public:
    /// The System's topology must have been realized.
    DynamicsDerivatives(const SimbodyMatterSubsystem& matter, const Vec3& gravity);
    DynamicsDerivatives(DynamicsDerivatives&&) noexcept;
    DynamicsDerivatives& operator=(DynamicsDerivatives&&) noexcept;
    ~DynamicsDerivatives();

    // These need stage Position. A result holds until the next call.
    /// Of the tau that gives udot.
    const DynamicsSlopes& ofInverseDynamics(const State& state, const Vector& udot);
    /// Of the udot that tau gives.
    const DynamicsSlopes& ofForwardDynamics(const State& state, const Vector& tau);

private:
    std::unique_ptr<detail::DerivativePasses> passes_;
};

} // namespace carom
