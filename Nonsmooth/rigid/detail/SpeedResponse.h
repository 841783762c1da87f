// The change in u that impulses make, under the constraints and the drives.
#pragma once

#include "Simbody/constraints/detail/Equations.h"

namespace carom::detail {

class SpeedResponse {
public:
    /// The impulses are on each body at its M, and on each speed. It uses up the first, and writes
    /// the change over the second.
    void solve(const Instant& at, SpatialVec* byBody, Real* bySpeed) {
        const MassFactor& mass = at.massFactor();
        const std::size_t count = at.plan.counts.total();
        applyInverseMass(at.tree, at.cache.pos, mass, byBody, bySpeed, [&] {
            if (count == 0) return;
            multipliers_.assign(2 * count, 0);
            constrain(at, mass, bySpeed, multipliers_.data(), multipliers_.data() + count);
        });
    }

private:
    std::vector<Real> multipliers_;
};

} // namespace carom::detail
