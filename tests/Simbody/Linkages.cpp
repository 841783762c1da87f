// Published benchmarks with closed loops. Andrews' mechanism is from the Test Set for IVP Solvers,
// and the others from the IFToMM library. Figures not called published come from SciPy's DOP853.
#include "examples/Andrews.h"
#include "examples/Bricard.h"
#include "tests/support/Models.h"

namespace carom::test {

namespace {

std::vector<Method> highOrderMethods() {
    std::vector<Method> methods = errorControlledMethods();
    std::erase_if(methods, [](const Method& method) { return method.order < 4; });
    return methods;
}

/// Cranks on Ground at x = 0, 1, 2 and so on, upright, with a coupler between each two tips.
struct FourBars : World {
    explicit FourBars(int loops) {
        const MassProperties rod(1, Vec3(0), Inertia(1.0 / 12));
        const Vec3 up(0, 0.5, 0), right(0.5, 0, 0);
        MobilizedBody::Pin crank = first = Mobod::Pin(matter.Ground(), Vec3(0), rod, -up);
        for (int i = 1; i <= loops; ++i) {
            MobilizedBody::Pin coupler(crank, up, rod, -right);
            crank = Mobod::Pin(matter.Ground(), Vec3(i, 0, 0), rod, -up);
            Constraint::Ball(coupler, right, crank, up);
        }
        start = system.realizeTopology();
        for (int i = 0; i < start.getNU(); ++i) start.updU()[i] = i % 2 == 0 ? -1 : 1;
    }
    Vec3 tip(const State& state) const {
        return first.findStationLocationInGround(state, Vec3(0, 0.5, 0));
    }

