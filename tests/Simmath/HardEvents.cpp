// Events that are easy to miss, to repeat, or to take in the wrong order.
#include "tests/support/Models.h"

namespace carom::test {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pointwise;

class HardEvents : public MethodTest {
protected:
    void record(System& system, const Trigger& trigger) {
        reportWhen(system, trigger,
                   [this](const State& state) { times.push_back(state.getTime()); });
    }
    void bounce(Slide& ball, Event::Trigger direction, Real restitution = 0.8) {
        handleWhen(ball.system, {q0, direction, Stage::Position},
                   [this, restitution](State& state) {
                       times.push_back(state.getTime());
                       state.updU() *= -restitution;
                   });
    }
    void expectTimes(const std::vector<Real>& expected) const {
        EXPECT_THAT(times, Pointwise(DoubleNear(tolerance()), expected));
    }

    std::vector<Real> times;
};
CAROM_TEST_WITH(HardEvents, withDaeMethods(errorControlledMethods()));

TEST_P(HardEvents, StepLongerThanAFlight) {
    Slide ball(G);
    bounce(ball, Event::Falling);
    start(ball.system, ball.stateAt(1, 0));
    EXPECT_NEAR(q0(runTo(2.5)), 0.11795, tolerance());
    expectTimes({0.451524, 1.173961, 1.751912, 2.214272});
}

TEST_P(HardEvents, OneCrossingIsOneCall) {
    Slide ball(G);
    bounce(ball, Event::AnySignChange);
    start(ball.system, ball.stateAt(1, 0));
    runTo(2.5);
    expectTimes({0.451524, 1.173961, 1.751912, 2.214272});
}

TEST_P(HardEvents, ZenoIsAnError) {
    Slide ball(G);
    bounce(ball, Event::AnySignChange);
    start(ball.system, ball.stateAt(1, 0));
    EXPECT_ERROR(runTo(6), "accumulate", "event 0");
    // A first-order method meets the figure to its own accuracy, summed over fifty flights.
    EXPECT_NEAR(stepper->getTime(), 4.063713, GetParam().order == 1 ? 0.02 : 0.01);
    EXPECT_GT(q0(stepper->getState()), -1e-5);
}

TEST_P(HardEvents, NoBallFallsThroughTheFloorSilently) {
    Draw draw(11);
    for (int trial = 0; trial < 12; ++trial) {
        const Real restitution = std::pow(10, -2 * std::abs(draw.real()) - 0.1),
                   floor = trial % 2 == 0 ? 0 : 100 * draw.real();
        Slide ball(G);
        handleWhen(ball.system, falling([&](const State& s) { return q0(s) - floor; }),
                   [&](State& s) { s.updU() *= -restitution; });
        use(ball.system).setAccuracy(trial % 3 == 0 ? 1e-3 : 1e-6);
        stepper->initialize(ball.stateAt(floor + 1, 0));
        errorOf([&] { runTo(5); });
        EXPECT_GT(q0(stepper->getState()), floor - 1e-5) << "restitution " << restitution;
    }
}

TEST_P(HardEvents, TwoRootsInAStep) {
    Slide ball(G);
    record(ball.system, crossing([](const State& s) { return q0(s) - 1.27; }));
    start(ball.system, ball.stateAt(0, 5));
    runTo(2);
    expectTimes({0.480387, 0.538981});
}

TEST_P(HardEvents, WitnessFasterThanTheMotion) {
    Slide cart(0);
    record(cart.system, crossing([](const State& s) { return sin(2 * Pi * q0(s)); }));
    start(cart.system, cart.stateAt(0.25, 1));
    runTo(20);
    std::vector<Real> expected(40);
    for (int k = 0; k < 40; ++k) expected[k] = 0.25 + k / 2.0;
    expectTimes(expected);
}

TEST_P(HardEvents, EveryNarrowDipOfAWaveIsFound) {
    Draw draw(5);
    for (int trial = 0; trial < 10; ++trial) {
        const Real frequency = std::pow(10, 1 + draw.real()),
                   depth = std::pow(10, -3 + 2 * draw.real());
        Slide cart(0);
        record(cart.system, crossing([&](const State& s) {
                   return 1 - depth + cos(2 * Pi * frequency * q0(s));
               }));
        times.clear();
        start(cart.system, cart.stateAt(0, 1));
        runTo(15 / frequency);
        EXPECT_EQ(times.size(), 30U) << "frequency " << frequency << ", depth " << depth;
    }
}

TEST_P(HardEvents, RipplesOnATrendAreFound) {
    Draw draw(6);
    for (int trial = 0; trial < 60; ++trial) {
        const Real center = 6 + 3 * draw.real(), frequency = 20 * std::pow(4, draw.real());
        const auto witness = [=](Real q) {
            const Real ripple = sin(frequency * q), x = q - center;
            return trial % 3 == 0 ? x * x + 0.5 + ripple
                                  : (trial % 3 == 1 ? x + 0.1 * ripple : x + ripple);
        };
        std::size_t crossings = 0;
        for (int i = 0; i < 100'000; ++i)
            crossings += witness(i * 1e-4) * witness((i + 1) * 1e-4) < 0 ? 1 : 0;

        Slide cart(0);
        record(cart.system, crossing([&](const State& s) { return witness(q0(s)); }));
        times.clear();
        start(cart.system, cart.stateAt(0, 1));
        runTo(10);
        EXPECT_EQ(times.size(), crossings) << "trial " << trial;
    }
}

TEST_P(HardEvents, AReboundLostInRoundingIsStillAnErrorAndStaysOne) {
    for (const auto& [floor, restitution] : {std::pair(1000.0, 0.01), {0.0, 0.8}}) {
        Slide ball(G);
        handleWhen(ball.system, falling([level = floor](const State& s) { return q0(s) - level; }),
                   [e = restitution](State& s) { s.updU() *= -e; });
        start(ball.system, ball.stateAt(floor + 1, 0));
        for (int attempt = 0; attempt < 200; ++attempt) EXPECT_ERROR(runTo(6), "accumulate");
        EXPECT_GT(q0(stepper->getState()), floor - 1e-5);
    }
}

TEST_P(HardEvents, LeavingTheOvershootFromRestIsNoEvent) {
    Slide ball(G);
    handleWhen(ball.system, crossing(q0), [&](State& s) {
        times.push_back(s.getTime());
        s.updU() = 0;
        ball.gravity.setDownDirection(s, UnitVec3(XAxis));
    });
    start(ball.system, ball.stateAt(1, 0));
    runTo(1);
    expectTimes({0.451524});
}

TEST_P(HardEvents, ACrossingAtANegativeTime) {
    Slide cart(0);
    record(cart.system, crossing([](const State& s) { return s.getTime() + 300.3 + 1e-14; }));
    State state = cart.stateAt(0, 0);
    state.setTime(-1000);
    use(cart.system).setAccuracy(1e-12);
    stepper->initialize(state);
    runTo(0);
    expectTimes({-300.3});
}

TEST_P(HardEvents, ReportsComeAtTheFinalTimeAndAfterTheIntegratorStartsAgain) {
    Slide cart(0);
    reportEvery(cart.system, 0.1, [&](const State& s) { times.push_back(s.getTime()); });
    use(cart.system).setFinalTime(0.3);
    stepper->initialize(cart.stateAt(0, 1));
    runTo(Infinity);
    integrator->initialize(cart.stateAt(0, 1));
    runTo(0.1);
    expectTimes({0, 0.1, 0.2, 0.3, 0, 0.1});
}

TEST_P(HardEvents, MultipleRoots) {
    Slide cart(0);
    reportWhen(cart.system, crossing([](const State& s) { return square(q0(s) - 1.3); }),
               [](const State&) { ADD_FAILURE() << "a touch is no crossing"; });
    record(cart.system, crossing([](const State& s) { return cube(q0(s) - 1.3); }));
    start(cart.system, cart.stateAt(0, 1));
    runTo(3);
    expectTimes({1.3});
}

TEST_P(HardEvents, ZeroAtTheStart) {
    for (const auto& [speed, landing] : {std::pair(5.0, 1.019368), {0.02, 0.004077}}) {
        Slide ball(G);
        record(ball.system, crossing(q0));
        times.clear();
        start(ball.system, ball.stateAt(0, speed));
        runTo(1.5);
        expectTimes({landing});
    }
}

TEST_P(HardEvents, AlwaysZero) {
    Slide cart(0);
    record(cart.system, crossing([](const State&) { return 0; }));
    start(cart.system, cart.stateAt(0, 1));
    runTo(3);
    EXPECT_THAT(times, IsEmpty());
}

TEST_P(HardEvents, AJumpingWitnessIsLocatedWithoutShrinkingTheSteps) {
    Slide cart(0);
    record(cart.system, crossing([](const State& s) { return q0(s) < 1.7 ? 1 : -1; }));
    start(cart.system, cart.stateAt(0, 1));
    runTo(30);
    expectTimes({1.7});
    EXPECT_LT(integrator->getNumStepsTaken(), 60);
}

TEST_P(HardEvents, NaNWitness) {
    Slide cart(0);
    record(cart.system, crossing([](const State& s) { return sqrt(q0(s)) + 1; }));
    start(cart.system, cart.stateAt(1, -1));
    EXPECT_ERROR(runTo(3), "NaN", "witness", "event 0");
    EXPECT_NEAR(stepper->getTime(), 1, 1e-5);
}

TEST_P(HardEvents, AJumpAcrossZeroIsNoEvent) {
    Slide cart(0);
    handleAt(cart.system, 1, [](State& s) { s.updQ() = 5; });
    record(cart.system, crossing([](const State& s) { return q0(s) - 2; }));
    start(cart.system, cart.stateAt(0, 0));
    EXPECT_EQ(q0(runTo(3)), 5);
    EXPECT_THAT(times, IsEmpty());
}

TEST_P(HardEvents, SimultaneousCrossingsRunInTheOrderAdded) {
    Slide balls(G);
    const MobilizedBody::Slider heavier(balls.matter.Ground(),
                                        MassProperties(3, Vec3(0), Inertia(1)));
    std::vector<int> order;
    for (const int i : {1, 0}) // The first added has the later stage, and so the later trigger.
        handleWhen(balls.system,
                   falling([i](const State& s) { return s.getQ()[i]; },
                           i == 1 ? Stage::Velocity : Stage::Position),
                   [&, i](State& s) {
                       order.push_back(i);
                       times.push_back(s.getTime());
                       s.updU()[i] *= -0.8;
                   });
    State state = balls.stateAt(1, 0);
    heavier.setQ(state, 1);
    start(balls.system, state);
    runTo(1);
    EXPECT_THAT(order, ElementsAre(1, 0));
    expectTimes({0.451524, 0.451524});
}

TEST_P(HardEvents, MixedKindsAtOneTime) {
    Slide cart(0);
    std::vector<std::string> calls;
    const auto note = [&](const char* kind) {
        return [&calls, kind](const State& s) {
            if (s.getTime() > 0) calls.emplace_back(kind);
        };
    };
    handleEvery(cart.system, 0.5, note("periodic"));
    reportEvery(cart.system, 0.5, note("reporter"));
    handleWhen(cart.system, crossing([](const State& s) { return s.getTime() - 0.5; }, Stage::Time),
               note("triggered"));
    start(cart.system, cart.stateAt(0, 1));
    runTo(0.9);
    EXPECT_THAT(calls, ElementsAre("triggered", "reporter", "periodic"));
}

TEST_P(HardEvents, PeriodsEqualUpToRounding) {
    Slide cart(0);
    std::string calls;
    handleEvery(cart.system, 0.1, [&](State&) { calls += 'A'; });
    handleEvery(cart.system, 0.3, [&](State&) { calls += 'B'; });
    start(cart.system, cart.stateAt(0, 1));
    runTo(0.65);
    EXPECT_EQ(calls, "ABAAABAAAB");
}

TEST_P(HardEvents, TheLastReportComesOnce) {
    Slide cart(0);
    reportEvery(cart.system, 0.1, [&](const State& s) { times.push_back(s.getTime()); });
    int handled = 0, reported = 0;
    handleAt(cart.system, 3 * 0.1, [&](State&) { ++handled; });
    reportAt(cart.system, 3 * 0.1, [&](const State&) { ++reported; });
    start(cart.system, cart.stateAt(0, 1));
    runTo(0.3);
    runTo(0.3);
    EXPECT_EQ(times.size(), 4U);
    EXPECT_EQ(handled, 0);
    runTo(0.45);
    expectTimes({0, 0.1, 0.2, 0.3, 0.4});
    EXPECT_EQ(handled, 1);
    EXPECT_EQ(reported, 1);
}

TEST_P(HardEvents, AMillionPeriodsDoNotDrift) {
    Slide cart(0);
    int calls = 0, late = 0;
    reportEvery(cart.system, 0.001, [&](const State& s) {
        const Real due = calls++ * 0.001;
        late += std::abs(s.getTime() - due) > std::nextafter(due, Infinity) - due ? 1 : 0;
    });
    start(cart.system, cart.stateAt(0, 1));
    runTo(1000);
    EXPECT_EQ(calls, 1'000'001);
    EXPECT_EQ(late, 0);
}

TEST_P(HardEvents, BadPeriods) {
    Slide cart(0);
    const auto nothing = [](const State&) {};
    EXPECT_ERROR(reportEvery(cart.system, 0, nothing), "interval", "is 0");
    EXPECT_ERROR(handleEvery(cart.system, -0.5, nothing), "interval", "-0.5");
    EXPECT_ERROR(reportEvery(cart.system, NaN, nothing), "interval", "NaN");
    reportEvery(cart.system, 1e-20, nothing);
    State state = cart.stateAt(0, 1);
    state.setTime(1);
    start(cart.system, state);
    EXPECT_ERROR(runTo(2), "interval", "1e-20");
}

TEST_P(HardEvents, AHandlerThatRearmsItsWitness) {
    Slide cart(0);
    int calls = 0;
    handleWhen(cart.system, crossing([](const State& s) { return q0(s) - 1; }), [&](State& s) {
        ++calls;
        s.updQ() = 1 - 1e-13;
    });
    start(cart.system, cart.stateAt(0, 1));
    EXPECT_ERROR(runTo(2), "accumulate");
    EXPECT_LT(calls, 10'000);
}

TEST_P(HardEvents, AHighSteadyRateOfEventsIsHealthy) {
    Slide cart(0);
    int calls = 0;
    handleWhen(cart.system, rising([](const State& s) { return q0(s) - 1e-7; }), [&](State& s) {
        ++calls;
        s.updQ() = 0;
    });
    start(cart.system, cart.stateAt(-1, 1));
    runTo(1 + 2000.5e-7);
    EXPECT_EQ(calls, 2000);
}

TEST_P(HardEvents, AHandlerThatThrows) {
    Slide ball(G);
    bool throws = true;
    handleWhen(ball.system, falling(q0), [&](State& s) {
        if (std::exchange(throws, false)) throw std::domain_error("the first impact");
        s.updU() *= -0.8;
    });
    start(ball.system, ball.stateAt(1, 0));
    EXPECT_THROW(runTo(1), std::domain_error);
    EXPECT_NEAR(stepper->getTime(), 0.451524, tolerance());
    EXPECT_ERROR(runTo(1), "initialize");
    stepper->initialize(ball.stateAt(1, 0));
    EXPECT_NEAR(q0(runTo(2.5)), 0.11795, tolerance());
}

} // namespace carom::test
