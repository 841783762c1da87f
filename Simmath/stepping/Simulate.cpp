#include "Simmath/stepping/Simulate.h"

#include "Simmath/integrators/CPodesIntegrator.h"
#include "Simmath/integrators/RungeKutta.h"
#include "Simmath/stepping/TimeStepper.h"

namespace carom {

State simulate(const System& system, const State& initial, Real endTime,
               const SimulateOptions& options) {
    std::unique_ptr<Integrator> integrator;
    if (options.isStiff) integrator = std::make_unique<CPodesIntegrator>(system);
    else integrator = std::make_unique<DormandPrinceIntegrator>(system);
    integrator->setAccuracy(options.accuracy);
    integrator->setMaximumStepSize(options.maximumStep);

    TimeStepper stepper(system, *integrator);
    stepper.initialize(initial);
    stepper.stepTo(endTime);
    State last = stepper.getState();
    system.realize(last, Stage::Acceleration);
    return last;
}

} // namespace carom
