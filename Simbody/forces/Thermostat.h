// A heat bath, for molecular models.
#pragma once

#include "Simbody/forces/Force.h"

namespace SimTK::inline carom_abi {

/// A chain of Nose-Hoover thermostats (Martyna, Klein and Tuckerman, 1992). It applies -c0 M u,
/// which brings the mean kinetic energy to kT / 2 for each degree of freedom. Those that are
/// excluded are usually the six of the whole body's motion.
class Force::Thermostat : public Force {
public:
    Thermostat() = default;
    Thermostat(GeneralForceSubsystem& forces, const SimbodyMatterSubsystem& matter,
               Real boltzmannsConstant, Real bathTemperature, Real relaxationTime,
               int excludedDofs = 6);
    CAROM_DOWNCASTS(Thermostat, Force)

    Thermostat& setDefaultNumChains(int count); ///< The default is 3.
    Thermostat& setDefaultBathTemperature(Real temperature);
    Thermostat& setDefaultRelaxationTime(Real time);
    Thermostat& setDefaultNumExcludedDofs(int count);
    int getDefaultNumChains() const;
    Real getDefaultBathTemperature() const;
    Real getDefaultRelaxationTime() const;
    int getDefaultNumExcludedDofs() const;
    Real getBoltzmannsConstant() const;

    /// Invalidates stage Model.
    const Thermostat& setNumChains(State& state, int count) const;
    const Thermostat& setBathTemperature(State& state, Real temperature) const;
    const Thermostat& setRelaxationTime(State& state, Real time) const;
    const Thermostat& setNumExcludedDofs(State& state, int count) const;
    int getNumChains(const State& state) const;
    Real getBathTemperature(const State& state) const;
    Real getRelaxationTime(const State& state) const;
    int getNumExcludedDofs(const State& state) const;

    /// The speeds, less the constraint equations and the excluded ones, and at least 1.
    int getNumThermalDofs(const State& state) const;
    Real getCurrentTemperature(const State& state) const;

    // The friction c of each link, and then the integral of each.
    void initializeChainState(State& state) const;
    void setChainState(State& state, const Vector& values) const;
    Vector getChainState(const State& state) const;

    /// Its sum with the System's energy is constant.
    Real calcBathEnergy(const State& state) const;
    Real getExternalPower(const State& state) const;
    Real getExternalWork(const State& state) const;
    void setExternalWork(State& state, Real work) const;
};

} // namespace SimTK::inline carom_abi
