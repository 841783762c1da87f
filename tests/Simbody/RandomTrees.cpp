// Identities of mechanics, on random trees of every mobilizer in both directions.
#include "tests/support/Models.h"

namespace carom::test {

namespace {

using AddBody = std::function<MobilizedBody(MobilizedBody&, const Transform&, const Body&,
                                            const Transform&, MobilizedBody::Direction)>;

template <class Type, class... Parameters> AddBody adding(const Parameters&... parameters) {
    return [=](MobilizedBody& parent, const Transform& X_PF, const Body& body,
               const Transform& X_BM, MobilizedBody::Direction direction) {
        return Type(parent, X_PF, body, X_BM, parameters..., direction);
    };
}

std::vector<AddBody> everyMobilizer() {
    return {adding<Mobod::Weld>(),
            adding<Mobod::Pin>(),
            adding<Mobod::Slider>(),
            adding<Mobod::Screw>(0.3),
            adding<Mobod::Universal>(),
            adding<Mobod::Cylinder>(),
            adding<Mobod::BendStretch>(),
            adding<Mobod::Planar>(),
            adding<Mobod::Gimbal>(),
            adding<Mobod::Bushing>(),
            adding<Mobod::Translation>(),
            adding<Mobod::SphericalCoords>(0.2, true, 1.5, false, XAxis, true),
            adding<Mobod::Ball>(),
            adding<Mobod::Ellipsoid>(Vec3(0.3, 0.2, 0.5)),
            adding<Mobod::Free>(),
            adding<Mobod::LineOrientation>(),
            adding<Mobod::FreeLine>()};
}

} // namespace

/// The parameter is the seed. Odd seeds use Euler angles.
class RandomTree : public testing::TestWithParam<int>, protected World {
protected:
    RandomTree() : World(Vec3(1, -9, 2)) {
        for (const AddBody& add : everyMobilizer())
            for (const auto direction : {MobilizedBody::Forward, MobilizedBody::Reverse}) {
                const MobilizedBodyIndex parent(
                    static_cast<int>(std::abs(draw.real()) * matter.getNumBodies()));
                bodies.push_back(add(matter.updMobilizedBody(parent), draw.transform(),
                                     Body::Rigid(draw.massProperties()), draw.transform(),
                                     direction));
            }
        Force::TwoPointLinearSpring(forces, bodies[5], draw.vec3(), bodies[30], draw.vec3(), 20,
                                    0.5);
        Force::MobilityLinearSpring(forces, bodies[11], 1, 30, 0.1);
        Force::MobilityLinearStop(forces, bodies[2], MobilizerQIndex(0), 50, 0, -0.01, 0.01);
        bushing = Force::LinearBushing(forces, bodies[7], draw.transform(), bodies[28],
                                       draw.transform(), Vec6(3, 4, 5, 20, 30, 40), Vec6(0.1));
        state = system.realizeTopology();
        matter.setUseEulerAngles(state, GetParam() % 2 == 1);
        system.realizeModel(state);
        state.setQ(draw.vector(state.getNQ()));
        state.setU(draw.vector(state.getNU()));
        system.project(state);
        system.realize(state);
    }

    /// The derivative along the motion, by central differences.
    template <class Quantity> auto rateOf(Quantity quantity) const {
        const auto at = [&](Real h) {
            State moved = state;
            moved.updY() += h * state.getYDot();
            system.realize(moved, Stage::Velocity);
            return quantity(moved);
        };
        return (at(1e-6) - at(-1e-6)) / 2e-6;
    }

    Draw draw{GetParam()};
    std::vector<MobilizedBody> bodies;
    Force::LinearBushing bushing;
    State state;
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
