// How the Visualizer speaks to the user.
#pragma once

#include <cstdio>
#include <string>

#include <unistd.h>

namespace carom::detail {

/// One line of standard error. On a terminal it first wipes any progress bar.
inline void printNotice(const std::string& text) {
    std::fprintf(stderr, "%sCarom: %s\n", isatty(STDERR_FILENO) != 0 ? "\033[K" : "", text.c_str());
}

} // namespace carom::detail
