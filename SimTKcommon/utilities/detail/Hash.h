#pragma once

#include <cstdint>

namespace carom::detail {

/// A hash of a sequence of integers: FNV-1a, a word at a time.
class Hash {
public:
    void add(std::uint64_t word) { value_ = (value_ ^ word) * 0x100000001b3U; }
    std::uint64_t value() const { return value_; }

private:
    std::uint64_t value_ = 0xcbf29ce484222325U;
};

} // namespace carom::detail
