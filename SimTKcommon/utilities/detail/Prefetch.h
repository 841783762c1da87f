// Asks for memory ahead of its use, in loops whose order the processor cannot foresee.
//
// A function that only prefetches must be CAROM_INLINE: GCC sees no effect in it, and drops a call.
#pragma once

#include "SimTKcommon/values/detail/Element.h"

#include <cstddef>

namespace carom::detail {

/// How many light items, such as contacts, are handled in the time that memory takes to answer.
constexpr int PrefetchLead = 16;

template <class T> CAROM_INLINE void prefetch(const T* first, std::size_t count = 1) {
    constexpr std::size_t CacheLine = 64;
    const auto* const bytes = reinterpret_cast<const char*>(first);
    const std::size_t size = count * sizeof(T);
    for (std::size_t offset = 0; offset < size; offset += CacheLine)
        __builtin_prefetch(bytes + offset);
    // Unless it is aligned, it may end in one more line.
    if (alignof(T) < size) __builtin_prefetch(bytes + size - 1);
}

} // namespace carom::detail
