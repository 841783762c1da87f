// The derivatives and the batches, against differences and the System's own dynamics.
#include "tests/support/RandomModels.h"

namespace carom::test {

const Vec3 SomeGravity(1, -9, 2);

/// The parameter is the seed. A parent is mostly one of the last few bodies, so there are long
/// runs.
class RandomTree : public testing::TestWithParam<int>, protected World {
protected:
    RandomTree() : World(SomeGravity), efforts(forces, matter) {
        const std::vector<AddBody> kinds{
            adding<Mobod::Pin>(),      adding<Mobod::Slider>(),      adding<Mobod::Universal>(),
            adding<Mobod::Cylinder>(), adding<Mobod::BendStretch>(), adding<Mobod::Planar>(),
            adding<Mobod::Gimbal>(),   adding<Mobod::Translation>(), adding<Mobod::Bushing>(),
            adding<Mobod::Ball>(),     adding<Mobod::Free>(),        adding<Mobod::Weld>()};
        for (int b = 1; b <= 12; ++b) {
            const MobilizedBodyIndex parent(draw.below(3) == 0 ? draw.below(b) : b - 1);
            kinds[GetParam() % 3 == 0 ? 0 : (b + GetParam()) % 12](
                matter.updMobilizedBody(parent), draw.transform(),
                Body::Rigid(draw.massProperties()), draw.transform(), MobilizedBody::Forward);
        }
        state = system.realizeTopology();
        state.setQ(draw.vector(state.getNQ()));
        state.setU(draw.vector(state.getNU()));
        system.realize(state, Stage::Position);
    }

    Vector forward(State own, const Vector& tau) const {
        efforts.setAllMobilityForces(own, tau);
        system.realize(own, Stage::Acceleration);
        return own.getUDot();
    }
    Vector inverse(const State& own, const Vector& udot) const {
        system.realize(own, Stage::Dynamics);
        Vector tau;
        matter.calcResidualForceIgnoringConstraints(
            own, Vector(), system.getRigidBodyForces(own, Stage::Dynamics), udot, tau);
        return tau;
    }

    template <class Function>
    void expectSlopes(const DynamicsSlopes& slopes, const Vector& input, Function function) const {
        const int n = state.getNU();
        EXPECT_LT((slopes.value - function(state, input)).normInf(),
                  1e-10 * slopes.value.normInf());
        for (int column = 0; column < 3 * n; ++column) {
            const auto valueAt = [&](Real h) {
                Vector change(n, 0.0), qChange;
                change[column % n] = h;
                matter.multiplyByN(state, false, change, qChange);
                State moved = state;
                if (column < n) moved.updQ() += qChange;
                else if (column < 2 * n) moved.updU() += change;
                return function(moved, column < 2 * n ? input : Vector(input + change));
            };
            const Vector differences = (valueAt(1e-5) - valueAt(-1e-5)) / 2e-5;
            const Matrix& exact = column < n       ? slopes.byQ
                                  : column < 2 * n ? slopes.byU
                                                   : slopes.byInput;
            EXPECT_LT((exact(column % n) - differences).normInf(),
                      1e-6 * (1 + differences.normInf()))
                << column;
        }
    }

    Draw draw{GetParam()};
    Force::DiscreteForces efforts;
    State state;
};

/// Two pins under gravity, with a spring and a damper. A force from a lambda hides their slopes.
struct SprungArm : World {
    explicit SprungArm(bool hidesSlopes) : World(Vec3(0, -G, 0)) {
        const Body::Rigid bob(MassProperties(1, Vec3(0), Inertia(0.1)));
        Mobod::Pin upper(matter.Ground(), Transform(), bob, Vec3(0, 1, 0)),
            lower(upper, Transform(), bob, Vec3(0, 1, 0));
        Force::MobilityLinearSpring(forces, upper, 0, 30, 0.1);
        Force::MobilityLinearDamper(forces, lower, 0, 2000);
        Force::MobilityLinearStop(forces, lower, MobilizerQIndex(0), 100, 0.5, -1, 0.2);
        Force::GlobalDamper(forces, matter, 0.3);
        if (hidesSlopes) addForce(forces, [](const State&, AppliedForces&) {});
        state = system.realizeTopology();
        state.setY(Vector(Vec4(0.3, 0.4, -1, 0.5)));
    }

