#include "Nonsmooth/deformable/elements/detail/ElasticModel.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <numeric>

namespace carom::detail {

namespace {

/// Returns false if the node is held along that direction already, at another displacement.
bool addCondition(Hold& hold, const Vec3& direction, const Vec3& displacement) {
    const Vec3 fresh = hold.free * direction;
    const Real lacking = dot(direction, displacement - hold.displacement);
    if (fresh.normSqr() < 1e-12)
        return std::abs(lacking) <= 1e-9 * (displacement.norm() + hold.displacement.norm());
    hold.displacement += lacking / fresh.normSqr() * fresh;
    hold.free = ++hold.rank == 3 ? Mat33(0) : hold.free - fresh * ~fresh / fresh.normSqr();
    return true;
}

template <class Visit> void forEachCondition(const std::vector<ElasticSolid>& solids, Visit visit) {
    for (const ElasticSolid& solid : solids)
        for (const NodeSupport& support : solid.supports)
            for (const int node : support.nodes) visit(solid, support, node);
}

} // namespace

Vec3 ElasticSolid::calcAreaVector(int triangle, NodeView u) const {
    std::array<Vec3, 3> corners = cornersOf(mesh.surface()[triangle], mesh.nodes().data());
    for (int k = 0; k < 3 && !isLinear(); ++k)
        corners[k] += u[firstNode + mesh.surface()[triangle][k]];
    return detail::calcAreaVector(corners);
}

void ElasticModel::compile() {
    positions.clear();
    masses.assign(nodeCount(), 0);
    stiffnesses.assign(nodeCount(), 0);
    for (ElasticSolid& solid : solids) {
        solid.volume = 0;
        positions.insert(positions.end(), solid.mesh.nodes().begin(), solid.mesh.nodes().end());
        for (int e = 0; e < solid.elementCount(); ++e) {
            const ElementShape shape = solid.shapeOf(e);
            const Hooke hooke(solid.materialOf(e));
            solid.volume += shape.volume;
            for (int k = 0; k < 4; ++k) {
                const int node = solid.firstNode + solid.mesh.tetrahedra()[e][k];
                masses[node] += solid.materialOf(e).density * shape.volume / 4;
                stiffnesses[node] += (hooke.lame + 4 * hooke.shear) / 3 * shape.volume *
                                     shape.gradients[k].normSqr();
            }
        }
    }

    std::vector<Hold> holds;
    holdOfNode.assign(nodeCount(), -1);
    forEachCondition(solids, [&](const ElasticSolid& solid, const NodeSupport& support, int node) {
        int& index = holdOfNode[solid.firstNode + node];
        if (index < 0) {
            index = static_cast<int>(holds.size());
            holds.push_back({solid.firstNode + node});
        }
        for (const Vec3& direction : support.directions)
            addCondition(holds[index], direction, Vec3(0));
    });
    holdCount_ = static_cast<int>(holds.size());

    unknownOfNode.assign(nodeCount(), -1);
    nodeOfUnknown.clear();
    for (int node = 0; node < nodeCount(); ++node) {
        if (holdOfNode[node] >= 0 && holds[holdOfNode[node]].rank == 3) continue;
        unknownOfNode[node] = static_cast<int>(nodeOfUnknown.size());
        nodeOfUnknown.push_back(node);
    }
    findPattern();
}

void ElasticModel::findPattern() {
    rowStarts = {0};
    columns.clear();
    for (const ElasticSolid& solid : solids) {
        const std::vector<Tetrahedron>& elements = solid.mesh.tetrahedra();
        std::vector<int> starts(solid.nodeCount() + 1), around(4 * elements.size());
        for (const Tetrahedron& element : elements)
            for (const int node : element) ++starts[node];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (int e = 0; e < solid.elementCount(); ++e)
            for (const int node : elements[e]) around[--starts[node]] = e;

        const int* const unknowns = &unknownOfNode[solid.firstNode];
        std::vector<int> lastSeenFrom(solid.nodeCount(), -1);
        for (int node = 0; node < solid.nodeCount(); ++node) {
            if (unknowns[node] < 0) continue;
            for (int k = starts[node]; k < starts[node + 1]; ++k)
                for (const int other : elements[around[k]])
                    if (unknowns[other] >= 0 && std::exchange(lastSeenFrom[other], node) != node)
                        columns.push_back(unknowns[other]);
            std::sort(columns.begin() + rowStarts.back(), columns.end());
            rowStarts.push_back(static_cast<int>(columns.size()));
        }
    }
}

std::vector<Hold> ElasticModel::findHolds(Real time) const {
    std::vector<Hold> holds(holdCount_, Hold{0});
    forEachCondition(solids, [&](const ElasticSolid& solid, const NodeSupport& support, int node) {
        Hold& hold = holds[holdOfNode[solid.firstNode + node]];
        hold.node = solid.firstNode + node;
        const Vec3 displacement = support.motion(solid.mesh.nodes()[node], time);
        if (!displacement.isFinite())
            fail("A support gives node {} of {} a NaN or an infinity at t = {}. Give a finite "
                 "displacement.",
                 node, solid.name, Shown{time});
        for (const Vec3& direction : support.directions)
            if (!addCondition(hold, direction, displacement))
                fail("Two supports contradict each other at node {} of {}: at t = {} they move it "
                     "by {} and by {} along one direction. Leave the node out of one region.",
                     node, solid.name, Shown{time}, Shown{dot(direction, hold.displacement)},
                     Shown{dot(direction, displacement)});
    });
    return holds;
}

// A corotational strain is a difference from 1.
Real ElasticModel::estimateNoise(const ElasticSolid& solid, NodeView u, Real duration) const {
    const Real length = solid.isLinear() ? 0 : std::cbrt(6 * solid.volume / solid.elementCount()),
               damping = std::ranges::max(solid.materials, {}, &ElasticMaterial::damping).damping;
    Real squares = 0;
    for (int node = solid.firstNode; node < solid.firstNode + solid.nodeCount(); ++node)
        squares += square(stiffnesses[node] * (length + u[node].norm()));
    return 8 * Eps * (1 + damping / duration) * std::sqrt(squares);
}

void ElasticModel::calcLoads(Real time, const Vec3& gravity, NodeView u, NodeField& forces) const {
    forces.resize(nodeCount());
    for (int node = 0; node < nodeCount(); ++node) forces[node] = masses[node] * gravity;
    for (const ElasticSolid& solid : solids)
        for (const NodeLoad& load : solid.loads) {
            const Real factor = load.profile ? load.profile(time) : 1;
            if (!isFinite(factor))
                fail("The profile of a load on {} is {} at t = {}. Give a finite number.",
                     solid.name, Shown{factor}, Shown{time});
            for (const auto& [node, force] : load.forces)
                forces[solid.firstNode + node] += factor * force;
            for (const int triangle : load.pressedTriangles) {
                const Vec3 share = -factor * load.pressure / 3 * solid.calcAreaVector(triangle, u);
                for (const int node : solid.mesh.surface()[triangle])
                    forces[solid.firstNode + node] += share;
            }
        }
}

} // namespace carom::detail
