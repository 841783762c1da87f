// Copying a State, its stages, and access to its discrete variables and cache entries.
#include "SimTKcommon/state/State.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>
#include <tuple>

namespace SimTK::inline carom_abi {

using carom::detail::fail;

State::State() = default;
State::State(const State& other) { *this = other; }
State::State(State&& other) noexcept { swap(other); }
State::~State() = default;

void State::clear() { *this = State(); }

State& State::operator=(const State& other) {
    if (this == &other) return *this;
    const bool alike = layout_ == other.layout_ && windows_.size() == other.windows_.size() &&
                       modelNumbers_.size() == other.modelNumbers_.size() &&
                       instanceNumbers_.size() == other.instanceNumbers_.size() &&
                       stage_ >= Stage::Instance;
    copyResources(other, alike);
    time_ = other.time_;
    topology_ = other.topology_;
    layout_ = other.layout_;
    modelNumbers_ = other.modelNumbers_;
    instanceNumbers_ = other.instanceNumbers_;
    readable_ = stage_ = other.stage_;
    if (!alike && stage_ >= Stage::Model) bindModelParts();
    if (!alike && stage_ >= Stage::Instance) bindInstanceParts();

    // Later results were not copied, so their versions must be new to both States.
    const StageVersion latest = std::max(versions_.back(), other.versions_.back());
    versions_ = other.versions_;
    versions_.back() = latest;
    noteChange(Part::Y, Stage::Time);
    return *this;
}

void State::copyResources(const State& other, bool alike) {
    const bool sameTypes = alike || (layout_ && layout_ == other.layout_);
    const auto copy = [sameTypes](auto& to, const auto& from) {
        if (sameTypes) *to = *from;
        else to.reset(from->clone());
    };
    subsystems_.resize(other.subsystems_.size());
    for (std::size_t i = 0; i < subsystems_.size(); ++i) {
        SubsystemData& to = subsystems_[i];
        const SubsystemData& from = other.subsystems_[i];
        to.reached = from.reached;
        to.version = from.version;
        to.discrete.resize(from.discrete.size());
        for (std::size_t k = 0; k < to.discrete.size(); ++k) copy(to.discrete[k], from.discrete[k]);
        to.cache.resize(from.cache.size());
        for (std::size_t k = 0; k < to.cache.size(); ++k) {
            to.cache[k].version = from.cache[k].version;
            if (!sameTypes || other.layout_->subsystems[i].cached[k].dependsOn <= Stage::Instance)
                copy(to.cache[k].value, from.cache[k].value);
        }
    }
}

void State::swap(State& other) noexcept {
    const auto members = [](State& s) {
        return std::tie(s.time_, s.qVersion_, s.uVersion_, s.stage_, s.readable_, s.triggerStage_,
                        s.versions_, s.topology_, s.layout_, s.subsystems_, s.modelNumbers_,
                        s.instanceNumbers_, s.windows_);
    };
    auto mine = members(*this), theirs = members(other);
    mine.swap(theirs);
}

void State::failStage(Stage needed, const char* caller) const {
    const std::string remedy =
        stage_ == Stage::Empty ? "Use the State that system.realizeTopology() returns"
        : stage_ == Stage::Topology
            ? "Call system.realizeModel(state) first"
            : fmt::format("Call system.realize(state, Stage::{}) first", needed.name());
    fail<Exception::StageTooLow>("{} needs stage {}, but the State is at stage {} (t = {}). {}.",
                                 caller, needed.name(), stage_.name(), time_, remedy);
}

Stage State::getLowestStageChangedSince(StageVersion version) const {
    Stage stage = Stage::Topology;
    while (stage < Stage::Infinity && versions_[stage] <= version) ++stage;
    return stage;
}

void State::invalidateAllCacheAtOrAbove(Stage stage) const {
    if (stage < Stage::Instance)
        fail<Exception::StageTooLow>("Stage {} cannot be invalidated in a const State, because "
                                     "that removes variables. Use invalidateAll().",
                                     stage.name());
    if (stage == Stage::Instance) dropResourcesFrom(stage);
    invalidateResults(stage);
}

void State::prepareToAdvanceTo(Stage stage) const {
    if (stage != stage_ + 1)
        fail("A State at stage {} cannot advance to stage {}. Advance one stage at a time.",
             stage_.name(), stage.name());
    if (stage == Stage::Model) {
        modelNumbers_.clear();
        instanceNumbers_.clear();
        bindModelParts();
    }
    if (stage == Stage::Instance) bindInstanceParts();
}

const carom::detail::SubsystemLayout& State::layoutOf(Sub i) const {
    (void)subsystem(i);
    return layout_->subsystems[i];
}

const carom::detail::SubsystemLayout::Discrete&
State::discreteInfo(Sub i, DiscreteVariableIndex index) const {
    (void)getDiscreteVariable(i, index);
    return layout_->subsystems[i].discrete[index];
}

AbstractValue& State::updDiscreteVariable(Sub i, DiscreteVariableIndex index) {
    const auto info = discreteInfo(i, index);
    if (info.update.isValid()) markCacheValueNotRealized(i, info.update);
    invalidateAll(info.invalidates);
    return *subsystems_[i].discrete[index];
}

bool State::isCacheValueRealized(Sub i, CacheEntryIndex index) const {
    const StageVersion version = slot(i, index).version;
    const auto& info = layout_->subsystems[i].cached[index];
    return version == versions_[info.dependsOn] || getSubsystemStage(i) >= info.computedBy;
}

const AbstractValue& State::getCacheEntry(Sub i, CacheEntryIndex index) const {
    if (isCacheValueRealized(i, index)) return *slot(i, index).value;
    const auto& info = layout_->subsystems[i].cached[index];
    const std::string entry =
        fmt::format("Cache entry {} of subsystem \"{}\"", int(index), getSubsystemName(i).c_str());
    if (info.computedBy < Stage::Infinity) failStage(info.computedBy, entry.c_str());
    requireStage(info.dependsOn, entry.c_str());
    fail<Exception::CacheEntryOutOfDate>(
        "{} is stale: it has not been computed since stage {} last changed (t = {}). Compute it "
        "with updCacheEntry, then call markCacheValueRealized.",
        entry, info.dependsOn.name(), time_);
}

void State::markCacheValueRealized(Sub i, CacheEntryIndex index) const {
    CacheSlot& entry = slot(i, index);
    const Stage dependsOn = layout_->subsystems[i].cached[index].dependsOn;
    if (getSubsystemStage(i) + 1 < dependsOn) failStage(dependsOn, "State::markCacheValueRealized");
    entry.version = versions_[dependsOn];
}

void State::autoUpdateDiscreteVariables() {
    if (!hasAutoUpdateDiscreteVariables()) return;
    for (Sub i(0); i < getNumSubsystems(); ++i) {
        const auto& variables = layout_->subsystems[i].discrete;
        for (std::size_t k = 0; k < variables.size(); ++k) {
            const CacheEntryIndex update = variables[k].update;
            if (!update.isValid() || !isCacheValueRealized(i, update)) continue;
            std::swap(subsystems_[i].discrete[k], slot(i, update).value);
            markCacheValueNotRealized(i, update);
        }
    }
}

String State::toString() const { return String(*this); }

std::ostream& operator<<(std::ostream& out, const State& state) {
    out << "State at stage " << state.getSystemStage();
    if (state.getSystemStage() >= Stage::Model)
        out << ": t=" << state.getTime() << " q=" << state.getQ() << " u=" << state.getU()
            << " z=" << state.getZ();
    return out;
}

} // namespace SimTK::inline carom_abi
