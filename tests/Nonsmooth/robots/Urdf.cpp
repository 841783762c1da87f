#include "tests/support/Expectations.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

namespace {

const std::string PointMass =
    R"(<inertial><origin xyz="1 0 0"/><mass value="2"/><inertia ixx="0" iyy="0" izz="0"/></inertial>)";

/// A mass of 2 on an arm of 1 along x. About y, gravity starts it at 9.81.
std::string makeArm(const std::string& type, const std::string& inJoint,
                    const std::string& inLink = PointMass, const std::string& rest = "") {
    return "<robot name=\"arm\">\n<joint name=\"j\" type=\"" + type +
           "\"><parent link=\"base\"/><child link=\"arm\"/>\n" + inJoint +
           "</joint>\n<link name=\"arm\">" + inLink + "</link>\n<link name=\"base\"/>\n" + rest +
           "</robot>";
}
const std::string AboutY = R"(<axis xyz="0 1 0"/>)";

struct RobotScene {
    explicit RobotScene(const std::string& text, const RobotOptions& options = {})
        : robot(forces, parseUrdf(text), options) {
        useEventDrivenContact(system);
        state = system.realizeTopology();
    }
    Vector findUDot() const {
        system.realize(state, Stage::Acceleration);
        return state.getUDot();
    }
    State runTo(Real time) const { return simulate(system, state, time, {.accuracy = 1e-9}); }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    Force::Gravity gravity{forces, matter, -ZAxis, 9.81};
    Robot robot;
    State state;
};

} // namespace

TEST(Urdf, EachKindOfJointMovesAsItShould) {
    const std::string solid =
        R"(<inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1"/></inertial>)";
    EXPECT_CLOSE(RobotScene(makeArm("continuous", R"(<axis xyz=" 0  -2. +0 "/>)")).findUDot()[0],
                 -9.81);
    EXPECT_CLOSE(RobotScene(makeArm("prismatic", R"(<axis xyz="3 0 4"/>)")).findUDot()[0],
                 -9.81 * 0.8);
    EXPECT_CLOSE(RobotScene(makeArm("floating", "", solid)).findUDot()[5], -9.81);
    EXPECT_CLOSE(RobotScene(makeArm("planar", R"(<axis xyz="0 .6 .8"/>)", solid)).findUDot().norm(),
                 9.81 * 0.6);
    EXPECT_EQ(RobotScene(makeArm("fixed", R"(<axis xyz="0 0 0"/>)")).state.getNU(), 0);
}

// Roll comes first: it takes the link's y to z, where yaw leaves it.
TEST(Urdf, AnglesTurnFramesAndInertias) {
    const std::string turned = R"(rpy="1.5707963267948966 0 1.5707963267948966")";
    RobotScene scene(
        makeArm("revolute", "<origin xyz=\"1 2 3\" " + turned + "/>",
                "<inertial><origin " + turned +
                    R"(/><mass value="0"/><inertia ixx="2" iyy="3" izz="4"/></inertial>)"));
    scene.robot.setEffort(scene.state, "j", 1);
    EXPECT_CLOSE(scene.findUDot()[0], 1.0 / 4);
    EXPECT_CLOSE(scene.robot.findLinkPose(scene.state, "arm") * Vec3(0, 1, 0), Vec3(1, 2, 4));
}

TEST(Urdf, FixedLinksAddTheirMassWhereTheyAre) {
    const RobotScene scene(
        makeArm("revolute", AboutY, "",
                R"(<joint name="k" type="fixed"><parent link="arm"/><child link="tip"/>
        <origin xyz="3 0 0" rpy="0 0 3.141592653589793"/></joint><link name="tip">)" +
                    PointMass + "</link>"));
    EXPECT_CLOSE(scene.findUDot()[0], 9.81 / 2);
    EXPECT_EQ(scene.matter.getNumBodies(), 3);
    EXPECT_EQ(scene.robot.getDescription().calcMass(), 2);
}

