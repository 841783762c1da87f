#include "Simmath/dae/IdaIntegrator.h"

#include "Simmath/dae/detail/DaeResidual.h"
#include "Simmath/integrators/RungeKutta.h"
#include "Simmath/integrators/detail/SundialsMethod.h"

#include <ida/ida.h>
#include <sunnonlinsol/sunnonlinsol_newton.h>

#include <algorithm>

namespace carom::detail {

namespace {

class IdaMethod final : public SundialsMethod {
public:
    explicit IdaMethod(DaeForm form)
        : SundialsMethod(form == DaeForm::Index3             ? "IdaIndex3"
                         : form == DaeForm::StabilizedIndex2 ? "IdaIndex2"
                                                             : "IdaIndex1",
                         5),
          form_(form) {}

    void start(Ode& ode) override {
        DaeModel::of(ode.system(), traits().name);
        ida_.reset();
    }

    void restart(Ode& ode, const Step&) override {
        ode_ = &ode;
        hasStepped_ = false;
    }

    bool attempt(Ode& ode, Step& step) override {
        isExplicit_ = takeExplicitStep(ode, step);
        if (isExplicit_) {
            hasStepped_ = false;
            return true;
        }
        if (!hasStepped_ || orderLimit_ != orderInUse_ || !canGoOn(step)) begin(step);
        void* const ida = ida_.get();
        limitStep(step);
        Real reached = step.t0;
        const int status =
            IDASolve(ida, step.t1, &reached, solution_.get(), rate_.get(), IDA_ONE_STEP);
        Counts totals;
        requireSuccess(IDAGetNumErrTestFails(ida, &totals.errorTestFailures),
                       "IDAGetNumErrTestFails");
        requireSuccess(IDAGetNonlinSolvStats(ida, &totals.iterations, &totals.convergenceFailures),
                       "IDAGetNonlinSolvStats");
        finishCall(step, totals, status == IDA_TOO_MUCH_ACC);
        requireSuccess(IDAGetEstLocalErrors(ida, scratch_.get()), "IDAGetEstLocalErrors");
        step.error = yPartOf(scratch_.get());
        if (status < 0 || reached <= step.t0) return false;
        takeResult(step, std::min(reached, step.t1));
        if (ode.state().getNYErr() > 0) projectResult(step);
        return true;
    }

    void interpolate(const Step& step, Real t, Vector& y) const override {
        if (!isExplicit_) return SundialsMethod::interpolate(step, t, y);
        const Real elapsed = t - step.t0, bend = square(elapsed) / (2 * step.size());
        addScaled(y, step.y0, elapsed - bend, step.yDot0);
        addScaled(y, y, bend, step.yDot1);
    }

    void transfer(Archive& archive) override {
        SundialsMethod::transfer(archive);
        archive(isExplicit_);
    }

    std::string describeWorstEquation() const override {
        return lastResidual_.size() == 0 ? "" : residual_->describeWorst(lastResidual_);
    }

private:
    static constexpr Real TimeResolution = 500 * Eps; // IDA takes closer times for one.

    /// IDA cannot take a step that the time barely shows. Nor can it end one on a singular pose: it
    /// creeps nearer, until its speeds are round-off in q over the step size. So Heun's method goes
    /// the last of the way, as soon as that is accurate.
    bool takeExplicitStep(Ode& ode, Step& step) const {
        const Real h = step.size(), accuracy = ode.settings().accuracy;
        if (h <= TimeResolution * std::abs(step.t0)) {
            addScaled(step.y1, step.y0, h, step.yDot0);
            return true;
        }
        return ode.isNearSingularPose() && h * fastestRate(step) <= std::cbrt(accuracy) &&
               heun_->attempt(ode, step) && ode.errorNorm(step.error) <= accuracy;
    }

    Real fastestRate(const Step& step) const {
        Real rate = 1 / ode_->system().getDefaultTimeScale();
        for (int i = 0; i < step.yDot0.size(); ++i)
            rate = std::max(rate, std::abs(step.yDot0[i]) * ode_->weights()[i]);
        return rate;
    }

    bool isConstrained() { return residual_->equations().structure.rows > 0; }

