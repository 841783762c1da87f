// A body of mass 1 on a spring, in a fluid that adds to its mass.
#include "tests/Simbody/analyses/Support.h"

namespace carom::test {

namespace {

using CouplingScheme = CouplingOptions::Scheme;

struct AddedMass final : Partner {
    std::vector<SpatialVec> tryStep(Real t0, Real t1,
                                    const std::vector<BodyMotion>& motions) override {
        EXPECT_EQ(t0, accepted);
        tried = t1;
        return {SpatialVec(Vec3(0), -mass * motions[0].acceleration[1])};
    }
    void acceptStep() override { accepted = tried; }

    Mat33 mass{10};
    Real accepted = 0, tried = NaN;
};

struct Immersed : Oscillator {
    Immersed(Partner& partner, const CouplingOptions& options)
        : Oscillator(11, 0), coupling(forces, {body}, partner, options) {}

    const State& runTo(Real time) {
        integrator.setAccuracy(1e-9);
        stepper.initialize(stateAt(1, 0));
        coupling.stepTo(stepper, time);
        return stepper.getState();
    }

    CoSimulation coupling;
    DormandPrinceIntegrator integrator{system};
    TimeStepper stepper{system, integrator};
};

/// A partner in the shell, which runs this for each request.
std::unique_ptr<Partner> launchScript(const std::string& answer, Real timeout = 20) {
    return launchPartner(
        {"sh", "-c",
         "n=0; while read -r word rest; do [ $word = accept ] && n=$((n+1)) && continue; " +
             answer + "; done"},
        timeout);
}

} // namespace

TEST(CoSimulation, IteratedSchemesMatchTheClosedFormAtSecondOrder) {
    for (const CouplingScheme scheme : {CouplingScheme::Aitken, CouplingScheme::QuasiNewton}) {
        const auto errorWith = [&](Real step) {
            AddedMass fluid;
            Immersed model(fluid, {.step = step, .scheme = scheme, .tolerance = 1e-8});
            const State& last = model.runTo(2);
            EXPECT_NEAR(model.coupling.getLoad(last, 0)[1][0], 10 * cos(2), 1e-2);
            EXPECT_LE(model.coupling.getNumExchanges(), 4 * model.coupling.getNumSteps());
            return std::abs(q0(last) - cos(2));
        };
        EXPECT_LT(errorWith(0.01), 1e-4);
        EXPECT_NEAR(std::log2(errorWith(0.02) / errorWith(0.01)), 2, 0.1);
    }
}

TEST(CoSimulation, TheStaggeredSchemeDivergesUnlessTheFluidIsLight) {
    AddedMass heavy, light;
    EXPECT_ERROR(Immersed(heavy, {.scheme = CouplingScheme::Staggered}).runTo(2), "diverges",
                 "x force on body 1", "QuasiNewton");
    light.mass = 0.1;
    EXPECT_NEAR(q0(Immersed(light, {.step = 1e-3, .scheme = CouplingScheme::Staggered}).runTo(2)),
                cos(2 * sqrt(10.0)), 2e-3);
}

// A steady force accelerates the body by the inverse of the whole mass.
TEST(CoSimulation, QuasiNewtonMastersAnyAddedMass) {
    for (int seed = 0; seed < 5; ++seed) {
        Draw draw(seed);
        const Vec3 pull = draw.vec3();
        World world(pull);
        const MobilizedBody::Translation body(world.matter.Ground(), particle(1));
        const Mat33 root(draw.vec3(), draw.vec3(), draw.vec3());
        AddedMass fluid;
        fluid.mass = 50 * root * ~root;
        CoSimulation coupling(world.forces, {body}, fluid, {.step = 0.1, .tolerance = 1e-10});
        RungeKuttaMersonIntegrator integrator(world.system);
        TimeStepper stepper(world.system, integrator);
        stepper.initialize(world.system.realizeTopology());
        coupling.stepTo(stepper, 1);
        EXPECT_CLOSE(body.getU(stepper.getState()), (Mat33(1) + fluid.mass).invert() * pull, 1e-8);
    }
}

TEST(CoSimulation, ReportersSeeEachInstantOnceAndHandlersActOnce) {
    AddedMass fluid;
    Immersed model(fluid, {});
    std::vector<Real> reports, crossings;
    reportEvery(model.system, 0.125, [&](const State& s) { reports.push_back(s.getTime()); });
    reportWhen(model.system, falling(q0),
               [&](const State& s) { crossings.push_back(s.getTime()); });
    const auto count = addExplicitEquation(model.system, {}, [](const State&, Real) { return 0; });
    handleEvery(model.system, 0.25, [&](State& s) { count.setValue(s, count.getValue(s) + 1); });
    EXPECT_EQ(count.getValue(model.runTo(2)), 8);
    EXPECT_EQ(reports, divideTime(0, 2, 16));
    EXPECT_THAT(crossings, testing::ElementsAre(testing::DoubleNear(Pi / 2, 1e-3)));
}

TEST(CoSimulation, AnIterationThatFailsNamesTheLoad) {
    AddedMass fluid;
    EXPECT_ERROR(Immersed(fluid, {.maximumIterations = 2}).runTo(1), "t = 0", "2 iterations",
                 "x force on body 1");
}

TEST(CoSimulation, ADeckTurnsItOn) {
    const Slide cart(0);
    State resting = cart.stateAt(0, 0);
    EXPECT_ERROR(
        runDeck(parseDeck(
                    "<Param_Simulation acusolve_cosim='TRUE'/><Simulate analysis_type='Static'/>"),
                cart.system, resting),
        "only a transient");
    for (const bool isOn : {false, true}) {
        AddedMass fluid;
        Immersed model(fluid, {});
        const Deck deck = parseDeck(std::string("<Param_Simulation acusolve_cosim='") +
                                    (isOn ? "TRUE" : "FALSE") +
                                    "'/><Param_Transient integr_tol='1e-8'/>"
                                    "<Simulate end_time='0.5' num_step='5'/>");
        State state = model.stateAt(1, 0);
        if (isOn) {
            EXPECT_ERROR(runDeck(deck, model.system, state), "acusolve_cosim", "no partner");
        }
        runDeck(deck, model.system, state, {.coSimulation = &model.coupling});
        EXPECT_NEAR(q0(state), cos(isOn ? 0.5 : 0.5 * sqrt(11.0)), 1e-4);
        findEquilibrium(model.system, state); // The loads have ended with the run.
        EXPECT_NEAR(q0(state), 0, 1e-9);
    }
}

TEST(ProcessPartner, GivesItsLoads) {
    const auto partner = launchScript("printf 'loads 0 0 0  +5.5e0 0 0\\r\\n'");
    EXPECT_NEAR(q0(Immersed(*partner, {.step = 0.1}).runTo(1)), 0.5 + 0.5 * cos(sqrt(11.0)), 1e-6);
}

TEST(ProcessPartner, AFailureEndsTheRunClearlyAndKeepsItsResults) {
    for (const auto& [fault, message] : {std::pair("exit 3", "ended with status 3"),
                                         {"kill -9 $$", "died of signal 9"},
                                         {"exec sleep 100", "did not answer within 2 s"},
                                         {"echo converged", "answered \"converged\""},
                                         {"echo loads", "loads for 0 bodies"},
                                         {"echo loads 0 0 0 nan 0 0", "NaN"},
                                         {"printf %9000s x", "line of over"}}) {
        const auto partner = launchScript(
            std::string("if [ $n = 4 ]; then ") + fault + "; else echo loads 0 0 0 0 0 0; fi", 2);
        Immersed model(*partner, {.step = 0.1});
        int reports = 0;
        reportEvery(model.system, 0.1, [&](const State&) { ++reports; });
        EXPECT_ERROR(model.runTo(1), "cannot go past t = 0.3", "partner", message);
        EXPECT_EQ(reports, 4);
        EXPECT_NEAR(q0(model.stepper.getState()), cos(0.3 * sqrt(11.0)), 1e-7);
    }
    EXPECT_ERROR(launchPartner({"/no/such/solver"}), "/no/such/solver", "No such file");
}

} // namespace carom::test
