// A random tree closed by a constraint of every kind, at a State that satisfies them all.
#pragma once

#include "tests/support/RandomModels.h"

namespace carom::test {

/// A distance, a skate and a ratio of accelerations, written Simbody's way.
class ThreeLevels : public Constraint::Custom::Implementation {
public:
    ThreeLevels(MobilizedBody& first, const MobilizedBody& second, const MobilizedBody& geared,
                Real level)
        : Implementation(first.updMatterSubsystem(), 1, 1, 1), first_(addConstrainedBody(first)),
          second_(addConstrainedBody(second)), geared_(addConstrainedMobilizer(geared)),
          level_(level) {}

private:
    // |span|^2 / 2 + q = level.
    void calcPositionErrors(const State& s, const Poses& X, const LikeQ& q,
                            Array_<Real>& errors) const override {
        errors[0] =
            (getBodyOriginLocation(X, second_) - getBodyOriginLocation(X, first_)).normSqr() / 2 +
            getOneQ(s, q, geared_, Q1) - level_;
    }
    void calcPositionDotErrors(const State& s, const Spatials& V, const LikeQ& qdot,
                               Array_<Real>& errors) const override {
        errors[0] =
            dot(span(s), getBodyOriginVelocity(V, second_) - getBodyOriginVelocity(V, first_)) +
            getOneQDot(s, qdot, geared_, Q1);
    }
    void calcPositionDotDotErrors(const State& s, const Spatials& A, const LikeQ& qdotdot,
                                  Array_<Real>& errors) const override {
        errors[0] =
            dot(span(s),
                getBodyOriginAcceleration(A, second_) - getBodyOriginAcceleration(A, first_)) +
            (getBodyOriginVelocityFromState(s, second_) - getBodyOriginVelocityFromState(s, first_))
                .normSqr() +
            getOneQDotDot(s, qdotdot, geared_, Q1);
    }
    void addInPositionConstraintForces(const State& s, const Array_<Real>& lambda, Spatials& forces,
                                       LikeQ& qForces) const override {
        addInStationForce(s, second_, Vec3(0), lambda[0] * span(s), forces);
        addInStationForce(s, first_, Vec3(0), -lambda[0] * span(s), forces);
        addInOneQForce(s, geared_, Q1, lambda[0], qForces);
    }

    // The second body's station moves along x of A as fast as the speed. A takes the reaction.
    void calcVelocityErrors(const State& s, const Spatials& V, const LikeU& u,
                            Array_<Real>& errors) const override {
        errors[0] = findStationVelocity(s, V, second_, Vec3(0.3))[0] - getOneU(s, u, geared_, U0);
    }
    void calcVelocityDotErrors(const State& s, const Spatials& A, const LikeU& udot,
                               Array_<Real>& errors) const override {
        errors[0] =
            findStationAcceleration(s, A, second_, Vec3(0.3))[0] - getOneUDot(s, udot, geared_, U0);
    }
    void addInVelocityConstraintForces(const State& s, const Array_<Real>& lambda, Spatials& forces,
                                       LikeU& mobilityForces) const override {
        addInStationForce(s, second_, Vec3(0.3), Vec3(lambda[0], 0, 0), forces);
        addInOneMobilityForce(s, geared_, U0, -lambda[0], mobilityForces);
    }

    void calcAccelerationErrors(const State& s, const Spatials& A, const LikeU& udot,
                                Array_<Real>& errors) const override {
        errors[0] =
            getBodyAngularAcceleration(A, first_)[2] + 2 * getOneUDot(s, udot, geared_, U2) - 0.5;
    }
    void addInAccelerationConstraintForces(const State& s, const Array_<Real>& lambda,
                                           Spatials& forces, LikeU& mobilityForces) const override {
        addInBodyTorque(s, first_, Vec3(0, 0, lambda[0]), forces);
        addInOneMobilityForce(s, geared_, U2, 2 * lambda[0], mobilityForces);
    }

    Vec3 span(const State& s) const {
        return getBodyOriginLocationFromState(s, second_) -
               getBodyOriginLocationFromState(s, first_);
    }

    static constexpr MobilizerQIndex Q1{1};
    static constexpr MobilizerUIndex U0{0}, U2{2};
    ConstrainedBodyIndex first_, second_;
    ConstrainedMobilizerIndex geared_;
    Real level_;
};

class RandomLoopsTest : public RandomModelTest {
protected:
    static constexpr int ConstraintCount = 19;

