// What the containers need from their elements, which are numbers or, as in SpatialVec, smaller
// containers.
#pragma once

#include "SimTKcommon/errors/Checks.h"
#include "SimTKcommon/values/Scalar.h"

#include <utility>

#ifdef __OPTIMIZE__
#define CAROM_INLINE [[gnu::always_inline]] inline
#else
#define CAROM_INLINE inline
#endif

// At -O2 GCC keeps loops of fixed size as loops, which triples the cost of small operators.
#define CAROM_FOR_UNROLLED(i, count)                                                               \
    _Pragma("GCC unroll 9") for (int i = 0; i < (count); ++i) // NOLINT

namespace carom::detail {

template <class T> concept ComplexNumber = requires(const T& x) { x.imag(); };

template <class T> CAROM_INLINE auto transposed(const T& x) {
    if constexpr (Number<T>) return x;
    else if constexpr (ComplexNumber<T>) return conj(x);
    else return ~x;
}

template <class T> CAROM_INLINE Real squaredNorm(const T& x) {
    if constexpr (Number<T>) return x * x;
    else if constexpr (ComplexNumber<T>) return norm(x);
    else return x.normSqr();
}

template <class T> auto absolute(const T& x) {
    if constexpr (Number<T>) return std::abs(x);
    else if constexpr (ComplexNumber<T>) return abs(x);
    else return x.abs();
}

template <class T> bool hasNaN(const T& x) {
    if constexpr (Number<T>) return std::isnan(x);
    else if constexpr (ComplexNumber<T>) return std::isnan(x.real()) || std::isnan(x.imag());
    else return x.isNaN();
}

template <class T> bool allFinite(const T& x) {
    if constexpr (Number<T>) return std::isfinite(x);
    else if constexpr (ComplexNumber<T>) return std::isfinite(x.real()) && std::isfinite(x.imag());
    else return x.isFinite();
}

template <class A, class B> bool nearlyEqual(const A& a, const B& b, Real tolerance) {
    if constexpr (Number<A>) return isNumericallyEqual(a, b, tolerance);
    else return a.isNumericallyEqual(b, tolerance);
}

/// Puts NaN last, which a sort by < alone could not survive.
inline bool sortsBefore(Real a, Real b) { return a < b || (!std::isnan(a) && std::isnan(b)); }

template <class T> T notANumber() {
    if constexpr (Number<T> || ComplexNumber<T>) return NaN;
    else return T::getNaN();
}

template <class T> using Transposed = decltype(transposed(std::declval<const T&>()));
template <class A, class B>
using Product = decltype(std::declval<const A&>() * std::declval<const B&>());

CAROM_INLINE void checkElementIndex([[maybe_unused]] int index, [[maybe_unused]] int size) {
    CAROM_DEBUG_ONLY(requireIndex("Element access", index, size));
}

} // namespace carom::detail
