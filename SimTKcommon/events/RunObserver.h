// Lets a viewer hear of what happens between its frames.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <memory>
#include <string>

namespace SimTK::inline carom_abi {
class System;
} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// It follows one thread's runs, so that Systems stay read-only and threads stay apart.
class RunObserver {
public:
    virtual void noteEvent(const System& system, Real time, const std::string& label) = 0;
    /// The label says why.
    virtual void noteFailure(const System& system, Real time, const std::string& label) = 0;

    /// Has it follow the calling thread for as long as it lives.
    static void attach(const std::shared_ptr<RunObserver>& observer);
    static bool isAnyAttached() { return attachedCount > 0 && !isRehearsing; }
    static void announceEvent(const System& system, Real time, const std::string& label);
    static void announceFailure(const System& system, Real time, const std::string& label);

    /// Grows while the calling thread simulates.
    static inline thread_local constinit unsigned long long stepCount = 0;
    /// The thread's run will be taken back, so no reporter or observer is to hear of it.
    static inline thread_local constinit bool isRehearsing = false;

protected:
    ~RunObserver() = default;

private:
    template <class Tell> static void tellAll(Tell tell);
    static inline thread_local constinit std::size_t attachedCount = 0;
};

} // namespace carom::detail
