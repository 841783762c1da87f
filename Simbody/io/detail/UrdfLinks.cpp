#include "Simbody/io/detail/UrdfLinks.h"

#include <sstream>

namespace carom::detail {

UrdfLinkReader::UrdfLinkReader(const UrdfElement& robot, const std::filesystem::path& path,
                               const std::vector<std::string>& packageFolders,
                               std::vector<std::string>& warnings)
    : folder_(std::filesystem::absolute(path).lexically_normal().parent_path()),
      packageFolders_(packageFolders.begin(), packageFolders.end()), warnings_(warnings) {
    for (const auto& [variable, suffix] :
         {std::pair("ROS_PACKAGE_PATH", ""), {"AMENT_PREFIX_PATH", "/share"}}) {
        const char* const value = std::getenv(variable);
        std::istringstream list(value ? value : "");
        for (std::string folder; std::getline(list, folder, ':');)
            packageFolders_.emplace_back(folder + suffix);
    }
    for (std::filesystem::path above = folder_;
         packageFolders_.push_back(above), above.has_relative_path();)
        above = above.parent_path();
    for (const UrdfElement& material : robot.children("material")) readColor(material);
}

RobotLink UrdfLinkReader::read(const UrdfElement& element) {
    RobotLink link{element.text("name")};
    if (const UrdfElement inertial = element.child("inertial"))
        link.massProperties = readInertial(inertial);
    for (const UrdfElement& visual : element.children("visual")) readShape(visual, link.visuals);
    for (const UrdfElement& collision : element.children("collision"))
        readShape(collision, link.collisions);
    return link;
}

MassProperties UrdfLinkReader::readInertial(const UrdfElement& inertial) {
    const Real mass = inertial.requiredChild("mass").number("value");
    if (mass < 0) inertial.fail("has the mass {}. Give zero or more.", Shown{mass});
    const UrdfElement given = inertial.child("inertia");
    if (!given && mass > 0)
        warnings_.push_back(inertial.remark("has no <inertia>, and is taken for a point mass."));
    const Real absent = given ? NaN : 0;
    const SymMat33 tensor(given.number("ixx", absent), given.number("ixy", 0),
                          given.number("iyy", absent), given.number("ixz", 0),
                          given.number("iyz", 0), given.number("izz", absent));
    if (!Inertia::isValidInertiaMatrix(tensor))
        warnings_.push_back(
            given.remark("is one that no real body has: a principal moment is negative, or more "
                         "than the sum of the others. It is used as written."));
    const Transform X = inertial.origin();
    return {mass, X.p(), Inertia(X.R().reexpressSymMat33(tensor)).shiftFromMassCenter(X.p(), mass)};
}

// A shape that is wrong costs the picture or a contact, but not the dynamics.
void UrdfLinkReader::readShape(const UrdfElement& element, std::vector<LinkShape>& shapes) try {
    using enum LinkShape::Type;
    const std::vector<UrdfElement> kinds = element.requiredChild("geometry").children();
    if (kinds.empty())
        element.fail("has an empty <geometry>. Give a box, cylinder, sphere or mesh.");
    const UrdfElement& kind = kinds.front();
    LinkShape shape{.X_LS = element.origin(), .color = readColor(element.child("material"))};
    if (kind.tag() == "box") {
        shape.size = kind.numbers<3>("size");
    } else if (kind.tag() == "mesh") {
        shape.type = Mesh;
        shape.size = kind.numbers("scale", Vec3(1));
        shape.file = findMesh(kind);
        if (shape.file.empty()) return;
    } else if (kind.tag() == "sphere" || kind.tag() == "cylinder" || kind.tag() == "capsule") {
        shape.type = kind.tag() == "sphere"     ? Sphere
                     : kind.tag() == "cylinder" ? Cylinder
                                                : Capsule;
        shape.size = Vec3(kind.number("radius"));
        if (shape.type != Sphere) shape.size[2] = kind.number("length");
    } else {
        kind.fail("is no shape of URDF's. Give a box, cylinder, sphere or mesh.");
    }
    if (!(min(shape.type == Mesh ? shape.size.abs() : shape.size) > 0))
        kind.fail("has a size of {}. Give sizes above zero.", Shown{min(shape.size)});
    shapes.push_back(std::move(shape));
} catch (const Exception::Base& error) {
    warnings_.push_back(fmt::format("{} The shape is left out.", error.what()));
}

Vec4 UrdfLinkReader::readColor(const UrdfElement& material) {
    Vec4 color(-1);
    try {
        color = material.child("color").numbers("rgba", color);
        if (material.has("name")) {
            const auto [entry, isNew] = colors_.try_emplace(material.text("name"), color);
            if (color[0] < 0) color = entry->second;
        }
    } catch (const Exception::Base&) { // NOLINT(bugprone-empty-catch): exporters write name="".
    }
    return color;
}

const std::string& UrdfLinkReader::findMesh(const UrdfElement& mesh) {
    const auto [entry, isNew] = meshes_.try_emplace(mesh.text("filename"));
    if (isNew) entry->second = searchFor(entry->first);
    if (isNew && entry->second.empty())
        warnings_.push_back(mesh.remark("names {}, which is missing. The shape is left out.",
                                        printable(entry->first)));
    return entry->second;
}

std::string UrdfLinkReader::searchFor(std::string_view name) const {
    constexpr std::string_view Package = "package://", File = "file://";
    std::vector<std::filesystem::path> places;
    if (!name.starts_with(Package)) {
        places.push_back(folder_ / name.substr(name.starts_with(File) ? File.size() : 0));
    } else {
        const std::string_view whole = name.substr(Package.size()),
                               within = whole.substr(whole.find('/') + 1);
        for (const std::filesystem::path& folder : packageFolders_)
            places.push_back(folder / whole);
        // A download often has another name than its package.
        for (const std::filesystem::path& folder : {folder_, folder_.parent_path()})
            places.push_back(folder / within);
    }
    std::error_code ignored;
    for (const std::filesystem::path& place : places)
        if (std::filesystem::is_regular_file(place, ignored)) return place.string();
    return {};
}

} // namespace carom::detail
