// Multistep methods of variable order, by SUNDIALS CVODE.
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace carom {

// The two methods by themselves, for a PartitioningIntegrator.
std::unique_ptr<IntegrationMethod> makeBdfMethod(int orderLimit = 5);
std::unique_ptr<IntegrationMethod> makeAdamsMethod(int orderLimit = 12);

} // namespace carom

namespace SimTK::inline carom_abi {

struct CPodes {
    enum LinearMultistepMethod { UnspecifiedLinearMultistepMethod, BDF, Adams };
    enum NonlinearSystemIterationType {
        UnspecifiedNonlinearSystemIterationType,
        Newton,
        Functional
    };
};

/// BDF, with Newton's method, is for stiff problems. Adams, with functional iteration, is for
/// smooth ones whose forces are costly. Both choose their own steps, up to the maximum step size.
class CPodesIntegrator : public Integrator {
public:
    explicit CPodesIntegrator(const System& system,
                              CPodes::LinearMultistepMethod method = CPodes::BDF,
                              CPodes::NonlinearSystemIterationType iteration =
                                  CPodes::UnspecifiedNonlinearSystemIterationType);

    /// Changes nothing: BDF always projects within CVODE, and Adams always after the step.
    void setUseCPodesProjection() {}
    void setOrderLimit(int order);
};

} // namespace SimTK::inline carom_abi
