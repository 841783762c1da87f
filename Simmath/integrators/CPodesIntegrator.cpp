#include "Simmath/integrators/CPodesIntegrator.h"

#include "Simmath/integrators/detail/NewtonMatrix.h"
#include "Simmath/integrators/detail/Sundials.h"

#include <cvode/cvode.h>
#include <sunmatrix/sunmatrix_dense.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include <algorithm>
#include <exception>

namespace SimTK::inline carom_abi {

namespace {

using carom::detail::own;
using carom::detail::Owned;
using carom::detail::requireSuccess;
using carom::detail::windowOn;

class CvodeMethod final : public carom::IntegrationMethod {
public:
    CvodeMethod(bool isBdf, bool usesNewton)
        : IntegrationMethod({.name = isBdf ? "CPodesBDF" : "CPodesAdams",
                             .order = 1,
                             .control = Control::OwnSteps,
                             .maxOrder = isBdf ? 5 : 12}),
          isBdf_(isBdf), usesNewton_(usesNewton), orderLimit_(traits().maxOrder) {}

    void setOrderLimit(int order) {
        if (order < 1 || order > traits().maxOrder)
            carom::detail::failArgument("The order limit is {}. Give one from 1 to {}.", order,
                                        traits().maxOrder);
        orderLimit_ = order;
    }

    void restart(carom::Ode& ode, const carom::Step& step) override {
        ode_ = &ode;
        const bool projects = isBdf_ && ode.state().getNYErr() > 0;
        if (!cvode_ || NV_LENGTH_S(y_.get()) != ode.ny() || projects != projects_ ||
            orderLimit_ != orderInUse_)
            create(step, projects);
        windowOn(y_.get()) = step.y0;
        requireSuccess(CVodeReInit(cvode_.get(), step.t0, y_.get()), "CVodeReInit");
        counted_ = {};
        hasStepped_ = isRestored_ = false;
    }

    bool attempt(carom::Ode& ode, carom::Step& step) override {
        if (isRestored_) restart(ode, step);
        hasStepped_ = false;
        requireSuccess(CVodeSetStopTime(cvode_.get(), step.t1), "CVodeSetStopTime");
        Real reached = step.t0;
        const int status = CVode(cvode_.get(), step.t1, y_.get(), &reached, CV_ONE_STEP);
        countFailures();
        if (thrown_) {
            if (thrownAt_ > step.t0) step.t1 = std::min(step.t1, thrownAt_);
            std::rethrow_exception(std::exchange(thrown_, nullptr));
        }
        if (status == CV_TOO_MUCH_ACC)
            carom::detail::fail(
                "The accuracy {} is beyond the precision of the numbers. Ask for less.",
                ode_->settings().accuracy);
        requireSuccess(CVodeGetEstLocalErrors(cvode_.get(), scratch_.get()),
                       "CVodeGetEstLocalErrors");
        step.error = windowOn(scratch_.get());
        if (status < 0 || reached <= step.t0) return false;
        step.t1 = reached;
        step.y1 = windowOn(y_.get());
        hasStepped_ = true;
        return true;
    }

    /// CVODE cannot be given its history back. So this keeps the polynomial of the last step, for
    /// the reports that are still due within it, and the next step starts at first order.
    void transfer(carom::Archive& archive) override {
        if (hasStepped_) {
            int order = 0;
            requireSuccess(CVodeGetLastOrder(cvode_.get(), &order), "CVodeGetLastOrder");
            requireSuccess(CVodeGetCurrentTime(cvode_.get(), &timeOfDerivatives_),
                           "CVodeGetCurrentTime");
            derivatives_.resize(order + 1);
            for (int k = 0; Vector & derivative : derivatives_) {
                requireSuccess(CVodeGetDky(cvode_.get(), timeOfDerivatives_, k++, scratch_.get()),
                               "CVodeGetDky");
                derivative = windowOn(scratch_.get());
            }
        }
        archive(orderLimit_, timeOfDerivatives_, derivatives_);
        if (!archive.isRestoring()) return;
        setOrderLimit(orderLimit_);
        hasStepped_ = false;
        isRestored_ = true;
    }

