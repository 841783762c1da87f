// A gap to a smooth shape is a distance, so it is positive again once a mesh has gone right
// through. Only the path shows that.
#pragma once

#include "Nonsmooth/deformable/contact/detail/Surfaces.h"

namespace carom::detail {

struct Passage {
    /// Of the move, up to which no edge or node is halfway to the middle of a shape.
    Real share = 1;
    const Surfaces::Meeting* meeting = nullptr; ///< That ends it, if any does.
};

/// It takes the paths to be straight in each shape's frame, and leaves out what starts deep inside.
Passage findFirstPassage(const Surfaces& surfaces, const Placement& from, const Placement& to);

} // namespace carom::detail
