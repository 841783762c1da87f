// The variables of a System at one instant, and the results that have been computed from them.
#pragma once

#include "SimTKcommon/state/detail/StateLayout.h"
#include "SimTKcommon/utilities/detail/Owned.h"
#include "SimTKcommon/values/Value.h"
#include "SimTKcommon/values/Vector.h"

namespace SimTK::inline carom_abi {

class System;
using StageVersion = long long;

/// Variables change only through a non-const State; results are cached even in a const one. An
/// `upd` accessor of a variable invalidates when it is called, not when the reference is written
/// through. Every `get` checks the stage, in every build. One thread uses a State at a time.
class State {
    using Part = carom::detail::Part;
    using Sub = SubsystemIndex;

public:
    State();
    /// A copy is valid through stage Instance at most.
    State(const State& other);
    /// Allocates nothing if the two are alike.
    State& operator=(const State& other);
    State(State&& other) noexcept;
    State& operator=(State&& other) noexcept {
        swap(other);
        // An integrator watches this version to see that its State has been changed.
        versions_[Stage::Report] = versions_.back() =
            std::max(versions_.back(), other.versions_.back()) + 1;
        return *this;
    }
    ~State();
    void clear();

    // Stages.

    const Stage& getSystemStage() const { return stage_; }
    Stage getSubsystemStage(Sub i) const {
        const SubsystemData& data = subsystem(i);
        return data.reached > stage_ && data.version == versions_[data.reached] ? data.reached
                                                                                : stage_;
    }
    /// Has `stage` been realized, or is it being realized now?
    bool isReadableAt(Stage stage) const { return readable_ >= stage; }
    /// Throws unless it is readable at that stage.
    void requireStage(Stage stage, const char* caller) const {
        if (readable_ < stage) [[unlikely]]
            failStage(stage, caller);
    }
    [[noreturn, gnu::cold]] void failStage(Stage needed, const char* caller) const;
    /// Changes whenever the stage is invalidated, and is never 0.
    StageVersion getStageVersion(Stage stage) const { return versions_[stage]; }
    /// These change whenever q, or u, may have. A change of time alone leaves them.
    StageVersion getQValueVersion() const { return qVersion_; }
    StageVersion getUValueVersion() const { return uVersion_; }
    /// The lowest stage invalidated since getStageVersion(Stage::Report) gave `version`.
    Stage getLowestStageChangedSince(StageVersion version) const;

    void invalidateAll(Stage stage) {
        if (stage <= Stage::Instance) dropResourcesFrom(stage);
        invalidateResults(stage);
    }
    void invalidateAllCacheAtOrAbove(Stage stage) const;
    void advanceSubsystemToStage(Sub i, Stage stage) const {
        subsystem(i).reached = stage;
        subsystem(i).version = versions_[stage];
    }
    void advanceSystemToStage(Stage stage) const {
        if (stage <= Stage::Instance || stage != stage_ + 1) [[unlikely]]
            prepareToAdvanceTo(stage);
        readable_ = stage_ = stage;
    }

    // Subsystems and their resources. Variables are allocated while Topology or Model is being
    // realized, and the rest through Instance. The State adopts the values that it is given.

    void setNumSubsystems(int count);
    void initializeSubsystem(Sub i, const String& name, const String& version);
    Sub addSubsystem(const String& name, const String& version);
    int getNumSubsystems() const { return static_cast<int>(subsystems_.size()); }
    const String& getSubsystemName(Sub i) const { return layoutOf(i).name; }
    const String& getSubsystemVersion(Sub i) const { return layoutOf(i).version; }

