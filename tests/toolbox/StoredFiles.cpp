// Files that version 1.0 wrote must open in every later one. Never rewrite those in `stored`: a new
// format gets files of its own.
#include "tests/support/Models.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

namespace {

/// Each was saved at t = 0.25 from this very run, and goes on from there.
const State& resume(TimeStepper& stepper, const std::string& name, const State& initial) {
    const std::string path = CAROM_STORED_DIR "/" + name + ".v1.ckpt";
    if (!std::filesystem::exists(path)) {
        stepper.initialize(initial);
        stepper.stepTo(0.25);
        stepper.saveCheckpoint(path);
        ADD_FAILURE() << "Commit the new file " << path;
    }
    stepper.restoreCheckpoint(path);
    EXPECT_EQ(stepper.getTime(), 0.25);
    stepper.stepTo(1);
    return stepper.getState();
}

} // namespace

TEST(StoredFiles, AnOscillatorGoesOnUnderEachKindOfMethod) {
    for (const Method& kind :
         {method<DormandPrinceIntegrator>("DormandPrince", 5), method<CPodesIntegrator>("Bdf", 5),
          method<IdaIntegrator>("Ida", 5), method<Hem5Integrator>("Hem5", 5),
          method<PartitioningIntegrator>("Partitioning", 5),
          method<ImplicitEulerIntegrator>("ImplicitEuler", 1)}) {
        Slide cart(0);
        Force::MobilityLinearSpring(cart.forces, cart.body, 0, 4, 0);
        int reports = 0;
        reportEvery(cart.system, 0.3, [&](const State&) { ++reports; });
        keepInCheckpoints(cart.system, "reports", reports);
        const State initial = cart.stateAt(1, 0);
        const std::unique_ptr<Integrator> integrator = kind.make(cart.system);
        integrator->setAccuracy(1e-8);
        TimeStepper stepper(cart.system, *integrator);
        EXPECT_NEAR(q0(resume(stepper, kind.name, initial)), cos(2), kind.tolerance()) << kind;
        EXPECT_EQ(reports, 4) << kind;
    }
}

TEST(StoredFiles, ABlockSlidesToRestUnderEachKindOfContact) {
    for (const bool hasShapes : {false, true}) {
        World world;
        MobilizedBody& ground = world.matter.updGround();
        MobilizedBody::Translation block(ground, Vec3(0, 1, 0),
                                         MassProperties(1, Vec3(0), Inertia(1)), Vec3(0));
        std::unique_ptr<Integrator> integrator;
        if (hasShapes) {
            RigidContactSubsystem contact(world.system);
            const RigidMaterialIndex wood = contact.addMaterial({.friction = 0.5});
            contact.addHalfSpace(ground, YAxis, wood);
            contact.addShape(block, ContactGeometry::Sphere(1), wood);
            integrator = std::make_unique<RigidContactIntegrator>(world.system, 1e-3);
        } else {
            world.matter.adoptUnilateralContact(
                new PointPlaneContact(ground, YAxis, 1, block, Vec3(0), 0, 0.5, 0.5, 0));
            integrator = std::make_unique<MoreauJeanIntegrator>(world.system, 1e-3);
        }
        State initial = world.system.realizeTopology();
        initial.updU()[0] = 2;
        TimeStepper stepper(world.system, *integrator);
        EXPECT_NEAR(q0(resume(stepper, hasShapes ? "RigidContact" : "MoreauJean", initial)), 4 / G,
                    1e-5);
    }
}

TEST(StoredFiles, AJournalKeepsItsRuns) {
    const ScratchFolder folder;
    std::filesystem::copy(CAROM_STORED_DIR "/Squares.v1.journal", folder / "journal");
    const std::vector<RunOutcome> outcomes =
        runEnsemble(4, [](int) { return std::vector{-1.0}; },
                    {.journal = folder / "journal", .study = "squares"});
    EXPECT_EQ(outcomes[1].error, "one fails");
    EXPECT_THAT(outcomes[2].values, testing::ElementsAre(4));
    EXPECT_THAT(outcomes[3].values, testing::ElementsAre(-1));
}

} // namespace carom::test
