// A restored run must go on as if it had never stopped.
#include "examples/Bricard.h"
#include "examples/nonsmooth/DiodeBridge.h"
#include "tests/viewing/Support.h"

namespace carom::test {

/// A model, and all that its callbacks have seen.
struct Subject {
    virtual ~Subject() = default;
    virtual System& model() = 0;
    virtual State start() { return model().realizeTopology(); }

    void watch(Real interval) {
        reportEvery(model(), interval, [this](const State& state) { note(state); });
        keepInCheckpoints(model(), "trace", trace);
    }
    void note(const State& state) {
        trace.push_back(state.getTime());
        trace.insert(trace.end(), state.getY().begin(), state.getY().end());
    }

    std::vector<Real> trace;
    Real duration = 1;
};

/// Each kick is weaker than the last.
class Kicker final : public TriggeredEventHandler {
public:
    explicit Kicker(const MobilizedBody::Pin& arm)
        : TriggeredEventHandler(Stage::Position), arm_(arm) {}
    Real getValue(const State& state) const override { return arm_.getAngle(state) - 0.2; }
    void handleEvent(State& state, Real, bool&) const override {
        arm_.setRate(state, arm_.getRate(state) * (1 + 0.3 / ++count_));
    }
    void transfer(Archive& archive) override { archive(count_); }

private:
    MobilizedBody::Pin arm_;
    mutable int count_ = 0;
};

/// Quaternions, a constraint that is switched, a lock, a delay, noise, and all kinds of event.
struct Mechanism : Subject, World {
    Mechanism() {
        rod.setDisabledByDefault(true);
        addForce(forces, [this](const State& s, AppliedForces& applied) {
            applied.addAtMobility(arm, 0, delayed.getValue(s));
        });
        system.addEventHandler(new Kicker(arm));
        handleEvery(system, 0.23,
                    [this](State& s) { spring.setStiffness(s, 40 + noise.getValue()); });
        handleAt(system, 0.4, [this](State& s) {
            rod.setRodLength(s, tip.getBodyOriginLocation(s).norm());
            rod.enable(s);
        });
        handleAt(system, 0.85, [this](State& s) { rod.disable(s), arm.lock(s); });
        keepInCheckpoints(system, "noise", noise);
        watch(0.013);
    }
    System& model() override { return system; }
    State start() override {
        State state = system.realizeTopology();
        arm.setAngle(state, 0.7);
        tip.setUToFitAngularVelocity(state, Vec3(1, 2, 3));
        return state;
    }

    MobilizedBody::Pin arm{matter.Ground(), Vec3(0.3, 0, 0),
                           MassProperties(1, Vec3(0), Inertia(0.1)), Vec3(0, 0.5, 0)};
    MobilizedBody::Ball tip{arm, Transform(), MassProperties(0.5, Vec3(0), Inertia(0.1, 0.15, 0.2)),
                            Vec3(0.1, 0.4, 0)};
    Constraint::Rod rod{matter.Ground(), tip, 1};
    Force::MobilityLinearSpring spring{forces, arm, MobilizerQIndex(0), 40, 0};
    Measure::Delay delayed{forces, Measure::Sinusoid(forces, 1, 5), 0.05};
    Random::Gaussian noise;
};

struct RedundantLoop : Subject, Bricard {
    RedundantLoop() { watch(0.07); }
    System& model() override { return system; }
};

/// A spinning brick lands on four feet, and an arm on it strikes its stop.
struct Landing : Subject, World {
    Landing() {
        for (const Real x : {-0.2, 0.2})
            for (const Real z : {-0.1, 0.1})
                matter.adoptUnilateralContact(new PointPlaneContact(
                    matter.Ground(), YAxis, 0, brick, Vec3(x, -0.05, z), 0.3, 0.4, 0.3, 0));
        matter.adoptUnilateralContact(new HardStopLower(arm, MobilizerQIndex(0), -0.4, 0.5));
        useEventDrivenContact(system);
        duration = 0.5;
        watch(0.0123);
    }
    System& model() override { return system; }
    State start() override {
        State state = system.realizeTopology();
        brick.setQToFitTransform(state, {Rotation(0.1, UnitVec3(1, 0, 2)), Vec3(0, 0.1, 0)});
        brick.setUToFitVelocity(state, {Vec3(0, 1, 0), Vec3(0.8, 0, 0)});
        return state;
    }

