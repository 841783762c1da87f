#include "Simbody/analyses/Transient.h"

#include "Simbody/analyses/detail/OutputTimes.h"
#include "Simbody/cosimulation/CoSimulation.h"
#include "Simmath/dae/DaeModel.h"
#include "Simmath/dae/IdaIntegrator.h"
#include "Simmath/dae/PartitioningIntegrator.h"
#include "Simmath/equations/DifferentialEquation.h"
#include "Simmath/integrators/CPodesIntegrator.h"
#include "Simmath/stepping/TimeStepper.h"

#include <algorithm>

namespace carom {

using detail::Shown;

namespace {

constexpr int HighestBdfOrder = 5, HighestAdamsOrder = 12;

void applyStepSettings(Integrator& integrator, const TransientSettings& transient) {
    detail::requireNonNegative("TransientSettings::minimumStep", transient.minimumStep);
    if (transient.minimumStep > transient.maximumStep)
        detail::failArgument("The least step (h_min) {} is above the largest (h_max) {}. Lower it.",
                             Shown{transient.minimumStep}, Shown{transient.maximumStep});
    integrator.setAccuracy(transient.tolerance);
    integrator.setUseInfinityNorm(true);
    integrator.setMaximumStepSize(transient.maximumStep);
    integrator.setInitialStepSize(std::min(transient.maximumFirstStep, transient.maximumStep));
}

std::unique_ptr<Integrator> makePartitioning(const System& system,
                                             std::unique_ptr<IntegrationMethod> method,
                                             const SolverSettings& settings) {
    auto integrator = std::make_unique<PartitioningIntegrator>(system, std::move(method));
    integrator->setConvergenceRatio(settings.simulation.convergenceRatio);
    integrator->setConstraintTolerance(settings.simulation.constraintTolerance);
    applyStepSettings(*integrator, settings.transient);
    return integrator;
}

/// A multistep method starts with short steps after every event. So only a long row of them counts
/// against the least step.
class ShortStepWatch {
public:
    explicit ShortStepWatch(const TransientSettings& settings)
        : least_(0.999 * settings.minimumStep) {}

