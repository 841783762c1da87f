// The mass properties of a body that is made of several shapes.
#pragma once

#include "Simmath/geometry/ContactGeometry.h"

#include <vector>

namespace carom {

struct Solid {
    ContactGeometry geometry;
    Real density;
    Transform X_BS = {}; ///< Its frame, in the body's.
};

/// About the body's origin. Where solids overlap, the mass of each counts.
MassProperties calcMassProperties(const std::vector<Solid>& solids);

} // namespace carom
