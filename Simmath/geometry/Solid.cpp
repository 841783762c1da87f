#include "Simmath/geometry/Solid.h"

namespace carom {

MassProperties calcMassProperties(const std::vector<Solid>& solids) {
    Real mass = 0;
    Vec3 moment(0);
    Inertia inertia(0);
    for (const auto& [geometry, density, X_BS] : solids) {
        const MassProperties own =
            geometry.calcMassProperties(density).calcTransformedMassProps(~X_BS);
        mass += own.getMass();
        moment += own.getMass() * own.getMassCenter();
        inertia += own.calcInertia();
    }
    return {mass, mass > 0 ? moment / mass : moment, inertia};
}

} // namespace carom
