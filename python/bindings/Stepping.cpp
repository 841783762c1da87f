// What every System has: realization, events, a replay, and the TimeStepper.
#include "Bindings.h"
#include "Interrupts.h"

namespace carom::python {

namespace {

Action toAction(const Callback& callback) {
    return [callback](State& state) {
        const auto result = callback.call<py::object>(state, true);
        py::detail::make_caster<bool>
            stops; // Without conversion it takes only Python's and NumPy's bool.
        return stops.load(result, false) && static_cast<bool&>(stops) ? Then::Stop : Then::Continue;
    };
}

template <class Base> struct OnSchedule : Base {
    OnSchedule(Callback givenNext, Callback givenAction)
        : next(std::move(givenNext)), action(std::move(givenAction)) {}
    Real getNextEventTime(const State& state, bool includeCurrentTime) const override {
        return next.call<Real>(state, false, includeCurrentTime);
    }

    Callback next, action;
};
struct HandlerOnSchedule : OnSchedule<ScheduledEventHandler> {
    using OnSchedule::OnSchedule;
    void handleEvent(State& state, Real, bool& stops) const override {
        stops = toAction(action)(state) == Then::Stop;
    }
};
struct ReporterOnSchedule : OnSchedule<ScheduledEventReporter> {
    using OnSchedule::OnSchedule;
    void handleEvent(const State& state) const override { action.call(state, false); }
};

System& idleSystem(const py::object& system) {
    requireIdle(system.cast<System&>());
    return system.cast<System&>();
}

void bindEvents(py::class_<System, std::shared_ptr<System>>& systems) {
    for (const bool isHandler : {true, false}) {
        const std::string verb = isHandler ? "handle" : "report";
        systems.def(
            (verb + "When").c_str(),
            [=](const py::object& self, const py::function& witness, const py::function& action,
                const std::string& direction, Stage::Level stage) {
                System& system = idleSystem(self);
                const Trigger trigger{Callback(self, witness).asValue(),
                                      choose<Event::Trigger>("direction", direction,
                                                             {{"falling", Event::Falling},
                                                              {"rising", Event::Rising},
                                                              {"crossing", Event::AnySignChange}}),
                                      stage};
                const Callback own(self, action);
                isHandler ? handleWhen(system, trigger, toAction(own))
                          : reportWhen(system, trigger, own.asObserver());
            },
            "witness"_a, "action"_a, "direction"_a = "crossing", "stage"_a = Stage::Velocity);
        systems.def((verb + "Every").c_str(),
                    [=](const py::object& self, Real interval, const py::function& action) {
                        System& system = idleSystem(self);
                        const Callback own(self, action);
                        isHandler ? handleEvery(system, interval, toAction(own))
                                  : reportEvery(system, interval, own.asObserver());
                    },
                    "interval"_a, "action"_a);
        systems.def(
            (verb + "OnSchedule").c_str(),
            [=](const py::object& self, const py::function& nextTime, const py::function& action) {
                System& system = idleSystem(self);
                const Callback next(self, nextTime), own(self, action);
                isHandler
                    ? system.addEventHandler(std::make_unique<HandlerOnSchedule>(next, own))
                    : system.addEventReporter(std::make_unique<ReporterOnSchedule>(next, own));
            },
            "nextTime"_a, "action"_a);
    }
    systems.def(
        "addEventHandler",
        [](const py::object& self, const py::object& own) { own.attr("_addAsHandler")(self); },
        "handler"_a);
    systems.def(
        "addEventReporter",
        [](const py::object& self, const py::object& own) { own.attr("_addAsReporter")(self); },
        "reporter"_a);
}

struct Replay {
    std::string toHtml() const {
        const std::string path = view.writeReplay();
        if (path.empty()) return "<p>There is no replay, because CAROM_VIEW is off.</p>";
        const py::object page = py::cast(std::filesystem::path(path)).attr("read_text")("utf-8");
        return R"(<iframe sandbox="allow-scripts allow-downloads" style="width:100%;height:600px;border:0" srcdoc=")" +
               py::module_::import("html").attr("escape")(page).cast<std::string>() +
               R"("></iframe>)";
    }

    std::shared_ptr<System> system;
    Visualizer view;
};

using Maker = std::unique_ptr<Integrator> (*)(const System&, std::optional<Real>);

template <class Method>
std::unique_ptr<Integrator> makeAdaptive(const System& system, std::optional<Real> step) {
    auto integrator = std::make_unique<Method>(system);
    if (step) integrator->setFixedStepSize(*step);
    return integrator;
}
template <class Method>
std::unique_ptr<Integrator> makeScheme(const System& system, std::optional<Real> step) {
    if (!step) throw py::value_error("This method takes steps of a fixed size. Give step.");
    return std::make_unique<Method>(system, *step);
}

