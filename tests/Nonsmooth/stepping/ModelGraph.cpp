// The model graph: its laws, its changes during a run, Siconos' loop, and its errors.
#include "Support.h"

namespace carom::test {

namespace {

SP::TimeStepping makeLoop(const SP::NonSmoothDynamicalSystem& system, Real h) {
    return make_shared<TimeStepping>(system, make_shared<TimeDiscretisation>(0, h),
                                     make_shared<MoreauJeanOSI>(0.5), make_shared<QP>());
}

void advanceTo(Simulation& simulation, Real time) {
    for (; simulation.nextTime() < time + 1e-9; simulation.processEvents())
        simulation.advanceToEvent();
}

} // namespace

TEST(SiconosLoop, KeepsTheModelsVectorsUpToDate) {
    const DroppedBall model;
    model.system->setT(10);
    const SP::TimeStepping simulation = makeLoop(model.system, 5e-3);
    const SP::LagrangianDS ball = model.beads[0];
    const SP::SiconosVector q = ball->q(), p = ball->p(1), lambda = model.contacts[0]->lambda(1);
    Course reference = stepping(*model.system, 5e-3);
    int steps = 0;
    for (; simulation->hasNextEvent(); simulation->nextStep(), ++steps) {
        simulation->computeOneStep();
        const State& state = reference.to(simulation->nextTime());
        ASSERT_EQ(Vec3((*q)(0), (*ball->velocity())(0), (*model.contacts[0]->y(0))(0)),
                  Vec3(q0(state), u0(state), q0(state)));
        ASSERT_EQ(Vec2((*p)(0), (*lambda)(0)), Vec2(model.contacts[0]->getImpulse(state)[0]));
    }
    EXPECT_EQ(steps, 2000);
    EXPECT_NEAR((*lambda)(0), G * 5e-3, 1e-9);
}

TEST(SiconosLoop, TakesWhatIsWrittenBetweenSteps) {
    Beads model;
    const SP::LagrangianLinearTIDS cart = model.add(0, 0);
    const SP::TimeStepping simulation = makeLoop(model.system, 0.1);
    (*cart->velocity())(0) = 1;
    advanceTo(*simulation, 1);
    (*cart->q())(0) += 10;
    (*cart->fExt())(0) = 4;
    advanceTo(*simulation, 2);
    (*cart->mass())(0, 0) = 2;
    advanceTo(*simulation, 3);
    EXPECT_NEAR((*cart->q())(0), 11 + 3 + 6, 1e-12);

    model.add(0, 0, G); // A new topology.
    advanceTo(*simulation, 4);
    EXPECT_NEAR((*cart->q())(0), 20 + 8, 1e-12);
    EXPECT_NEAR((*model.beads[1]->q())(0), -G / 2, 1e-12);
    model.system->removeDynamicalSystem(cart);
    advanceTo(*simulation, 5);
    EXPECT_NEAR((*model.beads[1]->q())(0), -2 * G, 1e-12);
}

TEST(SiconosLoop, RefusesAHandlersWriteThatWouldBeLost) {
    const DroppedBall model;
    handleAt(*model.system, 0.15, [&](State&) { (*model.beads[0]->velocity())(0) = 5; });
    EXPECT_ERROR(advanceTo(*makeLoop(model.system, 0.1), 1), "handler", "setVelocity");
}

TEST(SiconosLoop, RunsEventDriven) {
    const DroppedBall model;
    model.system->setT(3);
    EventDriven simulation(model.system, make_shared<TimeDiscretisation>(0, 0.5));
    EXPECT_ERROR(simulation.run(), "insertIntegrator");
    simulation.insertIntegrator(make_shared<LsodarOSI>());
    simulation.insertNonSmoothProblem(make_shared<LCP>(), SICONOS_OSNSP_ED_IMPACT);
    simulation.run();
    EXPECT_NEAR((*model.beads[0]->q())(0), exactHeight(3), 1e-5);
}

class InAGraph : public ApproachTest {};
CAROM_TEST_WITH(InAGraph, approaches());

TEST_P(InAGraph, HandlersAddAndRemoveInteractions) {
    Beads model;
    model.add(0, 0, G);
    const SP::Interaction trapdoor = model.join(0, make_shared<NewtonImpactNSL>(0)),
                          cellar = linear(make_shared<NewtonImpactNSL>(0), makeMatrix({{1.0}}),
                                          makeVector({2.0}));
    handleAt(*model.system, 1, [&](State&) { model.system->removeInteraction(trapdoor); });
    handleAt(*model.system, 1.25, [&](State&) { model.system->link(cellar, model.beads[0]); });
    Course run = start(*model.system, 1e-4);
    EXPECT_NEAR(q0(run.to(1.5)), -G / 8, within(1e-3, 1e-7));
    EXPECT_NEAR(q0(run.to(3)), -2, within(1e-3, 1e-8));
    EXPECT_NEAR(cellar->getForce(run.to(3))[0], G, 1e-6);
    EXPECT_ERROR(trapdoor->getForce(run.to(3)), "not linked");
}

// A bead on a paddle that rises at 1 leaves at 1 + e times their closing speed.
TEST_P(InAGraph, ARelationMayDependOnTime) {
    Beads model;
    model.add(1, -1);
    model.system->link(
        make_shared<Interaction>(make_shared<NewtonImpactNSL>(0.5),
                                 make_shared<LagrangianRheonomousR>(
                                     [](Real t, const Vector& q, Vector& y) { y[0] = q[0] - t; },
                                     [](Real, const Vector&, Matrix& H) { H(0, 0) = 1; },
                                     [](Real, const Vector&, Vector& hDot) { hDot[0] = -1; })),
        model.beads[0]);
    EXPECT_NEAR(u0(start(*model.system, 1e-3).to(1)), 2, 1e-9);
}

TEST_P(InAGraph, AHandlerSetsAnInput) {
    DroppedBall model(0);
    handleAt(*model.system, 1, [&](State& s) { model.beads[0]->setInput(s, Vector(1, G + 2)); });
    EXPECT_NEAR(q0(start(*model.system, 1e-4).to(2)), 1, within(1e-3, 1e-7));
}

TEST(Graph, RefusesALawThatComesDuringASmoothRun) {
    NonSmoothDynamicalSystem system;
    const auto cart = make_shared<LagrangianDS>(makeVector({1.0}), makeVector({-1.0}));
    system.insertDynamicalSystem(cart);
    Course run = locating(system);
    run.to(0.5);
    system.link(linear(make_shared<NewtonImpactNSL>(0), makeMatrix({{1.0}})), cart);
    EXPECT_ERROR(run.to(20), "ignore", "interaction 0");
}

// Compression stops all three at 1/3. Poisson then gives the impulses 2/3 and 1/3 again, in part.
TEST(PoissonsLaw, ScalesTheImpulsesOfCompression) {
    for (const bool isEventDriven : {false, true}) {
        Beads row;
        for (int i = 0; i < 3; ++i) row.add(0, i == 0 ? 1 : 0);
        row.join(1, make_shared<PoissonImpactNSL>(1));
        row.join(2, make_shared<PoissonImpactNSL>(0.8));
        const Vector u =
            (isEventDriven ? locating(*row.system) : stepping(*row.system, 1e-3)).to(0.01).getU();
        // The second contact would close again, so it gives more, and the two leave together.
        EXPECT_CLOSE(u, Vector(Vec3(-1.0 / 3, 2.0 / 3, 2.0 / 3)), 1e-10);
    }
    Beads ball;
    ball.add(1, 0, G);
    ball.join(0, make_shared<PoissonImpactNSL>(0.5));
    Course run = stepping(*ball.system, 1e-4);
    EXPECT_NEAR(q0(run.to(0.7)), exactHeight(0.7, 0.5), 1e-3);
    EXPECT_EQ(u0(run.to(3)), 0);
}

// The kinetic energy goes into the spring, and the rest into flow at a yield force that may grow.
TEST(Plasticity, AbsorbsAnImpact) {
    for (const Real hardening : {0.0, 50.0}) {
        const Real stiffness = 400, yield = 10;
        Beads model;
        model.add(0, 2);
        const SP::Interaction spring =
            model.join(0, make_shared<PlasticityNSL>(stiffness, yield, hardening));
        const Real a = (hardening + square(hardening) / stiffness) / 2,
                   b = yield * (1 + hardening / stiffness), c = 2 - square(yield) / (2 * stiffness),
                   flow = 2 * c / (b + sqrt(b * b + 4 * a * c));
        Course run = stepping(*model.system, 1e-4);
        const State& state = run.to(1);
        const Vector memory = spring->getLawMemory(state);
        EXPECT_NEAR(memory[PlasticityNSL::PlasticExtension], flow, 1e-5);
        EXPECT_NEAR(memory[PlasticityNSL::Tension], stiffness * (q0(state) - flow), 1e-2);
        EXPECT_NEAR(square(u0(state)) + square(memory[PlasticityNSL::Tension]) / stiffness,
                    square(yield + hardening * flow) / stiffness, 1e-4);
    }
}

TEST(CohesiveBond, TakesItsFractureEnergyToBreak) {
    for (const Real speed : {0.05, 0.2, 30.0}) {
        Beads model;
        model.add(0, speed);
        const SP::Interaction bond = model.join(0, make_shared<CohesiveNSL>(10, 1e-3));
        Course run = stepping(*model.system, 1e-4);
        const State& state = run.to(0.1);
        const Real damage = bond->getLawMemory(state)[CohesiveNSL::Damage];
        if (speed < 0.1) { // The work up to a damage d is 0.01 (d - d^2 / 2).
            EXPECT_NEAR(0.01 * (damage - square(damage) / 2), square(speed) / 2, 1e-6);
            EXPECT_NEAR(u0(state), 0, 1e-12);
        } else {
            EXPECT_EQ(damage, 1);
            EXPECT_NEAR((square(speed) - square(u0(state))) / 2, 5e-3, 1e-5);
        }
    }
}

TEST_P(InAGraph, AUserAddsALaw) {
    struct Ratchet : NonSmoothLaw {
        Ratchet() : NonSmoothLaw(1) {}
        void pose(const LawStep&, Conditions& conditions) const override {
            conditions.rows.push_back({.lower = 0});
        }
    };
    Beads model;
    model.add(0, 0)->setComputeFExtFunction([](Real t, Vector& f) { f[0] = cos(t); });
    model.join(0, make_shared<Ratchet>());
    Course run = start(*model.system, 1e-3);
    EXPECT_NEAR(q0(run.to(4.5)), 2, within(1e-5, 1e-7));
    EXPECT_NEAR(u0(run.to(2 * Pi)), 1, within(1e-3, 1e-7));
}

TEST(AStepWithoutASolution, IsNotCommitted) {
    NonSmoothDynamicalSystem system;
    const auto clock =
        make_shared<FirstOrderLinearDS>(makeVector({0.55}), nullptr, makeVector({-1.0}));
    const auto relation =
        make_shared<FirstOrderLinearTIR>(makeMatrix({{1.0}}), makeMatrix({{0.0}}));
    relation->setDPtr(makeMatrix({{-1.0}}));
    const auto diode =
        make_shared<Interaction>(make_shared<ComplementarityConditionNSL>(1), relation);
    system.insertDynamicalSystem(clock);
    system.link(diode, clock);
    system.setName(diode, "negative resistor");
    Course run = stepping<EulerMoreauIntegrator>(system, 0.1);
    for (int attempt = 0; attempt < 2; ++attempt) {
        EXPECT_ERROR(run.to(1), "negative resistor", "t = 0.5", "residual");
        EXPECT_NEAR(run.stepper.getState().getZ()[0], 0.05, 1e-12);
    }
    (*relation->D())(0, 0) = 1;
    EXPECT_NEAR(diode->getForce(run.to(1))[0], 0.45, 1e-12);
    EXPECT_ERROR(stepping<SchatzmanPaoliIntegrator>(system, 0.1), "first order",
                 "EulerMoreauIntegrator");
}

TEST(AStepThatDoesNotConverge, IsNotCommitted) {
    Beads model;
    model.add(0, 1.5)->setComputeFIntFunction(
        [](Real, const Vector&, const Vector& v, Vector& f) { f[0] = 3 * sign(v[0]); });
    Course run = stepping(*model.system, 0.07, {.theta = 1});
    EXPECT_ERROR(run.to(1), "Newton", "t = 0.49", "RelayNSL");
    EXPECT_NEAR(u0(run.stepper.getState()), 0.03, 1e-9);
}

TEST(Graph, NamesWhatIsWrong) {
    Beads model;
    const SP::LagrangianLinearTIDS bead = model.add(1, 0);
    const SP::NonSmoothLaw law = make_shared<NewtonImpactNSL>(0.5);
    NonSmoothDynamicalSystem& system = *model.system;
    EXPECT_ERROR(NewtonImpactNSL(1.1), "restitution", "1.1");
    EXPECT_ERROR(NewtonImpactFrictionNSL(0, 0, -1, 2), "mu", "-1");
    EXPECT_ERROR(NewtonImpactFrictionNSL(0, 0, 1, 4), "size 4");
    EXPECT_ERROR(RelayNSL(1, 2, 1), "bounds");
    EXPECT_ERROR(PlasticityNSL(0, 1), "stiffness");
    EXPECT_ERROR(LagrangianDS(makeVector({0, 0}), makeVector({0.0})), "velocity", "size 1");
    EXPECT_ERROR(bead->setFExtPtr(makeVector({0, 0})), "dynamical system 0", "size 2");
    EXPECT_ERROR(system.link(linear(law, makeMatrix({{1, 0}})), bead), "interaction 0", "1 by 2",
                 "1 by 1");
    EXPECT_ERROR(system.link(linear(law, makeMatrix({{1.0}}), makeVector({0, 0})), bead),
                 "interaction 0", "size 2");
    EXPECT_ERROR(system.link(make_shared<Interaction>(law, make_shared<NewtonEulerR>()), bead),
                 "interaction 0", "NewtonEulerR");
    EXPECT_ERROR(system.link(linear(law, makeMatrix({{1.0}})),
                             make_shared<LagrangianDS>(bead->q(), bead->q())),
                 "insertDynamicalSystem");
    EXPECT_EQ(system.getNumberOfInteractions(), 0);

    const SP::SimpleMatrix H = makeMatrix({{NaN}});
    const SP::Interaction floor = linear(law, H);
    system.link(floor, bead);
    EXPECT_ERROR(system.link(floor, bead), "interaction 0", "already");
    EXPECT_ERROR(stepping(system, 0.1), "interaction 0", "NaN");
    (*H)(0, 0) = 1;
    (*bead->mass())(0, 0) = -2;
    EXPECT_ERROR(stepping(system, 0.1), "dynamical system 0", "mass", "-2");
    (*bead->mass())(0, 0) = 1;
    bead->setComputeFExtFunction([](Real t, Vector& f) { f[0] = sqrt(0.5 - t); });
    EXPECT_ERROR(stepping(system, 0.1).to(1), "dynamical system 0", "NaN", "t = 0.5");
}

} // namespace carom::test
