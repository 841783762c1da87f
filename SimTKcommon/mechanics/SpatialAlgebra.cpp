#include "SimTKcommon/mechanics/SpatialAlgebra.h"

namespace SimTK::inline carom_abi {

SpatialMat PhiMatrix::toSpatialMat() const { return {Mat33(1), crossMat(l_), Mat33(0), Mat33(1)}; }
SpatialMat PhiMatrix::operator~() const { return ~toSpatialMat(); }
SpatialMat PhiMatrix::operator*(const SpatialMat& m) const { return toSpatialMat() * m; }
SpatialMat operator*(const SpatialMat& m, const PhiMatrix& phi) { return m * phi.toSpatialMat(); }

} // namespace SimTK::inline carom_abi
