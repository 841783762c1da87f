// A Partner in another process: both ends of the conversation.
#include "Simbody/cosimulation/Partner.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/utilities/Timing.h"
#include "Simbody/cosimulation/detail/Wire.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>

namespace carom {

namespace {

namespace wire = detail::wire;

// It uses a pair of sockets, because writing to a pipe that a dead partner has left raises a
// signal.
class ProcessPartner final : public Partner {
public:
    ProcessPartner(std::vector<std::string> command, Real timeout)
        : name_(command.front()), timeout_(timeout) {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            failToStart(errno);
        std::vector<char*> arguments;
        arguments.reserve(command.size() + 1);
        for (std::string& word : command) arguments.push_back(word.data());
        arguments.push_back(nullptr);

        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
            posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
        posix_spawnattr_t attributes; // A group of its own, so that what it starts ends with it.
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        const int error = posix_spawnp(&process_, name_.c_str(), &actions, &attributes,
                                       arguments.data(), environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        socket_ = ends[0];
        if (error == 0) return;
        close(socket_);
        failToStart(error);
    }
    ProcessPartner(const ProcessPartner&) = delete;
    ProcessPartner& operator=(const ProcessPartner&) = delete;
    ~ProcessPartner() override { end(timeout_); }

    std::vector<SpatialVec> tryStep(Real t0, Real t1,
                                    const std::vector<BodyMotion>& motions) override {
        const Real deadline = realTime() + timeout_;
        send(wire::writeStep({t0, t1, motions}), deadline);
        const std::string line = receiveLine(1024 * (motions.size() + 1), deadline);
        const auto loads = wire::readLoads(line);
        if (!loads)
            abandon(fmt::format("answered \"{}\"", detail::printable(line, 80)),
                    "Have it write \"loads\" and six numbers for each body, and send other text to "
                    "its standard error.");
        return *loads;
    }
    void acceptStep() override { send(wire::Accept, realTime() + timeout_); }

private:
    [[noreturn]] void failToStart(int error) const {
        detail::fail("Cannot start the partner {}: {}. Check the command.", name_,
                     std::generic_category().message(error));
    }
    [[noreturn]] void abandon(const std::string& what, const char* remedy) {
        end(0);
        detail::fail("The partner {} {}. {}", name_, what, remedy);
    }
    [[noreturn]] void failEnded() {
        const int status = end(1);
        abandon(WIFSIGNALED(status) ? fmt::format("died of signal {}", WTERMSIG(status))
                                    : fmt::format("ended with status {}", WEXITSTATUS(status)),
                "Look at its own messages.");
    }

    /// Closes its input, and kills it if it has not ended after some seconds. Returns its status.
    int end(Real patience) {
        int status = 0;
        if (socket_ < 0) return status;
        close(std::exchange(socket_, -1));
        for (const Real deadline = realTime() + patience; realTime() < deadline;
             poll(nullptr, 0, 2))
            if (waitpid(process_, &status, WNOHANG) != 0) return status;
        kill(-process_, SIGKILL);
        waitpid(process_, &status, 0);
        return status;
    }

    void await(short event, Real deadline) {
        if (socket_ < 0) abandon("has ended", "Launch another.");
        for (pollfd wanted{socket_, event, 0}; realTime() < deadline;)
            if (poll(&wanted, 1, 20) > 0) return;
        abandon(fmt::format("did not answer within {} s", timeout_),
                "Check that it flushes its output, or give launchPartner a longer timeout.");
    }
    static bool shouldRetry(ssize_t count) {
        return count < 0 && (errno == EAGAIN || errno == EINTR);
    }

    void send(std::string_view text, Real deadline) {
        while (!text.empty()) {
            await(POLLOUT, deadline);
            const ssize_t count =
                ::send(socket_, text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
            if (count > 0) text.remove_prefix(count);
            else if (!shouldRetry(count)) failEnded();
        }
    }

    std::string receiveLine(std::size_t longest, Real deadline) {
        std::array<char, 4096> block{};
        while (received_.find('\n') == std::string::npos) {
            if (received_.size() > longest)
                abandon(fmt::format("wrote a line of over {} characters", longest),
                        "Have it end each answer with a newline.");
            await(POLLIN, deadline);
            const ssize_t count = recv(socket_, block.data(), block.size(), MSG_DONTWAIT);
            if (count > 0) received_.append(block.data(), count);
            else if (!shouldRetry(count)) failEnded();
        }
        std::string line = received_.substr(0, received_.find('\n'));
        received_.erase(0, line.size() + 1);
        return line;
    }

    std::string name_;
    Real timeout_;
    pid_t process_ = -1;
    int socket_ = -1;
    std::string received_;
};

} // namespace

std::unique_ptr<Partner> launchPartner(const std::vector<std::string>& command, Real timeout) {
    if (command.empty())
        detail::failArgument("The command given to launchPartner is empty. Name a program.");
    return std::make_unique<ProcessPartner>(
        command, detail::requirePositive("The timeout of a partner", timeout));
}

void servePartner(Partner& partner) {
    for (std::string line; std::getline(std::cin, line);) {
        if (line + '\n' == wire::Accept) {
            partner.acceptStep();
        } else if (const auto request = wire::readStep(line)) {
            std::cout << wire::writeLoads(
                             partner.tryStep(request->t0, request->t1, request->motions))
                      << std::flush;
        } else {
            detail::fail("servePartner read \"{}\". Start this program with launchPartner.",
                         detail::printable(line, 80));
        }
    }
}

} // namespace carom