    MobilizedBody::Free brick{matter.Ground(),
                              MassProperties(2, Vec3(0), UnitInertia::brick(0.2, 0.05, 0.1))};
    MobilizedBody::Pin arm{brick, Vec3(0, 0.2, 0), MassProperties(0.1, Vec3(0), Inertia(1e-4)),
                           Vec3(-0.1, 0, 0)};
};

struct Circuit : Subject, DiodeBridge {
    Circuit() {
        duration = 1e-3;
        watch(1.7e-5);
    }
    System& model() override { return system; }
};

struct Trial {
    std::string name;
    std::function<std::unique_ptr<Subject>()> makeSubject;
    std::function<std::unique_ptr<Integrator>(const System&)> makeIntegrator;
    Real accuracy = 1e-4;
    Real tolerance = 0;

    friend std::ostream& operator<<(std::ostream& out, const Trial& trial) {
        return out << trial.name;
    }
};

std::vector<Trial> trials() {
    std::vector<Trial> all;
    const auto add = [&]<class Kind>(std::type_identity<Kind>, const char* model,
                                     const Method& with) -> Trial& {
        return all.emplace_back(
            model + with.name, [] { return std::make_unique<Kind>(); }, with.make);
    };
    constexpr std::type_identity<Mechanism> mechanism;
    constexpr std::type_identity<Landing> landing;
    for (const Method& with : adaptiveOneStepMethods())
        add(mechanism, "", with).accuracy = with.order > 1 ? 1e-4 : 1e-3;
    add(mechanism, "", method<SemiExplicitEulerIntegrator>("SemiExplicitEuler", 1, 3e-3));
    add(mechanism, "", method<SemiImplicitEulerIntegrator>("SemiImplicitEuler", 1, 3e-3));
    add(mechanism, "", method<MoreauJeanIntegrator>("MoreauJean", 1, 3e-3));
    for (const Method& with : withMultistepMethods({})) {
        Trial& trial = add(mechanism, "", with);
        trial.accuracy = 1e-8;
        trial.tolerance = 1e-5; // What its whole run is good to at that accuracy.
    }
    add(std::type_identity<RedundantLoop>(), "Loop",
        method<RungeKuttaMersonIntegrator>("Merson", 4));
    add(landing, "Contact", method<MoreauJeanIntegrator>("MoreauJean", 1, 1e-3));
    add(landing, "Contact",
        method<MoreauJeanIntegrator>("Corrected", 1, 1e-3,
                                     SchemeOptions{.correctsPositions = true}));
    add(landing, "Contact", method<SchatzmanPaoliIntegrator>("SchatzmanPaoli", 1, 1e-3));
    add(landing, "Contact", method<D1MinusLinearIntegrator>("D1MinusLinear", 1, 1e-3));
    add(landing, "Contact", method<DormandPrinceIntegrator>("EventDriven", 5));
    add(std::type_identity<Circuit>(), "Circuit",
        method<EulerMoreauIntegrator>("EulerMoreau", 1, 2e-6));
    return all;
}

struct Resumable {
    explicit Resumable(const Trial& trial)
        : subject(trial.makeSubject()), integrator(trial.makeIntegrator(subject->model())) {
        subject->model().realizeTopology();
    }
    void begin(Real accuracy) {
        integrator->setAccuracy(accuracy);
        stepper.initialize(subject->start());
    }
    /// Returns the trace.
    std::vector<Real> finish() {
        while (stepper.getTime() < subject->duration) stepper.stepTo(subject->duration);
        subject->note(stepper.getState());
        return subject->trace;
    }

    std::unique_ptr<Subject> subject;
    std::unique_ptr<Integrator> integrator;
    TimeStepper stepper{subject->model(), *integrator};
};

class Resuming : public testing::TestWithParam<Trial> {
protected:
    static void expectAlike(const std::vector<Real>& found, const std::vector<Real>& expected) {
        ASSERT_EQ(found.size(), expected.size());
        for (std::size_t i = 0; i < found.size(); ++i)
            ASSERT_NEAR(found[i], expected[i], GetParam().tolerance * (1 + std::abs(expected[i])))
                << "at " << i;
    }

