// Simbody's checking macros, and the inline checks that the public headers share.
#pragma once

#include "SimTKcommon/errors/Exception.h"

#include <string>

namespace carom::detail {

/// printf into a string, for the macros below, whose formats come from Simbody programs.
std::string formatLikePrintf(const char* format, ...);

[[noreturn, gnu::cold]] void failIndex(const char* where, long long index, long long size);
[[noreturn, gnu::cold]] void failSize(const char* where, long long given, long long expected);
[[noreturn, gnu::cold]] void failNegativeSize(const char* where, long long size);
[[noreturn, gnu::cold]] void failEmptyHandle(const char* handleType);
[[noreturn, gnu::cold]] void failDowncast(const char* handleType);
[[noreturn, gnu::cold]] void failUnimplemented(const char* method);

inline void requireIndex(const char* where, long long index, long long size) {
    if (index < 0 || index >= size) [[unlikely]]
        failIndex(where, index, size);
}

inline void requireSize(const char* where, long long given, long long expected) {
    if (given != expected) [[unlikely]]
        failSize(where, given, expected);
}

/// The range [start, start + length) must lie within [0, size).
inline void requireRange(const char* where, long long start, long long length, long long size) {
    if (length < 0) failNegativeSize(where, length);
    requireIndex(where, start, size + 1);
    if (length > 0) requireIndex(where, start + length - 1, size);
}

// Each returns its value, or throws an error that names it and `what` it was meant to be.
Real requireFinite(const char* what, Real value);
Real requireNonNegative(const char* what, Real value);
Real requirePositive(const char* what, Real value);

} // namespace carom::detail

