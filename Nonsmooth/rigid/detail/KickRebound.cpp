// Newton's restitution, after the landing.
#include "Nonsmooth/rigid/detail/Kick.h"

namespace carom::detail {

bool Kick::rebounds(int contact, const StepSetting& setting) const {
    const Real approach = -ratesBefore_[contact][0];
    // Slower bodies would be back within a few steps.
    return laws_[contact].impulse[0] > 0 &&
           contacts_[contact].material.restitution * approach > 2 * falls_[contact] &&
           approach > setting.options.speeds.capture + setting.options.speeds.stiction;
}

/// The gyroscopic and centrifugal forces are left out, since they do no work.
void Kick::calcAppliedAccelerations(const Instant& at, WorkerPool& pool) {
    bodyForces_.resize(at.tree.size());
    for (int b = 1; b < at.tree.size(); ++b)
        bodyForces_[b] = shiftForceBy(at.cache.bodyForces[b], -at.cache.pos.bodies[b].p_MB);
    applied_.u.assign(at.cache.mobilityForces.data(), at.cache.mobilityForces.data() + at.tree.nu);
    response_.solve(at, bodyForces_.data(), applied_.u.data());
    contacts_.propagate(at, 0, applied_, pool);
}

// The speeds before and after belong to the middles of the flights on either side of the impact,
// and so differ from those at the impact by the work of the forces on the way.
Real Kick::calcReboundSpeed(int contact, const StepSetting& setting) const {
    if (!rebounds(contact, setting)) return 0;
    const ContactTerms& terms = contacts_[contact];
    const Real acceleration = -contacts_.calcRates(contact, applied_)[0],
               approach = acceleration * setting.duration / 2 - ratesBefore_[contact][0],
               atImpact =
                   std::sqrt(std::max(square(approach) + 2 * acceleration * openGapOf(terms), 0.0));
    return std::max(terms.material.restitution * atImpact + acceleration * setting.nominalStep / 2,
                    0.0);
}

void Kick::rebound(const Instant& at, const StepSetting& setting) {
    hasRebound_ = chooseIslands(setting.pool, [&](int c) { return rebounds(c, setting); });
    if (!hasRebound_) return;
    calcAppliedAccelerations(at, setting.pool);
    otherLaws_ = laws_;
    Real fastest = 0;
    for (const ConeLaw& law : laws_) fastest = std::max(fastest, -law.free[0]);
    for (int c = 0; c < contacts_.size(); ++c) {
        if (isChosen_[islandOf(c)] == 0) continue;
        const ContactTerms& terms = contacts_[c];
        ConeLaw& law = otherLaws_[c];
        // A contact that only the landing has closed is struck in the next step. That passes an
        // impact along a row of bodies, as in Newton's cradle.
        const bool takesPart = law.impulse[0] > 0
                                   ? terms.lastForce[0] > 0 || law.free[0] < -1e-6 * fastest
                                   : openGapOf(terms) == 0 && terms.lastForce[0] > 0;
        if (!takesPart) {
            law = {Vec3(ConeLaw::Absent, 0, 0), Vec3(0), 0};
            continue;
        }
        law.free[0] -= openGapOf(terms) / horizonOf(setting);
        // Moreau's law keeps the energy from growing only if it holds for parting contacts too.
        law.free[0] += ratesBefore_[c][0] > 0 ? terms.material.restitution * ratesBefore_[c][0]
                                              : -calcReboundSpeed(c, setting);
    }
    solve(setting, 0, isChosen_, otherLaws_, otherW_);
    for (int i = 0; i < solver_.islands().size(); ++i) {
        // A body that friction has wedged cannot rebound, and stays as it has landed.
        if (const Real error = solver_.errors()[i];
            isChosen_[i] != 0 && error <= setting.options.looseTolerance) {
            error_ = std::max(error_, error);
            continue;
        }
        const IslandTask task{contacts_.problem(), solver_.islands()[i], nullptr, nullptr};
        task.forEachSpeed([&](int k) { otherW_[k] = w_[k]; });
        for (const int c : task.island.contacts) otherLaws_[c] = laws_[c];
    }
    after_.u = free.u;
    contacts_.addSpeeds(at, otherW_.data(), after_.u.data(), setting.pool);
    contacts_.propagate(at, setting.duration / 2, after_, setting.pool);
}

} // namespace carom::detail
