// Runs a simulation: drives an integrator, and calls the System's handlers and reporters.
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace carom {

class ProgressBar;

/// StructureOnly lets a checkpoint go into a model whose masses, forces or other numbers differ.
enum class ModelMatch { Whole, StructureOnly };

struct CheckpointOptions {
    std::string path = {};
    Real interval = 60; ///< Between saves, in seconds of the wall clock.
    ModelMatch match = ModelMatch::Whole;
};

} // namespace carom

namespace SimTK::inline carom_abi {

/// At one instant the order is: triggered handlers, triggered reporters, scheduled reporters, and
/// scheduled handlers, each in the order added. Times equal up to rounding are one instant.
class TimeStepper {
public:
    explicit TimeStepper(const System& system);
    TimeStepper(const System& system, Integrator& integrator);
    CAROM_DECLARE_COPYING(TimeStepper);

    void setIntegrator(Integrator& integrator) {
        integrator_ = &integrator;
        isInitialized_ = false;
    }
    const Integrator& getIntegrator() const { return integrator(); }
    Integrator& updIntegrator() { return integrator(); }
    /// Makes stepTo return after every report and event.
    void setReportAllSignificantStates(bool all) { returnsAllStates_ = all; }
    bool getReportAllSignificantStates() const { return returnsAllStates_; }

    void initialize(const State& state);
    /// Runs the reporters that are due at that time, and leaves its handlers to the next call.
    Integrator::SuccessfulStepStatus stepTo(Real time);
    const State& getState() const { return integrator().getState(); }
    Real getTime() const { return getState().getTime(); }

    /// Returns the State that stepTo would reach, and stays where it is. Handlers run, and must
    /// keep their effects in the State. Reporters do not. This is Carom's own.
    State rehearse(Real time);

    // So are these. See docs/checkpoints.md.

    /// From within a handler or reporter, it takes effect as soon as that has returned.
    void saveCheckpoint(const std::string& path);
    /// Takes the place of initialize(), and also restores the integrator's settings.
    void restoreCheckpoint(const std::string& path,
                           carom::ModelMatch match = carom::ModelMatch::Whole);
    /// Restores the checkpoint if there is one, which must be of a run from this State, and says
    /// whether it did. From then on stepTo saves it at intervals.
    bool initializeOrResume(const State& state, const carom::CheckpointOptions& options);
    /// Shows a bar from now until that time, if standard error is a terminal.
    void showProgressUntil(Real endTime);

private:
    /// The scheduled reporters, or handlers, that come next.
    struct Due {
        Real time = Infinity;
        Real lastTime = -Infinity; // When those before them ran.
        Array_<EventId> ids;

        bool isRepeat() const { return carom::detail::isSameTime(time, lastTime); }
        void markDone(Real now) {
            lastTime = now;
            time = Infinity;
        }
        void transfer(carom::Archive& archive) { archive(time, lastTime, ids); }
    };
    struct Progress {
        std::shared_ptr<carom::ProgressBar> bar;
        Real start = NaN, end = NaN;
    };
    class Stepping;

    Integrator& integrator() const;
    void requireOwnIntegrator() const;
    void requireInitialized() const;
    Integrator::SuccessfulStepStatus run(Real target);
    void updateSchedule(Real target);
    void report();
    void handle(Event::Cause cause, const Array_<EventId>& ids);
    void beforeStep();
    void writeCheckpoint(const std::string& path);
    void readCheckpoint(const std::string& path, carom::ModelMatch match, const State* initial);
    void transfer(carom::Archive& archive, carom::ModelMatch match, const State* initial);
    unsigned checksumOf(const State& initial) const;

    const System* system_;
    Integrator* integrator_ = nullptr;
    Due reports_;
    Due events_;
    bool returnsAllStates_ = false;
    bool isInitialized_ = false;
    bool isStepping_ = false;
    unsigned origin_ = 0; // The checksum of the State that initializeOrResume started from.
    carom::CheckpointOptions checkpoints_;
    Real nextSave_ = Infinity; // By the wall clock.
    std::vector<std::string> deferredSaves_;
    Progress progress_;
};

} // namespace SimTK::inline carom_abi
