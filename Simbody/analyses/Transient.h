// Assembly, and the analyses that run in time under a TimeStepper.
#pragma once

#include "SimTKcommon/events/Callbacks.h"
#include "Simbody/analyses/SolverSettings.h"
#include "Simbody/system/MultibodySystem.h"
#include "Simmath/integrators/Integrator.h"

namespace carom {

class CoSimulation;

/// Moves q and u onto the constraints and drives, by the least change. A failure names the
/// constraints in conflict, and leaves the State as it was.
void assemble(const MultibodySystem& system, State& state, const SimulationSettings& settings = {});

/// The speeds that no drive and no constraint decides. Needs an assembled State.
int countFreeMotions(const MultibodySystem& system, const State& state);

/// The integrator that the settings describe. It does not apply minimumStep, or
/// implicitEquationTolerance, which belongs to a State.
std::unique_ptr<Integrator> makeIntegrator(const MultibodySystem& system,
                                           const SolverSettings& settings);

using IntegratorMaker = std::function<std::unique_ptr<Integrator>()>;

struct TransientResult {
    IntegratorStatistics statistics = {};
    bool wasKinematic = false; ///< The model had no free motion.
    bool wasStopped = false;   ///< By a handler.
};

/// Runs through times that ascend from the State's, with the System's handlers and reporters. The
/// observer gets the State at each, realized through Acceleration. A failure leaves the State as
/// far as it came. The settings say whether the CoSimulation is used.
TransientResult analyzeTransient(const MultibodySystem& system, State& state,
                                 const std::vector<Real>& times, const Observer& observer,
                                 const SolverSettings& settings = {},
                                 CoSimulation* coSimulation = nullptr,
                                 const IntegratorMaker& ownIntegrator = {});

/// The same, but it refuses a model that has a free motion.
TransientResult analyzeKinematics(const MultibodySystem& system, State& state,
                                  const std::vector<Real>& times, const Observer& observer,
                                  const SimulationSettings& settings = {});

/// The start, and the ends of so many equal intervals.
std::vector<Real> divideTime(Real start, Real end, int intervals);

} // namespace carom
