// A direction in space.
#pragma once

#include "SimTKcommon/mechanics/CoordinateAxis.h"
#include "SimTKcommon/values/Vec.h"

namespace SimTK::inline carom_abi {

/// A Vec3 of length one. It is NaN by default, and when made from a zero vector.
class UnitVec3 : public Vec3 {
public:
    UnitVec3() : Vec3(NaN) {}
    template <int S> explicit UnitVec3(const Vec<3, Real, S>& v) : Vec3(v.normalize()) {}
    explicit UnitVec3(const Vec3& v) : Vec3(v.normalize()) {}
    UnitVec3(Real x, Real y, Real z) : UnitVec3(Vec3(x, y, z)) {}
    /// For a vector that is known to have length one.
    UnitVec3(const Vec3& unit, bool) : Vec3(unit) {}
    UnitVec3(CoordinateDirection direction) : Vec3(0) {
        Vec3::operator[](direction.getAxis()) = direction.getDirection();
    }
    UnitVec3(CoordinateAxis axis) : UnitVec3(CoordinateDirection(axis)) {}
    explicit UnitVec3(int axis) : UnitVec3(CoordinateAxis(axis)) {}

    const Vec3& asVec3() const { return *this; }
    const Real& operator[](int i) const { return asVec3()[i]; }
    const Real& operator()(int i) const { return asVec3()[i]; }
    UnitVec3 operator-() const { return {-asVec3(), true}; }
    UnitVec3 negate() const { return -*this; }
    UnitVec3 abs() const { return {asVec3().abs(), true}; }

    /// Some direction at right angles to this one.
    UnitVec3 perp() const {
        const Vec3 size = asVec3().abs();
        const int least =
            size[0] <= size[1] ? (size[0] <= size[2] ? 0 : 2) : (size[1] <= size[2] ? 1 : 2);
        return UnitVec3(*this % UnitVec3(least));
    }

    static const UnitVec3& getAs(const Real* unit) {
        return *reinterpret_cast<const UnitVec3*>(unit);
    }
};

} // namespace SimTK::inline carom_abi
