#include "SimTKcommon/errors/Checks.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>
#include <cmath>
#include <cstdarg>
#include <cstdio>

namespace carom::detail {

std::string formatLikePrintf(const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    const int length = std::max(0, std::vsnprintf(nullptr, 0, format, arguments));
    va_end(arguments);

    std::string text(length, '\0');
    va_start(arguments, format);
    std::vsnprintf(text.data(), text.size() + 1, format, arguments);
    va_end(arguments);
    return text;
}

void failIndex(const char* where, long long index, long long size) {
    fail<Exception::IndexOutOfRange>(
        "{}: index {} is out of range. Use an index that is at least 0 and below {}.", where, index,
        size);
}

void failSize(const char* where, long long given, long long expected) {
    fail<Exception::SizeOutOfRange>("{}: the size is {}, but it must be {}.", where, given,
                                    expected);
}

void failNegativeSize(const char* where, long long size) {
    fail<Exception::SizeWasNegative>("{}: the size is {}, but it must be at least 0.", where, size);
}

void failEmptyHandle(const char* handleType) {
    fail("This {} handle is empty. Assign a constructed element to it first.", handleType);
}

void failDowncast(const char* handleType) {
    fail("This handle does not refer to a {}. Test it with isInstanceOf before the downcast.",
         handleType);
}

void failUnimplemented(const char* method) {
    fail<Exception::UnimplementedVirtualMethod>(
        "{} was called, but the derived class does not override it. Add the override.", method);
}

Real requireFinite(const char* what, Real value) {
    if (!std::isfinite(value)) failArgument("{} is {}. Give a finite number.", what, Shown{value});
    return value;
}

Real requireNonNegative(const char* what, Real value) {
    if (requireFinite(what, value) < 0)
        fail<Exception::ValueWasNegative>("{} is {}. Give zero or a positive number.", what, value);
    return value;
}

Real requirePositive(const char* what, Real value) {
    if (!(value > 0)) failArgument("{} is {}. Give a positive number.", what, Shown{value});
    return value;
}

} // namespace carom::detail
