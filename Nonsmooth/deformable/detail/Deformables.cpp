#include "Nonsmooth/deformable/detail/Deformables.h"

#include "Nonsmooth/deformable/elements/detail/ElasticForces.h"
#include "Nonsmooth/multibody/detail/ContactSubsystem.h"
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/contact/detail/SurfaceSet.h"
#include "Simbody/forces/Gravity.h"

namespace carom::detail {

void TouchMemory::add(const std::vector<KeptTouch>& more, Real share) {
    std::map<FeaturePair, KeptTouch> merged;
    for (const KeptTouch& kept : touches) merged[kept.pair] = kept;
    for (const auto& [pair, touch, force] : more) {
        KeptTouch& kept = merged[pair];
        kept = {pair, touch, kept.force + share * force};
    }
    touches.clear();
    for (const auto& [pair, kept] : merged) touches.push_back(kept);
}

std::vector<KeptTouch> TouchMemory::loadedOf(const WorkingPairs& working) {
    std::vector<KeptTouch> loaded;
    for (const WorkingPair& own : working.pairs)
        if (own.force > 0) loaded.push_back({own.pair, own.now, own.force});
    return loaded;
}

void TouchMemory::lendTo(WorkingPairs& working) const {
    working.pairs.clear();
    for (const KeptTouch& kept : touches)
        working.pairs.push_back({{kept.pair, {}, {}}, 0, kept.force});
    working.restart();
}

bool Deformables::isMemoryOf(const State& state) const {
    return memory(state).fingerprint == fingerprintOf(state);
}

void Deformables::remember(State& state, std::vector<KeptTouch> touches) const {
    valueAs<TouchMemory>(updDiscreteVariable(state, memory_)) = {fingerprintOf(state),
                                                                 std::move(touches)};
}

int Deformables::realizeSubsystemTopologyImpl(State& state) const {
    model_.compile();
    surfaces_.compile(model_);
    allocateZ(state, Vector(6 * model_.nodeCount(), 0.0));
    memory_ = allocateDiscreteVariable(state, Stage::Dynamics, new Value<TouchMemory>());

    gravities_.clear();
    for (SubsystemIndex s(0); s < getSystem().getNumSubsystems(); ++s) {
        if (!GeneralForceSubsystem::isInstanceOf(getSystem().getSubsystem(s))) continue;
        const auto& forces = GeneralForceSubsystem::downcast(getSystem().getSubsystem(s));
        for (ForceIndex f(0); f < forces.getNumForces(); ++f)
            if (const Force& force = forces.getForce(f);
                Force::Gravity::isInstanceOf(force) || Force::UniformGravity::isInstanceOf(force))
                gravities_.push_back(force);
    }
    return 0;
}

Vec3 Deformables::findGravity(const State& state) const {
    Vec3 sum(0);
    for (const Force& force : gravities_)
        if (!force.isDisabled(state))
            sum += Force::Gravity::isInstanceOf(force)
                       ? Force::Gravity::downcast(force).getGravityVector(state)
                       : Force::UniformGravity::downcast(force).getGravity();
    return sum;
}

void Deformables::placeObstacles(const State& state, Placement& placement) const {
    placement.obstacles.clear();
    for (const GivenObstacle& obstacle : surfaces_.obstacles)
        placement.obstacles.push_back(bodyOf(obstacle).getBodyTransform(state) * obstacle.X_BS);
}

std::vector<ElasticContact> Deformables::findContacts(const State& state) const {
    std::vector<ElasticContact> contacts;
    for (const auto& [pair, touch, force] : memory(state).touches) {
        const Surfaces::Surface *own = &surfaces_.surfaces[pair.first],
                                *other = &surfaces_.surfaces[pair.second];
        const Real sign = own->isElastic() ? 1 : -1;
        if (sign < 0) std::swap(own, other);
        contacts.push_back(
            {ElasticBodyIndex(own->party),
             other->isElastic() ? ElasticBodyIndex(other->party) : ElasticBodyIndex(),
             other->isElastic() ? ObstacleIndex() : ObstacleIndex(other->obstacle()),
             touch.position, sign * force * touch.normal, touch.gap});
    }
    return contacts;
}

SpatialVec Deformables::calcForceOnObstacle(const State& state,
                                            const ElasticContact& contact) const {
    const Vec3& origin = bodyOf(surfaces_.obstacles[contact.obstacle]).getBodyOriginLocation(state);
    return {(origin - contact.point) % contact.force, -contact.force};
}

void Deformables::addContactForces(const State& state, NodeField& forces) const {
    for (const auto& [pair, touch, force] : memory(state).touches)
        for (int k = 0; k < 4; ++k)
            if (touch.points[k] >= 0 && touch.points[k] < model_.nodeCount())
                forces[touch.points[k]] += force * touch.weights[k] * touch.normal;
}

// The damping is that over a step so short that the bodies hardly move.
NodeField Deformables::calcNodeForces(const State& state) const {
    const NodeView u = displacements(state), v = velocities(state);
    NodeField forces, resisting, before(u.begin(), u.end()), after = before;
    ElasticForces elements(model_);
    if (const Real speed = normOf(v); speed > 0) {
        const Real duration = 1e-6 * std::cbrt(model_.solids[0].volume) / speed;
        for (std::size_t node = 0; node < u.size(); ++node) {
            before[node] -= duration / 2 * v[node];
            after[node] += duration / 2 * v[node];
        }
        elements.beginStep(before, duration);
    }
    elements.evaluate(after, resisting);
    model_.calcLoads(state.getTime(), findGravity(state), u, forces);
    std::ranges::transform(forces, resisting, forces.begin(), std::minus());
    return forces;
}

int Deformables::realizeSubsystemDynamicsImpl(const State& state) const {
    if (surfaces_.obstacles.empty() || laws_.path(state).omitsForces || !isMemoryOf(state))
        return 0;
    Vector_<SpatialVec>& forces =
        MultibodySystem::downcast(getSystem()).updRigidBodyForces(state, Stage::Dynamics);
    for (const ElasticContact& contact : findContacts(state))
        if (contact.obstacle.isValid())
            forces[surfaces_.obstacles[contact.obstacle].body] +=
                calcForceOnObstacle(state, contact);
    return 0;
}

// Within a step only the rigid bodies' accelerations are asked for.
int Deformables::realizeSubsystemAccelerationImpl(const State& state) const {
    Real* const rates = updZDot(state).data();
    const std::span<Vec3> accelerations = nodesAt(rates, 1);
    std::ranges::copy(velocities(state), nodesAt(rates, 0).begin());
    std::ranges::fill(accelerations, Vec3(0));
    if (laws_.path(state).omitsForces) return 0;
    NodeField forces = calcNodeForces(state);
    if (isMemoryOf(state)) addContactForces(state, forces);
    for (int node = 0; node < model_.nodeCount(); ++node)
        if (model_.masses[node] > 0) accelerations[node] = forces[node] / model_.masses[node];
    for (const Hold& hold : model_.findHolds(state.getTime()))
        accelerations[hold.node] = hold.free * accelerations[hold.node];
    return 0;
}

Real Deformables::calcPotentialEnergy(const State& state) const {
    const NodeView u = displacements(state);
    const Vec3 gravity = findGravity(state);
    Real energy = 0;
    for (const ElasticSolid& solid : model_.solids) energy += calcStrainEnergy(solid, u);
    for (int node = 0; node < model_.nodeCount(); ++node)
        energy -= model_.masses[node] * dot(gravity, model_.positions[node] + u[node]);
    return energy;
}

Real Deformables::calcOwnKineticEnergy(const State& state) const {
    Real twice = 0;
    for (int node = 0; const Vec3& velocity : velocities(state))
        twice += model_.masses[node++] * velocity.normSqr();
    return twice / 2;
}

void Deformables::appendContacts(const State& state, std::vector<ShownContact>& contacts) const {
    constexpr std::size_t MostShown = 12; // More arrows would hide the stresses. Those are summed.
    std::map<std::array<int, 3>, std::vector<ShownContact>> patches;
    for (const ElasticContact& contact : findContacts(state)) {
        const bool isSwapped = contact.otherBody.isValid() && contact.otherBody > contact.body;
        patches[{isSwapped ? contact.otherBody : contact.body,
                 isSwapped ? contact.body : contact.otherBody, contact.obstacle}]
            .push_back({contact.point, isSwapped ? -contact.force : contact.force});
    }
    for (const auto& [parties, patch] : patches) {
        ShownContact sum{Vec3(0), Vec3(0)};
        Real weight = 0;
        for (const auto& [point, force] : patch) {
            sum = {sum.point + force.norm() * point, sum.force + force};
            weight += force.norm();
        }
        if (patch.size() > MostShown) contacts.push_back({sum.point / weight, sum.force});
        else contacts.insert(contacts.end(), patch.begin(), patch.end());
    }
}

std::vector<std::array<int, 3>> Deformables::listTriangles() const {
    std::vector<int> numbers(model_.nodeCount());
    for (int node = 0, count = 0; node < model_.nodeCount(); ++node)
        if (isShown(node)) numbers[node] = count++;
    std::vector<std::array<int, 3>> triangles;
    for (const Surfaces::Face& face : surfaces_.faces)
        if (const auto [a, b, c] = face.corners; a < model_.nodeCount())
            triangles.push_back({numbers[a], numbers[b], numbers[c]});
    return triangles;
}

std::vector<ShownVertex> Deformables::findVertices(const State& state) const {
    std::vector<ShownVertex> vertices;
    const NodeView u = displacements(state);
    for (int node = 0; const ElasticSolid& solid : model_.solids)
        for (const Mat33& stress : calcNodeStresses(solid, u)) {
            if (isShown(node))
                vertices.push_back({model_.positions[node] + u[node],
                                    calcVonMises(SymMat33().setFromLower(stress))});
            ++node;
        }
    return vertices;
}

int Deformables::calcDecorativeGeometryAndAppendImpl(const State&, Stage stage,
                                                     Array_<DecorativeGeometry>& geometry) const {
    if (stage != Stage::Topology) return 0;
    for (const GivenObstacle& obstacle : surfaces_.obstacles)
        appendShapeDecoration(bodyOf(obstacle), obstacle.geometry, obstacle.X_BS, geometry);
    return 0;
}

void Deformables::appendParametersImpl(std::vector<Real>& numbers) const {
    for (const ElasticSolid& solid : model_.solids) {
        Real ofNodes = 0, ofElements = 0; // Sums that a change would hardly leave as they were.
        for (int k = 0; const Vec3& node : solid.mesh.nodes())
            ofNodes += (++k + Pi) * dot(node, Vec3(1, Sqrt2, Sqrt3));
        for (int e = 0; e < solid.elementCount(); ++e)
            ofElements += (e + Pi) * solid.mesh.tetrahedra()[e][e % 4];
        numbers.insert(numbers.end(), {ofNodes, ofElements, Real(solid.elasticity),
                                       Real(solid.supports.size()), Real(solid.loads.size())});
        for (const auto& [modulus, ratio, density, damping] : solid.materials)
            numbers.insert(numbers.end(), {modulus, ratio, density, damping});
    }
    for (const auto& [body, geometry, X_BS] : surfaces_.obstacles)
        appendShapeParameters(body, geometry, X_BS, numbers);
    for (const auto& [parties, rule] : surfaces_.rules)
        numbers.insert(numbers.end(), {Real(parties.first), Real(parties.second), Real(rule)});
}

std::string Deformables::describeZImpl(int index) const {
    const int node = index / 3 % model_.nodeCount();
    const ElasticSolid& solid = model_.solidWith(node);
    return fmt::format("the {} {} of node {} of {}", "xyz"[index % 3],
                       index / 3 == node ? "displacement" : "velocity", node - solid.firstNode,
                       solid.name);
}

} // namespace carom::detail
