#pragma once

#include "SimTKcommon/errors/Exception.h"

namespace carom::detail {

/// An iteration has failed. A scheme may take the step again in parts.
struct Unconverged : Exception::ErrorCheck {
    using ErrorCheck::ErrorCheck;
};

} // namespace carom::detail