    QIndex allocateQ(Sub i, const Vector& initial) {
        return QIndex(allocateVariables(i, Part::Q, initial));
    }
    UIndex allocateU(Sub i, const Vector& initial) {
        return UIndex(allocateVariables(i, Part::U, initial));
    }
    ZIndex allocateZ(Sub i, const Vector& initial) {
        return ZIndex(allocateVariables(i, Part::Z, initial));
    }
    QErrIndex allocateQErr(Sub i, int count) const {
        return QErrIndex(allocateResults(i, Part::QErr, count));
    }
    UErrIndex allocateUErr(Sub i, int count) const {
        return UErrIndex(allocateResults(i, Part::UErr, count));
    }
    UDotErrIndex allocateUDotErr(Sub i, int count) const {
        return UDotErrIndex(allocateResults(i, Part::UDotErr, count));
    }
    EventTriggerByStageIndex allocateEventTrigger(Sub i, Stage stage, int count) const {
        return EventTriggerByStageIndex(allocateResults(i, Part::triggersOf(stage), count));
    }
    DiscreteVariableIndex allocateDiscreteVariable(Sub i, Stage invalidates, AbstractValue* value);
    /// A discrete variable with a cache entry, whose value it takes at the start of each step.
    DiscreteVariableIndex allocateAutoUpdateDiscreteVariable(Sub i, Stage invalidates,
                                                             AbstractValue* value,
                                                             Stage updateDependsOn);
    /// The entry is valid from `computedBy` on, and from `dependsOn` on once it has been marked.
    CacheEntryIndex allocateCacheEntry(Sub i, Stage dependsOn, Stage computedBy,
                                       AbstractValue* value) const;
    CacheEntryIndex allocateCacheEntry(Sub i, Stage stage, AbstractValue* value) const {
        return allocateCacheEntry(i, stage, stage, value);
    }
    CacheEntryIndex allocateLazyCacheEntry(Sub i, Stage dependsOn, AbstractValue* value) const {
        return allocateCacheEntry(i, dependsOn, Stage::Infinity, value);
    }

    // Time, and the arrays of numbers: each for the whole System, or for one subsystem.

    const Real& getTime() const {
        requireStage(Stage::Topology, "State::getTime");
        return time_;
    }
    Real& updTime() {
        invalidateResults(Stage::Time);
        return time_;
    }
    void setTime(Real time) { updTime() = time; }

    // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names.
#define CAROM_STATE_VARIABLES(Name, exists, invalidates)                                           \
    const Vector& get##Name() const {                                                              \
        return whole(Part::Name, Stage::exists, "State::get" #Name);                               \
    }                                                                                              \
    Vector& upd##Name() {                                                                          \
        noteChange(Part::Name, Stage::invalidates);                                                \
        return whole(Part::Name, Stage::exists, "State::upd" #Name);                               \
    }                                                                                              \
    void set##Name(const Vector& values) {                                                         \
        carom::detail::requireSize("State::set" #Name, values.size(), get##Name().size());         \
        upd##Name() = values;                                                                      \
    }
#define CAROM_SUBSYSTEM_VARIABLES(Name, exists, invalidates)                                       \
    CAROM_STATE_VARIABLES(Name, exists, invalidates)                                               \
    const Vector& get##Name(Sub i) const {                                                         \
        return share(i, Part::Name, Stage::exists, "State::get" #Name);                            \
    }                                                                                              \
    Vector& upd##Name(Sub i) {                                                                     \
        noteChange(Part::Name, Stage::invalidates);                                                \
        return share(i, Part::Name, Stage::exists, "State::upd" #Name);                            \
    }                                                                                              \
    void set##Name(Sub i, const Vector& values) { upd##Name(i) = values; }
#define CAROM_STATE_RESULTS(Name, exists, valid)                                                   \
    const Vector& get##Name() const {                                                              \
        return whole(Part::Name, Stage::valid, "State::get" #Name);                                \
    }                                                                                              \
    Vector& upd##Name() const { return whole(Part::Name, Stage::exists, "State::upd" #Name); }
#define CAROM_SUBSYSTEM_RESULTS(Name, exists, valid)                                               \
    CAROM_STATE_RESULTS(Name, exists, valid)                                                       \
    const Vector& get##Name(Sub i) const {                                                         \
        return share(i, Part::Name, Stage::valid, "State::get" #Name);                             \
    }                                                                                              \
    Vector& upd##Name(Sub i) const {                                                               \
        return share(i, Part::Name, Stage::exists, "State::upd" #Name);                            \
    }
#define CAROM_STATE_SIZES(Name, exists)                                                            \
    int getN##Name() const {                                                                       \
        return whole(Part::Name, Stage::exists, "State::getN" #Name).size();                       \
    }                                                                                              \
    int getN##Name(Sub i) const {                                                                  \
        return share(i, Part::Name, Stage::exists, "State::getN" #Name).size();                    \
    }                                                                                              \
    System##Name##Index get##Name##Start(Sub i) const {                                            \
        return System##Name##Index(startOf(i, Part::Name));                                        \
    }
    // NOLINTEND(bugprone-macro-parentheses)

