// State and Stage, and the lending of a State to a callback.
#include "Bindings.h"

namespace carom::python {

namespace {

std::vector<const System*> busySystems; // The interpreter's lock guards it.

/// A write to a copy would be lost in silence.
Numbers readOnly(const Vector& vector) {
    Numbers copy = ArrayForm<Vector>::write(vector);
    copy.attr("setflags")("write"_a = false);
    return copy;
}

} // namespace

State& StateHandle::upd() {
    if (!isWritable_)
        throw py::type_error("A reporter, a witness or a force cannot change its State. Use a "
                             "handler, or state.copy().");
    return const_cast<State&>(get());
}

void StateHandle::detach() {
    isWritable_ = true;
    own_ = *std::exchange(lent_, nullptr);
}

Callback::Callback(const py::object& system, const py::function& function)
    : system_(&system.cast<const System&>()) {
    // Not every callable can be referred to weakly.
    const py::object kept = py::module_::import("functools").attr("partial")(function);
    system.attr("__dict__").attr("setdefault")("_callbacks", py::list()).attr("append")(kept);
    function_ = py::weakref(kept, py::handle());
}

Callback::Loan::Loan(const System& system, const State& state, bool isWritable)
    : busy(&system), handle(py::cast(StateHandle(&state, isWritable))),
      lent(&handle.cast<StateHandle&>()) {
    busySystems.push_back(busy);
}

Callback::Loan::~Loan() {
    busySystems.erase(std::ranges::find(busySystems, busy));
    if (handle.ref_count() > 1) lent->detach();
}

void requireIdle(const System& system) {
    if (std::ranges::count(busySystems, &system) > 0)
        throw Exception::ErrorCheck("A System cannot be changed or stepped from within its own "
                                    "callback. Let the run return first.");
}

void bindStates(py::module_& module) {
    py::enum_<Stage::Level> stages(module, "Stage");
    for (int level = Stage::Topology; level <= Stage::Report; ++level)
        stages.value(Stage(level).getName().c_str(), Stage::Level(level));

    py::class_<StateHandle> states(module, "State");
    states.def_property(
        "time", [](const StateHandle& own) { return own.get().getTime(); },
        [](StateHandle& own, Real time) { own.upd().setTime(time); });
    using Getter = const Vector& (State::*)() const;
    const auto addVariable = [&](const char* name, Getter get, void (State::*set)(const Vector&)) {
        states.def_property(
            name, [=](const StateHandle& own) { return readOnly((own.get().*get)()); },
            [=](StateHandle& own, const Vector& values) { (own.upd().*set)(values); });
    };
    addVariable("q", &State::getQ, &State::setQ);
    addVariable("u", &State::getU, &State::setU);
    addVariable("z", &State::getZ, &State::setZ);
    const auto addResult = [&](const char* name, Getter get) {
        states.def_property_readonly(
            name, [=](const StateHandle& own) { return readOnly((own.get().*get)()); });
    };
    addResult("qdot", &State::getQDot);
    addResult("udot", &State::getUDot);
    addResult("multipliers", &State::getMultipliers);
    for (const char* name : {"copy", "__copy__"})
        states.def(name, [](const StateHandle& own) { return StateHandle(own.get()); });
}

} // namespace carom::python
