// Four numbers at a time, with the widest instructions that the processor has.
#pragma once

#include "SimTKcommon/values/detail/Element.h"

#include <cstring>

namespace carom::detail {

using Quad [[gnu::vector_size(4 * sizeof(Real))]] = Real;

// By reference: passing a Quad by value would depend on the instruction set.
CAROM_INLINE void load(Quad& quad, const Real* source) { std::memcpy(&quad, source, sizeof quad); }
CAROM_INLINE void store(Real* target, const Quad& quad) { std::memcpy(target, &quad, sizeof quad); }

constexpr int roundUpToQuads(int count) { return (count + 3) / 4 * 4; }

#ifdef __x86_64__
template <class Kernel>
[[gnu::target("avx2,fma"), gnu::flatten]] auto runWithAvx2(const Kernel& kernel) {
    return kernel();
}
#endif

/// Runs a kernel, which is compiled a second time for AVX2 with all that it calls.
template <class Kernel> auto vectorized(const Kernel& kernel) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return runWithAvx2(kernel);
#endif
    return kernel();
}

} // namespace carom::detail
