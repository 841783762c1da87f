// Call guards under which Ctrl-C stops a run.
#pragma once

#include "Bindings.h"
#include "Simmath/integrators/StepCheck.h"

#include <atomic>
#include <csignal>

namespace carom::python {

inline void raisePendingSignals() {
    if (PyErr_CheckSignals() != 0)
        throw PythonFailure{std::make_exception_ptr(py::error_already_set())};
}

struct Interruptible : StepCheck {
    Interruptible() : StepCheck(raisePendingSignals) {}
};

/// Raised within a callback, an interrupt would leave a step half done. This holds the first one
/// back until the next step. A second goes through at once, for a callback that never returns.
class InterruptibleBetweenSteps {
public:
    InterruptibleBetweenSteps() {
        sigaction(SIGINT, nullptr, &before_);
        const auto main = py::module_::import("threading")
                              .attr("main_thread")()
                              .attr("ident")
                              .cast<unsigned long>();
        holdsBack_ = main == PyThread_get_thread_ident() && before_.sa_handler != SIG_IGN &&
                     before_.sa_handler != SIG_DFL;
        if (holdsBack_) PyOS_setsig(SIGINT, note);
    }
    InterruptibleBetweenSteps(const InterruptibleBetweenSteps&) = delete;
    InterruptibleBetweenSteps& operator=(const InterruptibleBetweenSteps&) = delete;
    ~InterruptibleBetweenSteps() {
        if (holdsBack_) sigaction(SIGINT, &before_, nullptr);
        passOn();
    }

private:
    static void note(int) {
        if (isHeld.exchange(true)) passOn();
    }
    static void passOn() {
        if (isHeld.exchange(false)) PyErr_SetInterrupt();
    }

    static inline std::atomic<bool> isHeld = false;
    struct sigaction before_{};
    bool holdsBack_ = false;
    StepCheck check_{[] {
        passOn();
        raisePendingSignals();
    }};
};

} // namespace carom::python
