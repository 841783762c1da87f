#include "Simbody/io/Urdf.h"

#include "SimTKcommon/files/detail/WholeFile.h"
#include "Simbody/io/detail/UrdfLinks.h"

namespace carom {

namespace detail {
namespace {

constexpr std::size_t LargestUrdf = 16 << 20, MostLinks = 10'000;
constexpr std::array JointTypeNames{"fixed",     "revolute", "continuous",
                                    "prismatic", "planar",   "floating"};

class UrdfReader {
    using enum RobotJoint::Type;

public:
    explicit UrdfReader(const UrdfElement& robot)
        : robot_(robot), links_(robot.children("link")), joints_(robot.children("joint")) {
        refuseXacro();
        if (links_.empty() || links_.size() > MostLinks)
            robot.fail("has {} links. Give from 1 to {}.", links_.size(), MostLinks);
        linkNamed_ = indexByName(links_);
        jointNamed_ = indexByName(joints_);
    }

    RobotDescription read(const std::string& path, const std::vector<std::string>& packageFolders) {
        made_.name = robot_.has("name") ? robot_.text("name") : "robot";
        UrdfLinkReader linkReader(robot_, path, packageFolders, made_.warnings);
        const std::vector<int> order = sortLinks();
        placeOfLink_.resize(order.size());
        for (const int link : order) {
            placeOfLink_[link] = static_cast<int>(made_.links.size());
            made_.links.push_back(linkReader.read(links_[link]));
            if (link != order[0]) made_.joints.push_back(readJoint(joints_[carrierOf_[link]]));
        }
        for (RobotJoint& joint : made_.joints) readMimic(joint);
        return std::move(made_);
    }

private:
    // Extensions such as <gazebo> are skipped whole, whatever is in them.
    void refuseXacro() const {
        constexpr std::array Known{"link",   "joint", "inertial", "visual", "collision", "geometry",
                                   "origin", "box",   "cylinder", "sphere", "capsule",   "mesh"};
        for (std::vector<UrdfElement> left{robot_}; !left.empty();) {
            const std::vector<UrdfElement> parts = left.back().children();
            left.pop_back();
            for (const UrdfElement& part : parts) {
                if (part.tag().starts_with("xacro:")) part.failAsXacro();
                if (std::ranges::count(Known, part.tag()) == 0) continue;
                part.refuseXacroInAttributes();
                left.push_back(part);
            }
        }
    }

    static std::map<std::string, int> indexByName(const std::vector<UrdfElement>& elements) {
        std::map<std::string, int> indices;
        for (const UrdfElement& element : elements)
            if (!indices.try_emplace(element.text("name"), int(indices.size())).second)
                element.fail("has the name of an earlier {}. Give each its own.", element.tag());
        return indices;
    }

    int findLink(const UrdfElement& joint, const char* role) const {
        const UrdfElement end = joint.requiredChild(role);
        const auto found = linkNamed_.find(end.text("link"));
        if (found == linkNamed_.end())
            end.fail("names the link \"{}\", which is missing. Add it, or correct the name.",
                     printable(end.text("link"), 100));
        return found->second;
    }

    std::vector<int> sortLinks() {
        carrierOf_.assign(links_.size(), -1);
        std::vector<std::vector<int>> childrenOf(links_.size());
        for (int j = 0; const UrdfElement& joint : joints_) {
            const int parent = findLink(joint, "parent"), child = findLink(joint, "child");
            if (const int earlier = std::exchange(carrierOf_[child], j++); earlier >= 0)
                joint.fail("closes a cycle: joint \"{}\" already carries its child \"{}\". URDF "
                           "describes a "
                           "tree, so remove one, and close the loop by a Constraint.",
                           printable(joints_[earlier].text("name"), 100),
                           printable(links_[child].text("name"), 100));
            childrenOf[parent].push_back(child);
        }
        std::vector<int> order, left;
        for (int link = 0; link < std::ssize(links_); ++link) {
            if (carrierOf_[link] >= 0) continue;
            if (!left.empty())
                links_[link].fail("is a second root, beside \"{}\". Join it to the tree by a "
                                  "joint, or remove it.",
                                  printable(links_[left[0]].text("name"), 100));
            left.push_back(link);
        }
        std::vector<bool> isReached(links_.size());
        while (!left.empty()) {
            const int link = order.emplace_back(left.back());
            isReached[link] = true;
            left.pop_back();
            left.insert(left.end(), childrenOf[link].rbegin(), childrenOf[link].rend());
        }
        if (order.size() == links_.size()) return order;
        int link = static_cast<int>(std::find(isReached.begin(), isReached.end(), false) -
                                    isReached.begin());
        for (std::size_t k = 0; k < links_.size(); ++k)
            link = findLink(joints_[carrierOf_[link]], "parent");
        joints_[carrierOf_[link]].fail(
            "is part of a cycle. URDF describes a tree, so remove one of its joints.");
    }