    // Each loop has a free body of its own, so that the loops are independent whatever the tree is.
    RandomLoopsTest() {
        for (int i = 0; i < ConstraintCount; ++i) {
            others.push_back(anyBody());
            floating.push_back(
                Mobod::Free(anyBody(), draw.transform(), draw.massProperties(), draw.transform()));
        }
        drawState();
        matter.normalizeQuaternions(state);
        const Vector y = state.getY();
        for (int i = 0; i < ConstraintCount; ++i) {
            X_OF.push_back(floating[i].findBodyTransformInAnotherBody(state, others[i]));
            coordinates.push_back(floating[i].getQAsVector(state));
        }
        addBodyConstraints();
        addContacts();
        addMobilityConstraints();
        makeState();
        state.setY(y);
        system.projectU(state, 1e-12);
        system.realize(state);
    }

    std::vector<MobilizedBody> others, floating;
    std::vector<Constraint> workless; // Those whose errors are zero for a model at rest.

private:
    void addBodyConstraints() {
        const Vec3 p = draw.vec3(), other = draw.vec3();
        const UnitVec3 d(draw.vec3());
        const Transform X = draw.transform();
        workless = {
            Constraint::Rod(others[0], other, floating[0], p, (X_OF[0] * p - other).norm()),
            Constraint::Ball(others[1], X_OF[1] * p, floating[1], p),
            Constraint::Weld(others[2], X_OF[2] * X, floating[2], X),
            Constraint::PointInPlane(others[3], d, dot(d, X_OF[3] * p), floating[3], p),
            Constraint::PointOnLine(others[4], d, X_OF[4] * p + 0.4 * d, floating[4], p),
            Constraint::ConstantAngle(others[5], d, floating[5], X.x(),
                                      std::acos(dot(d, X_OF[5].R() * X.x()))),
            Constraint::ConstantOrientation(others[6], X_OF[6].R() * X.R(), floating[6], X.R()),
            Constraint::NoSlip1D(anyBody(), p, d, others[7], floating[7])};
    }
    void addContacts() {
        const Vec3 p = draw.vec3();
        const Transform X = draw.transform(),
                        crossing(Rotation(1.1, ZAxis) * Rotation(Pi, XAxis), Vec3(0.3, 0, 0)),
                        along(Vec3(-0.2, 0, 0));
        const auto planeUnder = [&](int i, Real depth) {
            return Transform(X.R(), X_OF[i] * p + X.R() * Vec3(0.1, 0.3, -depth));
        };
        workless.insert(
            workless.end(),
            {Constraint::PointOnPlaneContact(others[8], planeUnder(8, 0), floating[8], p),
             Constraint::SphereOnPlaneContact(others[9], planeUnder(9, 0.2), floating[9], p, 0.2,
                                              true),
             Constraint::SphereOnSphereContact(others[10], X_OF[10] * p + 0.5 * X.x(), 0.3,
                                               floating[10], p, 0.2, true),
             Constraint::LineOnLineContact(others[11], X_OF[11] * X * crossing * along, 1,
                                           floating[11], X, 1, true),
             Constraint::LineOnLineContact(others[12], X_OF[12] * X * crossing * along, 1,
                                           floating[12], X, 1, false)});
    }
    void addMobilityConstraints() {
        const MobilizerQIndex q1(1), q4(4);
        const MobilizerUIndex u2(2), u5(5);
        const Real level = Saddle().calcValue(Vector(Vec2(coordinates[14][1], coordinates[15][4])));
        workless.push_back(Constraint::ConstantCoordinate(floating[13], q1, coordinates[13][1]));
        workless.push_back(Constraint::CoordinateCoupler(matter, new Saddle(level),
                                                         {floating[14], floating[15]}, {q1, q4}));
        Constraint::SpeedCoupler(matter, new Saddle(0.1), {floating[14]}, {u5}, {floating[13]},
                                 {q4});
        Constraint::ConstantSpeed(floating[15], u2, 0.7);
        Constraint::ConstantAcceleration(floating[13], u5, -1.5);
        Constraint::PrescribedMotion(
            matter, new Function::Polynomial(Vector(Vec3(0.3, -0.2, coordinates[16][4]))),
            floating[16], q4);
        const Transform X_OS = X_OF[17];
        Constraint::Custom(new ThreeLevels(others[17], floating[17], floating[18],
                                           X_OS.p().normSqr() / 2 + coordinates[18][1]));
    }

    std::vector<Transform> X_OF;
    std::vector<Vector> coordinates;
};

} // namespace carom::test
