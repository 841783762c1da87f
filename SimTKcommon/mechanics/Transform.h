// The pose of one frame in another.
#pragma once

#include "SimTKcommon/mechanics/Rotation.h"
#include "SimTKcommon/values/Vector.h"

namespace SimTK::inline carom_abi {

/// X_BF is the pose of frame F in the base frame B.
class Transform {
public:
    Transform() : p_(0) {}
    CAROM_INLINE Transform(const Rotation& R, const Vec3& p) : R_(R), p_(p) {}
    Transform(const Rotation& R) : R_(R), p_(0) {}
    Transform(const Vec3& p) : p_(p) {}

    CAROM_INLINE const Rotation& R() const { return R_; }
    CAROM_INLINE const Vec3& p() const { return p_; }
    const Vec3& T() const { return p_; }
    CAROM_INLINE Rotation& updR() { return R_; }
    CAROM_INLINE Vec3& updP() { return p_; }
    const UnitVec3& x() const { return R_.x(); }
    const UnitVec3& y() const { return R_.y(); }
    const UnitVec3& z() const { return R_.z(); }
    Rotation RInv() const { return ~R_; }
    Vec3 pInv() const { return -(~R_ * p_); }

    Transform& set(const Rotation& R, const Vec3& p) { return *this = {R, p}; }
    Transform& setP(const Vec3& p) {
        p_ = p;
        return *this;
    }
    Transform& setPInv(const Vec3& p_FB) { return setP(-(R_ * p_FB)); }
    Transform& setToZero() { return *this = Transform(); }
    Transform& setToNaN() {
        R_.setToNaN();
        p_.setToNaN();
        return *this;
    }
    Transform& operator+=(const Vec3& offset_B) {
        p_ += offset_B;
        return *this;
    }
    Transform& operator-=(const Vec3& offset_B) {
        p_ -= offset_B;
        return *this;
    }

    Transform invert() const { return {RInv(), pInv()}; }
    const Transform operator~() const { return invert(); }
    CAROM_INLINE Transform compose(const Transform& X_FY) const {
        return {R_ * X_FY.R_, shiftFrameStationToBase(X_FY.p_)};
    }
    Vec3 xformFrameVecToBase(const Vec3& v_F) const { return R_ * v_F; }
    Vec3 xformBaseVecToFrame(const Vec3& v_B) const { return ~R_ * v_B; }
    CAROM_INLINE Vec3 shiftFrameStationToBase(const Vec3& p_FS) const { return p_ + R_ * p_FS; }
    Vec3 shiftBaseStationToFrame(const Vec3& p_BS) const { return ~R_ * (p_BS - p_); }

    Mat34 toMat34() const;
    Mat34 asMat34() const;
    Mat44 toMat44() const;
    bool isFinite() const { return R_.isFinite() && p_.isFinite(); }
    bool operator==(const Transform& other) const { return R_ == other.R_ && p_ == other.p_; }
    void transfer(carom::Archive& archive) { archive(R_, p_); }

private:
    Rotation R_;
    Vec3 p_;
};

using InverseTransform = Transform;

/// Templates, so that a Vec3 or Rotation on the left does not convert to a Transform.
template <std::same_as<Transform> X>
CAROM_INLINE Transform operator*(const X& a, const Transform& b) {
    return a.compose(b);
}
template <std::same_as<Transform> X, int S>
CAROM_INLINE Vec3 operator*(const X& X_BF, const Vec<3, Real, S>& p_FS) {
    return X_BF.shiftFrameStationToBase(p_FS);
}
template <std::same_as<Transform> X> Vec4 operator*(const X& X_BF, const Vec4& homogeneous) {
    return X_BF.toMat44() * homogeneous;
}
template <std::same_as<Transform> X> Transform operator*(const Rotation& R, const X& b) {
    return {R * b.R(), R * b.p()};
}
template <std::same_as<Transform> X> Transform operator+(X a, const Vec3& offset) {
    return a += offset;
}
template <std::same_as<Transform> X> Transform operator+(const Vec3& offset, X a) {
    return a += offset;
}
template <std::same_as<Transform> X> Transform operator-(X a, const Vec3& offset) {
    return a -= offset;
}

/// Maps each of the points.
template <class X>
    requires std::same_as<X, Transform> || std::same_as<X, Rotation>
Vector_<Vec3> operator*(const X& map, const VectorBase<Vec3>& points) {
    return points.map([&](const Vec3& point) { return map * point; });
}

std::ostream& operator<<(std::ostream& out, const Transform& X);

} // namespace SimTK::inline carom_abi
