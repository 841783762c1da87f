// The part that all solvers share: limits, progress, the best iterate and the verdict.
#pragma once

#include "Nonsmooth/solvers/core/SolveOptions.h"

#include <chrono>
#include <optional>
#include <utility>

namespace carom::detail {

class Stopwatch {
public:
    Real seconds() const { return std::chrono::duration<Real>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// A method loops `while (monitor.next())` and offers its iterates. Only the monitor says that a
/// solve has converged, and only after it has applied the problem's own error measure.
class Monitor {
public:
    using Measure = std::function<Real(const DenseVector&)>;

    /// An iterate is the unknowns followed by the multipliers. The first is the warm start.
    Monitor(const SolveOptions& options, int unknowns, Measure measure, int multipliers = 0);

    const SolveOptions& options() const { return options_; }
    const DenseVector& best() const { return best_; }
    Real bestError() const { return error_; }
    int iterations() const { return iterations_; }
    bool running() const { return !status_; }

    /// Counts an iteration. False if the solve is over.
    bool next();
    /// For loops within an iteration. Any thread may call it.
    bool outOfTime() const { return stopwatch_.seconds() > options_.timeLimit; }

    /// Measures an iterate, keeps it if it is the best, and returns its error.
    Real offer(const DenseVector& iterate);
    /// The same for a method that has the error at hand, up to rounding.
    void offer(const DenseVector& iterate, Real estimate);

    /// `status` applies if the method gave up while the solve was still running.
    SolveReport finish(SolveStatus status = SolveStatus::Stalled);

private:
    void keep(const DenseVector& iterate, Real error, bool measured);

    Stopwatch stopwatch_;
    const SolveOptions& options_;
    Measure measure_;
    int multipliers_;
    DenseVector best_;
    Real error_ = unbounded;
    bool measured_ = true;
    Real milestoneError_ = unbounded, milestoneSize_ = 0; // When the error last halved.
    int iterations_ = 0;
    std::optional<SolveStatus> status_;
};

} // namespace carom::detail
