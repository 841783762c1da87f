// The cosines and sines of four angles at once.
#pragma once

#include "SimTKcommon/utilities/detail/Vectorized.h"

#include <array>
#include <cmath>
#include <cstdint>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
#error "Carom's libraries depend on exact rounding and on NaN. Compile them without -ffast-math."
#endif

namespace carom::detail {

/// The sum over k = 1 to 8 of (-x)^k / (2k + Offset)!, divided by x, by Estrin's scheme.
template <int Offset> CAROM_INLINE void sumTaylorTail(const Quad& x, Quad& sum) {
    constexpr std::array<Real, 8> c = [] {
        std::array<Real, 8> coefficients{};
        Real term = 1;
        for (int k = 1; k <= 8; ++k)
            coefficients[k - 1] = term /= -(2 * k + Offset) * (2 * k + Offset - 1);
        return coefficients;
    }();
    const Quad x2 = x * x;
    sum = (c[0] + c[1] * x + x2 * (c[2] + c[3] * x)) +
          x2 * x2 * (c[4] + c[5] * x + x2 * (c[6] + c[7] * x));
}

/// Each is within two units in the last place, also beside its zeros. Whole quarter turns are taken
/// off in three parts (Cody and Waite, Software Manual for the Elementary Functions, 1980).
CAROM_INLINE void findCosineAndSine(const Quad& angle, Quad& cosine, Quad& sine) {
    using Bits [[gnu::vector_size(sizeof(Quad))]] = std::uint64_t;
    constexpr Real Rounder = 0x1.8p52; // Adding it leaves the nearest integer in the lowest bits.
    // Their sum is pi / 2. The first two have 33 bits, so their products with a count are exact.
    constexpr Real Coarse = 0x1.921fb544p0, Fine = 0x1.0b4611a6p-34, Finest = 0x1.3198a2e037073p-69;
    constexpr Real LargestAngle = 1e6;

    const Quad rounded = angle * (2 / 3.141592653589793) + Rounder, quarters = rounded - Rounder,
               rest = ((angle - quarters * Coarse) - quarters * Fine) - quarters * Finest,
               squared = rest * rest;
    Quad evenTail, oddTail;
    sumTaylorTail<0>(squared, evenTail);
    sumTaylorTail<1>(squared, oddTail);
    const auto even = Bits(1 + squared * evenTail), odd = Bits(rest + rest * squared * oddTail),
               count = Bits(rounded), swap = (even ^ odd) & -(count & 1);
    cosine = Quad(even ^ swap ^ ((count + 1) >> 1 << 63));
    sine = Quad(odd ^ swap ^ (count >> 1 << 63));

    const auto isLarge = angle * angle > LargestAngle * LargestAngle;
    if ((isLarge[0] | isLarge[1] | isLarge[2] | isLarge[3]) != 0) [[unlikely]]
        for (int i = 0; i < 4; ++i)
            if (isLarge[i] != 0) {
                cosine[i] = std::cos(angle[i]);
                sine[i] = std::sin(angle[i]);
            }
}

} // namespace carom::detail
