#include "Nonsmooth/rigid/detail/RigidShapes.h"

#include "Nonsmooth/path/detail/ContactMemory.h"
#include "Simbody/contact/detail/SurfaceSet.h"

namespace carom::detail {

bool ShapeMemory::belongsTo(const State& state) const {
    return time == state.getTime() && fingerprint == fingerprintOf(state);
}

int RigidShapes::realizeSubsystemTopologyImpl(State& state) const {
    model_.compile(matter_.tree(state));
    memory_ = allocateDiscreteVariable(state, Stage::Dynamics, new Value<ShapeMemory>());
    return 0;
}

template <class Visit>
void RigidShapes::forEachBodyForce(const State& state, const MatterCache& cache,
                                   Visit visit) const {
    for (const auto& [point, force, status] : memory(state).contacts)
        for (int side = 0; side < 2; ++side) {
            const int body = model_.compiled[point.shapes[side]].body;
            const Vec3 own = side == 0 ? -force : force;
            visit(body, SpatialVec((point.levers[side] - cache.pos.bodies[body].p_MB) % own, own));
        }
}

int RigidShapes::realizeSubsystemDynamicsImpl(const State& state) const {
    if (!memory(state).belongsTo(state)) return 0;
    MatterCache& cache = matter_.uncheckedCache(state);
    forEachBodyForce(state, cache,
                     [&](int body, const SpatialVec& force) { cache.bodyForces[body] += force; });
    return 0;
}

SpatialVec RigidShapes::calcForceOnBody(const State& state, int body) const {
    SpatialVec sum(Vec3(0));
    forEachBodyForce(
        state, matter_.cache(state, Stage::Position, "RigidContactSubsystem::calcForceOnBody"),
        [&](int own, const SpatialVec& force) {
            if (own == body) sum += force;
        });
    return sum;
}

std::vector<RigidContact> RigidShapes::findContacts(const State& state) const {
    const PositionCache& pos =
        matter_.cache(state, Stage::Position, "RigidContactSubsystem::findContacts").pos;
    std::vector<RigidContact> contacts;
    contacts.reserve(memory(state).contacts.size());
    for (const auto& [point, force, status] : memory(state).contacts) {
        Vec3 middle(0);
        for (int side = 0; side < 2; ++side)
            middle +=
                (pos.bodies[model_.compiled[point.shapes[side]].body].p_GM + point.levers[side]) /
                2;
        contacts.push_back({RigidShapeIndex(point.shapes[0]), RigidShapeIndex(point.shapes[1]),
                            point.id, status, middle, UnitVec3(point.normal, true), force,
                            point.gap});
    }
    return contacts;
}

void RigidShapes::appendContacts(const State& state, std::vector<ShownContact>& contacts) const {
    for (const RigidContact& contact : findContacts(state))
        contacts.push_back({contact.point, contact.force});
}

int RigidShapes::calcDecorativeGeometryAndAppendImpl(const State&, Stage stage,
                                                     Array_<DecorativeGeometry>& geometry) const {
    if (stage != Stage::Topology) return 0;
    for (const GivenShape& given : model_.shapes)
        appendShapeDecoration(matter_.handle().getMobilizedBody(MobilizedBodyIndex(given.body)),
                              given.geometry, given.X_BS, geometry);
    return 0;
}

void RigidShapes::appendParametersImpl(std::vector<Real>& numbers) const {
    model_.materials.appendParameters(numbers);
    for (const auto& [body, geometry, X_BS, material, groups, meets] : model_.shapes) {
        appendShapeParameters(body, geometry, X_BS, numbers);
        numbers.insert(numbers.end(), {Real(material), Real(groups), Real(meets)});
    }
    for (const auto& [one, other] : model_.excludedBodies)
        numbers.insert(numbers.end(), {Real(one), Real(other)});
    numbers.push_back(model_.jointedBodiesCollide ? 1 : 0);
}

} // namespace carom::detail
