#include "Simmath/stepping/Simulate.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/integrators/CPodesIntegrator.h"
#include "Simmath/integrators/RungeKutta.h"

namespace carom {

State simulate(const System& system, const State& initial, Real endTime,
               const SimulateOptions& options) {
    std::unique_ptr<Integrator> integrator;
    if (options.isStiff) integrator = std::make_unique<CPodesIntegrator>(system);
    else integrator = std::make_unique<DormandPrinceIntegrator>(system);
    const auto applyOptions = [&] {
        integrator->setAccuracy(options.accuracy);
        integrator->setMaximumStepSize(options.maximumStep);
    };
    applyOptions();

    TimeStepper stepper(system, *integrator);
    const std::string& checkpoint = options.checkpoints.path;
    if (checkpoint.empty()) {
        stepper.initialize(initial);
    } else if (stepper.initializeOrResume(initial, options.checkpoints)) {
        applyOptions();
        if (endTime < stepper.getTime())
            detail::failArgument(
                "The checkpoint {} is at t = {}, past the end time {}. Remove it to start afresh.",
                checkpoint, detail::Shown{stepper.getTime()}, detail::Shown{endTime});
    }
    if (options.showsProgress && isFinite(endTime)) stepper.showProgressUntil(endTime);
    stepper.stepTo(endTime);
    if (!checkpoint.empty()) stepper.saveCheckpoint(checkpoint);
    State last = stepper.getState();
    system.realize(last, Stage::Acceleration);
    return last;
}

} // namespace carom
