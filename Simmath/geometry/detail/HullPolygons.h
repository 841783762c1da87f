// The sides of the convex hull of some points.
#pragma once

#include "SimTKcommon/values/Vec.h"

#include <span>
#include <vector>

namespace carom::detail {

/// Each lists its corners' indices counter-clockwise, as seen from outside. Sides that lie in one
/// plane, as nearly as single precision can tell, are joined. The points must span a volume.
std::vector<std::vector<int>> findHullPolygons(std::span<const Vec3> points);

} // namespace carom::detail
