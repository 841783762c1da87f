#include "SimTKcommon/mechanics/Transform.h"

namespace SimTK::inline carom_abi {

Mat34 Transform::toMat34() const { return Mat34(R_.x(), R_.y(), R_.z(), p_); }
Mat34 Transform::asMat34() const { return toMat34(); }

Mat44 Transform::toMat44() const {
    Mat44 m(1);
    m.updSubMat<3, 4>(0, 0) = toMat34();
    return m;
}

std::ostream& operator<<(std::ostream& out, const Transform& X) { return out << X.toMat44(); }

} // namespace SimTK::inline carom_abi
