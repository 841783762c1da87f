// A model: everything about it that does not change while it runs.
#pragma once

#include "SimTKcommon/mechanics/CoordinateAxis.h"
#include "SimTKcommon/system/DefaultSystemSubsystem.h"
#include "SimTKcommon/system/Projection.h"

namespace carom::detail {
/// Whose an event is, and for a triggered one where its witness is kept.
struct EventRecord {
    SubsystemIndex owner{};
    Stage stage{};
    EventTriggerByStageIndex trigger{};
};
} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// After realizeTopology() a System is read-only, so threads may share it, each with its own State.
class System {
public:
    class Guts;

    System();
    System(const System&) = delete;
    System& operator=(const System&) = delete;
    ~System();

    // Building.

    void adoptSystemGuts(Guts* guts);
    void adoptSystemGuts(std::unique_ptr<Guts> guts);
    bool hasGuts() const { return guts_ != nullptr; }
    bool isEmptyHandle() const { return !hasGuts(); }
    const Guts& getSystemGuts() const { return guts(); }
    Guts& updSystemGuts() { return guts(); }
    const String& getName() const;
    const String& getVersion() const;
    bool isSameSystem(const System& other) const { return this == &other; }

    SubsystemIndex adoptSubsystem(Subsystem& subsystem);
    int getNumSubsystems() const;
    const Subsystem& getSubsystem(SubsystemIndex index) const;
    Subsystem& updSubsystem(SubsystemIndex index) {
        return const_cast<Subsystem&>(getSubsystem(index));
    }
    const DefaultSystemSubsystem& getDefaultSubsystem() const;
    DefaultSystemSubsystem& updDefaultSubsystem() {
        return const_cast<DefaultSystemSubsystem&>(getDefaultSubsystem());
    }
    operator const Subsystem&() const { return getDefaultSubsystem(); }
    operator Subsystem&() { return updDefaultSubsystem(); }

    void addEventHandler(ScheduledEventHandler* handler) {
        updDefaultSubsystem().addEventHandler(handler);
    }
    void addEventHandler(TriggeredEventHandler* handler) {
        updDefaultSubsystem().addEventHandler(handler);
    }
    void addEventReporter(ScheduledEventReporter* reporter) const {
        getDefaultSubsystem().addEventReporter(reporter);
    }
    void addEventReporter(TriggeredEventReporter* reporter) const {
        getDefaultSubsystem().addEventReporter(reporter);
    }
    template <class Handler> void addEventHandler(std::unique_ptr<Handler> handler) {
        addEventHandler(handler.release());
    }
    template <class Reporter> void addEventReporter(std::unique_ptr<Reporter> reporter) const {
        addEventReporter(reporter.release());
    }

    System& setUpDirection(CoordinateDirection up) {
        up_ = up;
        return *this;
    }
    System& setUseUniformBackground(bool uniform) {
        uniformBackground_ = uniform;
        return *this;
    }
    /// The time, in seconds, over which the motion changes noticeably. The default is 0.1.
    System& setDefaultTimeScale(Real scale);
    System& setDefaultLengthScale(Real scale);
    void setHasTimeAdvancedEvents(bool has) { hasTimeAdvancedEvents_ = has; }
    CoordinateDirection getUpDirection() const { return up_; }
    bool getUseUniformBackground() const { return uniformBackground_; }
    Real getDefaultTimeScale() const { return timeScale_; }
    Real getDefaultLengthScale() const { return lengthScale_; }
    bool hasTimeAdvancedEvents() const { return hasTimeAdvancedEvents_; }

    // Realizing.

    /// Compiles the model, if it has changed, and returns the default State, at stage Model.
    const State& realizeTopology() const;
    const State& getDefaultState() const;
    State& updDefaultState() { return const_cast<State&>(getDefaultState()); }
    bool systemTopologyHasBeenRealized() const;
    void invalidateSystemTopologyCache() const;
    void realizeModel(State& state) const;
    void realize(const State& state, Stage stage = Stage::HighestRuntime) const;
    /// Throws unless the State is of this System's present topology, or of an equal System.
    void requireUsable(const State& state) const;
    void calcDecorativeGeometryAndAppend(const State& state, Stage stage,
                                         Array_<DecorativeGeometry>& geometry) const;

    // Constraints and prescribed motion. An accuracy that is not positive means 1e-4. A projection
    // that throws leaves the variables as they were.

