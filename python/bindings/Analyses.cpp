// Statics, linearization, decks, and the derivatives of a tree.
#include "Bindings.h"
#include "Interrupts.h"

#include <pybind11/complex.h>

namespace carom::python {

namespace {

Callback callbackOf(const Mechanism& system, const py::function& function) {
    return {py::cast(&system, py::return_value_policy::reference), function};
}

LinearModel linearizeAbout(const Mechanism& system, const StateHandle& state,
                           const std::vector<py::function>& inputs,
                           const std::vector<py::function>& outputs) {
    std::vector<LinearInput> ownInputs;
    std::vector<LinearOutput> ownOutputs(outputs.size());
    ownInputs.reserve(inputs.size());
    for (const py::function& input : inputs)
        ownInputs.emplace_back([own = callbackOf(system, input)](State& changed, Real amount) {
            own.call(changed, true, amount);
        });
    std::ranges::transform(outputs, ownOutputs.begin(), [&](const py::function& output) {
        return callbackOf(system, output).asValue();
    });
    return linearize(system, state.get(), ownInputs, ownOutputs);
}

void bindLinearModels(py::module_& module) {
    py::class_<Mode>(module, "Mode")
        .def_readonly("eigenvalue", &Mode::eigenvalue)
        .def_readonly("shape", &Mode::shape)
        .def_property_readonly("naturalFrequency", &Mode::naturalFrequency)
        .def_property_readonly("dampingRatio", &Mode::dampingRatio);
    py::class_<LinearModel>(module, "LinearModel")
        .def_readonly("A", &LinearModel::A)
        .def_readonly("B", &LinearModel::B)
        .def_readonly("C", &LinearModel::C)
        .def_readonly("D", &LinearModel::D)
        .def("findModes", findModes)
        .def(
            "calcFrequencyResponse",
            [](const LinearModel& model, Real frequency) {
                const FrequencyResponse response = calcFrequencyResponse(model, frequency);
                return std::pair(response.gain, response.phase);
            },
            "frequency"_a);
    module.def("linearize", linearizeAbout, "system"_a, "state"_a, "inputs"_a = py::tuple(),
               "outputs"_a = py::tuple());
}

struct Derivatives {
    std::shared_ptr<Mechanism> system;
    DynamicsDerivatives own;
};

void bindTrees(py::module_& module) {
    py::class_<DynamicsSlopes>(module, "DynamicsSlopes")
        .def_readonly("value", &DynamicsSlopes::value)
        .def_readonly("byQ", &DynamicsSlopes::byQ)
        .def_readonly("byU", &DynamicsSlopes::byU)
        .def_readonly("byInput", &DynamicsSlopes::byInput);
    py::class_<Derivatives> derivatives(module, "DynamicsDerivatives");
    derivatives.def(py::init([](const std::shared_ptr<Mechanism>& system, const Vec3& gravity) {
                        return Derivatives{system, {system->matter, gravity}};
                    }),
                    "system"_a.none(false), "gravity"_a);
    const auto addPass = [&](const char* name, const char* input,
                             decltype(&DynamicsDerivatives::ofForwardDynamics) pass) {
        derivatives.def(
            name,
            [=](Derivatives& self, const StateHandle& state, const Vector& given) {
                self.system->realize(state.get(), Stage::Position);
                return (self.own.*pass)(state.get(), given);
            },
            "state"_a, py::arg(input));
    };
    addPass("ofForwardDynamics", "tau", &DynamicsDerivatives::ofForwardDynamics);
    addPass("ofInverseDynamics", "udot", &DynamicsDerivatives::ofInverseDynamics);

    py::class_<BatchDynamics>(module, "BatchDynamics")
        .def(py::init([](const Mechanism& system, const Vec3& gravity) {
                 return BatchDynamics(system.matter, gravity);
             }),
             "system"_a, "gravity"_a)
        .def(
            "calcAccelerations",
            [](const BatchDynamics& batch, const Matrix& q, const Matrix& u, const Matrix& tau) {
                Matrix udot;
                batch.calcAccelerations(q, u, tau, udot);
                return udot;
            },
            "q"_a, "u"_a, "tau"_a);
}

} // namespace

void bindAnalyses(py::module_& module) {
    using Times = const std::vector<Real>&;
    const py::call_guard<Interruptible> interruptible;
    bindLinearModels(module);
    bindTrees(module);
    module
        .def(
            "assemble",
            [](const Mechanism& system, StateHandle& state) { assemble(system, state.upd()); },
            "system"_a, "state"_a)
        .def(
            "findEquilibrium",
            [](const Mechanism& system, StateHandle& state) {
                return findEquilibrium(system, state.upd()).multipliers;
            },
            "system"_a, "state"_a, interruptible)
        .def(
            "analyzeQuasiStatics",
            [](const Mechanism& system, StateHandle& state, Times times,
               const py::function& observer) {
                analyzeQuasiStatics(system, state.upd(), times,
                                    callbackOf(system, observer).asObserver());
            },
            "system"_a, "state"_a, "times"_a, "observer"_a, interruptible)
        .def(
            "runDeck",
            [](const std::filesystem::path& path, const Mechanism& system, StateHandle& state,
               const py::function& observer) {
                requireIdle(system);
                const Deck deck = readDeck(path);
                warn(deck.notices);
                std::vector<LinearModel> models;
                for (const AnalysisResult& result : runDeck(
                         deck, system, state.upd(), {callbackOf(system, observer).asObserver()}))
                    if (result.type == Analysis::Type::Linear) models.push_back(result.linearModel);
                return models;
            },
            "path"_a, "system"_a, "state"_a, "observer"_a, interruptible);
}

} // namespace carom::python
