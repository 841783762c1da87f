#include "Simmath/equations/detail/EquationSet.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/linear/Factorizations.h"

namespace carom::detail {

namespace {

struct EquationScratch {
    Vector residuals, trial, trialResiduals, change;
    Matrix jacobian;
    FactorLU lu;
};

} // namespace

const EquationSet* EquationSet::of(const System& system) { return findGuts<EquationSet>(system); }

DifferentialEquation EquationSet::add(Equation equation) {
    requireFinite("The initial value of a differential equation", equation.options.initialValue);
    requireFinite("The initial rate of a differential equation", equation.options.initialRate);
    invalidateSubsystemTopologyCache();
    DifferentialEquation handle;
    handle.set_ = this;
    handle.index_ = static_cast<int>(equations_.size());
    if (equation.isImplicit) implicit_.push_back(handle.index_);
    equations_.push_back(std::move(equation));
    return handle;
}

void EquationSet::setTolerance(State& state, Real tolerance) const {
    valueAs<Real>(updDiscreteVariable(state, tolerance_)) = tolerance;
}

std::vector<SystemZIndex> EquationSet::listStaticUnknowns(const State& state) const {
    std::vector<SystemZIndex> unknowns;
    for (int i = 0; i < std::ssize(equations_); ++i)
        if (!equations_[i].options.isHeldInStatics) unknowns.emplace_back(getZStart(state) + i);
    return unknowns;
}

std::string EquationSet::describeZImpl(int index) const {
    const std::string& name = equations_[index].options.name;
    return name.empty() ? fmt::format("differential equation {}", index)
                        : fmt::format("the differential equation \"{}\"", name);
}

int EquationSet::realizeSubsystemTopologyImpl(State& state) const {
    for (const Equation& equation : equations_)
        allocateZ(state, Vector(1, equation.options.initialValue));
    Vector rates(static_cast<int>(implicit_.size()));
    for (int k = 0; k < rates.size(); ++k) rates[k] = equations_[implicit_[k]].options.initialRate;
    tolerance_ = allocateDiscreteVariable(state, Stage::Acceleration, new Value<Real>(1e-10));
    guess_ = allocateAutoUpdateDiscreteVariable(state, Stage::Acceleration,
                                                new Value<Vector>(rates), Stage::Acceleration);
    scratch_ = allocateLazyCacheEntry(state, Stage::Acceleration, new Value<EquationScratch>());
    return 0;
}

int EquationSet::realizeSubsystemAccelerationImpl(const State& state) const {
    Vector& rates = updZDot(state);
    rates = NaN; // So that reading one too early cannot pass unseen.
    for (int i = 0; i < rates.size(); ++i) {
        if (equations_[i].isImplicit) continue;
        const Real rate = equations_[i].function(state, getZ(state)[i], NaN);
        if (!isFinite(rate))
            fail("The rate of {} is {} at t = {}. Make it finite for every State that the motion "
                 "can reach. If it reads the rate of a later or an implicit equation, make it "
                 "implicit.",
                 describeZImpl(i), Shown{rate}, Shown{state.getTime()});
        rates[i] = rate;
    }
    if (!implicit_.empty()) solveImplicit(state);
    return 0;
}

void EquationSet::calcResiduals(const State& state, const Vector& rates, Vector& residuals) const {
    residuals.resize(rates.size());
    for (int k = 0; k < rates.size(); ++k) updZDot(state)[implicit_[k]] = rates[k];
    for (int k = 0; k < rates.size(); ++k)
        residuals[k] =
            equations_[implicit_[k]].function(state, getZ(state)[implicit_[k]], rates[k]);
}

// It takes one step even from a good guess, so that the rates follow the least change of the State.
void EquationSet::solveImplicit(const State& state) const {
    constexpr int MostIterations = 60;
    const Real tolerance = valueAs<Real>(getDiscreteVariable(state, tolerance_));
    auto& [residuals, trial, trialResiduals, change, jacobian, lu] =
        valueAs<EquationScratch>(updCacheEntry(state, scratch_));
    auto& rates = valueAs<Vector>(updDiscreteVarUpdateValue(state, guess_));
    rates = valueAs<Vector>(getDiscreteVariable(state, guess_));
    jacobian.resize(rates.size(), rates.size());
    calcResiduals(state, rates, residuals);
    if (!residuals.isFinite())
        failNewton(state, residuals, "Make it finite for every State that the motion can reach.");

    for (int count = 1;; ++count) {
        for (int k = 0; k < rates.size(); ++k) {
            // A rate of 1e11 in SI units shows no effect until the increment is of its own order.
            for (const Real increment : {1e-6, 1e-2, 1e2, 1e6, 1e10, 1e14}) {
                trial = rates;
                trial[k] += increment * std::max(1.0, std::abs(rates[k]));
                calcResiduals(state, trial, trialResiduals);
                trialResiduals -= residuals;
                if (!(trialResiduals.normInf() < 1e-10 * residuals.normInf())) break;
            }
            trialResiduals /= trial[k] - rates[k];
            jacobian(k) = trialResiduals;
        }
        if (jacobian.isFinite()) lu.factor(jacobian);
        if (!jacobian.isFinite() || lu.isSingular())
            failNewton(state, residuals,
                       "The equations do not decide their rates here. Each must depend on a rate; "
                       "if it does, give it another initialRate.");
        lu.solve(residuals, change);
        const bool isAtRoundOff = change.normInf() <= 8 * Eps * rates.normInf();
        for (int halvings = 0;; ++halvings, change /= 2) {
            trial = rates;
            trial -= change;
            calcResiduals(state, trial, trialResiduals);
            if (trialResiduals.isFinite() &&
                (isAtRoundOff || trialResiduals.normInf() <= tolerance ||
                 trialResiduals.norm() < residuals.norm()))
                break;
            if (halvings == MostIterations) count = MostIterations;
            if (count == MostIterations) break;
        }
        if (count == MostIterations)
            failNewton(state, residuals,
                       "Check that it has a root, or give it another initialRate or a wider "
                       "tolerance.");
        rates = trial;
        residuals = trialResiduals;
        if (isAtRoundOff || residuals.normInf() <= tolerance) break;
    }
    markDiscreteVarUpdateValueRealized(state, guess_);
}

void EquationSet::failNewton(const State& state, const Vector& residuals,
                             const char* remedy) const {
    int worst = 0;
    for (int k = 0; k < residuals.size() && !isNaN(residuals[worst]); ++k)
        if (!(std::abs(residuals[k]) <= std::abs(residuals[worst]))) worst = k;
    fail("Newton's method for the implicit equations failed at t = {}. The worst is {}, whose "
         "residual is {}. {}",
         Shown{state.getTime()}, describeZImpl(implicit_[worst]), Shown{residuals[worst]}, remedy);
}

} // namespace carom::detail