    void project(State& state, Real accuracy = -1) const;
    void projectQ(State& state, Real accuracy = -1) const;
    void projectU(State& state, Real accuracy = -1) const;
    void projectQ(State& state, Vector& qErrorEstimate, const ProjectOptions& options,
                  ProjectResults& results) const;
    void projectU(State& state, Vector& uErrorEstimate, const ProjectOptions& options,
                  ProjectResults& results) const;
    void prescribe(State& state) const;
    bool prescribeQ(State& state) const;
    bool prescribeU(State& state) const;
    /// Needs stage Velocity.
    carom::ConstraintRank calcConstraintRank(const State& state) const;
    /// Throws if no acceleration can satisfy the constraints, allowing for a State that is off them
    /// by the tolerance. Needs stage Acceleration.
    void requireConsistentAccelerations(const State& state, Real tolerance) const;

    // Products with the N of qdot = N(q) u, and with its pseudo-inverse. They need stage Position.

    void multiplyByN(const State& state, const Vector& u, Vector& dq) const;
    void multiplyByNTranspose(const State& state, const Vector& fq, Vector& fu) const;
    void multiplyByNPInv(const State& state, const Vector& dq, Vector& u) const;
    void multiplyByNPInvTranspose(const State& state, const Vector& fu, Vector& fq) const;

    // Events, as a TimeStepper drives them.

    void handleEvents(State& state, Event::Cause cause, const Array_<EventId>& ids,
                      const HandleEventsOptions& options, HandleEventsResults& results) const;
    void reportEvents(const State& state, Event::Cause cause, const Array_<EventId>& ids) const;
    /// These tell the subsystems that the State may jump between them, as it does in handleEvents.
    void beginJump(const State& state) const;
    void endJump(State& state) const;
    /// One entry for each of state.getEventTriggers().
    void calcEventTriggerInfo(const State& state, Array_<EventTriggerInfo>& infos) const;
    void calcTimeOfNextScheduledEvent(const State& state, Real& time, Array_<EventId>& ids,
                                      bool includeCurrentTime) const;
    void calcTimeOfNextScheduledReport(const State& state, Real& time, Array_<EventId>& ids,
                                       bool includeCurrentTime) const;
    /// False if it is known that neither of those two can ever give a time.
    bool maySchedule() const;
    EventId registerEvent(const State& state, const carom::detail::EventRecord& record) const;

    // Checkpoints, as a TimeStepper makes them.

    /// Saves the structure, or throws if the archive has another.
    void transferStructure(carom::Archive& archive) const;
    /// The members of handlers, reporters and subsystems.
    void transferMembers(carom::Archive& archive) const;
    /// The variables of a State, which is left realized through Instance at least.
    void transferVariables(carom::Archive& archive, State& state) const;
    // These tell this model from another of the same structure.
    std::vector<Real> listParameters() const;
    std::vector<Real> calcResults(const State& state) const;

    /// Names an entry of y for a message, such as "u[4] (u[0] of body 3, a Pin)".
    std::string describeVariable(const State& state, int yIndex) const;
    /// Expires when the System is destroyed.
    std::weak_ptr<const void> getLifetime() const { return guts_; }

private:
    Guts& guts() const {
        if (!guts_) [[unlikely]]
            carom::detail::failEmptyHandle("System");
        return *guts_;
    }
    void realizeUpTo(const State& state, Stage stage) const;
    void realizeStage(const State& state, Stage stage) const;
    void claim(const State& state) const;
    static void transferDiscrete(carom::Archive& archive, const State& state, bool ofStageModel);

    std::shared_ptr<Guts> guts_;
    CoordinateDirection up_ = YAxis;
    bool uniformBackground_ = false;
    bool hasTimeAdvancedEvents_ = false;
    Real timeScale_ = 0.1;
    Real lengthScale_ = 1;
};

/// The base class of Systems. Each realize…Impl runs before the subsystems', and returns 0 for
/// success. The event methods default to asking the subsystems.
class System::Guts {
public:
    explicit Guts(const String& name = "<NONAME>", const String& version = "0.0.0");
    /// The copy has no subsystems.
    Guts(const Guts& other) : Guts(other.name_, other.version_) {}
    Guts& operator=(const Guts&) = delete;
    virtual ~Guts();

    const String& getName() const { return name_; }
    const String& getVersion() const { return version_; }
    const System& getSystem() const;
    System& updSystem() { return const_cast<System&>(getSystem()); }
    int getNumSubsystems() const { return getSystem().getNumSubsystems(); }
    const Subsystem& getSubsystem(SubsystemIndex index) const {
        return getSystem().getSubsystem(index);
    }
    Subsystem& updSubsystem(SubsystemIndex index) { return updSystem().updSubsystem(index); }
    const State& getDefaultState() const { return getSystem().getDefaultState(); }
    bool systemTopologyHasBeenRealized() const { return isRealized_; }
    void invalidateSystemTopologyCache() const { getSystem().invalidateSystemTopologyCache(); }
    Guts* clone() const { return cloneImpl(); }
    /// Subsystems are realized in the order of adoption, then the late ones, and the default one
    /// last. This moves one first.
    void realizeFirst(SubsystemIndex index);

protected:
    virtual Guts* cloneImpl() const { carom::detail::failUnimplemented("System::Guts::cloneImpl"); }

