// The multibody tree, compiled into flat arrays, and the results that passes over it leave.
//
// The passes work in Ground's axes, about the origin of each body's joint frame M. Going between a
// body and its parent is then a shift and never a rotation, and the body frame B appears only where
// forces come in and results go out. A parent always has a lower index than its children.
#pragma once

#include "Simbody/mobilizers/detail/Mobilizer.h"

#include <vector>

namespace carom::detail {

/// A rigid body's inertia about a point.
struct RigidInertia {
    Real mass = 0;
    Vec3 moment{0}; ///< The mass times the position of its centre.
    SymMat33 inertia{0.0};

    CAROM_INLINE SpatialVec operator*(const SpatialVec& V) const {
        return {inertia * V[0] + moment % V[1], mass * V[1] - moment % V[0]};
    }
    /// The force that gives the body the acceleration A while it turns at w.
    CAROM_INLINE SpatialVec forceFor(const SpatialVec& A, const Vec3& w) const {
        return *this * A + SpatialVec(w % (inertia * w), w % (w % moment));
    }
};

/// The code that a pass runs for a joint. General asks the Mobilizer, and serves for any joint.
enum class Kernel : std::uint8_t { Pin, Ball, Free, General };

struct Joint {
    int parent = 0;
    int q = 0;  ///< Where its coordinates start.
    int u = 0;  ///< Where its speeds start.
    int nq = 0; ///< With a quaternion, if it can have one.
    int nu = 0;
    int general = -1; ///< Its place among the joints whose kernel is General.
    Kernel kernel = Kernel::General;
    Orientation orientation = Orientation::None;
    bool isLeaf = true;
    bool isLastChild = false; ///< An inward pass comes to it before its siblings.
    Transform X_PF;           ///< Here P is the parent's M frame.
    Vec3 p_MB{0};
    RigidInertia inertia; ///< About M, in M.
    const Mobilizer* mobilizer = nullptr;

    bool hasQuaternion() const { return orientation != Orientation::None; }
};

struct Tree {
    std::vector<Joint> joints; ///< By MobilizedBodyIndex. The first is Ground.
    std::vector<int> quaternionJoints;
    int nq = 0;
    int nu = 0;
    int generalCount = 0;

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
        ArticulatedInertia P;
        SpatialVec z;
    };
    std::vector<Articulated> articulated;
    std::vector<SpatialVec>
        gains;                 ///< By speed: how its udot falls with the acceleration before it.
    std::vector<SpatialVec> A; ///< By body: the acceleration beyond the bias.
};

/// Work space for the operators, which leave no results in the State.
struct OperatorScratch {
    std::vector<SpatialVec> accelerations;
    std::vector<SpatialVec> forces;
    std::vector<RigidInertia> composites;
};

/// The joint's H times its share of an array that is laid out as u.
template <class Speeds>
CAROM_INLINE SpatialVec acrossJoint(const Joint& joint, const PositionCache& pos, const Speeds& u) {
    const SpatialVec* const H = pos.H.data() + joint.u;
    if (joint.kernel == Kernel::Pin) return {u[joint.u] * H[0][0], Vec3(0)};
    if (joint.kernel == Kernel::Ball)
        return {u[joint.u] * H[0][0] + u[joint.u + 1] * H[1][0] + u[joint.u + 2] * H[2][0],
                Vec3(0)};
    SpatialVec V(Vec3(0));
    for (int i = 0; i < joint.nu; ++i) V += u[joint.u + i] * H[i];
    return V;
}

} // namespace carom::detail
