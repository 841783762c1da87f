// What the parts of the module share: who owns what, and how the engine calls Python.
//
// Whatever points into a System shares its ownership, so no order of deletion matters. Callbacks
// belong to the System's Python object instead, where the garbage collector can see their cycles.
#pragma once

#include "Arrays.h"

namespace carom::python {

/// It is no std::exception, so the engine never takes it for a failed step that it might retry.
struct PythonFailure {
    std::exception_ptr original;
};

template <class Function> auto inPython(Function function) {
    try {
        return function();
    } catch (const std::exception&) {
        throw PythonFailure{std::current_exception()};
    }
}

/// A State of Python's own, or one that the engine has lent for the length of a callback.
class StateHandle {
public:
    explicit StateHandle(State state) : own_(std::move(state)) {}
    StateHandle(const State* lent, bool isWritable) : lent_(lent), isWritable_(isWritable) {}

    const State& get() const { return lent_ ? *lent_ : own_; }
    State& upd();
    /// Ends the loan, with a copy.
    void detach();

private:
    State own_;
    const State* lent_ = nullptr;
    bool isWritable_ = true;
};

/// A Python function of a State.
class Callback {
public:
    Callback(const py::object& system, const py::function& function);

    template <class Result = void, class... More>
    Result call(const State& state, bool isWritable, More... more) const {
        return inPython([&] {
            const Loan loan(*system_, state, isWritable);
            const py::object result = function_()(loan.handle, more...);
            if constexpr (!std::is_void_v<Result>) return result.cast<Result>();
        });
    }
    Observer asObserver() const {
        return [own = *this](const State& state) { own.call(state, false); };
    }
    std::function<Real(const State&)> asValue() const {
        return [own = *this](const State& state) { return own.call<Real>(state, false); };
    }

private:
    struct Loan {
        Loan(const System& system, const State& state, bool isWritable);
        Loan(const Loan&) = delete;
        Loan& operator=(const Loan&) = delete;
        ~Loan();

        const System* busy;
        py::object handle;
        StateHandle* lent;
    };

    const System* system_;
    py::weakref function_;
};

/// Throws from within one of the System's callbacks, where a change would pull the run's ground
/// away.
void requireIdle(const System& system);
void warn(const std::vector<std::string>& sentences);

/// Looks a name up among pairs of names and values.
template <class Value>
Value choose(const char* what, const std::string& name,
             std::initializer_list<std::pair<const char*, Value>> choices) {
    std::string names;
    for (const auto& [own, value] : choices) {
        if (own == name) return value;
        names += (names.empty() ? "" : ", ") + std::string(own);
    }
    throw py::value_error("There is no " + std::string(what) + " \"" + name +
                          "\". Give one of: " + names + ".");
}

struct Mechanism : MultibodySystem {
    SimbodyMatterSubsystem matter{*this};
    GeneralForceSubsystem forces{*this};
    RigidContactSubsystem contact; ///< Once there is a shape.
};

void bindStates(py::module_& module);
void bindStepping(py::module_& module);
void bindMultibody(py::module_& module);
void bindGraph(py::module_& module);
void bindAnalyses(py::module_& module);
void bindSolvers(py::module_& module);

} // namespace carom::python
