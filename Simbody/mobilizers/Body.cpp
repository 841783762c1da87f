#include "Simbody/mobilizers/Body.h"

namespace SimTK::inline carom_abi {

Body::Body() : Body(MassProperties(1, Vec3(0), Inertia(1))) {}
Body::Body(const MassProperties& properties) : massProperties_(properties) {}
CAROM_DEFINE_COPYING(Body);

int Body::addDecoration(const Transform& X_BD, const DecorativeGeometry& geometry) {
    decorations_.push_back(
        geometry.placedOn(geometry.getBodyId(), X_BD).setIndexOnBody(getNumDecorations()));
    return getNumDecorations() - 1;
}

int Body::addContactSurface(const Transform& X_BS, const ContactSurface& surface) {
    surfaces_.push_back({X_BS, ContactSurface(surface).setIndexOnBody(getNumContactSurfaces())});
    return getNumContactSurfaces() - 1;
}

} // namespace SimTK::inline carom_abi
