// One round of a static solve or of a step: the move that balances the linearized forces, and keeps
// the linearized gaps open. The nodes and the rigid bodies are unknowns of one problem.
//
// Where two meshes lie flat on each other, their rows are many and nearly dependent, and an active
// set would take for ever to choose among them. Each row then gives way a little, in proportion to
// the change in its force since the last round. That is the proximal method of multipliers
// (Rockafellar 1976): the give vanishes as the rounds converge, so it is no penalty.
#pragma once

#include "Nonsmooth/deformable/detail/Deformables.h"
#include "Nonsmooth/deformable/elements/detail/ElasticForces.h"

namespace carom {
class ElasticContactProblem;
struct TripletMatrix;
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
    Real force;       ///< A guess, and then the result.
    Mat33 rocking{0}; ///< The stiffness that this gives the pair's points, along its normal.
};

struct MoveStiffness {
    const ElasticForces* elements; ///< Null for the masses alone.
    Real massWeight = 0;
    bool hasTwist = false; ///< solve() gives it up if it makes the matrix indefinite.
};

/// How the loads and the last reactions stand, where no support takes them.
struct Balance {
    Real error = 0; ///< The largest of any body, as a share of its own forces.
    /// Only then may the first round be skipped: a small load on a stressed body has a small error.
    bool isNoise = true;
    Real goal = 0; ///< The unbalance that the next round should leave.
    Real leastGoal =
        0; ///< A linearization that is far from the answer is not worth solving better.
};

void requireValid(const ElasticOptions& options);

class MoveProblem {
public:
    MoveProblem(const Deformables& owner, const ElasticOptions& options)
        : model_(&owner.model()), surfaces_(&owner.surfaces()), options_(&options) {}

    /// The duration is infinite at rest.
    Balance weigh(Real duration) const;
    /// With the gradient that the gauge finds. The pair must outlive it.
    MoveRow& addRow(const Gauge& gauge, const WorkingPair& pair, Real bound, Real force);
    ElasticContactProblem pose(const MoveStiffness& stiffness, bool mayGiveWay);
    /// Leaves about so much unbalance, unless the solver stalls.
    void solve(MoveStiffness& stiffness, Real allowed);
    /// The share of the last move to take. It is less than 1 while the moves swing to and fro, as
    /// when a node slips off a sharp corner, because the rounds do not know how normals turn.
    Real findRelaxation();

    std::vector<Hold> holds;
    NodeView displacements; ///< They only guide the multigrid.
    NodeField loads;
    std::vector<Real> acting; ///< By node: the square of the largest force that went into its load.
    NodeField heldMoves;      ///< What the supports still ask. It is empty if that is nothing.
    std::vector<MoveRow> rows;
    ObstacleModes modes;

    NodeField moves;
    NodeField reactions;       ///< The contact forces.
    std::vector<Real> amounts; ///< Of the modes.
    /// How far rows gave way, as a gap tolerance, if the most loaded element were strained by 1%.
    Real give = 0;
    ElasticReport report; ///< solve() adds its iterations.

private:
    Vec3 freePartOf(int node, const Vec3& vector) const {
        return model_->holdOfNode[node] < 0 ? vector
                                            : holds[model_->holdOfNode[node]].free * vector;
    }
    int firstMode() const { return 3 * static_cast<int>(model_->nodeOfUnknown.size()); }
    Real findStiffnessAt(int node, const MoveStiffness& stiffness) const {
        return stiffness.massWeight * model_->masses[node] +
               (stiffness.elements ? model_->stiffnesses[node] : 0);
    }
    void poseRows(TripletMatrix& C, std::vector<Real>& g);
    void letRowsGiveWay(const MoveStiffness& stiffness, TripletMatrix& C, std::vector<Real>& g);
    BlockSparseMatrix assemble(const MoveStiffness& stiffness, int blockCount,
                               NodeField& forces) const;
    void addRocking(BlockSparseMatrix& K, const MoveRow& row) const;
    void applyHolds(BlockSparseMatrix& K) const;
    bool trySolving(const MoveStiffness& stiffness, Real allowed);
    void readSolution(const Real* solution, const Real* forces);

    const ElasticModel* model_;
    const Surfaces* surfaces_;
    const ElasticOptions* options_;
    Real modeScale_ = 1; // It gives the modes the stiffness of a node.
    NodeField lastMoves_ = NodeField(model_->nodeCount(), Vec3(0));
    bool givesWay_ = false;
    Real relaxation_ = 1;
    std::vector<Real>
        extraStiffnesses_;   // Of the unknowns after the nodes: the modes, and the gives.
    std::vector<int> posed_; // The rows that something can move.
};

} // namespace carom::detail
