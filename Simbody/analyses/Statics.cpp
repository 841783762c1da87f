#include "Simbody/analyses/Statics.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/system/OdeSystem.h"
#include "Simbody/analyses/detail/OutputTimes.h"
#include "Simbody/analyses/detail/StaticMethods.h"
#include "Simbody/system/detail/Instant.h"
#include "Simmath/stepping/Simulate.h"

namespace carom {

namespace {

using detail::RestingModel;
using StaticMethod = StaticSettings::Method;

void requireSound(const StaticSettings& settings) {
    using namespace detail;
    requirePositive("StaticSettings::maximumIterations", settings.maximumIterations);
    requirePositive("StaticSettings::maximumError", settings.maximumError);
    requirePositive("StaticSettings::maximumImbalance", settings.maximumImbalance);
    requireNonNegative("StaticSettings::stability", settings.stability);
    requirePositive("StaticSettings::maximumKineticEnergy", settings.maximumKineticEnergy);
    requirePositive("StaticSettings::maximumChange", settings.maximumChange);
}

/// Carries an equilibrium forwards in time.
class EquilibriumPath {
public:
    EquilibriumPath(const MultibodySystem& system, State& state, const StaticSettings& settings)
        : system_(&system), state_(&state), settings_(&settings) {
        system.realize(state, Stage::Instance);
        const detail::Instant at(detail::Matter::of(system.getMatterSubsystem()), state);
        const auto hasDrive = [&](Motion::Level level) {
            return std::ranges::any_of(at.plan.choice.drives, [level](const detail::Drive& drive) {
                return drive.level == level && drive.method != Motion::Zero;
            });
        };
        if (hasDrive(Motion::Acceleration) || at.plan.counts.acceleration > 0)
            detail::failArgument(
                "A quasi-static analysis has no accelerations, but a Motion, lock or "
                "constraint prescribes one. Prescribe the position or the speed.");
        hasDrivenSpeeds_ = hasDrive(Motion::Velocity) || at.plan.counts.velocity > 0;
    }

    void jumpTo(Real time) {
        if (time > state_->getTime()) *state_ = solveAt(time).first;
    }

    /// In steps so short that none lands on another branch.
    void creepTo(Real end) {
        constexpr Real LongestMove = 0.1, LeastShare = 1e-4;
        State& state = *state_;
        const Real span = end - state.getTime();
        for (Real step = span; state.getTime() < end;) {
            const Real now = state.getTime();
            const bool isShortest = step <= LeastShare * span;
            bool isNear = false;
            try {
                const auto [next, wentUphill] =
                    solveAt(now + 1.001 * step < end && now + step > now ? now + step : end);
                isNear = (next.getQ() - state.getQ()).normInf() <=
                             LongestMove * std::max(1.0, system_->getDefaultLengthScale()) &&
                         (!wentUphill || isUnstable_);
                // A jump that outlasts the shortest step is a real one: the model has snapped
                // through.
                if (isNear || isShortest) state = next, isUnstable_ = wentUphill;
            } catch (const std::exception&) {
                if (isShortest) throw;
            }
            step *= isNear ? 2 : isShortest ? 1 : 0.5;
        }
    }

private:
    /// The State, and whether the way to it led uphill.
    std::pair<State, bool> solveAt(Real time) const {
        State next = *state_;
        if (hasDrivenSpeeds_) next.setQ(followDrivenSpeeds(time));
        next.setTime(time);
        RestingModel model(*system_, next);
        const bool wentUphill = balanceForces(model, *settings_).wentUphill;
        next.setY(model.state().getY());
        return {next, wentUphill};
    }

    /// Integrates q with the least speeds that the drives and constraints allow.
    Vector followDrivenSpeeds(Real end) const {
        State probe = *state_;
        const FirstOrderSystem kinematics(probe.getQ(), [&](Real t, const Vector& q, Vector& qDot) {
            probe.setTime(t);
            probe.setQ(q);
            probe.updU().setToZero();
            system_->project(probe, 1e-10);
            qDot = probe.getQDot();
        });
        State start = kinematics.realizeTopology();
        start.setTime(state_->getTime());
        return simulate(kinematics, start, end, {.accuracy = 1e-10, .showsProgress = false}).getY();
    }

    const MultibodySystem* system_;
    State* state_;
    const StaticSettings* settings_;
    bool hasDrivenSpeeds_ = false;
    bool isUnstable_ = false;
};

} // namespace

Equilibrium findEquilibrium(const MultibodySystem& system, State& state,
                            const StaticSettings& settings) {
    requireSound(settings);
    RestingModel model(system, state);
    const detail::StaticEffort effort = settings.method == StaticMethod::KineticEnergyAttrition
                                            ? drainKineticEnergy(model, settings)
                                            : balanceForces(model, settings);
    system.realizeModel(state);
    state.setY(model.state().getY());
    system.realize(state, Stage::Acceleration);
    return model.summarize(effort.iterations);
}

void analyzeQuasiStatics(const MultibodySystem& system, State& state,
                         const std::vector<Real>& times, const Observer& observer,
                         const StaticSettings& settings) {
    if (settings.method == StaticMethod::KineticEnergyAttrition)
        detail::failArgument(
            "Kinetic energy attrition (MKEAM) cannot follow an equilibrium through "
            "time. Use a force imbalance method (FIM_D or FIM_S).");
    detail::requireAscending(times, state.getTime());
    system.realizeModel(state);
    EquilibriumPath path(system, state, settings);
    findEquilibrium(system, state, settings);
    for (const Real time : times) {
        if (settings.method == StaticMethod::ForceImbalance) path.creepTo(time);
        else path.jumpTo(time);
        if (observer) observer(RestingModel(system, state).realizeAtRest());
    }
    system.realize(state, Stage::Acceleration);
}

} // namespace carom
