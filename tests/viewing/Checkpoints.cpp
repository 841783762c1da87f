// The files of checkpoints, what they can hold, and what they refuse.
#include "SimTKcommon/checkpoints/detail/CheckpointFile.h"
#include "tests/viewing/Support.h"

#include <deque>
#include <unordered_map>

namespace carom::test {

struct Swinging : Pendulum {
    Swinging() {
        handleEvery(system, 0.25, [this](State&) { ++ticks; });
        keepInCheckpoints(system, "ticks", ticks);
    }
    void runTo(Real time) {
        stepper.initialize(stateAt(0.5));
        stepper.stepTo(time);
    }

    int ticks = 0;
    RungeKuttaMersonIntegrator integrator{system};
    TimeStepper stepper{system, integrator};
};

class Checkpoint : public testing::Test {
protected:
    void SetUp() override {
        Swinging saved;
        saved.runTo(1.1);
        saved.stepper.saveCheckpoint(path);
    }

    /// Returns the error, once it has checked that the run goes on as if nothing had been tried.
    static std::string refusalOf(const std::string& file,
                                 const std::function<void(Swinging&)>& alter = {}) {
        Swinging trying, untouched;
        for (Swinging* run : {&trying, &untouched}) {
            if (alter) alter(*run);
            run->runTo(0.3);
        }
        std::string error = errorOf([&] { trying.stepper.restoreCheckpoint(file); });
        for (Swinging* run : {&trying, &untouched}) run->stepper.stepTo(0.6);
        EXPECT_EQ(trying.ticks, 3);
        EXPECT_EQ(q0(trying.stepper.getState()), q0(untouched.stepper.getState()));
        return error;
    }

