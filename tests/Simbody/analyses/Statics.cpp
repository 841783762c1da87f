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

TEST_P(EachStaticMethod, ALightPendulumOnAStiffMountHangsDown) {
    World world;
    MobilizedBody::Slider mount(world.matter.Ground(), Rotation(Pi / 2, ZAxis), particle(0.01),
                                Rotation(Pi / 2, ZAxis));
    const MobilizedBody::Pin arm(mount, Vec3(0), particle(0.01), Vec3(0, 1, 0));
    Force::MobilityLinearSpring(world.forces, mount, 0, 1e4, 0);
    State state = world.system.realizeTopology();
    arm.setAngle(state, 1);
    findEquilibrium(world.system, state, {.method = GetParam()});
    EXPECT_NEAR(arm.getAngle(state), 0, 1e-4);
}

TEST_P(EachStaticMethod, ATinyBallSettlesIntoAHertzContact) {
    Slide ball(G);
    ball.push([](const State& s) { return 1e14 * std::pow(std::max(0.0, -q0(s)), 1.5); });
    State state = ball.stateAt(5e-4, 0);
    findEquilibrium(ball.system, state, {.method = GetParam()});
    const Real depth = std::pow(G / 1e14, 2.0 / 3);
    EXPECT_NEAR(q0(state) / depth, -1, 1e-4);
    EXPECT_NEAR(findModes(linearize(ball.system, state)).at(0).eigenvalue.imag() /
                    sqrt(1.5 * G / depth),
                1, 1e-4);
}

TEST(Statics, ATiltedCrateComesToLieFlat) {
    for (const Real stiffness : {1e5, 1e7, 1e9})
        for (const Real tilt : {0.001, 0.01, 0.2}) {
            World world;
            const MobilizedBody::Free crate(
                world.matter.Ground(),
                MassProperties(200, Vec3(0), UnitInertia::brick(0.5, 0.2, 0.4)));
            addForce(world.forces, [&](const State& s, AppliedForces& applied) {
                for (const Real x : {-0.5, 0.5})
                    for (const Real z : {-0.4, 0.4}) {
                        const Real depth =
                            -crate.findStationLocationInGround(s, Vec3(x, -0.2, z))[1];
                        applied.addAtStation(crate, Vec3(x, -0.2, z),
                                             Vec3(0, stiffness * std::max(depth, 0.0), 0));
                    }
            });
            State state = world.system.realizeTopology();
            crate.setQToFitTransform(state,
                                     {Rotation(tilt, UnitVec3(1, 0, 2)), Vec3(0, 0.21 + tilt, 0)});
            findEquilibrium(world.system, state);
            EXPECT_NEAR(crate.getBodyOriginLocation(state)[1], 0.2 - 50 * G / stiffness, 1e-7);
        }
}

TEST(Statics, RoundOffInStiffPartsDoesNotKeepANeutralOneMoving) {
    World world(Vec3(0));
    const MobilizedBody::Free one(world.matter.Ground(), particle(1)),
        other(world.matter.Ground(), particle(3));
    const Force::LinearBushing bushing(world.forces, one, Vec3(0.3, 0.2, 0.1), other, Vec3(0),
                                       Vec6(1e8), Vec6(0));
    State state = world.system.realizeTopology();
    findEquilibrium(world.system, state);
    EXPECT_LT(bushing.getQ(state).norm(), 1e-12);
}

TEST(Statics, ALongStiffChainStretchesAsItsLoadsSay) {
    const BushingChain chain(60, Vec3(G, 0, 0));
    State state = chain.system.realizeTopology();
    findEquilibrium(chain.system, state);
    EXPECT_NEAR(chain.bodies.back().getQ(state)[4], 60 * 61 / 2.0 * G / BushingChain::Stiffness,
                1e-9);
}

TEST(Statics, AChainFallsFromTheLevel) {
    World world;
    MobilizedBody link = world.matter.Ground();
    for (int i = 0; i < 20; ++i)
        link =
            Mobod::Ball(link, Vec3(0), MassProperties(1, Vec3(0), Inertia(1e-3)), Vec3(-0.2, 0, 0));
    State state = world.system.realizeTopology();
    findEquilibrium(world.system, state);
    EXPECT_CLOSE(link.getBodyOriginLocation(state), Vec3(0, -4, 0), 1e-6);
}

TEST(Statics, ASoftSpringStretchesFar) {
    Slide ball(G);
    Force::MobilityLinearSpring(ball.forces, ball.body, 0, 1e-3, 0);
    State state = ball.stateAt(0, 0);
    findEquilibrium(ball.system, state);
    EXPECT_NEAR(q0(state), -1e3 * G, 1e-4);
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
    analyzeQuasiStatics(model.system, state, divideTime(0, 1, 8), [&](const State& s) {
        const Real angle = sin(5 * s.getTime());
        EXPECT_NEAR(model.right.getAngle(s), angle, 1e-8);
        EXPECT_NEAR(-model.left.getOneTau(s, MobilizerUIndex(0)), 2 * G * sin(angle), 1e-6);
        ++outputs;
    });
    EXPECT_EQ(outputs, 9);
    EXPECT_FALSE(model.left.isLocked(state));
    EXPECT_ERROR(analyzeQuasiStatics(model.system, state, {3, 2}, {}), "2 follows 3");
}

TEST(QuasiStatics, FollowsDrivesOfTheSpeed) {
    for (const bool isMotion : {true, false}) {
        SliderCrank model;
        if (isMotion) Motion::Steady(model.crank, 2);
        else Constraint::ConstantSpeed(model.crank, 2);
        State state = model.start();
        analyzeQuasiStatics(model.system, state, {4}, {});
        EXPECT_NEAR(model.crank.getAngle(state), 8, 1e-7);
        EXPECT_NEAR(model.slider.getQ(state), SliderCrank::travel(8), 1e-7);
    }
    Slide cart(0);
    Constraint::ConstantAcceleration(cart.body, 1);
    State state = cart.stateAt(0, 0);
    EXPECT_ERROR(analyzeQuasiStatics(cart.system, state, {1}, {}), "no accelerations");
}

TEST(QuasiStatics, ReactionsHaveNoInertiaWhenAConstraintDrives) {
    Slide ball(G);
    const Constraint::PrescribedMotion drive(ball.matter, new Function::Sinusoid(1, 5, 0),
                                             ball.body.getMobilizedBodyIndex(), MobilizerQIndex(0));
    State state = ball.stateAt(0, 0);
    Real force = NaN;
    analyzeQuasiStatics(ball.system, state, {0.3},
                        [&](const State& s) { force = s.getMultipliers()[0]; });
    EXPECT_NEAR(force, -G, 1e-9);
}

// The load is the critical one at t = 1. At twice that, angle = 2 sin(angle).
TEST(QuasiStatics, AnImperfectColumnBuckles) {
    Slide column(0);
    column.push([](const State& s) { return s.getTime() * sin(q0(s)) - (q0(s) - 1e-4); });
    State state = column.stateAt(0, 0);
    analyzeQuasiStatics(column.system, state, {0.7, 2}, {});
    EXPECT_NEAR(q0(state), 1.895494, 1e-3);
}

TEST(Kinematics, GivesTheMotionAndTheTorqueOfASliderCrank) {
    SliderCrank model;
    State state = model.start();
    EXPECT_ERROR(analyzeKinematics(model.system, state, {1}, {}), "has 1", "Drive");
    Motion::Steady(model.crank, 2 * Pi);
    state = model.start();
    int outputs = 0;
    analyzeKinematics(model.system, state, divideTime(0, 2, 7), [&](const State& s) {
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
