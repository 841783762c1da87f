#include "Nonsmooth/schemes/detail/Scheme.h"

#include "Nonsmooth/path/detail/LibrarySolvers.h"
#include "SimTKcommon/errors/detail/Parameters.h"
#include "SimTKcommon/events/RunObserver.h"

namespace carom::detail {

void Scheme::setOptions(const SchemeOptions& options) {
    const char* const name = traits().name;
    requireShare("theta", name, options.theta);
    requireShare("gamma", name, options.gamma);
    requireAboveZero("Newton tolerance", name, options.newtonTolerance);
    requireAboveZero("limit on Newton iterations", name, options.maxNewtonIterations);
    requireMagnitude("number of sequential impacts", name, options.sequentialImpacts);
    requireMagnitude("contact margin", name, options.contactMargin);
    requireMagnitude("capture speed", name, options.speeds.capture);
    requireMagnitude("speed of least restitution", name, options.speeds.leastRestitution);
    requireMagnitude("stiction speed", name, options.speeds.stiction);
    requireValid(options.solver);
    options_ = options;
    areOptionsNew_ = true;
}

void Scheme::start(Ode& ode) {
    laws_ = dynamic_cast<const LawSubsystem*>(NonsmoothModel::of(ode.system()));
    restart(ode, {});
    path_->closingAcceleration = 0;
}

void Scheme::restart(Ode& ode, const Step&) {
    // A handler may have put another State in place of the last.
    path_ = laws_ ? &laws_->path(ode.state()) : &withoutLaws_;
    if (laws_) results_ = laws_->memory(ode.state());
    isIdle_ = false;
    areOptionsNew_ = true;
    nq_ = ode.nq();
    speedCount_ = ode.ny() - ode.nq();
}

bool Scheme::attempt(Ode& ode, Step& step) {
    if (std::exchange(areOptionsNew_, false)) {
        path_->options = options_.solver;
        path_->speeds = options_.speeds;
    }
    path_->slack = ode.settings().constraintToleranceInUse();
    path_->capturesJitter = options_.correctsPositions;
    nominalStep_ = ode.settings().maximumStep;
    margin_ = options_.contactMargin * ode.system().getDefaultLengthScale();
    const WithoutLawForces freeMotion(*path_, ode.state());
    advance(ode, step);
    if (options_.correctsPositions && laws_) correctPositions(ode, step);
    return true;
}

void Scheme::correctPositions(Ode& ode, Step& step) {
    State& state = ode.state();
    state.setTime(step.t1);
    state.updY() = step.y1;
    ode.settle(state, Stage::Velocity, Ode::Settling::Drift);
    correction_.apply(*path_, ode.system(), state, results_,
                      std::max(margin_ / 4, 1e-13 * ode.system().getDefaultLengthScale()),
                      10 * ode.settings().constraintToleranceInUse());
    step.y1 = state.getY();
}

void Scheme::announceClosings(Ode& ode, const ContactMemory& before) const {
    const ImpulseProvider& provider = path_->provider();
    for (const PosedLaw& law : path_->laws)
        for (const PosedRow& posed : std::span(path_->posed).subspan(law.first, law.count)) {
            const int row = posed.row;
            if (before.statuses[row] != ContactStatus::Open ||
                results_.statuses[row] == ContactStatus::Open)
                continue;
            RunObserver::announceEvent(ode.system(), ode.state().getTime(),
                                       "Closing of " + provider.describe(law.site));
            break;
        }
}

void Scheme::accept(Ode& ode, const Step&) {
    if (!laws_ || (isIdle_ && !areResultsNew_)) return;
    areResultsNew_ = false;
    ContactMemory& memory = laws_->updMemory(ode.state());
    if (RunObserver::isAnyAttached()) announceClosings(ode, memory);
    memory.run.fingerprint = fingerprintOf(ode.state());
    for (std::size_t row = 0; row < memory.statuses.size(); ++row) {
        memory.statuses[row] = results_.statuses[row];
        memory.impulses[row] = results_.impulses[row];
        memory.forces[row] = results_.forces[row];
    }
    std::ranges::copy(results_.laws, memory.laws.begin());
    if (!(results_.scheme.empty() && memory.scheme.empty())) memory.scheme = results_.scheme;
}

void Scheme::transfer(Archive& archive) {
    SchemeOptions o = options_;
    archive(o.theta, o.gamma, o.newtonTolerance, o.maxNewtonIterations, o.hasExplicitForces,
            o.sequentialImpacts, o.correctsPositions, o.contactMargin, o.restitution,
            o.speeds.capture, o.speeds.leastRestitution, o.speeds.stiction, o.solver.tolerance,
            o.solver.maxIterations, o.solver.solver);
    if (archive.isRestoring()) setOptions(o);
    archive(results_, isIdle_, areResultsNew_);
}

void Scheme::pose(const State& state, Real duration, Real theta) {
    path_->pose(state, results_, duration, theta);
    if (options_.restitution == Restitution::AsGiven) return;
    for (PosedLaw& law : path_->laws)
        for (PosedRow& row : std::span(path_->posed).subspan(law.first, law.count)) {
            if (path_->kinds[row.row] != Gap::Unilateral) continue;
            law.isPoisson = options_.restitution == Restitution::Poisson;
            if (options_.restitution == Restitution::None) row.restitution = 0;
        }
}

void Scheme::failUnsolved(Real time) const {
    path_->failUnsolved("impulses", time, "shorten the step, or change SchemeOptions::solver");
}

void setUpForScheme(Integrator& integrator, Real stepSize) {
    integrator.setFixedStepSize(
        requireAboveZero("step size", integrator.getMethodName(), stepSize));
    integrator.setConstraintTolerance(1e-9);
}

} // namespace carom::detail

namespace carom {

SchemeIntegrator::SchemeIntegrator(const System& system, std::unique_ptr<detail::Scheme> scheme,
                                   Real stepSize, const SchemeOptions& options)
    : Integrator(system, std::move(scheme)) {
    detail::setUpForScheme(*this, stepSize);
    setOptions(options);
}

const SchemeOptions& SchemeIntegrator::getOptions() const {
    return static_cast<const detail::Scheme&>(method()).options();
}

void SchemeIntegrator::setOptions(const SchemeOptions& options) {
    static_cast<detail::Scheme&>(updMethod()).setOptions(options);
}

} // namespace carom
