#include "SimTKcommon/files/Text.h"

#include <pugixml.hpp>

#include <bit>

namespace carom {

namespace {

/// Does each leading byte have as many continuations as it announces?
bool looksLikeUtf8(std::string_view bytes) {
    int expected = 0;
    for (const char byte : bytes) {
        const int ones = std::countl_one(static_cast<unsigned char>(byte));
        if ((ones == 1) != (expected > 0) || ones > 4) return false;
        expected = ones > 1 ? ones - 1 : expected - ones;
    }
    return expected == 0;
}

std::wstring decodeUtf16(std::string_view bytes, bool isBigEndian) {
    std::wstring wide;
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
        const wchar_t unit = static_cast<unsigned char>(bytes[i + (isBigEndian ? 1 : 0)]) |
                             static_cast<unsigned char>(bytes[i + (isBigEndian ? 0 : 1)]) << 8;
        const bool endsPair = unit >> 10 == 0x37 && !wide.empty() && wide.back() >> 10 == 0x36;
        if (endsPair) wide.back() = 0x10000 + ((wide.back() & 0x3FF) << 10 | (unit & 0x3FF));
        else wide += unit;
    }
    return wide;
}

} // namespace

std::string convertToUtf8(std::string_view bytes) {
    const bool isLittle = bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == 0),
               isBig = bytes.starts_with("\xFE\xFF") || (bytes.size() > 1 && bytes[0] == 0);
    if (isLittle || isBig) return pugi::as_utf8(decodeUtf16(bytes, isBig));
    if (bytes.starts_with("\xEF\xBB\xBF") || looksLikeUtf8(bytes)) return std::string(bytes);
    std::wstring latin;
    for (const char byte : bytes) latin += static_cast<unsigned char>(byte);
    return pugi::as_utf8(latin);
}

} // namespace carom
