// The subsystem that every System has, which holds its handlers and reporters.
#pragma once

#include "SimTKcommon/events/EventHandler.h"
#include "SimTKcommon/system/Subsystem.h"

namespace SimTK::inline carom_abi {

/// Adopts what it is given. The caller may go on using the pointer.
class DefaultSystemSubsystem : public Subsystem {
public:
    explicit DefaultSystemSubsystem(System& system);

    void addEventHandler(ScheduledEventHandler* handler);
    void addEventHandler(TriggeredEventHandler* handler);
    void addEventReporter(ScheduledEventReporter* reporter) const;
    void addEventReporter(TriggeredEventReporter* reporter) const;

    /// See carom::keepInCheckpoints.
    void addToCheckpoints(const std::string& name, std::function<void(carom::Archive&)> transfer);

    /// The type of the handler or reporter of an event, for messages; empty if there is none.
    std::string describeEvent(EventId id) const;
};

} // namespace SimTK::inline carom_abi