    MobilizedBody::Pin first;
    State start;
};

} // namespace

class Linkage : public MethodTest {
protected:
    void startAccurately(const System& system, const State& state) {
        // A multistep method's global error is larger for the same local one.
        use(system);
        integrator->setAccuracy(integrator->getMethodMinOrder() == 1 ? 1e-11 : 1e-10);
        stepper->initialize(state);
    }
    const State& realizeAt(const System& system, Real time) {
        system.realize(runTo(time), Stage::Acceleration);
        return stepper->getState();
    }
};
CAROM_TEST_WITH(Linkage, withDaeMethods(highOrderMethods()));

TEST_P(Linkage, AndrewsSqueezer) {
    const Andrews model;
    startAccurately(model.system, model.system.realizeTopology());
    const State& first = realizeAt(model.system, 0);
    EXPECT_NEAR(model.beta.getUDot(first), 14222.44391995, 1e-6);
    EXPECT_NEAR(model.theta.getUDot(first), -10666.83293997, 1e-6);
    EXPECT_LT(first.getUDot()(2, 5).normInf(), 1e-6);
    EXPECT_CLOSE(-model.mainPin.getMultipliers(first), Vec3(98.5668703962, -6.1226883443, 0), 1e-9);

    const State& last = realizeAt(model.system, 0.03);
    const std::array joints{model.beta,  model.theta, model.gamma,  model.phi,
                            model.delta, model.omega, model.epsilon};
    const Vec7 angles(15.81077119630, -15.75637105984, 0.04082224013, -0.53473011632, 0.52440996588,
                      0.53473011632, 1.04808074104);
    const Vec7 rates(1139.920302, -1424.379295, 11.03291222, 19.29337464, 0.5735699285,
                     -19.29337464, 0.3231791658);
    for (int i = 0; i < 7; ++i) {
        EXPECT_NEAR(joints[i].getAngle(last), angles[i], 1e-6);
        EXPECT_NEAR(joints[i].getRate(last) / rates[i], 1, 1e-5);
    }
    EXPECT_LT((model.mainPin.getMultipliers(last) + Vec3(199.1753, -29.7553, 0)).norm(), 1e-3);
    EXPECT_NEAR(model.system.calcEnergy(last) - Andrews::MotorTorque * model.beta.getAngle(last),
                1.43783295753, 1e-7);
}

TEST_P(Linkage, TheDoubleFourBarPassesTenSingularPoses) {
    const FourBars model(2);
    startAccurately(model.system, model.start);
    const std::map<int, Vec3> tips{{1, {-0.1950203019, -0.9807992057, 0}},
                                   {5, {-0.8113104610, -0.5846155454, 0}},
                                   {10, {0.3284581115, 0.9445185382, 0}}};
    for (int step = 1; step <= 100; ++step) {
        const State& state = realizeAt(model.system, step / 10.0);
        EXPECT_NEAR(model.system.calcEnergy(state), 35.835, 1e-3);
        if (step % 10 != 0 || !tips.contains(step / 10)) continue;
        EXPECT_CLOSE(model.tip(state), tips.at(step / 10), 1e-4);
    }
}

TEST(Linkages, FortyFourBarsEndWherePublished) {
    const FourBars model(40);
    EXPECT_NEAR(model.tip(simulate(model.system, model.start, 10, {.accuracy = 1e-10}))[0],
                0.180513, 1e-5);
}

TEST(Linkages, TheDoubleFourBarLosesRankWhenItIsFlat) {
    FourBars model(2);
    for (const auto& [angle, rank] : {std::pair(1.0, 4U), std::pair(Pi / 2, 2U)}) {
        for (int i = 0; i < 5; ++i) model.start.updQ()[i] = i % 2 == 0 ? angle : -angle;
        model.system.realize(model.start);
        EXPECT_EQ(model.matter.findIndependentEquations(model.start).size(), rank);
        EXPECT_TRUE(model.start.getUDot().isFinite());
    }
}

TEST_P(Linkage, Bricard) {
    struct Variant {
        Real across, along;
        std::array<Vec3, 3> pins;
    };
    for (const Variant& variant : {Variant{1.0 / 12,
                                           0,
                                           {Vec3(0.27333392, -0.88654400, -0.46264429),
                                            Vec3(-0.77994723, -0.98063563, -0.19584116),
                                            Vec3(0.99926461, -0.99999973, -0.00073512)}},
                                   Variant{1.01 / 12,
                                           0.01 / 6,
                                           {Vec3(0.27448132, -0.88670794, -0.46233000),
                                            Vec3(-0.77813537, -0.98035268, -0.19725267),
                                            Vec3(0.99973099, -0.99999996, -0.00026898)}}}) {
        const Bricard model(variant.across, variant.along);
        startAccurately(model.system, model.system.realizeTopology());
        for (int i = 0; const Real time : {1, 2, 10}) {
            const State& state = realizeAt(model.system, time);
            EXPECT_CLOSE(model.rods[2].getBodyOriginLocation(state), variant.pins[i++], 1e-6);
            EXPECT_NEAR(model.system.calcEnergy(state), -29.43, 1e-3);
            EXPECT_EQ(model.system.calcConstraintRank(state).redundantCount, 1);
        }
    }
}

TEST(Linkages, BricardOnFreeBodiesHasRank29) {
    World world;
    std::vector<MobilizedBody> rods{world.matter.Ground()};
    for (int i = 0; i < Bricard::RodCount; ++i)
        rods.push_back(Mobod::Free(rods[0], Bricard::Pins[i], Bricard::rod(i, 1.01 / 12, 0.01 / 6),
                                   Transform()));
    for (int i = 0; i < 6; ++i) {
        const Vec3 onLast = Bricard::Pins[i] - Bricard::Pins[std::max(0, i - 1)],
                   onNext = i == 5 ? Bricard::Pins[5] : Vec3(0);
        Bricard::addPin(rods[i], {Bricard::pinFrame(i), onLast}, rods[(i + 1) % 6],
                        {Bricard::pinFrame(i), onNext});
    }
    reportEvery(world.system, 0.05, [&](const State& state) {
        EXPECT_EQ(world.matter.findIndependentEquations(state).size(), 29U);
    });
    const State last =
        simulate(world.system, world.system.realizeTopology(), 2, {.accuracy = 1e-10});
    EXPECT_CLOSE(rods[3].getBodyOriginLocation(last), Vec3(-0.77813537, -0.98035268, -0.19725267),
                 1e-6);
}

// Off its constraints the linkage is rigid, so a loose accuracy is the harder case.
TEST_P(Linkage, BricardSwingsInFewStepsAtALooseAccuracy) {
    const Bricard model;
    use(model.system).setAccuracy(1e-4);
    stepper->initialize(model.system.realizeTopology());
    EXPECT_CLOSE(model.rods[2].getBodyOriginLocation(realizeAt(model.system, 2)),
                 Vec3(-0.77994723, -0.98063563, -0.19584116), 1e-2);
    EXPECT_LT(integrator->getNumStepsAttempted(), 200);
}

TEST_P(Linkage, TheSpatialSliderCrank) {
    World world(Vec3(0, 0, -G));
    MobilizedBody& ground = world.matter.Ground();
    const Vec3 A(0, 0.1, 0.12), B(0, 0.1, 0.2), C(0.2, 0, 0);
    const auto bar = [](Real mass, const Vec3& span, Real across, Real along) {
        const UnitVec3 axis(span);
        const Inertia central(Mat33(across) + (along - across) * outer(Vec3(axis), Vec3(axis)));
        return MassProperties(mass, span / 2, central.shiftFromMassCenter(span / 2, mass));
    };
    const Rotation aboutX(Pi / 2, YAxis);
    MobilizedBody::Pin crank(ground, {aboutX, A}, bar(0.12, B - A, 1e-4, 1e-5), aboutX);
    MobilizedBody::Ball rod(crank, B - A, bar(0.5, C - B, 4e-3, 4e-4), Transform());
    MobilizedBody::Slider slider(ground, MassProperties(2, Vec3(0), Inertia(1e-4)));
    Constraint::Ball(rod, C - B, slider, Vec3(0));
    Constraint::ConstantAngle(slider, XAxis, rod, UnitVec3(0, -2, 1));

    State state = world.system.realizeTopology();
    slider.setQ(state, 0.2);
    crank.lockAt(state, 6, Motion::Velocity);
    world.system.project(state, 1e-12);
    EXPECT_CLOSE(slider.getU(state), 0.24);
    EXPECT_CLOSE(rod.getBodyAngularVelocity(state), Vec3(1.92, -0.96, 0.48));
    EXPECT_NEAR(world.system.calcEnergy(state), 0.76643568, 1e-8);
    crank.unlock(state);

    startAccurately(world.system, state);
    // Time, the published x, the computed x, and the crank's angle.
    for (const Vec4& row :
         {Vec4(0.1, 0.226785, 0.22678719, 0.5600315), Vec4(1, 0.211755, 0.21172166, 10.9135907),
          Vec4(2, 0.289064, 0.28908520, 21.0727445), Vec4(5, 0.240762, 0.24071958, 54.3333321)}) {
        const State& now = runTo(row[0]);
        EXPECT_NEAR(slider.getQ(now), row[1], 1e-4);
        EXPECT_NEAR(slider.getQ(now), row[2], 1e-6);
        EXPECT_NEAR(crank.getQ(now), row[3], 1e-5);
    }
}

} // namespace carom::test
