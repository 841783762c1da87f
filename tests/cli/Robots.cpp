#include "Program.h"
#include "tests/support/SmallDisk.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace carom::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Rows = std::vector<std::vector<double>>;

constexpr std::array DeckMethods{"ABAM", "VSTIFF", "MSTIFF", "DSTIFF"};

class RobotProgram : public ProgramTest {
protected:
    RobotProgram() {
        folder.write("arm.urdf", R"(<robot name="arm"><link name="base"/>
<link name="bob"><inertial><origin xyz="1 0 0"/><mass value="2"/><inertia ixx="0" iyy="0" izz="0"/></inertial></link>
<joint name="=hinge" type="revolute"><parent link="base"/><child link="bob"/><axis xyz="0 1 0"/>
<limit lower="-1" upper="2"/></joint></robot>)");
    }

    Rows readRows(const std::string& name) const {
        std::istringstream lines(folder.read(name));
        Rows rows;
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with("time,")) continue;
            std::istringstream cells(line);
            rows.emplace_back();
            for (std::string cell; std::getline(cells, cell, ',');)
                rows.back().push_back(std::stod(cell));
        }
        return rows;
    }
    Rows runByDeck(const std::string& model, const std::string& method,
                   const std::string& options = "") {
        folder.write(
            "deck.xml",
            "<MultiBodySystem><Param_Transient integr_tol=\"1e-8\" h_min=\"0\" integrator_type=\"" +
                method +
                R"("/><Simulate analysis_type="Transient" end_time="1" num_step="20"/></MultiBodySystem>)");
        EXPECT_EQ(carom("run " + model + " --deck deck.xml --csv a.csv " + options), 0)
            << method << err;
        return readRows("a.csv");
    }
};

class PublicRobots : public RobotProgram {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(data)) GTEST_SKIP() << "There is no " << data;
    }
    std::string readData(const std::string& name) const {
        std::ostringstream bytes;
        bytes << std::ifstream(data + name, std::ios::binary).rdbuf();
        return bytes.str();
    }

    const std::string data =
        std::string(std::getenv("CAROM_TEST_DATA") ? std::getenv("CAROM_TEST_DATA")
                                                   : CAROM_DATA_DIR) +
        "/urdf/";
};

// The cases hold Pinocchio's accelerations.
TEST_F(PublicRobots, HavePinocchiosAccelerationsHoweverTheyAreSaved) {
    for (const std::string name :
         {"double_pendulum", "ur5_robot", "kinova", "anymal", "baxter", "human"}) {
        const std::string options = " --json --state '" + data + name + ".case.json'";
        const std::string command = "dynamics '" + data + name + ".urdf'";
        ASSERT_EQ(carom(command + options), 0) << err;
        const auto given = nlohmann::json::parse(readData(name + ".case.json")),
                   found = nlohmann::json::parse(out);
        double largest = 0, error = 0;
        for (const auto& entry : given["expected_udot"].items()) {
            largest = std::max(largest, std::abs(entry.value().get<double>()));
            error = std::max(error, std::abs(entry.value().get<double>() -
                                             found["udot"][entry.key()].get<double>()));
        }
        EXPECT_LE(error, given["tolerance"].get<double>() * largest) << name;
        EXPECT_NEAR(found["total_mass"].get<double>(), given["total_mass"].get<double>(), 1e-9);

        std::string copy = "\xEF\xBB\xBF";
        for (const char c : readData(name + ".urdf"))
            copy += c == '\n' ? "\r\n" : c == ' ' ? " \t" : std::string(1, c);
        ASSERT_EQ(carom("dynamics " + folder.write("copy.urdf", copy) + options), 0) << err;
        EXPECT_EQ(nlohmann::json::parse(out), found);
    }
}

TEST_F(PublicRobots, FourDecksMoveTheUr5Alike) {
    const Rows first = runByDeck(data + "ur5_robot.urdf", DeckMethods[0]);
    ASSERT_EQ(first.size(), 21U);
    EXPECT_GT(first.back()[2], 1);
    for (const char* method : DeckMethods) {
        const Rows rows = runByDeck(data + "ur5_robot.urdf", method);
        ASSERT_EQ(rows.size(), 21U);
        for (int row = 0; row <= 20; ++row)
            EXPECT_THAT(rows[row], testing::Pointwise(testing::DoubleNear(1e-4), first[row]))
                << method;
    }
}

