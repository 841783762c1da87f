// Where a run's kinetic energy came from, and how much of it the integrator made up or lost.
#pragma once

#include "Simbody/constraints/Constraint.h"
#include "Simbody/forces/Force.h"

namespace carom {

/// An account of a run so far, in joules. Work is positive when it is done on the bodies.
struct EnergyAccount {
    struct Entry {
        std::string name;
        Real work;
    };

    Real kineticEnergyGained = 0;
    std::vector<Entry>
        forces; ///< Each element of each GeneralForceSubsystem, then all others as one.
    std::vector<Entry> constraints; ///< By ConstraintIndex.
    std::vector<Entry> motions;     ///< Each body that has a Motion, then all locks as one.
    Real jumps =
        0; ///< The change in kinetic energy at handlers, and at the impacts that they caused.
    /// All the work and the jumps, less the gain. The exact motion would make it zero.
    Real lostByIntegrator = 0;
};

/// A table, with a line for each entry.
std::ostream& operator<<(std::ostream& out, const EnergyAccount& account);

/// Add one to a System before realizeTopology(). It integrates the power of every element beside
/// the motion, as variables z, and starts afresh at each initialize(). It evaluates each force a
/// second time, alone, so it costs time in proportion to the number of forces times the number of
/// bodies.
class EnergyAudit : public Subsystem {
public:
    explicit EnergyAudit(MultibodySystem& system);

    Real getWork(const State& state, const Force& force) const;
    Real getWork(const State& state, const Constraint& constraint) const;
    Real getWork(const State& state, const Motion& motion) const;
    /// Realizes the State through Velocity.
    EnergyAccount calcAccount(const State& state) const;
};

} // namespace carom
