// The problem that every scheme poses: v = free + R r, y = H v + D r + b, and bounds that join y to
// r.
#pragma once

#include "Nonsmooth/path/detail/IslandSolver.h"
#include "SimTKcommon/utilities/detail/IndexSets.h"

namespace carom::detail {

struct ImpulseRow {
    ImpulseBounds bounds;
    Real free = 0;    ///< y without impulses.
    Real noise = 0;   ///< Its uncertainty.
    Real impulse = 0; ///< A guess, and then the solution.
    // Found by solve().
    Real value = 0;    ///< y.
    Real mobility = 0; ///< What a unit of its own impulse adds to y.
};

/// It forms W = H R + D, splits it into islands, and solves each. It keeps its memory between uses.
class ImpulseProblem {
public:
    struct Failure {
        int row = -1;
        int islandSize = 0;
        Real error = NaN;
    };

    void clear();
    /// Ends the row whose entries have been added to H, R and D.
    ImpulseRow& endRow();
    /// `speedCount` bounds the indices in H and R. Returns false if an island is left unsolved.
    bool solve(int speedCount, const ImpulseSolverOptions& options);
    const Failure& failure() const { return failure_; }

    bool needsSmoothShares =
        false; ///< Islands with friction always do, because their motion depends on them.
    std::vector<ImpulseRow> rows;
    SparseRows H; ///< By speed.
    SparseRows R; ///< The change in the speeds for a unit of each impulse.
    SparseRows D; ///< By row.

private:
    int size() const { return static_cast<int>(rows.size()); }
    void formW(int speedCount);
    void findIslands();
    void chooseScales(SparseRow members);
    bool solveIsland(SparseRow members, const ImpulseSolverOptions& options);

    SparseRows bySpeed_, W_;
    RowSum sum_;
    DisjointSets coupled_;
    std::vector<int> places_;
    SparseRows rootOfRow_, islands_; // Each row of islands_ lists the members of one, or is empty.
    std::vector<Real> scales_, x_;
    Island island_;
    IslandSolver solver_;
    Failure failure_;
};

} // namespace carom::detail
