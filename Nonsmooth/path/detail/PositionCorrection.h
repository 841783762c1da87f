// Removes overlap by moving the positions alone.
#pragma once

#include "Nonsmooth/path/detail/Assembler.h"

namespace carom::detail {

/// Makes the least move, in the metric of the mass, after which no gap is negative and the joints
/// are closed. If the mass matrix changes with it, the speeds are lowered so that no kinetic energy
/// is added.
class PositionCorrection {
public:
    /// Does nothing if all is right within `allowed`, and gives up within `bearable` if it can do
    /// no better. The rows that `isHeld` marks are brought to zero from either side; it may be
    /// empty. Leaves the State at stage Velocity, and measured.
    void apply(Assembler& path, const System& system, State& state, const ContactMemory& memory,
               Real allowed, Real bearable, std::span<const char> isHeld = {});

private:
    void move(const System& system, State& state, Real tolerance);
    void limitKineticEnergy(Assembler& path, const System& system, State& state);

    Vector change_, changeOfQ_, noEstimate_;
    std::vector<Real> pushed_, energiesBefore_, energiesAfter_;
};

} // namespace carom::detail
