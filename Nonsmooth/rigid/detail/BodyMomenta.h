// Carries each body's momentum through a step, and fits the speeds to it at the end.
//
// A joint's speeds are measured in its parent. If that spins, a small error in how they turn is a
// large one in the motion of all the bodies beyond, and the energy wanders without bound. Momenta
// have no such error, and the fit, which is the one with the least kinetic energy in its
// difference, cannot add energy.
//
// The angular momentum is kept in the body's own axes, where the midpoint rule conserves the energy
// of a free body. In Ground's, any error in the turn of a slender body would spin it up.
#pragma once

#include "Nonsmooth/rigid/detail/SpeedResponse.h"

namespace carom::detail {

/// Each function needs the velocities.
class BodyMomenta {
public:
    void read(const Instant& at, WorkerPool& pool);
    /// Adds the impulses that change u so much, in a step of which this is the middle.
    void addImpulses(const Instant& at, Real duration, const Real* before, const Real* after);
    /// Changes the State's u, of which this is a copy.
    void fitSpeeds(const Instant& at, Real* u);

private:
    std::vector<SpatialVec> momenta_; // About the centres of mass; the angular part in M.
    std::vector<SpatialVec> byBody_;
    std::vector<Real> bySpeed_;
    SpeedResponse response_;
};

} // namespace carom::detail
