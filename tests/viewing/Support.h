// Other processes and their environment, for the tests of checkpoints and of the Visualizer.
#pragma once

#include "tests/support/Models.h"
#include "tests/support/ScratchFolder.h"

#include <csignal>
#include <optional>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace carom::test {

/// Sets an environment variable for as long as it lives.
class Setting {
public:
    Setting(const char* name, const std::string& value) : name_(name) {
        if (const char* const old = std::getenv(name)) old_ = old;
        setenv(name, value.c_str(), 1);
    }
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;
    ~Setting() {
        if (old_) setenv(name_, old_->c_str(), 1);
        else unsetenv(name_);
    }

private:
    const char* name_;
    std::optional<std::string> old_;
};

/// Runs the present test again in a new process, in a folder, and with standard error in a file.
class Child {
public:
    static bool isThis() { return std::getenv("CAROM_TEST_IS_CHILD") != nullptr; }

    explicit Child(const ScratchFolder& folder, const std::string& errors = "errors") {
        const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
        std::string name = "child", filter = std::string("--gtest_filter=") +
                                             test.test_suite_name() + "." + test.name();
        std::array<char*, 3> arguments{name.data(), filter.data(), nullptr};
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addchdir_np(&actions, (folder / "").c_str());
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(),
                                         O_WRONLY | O_CREAT | O_NOCTTY, 0600);
        const Setting isChild("CAROM_TEST_IS_CHILD", "1");
        if (posix_spawn(&id_, "/proc/self/exe", &actions, nullptr, arguments.data(), environ) != 0)
            id_ = 0;
        posix_spawn_file_actions_destroy(&actions);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { kill(); }

    /// Returns its status, which is 0 if the test has passed there.
    int wait() {
        int status = -1;
        if (id_ != 0) waitpid(std::exchange(id_, 0), &status, 0);
        return status;
    }
    void kill() {
        if (id_ != 0) ::kill(id_, SIGKILL);
        wait();
    }

private:
    pid_t id_ = 0;
};

/// False if the condition has not come to hold within a minute.
inline bool eventually(const std::function<bool()>& holds) {
    for (const double limit = realTime() + 60; realTime() < limit; sleepInSec(2e-4))
        if (holds()) return true;
    return false;
}

inline std::vector<std::string> filesIn(const ScratchFolder& folder) {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder / ""))
        names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
}

} // namespace carom::test
