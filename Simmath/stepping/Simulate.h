// A whole simulation in one call.
#pragma once

#include "Simmath/stepping/TimeStepper.h"

namespace carom {

struct SimulateOptions {
    Real accuracy = 1e-6;
    Real maximumStep = Infinity;
    bool isStiff = false;      ///< Chooses CPodesIntegrator in place of DormandPrinceIntegrator.
    bool showsProgress = true; ///< Only if standard error is a terminal.
    /// With a path, the run is saved at intervals and at its end, and goes on from the file if that
    /// exists.
    CheckpointOptions checkpoints = {};
};

/// Runs from the initial State to the end time, or until a handler stops the run. Returns the last
/// State, realized through Acceleration.
State simulate(const System& system, const State& initial, Real endTime,
               const SimulateOptions& options = {});

} // namespace carom
