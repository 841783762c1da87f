// Building a System, and realizing States with it.
#include "SimTKcommon/system/System.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/detail/Hash.h"

#include <algorithm>
#include <atomic>

namespace SimTK::inline carom_abi {

using carom::detail::fail;
using carom::detail::failArgument;

namespace {

std::uint64_t makeUniqueId() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

} // namespace

System::Guts::Guts(const String& name, const String& version) : name_(name), version_(version) {
    topology_ = {.id = Subsystem::Guts::NoTopology, .systemId = makeUniqueId()};
}

System::Guts::~Guts() {
    for (const auto& subsystem :
         subsystems_) { // A handle made before the adoption may outlive this.
        subsystem->system_ = nullptr;
        subsystem->topologyId_ = Subsystem::Guts::NoTopology;
    }
}

const System& System::Guts::getSystem() const {
    if (!system_) fail("These System::Guts have no System. Pass them to System::adoptSystemGuts.");
    return *system_;
}

void System::Guts::realizeFirst(SubsystemIndex index) {
    const auto at = std::ranges::find(realizationOrder_, &getSubsystem(index).getSubsystemGuts());
    std::rotate(realizationOrder_.begin(), at, at + 1);
}

System::System() = default;
System::~System() = default;

void System::adoptSystemGuts(Guts* guts) { adoptSystemGuts(std::unique_ptr<Guts>(guts)); }

void System::adoptSystemGuts(std::unique_ptr<Guts> guts) {
    if (!guts || hasGuts())
        failArgument("adoptSystemGuts needs new Guts and an empty System. Call it once.");
    guts_ = std::move(guts);
    guts_->system_ = this;
    const DefaultSystemSubsystem callbacks(*this);
}

const String& System::getName() const { return guts().getName(); }
const String& System::getVersion() const { return guts().getVersion(); }
int System::getNumSubsystems() const { return static_cast<int>(guts().subsystems_.size()); }

SubsystemIndex System::adoptSubsystem(Subsystem& subsystem) {
    Subsystem::Guts& added = subsystem.updSubsystemGuts();
    if (added.isInSystem() || !subsystem.guts_.isOwner())
        failArgument("The subsystem \"{}\" is already part of a System. Adopt it once.",
                     added.getName().c_str());
    invalidateSystemTopologyCache();
    added.system_ = this;
    added.index_ = SubsystemIndex(getNumSubsystems());
    guts().subsystems_.push_back(subsystem.guts_.disown());
    auto& order = guts().realizationOrder_;
    const auto isLate = [](const Subsystem::Guts* other) { return other->isRealizedLateImpl(); };
    order.insert(std::ranges::find_if(order, isLate), &added);
    return added.index_;
}

const Subsystem& System::getSubsystem(SubsystemIndex index) const {
    carom::detail::requireIndex("System::getSubsystem", index, getNumSubsystems());
    return guts().subsystems_[index]->getOwnerSubsystemHandle();
}

const DefaultSystemSubsystem& System::getDefaultSubsystem() const {
    return static_cast<const DefaultSystemSubsystem&>(getSubsystem(SubsystemIndex(0)));
}

System& System::setDefaultTimeScale(Real scale) {
    timeScale_ = carom::detail::requirePositive(
        "The time scale", carom::detail::requireFinite("The time scale", scale));
    return *this;
}

System& System::setDefaultLengthScale(Real scale) {
    lengthScale_ = carom::detail::requirePositive("The length scale", scale);
    return *this;
}

bool System::systemTopologyHasBeenRealized() const { return guts().isRealized_; }

void System::invalidateSystemTopologyCache() const {
    Guts& system = guts();
    system.isRealized_ = false;
    system.topology_.id = Subsystem::Guts::NoTopology;
    for (const auto& subsystem : system.subsystems_)
        subsystem->topologyId_ = Subsystem::Guts::NoTopology;
}

const State& System::realizeTopology() const {
    Guts& system = guts();
    if (system.isRealized_) return system.defaultState_;

    State state;
    for (const auto& subsystem : system.subsystems_)
        state.addSubsystem(subsystem->getName(), subsystem->getVersion());
    system.events_.clear();
    system.topology_.id = makeUniqueId();
    for (const auto& subsystem : system.subsystems_) subsystem->topologyId_ = system.topology_.id;
    state.topology_ = system.topology_;
    system.activeAt_.fill(system.realizationOrder_);
    try {
        realizeStage(state, Stage::Topology);
        realizeStage(state, Stage::Model);
    } catch (...) {
        invalidateSystemTopologyCache();
        throw;
    }

    for (Stage stage = Stage::Time; stage <= Stage::Report; ++stage)
        std::erase_if(system.activeAt_[stage], [stage](const Subsystem::Guts* subsystem) {
            return subsystem->measures_.empty() && subsystem->isIdleAtImpl(stage);
        });

    system.schedulers_.clear();
    for (const auto& subsystem : system.subsystems_)
        if (!subsystem->schedulesNothingImpl()) system.schedulers_.push_back(subsystem.get());

    system.maySchedule_ = !system.schedulers_.empty() || !system.leavesScheduleToSubsystemsImpl();

    carom::detail::Hash structure;
    structure.add(state.hashStructure());
    for (const auto& subsystem : system.subsystems_) structure.add(subsystem->hashStructureImpl());
    system.topology_.structure = structure.value();
    state.topology_ = system.topology_;
    system.defaultState_ = std::move(state);
    system.isRealized_ = true;
    return system.defaultState_;
}

const State& System::getDefaultState() const {
    if (!systemTopologyHasBeenRealized())
        fail<Exception::RealizeTopologyMustBeCalledFirst>(
            "The System has no default State, because its topology is new or has changed. Call "
            "system.realizeTopology() first.");
    return guts().defaultState_;
}

void System::requireUsable(const State& state) const {
    const auto &mine = guts().topology_, &theirs = state.topology_;
    if (mine.id == theirs.id) return;
    const char* fault = nullptr;
    if (theirs.id == 0) fault = "is at stage Empty, and has no topology";
    else if (theirs.systemId == mine.systemId)
        fault = "was made before the System's topology last changed";
    else if (!guts().isRealized_ || theirs.structure != mine.structure)
        fault = "belongs to a System of another topology";
    if (fault)
        fail<Exception::RealizeTopologyMustBeCalledFirst>(
            "The State (t = {}) {}. Use a copy of the State that system.realizeTopology() returns.",
            state.time_, fault);
}

/// Makes the State of an equal System this one's, dropping the results that the other cached.
void System::claim(const State& state) const {
    if (state.topology_.id == guts().topology_.id) [[likely]]
        return;
    requireUsable(state);
    state.adoptTopologyOf(guts().defaultState_);
}

void System::realizeModel(State& state) const {
    claim(state);
    if (state.stage_ < Stage::Model) realizeStage(state, Stage::Model);
}

void System::realize(const State& state, Stage stage) const {
    if (state.topology_.id != guts().topology_.id || state.readable_ < stage)
        realizeUpTo(state, stage);
}

[[gnu::noinline]] void System::realizeUpTo(const State& state, Stage stage) const {
    claim(state);
    if (state.readable_ >= stage) return;
    if (state.stage_ < Stage::Model) state.failStage(Stage::Model, "System::realize");
    if (state.readable_ > state.stage_)
        fail<Exception::StageTooHigh>(
            "System::realize was asked for stage {} by an element that runs while stage {} is "
            "being "
            "realized (t = {}). Have the element read only what that stage offers.",
            stage.name(), state.readable_.name(), state.time_);
    const Stage last = std::min<Stage>(stage, Stage::HighestRuntime);
    // The stages of every evaluation are spelled out, so that their dispatch folds away.
    CAROM_FOR_UNROLLED(i, Stage::Acceleration - Stage::Instance + 1) {
        const Stage next(Stage::Instance + i);
        if (state.stage_ < next && next <= last) realizeStage(state, next);
    }
    if (state.stage_ < last) realizeStage(state, Stage::Report);
}

[[gnu::always_inline]] inline void System::realizeStage(const State& state, Stage stage) const {
    state.readable_ = stage;
    try {
        if (const int status = guts_->realize(state, stage); status != 0)
            fail("The System failed to realize stage {}: it returned {} (t = {}). Return 0 for "
                 "success.",
                 stage.name(), status, state.time_);
        for (const Subsystem::Guts* subsystem : guts_->activeAt_[stage])
            subsystem->realize(state, stage);
    } catch (...) {
        if (stage <= Stage::Instance) state.dropResourcesFrom(stage);
        state.invalidateResults(stage);
        throw;
    }
    state.advanceSystemToStage(stage);
}

// Only realizeStage calls these two, and with a constant stage they fold into it.
[[gnu::always_inline]] inline void Subsystem::Guts::realize(const State& state, Stage stage) const {
    const auto run = [&]() __attribute__((always_inline)) {
        switch (stage) {
        // The System passes a writable State at the two stages that allocate variables.
        case Stage::Topology: return realizeSubsystemTopologyImpl(const_cast<State&>(state));
        case Stage::Model: return realizeSubsystemModelImpl(const_cast<State&>(state));
        case Stage::Instance: return realizeSubsystemInstanceImpl(state);
        case Stage::Time: return realizeSubsystemTimeImpl(state);
        case Stage::Position: return realizeSubsystemPositionImpl(state);
        case Stage::Velocity: return realizeSubsystemVelocityImpl(state);
        case Stage::Dynamics: return realizeSubsystemDynamicsImpl(state);
        case Stage::Acceleration: return realizeSubsystemAccelerationImpl(state);
        default: return realizeSubsystemReportImpl(state);
        }
    };
    if (const int status = run(); status != 0)
        fail("The subsystem \"{}\" failed to realize stage {}: it returned {} (t = {}). Return 0 "
             "for success.",
             name_.c_str(), stage.name(), status, state.getTime());
    for (const auto& measure : measures_) measure->realize(state, stage);
    state.advanceSubsystemToStage(index_, stage);
}

[[gnu::always_inline]] inline int System::Guts::realize(const State& state, Stage stage) const {
    switch (stage) {
    case Stage::Topology: return realizeTopologyImpl(const_cast<State&>(state));
    case Stage::Model: return realizeModelImpl(const_cast<State&>(state));
    case Stage::Instance: return realizeInstanceImpl(state);
    case Stage::Time: return realizeTimeImpl(state);
    case Stage::Position: return realizePositionImpl(state);
    case Stage::Velocity: return realizeVelocityImpl(state);
    case Stage::Dynamics: return realizeDynamicsImpl(state);
    case Stage::Acceleration: return realizeAccelerationImpl(state);
    default: return realizeReportImpl(state);
    }
}

void System::calcDecorativeGeometryAndAppend(const State& state, Stage stage,
                                             Array_<DecorativeGeometry>& geometry) const {
    requireUsable(state);
    state.requireStage(stage, "System::calcDecorativeGeometryAndAppend");
    for (const auto& subsystem : guts().subsystems_)
        subsystem->calcDecorativeGeometryAndAppendImpl(state, stage, geometry);
}

std::string System::describeVariable(const State& state, int yIndex) const {
    const int uStart = state.getUStart(), zStart = state.getZStart();
    const std::string name = yIndex < uStart   ? fmt::format("q[{}]", yIndex)
                             : yIndex < zStart ? fmt::format("u[{}]", yIndex - uStart)
                                               : fmt::format("z[{}]", yIndex - zStart);
    std::string meaning = guts().describeVariableImpl(state, yIndex);
    for (const auto& subsystem : guts().subsystems_)
        if (const int own = yIndex - zStart - subsystem->getZStart(state);
            meaning.empty() && own >= 0 && own < subsystem->getNZ(state))
            meaning = subsystem->describeZImpl(own);
    return meaning.empty() ? name : fmt::format("{} ({})", name, meaning);
}

} // namespace SimTK::inline carom_abi
