#pragma once

#include "SimTKcommon/Namespaces.h"

namespace carom {

enum class ContactStatus : unsigned char {
    Open,     ///< Apart, or parting. For a diode, y > 0.
    Closed,   ///< Touching, without friction. For a diode, y = 0.
    Sticking, ///< Friction or a relay is within its bounds, or a plastic element is elastic.
    Sliding,  ///< It is at a bound, and gives way.
};

/// In lower case.
constexpr const char* toString(ContactStatus status) {
    constexpr const char* names[] = {"open", "closed", "sticking", "sliding"};
    return names[static_cast<int>(status)];
}

} // namespace carom
