// The elastic bodies of a System: as the user gives them, and compiled. The nodes of all the bodies
// are numbered in one sequence.
#pragma once

#include "Nonsmooth/deformable/elements/detail/Element.h"
#include "Nonsmooth/deformable/mesh/detail/MeshParts.h"

#include <span>

namespace carom::detail {

/// A vector for each node.
using NodeField = std::vector<Vec3>;
using NodeView = std::span<const Vec3>;

inline Real normOf(NodeView field) {
    Real squares = 0;
    for (const Vec3& vector : field) squares += vector.normSqr();
    return std::sqrt(squares);
}

struct NodeSupport {
    std::vector<int> nodes;
    std::vector<Vec3> directions; ///< Unit vectors, along which the nodes follow the motion.
    NodeMotion motion;
};

struct NodeLoad {
    std::vector<std::pair<int, Vec3>> forces;
    std::vector<int> pressedTriangles;
    Real pressure = 0;
    LoadProfile profile;
};

/// Its supports and loads have the node numbers of its own mesh.
struct ElasticSolid {
    bool isLinear() const { return elasticity == Elasticity::Linear; }
    int nodeCount() const { return static_cast<int>(mesh.nodes().size()); }
    int elementCount() const { return static_cast<int>(mesh.tetrahedra().size()); }
    const ElasticMaterial& materialOf(int element) const {
        return materials[materialIndices.empty() ? 0 : materialIndices[element]];
    }
    ElementShape shapeOf(int element) const {
        return ElementShape(cornersOf(mesh.tetrahedra()[element], mesh.nodes().data()));
    }
    Mat33 gradientOf(int element, const ElementShape& shape, NodeView field) const {
        return shape.gradientOf(cornersOf(mesh.tetrahedra()[element], &field[firstNode]));
    }
    /// Where its elasticity takes the surface to be: a linear body's does not move.
    Vec3 calcAreaVector(int triangle, NodeView u) const;

    std::string name; ///< For messages.
    TetrahedralMesh mesh;
    Elasticity elasticity;
    int firstNode;
    std::vector<ElasticMaterial> materials;
    std::vector<int> materialIndices = {}; ///< By element, if there are several.
    std::vector<NodeSupport> supports = {};
    std::vector<NodeLoad> loads = {};
    Real volume = 0; ///< Once it is compiled.
};

/// What the supports ask of a node.
struct Hold {
    int node;
    int rank = 0;
    Mat33 free{1};        ///< Projects on the directions that they leave.
    Vec3 displacement{0}; ///< In the others.

    /// The nearest that they allow.
    Vec3 nearestTo(const Vec3& u) const { return free * u + displacement; }
};

struct ElasticModel {
    void compile();
    int nodeCount() const {
        return solids.empty() ? 0 : solids.back().firstNode + solids.back().nodeCount();
    }
    bool isLinear() const { return std::ranges::all_of(solids, &ElasticSolid::isLinear); }
    const ElasticSolid& solidWith(int node) const {
        return std::ranges::upper_bound(solids, node, {}, &ElasticSolid::firstNode)[-1];
    }
    /// In the order of holdOfNode. Throws if supports disagree.
    std::vector<Hold> findHolds(Real time) const;
    /// Those that the user gave, and the weights.
    void calcLoads(Real time, const Vec3& gravity, NodeView u, NodeField& forces) const;

    /// The norm of the rounding errors in the forces. The duration is infinite at rest.
    Real estimateNoise(const ElasticSolid& solid, NodeView u, Real duration) const;

    std::vector<ElasticSolid> solids;
    // By node.
    NodeField positions;
    std::vector<Real> masses;                   ///< A quarter of each element's.
    std::vector<Real> stiffnesses;              ///< About the diagonal of K.
    std::vector<int> holdOfNode, unknownOfNode; ///< Or -1. A node that cannot move is no unknown.
    // The pattern of K, by unknown.
    std::vector<int> nodeOfUnknown, rowStarts, columns;

private:
    void findPattern();

    int holdCount_ = 0;
};

} // namespace carom::detail
