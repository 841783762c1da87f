// Force elements: the interface that they all implement, and the handle to one.
#pragma once

#include "Simbody/forces/ForceSubsystem.h"
#include "Simbody/system/MultibodySystem.h"

namespace SimTK::inline carom_abi {
class Force;
class GeneralForceSubsystem;
} // namespace SimTK::inline carom_abi

namespace carom {

namespace detail {
class ForceSet;
} // namespace detail

/// Built-in forces and users' alike implement this.
class ForceElement : public StagedElement {
public:
    /// Adds to the arrays. Body forces are expressed in Ground and act at the body origins.
    virtual void calcForce(const State& state, Vector_<SpatialVec>& bodyForces,
                           Vector_<Vec3>& particleForces, Vector& mobilityForces) const = 0;
    virtual Real calcPotentialEnergy(const State& state) const = 0;
    /// Saying which bodies it joins keeps the Jacobians of DAE methods and statics sparse.
    virtual void declareCouplings(const State&, Couplings& couplings) const {
        couplings.joinEverything();
    }
    /// Returns false if ForceSlopes cannot describe it. Derivatives then come from differences.
    virtual bool addSlopes(const State&, ForceSlopes&) const { return false; }
    /// Hints that Simbody takes. Carom evaluates every force afresh, in order.
    virtual bool dependsOnlyOnPositions() const { return false; }
    virtual bool shouldBeParallelIfPossible() const { return false; }
};

} // namespace carom

namespace SimTK::inline carom_abi {

/// A handle to an element that its GeneralForceSubsystem owns.
class Force {
public:
    class Custom;
    class Gravity;
    class UniformGravity;
    class GlobalDamper;
    class ConstantForce;
    class ConstantTorque;
    class TwoPointLinearSpring;
    class TwoPointLinearDamper;
    class TwoPointConstantForce;
    class MobilityLinearSpring;
    class MobilityLinearDamper;
    class MobilityLinearStop;
    class MobilityConstantForce;
    class MobilityDiscreteForce;
    class DiscreteForces;
    class LinearBushing;
    class Thermostat;

    Force() = default;

    bool isEmptyHandle() const { return set_ == nullptr; }
    ForceIndex getForceIndex() const { return index_; }
    operator ForceIndex() const { return index_; }
    const GeneralForceSubsystem& getForceSubsystem() const;
    /// Such as "force element 2 (Force::Gravity)".
    std::string describe() const;

    void disable(State& state) const;
    void enable(State& state) const;
    bool isDisabled(const State& state) const;
    void setDisabledByDefault(bool disabled);
    bool isDisabledByDefault() const;

    /// Sizes the arrays, and sets them to this element's forces, or to zero if it is disabled.
    void calcForceContribution(const State& state, Vector_<SpatialVec>& bodyForces,
                               Vector_<Vec3>& particleForces, Vector& mobilityForces) const;
    Real calcPotentialEnergyContribution(const State& state) const;

protected:
    Force(GeneralForceSubsystem& forces, std::unique_ptr<carom::ForceElement> element);

    template <class Element = carom::ForceElement> const Element& element() const {
        return static_cast<const Element&>(anyElement());
    }
    /// Invalidates the topology.
    template <class Element = carom::ForceElement> Element& updElement() {
        invalidateTopology();
        return const_cast<Element&>(element<Element>());
    }
    template <class Element> static bool holds(const Force& handle) {
        return !handle.isEmptyHandle() &&
               dynamic_cast<const Element*>(&handle.anyElement()) != nullptr;
    }

private:
    friend class carom::detail::ForceSet;
    carom::detail::ForceSet& set() const;
    const carom::ForceElement& anyElement() const;
    void invalidateTopology();

    carom::detail::ForceSet* set_ = nullptr;
    ForceIndex index_;
};

/// A force of the user's own. It adopts the Implementation, which the caller may go on using.
class Force::Custom : public Force {
public:
    class Implementation : public carom::ForceElement {};

    Custom() = default;
    Custom(GeneralForceSubsystem& forces, Implementation* implementation);
    Custom(GeneralForceSubsystem& forces, std::unique_ptr<Implementation> implementation);
    CAROM_DOWNCASTS(Custom, Force)

    const Implementation& getImplementation() const { return element<Implementation>(); }
    Implementation& updImplementation() { return const_cast<Implementation&>(getImplementation()); }
};

/// Holds any number of force elements.
class GeneralForceSubsystem : public ForceSubsystem {
public:
    /// Not yet part of a System; see MultibodySystem::addForceSubsystem.
    GeneralForceSubsystem();
    explicit GeneralForceSubsystem(MultibodySystem& system) : GeneralForceSubsystem() {
        system.addForceSubsystem(*this);
    }
    CAROM_DOWNCASTS(GeneralForceSubsystem, Subsystem)

    const MultibodySystem& getMultibodySystem() const {
        return MultibodySystem::downcast(getSystem());
    }
    int getNumForces() const;
    const Force& getForce(ForceIndex index) const;
    Force& updForce(ForceIndex index) { return const_cast<Force&>(getForce(index)); }
    bool isForceDisabled(const State& state, ForceIndex index) const;
    void setForceIsDisabled(State& state, ForceIndex index, bool disabled) const;
    /// Sizes the arrays, and sets them to the sum over those of the elements that are enabled.
    void calcForceContributionsSum(const State& state, const Array_<ForceIndex>& indices,
                                   Vector_<SpatialVec>& bodyForces, Vector& mobilityForces) const;
};

} // namespace SimTK::inline carom_abi
