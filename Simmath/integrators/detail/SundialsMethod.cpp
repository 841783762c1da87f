#include "Simmath/integrators/detail/SundialsMethod.h"

#include <sunmatrix/sunmatrix_dense.h>

#include <algorithm>

namespace carom::detail {

void SundialsMethod::setOrderLimit(int order) {
    if (order < 1 || order > traits().maxOrder)
        failArgument("The order limit is {}. Give one from 1 to {}.", order, traits().maxOrder);
    orderLimit_ = order;
}

void SundialsMethod::makeVectors(int size) {
    solution_ = makeSundialsVector(size, context_.get());
    scratch_ = makeSundialsVector(size, context_.get());
    windowOn(solution_.get()).setToZero();
}

void SundialsMethod::makeLinearSolver(void* self, Solve solve) {
    placeholder_ = own(SUNDenseMatrix(1, 1, context_.get()));
    linearSolver_ = own(SUNLinSolNewEmpty(context_.get()));
    linearSolver_->content = self;
    linearSolver_->ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
    linearSolver_->ops->solve = solve;
}

void SundialsMethod::forgetHistory() {
    counted_ = {};
    hasStepped_ = isRestored_ = false;
}

void SundialsMethod::finishCall(Step& step, const Counts& totals, bool wantedTooMuch) {
    IntegratorStatistics& statistics = ode_->statistics();
    statistics.errorTestFailures += totals.errorTestFailures - counted_.errorTestFailures;
    statistics.stepsAttempted += totals.errorTestFailures - counted_.errorTestFailures;
    statistics.convergenceFailures += totals.convergenceFailures - counted_.convergenceFailures;
    statistics.iterations += totals.iterations - counted_.iterations;
    counted_ = totals;
    hasStepped_ = false;
    if (thrown_) {
        if (thrownAt_ > step.t0) step.t1 = std::min(step.t1, thrownAt_);
        std::rethrow_exception(std::exchange(thrown_, nullptr));
    }
    if (wantedTooMuch)
        fail("The accuracy {} is beyond the precision of the numbers. Ask for less.",
             ode_->settings().accuracy);
}

void SundialsMethod::takeResult(Step& step, Real reached) {
    step.t1 = endOfStep_ = reached;
    step.y1 = yPartOf(solution_.get());
    hasStepped_ = true;
}

void SundialsMethod::weighVariables(N_Vector weights) const {
    const Ode& ode = *ode_;
    Real* const out = NV_DATA_S(weights);
    for (int i = 0; const int count : {ode.nq(), ode.nu(), ode.ny() - ode.nq() - ode.nu()}) {
        const Real share = ode.settings().useInfinityNorm ? 1 : std::max(count, 1);
        const Real factor = std::sqrt(Real(NV_LENGTH_S(weights)) / share) / ode.settings().accuracy;
        for (const int end = i + count; i < end; ++i) out[i] = factor * ode.weights()[i];
    }
}

// SUNDIALS cannot be given its history back. So this keeps the polynomial of the last step, for the
// reports that are still due within it, and the next step starts at first order.
void SundialsMethod::transfer(Archive& archive) {
    if (hasStepped_) {
        derivatives_.resize(lastOrder() + 1);
        for (int k = 0; k < std::ssize(derivatives_); ++k) {
            findDerivative(endOfStep_, k);
            derivatives_[k].resize(ode_->ny());
            std::copy_n(NV_DATA_S(scratch_.get()), ode_->ny(), derivatives_[k].data());
        }
    }
    archive(orderLimit_, endOfStep_, derivatives_);
    if (!archive.isRestoring()) return;
    setOrderLimit(orderLimit_);
    hasStepped_ = false;
    isRestored_ = true;
}

void SundialsMethod::interpolate(const Step&, Real t, Vector& y) const {
    if (isRestored_) {
        y.setToZero();
        for (auto k = std::ssize(derivatives_); k > 0; --k)
            y = derivatives_[k - 1] + (t - endOfStep_) / Real(k) * y;
        return;
    }
    findDerivative(t, 0);
    y = yPartOf(scratch_.get());
}

} // namespace carom::detail