    //                        name        exists from, first stage that a change invalidates
    CAROM_STATE_VARIABLES(Y, Model, Position)
    CAROM_SUBSYSTEM_VARIABLES(Q, Model, Position)
    CAROM_SUBSYSTEM_VARIABLES(U, Model, Velocity)
    CAROM_SUBSYSTEM_VARIABLES(Z, Model, Dynamics)
    CAROM_SUBSYSTEM_VARIABLES(UWeights, Model, Report)
    CAROM_SUBSYSTEM_VARIABLES(ZWeights, Model, Report)
    CAROM_SUBSYSTEM_VARIABLES(QErrWeights, Instance, Position)
    CAROM_SUBSYSTEM_VARIABLES(UErrWeights, Instance, Velocity)
    //                        name        exists from, valid from
    CAROM_STATE_RESULTS(YDot, Model, Acceleration)
    CAROM_STATE_RESULTS(YErr, Instance, Velocity)
    CAROM_SUBSYSTEM_RESULTS(QDot, Model, Velocity)
    CAROM_SUBSYSTEM_RESULTS(UDot, Model, Acceleration)
    CAROM_SUBSYSTEM_RESULTS(ZDot, Model, Acceleration)
    CAROM_SUBSYSTEM_RESULTS(QDotDot, Model, Acceleration)
    CAROM_SUBSYSTEM_RESULTS(QErr, Instance, Position)
    CAROM_SUBSYSTEM_RESULTS(UErr, Instance, Velocity)
    CAROM_SUBSYSTEM_RESULTS(UDotErr, Instance, Acceleration)
    CAROM_SUBSYSTEM_RESULTS(Multipliers, Instance, Acceleration)
    CAROM_STATE_SIZES(Q, Model)
    CAROM_STATE_SIZES(U, Model)
    CAROM_STATE_SIZES(Z, Model)
    CAROM_STATE_SIZES(QErr, Instance)
    CAROM_STATE_SIZES(UErr, Instance)
    CAROM_STATE_SIZES(UDotErr, Instance)
#undef CAROM_STATE_VARIABLES
#undef CAROM_SUBSYSTEM_VARIABLES
#undef CAROM_STATE_RESULTS
#undef CAROM_SUBSYSTEM_RESULTS
#undef CAROM_STATE_SIZES

    int getNY() const { return getY().size(); }
    int getNYErr() const { return updYErr().size(); }
    int getNMultipliers() const { return getNUDotErr(); }
    int getNMultipliers(Sub i) const { return getNUDotErr(i); }
    SystemYIndex getQStart() const { return SystemYIndex(0); }
    SystemYIndex getUStart() const { return SystemYIndex(getNQ()); }
    SystemYIndex getZStart() const { return SystemYIndex(getNQ() + getNU()); }

    // The values of the witness functions, ordered by stage and then by subsystem.

