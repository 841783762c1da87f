// Removes overlap, and refuses what cannot be removed.
#include "Nonsmooth/rigid/detail/Kick.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

// These are shares of the size of a contact.
/// The overlap that is let be, in a small island and in a large one.
constexpr Real Slop = 5e-5, LooseSlop = 1e-3;
/// A deeper overlap is a mistake in the model, and no move that removes overlap is longer.
constexpr Real DeepOverlap = 0.25;

} // namespace

void Kick::guard(const Instant& at, const StepSetting& setting, bool isNew, Real* displacement) {
    const Real half = setting.duration / 2;
    prepare(at, setting);
    contacts_.propagate(at, 0, before, setting.pool);
    contacts_.finder().find(before.shapes, before.shapes, half, setting.pool);
    build(at, setting);
    if (isNew) refuseDeepOverlaps(setting);
    separate(at, setting, Separation::Ahead, displacement);
}

void Kick::refuseDeepOverlaps(const StepSetting& setting) const {
    for (int c = 0; c < contacts_.pointCount(); ++c)
        if (const ContactTerms& terms = contacts_[c];
            terms.canYield && terms.gap < -DeepOverlap * terms.size)
            fail("There is an overlap at {}, of {:.3g}. That is more than the {:.3g} that can be "
                 "undone. Move them apart, or keep them from colliding by excludePair or "
                 "setCollisionGroups.",
                 contacts_.describe(c, setting.path), -terms.gap, DeepOverlap * terms.size);
}

/// An overlap that stays as it is, as that of a wheel with its frame, does no harm.
void Kick::refuseIfForced(int contact, const StepSetting& setting) const {
    const ContactTerms& terms = contacts_[contact];
    if (terms.canYield || terms.gap >= -LooseSlop * terms.size) return;
    const Real closing = -contacts_.calcRates(contact, landing_)[0];
    if (closing * setting.nominalStep > 1e-6 * terms.size)
        fail("Neither side can yield at {}, which overlaps by {:.3g} and is driven shut at {:.3g}. "
             "Change the Motion, lock or constraint that drives it, or let them pass by "
             "excludePair or setCollisionGroups.",
             contacts_.describe(contact, setting.path), -terms.gap, closing);
}

void Kick::separate(const Instant& at, const StepSetting& setting, Separation when,
                    Real* displacement) {
    // The gaps are to be open at two times from now.
    const bool isGuard = when == Separation::Ahead;
    const SpeedField& speeds = isGuard ? before : landing_;
    const Real earliest = setting.duration / 2, latest = isGuard ? earliest : horizonOf(setting);
    const RigidContactOptions& options = setting.options;
    const auto gapOf = [&](int c) {
        const Real rate = contacts_.calcRates(c, speeds)[0];
        return contacts_[c].gap + std::min(earliest * rate, latest * rate);
    };
    const auto overlaps = [&](int c) {
        const Real slop = Slop * contacts_[c].size;
        return (isGuard || contacts_[c].gap < -slop) && contacts_[c].canYield &&
               gapOf(c) < -(solver_.isLarge(islandOf(c)) ? LooseSlop * contacts_[c].size : slop);
    };
    if (!chooseIslands(setting.pool, overlaps)) return;
    otherLaws_.resize(contacts_.size());
    std::atomic<bool> isDeep = false;
    setting.pool.forRanges(contacts_.size(), [&](int begin, int end) {
        for (int c = begin; c < end; ++c) {
            otherLaws_[c] = {Vec3(gapOf(c), 0, 0), Vec3(0), 0};
            if (otherLaws_[c].free[0] < -DeepOverlap / 10 * contacts_[c].size) isDeep = true;
        }
    });
    // What is left, the next step takes up. There may be no room to remove it all.
    constexpr Real RoughTolerance = 1e-3;
    constexpr int FewSweeps = 20;
    solver_.solve({.tolerance = isGuard ? options.tolerance : RoughTolerance,
                   .looseTolerance = RoughTolerance,
                   .mostSweeps = isGuard || isDeep ? options.maxSweeps : FewSweeps,
                   .insists = false},
                  isChosen_, otherLaws_, otherW_, setting.pool);

    // A body in a narrow wedge would be sent far beyond the reach of the linear model.
    for (int i = 0; i < solver_.islands().size(); ++i) {
        if (isChosen_[i] == 0 || solver_.isLarge(i)) continue;
        const IslandTask task{contacts_.problem(), solver_.islands()[i], nullptr, otherW_.data()};
        Real allowed = 0, farthest = 0;
        for (const int c : task.island.contacts) {
            allowed =
                std::max(allowed, DeepOverlap * contacts_[c].size - 2 * otherLaws_[c].free[0]);
            farthest = std::max(farthest, ratesOf(task.problem.contacts[c], task.w).norm());
        }
        if (farthest > allowed) task.forEachSpeed([&](int k) { otherW_[k] *= allowed / farthest; });
    }
    contacts_.addSpeeds(at, otherW_.data(), displacement, setting.pool);
}

} // namespace carom::detail
