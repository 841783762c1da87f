// For the algorithms that know a tree alone.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Instant.h"

namespace carom::detail {

inline bool isPlainTree(const Instant& at) {
    return at.plan.active.empty() && at.plan.choice.drives.empty();
}

inline void requirePlainTree(const Instant& at, const char* caller) {
    if (!isPlainTree(at))
        failArgument("{} would ignore the State's constraints, locks and Motions. Disable them, or "
                     "use the System's "
                     "own realize and linearize.",
                     caller);
}

} // namespace carom::detail
