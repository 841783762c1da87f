// The manual's new force, joint, integrator, law and solver, against closed forms.
#include "tests/manual/Manual.h"

namespace carom::test {

TEST_F(Manual, AMagnetHasAFrequency) {
#include "extending_1.inc"
    const MobilizedBody::Pin needle(matter.Ground(), unitBody);
    Force::Custom(forces, std::make_unique<Magnet>(needle, 4));
    State state = system.realizeTopology();
    EXPECT_NEAR(findModes(linearize(system, state)).at(0).naturalFrequency(), 1 / Pi, 1e-6);
}

TEST_F(Manual, ARollingWheelHasItsAcceleration) {
#include "extending_2.inc"
    const MobilizedBody::Custom wheel(matter.Ground(), new Rolling(matter, 0.5), unitBody);
    Force::Gravity(forces, matter, -XAxis, G);
    const State last = simulate(system, system.realizeTopology(), 1);
    EXPECT_NEAR(u0(last), G * 0.5 / 1.25, 1e-9);
}

TEST_F(Manual, HeunsMethodMeetsItsAccuracy) {
#include "extending_3.inc"
    const FirstOrderSystem decay(Vector(1, 1.0),
                                 [](Real, const Vector& y, Vector& rate) { rate = -y; });
    Integrator integrator(decay, std::make_unique<Heun>());
    integrator.setAccuracy(1e-6);
    TimeStepper stepper(decay, integrator);
    stepper.initialize(decay.realizeTopology());
    stepper.stepTo(1);
    EXPECT_NEAR(stepper.getState().getY()[0], exp(-1), 1e-6);
}

TEST_F(Manual, ARatchetHoldsALoad) {
#include "extending_4.inc"
    MobilizedBody::Slider rack(matter.Ground(), unitBody);
    Force::Gravity(forces, matter, -XAxis, G);
    NonsmoothConstraint(Constraint::ConstantCoordinate(rack, 0), std::make_shared<Ratchet>());
    State state = system.realizeTopology();
    rack.setU(state, 2);
    MoreauJeanIntegrator integrator(system, 1e-3);
    TimeStepper stepper(system, integrator);
    stepper.initialize(state);
    stepper.stepTo(1);
    EXPECT_NEAR(q0(stepper.getState()), 2 / G, 1e-5);
}

namespace extending {
#include "extending_5.inc"
} // namespace extending

TEST_F(Manual, ANewSolverStopsASlidingBlockAndAWrongOneIsCaught) {
    Force::Gravity(forces, matter, -YAxis, G);
    MobilizedBody::Translation block(matter.Ground(), unitBody);
    matter.adoptUnilateralContact(
        new PointPlaneContact(matter.Ground(), YAxis, 0, block, Vec3(0), 0, 0.5, 0.5, 0));
    State state = system.realizeTopology();
    state.updU()[0] = 2;
    const auto slideBy = [&](const FrictionSolver& solver) {
        MoreauJeanIntegrator integrator(system, 1e-3, {.solver = {.ownSolver = solver}});
        TimeStepper stepper(system, integrator);
        stepper.initialize(state);
        stepper.stepTo(0.5);
        return q0(stepper.getState());
    };
    EXPECT_NEAR(slideBy(extending::sweepThenNewton), 4 / G, 1e-5);
    EXPECT_ERROR(slideBy([](const auto&, const auto&) { return SolveReport(); }), "ownSolver",
                 "size");
    EXPECT_ERROR(slideBy([](const FrictionProblem& problem, const auto&) {
                     SolveReport boast;
                     boast.status = SolveStatus::Converged;
                     boast.solution = DenseVector::Zero(problem.size());
                     return boast;
                 }),
                 "t = 0");
}

TEST_F(Manual, ANewSolverTakesAGlobalProblem) {
    const DenseMatrix identity = DenseMatrix::Identity(2, 2);
    const GlobalFrictionProblem problem(2, identity, identity, DenseVector{{-1.0, 2.0}},
                                        DenseVector::Zero(2), DenseVector{{0.3}});
    const SolveReport report = solveFriction(problem, {}, extending::sweepThenNewton);
    EXPECT_TRUE(report.converged());
    EXPECT_NEAR(report.solution[1], -0.3, 1e-8);
}

} // namespace carom::test
