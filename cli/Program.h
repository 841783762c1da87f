// What all the commands share.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace carom::cli {

enum class ExitStatus { Success = 0, Unsolved = 1, BadInput = 2 };

/// From now on the first Ctrl-C only sets a flag. A second ends the program.
void catchInterrupt();
bool isInterrupted();

/// Throws if a file that an option names cannot be written, or is one of the others.
void checkOutput(const char* option, const std::string& name,
                 const std::vector<std::filesystem::path>& others);

/// To standard error.
void warn(const std::vector<std::string>& warnings);

} // namespace carom::cli
