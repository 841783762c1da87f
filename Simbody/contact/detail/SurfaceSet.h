// Surfaces on bodies, and the search for those that overlap. Both of Simbody's interfaces use it.
#pragma once

#include "Simbody/system/SimbodyMatterSubsystem.h"
#include "Simmath/collision/Contact.h"
#include "Simmath/collision/detail/BroadPhase.h"

namespace carom::detail {

struct PlacedSurface {
    MobilizedBody body;
    Transform X_BS;
    ContactSurface surface;

    const Shape& shape() const { return surface.getShape().shape(); }
    Transform poseIn(const State& state) const { return body.getBodyTransform(state) * X_BS; }
};

/// A State's memory for the search.
struct SurfaceSearch {
    std::vector<Transform> poses;
    std::vector<BoundingSphere> bounds;
    BroadPhase broadPhase;
    std::vector<Contact> spare; ///< Out of use, and kept for the room in their lists of faces.
};

class SurfaceSet {
public:
    /// So that each pair has an id that fits an int.
    static constexpr int MostSurfaces = 65'000;

    /// Throws for one that has no shape, or no place.
    void add(const PlacedSurface& surface);
    /// Throws likewise, for surfaces that have been changed since they were added.
    void requireSound() const;
    int size() const { return static_cast<int>(surfaces_.size()); }
    const PlacedSurface& operator[](int index) const {
        requireIndex("A contact surface", index, size());
        return surfaces_[index];
    }
    PlacedSurface& operator[](int index) {
        return const_cast<PlacedSurface&>(std::as_const(*this)[index]);
    }
    /// Such as "contact surface 2 (a Sphere on body 1)".
    std::string describe(int index) const;
    /// Numbers by which a checkpoint notices other shapes, places or materials.
    void appendParameters(std::vector<Real>& numbers) const;

    /// Needs stage Position. The contacts come in the order of their ids.
    void findContacts(const State& state, SurfaceSearch& search, Array_<Contact>& contacts) const;
    /// The second surface's velocity in the first, at its own origin and in the first's axes.
    SpatialVec findRelativeVelocity(const State& state, const Overlap& overlap) const;

    ContactId idOfPair(int one, int other) const {
        const long long low = std::min(one, other), high = std::max(one, other);
        return ContactId(low * (2 * size() - low - 1) / 2 + high - low);
    }

private:
    std::vector<PlacedSurface> surfaces_;
};

/// A body that has decorations is drawn by those alone.
void appendShapeDecoration(const MobilizedBody& body, const ContactGeometry& geometry,
                           const Transform& X_BS, Array_<DecorativeGeometry>& decorations);
/// The numbers by which a checkpoint knows a shape on a body.
void appendShapeParameters(int body, const ContactGeometry& geometry, const Transform& X_BS,
                           std::vector<Real>& numbers);

} // namespace carom::detail
