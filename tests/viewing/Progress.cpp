#include "tests/viewing/Support.h"

namespace carom::test {

namespace {

/// It lasts a second of the wall clock.
void runSlowly(const SimulateOptions& options) {
    Pendulum pendulum;
    reportEvery(pendulum.system, 0.1, [](const State&) { sleepInSec(0.01); });
    simulate(pendulum.system, pendulum.stateAt(1), 10, options);
}

/// What this test writes to standard error, when that is a terminal.
std::string errorsOnTerminal() {
    const Setting terminal("TERM", "xterm");
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    EXPECT_TRUE(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    const ScratchFolder folder;
    Child child(folder, ptsname(master));
    std::string text;
    for (char c = 0; read(master, &c, 1) == 1;) text += c;
    EXPECT_EQ(child.wait(), 0);
    close(master);
    return text;
}

} // namespace

TEST(Progress, ATerminalGetsABarThatIsErasedAtTheEnd) {
    if (Child::isThis()) return runSlowly({});
    const std::string text = errorsOnTerminal();
    EXPECT_THAT(text,
                testing::ContainsRegex(R"(\[#* +\] +[0-9]+%  [0-9]+ s left  t = [0-9.]+ of 10)"));
    EXPECT_THAT(text, testing::EndsWith("\r\033[K"));
}

TEST(Progress, CanBeTurnedOff) {
    if (Child::isThis()) return runSlowly({.showsProgress = false});
    EXPECT_EQ(errorsOnTerminal(), "");
}

TEST(Progress, AFileGetsNothing) {
    if (Child::isThis()) return runSlowly({});
    const ScratchFolder folder;
    EXPECT_EQ(Child(folder).wait(), 0);
    EXPECT_EQ(folder.read("errors"), "");
}

} // namespace carom::test
