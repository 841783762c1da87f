// Force elements: the interface that they all implement, and the handle to one.
#pragma once

#include "Simbody/forces/ForceSubsystem.h"
#include "Simbody/system/MultibodySystem.h"

#include <functional>

namespace SimTK::inline carom_abi {
class Force;
class GeneralForceSubsystem;
} // namespace SimTK::inline carom_abi

namespace carom {

namespace detail {
class ForceSet;
} // namespace detail

/// Built-in forces and users' alike implement this.
class ForceElement {
public:
    virtual ~ForceElement() = default;

    /// Adds to the arrays. Body forces are expressed in Ground and act at the body origins.
    virtual void calcForce(const State& state, Vector_<SpatialVec>& bodyForces,
                           Vector_<Vec3>& particleForces, Vector& mobilityForces) const = 0;
    virtual Real calcPotentialEnergy(const State& state) const = 0;
    /// Hints that Simbody takes. Carom evaluates every force afresh, in order.
    virtual bool dependsOnlyOnPositions() const { return false; }
    virtual bool shouldBeParallelIfPossible() const { return false; }

    virtual void realizeTopology(State&) const {}
    virtual void realizeModel(State&) const {}
    virtual void realizeInstance(const State&) const {}
    virtual void realizeTime(const State&) const {}
    virtual void realizePosition(const State&) const {}
    virtual void realizeVelocity(const State&) const {}
    virtual void realizeDynamics(const State&) const {}
    virtual void realizeAcceleration(const State&) const {}
    virtual void realizeReport(const State&) const {}
    virtual void calcDecorativeGeometryAndAppend(const State&, Stage,
                                                 Array_<DecorativeGeometry>&) const {}

    /// False spares the element the calls from realizeTime on, when they do nothing.
    virtual bool needsRealizeCalls() const { return true; }
    /// For error messages.
    virtual std::string getTypeName() const { return detail::typeName(typeid(*this)); }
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

    Force() = default;

    bool isEmptyHandle() const { return set_ == nullptr; }
    ForceIndex getForceIndex() const { return index_; }
    operator ForceIndex() const { return index_; }
    const GeneralForceSubsystem& getForceSubsystem() const;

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
    Custom(GeneralForceSubsystem& forces, Implementation* implementation)
        : Custom(forces, std::unique_ptr<Implementation>(implementation)) {}
    Custom(GeneralForceSubsystem& forces, std::unique_ptr<Implementation> implementation)
        : Force(forces, std::move(implementation)) {}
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

namespace carom {

/// What a force made from a lambda adds to.
class AppliedForces {
public:
    AppliedForces(const State& state, Vector_<SpatialVec>& bodyForces, Vector& mobilityForces)
        : state_(&state), bodyForces_(&bodyForces), mobilityForces_(&mobilityForces) {}

    void addAtStation(const MobilizedBody& body, const Vec3& station, const Vec3& force_G) {
        body.applyForceToBodyPoint(*state_, station, force_G, *bodyForces_);
    }
    void addTorque(const MobilizedBody& body, const Vec3& torque_G) {
        body.applyBodyTorque(*state_, torque_G, *bodyForces_);
    }
    void addAtMobility(const MobilizedBody& body, int which, Real force) {
        body.applyOneMobilityForce(*state_, which, force, *mobilityForces_);
    }

private:
    const State* state_;
    Vector_<SpatialVec>* bodyForces_;
    Vector* mobilityForces_;
};

/// Adds a force element made from a lambda, and from another for its potential energy if it has
/// any.
Force addForce(GeneralForceSubsystem& forces,
               std::function<void(const State&, AppliedForces&)> apply,
               std::function<Real(const State&)> potentialEnergy = {});

} // namespace carom
