// A mesh of finite elements in a DeformableSubsystem. See docs/deformable.md.
#pragma once

#include "Nonsmooth/deformable/elements/Elasticity.h"
#include "Nonsmooth/deformable/mesh/TetrahedralMesh.h"
#include "SimTKcommon/state/State.h"
#include "SimTKcommon/values/SymMat.h"

#include <span>

namespace carom {

namespace detail {
class Deformables;
struct ElasticSolid;
} // namespace detail

SimTK_DEFINE_UNIQUE_INDEX_TYPE(ElasticBodyIndex);

/// A handle, which DeformableSubsystem::addBody gives. The mesh is the body at rest, in Ground, and
/// all vectors are in Ground.
class ElasticBody {
public:
    ElasticBody() = default;

    ElasticBodyIndex getIndex() const { return index_; }
    const TetrahedralMesh& getMesh() const;
    /// For error messages.
    ElasticBody& setName(const std::string& name);
    ElasticBody& setMaterial(const MeshRegion& region, const ElasticMaterial& material);

    // Supports. Those "along" a direction leave the nodes free across it, as rollers do.
    ElasticBody& fix(const MeshRegion& region, const Vec3& displacement = Vec3(0));
    ElasticBody& fixAlong(const MeshRegion& region, const UnitVec3& direction,
                          Real displacement = 0);
    ElasticBody& move(const MeshRegion& region, NodeMotion motion);
    ElasticBody& moveAlong(const MeshRegion& region, const UnitVec3& direction, NodeMotion motion);

    // Loads. The weight comes from the System's Force::Gravity or Force::UniformGravity.
    /// It pushes on the region's triangles, and turns with those of a corotational body.
    ElasticBody& addPressure(const MeshRegion& region, Real pressure, LoadProfile profile = {});
    /// The total, which is spread evenly over the region's volume, or else its area, or else its
    /// nodes. It keeps its direction.
    ElasticBody& addForce(const MeshRegion& region, const Vec3& force, LoadProfile profile = {});

    // By node. Each is a window on the State's z.
    std::span<const Vec3> getDisplacements(const State& state) const;
    std::span<const Vec3> getVelocities(const State& state) const;
    std::span<Vec3> updDisplacements(State& state) const;
    std::span<Vec3> updVelocities(State& state) const;

    /// Over the region, weighted as addForce spreads its force.
    Vec3 calcMeanDisplacement(const State& state, const MeshRegion& region) const;
    /// Cauchy's, without that of the damping. Tension is positive.
    SymMat33 calcStress(const State& state, int tetrahedron) const;
    /// For each node, the mean of its elements' by volume.
    std::vector<SymMat33> calcNodeStresses(const State& state) const;
    Real calcStrainEnergy(const State& state) const;
    Real getMass() const;
    Vec3 calcMassCenter(const State& state) const;
    Vec3 calcMomentum(const State& state) const;
    /// What the supports of the region's nodes exert on them, less those nodes' own inertia.
    Vec3 calcSupportForce(const State& state, const MeshRegion& region) const;

    // These tell of the solve or the step that led to the State, by node.
    std::vector<Vec3> calcContactForces(const State& state) const;
    /// A node's force, over a third of the area of its triangles as that force sees it.
    std::vector<Real> calcContactPressures(const State& state) const;

private:
    friend class DeformableSubsystem;
    ElasticBody(detail::Deformables& owner, ElasticBodyIndex index)
        : owner_(&owner), index_(index) {}

    const detail::Deformables& owner() const;
    const detail::ElasticSolid& solid() const;
    detail::ElasticSolid& updSolid(const MeshRegion& region);

    detail::Deformables* owner_ = nullptr;
    ElasticBodyIndex index_;
};

Real calcVonMises(const SymMat33& stress);

} // namespace carom
