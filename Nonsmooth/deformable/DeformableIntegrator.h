// The time-stepping scheme for the bodies of a DeformableSubsystem. See docs/deformable.md.
#pragma once

#include "Nonsmooth/deformable/DeformableSubsystem.h"
#include "Simmath/integrators/Integrator.h"

namespace carom {

/// The implicit midpoint rule, with no overlap at the end of a step. It is stable at any step size
/// for the meshes, and keeps their energy except where contacts close. The step must be below the
/// periods of the springs between rigid bodies. The constraint tolerance starts at 1e-9, and the
/// accuracy has no effect.
class DeformableIntegrator : public Integrator {
public:
    DeformableIntegrator(const System& system, Real stepSize, const ElasticOptions& options = {});

    const ElasticOptions& getOptions() const;
    void setOptions(const ElasticOptions& options);
};

} // namespace carom