    int lastOrder() const override {
        int order = 0;
        requireSuccess(IDAGetLastOrder(ida_.get(), &order), "IDAGetLastOrder");
        return order;
    }
    void findDerivative(Real t, int order) const override {
        requireSuccess(IDAGetDky(ida_.get(), t, order, scratch_.get()), "IDAGetDky");
    }

    void create() {
        ida_.reset();
        residual_ = std::make_unique<DaeResidual>(*ode_, form_, traits().name);
        lu_ = std::make_unique<SparseLu>(&ode_->statistics().sparseLu);
        lastResidual_.clear();
        listBoundSpeeds();
        makeVectors(residual_->size());
        rate_ = makeSundialsVector(residual_->size(), context_.get());
        Ida made(IDACreate(context_.get()));
        void* const ida = made.get();
        if (!ida) throw std::bad_alloc();
#if SUNDIALS_VERSION_MAJOR < 7
        requireSuccess(IDASetErrHandlerFn(
                           ida, [](int, const char*, const char*, char*, void*) {}, nullptr),
                       "IDASetErrHandlerFn");
#endif
        requireSuccess(IDASetMaxOrd(ida, orderLimit_), "IDASetMaxOrd");
        requireSuccess(IDAInit(ida, evaluate, 0, solution_.get(), solution_.get()), "IDAInit");
        requireSuccess(IDASetUserData(ida, this), "IDASetUserData");
        requireSuccess(IDAWFtolerances(ida, weigh), "IDAWFtolerances");
        makeLinearSolver(this, solve);
        requireSuccess(IDASetLinearSolver(ida, linearSolver_.get(), placeholder_.get()),
                       "IDASetLinearSolver");
        requireSuccess(IDASetJacFn(ida, factor), "IDASetJacFn");
        if (isConstrained()) {
            // For a matrix of another step size IDA scales the corrections, which suits no
            // algebraic equation. And it trusts an old rate of convergence, though G turns.
            requireSuccess(IDASetDeltaCjLSetup(ida, 0.01), "IDASetDeltaCjLSetup");
            iteration_ = own(SUNNonlinSol_Newton(solution_.get(), context_.get()));
            requireSuccess(IDASetNonlinearSolver(ida, iteration_.get()), "IDASetNonlinearSolver");
            requireSuccess(SUNNonlinSolSetConvTestFn(iteration_.get(), testConvergence, this),
                           "SUNNonlinSolSetConvTestFn");
        }
        ida_ = std::move(made);
        orderInUse_ = orderLimit_;
    }

    /// Near a singular pose, round-off in q would decide which speeds the rows allow.
    DaeForm chooseForm() {
        return isConstrained() && ode_->isNearSingularPose() ? DaeForm::Index3 : form_;
    }

    void begin(const Step& step) {
        if (!ida_ || !residual_->equations().isFor(ode_->state()) || orderLimit_ != orderInUse_)
            create();
        Vector x = windowOn(solution_.get()), xDot = windowOn(rate_.get()),
               y = yPartOf(solution_.get());
        y = step.y0;
        // The first step would remove any error in the constraints by a blow, however short it is.
        if (isConstrained()) ode_->project(step.t0, y);
        ode_->returnTo(step.t0, y);
        residual_->equations().chooseRows(ode_->state());
        residual_->useForm(formInUse_ = chooseForm());
        impulseScale_ = residual_->hasImpulses() ? findMass() : 0;
        margin_ = ode_->system().calcConstraintRank(ode_->state()).margin;
        residual_->start(x, xDot);
        requireSuccess(IDAReInit(ida_.get(), step.t0, solution_.get(), rate_.get()), "IDAReInit");
        requireSuccess(IDASetInitStep(ida_.get(), chooseFirstStep(step)), "IDASetInitStep");
        forgetHistory();
        hasDrifted_ = false;
    }

    /// IDA's own choice is far shorter than first order needs, and the multipliers drown in
    /// round-off there.
    Real chooseFirstStep(const Step& step) const {
        const Real size = 0.3 * std::sqrt(ode_->settings().accuracy) / fastestRate(step);
        return std::min(std::max(size, 2 * TimeResolution * std::abs(step.t0)), step.size());
    }

