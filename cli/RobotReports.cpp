// carom info and carom dynamics.
#include "Carom.h"
#include "RobotCommands.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <iostream>

namespace carom::cli {

namespace {

using Json = nlohmann::ordered_json;

/// The bodies alone, under gravity.
struct BareRobot {
    BareRobot(const ModelRequest& model, bool showsShapes)
        : robot(forces, readUrdf(model.file, model.packageFolders),
                {.hasFloatingBase = model.hasFloatingBase,
                 .laws = RobotOptions::Laws::None,
                 .hasDamping = false,
                 .hasMimics = false,
                 .hasVisuals = showsShapes}),
          state(system.realizeTopology()) {}

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    Force::Gravity gravity{forces, matter, -ZAxis, 9.81};
    Robot robot;
    State state;
};

void printJson(const Json& json) {
    std::cout << json.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

/// Without what would steer a terminal.
std::string shown(std::string name) {
    std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
    return name;
}

void printTree(const RobotDescription& robot) {
    constexpr std::size_t DeepestIndent = 40;
    std::vector<std::size_t> depths{0};
    std::cout << fmt::format("{} ({:.6g} kg)\n", shown(robot.links[0].name),
                             robot.links[0].massProperties.getMass());
    for (const RobotJoint& joint : robot.joints) {
        const RobotLink& link = robot.links[joint.child];
        depths.push_back(std::min(depths[joint.parent] + 1, DeepestIndent));
        std::cout << fmt::format("{:{}}{} ({:.6g} kg), on the {} joint {}", "", 2 * depths.back(),
                                 shown(link.name), link.massProperties.getMass(),
                                 toString(joint.type), shown(joint.name));
        if (isFinite(std::min(-joint.lower, joint.upper)))
            std::cout << fmt::format(", from {:.6g} to {:.6g}", joint.lower, joint.upper);
        if (joint.leader >= 0)
            std::cout << ", which mimics " << shown(robot.joints[joint.leader].name);
        std::cout << '\n';
    }
}

Json readCase(const std::string& path) {
    constexpr std::size_t LargestCase = 16 << 20;
    constexpr int MostLevels = 32;
    std::ifstream file(path, std::ios::binary);
    std::string bytes(LargestCase + 1, '\0');
    bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
    if (!file.is_open() || file.bad() || bytes.size() > LargestCase)
        throw std::invalid_argument(fmt::format(
            "Cannot read {}. Give a JSON file of at most {} bytes.", path, LargestCase));
    try {
        return Json::parse(convertToUtf8(bytes), [](int depth, Json::parse_event_t, Json&) {
            if (depth > MostLevels) throw std::length_error("it is nested too deeply");
            return true;
        });
    } catch (const std::exception& error) {
        throw std::invalid_argument(
            fmt::format("{} is not JSON that can be read: {}", path, error.what()));
    }
}

} // namespace

ExitStatus describeRobot(const ModelRequest& model) {
    const BareRobot bare(model, true);
    const RobotDescription& robot = bare.robot.getDescription();
    std::vector<std::string> warnings = bare.robot.getWarnings();
    try {
        bare.system.realize(bare.state, Stage::Acceleration);
    } catch (const Exception::Base& error) {
        warnings.push_back(fmt::format("It cannot run from q = 0. {}", error.what()));
    }
    const auto mimics = std::ranges::count_if(
        robot.joints, [](const RobotJoint& joint) { return joint.leader >= 0; });
    const auto freedoms = bare.state.getNU() - mimics;
    warn(warnings);
    if (!model.json) {
        std::cout << fmt::format(
            "{}: {} links, {} moving joints, {} degrees of freedom, {:.6g} kg, {} warnings\n",
            shown(robot.name), robot.links.size(), bare.robot.getJointNames().size(), freedoms,
            robot.calcMass(), warnings.size());
        printTree(robot);
        return ExitStatus::Success;
    }
    Json links = Json::array(), joints = Json::array();
    for (const RobotLink& link : robot.links)
        links.push_back({{"name", link.name}, {"mass", link.massProperties.getMass()}});
    for (const RobotJoint& joint : robot.joints)
        joints.push_back({{"name", joint.name},
                          {"type", toString(joint.type)},
                          {"parent", robot.links[joint.parent].name},
                          {"child", robot.links[joint.child].name},
                          {"lower", joint.lower},
                          {"upper", joint.upper}});
    printJson({{"name", robot.name},
               {"degrees_of_freedom", freedoms},
               {"total_mass", robot.calcMass()},
               {"links", links},
               {"joints", joints},
               {"warnings", warnings}});
    return ExitStatus::Success;
}

ExitStatus calcRobotDynamics(const ModelRequest& model, const std::string& caseFile) {
    BareRobot bare(model, false);
    const Robot& robot = bare.robot;
    warn(robot.getWarnings());
    const Json given = readCase(caseFile);
    for (const auto& [key, set] : {std::pair("q", &Robot::setPosition),
                                   {"u", &Robot::setSpeed},
                                   {"tau", &Robot::setEffort}}) {
        const Json values = given.is_object() ? given.value(key, Json()) : Json();
        if (!values.is_object())
            throw std::invalid_argument(
                fmt::format("{} has no object \"{}\". Give it one, with a number for each joint.",
                            caseFile, key));
        for (const auto& entry : values.items()) {
            if (!entry.value().is_number())
                throw std::invalid_argument(
                    fmt::format("{}: the {} of \"{}\" is a {}. Give a number.", caseFile, key,
                                shown(entry.key()), entry.value().type_name()));
            (robot.*set)(bare.state, entry.key(), entry.value().get<Real>());
        }
        for (const std::string& name : robot.getJointNames())
            if (!values.contains(name))
                throw std::invalid_argument(
                    fmt::format("{} gives no {} for the joint \"{}\". Give one for each moving "
                                "joint, all of which must have one axis.",
                                caseFile, key, shown(name)));
    }
    bare.system.realize(bare.state, Stage::Acceleration);

    Json accelerations = Json::object();
    for (const std::string& name : robot.getJointNames()) {
        const Real udot = robot.getJoint(name).getOneUDot(bare.state, 0);
        if (!isFinite(udot))
            throw std::invalid_argument(fmt::format(
                "The acceleration of \"{}\" overflows. Give smaller numbers.", shown(name)));
        accelerations[name] = udot;
        if (!model.json) std::cout << fmt::format("{} {}\n", shown(name), udot);
    }
    if (model.json)
        printJson({{"udot", accelerations}, {"total_mass", robot.getDescription().calcMass()}});
    return ExitStatus::Success;
}

} // namespace carom::cli