#define CAROM_CHECK(Error, condition, where, ...)                                                  \
    do {                                                                                           \
        if (!(condition))                                                                          \
            throw ::SimTK::Exception::Error(std::string(where) + ": " +                            \
                                            ::carom::detail::formatLikePrintf(__VA_ARGS__) +       \
                                            " (required: " #condition ")");                        \
    } while (false)

#ifdef NDEBUG
#define CAROM_DEBUG_ONLY(...) ((void)0)
#else
#define CAROM_DEBUG_ONLY(...) __VA_ARGS__
#endif

#define SimTK_THROW(Error, ...) throw Error(__FILE__, __LINE__ __VA_OPT__(, ) __VA_ARGS__)
#define SimTK_THROW1 SimTK_THROW
#define SimTK_THROW2 SimTK_THROW
#define SimTK_THROW3 SimTK_THROW
#define SimTK_THROW4 SimTK_THROW
#define SimTK_THROW5 SimTK_THROW

#define SimTK_ASSERT_ALWAYS(condition, ...) CAROM_CHECK(Assert, condition, __func__, __VA_ARGS__)
#define SimTK_ERRCHK_ALWAYS(condition, where, ...)                                                 \
    CAROM_CHECK(ErrorCheck, condition, where, __VA_ARGS__)
#define SimTK_APIARGCHECK_ALWAYS(condition, type, method, ...)                                     \
    CAROM_CHECK(APIArgcheckFailed, condition, std::string(type) + "::" + (method), __VA_ARGS__)
#define SimTK_INDEXCHECK_ALWAYS(index, size, where)                                                \
    ::carom::detail::requireIndex(where, index, size)
#define SimTK_SIZECHECK_ALWAYS(size, most, where)                                                  \
    CAROM_CHECK(SizeOutOfRange, 0 <= (size) && (size) <= (most), where, "bad size %lld",           \
                static_cast<long long>(size))
#define SimTK_VALUECHECK_ALWAYS(low, value, high, name, where)                                     \
    CAROM_CHECK(ValueOutOfRange, (low) <= (value) && (value) <= (high), where, "%s is %g", name,   \
                static_cast<double>(value))
#define SimTK_VALUECHECK_NONNEG_ALWAYS(value, name, where)                                         \
    CAROM_CHECK(ValueWasNegative, (value) >= 0, where, "%s is %g", name, static_cast<double>(value))
#define SimTK_STAGECHECK_GE_ALWAYS(current, needed, where)                                         \
    CAROM_CHECK(StageTooLow, (current) >= (needed), where, "needs stage %s, but the stage is %s",  \
                ::SimTK::Stage(needed).getName().c_str(),                                          \
                ::SimTK::Stage(current).getName().c_str())

#define SimTK_ASSERT(...) CAROM_DEBUG_ONLY(SimTK_ASSERT_ALWAYS(__VA_ARGS__))
#define SimTK_ERRCHK(...) CAROM_DEBUG_ONLY(SimTK_ERRCHK_ALWAYS(__VA_ARGS__))
#define SimTK_APIARGCHECK(...) CAROM_DEBUG_ONLY(SimTK_APIARGCHECK_ALWAYS(__VA_ARGS__))
#define SimTK_INDEXCHECK(...) CAROM_DEBUG_ONLY(SimTK_INDEXCHECK_ALWAYS(__VA_ARGS__))
#define SimTK_SIZECHECK(...) CAROM_DEBUG_ONLY(SimTK_SIZECHECK_ALWAYS(__VA_ARGS__))
#define SimTK_VALUECHECK(...) CAROM_DEBUG_ONLY(SimTK_VALUECHECK_ALWAYS(__VA_ARGS__))
#define SimTK_VALUECHECK_NONNEG(...) CAROM_DEBUG_ONLY(SimTK_VALUECHECK_NONNEG_ALWAYS(__VA_ARGS__))
#define SimTK_STAGECHECK_GE(...) CAROM_DEBUG_ONLY(SimTK_STAGECHECK_GE_ALWAYS(__VA_ARGS__))

// Simbody numbers these by their count of printf arguments.
#define SimTK_ASSERT1 SimTK_ASSERT
#define SimTK_ASSERT2 SimTK_ASSERT
#define SimTK_ASSERT3 SimTK_ASSERT
#define SimTK_ASSERT4 SimTK_ASSERT
#define SimTK_ASSERT5 SimTK_ASSERT
#define SimTK_ASSERT1_ALWAYS SimTK_ASSERT_ALWAYS
#define SimTK_ASSERT2_ALWAYS SimTK_ASSERT_ALWAYS
#define SimTK_ASSERT3_ALWAYS SimTK_ASSERT_ALWAYS
#define SimTK_ASSERT4_ALWAYS SimTK_ASSERT_ALWAYS
#define SimTK_ASSERT5_ALWAYS SimTK_ASSERT_ALWAYS
#define SimTK_ERRCHK1 SimTK_ERRCHK
#define SimTK_ERRCHK2 SimTK_ERRCHK
#define SimTK_ERRCHK3 SimTK_ERRCHK
#define SimTK_ERRCHK4 SimTK_ERRCHK
#define SimTK_ERRCHK5 SimTK_ERRCHK
#define SimTK_ERRCHK6 SimTK_ERRCHK
#define SimTK_ERRCHK7 SimTK_ERRCHK
#define SimTK_ERRCHK1_ALWAYS SimTK_ERRCHK_ALWAYS
#define SimTK_ERRCHK2_ALWAYS SimTK_ERRCHK_ALWAYS
#define SimTK_ERRCHK3_ALWAYS SimTK_ERRCHK_ALWAYS
#define SimTK_ERRCHK4_ALWAYS SimTK_ERRCHK_ALWAYS
#define SimTK_ERRCHK5_ALWAYS SimTK_ERRCHK_ALWAYS
#define SimTK_ERRCHK6_ALWAYS SimTK_ERRCHK_ALWAYS
#define SimTK_ERRCHK7_ALWAYS SimTK_ERRCHK_ALWAYS
#define SimTK_APIARGCHECK1 SimTK_APIARGCHECK
#define SimTK_APIARGCHECK2 SimTK_APIARGCHECK
#define SimTK_APIARGCHECK3 SimTK_APIARGCHECK
#define SimTK_APIARGCHECK4 SimTK_APIARGCHECK
#define SimTK_APIARGCHECK5 SimTK_APIARGCHECK
#define SimTK_APIARGCHECK1_ALWAYS SimTK_APIARGCHECK_ALWAYS
#define SimTK_APIARGCHECK2_ALWAYS SimTK_APIARGCHECK_ALWAYS
#define SimTK_APIARGCHECK3_ALWAYS SimTK_APIARGCHECK_ALWAYS
#define SimTK_APIARGCHECK4_ALWAYS SimTK_APIARGCHECK_ALWAYS
#define SimTK_APIARGCHECK5_ALWAYS SimTK_APIARGCHECK_ALWAYS
