// Simbody's stepper for rigid contact. Here it is Moreau-Jean with theta = 1 and explicit forces,
// so the System's handlers and reporters are called too.
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace SimTK::inline carom_abi {

class MultibodySystem;

/// These only hold settings, which have no effect: one solver finds all impulses, to round-off.
class ImpulseSolver {
public:
    ImpulseSolver(Real maxRollingSpeed, Real tolerance, int maxIterations)
        : maxRollingSpeed_(maxRollingSpeed), tolerance_(tolerance), maxIterations_(maxIterations) {}
    virtual ~ImpulseSolver() = default;

    void setMaxRollingSpeed(Real speed) { maxRollingSpeed_ = speed; }
    void setConvergenceTol(Real tolerance) { tolerance_ = tolerance; }
    void setMaxIterations(int count) { maxIterations_ = count; }
    Real getMaxRollingSpeed() const { return maxRollingSpeed_; }
    Real getConvergenceTol() const { return tolerance_; }
    int getMaxIterations() const { return maxIterations_; }

private:
    Real maxRollingSpeed_, tolerance_;
    int maxIterations_;
};

class PLUSImpulseSolver : public ImpulseSolver {
public:
    explicit PLUSImpulseSolver(Real maxRollingSpeed) : ImpulseSolver(maxRollingSpeed, 1e-10, 20) {}
};

class PGSImpulseSolver : public ImpulseSolver {
public:
    explicit PGSImpulseSolver(Real maxRollingSpeed) : ImpulseSolver(maxRollingSpeed, 1e-6, 100) {}
};

class SemiExplicitEulerTimeStepper {
public:
    enum RestitutionModel { Poisson, Newton, NoRestitution };
    enum InducedImpactModel { Simultaneous, Sequential, Mixed }; ///< The last two are alike.
    enum PositionProjectionMethod {
        Bilateral,
        Unilateral,
        NoPositionProjection
    }; ///< So are the first two.
    enum ImpulseSolverType { PLUS, PGS };

    explicit SemiExplicitEulerTimeStepper(const MultibodySystem& system);
    SemiExplicitEulerTimeStepper(const SemiExplicitEulerTimeStepper&) = delete;
    SemiExplicitEulerTimeStepper& operator=(const SemiExplicitEulerTimeStepper&) = delete;
    ~SemiExplicitEulerTimeStepper();

    void initialize(const State& state);
    /// Takes one step, however long.
    Integrator::SuccessfulStepStatus stepTo(Real time);

    // These are Carom's own, and work as a TimeStepper's do.
    void saveCheckpoint(const std::string& path);
    void restoreCheckpoint(const std::string& path);

    const MultibodySystem& getMultibodySystem() const { return system_; }
    const State& getState() const;
    State& updState();
    Real getTime() const { return getState().getTime(); }
    const State& getAdvancedState() const { return getState(); }
    State& updAdvancedState() { return updState(); }
    Real getAdvancedTime() const { return getTime(); }

    /// It has no effect.
    void setAccuracy(Real accuracy) {
        accuracy_ = carom::detail::requirePositive("The accuracy", accuracy);
    }
    void setConstraintTolerance(Real tolerance) {
        tolerance_ = carom::detail::requirePositive("The constraint tolerance", tolerance);
    }
    Real getAccuracyInUse() const { return accuracy_; }
    Real getConstraintToleranceInUse() const { return tolerance_; }

    void setRestitutionModel(RestitutionModel model) { restitution_ = model; }
    void setInducedImpactModel(InducedImpactModel model) { inducedImpacts_ = model; }
    void setMaxInducedImpactsPerStep(int count);
    void setPositionProjectionMethod(PositionProjectionMethod method) { projection_ = method; }
    RestitutionModel getRestitutionModel() const { return restitution_; }
    InducedImpactModel getInducedImpactModel() const { return inducedImpacts_; }
    int getMaxInducedImpactsPerStep() const { return maxInducedImpacts_; }
    PositionProjectionMethod getPositionProjectionMethod() const { return projection_; }

    // Those in use are at least twice the constraint tolerance.
    void setDefaultImpactCaptureVelocity(Real speed) {
        capture_ = carom::detail::requireNonNegative("The capture velocity", speed);
    }
    void setDefaultImpactMinCORVelocity(Real speed) {
        minCOR_ = carom::detail::requireNonNegative("The minimum COR velocity", speed);
    }
    void setDefaultFrictionTransitionVelocity(Real speed) {
        transition_ = carom::detail::requireNonNegative("The transition velocity", speed);
    }
    Real getDefaultImpactCaptureVelocity() const { return capture_; }
    Real getDefaultImpactMinCORVelocity() const { return minCOR_; }
    Real getDefaultFrictionTransitionVelocity() const { return transition_; }
    Real getDefaultImpactCaptureVelocityInUse() const {
        return std::fmax(capture_, 2 * tolerance_);
    }
    Real getDefaultImpactMinCORVelocityInUse() const {
        return std::fmax(minCOR_, getDefaultImpactCaptureVelocityInUse());
    }
    Real getDefaultFrictionTransitionVelocityInUse() const {
        return std::fmax(transition_, 2 * tolerance_);
    }

    // These have no effect.
    void setMinSignificantForce(Real force) { minForce_ = force; }
    Real getMinSignificantForce() const { return minForce_; }
    void setImpulseSolverType(ImpulseSolverType type) { solverType_ = type; }
    ImpulseSolverType getImpulseSolverType() const { return solverType_; }
    void setImpulseSolver(ImpulseSolver* solver) { solver_.reset(solver); }
    void setImpulseSolver(std::unique_ptr<ImpulseSolver> solver);
    void clearImpulseSolver() { solver_.reset(); }
    const ImpulseSolver& getImpulseSolver() const { return solver_ ? *solver_ : defaultSolver_; }

    static const char* getRestitutionModelName(RestitutionModel model);
    static const char* getInducedImpactModelName(InducedImpactModel model);
    static const char* getPositionProjectionMethodName(PositionProjectionMethod method);
    static const char* getImpulseSolverTypeName(ImpulseSolverType type);

private:
    struct Run;
    void applySettings();

    const MultibodySystem& system_;
    carom::detail::Owned<Run> run_;
    Real accuracy_ = 1e-2, tolerance_ = 1e-3, capture_ = 0, minCOR_ = 0, transition_ = 0,
         minForce_ = SignificantReal;
    RestitutionModel restitution_ = Poisson;
    InducedImpactModel inducedImpacts_ = Simultaneous;
    int maxInducedImpacts_ = 5;
    PositionProjectionMethod projection_ = Bilateral;
    ImpulseSolverType solverType_ = PLUS;
    carom::detail::Owned<ImpulseSolver> solver_;
    ImpulseSolver defaultSolver_ = PLUSImpulseSolver(0);
};

} // namespace SimTK::inline carom_abi
