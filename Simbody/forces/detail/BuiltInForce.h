// What the built-in force elements share.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/forces/Force.h"
#include "Simbody/system/detail/Matter.h"

namespace carom::detail {

class BuiltInForce : public ForceElement {
public:
    Real calcPotentialEnergy(const State&) const override { return 0; }
    bool needsRealizeCalls() const override { return false; }
    std::string getTypeName() const override { return name_; }

protected:
    BuiltInForce(const char* name, const GeneralForceSubsystem& forces,
                 const SimbodyMatterSubsystem& matter)
        : name_(name), subsystem_(&forces.getRep()), matter_(&Matter::of(matter)) {
        requireSameSystem(matter);
    }

    const Subsystem::Guts& subsystem() const { return *subsystem_; }
    const Matter& matter() const { return *matter_; }

    MobilizedBody checked(const MobilizedBody& body) const {
        if (&body.mobilizer().matter() != matter_)
            failArgument("{} was given {} of another System. Give it bodies of its own.", name_,
                         body.mobilizer().describe());
        return body;
    }
    Vec3 finite(const char* what, const Vec3& v) const {
        if (!v.isFinite())
            failArgument("The {} of {} is ({}, {}, {}). Give finite numbers.", what, name_,
                         Shown{v[0]}, Shown{v[1]}, Shown{v[2]});
        return v;
    }

private:
    void requireSameSystem(const SimbodyMatterSubsystem& matter) const {
        if (subsystem_->isInSystem() && matter.isInSystem() &&
            &subsystem_->getSystem() != &matter.getSystem())
            failArgument(
                "{} was given forces and bodies of different Systems. Give it those of one.",
                name_);
    }

    const char* name_;
    const Subsystem::Guts* subsystem_;
    const Matter* matter_;
};

/// A force whose parameters are a variable of the State. Changing them invalidates the stage given.
template <class Parameters, Stage::Level Invalidates = Stage::Dynamics>
class ForceWithParameters : public BuiltInForce {
public:
    const Parameters& get(const State& state) const {
        return valueAs<Parameters>(subsystem().getDiscreteVariable(state, variable_));
    }
    Parameters& upd(State& state) const {
        return valueAs<Parameters>(subsystem().updDiscreteVariable(state, variable_));
    }
    void realizeTopology(State& state) const override {
        variable_ = subsystem().allocateDiscreteVariable(state, Invalidates,
                                                         new Value<Parameters>(defaults));
    }

    Parameters defaults{};

protected:
    using BuiltInForce::BuiltInForce;

private:
    mutable DiscreteVariableIndex variable_; // Written by realizeTopology() only.
};

} // namespace carom::detail