    void interpolate(const carom::Step&, Real t, Vector& y) const override {
        if (isRestored_) {
            y.setToZero();
            for (auto k = std::ssize(derivatives_); k > 0; --k)
                y = derivatives_[k - 1] + (t - timeOfDerivatives_) / Real(k) * y;
            return;
        }
        requireSuccess(CVodeGetDky(cvode_.get(), t, 0, scratch_.get()), "CVodeGetDky");
        y = windowOn(scratch_.get());
    }

private:
    void create(const carom::Step& step, bool projects) {
        cvode_.reset();
        const int n = step.y0.size();
        y_ = carom::detail::makeSundialsVector(n, context_.get());
        scratch_ = carom::detail::makeSundialsVector(n, context_.get());
        windowOn(y_.get()) = step.y0;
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
        requireSuccess(CVodeInit(cvode, evaluate, step.t0, y_.get()), "CVodeInit");
        requireSuccess(CVodeSetUserData(cvode, this), "CVodeSetUserData");
        requireSuccess(CVodeWFtolerances(cvode, weigh), "CVodeWFtolerances");
        // BDF above order 2 is unstable for lightly damped vibrations, which mechanisms are full
        // of.
        if (isBdf_) requireSuccess(CVodeSetStabLimDet(cvode, SUNTRUE), "CVodeSetStabLimDet");
        if (usesNewton_) {
            attachNewtonMatrix(cvode);
        } else {
            iteration_ = own(SUNNonlinSol_FixedPoint(y_.get(), 0, context_.get()));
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

    /// CVODE decides when to differentiate and when to factor. It must be given a matrix, but never
    /// reads it.
    void attachNewtonMatrix(void* cvode) {
        placeholder_ = own(SUNDenseMatrix(1, 1, context_.get()));
        linearSolver_ = own(SUNLinSolNewEmpty(context_.get()));
        linearSolver_->content = this;
        linearSolver_->ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
        linearSolver_->ops->solve = solve;
        requireSuccess(CVodeSetLinearSolver(cvode, linearSolver_.get(), placeholder_.get()),
                       "CVodeSetLinearSolver");
        requireSuccess(CVodeSetLinSysFn(cvode, factor), "CVodeSetLinSysFn");
    }

    void countFailures() {
        Counts now;
        requireSuccess(CVodeGetNumErrTestFails(cvode_.get(), &now.errorTestFailures),
                       "CVodeGetNumErrTestFails");
        requireSuccess(
            CVodeGetNonlinSolvStats(cvode_.get(), &now.iterations, &now.convergenceFailures),
            "CVodeGetNonlinSolvStats");
        carom::IntegratorStatistics& statistics = ode_->statistics();
        statistics.errorTestFailures += now.errorTestFailures - counted_.errorTestFailures;
        statistics.stepsAttempted += now.errorTestFailures - counted_.errorTestFailures;
        statistics.convergenceFailures += now.convergenceFailures - counted_.convergenceFailures;
        statistics.iterations += now.iterations - counted_.iterations;
        counted_ = now;
    }

    /// Runs a callback. An exception cannot pass through C, so it waits for CVode to return.
    template <class Callback> static int guarded(void* self, Real t, Callback callback) noexcept {
        auto& method = *static_cast<CvodeMethod*>(self);
        try {
            callback(*method.ode_);
            return 0;
        } catch (...) {
            method.thrown_ = std::current_exception();
            method.thrownAt_ = t;
            return -1;
        }
    }
    static int evaluate(Real t, N_Vector y, N_Vector yDot, void* self) {
        return guarded(self, t,
                       [&](carom::Ode& ode) { windowOn(yDot) = ode.evaluate(t, windowOn(y)); });
    }
    static int weigh(N_Vector, N_Vector weights, void* self) {
        return guarded(self, NaN, [&](carom::Ode& ode) {
            // CVODE takes one norm over all of y. These weights make it bound each of the three.
            Real* const out = NV_DATA_S(weights);
            int i = 0;
            for (const int count : {ode.nq(), ode.nu(), ode.ny() - ode.nq() - ode.nu()}) {
                const Real share = ode.settings().useInfinityNorm ? 1 : std::max(count, 1);
                const Real factor = std::sqrt(ode.ny() / share) / ode.settings().accuracy;
                for (const int end = i + count; i < end; ++i) out[i] = factor * ode.weights()[i];
            }
        });
    }
    static int project(Real t, N_Vector y, N_Vector correction, Real, N_Vector, void* self) {
        return guarded(self, t, [&](carom::Ode& ode) {
            Vector change = windowOn(correction);
            change = windowOn(y);
            ode.project(t, change);
            change -= windowOn(y);
        });
    }

    static int factor(Real t, N_Vector y, N_Vector yDot, SUNMatrix, sunbooleantype mayReuse,
                      sunbooleantype* isFresh, Real gamma, void* self, N_Vector, N_Vector,
                      N_Vector) {
        carom::detail::NewtonMatrix& matrix = static_cast<CvodeMethod*>(self)->newtonMatrix_;
        *isFresh = mayReuse ? SUNFALSE : SUNTRUE;
        bool isRegular = false;
        const int status = guarded(self, t, [&](carom::Ode& ode) {
            if (!mayReuse) matrix.differentiateRoughly(ode, t, windowOn(y), windowOn(yDot));
            isRegular = matrix.factor(gamma);
        });
        return status == 0 && !isRegular ? 1 : status; // A positive status asks for a shorter step.
    }
    static int solve(SUNLinearSolver solver, SUNMatrix, N_Vector x, N_Vector b, Real) {
        return guarded(solver->content, NaN, [&](carom::Ode&) {
            Vector solution = windowOn(x);
            static_cast<CvodeMethod*>(solver->content)->newtonMatrix_.solve(windowOn(b), solution);
        });
    }

    struct Counts {
        long errorTestFailures = 0;
        long convergenceFailures = 0;
        long iterations = 0;
    };
    struct FreeCvode {
        void operator()(void* cvode) const { CVodeFree(&cvode); }
    };
    using Cvode = std::unique_ptr<void, FreeCvode>;

    bool isBdf_;
    bool usesNewton_;
    bool projects_ = false;
    int orderLimit_;
    int orderInUse_ = 0;
    carom::Ode* ode_ = nullptr;
    std::exception_ptr thrown_;
    Real thrownAt_ = NaN;
    Counts counted_;
    bool hasStepped_ = false;
    bool isRestored_ = false;
    Real timeOfDerivatives_ = NaN;
    std::vector<Vector> derivatives_; // Of y, from the zeroth on.
    Owned<SUNContext> context_ = carom::detail::makeSundialsContext();
    Owned<N_Vector> y_;
    Owned<N_Vector> scratch_;
    carom::detail::NewtonMatrix newtonMatrix_;
    Owned<SUNMatrix> placeholder_;
    Owned<SUNLinearSolver> linearSolver_;
    Owned<SUNNonlinearSolver> iteration_;
    Cvode cvode_;
};

} // namespace

CPodesIntegrator::CPodesIntegrator(const System& system, CPodes::LinearMultistepMethod method,
                                   CPodes::NonlinearSystemIterationType iteration)
    : Integrator(system, std::make_unique<CvodeMethod>(
                             method != CPodes::Adams,
                             iteration == CPodes::Newton ||
                                 (iteration != CPodes::Functional && method != CPodes::Adams))) {}

void CPodesIntegrator::setOrderLimit(int order) {
    static_cast<CvodeMethod&>(updMethod()).setOrderLimit(order);
}

} // namespace SimTK::inline carom_abi
