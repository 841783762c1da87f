// A System as an integration method sees it.
#pragma once

#include "Simmath/integrators/detail/RankWatch.h"
#include "Simmath/linear/SparseLu.h"

namespace carom {

/// What the user asked of an integrator. Integrator's setters check the values.
struct IntegratorSettings {
    Real accuracy = 1e-3;
    Real constraintTolerance = 0; ///< 0 stands for a tenth of the accuracy.
    Real initialStep = 0;         ///< 0 stands for a tenth of the System's time scale.
    Real minimumStep = 0;
    Real maximumStep = Infinity;
    Real finalTime = Infinity;
    Real minimumEventInterval = -1; ///< Negative stands for 1e-4 of the System's time scale.
    int collapsedStepLimit = 20000;
    int internalStepLimit = 0;
    bool allowInterpolation = true;
    bool returnEveryStep = false;
    bool useInfinityNorm = false;
    bool projectEveryStep = false;
    bool projectInterpolatedStates = true;
    bool forceFullNewton = false;

    Real constraintToleranceInUse() const {
        return constraintTolerance > 0 ? constraintTolerance : accuracy / 10;
    }
    void transfer(Archive& archive) {
        archive(accuracy, constraintTolerance, initialStep, minimumStep, maximumStep, finalTime,
                minimumEventInterval, collapsedStepLimit, internalStepLimit, allowInterpolation,
                returnEveryStep, useInfinityNorm, projectEveryStep, projectInterpolatedStates,
                forceFullNewton);
    }
};

struct IntegratorStatistics {
    long long stepsTaken = 0;
    long long stepsAttempted = 0;
    long long errorTestFailures = 0;
    long long convergenceFailures = 0;
    long long realizations = 0;
    long long realizationFailures = 0;
    long long iterations = 0;
    long long qProjections = 0;
    long long uProjections = 0;
    long long projectionFailures = 0;
    long long partitions = 0; ///< Choices of the independent coordinates.
    SparseLuStatistics sparseLu;

    void transfer(Archive& archive) {
        archive(stepsTaken, stepsAttempted, errorTestFailures, convergenceFailures, realizations,
                realizationFailures, iterations, qProjections, uProjections, projectionFailures,
                partitions, sparseLu);
    }
};

/// The equation y' = f(t, y) with y = [q u z], evaluated in one State, and the norm of its errors.
/// Anything here may throw; the integrator then tries a shorter step.
class Ode {
public:
    Ode(const System& system, const IntegratorSettings& settings)
        : system_(&system), settings_(&settings) {}

    const System& system() const { return *system_; }
    const IntegratorSettings& settings() const { return *settings_; }
    IntegratorStatistics& statistics() { return statistics_; }
    /// Where the last evaluation took place.
    State& state() { return state_; }
    int nq() const { return state_.getNQ(); }
    int nu() const { return state_.getNU(); }
    int ny() const { return state_.getNY(); }

    /// f(t, y), which is finite. The reference holds until the next evaluation.
    const Vector& evaluate(Real t, const Vector& y);
    /// The same for a y whose q, like its time, is that of the last evaluation.
    const Vector& reevaluate(const Vector& y);
    /// The q part of f(t, y), which needs no forces.
    const Vector& evaluateQDot(Real t, const Vector& y);
    /// Moves y onto the constraints.
    void project(Real t, Vector& y);
    /// Evaluates, unless state() is there already.
    void returnTo(Real t, const Vector& y);
    /// Only gives state() a time and a y, which must be finite.
    void load(Real t, const Vector& y);

    /// A method's own way of putting a State on the constraints.
    class Corrector {
    public:
        /// To polish is to go on past the tolerance. A multistep method would take what is left
        /// for its own error.
        virtual void correct(State& state, bool polishes) = 0;

    protected:
        ~Corrector() = default;
    };
    /// While this lives, the Corrector goes before each evaluation and projection.
    class Correcting {
    public:
        Correcting(Ode& ode, Corrector& corrector) : ode_(&ode) { ode.corrector_ = &corrector; }
        Correcting(const Correcting&) = delete;
        Correcting& operator=(const Correcting&) = delete;
        ~Correcting() { ode_->corrector_ = nullptr; }

    private:
        Ode* ode_;
    };

    /// An error in y[i] counts as weights()[i] times its size.
    const Vector& weights() const { return weights_; }
    /// The largest of the norms of the weighted errors in q, in u and in z. Compare it with the
    /// accuracy.
    Real errorNorm(const Vector& error) const;
    int worstVariable(const Vector& error) const;

    // For the integrator.

    /// Makes errors in u and z relative where they are large in state().
    void updateWeights();
    /// How a State is brought onto its constraints.
    enum class Settling {
        Assemble, ///< From anywhere, by the least change, to round-off.
        Impact,   ///< From anywhere, and the speeds as by an impulse.
        Relink,   ///< The same, to round-off, because the constraints may have changed.
        Drift,    ///< From nearby, if it has drifted past the tolerance.
        Exact,    ///< From nearby, to round-off.
    };
    /// Prescribes and projects a State, and realizes it through `stage`. Returns the norm of the
    /// constraint errors that it found.
    Real settle(State& state, Stage stage, Settling how);
    /// Learns afresh what rank the constraints usually have, from state(), which must satisfy them.
    void recordRank();
    bool isNearSingularPose() const { return rankWatch_.wasNearSingular(); }
    /// Realizes state() through Acceleration and its witnesses, and checks that all are finite
    /// and that the constraints agree.
    void realizeDerivatives();
    void requireFiniteWitnesses(const State& state) const;
    std::string describeWitness(const State& state, int index) const;
    /// All but the variables of state(), which is realized again as far as it was.
    void transfer(Archive& archive);

private:
    ProjectOptions optionsFor(Settling how) const;
    void projectSpeeds(State& state, ProjectOptions options, ProjectResults& results);
    /// Returns false if the accelerations are those of the neighbouring States.
    bool realizeAccelerations();
    bool visitNeighbor(Real time, Real shift, bool shiftsTime);
    bool takeLimitOfAccelerations();
    void requireFinite(const Vector& values, const char* what) const;

    const System* system_;
    const IntegratorSettings* settings_;
    IntegratorStatistics statistics_;
    State state_;
    Vector weights_;
    Vector noErrorEstimate_;
    detail::RankWatch rankWatch_;
    Corrector* corrector_ = nullptr;
    // For a singular pose: its y and qdot, and the accelerations near it, as udot and then qdotdot.
    Vector home_;
    Vector homeRate_;
    Vector nearSum_;
    Vector farSum_;
};

} // namespace carom
