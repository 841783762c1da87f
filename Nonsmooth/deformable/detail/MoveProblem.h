// One round of a static solve or of a step: the move that balances the linearized forces, and keeps
// the linearized gaps open. The nodes and the rigid bodies are unknowns of one problem.
#pragma once

#include "Nonsmooth/deformable/detail/Deformables.h"
#include "Nonsmooth/deformable/elements/detail/ElasticForces.h"

namespace carom {
class ElasticContactProblem;
} // namespace carom

namespace carom::detail {

/// Motions of the rigid bodies that are independent, and have a stiffness of 1.
struct ObstacleModes {
    int count = 0;
    /// By obstacle: the modes that move it, and how, at the origin of its shape.
    std::vector<std::vector<std::pair<int, SpatialVec>>> motions;
};

/// The gradient times the move must be at least the bound.
struct MoveRow {
    const WorkingPair* pair;
    GapGradient gradient;
    Real bound;
    Real force; ///< A guess, and then the result.
    Mat33 rocking{0}; ///< The stiffness that this gives the pair's points, along its normal.
};

struct MoveStiffness {
    const ElasticForces* elements; ///< Null for the masses alone.
    Real massWeight = 0;
    bool hasTwist = false; ///< solve() gives it up if it makes the matrix indefinite.
};

void requireValid(const ElasticOptions& options);

class MoveProblem {
public:
    MoveProblem(const Deformables& owner, const ElasticOptions& options)
        : model_(&owner.model()), surfaces_(&owner.surfaces()), options_(&options) {}

    /// The norm of the loads and the last reactions, where no support takes them.
    Real findUnbalance() const;
    /// With the gradient that the gauge finds. The pair must outlive it.
    MoveRow& addRow(const Gauge& gauge, const WorkingPair& pair, Real bound, Real force);
    ElasticContactProblem pose(const MoveStiffness& stiffness);
    /// Leaves about so much unbalance, unless the solver stalls.
    void solve(MoveStiffness& stiffness, Real allowed);

    std::vector<Hold> holds;
    NodeView displacements; ///< They only guide the multigrid.
    NodeField loads;
    NodeField heldMoves; ///< What the supports still ask. It is empty if that is nothing.
    std::vector<MoveRow> rows;
    ObstacleModes modes;

    NodeField moves;
    NodeField reactions;       ///< The contact forces.
    std::vector<Real> amounts; ///< Of the modes.
    ElasticReport report;      ///< solve() adds its iterations.

private:
    Vec3 freePartOf(int node, const Vec3& vector) const {
        return model_->holdOfNode[node] < 0 ? vector : holds[model_->holdOfNode[node]].free * vector;
    }
    BlockSparseMatrix assemble(const MoveStiffness& stiffness, NodeField& forces);
    void addRocking(BlockSparseMatrix& K, const MoveRow& row) const;
    void applyHolds(BlockSparseMatrix& K) const;
    bool trySolving(const MoveStiffness& stiffness, Real allowed);
    void readSolution(const Real* solution, const Real* forces);

    const ElasticModel* model_;
    const Surfaces* surfaces_;
    const ElasticOptions* options_;
    Real modeScale_ = 1;    // It gives the modes the stiffness of a node.
    std::vector<int> posed_; // The rows that something can move.
};

} // namespace carom::detail
