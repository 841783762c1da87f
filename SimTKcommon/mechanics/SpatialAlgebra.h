// Six-dimensional velocities, accelerations and forces: the angular part, then the linear part.
#pragma once

#include "SimTKcommon/mechanics/Transform.h"

namespace SimTK::inline carom_abi {

using SpatialVec = Vec<2, Vec3>;
using SpatialRow = Row<2, Row3>;
using SpatialMat = Mat<2, 2, Mat33>;

template <std::same_as<Rotation> R>
CAROM_INLINE SpatialVec operator*(const R& R_AB, const SpatialVec& V_B) {
    return {R_AB * V_B[0], R_AB * V_B[1]};
}

// Each shift moves the reference point by r, within one rigid body.
CAROM_INLINE SpatialVec shiftVelocityBy(const SpatialVec& V, const Vec3& r) {
    return {V[0], V[1] + V[0] % r};
}
CAROM_INLINE SpatialVec shiftForceBy(const SpatialVec& F, const Vec3& r) {
    return {F[0] - r % F[1], F[1]};
}
CAROM_INLINE SpatialVec shiftAccelerationBy(const SpatialVec& A, const Vec3& w, const Vec3& r) {
    return {A[0], A[1] + A[0] % r + w % (w % r)};
}
inline SpatialVec shiftVelocityFromTo(const SpatialVec& V, const Vec3& from, const Vec3& to) {
    return shiftVelocityBy(V, to - from);
}
inline SpatialVec shiftForceFromTo(const SpatialVec& F, const Vec3& from, const Vec3& to) {
    return shiftForceBy(F, to - from);
}
inline SpatialVec shiftAccelerationFromTo(const SpatialVec& A, const Vec3& w, const Vec3& from,
                                          const Vec3& to) {
    return shiftAccelerationBy(A, w, to - from);
}

// The motion of frame B in frame A, from the motion of each in F. The "InF" forms leave the
// result expressed in F; the others express it in A.
inline SpatialVec findRelativeVelocityInF(const Vec3& p_AB_F, const SpatialVec& V_FA,
                                          const SpatialVec& V_FB) {
    return V_FB - shiftVelocityBy(V_FA, p_AB_F);
}
inline SpatialVec findRelativeVelocity(const Transform& X_FA, const SpatialVec& V_FA,
                                       const Transform& X_FB, const SpatialVec& V_FB) {
    return ~X_FA.R() * findRelativeVelocityInF(X_FB.p() - X_FA.p(), V_FA, V_FB);
}
inline SpatialVec findRelativeAccelerationInF(const Vec3& p_AB_F, const SpatialVec& V_FA,
                                              const SpatialVec& A_FA, const SpatialVec& V_FB,
                                              const SpatialVec& A_FB) {
    const Vec3& w = V_FA[0];
    const SpatialVec V_AB = findRelativeVelocityInF(p_AB_F, V_FA, V_FB);
    return A_FB - shiftAccelerationBy(A_FA, w, p_AB_F) - SpatialVec(w % V_AB[0], 2 * (w % V_AB[1]));
}
inline SpatialVec findRelativeAcceleration(const Transform& X_FA, const SpatialVec& V_FA,
                                           const SpatialVec& A_FA, const Transform& X_FB,
                                           const SpatialVec& V_FB, const SpatialVec& A_FB) {
    return ~X_FA.R() * findRelativeAccelerationInF(X_FB.p() - X_FA.p(), V_FA, A_FA, V_FB, A_FB);
}

/// V_BA expressed in A, from V_AB.
inline SpatialVec reverseRelativeVelocityInA(const Transform& X_AB, const SpatialVec& V_AB) {
    return -shiftVelocityBy(V_AB, -X_AB.p());
}
/// V_BA expressed in B, from V_AB.
inline SpatialVec reverseRelativeVelocity(const Transform& X_AB, const SpatialVec& V_AB) {
    return ~X_AB.R() * reverseRelativeVelocityInA(X_AB, V_AB);
}

/// The operator that shifts a force from a child's origin to its parent's, where l runs from the
/// parent to the child. Its transpose shifts a velocity the other way.
class PhiMatrix {
public:
    PhiMatrix() : l_(NaN) {}
    explicit PhiMatrix(const Vec3& l) : l_(l) {}
    const Vec3& l() const { return l_; }
    SpatialMat toSpatialMat() const;
    SpatialMat operator~() const;
    SpatialVec operator*(const SpatialVec& F) const { return shiftForceBy(F, -l_); }
    SpatialMat operator*(const SpatialMat& m) const;
    friend SpatialMat operator*(const SpatialMat& m, const PhiMatrix& phi);

private:
    Vec3 l_;
};

} // namespace SimTK::inline carom_abi
