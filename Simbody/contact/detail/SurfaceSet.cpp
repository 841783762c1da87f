#include "Simbody/contact/detail/SurfaceSet.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/contact/detail/CrossingFaces.h"
#include "Simmath/collision/detail/Overlaps.h"

namespace carom::detail {

namespace {

void requireShapeAndPlace(const PlacedSurface& surface) {
    const int body = surface.body.getMobilizedBodyIndex();
    if (surface.surface.getShape().isEmptyHandle())
        failArgument("A contact surface on body {} has no shape. Give it a ContactGeometry.", body);
    if (surface.surface.getShape().getTypeId() == int(ShapeType::SmoothHeightMap))
        failArgument("A contact surface on body {} is a SmoothHeightMap, which only cables can "
                     "touch. Use a HeightField.",
                     body);
    if (!surface.X_BS.isFinite())
        failArgument(
            "The transform of a contact surface on body {} is not finite. Give finite numbers.",
            body);
}

} // namespace

void SurfaceSet::add(const PlacedSurface& surface) {
    requireShapeAndPlace(surface);
    if (size() == MostSurfaces)
        failArgument("A contact surface on body {} is past the limit of {} surfaces. Use fewer.",
                     int(surface.body.getMobilizedBodyIndex()), MostSurfaces);
    surfaces_.push_back(surface);
}

void SurfaceSet::requireSound() const { std::ranges::for_each(surfaces_, requireShapeAndPlace); }

std::string SurfaceSet::describe(int index) const {
    const PlacedSurface& own = (*this)[index];
    return fmt::format("contact surface {} (a {} on body {})", index, nameOf(own.shape().type),
                       int(own.body.getMobilizedBodyIndex()));
}

void appendShapeDecoration(const MobilizedBody& body, const ContactGeometry& geometry,
                           const Transform& X_BS, Array_<DecorativeGeometry>& decorations) {
    if (body.getBody().getNumDecorations() > 0 ||
        !body.getMatterSubsystem().getShowDefaultGeometry())
        return;
    decorations.push_back(
        geometry.createDecorativeGeometry().placedOn(body.getMobilizedBodyIndex(), X_BS));
    if (ContactGeometry::HalfSpace::isInstance(geometry)) decorations.back().setOpacity(0.35);
}

void appendShapeParameters(int body, const ContactGeometry& geometry, const Transform& X_BS,
                           std::vector<Real>& numbers) {
    const Shape& shape = geometry.shape();
    for (const Vec3& v : {X_BS * shape.center, Vec3(X_BS.x()), Vec3(X_BS.y())})
        numbers.insert(numbers.end(), {v[0], v[1], v[2]});
    numbers.insert(numbers.end(), {Real(body), Real(shape.type), shape.reach});
}

void SurfaceSet::appendParameters(std::vector<Real>& numbers) const {
    for (const auto& [body, X_BS, surface] : surfaces_) {
        appendShapeParameters(body.getMobilizedBodyIndex(), surface.getShape(), X_BS, numbers);
        numbers.push_back(surface.getThickness());
        const ContactMaterial& material = surface.getMaterial();
        if (material.isValid())
            numbers.insert(numbers.end(),
                           {material.getStiffness(), material.getDissipation(),
                            material.getStaticFriction(), material.getDynamicFriction(),
                            material.getViscousFriction()});
    }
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

    // In reverse, so that each comes back in its own place while the same pairs touch.
    for (; !contacts.empty(); contacts.pop_back())
        search.spare.push_back(std::move(contacts.back()));

    for (auto [i, j] : search.broadPhase.findPairs(search.bounds)) {
        if (surfaces_[i].shape().type > surfaces_[j].shape().type) std::swap(i, j);
        const PlacedSurface &first = surfaces_[i], &second = surfaces_[j];
        if (first.body.isSameMobilizedBody(second.body) ||
            first.surface.isInSameClique(second.surface))
            continue;
        if (search.spare.empty()) search.spare.emplace_back();
        Overlap& overlap = search.spare.back().overlap;
        overlap.X_S1S2 = ~search.poses[i] * search.poses[j];
        const Encounter meeting = findOverlap(first.shape(), second.shape(), overlap);
        if (meeting == Encounter::OverlappingWithoutModel)
            fail("At t = {}, {} overlaps {}, and compliant contact has no model for these two "
                 "shapes. Make one a TriangleMesh. Or let them pass through each other: have both "
                 "join a clique, or put them in different contact sets.",
                 Shown{state.getTime()}, describe(i), describe(j));
        if (meeting == Encounter::Apart) continue;
        if (first.shape().type == ShapeType::TriangleMesh &&
            second.shape().type == ShapeType::TriangleMesh)
            addCrossingFaces(static_cast<const MeshShape&>(first.shape()),
                             static_cast<const MeshShape&>(second.shape()), overlap);
        overlap.surface1 = ContactSurfaceIndex(i);
        overlap.surface2 = ContactSurfaceIndex(j);
        overlap.id = idOfPair(i, j);
        contacts.push_back(std::move(search.spare.back()));
        search.spare.pop_back();
    }
}

SpatialVec SurfaceSet::findRelativeVelocity(const State& state, const Overlap& overlap) const {
    const PlacedSurface &first = surfaces_[overlap.surface1], &second = surfaces_[overlap.surface2];
    return SimTK::findRelativeVelocity(
        first.poseIn(state), first.body.findFrameVelocityInGround(state, first.X_BS),
        second.poseIn(state), second.body.findFrameVelocityInGround(state, second.X_BS));
}

} // namespace carom::detail
