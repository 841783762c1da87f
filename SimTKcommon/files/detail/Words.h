// The words of a text, and the numbers that they spell in any locale.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace carom::detail {

template <class Visit>
void forEachWord(std::string_view text, std::string_view spaces, Visit visit) {
    for (std::size_t at = 0; (at = text.find_first_not_of(spaces, at)) != text.npos;) {
        const std::string_view word = text.substr(at, text.find_first_of(spaces, at) - at);
        at += word.size();
        visit(word);
    }
}

/// As std::from_chars, but the number may have a plus sign, and must be the whole word.
template <class Number> std::errc convertWord(std::string_view word, Number& number) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return end == word.data() + word.size() ? error : std::errc::invalid_argument;
}

/// It may be infinite or NaN.
template <class Number> std::optional<Number> numberOfWord(std::string_view word) {
    Number number{};
    return convertWord(word, number) == std::errc() ? std::optional(number) : std::nullopt;
}

} // namespace carom::detail
