#include "Simbody/motions/Motion.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Matter.h"

#include <algorithm>

namespace carom::detail {

namespace {

class BuiltInMotion : public Motion::Custom::Implementation {
public:
    bool needsRealizeCalls() const override { return false; }
};

class SteadyMotion final : public BuiltInMotion {
public:
    SteadyMotion(const Mobilizer& mobilizer, Real rate)
        : defaults(checked(rate)), mobilizer_(&mobilizer) {}

    static Real checked(Real rate) { return requireFinite("The rate of a Motion::Steady", rate); }
    int checked(MobilizerUIndex which) const {
        requireIndex("A speed of a Motion::Steady", which, mobilizer_->traits().nu);
        return which;
    }
    const Vec6& rates(const State& state) const {
        return valueAs<Vec6>(mobilizer_->matter().getDiscreteVariable(state, variable_));
    }
    Vec6& updRates(State& state) const {
        return valueAs<Vec6>(mobilizer_->matter().updDiscreteVariable(state, variable_));
    }

    std::string getTypeName() const override { return "Steady"; }
    Motion::Level getLevel(const State&) const override { return Motion::Velocity; }
    void realizeTopology(State& state) const override {
        variable_ = mobilizer_->matter().allocateDiscreteVariable(state, Stage::Velocity,
                                                                  new Value<Vec6>(defaults));
    }
    void calcPrescribedVelocity(const State& state, int nu, Real* u) const override {
        std::copy_n(&rates(state)[0], nu, u);
    }
    void calcPrescribedVelocityDot(const State&, int nu, Real* udot) const override {
        std::fill_n(udot, nu, 0);
    }

    Vec6 defaults;

private:
    const Mobilizer* mobilizer_;
    mutable DiscreteVariableIndex variable_; // Written by realizeTopology() only.
};

class SinusoidMotion final : public BuiltInMotion {
public:
    SinusoidMotion(Motion::Level level, Real amplitude, Real rate, Real phase)
        : level_(level),
          amplitude_(requireFinite("The amplitude of a Motion::Sinusoid", amplitude)),
          rate_(requireFinite("The rate of a Motion::Sinusoid", rate)),
          phase_(requireFinite("The phase of a Motion::Sinusoid", phase)) {}

    std::string getTypeName() const override { return "Sinusoid"; }
    Motion::Level getLevel(const State&) const override { return level_; }
    void calcPrescribedPosition(const State& s, int n, Real* out) const override {
        std::fill_n(out, n, value(s));
    }
    void calcPrescribedPositionDot(const State& s, int n, Real* out) const override {
        std::fill_n(out, n, slope(s));
    }
    void calcPrescribedPositionDotDot(const State& s, int n, Real* out) const override {
        std::fill_n(out, n, -square(rate_) * value(s));
    }
    void calcPrescribedVelocity(const State& s, int n, Real* out) const override {
        std::fill_n(out, n, value(s));
    }
    void calcPrescribedVelocityDot(const State& s, int n, Real* out) const override {
        std::fill_n(out, n, slope(s));
    }
    void calcPrescribedAcceleration(const State& s, int n, Real* out) const override {
        std::fill_n(out, n, value(s));
    }

private:
    Real value(const State& s) const { return amplitude_ * std::sin(rate_ * s.getTime() + phase_); }
    Real slope(const State& s) const {
        return amplitude_ * rate_ * std::cos(rate_ * s.getTime() + phase_);
    }

