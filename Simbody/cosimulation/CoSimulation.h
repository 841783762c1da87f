// Runs a model together with a Partner, which takes the motion of some bodies and gives their
// loads.
#pragma once

#include "Simbody/cosimulation/Partner.h"
#include "Simbody/forces/Force.h"
#include "Simmath/stepping/TimeStepper.h"

namespace carom {

namespace detail {
class PartnerLoads;
} // namespace detail

struct CouplingOptions {
    enum class Scheme {
        Staggered,   ///< One exchange a step. It diverges if the added mass outweighs the body's.
        Aitken,      ///< Repeats each step, with one adaptive factor of relaxation.
        QuasiNewton, ///< Repeats each step, with a least-squares model of the loads (IQN-ILS).
    };

    Real step = 0.01; ///< The longest time between exchanges.
    Scheme scheme = Scheme::QuasiNewton;
    /// The loads used and those returned may differ by this share of the largest load so far.
    Real tolerance = 1e-4;
    int maximumIterations = 50;
};

class CoSimulation {
public:
    /// Adds the force element that applies the loads. The Partner must outlive the runs.
    CoSimulation(GeneralForceSubsystem& forces, std::vector<MobilizedBody> bodies, Partner& partner,
                 const CouplingOptions& options = {});

    /// Takes the place of TimeStepper::stepTo. Reporters see only the steps that stand. If the
    /// partner fails, or the iteration does, the stepper stays at the end of such a step.
    void stepTo(TimeStepper& stepper, Real time);

    /// On one of the bodies, counted as they were given. It is linear in time within a step.
    SpatialVec getLoad(const State& state, int which) const;
    /// A State keeps the last loads, whatever it is then used for, until this is called.
    void clearLoads(State& state) const;
    const CouplingOptions& getOptions() const { return options_; }
    long long getNumSteps() const { return steps_; }
    long long getNumExchanges() const { return exchanges_; }

private:
    void takeStep(TimeStepper& stepper, Real end);
    void stagger(TimeStepper& stepper, Real end);
    void iterate(TimeStepper& stepper, Real end);
    Vector exchange(Real start, const State& state);
    std::string describeMismatch(const Vector& mismatch) const;

    std::vector<MobilizedBody> bodies_;
    Partner* partner_;
    CouplingOptions options_;
    const detail::PartnerLoads* element_;
    Real time_ = NaN; // Of the last step that stands.
    Vector loads_;    // There.
    Vector trend_;    // Their rate of change, by which the next are guessed.
    Real largestLoad_ = 0;
    Real lastMismatch_ = 0;
    int growingSteps_ = 0;
    long long steps_ = 0;
    long long exchanges_ = 0;
};

} // namespace carom
