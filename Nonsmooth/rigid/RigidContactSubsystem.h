// Shapes on bodies, which do not overlap and have Coulomb's friction. RigidContactIntegrator moves
// them. See docs/rigid-contact.md.
#pragma once

#include "Nonsmooth/path/ContactStatus.h"
#include "Simbody/system/MultibodySystem.h"
#include "Simmath/geometry/Solid.h"

#include <cstdint>
#include <vector>

namespace carom {

SimTK_DEFINE_UNIQUE_INDEX_TYPE(RigidMaterialIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(RigidShapeIndex);

struct RigidMaterial {
    Real friction = 0;    ///< Coulomb's coefficient.
    Real restitution = 0; ///< Newton's, from 0 to 1.
    /// The coefficient of a contact that does not slide. Zero stands for `friction`.
    Real staticFriction = 0;
};

/// A point at which two shapes pushed on each other in the last step. Vectors are in Ground.
struct RigidContact {
    RigidShapeIndex first, second; ///< The lower index comes first.
    std::uint32_t id;              ///< With the shapes, it names the point while that lasts.
    ContactStatus status;
    Vec3 point;
    UnitVec3 normal; ///< From the first shape to the second.
    Vec3 force;      ///< On the second: the impulse of the step, over its size.
    Real gap;        ///< Halfway through the step.
};

class RigidContactSubsystem : public Subsystem {
public:
    RigidContactSubsystem() = default;
    /// The System must have its matter already.
    explicit RigidContactSubsystem(MultibodySystem& system);
    CAROM_DOWNCASTS(RigidContactSubsystem, Subsystem)

    /// Two materials meet with the geometric means of their numbers, unless setPair gives others.
    RigidMaterialIndex addMaterial(const RigidMaterial& material);
    void setPair(RigidMaterialIndex one, RigidMaterialIndex other, const RigidMaterial& material);

    /// X_BS is the shape's frame in the body's.
    RigidShapeIndex addShape(const MobilizedBody& body, const ContactGeometry& geometry,
                             RigidMaterialIndex material, const Transform& X_BS = {});
    /// The solid behind a plane through a point. Both vectors are in the body's frame.
    RigidShapeIndex addHalfSpace(const MobilizedBody& body, const UnitVec3& outwardNormal,
                                 RigidMaterialIndex material, const Vec3& point = Vec3(0));

    /// Each bit is a group. Two shapes collide if each is in a group that the other meets. A shape
    /// starts in the first group, and meets all.
    void setCollisionGroups(RigidShapeIndex shape, std::uint32_t groups, std::uint32_t meets);
    /// Lets two bodies pass through each other, such as those of a constraint that closes a loop.
    void excludePair(const MobilizedBody& one, const MobilizedBody& other);
    /// Without this, a body passes through its parent, unless that is fixed to Ground or their
    /// joint has six speeds. Bodies that are welded by a mobilizer count as one.
    void setJointedBodiesCollide(bool collide);

    int getNumShapes() const;
    const MobilizedBody& getMobilizedBody(RigidShapeIndex shape) const;
    const ContactGeometry& getGeometry(RigidShapeIndex shape) const;
    const Transform& getShapeTransform(RigidShapeIndex shape) const;

    // These tell of the step that led to the State, and need stage Position.
    /// Sorted by their shapes.
    std::vector<RigidContact> findContacts(const State& state) const;
    /// The sum of its contacts' forces, in Ground, with their moment about the body's origin.
    SpatialVec calcForceOnBody(const State& state, const MobilizedBody& body) const;
    /// That of the worst island, measured as the tolerances of RigidContactOptions are.
    Real getSolverError(const State& state) const;
};

} // namespace carom
