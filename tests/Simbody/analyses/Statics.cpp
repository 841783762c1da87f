// Equilibria and kinematics, against closed forms.
#include "tests/Simbody/analyses/Support.h"

namespace carom::test {

class EachStaticMethod : public testing::TestWithParam<StaticSettings::Method> {
protected:
    static StaticSettings tight() {
        return {.method = GetParam(),
                .maximumIterations = 1000,
                .maximumError = 1e-9,
                .maximumImbalance = 1e-8,
                .maximumKineticEnergy = 1e-18,
                .maximumChange = 1e-9};
    }
};
INSTANTIATE_TEST_SUITE_P(Each, EachStaticMethod,
                         testing::Values(StaticSettings::Method::ForceImbalance,
                                         StaticSettings::Method::KineticEnergyAttrition));

TEST_P(EachStaticMethod, APendulumHangsDownFromAlmostAnywhere) {
    const Pendulum pendulum;
    for (const Real angle : {0.0, 0.3, Pi / 2, -2.0, 2.5}) {
        State state = pendulum.stateAt(angle);
        state.updU() = 3;
        findEquilibrium(pendulum.system, state, tight());
        EXPECT_NEAR(q0(state), 0, 1e-7) << angle;
        EXPECT_EQ(u0(state), 0);
    }
}

// Each crank has the moment g sin(angle) of its own weight and of half the coupler's.
TEST_P(EachStaticMethod, ALoopBalancesATorqueAndGivesItsReactions) {
    Swing model;
    Force::MobilityConstantForce(model.forces, model.left, G);
    State state = model.stateAt(0);
    const Equilibrium found = findEquilibrium(model.system, state, tight());
    EXPECT_CLOSE(state.getQ(), Vector(Vec3(1, -1, 1) * Pi / 6), 1e-7);
    const Vec3 onRightTip(G * tan(Pi / 6), -G / 2, 0);
    EXPECT_CLOSE(Vec3(found.multipliers[0], found.multipliers[1], found.multipliers[2]),
                 -onRightTip, 1e-6);
    EXPECT_CLOSE(model.right.findMobilizerReactionOnBodyAtMInGround(state)[1],
                 Vec3(0, G, 0) - onRightTip, 1e-6);
}

TEST_P(EachStaticMethod, AFreeBodyHangsWithItsCentreBelowTheHook) {
    for (int seed = 0; seed < 4; ++seed) {
        Draw draw(seed);
        World world;
        const MobilizedBody::Free body(world.matter.Ground(), particle(2));
        const Vec3 hook = 0.5 * UnitVec3(draw.vec3() + Vec3(0, 1, 0));
        Force::TwoPointLinearSpring(world.forces, world.matter.Ground(), Vec3(0, 2, 0), body, hook,
                                    40, 1);
        State state = world.system.realizeTopology();
        StaticSettings settings = tight();
        settings.maximumError = settings.maximumChange = 1e-6;
        settings.maximumKineticEnergy = 1e-14;
        findEquilibrium(world.system, state, settings);
        EXPECT_CLOSE(body.getBodyOriginLocation(state), Vec3(0, 0.5 - 2 * G / 40, 0), 1e-5) << seed;
    }
}

TEST_P(EachStaticMethod, ABodyThatNothingHoldsIsAnErrorThatNamesIt) {
    const Slide ball(G);
    State state = ball.stateAt(1, 2);
    EXPECT_ERROR(findEquilibrium(ball.system, state, {.method = GetParam()}), "t = 0", "body 1",
                 "-9.81", "holds");
    EXPECT_EQ(q0(state), 1);
    EXPECT_EQ(u0(state), 2);
}

TEST(Statics, ALongStiffChainStretchesAsItsLoadsSay) {
    const BushingChain chain(60, Vec3(G, 0, 0));
    State state = chain.system.realizeTopology();
    findEquilibrium(chain.system, state);
    EXPECT_NEAR(chain.bodies.back().getQ(state)[4], 60 * 61 / 2.0 * G / BushingChain::Stiffness,
                1e-9);
}

TEST(Statics, ASoftSpringStretchesFar) {
    Slide ball(G);
    Force::MobilityLinearSpring(ball.forces, ball.body, 0, 1e-3, 0);
    State state = ball.stateAt(0, 0);
    findEquilibrium(ball.system, state);
    EXPECT_NEAR(q0(state), -1e3 * G, 1e-4);
}

TEST(Statics, ABallSettlesIntoAHertzContact) {
    Slide ball(G);
    ball.push([](const State& s) { return 1e8 * std::pow(std::max(0.0, -q0(s)), 1.5); });
    State state = ball.stateAt(0.73, 0);
    findEquilibrium(ball.system, state);
    EXPECT_NEAR(q0(state), -std::pow(G / 1e8, 2.0 / 3), 1e-9);
}

TEST(Statics, OnlyForceImbalanceFindsAnUnstableEquilibrium) {
    const Pendulum pendulum;
    State first = pendulum.stateAt(3), second = first;
    findEquilibrium(pendulum.system, first);
    findEquilibrium(pendulum.system, second,
                    {.method = StaticSettings::Method::KineticEnergyAttrition});
    EXPECT_NEAR(q0(first), Pi, 1e-4);
    EXPECT_NEAR(q0(second), 0, 1e-3);
}

TEST(Statics, SolvesForAControllersStateUnlessItIsHeld) {
    for (const bool isHeld : {false, true}) {
        Oscillator cart(10, 1);
        const auto integral =
            addExplicitEquation(cart.system, {.initialValue = 5, .isHeldInStatics = isHeld},
                                [](const State& s, Real) { return 2 - q0(s); });
        cart.push([&](const State& s) { return integral.getValue(s); });
        State state = cart.stateAt(0, 0);
        findEquilibrium(cart.system, state);
        EXPECT_NEAR(q0(state), isHeld ? 0.5 : 2, 1e-6);
        EXPECT_NEAR(integral.getValue(state), isHeld ? 5 : 20, 1e-5);
    }
}

TEST(QuasiStatics, GivesTheTorqueThatHoldsADrivenLoop) {
    Swing model;
    Motion::Sinusoid(model.left, Motion::Position, 1, 5, 0);
    State state = model.stateAt(0);
    int outputs = 0;
    analyseQuasiStatics(model.system, state, divideTime(0, 1, 8), [&](const State& s) {
        const Real angle = sin(5 * s.getTime());
        EXPECT_NEAR(model.right.getAngle(s), angle, 1e-8);
        EXPECT_NEAR(-model.left.getOneTau(s, MobilizerUIndex(0)), 2 * G * sin(angle), 1e-6);
        ++outputs;
    });
    EXPECT_EQ(outputs, 9);
    EXPECT_FALSE(model.left.isLocked(state));
    EXPECT_ERROR(analyseQuasiStatics(model.system, state, {3, 2}, {}), "2 follows 3");
}

TEST(Kinematics, GivesTheMotionAndTheTorqueOfASliderCrank) {
    SliderCrank model;
    State state = model.start();
    EXPECT_ERROR(analyseKinematics(model.system, state, {1}, {}), "has 1", "Drive");
    Motion::Steady(model.crank, 2 * Pi);
    state = model.start();
    int outputs = 0;
    analyseKinematics(model.system, state, divideTime(0, 2, 7), [&](const State& s) {
        const Real angle = 2 * Pi * s.getTime(), root = sqrt(9 - square(sin(angle)));
        const Real slope = -sin(angle) - sin(2 * angle) / (2 * root),
                   bend = -cos(angle) - cos(2 * angle) / root -
                          square(sin(2 * angle) / 2) / cube(root);
        EXPECT_NEAR(model.slider.getQ(s), SliderCrank::travel(angle), 1e-9);
        EXPECT_NEAR(model.slider.getU(s), 2 * Pi * slope, 1e-8);
        EXPECT_NEAR(-model.crank.getOneTau(s, MobilizerUIndex(0)),
                    2 * square(2 * Pi) * bend * slope, 1e-7);
        ++outputs;
    });
    EXPECT_EQ(outputs, 8);
}

} // namespace carom::test
