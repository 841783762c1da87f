// Checks of an element's parameters. Each returns its value, and its error starts "The <what> of
// <owner> is <value>". The owner is a text, or a function that makes one if it is needed.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"

namespace carom::detail {

template <class Owner>
Real requireParameter(bool holds, const char* what, const Owner& owner, Real value,
                      const char* wanted) {
    if (holds && std::isfinite(value)) return value;
    std::string name;
    if constexpr (std::is_invocable_v<Owner>) name = owner();
    else name = owner;
    failArgument("The {} of {} is {}. Give {}.", what, name, Shown{value}, wanted);
}

Real requireNumber(const char* what, const auto& owner, Real value) {
    return requireParameter(true, what, owner, value, "a finite number");
}

Real requireShare(const char* what, const auto& owner, Real value) {
    return requireParameter(value >= 0 && value <= 1, what, owner, value, "a number from 0 to 1");
}

Real requireMagnitude(const char* what, const auto& owner, Real value) {
    return requireParameter(value >= 0, what, owner, value, "a finite number that is not negative");
}

Real requireAboveZero(const char* what, const auto& owner, Real value) {
    return requireParameter(value > 0, what, owner, value, "a finite number above zero");
}

} // namespace carom::detail
