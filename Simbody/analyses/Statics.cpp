#include "Simbody/analyses/Statics.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/analyses/detail/OutputTimes.h"
#include "Simbody/analyses/detail/RestingModel.h"

namespace carom {

namespace {

using detail::RestingModel;
using StaticMethod = StaticSettings::Method;

constexpr const char* IfNoEquilibrium =
    "Check that something holds every body against its loads, or start nearer to the equilibrium, "
    "or allow more iterations.";

/// Newton's method. A move that goes too far is found again with more of the mass matrix, which
/// turns it towards the way that the model would fall.
int balanceForces(RestingModel& model, const StaticSettings& settings) {
    constexpr Real LargestAngle = 0.5, Growth = 4;
    constexpr int MostTries = 120;
    Real reach = LargestAngle;
    Vector move(model.moveSize());
    for (int iteration = 0;; ++iteration) {
        model.calcStiffness();
        Real massShare = settings.stability;
        const bool hasMove = model.findNewtonMove(massShare, move);
        if (model.largestForce() <= settings.maximumImbalance &&
            model.largestRate() <= settings.maximumError &&
            ((hasMove && move.normInf() <= settings.maximumError) ||
             (model.isBalancedExactly() && !model.hasUnknownZ())))
            return iteration;
        if (iteration == settings.maximumIterations)
            model.fail(fmt::format("did not converge in {} iterations", iteration),
                       IfNoEquilibrium);

        const Real before = model.largestForce();
        const Real leastShare = max(model.measure(model.response())) / reach / 64;
        Vec2 size = hasMove ? model.measure(move) : Vec2(Infinity);
        int tries = 0;
        while (size[0] > std::min(reach, LargestAngle) || size[1] > reach || !model.tryMove(move)) {
            if (++tries == MostTries) model.fail("found no way to move", IfNoEquilibrium);
            massShare = std::max({2 * massShare, leastShare, 1e-10});
            size = model.findNewtonMove(massShare, move) ? model.measure(move) : Vec2(Infinity);
        }
        const int nu = model.speedCount();
        if (~move(0, nu) * model.imbalance()(0, nu) < 0 && model.largestForce() > before / 2)
            reach = std::max(max(size) / 2, SqrtEps); // It has overshot.
        else if (tries > 0) reach = std::min(Growth * reach, 1 / SqrtEps);
    }
}

/// Lets the model fall without damping, and stops it at each peak of its kinetic energy.
class Attrition {
public:
    explicit Attrition(RestingModel& model) : model_(&model) {}

    /// From rest to the next peak. Returns the kinetic energy there.
    Real fall() {
        constexpr int MostSteps = 200'000;
        RestingModel& model = *model_;
        const int nu = model.speedCount();
        Vector velocity(model.moveSize(), 0.0), move;
        Real energy = 0, powerBefore = 0;
        for (int count = 0; count < MostSteps; ++count) {
            const Vector before = model.response();
            const Real h = chooseStep(velocity);
            velocity(0, nu) += (count == 0 ? h / 2 : h) * before(0, nu);
            energy = model.constrain(velocity) / 2;
            powerBefore = ~velocity * model.imbalance();
            move = h * velocity;
            if (!(powerBefore > 0) || !model.tryMove(move)) return energy;
            noteStiffness(model.response() - before, move);
            if (const Real power = ~velocity * model.imbalance(); power <= 0) {
                model.tryMove(power / (powerBefore - power) * move); // Back to where it was zero.
                return energy;
            }
        }
        model.fail("never stopped falling", IfNoEquilibrium);
    }

private:
    /// It is stable for the fastest vibration that has shown itself, and makes a short move.
    Real chooseStep(const Vector& velocity) {
        constexpr Real LongestMove = 0.02, ShareOfStableStep = 0.25;
        const Real acceleration = max(model_->measure(model_->response()));
        if (step_ == 0) step_ = std::sqrt(1e-7 / acceleration);
        step_ = std::min({2 * step_, ShareOfStableStep * 2 / std::sqrt(highestSquare_),
                          std::sqrt(LongestMove / acceleration),
                          LongestMove / max(model_->measure(velocity))});
        return step_;
    }
    void noteStiffness(Vector change, Vector move) {
        constexpr Real Fading = 0.999, LeastMove = 1e-11;
        if (move.normInf() > LeastMove)
            highestSquare_ = std::max(Fading * highestSquare_, std::sqrt(model_->constrain(change) /
                                                                         model_->constrain(move)));
    }