    void look(const Integrator& integrator) {
        constexpr int MostInARow = 100;
        const long long steps = integrator.getStatistics().stepsTaken;
        if (steps == std::exchange(steps_, steps)) return;
        inARow_ = integrator.getPreviousStepSizeTaken() < least_ ? inARow_ + 1 : 0;
        if (inARow_ == MostInARow)
            detail::fail(
                "At t = {} the last {} steps were shorter than the least step (h_min), the "
                "latest being {:.1e}. Lower h_min or loosen integr_tol, or look for a force "
                "that jumps or is very stiff.",
                Shown{integrator.getTime()}, MostInARow, integrator.getPreviousStepSizeTaken());
    }

private:
    Real least_;
    long long steps_ = 0;
    int inARow_ = 0;
};

void stepWatchfully(TimeStepper& stepper, Real time, ShortStepWatch& watch) {
    stepper.setReportAllSignificantStates(true);
    stepper.updIntegrator().setReturnEveryInternalStep(true);
    while (!stepper.getIntegrator().isSimulationOver()) {
        const auto status = stepper.stepTo(time);
        watch.look(stepper.getIntegrator());
        if (status == Integrator::ReachedReportTime && stepper.getTime() >= time) break;
    }
}

} // namespace

void assemble(const MultibodySystem& system, State& state, const SimulationSettings& settings) {
    State trial = state;
    system.realizeModel(trial);
    system.project(trial, detail::requirePositive("SimulationSettings::constraintTolerance",
                                                  settings.constraintTolerance));
    state = trial;
    system.realize(state, Stage::Velocity);
}

int countFreeMotions(const MultibodySystem& system, const State& state) {
    system.realize(state, Stage::Velocity);
    const DaeStructure structure = DaeModel::of(system, "countFreeMotions").findStructure(state);
    return static_cast<int>(std::ranges::count(structure.isFree, 1)) - structure.rows +
           system.calcConstraintRank(state).redundantCount;
}

std::unique_ptr<Integrator> makeIntegrator(const MultibodySystem& system,
                                           const SolverSettings& settings) {
    const TransientSettings& transient = settings.transient;
    const int bdfOrder = std::min(transient.maximumOrder, HighestBdfOrder);
    if (transient.method == TransientSettings::Method::Abam)
        return makePartitioning(
            system, makeAdamsMethod(std::min(transient.maximumOrder, HighestAdamsOrder)), settings);
    if (transient.method != TransientSettings::Method::Dstiff)
        return makePartitioning(system, makeBdfMethod(bdfOrder), settings);

    if (transient.daeIndex < 1 || transient.daeIndex > 3)
        detail::failArgument("TransientSettings::daeIndex is {}. Give 1, 2 or 3.",
                             transient.daeIndex);
    constexpr std::array Forms{DaeForm::StabilizedIndex1, DaeForm::StabilizedIndex2,
                               DaeForm::Index3};
    auto integrator = std::make_unique<IdaIntegrator>(system, Forms[transient.daeIndex - 1]);
    integrator->setOrderLimit(bdfOrder);
    integrator->setConstraintTolerance(transient.daeConstraintTolerance);
    applyStepSettings(*integrator, transient);
    return integrator;
}

TransientResult analyzeTransient(const MultibodySystem& system, State& state,
                                 const std::vector<Real>& times, const Observer& observer,
                                 const SolverSettings& settings, CoSimulation* coSimulation,
                                 const IntegratorMaker& ownIntegrator) {
    detail::requireAscending(times, state.getTime());
    if (settings.simulation.coSimulates && !coSimulation)
        detail::failArgument(
            "Co-simulation (acusolve_cosim) is on, but there is no partner. Pass a "
            "CoSimulation, or turn it off.");
    assemble(system, state, settings.simulation);
    setImplicitEquationTolerance(system, state, settings.simulation.implicitEquationTolerance);

    // At a singular pose there seem to be more free motions, never fewer. With none, the method
    // only guesses where Newton's should start. But the z may be stiff, and so may what a handler
    // frees.
    const bool isKinematic = state.getNU() > 0 && countFreeMotions(system, state) == 0;
    const auto integrator = ownIntegrator ? ownIntegrator()
                            : isKinematic ? makePartitioning(system, makeBdfMethod(), settings)
                                          : makeIntegrator(system, settings);
    if (coSimulation) coSimulation->clearLoads(state);
    // Each coupling step restarts the method at first order, and those errors add up.
    if (settings.simulation.coSimulates)
        integrator->setAccuracy(std::clamp(1e-4 * coSimulation->getOptions().tolerance,
                                           std::min(1e-11, settings.transient.tolerance),
                                           settings.transient.tolerance));
    TimeStepper stepper(system, *integrator);
    stepper.initialize(state);
    ShortStepWatch watch(settings.transient);
    try {
        for (const Real time : times) {
            if (settings.simulation.coSimulates) coSimulation->stepTo(stepper, time);
            else stepWatchfully(stepper, time, watch);
            system.realize(stepper.getState(), Stage::Acceleration);
            if (observer) observer(stepper.getState());
            if (integrator->isSimulationOver()) break;
        }
    } catch (...) {
        state = stepper.getState();
        throw;
    }
    state = stepper.getState();
    if (coSimulation) coSimulation->clearLoads(state);
    system.realize(state, Stage::Acceleration);
    return {integrator->getStatistics(), isKinematic, integrator->isSimulationOver()};
}

TransientResult analyzeKinematics(const MultibodySystem& system, State& state,
                                  const std::vector<Real>& times, const Observer& observer,
                                  const SimulationSettings& settings) {
    assemble(system, state, settings);
    if (const int count = countFreeMotions(system, state); count > 0)
        detail::failArgument(
            "A kinematic analysis needs a model with no free motion, and this one "
            "has {} at t = {}. Drive as many more joints, or use analyzeTransient.",
            count, Shown{state.getTime()});
    return analyzeTransient(
        system, state, times, observer,
        {.simulation = settings,
         .transient = {.tolerance = 1e-7,
                       .maximumStep = Infinity,
                       .minimumStep = 0,
                       .maximumFirstStep = system.getDefaultTimeScale() / 100}});
}

std::vector<Real> divideTime(Real start, Real end, int intervals) {
    detail::requirePositive("The number of intervals given to divideTime", intervals);
    std::vector<Real> times(std::size_t(intervals) + 1, end);
    for (int i = 0; i < intervals; ++i) times[i] = start + (end - start) * i / intervals;
    return times;
}

} // namespace carom
