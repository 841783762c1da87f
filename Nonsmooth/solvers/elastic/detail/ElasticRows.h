// All that is done with C. It stays on the host, and sees only the nodes that some row touches.
#pragma once

#include "Nonsmooth/solvers/elastic/ElasticContact.h"
#include "Nonsmooth/solvers/elastic/detail/FloatBlocks.h"
#include "Nonsmooth/solvers/elastic/detail/NearestPoint.h"

namespace carom::detail {

/// What a residual of the forces counts beside, given the norms of f and of C'lambda.
inline Real forceScale(Real loads, Real reactions) { return std::max(loads, 1e-3 * reactions); }

/// A "local" vector has x, y and z for each of nodes(). The rows are scaled to unit length.
class ElasticRows {
public:
    struct Obstacle {
        Real room = Unbounded;
        int row = -1;
    };

    ElasticRows(const ElasticContactProblem& problem, Monitor& monitor);

    const std::vector<int>& nodes() const { return nodes_; }
    const std::vector<int>& active() const { return active_; }

    /// In the units of the problem's own rows.
    void guessPushes(const DenseVector& pushes) {
        pushes_ = pushes.cwiseProduct(lengths_).cwiseMax(0);
    }
    /// Moves to the nearest point that no row forbids. Those that stop it there become the active
    /// ones. Returns false if it found none, and throws if it has shown that there is none.
    bool project(DenseVector& local);
    /// How project() would move a point. The active rows stay.
    DenseVector findPush(const DenseVector& local);
    /// Removes from a direction what the active rows forbid.
    void filter(DenseVector& local) const { moveOntoActive(local, false); }
    /// The forces, none of them pulling, with which the active rows best balance a residual f - K
    /// u. They are added to it, and returned in the units of the problem's own rows.
    DenseVector balance(DenseVector& residual) const;
    /// How many times a step can be taken before it meets an inactive row, which may be for ever. A
    /// row that it nears by no more than `negligible` does not count.
    Obstacle findObstacle(const DenseVector& local, const DenseVector& step, Real negligible) const;
    /// Makes one more row active, and moves onto it.
    void hold(int row, DenseVector& local);
    /// C'C for the active rows, among all the nodes.
    FloatBlocks<3, 3> makeContactTerm(int nodeCount) const;

private:
    void moveOntoActive(DenseVector& local, bool meetsBounds) const;
    void activate(std::vector<int> rows);
    void requireNoContradiction(const DenseVector& growth) const;

    Monitor* monitor_;
    std::vector<int> nodes_;
    CsrMatrix C_;
    DenseVector bounds_, lengths_;
    DenseVector pushes_; // Of the last projection, by row.
    std::vector<int> active_;
    CsrMatrix activeC_;
    DenseVector activeBounds_;
    GramOfRows gram_;
};

} // namespace carom::detail
