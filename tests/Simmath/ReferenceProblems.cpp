// Problems whose answers are closed forms, published, or computed with SciPy's DOP853. The stiff
// ones are from the Test Set for IVP Solvers (CWI and the University of Bari).
#include "examples/SuperCircle.h"
#include "tests/support/Models.h"

namespace carom::test {

namespace {

enum class Scheme { Explicit, Implicit, SemiImplicit, SemiExplicit };

State stepWith(Scheme scheme, const System& system, Real h, int steps) {
    std::unique_ptr<Integrator> integrator;
    switch (scheme) {
    case Scheme::Explicit: integrator = std::make_unique<ExplicitEulerIntegrator>(system); break;
    case Scheme::Implicit:
        integrator =
            std::make_unique<ImplicitEulerIntegrator>(system, ImplicitEulerIntegrator::Linearized);
        break;
    case Scheme::SemiImplicit:
        integrator = std::make_unique<SemiImplicitEulerIntegrator>(system, h);
        break;
    case Scheme::SemiExplicit:
        integrator = std::make_unique<SemiExplicitEulerIntegrator>(system, h);
        break;
    }
    integrator->setFixedStepSize(h);
    TimeStepper stepper(system, *integrator);
    stepper.initialize(system.realizeTopology());
    stepper.stepTo(h * steps);
    EXPECT_EQ(integrator->getNumStepsTaken(), steps);
    return stepper.getState();
}

State accurately(const System& system, Real time) {
    return simulate(system, system.realizeTopology(), time, {.accuracy = 1e-10});
}

/// A point mass on a link of length 1.
struct SimplePendulum : World {
    explicit SimplePendulum(Real angle = Pi / 5) {
        MobilizedBody::Pin(matter.Ground(), Transform(), MassProperties(1, Vec3(0), Inertia(0)),
                           Vec3(0, 1, 0))
            .setDefaultAngle(angle);
    }
    static Real energy(const State& s) {
        return square(u0(s)) / 2 + 2 * G * square(sin(q0(s) / 2));
    }
};
constexpr Real FirstEnergy = 1.873543285182;

/// In absolute angles, as the reference figures are.
struct AbsoluteDoublePendulum : SecondOrderSystem {
    explicit AbsoluteDoublePendulum(Real kb)
        : SecondOrderSystem(Vector(Vec2(Pi / 5, 0)), Vector(2, 0.0),
                            [kb](Real, const Vector& q, const Vector& v, Vector& a) {
                                const Real d = q[0] - q[1];
                                const Vec2 force(-sin(d) * square(v[1]) - 2 * G * sin(q[0]) -
                                                     kb * d,
                                                 sin(d) * square(v[0]) - G * sin(q[1]) + kb * d);
                                a = Vector(Mat22(2, cos(d), cos(d), 1).invert() * force);
                            }) {}
};

struct JointedDoublePendulum : World {
    explicit JointedDoublePendulum(Real kb) {
        const MassProperties point(1, Vec3(0), Inertia(0));
        MobilizedBody::Pin upper(matter.Ground(), Transform(), point, Vec3(0, 1, 0));
        MobilizedBody::Pin lower(upper, Transform(), point, Vec3(0, 1, 0));
        upper.setDefaultAngle(Pi / 5);
        lower.setDefaultAngle(-Pi / 5);
        Force::MobilityLinearSpring(forces, lower, 0, kb, 0);
    }
    static Vec2 angles(const State& s) { return {q0(s), q0(s) + s.getQ()[1]}; }

