// Handlers and reporters made from lambdas.
#pragma once

#include "SimTKcommon/system/System.h"

#include <functional>

namespace carom {

/// A witness function, and the sign changes of it that trigger an event.
struct Trigger {
    std::function<Real(const State&)> witness;
    Event::Trigger direction = Event::AnySignChange;
    Stage stage = Stage::Velocity; ///< What the witness needs realized.
};

inline Trigger falling(std::function<Real(const State&)> witness, Stage stage = Stage::Velocity) {
    return {std::move(witness), Event::Falling, stage};
}
inline Trigger rising(std::function<Real(const State&)> witness, Stage stage = Stage::Velocity) {
    return {std::move(witness), Event::Rising, stage};
}
inline Trigger crossing(std::function<Real(const State&)> witness, Stage stage = Stage::Velocity) {
    return {std::move(witness), Event::AnySignChange, stage};
}

enum class Then { Continue, Stop };

/// A function of a State& that returns nothing, or returns whether the run goes on.
class Action {
public:
    template <std::invocable<State&> Function>
    Action(Function function) : isMutable_(!std::invocable<const Function&, State&>) {
        if constexpr (std::is_void_v<std::invoke_result_t<Function&, State&>>)
            function_ = [function = std::move(function)](State& state) mutable {
                function(state);
                return Then::Continue;
            };
        else function_ = std::move(function);
    }
    Then operator()(State& state) const { return function_(state); }
    /// May a call change the function itself?
    bool isMutable() const { return isMutable_; }

private:
    bool isMutable_;
    std::function<Then(State&)> function_;
};

using Observer = std::function<void(const State&)>;

// Each adds a handler or reporter, so call them before realizeTopology(). Intervals are counted
// from time zero, which is included.
void handleWhen(System& system, Trigger trigger, Action action);
void handleEvery(System& system, Real interval, Action action);
void handleAt(System& system, Real time, Action action);
void stopWhen(System& system, Trigger trigger);
void reportWhen(System& system, Trigger trigger, Observer observer);
void reportEvery(System& system, Real interval, Observer observer);
void reportAt(System& system, Real time, Observer observer);

/// Has checkpoints save and restore a variable of the program's, such as one that a lambda refers
/// to. It must outlive the runs.
template <class T> void keepInCheckpoints(System& system, const std::string& name, T& variable) {
    system.updDefaultSubsystem().addToCheckpoints(
        name, [&variable](Archive& archive) { archive(variable); });
}

} // namespace carom
