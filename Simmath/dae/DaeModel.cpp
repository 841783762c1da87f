#include "Simmath/dae/DaeModel.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom {

const DaeModel& DaeModel::of(const System& system, const char* caller) {
    const auto* model = dynamic_cast<const DaeModel*>(&system.getSystemGuts());
    if (!model)
        detail::failArgument("{} needs a mass matrix and constraint rows, which the System \"{}\" "
                             "does not give. Use a MultibodySystem, or a method for ODEs such as "
                             "CPodesIntegrator.",
                             caller, system.getName().c_str());
    return *model;
}

} // namespace carom
