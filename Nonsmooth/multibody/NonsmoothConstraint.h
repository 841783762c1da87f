// Any nonsmooth law on a MultibodySystem.
#pragma once

#include "Nonsmooth/laws/NonSmoothLaw.h"
#include "Nonsmooth/path/ContactStatus.h"
#include "Simbody/constraints/Constraint.h"

namespace carom {

namespace detail {
class ContactSubsystem;
} // namespace detail

/// Puts the equations of a built-in constraint under a law: its errors become the gaps and the
/// rates. A PlasticityNSL on a ConstantCoordinate makes a plastic hinge, and a CohesiveNSL on a
/// PointInPlane makes glue. The constraint itself is disabled. This is a handle to what the System
/// owns.
class NonsmoothConstraint {
public:
    NonsmoothConstraint() = default;
    NonsmoothConstraint(const Constraint& constraint, std::shared_ptr<const NonSmoothLaw> law);

    // With a number for each equation. Impulses and forces are those applied, along the errors.
    Vector getGap(const State& state) const;
    Vector getRate(const State& state) const;
    /// Of the last step, or of the last impact if the contact is event-driven.
    Vector getImpulse(const State& state) const;
    /// The mean over the last step, or the present force if the contact is event-driven.
    Vector getForce(const State& state) const;
    Vector getLawMemory(const State& state) const;
    ContactStatus getStatus(const State& state, int row = 0) const;

private:
    const detail::ContactSubsystem& owner() const;

    const detail::ContactSubsystem* owner_ = nullptr;
    int site_ = -1;
};

/// Dry friction on one speed of a joint. It holds against a force or a torque up to the limit.
class JointFriction : public NonsmoothConstraint {
public:
    JointFriction() = default;
    JointFriction(MobilizedBody& body, MobilizerUIndex which, Real limit);
};

} // namespace carom