    /// From the eigenvalues of the slope of udot at rest.
    Vec2 smallAngleFrequencies() const {
        Mat22 slope;
        for (int j = 0; j < 2; ++j) {
            State state = system.realizeTopology();
            state.updQ() = 0;
            state.updQ()[j] = 1e-7;
            system.realize(state);
            slope(j) = Vec2::getAs(state.getUDot().data()) / -1e-7;
        }
        const Real mean = slope.trace() / 2, spread = sqrt(square(mean) - det(slope));
        return Vec2(mean - spread, mean + spread).sqrt();
    }
};

struct Rod : SecondOrderSystem {
    explicit Rod(const SuperCircle& rod = {})
        : SecondOrderSystem(Vector(1, 0.0), Vector(1, 0.0),
                            [rod](Real, const Vector& q, const Vector& v, Vector& a) {
                                a[0] = rod.acceleration(q[0], v[0]);
                            }) {}
};

} // namespace

TEST(SimplePendulum, FollowsTheEllipticSolution) {
    SimplePendulum pendulum;
    std::vector<Real> rightEnds;
    reportWhen(pendulum.system, falling(u0),
               [&](const State& s) { rightEnds.push_back(s.getTime()); });
    EXPECT_CLOSE(accurately(pendulum.system, 10).getY(), Vec2(0.408921489312, 1.459253703780),
                 1e-7 / 1.5);
    EXPECT_CLOSE(accurately(pendulum.system, 1).getY(), Vec2(-0.626001437398, -0.163336735865),
                 1e-7);
    EXPECT_NEAR(rightEnds.at(0), 2.056713759524, 1e-7);
}

TEST(SimplePendulum, EachEulerSchemeGivesItsTabulatedState) {
    struct Row {
        Scheme scheme;
        int steps;
        Real angle, rate, energyRatio;
    };
    const SimplePendulum pendulum;
    for (const Row& row :
         {Row{Scheme::Explicit, 100, -0.656282414813, -0.179813446241, 1.096338},
          Row{Scheme::Explicit, 1000, 0.191864602920, 2.952936965099, 2.423178},
          Row{Scheme::Implicit, 100, -0.596943093619, -0.151439781720, 0.911658},
          Row{Scheme::Implicit, 1000, 0.320689689415, 0.678128340316, 0.389668},
          Row{Scheme::SemiImplicit, 100, -0.626822650198, -0.163162856966, 1.002506},
          Row{Scheme::SemiImplicit, 1000, 0.416694464436, 1.458120583972, 1.015446}}) {
        const State state = stepWith(row.scheme, pendulum.system, 0.01, row.steps);
        EXPECT_NEAR(q0(state), row.angle, 1e-10);
        EXPECT_NEAR(u0(state), row.rate, 1e-10);
        EXPECT_NEAR(SimplePendulum::energy(state) / FirstEnergy, row.energyRatio, 1e-6);
    }
}

TEST(SimplePendulum, EachStepScalesTheEnergyAtSmallAngles) {
    const SimplePendulum pendulum(1e-6);
    const Real h = 0.1, first = SimplePendulum::energy(pendulum.system.realizeTopology()),
               growth = std::pow(1 + h * h * G, 10);
    EXPECT_NEAR(SimplePendulum::energy(stepWith(Scheme::Explicit, pendulum.system, h, 10)) / first,
                growth, 1e-8);
    EXPECT_NEAR(SimplePendulum::energy(stepWith(Scheme::Implicit, pendulum.system, h, 10)) / first,
                1 / growth, 1e-8);
}

TEST(SimplePendulum, TheSemiImplicitSchemeIsStableBelowItsLimit) {
    const SimplePendulum pendulum(1e-6);
    EXPECT_LT(std::abs(q0(stepWith(Scheme::SemiImplicit, pendulum.system, 0.63, 2000))), 1e-5);
    EXPECT_NEAR(std::abs(q0(stepWith(Scheme::SemiImplicit, pendulum.system, 0.65, 20))), 6.1e-3,
                1e-4);
}

TEST(SimplePendulum, TheSemiImplicitSchemeKeepsTheEnergyForAMillionSteps) {
    const SecondOrderSystem pendulum(
        Vector(1, Pi / 5), Vector(1, 0.0),
        [](Real, const Vector& q, const Vector&, Vector& a) { a[0] = -G * sin(q[0]); });
    SemiImplicitEulerIntegrator integrator(pendulum, 0.01);
    integrator.setReturnEveryInternalStep(true);
    integrator.initialize(pendulum.realizeTopology());
    Real least = 1, greatest = 1;
    while (integrator.getNumStepsTaken() < 1'000'000) {
        integrator.stepTo(Infinity);
        const Real ratio = SimplePendulum::energy(integrator.getState()) / FirstEnergy;
        least = std::min(least, ratio);
        greatest = std::max(greatest, ratio);
    }
    EXPECT_GE(least, 0.9849);
    EXPECT_LE(greatest, 1.0156);
}

TEST(DoublePendulum, MatchesTheReferenceWithAndWithoutItsSpring) {
    const JointedDoublePendulum limp(0), sprung(5);
    EXPECT_CLOSE(limp.angles(accurately(limp.system, 1)), Vec2(-0.0760169005, -0.5556928335), 1e-6);
    EXPECT_CLOSE(limp.angles(accurately(limp.system, 10)), Vec2(0.4012031417, -0.2258542604), 1e-6);
    EXPECT_CLOSE(sprung.angles(accurately(sprung.system, 1)), Vec2(-0.0164595532, -0.6752459651),
                 1e-6);
    EXPECT_CLOSE(sprung.angles(accurately(sprung.system, 10)), Vec2(0.3729328647, -0.0897451691),
                 1e-6);
    EXPECT_CLOSE(limp.smallAngleFrequencies(), Vec2(2.3971993979, 5.7873512980), 1e-7);
    EXPECT_CLOSE(sprung.smallAngleFrequencies(), Vec2(2.4109613941, 7.6437729660), 1e-7);
}

TEST(DoublePendulum, TellsTheFourEulerSchemesApart) {
    const AbsoluteDoublePendulum equations(5);
    const JointedDoublePendulum bodies(5);
    for (const auto& [scheme, angles] :
         {std::pair(Scheme::Explicit, Vec2(0.0654284328, -0.8200889217)),
          std::pair(Scheme::Implicit, Vec2(-0.0819695438, -0.5548457659)),
          std::pair(Scheme::SemiImplicit, Vec2(-0.0086702773, -0.6858683624)),
          std::pair(Scheme::SemiExplicit, Vec2(-0.0370683756, -0.6610487095))}) {
        EXPECT_CLOSE(stepWith(scheme, equations, 0.01, 100).getQ(), angles, 1e-9);
        EXPECT_CLOSE(bodies.angles(stepWith(scheme, bodies.system, 0.01, 100)), angles, 1e-9);
    }
}

TEST(SuperCircle, HasItsMassStiffnessAndEquilibrium) {
    const SuperCircle rod;
    EXPECT_NEAR(rod.mass(1), 0.236453418648, 1e-12);
    EXPECT_NEAR(rod.potentialSlope(1), 5.745195981532, 1e-12);
    EXPECT_NEAR(rod.potentialSlope(-1.389602986059), 0, 1e-11);
    EXPECT_NEAR(rod.acceleration(0.1 - 1e-12, 3), rod.acceleration(0.1 + 1e-12, 3), 1e-6);

    const FirstOrderSystem potential(Vector(1, 0.0), [&](Real k, const Vector&, Vector& slope) {
        slope[0] = rod.potentialSlope(k);
    });
    EXPECT_NEAR(accurately(potential, 1).getY()[0], 5.509634379434, 1e-9);
}

TEST(SuperCircle, SwingsWhenHangingAndBucklesWhenUprightAndSoft) {
    EXPECT_NEAR((SuperCircle{.clampAngle = 0}.acceleration(1e-6, 0)) / -1e-6, 4 * (2 + G / 3),
                1e-8);
    EXPECT_GT((SuperCircle{.stiffness = G / 3 - 0.01, .clampAngle = Pi}.acceleration(1e-6, 0)), 0);
    EXPECT_LT((SuperCircle{.stiffness = G / 3 + 0.01, .clampAngle = Pi}.acceleration(1e-6, 0)), 0);
}

TEST(SuperCircle, MatchesTheReferenceMotion) {
    Rod rod;
    std::vector<Vec2> bottoms;
    reportWhen(rod, rising(u0), [&](const State& s) { bottoms.emplace_back(s.getTime(), q0(s)); });
    EXPECT_NEAR(q0(accurately(rod, 10)), -0.0442984136, 1e-6);
    EXPECT_NEAR(bottoms.at(0)[1], -2.6407307947, 1e-6);
    EXPECT_NEAR(bottoms.at(1)[0] - bottoms.at(0)[0], 1.4189570805, 1e-6);
    EXPECT_CLOSE(accurately(rod, 1).getY(), Vec2(-1.4939086085, 5.8920008859), 1e-7);
    EXPECT_CLOSE(stepWith(Scheme::SemiImplicit, Rod(), 0.01, 100).getY(),
                 Vec2(-1.4629433288, 5.8726073790), 1e-9);
}

TEST(StiffEquations, Robertson) {
    const FirstOrderSystem system(Vector(Vec3(1, 0, 0)), [](Real, const Vector& y, Vector& rate) {
        rate =
            Vector(Vec3(-0.04 * y[0] + 1e4 * y[1] * y[2],
                        0.04 * y[0] - 1e4 * y[1] * y[2] - 3e7 * square(y[1]), 3e7 * square(y[1])));
    });
    State start = system.realizeTopology();
    start.updZWeights() = 1e10;
    for (const auto& [time, y] :
         {std::pair(40.0, Vec3(0.7158270687, 9.185534765e-6, 0.2841637457)),
          std::pair(1e11, Vec3(2.083340149701255e-8, 8.333360770334713e-14, 0.9999999791665050))})
        EXPECT_CLOSE(simulate(system, start, time, {.accuracy = 1e-10, .isStiff = true})
                         .getY()
                         .elementwiseDivide(Vector(y)),
                     Vec3(1), 1e-5);
}

TEST(StiffEquations, VanDerPol) {
    const SecondOrderSystem system(Vector(1, 2.0), Vector(1, 0.0),
                                   [](Real, const Vector& q, const Vector& v, Vector& a) {
                                       a[0] = ((1 - square(q[0])) * v[0] - q[0]) / 1e-6;
                                   });
    const State last =
        simulate(system, system.realizeTopology(), 2, {.accuracy = 1e-10, .isStiff = true});
    EXPECT_NEAR(q0(last), 1.706167732170483, 1e-6);
    EXPECT_NEAR(u0(last), -0.8928097010247975, 1e-6);
}

} // namespace carom::test
