#include "Simbody/contact/ContactSurface.h"

#include "Simbody/contact/detail/ParameterChecks.h"

#include <atomic>

namespace SimTK::inline carom_abi {

using carom::detail::failArgument;
using carom::detail::Shown;

namespace {

constexpr carom::detail::ParameterChecks MaterialNumber{"a ContactMaterial"};

void requireElastic(Real youngsModulus, Real poissonsRatio) {
    MaterialNumber.nonNegative("Young's modulus", youngsModulus);
    if (!(poissonsRatio > -1 && poissonsRatio <= 0.5))
        failArgument(
            "The Poisson's ratio of a ContactMaterial is {}. Give one above -1, and up to 0.5.",
            Shown{poissonsRatio});
}

} // namespace

ContactMaterial& ContactMaterial::setStiffness(Real stiffness) {
    stiffness_ = MaterialNumber.nonNegative("stiffness", stiffness);
    stiffness23_ = std::pow(stiffness, 2.0 / 3);
    return *this;
}

ContactMaterial& ContactMaterial::setDissipation(Real dissipation) {
    dissipation_ = MaterialNumber.nonNegative("dissipation", dissipation);
    return *this;
}

ContactMaterial& ContactMaterial::setFriction(Real staticFriction, Real dynamicFriction,
                                              Real viscousFriction) {
    MaterialNumber.nonNegative("static friction", staticFriction);
    MaterialNumber.nonNegative("dynamic friction", dynamicFriction);
    MaterialNumber.nonNegative("viscous friction", viscousFriction);
    if (dynamicFriction > staticFriction)
        failArgument("The dynamic friction {} of a ContactMaterial is above its static friction "
                     "{}. Give the static one first.",
                     dynamicFriction, staticFriction);
    staticFriction_ = staticFriction;
    dynamicFriction_ = dynamicFriction;
    viscousFriction_ = viscousFriction;
    return *this;
}

Real ContactMaterial::calcPlaneStrainStiffness(Real youngsModulus, Real poissonsRatio) {
    requireElastic(youngsModulus, poissonsRatio);
    return youngsModulus / (1 - square(poissonsRatio));
}

Real ContactMaterial::calcConfinedCompressionStiffness(Real youngsModulus, Real poissonsRatio) {
    requireElastic(youngsModulus, poissonsRatio);
    if (poissonsRatio == 0.5)
        failArgument("A ContactMaterial whose Poisson's ratio is 0.5 is infinitely stiff in a "
                     "confined layer. Give a ratio below 0.5.");
    return youngsModulus * (1 - poissonsRatio) / ((1 + poissonsRatio) * (1 - 2 * poissonsRatio));
}

Real ContactMaterial::calcDissipationFromObservedRestitution(Real restitution, Real speed) {
    if (restitution == 1) return 0;
    if (!(restitution >= 0 && restitution < 1))
        failArgument("The restitution of a ContactMaterial is {}. Give one from 0 to 1.",
                     Shown{restitution});
    return (1 - restitution) / MaterialNumber.positive("speed of impact", speed);
}

ContactSurface::ContactSurface() = default;
ContactSurface::ContactSurface(const ContactGeometry& shape, const ContactMaterial& material,
                               Real thickness) {
    setShape(shape).setMaterial(material, thickness);
}
CAROM_DEFINE_COPYING(ContactSurface);

ContactSurface& ContactSurface::setThickness(Real thickness) {
    thickness_ =
        carom::detail::ParameterChecks{"a ContactSurface"}.nonNegative("thickness", thickness);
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

bool ContactSurface::cliquesIntersect(const Array_<ContactCliqueId, short>& a,
                                      const Array_<ContactCliqueId, short>& b) {
    return std::ranges::find_first_of(a, b) != a.end();
}

} // namespace SimTK::inline carom_abi
