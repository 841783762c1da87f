// Event-driven contact: the forces between events, the witnesses, and the handler.
//
// Between events each contact keeps its status. The forces of the closed ones obey their laws on
// the accelerations, so they never pull, and an event only has to notice that one has let go.
#pragma once

#include "Nonsmooth/path/detail/ContactForces.h"
#include "Nonsmooth/path/detail/PositionCorrection.h"

namespace carom::detail {

/// All follow from the System's scales of length and time, and the constraint tolerance.
struct EventTolerances {
    EventTolerances(const System& system, Real tolerance);

    Real touch;      ///< Gaps within this close at the same instant.
    Real clearance;  ///< How far a witness is put above zero, when it would start at or below it.
    Real capture;    ///< A rebound lower than this is not followed.
    Real drift;      ///< How far a closed contact may stray.
    Real rest;       ///< A rate within this is zero.
    Real driftSpeed; ///< The same for a contact that has been closed or sticking.
    Real leastAcceleration;
    ForceOptions forces;
};

/// Solves for the forces, applies them, and writes the witnesses. Sites share those if there are
/// more sites than witnesses.
void realizeContactForces(Assembler& path, const System& system, const State& state,
                          const ContactMemory& memory, std::span<Real> witnesses);

/// The soonest that an open contact could close, at its present rate and acceleration. The distance
/// between two shapes falls and rises like a V, which a witness's samples could step over.
Real calcTimeToImpact(Assembler& path, const State& state, const ContactMemory& memory);

/// Has a closed or sticking contact strayed too far?
bool hasDrifted(Assembler& path, const System& system, const State& state,
                const ContactMemory& memory);

/// Resolves the impacts in a State, and finds the status with which each contact goes on.
class ContactHandler {
public:
    void handle(Assembler& path, const System& system, State& state, ContactMemory& memory);

private:
    class Instant;

    PositionCorrection correction_;
    // By row.
    std::vector<char> isTouching_, wasSliding_;
    std::vector<char> isHeld_; // At rest, and so a candidate to stay closed.
    std::vector<Real> impulses_;
    std::vector<Real> before_, after_, withoutFriction_; // Speeds.
    std::vector<Real> frictions_;                        // By posed law.
};

} // namespace carom::detail
