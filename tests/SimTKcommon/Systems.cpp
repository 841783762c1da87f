// Users' own Systems, subsystems, handlers and measures.
#include "tests/support/Models.h"

#include <filesystem>

namespace carom::test {

namespace {

/// A point on the unit circle in Cartesian coordinates, with a constraint and an event of its own.
class CircleGuts : public System::Guts {
public:
    mutable int turns = 0;

private:
    static constexpr SubsystemIndex Own{0};
    static Vec2 at(const Vector& v) { return {v[0], v[1]}; }

    int realizeTopologyImpl(State& s) const override {
        s.allocateQ(Own, Vector(Vec2(1.1, 0)));
        s.allocateU(Own, Vector(Vec2(0.2, 1)));
        return 0;
    }
    int realizeInstanceImpl(const State& s) const override {
        s.allocateQErr(Own, 1);
        s.allocateUErr(Own, 1);
        s.allocateEventTrigger(Own, Stage::Position, 1);
        return 0;
    }
    int realizePositionImpl(const State& s) const override {
        s.updQErr(Own)[0] = s.getQ().norm() - 1;
        s.updEventTriggersByStage(Own, Stage::Position)[0] = s.getQ()[0];
        return 0;
    }
    int realizeVelocityImpl(const State& s) const override {
        s.updQDot() = s.getU();
        s.updUErr(Own)[0] = ~s.getQ() * s.getU();
        return 0;
    }
    int realizeAccelerationImpl(const State& s) const override {
        s.updQDotDot() = s.updUDot() = -s.getU().normSqr() * s.getQ();
        return 0;
    }
    void projectQImpl(State& s, Vector&, const ProjectOptions&,
                      ProjectResults& results) const override {
        s.setQ(s.getQ() / s.getQ().norm());
        results.setExitStatus(ProjectResults::Succeeded);
    }
    void projectUImpl(State& s, Vector&, const ProjectOptions&,
                      ProjectResults& results) const override {
        s.setU(s.getU() - s.getUErr()[0] * s.getQ());
        results.setExitStatus(ProjectResults::Succeeded);
    }
    int calcEventTriggerInfoImpl(const State&, Array_<EventTriggerInfo>& infos) const override {
        infos.push_back(EventTriggerInfo(EventId(7)).setTriggerOnRisingSignTransition(false));
        return 0;
    }
    void handleEventsImpl(State& s, Event::Cause cause, const Array_<EventId>& ids,
                          const HandleEventsOptions&, HandleEventsResults&) const override {
        if (cause != Event::Cause::Triggered) return;
        EXPECT_EQ(ids[0], 7);
        EXPECT_CLOSE(at(s.getQ()), Vec2(0, 1), 1e-9);
        ++turns;
    }
};

struct Bare : System {
    Bare() { adoptSystemGuts(std::make_unique<System::Guts>()); }
};

} // namespace

class UsersSystem : public MethodTest {};
CAROM_TEST_WITH(UsersSystem, errorControlledMethods());

TEST_P(UsersSystem, IsProjectedAtStepsReportsAndEvents) {
    System system;
    auto* const guts = new CircleGuts;
    system.adoptSystemGuts(guts);
    Real drift = 0;
    reportEvery(system, 0.07,
                [&](const State& s) { drift = std::max(drift, s.getYErr().normInf()); });
    start(system, system.realizeTopology());
    EXPECT_CLOSE(runTo(2).getQ(), Vec2(cos(2), sin(2)), tolerance());
    EXPECT_EQ(guts->turns, 1);
    EXPECT_LT(drift, 1e-14);
}

TEST(State, ResourcesGoWithTheStageThatAllocatedThem) {
    const SubsystemIndex own(0);
    State s;
    s.setNumSubsystems(1);
    const auto option = s.allocateDiscreteVariable(own, Stage::Model, new Value<int>(1));
    s.advanceSystemToStage(Stage::Topology);
    s.allocateZ(own, Vector(2, 5.0));
    s.advanceSystemToStage(Stage::Model);
    EXPECT_ERROR(s.allocateZ(own, Vector(1, 0.0)), "stage Model");
    const State copy = s;

    s.updDiscreteVariable(own, option).updValue<int>() = 2;
    EXPECT_ERROR(s.getZ(), "realizeModel");
    s.advanceSystemToStage(Stage::Model);
    EXPECT_EQ(s.getNZ(), 0);
    EXPECT_CLOSE(copy.getZ(), Vec2(5));
    EXPECT_EQ(copy.getDiscreteVariable(own, option).getValue<int>(), 1);
}

TEST(State, AStaleCacheEntryThrowsAndNamesTheRemedy) {
    Bare system;
    const Measure::Result result(system, Stage::Time, Stage::Infinity);
    State state = system.realizeTopology();
    system.realize(state, Stage::Time);
    result.setValue(state, 4);
    EXPECT_EQ(result.getValue(state), 4);

    State assigned = state;
    assigned = state;
    system.realize(assigned, Stage::Time);
    EXPECT_FALSE(result.isValid(assigned));

    state.setTime(1);
    EXPECT_ERROR(result.getValue(state), "stage Time", "system.realize");
    system.realize(state, Stage::Time);
    EXPECT_ERROR(result.getValue(state), "setValue");
    EXPECT_ERROR(state.getCacheEntry(SubsystemIndex(0), CacheEntryIndex(0)), "stale",
                 "markCacheValueRealized");
}

TEST(State, ATwinCannotTakeOverResultsOfStageModel) {
    struct Sized : System::Guts {
        int realizeModelImpl(State& s) const override {
            s.allocateCacheEntry(SubsystemIndex(0), Stage::Model, new Value<int>(1));
            return 0;
        }
    };
    System first, second;
    first.adoptSystemGuts(new Sized);
    second.adoptSystemGuts(new Sized);
    second.realizeTopology();
    EXPECT_ERROR(second.realize(State(first.realizeTopology())), "topology", "stage Model");
}

TEST(EventHandler, TheFormOf2008StillWorks) {
    struct Old : PeriodicEventHandler {
        Old() : PeriodicEventHandler(1) {}
        void handleEvent(State& state, Real, const Vector& yWeights, const Vector&,
                         Stage& lowestModified, bool&) const override {
            state.updU() += yWeights[1];
            lowestModified = Stage::Velocity;
        }
    };
    Slide cart(0);
    cart.system.updDefaultSubsystem().addEventHandler(new Old);
    EXPECT_NEAR(q0(simulate(cart.system, cart.stateAt(0, 0), 3)), 1 + 2 + 3, 1e-12);

    struct Forgetful : PeriodicEventHandler {
        Forgetful() : PeriodicEventHandler(1) {}
    };
    cart.system.addEventHandler(std::make_unique<Forgetful>());
    EXPECT_ERROR(simulate(cart.system, cart.stateAt(0, 0), 3), "Forgetful", "handleEvent");
}

TEST(Measures, FollowTheirClosedForms) {
    Bare system;
    const Measure::Sinusoid wave(system, 2, 3);
    const Measure::Integrate area(system, wave, Measure::One(system));
    const Measure::Differentiate exact(system, wave),
        estimated(system, Measure::Minus(system, area,
                                         Measure::Delay(system, Measure::Time(system), 0.25)));
    const Measure::Minimum least(system, wave);
    const Measure_<Vector>::Integrate ramps(system,
                                            Measure_<Vector>::Constant(system, Vector(Vec2(1, 2))),
                                            Measure_<Vector>::Zero(system, 2));

    const State last =
        simulate(system, system.realizeTopology(), 2, {.accuracy = 1e-10, .maximumStep = 1e-3});
    EXPECT_NEAR(area.getValue(last), 1 + 2 * (1 - cos(6)) / 3, 1e-9);
    EXPECT_NEAR(exact.getValue(last), 6 * cos(6), 1e-13);
    EXPECT_NEAR(estimated.getValue(last), 2 * sin(6) - 1, 1e-4);
    EXPECT_NEAR(least.getValue(last), -2, 1e-5);
    EXPECT_NEAR(least.getTimeOfExtremeValue(last), Pi / 2, 1e-3);
    EXPECT_CLOSE(ramps.getValue(last), Vec2(2, 4));
    EXPECT_ERROR(least.getValue(last, 1), "derivative 1");
}

TEST(Measures, ArithmeticOnAVariableIsNeverStale) {
    Bare system;
    const Measure::Variable gain(system, Stage::Dynamics, 1);
    const Measure::Scale doubled(system, 2, gain);
    State state = system.realizeTopology();
    EXPECT_EQ(doubled.getValue(state), 2);
    gain.setValue(state, 5);
    EXPECT_EQ(doubled.getValue(state), 10);
}

TEST(OdeSystem, AnEntryLeftUnwrittenIsAnError) {
    const FirstOrderSystem system(Vector(2, 1.0),
                                  [](Real, const Vector& y, Vector& rate) { rate[0] = -y[0]; });
    EXPECT_ERROR(simulate(system, system.realizeTopology(), 1), "z[1]", "NaN");
}

TEST(CsvRecorder, WritesExactNumbersAndKeepsNamesAsText) {
    Slide cart(0);
    std::ostringstream named, plain;
    const auto third = [](const State&) { return 1.0 / 3; };
    recordCsv(cart.system, named, 1, {{"x, \"left\"", third}, {"=1+1", third}});
    recordCsv(cart.system, plain, 0.5);
    simulate(cart.system, cart.stateAt(2, 0), 0.5);
    EXPECT_EQ(named.str(),
              "time,\"x, \"\"left\"\"\",'=1+1\n0,0.3333333333333333,0.3333333333333333\n");
    EXPECT_EQ(plain.str(), "time,q0,u0\n0,2,0\n0.5,2,0\n");
}

TEST(CsvRecorder, SaysWhenItCannotWrite) {
    Slide cart(0);
    const std::string missing =
        std::filesystem::temp_directory_path() / "no such folder" / "run.csv";
    EXPECT_ERROR(recordCsv(cart.system, missing, 1), "run.csv", "No such file");
    std::ostream broken(nullptr);
    recordCsv(cart.system, broken, 1);
    EXPECT_ERROR(simulate(cart.system, cart.stateAt(0, 0), 1), "Cannot write", "t = 0");
}

} // namespace carom::test
