// The multibody tree, compiled into flat arrays, and the results that passes over it leave.
//
// The passes work in Ground's axes, about the origin of each body's joint frame M. Going between a
// body and its parent is then a shift and never a rotation, and the body frame B appears only where
// forces come in and results go out. A parent always has a lower index than its children.
#pragma once

#include "Simbody/mobilizers/detail/Mobilizer.h"
#include "Simbody/tree/detail/Inertias.h"

#include <vector>

namespace carom::detail {

/// The code that a pass runs for a joint. General asks the Mobilizer, and serves for any joint.
enum class Kernel : std::uint8_t { Pin, Ball, Free, General };

struct Joint {
    int parent = 0;
    int q = 0;  ///< Where its coordinates start.
    int u = 0;  ///< Where its speeds start.
    int nq = 0; ///< With a quaternion, if it can have one.
    int nu = 0;
    int slot = -1; ///< Its place among the pins, or among the joints whose kernel is General.
    Kernel kernel = Kernel::General;
    Orientation orientation = Orientation::None;
    bool isCustom = false; ///< Its Mobilizer supplies N.
    bool isLeaf = true;
    bool isLastChild = false; ///< An inward pass comes to it before its siblings.
    bool isLoneBody = false;  ///< A free leaf on Ground, whose centre of mass is at M.
    bool isAligned = true;    ///< M has the axes of the body's own frame.
    Transform X_PF;           ///< Here P is the parent's M frame.
    Vec3 p_MB{0};
    RigidInertia inertia; ///< About M, in M.
    const Mobilizer* mobilizer = nullptr;

    bool hasQuaternion() const { return orientation != Orientation::None; }
    bool isMapped() const { return hasQuaternion() || isCustom; } ///< May qdot differ from u?
    /// How many of the first speeds move the quaternion.
    int turningSpeeds() const {
        return !hasQuaternion() ? 0 : orientation == Orientation::Line ? 2 : 3;
    }
    int nqInUse(Coordinates form) const {
        return hasQuaternion() && form.usesEulerAngles ? nq - 1 : nq;
    }
};

struct Tree {
    std::vector<Joint> joints; ///< By MobilizedBodyIndex. The first is Ground.
    std::vector<int> quaternionJoints;
    std::vector<int> mappedJoints;
    std::vector<int> pinCoordinates; ///< The last is repeated, to make whole Quads.
    /// A grove is a range of bodies whose parents are all in it, or Ground. Each starts at one of
    /// these and ends at the next.
    std::vector<int> groveStarts;
    int nq = 0;
    int nu = 0;
    int generalCount = 0;
    bool hasCustomJoints = false;

    int size() const { return static_cast<int>(joints.size()); }
};

/// Throws for a mass or a frame that is impossible.
Tree compileTree(const std::vector<std::unique_ptr<Mobilizer>>& mobilizers);

struct PositionCache {
    struct Body {
        Rotation R_GM;
        Vec3 p_GM{0};
        Vec3 p_PM{0}; ///< From the parent's M.
        Vec3 p_MB{0};
        RigidInertia inertia;
    };
    struct General {
        Rotation R_GF;
        JointMotion motion;
    };
    std::vector<Body> bodies;
    std::vector<SpatialVec> H; ///< By speed: the velocity across the joint for a unit of it.
    std::vector<General> generals;
    std::vector<Real> cosines, sines; ///< Of the pins' angles.
};

struct VelocityCache {
    struct Body {
        SpatialVec V{Vec3(0)};
        SpatialVec bias{Vec3(0)}; ///< The acceleration that the body has when every udot is zero.
    };
    std::vector<Body> bodies;
};

struct AccelerationCache {
    /// The force that a joint must exert on the bodies beyond it is P * A + z.
    struct Articulated {
        PackedInertia P;
        PackedSpatial z;
    };
    std::vector<Articulated> articulated;
    std::vector<PackedSpatial>
        gains;                 ///< By speed: how its udot falls with the acceleration before it.
    std::vector<SpatialVec> A; ///< By body: the acceleration beyond the bias.
};

/// How much of a joint's motion the dynamics decide. A lock or a Motion prescribes the rest.
enum class Freedom : std::uint8_t { None, Position, PositionAndVelocity, Full };

/// M = L D ~L, over the joints whose Freedom is Full. L is never formed: the gains stand for it.
struct MassFactor {
    std::vector<PackedInertia> inertias; ///< By body, about M, before its own joint is freed.
    std::vector<SpatialVec> gains;       ///< By speed; see Elimination.
    std::vector<Real> inversePivots;     ///< The inverse of D, and zero where udot is prescribed.
};

/// Work space for the operators, which leave no results in the State.
struct OperatorScratch {
    std::vector<SpatialVec> accelerations;
    std::vector<SpatialVec> forces;
    std::vector<RigidInertia> composites;
    std::vector<Real> speeds;
    std::vector<Real> coordinates;
};

/// The axes of F, from the H of a Ball or Free joint.
CAROM_INLINE PackedAxes axesOf(const SpatialVec* H) { return {H[0][0], H[1][0], H[2][0]}; }

/// The joint's H times its share of an array that is laid out as u.
template <class Speeds>
CAROM_INLINE PackedSpatial acrossJoint(const Joint& joint, const PositionCache& pos,
                                       const Speeds& u) {
    const SpatialVec* const H = pos.H.data() + joint.u;
    if (joint.kernel == Kernel::Pin) return {u[joint.u] * Packed3(H[0][0]), Packed3(0)};
    if (joint.kernel == Kernel::General) {
        PackedSpatial V = PackedSpatial::zero();
        for (int i = 0; i < joint.nu; ++i) V += u[joint.u + i] * PackedSpatial(H[i]);
        return V;
    }
    const PackedAxes axes = axesOf(H);
    const auto along = [&](int i) { return axes * Vec3(u[i], u[i + 1], u[i + 2]); };
    return {along(joint.u), joint.kernel == Kernel::Free ? along(joint.u + 3) : Packed3(0)};
}

/// ~H * F for one speed of a joint.
CAROM_INLINE Real alongSpeed(const Joint& joint, const SpatialVec& H, const SpatialVec& F) {
    const Real turning = dot(H[0], F[0]);
    return joint.kernel == Kernel::Pin || joint.kernel == Kernel::Ball ? turning
                                                                       : turning + dot(H[1], F[1]);
}

} // namespace carom::detail
