// Identities of constrained mechanics, on random loops of every constraint.
#include "tests/support/RandomLoops.h"

namespace carom::test {

class RandomLoops : public RandomLoopsTest {
protected:
    const Vector& mobilityForces() const {
        return system.getMobilityForces(state, Stage::Dynamics);
    }
    const Vector_<SpatialVec>& bodyForces() const {
        return system.getRigidBodyForces(state, Stage::Dynamics);
    }
    Matrix calc(void (SimbodyMatterSubsystem::*form)(const State&, Matrix&) const) const {
        Matrix matrix;
        (matter.*form)(state, matrix);
        return matrix;
    }
    /// A rate of y in which only q moves, or only u.
    Vector onlyQ(const Vector& qRate) const { return padded(qRate, 0); }
    Vector onlyU(const Vector& uRate) const { return padded(uRate, state.getNQ()); }

private:
    Vector padded(const Vector& part, int start) const {
        Vector all(state.getNY(), 0.0);
        all(start, part.size()) = part;
        return all;
    }
};
INSTANTIATE_TEST_SUITE_P(Seed, RandomLoops, testing::Range(0, 6));

using Matter = SimbodyMatterSubsystem;

TEST_P(RandomLoops, EachLevelOfErrorIsTheDerivativeOfTheLast) {
    EXPECT_LT(state.getYErr().normInf(), 1e-11);
    EXPECT_LT(state.getUDotErr().normInf(), 1e-8);
    const int holonomic = calc(&Matter::calcP).nrow();
    const Vector udot = draw.vector(state.getNU());
    Vector errors;
    matter.calcConstraintAccelerationErrors(state, udot, errors);
    EXPECT_CLOSE(
        rateOf([](const State& s) { return s.getUErr(); }, onlyQ(state.getQDot()) + onlyU(udot), 1),
        errors(0, state.getNUErr()), 1e-6);

    state.setU(draw.vector(state.getNU()));
    system.realize(state, Stage::Velocity);
    EXPECT_CLOSE(
        rateOf([](const State& s) { return s.getQErr(); }, onlyQ(state.getQDot()), 1)(0, holonomic),
        state.getUErr()(0, holonomic), 1e-7);
}

TEST_P(RandomLoops, TheConstraintJacobiansAgreeWithDifferences) {
    const Matrix Pq = calc(&Matter::calcPq), G = calc(&Matter::calcG);
    const Vector du = draw.vector(state.getNU());
    Vector dq, with, without;
    matter.multiplyByN(state, false, du, dq);
    EXPECT_CLOSE(rateOf([](const State& s) { return s.getQErr(); }, onlyQ(dq), 0)(0, Pq.nrow()),
                 Pq * dq, 1e-7);
    EXPECT_CLOSE(rateOf([](const State& s) { return s.getUErr(); }, onlyU(du), 0),
                 calc(&Matter::calcPV) * du, 1e-7);
    matter.calcConstraintAccelerationErrors(state, du, with);
    matter.calcBiasForAccelerationConstraints(state, without);
    EXPECT_CLOSE(with - without, G * du, 1e-10);

    Vector bias;
    matter.calcBiasForMultiplyByPq(state, bias);
    EXPECT_CLOSE(Pq * state.getQDot() + bias, state.getUErr()(0, Pq.nrow()), 1e-10);
}

TEST_P(RandomLoops, ProductsWithTheConstraintJacobiansAgreeWithTheMatrices) {
    using Product = void (Matter::*)(const State&, const Vector&, Vector&) const;
    const auto check = [&](const Matrix& A, const Matrix& At, Product multiply,
                           Product multiplyTransposed) {
        const Vector x = draw.vector(A.ncol()), lambda = draw.vector(A.nrow());
        Vector product;
        EXPECT_CLOSE(At, Matrix(~A));
        (matter.*multiply)(state, x, product);
        EXPECT_CLOSE(product, A * x, 1e-11);
        (matter.*multiplyTransposed)(state, lambda, product);
        EXPECT_CLOSE(product, At * lambda, 1e-11);
    };
    check(calc(&Matter::calcG), calc(&Matter::calcGTranspose), &Matter::multiplyByG,
          &Matter::multiplyByGTranspose);
    check(calc(&Matter::calcPV), calc(&Matter::calcPVTranspose), &Matter::multiplyByPV,
          &Matter::multiplyByPVTranspose);
    check(calc(&Matter::calcPq), calc(&Matter::calcPqTranspose), &Matter::multiplyByPq,
          &Matter::multiplyByPqTranspose);

    const Matrix G = calc(&Matter::calcG);
    for (ConstraintIndex c(0); c < matter.getNumConstraints(); ++c) {
        const Constraint& constraint = matter.getConstraint(c);
        std::array<MultiplierIndex, 3> first;
        constraint.getIndexOfMultipliersInUse(state, first[0], first[1], first[2]);
        const std::array own{constraint.calcPositionConstraintMatrixP(state),
                             constraint.calcVelocityConstraintMatrixV(state),
                             constraint.calcAccelerationConstraintMatrixA(state)};
        for (int kind = 0; kind < 3; ++kind) {
            ASSERT_EQ(own[kind].nrow() > 0, first[kind].isValid());
            if (!first[kind].isValid()) continue;
            EXPECT_CLOSE(own[kind], Matrix(G(first[kind], 0, own[kind].nrow(), G.ncol())));
        }
    }
}

TEST_P(RandomLoops, AccelerationsAndMultipliersSolveTheExplicitEquations) {
    const Matrix M = calc(&Matter::calcM), G = calc(&Matter::calcG);
    const int n = M.nrow(), m = G.nrow();
    Matrix whole(n + m, n + m, 0.0);
    whole(0, 0, n, n) = M;
    whole(0, n, n, m) = ~G;
    whole(n, 0, m, n) = G;
    Vector unbalanced, bias, right(n + m), solution;
    matter.calcResidualForceIgnoringConstraints(state, mobilityForces(), bodyForces(), {},
                                                unbalanced);
    matter.calcBiasForAccelerationConstraints(state, bias);
    right(0, n) = -unbalanced;
    right(n, m) = -bias;
    FactorLU(whole).solve(right, solution);
    EXPECT_CLOSE(state.getUDot(), solution(0, n), 1e-7);
    EXPECT_CLOSE(state.getMultipliers(), solution(n, m), 1e-7);

    Vector udot, residual;
    Vector_<SpatialVec> A_GB;
    matter.calcAcceleration(state, mobilityForces(), bodyForces(), udot, A_GB);
    EXPECT_CLOSE(udot, state.getUDot());
    EXPECT_CLOSE(A_GB[bodies[9].getMobilizedBodyIndex()], bodies[9].getBodyAcceleration(state));
    matter.calcResidualForce(state, mobilityForces(), bodyForces(), udot, state.getMultipliers(),
                             residual);
    EXPECT_LT(residual.normInf(), 1e-7);
    matter.calcAccelerationIgnoringConstraints(state, mobilityForces(), bodyForces(), udot, A_GB);
    EXPECT_CLOSE(M * udot, -unbalanced, 1e-8);
}

TEST_P(RandomLoops, TheProjectedInverseMassAndItsSolverAgreeWithTheMatrices) {
    const Matrix G = calc(&Matter::calcG), W = G * calc(&Matter::calcMInv) * ~G;
    EXPECT_CLOSE(calc(&Matter::calcProjectedMInv), W, 1e-9);
    const Vector deltaV = draw.vector(G.nrow());
    Vector impulse;
    matter.solveForConstraintImpulses(state, deltaV, impulse);
    EXPECT_CLOSE(W * impulse, deltaV, 1e-7);
    EXPECT_TRUE(matter.findRedundantConstraints(state).empty());
}

TEST_P(RandomLoops, ConstraintForcesDoNoWork) {
    for (const Constraint& constraint : workless) {
        const Vector_<SpatialVec> onBodies = constraint.getConstrainedBodyForcesAsVector(state);
        const Vector onSpeeds = constraint.getConstrainedMobilityForcesAsVector(state);
        Real power = 0;
        for (ConstrainedBodyIndex b(0); b < onBodies.size(); ++b)
            power += dot(onBodies[b],
                         constraint.getMobilizedBodyFromConstrainedBody(b).getBodyVelocity(state));
        for (ConstrainedUIndex i(0); i < onSpeeds.size(); ++i)
            power += onSpeeds[i] * state.getU()[constraint.getUIndexOfConstrainedU(state, i)];
        const Real size = onBodies.norm() + onSpeeds.norm();
        EXPECT_GT(size, 1e-6) << constraint.element().describe();
        EXPECT_NEAR(power / size, 0, 1e-10) << constraint.element().describe();
        EXPECT_NEAR(constraint.calcPower(state) / size, 0, 1e-10);
    }
    calc(&Matter::calcPq); // It needs only some of the rows, which must not disturb the others.
    // The rest drive the model, and account for all the change in its energy.
    EXPECT_CLOSE(rateOf([&](const State& s) { return system.calcEnergy(s); }),
                 matter.calcConstraintPower(state), 1e-5);
}

TEST_P(RandomLoops, ReactionsBalanceEveryBody) {
    Vector_<SpatialVec> net;
    Vector onSpeeds, generalized, expected;
    matter.findConstraintForces(state, net, onSpeeds);
    matter.multiplyBySystemJacobianTranspose(state, net, generalized);
    matter.multiplyByGTranspose(state, state.getMultipliers(), expected);
    EXPECT_CLOSE(generalized + onSpeeds, expected, 1e-9);

    net = bodyForces() - net;
    for (MobilizedBodyIndex b(1); b < matter.getNumBodies(); ++b) {
        const MobilizedBody& body = matter.getMobilizedBody(b);
        net[b] += body.findMobilizerReactionOnBodyAtOriginInGround(state);
        net[body.getParentMobilizedBody().getMobilizedBodyIndex()] +=
            body.findMobilizerReactionOnParentAtOriginInGround(state);
    }
    for (MobilizedBodyIndex b(1); b < matter.getNumBodies(); ++b) {
        const MobilizedBody& body = matter.getMobilizedBody(b);
        EXPECT_CLOSE(net[b],
                     body.getBodySpatialInertiaInGround(state) * body.getBodyAcceleration(state) +
                         matter.getGyroscopicForce(state, b),
                     1e-8);
    }
}

TEST_P(RandomLoops, ProjectionRemovesOnlyWhatIsNormalToTheConstraints) {
    const State exact = state;
    const Matrix P = calc(&Matter::calcP);
    Vector dq, moved, tangent, normal;
    const Vector du = 1e-6 * draw.vector(state.getNU());
    FactorQTZ(P).solve(Vector(P * du), normal);
    matter.multiplyByN(state, false, du - normal, tangent);
    matter.multiplyByN(state, false, du, dq);

    state.updQ() += tangent;
    system.projectQ(state, 1e-14);
    EXPECT_LT((state.getQ() - exact.getQ() - tangent).normInf(), 1e-9);

    state.setQ(exact.getQ() + 2e4 * dq);
    state.updU() += 2e4 * du;
    system.project(state, 1e-12);
    EXPECT_LT(state.getYErr().normInf(), 1e-10);
    EXPECT_LT((state.getQ() - exact.getQ()).norm(), 10 * 2e4 * dq.norm());
}

TEST_P(RandomLoops, ALockActsAsConstraintsOnAllItsSpeedsDo) {
    const MobilizedBody& locked = bodies[16 + GetParam()];
    const Vector wanted = draw.vector(locked.getNumU(state));
    locked.lockAt(state, wanted, Motion::Acceleration);
    system.realize(state);
    EXPECT_CLOSE(locked.getUDotAsVector(state), wanted);
    EXPECT_LT(state.getUDotErr().normInf(), 1e-8);
    Vector residual, tau, errors;
    matter.calcResidualForce(state, mobilityForces(), bodyForces(), state.getUDot(),
                             state.getMultipliers(), residual);
    matter.findMotionForces(state, tau);
    EXPECT_CLOSE(residual, -tau, 1e-7);
    EXPECT_CLOSE(matter.getMotionMultipliers(state), locked.getTauAsVector(state));
    matter.calcConstraintAccelerationErrors(state, state.getUDot(), errors);
    EXPECT_LT(errors.normInf(), 1e-8);
}

} // namespace carom::test
