#include "Simbody/cosimulation/CoSimulation.h"

#include "SimTKcommon/events/RunObserver.h"
#include "Simbody/cosimulation/detail/Relaxation.h"
#include "Simbody/forces/detail/BuiltInForce.h"

namespace carom {

namespace detail {

/// Six numbers for each body, which change at a steady rate until the end, and then stay.
struct LoadRamp {
    Real start = -Infinity, end = -Infinity;
    Vector first, last;

    SpatialVec at(Real time, int which) const {
        const Real share = time >= end ? 1 : time <= start ? 0 : (time - start) / (end - start);
        const Vec6 load =
            (1 - share) * Vec6::getAs(&first[6 * which]) + share * Vec6::getAs(&last[6 * which]);
        return {load.getSubVec<3>(0), load.getSubVec<3>(3)};
    }
    void transfer(Archive& archive) { archive(start, end, first, last); }
};

class PartnerLoads final : public ForceWithParameters<LoadRamp> {
public:
    PartnerLoads(const GeneralForceSubsystem& forces, const std::vector<MobilizedBody>& bodies)
        : ForceWithParameters("CoSimulation", forces, bodies.front().getMatterSubsystem()) {
        for (const MobilizedBody& body : bodies)
            bodies_.push_back(checked(body).getMobilizedBodyIndex());
        defaults.first = defaults.last = Vector(6 * static_cast<int>(bodies.size()), 0.0);
    }
    const System& system() const { return subsystem().getSystem(); }

