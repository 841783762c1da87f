// Siconos' way to run a model graph, over Carom's integrators and TimeStepper. The System's
// handlers and reporters are called as under any other.
#pragma once

#include "Nonsmooth/graph/NonSmoothDynamicalSystem.h"
#include "Nonsmooth/schemes/Schemes.h"
#include "Simmath/stepping/TimeStepper.h"

namespace carom {

class TimeDiscretisation {
public:
    TimeDiscretisation(Real t0, Real h);

    Real getT0() const { return t0_; }
    Real currentTimeStep(long long /*k*/ = 0) const { return h_; }
    Real getTk(long long k) const { return t0_ + static_cast<Real>(k) * h_; }

private:
    Real t0_, h_;
};

/// The choice of an integrator.
class OneStepIntegrator {
public:
    virtual ~OneStepIntegrator() = default;
    virtual std::unique_ptr<Integrator> make(const System& system, Real stepSize) const = 0;

    SchemeOptions options; ///< During a run, only changes made by the setters below are seen.
};

class MoreauJeanOSI : public OneStepIntegrator {
public:
    explicit MoreauJeanOSI(Real theta = 0.5, Real gamma = 0.5);
    void setTheta(Real theta) { options.theta = theta; }
    void setGamma(Real gamma) { options.gamma = gamma; }
    void setConstraintActivationThreshold(Real margin) { options.contactMargin = margin; }
    std::unique_ptr<Integrator> make(const System& system, Real stepSize) const override;
};

/// With the position correction.
class MoreauJeanDirectProjectionOSI : public MoreauJeanOSI {
public:
    explicit MoreauJeanDirectProjectionOSI(Real theta = 0.5, Real gamma = 0.5)
        : MoreauJeanOSI(theta, gamma) {
        options.correctsPositions = true;
    }
};

class EulerMoreauOSI : public MoreauJeanOSI {
public:
    explicit EulerMoreauOSI(Real theta = 0.5) : MoreauJeanOSI(theta) {}
    std::unique_ptr<Integrator> make(const System& system, Real stepSize) const override;
};

class SchatzmanPaoliOSI : public OneStepIntegrator {
public:
    /// The scheme has no use for theta.
    explicit SchatzmanPaoliOSI(Real /*theta*/ = 0.5) {}
    std::unique_ptr<Integrator> make(const System& system, Real stepSize) const override;
};

class D1MinusLinearOSI : public OneStepIntegrator {
public:
    std::unique_ptr<Integrator> make(const System& system, Real stepSize) const override;
};

/// CVODE, for an EventDriven simulation.
class LsodarOSI : public OneStepIntegrator {
public:
    explicit LsodarOSI(Real accuracy = 1e-9) : accuracy_(accuracy) {}
    std::unique_ptr<Integrator> make(const System& system, Real stepSize) const override;

private:
    Real accuracy_;
};

// Siconos' numbers for solvers and for the slots of a Simulation are accepted, and have no effect.
enum {
    SICONOS_LCP_LEMKE = 200,
    SICONOS_LCP_NSGS_SBM,
    SICONOS_LCP_PGS,
    SICONOS_LCP_ENUM = 213,
    SICONOS_FRICTION_2D_NSGS = 400,
    SICONOS_FRICTION_2D_LEMKE = 404,
    SICONOS_FRICTION_2D_ENUM,
    SICONOS_FRICTION_3D_NSGS = 500,
    SICONOS_FRICTION_3D_NSN_AC = 504,
};
enum { SICONOS_OSNSP_TS_VELOCITY, SICONOS_OSNSP_TS_POS };
enum { SICONOS_OSNSP_ED_SMOOTH_ACC, SICONOS_OSNSP_ED_IMPACT };
enum { SICONOS_DPARAM_TOL };
enum { SICONOS_IPARAM_MAX_ITER };

class SolverOptions {
public:
    std::array<Real, 1> dparam{ImpulseSolverOptions().tolerance};
    std::array<int, 1> iparam{ImpulseSolverOptions().maxIterations};
    std::string solver; ///< See ImpulseSolverOptions.
};

/// The settings of the solver. The laws decide what kind of problem is posed, so any of the classes
/// below serves any model.
class OneStepNSProblem {
public:
    explicit OneStepNSProblem(int /*siconosSolver*/ = 0) {}
    explicit OneStepNSProblem(const std::string& solver) { options_->solver = solver; }
    virtual ~OneStepNSProblem() = default;

