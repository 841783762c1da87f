#include "Nonsmooth/rigid/detail/BodyMomenta.h"

namespace carom::detail {

namespace {

/// From M.
Vec3 centerOf(const RigidInertia& inertia) {
    return inertia.mass > 0 ? inertia.moment / inertia.mass : Vec3(0);
}

/// About the centre of mass, in Ground.
CAROM_INLINE SpatialVec momentumOf(const Instant& at, int body) {
    const RigidInertia& inertia = at.cache.pos.bodies[body].inertia;
    return shiftForceBy(inertia * at.cache.vel.bodies[body].V, centerOf(inertia));
}

} // namespace

void BodyMomenta::read(const Instant& at, WorkerPool& pool) {
    momenta_.resize(at.tree.size());
    forEachGrove(at.tree, &pool, [&](int begin, int end) {
        for (int b = begin; b < end; ++b) {
            const SpatialVec momentum = momentumOf(at, b);
            momenta_[b] = {~at.cache.pos.bodies[b].R_GM * momentum[0], momentum[1]};
        }
    });
}

void BodyMomenta::addImpulses(const Instant& at, Real duration, const Real* before,
                              const Real* after) {
    bySpeed_.resize(at.tree.nu);
    for (int i = 0; i < at.tree.nu; ++i) bySpeed_[i] = (after[i] - before[i]) / duration;
    propagateRates(at.tree, at.cache.pos, bySpeed_.data(), byBody_);
    forEachGrove(at.tree, nullptr, [&](int begin, int end) {
        for (int b = begin; b < end; ++b) {
            const PositionCache::Body& body = at.cache.pos.bodies[b];
            const auto& [V, bias] = at.cache.vel.bodies[b];
            const SpatialVec F = shiftForceBy(
                body.inertia.forceFor(byBody_[b] + bias, V[0]).unpack(), centerOf(body.inertia));
            momenta_[b] +=
                duration * SpatialVec(~body.R_GM * (F[0] - V[0] % momentumOf(at, b)[0]), F[1]);
        }
    });
}

void BodyMomenta::fitSpeeds(const Instant& at, Real* u) {
    for (int b = 1; b < at.tree.size(); ++b) {
        const PositionCache::Body& body = at.cache.pos.bodies[b];
        const SpatialVec wanted(body.R_GM * momenta_[b][0], momenta_[b][1]);
        byBody_[b] =
            shiftForceBy(wanted, -centerOf(body.inertia)) - body.inertia * at.cache.vel.bodies[b].V;
    }
    std::ranges::fill(bySpeed_, 0);
    response_.solve(at, byBody_.data(), bySpeed_.data());
    for (int i = 0; i < at.tree.nu; ++i) u[i] += bySpeed_[i];
}

} // namespace carom::detail
