#include "Simbody/contact/ContactSurface.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <atomic>

namespace SimTK::inline carom_abi {

using carom::detail::failArgument;
using carom::detail::Shown;

namespace {

Real requireMaterialNumber(const char* what, Real value) {
    return carom::detail::requireNonNegative(what, carom::detail::requireFinite(what, value));
}

void requireElastic(Real youngsModulus, Real poissonsRatio, Real highestRatio) {
    requireMaterialNumber("Young's modulus", youngsModulus);
    if (!(poissonsRatio > -1 && poissonsRatio <= highestRatio))
        failArgument("Poisson's ratio is {}. Give one between -1 and 0.5.", Shown{poissonsRatio});
}

} // namespace

ContactMaterial& ContactMaterial::setStiffness(Real stiffness) {
    stiffness_ = requireMaterialNumber("The stiffness of a contact material", stiffness);
    stiffness23_ = std::pow(stiffness, 2.0 / 3);
    return *this;
}

ContactMaterial& ContactMaterial::setDissipation(Real dissipation) {
    dissipation_ = requireMaterialNumber("The dissipation of a contact material", dissipation);
    return *this;
}

ContactMaterial& ContactMaterial::setFriction(Real staticFriction, Real dynamicFriction,
                                              Real viscousFriction) {
    for (const Real friction : {staticFriction, dynamicFriction, viscousFriction})
        requireMaterialNumber("The friction of a contact material", friction);
    if (dynamicFriction > staticFriction)
        failArgument("The dynamic friction {} of a contact material is above its static friction "
                     "{}. Give the static one first.",
                     dynamicFriction, staticFriction);
    staticFriction_ = staticFriction;
    dynamicFriction_ = dynamicFriction;
    viscousFriction_ = viscousFriction;
    return *this;
}

Real ContactMaterial::calcPlaneStrainStiffness(Real youngsModulus, Real poissonsRatio) {
    requireElastic(youngsModulus, poissonsRatio, 0.5);
    return youngsModulus / (1 - square(poissonsRatio));
}

Real ContactMaterial::calcConfinedCompressionStiffness(Real youngsModulus, Real poissonsRatio) {
    requireElastic(youngsModulus, poissonsRatio, 0.5 - Eps);
    return youngsModulus * (1 - poissonsRatio) / ((1 + poissonsRatio) * (1 - 2 * poissonsRatio));
}

Real ContactMaterial::calcDissipationFromObservedRestitution(Real restitution, Real speed) {
    if (restitution == 1) return 0;
    if (!(restitution >= 0 && restitution < 1))
        failArgument("The restitution is {}. Give one from 0 to 1.", Shown{restitution});
    return (1 - restitution) / carom::detail::requirePositive("The speed of the impact", speed);
}

ContactSurface& ContactSurface::setThickness(Real thickness) {
    thickness_ = requireMaterialNumber("The thickness of a contact surface", thickness);
    return *this;
}

ContactCliqueId ContactSurface::createNewContactClique() {
    static std::atomic<int> last = 0;
    return ContactCliqueId(++last);
}

ContactSurface& ContactSurface::joinClique(ContactCliqueId clique) {
    const ContactCliqueId* const at = std::lower_bound(cliques_.begin(), cliques_.end(), clique);
    if (clique.isValid() && (at == cliques_.end() || *at != clique))
        cliques_.insert(cliques_.begin() + (at - cliques_.begin()), clique);
    return *this;
}

void ContactSurface::leaveClique(ContactCliqueId clique) {
    cliques_.erase(std::remove(cliques_.begin(), cliques_.end(), clique), cliques_.end());
}

bool ContactSurface::isInSameClique(const ContactSurface& other) const {
    return std::ranges::find_first_of(cliques_, other.cliques_) != cliques_.end();
}

} // namespace SimTK::inline carom_abi