    const SP::SolverOptions& numericsSolverOptions() const { return options_; }

private:
    SP::SolverOptions options_ = std::make_shared<SolverOptions>();
};

// clang-format off
class LCP : public OneStepNSProblem { using OneStepNSProblem::OneStepNSProblem; };
class MLCP : public OneStepNSProblem { using OneStepNSProblem::OneStepNSProblem; };
class QP : public OneStepNSProblem { using OneStepNSProblem::OneStepNSProblem; };
class Relay : public OneStepNSProblem { using OneStepNSProblem::OneStepNSProblem; };
class GenericMechanical : public OneStepNSProblem { using OneStepNSProblem::OneStepNSProblem; };
// clang-format on

class FrictionContact : public OneStepNSProblem {
public:
    explicit FrictionContact(int /*dimension*/ = 3, int /*siconosSolver*/ = 0) {}
    FrictionContact(int /*dimension*/, const std::string& solver) : OneStepNSProblem(solver) {}
};

/// While it lives, the vectors of the graph's systems and interactions follow its State.
class Simulation {
public:
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    virtual ~Simulation();

    /// One integrator runs the whole graph.
    void insertIntegrator(const SP::OneStepIntegrator& integrator);
    void associate(const SP::OneStepIntegrator& integrator, const SP::DynamicalSystem&) {
        insertIntegrator(integrator);
    }
    /// The first that is given counts.
    void insertNonSmoothProblem(const SP::OneStepNSProblem& problem, int /*slot*/ = 0);
    void setNewtonTolerance(Real tolerance);
    void setNewtonMaxIteration(int count);
    /// The first step does this, if it has not been done.
    void initialize();

    /// Is there a whole step left before the final time, and has no handler stopped the run?
    bool hasNextEvent() const;
    /// Goes to nextTime().
    void advanceToEvent();
    /// Makes that the startingTime().
    void processEvents() { ++index_; }
    void run();

    /// Between steps. A restored simulation goes on with the step after the last that was computed.
    void saveCheckpoint(const std::string& path);
    void restoreCheckpoint(const std::string& path, ModelMatch match = ModelMatch::Whole);

    Real startingTime() const { return times_.getTk(index_); }
    Real nextTime() const { return times_.getTk(index_ + 1); }
    Real getTk() const { return startingTime(); }
    Real getTkp1() const { return nextTime(); }
    Real timeStep() const { return times_.currentTimeStep(); }

    const SP::NonSmoothDynamicalSystem& nonSmoothDynamicalSystem() const { return system_; }
    // These initialize the simulation if they must.
    const State& getState() { return integrator().getState(); }
    Integrator& integrator();

protected:
    Simulation(SP::NonSmoothDynamicalSystem system, const SP::TimeDiscretisation& times,
               bool isEventDriven);

private:
    bool areSettingsCurrent() const;
    void applySettings();
    void start();

    SP::NonSmoothDynamicalSystem system_;
    TimeDiscretisation times_;
    bool isEventDriven_;
    long long index_ = 0;
    SP::OneStepIntegrator choice_;
    SP::SolverOptions solver_;
    Real newtonTolerance_ = NaN;
    int maxNewtonIterations_ = 0;
    std::vector<Real> shownBefore_;
    std::unique_ptr<Integrator> integrator_;
    SchemeIntegrator* scheme_ = nullptr;
    std::unique_ptr<TimeStepper> stepper_;
};

class TimeStepping : public Simulation {
public:
    TimeStepping(SP::NonSmoothDynamicalSystem system, const SP::TimeDiscretisation& times,
                 int /*problemCount*/ = 0)
        : Simulation(std::move(system), times, false) {}
    TimeStepping(SP::NonSmoothDynamicalSystem system, const SP::TimeDiscretisation& times,
                 const SP::OneStepIntegrator& integrator, const SP::OneStepNSProblem& problem = {});

    void computeOneStep() { advanceToEvent(); }
    void nextStep() { processEvents(); }
};

/// It resolves contact events on the way, and stops only at the times of the discretisation.
class EventDriven : public Simulation {
public:
    EventDriven(SP::NonSmoothDynamicalSystem system, const SP::TimeDiscretisation& times,
                int /*problemCount*/ = 0)
        : Simulation(std::move(system), times, true) {}
};

} // namespace carom
