#pragma once

#include "SimTKcommon/values/Index.h"

namespace SimTK::inline carom_abi {

// clang-format off
SimTK_DEFINE_UNIQUE_INDEX_TYPE(MobilizedBodyIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(MobilizerQIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(MobilizerUIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ForceIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ConstraintIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(UnilateralContactIndex);
// These count within one constraint.
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ConstrainedBodyIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ConstrainedMobilizerIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ConstrainedQIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ConstrainedUIndex);

using MobodIndex = MobilizedBodyIndex;
// clang-format on
inline constexpr MobilizedBodyIndex GroundIndex(0);

} // namespace SimTK::inline carom_abi
