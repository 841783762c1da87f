#include "Nonsmooth/multibody/NonsmoothConstraint.h"

#include "Nonsmooth/laws/Laws.h"
#include "Nonsmooth/multibody/detail/ContactSubsystem.h"
#include "SimTKcommon/errors/detail/Parameters.h"
#include "Simbody/constraints/MobilityConstraints.h"

namespace carom {

NonsmoothConstraint::NonsmoothConstraint(const Constraint& constraint,
                                         std::shared_ptr<const NonSmoothLaw> law) {
    Constraint own = constraint;
    own.setDisabledByDefault(true);
    detail::ContactSubsystem& contacts = detail::ContactSubsystem::of(own.updMatterSubsystem());
    site_ = contacts.adopt(own, std::move(law));
    owner_ = &contacts;
}

const detail::ContactSubsystem& NonsmoothConstraint::owner() const {
    if (!owner_) detail::failEmptyHandle("NonsmoothConstraint");
    return *owner_;
}

Vector NonsmoothConstraint::getGap(const State& state) const {
    return owner().readGaps(state, site_);
}
Vector NonsmoothConstraint::getRate(const State& state) const {
    return owner().readRates(state, site_);
}
Vector NonsmoothConstraint::getImpulse(const State& state) const {
    return owner().readImpulses(state, site_);
}
Vector NonsmoothConstraint::getForce(const State& state) const {
    return owner().readForces(state, site_);
}
Vector NonsmoothConstraint::getLawMemory(const State& state) const {
    return owner().readLawMemory(state, site_);
}
ContactStatus NonsmoothConstraint::getStatus(const State& state, int row) const {
    return owner().readStatus(state, site_, row);
}

namespace {

NonsmoothConstraint makeJointFriction(MobilizedBody& body, MobilizerUIndex which, Real limit) {
    detail::requireMagnitude("limit", "a JointFriction", limit);
    return {Constraint::ConstantSpeed(body, which, 0),
            std::make_shared<RelayNSL>(1, -limit, limit)};
}

} // namespace

JointFriction::JointFriction(MobilizedBody& body, MobilizerUIndex which, Real limit)
    : NonsmoothConstraint(makeJointFriction(body, which, limit)) {}

} // namespace carom
