#include "Nonsmooth/model/detail/LawSubsystem.h"

#include "Nonsmooth/path/detail/LibrarySolvers.h"
#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

using Driver = ContactMemory::Driver;

namespace {

Vector shareOf(const std::vector<Real>& byRow, const Site& site) {
    return Vector(site.size, byRow.data() + site.row);
}

} // namespace

void LawSubsystem::useEvents(const ImpulseSolverOptions& options) {
    requireValid(options);
    invalidateSubsystemTopologyCache();
    eventOptions_ = options;
}

void LawSubsystem::reserveFor(const char* method, const char* part) {
    if (!reservation_.method.empty())
        failArgument("No integrator follows both {} and {}. Give the rigid bodies listed contacts, "
                     "such as SpherePlaneContact, in place of their shapes.",
                     reservation_.part, part);
    reservation_ = {method, part};
}

void LawSubsystem::allocateLaws(State& state, int siteCount) const {
    topology_ = state.getTopologyTag().id;
    memory_ = allocateDiscreteVariable(state, Stage::Dynamics, new Value<ContactMemory>());
    work_ = allocateLazyCacheEntry(state, Stage::Position, new Value<WorkEntry>());
    events_.resize(eventOptions_ ? std::max(siteCount, 1) : 0);
    EventTriggerByStageIndex trigger;
    for (EventId& id : events_) createTriggeredEvent(state, id, trigger, Stage::Dynamics);
}

std::unique_ptr<LawSubsystem::Work> LawSubsystem::makeWork(const State& state) const {
    return std::make_unique<Work>(Assembler(makeProvider(state)), topology_, state.getNY());
}

const ContactMemory& LawSubsystem::memory(const State& state) const {
    Work& own = work(state);
    const ContactMemory& stored = storedMemory(state);
    if (stored.signature == own.path.provider().signature()) return stored;
    return own.spare = stored.alignedWith(own.path.provider());
}

void LawSubsystem::start(State& state, const IntegrationMethod::Traits& method,
                         Real constraintTolerance) const {
    using enum IntegrationMethod::Control;
    if (const auto& [wanted, part] = reservation_; !wanted.empty() && wanted != method.name)
        fail("{} would ignore {}. Use a {}Integrator.", method.name, part, wanted);
    const Driver driver = method.control == Impulsive                    ? Driver::Scheme
                          : eventOptions_ && method.control != FixedStep ? Driver::Events
                                                                         : Driver::None;
    if (driver == Driver::None && !path(state).provider().sites().empty())
        refuse(state, method.name);
    ContactMemory& stored = updMemory(state);
    stored.run.driver = driver;
    stored.run.tolerance = constraintTolerance;
}

void LawSubsystem::refuse(const State& state, const char* method) const {
    path(state).requirePlainContact(method);
    fail("{} would ignore the nonsmooth law of {}. Use a time-stepping scheme such as "
         "MoreauJeanIntegrator, or "
         "call useEventDrivenContact(system) and use an integrator with error control.",
         method, path(state).provider().describe(0));
}

bool LawSubsystem::hasChanged(const State& state) const {
    Assembler& own = path(state);
    const ContactMemory& stored = storedMemory(state);
    return stored.signature != own.provider().signature() ||
           (stored.run.driver == Driver::Events && hasDrifted(own, getSystem(), state, stored));
}

bool LawSubsystem::absorbJump(State& state) const {
    const ImpulseProvider& provider = path(state).provider();
    const ContactMemory& stored = storedMemory(state);
    if (stored.run.driver == Driver::None && !provider.sites().empty())
        refuse(state, "This integrator");
    if (stored.run.driver == Driver::Events)
        path(state).requirePlainContact("Event-driven contact");
    if (stored.signature != provider.signature()) updMemory(state) = stored.alignedWith(provider);
    if (stored.run.driver != Driver::Events) return false;
    handleContacts(state);
    return true;
}

Real LawSubsystem::calcLongestStep(const State& state) const {
    if (storedMemory(state).run.driver != Driver::Events) return Infinity;
    getSystem().realize(state, Stage::Acceleration);
    // Most of the way to the next impact, and through the last of it in one short step. The decay
    // of a lasting contact's drift would be unstable under a step much longer than its time.
    const ContactMemory& own = memory(state);
    const Real timeScale = getSystem().getDefaultTimeScale();
    const bool isAnyLasting =
        std::ranges::count(own.statuses, ContactStatus::Open) < std::ssize(own.statuses);
    return std::clamp(0.9 * calcTimeToImpact(path(state), state, own), 1e-3 * timeScale,
                      isAnyLasting ? timeScale : Infinity);
}

