#include "Simmath/dae/Hem5Integrator.h"

#include "Simmath/dae/detail/SaddleSystem.h"

#include <numeric>

namespace carom {

namespace {

using detail::partOf;

class Hem5Method final : public IntegrationMethod {
public:
    Hem5Method() : IntegrationMethod({"HEM5", 5}) {}

    void start(Ode& ode) override {
        DaeModel::of(ode.system(), traits().name);
        equations_.reset();
    }

    void restart(Ode& ode, const Step&) override {
        if (equations_ && equations_->isFor(ode.state())) return;
        equations_ =
            std::make_unique<detail::DaeEquations>(ode.system(), ode.state(), traits().name);
        saddle_ = std::make_unique<detail::SaddleSystem>(*equations_, &ode.statistics().sparseLu);
        for (Vector& slope : slopes_) slope.resize(ode.ny());
        for (Vector* likeY : {&lastStage_, &quartic_}) likeY->resize(ode.ny());
        unknowns_.resize(saddle_->order());
    }

    bool attempt(Ode& ode, Step& step) override {
        // Where branches of the motion cross, the rows say too little. The Ode takes limits there,
        // and the table serves as that of an explicit method, as it does without constraints.
        bool isHalfExplicit = equations_->structure.rows > 0;
        if (isHalfExplicit) {
            ode.returnTo(step.t0, step.y0);
            equations_->chooseRows(ode.state());
            isHalfExplicit = !ode.isNearSingularPose();
        }
        step.y1 = step.y0;
        for (int i = 0; i < Stages; ++i) {
            if (i == Stages - 1) lastStage_ = step.y1;
            if (isHalfExplicit) {
                if (!takeHalfExplicitStage(ode, step, i)) return false;
            } else {
                slopes_[i] = i == 0 ? step.yDot0 : ode.evaluate(timeAfter(step, i - 1), step.y1);
                combine(step, i);
            }
        }
        estimateError(ode, step);
        if (ode.errorNorm(step.error) <= ode.settings().accuracy || ode.settings().minimumStep > 0)
            fitQuartic(ode, step);
        return true;
    }

    void interpolate(const Step& step, Real t, Vector& y) const override {
        IntegrationMethod::interpolate(step, t, y);
        const Real s = (t - step.t0) / step.size();
        addScaled(y, y, square(s * (1 - s)), quartic_);
    }

    void transfer(Archive& archive) override { archive(quartic_); }

private:
    static constexpr int Stages = 8;
    /// Row i gives the variables after stage i. From Brasey's code of 1994.
    static constexpr std::array<std::array<Real, Stages>, Stages> Table{{
        {0.1},
        {0.0375, 0.1125},
        {0.3222169236216038, -1.188883322987607, 1.228145134023366},
        {-0.03501123898129943, 0.3725420601086163, -0.2721053535582034, 0.01993037578575077},
        {-0.5576547055042005, 1.367307289645883, -1.732236360460725, 0.4587772007467548,
         0.963806575572288},
        {0.08654517193566155, -0.08810082847945416, 0.1981275547329404, -0.4645422679331083,
         0.1615170091109488, 0.9064533606330119},
        {0, 0, 0, 3.624477248753816, -0.4617724189181256, -3.198024628164272, 1.03531979832874},
        {0, 0, 0, 0.2467760667636791, 0.2106594087489728, 0.1769218149125021, 0.3064446444147922,
         0.05919806516005373},
    }};

    static Real timeAfter(const Step& step, int i) {
        if (i >= Stages - 2) return step.t1;
        return step.t0 + step.size() * std::accumulate(Table[i].begin(), Table[i].end(), 0.0);
    }

    void combine(Step& step, int i) const {
        step.y1 = step.y0;
        for (int j = 0; j <= i; ++j)
            if (Table[i][j] != 0)
                addScaled(step.y1, step.y1, step.size() * Table[i][j], slopes_[j]);
    }

