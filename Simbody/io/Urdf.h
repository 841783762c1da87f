// Robots as URDF files describe them (wiki.ros.org/urdf/XML). A Robot builds one into a System. See
// docs/robots.md.
#pragma once

#include "SimTKcommon/mechanics/MassProperties.h"

#include <string>
#include <string_view>
#include <vector>

namespace carom {

struct LinkShape {
    enum class Type { Box, Cylinder, Sphere, Capsule, Mesh };

    Type type = Type::Box;
    Transform X_LS = {};
    /// A box's sides. A mesh's scale. Otherwise the radius, twice, and the length along z.
    Vec3 size{1};
    std::string file = {}; ///< Of a mesh, where it was found.
    Vec4 color{-1};        ///< Red, green, blue and opacity, if the first is not negative.
};

struct RobotLink {
    std::string name;
    MassProperties massProperties{0, Vec3(0), Inertia(0)}; ///< About its own origin.
    std::vector<LinkShape> visuals = {}, collisions = {};
};

/// The child's frame is the joint's.
struct RobotJoint {
    enum class Type { Fixed, Revolute, Continuous, Prismatic, Planar, Floating };

    bool hasOneAxis() const {
        return type == Type::Revolute || type == Type::Continuous || type == Type::Prismatic;
    }

    std::string name;
    Type type = Type::Fixed;
    int parent = 0, child = 0; ///< Links.
    Transform X_PJ = {};
    UnitVec3 axis = XAxis; ///< For a planar joint, the normal.
    Real lower = -Infinity, upper = Infinity;
    Real effort = Infinity; ///< The actuator's most. Nothing here enforces it.
    Real damping = 0, friction = 0;
    /// If it mimics a joint, its position is the multiplier times that one's, plus the offset.
    int leader = -1;
    Real multiplier = 1, offset = 0;
};

/// As a file writes it.
const char* toString(RobotJoint::Type type);

struct RobotDescription {
    Real calcMass() const;

    std::string name;
    /// The root comes first, and then each link after its parent, depth first in the file's order.
    std::vector<RobotLink> links;
    std::vector<RobotJoint> joints; ///< Joint i carries link i + 1.
    /// A sentence for each thing that is doubtful or left out. Show them.
    std::vector<std::string> warnings;
};

/// It takes ASCII, UTF-8 and UTF-16, up to 16 MiB and 10,000 links. A package:// is looked for in
/// the folders given, in ROS_PACKAGE_PATH and AMENT_PREFIX_PATH, and in each folder above the file.
RobotDescription readUrdf(const std::string& path,
                          const std::vector<std::string>& packageFolders = {});
/// The same for the bytes of a file. Messages use the path, and meshes are found from it.
RobotDescription parseUrdf(std::string_view bytes, const std::string& path = "robot.urdf",
                           const std::vector<std::string>& packageFolders = {});

} // namespace carom