class Stepper {
public:
    Stepper(const py::object& system, const std::string& method, Real accuracy,
            std::optional<Real> step, std::optional<Real> maximumStep)
        : owner_(system), system_(system.cast<std::shared_ptr<System>>()),
          integrator_(findMaker(method)(*system_, step)), stepper_(*system_, *integrator_) {
        integrator_->setAccuracy(accuracy);
        if (maximumStep) integrator_->setMaximumStepSize(*maximumStep);
    }

    const Integrator& integrator() const { return *integrator_; }
    TimeStepper& idle() {
        requireIdle(*system_);
        return stepper_;
    }
    StateHandle copyState() {
        StateHandle copy(idle().getState());
        system_->realize(copy.get(), Stage::Velocity);
        return copy;
    }

private:
    static Maker findMaker(const std::string& method) {
        return choose<Maker>("method", method,
                             {{"DormandPrince", makeAdaptive<DormandPrinceIntegrator>},
                              {"RungeKuttaMerson", makeAdaptive<RungeKuttaMersonIntegrator>},
                              {"Verlet", makeAdaptive<VerletIntegrator>},
                              {"CPodes", makeAdaptive<CPodesIntegrator>},
                              {"Ida", makeAdaptive<IdaIntegrator>},
                              {"Hem5", makeAdaptive<Hem5Integrator>},
                              {"MoreauJean", makeScheme<MoreauJeanIntegrator>},
                              {"SchatzmanPaoli", makeScheme<SchatzmanPaoliIntegrator>},
                              {"D1MinusLinear", makeScheme<D1MinusLinearIntegrator>},
                              {"RigidContact", makeScheme<RigidContactIntegrator>}});
    }

    py::object owner_; // Of the callbacks.
    std::shared_ptr<System> system_;
    std::unique_ptr<Integrator> integrator_;
    TimeStepper stepper_;
};

} // namespace

void bindStepping(py::module_& module) {
    using Path = std::filesystem::path;
    py::class_<Replay>(module, "Replay")
        .def("write", [](const Replay& own) { return own.view.writeReplay(); })
        .def("_repr_html_", &Replay::toHtml);

    py::class_<System, std::shared_ptr<System>> systems(module, "System", py::dynamic_attr());
    systems
        .def("realizeTopology",
             [](const System& system) { return StateHandle(system.realizeTopology()); })
        .def(
            "realize",
            [](const System& system, const StateHandle& state, Stage::Level stage) {
                system.realize(state.get(), stage);
            },
            "state"_a, "stage"_a = Stage::Acceleration)
        .def(
            "recordReplay",
            [](const py::object& self, const Path& file, Real interval, const std::string& up) {
                System& system = idleSystem(self).setUpDirection(
                    choose<CoordinateAxis>("axis", up, {{"x", XAxis}, {"y", YAxis}, {"z", ZAxis}}));
                return Replay{self.cast<std::shared_ptr<System>>(),
                              recordReplay(system, interval).setReplayFile(file)};
            },
            "file"_a = "replay.html", "interval"_a = 0.02, "up"_a = "z");
    bindEvents(systems);

    py::class_<Stepper>(module, "TimeStepper")
        .def(py::init([](const py::object& system, const std::string& method, Real accuracy,
                         std::optional<Real> step, std::optional<Real> maximumStep) {
                 if (!py::isinstance<System>(system))
                     throw py::type_error("A TimeStepper takes a System first.");
                 return std::make_unique<Stepper>(system, method, accuracy, step, maximumStep);
             }),
             "system"_a, "method"_a = "DormandPrince", py::kw_only(), "accuracy"_a = 1e-6,
             "step"_a = py::none(), "maximumStep"_a = py::none())
        .def(
            "initialize",
            [](Stepper& own, const StateHandle& state) { own.idle().initialize(state.get()); },
            "state"_a)
        .def(
            "stepTo",
            [](Stepper& own, Real time) {
                own.idle().stepTo(time);
                return own.copyState();
            },
            "time"_a, py::call_guard<InterruptibleBetweenSteps>())
        .def("getState", &Stepper::copyState)
        .def("isSimulationOver",
             [](const Stepper& own) { return own.integrator().isSimulationOver(); })
        .def("getNumStepsTaken",
             [](const Stepper& own) { return own.integrator().getNumStepsTaken(); })
        .def(
            "saveCheckpoint",
            [](Stepper& own, const Path& path) { own.idle().saveCheckpoint(path); }, "path"_a)
        .def(
            "restoreCheckpoint",
            [](Stepper& own, const Path& path) { own.idle().restoreCheckpoint(path); }, "path"_a);
}

} // namespace carom::python
