// What forces tell of their derivatives, so that those of the whole System can be exact.
#pragma once

#include "SimTKcommon/values/Vec.h"
#include "SimTKcommon/values/Vector.h"

namespace carom {

/// It holds only a uniform gravity, and forces on speeds that depend on their own q and u alone.
struct ForceSlopes {
    Vec3 gravity{0};
    Vector byQ, byU; ///< By speed.
};

} // namespace carom
