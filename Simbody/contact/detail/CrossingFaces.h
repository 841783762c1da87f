// Completes the patches of two meshes that overlap.
#pragma once

#include "Simmath/collision/Contact.h"
#include "Simmath/geometry/detail/MeshShape.h"

namespace carom::detail {

/// Adds the faces that cross the other mesh with no corner inside it. They have no springs, but
/// their area counts in the patch that the two meshes share, and so in the force.
void addCrossingFaces(const MeshShape& first, const MeshShape& second, Overlap& overlap);

} // namespace carom::detail
