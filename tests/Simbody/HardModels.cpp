// Masses and coordinates that are impossible, implausible or singular.
#include "tests/support/Models.h"

namespace carom::test {

namespace {

template <class Type> struct OneBody : World {
    explicit OneBody(const MassProperties& mass, const Vec3& g = Vec3(0, -G, 0))
        : World(g), body(matter.Ground(), mass) {}
    Type body;
};

using Pinned = OneBody<MobilizedBody::Pin>;
const MassProperties UnitBody(1, Vec3(0), Inertia(1));

} // namespace

TEST(HardModels, ImpossibleMassesAreRefused) {
    EXPECT_ERROR(Pinned({-2, Vec3(0), Inertia(1)}).system.realizeTopology(), "mass", "-2",
                 "body 1");
    EXPECT_ERROR(Pinned({NaN, Vec3(0), Inertia(1)}).system.realizeTopology(), "mass", "NaN",
                 "body 1");
    EXPECT_ERROR(Pinned({1, Vec3(0), Inertia(1, 1, -1)}).system.realizeTopology(), "inertia", "-1",
                 "body 1");
    EXPECT_NO_THROW(Pinned({1, Vec3(0), Inertia(-1e-17, 1, 1)}).system.realizeTopology());
}

TEST(HardModels, ImplausibleInertiasRunAsGivenAndCanBeFound) {
    for (const MassProperties& mass : {MassProperties(1, Vec3(0), Inertia(1, 1, 5)),
                                       MassProperties(1, Vec3(0), Inertia(1, 1, 1, 2, 0, 0)),
                                       MassProperties(2, Vec3(1, 0, 0), Inertia(0.1))}) {
        OneBody<MobilizedBody::Ball> model(mass, Vec3(0));
        MobilizedBody::Weld(model.matter.Ground(), Draw(1).massProperties());
        MobilizedBody::Weld(model.matter.Ground(),
                            MassProperties(3, Vec3(1, 2, 3), Inertia(Vec3(1, 2, 3), 3)));
        Force::ConstantTorque(model.forces, model.body, Vec3(1, 2, 3));
        const State state = model.system.realizeTopology();
        model.system.realize(state);
        EXPECT_CLOSE(mass.getInertia() * model.body.getUDot(state), Vec3(1, 2, 3));
        EXPECT_THAT(model.matter.findImplausibleBodies(),
                    testing::ElementsAre(MobilizedBodyIndex(1)));
    }
}

TEST(HardModels, NoInertiaToAccelerateIsAnErrorAtAcceleration) {
    const auto expectRefused = [](const World& world, const char* body) {
        const State state = world.system.realizeTopology();
        world.system.realize(state, Stage::Dynamics);
        EXPECT_ERROR(world.system.realize(state, Stage::Acceleration), "mass", body, "t = 0");
        EXPECT_EQ(state.getSystemStage(), Stage::Dynamics);
    };
    Pendulum pendulum;
    MobilizedBody::Pin(pendulum.body, Body::Massless());
    expectRefused(pendulum, "body 2");

    Draw draw(1);
    for (int trial = 0; trial < 20; ++trial) {
        const Vec3 center = trial == 0 ? Vec3(0) : draw.vec3();
        const MassProperties point(2, center, Inertia(center, 2));
        expectRefused(OneBody<MobilizedBody::Free>(point), "body 1");
        expectRefused(OneBody<MobilizedBody::Bushing>(point), "body 1");
    }
}

// The inertia is found by subtraction here, so it comes out as round-off and not as zero.
TEST(HardModels, APointMassOnTheAxisOfItsJointHasNoInertia) {
    Draw draw(2);
    for (int trial = 0; trial < 20; ++trial) {
        const Transform X_BM = draw.transform();
        World world;
        MobilizedBody::Pin(world.matter.Ground(), draw.transform(),
                           MassProperties(2.3, Vec3(0), Inertia(0)).calcTransformedMassProps(~X_BM),
                           X_BM);
        EXPECT_ERROR(world.system.realize(world.system.realizeTopology()), "mass", "body 1");
    }
}

TEST(HardModels, MasslessBodiesThatCarryMassAreLegal) {
    World world(Vec3(-3, -4, 0));
    MobilizedBody::Slider carrier(world.matter.Ground(), Body::Massless());
    MobilizedBody::Slider rider(carrier, Rotation(Pi / 2, ZAxis), UnitBody, Transform());
    MobilizedBody::Weld(rider, Body::Massless());
    const State state = world.system.realizeTopology();
    world.system.realize(state);
    EXPECT_CLOSE(state.getUDot(), Vec2(-3, -4));
}

TEST(HardModels, GimbalLock) {
    OneBody<MobilizedBody::Gimbal> model(UnitBody);
    Force::ConstantTorque(model.forces, model.body, Vec3(1, 2, 3));
    State state = model.system.realizeTopology();
    model.body.setQ(state, Vec3(0, Pi / 2, 0));
    EXPECT_ERROR(model.system.realize(state), "singular", "body 1 (Gimbal)");
}

TEST(HardModels, TheSingularPoseOfEulerAngles) {
    const OneBody<MobilizedBody::Ball> model(UnitBody);
    State state = model.system.realizeTopology();
    model.matter.setUseEulerAngles(state, true);
    model.system.realizeModel(state);
    model.body.setOneQ(state, 1, Pi / 2);
    model.body.setU(state, Vec3(0, 0, 1));
    EXPECT_ERROR(simulate(model.system, state, 1), "singular", "body 1 (Ball)", "t = 0");
}

TEST(HardModels, AZeroQuaternion) {
    const OneBody<MobilizedBody::Ball> model(UnitBody);
    State state = model.system.realizeTopology();
    state.updQ() = 0;
    EXPECT_ERROR(model.system.realize(state, Stage::Position), "quaternion", "body 1", "t = 0");
    EXPECT_ERROR(simulate(model.system, state, 1), "quaternion");
}

TEST(HardModels, ASpringOfZeroLengthBetweenCoincidentPoints) {
    OneBody<MobilizedBody::Free> model(UnitBody, Vec3(0));
    Force::TwoPointLinearSpring(model.forces, model.matter.Ground(), Vec3(0), model.body, Vec3(0),
                                100, 0);
    EXPECT_EQ(simulate(model.system, model.system.realizeTopology(), 1).getUDot().norm(), 0);
    Force::TwoPointLinearSpring(model.forces, model.matter.Ground(), Vec3(0), model.body, Vec3(0),
                                100, 1);
    EXPECT_ERROR(model.system.realize(model.system.realizeTopology()), "coincide");
}

// benchmarks/scaling.cpp shows its time and memory, and that it needs only a small stack.
TEST(HardModels, AChainOfAHundredThousandPendulums) {
    World world(Vec3(1, -G, 0));
    MobilizedBody tip = world.matter.Ground();
    for (int i = 0; i < 100'000; ++i)
        tip = MobilizedBody::Pin(tip, Transform(), UnitBody, Vec3(0, 1, 0));
    const State state = world.system.realizeTopology();
    world.system.realize(state);
    EXPECT_NEAR(state.getUDot()[0], 0.618034, 1e-6);
}

} // namespace carom::test
