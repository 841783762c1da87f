// Constants and functions of one real number.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>

#define SimTK_PI 3.141592653589793238462643383279502884L
#define SimTK_E 2.718281828459045235360287471352662498L
#define SimTK_DEGREE_TO_RADIAN (SimTK_PI / 180)
#define SimTK_RADIAN_TO_DEGREE (180 / SimTK_PI)

namespace carom::detail {
template <class T> concept Number = std::is_arithmetic_v<T>;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

inline constexpr Real Pi = static_cast<Real>(SimTK_PI);
inline constexpr Real E = static_cast<Real>(SimTK_E);
inline constexpr Real Sqrt2 = 1.4142135623730950488;
inline constexpr Real Sqrt3 = 1.7320508075688772935;
inline constexpr Real OneOverSqrt2 = Sqrt2 / 2;
inline constexpr Real Zero = 0;
inline constexpr Real One = 1;
inline constexpr Real OneHalf = 0.5;
inline constexpr Real OneThird = 1.0 / 3;
inline constexpr Real Infinity = std::numeric_limits<Real>::infinity();
inline constexpr Real NaN = std::numeric_limits<Real>::quiet_NaN();
inline constexpr Real Eps = std::numeric_limits<Real>::epsilon();
inline constexpr Real SqrtEps = 0x1p-26;
inline constexpr Real SignificantReal = Sqrt2 * 0x1p-46; ///< Eps^(7/8)
inline constexpr Real TinyReal = 0x1p-65;                ///< Eps^(5/4)
inline constexpr Real MostPositiveReal = std::numeric_limits<Real>::max();
inline constexpr Real MostNegativeReal = -MostPositiveReal;
inline constexpr Real LeastPositiveReal = std::numeric_limits<Real>::min();

template <std::floating_point T> struct NTraits {
    static constexpr T getEps() { return std::numeric_limits<T>::epsilon(); }
    static constexpr T getInfinity() { return std::numeric_limits<T>::infinity(); }
    static constexpr T getNaN() { return std::numeric_limits<T>::quiet_NaN(); }
    static constexpr T getPi() { return static_cast<T>(SimTK_PI); }
    static T getSqrtEps() { return std::sqrt(getEps()); }
    static T getSignificant() { return std::pow(getEps(), T(0.875)); }
    static T getTiny() { return std::pow(getEps(), T(1.25)); }
};

template <carom::detail::Number T> constexpr T square(T x) { return x * x; }
template <carom::detail::Number T> constexpr T cube(T x) { return x * x * x; }
template <carom::detail::Number T> constexpr int sign(T x) { return (x > 0) - (x < 0); }

inline bool signBit(Real x) { return std::signbit(x); }
inline bool isNaN(Real x) { return std::isnan(x); }
inline bool isInf(Real x) { return std::isinf(x); }
inline bool isFinite(Real x) { return std::isfinite(x); }

/// Relative to the larger magnitude, and absolute below 1. NaN equals NaN.
inline bool isNumericallyEqual(Real a, Real b, Real tolerance = SignificantReal) {
    if (!isFinite(a) || !isFinite(b)) return a == b || (isNaN(a) && isNaN(b));
    return std::abs(a - b) <= tolerance * std::fmax(1, std::fmax(std::abs(a), std::abs(b)));
}

// Note the order of the arguments. These are not templates, so they win over std::clamp.
constexpr Real clamp(Real low, Real value, Real high) {
    return value < low ? low : (value > high ? high : value);
}
constexpr int clamp(int low, int value, int high) {
    return value < low ? low : (value > high ? high : value);
}
template <carom::detail::Number A, carom::detail::Number B, carom::detail::Number C>
    requires(!std::same_as<A, B> || !std::same_as<B, C>)
constexpr Real clamp(A low, B value, C high) {
    return clamp(Real(low), Real(value), Real(high));
}
template <carom::detail::Number T>
constexpr T& clampInPlace(std::type_identity_t<T> low, T& value, std::type_identity_t<T> high) {
    return value = value < low ? low : (value > high ? high : value);
}

// The quintic that rises from 0 to 1 over [0, 1] with level ends, and its derivatives.
constexpr Real stepUp(Real x) { return cube(x) * (10 + x * (6 * x - 15)); }
constexpr Real dstepUp(Real x) { return 30 * square(x * (x - 1)); }
constexpr Real d2stepUp(Real x) { return 60 * x * (x - 1) * (2 * x - 1); }
constexpr Real d3stepUp(Real x) { return 60 + 360 * x * (x - 1); }
constexpr Real stepDown(Real x) { return 1 - stepUp(x); }
constexpr Real dstepDown(Real x) { return -dstepUp(x); }
constexpr Real d2stepDown(Real x) { return -d2stepUp(x); }
constexpr Real d3stepDown(Real x) { return -d3stepUp(x); }
constexpr Real stepAny(Real y0, Real yRange, Real x0, Real oneOverXRange, Real x) {
    return y0 + yRange * stepUp(clamp(0.0, (x - x0) * oneOverXRange, 1.0));
}

constexpr Real convertDegreesToRadians(Real degrees) { return degrees * (Pi / 180); }
constexpr Real convertRadiansToDegrees(Real radians) { return radians * (180 / Pi); }

} // namespace SimTK::inline carom_abi
