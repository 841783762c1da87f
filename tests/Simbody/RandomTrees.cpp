// Identities of mechanics, on random trees of every mobilizer in both directions.
#include "tests/support/RandomModels.h"

namespace carom::test {

class RandomTree : public RandomModelTest {
protected:
    RandomTree() {
        Force::TwoPointLinearSpring(forces, bodies[5], draw.vec3(), bodies[30], draw.vec3(), 20,
                                    0.5);
        Force::MobilityLinearSpring(forces, bodies[11], 1, 30, 0.1);
        Force::MobilityLinearStop(forces, bodies[2], MobilizerQIndex(0), 50, 0, -0.01, 0.01);
        bushing = Force::LinearBushing(forces, bodies[7], draw.transform(), bodies[28],
                                       draw.transform(), Vec6(3, 4, 5, 20, 30, 40), Vec6(0.1));
        drawState();
        system.project(state);
        system.realize(state);
    }

    Force::LinearBushing bushing;
};
INSTANTIATE_TEST_SUITE_P(Seed, RandomTree, testing::Range(0, 8));

TEST_P(RandomTree, VelocitiesAndAccelerationsAreDerivatives) {
    const Vec3 station = draw.vec3();
    const MobilizedBody& other = bodies[20];
    for (const MobilizedBody& body : bodies) {
        EXPECT_CLOSE(rateOf([&](const State& s) {
                         return body.findStationLocationInAnotherBody(s, station, other);
                     }),
                     body.findStationVelocityInAnotherBody(state, station, other), 1e-6);
        EXPECT_CLOSE(
            rateOf([&](const State& s) { return body.findBodyVelocityInAnotherBody(s, other); }),
            body.findBodyAccelerationInAnotherBody(state, other), 1e-6);
        EXPECT_CLOSE(rateOf([&](const State& s) { return body.getBodyVelocity(s); }),
                     body.getBodyAcceleration(state), 1e-6);
    }
    EXPECT_CLOSE(rateOf([](const State& s) { return s.getQDot(); }), state.getQDotDot(), 1e-6);
}

TEST_P(RandomTree, EnergyIsConserved) {
    EXPECT_NEAR(rateOf([&](const State& s) {
                    return system.calcEnergy(s) + bushing.getDissipatedEnergy(s);
                }),
                0, 1e-4);
}

TEST_P(RandomTree, InverseDynamicsUndoesForwardDynamics) {
    Vector residual;
    matter.calcResidualForceIgnoringConstraints(
        state, system.getMobilityForces(state, Stage::Dynamics),
        system.getRigidBodyForces(state, Stage::Dynamics), state.getUDot(), residual);
    EXPECT_LT(residual.normInf(), 1e-9);
}

TEST_P(RandomTree, TheMassMatrixGivesKineticEnergyAndInertialForce) {
    Matrix M;
    matter.calcM(state, M);
    EXPECT_CLOSE(~state.getU() * (M * state.getU()) / 2, system.calcKineticEnergy(state));
    const Vector udot = draw.vector(state.getNU());
    Vector with, without;
    matter.calcResidualForceIgnoringConstraints(state, {}, {}, udot, with);
    matter.calcResidualForceIgnoringConstraints(state, {}, {}, {}, without);
    EXPECT_CLOSE(M * udot, with - without, 1e-10);
}

TEST_P(RandomTree, TheReactionsAtGroundAndTheWeightChangeTheMomentum) {
    const Vec3 weight = matter.calcSystemMass(state) * gravity.getGravityVector(state);
    SpatialVec external(matter.calcSystemMassCenterLocationInGround(state) % weight, weight);
    for (const MobilizedBody& body : bodies)
        if (body.getLevelInMultibodyTree() == 1)
            external -= body.findMobilizerReactionOnParentAtOriginInGround(state);
    EXPECT_CLOSE(
        rateOf([&](const State& s) { return matter.calcSystemMomentumAboutGroundOrigin(s); }),
        external, 1e-6);
}

TEST_P(RandomTree, FittingRecoversAnyPoseAndVelocityThatTheJointHas) {
    State fitted = state;
    fitted.setQ(draw.vector(state.getNQ()));
    fitted.setU(draw.vector(state.getNU()));
    for (const MobilizedBody& body : bodies) {
        body.setQToFitTransform(fitted, body.getMobilizerTransform(state));
        body.setUToFitVelocity(fitted, body.getMobilizerVelocity(state));
    }
    system.realize(fitted, Stage::Velocity);
    for (const MobilizedBody& body : bodies)
        EXPECT_CLOSE(body.getBodyTransform(fitted), body.getBodyTransform(state), 1e-10);
    EXPECT_CLOSE(fitted.getU(), state.getU(), 1e-9);
}

TEST_P(RandomTree, TheRateMapsAgreeWithEachOther) {
    const Vector force = draw.vector(state.getNQ());
    Vector qdot, u, pulledBack;
    system.multiplyByN(state, state.getU(), qdot);
    system.multiplyByNPInv(state, qdot, u);
    system.multiplyByNTranspose(state, force, pulledBack);
    EXPECT_CLOSE(qdot, state.getQDot());
    EXPECT_CLOSE(u, state.getU());
    EXPECT_CLOSE(~pulledBack * u, ~force * qdot);
}

TEST_P(RandomTree, ChangingTheKindOfAnglesChangesNoMotion) {
    State converted;
    if (matter.getUseEulerAngles(state)) matter.convertToQuaternions(state, converted);
    else matter.convertToEulerAngles(state, converted);
    system.realize(converted);
    EXPECT_NE(matter.getNumQuaternionsInUse(converted), matter.getNumQuaternionsInUse(state));
    EXPECT_CLOSE(converted.getUDot(), state.getUDot(), 1e-9);
}

} // namespace carom::test