    ScratchFolder folder;
    std::string path = folder / "run.ckpt";
};

struct Opaque {
    int secret = 0;
};

struct Foreign {
    int number = 0;
    bool operator==(const Foreign&) const = default;
};
void transfer(Archive& archive, Foreign& foreign) { archive(foreign.number); }

template <class T> T afterRoundTrip(T value) {
    Archive out;
    out(value);
    Archive in(out.bytes());
    T restored{};
    in(restored);
    EXPECT_TRUE(in.isAtEnd());
    return restored;
}

template <class T> class KeepsVariable final : public Force::Custom::Implementation {
public:
    explicit KeepsVariable(const Subsystem& owner) : owner_(owner) {}
    void realizeTopology(State& state) const override {
        index = owner_.allocateDiscreteVariable(state, Stage::Dynamics, new Value<T>());
    }
    void calcForce(const State&, Vector_<SpatialVec>&, Vector_<Vec3>&, Vector&) const override {}
    Real calcPotentialEnergy(const State&) const override { return 0; }

    mutable DiscreteVariableIndex index;

private:
    const Subsystem& owner_;
};

TEST(Archive, GivesBackWhatItWasGiven) {
    const auto expectKept = [](const auto&... values) {
        const auto expect = [](const auto& value) {
            EXPECT_TRUE(afterRoundTrip(value) == value) << typeid(value).name();
        };
        (expect(values), ...);
    };
    Draw draw(3);
    for (int round = 0; round < 20; ++round) {
        expectKept(draw.real() * 1e-310, draw.vec3(), draw.spatialVec(), draw.transform(),
                   draw.massProperties().getInertia());
        const Matrix matrix = draw.matrix(draw.below(4), draw.below(4));
        EXPECT_EQ((afterRoundTrip(matrix) - matrix).norm(), 0);
    }
    expectKept(~0ULL, -7, 'x', true, 0.1F, Stage(Stage::Time), Motion::Velocity,
               MobilizedBodyIndex(4), String("a\nb"), std::string(3, '\0'),
               std::vector{true, false}, Array_<bool>{false, true}, std::deque{std::pair(1, 2.5)},
               std::array{1, 2, 3}, std::set{5, 6},
               std::unordered_map<std::string, Array_<int>>{{"k", {1, 2}}}, std::list{Foreign{8}});
    EXPECT_TRUE(isNaN(afterRoundTrip(NaN)));
}

namespace unrelated {
struct Pool {
    using allocator_type = int;
};
struct Account {
    template <class Other> auto transfer(Other& other) { return other.balance; }
};
template <class A, class B> auto transfer(A& from, B& to) { return to.balance = from.balance; }
} // namespace unrelated

TEST(Archive, RefusesWhatItWouldSaveOnlyInPart) {
    struct History : std::vector<Real> {
        Real cursor = 0;
    };
    struct Tagged : Vec3 {
        int hits = 0;
    };
    Archive archive;
    EXPECT_ERROR(Value<History>().transfer(archive), "History", "transfer");
    EXPECT_ERROR(Value<Tagged>().transfer(archive), "Tagged");
    EXPECT_ERROR(Value<unrelated::Pool>().transfer(archive), "Pool");
    EXPECT_ERROR(Value<unrelated::Account>().transfer(archive), "Account");
}

TEST_F(Checkpoint, KeepsAnIntervalThatHasBeenChanged) {
    struct Tick : PeriodicEventReporter {
        Tick() : PeriodicEventReporter(0.1) {}
        void handleEvent(const State&) const override {}
        void transfer(Archive&) override {}
    };
    Swinging saved, restored;
    auto *const first = new Tick, *const second = new Tick;
    saved.system.addEventReporter(first);
    restored.system.addEventReporter(second);
    saved.runTo(1);
    first->setEventInterval(0.7);
    saved.stepper.saveCheckpoint(path);
    restored.stepper.restoreCheckpoint(path);
    EXPECT_EQ(second->getEventInterval(), 0.7);
}

TEST_F(Checkpoint, HasTheDocumentedLayout) {
    const std::string bytes = folder.read("run.ckpt");
    EXPECT_EQ(bytes.substr(0, 12), std::string("\x89"
                                               "CAROM\r\n\1\0\0\0",
                                               12));
    std::uint64_t length = 0;
    std::uint32_t checksum = 0, remainder = ~0U;
    std::memcpy(&length, &bytes[12], 8);
    std::memcpy(&checksum, &bytes[20], 4);
    EXPECT_EQ(length, bytes.size() - 24);
    for (const char byte : bytes.substr(0, 20) + bytes.substr(24)) { // CRC-32, from ISO 3309.
        remainder ^= static_cast<unsigned char>(byte);
        for (int bit = 0; bit < 8; ++bit)
            remainder = remainder >> 1U ^ (remainder % 2 == 1 ? 0xEDB88320U : 0);
    }
    EXPECT_EQ(checksum, ~remainder);
}

TEST_F(Checkpoint, AnyDamageIsRefusedAndChangesNothing) {
    const std::string whole = folder.read("run.ckpt");
    Draw draw(1);
    for (int round = 0; round < 60; ++round) {
        const int at = round < 30 ? round : draw.below(int(whole.size()));
        std::string flipped = whole;
        flipped[at] = char(flipped[at] ^ 1 << draw.below(8));
        EXPECT_TRUE(mentions(refusalOf(folder.write("bad", flipped)), {"bad", "damaged"})) << at;
        EXPECT_TRUE(
            mentions(refusalOf(folder.write("cut", whole.substr(0, at))), {"cut", "damaged"}))
            << at;
    }
    EXPECT_TRUE(mentions(refusalOf(folder.write("long", whole + "x")), {"damaged", "longer"}));
    EXPECT_TRUE(mentions(refusalOf(folder.write("text", "time,q0\n")), {"no checkpoint"}));
    EXPECT_TRUE(mentions(refusalOf(folder / "lost"), {"lost", "No such file"}));
    EXPECT_TRUE(mentions(refusalOf("/dev/zero"), {"no checkpoint"}));
}

// The checksum is made anew, so that only the checks of the values stand in the way.
TEST_F(Checkpoint, NoIntegerBecomesAnEnumOutOfRange) {
    Swinging saved;
    State start = saved.stateAt(0.5);
    saved.body.lock(start, Motion::Velocity);
    saved.stepper.initialize(start);
    saved.stepper.stepTo(0.3);
    saved.stepper.saveCheckpoint(path);
    const std::string items = detail::readCheckpointFile(path);
    int refusals = 0;
    for (std::size_t at = 0; at < items.size();) {
        const char tag = items[at++];
        if (tag == '}') continue;
        long long number = 0, wild = -18945;
        std::memcpy(&number, &items[at], 8);
        const std::size_t place =
            std::exchange(at, at + 8 + (tag == 's' || tag == '{' ? number : 0));
        if (tag != 'i') continue;
        std::string changed = items;
        std::memcpy(&changed[place], &wild, 8);
        detail::writeCheckpointFile(path, changed);
        Swinging restored;
        restored.system.realizeTopology();
        try {
            restored.stepper.restoreCheckpoint(path, ModelMatch::StructureOnly);
        } catch (const Exception::Base&) {
            ++refusals;
            continue;
        }
        EXPECT_FALSE(restored.integrator.isSimulationOver()) << place;
        EXPECT_EQ(restored.body.getLockLevel(restored.stepper.getState()), Motion::Velocity)
            << place;
    }
    EXPECT_GE(refusals, 3);
}

TEST_F(Checkpoint, ANewerVersionIsRefused) {
    std::string bytes = folder.read("run.ckpt");
    bytes[8] = 2;
    EXPECT_TRUE(mentions(refusalOf(folder.write("newer", bytes)), {"version 2", "newer Carom"}));
}

TEST_F(Checkpoint, AnotherModelIsRefused) {
    const MassProperties heavier(2, Vec3(0), Inertia(2));
    const auto refusal = [&](const std::function<void(Swinging&)>& alter) {
        return refusalOf(path, alter);
    };
    EXPECT_TRUE(mentions(refusal([&](Swinging& s) { MobilizedBody::Pin(s.body, heavier); }),
                         {"run.ckpt", "another model", "(1, 1, 0)", "(2, 2, 0)"}));
    EXPECT_TRUE(mentions(refusal([&](Swinging& s) { s.body.updBody() = Body::Rigid(heavier); }),
                         {"another model", "StructureOnly"}));
    EXPECT_TRUE(mentions(refusal([](Swinging& s) { s.gravity.setDefaultMagnitude(1.6); }),
                         {"another model", "parameter"}));
    EXPECT_TRUE(mentions(refusal([](Swinging& s) { Force::GlobalDamper(s.forces, s.matter, 1); }),
                         {"another model"}));
    EXPECT_TRUE(mentions(refusal([](Swinging& s) { reportAt(s.system, 9, [](const State&) {}); }),
                         {"another model", "scheduled reporters"}));

    Swinging same;
    VerletIntegrator other(same.system);
    EXPECT_ERROR(TimeStepper(same.system, other).restoreCheckpoint(path), "integrator",
                 "RungeKuttaMerson", "Verlet");
}

TEST_F(Checkpoint, ChangedParametersCanBeAllowed) {
    Swinging same, lighter;
    lighter.body.updBody() = Body::Rigid(MassProperties(1, Vec3(0), Inertia(0)));
    same.stepper.restoreCheckpoint(path);
    lighter.stepper.restoreCheckpoint(path, ModelMatch::StructureOnly);
    const State& state = lighter.stepper.getState();
    EXPECT_EQ(q0(state), q0(same.stepper.getState()));
    lighter.system.realize(state, Stage::Acceleration);
    EXPECT_CLOSE(state.getUDot()[0], -G * sin(q0(state)));
}

TEST_F(Checkpoint, KeepsUsersVariablesAndEulerAngles) {
    using Log = std::map<std::string, Foreign>;
    for (const bool restores : {false, true}) {
        Swinging run;
        const MobilizedBody::Ball ball(run.body, MassProperties(1, Vec3(0), Inertia(1)));
        auto* const keeper = new KeepsVariable<Log>(run.forces);
        Force::Custom(run.forces, keeper);
        if (restores) {
            run.stepper.restoreCheckpoint(path);
            const State& state = run.stepper.getState();
            EXPECT_EQ(
                run.forces.getDiscreteVariable(state, keeper->index).getValue<Log>().at("k").number,
                7);
            EXPECT_TRUE(run.matter.getUseEulerAngles(state));
            EXPECT_EQ(ball.getOneQ(state, 2), 0.25);
            continue;
        }
        State state = run.system.realizeTopology();
        run.matter.setUseEulerAngles(state, true);
        run.system.realizeModel(state);
        ball.setOneQ(state, 2, 0.25);
        run.forces.updDiscreteVariable(state, keeper->index).updValue<Log>()["k"] = {7};
        run.stepper.initialize(state);
        run.stepper.saveCheckpoint(path);
    }
}

TEST_F(Checkpoint, WhatCannotBeSavedIsNamedAndTheOldFileStays) {
    const std::string before = folder.read("run.ckpt");
    Swinging variable, handler;
    Force::Custom(variable.forces, new KeepsVariable<Opaque>(variable.forces));
    variable.runTo(0.1);
    EXPECT_ERROR(variable.stepper.saveCheckpoint(path), "discrete variable", "Opaque", "transfer");
    handleAt(handler.system, 1,
             [count = 0](State&) mutable { return ++count > 1 ? Then::Stop : Then::Continue; });
    handler.runTo(0.1);
    EXPECT_ERROR(handler.stepper.saveCheckpoint(path), "scheduled handler 1", "mutable",
                 "keepInCheckpoints");

    struct Idle final : IntegrationMethod {
        Idle() : IntegrationMethod({"Idle", 1, Control::FixedStep}) {}
        bool attempt(Ode&, Step&) override { return false; }
    };
    Swinging model;
    Integrator own(model.system, std::make_unique<Idle>());
    TimeStepper stepper(model.system, own);
    EXPECT_ERROR(stepper.saveCheckpoint(path), "initialize");
    stepper.initialize(model.stateAt(0));
    EXPECT_ERROR(stepper.saveCheckpoint(path), "Idle", "IntegrationMethod::transfer");
    EXPECT_EQ(folder.read("run.ckpt"), before);
    EXPECT_THAT(filesIn(folder), testing::ElementsAre("run.ckpt"));
}

TEST_F(Checkpoint, AReporterMaySaveAndIsNotCalledAgain) {
    std::vector<Real> times;
    for (const bool restores : {false, true}) {
        Swinging run;
        reportEvery(run.system, 0.5, [&](const State& state) {
            times.push_back(state.getTime());
            if (state.getTime() == 0.5) run.stepper.saveCheckpoint(path);
        });
        if (restores) run.stepper.restoreCheckpoint(path);
        else run.stepper.initialize(run.stateAt(0.5));
        run.stepper.stepTo(1.1);
        EXPECT_EQ(run.ticks, 5);
    }
    EXPECT_THAT(times, testing::ElementsAre(0, 0.5, 1, 1));
}

TEST_F(Checkpoint, SimulateResumesAndItsTableHasEachRowOnce) {
    const auto run = [&](const std::string& name, Real failure, Real angle = 0.5, Real end = 3) {
        Pendulum pendulum;
        recordCsv(pendulum.system, folder / (name + ".csv"), 0.01);
        reportEvery(pendulum.system, 0.01, [&](const State& s) {
            if (s.getTime() > failure) throw std::runtime_error("power cut");
        });
        simulate(pendulum.system, pendulum.stateAt(angle), end,
                 {.checkpoints = {.path = folder / name, .interval = 0}});
    };
    run("whole", Infinity);
    for (const Real failure : {0.004, 1.234, 2.5})
        EXPECT_ERROR(run("broken", failure), "power cut");
    EXPECT_ERROR(run("broken", Infinity, 0.6), "initial State", "Remove it");
    EXPECT_ERROR(run("broken", Infinity, 0.5, 1), "past the end time");
    const std::string rows = folder.read("broken.csv");
    folder.write("broken.csv", "other" + rows);
    EXPECT_ERROR(run("broken", Infinity), "broken.csv", "no longer has the rows");
    EXPECT_EQ(folder.read("broken.csv"), "other" + rows);
    folder.write("broken.csv", rows);
    for (int again = 0; again < 2; ++again) {
        run("broken", Infinity);
        EXPECT_EQ(folder.read("broken.csv"), folder.read("whole.csv"));
    }
    EXPECT_EQ(std::ranges::count(folder.read("whole.csv"), '\n'), 302);

    Pendulum pendulum;
    EXPECT_ERROR(
        simulate(pendulum.system, pendulum.stateAt(1), 1, {.checkpoints = {folder / "no/such"}}),
        "no/such", "Cannot write");
}

TEST_F(Checkpoint, ALinkToItStaysALink) {
    std::filesystem::create_symlink(path, folder / "link");
    Swinging run;
    run.runTo(2);
    run.stepper.saveCheckpoint(folder / "link");
    EXPECT_TRUE(std::filesystem::is_symlink(folder / "link"));
    run.stepper.stepTo(3);
    run.stepper.restoreCheckpoint(path);
    EXPECT_EQ(run.stepper.getTime(), 2);
}

// A draft that is left behind shows that the kill came in the middle of a save.
TEST(KilledProcess, LeavesItsLastCheckpointWhole) {
    Swinging run;
    std::string ballast;
    keepInCheckpoints(run.system, "ballast", ballast);
    if (Child::isThis()) {
        ballast.assign(4'000'000, 'x');
        run.stepper.initializeOrResume(run.stateAt(0.5), {.path = "run", .interval = 0});
        run.stepper.stepTo(1e9);
    }
    const ScratchFolder folder;
    const auto drafts = [&] {
        return std::ranges::count_if(
            filesIn(folder), [](const std::string& name) { return name.ends_with(".part"); });
    };
    Draw draw(2);
    Real reached = 0;
    for (int round = 0; round < 200 && (drafts() < 3 || reached == 0); ++round) {
        const auto before = drafts();
        Child child(folder);
        ASSERT_TRUE(eventually(
            [&] { return std::filesystem::exists(folder / "run") && drafts() > before; }));
        sleepInSec(round % 2 * 0.05 * std::abs(draw.real()));
        child.kill();

        ballast.clear();
        run.stepper.restoreCheckpoint(folder / "run");
        EXPECT_EQ(ballast.size(), 4'000'000U);
        EXPECT_GE(run.stepper.getTime(), std::exchange(reached, run.stepper.getTime()));
    }
    EXPECT_GE(drafts(), 3);
    EXPECT_GT(reached, 0);
}

} // namespace carom::test