    /// A stop time would also cut the step after this one, and IDA raises its order only among
    /// steps of one size. So it gets one only if this step would pass the end.
    void limitStep(const Step& step) {
        constexpr Real Never = 1e100, Margin = 1 - 1e-9;
        const Real longest = ode_->settings().maximumStep;
        requireSuccess(IDASetMaxStep(ida_.get(), isFinite(longest) ? Margin * longest : 0),
                       "IDASetMaxStep");
        Real next = Infinity;
        if (hasStepped_) requireSuccess(IDAGetCurrentStep(ida_.get(), &next), "IDAGetCurrentStep");
        requireSuccess(IDASetStopTime(ida_.get(), step.t0 + next >= step.t1 ? step.t1 : Never),
                       "IDASetStopTime");
    }

    /// The multipliers have no history that matters, so other rows need only another matrix.
    bool canGoOn(const Step& step) {
        if (!isConstrained()) return !hasDrifted_;
        ode_->returnTo(step.t0, step.y0);
        if (residual_->equations().chooseRows(ode_->state())) {
            isMatrixStale_ = true;
            impulseScale_ = 0;
        }
        margin_ = ode_->system().calcConstraintRank(ode_->state()).margin;
        return !hasDrifted_ && chooseForm() == formInUse_;
    }

    /// IDA goes on from its own solution, whose speeds, at index 3, are less exact across the
    /// constraints than along them. Its quaternions shrink slowly, which does no harm for long.
    void projectResult(Step& step) {
        constexpr Real HarmlessDrift = 1e-3;
        State& state = ode_->state();
        ode_->load(step.t1, step.y1);
        ode_->system().prescribe(state);
        ode_->system().realize(state, Stage::Position);
        hasDrifted_ =
            state.getQErr().normInf() > std::max(HarmlessDrift, 30 * ode_->settings().accuracy);
        ode_->settle(state, Stage::Velocity, Ode::Settling::Drift);
        step.y1 = state.getY();
    }

    void listBoundSpeeds() {
        const DaeStructure& structure = residual_->equations().structure;
        std::vector<char> isBound(structure.neighbors.size(), 0);
        for (int row = 0; row < structure.positionRows; ++row)
            for (const int group : structure.neighbors[structure.groupOfRow[row]])
                isBound[group] = 1;
        boundSpeeds_.clear();
        for (int i = 0; i < ode_->nu(); ++i)
            if (isBound[structure.groupOfSpeed[i]] != 0) boundSpeeds_.push_back(i);
    }

    /// An impulse counts beside that which gives the heaviest part a unit speed.
    Real findMass() {
        std::vector<SparseEntry> entries;
        residual_->equations().model.listMassEntries(ode_->state(), entries);
        Real largest = 0;
        for (const SparseEntry& entry : entries) largest = std::max(largest, entry.value);
        return largest;
    }

    void weighUnknowns(const Vector& x, N_Vector weights) {
        constexpr Real Unwatched = 1e-100;
        const DaeStructure& structure = residual_->equations().structure;
        weighVariables(weights);
        Real* const out = NV_DATA_S(weights);
        std::fill(out + ode_->ny(), out + x.size(), Unwatched);
        const Real accuracy = ode_->settings().accuracy;
        if (structure.positionRows > 0) {
            // Round-off in the constraint errors moves q by 1 / d of it, and u by 1 / d^2, at a
            // distance d from a singular pose. Steps that chased this would only come nearer.
            const Real noiseInQ = 1e3 * Eps / std::sqrt(margin_), noiseInU = 100 * Eps / margin_;
            // At index 3 the estimate for u grows as the step shrinks, so q must answer for both.
            const bool isIndex3 = !residual_->isStabilized();
            Vector(ode_->nq(), out, true) *= std::min(isIndex3 ? 10.0 : 1.0, accuracy / noiseInQ);
            for (const int i : boundSpeeds_)
                out[ode_->nq() + i] *= isIndex3 ? Unwatched : std::min(1.0, accuracy / noiseInU);
        }
        if (impulseScale_ == 0) return;
        const Real scale = std::max(impulseScale_, partOf(x, ode_->ny(), structure.rows).normInf());
        std::fill_n(out + ode_->ny(), structure.rows,
                    std::sqrt(margin_) / (std::max(accuracy, 100 * Eps / margin_) * scale));
    }

