// An elastic cable.
#pragma once

#include "Simbody/cables/CableSpan.h"
#include "Simbody/forces/Force.h"

namespace SimTK::inline carom_abi {

/// When it is stretched past its slack length by x, the tension is k x (1 + c xdot), and never
/// negative. Simbody's takes a CablePath.
class CableSpring : public Force {
public:
    CableSpring() = default;
    CableSpring(GeneralForceSubsystem& forces, const CableSpan& cable, Real stiffness,
                Real slackLength, Real dissipation);
    CAROM_DOWNCASTS(CableSpring, Force)

    CableSpring& setDefaultStiffness(Real stiffness);
    CableSpring& setDefaultSlackLength(Real length);
    CableSpring& setDefaultDissipationCoef(Real dissipation);
    Real getDefaultStiffness() const;
    Real getDefaultSlackLength() const;
    Real getDefaultDissipationCoef() const;

    // These three invalidate stage Dynamics.
    const CableSpring& setStiffness(State& state, Real stiffness) const;
    const CableSpring& setSlackLength(State& state, Real length) const;
    const CableSpring& setDissipationCoef(State& state, Real dissipation) const;
    Real getStiffness(const State& state) const;
    Real getSlackLength(const State& state) const;
    Real getDissipationCoef(const State& state) const;

    const CableSpan& getCable() const;
    Real getLength(const State& state) const { return getCable().calcLength(state); }
    Real getLengthDot(const State& state) const { return getCable().calcLengthDot(state); }
    Real getTension(const State& state) const;
    Real getPotentialEnergy(const State& state) const;
    Real getPowerDissipation(const State& state) const;
    Real getDissipatedEnergy(const State& state) const;
    void setDissipatedEnergy(State& state, Real energy) const;
};

} // namespace SimTK::inline carom_abi
