#include "SimTKcommon/geometry/DecorativeShapes.h"

namespace SimTK::inline carom_abi {

DecorativeGeometry::DecorativeGeometry() = default;
CAROM_DEFINE_COPYING(DecorativeGeometry);

DecorativeGeometry DecorativeGeometry::placedOn(int body, const Transform& X_BD) const {
    return DecorativeGeometry(*this).setBodyId(body).setTransform(X_BD * X_BD_);
}

DecorativeMesh::DecorativeMesh(const PolygonalMesh& mesh) : Decoration(Kind::Mesh) {
    shape_.mesh = std::make_shared<PolygonalMesh>(mesh);
}

Decorations& Decorations::addDecoration(const DecorativeGeometry& part) {
    shape_.parts.push_back(std::make_shared<DecorativeGeometry>(part));
    return *this;
}

} // namespace SimTK::inline carom_abi
