// NLopt's L-BFGS, under Simbody's tests of convergence.
#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/optimizers/detail/Minimization.h"

#ifdef CAROM_HAS_NLOPT
#include <nlopt.h>
#endif

namespace carom::detail {

#ifdef CAROM_HAS_NLOPT

namespace {

class QuasiNewtonSearch {
public:
    QuasiNewtonSearch(Minimization& run, Vector& best)
        : run_(run), best_(best), limit_(run.settings.mostIterations.value_or(100'000)),
          solver_(nlopt_create(NLOPT_LD_LBFGS, best.size()), nlopt_destroy) {
        if (!solver_ || nlopt_set_min_objective(solver_.get(), evaluateForNlopt, this) < 0 ||
            nlopt_set_lower_bounds(solver_.get(), run.bounds.lower.data()) < 0 ||
            nlopt_set_upper_bounds(solver_.get(), run.bounds.upper.data()) < 0 ||
            nlopt_set_vector_storage(solver_.get(), std::min(run.settings.history, 1000)) < 0)
            throw std::bad_alloc();
    }

    // NLopt also stops by tests of its own, and when its line search fails. So it is started
    // again for as long as it, or a step down the true slope, makes progress.
    Real minimize() {
        if (isNaN(evaluate(run_.withinBounds(best_))))
            fail<Exception::OptimizerFailed>(
                "The objective or its gradient is undefined at the start. Start elsewhere.");
        for (int rescues = 0; !hasConverged_;) {
            const Real before = lowest_;
            unit_ = steepness_; // Its first step and its tests assume a slope of about 1.
            Vector x = best_;
            Real ignored = NaN;
            if (nlopt_optimize(solver_.get(), x.data(), &ignored) == NLOPT_OUT_OF_MEMORY)
                throw std::bad_alloc();
            if (error_) std::rethrow_exception(error_);
            if (hasConverged_ || lowest_ < before - noise()) continue;
            if (!stepDownhill()) break; // The tolerance asks for more than rounding allows.
            if (++rescues > 20)
                fail<Exception::OptimizerFailed>(
                    "The Optimizer is stuck at the objective {}, which is no minimum. {}",
                    Shown{lowest_},
                    run_.settings.gradient.isUsed
                        ? "Make the objective smooth, tell useNumericalGradient its accuracy, or "
                          "use CMAES."
                        : "Check gradientFunc against a Differentiator.");
        }
        return lowest_;
    }

private:
    static Real evaluateForNlopt(unsigned n, const Real* x, Real* slopes, void* own) noexcept {
        auto& self = *static_cast<QuasiNewtonSearch*>(own);
        Real value = NaN;
        try {
            if (!self.error_ && !self.hasConverged_)
                value = self.evaluate(Vector(static_cast<int>(n), x));
        } catch (...) {
            self.error_ = std::current_exception();
        }
        if (self.error_ || self.hasConverged_) nlopt_force_stop(self.solver_.get());
        if (slopes) std::ranges::copy(self.slopes_ / self.unit_, slopes);
        // A wall, from which the line search turns back.
        return isNaN(value)
                   ? self.lowest_ / self.unit_ + 1e3 * (1 + std::abs(self.lowest_ / self.unit_))
                   : value / self.unit_;
    }

    Real evaluate(const Vector& x) {
        const Real value = x.isFinite() ? run_.objective(x) : NaN;
        if (isNaN(value)) return NaN;
        const Vector slopes = run_.gradient(x, value);
        if (!slopes.isFinite()) return NaN;
        slopes_ = slopes;
        if (value >= lowest_) return value;
        best_ = x;
        lowest_ = value;
        steepness_ = slopes.normInf();
        run_.reportProgress(iterations_, value);
        if (x.normInf() > 1e20 || value < -1e100)
            fail<Exception::OptimizerFailed>("The objective has fallen to {}, and seems to have no "
                                             "minimum. Limit the parameters.",
                                             Shown{value});
        hasConverged_ = measureSlope() <= run_.settings.tolerance;
        if (!hasConverged_ && ++iterations_ > limit_) Minimization::failIterations(limit_, value);
        return value;
    }

    /// The larger of the slope and its size relative to the objective and the parameter.
    Real measureSlope() const {
        Real largest = 0;
        for (int i = 0; i < best_.size(); ++i) {
            const Real lower = run_.bounds.lower[i], upper = run_.bounds.upper[i],
                       room = slopes_[i] > 0 ? best_[i] - lower : upper - best_[i],
                       relative =
                           std::max(1.0, std::abs(best_[i])) / std::max(0.1, std::abs(lowest_));
            if (room > SqrtEps * std::min(1.0, upper - lower))
                largest = std::max(largest, std::abs(slopes_[i]) * std::max(1.0, relative));
        }
        return largest;
    }

    Real noise() const {
        return 10 * run_.settings.gradient.accuracy * std::max(std::abs(lowest_), SqrtEps);
    }

    /// By differences, so that a wrong gradient cannot pass for a minimum.
    bool stepDownhill() {
        const Vector start = best_, slopes = run_.centralGradient(start, lowest_);
        if (!slopes.isFinite())
            fail<Exception::OptimizerFailed>("The Optimizer has come to the edge of where the "
                                             "objective is defined, at the value {}. "
                                             "Keep it away by limits or constraints.",
                                             Shown{lowest_});
        const Real before = lowest_;
        for (int halvings = 0; halvings < 50 && slopes.normInf() > 0; ++halvings) {
            const Vector trial = run_.withinBounds(
                start - std::ldexp(1 + start.normInf(), -halvings) / slopes.normInf() * slopes);
            if (run_.objective(trial) < before - noise() && evaluate(trial) < before) return true;
        }
        return false;
    }

    Minimization& run_;
    Vector& best_;
    Vector slopes_;
    Real lowest_ = Infinity, steepness_ = 1, unit_ = 1;
    bool hasConverged_ = false;
    int limit_, iterations_ = 0;
    std::exception_ptr error_;
    std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> solver_;
};

} // namespace

Real minimizeByQuasiNewton(Minimization& run, Vector& x) {
    return QuasiNewtonSearch(run, x).minimize();
}

#else

Real minimizeByQuasiNewton(Minimization&, Vector&) {
    fail<Exception::OptimizerFailed>(
        "LBFGS and LBFGSB need NLopt. Install libnlopt-dev, and build Carom again.");
}

#endif

} // namespace carom::detail
