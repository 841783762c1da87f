// Forces that act along mobilities. Their parameters are in the State, and invalidate Dynamics.
#pragma once

#include "Simbody/forces/Force.h"

namespace SimTK::inline carom_abi {

/// -k (q - qZero), on the speed with the same index. It is meant for coordinates with qdot = u.
class Force::MobilityLinearSpring : public Force {
public:
    MobilityLinearSpring() = default;
    MobilityLinearSpring(GeneralForceSubsystem& forces, const MobilizedBody& body, int whichQ,
                         Real k, Real qZero);
    CAROM_DOWNCASTS(MobilityLinearSpring, Force)

    MobilityLinearSpring& setDefaultStiffness(Real k);
    MobilityLinearSpring& setDefaultQZero(Real qZero);
    Real getDefaultStiffness() const;
    Real getDefaultQZero() const;
    const MobilityLinearSpring& setStiffness(State& state, Real k) const;
    const MobilityLinearSpring& setQZero(State& state, Real qZero) const;
    Real getStiffness(const State& state) const;
    Real getQZero(const State& state) const;
};

/// -damping * u.
class Force::MobilityLinearDamper : public Force {
public:
    MobilityLinearDamper() = default;
    MobilityLinearDamper(GeneralForceSubsystem& forces, const MobilizedBody& body, int whichU,
                         Real damping);
    CAROM_DOWNCASTS(MobilityLinearDamper, Force)

    MobilityLinearDamper& setDefaultDamping(Real damping);
    Real getDefaultDamping() const;
    const MobilityLinearDamper& setDamping(State& state, Real damping) const;
    Real getDamping(const State& state) const;
};

/// Past a bound by x, it pushes back with k x (1 + d xdot), and never pulls.
class Force::MobilityLinearStop : public Force {
public:
    MobilityLinearStop() = default;
    MobilityLinearStop(GeneralForceSubsystem& forces, const MobilizedBody& body,
                       MobilizerQIndex whichQ, Real k, Real d, Real lower = -Infinity,
                       Real upper = Infinity);
    CAROM_DOWNCASTS(MobilityLinearStop, Force)

    MobilityLinearStop& setDefaultBounds(Real lower, Real upper);
    MobilityLinearStop& setDefaultMaterialProperties(Real k, Real d);
    Real getDefaultLowerBound() const;
    Real getDefaultUpperBound() const;
    Real getDefaultStiffness() const;
    Real getDefaultDissipation() const;
    void setBounds(State& state, Real lower, Real upper) const;
    void setMaterialProperties(State& state, Real k, Real d) const;
    Real getLowerBound(const State& state) const;
    Real getUpperBound(const State& state) const;
    Real getStiffness(const State& state) const;
    Real getDissipation(const State& state) const;
};

class Force::MobilityConstantForce : public Force {
public:
    MobilityConstantForce() = default;
    MobilityConstantForce(GeneralForceSubsystem& forces, const MobilizedBody& body, int whichU,
                          Real force);
    MobilityConstantForce(GeneralForceSubsystem& forces, const MobilizedBody& body, Real force)
        : MobilityConstantForce(forces, body, 0, force) {}
    CAROM_DOWNCASTS(MobilityConstantForce, Force)

    MobilityConstantForce& setDefaultForce(Real force);
    Real getDefaultForce() const;
    void setForce(State& state, Real force) const;
    Real getForce(const State& state) const;
};

/// The same force, under the names that suit one that a controller sets.
class Force::MobilityDiscreteForce : public MobilityConstantForce {
public:
    MobilityDiscreteForce() = default;
    MobilityDiscreteForce(GeneralForceSubsystem& forces, const MobilizedBody& body,
                          MobilizerUIndex whichU, Real force = 0)
        : MobilityConstantForce(forces, body, whichU, force) {}
    MobilityDiscreteForce(GeneralForceSubsystem& forces, const MobilizedBody& body, Real force = 0)
        : MobilityConstantForce(forces, body, force) {}
    CAROM_DOWNCASTS(MobilityDiscreteForce, Force)

    MobilityDiscreteForce& setDefaultMobilityForce(Real force) {
        setDefaultForce(force);
        return *this;
    }
    Real getDefaultMobilityForce() const { return getDefaultForce(); }
    void setMobilityForce(State& state, Real force) const { setForce(state, force); }
    Real getMobilityForce(const State& state) const { return getForce(state); }
};

/// -damping * u, on every mobility. The damping is part of the topology.
class Force::GlobalDamper : public Force {
public:
    GlobalDamper() = default;
    GlobalDamper(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter, Real damping);
    CAROM_DOWNCASTS(GlobalDamper, Force)
};

} // namespace SimTK::inline carom_abi