    RestingModel* model_;
    Real step_ = 0;
    Real highestSquare_ = 0; // Of the angular frequencies.
};

int drainKineticEnergy(RestingModel& model, const StaticSettings& settings) {
    if (model.hasUnknownZ())
        detail::failArgument("Kinetic energy attrition (MKEAM) cannot solve for the variables of "
                             "differential equations. Set their isHeldInStatics, or use a force "
                             "imbalance method.");
    Attrition attrition(model);
    for (int iteration = 0; iteration < settings.maximumIterations; ++iteration) {
        if (model.isBalancedExactly()) return iteration;
        const Vector before = model.state().getQ();
        const Real energy = attrition.fall();
        const Real change = (model.state().getQ() - before).normInf();
        if (energy <= settings.maximumKineticEnergy &&
            change <= settings.maximumChange * std::max(1.0, before.normInf()))
            return iteration + 1;
    }
    model.fail(fmt::format("did not converge in {} iterations", settings.maximumIterations),
               IfNoEquilibrium);
}

void requireSound(const StaticSettings& settings) {
    using namespace detail;
    requirePositive("StaticSettings::maximumIterations", settings.maximumIterations);
    requirePositive("StaticSettings::maximumError", settings.maximumError);
    requirePositive("StaticSettings::maximumImbalance", settings.maximumImbalance);
    requireNonNegative("StaticSettings::stability", settings.stability);
    requirePositive("StaticSettings::maximumKineticEnergy", settings.maximumKineticEnergy);
    requirePositive("StaticSettings::maximumChange", settings.maximumChange);
}

/// Goes to the equilibrium at a later time in steps so short that none jumps to another branch.
void creepTo(const MultibodySystem& system, State& state, Real end,
             const StaticSettings& settings) {
    constexpr Real LongestMove = 0.1, LeastShare = 1e-4;
    const Real span = end - state.getTime();
    for (Real step = span; state.getTime() < end;) {
        const bool isShortest = step <= LeastShare * span;
        State trial = state;
        trial.setTime(state.getTime() + 1.001 * step < end ? state.getTime() + step : end);
        if (trial.getTime() == state.getTime()) trial.setTime(end);
        bool isNear = false;
        try {
            findEquilibrium(system, trial, settings);
            isNear = (trial.getQ() - state.getQ()).normInf() <=
                     LongestMove * std::max(1.0, system.getDefaultLengthScale());
        } catch (const std::exception&) {
            if (isShortest) throw;
        }
        // A jump that outlasts the shortest step is a real one: the model has snapped through.
        if (isNear || isShortest) state = trial;
        step *= isNear ? 2 : isShortest ? 1 : 0.5;
    }
}

} // namespace

Equilibrium findEquilibrium(const MultibodySystem& system, State& state,
                            const StaticSettings& settings) {
    requireSound(settings);
    RestingModel model(system, state);
    const int iterations = settings.method == StaticMethod::KineticEnergyAttrition
                               ? drainKineticEnergy(model, settings)
                               : balanceForces(model, settings);
    system.realizeModel(state);
    state.setY(model.state().getY());
    system.realize(state, Stage::Acceleration);
    return model.summarize(iterations);
}

void analyseQuasiStatics(const MultibodySystem& system, State& state,
                         const std::vector<Real>& times, const Observer& observer,
                         const StaticSettings& settings) {
    if (settings.method == StaticMethod::KineticEnergyAttrition)
        detail::failArgument(
            "Kinetic energy attrition (MKEAM) cannot follow an equilibrium through "
            "time. Use a force imbalance method (FIM_D or FIM_S).");
    detail::requireAscending(times, state.getTime());
    findEquilibrium(system, state, settings);
    for (const Real time : times) {
        if (settings.method == StaticMethod::ForceImbalance) {
            creepTo(system, state, time, settings);
        } else if (time > state.getTime()) {
            State next = state;
            next.setTime(time);
            findEquilibrium(system, next, settings);
            state = next;
        }
        if (!observer) continue;
        const RestingModel resting(system, state);
        system.realize(resting.state(), Stage::Acceleration);
        observer(resting.state());
    }
    system.realize(state, Stage::Acceleration);
}

} // namespace carom