    static IdaMethod& of(void* self) { return *static_cast<IdaMethod*>(self); }
    static int evaluate(Real t, N_Vector x, N_Vector xDot, N_Vector residual, void* self) {
        return of(self).guarded(t, [&](Ode&) {
            Vector result = windowOn(residual);
            of(self).residual_->evaluate(t, windowOn(x), windowOn(xDot), result);
            of(self).lastResidual_.resize(result.size());
            of(self).lastResidual_ = result;
        });
    }
    static int weigh(N_Vector x, N_Vector weights, void* self) {
        return of(self).guarded(NaN, [&](Ode&) { of(self).weighUnknowns(windowOn(x), weights); });
    }
    static int factor(Real t, Real alpha, N_Vector x, N_Vector xDot, N_Vector residual, SUNMatrix,
                      void* self, N_Vector, N_Vector, N_Vector) {
        IdaMethod& method = of(self);
        const int status = method.guarded(t, [&](Ode&) {
            method.isMatrixStale_ =
                !method.lu_->factor(method.residual_->size(),
                                    method.residual_->differentiate(
                                        t, alpha, windowOn(x), windowOn(xDot), windowOn(residual)));
        });
        return status == 0 && method.isMatrixStale_ ? 1 : status; // 1 asks for a shorter step.
    }
    static int solve(SUNLinearSolver solver, SUNMatrix, N_Vector x, N_Vector b, Real) {
        IdaMethod& method = of(solver->content);
        if (method.isMatrixStale_) return SUNLS_PACKAGE_FAIL_REC; // IDA then asks for a new one.
        return method.guarded(NaN, [&](Ode&) {
            Vector solution = windowOn(x);
            solution = windowOn(b);
            method.lu_->solve(solution);
        });
    }
    static int testConvergence(SUNNonlinearSolver solver, N_Vector, N_Vector change, Real,
                               N_Vector weights, void* self) {
        constexpr Real Enough = 0.01, BearableNoise = 0.3; // Of the accuracy.
        int count = 0;
        if (const int status = SUNNonlinSolGetCurIter(solver, &count); status != 0) return status;
        const Real norm = N_VWrmsNorm(change, weights),
                   rate = norm / std::exchange(of(self).lastChange_, norm);
        if (norm <= Enough) return 0;
        if (count == 0) return SUN_NLS_CONTINUE;
        if (!(rate < 0.5)) return norm <= BearableNoise ? 0 : SUN_NLS_CONV_RECVR;
        return rate / (1 - rate) * norm <= Enough ? 0 : SUN_NLS_CONTINUE;
    }

    struct FreeIda {
        void operator()(void* ida) const { IDAFree(&ida); }
    };
    using Ida = std::unique_ptr<void, FreeIda>;

    const std::unique_ptr<IntegrationMethod> heun_ = makeHeunMethod();
    DaeForm form_;
    DaeForm formInUse_ = form_;
    int orderInUse_ = 0;
    bool isExplicit_ = false; // The last step was not IDA's.
    bool hasDrifted_ = false;
    bool isMatrixStale_ = false;
    Real impulseScale_ = 0; // 0 leaves the impulses out of the error test.
    Real margin_ = 1;       // Rows that are nearly dependent decide their impulses poorly.
    Real lastChange_ = 1;
    std::vector<int> boundSpeeds_; // Those that the force of a position constraint may change.
    Vector lastResidual_;
    std::unique_ptr<DaeResidual> residual_;
    std::unique_ptr<SparseLu> lu_;
    SundialsPointer<N_Vector> rate_;
    Ida ida_;
};

} // namespace

} // namespace carom::detail

namespace carom {

IdaIntegrator::IdaIntegrator(const System& system, DaeForm form)
    : Integrator(system, std::make_unique<detail::IdaMethod>(form)) {}

void IdaIntegrator::setOrderLimit(int order) {
    static_cast<detail::SundialsMethod&>(updMethod()).setOrderLimit(order);
}

} // namespace carom
