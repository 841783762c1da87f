// A part of a System, with its own share of every State.
#pragma once

#include "SimTKcommon/events/Event.h"
#include "SimTKcommon/state/State.h"
#include "SimTKcommon/utilities/detail/Handle.h"

namespace SimTK::inline carom_abi {
class AbstractMeasure;
class DecorativeGeometry;
SimTK_DEFINE_UNIQUE_INDEX_TYPE(MeasureIndex);
} // namespace SimTK::inline carom_abi

namespace carom::detail {

class MeasureCore;

/// State's accessors, with the subsystem's index filled in. Both a Subsystem and its Guts have
/// them, each by supplying indexIn(state), which refuses a State of another System.
template <class Derived> class SubsystemAccess {
public:
    // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define CAROM_FORWARD(name, StateRef)                                                              \
    template <class... Args> decltype(auto) name(StateRef state, Args&&... args) const {           \
        return state.name(static_cast<const Derived&>(*this).indexIn(state),                       \
                          std::forward<Args>(args)...);                                            \
    }
#define CAROM_FORWARD_VARIABLES(Name)                                                              \
    CAROM_FORWARD(get##Name, const State&)                                                         \
    CAROM_FORWARD(upd##Name, State&) CAROM_FORWARD(set##Name, State&)
#define CAROM_FORWARD_RESULTS(Name)                                                                \
    CAROM_FORWARD(get##Name, const State&) CAROM_FORWARD(upd##Name, const State&)
#define CAROM_FORWARD_SIZES(Name)                                                                  \
    CAROM_FORWARD(getN##Name, const State&) CAROM_FORWARD(get##Name##Start, const State&)
    // NOLINTEND(bugprone-macro-parentheses)
    CAROM_FORWARD(allocateQ, State&)
    CAROM_FORWARD(allocateU, State&)
    CAROM_FORWARD(allocateZ, State&)
    CAROM_FORWARD(allocateDiscreteVariable, State&)
    CAROM_FORWARD(allocateAutoUpdateDiscreteVariable, State&)
    CAROM_FORWARD(allocateQErr, const State&)
    CAROM_FORWARD(allocateUErr, const State&)
    CAROM_FORWARD(allocateUDotErr, const State&)
    CAROM_FORWARD(allocateCacheEntry, const State&)
    CAROM_FORWARD(allocateLazyCacheEntry, const State&)
    CAROM_FORWARD_VARIABLES(Q)
    CAROM_FORWARD_VARIABLES(U)
    CAROM_FORWARD_VARIABLES(Z)
    CAROM_FORWARD_VARIABLES(UWeights)
    CAROM_FORWARD_VARIABLES(ZWeights)
    CAROM_FORWARD_VARIABLES(QErrWeights)
    CAROM_FORWARD_VARIABLES(UErrWeights)
    CAROM_FORWARD_VARIABLES(DiscreteVariable)
    CAROM_FORWARD_RESULTS(QDot)
    CAROM_FORWARD_RESULTS(UDot)
    CAROM_FORWARD_RESULTS(ZDot)
    CAROM_FORWARD_RESULTS(QDotDot)
    CAROM_FORWARD_RESULTS(QErr)
    CAROM_FORWARD_RESULTS(UErr)
    CAROM_FORWARD_RESULTS(UDotErr)
    CAROM_FORWARD_RESULTS(Multipliers)
    CAROM_FORWARD_RESULTS(EventTriggersByStage)
    CAROM_FORWARD_RESULTS(CacheEntry)
    CAROM_FORWARD_RESULTS(DiscreteVarUpdateValue)
    CAROM_FORWARD_SIZES(Q)
    CAROM_FORWARD_SIZES(U)
    CAROM_FORWARD_SIZES(Z)
    CAROM_FORWARD_SIZES(QErr)
    CAROM_FORWARD_SIZES(UErr)
    CAROM_FORWARD_SIZES(UDotErr)
    CAROM_FORWARD(getNMultipliers, const State&)
    CAROM_FORWARD(getNEventTriggersByStage, const State&)
    CAROM_FORWARD(isCacheValueRealized, const State&)
    CAROM_FORWARD(markCacheValueRealized, const State&)
    CAROM_FORWARD(markCacheValueNotRealized, const State&)
    CAROM_FORWARD(getDiscreteVarUpdateIndex, const State&)
    CAROM_FORWARD(isDiscreteVarUpdateValueRealized, const State&)
    CAROM_FORWARD(markDiscreteVarUpdateValueRealized, const State&)
#undef CAROM_FORWARD_SIZES
#undef CAROM_FORWARD_RESULTS
#undef CAROM_FORWARD_VARIABLES
#undef CAROM_FORWARD

    Stage getStage(const State& state) const {
        return state.getSubsystemStage(static_cast<const Derived&>(*this).indexIn(state));
    }
    EventTriggerByStageIndex allocateEventTriggersByStage(const State& state, Stage stage,
                                                          int count) const {
        return state.allocateEventTrigger(static_cast<const Derived&>(*this).indexIn(state), stage,
                                          count);
    }

private:
    friend Derived;
    SubsystemAccess() = default;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// A handle to a Subsystem::Guts, which the System owns once it has adopted it.
class Subsystem : public carom::detail::SubsystemAccess<Subsystem> {
public:
    class Guts;

    Subsystem() = default;

    void adoptSubsystemGuts(Guts* guts);
    void adoptSubsystemGuts(std::unique_ptr<Guts> guts);
    const Guts& getSubsystemGuts() const { return guts_.require("Subsystem"); }
    Guts& updSubsystemGuts() { return guts_.require("Subsystem"); }
    bool hasGuts() const { return guts_.get() != nullptr; }
    bool isEmptyHandle() const { return !hasGuts(); }
    bool isSameSubsystem(const Subsystem& other) const {
        return hasGuts() && guts_.get() == other.guts_.get();
    }

    const String& getName() const;
    const String& getVersion() const;
    bool isInSystem() const;
    bool isInSameSystem(const Subsystem& other) const;
    const System& getSystem() const;
    System& updSystem();
    SubsystemIndex getMySubsystemIndex() const;
    bool subsystemTopologyHasBeenRealized() const;
    void invalidateSubsystemTopologyCache() const;
    MeasureIndex adoptMeasure(AbstractMeasure& measure);
    SubsystemIndex indexIn(const State& state) const;

private:
    friend class System;
    carom::detail::Handle<Guts> guts_;
};

/// The base class of subsystems. Each realize…Impl returns 0, or another value for a failure.
class Subsystem::Guts : public carom::detail::SubsystemAccess<Guts> {
public:
    explicit Guts(const String& name = "<NONAME>", const String& version = "0.0.0");
    /// The copy belongs to no System.
    Guts(const Guts& other) : Guts(other.name_, other.version_) {}
    Guts& operator=(const Guts&) = delete;
    virtual ~Guts();

    const String& getName() const { return name_; }
    const String& getVersion() const { return version_; }
    bool isInSystem() const { return system_ != nullptr; }
    const System& getSystem() const;
    System& updSystem() { return const_cast<System&>(getSystem()); }
    SubsystemIndex getMySubsystemIndex() const { return index_; }
    const Subsystem& getOwnerSubsystemHandle() const { return handle_; }
    Subsystem& updOwnerSubsystemHandle() { return handle_; }
    Guts* clone() const { return cloneImpl(); }

    bool subsystemTopologyHasBeenRealized() const;
    void invalidateSubsystemTopologyCache() const;
    /// Is this a State of the System's present topology, and not merely of an equal System?
    bool owns(const State& state) const { return state.getTopologyTag().id == topologyId_; }
    /// This subsystem's index, if the State is one that the System can use.
    SubsystemIndex indexIn(const State& state) const {
        if (!owns(state)) [[unlikely]]
            requireUsable(state);
        return index_;
    }

    MeasureIndex adoptMeasure(AbstractMeasure& measure);
    // Call these while stage Topology is being realized.
    void createScheduledEvent(const State& state, EventId& id) const;
    void createTriggeredEvent(const State& state, EventId& id, EventTriggerByStageIndex& index,
                              Stage stage) const;

protected:
    virtual Guts* cloneImpl() const {
        carom::detail::failUnimplemented("Subsystem::Guts::cloneImpl");
    }

    virtual int realizeSubsystemTopologyImpl(State&) const { return 0; }
    virtual int realizeSubsystemModelImpl(State&) const { return 0; }
    virtual int realizeSubsystemInstanceImpl(const State&) const { return 0; }
    virtual int realizeSubsystemTimeImpl(const State&) const { return 0; }
    virtual int realizeSubsystemPositionImpl(const State&) const { return 0; }
    virtual int realizeSubsystemVelocityImpl(const State&) const { return 0; }
    virtual int realizeSubsystemDynamicsImpl(const State&) const { return 0; }
    virtual int realizeSubsystemAccelerationImpl(const State&) const { return 0; }
    virtual int realizeSubsystemReportImpl(const State&) const { return 0; }
    virtual int calcDecorativeGeometryAndAppendImpl(const State&, Stage,
                                                    Array_<DecorativeGeometry>&) const {
        return 0;
    }

    virtual void calcEventTriggerInfoImpl(const State&, Array_<EventTriggerInfo>&) const {}
    virtual void calcTimeOfNextScheduledEventImpl(const State&, Real& /*time*/, Array_<EventId>&,
                                                  bool /*includeCurrentTime*/) const {}
    virtual void calcTimeOfNextScheduledReportImpl(const State&, Real& /*time*/, Array_<EventId>&,
                                                   bool /*includeCurrentTime*/) const {}
    virtual void handleEventsImpl(State&, Event::Cause, const Array_<EventId>&,
                                  const HandleEventsOptions&, HandleEventsResults&) const {}
    virtual void reportEventsImpl(const State&, Event::Cause, const Array_<EventId>&) const {}

    /// Called around each change of the State that takes no time, such as the work of a handler.
    virtual void beginJumpImpl(const State&) const {}
    virtual void endJumpImpl(State&) const {}

    /// True has it realized after the others, such as those whose forces it answers.
    virtual bool isRealizedLateImpl() const { return false; }
    /// True spares the subsystem the call for a stage from Time on. It is asked after Topology.
    virtual bool isIdleAtImpl(Stage) const { return false; }
    /// True spares it the questions about its next event and report. It is asked after Topology.
    virtual bool schedulesNothingImpl() const { return false; }
    /// A hash of whatever, besides the sizes and types of its resources, another System's subsystem
    /// must share with this one for their States to be exchanged.
    virtual std::uint64_t hashStructureImpl() const { return 0; }
    /// What one of its z is to the user, or nothing.
    virtual std::string describeZImpl(int /*index*/) const { return {}; }
    /// Adds numbers that must be as they were when a checkpoint was saved, such as masses.
    virtual void appendParametersImpl(std::vector<Real>&) const {}
    /// Saves or restores what a run changes outside the State. See carom::Archive.
    virtual void transferImpl(carom::Archive&) const {}

private:
    friend class System;
    static constexpr std::uint64_t NoTopology = ~std::uint64_t(0);

    void requireUsable(const State& state) const;
    void realize(const State& state, Stage stage) const;

    String name_;
    String version_;
    Subsystem handle_;
    System* system_ = nullptr;
    SubsystemIndex index_;
    std::uint64_t topologyId_ = NoTopology;
    std::vector<std::shared_ptr<carom::detail::MeasureCore>> measures_;
};

inline SubsystemIndex Subsystem::indexIn(const State& state) const {
    return getSubsystemGuts().indexIn(state);
}

} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// The T in a value that is known to be a Value<T>, because the caller allocated it.
template <class T> const T& valueAs(const AbstractValue& value) {
    return static_cast<const Value<T>&>(value).get();
}
template <class T> T& valueAs(AbstractValue& value) { return static_cast<Value<T>&>(value).upd(); }

} // namespace carom::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name classes.
#define SimTK_DOWNCAST(Derived, Parent)                                                            \
    static bool isA(const Parent& p) { return dynamic_cast<const Derived*>(&p) != nullptr; }       \
    static const Derived& downcast(const Parent& p) { return dynamic_cast<const Derived&>(p); }    \
    static Derived& updDowncast(Parent& p) { return dynamic_cast<Derived&>(p); }                   \
    static Derived& downcast(Parent& p) { return dynamic_cast<Derived&>(p); }
#define SimTK_PIMPL_DOWNCAST(Derived, Parent)                                                      \
    static bool isInstanceOf(const Parent&);                                                       \
    static const Derived& downcast(const Parent&);                                                 \
    static Derived& updDowncast(Parent&)
// NOLINTEND(bugprone-macro-parentheses)
