// The live view's server, whose threads meet the program's.
#include "tests/viewing/Support.h"

#include <thread>

#include <arpa/inet.h>

namespace carom::test {

class LiveViewThreads : public testing::Test {
protected:
    void SetUp() override {
        view.setReplayFile(folder / "page.html")
            .addSlider("Gain", 4, -1, 1, 0)
            .addMenu("Run", 2, {{"Go", 7}});
        const std::string address = view.getLiveAddress();
        port = std::stoi(address.substr(address.rfind(':') + 1));
        token = address.substr(address.find("token="));
        // cpp-httplib builds its tables for the first request. ThreadSanitizer cannot see the guard
        // around them, which is compiled into that library, so no other request may overlap it.
        ask("GET /");
    }
    void TearDown() override {
        for (const int connection : connections) close(connection);
    }

    /// Connects to the Visualizer's own server, and sends this much. Returns -1 if it is refused.
    int open(const std::string& text) {
        sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(port),
                            .sin_addr = {htonl(INADDR_LOOPBACK)},
                            .sin_zero = {}};
        const int connection = connections.emplace_back(socket(AF_INET, SOCK_STREAM, 0));
        if (connect(connection, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
            return -1;
        send(connection, text.data(), text.size(), MSG_NOSIGNAL);
        return connection;
    }
    static std::string requestFor(const std::string& line) {
        return line + " HTTP/1.1\r\nContent-Length: 0\r\n\r\n";
    }
    std::string ask(const std::string& line) {
        const int connection = open(requestFor(line));
        std::string answer, piece(65536, '\0');
        for (ssize_t count = 0; (count = read(connection, piece.data(), piece.size())) > 0;)
            answer.append(piece, 0, count);
        return answer;
    }
    int statusOf(const std::string& line) { return std::stoi(ask(line).substr(9, 3)); }

    ScratchFolder folder;
    Setting live{"CAROM_VIEW", "live"};
    Pendulum pendulum;
    Visualizer view = recordReplay(pendulum.system, 0.01);
    int port = 0;
    std::string token;
    std::vector<int> connections;
};

TEST_F(LiveViewThreads, ServesOnlyTheLoopbackAddressAndOnlyWithTheToken) {
    auto* const silo = new Visualizer::InputSilo;
    view.addInputListener(silo);
    EXPECT_EQ(statusOf("GET /?" + token), 200);
    for (const std::string& line :
         {std::string("GET /"), std::string("GET /update?token="), std::string("POST /input?key=a"),
          "GET /?" + token.substr(0, token.size() - 1), "GET /?" + token + "0"})
        EXPECT_EQ(statusOf(line), 403) << line;
    for (const char* input :
         {"slider=4&value=nan", "slider=5&value=0", "menu=2&item=8", "key=escape", ""})
        EXPECT_EQ(statusOf("POST /input?" + token + "&" + input), 400) << input;
    EXPECT_FALSE(silo->isAnyUserInput());

    // The kernel lists the socket by its address and port, in hexadecimal.
    std::ostringstream sockets, own;
    sockets << std::ifstream("/proc/net/tcp").rdbuf();
    own << "0100007F:" << std::uppercase << std::hex << std::setw(4) << std::setfill('0') << port
        << " 00000000:0000 0A";
    EXPECT_THAT(sockets.str(), testing::HasSubstr(own.str()));

    const Setting taken("CAROM_PORT", std::to_string(port));
    EXPECT_ERROR(Visualizer(pendulum.system).flushFrames(), "cannot listen", "CAROM_PORT");
}

TEST_F(LiveViewThreads, InputAndUpdatesPassWhileTheRunGoesOn) {
    auto* const silo = new Visualizer::InputSilo;
    view.addInputListener(silo);
    handleEvery(pendulum.system, 0.1, [&](State&) {
        int menu = 0, item = 0;
        return silo->takeMenuPick(menu, item) && menu == 2 && item == 7 ? Then::Stop
                                                                        : Then::Continue;
    });
    const std::jthread browser([&] {
        EXPECT_TRUE(eventually([&] {
            return ask("GET /update?" + token).find("\"reportedCount\":0,") == std::string::npos;
        }));
        for (const char* input : {"menu=2&item=7", "slider=4&value=-3", "key=left&modifiers=2"})
            EXPECT_EQ(statusOf("POST /input?" + token + "&" + input), 204);
    });
    simulate(pendulum.system, pendulum.stateAt(1), 1e9);
    unsigned key = 0, modifiers = 0;
    silo->waitForKeyHit(key, modifiers);
    EXPECT_EQ(key, Visualizer::InputListener::KeyLeftArrow);
    EXPECT_EQ(modifiers,
              Visualizer::InputListener::IsSpecialKey | Visualizer::InputListener::ControlIsDown);
    int slider = 0;
    Real value = 0;
    silo->waitForSliderMove(slider, value);
    EXPECT_EQ(value, -1);
}

TEST_F(LiveViewThreads, BrowsersThatStallOrLeaveHoldNothingUp) {
    for (int k = 0; k < 2; ++k) {
        open("GET /upd");
        open(requestFor("GET /?" + token)); // It never reads the page.
        shutdown(open(requestFor("GET /?" + token)), SHUT_RDWR);
    }
    EXPECT_EQ(simulate(pendulum.system, pendulum.stateAt(1), 5).getTime(), 5);
    view.shutdown();
    EXPECT_EQ(open(""), -1);
    EXPECT_THAT(folder.read("page.html"), testing::HasSubstr("\"reportedCount\":501,"));
}

TEST_F(LiveViewThreads, AListenerMayWaitForALockOfTheProgram) {
    struct Locking : Visualizer::InputListener {
        bool keyPressed(unsigned, unsigned) override {
            hasArrived = true;
            const std::scoped_lock lock(mutex);
            return true;
        }
        std::mutex mutex;
        std::atomic<bool> hasArrived = false;
    };
    auto* const listener = new Locking;
    view.addInputListener(listener);
    std::jthread browser;
    const std::scoped_lock lock(listener->mutex);
    browser = std::jthread([&] { EXPECT_EQ(statusOf("POST /input?key=a&" + token), 204); });
    EXPECT_TRUE(eventually([&] { return listener->hasArrived.load(); }));
    EXPECT_EQ(simulate(pendulum.system, pendulum.stateAt(1), 0.1).getTime(), 0.1);
}

TEST_F(LiveViewThreads, WhatAListenerThrowsReachesTheProgram) {
    struct Failing : Visualizer::InputListener {
        bool keyPressed(unsigned, unsigned) override { throw std::runtime_error("wrong key"); }
    };
    view.addInputListener(new Failing);
    ask("POST /input?key=a&" + token);
    EXPECT_ERROR(view.report(pendulum.stateAt(0)), "wrong key");
}

} // namespace carom::test
