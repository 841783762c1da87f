// The force laws of compliant contact. docs/contact.md gives their equations.
#pragma once

#include "Simbody/contact/ContactForce.h"
#include "Simbody/contact/detail/SurfaceSet.h"

namespace carom::detail {

/// The coefficients of a material, or of a pair.
struct Friction {
    /// Those of the pair.
    Friction with(const Friction& other) const;
    /// That of CompliantContactSubsystem, which is smooth.
    Real stribeck(Real slip, Real transitionSpeed) const;
    /// That of the force elements (Hollars).
    Real hollars(Real slip, Real transitionSpeed) const;

    Real atRest = 0, sliding = 0, viscous = 0;
};

/// Two springs in series.
struct SpringPair {
    SpringPair(Real firstStiffness, Real secondStiffness, Real firstDissipation,
               Real secondDissipation)
        : firstShare(secondStiffness / (firstStiffness + secondStiffness)),
          stiffness(firstStiffness * firstShare),
          dissipation(firstDissipation * firstShare + secondDissipation * (1 - firstShare)) {}

    Real firstShare; ///< Of the deformation.
    Real stiffness, dissipation;
};

/// Between spheres, for a stiffness that has been raised to the power of 2/3.
inline Real calcHertzForce(Real stiffness23, Real radius, Real depth) {
    return 4.0 / 3 * stiffness23 * depth * std::sqrt(radius * stiffness23 * depth);
}

/// Fills the patch, in the frame of the first surface. V_S1S2 is at the origin of the second.
void calcContactPatch(const SurfaceSet& surfaces, const Overlap& overlap, const SpatialVec& V_S1S2,
                      Real transitionSpeed, ContactPatch& patch);

} // namespace carom::detail
