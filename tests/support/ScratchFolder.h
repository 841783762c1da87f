#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace carom::test {

/// A folder that lasts as long as the test.
class ScratchFolder {
public:
    ScratchFolder()
        : folder_(std::filesystem::temp_directory_path() /
                  ("carom-" + std::to_string(std::random_device()()))) {
        std::filesystem::create_directory(folder_);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    std::string operator/(const std::string& name) const { return folder_ / name; }
    std::string write(const std::string& name, const std::string& bytes) const {
        std::ofstream(folder_ / name, std::ios::binary) << bytes;
        return folder_ / name;
    }
    std::string read(const std::string& name) const {
        std::ostringstream bytes;
        bytes << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
        return bytes.str();
    }

private:
    std::filesystem::path folder_;
};

} // namespace carom::test
