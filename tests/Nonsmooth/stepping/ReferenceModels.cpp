// Published mechanisms, circuits and bars. The trajectories are those of the Siconos examples,
// which a scheme must reproduce at the same step.
#include "Support.h"
#include "examples/nonsmooth/DiodeBridge.h"
#include "examples/nonsmooth/GeneNetwork.h"
#include "examples/nonsmooth/PlasticBar.h"
#include "examples/nonsmooth/SliderCrank.h"
#include "examples/nonsmooth/Woodpecker.h"

namespace carom::test {

namespace {

/// `read` gives the columns after the time. Results of a step are absent from the first row.
template <class Read>
void expectTrajectory(const std::string& name, Course run, Real tolerance, Read read) {
    const auto rows = readTrajectory(name);
    if (rows.empty()) GTEST_SKIP() << name << " is not there";
    Real worst = 0;
    for (const auto& row : std::span(rows).subspan(1)) {
        const std::vector<Real> ours = read(run.to(row[0] - rows[0][0]));
        ASSERT_EQ(ours.size() + 1, row.size());
        for (std::size_t i = 0; i < ours.size(); ++i)
            worst = std::max(worst,
                             std::abs(ours[i] - row[i + 1]) / std::max(1.0, std::abs(row[i + 1])));
    }
    EXPECT_LT(worst, tolerance);
}

std::vector<Real> variablesOf(const State& state) {
    return {state.getY().begin(), state.getY().end()};
}

struct FirstOrderModel {
    FirstOrderModel(const SP::SiconosVector& x0, const SP::SimpleMatrix& A,
                    const SP::NonSmoothLaw& law, const SP::FirstOrderLinearTIR& relation)
        : interaction(make_shared<Interaction>(law, relation)) {
        const auto circuit = make_shared<FirstOrderLinearTIDS>(x0, A);
        system.insertDynamicalSystem(circuit);
        system.link(interaction, circuit);
    }
    std::vector<Real> read(const State& state) const {
        std::vector<Real> values = variablesOf(state);
        values.push_back(interaction->getForce(state)[0]);
        return values;
    }

    NonSmoothDynamicalSystem system;
    SP::Interaction interaction;
};

FirstOrderModel makeRlcd() {
    const auto diode =
        make_shared<FirstOrderLinearTIR>(makeMatrix({{-1, 0}}), makeMatrix({{-1e6}, {0.0}}));
    diode->setDPtr(makeMatrix({{1000.0}}));
    return {makeVector({10, 0}), makeMatrix({{0, -1e6}, {100, 0}}),
            make_shared<ComplementarityConditionNSL>(1), diode};
}

FirstOrderModel makeRelayOscillator() {
    return {makeVector({0, 3 * Sqrt2 / (2 * Pi), 0}),
            makeMatrix({{0, 1, 0}, {0, 0, 1}, {0, -3, -2}}), make_shared<RelayNSL>(1),
            make_shared<FirstOrderLinearTIR>(makeMatrix({{1, 0, 0}}),
                                             makeMatrix({{0.0}, {0.0}, {1.0}}))};
}

/// Linear elements of 1 cm with consistent mass, 0.05 mm from a wall.
struct ElasticBar {
    explicit ElasticBar(int elements) : n(elements + 1) {
        const Real stiffness = 210e9 * 3.14e-4 / 0.01, mass = 7800 * 3.14e-4 * 0.01;
        const SP::SimpleMatrix M = makeMatrix(SimpleMatrix(n, n, Siconos::SPARSE)),
                               H = makeMatrix(SimpleMatrix(1, n));
        for (int e = 0; e < elements; ++e)
            for (const int i : {e, e + 1})
                for (const int j : {e, e + 1}) {
                    (*M)(i, j) += mass / (i == j ? 3 : 6);
                    (*K)(i, j) += i == j ? stiffness : -stiffness;
                }
        const auto bar = make_shared<LagrangianLinearTIDS>(
            makeVector(SiconosVector(n, 5e-5)), makeVector(SiconosVector(n, -0.1)), M, K);
        system.insertDynamicalSystem(bar);
        (*H)(0, 0) = 1;
        system.link(wall = linear(make_shared<NewtonImpactNSL>(0), H), bar);
    }

