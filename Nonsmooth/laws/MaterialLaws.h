// Laws that remember their history. Each acts on one row, which is an extension or an opening.
#pragma once

#include "Nonsmooth/laws/NonSmoothLaw.h"

namespace carom {

/// An elastic-plastic spring with linear isotropic hardening. For an element of a bar the stiffness
/// is E S / L, the yield force is the yield stress times S, and the hardening is H S / L, where H
/// is the plastic modulus. It starts without tension.
class PlasticityNSL : public NonSmoothLaw {
public:
    enum Memory { Tension, PlasticExtension, AccumulatedFlow, MemorySize };

    PlasticityNSL(Real stiffness, Real yieldForce, Real hardening = 0);

    void pose(const LawStep& step, Conditions& conditions) const override;
    void remember(const LawStep& step, std::span<const Real> ratesAfter,
                  std::span<Real> memory) const override;

private:
    Real yieldForceOf(std::span<const Real> memory) const {
        return yieldForce_ + hardening_ * memory[AccumulatedFlow];
    }

    Real stiffness_, yieldForce_, hardening_;
};

/// A bond that is rigid up to its strength. It then pulls with a force that falls in proportion to
/// its widest opening so far, and so takes the work strength * criticalOpening / 2 to break. It
/// does not heal, and it always resists overlap. See Collins-Craft, Bourrier and Acary, "On the
/// formulation and implementation of extrinsic cohesive zone models with contact" (2022).
class CohesiveNSL : public NonSmoothLaw {
public:
    enum Memory { Damage, MemorySize }; ///< From 0 when intact to 1 when broken.

    CohesiveNSL(Real strength, Real criticalOpening, Real e = 0);

    void pose(const LawStep& step, Conditions& conditions) const override;
    void remember(const LawStep& step, std::span<const Real> ratesAfter,
                  std::span<Real> memory) const override;

private:
    Real damageAt(const LawStep& step, Real opening) const;

    Real strength_, criticalOpening_, e_;
};

} // namespace carom
