// Checks of the parameters of laws. Each returns its value.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

inline Real requireShare(const char* what, const char* owner, Real value) {
    if (!(value >= 0 && value <= 1))
        failArgument("The {} of {} is {}. Give a number from 0 to 1.", what, owner, Shown{value});
    return value;
}

inline Real requireMagnitude(const char* what, const char* owner, Real value) {
    if (!(value >= 0 && std::isfinite(value)))
        failArgument("The {} of {} is {}. Give a finite number that is not negative.", what, owner,
                     Shown{value});
    return value;
}

inline Real requireAboveZero(const char* what, const char* owner, Real value) {
    if (!(value > 0 && std::isfinite(value)))
        failArgument("The {} of {} is {}. Give a finite number above zero.", what, owner,
                     Shown{value});
    return value;
}

} // namespace carom::detail
