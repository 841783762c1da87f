// The speeds w of a ConeProblem for the matter, in which the mass matrix is the identity.
//
// With M = L D ~L, a row H of a Jacobian becomes Y = H inverse(~L) / sqrt(D), and an impulse adds
// inverse(~L) w / sqrt(D) to u. Each branch is a node. Rows are projected on the motions that the
// constraints allow, so that loops, locks and Motions hold exactly and the solver never sees them.
#pragma once

#include "Nonsmooth/multibody/detail/Branches.h"
#include "Nonsmooth/path/detail/SparseRows.h"
#include "Nonsmooth/rigid/detail/ConeProblem.h"
#include "SimTKcommon/utilities/detail/Prefetch.h"
#include "SimTKcommon/utilities/detail/WorkerPool.h"

namespace carom::detail {

class ScaledSpeeds {
public:
    /// Takes the positions, for which it then serves, and lays out the problem's nodes.
    void prepare(const Instant& at, ConeProblem& problem, WorkerPool& pool);

    /// The part of w that an impulse on a body reaches. It has no node if the body is fixed.
    const ContactSide& sideOf(int body) const { return sides_[body]; }
    /// addRows() overwrites the rows of such a node, which no other body shares.
    bool isLoner(int node) const { return loners_[node].body != 0; }
    int bodyOfSpeed(int speed) const { return bodyOfSpeed_[speed]; }

    /// Starts to fetch what addRows() reads.
    CAROM_INLINE void prefetchNode(int node) const { prefetch(&loners_[node]); }
    /// Adds the three rows for unit forces along the axes, at a point of the body from its M.
    void addRows(const Instant& at, int body, const Vec3& lever, const std::array<Vec3, 3>& axes,
                 Real* Y, int length) const {
        const Loner& loner = loners_[sides_[body].node];
        if (loner.body == 0) return addRowsOfTree(at, body, lever, axes, Y, length);
        const Vec3 arm = lever - loner.center;
        Quad ofTorque[3], ofForce[3]; // Along Ground's axes, on the first four speeds.
        CAROM_FOR_UNROLLED(j, 3) load(ofTorque[j], &loner.ofTorque(0, j));
        ofForce[0] = arm[2] * ofTorque[1] - arm[1] * ofTorque[2] + Quad{0, 0, 0, loner.ofForce};
        ofForce[1] = arm[0] * ofTorque[2] - arm[2] * ofTorque[0];
        ofForce[2] = arm[1] * ofTorque[0] - arm[0] * ofTorque[1];
        CAROM_FOR_UNROLLED(k, 3) {
            const Vec3& axis = axes[k];
            store(Y + k * length,
                  axis[0] * ofForce[0] + axis[1] * ofForce[1] + axis[2] * ofForce[2]);
            store(Y + k * length + 4, loner.ofForce * Quad{axis[1], axis[2], 0, 0});
        }
    }
    /// Writes the row for those entries of H that are in the node. Its length is the node's.
    void writeRow(const Instant& at, int node, SparseRow H, Real* Y);
    bool hasConstraints() const { return !constrained_.empty(); }
    /// Finishes the rows on nodes that have constraints.
    void constrainRows(const Instant& at, std::span<const ContactRows> contacts);

    /// Adds to u what w stands for.
    void addSpeeds(const Instant& at, const Real* w, Real* u, WorkerPool& pool);

private:
    /// A free body with no other in its branch, which needs no factor of M.
    struct Loner {
        int body = 0; // Zero for another kind of node.
        // The inverse of the Cholesky factor of its central inertia. A last row of zeros makes its
        // columns Quads.
        Mat<4, 3> ofTorqueInM;
        Real ofForce;
        // In Ground.
        Mat<4, 3> ofTorque;
        Vec3 center; // From M.
    };

    void layOut(const Instant& at, ConeProblem& problem);
    void addRowsOfTree(const Instant& at, int body, const Vec3& lever,
                       const std::array<Vec3, 3>& axes, Real* Y, int length) const;
    void takeConstrainedRow(const Instant& at, int node, Real* Y);
    Loner findLoner(const Instant& at, int branch) const;
    template <class Visit> void forEachSpeed(const Instant& at, int node, Visit visit) const;

    Branches branches_;
    std::vector<ContactSide> sides_;         // By body.
    std::vector<Loner> loners_;              // By node.
    std::vector<int> trees_;                 // The other nodes.
    std::vector<int> constrained_;           // Those of them with constraints.
    std::vector<std::vector<Real*>> queues_; // By node: the rows yet to be constrained.
    std::vector<int> starts_;                // By node.
    const MassFactor* mass_ = nullptr;
    // By speed.
    std::vector<int> places_, bodyOfSpeed_; // In its node.
    std::vector<Real> roots_;               // Of the inverse pivots.
    std::vector<Real> bySpeed_;             // Zeros between uses.
    std::vector<SpatialVec> byBody_;
    std::vector<Real> multipliers_;
};

} // namespace carom::detail
