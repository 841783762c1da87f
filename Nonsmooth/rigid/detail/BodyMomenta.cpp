#include "Nonsmooth/rigid/detail/BodyMomenta.h"

#include "Simbody/constraints/detail/Equations.h"

namespace carom::detail {

namespace {

/// From M.
Vec3 centerOf(const RigidInertia& inertia) {
    return inertia.mass > 0 ? inertia.moment / inertia.mass : Vec3(0);
}

} // namespace

void BodyMomenta::read(const Instant& at) {
    momenta_.resize(at.tree.size());
    for (int b = 1; b < at.tree.size(); ++b) {
        const RigidInertia& inertia = at.cache.pos.bodies[b].inertia;
        momenta_[b] = shiftForceBy(inertia * at.cache.vel.bodies[b].V, centerOf(inertia));
    }
}

void BodyMomenta::addImpulses(const Instant& at, Real duration, const Real* before,
                              const Real* after) {
    bySpeed_.resize(at.tree.nu);
    for (int i = 0; i < at.tree.nu; ++i) bySpeed_[i] = (after[i] - before[i]) / duration;
    propagateRates(at.tree, at.cache.pos, bySpeed_.data(), byBody_);
    for (int b = 1; b < at.tree.size(); ++b) {
        const RigidInertia& inertia = at.cache.pos.bodies[b].inertia;
        const auto& [V, bias] = at.cache.vel.bodies[b];
        momenta_[b] +=
            duration * shiftForceBy(inertia.forceFor(byBody_[b] + bias, V[0]), centerOf(inertia));
    }
}

void BodyMomenta::fitSpeeds(const Instant& at, Real* u) {
    for (int b = 1; b < at.tree.size(); ++b) {
        const RigidInertia& inertia = at.cache.pos.bodies[b].inertia;
        byBody_[b] =
            shiftForceBy(momenta_[b], -centerOf(inertia)) - inertia * at.cache.vel.bodies[b].V;
    }
    const MassFactor& mass = at.massFactor();
    std::ranges::fill(bySpeed_, 0);
    reduceForces(at.tree, at.cache.pos, mass, byBody_.data(), bySpeed_.data());
    for (int i = 0; i < at.tree.nu; ++i) bySpeed_[i] *= mass.inversePivots[i];
    if (const std::size_t count = at.plan.counts.total(); count > 0) {
        multipliers_.assign(2 * count, 0);
        constrain(at, mass, bySpeed_.data(), multipliers_.data(), multipliers_.data() + count);
    }
    expandAccelerations(at.tree, at.cache.pos, mass, bySpeed_.data(), byBody_.data());
    for (int i = 0; i < at.tree.nu; ++i) u[i] += bySpeed_[i];
}

} // namespace carom::detail
