// Progress on a terminal, and nothing in a pipe.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <string>

namespace carom {

/// One line of standard error. It appears after half a second, is redrawn five times a second, and
/// is erased at the end.
class ProgressBar {
public:
    ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { erase(); }

    /// Is it time to draw? This is cheap.
    bool isDue() const;
    /// The share of the work that is done, from 0 to 1, gives the time left.
    void draw(Real share, const std::string& detail);
    void erase();

private:
    bool isOnTerminal_;
    bool isDrawn_ = false;
    // In seconds of the steady clock.
    Real start_;
    Real nextDrawing_;
};

} // namespace carom
