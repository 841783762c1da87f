#include "Nonsmooth/deformable/ElasticBody.h"

#include "Nonsmooth/deformable/detail/Deformables.h"
#include "Nonsmooth/deformable/elements/detail/ElasticForces.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom {

using detail::ElasticSolid;
using detail::failArgument;

namespace {

template <class Field> auto shareOf(const ElasticSolid& solid, Field& field) {
    return std::span(field).subspan(solid.firstNode, solid.nodeCount());
}

void requireFiniteOn(const ElasticSolid& solid, const char* what, const Vec3& value) {
    if (!value.isFinite())
        failArgument("The {} on {} has a NaN or an infinity. Give finite numbers.", what,
                     solid.name);
}

/// Each node's share of the region's volume, or else of its area, or else of its nodes.
std::map<int, Real> shareOut(const ElasticSolid& solid, const MeshRegion& region) {
    const TetrahedralMesh& mesh = solid.mesh;
    std::map<int, Real> weights;
    for (const int t : region.tetrahedra)
        for (const int node : mesh.tetrahedra()[t]) weights[node] += solid.shapeOf(t).volume;
    if (weights.empty())
        for (const int t : region.triangles)
            for (const int node : mesh.surface()[t])
                weights[node] += detail::calcAreaVector(
                                     detail::cornersOf(mesh.surface()[t], mesh.nodes().data()))
                                     .norm();
    if (weights.empty())
        for (const int node : region.nodes) weights[node] = 1;
    Real total = 0;
    for (const auto& [node, weight] : weights) total += weight;
    for (auto& [node, weight] : weights) weight /= total;
    return weights;
}

} // namespace

const detail::Deformables& ElasticBody::owner() const {
    if (!owner_)
        failArgument("This ElasticBody is empty. Take one from DeformableSubsystem::addBody.");
    return *owner_;
}

const ElasticSolid& ElasticBody::solid() const { return owner().model().solids[index_]; }

ElasticSolid& ElasticBody::updSolid(const MeshRegion& region) {
    getMesh().requireOwn(region);
    return owner_->updModel().solids[index_];
}

const TetrahedralMesh& ElasticBody::getMesh() const { return solid().mesh; }

ElasticBody& ElasticBody::setName(const std::string& name) {
    updSolid({{0}}).name = fmt::format("elastic body {} ({})", int(index_), name);
    return *this;
}

ElasticBody& ElasticBody::setMaterial(const MeshRegion& region, const ElasticMaterial& material) {
    ElasticSolid& own = updSolid(region);
    detail::requireSound(material, own.name);
    if (region.tetrahedra.empty())
        failArgument("A material of {} is for a region without tetrahedra. Give a volume.",
                     own.name);
    own.materialIndices.resize(own.elementCount());
    for (const int element : region.tetrahedra)
        own.materialIndices[element] = int(own.materials.size());
    own.materials.push_back(material);
    return *this;
}

ElasticBody& ElasticBody::fix(const MeshRegion& region, const Vec3& displacement) {
    requireFiniteOn(solid(), "displacement of a support", displacement);
    return move(region, [displacement](const Vec3&, Real) { return displacement; });
}

ElasticBody& ElasticBody::fixAlong(const MeshRegion& region, const UnitVec3& direction,
                                   Real displacement) {
    Vec3 along = displacement * direction;
    requireFiniteOn(solid(), "direction or displacement of a support", along);
    return moveAlong(region, direction, [along](const Vec3&, Real) { return along; });
}

ElasticBody& ElasticBody::move(const MeshRegion& region, NodeMotion motion) {
    moveAlong(region, XAxis, std::move(motion));
    updSolid(region).supports.back().directions = {Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)};
    return *this;
}

ElasticBody& ElasticBody::moveAlong(const MeshRegion& region, const UnitVec3& direction,
                                    NodeMotion motion) {
    requireFiniteOn(solid(), "direction of a support", direction);
    if (!motion)
        failArgument("The motion of a support on {} is empty. Give a function.", solid().name);
    updSolid(region).supports.push_back({region.nodes, {direction}, std::move(motion)});
    return *this;
}

ElasticBody& ElasticBody::addPressure(const MeshRegion& region, Real pressure,
                                      LoadProfile profile) {
    ElasticSolid& own = updSolid(region);
    requireFiniteOn(own, "pressure", Vec3(pressure));
    if (region.triangles.empty())
        failArgument(
            "A pressure on {} is for a region without triangles. Give a part of its surface.",
            own.name);
    own.loads.push_back({{}, region.triangles, pressure, std::move(profile)});
    return *this;
}

ElasticBody& ElasticBody::addForce(const MeshRegion& region, const Vec3& force,
                                   LoadProfile profile) {
    ElasticSolid& own = updSolid(region);
    requireFiniteOn(own, "force", force);
    detail::NodeLoad& load = own.loads.emplace_back();
    load.profile = std::move(profile);
    for (const auto& [node, weight] : shareOut(own, region))
        load.forces.emplace_back(node, weight * force);
    return *this;
}

