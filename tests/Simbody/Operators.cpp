// Each operator on the tree against its explicit matrix, and each Jacobian against differences.
#include "tests/support/RandomModels.h"

namespace carom::test {

namespace {

template <class Motion> Vector flatten(const Vector_<Motion>& motions) {
    return Vector(motions.size() * static_cast<int>(sizeof(Motion) / sizeof(Real)),
                  reinterpret_cast<const Real*>(motions.data()));
}

} // namespace

class TreeOperators : public RandomModelTest {
protected:
    TreeOperators() {
        drawState();
        system.project(state);
        system.realize(state);
        for (int i = 0; i < 4; ++i) {
            tasks.push_back(i == 3 ? tasks[0] : anyBody().getMobilizedBodyIndex());
            stations.push_back(draw.vec3());
        }
    }

    Array_<MobilizedBodyIndex> tasks;
    Array_<Vec3> stations;
};
INSTANTIATE_TEST_SUITE_P(Seed, TreeOperators, testing::Range(0, 6));

TEST_P(TreeOperators, TheMassOperatorsAgreeWithTheMatrix) {
    Matrix M, MInv, J;
    matter.calcM(state, M);
    matter.calcMInv(state, MInv);
    const Vector a = draw.vector(state.getNU());
    Vector product = a;
    matter.multiplyByM(state, product, product);
    EXPECT_CLOSE(product, M * a, 1e-11);
    matter.multiplyByMInv(state, product, product);
    EXPECT_CLOSE(product, a, 1e-8);
    EXPECT_CLOSE(MInv * (M * a), a, 1e-8);

    Matrix rows(2, a.size(), 0.0);
    rows[0] = ~a;
    matter.multiplyByM(state, ~rows[0], ~rows[1]);
    EXPECT_CLOSE(Vector(~rows[1]), M * a, 1e-11);
}

TEST_P(TreeOperators, TheSystemJacobianGivesVelocitiesAndAccelerations) {
    Matrix J;
    Matrix_<SpatialVec> spatial;
    Vector bias, f;
    Vector_<SpatialVec> V, A, forces(matter.getNumBodies());
    matter.calcSystemJacobian(state, J);
    matter.calcSystemJacobian(state, spatial);
    matter.calcBiasForSystemJacobian(state, bias);
    matter.multiplyBySystemJacobian(state, state.getU(), V);
    matter.calcBodyAccelerationFromUDot(state, state.getUDot(), A);
    EXPECT_CLOSE(flatten(V), J * state.getU());
    EXPECT_CLOSE(flatten<SpatialVec>(spatial * state.getU()), J * state.getU());
    EXPECT_CLOSE(flatten(A), J * state.getUDot() + bias, 1e-10);
    const Matrix JDot = rateOf([&](const State& s) {
        matter.calcSystemJacobian(s, J);
        return J;
    });
    EXPECT_CLOSE(JDot * state.getU(), bias, 1e-6);

    for (const MobilizedBody& body : bodies) {
        const MobilizedBodyIndex b = body;
        EXPECT_CLOSE(V[b], body.getBodyVelocity(state));
        EXPECT_CLOSE(A[b], body.getBodyAcceleration(state), 1e-10);
        EXPECT_CLOSE(flatten(Vector_<SpatialVec>(1, matter.getTotalCoriolisAcceleration(state, b))),
                     bias(6 * b, 6));
        for (MobilizerUIndex i(0); i < body.getNumU(state); ++i)
            EXPECT_CLOSE(body.getHCol(state, i), spatial(b, body.getFirstUIndex(state) + i));
    }
    for (SpatialVec& force : forces) force = draw.spatialVec();
    matter.calcSystemJacobian(state, J);
    matter.multiplyBySystemJacobianTranspose(state, forces, f);
    EXPECT_CLOSE(f, ~J * flatten(forces), 1e-11);
}

TEST_P(TreeOperators, TheStationJacobianAgreesWithDifferences) {
    const auto locations = [&](const State& s) {
        Vector_<Vec3> found(4);
        for (int t = 0; t < 4; ++t)
            found[t] =
                matter.getMobilizedBody(tasks[t]).findStationLocationInGround(s, stations[t]);
        return flatten(found);
    };
    const auto velocities = [&](const State& s) {
        Vector_<Vec3> found;
        matter.multiplyByStationJacobian(s, tasks, stations, s.getU(), found);
        return flatten(found);
    };
    Matrix J;
    Matrix_<Vec3> packed;
    Vector bias, f;
    matter.calcStationJacobian(state, tasks, stations, J);
    matter.calcStationJacobian(state, tasks, stations, packed);
    matter.calcBiasForStationJacobian(state, tasks, stations, bias);
    EXPECT_CLOSE(rateOf(locations), J * state.getU(), 1e-7);
    EXPECT_CLOSE(velocities(state), J * state.getU());
    EXPECT_CLOSE(flatten<Vec3>(packed * state.getU()), J * state.getU());
    EXPECT_CLOSE(rateOf(velocities), J * state.getUDot() + bias, 1e-6);

    Vector_<Vec3> forces(4);
    for (Vec3& force : forces) force = draw.vec3();
    matter.multiplyByStationJacobianTranspose(state, tasks, stations, forces, f);
    EXPECT_CLOSE(f, ~J * flatten(forces));
    matter.multiplyByStationJacobianTranspose(state, tasks[1], stations[1], forces[1], f);
    EXPECT_CLOSE(f, ~J(3, 0, 3, J.ncol()) * Vector(forces[1]));
    EXPECT_CLOSE(
        Vector(matter.multiplyByStationJacobian(state, tasks[1], stations[1], state.getU())),
        velocities(state)(3, 3));
    EXPECT_CLOSE(Vector(matter.calcBiasForStationJacobian(state, tasks[1], stations[1])),
                 bias(3, 3));
}

TEST_P(TreeOperators, TheFrameJacobianAgreesWithDifferences) {
    const auto velocities = [&](const State& s) {
        Vector_<SpatialVec> found(4);
        for (int t = 0; t < 4; ++t)
            found[t] = matter.getMobilizedBody(tasks[t]).findFrameVelocityInGround(s, stations[t]);
        return flatten(found);
    };
    Matrix J;
    RowVector_<SpatialVec> one;
    Vector_<SpatialVec> product, bias;
    Vector f;
    matter.calcFrameJacobian(state, tasks, stations, J);
    matter.calcFrameJacobian(state, tasks[2], stations[2], one);
    matter.multiplyByFrameJacobian(state, tasks, stations, state.getU(), product);
    matter.calcBiasForFrameJacobian(state, tasks, stations, bias);
    EXPECT_CLOSE(velocities(state), J * state.getU());
    EXPECT_CLOSE(velocities(state), flatten(product));
    EXPECT_CLOSE(one * state.getU(), product[2]);
    EXPECT_CLOSE(matter.multiplyByFrameJacobian(state, tasks[2], stations[2], state.getU()),
                 product[2]);
    EXPECT_CLOSE(rateOf(velocities), J * state.getUDot() + flatten(bias), 1e-6);
    matter.multiplyByFrameJacobianTranspose(state, tasks, stations, bias, f);
    EXPECT_CLOSE(f, ~J * flatten(bias), 1e-11);
}

TEST_P(TreeOperators, NDotIsTheDerivativeOfN) {
    const Vector u = draw.vector(state.getNU()), force = draw.vector(state.getNQ());
    Vector product, pulledBack, qdotdot;
    matter.multiplyByNDot(state, false, u, product);
    matter.multiplyByNDot(state, true, force, pulledBack);
    const auto Nu = [&](const State& s) {
        Vector qdot;
        matter.multiplyByN(s, false, u, qdot);
        return qdot;
    };
    EXPECT_CLOSE(rateOf(Nu), product, 1e-7);
    EXPECT_CLOSE(~pulledBack * u, ~force * product);
    matter.calcQDotDot(state, state.getUDot(), qdotdot);
    EXPECT_CLOSE(qdotdot, state.getQDotDot());
}

// A body's composite inertia gives its joint's block of M. Its articulated inertia gives the
// inverse of that block of the inverse of M, if the joint is on Ground.
TEST_P(TreeOperators, CompositeAndArticulatedInertiasGiveBlocksOfTheMassMatrix) {
    Matrix M, MInv;
    matter.calcM(state, M);
    matter.calcMInv(state, MInv);
    for (const MobilizedBody& body : bodies) {
        const int first = body.getFirstUIndex(state), nu = body.getNumU(state);
        Matrix composite(nu, nu), articulated(nu, nu);
        for (MobilizerUIndex i(0); i < nu; ++i)
            for (MobilizerUIndex j(0); j < nu; ++j) {
                composite(i, j) =
                    dot(body.getHCol(state, i),
                        matter.getCompositeBodyInertia(state, body) * body.getHCol(state, j));
                articulated(i, j) =
                    dot(body.getHCol(state, i),
                        matter.getArticulatedBodyInertia(state, body) * body.getHCol(state, j));
            }
        EXPECT_CLOSE(composite, Matrix(M(first, first, nu, nu)), 1e-10);
        if (nu == 0 || body.getLevelInMultibodyTree() > 1) continue;
        EXPECT_CLOSE(articulated.invert(), Matrix(MInv(first, first, nu, nu)), 1e-8);
    }
}

TEST(Kinematics, CanBeHadWithoutTheirStagesAndOutlastAChangeOfTime) {
    Pendulum pendulum;
    const SimbodyMatterSubsystem& matter = pendulum.matter;
    State state = pendulum.stateAt(Pi / 2);
    EXPECT_ERROR(matter.realizePositionKinematics(state), "stage Instance");
    pendulum.system.realize(state, Stage::Instance);
    EXPECT_ERROR(matter.realizeVelocityKinematics(state), "stage Position");
    matter.realizePositionKinematics(state);
    pendulum.body.setU(state, 2);
    state.setTime(5);
    matter.realizeVelocityKinematics(state);
    EXPECT_EQ(state.getSystemStage(), Stage::Instance);
    EXPECT_CLOSE(pendulum.body.getBodyOriginVelocity(state), Vec3(0, 2, 0));

    EXPECT_FALSE(matter.isCompositeBodyInertiasRealized(state));
    matter.realizeCompositeBodyInertias(state);
    state.updU();
    EXPECT_TRUE(matter.isCompositeBodyInertiasRealized(state));
    EXPECT_ERROR(pendulum.body.getBodyVelocity(state), "stage Velocity");
    const State copy = state;
    EXPECT_FALSE(matter.isPositionKinematicsRealized(copy));
    matter.invalidatePositionKinematics(state);
    EXPECT_FALSE(matter.isCompositeBodyInertiasRealized(state));
    EXPECT_ERROR(pendulum.body.getBodyTransform(state), "stage Position");
}

} // namespace carom::test
