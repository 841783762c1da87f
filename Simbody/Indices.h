#pragma once

#include "SimTKcommon/values/Index.h"

namespace SimTK::inline carom_abi {

SimTK_DEFINE_UNIQUE_INDEX_TYPE(MobilizedBodyIndex) SimTK_DEFINE_UNIQUE_INDEX_TYPE(MobilizerQIndex)
    SimTK_DEFINE_UNIQUE_INDEX_TYPE(MobilizerUIndex) SimTK_DEFINE_UNIQUE_INDEX_TYPE(ForceIndex)
        SimTK_DEFINE_UNIQUE_INDEX_TYPE(ConstraintIndex)

            using MobodIndex = MobilizedBodyIndex;
inline constexpr MobilizedBodyIndex GroundIndex(0);

} // namespace SimTK::inline carom_abi
