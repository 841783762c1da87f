#include "tests/support/Models.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

namespace {

// Simbody's defaults.
constexpr Real D0 = 0.0065905, D1 = 0.5336, D2 = 1150, Cap = 1e5, Elasticity = 2e4;

/// A particle of mass 1 over a plane.
struct Foot : World {
    explicit Foot(const Vec3& g = Vec3(0), const Transform& X_GP = {})
        : World(g), spring(forces, X_GP, body, Vec3(0)) {}

    State place(const Vec3& p, const Vec3& v, Real sliding) const {
        State state = system.realizeTopology();
        move(state, p, v, sliding);
        return state;
    }
    /// In the frame of the plane.
    void move(State& state, const Vec3& p, const Vec3& v, Real sliding) const {
        body.setQ(state, spring.getContactPlaneTransform() * p);
        body.setU(state, spring.getContactPlaneTransform().R() * v);
        Value<Real>::updDowncast(forces.updDiscreteVariable(state, spring.getSlidingStateIndex())) =
            sliding;
        system.realize(state, Stage::Dynamics);
    }

    MobilizedBody::Translation body{matter.Ground(), MassProperties(1, Vec3(0), Inertia(0))};
    ExponentialSpringForce spring;
};

/// At the height where the plane bears its weight, on a slope that falls along x.
struct FootOnSlope : Foot {
    explicit FootOnSlope(Real angle)
        : Foot(G * Vec3(sin(angle), 0, -cos(angle))), height(D0 - log(G * cos(angle) / D1) / D2) {
        integrator.setFixedStepSize(1e-3);
    }
    void start(Real speed) { stepper.initialize(place({0, 0, height}, {speed, 0, 0}, 1)); }
    const State& runTo(Real time) {
        stepper.stepTo(time);
        system.realize(stepper.getState(), Stage::Acceleration);
        return stepper.getState();
    }

    Real height;
    RungeKuttaMersonIntegrator integrator{system};
    TimeStepper stepper{system, integrator};
};

} // namespace

TEST(ExponentialSpring, GivesSimbodysForces) {
    const Transform X_GP(Rotation(0.7, UnitVec3(1, 2, 3)), Vec3(0.1, 0.2, 0.3));
    const Foot foot(Vec3(0), X_GP);
    const ExponentialSpringForce& spring = foot.spring;

    const Vec3 position(0.01, 0, 0.003), velocity(0, 0.5, 0.1);
    State state = foot.place(position, velocity, 0.3);
    const auto expect = [&](auto getter, const Vec3& v_P, const Vec3& origin = Vec3(0)) {
        EXPECT_CLOSE((spring.*getter)(state, false), v_P, 1e-11);
        EXPECT_CLOSE((spring.*getter)(state, true), origin + X_GP.R() * v_P, 1e-11);
    };
    using Spring = ExponentialSpringForce;
    const Vec3 force(-11.51877508987, -14.19110142674, 31.49009088401);
    expect(&Spring::getStationPosition, position, X_GP.p());
    expect(&Spring::getStationVelocity, velocity);
    expect(&Spring::getNormalForceElasticPart, {0, 0, 33.14746408843});
    expect(&Spring::getNormalForceDampingPart, {0, 0, -1.657373204422});
    expect(&Spring::getNormalForce, {0, 0, force[2]});
    expect(&Spring::getFrictionForceElasticPart, {force[0], 0, 0});
    expect(&Spring::getFrictionForceDampingPart, {0, force[1], 0});
    expect(&Spring::getFrictionForce, {force[0], force[1], 0});
    expect(&Spring::getForce, force);
    expect(&Spring::getAnchorPointPosition, {0.009424061245506, 0, 0}, X_GP.p());
    EXPECT_CLOSE(foot.system.getRigidBodyForces(state, Stage::Dynamics)[1][1], X_GP.R() * force,
                 1e-11);
    EXPECT_CLOSE(spring.getMu(state), 0.64);
    EXPECT_CLOSE(spring.getFrictionForceLimit(state), 20.15365816577, 1e-11);
    EXPECT_CLOSE(foot.system.calcPotentialEnergy(state), 0.03214093630531);

    state = foot.place(position, {0, 0.5, 5}, 0.3); // Too fast to push.
    expect(&Spring::getNormalForceDampingPart, {0, 0, -33.14746408843});
    expect(&Spring::getForce, Vec3(0));
    expect(&Spring::getAnchorPointPosition, {0.01, 0, 0}, X_GP.p());

    state = foot.place({1e-4, 0, -0.01}, {0, 0.5, -1}, 0.3); // At the cap.
    EXPECT_CLOSE(spring.getNormalForceElasticPart(state, false)[2], -51437437.07595, 1e-11);
    EXPECT_CLOSE(spring.getForce(state, false), Vec3(-1.4, -141.4213562373, Cap), 1e-11);
}