    /// Saves at a seeded choice of all the places at which stepTo can return: after steps, at
    /// interpolated reports, and just after handlers. Returns the trace.
    static std::vector<Real> saveAlongTheWay(const ScratchFolder& folder) {
        Resumable run(GetParam());
        run.integrator->setReturnEveryInternalStep(true);
        run.stepper.setReportAllSignificantStates(true);
        run.begin(GetParam().accuracy);
        run.stepper.saveCheckpoint(folder / "0");
        Draw draw(6);
        std::array<int, 8> saved{};
        for (int count = 1; run.stepper.getTime() < run.subject->duration;) {
            const auto status = run.stepper.stepTo(run.subject->duration);
            const bool isDue =
                run.stepper.getTime() >
                (saved[status] + std::abs(draw.real()) + 0.5) * run.subject->duration / 4;
            if (!isDue) continue;
            ++saved[status];
            run.stepper.saveCheckpoint(folder / std::to_string(count++));
        }
        return run.finish();
    }
};

TEST_P(Resuming, GoesOnInANewProcessAsIfUnbroken) {
    if (Child::isThis()) {
        for (int k = 0; std::filesystem::exists(std::to_string(k)); ++k) {
            Resumable run(GetParam());
            run.stepper.restoreCheckpoint(std::to_string(k));
            const std::vector<Real> trace = run.finish();
            std::ofstream(std::to_string(k) + ".trace", std::ios::binary)
                .write(reinterpret_cast<const char*>(trace.data()),
                       std::ssize(trace) * std::streamsize(sizeof(Real)));
        }
        return;
    }
    const ScratchFolder folder;
    const std::vector<Real> unbroken = saveAlongTheWay(folder);
    const std::vector<std::string> checkpoints = filesIn(folder);
    ASSERT_GE(checkpoints.size(), 4U);
    ASSERT_EQ(Child(folder).wait(), 0) << folder.read("errors");
    for (const std::string& name : checkpoints) {
        SCOPED_TRACE("checkpoint " + name);
        const std::string bytes = folder.read(name + ".trace");
        std::vector<Real> trace(bytes.size() / sizeof(Real));
        std::memcpy(trace.data(), bytes.data(), bytes.size());
        expectAlike(trace, unbroken);
    }
}

TEST_P(Resuming, CanGoBackAndIsNotChangedBySaving) {
    const ScratchFolder folder;
    Resumable plain(GetParam()), saving(GetParam());
    for (Resumable* run : {&plain, &saving}) {
        if (auto* const mechanism = dynamic_cast<Mechanism*>(run->subject.get()))
            mechanism->noise.setSeed(1);
        run->begin(GetParam().accuracy);
        run->stepper.stepTo(0.45 * run->subject->duration);
    }
    saving.stepper.saveCheckpoint(folder / "run");
    const std::vector<Real> expected = plain.finish();
    EXPECT_EQ(saving.finish(), expected);
    saving.stepper.restoreCheckpoint(folder / "run");
    expectAlike(saving.finish(), expected);
}

CAROM_TEST_WITH(Resuming, trials());

TEST(SiconosSimulation, GoesOnFromACheckpoint) {
    const ScratchFolder folder;
    const auto run = [&](bool resumes) {
        const auto system = std::make_shared<NonSmoothDynamicalSystem>(0, 2);
        const auto ball = std::make_shared<LagrangianLinearTIDS>(makeVector({1}), makeVector({0}),
                                                                 makeMatrix({{1.0}}));
        ball->setFExtPtr(makeVector({-G}));
        system->insertDynamicalSystem(ball);
        system->link(std::make_shared<Interaction>(
                         std::make_shared<NewtonImpactNSL>(0.9),
                         std::make_shared<LagrangianLinearTIR>(makeMatrix({{1.0}}))),
                     ball);
        TimeStepping simulation(system, std::make_shared<TimeDiscretisation>(0, 1e-3),
                                std::make_shared<MoreauJeanOSI>(0.5));
        if (resumes) simulation.restoreCheckpoint(folder / "run");
        std::vector<Real> heights;
        for (; simulation.hasNextEvent(); simulation.nextStep()) {
            if (!resumes && heights.size() == 700) simulation.saveCheckpoint(folder / "run");
            heights.push_back((*ball->q())(0));
            simulation.computeOneStep();
        }
        return heights;
    };
    const std::vector<Real> whole = run(false);
    EXPECT_EQ(run(true), std::vector(whole.begin() + 700, whole.end()));
}

TEST(SiconosSimulation, NeedsTheInteractionsThatItHad) {
    const ScratchFolder folder;
    const Trial trial = trials().back();
    Resumable saved(trial), unlinked(trial);
    saved.begin(1e-3);
    saved.stepper.saveCheckpoint(folder / "run");
    auto& circuit = dynamic_cast<Circuit&>(*unlinked.subject);
    circuit.system.removeInteraction(circuit.diodes);
    EXPECT_ERROR(unlinked.stepper.restoreCheckpoint(folder / "run", ModelMatch::StructureOnly),
                 "interactions", "link");
}

TEST(SemiExplicitEulerStepper, GoesOnFromACheckpoint) {
    const ScratchFolder folder;
    Landing first, second;
    SemiExplicitEulerTimeStepper saving(first.system), resumed(second.system);
    saving.initialize(first.start());
    for (int k = 1; k <= 150; ++k) saving.stepTo(k * 1e-3);
    saving.saveCheckpoint(folder / "run");
    resumed.restoreCheckpoint(folder / "run");
    for (int k = 151; k <= 300; ++k) saving.stepTo(k * 1e-3), resumed.stepTo(k * 1e-3);
    EXPECT_EQ(second.trace, first.trace);
}

} // namespace carom::test
