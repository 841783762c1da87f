#include "SimTKcommon/system/Subsystem.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/measures/Measure.h"
#include "SimTKcommon/system/System.h"

namespace SimTK::inline carom_abi {

using carom::detail::fail;

void Subsystem::adoptSubsystemGuts(Guts* guts) { adoptSubsystemGuts(std::unique_ptr<Guts>(guts)); }

void Subsystem::adoptSubsystemGuts(std::unique_ptr<Guts> guts) {
    if (!guts || hasGuts())
        carom::detail::failArgument(
            "adoptSubsystemGuts needs new Guts and an empty handle. Call it once.");
    guts->updOwnerSubsystemHandle().guts_ = carom::detail::Handle<Guts>(*guts);
    guts_ = carom::detail::Handle<Guts>(std::move(guts));
}

const String& Subsystem::getName() const { return getSubsystemGuts().getName(); }
const String& Subsystem::getVersion() const { return getSubsystemGuts().getVersion(); }
bool Subsystem::isInSystem() const { return hasGuts() && getSubsystemGuts().isInSystem(); }
const System& Subsystem::getSystem() const { return getSubsystemGuts().getSystem(); }
System& Subsystem::updSystem() { return updSubsystemGuts().updSystem(); }
SubsystemIndex Subsystem::getMySubsystemIndex() const {
    return getSubsystemGuts().getMySubsystemIndex();
}
bool Subsystem::subsystemTopologyHasBeenRealized() const {
    return getSubsystemGuts().subsystemTopologyHasBeenRealized();
}
void Subsystem::invalidateSubsystemTopologyCache() const {
    getSubsystemGuts().invalidateSubsystemTopologyCache();
}
MeasureIndex Subsystem::adoptMeasure(AbstractMeasure& measure) {
    return updSubsystemGuts().adoptMeasure(measure);
}

bool Subsystem::isInSameSystem(const Subsystem& other) const {
    return isInSystem() && other.isInSystem() && &getSystem() == &other.getSystem();
}

Subsystem::Guts::Guts(const String& name, const String& version) : name_(name), version_(version) {}

Subsystem::Guts::~Guts() = default;

const System& Subsystem::Guts::getSystem() const {
    if (!system_)
        fail("The subsystem \"{}\" is not part of a System. Pass it to System::adoptSubsystem.",
             name_.c_str());
    return *system_;
}

bool Subsystem::Guts::subsystemTopologyHasBeenRealized() const {
    return isInSystem() && system_->systemTopologyHasBeenRealized();
}

void Subsystem::Guts::invalidateSubsystemTopologyCache() const {
    if (topologyId_ != NoTopology) system_->invalidateSystemTopologyCache();
}

void Subsystem::Guts::requireUsable(const State& state) const { getSystem().requireUsable(state); }

MeasureIndex Subsystem::Guts::adoptMeasure(AbstractMeasure& measure) {
    const MeasureIndex index(measures_.size());
    measures_.push_back(measure.attachTo(*this, index));
    invalidateSubsystemTopologyCache();
    return index;
}

void Subsystem::Guts::createScheduledEvent(const State& state, EventId& id) const {
    id = getSystem().registerEvent(state, {.owner = index_});
}

void Subsystem::Guts::createTriggeredEvent(const State& state, EventId& id,
                                           EventTriggerByStageIndex& index, Stage stage) const {
    index = allocateEventTriggersByStage(state, stage, 1);
    id = getSystem().registerEvent(state, {.owner = index_, .stage = stage, .trigger = index});
}

} // namespace SimTK::inline carom_abi
