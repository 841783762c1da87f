#include "Simbody/analyses/detail/StaticMethods.h"

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

namespace {

constexpr const char* IfNoEquilibrium =
    "Check that something holds every body against its loads; compliant friction holds nothing at "
    "rest. Or start nearer to the equilibrium, allow more iterations, or try the other method.";

/// Newton's method. A move that goes too far is found again with more of the mass matrix, which
/// turns it towards the way that the model would fall.
class ForceBalance {
public:
    ForceBalance(RestingModel& model, const StaticSettings& settings)
        : model_(&model), settings_(&settings), move_(model.moveSize()) {}

    StaticEffort run() {
        StaticEffort effort;
        for (Real before = Infinity;; ++effort.iterations) {
            model_->calcStiffness(lastMove_);
            const bool hasMove = model_->findNewtonMove(settings_->stability, move_);
            if (hasConverged(hasMove, std::exchange(before, model_->largestForce()))) return effort;
            if (effort.iterations == settings_->maximumIterations)
                model_->fail(fmt::format("did not converge in {} iterations, and would still move "
                                         "by {:.2g}",
                                         effort.iterations, move_.normInf()),
                             IfNoEquilibrium);
            const Real work = advance(hasMove);
            if (effort.iterations == 0) effort.wentUphill = work < 0;
        }
    }

private:
    static constexpr Real LargestAngle = 0.5;

    /// The imbalance counts for each unit of mass too, or a light part could be left in the air.
    bool hasConverged(bool hasMove, Real forceBefore) const {
        const RestingModel& model = *model_;
        const Real force = model.largestForce();
        if (model.largestRate() > settings_->maximumError) return false;
        if (force <= model.forceNoise() && force >= forceBefore / 2) return true;
        return std::max(force, model.largestAcceleration()) <= settings_->maximumImbalance &&
               hasMove && move_.normInf() <= settings_->maximumError;
    }

    /// Of the forces that are left, along the move.
    Real calcWork() const {
        const int nu = model_->speedCount();
        return ~move_(0, nu) * model_->imbalance()(0, nu);
    }

    /// Once it has begun to fall it climbs no more, or a crate might end balanced on its corner.
    bool isAllowed(const Vec2& size, Real work) const {
        constexpr Real LongestClimb = 1e-4;
        return size[0] <= std::min(reach_, LargestAngle) && size[1] <= reach_ &&
               (work >= 0 || !isFalling_ || max(size) <= LongestClimb || model_->hasUnknownZ());
    }

    /// The move has run into a contact. This shortens it, so that it ends just inside.
    void backUpTo(Real force) {
        constexpr int MostHalvings = 50;
        hasMetContact_ = true;
        Real low = 0, high = 1;
        for (int count = 0; count < MostHalvings; ++count) {
            const Real share = (low + high) / 2;
            if (!model_->retryMove(share * move_) || model_->largestForce() > force) high = share;
            else if (model_->largestForce() < force / 4) low = share;
            else break;
        }
        lastMove_ *= high - low; // About the depth.
    }

    /// Returns the work of the forces that it started from.
    Real advance(bool hasMove) {
        constexpr int MostTries = 120;
        constexpr Real Growth = 4;
        RestingModel& model = *model_;
        const Real before = model.largestForce(),
                   leastShare = max(model.measure(model.response())) / reach_ / 64;
        Real massShare = settings_->stability, work = 0;
        Vec2 size(Infinity);
        int tries = 0;
        for (;; hasMove = model.findNewtonMove(massShare, move_)) {
            if (hasMove) size = model.measure(move_), work = calcWork();
            if (hasMove && isAllowed(size, work) && model.tryMove(move_)) break;
            isFalling_ = true;
            if (++tries == MostTries) model.fail("found no way to move", IfNoEquilibrium);
            massShare = std::max({2 * massShare, leastShare, 1e-10});
        }
        lastMove_ = max(size);
        // The stiffness that it knew of can give a force of second order, as a spring does that
        // swings.
        const Real foreseen = 10 * before + model.largestStiffness() * square(lastMove_);
        const bool hasOvershot = work > 0 && calcWork() < 0 && model.largestForce() > before / 2;
        const bool isRocking =
            hasMetContact_ && tries > 0 && lastFall_.size() > 0 && ~move_ * lastFall_ < 0;
        if (tries > 0) lastFall_ = move_;
        if (isRocking || (hasOvershot && model.largestForce() < foreseen))
            reach_ = std::max(lastMove_ / (isRocking ? 4 : 2), 1e-12);
        else if (tries > 0 && !hasOvershot) reach_ = std::min(Growth * reach_, 1 / SqrtEps);
        if (hasOvershot && model.largestForce() > foreseen) backUpTo(foreseen);
        return work;
    }

    RestingModel* model_;
    const StaticSettings* settings_;
    Vector move_;
    Vector lastFall_; // The last move that was bent.
    Real reach_ = LargestAngle;
    Real lastMove_ = Infinity;
    bool isFalling_ = false;
    bool hasMetContact_ = false;
};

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

} // namespace

StaticEffort balanceForces(RestingModel& model, const StaticSettings& settings) {
    return ForceBalance(model, settings).run();
}

// A quiet peak may be that of a stiff part, while a soft one has yet to fall. So Newton's method
// must agree that the equilibrium is near, and it then closes the rest of the way.
StaticEffort drainKineticEnergy(RestingModel& model, const StaticSettings& settings) {
    if (model.hasUnknownZ())
        failArgument(
            "Kinetic energy attrition (MKEAM) cannot solve for the variables of differential "
            "equations. Set their isHeldInStatics, or use a force imbalance method.");
    Attrition attrition(model);
    Vector move;
    for (int peaks = 1; peaks <= settings.maximumIterations; ++peaks) {
        const Vector before = model.state().getQ();
        const Real energy = model.largestAcceleration() > 0 ? attrition.fall() : 0,
                   change = (model.state().getQ() - before).normInf(),
                   allowed = settings.maximumChange * std::max(1.0, before.normInf());
        if (energy > settings.maximumKineticEnergy || change > allowed) continue;
        model.calcStiffness(Infinity);
        if (model.largestForce() > model.forceNoise() &&
            !(model.findNewtonMove(settings.stability, move) && move.normInf() <= allowed))
            continue;
        balanceForces(model, settings);
        return {peaks};
    }
    model.fail(fmt::format("did not converge in {} iterations", settings.maximumIterations),
               IfNoEquilibrium);
}

} // namespace carom::detail
