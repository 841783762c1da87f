#include "Simmath/integrators/CPodesIntegrator.h"

#include "Simmath/integrators/detail/NewtonMatrix.h"
#include "Simmath/integrators/detail/OrderGovernor.h"
#include "Simmath/integrators/detail/SundialsMethod.h"

#include <cvode/cvode.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

namespace carom::detail {

namespace {

class CvodeMethod final : public SundialsMethod {
public:
    CvodeMethod(bool isBdf, bool usesNewton)
        : SundialsMethod(isBdf ? "CPodesBDF" : "CPodesAdams", isBdf ? 5 : 12), isBdf_(isBdf),
          usesNewton_(usesNewton) {}

    void start(Ode&) override { governor_ = {}; }

    void restart(Ode& ode, const Step& step) override {
        ode_ = &ode;
        const bool projects = isBdf_ && ode.state().getNYErr() > 0;
        if (!cvode_ || NV_LENGTH_S(solution_.get()) != ode.ny() || projects != projects_ ||
            orderLimit_ != orderInUse_)
            create(step, projects);
        requireSuccess(
            CVodeSetMaxOrd(cvode_.get(), governor_.isHolding()
                                             ? std::min(orderLimit_, OrderGovernor::SafeOrder)
                                             : orderLimit_),
            "CVodeSetMaxOrd");
        hasNewOrderLimit_ = false;
        windowOn(solution_.get()) = step.y0;
        requireSuccess(CVodeReInit(cvode_.get(), step.t0, solution_.get()), "CVodeReInit");
        forgetHistory();
    }

    bool attempt(Ode& ode, Step& step) override {
        if (isRestored_ || hasNewOrderLimit_ || orderLimit_ != orderInUse_) restart(ode, step);
        void* const cvode = cvode_.get();
        requireSuccess(CVodeSetStopTime(cvode, step.t1), "CVodeSetStopTime");
        Real reached = step.t0;
        const int status = CVode(cvode, step.t1, solution_.get(), &reached, CV_ONE_STEP);
        Counts totals;
        requireSuccess(CVodeGetNumErrTestFails(cvode, &totals.errorTestFailures),
                       "CVodeGetNumErrTestFails");
        requireSuccess(
            CVodeGetNonlinSolvStats(cvode, &totals.iterations, &totals.convergenceFailures),
            "CVodeGetNonlinSolvStats");
        finishCall(step, totals, status == CV_TOO_MUCH_ACC);
        requireSuccess(CVodeGetEstLocalErrors(cvode, scratch_.get()), "CVodeGetEstLocalErrors");
        step.error = windowOn(scratch_.get());
        if (status < 0 || reached <= step.t0) return false;
        takeResult(step, reached);
        if (isBdf_) hasNewOrderLimit_ = governor_.observe(read(ode, step));
        return true;
    }

    void transfer(Archive& archive) override {
        SundialsMethod::transfer(archive);
        archive(governor_);
    }

private:
    /// The local error is the next difference over (k + 1) (1 + 1/2 + ... + 1/k).
    OrderGovernor::Reading read(const Ode& ode, const Step& step) const {
        const int k = lastOrder();
        if (k <= OrderGovernor::SafeOrder) return {};
        findDerivative(step.t1, k);
        Real difference = ode.errorNorm(windowOn(scratch_.get())), harmonic = 0;
        for (int i = 1; i <= k; ++i) {
            difference *= step.size();
            harmonic += 1.0 / i;
        }
        const Real error = ode.errorNorm(step.error);
        return {difference > 0 ? (k + 1) * harmonic * error / difference : 0, error};
    }

    int lastOrder() const override {
        int order = 0;
        requireSuccess(CVodeGetLastOrder(cvode_.get(), &order), "CVodeGetLastOrder");
        return order;
    }
    void findDerivative(Real t, int order) const override {
        requireSuccess(CVodeGetDky(cvode_.get(), t, order, scratch_.get()), "CVodeGetDky");
    }

