// Simbody's handling of paths, over std::filesystem.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <string>

namespace SimTK::inline carom_abi {

/// Either slash separates, and a leading "@/" stands for the program's folder. Every folder that
/// comes out ends with a slash.
class Pathname {
public:
    /// A path that starts with "/", "./" or "../" gets an absolute directory, and `isAnchored`.
    static void deconstructPathname(const std::string& pathname, bool& isAnchored,
                                    std::string& directory, std::string& fileName,
                                    std::string& extension);
    static void deconstructPathnameUsingSpecifiedWorkingDirectory(
        const std::string& workingDirectory, const std::string& pathname, std::string& directory,
        std::string& fileName, std::string& extension);
    static void deconstructAbsolutePathname(const std::string& pathname, std::string& directory,
                                            std::string& fileName, std::string& extension);
    static std::string getAbsolutePathname(const std::string& pathname);
    static std::string getAbsoluteDirectoryPathname(const std::string& pathname);
    static std::string
    getAbsolutePathnameUsingSpecifiedWorkingDirectory(const std::string& workingDirectory,
                                                      const std::string& pathname);
    static std::string
    getAbsoluteDirectoryPathnameUsingSpecifiedWorkingDirectory(const std::string& workingDirectory,
                                                               const std::string& pathname);
    static std::string addDirectoryOffset(const std::string& base, const std::string& offset);

    static bool fileExists(const std::string& pathname);
    static std::string getCurrentWorkingDirectory(const std::string& drive = "");
    static std::string getThisExecutablePath();
    static std::string getThisExecutableDirectory();
    static std::string getDefaultInstallDir();
    /// That which the environment variable names, or else one within the default.
    static std::string getInstallDir(const std::string& variable, const std::string& offset);
    static std::string getRootDirectory(const std::string& drive = "");
    static std::string getCurrentDriveLetter() { return {}; }
    static std::string getCurrentDrive() { return {}; }

    static bool environmentVariableExists(const std::string& name);
    static std::string getEnvironmentVariable(const std::string& name);
    static std::string getPathSeparator() { return getRootDirectory(); }
    static char getPathSeparatorChar() { return '/'; }
    static bool isPathSeparator(char c) { return c == '/' || c == '\\'; }
};

} // namespace SimTK::inline carom_abi
