#include "Nonsmooth/multibody/SemiExplicitEulerTimeStepper.h"

#include "Nonsmooth/schemes/Schemes.h"
#include "Simbody/system/MultibodySystem.h"
#include "Simmath/stepping/TimeStepper.h"

namespace SimTK::inline carom_abi {

struct SemiExplicitEulerTimeStepper::Run {
    explicit Run(const System& system) : integrator(system, 1), stepper(system, integrator) {}

    carom::MoreauJeanIntegrator integrator;
    TimeStepper stepper;
};

SemiExplicitEulerTimeStepper::SemiExplicitEulerTimeStepper(const MultibodySystem& system)
    : system_(system), run_(std::make_unique<Run>(system)) {}

SemiExplicitEulerTimeStepper::~SemiExplicitEulerTimeStepper() = default;

void SemiExplicitEulerTimeStepper::applySettings() {
    constexpr std::array restitutions{carom::Restitution::Poisson, carom::Restitution::Newton,
                                      carom::Restitution::None};
    run_->integrator.setOptions(
        {.theta = 1,
         .gamma = 0,
         .hasExplicitForces = true,
         .sequentialImpacts = inducedImpacts_ == Simultaneous ? 0 : maxInducedImpacts_,
         .correctsPositions = projection_ != NoPositionProjection,
         .restitution = restitutions.at(restitution_),
         .speeds = {getDefaultImpactCaptureVelocityInUse(), getDefaultImpactMinCORVelocityInUse(),
                    getDefaultFrictionTransitionVelocityInUse()}});
}

void SemiExplicitEulerTimeStepper::initialize(const State& state) {
    applySettings();
    run_->stepper.initialize(state);
    system_.realize(getState(), Stage::Dynamics);
}

Integrator::SuccessfulStepStatus SemiExplicitEulerTimeStepper::stepTo(Real time) {
    applySettings();
    if (getState().getSystemStage() > Stage::Empty &&
        time - getTime() > 1e3 * Eps * std::abs(getTime()))
        run_->integrator.setFixedStepSize(
            carom::detail::requireFinite("The time to step to", time) - getTime());
    const bool isOver = run_->stepper.stepTo(time) == Integrator::EndOfSimulation;
    system_.realize(getState(), Stage::Dynamics);
    return isOver ? Integrator::EndOfSimulation : Integrator::ReachedScheduledEvent;
}

void SemiExplicitEulerTimeStepper::saveCheckpoint(const std::string& path) {
    run_->stepper.saveCheckpoint(path);
}
void SemiExplicitEulerTimeStepper::restoreCheckpoint(const std::string& path) {
    run_->stepper.restoreCheckpoint(path);
}

const State& SemiExplicitEulerTimeStepper::getState() const {
    return run_->integrator.getAdvancedState();
}
State& SemiExplicitEulerTimeStepper::updState() { return run_->integrator.updAdvancedState(); }

void SemiExplicitEulerTimeStepper::setMaxInducedImpactsPerStep(int count) {
    carom::detail::requireNonNegative("The most induced impacts in a step", count);
    maxInducedImpacts_ = count;
}

const char* SemiExplicitEulerTimeStepper::getRestitutionModelName(RestitutionModel model) {
    return std::array{"Poisson", "Newton", "NoRestitution"}.at(model);
}
const char* SemiExplicitEulerTimeStepper::getInducedImpactModelName(InducedImpactModel model) {
    return std::array{"Simultaneous", "Sequential", "Mixed"}.at(model);
}
const char*
SemiExplicitEulerTimeStepper::getPositionProjectionMethodName(PositionProjectionMethod method) {
    return std::array{"Bilateral", "Unilateral", "NoPositionProjection"}.at(method);
}
const char* SemiExplicitEulerTimeStepper::getImpulseSolverTypeName(ImpulseSolverType type) {
    return std::array{"PLUS", "PGS"}.at(type);
}

void SemiExplicitEulerTimeStepper::setImpulseSolver(std::unique_ptr<ImpulseSolver> solver) {
    solver_ = std::move(solver);
}

} // namespace SimTK::inline carom_abi