    RobotJoint readJoint(const UrdfElement& element) {
        const auto* const type = std::ranges::find(JointTypeNames, element.text("type"));
        if (type == JointTypeNames.end())
            element.fail("has the type \"{}\". Give fixed, revolute, continuous, prismatic, planar "
                         "or floating.",
                         printable(element.text("type"), 60));
        RobotJoint joint{element.text("name"), RobotJoint::Type(type - JointTypeNames.begin()),
                         placeOfLink_[findLink(element, "parent")],
                         placeOfLink_[findLink(element, "child")], element.origin()};
        if (joint.type == Fixed) return joint;
        if (joint.type != Floating) {
            const Vec3 axis = element.child("axis").numbers("xyz", Vec3(1, 0, 0));
            if (!(axis.norm() > 1e-100 && axis.norm() < 1e100))
                element.fail("has an axis of length {}. Give a direction.", Shown{axis.norm()});
            joint.axis = UnitVec3(axis);
        }
        joint.damping = readResistance(element.child("dynamics"), "damping");
        joint.friction = readResistance(element.child("dynamics"), "friction");
        readLimit(element.child("limit"), joint);
        return joint;
    }

    Real readResistance(const UrdfElement& dynamics, const char* name) {
        const Real value = dynamics.number(name, 0);
        if (value < 0)
            made_.warnings.push_back(
                dynamics.remark("has the {} {}, which is left out.", name, Shown{value}));
        return std::max(value, 0.0);
    }

    void readLimit(const UrdfElement& limit, RobotJoint& joint) {
        if (!limit) return;
        joint.effort = limit.bound("effort", Infinity);
        if (joint.type != Revolute && joint.type != Prismatic) return;
        const Real lower = limit.bound("lower", 0), upper = limit.bound("upper", 0);
        if (lower < upper) {
            joint.lower = lower;
            joint.upper = upper;
        } else {
            made_.warnings.push_back(
                limit.remark("runs from {} to {}, which leaves no room. The joint has no limits.",
                             Shown{lower}, Shown{upper}));
        }
    }

    void readMimic(RobotJoint& joint) {
        const UrdfElement mimic = joints_[jointNamed_[joint.name]].child("mimic");
        if (!mimic || joint.type == Fixed) return;
        const auto found = jointNamed_.find(mimic.text("joint"));
        const int leader = found == jointNamed_.end()
                               ? -1
                               : placeOfLink_[findLink(joints_[found->second], "child")] - 1;
        int last = leader;
        while (last >= 0 && made_.joints[last].leader >= 0) last = made_.joints[last].leader;
        if (leader < 0 || !joint.hasOneAxis() || !made_.joints[leader].hasOneAxis() ||
            last == joint.child - 1) {
            made_.warnings.push_back(mimic.remark(
                "names \"{}\", which is no other joint that it can follow. It moves freely.",
                printable(mimic.text("joint"), 100)));
            return;
        }
        joint.leader = leader;
        joint.multiplier = mimic.number("multiplier", 1);
        joint.offset = mimic.number("offset", 0);
    }

    UrdfElement robot_;
    // In the order of the file.
    std::vector<UrdfElement> links_, joints_;
    std::map<std::string, int> linkNamed_, jointNamed_;
    std::vector<int> carrierOf_, placeOfLink_;
    RobotDescription made_;
};

} // namespace
} // namespace detail

const char* toString(RobotJoint::Type type) { return detail::JointTypeNames.at(std::size_t(type)); }

Real RobotDescription::calcMass() const {
    Real mass = 0;
    for (const RobotLink& link : links) mass += link.massProperties.getMass();
    return mass;
}

RobotDescription parseUrdf(std::string_view bytes, const std::string& path,
                           const std::vector<std::string>& packageFolders) {
    if (bytes.size() > detail::LargestUrdf)
        detail::fail(
            "{} is past the limit of {} bytes for URDF. Put its meshes in files of their own.",
            path, detail::LargestUrdf);
    const detail::XmlFile file(bytes, path);
    const detail::UrdfElement root(file, file.elements().front());
    if (root.tag() != "robot") root.fail("is not <robot>. Give a URDF file.");
    return detail::UrdfReader(root).read(path, packageFolders);
}

RobotDescription readUrdf(const std::string& path, const std::vector<std::string>& packageFolders) {
    return parseUrdf(detail::readStartOfFile(path, detail::LargestUrdf + 1), path, packageFolders);
}

} // namespace carom