    int getNEventTriggers() const { return updEventTriggers().size(); }
    int getNEventTriggersByStage(Stage stage) const {
        return updEventTriggersByStage(stage).size();
    }
    int getNEventTriggersByStage(Sub i, Stage stage) const {
        return updEventTriggersByStage(i, stage).size();
    }
    SystemEventTriggerIndex getEventTriggerStartByStage(Stage stage) const {
        return SystemEventTriggerIndex(updEventTriggersByStage(stage).data() -
                                       updEventTriggers().data());
    }
    int getEventTriggerStartByStage(Sub i, Stage stage) const {
        return startOf(i, Part::triggersOf(stage));
    }
    /// The stage at which all triggers are known.
    Stage getEventTriggerStage() const { return triggerStage_; }
    const Vector& getEventTriggers() const {
        return whole(Part::Triggers, triggerStage_, "State::getEventTriggers");
    }
    Vector& updEventTriggers() const {
        return whole(Part::Triggers, Stage::Instance, "State::updEventTriggers");
    }
    const Vector& getEventTriggersByStage(Stage stage) const {
        requireStage(stage, "State::getEventTriggersByStage");
        return updEventTriggersByStage(stage);
    }
    const Vector& getEventTriggersByStage(Sub i, Stage stage) const {
        requireStage(stage, "State::getEventTriggersByStage");
        return updEventTriggersByStage(i, stage);
    }
    Vector& updEventTriggersByStage(Stage stage) const {
        return whole(Part::triggersOf(stage), Stage::Instance, "State::updEventTriggersByStage");
    }
    Vector& updEventTriggersByStage(Sub i, Stage stage) const {
        return share(i, Part::triggersOf(stage), Stage::Instance, "State::updEventTriggersByStage");
    }

    // Discrete variables and cache entries.

    const AbstractValue& getDiscreteVariable(Sub i, DiscreteVariableIndex index) const {
        const auto& variables = subsystem(i).discrete;
        carom::detail::requireIndex("A discrete variable", index, std::ssize(variables));
        return *variables[index];
    }
    AbstractValue& updDiscreteVariable(Sub i, DiscreteVariableIndex index);
    void setDiscreteVariable(Sub i, DiscreteVariableIndex index, const AbstractValue& value) {
        updDiscreteVariable(i, index) = value;
    }
    Stage getDiscreteVarInvalidatesStage(Sub i, DiscreteVariableIndex index) const {
        return discreteInfo(i, index).invalidates;
    }

    const AbstractValue& getCacheEntry(Sub i, CacheEntryIndex index) const;
    AbstractValue& updCacheEntry(Sub i, CacheEntryIndex index) const {
        return *slot(i, index).value;
    }
    bool isCacheValueRealized(Sub i, CacheEntryIndex index) const;
    void markCacheValueRealized(Sub i, CacheEntryIndex index) const;
    void markCacheValueNotRealized(Sub i, CacheEntryIndex index) const {
        slot(i, index).version = 0;
    }

    CacheEntryIndex getDiscreteVarUpdateIndex(Sub i, DiscreteVariableIndex index) const {
        return discreteInfo(i, index).update;
    }
    const AbstractValue& getDiscreteVarUpdateValue(Sub i, DiscreteVariableIndex index) const {
        return getCacheEntry(i, getDiscreteVarUpdateIndex(i, index));
    }
    AbstractValue& updDiscreteVarUpdateValue(Sub i, DiscreteVariableIndex index) const {
        return updCacheEntry(i, getDiscreteVarUpdateIndex(i, index));
    }
    bool isDiscreteVarUpdateValueRealized(Sub i, DiscreteVariableIndex index) const {
        return isCacheValueRealized(i, getDiscreteVarUpdateIndex(i, index));
    }
    void markDiscreteVarUpdateValueRealized(Sub i, DiscreteVariableIndex index) const {
        markCacheValueRealized(i, getDiscreteVarUpdateIndex(i, index));
    }
    bool hasAutoUpdateDiscreteVariables() const { return layout_ && layout_->hasAutoUpdates; }
    /// Gives each such variable its update value, if that is valid. Invalidates no stage.
    void autoUpdateDiscreteVariables();

    const carom::detail::TopologyTag& getTopologyTag() const { return topology_; }
    String toString() const;

private:
    friend class System;

