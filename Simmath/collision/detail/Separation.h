// The distance between two convex cores, or the depth of their overlap.
#pragma once

#include "Simmath/collision/detail/Core.h"

#include <optional>

namespace carom::detail {

/// The shortest move of the second core that makes the two touch is -gap * normal.
struct Separation {
    Vec3 normal;
    Real gap;
    Vec3 onFirst; ///< Where they would then touch.
};

/// The gap between the planes across a unit direction that bound the cores. None exceeds the true
/// gap.
inline Real separationAlong(const Core& first, const Core& second, const Vec3& direction) {
    return dot(direction, second.support(-direction) - first.support(direction));
}

/// Nothing, if the cores are further apart than the limit.
std::optional<Separation> findSeparation(const Core& first, const Core& second, Real limit);

} // namespace carom::detail
