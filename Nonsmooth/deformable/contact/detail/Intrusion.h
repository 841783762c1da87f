// A test for overlap that owes nothing to the pairs, nor to any earlier placement. It finds what a
// start has, and proves that a result has none.
#pragma once

#include "Nonsmooth/deformable/contact/detail/Surfaces.h"

namespace carom::detail {

struct Intrusion {
    /// Such as "A and B overlap by 0.1 at (0, 0, 1)".
    std::string describe(const Surfaces& surfaces) const;

    Real share = 0; ///< Of the size of the elements there.
    Real depth = 0; ///< The greatest anywhere.
    Vec3 position{0};
    int first = 0, second = 0;
};

/// For a surface of triangles, whose boxes may be larger than they need be.
bool encloses(const Surfaces& all, const Placement& at, int host, const BoxTree::Boxes& boxes,
              const Vec3& point);

/// The point that lies deepest within another surface. With `probesFaces` the middles of faces
/// count too, which shows overlaps that are flush at every node.
Intrusion findDeepestIntrusion(const Surfaces& surfaces, const Placement& at, bool probesFaces);

} // namespace carom::detail