    State state;
};

TEST_P(RandomTree, DerivativesMatchCentralDifferences) {
    DynamicsDerivatives derivatives(matter, SomeGravity);
    const Vector input = draw.vector(state.getNU());
    expectSlopes(derivatives.ofInverseDynamics(state, input), input,
                 [&](const State& own, const Vector& udot) { return inverse(own, udot); });
    expectSlopes(derivatives.ofForwardDynamics(state, input), input,
                 [&](const State& own, const Vector& tau) { return forward(own, tau); });
}

TEST_P(RandomTree, ABatchGivesEachStatesAccelerations) {
    const int count = 1 + 2 * GetParam();
    const Matrix q = (GetParam() % 3 == 0 ? 1000 : 1) * draw.matrix(state.getNQ(), count),
                 u = draw.matrix(state.getNU(), count), tau = draw.matrix(state.getNU(), count);
    Matrix udot;
    BatchDynamics(matter, SomeGravity).calcAccelerations(q, u, tau, udot);
    for (int k = 0; k < count; ++k) {
        state.setQ(q(k));
        state.setU(u(k));
        const Vector expected = forward(state, tau(k));
        EXPECT_LT((udot(k) - expected).normInf(), 1e-11 * expected.normInf());
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTree, testing::Range(0, 8));

TEST(Derivatives, LinearizationAndImplicitMethodsUseThem) {
    const SprungArm exact(false), hidden(true);
    const LinearModel one = linearize(exact.system, exact.state),
                      other = linearize(hidden.system, hidden.state);
    EXPECT_CLOSE(one.A, other.A, 1e-6);
    EXPECT_NE((one.A - other.A).norm(), 0);
    EXPECT_CLOSE(one.allMoves, other.allMoves, 1e-9);

    const auto run = [](const SprungArm& arm) {
        ImplicitEulerIntegrator integrator(arm.system);
        integrator.setFixedStepSize(0.01);
        TimeStepper stepper(arm.system, integrator);
        stepper.initialize(arm.state);
        stepper.stepTo(0.5);
        return std::pair(Vector(stepper.getState().getY()), integrator.getNumRealizations());
    };
    EXPECT_CLOSE(run(exact).first, run(hidden).first, 1e-5);
    EXPECT_LT(run(exact).second, run(hidden).second);
}

TEST(Derivatives, TakeATreeThatCannotMove) {
    World world(SomeGravity);
    Mobod::Weld(world.matter.Ground(), Body::Rigid(MassProperties(1, Vec3(0), Inertia(1))));
    const State state = world.system.realizeTopology();
    world.system.realize(state, Stage::Position);
    EXPECT_EQ(DynamicsDerivatives(world.matter, SomeGravity)
                  .ofForwardDynamics(state, Vector())
                  .byQ.nrow(),
              0);
    EXPECT_EQ(linearize(world.system, state).A.nrow(), 0);
}

TEST(Derivatives, ABatchNamesAStateAtASingularPose) {
    World world(SomeGravity);
    Mobod::Gimbal(world.matter.Ground(), Body::Rigid(MassProperties(1, Vec3(0), Inertia(2, 3, 4))));
    world.system.realizeTopology();
    Matrix q(3, 6, 0.3), udot;
    q(1, 5) = Pi / 2;
    EXPECT_ERROR(BatchDynamics(world.matter, SomeGravity).calcAccelerations(q, q, q, udot),
                 "state 5", "singular");
}

TEST(Derivatives, RefuseWhatTheyWouldGetWrong) {
    SprungArm arm(false);
    DynamicsDerivatives derivatives(arm.matter, Vec3(0));
    const BatchDynamics batch(arm.matter, Vec3(0));
    Matrix udot;
    EXPECT_ERROR(derivatives.ofForwardDynamics(arm.state, Vector(2, 0.0)), "Position");
    arm.system.realize(arm.state, Stage::Position);
    EXPECT_ERROR(derivatives.ofForwardDynamics(arm.state, Vector(3, 0.0)), "tau", "3");
    EXPECT_ERROR(
        batch.calcAccelerations(Matrix(2, 5, 0.0), Matrix(2, 4, 0.0), Matrix(2, 5, 0.0), udot), "u",
        "2 by 4");
    EXPECT_ERROR(
        batch.calcAccelerations(Matrix(2, 1, NaN), Matrix(2, 1, 0.0), Matrix(2, 1, 0.0), udot),
        "state 0", "NaN");
    arm.matter.getMobilizedBody(MobilizedBodyIndex(1)).lock(arm.state);
    arm.system.realize(arm.state, Stage::Position);
    EXPECT_ERROR(derivatives.ofInverseDynamics(arm.state, Vector(2, 0.0)), "locks");
    Mobod::Screw(arm.matter.Ground(), Body::Rigid(MassProperties(1, Vec3(0), Inertia(1))), 0.1);
    arm.system.realizeTopology();
    EXPECT_ERROR(BatchDynamics(arm.matter, Vec3(0)), "body 3 (Screw)");
}

} // namespace carom::test
