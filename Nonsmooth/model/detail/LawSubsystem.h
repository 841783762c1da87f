// The base of the subsystems that have nonsmooth laws. It keeps their memory in the State, applies
// their forces, and runs the contact events.
#pragma once

#include "Nonsmooth/events/detail/ContactEvents.h"
#include "Simmath/integrators/detail/NonsmoothModel.h"

#include <optional>

namespace carom::detail {

class LawSubsystem : public Subsystem::Guts, public NonsmoothModel {
public:
    using Subsystem::Guts::Guts;

    void useEvents(const ImpulseSolverOptions& options);
    /// Has every other method refused, because it would ignore a part of the model.
    void reserveFor(const char* method, const char* part);

    /// The State's own, which is made when it is first needed. Needs stage Model.
    Assembler& path(const State& state) const { return work(state).path; }
    /// Laid out for the present model.
    const ContactMemory& memory(const State& state) const;
    /// As it is stored, which is the same once an integrator has the State. Invalidates Dynamics.
    ContactMemory& updMemory(State& state) const {
        return valueAs<ContactMemory>(updDiscreteVariable(state, memory_));
    }

    /// Of a site in the last step, or null if it has had none.
    const Real* findLastForces(const State& state, std::uint64_t id) const {
        const ContactMemory& stored = storedMemory(state);
        const ContactMemory::Slot* const slot = stored.find(id);
        return slot ? &stored.forces[slot->row] : nullptr;
    }
    /// Takes the memory over from a State of an earlier topology.
    void carryMemory(const State& from, State& to) const {
        updMemory(to) =
            valueAs<ContactMemory>(from.getDiscreteVariable(getMySubsystemIndex(), memory_));
    }

    // For the public handles. `site` counts among the provider's.
    Vector readGaps(const State& state, int site) const;
    Vector readRates(const State& state, int site) const;
    Vector readImpulses(const State& state, int site) const;
    Vector readForces(const State& state, int site) const;
    Vector readLawMemory(const State& state, int site) const;
    ContactStatus readStatus(const State& state, int site, int row) const;

    void start(State& state, const IntegrationMethod::Traits& method,
               Real constraintTolerance) const final;
    bool hasChanged(const State& state) const final;
    bool absorbJump(State& state) const final;
    Real calcLongestStep(const State& state) const final;
    void transferWarmStart(Archive& archive, const State& state) const final;

protected:
    virtual std::unique_ptr<ImpulseProvider> makeProvider(const State& state) const = 0;
    /// Derived classes call these from their own realize functions.
    void allocateLaws(State& state, int siteCount) const;
    void realizeLawForces(const State& state) const;

private:
    struct Work {
        Assembler path;
        std::uint64_t topology;
        int variableCount;
        ContactHandler handler{};
        ContactMemory spare{};
    };
    /// No copy of a State takes it along.
    struct WorkEntry {
        WorkEntry() = default;
        WorkEntry(const WorkEntry&) {}
        // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns nothing.
        WorkEntry& operator=(const WorkEntry&) { return *this; }
        ~WorkEntry() = default;
        std::unique_ptr<Work> work;
    };

    [[gnu::noinline]] std::unique_ptr<Work> makeWork(const State& state) const;
    CAROM_INLINE Work& work(const State& state) const {
        std::unique_ptr<Work>& own = valueAs<WorkEntry>(updCacheEntry(state, work_)).work;
        if (!own || own->topology != topology_ || own->variableCount != state.getNY()) [[unlikely]]
            own = makeWork(state);
        own->path.provider().refresh();
        return *own;
    }
    const ContactMemory& storedMemory(const State& state) const {
        return valueAs<ContactMemory>(getDiscreteVariable(state, memory_));
    }
    void applyLastForces(const State& state, Assembler& path, const ContactMemory& memory) const;
    void handleContacts(State& state) const;
    [[noreturn]] void refuse(const State& state, const char* method) const;

    bool isRealizedLateImpl() const final { return true; }
    bool schedulesNothingImpl() const final { return true; }
    void calcEventTriggerInfoImpl(const State& state, Array_<EventTriggerInfo>& infos) const final;
    void handleEventsImpl(State& state, Event::Cause cause, const Array_<EventId>& ids,
                          const HandleEventsOptions& options,
                          HandleEventsResults& results) const final;

    std::optional<ImpulseSolverOptions> eventOptions_;
    struct {
        std::string_view method, part;
    } reservation_;
    // Written by realizeTopology(), and only read afterwards.
    mutable std::uint64_t topology_ = 0;
    mutable DiscreteVariableIndex memory_;
    mutable CacheEntryIndex work_;
    mutable std::vector<EventId> events_;
};

} // namespace carom::detail