    /// Takes the State from stage i to the next, with the udot that puts the speeds there on their
    /// constraints.
    bool takeHalfExplicitStage(Ode& ode, Step& step, int i) {
        const DaeModel& model = equations_->model;
        const DaeStructure& structure = equations_->structure;
        State& state = ode.state();
        const int nq = ode.nq(), nu = ode.nu();
        Vector udot = partOf(slopes_[i], nq, nu), forces = partOf(unknowns_, 0, nu),
               errors = partOf(unknowns_, nu, structure.rows);

        ++ode.statistics().realizations;
        partOf(slopes_[i], nq + nu, state.getNZ()) = equations_->realizeForces(state);
        partOf(slopes_[i], 0, nq) = state.getQDot();
        udot.setToZero();
        model.prescribeUDot(state, udot);
        model.calcUnbalancedForces(state, udot, forces);
        if (!forces.isFinite()) ode.realizeDerivatives(); // It throws, and names the force.
        if (structure.rows > structure.velocityRows) model.calcUDotErrors(state, udot, errors);
        saddle_->assemble(state);

        combine(step, i);
        ode.load(timeAfter(step, i), step.y1);
        ode.system().prescribe(state);
        ode.system().realize(state, Stage::Velocity);
        saddle_->moveRowsTo(state);
        if (!saddle_->factor()) return false;

        // Only a constraint that is not linear in the speeds needs more than one pass.
        constexpr int MostPasses = 8;
        const Real share = step.size() * Table[i][i];
        for (int pass = 1;; ++pass) {
            for (int r = 0; r < structure.velocityRows; ++r) errors[r] = state.getUErr()[r] / share;
            saddle_->solve(unknowns_);
            udot -= forces;
            addScaled(state.updU(), state.getU(), -share, forces);
            ode.system().realize(state, Stage::Velocity);
            if (structure.velocityRows == structure.positionRows ||
                share * forces.normInf() <= 1e-12 * (1 + state.getU().normInf()))
                break;
            if (pass == MostPasses) return false;
            unknowns_.setToZero();
        }
        step.y1 = state.getY();
        return true;
    }

    /// Two estimates, of orders 4 and 3, are joined into one that shrinks as the fifth power.
    void estimateError(const Ode& ode, Step& step) const {
        addScaled(step.error, step.y1, -1, step.y0);
        addScaled(step.error, step.error, -2.5 * step.size(), slopes_[Stages - 2]);
        addScaled(step.error, step.error, 1.5 * step.size(), slopes_[Stages - 1]);
        const Real rough = ode.errorNorm(step.error);
        addScaled(step.error, step.y1, -1, lastStage_);
        if (const Real fine = ode.errorNorm(step.error); fine > 0 && isFinite(fine))
            step.error *= fine / (fine + 0.01 * rough);
    }

    /// The slopes of the stages are rough across the constraints. So the interpolant gets its
    /// fourth order from the true slope at one point of the cubic.
    void fitQuartic(Ode& ode, Step& step) {
        constexpr Real s = 0.2;
        const Real h = step.size();
        step.yDot1 = ode.evaluate(step.t1, step.y1);
        IntegrationMethod::interpolate(step, step.t0 + s * h, quartic_);
        const Vector& slope = ode.evaluate(step.t0 + s * h, quartic_);
        for (int i = 0; i < quartic_.size(); ++i) {
            const Real ofCubic = 6 * s * (1 - s) * (step.y1[i] - step.y0[i]) +
                                 h * (1 - s) * (1 - 3 * s) * step.yDot0[i] +
                                 h * s * (3 * s - 2) * step.yDot1[i];
            quartic_[i] = (h * slope[i] - ofCubic) / (2 * s * (1 - s) * (1 - 2 * s));
        }
    }

    std::unique_ptr<detail::DaeEquations> equations_;
    std::unique_ptr<detail::SaddleSystem> saddle_;
    std::array<Vector, Stages> slopes_;
    Vector lastStage_;
    Vector quartic_;
    Vector unknowns_;
};

} // namespace

Hem5Integrator::Hem5Integrator(const System& system)
    : Integrator(system, std::make_unique<Hem5Method>()) {}

} // namespace carom