    void create(const Step& step, bool projects) {
        cvode_.reset();
        makeVectors(step.y0.size());
        Cvode made(CVodeCreate(isBdf_ ? CV_BDF : CV_ADAMS, context_.get()));
        void* const cvode = made.get();
        if (!cvode) throw std::bad_alloc();
#if SUNDIALS_VERSION_MAJOR < 7
        requireSuccess(CVodeSetErrHandlerFn(
                           cvode, [](int, const char*, const char*, char*, void*) {}, nullptr),
                       "CVodeSetErrHandlerFn");
#endif
        requireSuccess(CVodeSetMaxHnilWarns(cvode, -1), "CVodeSetMaxHnilWarns");
        requireSuccess(CVodeSetMaxOrd(cvode, orderLimit_), "CVodeSetMaxOrd");
        requireSuccess(CVodeInit(cvode, evaluate, step.t0, solution_.get()), "CVodeInit");
        requireSuccess(CVodeSetUserData(cvode, this), "CVodeSetUserData");
        requireSuccess(CVodeWFtolerances(cvode, weigh), "CVodeWFtolerances");
        // BDF above order 2 is unstable for lightly damped vibrations, which mechanisms are full
        // of.
        if (isBdf_) requireSuccess(CVodeSetStabLimDet(cvode, SUNTRUE), "CVodeSetStabLimDet");
        if (usesNewton_) { // CVODE decides when to differentiate and when to factor.
            makeLinearSolver(this, solve);
            requireSuccess(CVodeSetLinearSolver(cvode, linearSolver_.get(), placeholder_.get()),
                           "CVodeSetLinearSolver");
            requireSuccess(CVodeSetLinSysFn(cvode, factor), "CVodeSetLinSysFn");
        } else {
            iteration_ = own(SUNNonlinSol_FixedPoint(solution_.get(), 0, context_.get()));
            requireSuccess(CVodeSetNonlinearSolver(cvode, iteration_.get()),
                           "CVodeSetNonlinearSolver");
        }
        if (projects) {
            requireSuccess(CVodeSetProjFn(cvode, project), "CVodeSetProjFn");
            requireSuccess(CVodeSetProjErrEst(cvode, SUNFALSE), "CVodeSetProjErrEst");
        }
        cvode_ = std::move(made);
        projects_ = projects;
        orderInUse_ = orderLimit_;
    }

    static CvodeMethod& of(void* self) { return *static_cast<CvodeMethod*>(self); }
    static int evaluate(Real t, N_Vector y, N_Vector yDot, void* self) {
        return of(self).guarded(t,
                                [&](Ode& ode) { windowOn(yDot) = ode.evaluate(t, windowOn(y)); });
    }
    static int weigh(N_Vector, N_Vector weights, void* self) {
        return of(self).guarded(NaN, [&](Ode&) {
            of(self).weighVariables(weights);
            // The errors of a low order add up over more steps.
            if (of(self).governor_.isHolding()) N_VScale(2, weights, weights);
        });
    }
    static int project(Real t, N_Vector y, N_Vector correction, Real, N_Vector, void* self) {
        return of(self).guarded(t, [&](Ode& ode) {
            Vector change = windowOn(correction);
            change = windowOn(y);
            ode.project(t, change);
            change -= windowOn(y);
        });
    }

    static int factor(Real t, N_Vector y, N_Vector yDot, SUNMatrix, sunbooleantype mayReuse,
                      sunbooleantype* isFresh, Real gamma, void* self, N_Vector, N_Vector,
                      N_Vector) {
        NewtonMatrix& matrix = of(self).newtonMatrix_;
        *isFresh = mayReuse ? SUNFALSE : SUNTRUE;
        bool isRegular = false;
        const int status = of(self).guarded(t, [&](Ode& ode) {
            if (!mayReuse) matrix.differentiateRoughly(ode, t, windowOn(y), windowOn(yDot));
            isRegular = matrix.factor(gamma);
        });
        return status == 0 && !isRegular ? 1 : status; // A positive status asks for a shorter step.
    }
    static int solve(SUNLinearSolver solver, SUNMatrix, N_Vector x, N_Vector b, Real) {
        CvodeMethod& method = of(solver->content);
        return method.guarded(NaN, [&](Ode&) {
            Vector solution = windowOn(x);
            method.newtonMatrix_.solve(windowOn(b), solution);
        });
    }

    struct FreeCvode {
        void operator()(void* cvode) const { CVodeFree(&cvode); }
    };
    using Cvode = std::unique_ptr<void, FreeCvode>;

    bool isBdf_;
    bool usesNewton_;
    bool projects_ = false;
    int orderInUse_ = 0;
    OrderGovernor governor_;
    bool hasNewOrderLimit_ = false;
    NewtonMatrix newtonMatrix_;
    Cvode cvode_;
};

std::unique_ptr<IntegrationMethod> makeCvodeMethod(bool isBdf, int orderLimit) {
    auto method = std::make_unique<CvodeMethod>(isBdf, isBdf);
    method->setOrderLimit(orderLimit);
    return method;
}

} // namespace

} // namespace carom::detail

std::unique_ptr<carom::IntegrationMethod> carom::makeBdfMethod(int orderLimit) {
    return detail::makeCvodeMethod(true, orderLimit);
}

std::unique_ptr<carom::IntegrationMethod> carom::makeAdamsMethod(int orderLimit) {
    return detail::makeCvodeMethod(false, orderLimit);
}

namespace SimTK::inline carom_abi {

CPodesIntegrator::CPodesIntegrator(const System& system, CPodes::LinearMultistepMethod method,
                                   CPodes::NonlinearSystemIterationType iteration)
    : Integrator(system, std::make_unique<carom::detail::CvodeMethod>(
                             method != CPodes::Adams,
                             iteration == CPodes::Newton ||
                                 (iteration != CPodes::Functional && method != CPodes::Adams))) {}

void CPodesIntegrator::setOrderLimit(int order) {
    static_cast<carom::detail::SundialsMethod&>(updMethod()).setOrderLimit(order);
}

} // namespace SimTK::inline carom_abi
