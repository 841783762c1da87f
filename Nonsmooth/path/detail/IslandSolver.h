// Finds the impulses of an island.
#pragma once

#include "Nonsmooth/path/ImpulseSolverOptions.h"
#include "Nonsmooth/path/detail/EnvelopeLu.h"
#include "Nonsmooth/path/detail/Island.h"

namespace carom::detail {

/// The last step's impulses are nearly always a Newton step or two from this one's. Those steps,
/// and a few sweeps, need no new memory. What they leave unsolved goes to the solver library.
class IslandSolver {
public:
    /// x comes as a guess. Returns whether it has been made a solution.
    bool solve(const Island& island, const ImpulseSolverOptions& options, std::vector<Real>& x);

    const std::vector<Real>& y() const { return y_; }
    /// After a failure: the least error reached, relative to that of no impulses, and its worst
    /// row.
    Real relativeError() const { return bestError_ / scale_; }
    int worstRow() const { return worstRow_; }

private:
    /// Computes y and the error of x_, and keeps x_ if it is the best. Returns whether it is a
    /// solution.
    bool judge(Real shareOfTolerance = 1);
    Real calcError();
    bool isNewtonAffordable();
    bool runNewton(int steps, Real shift);
    void loadNewtonRows(int i, Real shift);
    bool runSweeps(int sweeps);
    bool runLibrary(const ImpulseSolverOptions& options);
    bool search(const ImpulseSolverOptions& options);

    const Island* island_ = nullptr;
    std::vector<Real> x_, y_, best_, step_;
    Real scale_ = 0, largestB_ = 0, bestError_ = 0;
    Real tolerated_ = 0;
    Real allowed_ = 0; // A row as near as this to its bound counts as on it.
    int worstRow_ = 0, iterationsLeft_ = 0;
    std::vector<int> firsts_;
    EnvelopeLu lu_;
};

} // namespace carom::detail
