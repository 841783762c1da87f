// Counts every call of malloc in the process, so it is a program of its own.
#include "Simmath/collision/detail/Manifold.h"
#include "examples/Bricard.h"
#include "examples/nonsmooth/SliderCrank.h"
#include "examples/nonsmooth/Woodpecker.h"
#include "tests/support/RandomLoops.h"
#include "tests/support/RigidScene.h"

namespace {
long long allocations = 0;
} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): these are glibc's names for its own allocator.
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* old, std::size_t size);
void* malloc(std::size_t size) noexcept {
    ++allocations;
    return __libc_malloc(size);
}
void* calloc(std::size_t count, std::size_t size) noexcept {
    ++allocations;
    return __libc_calloc(count, size);
}
void* realloc(void* old, std::size_t size) noexcept {
    ++allocations;
    return __libc_realloc(old, size);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace carom::test {

template <class Action> long long allocationsOf(Action action) {
    const long long before = allocations;
    action();
    return allocations - before;
}

TEST(Allocation, IsCounted) {
    EXPECT_GT(allocationsOf([] { const Vector v(100); }), 0);
}

TEST(Allocation, ManifoldsNeedNoneOnceWarm) {
    const PolygonalMesh ball = PolygonalMesh::createSphereMesh(0.5, 1);
    const std::vector<ContactGeometry> shapes{
        ContactGeometry::Cylinder(0.5, 0.5), ContactGeometry::ConvexHull(ball),
        ContactGeometry::TriangleMesh(ball),
        ContactGeometry::HeightField(0.1 * Draw(1).matrix(4, 4), Vec2(0.3))};
    const Transform X_G2(Rotation(0.5, XAxis), Vec3(0.2, 0.3, 0.3));
    std::vector<detail::ManifoldPoint> points;
    const auto collideAll = [&] {
        points.clear();
        for (const ContactGeometry& first : shapes)
            for (const ContactGeometry& second : shapes)
                detail::findManifold(first.shape(), Transform(), second.shape(), X_G2, 0.1, points);
    };
    collideAll();
    EXPECT_EQ(allocationsOf(collideAll), 0);
    EXPECT_GE(points.size(), 16);
}

TEST(Allocation, StepsOfRigidContactNeedNoneOnceWarm) {
    for (const int side : {1, 3}) { // A small island, and a large one.
        RigidScene scene({.friction = 0.5});
        scene.addPile(side, 5, 0.1, 0);
        scene.start(0.004);
        scene.runTo(0.1);
        EXPECT_EQ(allocationsOf([&] { scene.runTo(0.2); }), 0);
        EXPECT_CLOSE(scene.calcSupport(scene.state()), scene.calcWeight(scene.state()), 1e-3);
    }
}

class AfterWarmUp : public MethodTest {};
CAROM_TEST_WITH(AfterWarmUp, allMethods());

TEST_P(AfterWarmUp, StepsReportsAndEventsAllocateNothing) {
    Slide ball(G);
    Draw draw(1);
    MobilizedBody::Pin arm(ball.matter.Ground(), draw.transform(), draw.massProperties(),
                           draw.transform());
    MobilizedBody::Ball wrist(arm, draw.transform(), draw.massProperties(), draw.transform());
    const MobilizedBody::Free load(wrist, draw.massProperties());
    Force::LinearBushing(ball.forces, wrist, load, Vec6(500), Vec6(5));
    const Force::MobilityDiscreteForce motor(ball.forces, arm);
    const Measure::Maximum peak(
        ball.forces, Measure::Integrate(ball.forces, Measure::Sinusoid(ball.forces, 1, 3),
                                        Measure::Zero(ball.forces)));

    int bounces = 0, reports = 0, samples = 0;
    handleWhen(ball.system, falling(q0), [&](State& s) {
        ++bounces;
        ball.body.setU(s, 1);
    });
    handleEvery(ball.system, 0.13, [&](State& s) { motor.setMobilityForce(s, ++samples % 2); });
    reportEvery(ball.system, 0.00731, [&](const State& s) {
        ball.system.realize(s, Stage::Acceleration);
        reports += load.getBodyAcceleration(s).isFinite() && isFinite(peak.getValue(s)) ? 1 : 0;
    });
    use(ball.system).setAccuracy(1e-5);
    stepper->initialize(ball.stateAt(0, 1));
    runTo(0.5);

    bounces = reports = samples = 0;
    EXPECT_EQ(allocationsOf([&] { runTo(1.5); }), 0);
    EXPECT_GE(bounces, 4);
    EXPECT_EQ(reports, 137);
    EXPECT_EQ(samples, 8);
}

// Redundant, nonholonomic and user-written equations, with a Motion, a lock and Bricard's linkage.
TEST_P(AfterWarmUp, StepsWithConstraintsAllocateNothing) {
    Bricard model;
    MobilizedBody& ground = model.matter.Ground();
    const MassProperties ball(1, Vec3(0), UnitInertia::sphere(0.2));
    MobilizedBody::Pin table(ground, Rotation(-Pi / 2, XAxis), ball, Transform()),
        brake(table, ball);
    MobilizedBody::Free roller(table, Vec3(0.5, 0, 0.2), ball, Transform()),
        bob(ground, Vec3(1, 0, 0), ball, Transform());
    Motion::Sinusoid(table, Motion::Position, 1, 2, 0);
    brake.lockByDefault();
    Constraint::SphereOnPlaneContact(table, Transform(), roller, Vec3(0), 0.2, true);
    const Constraint::Rod rod(ground, bob, 1), twin(ground, bob, 1);
    Constraint::SpeedCoupler(model.matter, new Function::Linear(Vector(Vec3(1, -1, 0))),
                             {bob, roller}, {MobilizerUIndex(0), MobilizerUIndex(2)});
    Constraint::Custom(new ThreeLevels(ground,
                                       Mobod::Free(ground, Vec3(1, 0, 0), ball, Transform()),
                                       Mobod::Bushing(ground, ball), 0.5));

    int reports = 0;
    handleEvery(model.system, 0.07, [&](State& s) { bob.setOneU(s, 5, 0.1); }); // Against the rods.
    reportEvery(model.system, 0.0073, [&](const State& s) {
        model.system.realize(s, Stage::Acceleration);
        reports += isFinite(rod.getRodTension(s) + table.getOneTau(s, MobilizerUIndex(0))) ? 1 : 0;
    });
    use(model.system).setAccuracy(1e-4);
    stepper->initialize(model.system.realizeTopology());
    runTo(0.15);

    reports = 0;
    EXPECT_EQ(allocationsOf([&] { runTo(0.5); }), 0);
    EXPECT_EQ(reports, 48);
}

// A crate stands on four feet, and a ball is thrown up again and again.
TEST(Contact, AllocatesNothingAfterWarmUp) {
    for (int approach = 0; approach < 4; ++approach) {
        Slide world(G);
        world.matter.adoptUnilateralContact(
            new HardStopLower(world.body, MobilizerQIndex(0), 0, 0.5));
        MobilizedBody::Free crate(world.matter.Ground(), MassProperties(1, Vec3(0), Inertia(1)));
        for (const Real y : {-1, 1})
            for (const Real z : {-1, 1})
                world.matter.adoptUnilateralContact(new PointPlaneContact(
                    world.matter.Ground(), XAxis, 0, crate, Vec3(0, y, z), 0, 0.5, 0.5, 0));
        useEventDrivenContact(world.system);
        handleEvery(world.system, 0.5, [&](State& s) {
            world.body.setU(s, 0.5);
            crate.setOneU(s, 4, 0.3);
        });
        std::unique_ptr<Integrator> integrator;
        if (approach == 0)
            integrator = std::make_unique<MoreauJeanIntegrator>(
                world.system, 1e-3, SchemeOptions{.correctsPositions = true});
        else if (approach == 1)
            integrator = std::make_unique<SchatzmanPaoliIntegrator>(world.system, 1e-3);
        else if (approach == 2)
            integrator = std::make_unique<D1MinusLinearIntegrator>(world.system, 1e-3);
        else integrator = std::make_unique<DormandPrinceIntegrator>(world.system);
        TimeStepper stepper(world.system, *integrator);
        stepper.initialize(world.system.realizeTopology());
        stepper.stepTo(1);
        EXPECT_EQ(allocationsOf([&] { stepper.stepTo(2); }), 0) << integrator->getMethodName();
    }
}

// A mesh and a sphere bounce on a floor, so that contacts come and go. A foot lands beside them.
TEST(CompliantContact, AllocatesNothingAfterWarmUp) {
    World world(Vec3(G, 0, 0));
    const ContactTrackerSubsystem tracker(world.system);
    const CompliantContactSubsystem contact(world.system, tracker);
    const auto addSurface = [](MobilizedBody body, const ContactGeometry& shape, Real y) {
        body.updBody().addContactSurface(Vec3(-0.21, y, 0),
                                         ContactSurface(shape, ContactMaterial(1e5, 0, 0, 0), 0.1));
    };
    const MassProperties mass(1, Vec3(0), Inertia(1));
    MobilizedBody& ground = world.matter.Ground();
    ground.updBody().addContactSurface(
        ContactSurface(ContactGeometry::HalfSpace(), ContactMaterial(1e5, 0, 0, 0)));
    addSurface(MobilizedBody::Slider(ground, mass), ContactGeometry::Sphere(0.2), 0);
    addSurface(MobilizedBody::Slider(ground, mass),
               ContactGeometry::TriangleMesh(PolygonalMesh::createBrickMesh(Vec3(0.2))), 1);
    ExponentialSpringForce(world.forces, Rotation(-Pi / 2, YAxis),
                           MobilizedBody::Slider(ground, mass), Vec3(-0.01, 0, 0));

    int changes = 0, count = 0;
    reportEvery(world.system, 0.004, [&](const State& s) {
        const int now = tracker.getActiveContacts(s).getNumContacts();
        changes += std::exchange(count, now) != now ? 1 : 0;
    });
    RungeKuttaMersonIntegrator integrator(world.system);
    integrator.setFixedStepSize(1e-3);
    TimeStepper stepper(world.system, integrator);
    stepper.initialize(world.system.realizeTopology());
    stepper.stepTo(1);
    changes = 0;
    EXPECT_EQ(allocationsOf([&] { stepper.stepTo(2); }), 0);
    EXPECT_GT(changes, 10);
}

TEST(ModelGraph, AllocatesNothingAfterWarmUp) {
    const Woodpecker toy(1);
    SliderCrank crank;
    for (const auto& [system, h] :
         {std::pair(toy.system.get(), 1e-4), std::pair(&crank.system, 2e-5)}) {
        MoreauJeanIntegrator integrator(*system, h);
        TimeStepper stepper(*system, integrator);
        stepper.initialize(system->realizeTopology());
        stepper.stepTo(5000 * h);
        EXPECT_EQ(allocationsOf([&, end = 10000 * h] { stepper.stepTo(end); }), 0) << h;
    }
}

TEST(StateAssignment, AllocatesNothingBetweenLikeStates) {
    Pendulum pendulum;
    const State source = pendulum.stateAt(1);
    State target = pendulum.stateAt(2);
    pendulum.system.realize(target);
    const auto assignAndRealize = [&] {
        target = source;
        pendulum.system.realize(target);
    };
    EXPECT_EQ(allocationsOf(assignAndRealize), 0);
    EXPECT_EQ(q0(target), 1);
}

} // namespace carom::test