    void declareCouplings(const State&, Couplings&) const override {}
    void calcForce(const State& state, Vector_<SpatialVec>& bodyForces, Vector_<Vec3>&,
                   Vector&) const override {
        for (int i = 0; i < std::ssize(bodies_); ++i)
            bodyForces[bodies_[i]] += get(state).at(state.getTime(), i);
    }

private:
    std::vector<int> bodies_;
};

/// Force's constructor is for derived handles.
struct PartnerLoadsHandle : Force {
    PartnerLoadsHandle(GeneralForceSubsystem& forces, std::unique_ptr<PartnerLoads> element)
        : Force(forces, std::move(element)) {}
};

} // namespace detail

using detail::Shown;

CoSimulation::CoSimulation(GeneralForceSubsystem& forces, std::vector<MobilizedBody> bodies,
                           Partner& partner, const CouplingOptions& options)
    : bodies_(std::move(bodies)), partner_(&partner), options_(options) {
    detail::requirePositive("The number of bodies in a CoSimulation", Real(bodies_.size()));
    detail::requirePositive("CouplingOptions::step", options.step);
    detail::requirePositive("CouplingOptions::tolerance", options.tolerance);
    detail::requirePositive("CouplingOptions::maximumIterations", options.maximumIterations);
    auto element = std::make_unique<detail::PartnerLoads>(forces, bodies_);
    element_ = element.get();
    const detail::PartnerLoadsHandle adopted(forces, std::move(element));
}

SpatialVec CoSimulation::getLoad(const State& state, int which) const {
    detail::requireIndex("CoSimulation::getLoad", which, std::ssize(bodies_));
    return element_->get(state).at(state.getTime(), which);
}

void CoSimulation::clearLoads(State& state) const { element_->upd(state) = element_->defaults; }

void CoSimulation::stepTo(TimeStepper& stepper, Real time) {
    const Real start = stepper.getTime(),
               count = std::ceil((time - start) / options_.step * (1 - 1e-9));
    if (!(count >= 0 && count < 1e15))
        detail::failArgument("CoSimulation::stepTo was given the time {} at t = {}. Give a finite "
                             "one that is not earlier.",
                             Shown{time}, Shown{start});
    const detail::LoadRamp& ramp = element_->get(stepper.getState());
    if (start != time_ || ramp.end != start) { // A run begins.
        loads_ = ramp.last;
        trend_ = Vector(loads_.size(), 0.0);
        largestLoad_ = lastMismatch_ = 0;
        takeStep(stepper, start);
        stepper.stepTo(start);
    }
    for (long long left = std::llround(count) - 1;
         left >= 0 && !stepper.getIntegrator().isSimulationOver(); --left)
        takeStep(stepper, time - (time - start) * Real(left) / count);
}

void CoSimulation::takeStep(TimeStepper& stepper, Real end) {
    const Real start = stepper.getTime();
    const Vector before = loads_;
    try {
        if (options_.scheme == CouplingOptions::Scheme::Staggered) stagger(stepper, end);
        else iterate(stepper, end);
        partner_->acceptStep();
    } catch (const std::exception& error) {
        const std::string message = fmt::format("The co-simulation cannot go past t = {}: {}",
                                                Shown{stepper.getTime()}, error.what());
        detail::RunObserver::announceFailure(element_->system(), stepper.getTime(), message);
        detail::fail("{}", message);
    }
    time_ = stepper.getTime();
    largestLoad_ = std::max(largestLoad_, loads_.normInf());
    if (time_ == start) return;
    trend_ = (loads_ - before) / (time_ - start);
    ++steps_;
}

void CoSimulation::stagger(TimeStepper& stepper, Real end) {
    constexpr int MostGrowingSteps = 10;
    constexpr Real Growth = 1.01;
    const Real start = stepper.getTime();
    element_->upd(stepper.updIntegrator().updAdvancedState()) = {start, end, loads_, loads_};
    if (end > start) stepper.stepTo(end);
    const Vector mismatch = exchange(start, stepper.getState()) - loads_;
    // The instability of added mass turns the mismatch round at each step.
    const bool isGrowing = mismatch.norm() > Growth * lastMismatch_ && ~mismatch * trend_ < 0;
    growingSteps_ = isGrowing ? growingSteps_ + 1 : 0;
    lastMismatch_ = mismatch.norm();
    if (growingSteps_ >= MostGrowingSteps)
        detail::fail("the staggered scheme diverges. The loads have swung ever wider for {} steps, "
                     "and {}. Choose the scheme QuasiNewton or Aitken.",
                     MostGrowingSteps, describeMismatch(mismatch));
    loads_ += mismatch;
}

void CoSimulation::iterate(TimeStepper& stepper, Real end) {
    const Real start = stepper.getTime();
    detail::Relaxation relaxation(options_.scheme == CouplingOptions::Scheme::QuasiNewton);
    Vector guess = loads_ + (end - start) * trend_;
    for (int count = 1;; ++count) {
        element_->upd(stepper.updIntegrator().updAdvancedState()) = {start, end, loads_, guess};
        const Vector answer =
            exchange(start, end > start ? stepper.rehearse(end) : stepper.getState());
        const Vector mismatch = answer - guess;
        if (mismatch.normInf() <= options_.tolerance * std::max(largestLoad_, answer.normInf()))
            break;
        if (count == options_.maximumIterations)
            detail::fail(
                "after {} iterations of the step to t = {}, {}. Check that the partner gives "
                "its loads with enough digits, or shorten the step, tighten the integrator's "
                "accuracy, or widen CouplingOptions::tolerance.",
                count, Shown{end}, describeMismatch(mismatch));
        guess = relaxation.improve(guess, mismatch);
    }
    if (end > start) stepper.stepTo(end);
    loads_ = guess;
}

Vector CoSimulation::exchange(Real start, const State& state) {
    element_->system().realize(state, Stage::Acceleration);
    std::vector<BodyMotion> motions;
    motions.reserve(bodies_.size());
    for (const MobilizedBody& body : bodies_)
        motions.push_back({body.getBodyTransform(state), body.getBodyVelocity(state),
                           body.getBodyAcceleration(state)});
    ++exchanges_;
    const std::vector<SpatialVec> loads = partner_->tryStep(start, state.getTime(), motions);
    if (loads.size() != bodies_.size())
        detail::fail("the partner gave loads for {} bodies. Have it give them for all {}.",
                     loads.size(), bodies_.size());
    Vector flat(6 * static_cast<int>(loads.size()));
    for (int i = 0; i < flat.size(); ++i) {
        flat[i] = loads[i / 6][i % 6 / 3][i % 3];
        if (!isFinite(flat[i]))
            detail::fail("the partner gave {} a load of {}. Have it give finite numbers.",
                         bodies_[i / 6].mobilizer().describe(), Shown{flat[i]});
    }
    return flat;
}

std::string CoSimulation::describeMismatch(const Vector& mismatch) const {
    int worst = 0;
    for (int i = 0; i < mismatch.size(); ++i)
        if (std::abs(mismatch[i]) > std::abs(mismatch[worst])) worst = i;
    return fmt::format("the {} {} on {} is off by {}", "xyz"[worst % 3],
                       worst % 6 < 3 ? "torque" : "force",
                       bodies_[worst / 6].mobilizer().describe(), Shown{mismatch[worst]});
}

} // namespace carom
