#include "Simbody/tree/detail/Elimination.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

bool hasDependentColumns(const SpatialVec* H, int nu) {
    std::array<SpatialVec, 6> basis;
    for (int i = 0; i < nu; ++i) {
        SpatialVec rest = H[i];
        for (int k = 0; k < i; ++k) rest -= dot(rest, basis[k]) * basis[k];
        if (rest.norm() <= 1e-5 * H[i].norm()) return true;
        basis[i] = rest / rest.norm();
    }
    return false;
}

} // namespace

void failSingular(const Joint& joint, const SpatialVec* H) {
    if (hasDependentColumns(H, joint.nu))
        fail("The joint of {} is at a singular pose, where two of its speeds give the same motion. "
             "Move it off that pose, or use a Ball or Free mobilizer, which has none.",
             joint.mobilizer->describe());
    fail("The joint of {} moves no mass or inertia in some direction (the body's own mass is {}), "
         "so its acceleration has no value. Give the body, or one beyond it, mass and inertia, or "
         "use a joint with fewer freedoms. Pins with massless bodies between them also do this "
         "where their axes line up.",
         joint.mobilizer->describe(), joint.inertia.mass);
}

void requireOwnInertia(const Joint& joint, const RigidInertia& own, const SpatialVec* H, int i,
                       Real pivot) {
    const Real ownPivot = dot(H[i], own * H[i]);
    const Real ownScale = own.inertia.trace() * H[i][0].normSqr() + own.mass * H[i][1].normSqr();
    if (ownPivot <= SingularPivot * ownScale || std::abs(pivot) <= 1e-6 * ownPivot)
        failSingular(joint, H);
}

} // namespace carom::detail
