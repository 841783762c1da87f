// Coordinate partitioning over a method for ODEs.
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace carom {

/// The method advances the independent coordinates and speeds. Before each evaluation the others
/// are found from the constraints, to the constraint tolerance.
class PartitioningIntegrator : public Integrator {
public:
    /// Over Dormand and Prince's method.
    explicit PartitioningIntegrator(const System& system);
    /// Over another, such as one from makeBdfMethod, makeAdamsMethod or makeRungeKuttaMethod.
    PartitioningIntegrator(const System& system, std::unique_ptr<IntegrationMethod> method);

    /// If a Newton iteration leaves more than this share of the largest constraint error, the next
    /// step chooses the coordinates again. The default is 0.09.
    void setConvergenceRatio(Real ratio);
};

} // namespace carom
