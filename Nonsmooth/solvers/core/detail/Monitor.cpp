#include "Nonsmooth/solvers/core/detail/Monitor.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"

namespace carom::detail {
namespace {

// Iteration goes on a little past the tolerance, so that a checker that rounds in another way
// reaches the same verdict.
constexpr Real toleranceMargin = 0.95;

void copyStart(const char* name, const DenseVector& start, Eigen::Ref<DenseVector> iterate) {
    if (start.size() == 0) return;
    requireVector(name, start, iterate.size());
    iterate = start;
}

} // namespace

Monitor::Monitor(const SolveOptions& options, int unknowns, Measure measure, int multipliers)
    : options_(options), measure_(std::move(measure)), multipliers_(multipliers),
      best_(DenseVector::Zero(unknowns + multipliers)) {
    requireValid(options);
    copyStart("SolveOptions::start", options.start, best_.head(unknowns));
    copyStart("SolveOptions::startMultipliers", options.startMultipliers, best_.tail(multipliers));
    offer(best_);
    if (error_ <= options.tolerance) status_ = SolveStatus::Converged;
}

bool Monitor::next() {
    if (status_) return false;
    const Real seconds = stopwatch_.seconds();
    if (iterations_ >= options_.maxIterations) status_ = SolveStatus::IterationLimit;
    else if (seconds > options_.timeLimit) status_ = SolveStatus::TimeLimit;
    else if (options_.progress && !options_.progress({iterations_, error_, seconds}))
        status_ = SolveStatus::Cancelled;
    else ++iterations_;
    return !status_;
}

Real Monitor::offer(const DenseVector& iterate) {
    const Real error = iterate.allFinite() ? measure_(iterate) : unbounded;
    keep(iterate, error, true);
    return error;
}

void Monitor::offer(const DenseVector& iterate, Real estimate) {
    if (estimate <= toleranceMargin * options_.tolerance) offer(iterate);
    else keep(iterate, estimate, false);
}

void Monitor::keep(const DenseVector& iterate, Real error, bool measured) {
    if (!(error < error_)) return;
    // Where there is no solution the iterates diverge, and in the end gain by rounding alone.
    const Real size = iterate.lpNorm<1>();
    if (error < milestoneError_ / 2 || milestoneSize_ == 0) {
        milestoneError_ = error;
        milestoneSize_ = size;
    }
    if (size > 1e3 * milestoneSize_ && error > options_.tolerance) return;
    best_ = iterate;
    error_ = error;
    measured_ = measured;
    if (error <= toleranceMargin * options_.tolerance) status_ = SolveStatus::Converged;
}

SolveReport Monitor::finish(SolveStatus status) {
    SolveReport report;
    report.error = measured_ ? error_ : measure_(best_);
    if (report.error <= options_.tolerance) report.status = SolveStatus::Converged;
    else report.status = status_.value_or(outOfTime() ? SolveStatus::TimeLimit : status);
    report.iterations = iterations_;
    if (multipliers_ > 0) {
        report.multipliers = best_.tail(multipliers_);
        best_.conservativeResize(best_.size() - multipliers_);
    }
    report.solution = std::move(best_);
    report.seconds = stopwatch_.seconds();
    return report;
}

} // namespace carom::detail
