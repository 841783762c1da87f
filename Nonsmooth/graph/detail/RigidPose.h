// The seven coordinates of a NewtonEulerDS.
#pragma once

#include "SimTKcommon/mechanics/Transform.h"

namespace carom::detail {

inline Transform poseOf(const Real* q) {
    return {Rotation(Quaternion(Vec4::getAs(q + 3))), Vec3::getAs(q)};
}

/// The rate of a quaternion is this times the angular velocity in the body.
inline Mat43 quaternionRateMap(const Vec4& e) {
    return 0.5 *
           Mat43(-e[1], -e[2], -e[3], e[0], -e[3], e[2], e[3], e[0], -e[1], -e[2], e[1], e[0]);
}

inline void calcPoseRate(const Real* q, const Real* twist, Real* qDot) {
    Vec3::updAs(qDot) = Vec3::getAs(twist);
    Vec4::updAs(qDot + 3) = quaternionRateMap(Vec4::getAs(q + 3)) * Vec3::getAs(twist + 3);
}

} // namespace carom::detail