// It meets the stop at t = 0.69, and swings back from rest there.
TEST_F(RobotProgram, AReplayThatCannotBeWrittenFailsTheRun) {
    const SmallDisk disk(10'000);
    EXPECT_EQ(carom("run arm.urdf --duration 0.1 --replay a.html"), 1);
    EXPECT_THAT(err, AllOf(HasSubstr("a.html"), HasSubstr("too large")));
}

TEST_F(RobotProgram, ALimitStopsAJointUnderEveryMethod) {
    for (const char* method : DeckMethods) {
        const Rows rows = runByDeck("arm.urdf", method);
        ASSERT_EQ(rows.size(), 21U);
        for (const std::vector<double>& row : rows) {
            EXPECT_LT(row[1], 2 + 1e-7);
            EXPECT_NEAR(row[2] * row[2] / 2 - 9.81 * sin(row[1]),
                        row[0] < 0.69 ? 0 : -9.81 * sin(2), 1e-4)
                << method << row[0];
        }
    }
}

TEST_F(RobotProgram, RunsFromGivenValuesAndGoesOnFromACheckpoint) {
    const std::string command = "run arm.urdf --q =hinge=0.5 --u =hinge=-1 --tau =hinge=4 "
                                "--gravity 0 0 0 --checkpoint c --csv a.csv";
    ASSERT_EQ(carom(command + " --duration 0.5"), 0) << err;
    ASSERT_EQ(carom(command + " --duration 1"), 0) << err;
    EXPECT_THAT(folder.read("a.csv"),
                testing::StartsWith("time,'=hinge,'=hinge.speed\n0,0.5,-1\n"));
    const Rows rows = readRows("a.csv");
    ASSERT_EQ(rows.size(), 101U);
    EXPECT_THAT(rows.back(), testing::Pointwise(testing::DoubleNear(1e-9), {1.0, 0.5, 1.0}));
    EXPECT_EQ(err, "");
}

// Without --foreground, timeout sends the signal twice, and a second Ctrl-C kills at once.
TEST_F(RobotProgram, CtrlCEndsARunAndKeepsItsCheckpoint) {
    EXPECT_EQ(carom("run arm.urdf --duration 1e9 --checkpoint c",
                    "timeout --foreground --preserve-status -s INT 2"),
              1);
    EXPECT_THAT(err, HasSubstr("interrupted"));
    EXPECT_NE(folder.read("c"), "");
}

TEST_F(RobotProgram, AFloatingBaseLandsOnTheGround) {
    folder.write(
        "box.urdf",
        R"(<robot name="box"><link name="box"><collision><geometry><box size="1 1 0.4"/></geometry></collision>
<inertial><mass value="1"/><inertia ixx="0.1" iyy="0.1" izz="0.16"/></inertial></link></robot>)");
    ASSERT_EQ(carom("run box.urdf --floating-base --base-position 0 0 0.5 --ground --replay a.html "
                    "--csv -"),
              0)
        << err;
    EXPECT_NEAR(readRows("out").back()[7], 0.2, 1e-6);
    EXPECT_THAT(folder.read("a.html"), HasSubstr("\"title\":\"box\""));
    EXPECT_NEAR(runByDeck("box.urdf", "DSTIFF", "--floating-base --base-position 0 0 0.5 --ground")
                    .back()[7],
                0.2, 1e-6);
}

// Hanging down, it has the frequency sqrt(g) / 2 pi.
TEST_F(RobotProgram, ADeckFindsTheRestAndItsModes) {
    folder.write("deck.xml",
                 R"(<a><Simulate analysis_type="Static"/><Simulate analysis_type="Linear"/></a>)");
    ASSERT_EQ(carom("run arm.urdf --deck deck.xml --q =hinge=1"), 0) << err;
    EXPECT_THAT(out, AllOf(HasSubstr("0.49848"), HasSubstr("=hinge 1.570")));
}

TEST_F(RobotProgram, DescribesARobot) {
    ASSERT_EQ(carom("info arm.urdf"), 0);
    EXPECT_THAT(out, AllOf(HasSubstr("1 degrees of freedom, 2 kg"),
                           HasSubstr("  bob (2 kg), on the revolute joint =hinge, from -1 to 2")));
    ASSERT_EQ(carom("info arm.urdf --floating-base --json"), 0);
    EXPECT_EQ(nlohmann::json::parse(out)["degrees_of_freedom"], 7);
    EXPECT_THAT(err, HasSubstr("cannot run"));
}

TEST_F(RobotProgram, BadInputExitsWithTwoAndSaysWhy) {
    folder.write("case", R"({"q": {"=hinge": 0}, "u": {}, "tau": {"=hinge": 0}})");
    for (const auto& [arguments, words] :
         {std::pair("run lost.urdf", "lost.urdf"),
          {"run arm.urdf --q elbow=1", "elbow"},
          {"run arm.urdf --u =hinge=fast", "JOINT=NUMBER"},
          {"run arm.urdf --q =hinge=1 --q =hinge=0", "later option"},
          {"run arm.urdf --duration -1", "--duration is -1"},
          {"run arm.urdf --csv arm.urdf", "input"},
          {"run arm.urdf --deck case", "XML"},
          {"dynamics arm.urdf --state case", "no u for the joint"},
          {"dynamics arm.urdf --state arm.urdf", "not JSON"}}) {
        EXPECT_EQ(carom(arguments), 2) << arguments;
        EXPECT_THAT(err, HasSubstr(words));
        EXPECT_EQ(out, "");
    }
}

} // namespace
} // namespace carom::test
