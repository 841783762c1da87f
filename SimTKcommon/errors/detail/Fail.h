// How the library's own source files report errors. Public headers must not include this one,
// because users do not compile against fmt.
#pragma once

#include "SimTKcommon/errors/Exception.h"

#include <fmt/format.h>

#include <cmath>

namespace carom::detail {

/// A number in a message: up to ten digits, and "NaN" as Simbody's users write it.
struct Shown {
    Real value;
};

/// Throws an Error whose message names the element, the value and the remedy.
template <class Error = Exception::ErrorCheck, class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<const Args&...> format,
                                                 const Args&... args) {
    throw Error(fmt::format(format, args...));
}

/// Throws for an argument that the caller got wrong.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void failArgument(fmt::format_string<const Args&...> format,
                                                         const Args&... args) {
    throw Exception::APIArgcheckFailed(fmt::format(format, args...));
}

} // namespace carom::detail

template <> struct fmt::formatter<carom::detail::Shown> : formatter<string_view> {
    auto format(carom::detail::Shown number, format_context& context) const {
        return std::isnan(number.value) ? fmt::format_to(context.out(), "NaN")
                                        : fmt::format_to(context.out(), "{:.10g}", number.value);
    }
};
