#include "SimTKcommon/utilities/ProgressBar.h"

#include "SimTKcommon/utilities/Timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <stdio_ext.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace carom {

namespace {

constexpr Real FirstDrawing = 0.5, RedrawingInterval = 0.2;
constexpr int BarWidth = 20;
constexpr const char* EraseLine = "\033[K";

bool canRedrawLines() {
    const char* const terminal = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 && !(terminal && std::string_view(terminal) == "dumb");
}

std::size_t terminalWidth() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string asDuration(Real seconds) {
    if (!(seconds < 100 * 86400)) return "?";
    const auto whole = static_cast<long>(std::ceil(seconds));
    if (whole < 60) return fmt::format("{} s", whole);
    if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
    return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

} // namespace

ProgressBar::ProgressBar()
    : isOnTerminal_(canRedrawLines()), start_(realTime()), nextDrawing_(start_ + FirstDrawing) {}

bool ProgressBar::isDue() const { return isOnTerminal_ && realTime() >= nextDrawing_; }

void ProgressBar::draw(Real share, const std::string& detail) {
    if (!isOnTerminal_) return;
    const Real now = realTime();
    nextDrawing_ = now + RedrawingInterval;
    share = share > 0 ? std::min(share, 1.0) : 0;
    const std::string line = fmt::format(
        "[{:<{}}] {:3}%  {} left  {}", std::string(std::size_t(share * BarWidth), '#'), BarWidth,
        int(100 * share), asDuration((now - start_) * (1 - share) / share), detail);
    std::fprintf(stderr, "\r%s%s\r", line.substr(0, terminalWidth() - 1).c_str(), EraseLine);
    // This waits in the buffer, and wipes the bar just before the program's next line.
    if (isatty(STDOUT_FILENO) != 0 && __fpending(stdout) == 0) std::fputs(EraseLine, stdout);
    isDrawn_ = true;
}

void ProgressBar::erase() {
    if (std::exchange(isDrawn_, false)) std::fprintf(stderr, "\r%s", EraseLine);
}

} // namespace carom
