// States that are stale, copied, foreign or misused.
#include "tests/support/Models.h"

namespace carom::test {

TEST(HardStates, ReadingBelowTheStageNamesBothStages) {
    Pendulum pendulum;
    State state = pendulum.stateAt(1);
    pendulum.system.realize(state);
    state.updQ() = 0.5;
    state.updU() = 0.5;
    EXPECT_ERROR(pendulum.body.getBodyTransform(state), "stage Position", "stage Time", "realize");
    EXPECT_ERROR(state.getQErr(), "stage Position", "stage Time");
    EXPECT_ERROR(state.getUErr(), "stage Velocity", "stage Time");
    EXPECT_ERROR(state.getQDot(), "stage Velocity", "stage Time");
    pendulum.system.realize(state, Stage::Dynamics);
    EXPECT_ERROR(state.getUDot(), "stage Acceleration", "stage Dynamics");
    EXPECT_ERROR(state.getMultipliers(), "stage Acceleration", "stage Dynamics");
}

TEST(HardStates, ACopyIsIndependentAndKeepsNoResults) {
    Pendulum pendulum;
    State state = pendulum.stateAt(1);
    pendulum.system.realize(state);
    State copy = state;
    EXPECT_EQ(copy.getSystemStage(), Stage::Instance);
    state.updQ() = 0;
    pendulum.system.realize(copy);
    EXPECT_NEAR(copy.getUDot()[0], -4.127415, 1e-6);

    copy = state; // The source has changed since it was realized, and the target is realized.
    pendulum.system.realize(copy);
    EXPECT_EQ(copy.getUDot()[0], 0);
}

TEST(HardStates, AReferenceToAResultFollowsLaterRealizations) {
    Pendulum pendulum;
    State state = pendulum.stateAt(0);
    pendulum.system.realize(state, Stage::Position);
    const Vec3& position = pendulum.body.getBodyOriginLocation(state);
    state.updQ() = Pi / 2;
    pendulum.system.realize(state, Stage::Position);
    EXPECT_CLOSE(position, Vec3(1, 0, 0));
}

TEST(HardStates, ATwinSystemDoesNotReuseResults) {
    Slide earth(0), moon(0);
    Force::UniformGravity(earth.forces, earth.matter, Vec3(-G, 0, 0));
    Force::UniformGravity(moon.forces, moon.matter, Vec3(-1.62, 0, 0));
    const State state = earth.stateAt(1, 0);
    earth.system.realize(state);
    moon.system.realizeTopology();
    EXPECT_ERROR(moon.body.getBodyAcceleration(state), "another System");
    moon.system.realize(state);
    EXPECT_EQ(state.getUDot()[0], -1.62);
}

TEST(HardStates, AForeignStateIsRefused) {
    Pendulum pendulum;
    Slide slider(G);
    World chain;
    MobilizedBody tip = chain.matter.Ground();
    for (int i = 0; i < 20; ++i) tip = MobilizedBody::Pin(tip, Body::Rigid());
    State small = pendulum.stateAt(0);
    const State large = chain.system.realizeTopology();
    EXPECT_ERROR(chain.system.realize(small), "topology");
    EXPECT_ERROR(tip.setOneQ(small, 0, 1), "topology");
    EXPECT_ERROR(pendulum.system.realize(large), "topology");
    EXPECT_ERROR(pendulum.system.realize(slider.stateAt(0, 0)), "topology");
    EXPECT_ERROR(simulate(chain.system, small, 1), "topology");
}

TEST(HardStates, AStateOfAnOldTopologyIsRefused) {
    Pendulum pendulum;
    const State old = pendulum.stateAt(0);
    pendulum.system.realize(old);
    const MobilizedBody::Pin added(pendulum.body, Body::Rigid());
    for (int pass = 0; pass < 2; ++pass) {
        EXPECT_ERROR(pendulum.system.realize(old), "topology");
        EXPECT_ERROR(added.getBodyTransform(old), "topology");
        EXPECT_ERROR(added.getAngle(old), "topology");
        EXPECT_EQ(pendulum.system.realizeTopology().getNU(), 2);
    }
}

TEST(HardStates, BadIndicesAndSizesLeaveTheStateUnchanged) {
    Pendulum pendulum;
    State state = pendulum.stateAt(1);
    pendulum.system.realize(state);
    EXPECT_ERROR(pendulum.matter.getMobilizedBody(MobilizedBodyIndex(7)), "index 7");
    EXPECT_ERROR(pendulum.body.setOneQ(state, 1, 5), "index 1", "body 1");
    EXPECT_ERROR(state.setQ(Vector(5, 0.0)), "size", "5");
    EXPECT_ERROR(pendulum.body.setUFromVector(state, Vector(2, 0.0)), "size");
    EXPECT_EQ(state.getSystemStage(), Stage::Report);
    EXPECT_EQ(q0(state), 1);
}

TEST(HardStates, EmptyAndMistypedHandlesAreErrors) {
    Pendulum pendulum;
    EXPECT_ERROR(MobilizedBody::Pin().getAngle(pendulum.stateAt(0)), "empty");
    EXPECT_ERROR(Force::Gravity().getDefaultMagnitude(), "empty");
    EXPECT_ERROR(MobilizedBody::Ball::downcast(pendulum.body), "isInstanceOf");
    EXPECT_TRUE(Force::Gravity::isInstanceOf(pendulum.forces.getForce(ForceIndex(0))));
    World other;
    EXPECT_ERROR(Force::MobilityLinearDamper(other.forces, pendulum.body, 0, 1),
                 "different Systems");
}

} // namespace carom::test
