// The manual's code for smooth models, against closed forms.
#include "tests/manual/Manual.h"

namespace carom::test {

namespace readme {
#include "README_1.inc"
} // namespace readme

TEST_F(Manual, TheReadmesPendulumKeepsItsEnergy) {
    readme::program();
    const std::vector<Real> row = lastPrinted(3);
    EXPECT_EQ(row[0], 10);
    EXPECT_NEAR(square(row[2]) / 2 - G * cos(row[1]), -G * cos(0.5), 1e-3);
}

TEST_F(Manual, TheTutorialsTwoRunsAgree) {
#include "tutorial_1.inc"
#include "tutorial_2.inc"
    EXPECT_NEAR(state.getUDot()[0], -G * sin(0.5) / 1.004, 1e-12);
#include "tutorial_3.inc"
#include "tutorial_4.inc"
    stepper.stepTo(10);
    EXPECT_NEAR(q0(stepper.getState()), q0(last), 1e-6);
}

// NOLINTBEGIN(readability-duplicate-include): the tutorial's model serves two runs.
TEST_F(Manual, TheTutorialsEventsKeepTheBobOnOneSide) {
#include "tutorial_1.inc"
#include "tutorial_5.inc"
#include "tutorial_6.inc"
#include "viewing_1.inc"
#include "tutorial_2.inc"
#include "tutorial_3.inc"
    EXPECT_NEAR(last.getTime(), 4 + q0(last), 1e-3);
    EXPECT_GE(q0(last), 0);
    EXPECT_THAT(folder.read("swing.csv"), testing::HasSubstr("angle"));
}
// NOLINTEND(readability-duplicate-include)

TEST_F(Manual, TheTutorialsOdeDecays) {
#include "tutorial_7.inc"
    EXPECT_NEAR(lastPrinted(1)[0], exp(-1), 1e-5);
}

TEST_F(Manual, APendulumHasItsModeAndGain) {
    const MobilizedBody::Pin arm = addPendulum();
    const Real omega = 2 * Pi * 2.5;
    {
#include "analyses_1.inc"
        EXPECT_NEAR(lastPrinted(2)[0], sqrt(G) / (2 * Pi), 1e-5);
    }
#include "analyses_2.inc"
    EXPECT_NEAR(gain, 1 / (square(omega) - G), 1e-7);
}

TEST_F(Manual, ADeckRunsItsThreeAnalyses) {
    addPendulum();
    State state = system.realizeTopology();
    std::filesystem::copy(CAROM_SNIPPETS "/decks_1.inc", "run.xml");
#include "decks_2.inc"
    ASSERT_EQ(results.size(), 3U);
    EXPECT_NEAR(results[2].modes.at(0).naturalFrequency(), sqrt(G) / (2 * Pi), 1e-6);
}

TEST_F(Manual, ACableWrapsHalfOfItsCylinder) {
    MobilizedBody::Weld bone(matter.Ground(), unitBody);
    const Vec3 origin(-0.02, -2, 0), sheath(-0.02, -1, 0), insertion(0.02, -1, 0);
    const Transform X_BS;
    const Real stiffness = 100, slackLength = 3, dissipation = 0;
#include "cables_1.inc"
    const State state = system.realizeTopology();
    system.realize(state, Stage::Position);
    EXPECT_NEAR(cable.calcLength(state), 3 + 0.02 * Pi, 1e-8);
}

TEST_F(Manual, ALongRunLeavesACheckpoint) {
    addPendulum();
#include "checkpoints_2.inc"
    system.addEventHandler(new Counter);
    State state = system.realizeTopology();
#include "checkpoints_1.inc"
    EXPECT_THAT(folder.read("run.ckpt"), testing::HasSubstr("bounces"));
}

TEST_F(Manual, AFourBarClosesAndItsEnergyIsAccountedFor) {
    Force::Gravity(forces, matter, -YAxis, G);
    const Body::Rigid crankBody(MassProperties(1, Vec3(0.1, 0, 0), Inertia(1))),
        &couplerBody = crankBody, &rockerBody = crankBody;
#include "constraints_1.inc"
    rocker.setDefaultAngle(1);
#include "constraints_3.inc"
    system.realize(last, Stage::Position);
    EXPECT_LT(last.getQErr().normInf(), 1e-5);
    EXPECT_NEAR(audit.calcAccount(last).lostByIntegrator, 0, 1e-3);
}

TEST_F(Manual, AnOverloadedWeldLetsGo) {
    Force::Gravity(forces, matter, -YAxis, G);
    MobilizedBody::Free body(matter.Ground(), unitBody);
    Constraint::Weld weld(matter.Ground(), body);
    const auto overload = [](const State& s) { return s.getTime() - 1; };
#include "constraints_2.inc"
    EXPECT_NEAR(simulate(system, system.realizeTopology(), 2).getU()[4], -G, 1e-4);
}

TEST_F(Manual, ABallSinksAsHertzSays) {
    Force::Gravity(forces, matter, -YAxis, G);
#include "contact_1.inc"
    matter.updGround().updBody().addContactSurface(
        Rotation(-Pi / 2, ZAxis), ContactSurface(ContactGeometry::HalfSpace(), rubber));
    MobilizedBody::Translation(matter.Ground(), Vec3(0, 0.2, 0), body, Vec3(0));
    const State state = simulate(system, system.realizeTopology(), 0.01, {.accuracy = 1e-8});
    State resting = state;
    findEquilibrium(system, resting);
    const Real weight = 1100 * 4 * Pi / 3 * cube(0.2) * G, modulus = 4e6 * pow(0.5, 1.5);
    EXPECT_NEAR(-resting.getQ()[1], pow(0.75 * weight / (modulus * sqrt(0.2)), 2.0 / 3), 1e-5);
}

TEST_F(Manual, AHeelCarriesItsWeight) {
    Force::Gravity(forces, matter, -YAxis, G);
    MobilizedBody::Translation foot(matter.Ground(), Vec3(0, 0.05, 0), unitBody, Vec3(0));
#include "contact_2.inc"
    const State last = simulate(system, system.realizeTopology(), 20);
    system.realize(last, Stage::Dynamics);
    EXPECT_NEAR(heel.getForce(last)[1], G, 0.01);
}

TEST_F(Manual, APartnerPushesTheHull) {
    const MobilizedBody::Slider hull(matter.Ground(), unitBody), rudder(matter.Ground(), unitBody);
    folder.write("flow", "#!/bin/sh\nwhile read -r word rest; do\n"
                         "[ $word = accept ] || echo loads 0 0 0 2 0 0 0 0 0 0 0 0; done\n");
    std::filesystem::permissions("flow", std::filesystem::perms::owner_all);
    DormandPrinceIntegrator integrator(system);
    TimeStepper stepper(system, integrator);
#include "cosimulation_1.inc"
    EXPECT_NEAR(q0(stepper.getState()), 100, 1e-6);
}

TEST_F(Manual, AMotorReachesItsIdleSpeed) {
    MobilizedBody::Pin shaft(matter.Ground(), unitBody);
    const Real volts = 6, R = 1, k = 2, L = 0.1;
#include "dae_2.inc"
    const State last = simulate(system, system.realizeTopology(), 9);
    EXPECT_NEAR(u0(last), volts / k, 1e-4);
    EXPECT_NEAR(last.getZ()[1], 0.1, 1e-4);
}

TEST_F(Manual, AForceDeclaresItsCouplings) {
    struct Brake : Force::Custom::Implementation {
        void calcForce(const State& s, Vector_<SpatialVec>&, Vector_<Vec3>&,
                       Vector& torques) const override {
            torques[1] -= s.getU()[0];
        }
        Real calcPotentialEnergy(const State&) const override { return 0; }
#include "dae_1.inc"
        MobilizedBodyIndex wheel{1}, axle{2};
    };
    for (int i = 0; i < 2; ++i) MobilizedBody::Pin(matter.Ground(), unitBody);
    Force::Custom(forces, new Brake);
    State state = system.realizeTopology();
    state.updU()[0] = 1;
    IdaIntegrator integrator(system);
    TimeStepper stepper(system, integrator);
    stepper.initialize(state);
    stepper.stepTo(2);
    EXPECT_NEAR(stepper.getState().getU()[1], -2, 1e-3);
}

TEST_F(Manual, ADropHasItsDerivativesAndItsBatch) {
    MobilizedBody::Translation(matter.Ground(), unitBody);
    const State state = system.realizeTopology();
    {
        const Vector tau(3, 1.0);
#include "derivatives_1.inc"
        EXPECT_NEAR(udot.value[2], 1 - G, 1e-12);
        EXPECT_NEAR(udot.byInput(2, 2), 1, 1e-12);
    }
    const Matrix q(3, 5, 0.0), u(3, 5, 0.0), tau(3, 5, 1.0);
    Matrix udot;
#include "ensembles_3.inc"
    EXPECT_NEAR(udot(2, 4), 1 - G, 1e-12);
}

TEST_F(Manual, AnEnsembleVariesASpring) {
    const MobilizedBody::Slider cart(matter.Ground(), unitBody);
    const Force::MobilityLinearSpring spring(forces, cart, 0, 1, 0);
    State start = system.realizeTopology();
    start.updQ()[0] = 1;
#include "ensembles_1.inc"
    EXPECT_NEAR(lastPrinted(1)[0], cos(10 * sqrt(199)), 1e-3);
}

TEST_F(Manual, TheAssemblerReachesForATarget) {
    MobilizedBody::Pin crank(matter.Ground(), unitBody), elbow(crank, unitBody);
    const MobilizedBody& forearm = elbow;
    const Vec3 target(0, 0.3, 0);
    elbow.setDefaultAngle(0.1);
    State state = system.realizeTopology();
#include "operators_1.inc"
    EXPECT_NEAR(elbow.getAngle(state), Pi / 2, 1e-3);
}

TEST_F(Manual, ACamRises) {
    MobilizedBody& parent = matter.updGround();
    const Body::Rigid& body = unitBody;
#include "operators_2.inc"
    State state = system.realizeTopology();
    state.updQ()[0] = 3;
    system.realize(state, Stage::Position);
    EXPECT_CLOSE(cam.getBodyOriginLocation(state), Vec3(4.5, 0, 0));
}

TEST_F(Manual, TheOptimizerFindsTheValleysFloor) {
#include "optimization_1.inc"
    EXPECT_NEAR(least, 0, 1e-6);
    EXPECT_NEAR(x[1], 1, 1e-2);
}

TEST_F(Manual, AnXmlFileIsEdited) {
    folder.write("arm.xml", "<arm><link><centre>0 0 0.1</centre></link></arm>");
#include "toolbox_1.inc"
    EXPECT_THAT(folder.read("arm-checked.xml"), testing::HasSubstr("checked=\"yes\""));
    EXPECT_EQ(lastPrinted(1)[0], 0.1);
}

} // namespace carom::test
