#include "examples/Bricard.h"
#include "tests/support/RandomModels.h"

namespace carom::test {

namespace {

/// Two links of length 1 that turn about z, with the hand at the end of the second.
struct Arm : World {
    Vec3 hand(const State& state) const {
        system.realize(state, Stage::Position);
        return lower.findStationLocationInGround(state, End);
    }
    State stateAt(Real shoulder, Real elbow) const {
        State state = system.realizeTopology();
        state.setQ(Vector(Vec2(shoulder, elbow)));
        return state;
    }

    static inline const Vec3 End{1, 0, 0};
    MobilizedBody::Pin upper{matter.Ground(), Body::Rigid()};
    MobilizedBody::Pin lower{upper, End, Body::Rigid(), Transform()};
};

Markers& aim(Assembler& assembler, const Arm& arm, const Vec3& target) {
    auto* const markers = new Markers;
    markers->addMarker("hand", arm.lower, Arm::End);
    markers->moveOneObservation(Markers::ObservationIx(0), target);
    assembler.adoptAssemblyGoal(markers);
    return *markers;
}

} // namespace

TEST(Assembler, ClosesAPlanarLoopOnTheNearerBranchAndAlsoFromAStraightLine) {
    Arm arm;
    Constraint::Ball(arm.matter.Ground(), Vec3(1, 0, 0), arm.lower, Arm::End);
    for (const bool isRestricted : {false, true}) // A range takes it to the dense search.
        for (const Real side : {1, -1, 0}) {
            State state = arm.stateAt(side, -2 * side);
            Assembler assembler(arm.system);
            if (isRestricted) assembler.restrictQ(arm.upper, MobilizerQIndex(0), -10, 10);
            assembler.assemble(state);
            EXPECT_CLOSE(arm.hand(state), Vec3(1, 0, 0), 1e-10);
            if (side == 0) continue;
            EXPECT_CLOSE(state.getQ(), side * Vector(Vec2(Pi / 3, -2 * Pi / 3)), 1e-10);
        }
}

TEST(Assembler, NeitherWindsJointsUpNorMovesThoseOutsideTheLoop) {
    Arm arm;
    const MobilizedBody::Slider bystander(arm.matter.Ground(), Body::Rigid());
    Constraint::Ball(arm.matter.Ground(), Vec3(1.5, 0, 0), arm.lower, Arm::End);
    for (const Real bend : {0.0, 1e-3, 0.1}) {
        State state = arm.system.realizeTopology();
        arm.lower.setQ(state, bend);
        Assembler(arm.system).assemble(state);
        EXPECT_CLOSE(state.getQ().abs(), std::acos(0.75) * Vector(Vec3(1, 2, 0)), 1e-10);
    }
}

TEST(Assembler, NamesWhatIsInConflictAndLeavesTheState) {
    Arm arm;
    Constraint::ConstantCoordinate(arm.upper, 0);
    Constraint::Ball(arm.matter.Ground(), Vec3(3.5, 0, 0), arm.lower, Arm::End);
    for (const bool isRestricted : {false, true}) {
        State state = arm.stateAt(0.3, 0.4);
        Assembler assembler(arm.system);
        if (isRestricted) assembler.restrictQ(arm.upper, MobilizerQIndex(0), -10, 10);
        const std::string error = errorOf([&] { assembler.assemble(state); });
        EXPECT_TRUE(
            mentions(error, {"constraint 1 (Ball, on bodies 0 and 2) has the residual 1.5."}));
        EXPECT_FALSE(mentions(error, {"constraint 0"}));
        EXPECT_EQ(arm.lower.getQ(state), 0.4);
        EXPECT_EQ(arm.lower.getQ(assembler.getInternalState()), 0.4);
        EXPECT_THROW(assembler.track(), Assembler::TrackFailed);
    }
}

TEST(Assembler, ComesAsNearToAMarkerAsLocksAndRangesAllow) {
    const Arm arm;
    Assembler assembler(arm.system);
    assembler.setAccuracy(1e-9);
    const Markers& markers = aim(assembler, arm, Vec3(0, 3, 0));
    State state = arm.stateAt(0.1, 0.5);
    EXPECT_NEAR(assembler.assemble(state), 0.5, 1e-12);
    EXPECT_CLOSE(state.getQ(), Vector(Vec2(Pi / 2, 0)), 1e-6);
    EXPECT_CLOSE(markers.findCurrentMarkerError(markers.getMarkerIx("hand")), 1.0);

    assembler.restrictQ(arm.upper, MobilizerQIndex(0), -1, 0);
    assembler.assemble(state);
    EXPECT_CLOSE(state.getQ(), Vector(Vec2(0, std::atan2(3, -1))), 1e-6);

    assembler.unrestrictQ(arm.upper, MobilizerQIndex(0));
    arm.lower.lockAt(state, Pi / 2);
    assembler.assemble(state);
    EXPECT_EQ(assembler.getNumFreeQs(), 1);
    EXPECT_CLOSE(state.getQ(), Vector(Vec2(Pi / 4, Pi / 2)), 1e-6);
}

TEST(Assembler, WeighsGoalsAndHoldsErrors) {
    const Arm arm;
    Assembler assembler(arm.system);
    const MobilizerQIndex q(0);
    assembler.adoptAssemblyGoal(new QValue(arm.upper, q, 1), 3);
    assembler.adoptAssemblyGoal(new QValue(arm.upper, q, -1));
    assembler.adoptAssemblyGoal(new QValue(arm.lower, q, 5), 100);
    assembler.adoptAssemblyError(new QValue(arm.lower, q, 2));
    State state = arm.stateAt(0, 0);
    assembler.assemble(state);
    EXPECT_CLOSE(state.getQ(), Vector(Vec2(0.5, 2)), 1e-5);
    assembler.adoptAssemblyError(new QValue(arm.lower, q, 3));
    EXPECT_ERROR(assembler.assemble(state), "condition 4 (\"QValue\") has the residual 0.5");
}

TEST(Assembler, MinimizesAGoalThatGivesNoDerivatives) {
    class Rosenbrock : public AssemblyCondition {
    public:
        Rosenbrock() : AssemblyCondition("Rosenbrock") {}
        int calcGoal(const State& state, Real& goal) const override {
            const Vector& q = state.getQ();
            goal = square(1 - q[0]) + 100 * square(q[1] - square(q[0])) - 3;
            return 0;
        }
    };
    const Arm arm;
    Assembler assembler(arm.system);
    assembler.setAccuracy(1e-6).adoptAssemblyGoal(new Rosenbrock);
    State state = arm.stateAt(-1.2, 1);
    assembler.assemble(state);
    EXPECT_CLOSE(state.getQ(), Vector(2, 1.0), 1e-5);
}

TEST(Assembler, MovesAnOverconstrainedLinkageAlongItsFreedom) {
    const Bricard model;
    const Vec3 published(0.27333392, -0.88654400, -0.46264429);
    Assembler assembler(model.system);
    auto* const markers = new Markers;
    markers->addMarker(model.rods[2], Vec3(0));
    markers->moveAllObservations({published});
    assembler.setAccuracy(1e-8).adoptAssemblyGoal(markers);
    assembler.assemble();
    EXPECT_CLOSE(markers->findCurrentMarkerLocation(Markers::MarkerIx(0)), published, 1e-7);
    EXPECT_LT(assembler.calcCurrentErrorNorm(), 1e-12);
}

class RandomAssembly : public RandomModelTest {};
INSTANTIATE_TEST_SUITE_P(Seed, RandomAssembly, testing::Range(0, 2));

TEST_P(RandomAssembly, MarkersAndSensorsRecoverEveryPose) {
    drawState();
    system.project(state);
    Assembler assembler(system);
    auto* const markers = new Markers;
    auto* const sensors = new OrientationSensors;
    for (const MobilizedBody& body : bodies) {
        const Transform X = draw.transform(), seen = body.findFrameTransformInGround(state, X);
        markers->moveOneObservation(
            markers->getObservationIxForMarker(markers->addMarker(body, X.p(), 2 + draw.real())),
            seen.p());
        sensors->moveOneObservation(
            sensors->getObservationIxForOSensor(sensors->addOSensor(body, X.R())), seen.R());
    }
    markers->addMarker("hidden", bodies[3], Vec3(0));
    assembler.setAccuracy(1e-8).adoptAssemblyGoal(markers);
    assembler.adoptAssemblyGoal(sensors);

    if (GetParam() == 1) // The rest then have derivatives that need no differences.
        for (const MobilizedBody& body : bodies)
            if (body.getNumQ(state) > body.getNumU(state)) body.lock(state);
    State found = state;
    found.updQ() += 0.05 * draw.vector(state.getNQ());
    EXPECT_LT(assembler.assemble(found), 1e-16);
    system.realize(found, Stage::Position);
    system.realize(state, Stage::Position);
    for (const MobilizedBody& body : bodies)
        EXPECT_CLOSE(body.getBodyTransform(found), body.getBodyTransform(state), 1e-7);
    EXPECT_LT(assembler.getNumAssemblySteps(), 30);
}

TEST(Markers, FollowTheOrderOfTheirObservations) {
    const Arm arm;
    Assembler assembler(arm.system);
    Markers& markers = aim(assembler, arm, Vec3(0));
    const Markers::MarkerIx elbow = markers.addMarker("elbow", arm.upper, Arm::End);
    EXPECT_ERROR(markers.addMarker("elbow", arm.upper, Vec3(0)), "elbow", "already");
    EXPECT_ERROR(markers.defineObservationOrder(std::vector<std::string>{"hand", "hand"}), "hand",
                 "twice");
    markers.defineObservationOrder(std::vector<std::string>{"elbow", "stray", "hand"});
    EXPECT_EQ(markers.getObservationIxForMarker(elbow), 0);
    EXPECT_FALSE(markers.hasMarker(Markers::ObservationIx(1)));
    EXPECT_ERROR(markers.moveAllObservations({Vec3(0)}), "size");

    assembler.setAccuracy(1e-8).initialize(arm.stateAt(0, 1));
    for (int frame = 1; frame <= 10; ++frame) {
        const Real angle = 0.2 * frame;
        const Vec3 atElbow(cos(angle), sin(angle), 0);
        markers.moveAllObservations({frame == 5 ? Vec3(NaN) : atElbow, Vec3(9),
                                     atElbow + Vec3(cos(angle + 1), sin(angle + 1), 0)});
        assembler.track(frame);
        EXPECT_CLOSE(assembler.getInternalState().getQ(), Vector(Vec2(angle, 1)), 1e-7);
    }
    EXPECT_EQ(assembler.getNumInitializations(), 1);
}

} // namespace carom::test
