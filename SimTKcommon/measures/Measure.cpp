#include "SimTKcommon/measures/Measure.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

const Subsystem& MeasureCore::getSubsystem() const {
    if (!subsystem_)
        fail("The measure {} is not part of a subsystem. Give its constructor one.",
             typeName(typeid(*this)));
    return subsystem_->getOwnerSubsystemHandle();
}

void MeasureCore::requireDerivative(int derivOrder) const {
    if (derivOrder < 0 || (derivOrder > 0 && derivOrder > getNumTimeDerivatives()))
        failArgument("The measure {} was asked for derivative {}, but it has only {}. "
                     "Measure::Differentiate can estimate another.",
                     typeName(typeid(*this)), derivOrder, getNumTimeDerivatives());
}

Stage MeasureCore::getDependsOnStage(int derivOrder) const {
    requireDerivative(derivOrder);
    return getDependsOnStageVirtual(derivOrder);
}

void MeasureCore::realize(const State& state, Stage stage) const {
    switch (stage) {
    case Stage::Topology:
        allocateCacheEntries(const_cast<State&>(state));
        return realizeMeasureTopologyVirtual(const_cast<State&>(state));
    case Stage::Model: return realizeMeasureModelVirtual(const_cast<State&>(state));
    case Stage::Instance: return realizeMeasureInstanceVirtual(state);
    case Stage::Time: return realizeMeasureTimeVirtual(state);
    case Stage::Position: return realizeMeasurePositionVirtual(state);
    case Stage::Velocity: return realizeMeasureVelocityVirtual(state);
    case Stage::Dynamics: return realizeMeasureDynamicsVirtual(state);
    case Stage::Acceleration: return realizeMeasureAccelerationVirtual(state);
    default: return realizeMeasureReportVirtual(state);
    }
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

std::shared_ptr<AbstractMeasure::Implementation>
AbstractMeasure::attachTo(const Subsystem::Guts& subsystem, MeasureIndex index) {
    Implementation& measure = updImpl();
    if (measure.isInSubsystem())
        carom::detail::failArgument(
            "The measure is already part of the subsystem \"{}\". Adopt it once.",
            measure.getSubsystem().getName().c_str());
    measure.subsystem_ = &subsystem;
    measure.index_ = index;
    return impl_.disown();
}

} // namespace SimTK::inline carom_abi
