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

Monitor::Monitor(const SolveOptions& options, int unknowns, Yardstick yardstick, int multipliers)
    : deadline_(options), options_(options), yardstick_(std::move(yardstick)),
      multipliers_(multipliers), best_(DenseVector::Zero(unknowns + multipliers)) {
    requireValid(options);
    copyStart("SolveOptions::start", options.start, best_.head(unknowns));
    copyStart("SolveOptions::startMultipliers", options.startMultipliers, best_.tail(multipliers));
    offer(best_);
    if (merit_ <= options.tolerance) status_ = SolveStatus::Converged;
}

bool Monitor::next() {
    if (status_) return false;
    if (iterations_ >= options_.maxIterations) status_ = SolveStatus::IterationLimit;
    else status_ = deadline_.check(iterations_, merit_, false);
    if (!status_) ++iterations_;
    return !status_;
}

bool Monitor::interrupted() {
    if (!status_) status_ = deadline_.check(iterations_, merit_, true);
    return status_.has_value();
}

Monitor::Verdict Monitor::judge(DenseVector& iterate) const {
    if (!iterate.allFinite()) return {Unbounded, Unbounded};
    if (yardstick_.confine) yardstick_.confine(iterate);
    const Real error = yardstick_.error(iterate);
    if (!yardstick_.balancedError) return {error, error};
    return {error, std::max(error, yardstick_.balancedError(iterate) / balanceAllowance)};
}

Real Monitor::offer(const DenseVector& iterate) {
    candidate_ = iterate;
    const Verdict verdict = judge(candidate_);
    if (keep(candidate_, verdict.merit)) error_ = verdict.error;
    return verdict.merit;
}

void Monitor::offer(const DenseVector& iterate, Real estimate) {
    if (estimate <= toleranceMargin * options_.tolerance ||
        (yardstick_.balancedError && estimate < merit_))
        offer(iterate);
    else if (keep(iterate, estimate)) error_.reset();
}

bool Monitor::keep(const DenseVector& iterate, Real merit) {
    if (!(merit < merit_)) return false;
    // Where there is no solution the iterates diverge, and in the end gain by rounding alone.
    const Real size = iterate.lpNorm<1>();
    if (merit < milestoneError_ / 2 || milestoneSize_ == 0) {
        milestoneError_ = merit;
        milestoneSize_ = size;
    }
    if (size > 1e3 * milestoneSize_ && merit > options_.tolerance) return false;
    best_ = iterate;
    merit_ = merit;
    if (merit <= toleranceMargin * options_.tolerance) status_ = SolveStatus::Converged;
    return true;
}

SolveReport Monitor::finish(SolveStatus status) {
    const Verdict verdict = error_ ? Verdict{*error_, merit_} : judge(best_);
    SolveReport report;
    report.error = verdict.error;
    report.status =
        verdict.merit <= options_.tolerance ? SolveStatus::Converged : status_.value_or(status);
    report.iterations = iterations_;
    if (multipliers_ > 0) {
        report.multipliers = best_.tail(multipliers_);
        best_.conservativeResize(best_.size() - multipliers_);
    }
    report.solution = std::move(best_);
    report.seconds = deadline_.seconds();
    return report;
}

} // namespace carom::detail