TEST(ExponentialSpring, SlidesAsFarAsItsAnchorMoved) {
    const Foot foot;
    const auto slidingAfter = [&](Real elapsed, Real sliding, Real height = 0.003) {
        State state = foot.place({0, 0, 0.003}, Vec3(0), 0);
        state.autoUpdateDiscreteVariables();
        state.setTime(elapsed);
        foot.move(state, {1e-4, 0, height}, Vec3(0), sliding);
        return foot.spring.getSliding(state);
    };
    // Simbody's numbers.
    EXPECT_CLOSE(slidingAfter(0.01, 0), 0.0);
    EXPECT_CLOSE(slidingAfter(0.01, 0.3), 0.16308);
    EXPECT_CLOSE(slidingAfter(0.1, 1), 0.00856);
    EXPECT_CLOSE(slidingAfter(0.01, 1), 1.0);
    EXPECT_CLOSE(slidingAfter(0, 0), 1.0);
    EXPECT_CLOSE(slidingAfter(10, 0, 0.05), 1.0); // In the air.
    // Simbody lets go after a step that is as short as rounding.
    EXPECT_CLOSE(slidingAfter(1e-15, 0), 0.0);
}

TEST(ExponentialSpring, ASlabLandsAndStopsWhereSimbodysDoes) {
    World world(Vec3(1, 0, -9.8));
    const MobilizedBody::Free slab(world.matter.Ground(), MassProperties(1, Vec3(0), Inertia(1)));
    for (const Real x : {-1, 1})
        for (const Real y : {-1, 1})
            ExponentialSpringForce(world.forces, Transform(), slab, Vec3(x, y, -0.1));
    State state = world.system.realizeTopology();
    slab.setQToFitTranslation(state, Vec3(0, 0, 0.12));
    slab.setUToFitLinearVelocity(state, Vec3(1, 0.5, 0));
    RungeKuttaMersonIntegrator integrator(world.system);
    integrator.setFixedStepSize(5e-4);
    TimeStepper stepper(world.system, integrator);
    stepper.initialize(state);
    stepper.stepTo(0.5);
    EXPECT_CLOSE(slab.getBodyOriginLocation(stepper.getState()),
                 Vec3(0.15357536857494, 0.065818494510804, 0.10490841791978), 1e-10);
}

TEST(ExponentialSpring, HoldsCreepsOrSlidesOnASlope) {
    FootOnSlope placed(0.4);
    placed.start(0);
    const Real rest = q0(placed.runTo(0.5));
    const State& later = placed.runTo(1.5);
    EXPECT_NEAR(q0(later), rest, 1e-12);
    EXPECT_EQ(placed.spring.getSliding(later), 0);
    EXPECT_CLOSE(placed.spring.getAnchorPointPosition(later)[0], rest - G * sin(0.4) / Elasticity);

    FootOnSlope pushed(0.4); // The damper alone does not slow it to the settle velocity.
    pushed.start(0.1);
    EXPECT_CLOSE(u0(pushed.runTo(0.5)), G * sin(0.4) / (2 * sqrt(Elasticity)));

    FootOnSlope steep(0.7);
    steep.start(0.1);
    EXPECT_CLOSE(u0(steep.runTo(0.2)), 0.1 + 0.2 * G * (sin(0.7) - 0.5 * cos(0.7)), 1e-9);
}

TEST(ExponentialSpring, GoesOnFromACheckpointBitForBit) {
    const ScratchFolder folder;
    FootOnSlope whole(0.2), resumed(0.2);
    whole.start(0.1);
    Real time = 0, sliding = 1;
    while (sliding > 0.9 && time < 1) sliding = whole.spring.getSliding(whole.runTo(time += 1e-3));
    ASSERT_GT(sliding, 0); // It is settling, so the anchor, its time and the sliding all matter.
    ASSERT_LT(sliding, 0.9);
    whole.stepper.saveCheckpoint(folder / "run");
    resumed.system.realizeTopology();
    resumed.stepper.restoreCheckpoint(folder / "run");
    EXPECT_EQ(q0(resumed.runTo(time + 0.02)), q0(whole.runTo(time + 0.02)));

    ExponentialSpringParameters softer;
    softer.setShapeParameters(D0, D1, D2 / 2);
    resumed.spring.setParameters(softer);
    resumed.system.realizeTopology();
    EXPECT_ERROR(resumed.stepper.restoreCheckpoint(folder / "run"), "differ");
}

