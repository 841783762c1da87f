#include "Simbody/contact/detail/SurfaceSet.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/collision/detail/Overlaps.h"

namespace carom::detail {

void SurfaceSet::add(const PlacedSurface& surface) {
    const int body = surface.body.getMobilizedBodyIndex();
    if (surface.surface.getShape().isEmptyHandle())
        failArgument("A contact surface on body {} has no shape. Give it a ContactGeometry.", body);
    if (!surface.X_BS.isFinite())
        failArgument(
            "The transform of a contact surface on body {} is not finite. Give finite numbers.",
            body);
    if (size() == MostSurfaces)
        failArgument("A contact surface on body {} is past the limit of {} surfaces. Use fewer.",
                     body, MostSurfaces);
    surfaces_.push_back(surface);
}

std::string SurfaceSet::describe(int index) const {
    const PlacedSurface& own = (*this)[index];
    return fmt::format("contact surface {} (a {} on body {})", index, nameOf(own.shape().type),
                       int(own.body.getMobilizedBodyIndex()));
}

void SurfaceSet::findContacts(const State& state, SurfaceSearch& search,
                              Array_<Contact>& contacts) const {
    search.poses.clear();
    search.bounds.clear();
    for (const PlacedSurface& surface : surfaces_) {
        const Transform& X_GS = search.poses.emplace_back(surface.poseIn(state));
        if (!X_GS.isFinite())
            fail("The pose of {} is not finite at t = {}. Look for a NaN in q.",
                 describe(int(search.bounds.size())), Shown{state.getTime()});
        search.bounds.push_back({X_GS * surface.shape().center, surface.shape().reach});
    }

    unsigned count = 0;
    for (auto [i, j] : search.broadPhase.findPairs(search.bounds)) {
        if (surfaces_[i].shape().type > surfaces_[j].shape().type) std::swap(i, j);
        const PlacedSurface &first = surfaces_[i], &second = surfaces_[j];
        if (first.body.isSameMobilizedBody(second.body) ||
            first.surface.isInSameClique(second.surface))
            continue;
        if (count == contacts.size()) contacts.emplace_back();
        Overlap& overlap = contacts[count].overlap;
        overlap.X_S1S2 = ~search.poses[i] * search.poses[j];
        const Encounter meeting = findOverlap(first.shape(), second.shape(), overlap);
        if (meeting == Encounter::OverlappingWithoutModel)
            fail("At t = {}, {} overlaps {}, and compliant contact has no model for these two "
                 "shapes. Make one a TriangleMesh, or "
                 "have both join a clique, so that they pass through each other.",
                 Shown{state.getTime()}, describe(i), describe(j));
        if (meeting == Encounter::Apart) continue;
        overlap.surface1 = ContactSurfaceIndex(i);
        overlap.surface2 = ContactSurfaceIndex(j);
        overlap.id = idOfPair(i, j);
        ++count;
    }
    contacts.resize(count);
}

SpatialVec SurfaceSet::findRelativeVelocity(const State& state, const Overlap& overlap) const {
    const PlacedSurface &first = surfaces_[overlap.surface1], &second = surfaces_[overlap.surface2];
    return SimTK::findRelativeVelocity(
        first.poseIn(state), first.body.findFrameVelocityInGround(state, first.X_BS),
        second.poseIn(state), second.body.findFrameVelocityInGround(state, second.X_BS));
}

} // namespace carom::detail
