// The check of the times at which an analysis shows its State.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"

#include <vector>

namespace carom::detail {

inline void requireAscending(const std::vector<Real>& times, Real start) {
    for (Real before = start; const Real time : times) {
        if (!(time >= before && std::isfinite(time)))
            failArgument("The output time {} follows {}. Give finite times that ascend from the "
                         "State's.",
                         Shown{time}, Shown{before});
        before = time;
    }
}

} // namespace carom::detail