    Motion::Level level_;
    Real amplitude_;
    Real rate_;
    Real phase_;
};

/// Like a handle, so that Motion::Steady and its kin can ask what any Motion holds.
struct MotionAccess : Motion {
    explicit MotionAccess(const Motion& handle) : Motion(handle) {}
    template <class Kind> Kind* as() const {
        return isEmptyHandle() ? nullptr : dynamic_cast<Kind*>(element().implementation.get());
    }
};

SteadyMotion& steady(const MotionElement& element) {
    return static_cast<SteadyMotion&>(*element.implementation);
}

} // namespace

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::BuiltInMotion;
using carom::detail::failUnimplemented;
using carom::detail::MotionAccess;
using carom::detail::MotionElement;
using carom::detail::SinusoidMotion;
using carom::detail::steady;
using carom::detail::SteadyMotion;

const char* Motion::nameOfLevel(Level level) {
    static constexpr std::array names{"NoLevel", "Acceleration", "Velocity", "Position"};
    carom::detail::requireIndex("A Motion::Level", level + 1, names.size());
    return names[level + 1];
}

const char* Motion::nameOfMethod(Method method) {
    static constexpr std::array names{"NoMethod", "Zero", "Discrete", "Prescribed", "Free", "Fast"};
    carom::detail::requireIndex("A Motion::Method", method + 1, names.size());
    return names[method + 1];
}

MotionElement& Motion::element() const {
    if (!element_) carom::detail::failEmptyHandle("Motion");
    if (element_->mobilizer->motion != element_)
        carom::detail::fail("This Motion was taken from {} by clearMotion(). Make a new one.",
                            element_->mobilizer->describe());
    return *element_;
}

const MobilizedBody& Motion::getMobilizedBody() const { return element().mobilizer->handle(); }

Motion::Level Motion::getLevel(const State& state) const {
    return isDisabled(state) ? NoLevel : element().implementation->getLevel(state);
}
Motion::Method Motion::getLevelMethod(const State& state) const {
    return isDisabled(state) ? NoMethod : element().implementation->getLevelMethod(state);
}

void Motion::calcAllMethods(const State& state, Method& q, Method& u, Method& udot) const {
    const carom::detail::Drive drive{getMobilizedBody().getMobilizedBodyIndex(), getLevel(state),
                                     getLevelMethod(state), false};
    q = drive.methodAt(Position);
    u = drive.methodAt(Velocity);
    udot = drive.methodAt(Acceleration);
}

bool Motion::isDisabled(const State& state) const {
    const carom::detail::Mobilizer& mobilizer = *element().mobilizer;
    return mobilizer.matter().switches(state).isMotionDisabled(mobilizer.index());
}

void Motion::setIsDisabled(State& state, bool disabled) const {
    if (isDisabled(state) == disabled) return;
    const carom::detail::Mobilizer& mobilizer = *element().mobilizer;
    mobilizer.matter().updSwitches(state).setMotionIsDisabled(mobilizer.index(), disabled);
}

bool Motion::isDisabledByDefault() const { return element().isDisabledByDefault; }

void Motion::setDisabledByDefault(bool disabled) {
    element().mobilizer->matter().invalidateSubsystemTopologyCache();
    element().isDisabledByDefault = disabled;
}

Motion::Custom::Custom(MobilizedBody& body, std::unique_ptr<Implementation> implementation)
    : Custom(body, implementation.release()) {}

Motion::Custom::Custom(MobilizedBody& body, Implementation* implementation) {
    std::unique_ptr<Implementation> adopted(implementation);
    if (!adopted)
        carom::detail::failArgument(
            "The Implementation of a Motion::Custom is null. Pass one made with new.");
    if (body.isGround() || body.hasMotion())
        carom::detail::failArgument(
            "A Motion cannot be given to {}, {}.", body.mobilizer().describe(),
            body.isGround() ? "which does not move. Give it to another body"
                            : "which has one already. Call clearMotion() first");
    carom::detail::Matter& matter = body.mobilizer().matter();
    static_cast<Motion&>(*this) =
        matter.adopt(body.getMobilizedBodyIndex(), std::move(adopted)).handle;
}

bool Motion::Custom::isInstanceOf(const Motion& handle) {
    return !handle.isEmptyHandle() && MotionAccess(handle).as<BuiltInMotion>() == nullptr;
}

const Motion::Custom::Implementation& Motion::Custom::getImplementation() const {
    return *element().implementation;
}

Motion::Custom::Implementation* Motion::Custom::Implementation::clone() const {
    failUnimplemented("Motion::Custom::Implementation::clone");
}
void Motion::Custom::Implementation::calcPrescribedPosition(const State&, int, Real*) const {
    failUnimplemented("Motion::Custom::Implementation::calcPrescribedPosition");
}
void Motion::Custom::Implementation::calcPrescribedPositionDot(const State&, int, Real*) const {
    failUnimplemented("Motion::Custom::Implementation::calcPrescribedPositionDot");
}
void Motion::Custom::Implementation::calcPrescribedPositionDotDot(const State&, int, Real*) const {
    failUnimplemented("Motion::Custom::Implementation::calcPrescribedPositionDotDot");
}
void Motion::Custom::Implementation::calcPrescribedVelocity(const State&, int, Real*) const {
    failUnimplemented("Motion::Custom::Implementation::calcPrescribedVelocity");
}
void Motion::Custom::Implementation::calcPrescribedVelocityDot(const State&, int, Real*) const {
    failUnimplemented("Motion::Custom::Implementation::calcPrescribedVelocityDot");
}
void Motion::Custom::Implementation::calcPrescribedAcceleration(const State&, int, Real*) const {
    failUnimplemented("Motion::Custom::Implementation::calcPrescribedAcceleration");
}

Motion::Steady::Steady(MobilizedBody& body, Real rate)
    : Motion(Custom(body, new SteadyMotion(body.mobilizer(), rate))) {}

bool Motion::Steady::isInstanceOf(const Motion& handle) {
    return MotionAccess(handle).as<SteadyMotion>() != nullptr;
}

Motion::Steady& Motion::Steady::setDefaultRate(Real rate) {
    steady(element()).defaults = SteadyMotion::checked(rate);
    element().mobilizer->matter().invalidateSubsystemTopologyCache();
    return *this;
}

Motion::Steady& Motion::Steady::setOneDefaultRate(MobilizerUIndex which, Real rate) {
    SteadyMotion& motion = steady(element());
    motion.defaults[motion.checked(which)] = SteadyMotion::checked(rate);
    element().mobilizer->matter().invalidateSubsystemTopologyCache();
    return *this;
}

Real Motion::Steady::getOneDefaultRate(MobilizerUIndex which) const {
    const SteadyMotion& motion = steady(element());
    return motion.defaults[motion.checked(which)];
}

void Motion::Steady::setRate(State& state, Real rate) const {
    steady(element()).updRates(state) = SteadyMotion::checked(rate);
}

void Motion::Steady::setOneRate(State& state, MobilizerUIndex which, Real rate) const {
    const SteadyMotion& motion = steady(element());
    const int i = motion.checked(which);
    motion.updRates(state)[i] = SteadyMotion::checked(rate);
}

Real Motion::Steady::getOneRate(const State& state, MobilizerUIndex which) const {
    const SteadyMotion& motion = steady(element());
    return motion.rates(state)[motion.checked(which)];
}

Motion::Sinusoid::Sinusoid(MobilizedBody& body, Level level, Real amplitude, Real rate, Real phase)
    : Motion(Custom(body, new SinusoidMotion(level, amplitude, rate, phase))) {}

bool Motion::Sinusoid::isInstanceOf(const Motion& handle) {
    return MotionAccess(handle).as<SinusoidMotion>() != nullptr;
}

} // namespace SimTK::inline carom_abi
