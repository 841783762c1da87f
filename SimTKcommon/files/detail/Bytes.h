// The bytes of binary files.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace carom::detail {

inline void appendLittleEndian(std::string& bytes, std::uint64_t word, std::size_t size) {
    for (; size > 0; --size, word >>= 8U) bytes += static_cast<char>(word & 0xFFU);
}

inline std::uint64_t readLittleEndian(std::string_view bytes) {
    std::uint64_t word = 0;
    for (unsigned shift = 0; const char byte : bytes) {
        word |= std::uint64_t(static_cast<unsigned char>(byte)) << shift;
        shift += 8;
    }
    return word;
}

/// Text from a file as it can stand in a message: short, and without control characters.
inline std::string printable(std::string_view text, std::size_t longest = 300) {
    std::string shown(text.substr(0, longest));
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    return shown;
}

} // namespace carom::detail