TEST(ExponentialSpring, ObeysCoulombAndStoresItsWorkAtAnyState) {
    Draw draw(8);
    const Foot foot(Vec3(0), draw.transform());
    const ExponentialSpringForce& spring = foot.spring;
    const auto anySize = [&](Real middle) {
        return middle * std::pow(100, draw.real()) * draw.vec3();
    };
    for (int round = 0; round < 200; ++round) {
        const Vec3 position = anySize(0.01), velocity = anySize(0.1);
        const State state = foot.place(position, velocity, clamp(0.0, 0.5 + draw.real(), 1.0));
        const Vec3 force = spring.getForce(state, false);
        EXPECT_TRUE(force[2] >= 0 && force[2] <= Cap) << round;
        EXPECT_LE(std::hypot(force[0], force[1]), 0.7 * force[2] * (1 + 1e-12)) << round;
        EXPECT_LE(dot(spring.getFrictionForceDampingPart(state, false), velocity), 0) << round;
        EXPECT_CLOSE(spring.getAnchorPointPosition(state, false),
                     Vec3(position[0], position[1], 0) +
                         spring.getFrictionForceElasticPart(state, false) / Elasticity)
            << round;

        const Vec3 step(0, 0, 1e-8);
        const auto energyAt = [&](const Vec3& p) {
            return foot.system.calcPotentialEnergy(foot.place(p, Vec3(0), 1));
        };
        const Real push = std::min(D1 * exp(D2 * (D0 - position[2])), Cap);
        EXPECT_CLOSE(spring.getForce(foot.place(position, Vec3(0), 1), false)[2], push, 1e-11)
            << round;
        EXPECT_CLOSE((energyAt(position - step) - energyAt(position + step)) / (2 * step[2]), push,
                     1e-5)
            << round;
    }
}

TEST(ExponentialSpring, ResettingTheAnchorRelaxesTheSpring) {
    const Foot foot;
    State state = foot.place({0.1, 0.2, 0.003}, Vec3(0), 0);
    EXPECT_CLOSE(foot.spring.getFrictionForce(state).norm(), 0.7 * D1 * exp(D2 * (D0 - 0.003)));
    foot.body.setQ(state, Vec3(0.3, 0.2, 0.003));
    foot.spring.resetAnchorPoint(state);
    foot.system.realize(state, Stage::Dynamics);
    EXPECT_EQ(foot.spring.getFrictionForce(state), Vec3(0));
    EXPECT_EQ(foot.spring.getAnchorPointPosition(state), Vec3(0.3, 0.2, 0));
}

TEST(ExponentialSpring, KineticFrictionIsNeverAboveStatic) {
    ExponentialSpringParameters parameters;
    parameters.setInitialMuKinetic(0.9);
    EXPECT_EQ(parameters.getInitialMuStatic(), 0.9);
    parameters.setInitialMuStatic(0.4);
    EXPECT_NE(parameters, ExponentialSpringParameters());

    Foot foot;
    foot.spring.setParameters(parameters);
    State state = foot.place(Vec3(0), Vec3(0), 1);
    const auto both = [&] {
        return Vec2(foot.spring.getMuStatic(state), foot.spring.getMuKinetic(state));
    };
    EXPECT_EQ(both(), Vec2(0.4, 0.4));
    foot.spring.setMuKinetic(state, 2);
    EXPECT_EQ(both(), Vec2(2, 2));
    EXPECT_ERROR(foot.spring.getMu(state), "ExponentialSpringForce", "Dynamics");
    foot.spring.setMuKinetic(state, -2);
    EXPECT_EQ(both(), Vec2(2, 0));
    foot.spring.setMuKinetic(state, 1);
    foot.spring.setMuStatic(state, 0.5);
    EXPECT_EQ(both(), Vec2(0.5, 0.5));
}

TEST(ExponentialSpring, RefusesWhatHasNoMeaning) {
    ExponentialSpringParameters parameters;
    EXPECT_ERROR(parameters.setShapeParameters(1, 2, -3), "d2", "exponential spring", "-3",
                 "above zero");
    EXPECT_ERROR(parameters.setNormalViscosity(-1), "normal viscosity", "-1");
    EXPECT_ERROR(parameters.setMaxNormalForce(0), "maximum normal force");
    EXPECT_ERROR(parameters.setFrictionViscosity(Infinity), "friction viscosity", "finite");
    EXPECT_ERROR(parameters.setElasticityAndViscosityForCriticalDamping(1, 0), "mass");
    EXPECT_ERROR(parameters.setSettleVelocity(NaN), "settle velocity", "NaN");
    EXPECT_ERROR(parameters.setInitialMuStatic(NaN), "static friction");
    EXPECT_EQ(parameters, ExponentialSpringParameters());
    parameters.setElasticityAndViscosityForCriticalDamping(100, 4);
    EXPECT_EQ(parameters.getFrictionViscosity(), 40);

    Foot foot, other;
    EXPECT_ERROR(foot.spring.getAnchorPointStateIndex(), "realizeTopology");
    EXPECT_ERROR(ExponentialSpringForce(foot.forces, Transform(), other.body, Vec3(0)),
                 "different Systems");
    EXPECT_ERROR(ExponentialSpringForce(foot.forces, Transform(), foot.body, Vec3(NaN)), "station");
    EXPECT_ERROR(ExponentialSpringForce(foot.forces, Vec3(NaN), foot.body, Vec3(0)), "plane");
}

} // namespace carom::test