    struct CacheSlot {
        carom::detail::Owned<AbstractValue> value;
        StageVersion version = 0; // Of the stage that it depends on, when it was marked.
    };
    struct SubsystemData {
        std::vector<carom::detail::Owned<AbstractValue>> discrete;
        std::vector<CacheSlot> cache;
        Stage reached; // Counts only while `version` is still that stage's version.
        StageVersion version = 0;
    };

    SubsystemData& subsystem(Sub i) const {
        carom::detail::requireIndex("A subsystem of a State", i, std::ssize(subsystems_));
        return subsystems_[i];
    }
    CacheSlot& slot(Sub i, CacheEntryIndex index) const {
        auto& cache = subsystem(i).cache;
        carom::detail::requireIndex("A cache entry", index, std::ssize(cache));
        return cache[index];
    }
    Vector& whole(Part::Name part, Stage needed, const char* caller) const {
        requireSized(needed, caller);
        return windows_[part];
    }
    Vector& share(Sub i, Part::Name part, Stage needed, const char* caller) const {
        requireSized(needed, caller);
        (void)subsystem(i);
        return windows_[(i + 1) * Part::Count + part];
    }
    /// The arrays get their sizes at the end of Model and Instance, so those must be complete.
    void requireSized(Stage needed, const char* caller) const {
        if ((needed <= Stage::Instance ? stage_ : readable_) < needed) [[unlikely]]
            failStage(needed, caller);
    }
    void invalidateResults(Stage stage) const {
        const StageVersion version = versions_[Stage::Infinity] + 1;
        for (int later = stage; later < Stage::NValid; ++later) versions_[later] = version;
        if (readable_ >= stage) {
            readable_ = stage.prev();
            if (stage_ >= stage) stage_ = readable_;
        }
    }

    void noteChange(Part::Name part, Stage invalidated) {
        invalidateResults(invalidated);
        if (part == Part::Y || part == Part::Q) qVersion_ = versions_.back();
        if (part == Part::Y || part == Part::U) uVersion_ = versions_.back();
    }

    void prepareToAdvanceTo(Stage stage) const;
    void swap(State& other) noexcept;
    void copyResources(const State& other, bool alike);
    const carom::detail::SubsystemLayout& layoutOf(Sub i) const;
    const carom::detail::SubsystemLayout::Discrete& discreteInfo(Sub i,
                                                                 DiscreteVariableIndex index) const;
    carom::detail::StateLayout& ownLayout() const;
    carom::detail::SubsystemLayout& layoutToAllocateIn(Sub i, Stage latest, const char* what) const;
    int allocateVariables(Sub i, Part::Name part, const Vector& initial);
    int allocateResults(Sub i, Part::Name part, int count) const;
    void dropResourcesFrom(Stage stage) const;
    void bindWindows(std::vector<Real>& arena, int firstPart, int endPart) const;
    void bindModelParts() const;
    void bindInstanceParts() const;
    int startOf(Sub i, Part::Name part) const;
    std::uint64_t hashStructure() const;
    void adoptTopologyOf(const State& twinDefault) const;

    Real time_ = 0;
    StageVersion qVersion_ = 1;
    StageVersion uVersion_ = 1;
    mutable Stage stage_;
    mutable Stage readable_; // stage_, or the next while that is being realized.
    mutable Stage triggerStage_ = Stage::Instance;
    mutable std::array<StageVersion, Stage::NValid> versions_{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    mutable carom::detail::TopologyTag topology_;
    mutable std::shared_ptr<const carom::detail::StateLayout> layout_;
    mutable std::vector<SubsystemData> subsystems_;
    mutable std::vector<Real> modelNumbers_;
    mutable std::vector<Real> instanceNumbers_;
    mutable std::vector<Vector> windows_; // Part::Count for the whole, then for each subsystem.
};

std::ostream& operator<<(std::ostream& out, const State& state);

} // namespace SimTK::inline carom_abi
