// Runs a simulation: drives an integrator, and calls the System's handlers and reporters.
#pragma once

#include "Simmath/integrators/Integrator.h"

namespace SimTK::inline carom_abi {

/// At one instant the order is: triggered handlers, triggered reporters, scheduled reporters, and
/// scheduled handlers, each in the order added. Times equal up to rounding are one instant.
class TimeStepper {
public:
    explicit TimeStepper(const System& system) : system_(&system) {}
    TimeStepper(const System& system, Integrator& integrator)
        : system_(&system), integrator_(&integrator) {}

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
    };

    Integrator& integrator() const;
    void updateSchedule(Real target);
    void report();
    void handle(Event::Cause cause, const Array_<EventId>& ids);

    const System* system_;
    Integrator* integrator_ = nullptr;
    Due reports_;
    Due events_;
    bool returnsAllStates_ = false;
    bool isInitialized_ = false;
};

} // namespace SimTK::inline carom_abi
