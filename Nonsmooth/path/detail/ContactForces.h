// The forces of contacts that last, from their laws on the accelerations.
#pragma once

#include "Nonsmooth/path/detail/Assembler.h"

namespace carom::detail {

struct ForceOptions {
    /// Errors in the rates of lasting contacts decay over this time (Baumgarte, 1972). Those in the
    /// gaps are left to projection: among redundant contacts that stick, no force could remove
    /// them.
    Real relaxationTime = Infinity;
    /// Below this speed, a slip takes its direction more and more from the memory.
    Real slowSlip = 0;
};

/// The memory's statuses say which contacts are closed, and which slide. Those that are closed may
/// still lift off, and those that stick may start to slip. The State has its applied forces, and
/// has been measured. The forces are left in path.impulses, and their effect is added to `udot`,
/// unless that is null. Returns false if none are found.
bool solveForces(Assembler& path, const State& state, const ContactMemory& memory,
                 const ForceOptions& options, Real* udot = nullptr);

} // namespace carom::detail