void LawSubsystem::transferWarmStart(Archive& archive, const State& state) const {
    Assembler& own = path(state);
    archive(own.closingAcceleration, own.capturesJitter);
}

void LawSubsystem::handleContacts(State& state) const {
    Work& own = work(state);
    own.spare = memory(state);
    own.path.options = eventOptions_.value_or(ImpulseSolverOptions());
    own.path.slack = 2 * EventTolerances(getSystem(), own.spare.run.tolerance).drift;
    own.path.capturesJitter = false;
    own.handler.handle(own.path, getSystem(), state, own.spare);
    updMemory(state) = own.spare;
}

void LawSubsystem::realizeLawForces(const State& state) const {
    const std::span<Real> witnesses(
        events_.empty() ? nullptr : updEventTriggersByStage(state, Stage::Dynamics).data(),
        events_.size());
    std::ranges::fill(witnesses, 1);
    const ContactMemory::Run& run = storedMemory(state).run;
    if (run.driver == Driver::None) return;
    Assembler& own = path(state);
    if (own.omitsForces) return;
    if (run.driver == Driver::Events && eventOptions_) {
        own.options = *eventOptions_;
        own.slack = 1e3 * EventTolerances(getSystem(), run.tolerance).drift;
        realizeContactForces(own, getSystem(), state, memory(state), witnesses);
    } else if (run.fingerprint == fingerprintOf(state)) {
        applyLastForces(state, own, memory(state));
    }
}

void LawSubsystem::applyLastForces(const State& state, Assembler& path,
                                   const ContactMemory& memory) const {
    for (int i = 0; const Site& site : path.provider().sites()) {
        const std::span forces(&memory.forces[site.row], site.size);
        if (site.isFirstOrder || std::ranges::count(forces, 0.0) < std::ssize(forces))
            path.provider().addForces(state, i, forces.data());
        ++i;
    }
}

void LawSubsystem::calcEventTriggerInfoImpl(const State&, Array_<EventTriggerInfo>& infos) const {
    for (const EventId id : events_)
        infos.emplace_back(id).setTriggerOnRisingSignTransition(false).setMayAccumulate(true);
}

void LawSubsystem::handleEventsImpl(State& state, Event::Cause cause, const Array_<EventId>&,
                                    const HandleEventsOptions&, HandleEventsResults&) const {
    if (cause != Event::Cause::Triggered) return;
    getSystem().realizeModel(state);
    absorbJump(state);
}

Vector LawSubsystem::readGaps(const State& state, int site) const {
    state.requireStage(Stage::Position, "Reading a gap");
    ImpulseProvider& provider = path(state).provider();
    Vector gaps(provider.sites()[site].size);
    provider.measure(state, site, gaps.data(), nullptr);
    return gaps;
}

Vector LawSubsystem::readRates(const State& state, int site) const {
    state.requireStage(Stage::Velocity, "Reading the rate of a gap");
    ImpulseProvider& provider = path(state).provider();
    Vector gaps(provider.sites()[site].size), rates(gaps.size());
    provider.measure(state, site, gaps.data(), rates.data());
    return rates;
}

Vector LawSubsystem::readImpulses(const State& state, int site) const {
    return shareOf(memory(state).impulses, path(state).provider().sites()[site]);
}

Vector LawSubsystem::readForces(const State& state, int site) const {
    const Site& own = path(state).provider().sites()[site];
    if (storedMemory(state).run.driver != Driver::Events || path(state).omitsForces)
        return shareOf(memory(state).forces, own);
    getSystem().realize(state, Stage::Dynamics);
    return shareOf(path(state).impulses, own);
}

Vector LawSubsystem::readLawMemory(const State& state, int site) const {
    const Site& own = path(state).provider().sites()[site];
    return Vector(own.law->memorySize(), memory(state).laws.data() + own.memory);
}

ContactStatus LawSubsystem::readStatus(const State& state, int site, int row) const {
    const Site& own = path(state).provider().sites()[site];
    requireIndex("The row of an interaction", row, own.size);
    return memory(state).statuses[own.row + row];
}

} // namespace carom::detail
