#include "SimTKcommon/files/Pathname.h"

#include "SimTKcommon/values/String.h"

#include <cstdlib>
#include <filesystem>

namespace SimTK::inline carom_abi {

namespace {

namespace fs = std::filesystem;
using std::string;

/// Without white space around it, backslashes or "@".
fs::path toPath(const string& given) {
    String text = String::trimWhiteSpace(given).replaceAllChar('\\', '/');
    if (text == "@" || text.starts_with("@/"))
        text.replace(0, 1, fs::read_symlink("/proc/self/exe").parent_path().string());
    return {text.c_str()};
}

string asFolder(const fs::path& path) { return path.empty() ? "" : (path / "").string(); }

void splitPath(const fs::path& path, string& directory, string& fileName, string& extension) {
    const fs::path normal = path.lexically_normal();
    directory = asFolder(normal.parent_path());
    fileName = normal == "." ? "" : normal.filename().string();
    const std::size_t dot = std::min(fileName.rfind('.'), fileName.size());
    extension = fileName.substr(dot);
    fileName.resize(dot);
}

} // namespace

void Pathname::deconstructPathname(const string& pathname, bool& isAnchored, string& directory,
                                   string& fileName, string& extension) {
    const fs::path path = toPath(pathname);
    isAnchored = !path.empty() && (path.is_absolute() || *path.begin() == "." ||
                                   *path.lexically_normal().begin() == "..");
    splitPath(isAnchored ? fs::current_path() / path : path, directory, fileName, extension);
}

void Pathname::deconstructPathnameUsingSpecifiedWorkingDirectory(const string& workingDirectory,
                                                                 const string& pathname,
                                                                 string& directory,
                                                                 string& fileName,
                                                                 string& extension) {
    splitPath(fs::current_path() / toPath(workingDirectory) / toPath(pathname), directory, fileName,
              extension);
}

void Pathname::deconstructAbsolutePathname(const string& pathname, string& directory,
                                           string& fileName, string& extension) {
    deconstructPathnameUsingSpecifiedWorkingDirectory("", pathname, directory, fileName, extension);
}

string Pathname::getAbsolutePathnameUsingSpecifiedWorkingDirectory(const string& workingDirectory,
                                                                   const string& pathname) {
    return (fs::current_path() / toPath(workingDirectory) / toPath(pathname))
        .lexically_normal()
        .string();
}
string
Pathname::getAbsoluteDirectoryPathnameUsingSpecifiedWorkingDirectory(const string& workingDirectory,
                                                                     const string& pathname) {
    return asFolder(getAbsolutePathnameUsingSpecifiedWorkingDirectory(workingDirectory, pathname));
}
string Pathname::getAbsolutePathname(const string& pathname) {
    return getAbsolutePathnameUsingSpecifiedWorkingDirectory("", pathname);
}
string Pathname::getAbsoluteDirectoryPathname(const string& pathname) {
    return asFolder(getAbsolutePathname(pathname));
}
string Pathname::addDirectoryOffset(const string& base, const string& offset) {
    return asFolder(toPath(base) / toPath(offset).relative_path());
}

bool Pathname::fileExists(const string& pathname) {
    std::error_code ignored;
    return fs::exists(pathname, ignored);
}

string Pathname::getCurrentWorkingDirectory(const string&) { return asFolder(fs::current_path()); }
string Pathname::getThisExecutablePath() { return fs::read_symlink("/proc/self/exe").string(); }
string Pathname::getThisExecutableDirectory() { return asFolder(toPath("@")); }
string Pathname::getDefaultInstallDir() { return "/usr/local/"; }
string Pathname::getRootDirectory(const string&) { return "/"; }
string Pathname::getInstallDir(const string& variable, const string& offset) {
    const string named = getEnvironmentVariable(variable);
    return named.empty() ? addDirectoryOffset(getDefaultInstallDir(), offset)
                         : getAbsoluteDirectoryPathname(named);
}

bool Pathname::environmentVariableExists(const string& name) {
    return std::getenv(name.c_str()) != nullptr;
}
string Pathname::getEnvironmentVariable(const string& name) {
    const char* const value = std::getenv(name.c_str());
    return value ? value : "";
}

} // namespace SimTK::inline carom_abi
