// Arrays of numbers as one text in Base64 (RFC 4648), which is exact and short.
#pragma once

#include <bit>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

namespace carom::detail {

static_assert(std::endian::native == std::endian::little,
              "Its readers expect little-endian numbers.");

/// It holds only a block at a time, however long the text is.
class Base64Writer {
public:
    explicit Base64Writer(std::ostream& out) : out_(out) {}

    template <class Number> Base64Writer& add(const std::vector<Number>& numbers) {
        const auto* const first = reinterpret_cast<const std::uint8_t*>(numbers.data());
        bytes_.insert(bytes_.end(), first, first + numbers.size() * sizeof(Number));
        if (bytes_.size() > BlockSize) writeGroups(0);
        return *this;
    }
    void finish() {
        const std::size_t padding = (3 - bytes_.size() % 3) % 3;
        bytes_.resize(bytes_.size() + padding);
        writeGroups(padding);
    }

private:
    static constexpr std::size_t BlockSize = 12'000;

    void writeGroups(std::size_t padding) {
        constexpr const char* digits =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        const std::size_t groups = bytes_.size() / 3;
        text_.resize(4 * groups);
        const std::uint8_t* from = bytes_.data();
        for (char *to = text_.data(), *const end = to + text_.size(); to != end; from += 3) {
            const int group = from[0] << 16 | from[1] << 8 | from[2];
            for (int shift = 18; shift >= 0; shift -= 6) *to++ = digits[group >> shift & 63];
        }
        out_ << text_.replace(text_.size() - padding, padding, padding, '=');
        bytes_.erase(bytes_.begin(), bytes_.begin() + std::ptrdiff_t(3 * groups));
    }

    std::ostream& out_;
    std::vector<std::uint8_t> bytes_;
    std::string text_;
};

} // namespace carom::detail
