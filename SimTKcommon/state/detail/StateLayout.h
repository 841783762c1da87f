// What a State holds, apart from the values. States that are alike share one layout.
#pragma once

#include "SimTKcommon/state/Stage.h"
#include "SimTKcommon/values/Index.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace SimTK::inline carom_abi {
SimTK_DEFINE_UNIQUE_INDEX_TYPE(SubsystemIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(DiscreteVariableIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(CacheEntryIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(QIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(UIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(ZIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(QErrIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(UErrIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(UDotErrIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(MultiplierIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(EventTriggerByStageIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(SystemYIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(SystemQIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(SystemUIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(SystemZIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(SystemQErrIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(SystemUErrIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(SystemUDotErrIndex);
SimTK_DEFINE_UNIQUE_INDEX_TYPE(SystemEventTriggerIndex);
} // namespace SimTK::inline carom_abi

namespace carom::detail {

/// The arrays of numbers in a State, in the order in which they lie in memory. Within each, the
/// subsystems' shares follow each other.
struct Part {
    enum Name {
        // Sized at stage Model.
        Q,
        U,
        Z,
        UWeights,
        ZWeights,
        QDot,
        UDot,
        ZDot,
        QDotDot,
        // Sized at stage Instance. There is one array of triggers for each stage.
        QErrWeights,
        UErrWeights,
        QErr,
        UErr,
        UDotErr,
        Multipliers,
        FirstTriggers,
        // These span several of the above.
        Y = FirstTriggers + Stage::NValid,
        YDot,
        YErr,
        Triggers,
        Count
    };
    static constexpr Name triggersOf(Stage stage) { return Name(int(FirstTriggers) + stage); }
};

/// Which realizeTopology() of which System a State belongs to.
struct TopologyTag {
    std::uint64_t id = 0;        ///< Unique in the process; 0 for a State that has none.
    std::uint64_t systemId = 0;  ///< Likewise.
    std::uint64_t structure = 0; ///< A hash. Systems that share it can exchange States.
};

struct SubsystemLayout {
    // `allocated` is the stage that was being realized. Invalidating it takes the resource away.
    struct Numbers {
        Stage allocated;
        Part::Name part;
        int count;
        std::vector<Real> initial;
    };
    struct Discrete {
        Stage allocated;
        Stage invalidates;
        CacheEntryIndex update;
    };
    struct Cached {
        Stage allocated;
        Stage dependsOn;
        Stage computedBy;
    };

    String name;
    String version;
    std::array<int, Part::Y>
        counts{}; ///< Of the parts that are allocated, as Q is and QDot is not.
    std::vector<Numbers> numbers;
    std::vector<Discrete> discrete;
    std::vector<Cached> cached;
};

struct StateLayout {
    std::vector<SubsystemLayout> subsystems;
    Stage lastAllocation; ///< No resource was allocated at a later stage.
    bool hasAutoUpdates = false;
};

} // namespace carom::detail
