// The time-stepping scheme for the shapes of a RigidContactSubsystem. See docs/rigid-contact.md.
#pragma once

#include "Nonsmooth/laws/NonSmoothLaw.h"
#include "Simmath/integrators/Integrator.h"

namespace carom {

/// An island is a set of bodies that touch each other. Its error is the speed by which its contacts
/// miss their laws, relative to the fastest at which one would close without impulses.
struct RigidContactOptions {
    int threads = 1; ///< The results do not depend on it.
    /// What the worst contact of a small island is solved to, unless the solver stalls.
    Real tolerance = 1e-8;
    /// What the root mean square of a large island is solved to. Any island that misses it ends the
    /// run with an error.
    Real looseTolerance = 1e-2;
    /// An island with more bodies is large, unless it is as narrow as a tower or a row. A tree
    /// counts as one body.
    int largestSmallIsland = 32;
    int maxSweeps = 1000; ///< Of the iteration for a large island.
    /// Of the iteration for forces that depend on the speeds, relative to all the forces.
    Real forceTolerance = 1e-5;
    int maxForceIterations = 50;
    ContactSpeeds speeds = {};
};

/// Moreau's midpoint method, in which an open contact takes its gap into its law, so that bodies
/// land without overlap. Forces that depend on positions are explicit: the step must be well below
/// the periods of the model's springs. The constraint tolerance starts at 1e-9, and the accuracy
/// has no effect.
class RigidContactIntegrator : public Integrator {
public:
    RigidContactIntegrator(const System& system, Real stepSize,
                           const RigidContactOptions& options = {});

    const RigidContactOptions& getOptions() const;
    void setOptions(const RigidContactOptions& options);
};

} // namespace carom
