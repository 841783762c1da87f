// The matter at one State, unpacked for the code that works on constraints and drives.
#pragma once

#include "Simbody/system/detail/Matter.h"

namespace carom::detail {

/// It stays good while q and u change, but not past a change of stage Instance.
struct Instant {
    /// For a State that is known to be this System's, and at stage Instance or later.
    Instant(const Matter& owner, const State& given)
        : matter(owner), state(given), tree(owner.tree(given)), cache(owner.uncheckedCache(given)),
          plan(cache.plan()), q(owner.coordinates(given)), u(owner.getU(given).data()) {
        if (cache.constraints.sizedFor != cache.plans.front()) [[unlikely]]
            cache.constraints.sizeFor(cache.plans.front(), tree);
    }

    /// Checks that the State has the kinematics of a stage, or is at a later one.
    static Instant of(const SimbodyMatterSubsystem& handle, const State& state, Stage stage,
                      const char* caller) {
        const Matter& matter = Matter::of(handle);
        matter.cache(state, stage, caller);
        return {matter, state};
    }
    /// Checks that the State is at the stage, which the constraints need.
    static Instant staged(const SimbodyMatterSubsystem& handle, const State& state, Stage stage,
                          const char* caller) {
        state.requireStage(stage, caller);
        return of(handle, state, stage, caller);
    }

    /// Needs the positions. Throws if the mass matrix is singular.
    const MassFactor& massFactor() const {
        return cache.massFactor.get(cache.positionsVersion, [this](MassFactor& factor) {
            factorMassMatrix(tree, cache.pos, plan.freedoms.data(), factor);
        });
    }

    const Matter& matter;
    const State& state;
    const Tree& tree;
    MatterCache& cache;
    const ConstraintPlan& plan;
    Coordinates q;
    const Real* u;
};

} // namespace carom::detail