TEST(Urdf, LimitsDampingAndFrictionAct) {
    using Laws = RobotOptions::Laws;
    const std::string limit = R"(<limit lower="-1" upper="0.5" effort="1" velocity="1"/>)",
                      down = R"(<axis xyz="0 0 -1"/>)";
    EXPECT_NEAR(RobotScene(makeArm("revolute", AboutY + limit)).runTo(1).getQ()[0], 0.5, 1e-8);
    EXPECT_NEAR(
        RobotScene(makeArm("revolute", AboutY + limit), {.laws = Laws::Smooth}).runTo(2).getQ()[0],
        0.5, 1e-4);
    EXPECT_GT(RobotScene(makeArm("continuous", AboutY + limit)).runTo(1).getQ()[0], 2);
    EXPECT_NEAR(
        RobotScene(makeArm("prismatic", down + R"(<dynamics damping="4"/>)")).runTo(1).getU()[0],
        9.81 / 2 * (1 - exp(-2)), 1e-7);
    const std::string rubbing = makeArm("prismatic", down + R"(<dynamics friction="6"/>)");
    EXPECT_NEAR(RobotScene(rubbing).runTo(1).getU()[0], 9.81 - 3, 1e-7);
    EXPECT_NEAR(RobotScene(rubbing, {.laws = Laws::Smooth}).runTo(1).getU()[0], 9.81 - 3, 0.01);
    EXPECT_NEAR(
        RobotScene(makeArm("prismatic", down + R"(<dynamics friction="20"/>)")).runTo(1).getQ()[0],
        0, 1e-9);
}

TEST(Urdf, AMimicFollowsAndPushesBack) {
    RobotScene scene(
        makeArm("prismatic", R"(<axis xyz="0 0 -1"/>)", PointMass,
                R"(<joint name="k" type="prismatic"><parent link="base"/><child link="other"/>
        <mimic joint="j" multiplier="-2" offset="0.1"/></joint><link name="other">)" +
                    PointMass + "</link>"));
    EXPECT_EQ(scene.state.getQ()[1], 0.1);
    scene.robot.setPosition(scene.state, "k", 0.5);
    EXPECT_CLOSE(scene.state.getQ(), Vector(Vec2(-0.2, 0.5)));
    scene.robot.setPosition(scene.state, "j", 1);
    EXPECT_CLOSE(scene.state.getQ()[1], -1.9);
    EXPECT_CLOSE(scene.findUDot(), Vector(Vec2(1, -2) * 9.81 / 5));
}

