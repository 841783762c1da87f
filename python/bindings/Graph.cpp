// The model graph: dynamical systems, relations, laws and interactions.
#include "Bindings.h"

namespace carom::python {

namespace {

template <class Type, class... Bases>
using SharedClass = py::class_<Type, Bases..., std::shared_ptr<Type>>;
using MaybeVector = std::optional<Vector>;

SP::SiconosVector share(const MaybeVector& vector) {
    return vector ? makeVector(*vector) : nullptr;
}
SP::SimpleMatrix share(const py::object& matrix) {
    return matrix.is_none() ? nullptr : makeMatrix(SimpleMatrix(toMatrix(matrix)));
}

/// The engine's functions fill a result of the right size, where Python's return one.
template <class Result, class... Arguments>
std::function<void(Arguments..., Result&)> filling(const py::function& function) {
    return [function](Arguments... arguments, Result& result) {
        inPython([&] {
            const auto found = function(arguments...).template cast<Result>();
            if (found.nrow() != result.nrow() || found.ncol() != result.ncol())
                throw py::value_error(py::str("{} returns {} by {} numbers. Return {} by {}.")
                                          .format(function, found.nrow(), found.ncol(),
                                                  result.nrow(), result.ncol()));
            result = found;
        });
    };
}

void bindDynamicalSystems(py::module_& module) {
    using In = const Vector&;
    using Any = const py::object&;
    SharedClass<DynamicalSystem>(module, "DynamicalSystem")
        .def(
            "setInput",
            [](const DynamicalSystem& own, StateHandle& state, In input) {
                own.setInput(state.upd(), input);
            },
            "state"_a, "input"_a);
    SharedClass<SecondOrderDS, DynamicalSystem>(module, "SecondOrderDS")
        .def(
            "getQ",
            [](const SecondOrderDS& own, const StateHandle& state) {
                return own.getQ(state.get());
            },
            "state"_a)
        .def(
            "getVelocity",
            [](const SecondOrderDS& own, const StateHandle& state) {
                return own.getVelocity(state.get());
            },
            "state"_a)
        .def(
            "setQ",
            [](const SecondOrderDS& own, StateHandle& state, In q) { own.setQ(state.upd(), q); },
            "state"_a, "q"_a)
        .def(
            "setVelocity",
            [](const SecondOrderDS& own, StateHandle& state, In v) {
                own.setVelocity(state.upd(), v);
            },
            "state"_a, "v"_a);
    const auto loaded = [](auto system, const MaybeVector& force) {
        if (force) system->setFExtPtr(share(force));
        return system;
    };
    SharedClass<LagrangianLinearTIDS, SecondOrderDS>(module, "LagrangianLinearTIDS")
        .def(py::init([=](In q0, In v0, Any mass, Any K, Any C, const MaybeVector& force) {
                 return loaded(std::make_shared<LagrangianLinearTIDS>(
                                   makeVector(q0), makeVector(v0), share(mass), share(K), share(C)),
                               force);
             }),
             "q0"_a, "v0"_a, "mass"_a, py::kw_only(), "K"_a = py::none(), "C"_a = py::none(),
             "fExt"_a = py::none());
    SharedClass<LagrangianDS, SecondOrderDS>(module, "LagrangianDS")
        .def(py::init([](In q0, In v0, const py::function& mass, const py::function& internal) {
                 auto system = std::make_shared<LagrangianDS>(makeVector(q0), makeVector(v0));
                 system->setComputeMassFunction(filling<Matrix, In>(mass));
                 system->setComputeFIntFunction(filling<Vector, Real, In, In>(internal));
                 return system;
             }),
             "q0"_a, "v0"_a, "mass"_a, "fInt"_a);
    SharedClass<NewtonEulerDS, SecondOrderDS>(module, "NewtonEulerDS")
        .def(py::init([=](In q0, In twist0, Real mass, Any inertia, const MaybeVector& force) {
                 return loaded(std::make_shared<NewtonEulerDS>(makeVector(q0), makeVector(twist0),
                                                               mass, share(inertia)),
                               force);
             }),
             "q0"_a, "twist0"_a, "mass"_a, "inertia"_a, py::kw_only(), "fExt"_a = py::none());
    SharedClass<FirstOrderLinearDS, DynamicalSystem>(module, "FirstOrderLinearDS")
        .def(py::init([](In x0, Any A, const MaybeVector& b) {
                 return std::make_shared<FirstOrderLinearDS>(makeVector(x0), share(A), share(b));
             }),
             "x0"_a, "A"_a = py::none(), "b"_a = py::none())
        .def(
            "getX",
            [](const FirstOrderLinearDS& own, const StateHandle& state) {
                return own.getX(state.get());
            },
            "state"_a);
}

void bindRelationsAndLaws(py::module_& module) {
    using In = const Vector&;
    using Any = const py::object&;
    const SharedClass<Relation> relations(module, "Relation");
    SharedClass<LagrangianLinearTIR, Relation>(module, "LagrangianLinearTIR")
        .def(py::init([](Any C, const MaybeVector& e) {
                 return std::make_shared<LagrangianLinearTIR>(share(C), share(e));
             }),
             "C"_a, "e"_a = py::none());
    SharedClass<LagrangianScleronomousR, Relation>(module, "LagrangianScleronomousR")
        .def(py::init([](const py::function& h, const py::function& jachq) {
                 return std::make_shared<LagrangianScleronomousR>(filling<Vector, In>(h),
                                                                  filling<Matrix, In>(jachq));
             }),
             "h"_a, "jachq"_a);
    SharedClass<NewtonEulerR, Relation>(module, "NewtonEulerR")
        .def(py::init([](const py::function& h, const py::function& jachq) {
                 return std::make_shared<NewtonEulerR>(filling<Vector, In>(h),
                                                       filling<Matrix, In>(jachq));
             }),
             "h"_a, "jachq"_a);
    SharedClass<FirstOrderLinearTIR, Relation>(module, "FirstOrderLinearTIR")
        .def(py::init([](Any C, Any B, Any D, const MaybeVector& e) {
                 auto relation = std::make_shared<FirstOrderLinearTIR>(share(C), share(B));
                 relation->setDPtr(share(D));
                 relation->setEPtr(share(e));
                 return relation;
             }),
             "C"_a, "B"_a, "D"_a = py::none(), "e"_a = py::none());

    const SharedClass<NonSmoothLaw> laws(module, "NonSmoothLaw");
    SharedClass<NewtonImpactNSL, NonSmoothLaw>(module, "NewtonImpactNSL")
        .def(py::init([](Real e, int size) { return std::make_shared<NewtonImpactNSL>(size, e); }),
             "e"_a = 0, "size"_a = 1);
    SharedClass<NewtonImpactFrictionNSL, NonSmoothLaw>(module, "NewtonImpactFrictionNSL")
        .def(py::init<Real, Real, Real, int>(), "en"_a, "et"_a, "mu"_a, "size"_a);
    SharedClass<ComplementarityConditionNSL, NonSmoothLaw>(module, "ComplementarityConditionNSL")
        .def(py::init<int>(), "size"_a);
    SharedClass<EqualityConditionNSL, NonSmoothLaw>(module, "EqualityConditionNSL")
        .def(py::init<int>(), "size"_a);
    SharedClass<RelayNSL, NonSmoothLaw>(module, "RelayNSL")
        .def(py::init<int, Real, Real>(), "size"_a, "lb"_a = -1, "ub"_a = 1);
}

} // namespace

void bindGraph(py::module_& module) {
    using Graph = NonSmoothDynamicalSystem;
    bindDynamicalSystems(module);
    bindRelationsAndLaws(module);
    SharedClass<Interaction> interactions(module, "Interaction");
    interactions.def(py::init<SP::NonSmoothLaw, SP::Relation>(), "law"_a.none(false),
                     "relation"_a.none(false));
    for (const auto& getter : {std::pair("getY", &Interaction::getY),
                               {"getRate", &Interaction::getRate},
                               {"getImpulse", &Interaction::getImpulse},
                               {"getForce", &Interaction::getForce}})
        interactions.def(
            getter.first,
            [get = getter.second](const Interaction& own, const StateHandle& state) {
                return (own.*get)(state.get());
            },
            "state"_a);

    SharedClass<Graph, System>(module, "NonSmoothDynamicalSystem", py::dynamic_attr())
        .def(py::init<Real>(), "t0"_a = 0)
        .def(
            "insertDynamicalSystem",
            [](Graph& graph, const SP::DynamicalSystem& system) {
                requireIdle(graph);
                graph.insertDynamicalSystem(system);
            },
            "system"_a.none(false))
        .def("link", &Graph::link, "interaction"_a.none(false), "first"_a.none(false),
             "second"_a = py::none())
        .def("removeInteraction", &Graph::removeInteraction, "interaction"_a.none(false))
        .def("useEventDrivenContact", [](Graph& graph) {
            requireIdle(graph);
            useEventDrivenContact(graph);
        });
}

} // namespace carom::python