    virtual int realizeTopologyImpl(State&) const { return 0; }
    virtual int realizeModelImpl(State&) const { return 0; }
    virtual int realizeInstanceImpl(const State&) const { return 0; }
    virtual int realizeTimeImpl(const State&) const { return 0; }
    virtual int realizePositionImpl(const State&) const { return 0; }
    virtual int realizeVelocityImpl(const State&) const { return 0; }
    virtual int realizeDynamicsImpl(const State&) const { return 0; }
    virtual int realizeAccelerationImpl(const State&) const { return 0; }
    virtual int realizeReportImpl(const State&) const { return 0; }

    /// These default to the identity, if q and u have the same size.
    virtual void multiplyByNImpl(const State& state, const Vector& u, Vector& dq) const;
    virtual void multiplyByNTransposeImpl(const State& state, const Vector& fq, Vector& fu) const;
    virtual void multiplyByNPInvImpl(const State& state, const Vector& dq, Vector& u) const;
    virtual void multiplyByNPInvTransposeImpl(const State& state, const Vector& fu,
                                              Vector& fq) const;

    /// These return whether they changed anything.
    virtual bool prescribeQImpl(State&) const { return false; }
    virtual bool prescribeUImpl(State&) const { return false; }
    virtual void projectQImpl(State&, Vector&, const ProjectOptions&,
                              ProjectResults& results) const {
        results.setExitStatus(ProjectResults::Succeeded);
    }
    virtual void projectUImpl(State&, Vector&, const ProjectOptions&,
                              ProjectResults& results) const {
        results.setExitStatus(ProjectResults::Succeeded);
    }

    virtual carom::ConstraintRank calcConstraintRankImpl(const State&) const { return {}; }
    virtual void requireConsistentAccelerationsImpl(const State&, Real /*tolerance*/) const {}

    virtual void handleEventsImpl(State& state, Event::Cause cause, const Array_<EventId>& ids,
                                  const HandleEventsOptions& options,
                                  HandleEventsResults& results) const;
    virtual int reportEventsImpl(const State& state, Event::Cause cause,
                                 const Array_<EventId>& ids) const;
    virtual int calcEventTriggerInfoImpl(const State& state, Array_<EventTriggerInfo>& infos) const;
    virtual int calcTimeOfNextScheduledEventImpl(const State& state, Real& time,
                                                 Array_<EventId>& ids,
                                                 bool includeCurrentTime) const;
    virtual int calcTimeOfNextScheduledReportImpl(const State& state, Real& time,
                                                  Array_<EventId>& ids,
                                                  bool includeCurrentTime) const;

    /// True promises that the two above are not overridden, which spares them if no subsystem needs
    /// them.
    virtual bool leavesScheduleToSubsystemsImpl() const { return false; }

    /// What an entry of y is to the user, or nothing.
    virtual std::string describeVariableImpl(const State&, int /*yIndex*/) const { return {}; }

private:
    friend class System;

    int realize(const State& state, Stage stage) const;
    template <class Visit>
    void forEachOwner(Event::Cause cause, const Array_<EventId>& ids, Visit visit) const;
    template <class Query> int findEarliest(Real& time, Array_<EventId>& ids, Query query) const;

    String name_;
    String version_;
    System* system_ = nullptr;
    std::vector<std::shared_ptr<Subsystem::Guts>> subsystems_;
    std::vector<const Subsystem::Guts*> realizationOrder_;
    std::array<std::vector<const Subsystem::Guts*>, Stage::NValid> activeAt_; // In that order.
    std::vector<const Subsystem::Guts*> schedulers_;
    std::vector<carom::detail::EventRecord> events_; // By EventId.
    carom::detail::TopologyTag topology_;
    bool isRealized_ = false;
    bool maySchedule_ = true;
    State defaultState_;
};

inline bool System::maySchedule() const { return guts().maySchedule_; }

} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// The first subsystem whose Guts are of a type, or null.
template <class Guts> const Guts* findGuts(const System& system) {
    for (SubsystemIndex i(0); i < system.getNumSubsystems(); ++i)
        if (const auto* found =
                dynamic_cast<const Guts*>(&system.getSubsystem(i).getSubsystemGuts()))
            return found;
    return nullptr;
}

} // namespace carom::detail
