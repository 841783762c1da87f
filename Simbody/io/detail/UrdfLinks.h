// The inertia and the shapes of a URDF file's links.
#pragma once

#include "Simbody/io/Urdf.h"
#include "Simbody/io/detail/UrdfElement.h"

#include <filesystem>
#include <map>

namespace carom::detail {

class UrdfLinkReader {
public:
    UrdfLinkReader(const UrdfElement& robot, const std::filesystem::path& path,
                   const std::vector<std::string>& packageFolders,
                   std::vector<std::string>& warnings);

    RobotLink read(const UrdfElement& link);

private:
    MassProperties readInertial(const UrdfElement& inertial);
    void readShape(const UrdfElement& element, std::vector<LinkShape>& shapes);
    Vec4 readColor(const UrdfElement& material);
    /// Empty if it is missing.
    const std::string& findMesh(const UrdfElement& mesh);
    std::string searchFor(std::string_view name) const;

    std::filesystem::path folder_;
    std::vector<std::filesystem::path> packageFolders_;
    std::vector<std::string>& warnings_;
    std::map<std::string, Vec4> colors_;
    std::map<std::string, std::string> meshes_;
};

} // namespace carom::detail
