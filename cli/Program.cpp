#include "Program.h"

#include <fmt/format.h>

#include <csignal>
#include <iostream>

#include <unistd.h>

namespace carom::cli {

namespace fs = std::filesystem;

namespace {

volatile std::sig_atomic_t interrupted = 0;

} // namespace

void catchInterrupt() {
    std::signal(SIGINT, [](int) {
        interrupted = 1;
        std::signal(SIGINT, SIG_DFL);
    });
}

bool isInterrupted() { return interrupted != 0; }

void checkOutput(const char* option, const std::string& name, const std::vector<fs::path>& others) {
    if (name.empty()) return;
    std::error_code ignored;
    const fs::path output = fs::absolute(name), folder = output.parent_path();
    for (const fs::path& other : others)
        if (!other.empty() && (fs::equivalent(other, name, ignored) ||
                               fs::weakly_canonical(fs::absolute(other), ignored) ==
                                   fs::weakly_canonical(output, ignored)))
            throw std::invalid_argument(
                fmt::format("{} names {}, which is an input or another output. Name another file.",
                            option, other.string()));
    if (fs::is_directory(output, ignored) || !fs::is_directory(folder, ignored) ||
        access((fs::exists(output, ignored) ? output : folder).c_str(), W_OK) != 0)
        throw std::invalid_argument(fmt::format(
            "Cannot write {}. Give {} a file in a folder that exists and can be written.", name,
            option));
}

void warn(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) std::cerr << "carom: warning: " << warning << '\n';
}

} // namespace carom::cli
