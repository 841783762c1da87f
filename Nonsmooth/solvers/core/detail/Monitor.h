// The part that all solvers share: limits, progress, the best iterate and the verdict.
#pragma once

#include "Nonsmooth/solvers/core/detail/Deadline.h"

#include <utility>

namespace carom::detail {

/// How a problem judges an iterate.
struct Yardstick {
    std::function<Real(const DenseVector&)> error;
    /// Moves it into the set where answers lie. With a large matrix, a point just outside could
    /// pass.
    std::function<void(DenseVector&)> confine = {};
    /// The error with each unknown in the units of its own row. With a large matrix the unknowns
    /// are small, and the plain error takes them all for zero.
    std::function<Real(const DenseVector&)> balancedError = {};
};

/// The balanced error may be this many times the tolerance. So it matters only where a diagonal
/// entry is larger.
inline constexpr Real balanceAllowance = 1e4;

/// A method loops `while (monitor.next())` and offers its iterates. Only the monitor says that a
/// solve has converged, and only after it has applied the problem's own error measure.
class Monitor {
public:
    /// An iterate is the unknowns followed by the multipliers. The first is the warm start.
    Monitor(const SolveOptions& options, int unknowns, Yardstick yardstick, int multipliers = 0);

    const SolveOptions& options() const { return options_; }
    const DenseVector& best() const { return best_; }
    Real bestError() const { return merit_; }
    int iterations() const { return iterations_; }
    bool running() const { return !status_; }

    /// Counts an iteration. False if the solve is over.
    bool next();
    /// For long work within an iteration. True if the solve is over.
    bool interrupted();

    /// Measures an iterate, keeps it if it is the best, and returns its error.
    Real offer(const DenseVector& iterate);
    /// The same for a method that has the error at hand, up to rounding.
    void offer(const DenseVector& iterate, Real estimate);

    /// `status` applies if the method gave up while the solve was still running.
    SolveReport finish(SolveStatus status = SolveStatus::Stalled);

private:
    struct Verdict {
        Real error;
        Real merit; // The error, unless the balanced one belies it.
    };
    Verdict judge(DenseVector& iterate) const;
    bool keep(const DenseVector& iterate, Real merit);

    Deadline deadline_;
    const SolveOptions& options_;
    Yardstick yardstick_;
    int multipliers_;
    DenseVector best_, candidate_;
    Real merit_ = Unbounded;
    std::optional<Real> error_; // Of the best iterate, once it has been judged.
    Real milestoneError_ = Unbounded, milestoneSize_ = 0; // When the error last halved.
    int iterations_ = 0;
    std::optional<SolveStatus> status_;
};

} // namespace carom::detail
