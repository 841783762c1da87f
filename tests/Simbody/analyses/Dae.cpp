// What is particular to the DAE methods. They also run the suites of all integrators.
#include "examples/Andrews.h"
#include "tests/Simbody/analyses/Support.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

class DaeMethod : public MethodTest {};
CAROM_TEST_WITH(DaeMethod, daeMethods());

TEST_P(DaeMethod, RefusesASystemWithoutAMassMatrix) {
    const FirstOrderSystem system(Vector(1, 1.0),
                                  [](Real, const Vector& y, Vector& rate) { rate = y; });
    const char* const name = use(system).getMethodName();
    EXPECT_ERROR(stepper->initialize(system.realizeTopology()), name, "mass matrix",
                 "MultibodySystem", "CPodesIntegrator");
}

TEST_P(DaeMethod, FollowsADrivenLoop) {
    SliderCrank model;
    Motion::Sinusoid(model.crank, Motion::Position, 3, 2, 0);
    start(model.system, model.start());
    EXPECT_NEAR(model.slider.getQ(runTo(1.3)), SliderCrank::travel(3 * sin(2.6)), 1e-7);
}

TEST_P(DaeMethod, MeetsConstraintsOnSpeedsAndAccelerations) {
    World world(Vec3(3, 0, 0));
    MobilizedBody::Slider steady(world.matter.Ground(), particle(1));
    MobilizedBody::Slider hastening(steady, particle(2)), driven(hastening, particle(1));
    const MobilizedBody::Slider falling(driven, particle(1));
    Constraint::ConstantSpeed(steady, 2);
    Constraint::ConstantAcceleration(hastening, 4);
    Motion::Sinusoid(driven, Motion::Acceleration, 1, 1, 0);
    start(world.system, world.system.realizeTopology());
    EXPECT_CLOSE(runTo(1).getQ(), Vector(Vec4(2, 2, 1 - sin(1.0), 1.5 - 3 + sin(1.0))), 1e-6);
}

// A solid ball rolls at 5/7 of the acceleration that it would slide with.
TEST_P(DaeMethod, RollsABall) {
    World world(Vec3(1, 0, -G));
    MobilizedBody::Free ball(world.matter.Ground(),
                             MassProperties(2, Vec3(0), UnitInertia::sphere(0.5)));
    Constraint::SphereOnPlaneContact(world.matter.Ground(), Transform(), ball, Vec3(0), 0.5, true);
    start(world.system, world.system.realizeTopology());
    EXPECT_CLOSE(ball.getBodyOriginLocation(runTo(3)), Vec3(4.5 * 5 / 7, 0, 0.5), 1e-5);
}

TEST_P(DaeMethod, AnalysesThePatternOnceAndKeepsItsPivots) {
    const Swing model;
    start(model.system, model.stateAt(0.3));
    runTo(3);
    const SparseLuStatistics& phases = integrator->getStatistics().sparseLu;
    EXPECT_THAT(phases.analyses, testing::AllOf(testing::Ge(1), testing::Le(2)));
    EXPECT_GT(phases.refactorizations, 3 * phases.factorizations);
    EXPECT_GE(phases.solutions, phases.refactorizations);
}

TEST_P(DaeMethod, FollowsASmallVibrationBesideAConstraint) {
    Bob bob;
    const MobilizedBody::Slider cart(bob.matter.Ground(), particle(1));
    Force::MobilityLinearSpring(bob.forces, cart, 0, 1e8, 0);
    State state = bob.stateAt(Vec3(0, -1, 0));
    cart.setU(state, 1e-2);
    use(bob.system).setAccuracy(1e-6);
    stepper->initialize(state);
    EXPECT_NEAR(cart.getU(runTo(2e-3)), 1e-2 * cos(20), 2e-4);
}

// The closed form is in Jacobi's elliptic functions.
TEST_P(DaeMethod, GoesOnFromACheckpoint) {
    const ScratchFolder folder;
    const Bob bob;
    start(bob.system, bob.stateAt(Vec3(sin(Pi / 5), -cos(Pi / 5), 0)));
    runTo(0.4);
    stepper->saveCheckpoint(folder / "run");
    use(bob.system);
    stepper->restoreCheckpoint(folder / "run");
    EXPECT_NEAR(q0(runTo(1)), sin(-0.626001437398), tolerance());
}

// The figures at t = 0.03 are those of the Test Set for IVP Solvers.
TEST(Hem5, IsOfOrderFiveOnAndrewsMechanism) {
    const Andrews model;
    const auto errorWith = [&](int steps) {
        Hem5Integrator integrator(model.system);
        integrator.setFixedStepSize(0.03 / steps);
        TimeStepper stepper(model.system, integrator);
        stepper.initialize(model.system.realizeTopology());
        stepper.stepTo(0.03);
        EXPECT_GE(integrator.getStatistics().sparseLu.solutions, 8 * steps);
        return std::abs(model.beta.getAngle(stepper.getState()) - 15.81077119630);
    };
    EXPECT_NEAR(std::log2(errorWith(200) / errorWith(400)), 5, 0.4);
}

TEST(Partitioning, ChoosesAgainAsABobGoesRound) {
    const Bob bob;
    State state = bob.stateAt(Vec3(0, -1, 0));
    bob.body.setU(state, Vec3(10, 0, 0));
    PartitioningIntegrator integrator(bob.system);
    integrator.setAccuracy(1e-9);
    TimeStepper stepper(bob.system, integrator);
    stepper.initialize(state);
    stepper.stepTo(3);
    EXPECT_NEAR(bob.system.calcEnergy(stepper.getState()), 50 - G, 1e-5);
    EXPECT_GE(integrator.getStatistics().partitions, 4 * 4); // Each quarter of four turns.
    EXPECT_LT(integrator.getStatistics().partitions, integrator.getNumStepsTaken() / 4);
    EXPECT_ERROR(PartitioningIntegrator(bob.system, nullptr), "null");
}

TEST(Ida, NeedsNoMoreEvaluationsForALongerChain) {
    const auto evaluationsForEachJacobian = [](int count) {
        const BushingChain chain(count, Vec3(G, 0, 0));
        IdaIntegrator integrator(chain.system);
        TimeStepper stepper(chain.system, integrator);
        stepper.initialize(chain.system.realizeTopology());
        stepper.stepTo(5);
        EXPECT_NEAR(chain.bodies.back().getQ(stepper.getState())[4] * BushingChain::Stiffness / G,
                    count * (count + 1) / 2.0, 0.05 * count * count);
        const IntegratorStatistics& statistics = integrator.getStatistics();
        return Real(statistics.realizations - statistics.iterations - statistics.stepsTaken) /
               Real(statistics.sparseLu.refactorizations + 1);
    };
    EXPECT_LT(evaluationsForEachJacobian(20), 1.2 * evaluationsForEachJacobian(5));
}

TEST(DaeFailures, NameTheTimeAndTheWorstEquation) {
    SliderCrank model;
    Motion::Steady(model.slider, -3);
    State state = model.start();
    model.crank.setAngle(state, Pi / 2);
    model.slider.setQ(state, sqrt(8.0));
    for (const Method& method : daeMethods()) {
        const auto integrator = method.make(model.system);
        integrator->setAccuracy(1e-6);
        TimeStepper stepper(model.system, *integrator);
        stepper.initialize(state);
        EXPECT_ERROR(stepper.stepTo(1), "t = 0.276", "bod",
                     method.name.starts_with("Ida") ? "worst equation" : "")
            << method.name;
    }
}

} // namespace carom::test
