#include "Nonsmooth/graph/Simulation.h"

#include "Nonsmooth/graph/detail/Graph.h"
#include "SimTKcommon/errors/detail/Parameters.h"
#include "Simmath/integrators/CPodesIntegrator.h"

namespace carom {

using detail::failArgument;

TimeDiscretisation::TimeDiscretisation(Real t0, Real h)
    : t0_(detail::requireFinite("The start of a TimeDiscretisation", t0)),
      h_(detail::requireAboveZero("step size", "a TimeDiscretisation", h)) {}

MoreauJeanOSI::MoreauJeanOSI(Real theta, Real gamma) {
    options.theta = detail::requireShare("theta", "a one-step integrator", theta);
    options.gamma = detail::requireShare("gamma", "a one-step integrator", gamma);
}

std::unique_ptr<Integrator> MoreauJeanOSI::make(const System& system, Real stepSize) const {
    return std::make_unique<MoreauJeanIntegrator>(system, stepSize, options);
}
std::unique_ptr<Integrator> EulerMoreauOSI::make(const System& system, Real stepSize) const {
    return std::make_unique<EulerMoreauIntegrator>(system, stepSize, options);
}
std::unique_ptr<Integrator> SchatzmanPaoliOSI::make(const System& system, Real stepSize) const {
    return std::make_unique<SchatzmanPaoliIntegrator>(system, stepSize, options);
}
std::unique_ptr<Integrator> D1MinusLinearOSI::make(const System& system, Real stepSize) const {
    return std::make_unique<D1MinusLinearIntegrator>(system, stepSize, options);
}
std::unique_ptr<Integrator> LsodarOSI::make(const System& system, Real) const {
    auto integrator = std::make_unique<CPodesIntegrator>(system);
    integrator->setAccuracy(accuracy_);
    return integrator;
}

namespace {

const TimeDiscretisation& requireTimes(const SP::TimeDiscretisation& times) {
    if (!times) failArgument("The TimeDiscretisation of a simulation is null. Give one.");
    return *times;
}

} // namespace

Simulation::Simulation(SP::NonSmoothDynamicalSystem system, const SP::TimeDiscretisation& times,
                       bool isEventDriven)
    : system_(std::move(system)), times_(requireTimes(times)), isEventDriven_(isEventDriven) {
    if (!system_) failArgument("The NonSmoothDynamicalSystem of a simulation is null. Give one.");
}

Simulation::~Simulation() {
    if (integrator_) system_->graph().stopShowing(integrator_->getAdvancedState());
}

TimeStepping::TimeStepping(SP::NonSmoothDynamicalSystem system, const SP::TimeDiscretisation& times,
                           const SP::OneStepIntegrator& integrator,
                           const SP::OneStepNSProblem& problem)
    : Simulation(std::move(system), times, false) {
    insertIntegrator(integrator);
    if (problem) insertNonSmoothProblem(problem);
}

void Simulation::insertIntegrator(const SP::OneStepIntegrator& integrator) {
    if (!integrator)
        failArgument(
            "The one-step integrator of a simulation is null. Give one, such as a MoreauJeanOSI.");
    if (choice_ && choice_ != integrator)
        failArgument("The simulation already has a one-step integrator. Give just one: a "
                     "MoreauJeanOSI also runs "
                     "first-order systems.");
    choice_ = integrator;
}

void Simulation::insertNonSmoothProblem(const SP::OneStepNSProblem& problem, int) {
    if (!problem)
        failArgument("The one-step problem of a simulation is null. Give one, such as an LCP.");
    if (!solver_) solver_ = problem->numericsSolverOptions();
}

void Simulation::setNewtonTolerance(Real tolerance) {
    newtonTolerance_ = detail::requireAboveZero("Newton tolerance", "a simulation", tolerance);
    if (scheme_) applySettings();
}

void Simulation::setNewtonMaxIteration(int count) {
    detail::requireAboveZero("limit on Newton iterations", "a simulation", count);
    maxNewtonIterations_ = count;
    if (scheme_) applySettings();
}

bool Simulation::areSettingsCurrent() const {
    if (!scheme_) return true;
    const SchemeOptions &inUse = scheme_->getOptions(), &given = choice_->options;
    return inUse.theta == given.theta && inUse.gamma == given.gamma &&
           inUse.contactMargin == given.contactMargin &&
           (!solver_ || (inUse.solver.tolerance == solver_->dparam[0] &&
                         inUse.solver.maxIterations == solver_->iparam[0]));
}

void Simulation::applySettings() {
    SchemeOptions options = choice_->options;
    if (solver_) options.solver = {solver_->dparam[0], solver_->iparam[0], solver_->solver};
    if (!isNaN(newtonTolerance_)) options.newtonTolerance = newtonTolerance_;
    if (maxNewtonIterations_ > 0) options.maxNewtonIterations = maxNewtonIterations_;
    scheme_->setOptions(options);
}

void Simulation::initialize() {
    if (!stepper_ || !system_->graph().owns(integrator_->getAdvancedState())) start();
}

/// Starts from the values in the graph's vectors. After a change of topology that goes on from
/// where the run was.
void Simulation::start() {
    detail::Graph& graph = system_->graph();
    if (!integrator_) {
        if (!choice_)
            detail::fail("The simulation has no one-step integrator. Call insertIntegrator.");
        if (isEventDriven_)
            graph.useEvents(solver_ ? ImpulseSolverOptions{solver_->dparam[0], solver_->iparam[0],
                                                           solver_->solver}
                                    : ImpulseSolverOptions());
        integrator_ = choice_->make(*system_, timeStep());
        scheme_ = dynamic_cast<SchemeIntegrator*>(integrator_.get());
    }
    if (scheme_) applySettings();

    State state = system_->realizeTopology();
    graph.takeWrites(state);
    state.setTime(stepper_ ? integrator_->getTime() : startingTime());
    if (stepper_) graph.carryMemory(integrator_->getAdvancedState(), state);
    auto stepper = std::make_unique<TimeStepper>(*system_, *integrator_);
    stepper_.reset();
    stepper->initialize(state);
    stepper_ = std::move(stepper);
    graph.show(integrator_->getAdvancedState());
}

Integrator& Simulation::integrator() {
    initialize();
    return *integrator_;
}

bool Simulation::hasNextEvent() const {
    return nextTime() <= system_->finalT() + 1e-6 * timeStep() &&
           !(stepper_ && integrator_->isSimulationOver());
}

void Simulation::advanceToEvent() {
    initialize();
    if (!areSettingsCurrent()) applySettings();
    detail::Graph& graph = system_->graph();
    graph.takeWrites(integrator_->updAdvancedState());
    const bool mayCallHandlers =
        system_->maySchedule() || integrator_->getAdvancedState().getNEventTriggers() > 0;
    if (mayCallHandlers) shownBefore_.assign(graph.mirror().begin(), graph.mirror().end());
    try {
        stepper_->stepTo(nextTime());
        if (mayCallHandlers && !std::ranges::equal(shownBefore_, graph.mirror()))
            detail::fail(
                "A handler wrote to the q(), velocity() or x() of a dynamical system before t = "
                "{}, which has no "
                "effect within a step. Have it call setQ, setVelocity or setX with its State.",
                detail::Shown{nextTime()});
    } catch (...) {
        if (graph.owns(integrator_->getAdvancedState()))
            graph.show(integrator_->getAdvancedState());
        throw;
    }
    graph.show(integrator_->getAdvancedState());
}

void Simulation::saveCheckpoint(const std::string& path) {
    initialize();
    system_->graph().takeWrites(integrator_->updAdvancedState());
    stepper_->saveCheckpoint(path);
}

void Simulation::restoreCheckpoint(const std::string& path, ModelMatch match) {
    initialize();
    stepper_->restoreCheckpoint(path, match);
    index_ = std::llround((integrator_->getTime() - times_.getTk(0)) / timeStep());
    system_->graph().show(integrator_->getAdvancedState());
}

void Simulation::run() {
    if (system_->finalT() == Infinity)
        detail::fail("The simulation has no final time to run to. Call setT on its system.");
    for (; hasNextEvent(); processEvents()) advanceToEvent();
}

} // namespace carom
