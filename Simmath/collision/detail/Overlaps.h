// The narrow phase of compliant contact.
#pragma once

#include "Simmath/collision/Contact.h"
#include "Simmath/geometry/detail/Shape.h"

namespace carom::detail {

enum class Encounter { Apart, Overlapping, OverlappingWithoutModel };

/// The first's type must not come after the second's. It reads the overlap's X_S1S2, and fills in
/// its kind and geometry.
Encounter findOverlap(const Shape& first, const Shape& second, Overlap& overlap);

} // namespace carom::detail
