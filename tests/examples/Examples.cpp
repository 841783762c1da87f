// Runs each example, and checks what it prints against closed forms and reference figures.
#include "tests/support/Models.h"

#include <algorithm>
#include <cstdio>
#include <sstream>

namespace carom::test {

namespace {

using Table = std::vector<std::vector<Real>>;

/// The numbers on each line after the header.
Table outputOf(const std::string& example) {
    FILE* const pipe =
        popen(("CAROM_VIEW=off '" CAROM_EXAMPLES_DIR "/" + example + "'").c_str(), "r");
    std::string text;
    for (int c = 0; pipe && (c = std::fgetc(pipe)) != EOF;)
        text += c == ',' ? ' ' : static_cast<char>(c);
    EXPECT_TRUE(pipe && pclose(pipe) == 0);

    Table table;
    std::istringstream lines(text.substr(text.find('\n') + 1));
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        table.emplace_back();
        for (String word; words >> word;)
            if (Real number = 0; word.tryConvertTo(number)) table.back().push_back(number);
    }
    return table;
}

auto isRow(const std::vector<Real>& expected, Real tolerance = 2e-6) {
    return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

constexpr Real PendulumPeriod = 2.056713759524, AngleAtTen = 0.408921489312,
               RateAtTen = 1.459253703780;

} // namespace

TEST(Example, Pendulum) {
    const Table table = outputOf("pendulum");
    ASSERT_EQ(table.size(), 11U);
    EXPECT_THAT(table[10], isRow({10, sin(AngleAtTen), -cos(AngleAtTen)}));
}

TEST(Example, Bounce) {
    const Table table = outputOf("bounce");
    ASSERT_EQ(table.size(), 9U);
    Real time = sqrt(2 / G), speed = sqrt(2 * G);
    for (const auto& row : table) {
        speed *= 0.8;
        EXPECT_THAT(row, isRow({time, speed}));
        time += 2 * speed / G;
    }
}

// The angular momentum about the point of contact never changes.
TEST(Example, RollingBall) {
    EXPECT_THAT(outputOf("rolling_ball").back(),
                isRow({2.5, (5 * 1.4 - 2 * 0.15 * 15) / 7, 0}, 1e-4));
}

TEST(Example, BoxStack) {
    const Table table = outputOf("box_stack");
    ASSERT_EQ(table.size(), 6U);
    EXPECT_THAT(table[2], isRow({1.5, 0, 40 * 9.81}, 1e-4));
    EXPECT_LT(table[2][1], 1e-8);
    EXPECT_GT(table[5][1], 0.3);
}

TEST(Example, Dominoes) {
    const Table table = outputOf("dominoes");
    ASSERT_EQ(table.size(), 16U);
    for (int i = 0; i < 16; ++i) EXPECT_EQ(table[i][0], i);
}

TEST(Example, GranularPile) {
    const Table table = outputOf("granular_pile");
    ASSERT_EQ(table.size(), 8U);
    EXPECT_NEAR(table[7][2], 1, 0.02);
    EXPECT_LT(table[7][3], 0.2);
}

// The period and the step of Goswami, Thuilot and Espiau's gait on 3 degrees.
TEST(Example, PassiveWalker) {
    const Table table = outputOf("passive_walker");
    ASSERT_EQ(table.size(), 10U);
    EXPECT_NEAR((table[9][1] - table[5][1]) / 4, 0.735, 0.005);
    EXPECT_NEAR((table[9][2] - table[5][2]) / 4, 0.535, 0.005);
}

// Johnson, Contact Mechanics, equations 11.20 and 11.24. Two like surfaces each take half the
// depth.
TEST(Example, HertzImpact) {
    const Real mass = 1100 * 4 * Pi / 3 * cube(0.2), modulus = 3e6 / 0.75 / std::pow(2, 1.5),
               speed = 2;
    const Real depth = std::pow(15 * mass * square(speed) / (16 * sqrt(0.2) * modulus), 0.4),
               duration = 2.943275 * depth / speed;
    EXPECT_THAT(outputOf("hertz_impact"),
                testing::ElementsAre(isRow({0.05, 0}), isRow({0.05 + duration / 2, depth}),
                                     isRow({0.05 + duration, 0})));
}

TEST(Example, ScheduledKick) {
    const Table table = outputOf("scheduled_kick");
    ASSERT_EQ(table.size(), 9U);
    for (int k = 0; k < 5; ++k) EXPECT_THAT(table[k], isRow({(k + 0.5) * PendulumPeriod, -Pi / 5}));
    EXPECT_NEAR(table[5].at(1), -std::acos(cos(AngleAtTen) - square(2 * RateAtTen) / (2 * G)),
                2e-6);
}

TEST(Example, EulerSchemes) {
    EXPECT_THAT(outputOf("euler_schemes"),
                testing::ElementsAre(isRow({0.191865, 2.952937, 2.423178}),
                                     isRow({0.320690, 0.678128, 0.389668}),
                                     isRow({0.416694, 1.458121, 1.015446})));
}

TEST(Example, DoublePendulum) {
    const Real energy = -G * (2 * cos(Pi / 5) + 1) + 2.5 * square(Pi / 5);
    EXPECT_THAT(outputOf("double_pendulum").at(10),
                isRow({10, 0.3729328647, -0.0897451691, energy}));
}

TEST(Example, SuperCircle) {
    EXPECT_THAT(outputOf("super_circle").at(6), isRow({6.5 * 1.4189570805, -2.6407307947}));
}

TEST(Example, StiffReaction) {
    const std::vector<Real> last = outputOf("stiff_reaction").at(4);
    EXPECT_NEAR(last.at(1) / 2.083340149701255e-8, 1, 1e-5);
    EXPECT_NEAR(last.at(2) / 8.333360770334713e-14, 1, 1e-5);
}

TEST(Example, Population) {
    const Table table = outputOf("population");
    ASSERT_EQ(table.size(), 11U);
    // Each year halves 1 / n - 1 / 1000, and a harvest divides 1 / n by 0.7.
    EXPECT_THAT(table[5], isRow({5, 1000 / (1 + 9.0 / 32)}, 1e-3));
    EXPECT_THAT(table[6], isRow({6, 700 / (1 + 9.0 / 64)}, 1e-3));
}

TEST(Example, FourBar) {
    const Table table = outputOf("four_bar");
    ASSERT_EQ(table.size(), 9U);
    for (const auto& row : table) { // The law of cosines, on the diagonal from the rocker's pivot.
        const Vec2 diagonal(0.2 * cos(2 * Pi * row[0]) - 0.6, 0.2 * sin(2 * Pi * row[0]));
        const Real opening = std::acos((diagonal.normSqr() + 0.25 - 0.49) / diagonal.norm());
        EXPECT_NEAR(row[1], Pi - std::asin(diagonal[1] / diagonal.norm()) - opening, 2e-6);
    }
}

TEST(Example, Andrews) {
    const Table table = outputOf("andrews");
    EXPECT_THAT(table.at(6), isRow({0.03, 15.810771, 1139.9203}, 2e-4));
    EXPECT_NEAR(table.at(8).at(0), 0.033 * (15.81077119630 + 0.06171389001), 1e-6);
    EXPECT_NEAR(table.back().at(0), 0, 1e-8);
}

TEST(Example, Bricard) {
    EXPECT_THAT(outputOf("bricard").at(10),
                isRow({10, 0.99926461, -0.99999973, -0.00073512, -29.43, 4}));
}

// The arm turns at 3 t, and the weld then carries hypot(3, 9 t^2).
TEST(Example, BreakingWeld) {
    const Real time = std::pow((2500 - 9) / 81.0, 0.25);
    EXPECT_THAT(outputOf("breaking_weld"),
                testing::ElementsAre(isRow({time, 3 * time, 1.5 * time}),
                                     isRow({4, 3 * time + 7.5 * (4 - time), 1.5 * time})));
}

// It slides once the push passes mu m g = 29.43 N.
TEST(Example, Table) {
    EXPECT_THAT(outputOf("table"),
                testing::ElementsAre(isRow({10, 98.1, 0}), isRow({20, 98.1, 0}),
                                     isRow({30, 98.1, 0.057}), isRow({40, 98.1, 1.057})));
}

TEST(Example, BouncingBall) {
    const Table table = outputOf("bouncing_ball");
    ASSERT_EQ(table.size(), 10U);
    const Real flight = 1 - sqrt(2 / G),
               height = 0.9 * sqrt(2 * G) * flight - G * square(flight) / 2;
    EXPECT_NEAR(table[0].at(1), height, 1e-3);
    EXPECT_NEAR(table[0].at(2), height, 1e-6);
    EXPECT_THAT(table[9], isRow({10, 0, 0, G}));
}

TEST(Example, Woodpecker) {
    const Table table = outputOf("woodpecker");
    ASSERT_EQ(table.size(), 7U);
    EXPECT_THAT((std::vector{table[6][0] - table[5][0], table[5][1] - table[6][1]}),
                isRow({0.1461, 0.0195}, 5e-4));
}

TEST(Example, SliderCrank) { EXPECT_NEAR(outputOf("slider_crank").at(4).at(1), 18.0836787, 1e-4); }

TEST(Example, DiodeBridge) {
    EXPECT_THAT(outputOf("diode_bridge").at(9), isRow({1, -4.9681086, 4.9681086}, 0.025));
}

TEST(Example, GeneNetwork) {
    EXPECT_THAT(outputOf("gene_network").at(7), isRow({0.8, 8, 8, 0.1, 0.7}));
}

TEST(Example, PlasticBar) {
    const Table table = outputOf("plastic_bar");
    EXPECT_THAT(table.at(2), isRow({0.25, -0.263}, 0.005));
    EXPECT_THAT(table.at(8), isRow({0.85, 0}, 0.005));
}

// Once it has started to open, x'' = 10 (t - 0.5) + 5000 x.
TEST(Example, BreakingBond) {
    const Table table = outputOf("breaking_bond");
    const Real rate = sqrt(5000),
               opening = 1e3 * 10 / cube(rate) * (sinh(0.04 * rate) - 0.04 * rate);
    EXPECT_THAT(table.at(1), isRow({0.4, 0, 4, 0}, 1e-3));
    EXPECT_THAT(table.at(4), isRow({0.54, opening, 5 * (1 - opening), opening}, 5e-3));
    EXPECT_EQ(table.at(7).at(3), 1);
}

// The disturbance moves s by at most 0.5 times the period between samples.
TEST(Example, SlidingMode) {
    const Table table = outputOf("sliding_mode");
    EXPECT_GT(table.at(0).at(1), 3.9);
    EXPECT_NEAR(table.at(1).at(0), 0.005, 1e-4);
    EXPECT_LT(table.at(1).at(1), 0.02);
}

// It presses with the impedance times its speed, for 0.385 ms from 0.05 ms on.
TEST(Example, ImportedBar) {
    const Table table = outputOf("imported_bar");
    EXPECT_NEAR(table.at(1).at(2), 1270.83, 25);
    EXPECT_EQ(table.at(5).at(2), 0);
}

// With level wishbones it is two masses, 300 and 40 kg, coupled by the arms' inertia of 0.01 /
// 0.4^2.
TEST(Example, Suspension) {
    const Table table = outputOf("suspension");
    ASSERT_EQ(table.size(), 3U);
    EXPECT_THAT(table[0], isRow({340 * G / 2e5}));
    for (const std::vector<Real>& mode : {table[1], table[2]}) {
        const std::complex<Real> s = std::polar(2 * Pi * mode[0], acos(-mode[1])),
                                 strut = (0.01 * s * s + 240.0 * s + 3200.0) / 0.16;
        const std::complex<Real> product = (300.0 * s * s + strut) * (40.0 * s * s + strut + 2e5);
        EXPECT_NEAR(std::abs(product / (strut * strut) - 1.0), 0, 1e-3);
    }
    EXPECT_GT(table[2][0], 5 * table[1][0]);
}

TEST(Example, DrivenLinkage) {
    const Table table = outputOf("driven_linkage");
    ASSERT_EQ(table.size(), 13U);
    const Real rateSquared = square(100 * Pi), sideways = rateSquared * 0.05 / sqrt(8.0);
    EXPECT_THAT(table[0], isRow({0, 0.2, -rateSquared * 0.05 * 4 / 3, 0}, 1e-4));
    EXPECT_THAT(table[3], isRow({90, sqrt(0.02), sideways, -0.4 * sideways * 0.05}, 1e-4));
}

// Level, gravity has no stiffness, and the gains give (s + 2)(s + 3)(s + 4).
TEST(Example, RunDeck) {
    const Table table = outputOf("run_deck");
    ASSERT_EQ(table.size(), 9U);
    EXPECT_THAT(table[5], isRow({2, Pi / 2, G / 24}));
    for (int k = 0; k < 3; ++k) EXPECT_THAT(table[6 + k], isRow({-2.0 - k, 0}));
}

TEST(Example, StackedBlocks) {
    const Table table = outputOf("stacked_blocks");
    ASSERT_EQ(table.size(), 2U);
    EXPECT_NEAR(table[0][1], 0.015, 2e-5);
    EXPECT_THAT(std::vector({table[1][1], table[1][2]}), isRow({0.015, 10}));
}

// The blocks are only twice as wide as the patch, which makes it smaller.
TEST(Example, HertzContact) {
    const Table table = outputOf("hertz_contact");
    ASSERT_EQ(table.size(), 2U);
    for (const std::vector<Real>& row : table) EXPECT_NEAR(row[3] / row[4], 0.98, 0.02);
}

TEST(Example, PendulumOnBlock) {
    const Table table = outputOf("pendulum_on_block");
    ASSERT_EQ(table.size(), 9U);
    const Real energy = 7800 * 4 * Pi / 3 * cube(0.04) * G * 0.5 * (1 - cos(0.6));
    EXPECT_NEAR(table[0][4], 0, 1e-4 * energy);
    EXPECT_GT(table[1][2], 10);
    EXPECT_LT(table[8][1], -0.2);
    EXPECT_NEAR(table[8][4], 0.05 * energy, 0.05 * energy);
}

// Loads that are linear over each step h lose h^2 / 12 of the added mass.
TEST(Example, HeavyFluid) {
    const Table table = outputOf("heavy_fluid");
    ASSERT_EQ(table.size(), 7U);
    for (const std::vector<Real>& row : table) {
        const Real x = cos(row[0] * sqrt(1 + 10 * square(0.005) / 12));
        EXPECT_NEAR(row[1], x, 2e-6);
        EXPECT_NEAR(row[3], 10 * x, 2e-5);
    }
}

// An error falls to (1 + 6 t) exp(-6 t) of what it was. Holding each torque for 1 ms adds a little.
TEST(Example, ArmControl) {
    const Table table = outputOf("arm_control");
    ASSERT_EQ(table.size(), 13U);
    for (const auto& row : table) {
        const Real left = (1 + 6 * row[0]) * exp(-6 * row[0]), shoulder = 0.5 - 0.5 * left,
                   elbow = 1.2 - 0.7 * left;
        EXPECT_THAT(row, isRow({row[0], 1 - left, shoulder, elbow,
                                0.1 + 0.4 * (cos(shoulder) + cos(shoulder + elbow))},
                               0.005));
    }
}

// On rigid legs the trunk would be 0.355 high.
TEST(Example, Quadruped) {
    const Table table = outputOf("quadruped");
    ASSERT_EQ(table.size(), 6U);
    EXPECT_NEAR(table[5][1], 0.345, 0.01);
    EXPECT_NEAR(table[5][1], table[4][1], 1e-5);
    EXPECT_NEAR(table[5][2], 12 * G, 0.01);
}

TEST(Example, SwingUp) {
    const Table table = outputOf("swing_up");
    ASSERT_EQ(table.size(), 11U);
    EXPECT_THAT(table[10], isRow({2.5, 0, Pi, 0}, 0.03));
}

TEST(Example, MonteCarlo) {
    const std::vector<Real> row = outputOf("monte_carlo").at(0);
    const Real longest = 100 / G, error = longest * sqrt(0.5 - square(2 / Pi)) / 100;
    EXPECT_EQ(row[0], 10'000);
    EXPECT_NEAR(row[1], 2 / Pi * longest, 3 * error);
    EXPECT_NEAR(row[2], error, 0.002);
}

TEST(Example, FitParameters) {
    EXPECT_THAT(outputOf("fit_parameters").at(0), isRow({40, 1.2, 0.5}, 0.1));
}

TEST(Example, MarkerTracking) {
    const Table table = outputOf("marker_tracking");
    ASSERT_EQ(table.size(), 5U);
    for (const auto& row : table) {
        EXPECT_NEAR(row[1], 1 + 0.5 * sin(2 * row[0]), 2e-3);
        EXPECT_NEAR(row[2], cos(2 * row[0]), 2e-2);
    }
}

// Once it is straight, its moment arm is the distance of its line from the joint.
TEST(Example, WrappedMuscle) {
    const Table table = outputOf("wrapped_muscle");
    for (const auto& row : table) {
        const Vec3 sheath(-0.1, 0.02, 0), insertion = Rotation(row[1], ZAxis) * Vec3(0.06, 0.01, 0);
        const Real straight = (insertion % sheath)[2] / (insertion - sheath).norm();
        EXPECT_NEAR(row[3], std::max(0.02, straight), 5e-6);
        EXPECT_EQ(row[4], straight < 0.02 ? 1 : 0);
    }
    EXPECT_TRUE(table.at(0)[4] == 1 && table.back()[4] == 0);
}

} // namespace carom::test
