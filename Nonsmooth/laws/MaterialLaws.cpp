#include "Nonsmooth/laws/MaterialLaws.h"

#include "SimTKcommon/errors/detail/Parameters.h"

#include <algorithm>

namespace carom {

using detail::requireAboveZero;
using detail::requireMagnitude;

PlasticityNSL::PlasticityNSL(Real stiffness, Real yieldForce, Real hardening)
    : NonSmoothLaw(1, MemorySize),
      stiffness_(requireAboveZero("stiffness", "a PlasticityNSL", stiffness)),
      yieldForce_(requireMagnitude("yield force", "a PlasticityNSL", yieldForce)),
      hardening_(requireMagnitude("hardening", "a PlasticityNSL", hardening)) {}

// Within one step the element is two side by side: a spring of the tangent stiffness, and a
// perfectly plastic one that has the rest of the stiffness and all the present tension. For each,
// the impulse is -h times the tension at theta, and y is the plastic flow over h theta.
void PlasticityNSL::pose(const LawStep& step, Conditions& conditions) const {
    const Real h = step.duration, theta = step.theta;
    if (h == 0) return; // A spring gives no impulse in no time.
    if (theta == 0)
        detail::failArgument("A PlasticityNSL cannot be run with theta = 0. Give 0.5 to 1.");
    const auto spring = [&](Real stiffness, Real tension) {
        const Real compliance = 1 / (square(h * theta) * stiffness);
        return LawRow{.restitution = (1 - theta) / theta,
                      .offset = compliance * h * tension,
                      .compliance = compliance};
    };
    const Real tension = step.memory[Tension], limit = yieldForceOf(step.memory),
               share = stiffness_ / (stiffness_ + hardening_);
    LawRow& yielding = conditions.rows.emplace_back(spring(share * stiffness_, tension));
    yielding.lower = -h * (tension + theta * share * (limit - tension));
    yielding.upper = -h * (tension - theta * share * (limit + tension));
    if (hardening_ > 0) conditions.rows.push_back(spring(share * hardening_, 0));
}

void PlasticityNSL::remember(const LawStep& step, std::span<const Real> ratesAfter,
                             std::span<Real> memory) const {
    const Real trial = memory[Tension] + stiffness_ * step.travel(0, ratesAfter[0]),
               flow = std::max(std::abs(trial) - yieldForceOf(memory), 0.0) /
                      (stiffness_ + hardening_);
    memory[Tension] = trial - stiffness_ * std::copysign(flow, trial);
    memory[PlasticExtension] += std::copysign(flow, trial);
    memory[AccumulatedFlow] += flow;
}

CohesiveNSL::CohesiveNSL(Real strength, Real criticalOpening, Real e)
    : NonSmoothLaw(1, MemorySize),
      strength_(requireMagnitude("strength", "a CohesiveNSL", strength)),
      criticalOpening_(requireAboveZero("critical opening", "a CohesiveNSL", criticalOpening)),
      e_(detail::requireShare("restitution", "a CohesiveNSL", e)) {}

Real CohesiveNSL::damageAt(const LawStep& step, Real opening) const {
    return std::min(std::max(step.memory[Damage], opening / criticalOpening_), 1.0);
}

// The force is its mean over the opening that the step is expected to cover, so that the work is
// right even if the bond breaks within one step.
void CohesiveNSL::pose(const LawStep& step, Conditions& conditions) const {
    const Real from = step.gaps[0], travel = step.duration * step.rates[0],
               intact = travel > 0 ? std::clamp((criticalOpening_ - from) / travel, 0.0, 1.0) : 1,
               force = strength_ * intact * (1 - damageAt(step, from + intact * travel / 2));
    conditions.rows.push_back(
        {.gap = Gap::Unilateral, .lower = -step.impulseOf(force), .restitution = e_});
}

void CohesiveNSL::remember(const LawStep& step, std::span<const Real> ratesAfter,
                           std::span<Real> memory) const {
    memory[Damage] =
        damageAt(step, std::max(step.gaps[0], step.gaps[0] + step.travel(0, ratesAfter[0])));
}

} // namespace carom
