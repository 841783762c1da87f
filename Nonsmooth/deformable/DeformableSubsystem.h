// Elastic bodies, which press on each other and on shapes that rigid bodies carry, without overlap
// and without friction. DeformableIntegrator moves them. See docs/deformable.md.
#pragma once

#include "Nonsmooth/deformable/ElasticBody.h"
#include "Nonsmooth/deformable/ElasticOptions.h"
#include "Nonsmooth/deformable/contact/ContactRule.h"
#include "Simbody/forces/ForceSubsystem.h"
#include "Simbody/system/MultibodySystem.h"
#include "Simmath/geometry/ContactGeometry.h"

namespace carom {

SimTK_DEFINE_UNIQUE_INDEX_TYPE(ObstacleIndex);

/// A point at which an elastic body was pushed. Vectors are in Ground.
struct ElasticContact {
    ElasticBodyIndex body;
    // One of these pushed it, and the other is invalid.
    ElasticBodyIndex otherBody;
    ObstacleIndex obstacle;
    Vec3 point;
    Vec3 force; ///< On the body. After a step it is the mean over that.
    Real gap;
};

class DeformableSubsystem : public ForceSubsystem {
public:
    DeformableSubsystem() = default;
    /// The System must have its matter already.
    explicit DeformableSubsystem(MultibodySystem& system);
    CAROM_DOWNCASTS(DeformableSubsystem, Subsystem)

    /// The pieces of a mesh that share no node touch each other, but no piece touches itself.
    ElasticBody addBody(TetrahedralMesh mesh, const ElasticMaterial& material,
                        Elasticity elasticity = Elasticity::Corotational);
    /// A rigid shape that meshes can touch. X_BS is its frame in the body's.
    ObstacleIndex addObstacle(const MobilizedBody& body, const ContactGeometry& geometry,
                              const Transform& X_BS = {});
    /// The solid behind a plane through a point. Both vectors are in the body's frame.
    ObstacleIndex addHalfSpace(const MobilizedBody& body, const UnitVec3& outwardNormal,
                               const Vec3& point = Vec3(0));
    // Every pair starts with ContactRule::Full.
    void setContact(const ElasticBody& first, const ElasticBody& second, ContactRule rule);
    void setContact(const ElasticBody& first, ObstacleIndex second, ContactRule rule);

    int getNumBodies() const;
    ElasticBody getBody(ElasticBodyIndex index) const;

    /// Brings the elastic bodies to rest under the supports and loads of the State's time. They may
    /// start in overlap. The rigid bodies stay where they are. If it throws, the State is
    /// unchanged.
    ElasticReport solveStatics(State& state, const ElasticOptions& options = {}) const;

    // These tell of the solve or the step that led to the State.
    std::vector<ElasticContact> findContacts(const State& state) const;
    /// From the meshes, with the moment about the body's origin. Needs stage Position.
    SpatialVec calcForceOnBody(const State& state, const MobilizedBody& body) const;

private:
    int checkedIndex(const ElasticBody& body) const;
};

} // namespace carom
