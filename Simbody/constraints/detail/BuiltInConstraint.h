// What the built-in constraint elements share.
#pragma once

#include "SimTKcommon/errors/detail/Parameters.h"
#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "Simbody/system/detail/Instant.h"

namespace carom::detail {

class BuiltInConstraint : public ConstraintElement {
public:
    bool needsRealizeCalls() const override { return false; }
    std::string getTypeName() const override { return name_; }

    /// In the order in which the handle's constructor takes them.
    const MobilizedBody& given(int which) const { return given_[which]; }

    template <class Value> void requireFinite(const char* what, const Value& value) const {
        if (!value.isFinite())
            failArgument("The {} of {} holds NaN or infinity. Give finite numbers, and no "
                         "direction of length zero.",
                         what, describe());
    }
    void requireFinite(const char* what, Real value) const {
        requireNumber(what, [this] { return describe(); }, value);
    }
    void requireLength(const char* what, Real value) const {
        requireMagnitude(what, [this] { return describe(); }, value);
    }

protected:
    BuiltInConstraint(const char* name, const SimbodyMatterSubsystem& matter,
                      const EquationCounts& counts)
        : ConstraintElement(matter, counts), name_(name), matter_(&Matter::of(matter)) {}

    const Matter& matter() const { return *matter_; }
    ConstrainedBodyIndex takeBody(const MobilizedBody& body) {
        return addConstrainedBody(given_.emplace_back(body));
    }
    ConstrainedMobilizerIndex takeMobilizer(const MobilizedBody& body) {
        return addConstrainedMobilizer(given_.emplace_back(body));
    }

private:
    const char* name_;
    const Matter* matter_;
    std::vector<MobilizedBody> given_;
};

/// Parameters name the first stage that a change invalidates, or Topology if a State cannot change
/// them.
template <class Parameters> class ConstraintWithParameters : public BuiltInConstraint {
public:
    static constexpr bool IsInState = Parameters::Invalidates != Stage::Topology;

    /// Throws for values that have no meaning.
    virtual void check(const Parameters& parameters) const = 0;

    const Parameters& get(const State& state) const {
        if constexpr (IsInState)
            return valueAs<Parameters>(matter().getDiscreteVariable(state, variable_));
        else return defaults;
    }
    Parameters& upd(State& state) const {
        return valueAs<Parameters>(matter().updDiscreteVariable(state, variable_));
    }
    void realizeTopology(State& state) const override {
        if constexpr (IsInState)
            variable_ = matter().allocateDiscreteVariable(state, Parameters::Invalidates,
                                                          new Value<Parameters>(defaults));
    }

    void calcDecorativeGeometryAndAppend(const State& state, Stage stage,
                                         Array_<DecorativeGeometry>& geometry) const final {
        if (stage == Stage::Position && this->getMatterSubsystem().getShowDefaultGeometry())
            draw(state, geometry);
    }

    Parameters defaults;

protected:
    using BuiltInConstraint::BuiltInConstraint;

    /// Its default geometry.
    virtual void draw(const State&, Array_<DecorativeGeometry>&) const {}

private:
    mutable DiscreteVariableIndex variable_; // Written by realizeTopology() only.
};

/// Adds an element, made from the arguments, to its subsystem, once its parameters have been
/// checked.
template <class Element, class Parameters, class... Arguments>
Constraint makeConstraint(const Parameters& parameters, Arguments&&... arguments) {
    auto element = std::make_unique<Element>(std::forward<Arguments>(arguments)...);
    element->check(parameters);
    element->defaults = parameters;
    return Constraint(std::move(element));
}

template <class Parameters>
const ConstraintWithParameters<Parameters>& elementWith(const Constraint& handle) {
    return static_cast<const ConstraintWithParameters<Parameters>&>(handle.element());
}

template <class Derived, class Parameters>
bool ConstraintWith<Derived, Parameters>::isInstanceOf(const Constraint& handle) {
    return !handle.isEmptyHandle() &&
           dynamic_cast<const ConstraintWithParameters<Parameters>*>(&handle.element()) != nullptr;
}
template <class Derived, class Parameters>
const MobilizedBody& ConstraintWith<Derived, Parameters>::body(int which) const {
    return elementWith<Parameters>(*this).given(which).mobilizer().handle();
}
template <class Derived, class Parameters>
const Parameters& ConstraintWith<Derived, Parameters>::defaults() const {
    return elementWith<Parameters>(*this).defaults;
}
template <class Derived, class Parameters>
const Parameters& ConstraintWith<Derived, Parameters>::in(const State& state) const {
    return elementWith<Parameters>(*this).get(state);
}
template <class Derived, class Parameters>
void ConstraintWith<Derived, Parameters>::storeDefaults(const Parameters& parameters) {
    elementWith<Parameters>(*this).check(parameters);
    static_cast<ConstraintWithParameters<Parameters>&>(updElement()).defaults = parameters;
}
template <class Derived, class Parameters>
void ConstraintWith<Derived, Parameters>::store(State& state, const Parameters& parameters) const {
    elementWith<Parameters>(*this).check(parameters);
    elementWith<Parameters>(*this).upd(state) = parameters;
}

} // namespace carom::detail
