// The stages in which a State is realized.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/values/String.h"

namespace SimTK::inline carom_abi {

/// Each stage may use the variables and results of those before it. Changing a variable
/// invalidates its stage and all later ones.
class Stage {
public:
    enum Level {
        Empty,
        Topology,
        Model,
        Instance,
        Time,
        Position,
        Velocity,
        Dynamics,
        Acceleration,
        Report,
        Infinity
    };
    static constexpr Level LowestValid = Empty, HighestValid = Infinity;
    static constexpr Level LowestRuntime = Model, HighestRuntime = Report;
    static constexpr int NValid = HighestValid + 1, NRuntime = HighestRuntime - LowestRuntime + 1;

    constexpr Stage(Level level = Empty) : level_(level) {}
    constexpr explicit Stage(int level) : level_(level) {
        if (level < 0 || level >= NValid) carom::detail::failIndex("Stage", level, NValid);
    }
    constexpr operator int() const { return level_; }

    constexpr Stage next() const { return Stage(level_ + 1); }
    constexpr Stage prev() const { return Stage(level_ - 1); }
    constexpr Stage& operator++() { return *this = next(); }
    constexpr Stage& operator--() { return *this = prev(); }
    constexpr Stage operator++(int) { return (++*this).prev(); }
    constexpr Stage operator--(int) { return (--*this).next(); }
    constexpr bool isInRuntimeRange() const {
        return LowestRuntime <= level_ && level_ <= HighestRuntime;
    }

    String getName() const { return name(); }
    const char* name() const {
        constexpr const char* names[] = {"Empty",        "Topology", "Model",    "Instance",
                                         "Time",         "Position", "Velocity", "Dynamics",
                                         "Acceleration", "Report",   "Infinity"};
        return names[level_];
    }
    void transfer(carom::Archive& archive) {
        archive(level_);
        archive.require(level_ >= 0 && level_ < NValid);
    }

private:
    int level_;
};

inline std::ostream& operator<<(std::ostream& out, Stage stage) { return out << stage.name(); }

} // namespace SimTK::inline carom_abi
