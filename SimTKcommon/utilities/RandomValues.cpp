// The random values of Simbody's tests.
#include "SimTKcommon/Testing.h"

namespace SimTK::inline carom_abi {

Real Test::randReal() {
    static thread_local const Random::Uniform uniform(-1, 1);
    return uniform.getValue();
}

Vec3 Test::randVec3() { return randVec<3>(); }
Mat33 Test::randMat33() { return randMat<3, 3>(); }
SymMat33 Test::randSymMat33() { return randSymMat<3>(); }
SpatialVec Test::randSpatialVec() { return {randVec3(), randVec3()}; }
SpatialMat Test::randSpatialMat() { return {randMat33(), randMat33(), randMat33(), randMat33()}; }
Rotation Test::randRotation() { return Rotation(Quaternion(randVec<4>())); }
Transform Test::randTransform() { return {randRotation(), randVec3()}; }
Vector Test::randVector(int n) { return randMatrix(n, 1)(0); }

Matrix Test::randMatrix(int rows, int columns) {
    Matrix m(rows, columns);
    m.forEach([](Real& x) { x = randReal(); });
    return m;
}

} // namespace SimTK::inline carom_abi
