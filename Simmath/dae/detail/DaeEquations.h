// A DaeModel with the structure, and the choice of independent rows, that are in force.
#pragma once

#include "Simmath/dae/DaeModel.h"

namespace carom::detail {

class DaeEquations {
public:
    /// The State is at stage Instance or later.
    DaeEquations(const System& owner, const State& state, const char* caller)
        : system(owner), model(DaeModel::of(owner, caller)), structure(model.findStructure(state)),
          isIndependent(structure.rows, 1), version_(state.getStageVersion(Stage::Instance)) {}

    bool isFor(const State& state) const {
        return state.getStageVersion(Stage::Instance) == version_;
    }
    /// Returns whether the choice has changed.
    bool chooseRows(const State& state) {
        if (structure.rows == 0) return false;
        before_ = isIndependent;
        model.findIndependentRows(state, isIndependent);
        return before_ != isIndependent;
    }
    /// Gives the State its forces, and returns its zdot.
    const Vector& realizeForces(const State& state) const {
        system.realize(state,
                       structure.zNeedsAccelerations ? Stage::Acceleration : Stage::Dynamics);
        return state.updZDot();
    }

    const System& system;
    const DaeModel& model;
    const DaeStructure structure;
    std::vector<char> isIndependent; ///< By row.

private:
    StageVersion version_;
    std::vector<char> before_;
};

/// Some entries of a contiguous vector, without a copy.
inline Vector partOf(const Vector& whole, int first, int count) {
    return {count, const_cast<Real*>(whole.data()) + first, true};
}

} // namespace carom::detail