TEST(Urdf, DoubtfulThingsAreWarningsAndTheModelRunsAsWritten) {
    RobotScene scene(
        makeArm("revolute", AboutY + R"(<limit effort="1"/><mimic joint="nobody"/>)",
                R"(<inertial><mass value="1"/><inertia ixx="-1" iyy="5" izz="1"/></inertial>
        <visual><geometry><mesh filename="package://lost/a.stl"/></geometry></visual>
        <collision><geometry><box size="1 1"/></geometry></collision>)"));
    const std::vector<std::string>& warnings = scene.robot.getWarnings();
    ASSERT_EQ(warnings.size(), 5U);
    EXPECT_TRUE(mentions(warnings[0], {"line 4", "<inertia> of link \"arm\"", "as written"}));
    EXPECT_TRUE(mentions(warnings[1], {"line 5", "package://lost/a.stl", "missing"}));
    EXPECT_TRUE(mentions(warnings[2], {"line 6", "size=\"1 1\"", "left out"}));
    EXPECT_TRUE(mentions(warnings[3], {"no limits"}));
    EXPECT_TRUE(mentions(warnings[4], {"nobody"}));
    scene.robot.setEffort(scene.state, "j", 1);
    EXPECT_CLOSE(scene.findUDot()[0], 0.2);
}

TEST(Urdf, RefusesXacroInAShape) {
    for (const std::string shape :
         {R"(<geometry><box size="${a} 1 1"/></geometry>)", "<xacro:insert_block/>"})
        EXPECT_ERROR(parseUrdf(makeArm("fixed", "", "<collision>" + shape + "</collision>")),
                     "xacro");
}

TEST(Urdf, ErrorsNameTheElementAndItsLine) {
    const auto jointOf = [](const std::string& name, const std::string& parent,
                            const std::string& child) {
        return "<joint name=\"" + name + "\" type=\"fixed\"><parent link=\"" + parent +
               "\"/><child link=\"" + child + "\"/></joint>";
    };
    const auto parseWith = [](const std::string& rest) {
        return parseUrdf(makeArm("fixed", "", "", rest), "a.urdf");
    };
    EXPECT_ERROR(parseWith(jointOf("k", "arm", "base")), "a.urdf, line", "joint", "cycle");
    EXPECT_ERROR(parseWith(jointOf("k", "base", "arm")), "line 6", "joint \"k\"", "cycle");
    EXPECT_ERROR(parseWith("<link name=\"x\"/>" + jointOf("k", "x", "x")), "line 6", "joint \"k\"",
                 "cycle");
    EXPECT_ERROR(parseWith(jointOf("k", "arm", "hand")), "line 6", "<child> of joint \"k\"",
                 "\"hand\"", "missing");
    EXPECT_ERROR(parseWith("<link name=\"x\"/>"), "line 6", "second root");
    EXPECT_ERROR(parseWith("<link name=\"arm\"/>"), "line 6", "earlier link");
    EXPECT_ERROR(parseWith("<xacro:include filename=\"b\"/>"), "line 6", "xacro:include", "expand");
    EXPECT_ERROR(parseUrdf(makeArm("revolute", "<origin xyz=\"0 0 ${h}\"/>")), "line 3", "<origin>",
                 "xacro");
    EXPECT_ERROR(parseUrdf(makeArm("revolute", "<origin xyz=\"0 0,5 1\"/>")), "line 3", "0 0,5 1",
                 "3 finite numbers");
    EXPECT_ERROR(parseUrdf(makeArm("revolute", "<axis xyz=\"0 0 0\"/>")), "joint \"j\"", "axis");
    EXPECT_ERROR(parseUrdf(makeArm("hinge", "")), "\"hinge\"", "revolute");
    EXPECT_ERROR(parseUrdf("<sdf/>"), "<sdf>", "<robot>");
    EXPECT_ERROR(parseUrdf("<robot name=\"empty\"/>"), "0 links");
    EXPECT_ERROR(parseUrdf(std::string(17 << 20, ' ')), "limit");
    EXPECT_ERROR(RobotScene(makeArm("revolute", AboutY)).robot.getJoint("k"), "\"k\"", "one of: j");
}

TEST(Urdf, DamageGivesAnErrorOrARobot) {
    const std::string whole =
        makeArm("revolute", AboutY + R"(<limit lower="-1" upper="1"/><mimic joint="j"/>)");
    Draw draw(2);
    int refusals = 0;
    for (int trial = 0; trial < 600; ++trial) {
        std::string text = whole;
        text.replace(draw.below(int(text.size())), draw.below(3), 1, " \"<>/-0ej"[draw.below(9)]);
        try {
            EXPECT_TRUE(RobotScene(text).state.getY().isFinite());
        } catch (const Exception::Base&) {
            ++refusals;
        }
    }
    EXPECT_GT(refusals, 200);
}

// Each mesh is a tetrahedron that reaches 1 m along z, and so 0.5 m down when it is mirrored.
TEST(Urdf, MeshesInPackagesStandOnAFloor) {
    const ScratchFolder folder;
    std::filesystem::create_directories(folder / "kit/urdf");
    folder.write("kit/foot.obj",
                 "v 0 0 1\nv 1 0 0\nv 0 1 0\nv -1 -1 0\nf 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 4 3\n");
    folder.write(
        "kit/foot.DAE",
        R"(<COLLADA version="1.4.1"><asset><unit meter="0.1"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="12">0 0 10 10 0 0 0 10 0 -10 -10 0</float_array>
<technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="4"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2 0 2 3 0 3 1 1 3 2</p></triangles></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)");
    for (const std::string name : {"foot.obj", "foot.DAE"}) {
        const std::string shape =
            "<collision><geometry><mesh scale=\"1 1 -0.5\" filename=\"package://kit/" + name +
            "\"/></geometry></collision>";
        const std::string path = folder.write(
            "kit/urdf/a.urdf", makeArm("prismatic", R"(<origin xyz="0 0 0.6"/><axis xyz="0 0 1"/>)",
                                       PointMass + shape));
        MultibodySystem system;
        SimbodyMatterSubsystem matter(system);
        GeneralForceSubsystem forces(system);
        Force::Gravity(forces, matter, -ZAxis, 9.81);
        RigidContactSubsystem contact(system);
        contact.addHalfSpace(matter.Ground(), ZAxis, contact.addMaterial({}));
        const Robot robot(forces, readUrdf(path), {.contact = &contact});
        if (!robot.getWarnings().empty() && mentions(robot.getWarnings()[0], {"libassimp-dev"}))
            GTEST_SKIP();
        RigidContactIntegrator integrator(system, 0.01);
        TimeStepper stepper(system, integrator);
        stepper.initialize(system.realizeTopology());
        stepper.stepTo(0.3);
        EXPECT_NEAR(stepper.getState().getQ()[0], -0.1, 1e-6) << name;
    }
}

} // namespace carom::test