    int n;
    SP::SimpleMatrix K = makeMatrix(SimpleMatrix(n, n, Siconos::SPARSE));
    NonSmoothDynamicalSystem system;
    SP::Interaction wall;
};

Real speedOfMassCentre(const State& state) {
    const Vector& u = state.getU();
    return (u.sum() - (u[0] + u[u.size() - 1]) / 2) / (u.size() - 1);
}

} // namespace

TEST(SiconosTrajectory, BouncingBall) {
    const DroppedBall ball;
    expectTrajectory("bouncing-ball.csv", stepping(*ball.system, 5e-3), 1e-9, [&](const State& s) {
        return std::vector{q0(s), u0(s), ball.contacts[0]->getImpulse(s)[0]};
    });
}

TEST(SiconosTrajectory, Woodpecker) {
    const Woodpecker model(1);
    expectTrajectory("woodpecker.csv",
                     stepping(*model.system, 2e-5, {.solver = {.tolerance = 1e-12}}), 1e-9,
                     variablesOf);
}

TEST(SiconosTrajectory, Rlcd) {
    const FirstOrderModel model = makeRlcd();
    expectTrajectory("rlcd.csv", stepping<EulerMoreauIntegrator>(model.system, 1e-5), 1e-9,
                     [&](const State& s) { return model.read(s); });
}

TEST(SiconosTrajectory, DiodeBridge) {
    const DiodeBridge model;
    expectTrajectory("diode-bridge.csv", stepping<EulerMoreauIntegrator>(model.system, 1e-6), 1e-9,
                     [&](const State& s) {
                         return std::vector{s.getZ()[0], s.getZ()[1], model.getLoadCurrent(s)};
                     });
}

TEST(SiconosTrajectory, RelayOscillator) {
    const FirstOrderModel model = makeRelayOscillator();
    expectTrajectory("relay-oscillator.csv", stepping<EulerMoreauIntegrator>(model.system, 0.01),
                     1e-9, [&](const State& s) { return model.read(s); });
}

TEST(SiconosTrajectory, GeneNetwork) {
    const GeneNetwork model;
    expectTrajectory("gene-network.csv", stepping<EulerMoreauIntegrator>(model.system, 1e-3), 1e-9,
                     variablesOf);
}

TEST(SiconosTrajectory, ImpactingBar) {
    const ElasticBar bar(99);
    expectTrajectory(
        "impacting-bar.csv", stepping(bar.system, 2e-6, {.gamma = 0, .contactMargin = 0}), 1e-9,
        [&](const State& s) { return std::vector{q0(s), u0(s), bar.wall->getForce(s)[0]}; });
}

TEST(WoodpeckerToy, SettlesIntoItsLimitCycle) {
    for (const bool isEventDriven : {false, true}) {
        const Woodpecker model(1);
        useEventDrivenContact(*model.system);
        std::vector<Vec2> pecks;
        Real lowest = 0, highest = 0;
        reportWhen(*model.system,
                   falling([&](const State& s) { return model.beak->getY(s)[0] - 1e-5; }),
                   [&](const State& s) { pecks.emplace_back(s.getTime(), q0(s)); });
        (isEventDriven ? locating(*model.system, 1e-8) : stepping(*model.system, 2e-5))
            .each(10000, 1e-4, [&](const State& s) {
                if (s.getTime() > 0.5) lowest = std::min(lowest, s.getQ()[2]);
                highest = std::max(highest, s.getQ()[2]);
            });
        ASSERT_EQ(pecks.size(), 7U);
        EXPECT_NEAR(pecks[0][0], 0.0810, 2e-4);
        EXPECT_NEAR(pecks[6][0] - pecks[5][0], 0.1461, 1e-3);
        EXPECT_NEAR(pecks[5][1] - pecks[6][1], 0.0195, 5e-4);
        EXPECT_NEAR(lowest, -0.530, 3e-3);
        EXPECT_NEAR(highest, 0.120, 1e-3);
    }
}

TEST(SliderCrankWithClearance, MeetsTheConvergedSolutionByEvents) {
    for (const bool usesCvode : {false, true}) {
        SliderCrank model;
        useEventDrivenContact(model.system);
        Course run =
            usesCvode ? locating<CPodesIntegrator>(model.system, 1e-11) : locating(model.system);
        const State& before = run.to(0.0026925028 - 1e-9);
        EXPECT_NEAR(model.corners[0]->getY(before)[0], 0, 2e-9);
        EXPECT_NEAR(model.corners[0]->getRate(before)[0], -0.84161232, 1e-5);
        for (const Vec4& row : {Vec4(0.01, 0.9479613, -0.4146242, 67.47193),
                                Vec4(0.05, 4.7935543, 0.5254707, 68.47329),
                                Vec4(0.1, 9.0006399, -0.2105887, 135.87277),
                                Vec4(0.2, 18.0836787, 0.3524822, 70.89551)}) {
            const State& state = run.to(row[0]);
            EXPECT_NEAR(q0(state), row[1], 1e-4);
            EXPECT_NEAR(state.getQ()[1], row[2], 1e-4);
            EXPECT_NEAR(u0(state), row[3], 1e-2);
            EXPECT_NEAR(state.getQ()[2], 0, 1e-6);
        }
    }
}

TEST(SliderCrankWithClearance, FollowsTheConvergedTrajectory) {
    SliderCrank model;
    useEventDrivenContact(model.system);
    expectTrajectory(
        "slider-crank-converged.csv", locating(model.system), 1e-4,
        [](const State& s) { return std::vector{q0(s), s.getQ()[1], u0(s), s.getU()[1]}; });
}

TEST(SliderCrankWithClearance, ConvergesByTimeStepping) {
    const SliderCrank model;
    EXPECT_NEAR(q0(stepping(model.system, 1e-5).to(0.2)), 18.0836787, 0.01);
    EXPECT_NEAR(q0(stepping(model.system, 1e-4).to(0.2)), 18.0836787, 0.05);
    EXPECT_NEAR(q0(stepping(model.system, 1e-4, {.correctsPositions = true}).to(0.2)), 18.0836787,
                0.05);
}

TEST(Circuit, RlcdConverges) {
    const FirstOrderModel model = makeRlcd();
    Course run = stepping<EulerMoreauIntegrator>(model.system, 1e-7);
    EXPECT_NEAR(run.to(1e-3).getZ()[0], -6.4472632,
                4e-3); // A hundredth of the error at a step of 1e-5.
    EXPECT_NEAR(run.to(5e-3).getZ()[0], 2.8004033, 4e-3);
}

TEST(Circuit, ADiodeBridgeLooksLikeAResistor) {
    const DiodeBridge model;
    stepping<EulerMoreauIntegrator>(model.system, 1e-6).each(500, 1e-5, [&](const State& s) {
        const Real t = s.getTime(), alpha = 500, omega = 9987.492178, v = s.getZ()[0];
        ASSERT_NEAR(v, 10 * exp(-alpha * t) * (cos(omega * t) - alpha / omega * sin(omega * t)),
                    0.025);
        ASSERT_NEAR(model.getLoadCurrent(s), std::abs(v) / DiodeBridge::R, 1e-11);
    });
}

TEST(RelayOscillator, FindsItsLimitCycle) {
    for (const Real h : {0.01, 0.001}) {
        FirstOrderModel model = makeRelayOscillator();
        std::vector<Vec3> crossings;
        Real amplitude = 0;
        reportWhen(
            model.system, rising([](const State& s) { return s.getZ()[0]; }),
            [&](const State& s) { crossings.emplace_back(s.getTime(), s.getZ()[1], s.getZ()[2]); });
        Course run = stepping<EulerMoreauIntegrator>(model.system, h);
        run.to(90);
        run.each(1000, 0.01, [&](const State& s) { amplitude = std::max(amplitude, s.getZ()[0]); });
        EXPECT_NEAR(crossings.back()[0] - crossings.end()[-2][0], 3.6619046673, 3 * h);
        EXPECT_NEAR(amplitude, 0.215260, h);
        EXPECT_NEAR(crossings.back()[1], 0.37877019, 2 * h);
        EXPECT_NEAR(crossings.back()[2], 0.15793578, 4 * h);
    }
}

TEST(GeneSwitches, SlideToRestWithoutChatter) {
    const GeneNetwork model;
    Vec3 times(NaN);
    Course run = stepping<EulerMoreauIntegrator>(model.system, 1e-3);
    run.each(3000, 1e-3, [&](const State& s) {
        const Vec3 excess(s.getZ()[0] - 4, s.getZ()[1] - 8, s.getZ()[0] - 8);
        for (int i = 0; i < 3; ++i)
            if (isNaN(times[i]) && excess[i] > -1e-10) times[i] = s.getTime();
        if (s.getTime() < 0.5) return;
        ASSERT_TRUE(isClose(s.getZ(), Vector(2, 8.0), 1e-12));
        ASSERT_TRUE(isClose(model.switches->getForce(s), Vector(Vec4(1, 1, 0.1, 0.7)), 1e-8));
    });
    EXPECT_CLOSE(times, Vec3(0.1063312, 0.2021268, 0.4851641), 2e-3);
}

TEST(Bar, ReboundsElastically) {
    const ElasticBar bar(100);
    Real first = NaN, last = NaN, impulse = 0;
    Course run = stepping(bar.system, 2e-6);
    const Real energy = bar.system.calcKineticEnergy(run.to(0));
    run.each(750, 2e-6, [&](const State& s) {
        if (bar.wall->getImpulse(s)[0] == 0) return;
        impulse += bar.wall->getImpulse(s)[0];
        last = s.getTime();
        if (isNaN(first)) first = last - 2e-6;
    });
    const State& state = run.stepper.getState();
    Real strainEnergy = 0;
    bar.K->forEachEntry(
        [&](int i, int j, Real k) { strainEnergy += k * state.getQ()[i] * state.getQ()[j] / 2; });
    EXPECT_NEAR(first, 5e-4, 4e-6);
    EXPECT_NEAR((last - first) / 3.854496e-4, 1, 0.02);
    EXPECT_NEAR(impulse / (last - first) / 1270.83, 1, 0.02);
    EXPECT_NEAR(speedOfMassCentre(state) / 0.1, 1, 0.02);
    EXPECT_NEAR((bar.system.calcKineticEnergy(state) + strainEnergy) / energy, 0.994, 1e-3);
}

TEST(Bar, YieldsBehindAPlasticFront) {
    const PlasticBar bar(400);
    Real duration = 0, impulse = 0;
    Course run = stepping(bar.system, bar.stepSize());
    run.each(2000, bar.stepSize(), [&](const State& s) {
        impulse += bar.wall->getImpulse(s)[0];
        if (bar.wall->getImpulse(s)[0] > 0) duration = s.getTime();
    });
    const State& state = run.stepper.getState();
    Real shortening = 0, strainBehindFront = 0;
    for (int i = 0; i < 400; ++i) {
        shortening -= bar.getPlasticStrain(state, i) * bar.length;
        if (i >= 40 && i < 160) strainBehindFront -= bar.getPlasticStrain(state, i) / 120;
    }
    EXPECT_NEAR(impulse / duration / PlasticBar::Section / 4.69028e8, 1, 0.01);
    EXPECT_NEAR(strainBehindFront / 2.62963e-3, 1, 0.01);
    EXPECT_NEAR(shortening / 1.31481e-3, 1, 0.01);
    EXPECT_NEAR(duration / 3.85450e-4, 1, 0.01);
    EXPECT_NEAR(speedOfMassCentre(state) / 8.1778, 1, 0.01);
}

} // namespace carom::test
