// Linear models, modes and frequency responses, against closed forms.
#include "tests/Simbody/analyses/Support.h"

namespace carom::test {

namespace {

LinearInput forceOf(const Force::MobilityDiscreteForce& motor) {
    return [motor](State& s, Real amount) {
        motor.setMobilityForce(s, motor.getMobilityForce(s) + amount);
    };
}

} // namespace

TEST(Linearization, GivesTheMatricesModeAndResponseOfAnOscillator) {
    Oscillator cart(100, 4);
    const Force::MobilityDiscreteForce motor(cart.forces, cart.body);
    const LinearModel model = linearize(cart.system, cart.stateAt(0, 0), {forceOf(motor)},
                                        {q0, [](const State& s) { return s.getUDot()[0]; }});
    EXPECT_CLOSE(model.A, Matrix(Mat22(0, 1, -100, -4)), 1e-9);
    EXPECT_CLOSE(model.B, Matrix(Mat<2, 1>(0, 1)), 1e-9);
    EXPECT_CLOSE(model.C, Matrix(Mat22(1, 0, -100, -4)), 1e-9);
    EXPECT_CLOSE(model.D, Matrix(Mat<2, 1>(0, 1)), 1e-9);

    const std::vector<Mode> modes = findModes(model);
    ASSERT_EQ(modes.size(), 1U);
    EXPECT_NEAR(modes[0].naturalFrequency(), 10 / (2 * Pi), 1e-9);
    EXPECT_NEAR(modes[0].dampingRatio(), 0.2, 1e-9);
    EXPECT_NEAR(modes[0].dampedFrequency(), sqrt(96.0) / (2 * Pi), 1e-9);
    for (const Real w : {0.0, 3.0, 10.0, 200.0}) {
        const FrequencyResponse response = calcFrequencyResponse(model, w / (2 * Pi));
        const std::complex<Real> expected = 1.0 / std::complex(100 - w * w, 4 * w);
        EXPECT_NEAR(response.gain(0, 0), std::abs(expected), 1e-10);
        EXPECT_NEAR(response.phase(0, 0), std::arg(expected), 1e-8);
        EXPECT_NEAR(response.gain(1, 0), w * w * std::abs(expected), 1e-8);
    }
    EXPECT_ERROR(calcFrequencyResponse(model, -1), "frequency", "-1");
}

// Mode k of n masses, held at one end, is sin(i a) at 2 sqrt(K / m) sin(a / 2).
TEST(Linearization, GivesTheModesOfChainsOfMasses) {
    for (const int n : {1, 2, 7}) {
        World world(Vec3(0));
        MobilizedBody before = world.matter.Ground();
        for (int i = 1; i <= n; ++i) {
            const MobilizedBody::Slider next(world.matter.Ground(), Vec3(i, 0, 0), particle(2),
                                             Vec3(0));
            Force::TwoPointLinearSpring(world.forces, before, Vec3(0), next, Vec3(0), 50, 1);
            before = world.matter.getMobilizedBody(next.getMobilizedBodyIndex());
        }
        const auto modes = findModes(linearize(world.system, world.system.realizeTopology()));
        ASSERT_EQ(std::ssize(modes), n);
        for (int k = 0; k < n; ++k) {
            const Real a = (2 * k + 1) * Pi / (2 * n + 1);
            EXPECT_NEAR(2 * Pi * modes[k].naturalFrequency(), 10 * sin(a / 2), 1e-8);
            for (int i = 0; i < n; ++i)
                EXPECT_NEAR(
                    std::abs(modes[k].shape[i] / modes[k].shape[0] - sin((i + 1) * a) / sin(a)), 0,
                    1e-7);
        }
    }
}

TEST(Linearization, ALoopHasOneModeThatPlaysOnItsConstraints) {
    Swing model;
    Force::MobilityConstantForce(model.forces, model.left, G);
    Force::MobilityLinearDamper(model.forces, model.right, 0, 0.5);
    const State state = model.stateAt(Pi / 6);
    const auto modes = findModes(linearize(model.system, state));
    ASSERT_EQ(modes.size(), 1U);
    const Real w = sqrt(2 * G * cos(Pi / 6) * 3 / 5);
    EXPECT_NEAR(2 * Pi * modes[0].naturalFrequency(), w, 1e-8);
    EXPECT_NEAR(modes[0].dampingRatio(), 0.5 * 3 / 5 / (2 * w), 1e-8);
    EXPECT_NEAR(std::abs(modes[0].shape[1] / modes[0].shape[0] + 1.0), 0, 1e-8);
    EXPECT_NEAR(std::abs(modes[0].shape[2] / modes[0].shape[0] - 1.0), 0, 1e-8);

    std::vector<Real> swings;
    playModes(model.system, state, modes,
              [&](const State& s) {
                  EXPECT_LT(s.getQErr().normInf(), 1e-8);
                  swings.push_back(std::abs(q0(s) - Pi / 6));
              },
              {.cyclesPerMode = 1, .framesPerCycle = 4});
    EXPECT_THAT(swings, testing::Pointwise(testing::DoubleNear(1e-8), {0.0, 0.1, 0.0, 0.1}));
}

TEST(Linearization, ABodyOnABushingHasSixModesInAnyPose) {
    for (int seed = 0; seed < 5; ++seed) {
        Draw draw(seed);
        World world(Vec3(0));
        const MobilizedBody::Free body(world.matter.Ground(),
                                       MassProperties(2, Vec3(0), Inertia(1, 2, 2.5)));
        const Transform pose = draw.transform();
        Force::LinearBushing(world.forces, world.matter.Ground(), pose, body, Transform(),
                             Vec6(1, 8, 22.5, 32, 50, 72), Vec6(0));
        State state = world.system.realizeTopology();
        body.setQToFitTransform(state, pose);
        const LinearModel model = linearize(world.system, state);
        EXPECT_TRUE(model.zs.empty());
        const auto modes = findModes(model);
        ASSERT_EQ(modes.size(), 6U);
        for (int k = 0; k < 6; ++k) EXPECT_NEAR(2 * Pi * modes[k].naturalFrequency(), k + 1, 1e-7);
    }
}

TEST(Linearization, AVeryStiffPartDoesNotDrownASoftMode) {
    Oscillator cart(1, 0.1);
    const MobilizedBody::Slider part(cart.body, particle(1e-3));
    Force::MobilityLinearSpring(cart.forces, part, 0, 1e14, 0);
    const auto modes = findModes(linearize(cart.system, cart.system.realizeTopology()));
    EXPECT_NEAR(modes.at(0).dampingRatio(), 0.05 / sqrt(1.001), 1e-7);
}

TEST(Linearization, AContactThatJustTouchesIsAnError) {
    Slide ball(0);
    ball.push([](const State& s) { return 1e3 * std::max(0.0, -q0(s)); });
    EXPECT_ERROR(linearize(ball.system, ball.stateAt(0, 0)), "no derivative", "body 1", "1000");
}

TEST(Linearization, ShowsInstabilityAndTheModesOfUsersEquations) {
    Pendulum pendulum;
    addExplicitEquation(pendulum.system, {}, [](const State&, Real y) { return -7 * y; });
    const auto modes = findModes(linearize(pendulum.system, pendulum.stateAt(Pi)));
    ASSERT_EQ(modes.size(), 3U);
    EXPECT_NEAR(std::max(modes[0].eigenvalue.real(), modes[1].eigenvalue.real()), sqrt(G / 2),
                1e-8);
    EXPECT_EQ(std::min(modes[0].dampingRatio(), modes[1].dampingRatio()), -1);
    EXPECT_NEAR(modes[2].eigenvalue.real(), -7, 1e-8);
    EXPECT_EQ(std::abs(modes[2].shape[0]), 0);
}

} // namespace carom::test
