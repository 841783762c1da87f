// The effect of each parameter of a deck.
#include "tests/Simbody/analyses/Support.h"

namespace carom::test {

namespace {

struct DeckRun {
    DeckRun(const World& world, State initial, const std::string& commands, DeckHooks hooks = {})
        : state(std::move(initial)) {
        hooks.observer = [this](const State& s) {
            times.push_back(s.getTime());
            if (s.getNQErr() > 0) drift = std::max(drift, s.getYErr().normInf());
        };
        results = runDeck(parseDeck(commands), world.system, state, hooks);
    }
    const IntegratorStatistics& statistics() const { return results.back().transient.statistics; }
    int iterations() const { return results.back().equilibrium.iterations; }

    State state;
    std::vector<Real> times;
    Real drift = 0;
    std::vector<AnalysisResult> results;
};

/// A bob swings for a second, with long steps allowed.
DeckRun swingBob(const std::string& transient, const std::string& simulation = "") {
    static const Bob bob;
    return {bob, bob.stateAt(Vec3(sin(Pi / 5), -cos(Pi / 5), 0)),
            "<Param_Transient h_max='1'/><Param_Transient " + transient + "/><Param_Simulation " +
                simulation + "/><Simulate end_time='1' num_step='10'/>"};
}
Real errorOfBob(const DeckRun& run) { return std::abs(q0(run.state) - sin(-0.626001437398)); }

DeckRun settlePendulum(const std::string& parameters) {
    static const Pendulum pendulum;
    return {pendulum, pendulum.stateAt(1),
            "<Param_Static " + parameters + "/><Simulate analysis_type='Static'/>"};
}

} // namespace

TEST(DeckParameter, IntegratorTypeAndDaeIndexChooseTheMethod) {
    const Bob bob;
    for (const auto& [attributes, name, order] :
         {std::tuple("integrator_type='ABAM'", "CoordinatePartitioning", 12),
          {"integrator_type='VSTIFF'", "CoordinatePartitioning", 5},
          {"integrator_type='MSTIFF'", "CoordinatePartitioning", 5},
          {"integrator_type='DSTIFF'", "IdaIndex2", 5},
          {"dae_index='3'", "IdaIndex3", 5},
          {"dae_index='1'", "IdaIndex1", 5}}) {
        const std::string given = attributes;
        const auto integrator = makeIntegrator(
            bob.system,
            parseDeck("<Param_Transient " + given + "/><Simulate/>").analyses[0].settings);
        EXPECT_STREQ(integrator->getMethodName(), name);
        EXPECT_EQ(integrator->getMethodMaxOrder(), order);
        // And integr_tol sets the error, and max_order the work.
        const DeckRun tight = swingBob(given + " integr_tol='1e-8'");
        EXPECT_LT(errorOfBob(tight), 1e-5) << given;
        EXPECT_GT(errorOfBob(swingBob(given + " integr_tol='1e-4'")), 10 * errorOfBob(tight));
        EXPECT_GT(swingBob(given + " integr_tol='1e-8' max_order='2'").statistics().stepsTaken,
                  3 * tight.statistics().stepsTaken);
    }
}

TEST(DeckParameter, StepLimits) {
    for (const std::string type : {"integrator_type='DSTIFF' ", "integrator_type='VSTIFF' "}) {
        EXPECT_LT(swingBob(type).statistics().stepsTaken, 200);
        EXPECT_GE(swingBob(type + "h_max='0.002'").statistics().stepsTaken, 500);
        EXPECT_ERROR(swingBob(type + "integr_tol='1e-11' h_min='0.02'"), "h_min", "t = ");
        EXPECT_ERROR(swingBob(type + "h_min='2'"), "h_min", "h_max");
        const Bob bob;
        for (const Real first : {1e-9, 1e-2}) {
            const Deck deck = parseDeck("<Param_Transient " + type + "h0_max='" + String(first) +
                                        "'/><Simulate/>");
            const auto integrator = makeIntegrator(bob.system, deck.analyses[0].settings);
            TimeStepper stepper(bob.system, *integrator);
            stepper.initialize(bob.stateAt(Vec3(1, 0, 0)));
            stepper.stepTo(0.01);
            EXPECT_EQ(integrator->getActualInitialStepSizeTaken() <= 1e-9, first == 1e-9);
        }
    }
}

TEST(DeckParameter, ConstraintTolerancesHoldEachForItsOwnMethods) {
    EXPECT_LE(swingBob("integrator_type='ABAM'", "constr_tol='1e-12'").drift, 1e-12);
    EXPECT_GT(swingBob("integrator_type='ABAM'", "constr_tol='1e-3'").drift, 1e-6);
    EXPECT_LE(swingBob("dae_index='3' dae_constr_tol='1e-12'", "constr_tol='1e-3'").drift, 1e-12);
    EXPECT_GT(swingBob("dae_index='3' dae_constr_tol='1e-2'", "constr_tol='1e-12'").drift, 1e-6);
}

TEST(DeckParameter, ALowConvergenceRatioPartitionsMoreOften) {
    const auto partitionsAt = [](const std::string& ratio) {
        return swingBob("integrator_type='ABAM'", "nr_converg_ratio='" + ratio + "'")
            .statistics()
            .partitions;
    };
    EXPECT_GT(partitionsAt("1e-9"), 3 * partitionsAt("0.09"));
}

TEST(DeckParameter, TheImplicitToleranceBoundsTheResidual) {
    World world;
    const auto equation = addImplicitEquation(
        world.system, {}, [](const State&, Real, Real rate) { return cube(rate) + rate - 10; });
    const auto errorAt = [&](const std::string& tolerance) {
        const DeckRun run(world, world.system.realizeTopology(),
                          "<Param_Simulation implicit_diff_tol='" + tolerance +
                              "'/><Simulate analysis_type='Assembly'/>");
        world.system.realize(run.state);
        return std::abs(equation.getRate(run.state) - 2);
    };
    EXPECT_THAT(errorAt("1"), testing::AllOf(testing::Gt(1e-4), testing::Lt(1 / 13.0)));
    EXPECT_LT(errorAt("1e-12"), 1e-13);
}

TEST(DeckParameter, StaticTolerances) {
    const auto errorWith = [](const std::string& given) {
        return std::abs(q0(settlePendulum(given).state));
    };
    EXPECT_GT(errorWith("max_error='1' max_imbalance='5'"), 1e-2);
    EXPECT_LT(errorWith("max_error='1e-9' max_imbalance='5'"), 1e-9);
    EXPECT_LT(errorWith("max_error='1' max_imbalance='1e-8'"), 1e-9);
    EXPECT_EQ(settlePendulum("method='MKEAM' max_ke_tol='10' max_dq_tol='10'").iterations(), 1);
    EXPECT_GT(settlePendulum("method='MKEAM' max_ke_tol='1e-6' max_dq_tol='10'").iterations(), 1);
    EXPECT_GT(settlePendulum("method='MKEAM' max_ke_tol='10' max_dq_tol='1e-3'").iterations(), 1);
    EXPECT_ERROR(settlePendulum("max_num_iter='2'"), "line 1", "2 iterations", "body 1");
    EXPECT_GT(settlePendulum("stability='10'").iterations(), 3 * settlePendulum("").iterations());
}

// A compass needle follows a field that turns. Only short steps can tell how often.
TEST(DeckParameter, FimDTakesStepsBetweenTheOutputs) {
    Slide needle(0);
    needle.push([](const State& s) { return sin(6 * s.getTime() - q0(s)); });
    const auto run = [&](const std::string& method) {
        return q0(DeckRun(needle, needle.stateAt(0, 0),
                          "<Param_Static method='" + method +
                              "'/><Simulate analysis_type='Static' end_time='1'/>")
                      .state);
    };
    EXPECT_NEAR(run("FIM_D"), 6, 1e-3);
    EXPECT_NEAR(run("FIM_S"), 6 - 2 * Pi, 1e-3);
    EXPECT_ERROR(run("MKEAM"), "MKEAM", "FIM_D");
}

TEST(DeckParameter, Times) {
    const Slide cart(0);
    const auto run = [&](const std::string& commands) {
        return DeckRun(cart, cart.stateAt(0, 1), commands);
    };
    const DeckRun both = run("<Simulate start_time='2' end_time='3' num_step='2'/>"
                             "<Simulate start_time='0' duration='1' print_interval='0.75'/>");
    EXPECT_THAT(both.times, testing::ElementsAre(2, 2.5, 3, 3, 3.75, 4));
    EXPECT_NEAR(q0(both.state), 2, 1e-9);
    EXPECT_ERROR(run("<Simulate/>"), "neither end_time nor duration");
    EXPECT_ERROR(run("<Simulate end_time='1' duration='1'/>"), "both");
    EXPECT_ERROR(run("<Simulate end_time='1' print_interval='1e-12'/>"), "output steps");

    int outputs = 0;
    State state = cart.stateAt(0, 1);
    EXPECT_ERROR(runDeck(parseDeck("<Simulate end_time='2'/>\n<Simulate end_time='1'/>"),
                         cart.system, state, {.observer = [&](const State&) { ++outputs; }}),
                 "line 2", "starts at t = 2");
    EXPECT_EQ(outputs, 0);
}

TEST(DeckParameter, AnalysisTypes) {
    Swing model;
    const Force::MobilityDiscreteForce motor(model.forces, model.left);
    State rough = model.stateAt(0.4);
    model.right.setAngle(rough, 0.2);
    EXPECT_LT(DeckRun(model, rough, "<Simulate analysis_type='Assembly'/>").drift, 1e-10);

    const DeckRun run(
        model, rough,
        "<Param_Static max_error='1e-10'/>"
        "<Simulate analysis_type='Static'/><Simulate analysis_type='Linear'/>"
        "<Simulate analysis_type='Frequency Response' end_freq='100' num_step='2' incr_type='Log'/>"
        "<Simulate analysis_type='frequency_response' start_freq='2' end_freq='4' num_step='2'/>",
        {.inputs = {[&](State& s, Real amount) { motor.setMobilityForce(s, amount); }},
         .outputs = {q0}});
    EXPECT_NEAR(2 * Pi * run.results[1].modes.at(0).naturalFrequency(), sqrt(1.2 * G), 1e-7);
    for (const auto& [index, frequency] : {std::pair(2, 10), {3, 3}}) {
        const FrequencyResponse& response = run.results[index].responses.at(1);
        EXPECT_NEAR(response.frequency, frequency, 1e-12);
        EXPECT_NEAR(response.gain(0, 0), 1 / (square(2 * Pi * frequency) * 5 / 3 - 2 * G), 1e-9);
    }
}

TEST(DeckParameter, AModelWithNoFreeMotionIsSolvedKinematically) {
    SliderCrank model;
    Motion::Steady(model.crank, 2);
    const DeckRun run(model, model.start(), "<Simulate end_time='1'/>");
    EXPECT_TRUE(run.results[0].transient.wasKinematic);
    EXPECT_NEAR(model.slider.getQ(run.state), SliderCrank::travel(2), 1e-10);
}

TEST(DeckParameter, AHandlerThatStopsTheRunEndsTheDeck) {
    Slide ball(G);
    stopWhen(ball.system, falling(q0));
    const DeckRun run(ball, ball.stateAt(1, 0), "<Simulate end_time='1'/><Simulate end_time='2'/>");
    EXPECT_EQ(run.results.size(), 1U);
    EXPECT_NEAR(run.state.getTime(), sqrt(2 / G), 1e-3);
}

} // namespace carom::test