std::span<const Vec3> ElasticBody::getDisplacements(const State& state) const {
    const detail::NodeView all = owner().displacements(state);
    return shareOf(solid(), all);
}

std::span<const Vec3> ElasticBody::getVelocities(const State& state) const {
    const detail::NodeView all = owner().velocities(state);
    return shareOf(solid(), all);
}

std::span<Vec3> ElasticBody::updDisplacements(State& state) const {
    const std::span<Vec3> all = owner().nodesAt(owner().updZ(state).data(), 0);
    return shareOf(solid(), all);
}

std::span<Vec3> ElasticBody::updVelocities(State& state) const {
    const std::span<Vec3> all = owner().nodesAt(owner().updZ(state).data(), 1);
    return shareOf(solid(), all);
}

Vec3 ElasticBody::calcMeanDisplacement(const State& state, const MeshRegion& region) const {
    getMesh().requireOwn(region);
    const std::span<const Vec3> u = getDisplacements(state);
    Vec3 sum(0);
    for (const auto& [node, weight] : shareOut(solid(), region)) sum += weight * u[node];
    return sum;
}

SymMat33 ElasticBody::calcStress(const State& state, int tetrahedron) const {
    detail::requireIndex("A tetrahedron of an ElasticBody", tetrahedron, solid().elementCount());
    return SymMat33().setFromLower(
        detail::calcElementStress(solid(), tetrahedron, owner().displacements(state)));
}

std::vector<SymMat33> ElasticBody::calcNodeStresses(const State& state) const {
    std::vector<SymMat33> stresses;
    for (const Mat33& stress : detail::calcNodeStresses(solid(), owner().displacements(state)))
        stresses.emplace_back().setFromLower(stress);
    return stresses;
}

Real ElasticBody::calcStrainEnergy(const State& state) const {
    return detail::calcStrainEnergy(solid(), owner().displacements(state));
}

Real ElasticBody::getMass() const {
    Real mass = 0;
    for (int e = 0; e < solid().elementCount(); ++e)
        mass += solid().materialOf(e).density * solid().shapeOf(e).volume;
    return mass;
}

Vec3 ElasticBody::calcMassCenter(const State& state) const {
    const std::span<const Vec3> u = getDisplacements(state);
    Vec3 moment(0);
    Real total = 0;
    for (int node = 0; const Real mass : shareOf(solid(), owner().model().masses)) {
        moment += mass * (getMesh().nodes()[node] + u[node]);
        total += mass;
        ++node;
    }
    if (total == 0) detail::fail("{} has no centre of mass. Give it a density.", solid().name);
    return moment / total;
}

Vec3 ElasticBody::calcMomentum(const State& state) const {
    const std::span<const Vec3> v = getVelocities(state);
    Vec3 momentum(0);
    for (int node = 0; const Real mass : shareOf(solid(), owner().model().masses))
        momentum += mass * v[node++];
    return momentum;
}

Vec3 ElasticBody::calcSupportForce(const State& state, const MeshRegion& region) const {
    getMesh().requireOwn(region);
    detail::NodeField forces = owner().calcNodeForces(state);
    owner().addContactForces(state, forces);
    const std::vector<detail::Hold> holds = owner().model().findHolds(state.getTime());
    Vec3 sum(0);
    for (const int own : region.nodes)
        if (const int node = solid().firstNode + own, hold = owner().model().holdOfNode[node];
            hold >= 0)
            sum += holds[hold].free * forces[node] - forces[node];
    return sum;
}

std::vector<Vec3> ElasticBody::calcContactForces(const State& state) const {
    detail::NodeField forces(owner().displacements(state).size(), Vec3(0));
    owner().addContactForces(state, forces);
    const std::span<Vec3> own = shareOf(solid(), forces);
    return {own.begin(), own.end()};
}

std::vector<Real> ElasticBody::calcContactPressures(const State& state) const {
    const std::vector<Vec3> forces = calcContactForces(state);
    std::vector<Real> pressures(forces.size()); // At first, the areas times the forces.
    for (int t = 0; t < std::ssize(getMesh().surface()); ++t) {
        const Vec3 area = solid().calcAreaVector(t, owner().displacements(state));
        for (const int node : getMesh().surface()[t])
            pressures[node] += std::max(-dot(area, forces[node]), 0.0) / 3;
    }
    for (std::size_t node = 0; node < forces.size(); ++node)
        if (pressures[node] > 0) pressures[node] = forces[node].normSqr() / pressures[node];
    return pressures;
}

Real calcVonMises(const SymMat33& stress) {
    const Mat33 whole(stress);
    return std::sqrt(1.5 * (whole - Mat33(whole.trace() / 3)).normSqr());
}

} // namespace carom
