// The exceptions that Carom throws.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <exception>
#include <string>
#include <utility>

namespace SimTK::inline carom_abi::Exception {

/// The root of all of Carom's exceptions.
class Base : public std::exception {
public:
    explicit Base(std::string message) : message_(std::move(message)) {}

    /// For users' own exceptions, which call setMessage() and are thrown by SimTK_THROWn.
    explicit Base(const char* file = "<UNKNOWN>", int line = 0)
        : place_(std::string(file) + ":" + std::to_string(line) + ": ") {}

    const std::string& getMessage() const { return message_; }
    std::string getMessageText() const { return message_.substr(place_.size()); }
    const char* what() const noexcept override { return message_.c_str(); }

protected:
    void setMessage(const std::string& text) { message_ = place_ + text; }

private:
    std::string place_;
    std::string message_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define CAROM_DEFINE_EXCEPTION(Name, Parent)                                                       \
    class Name : public Parent {                                                                   \
    public:                                                                                        \
        explicit Name(std::string message) : Parent(std::move(message)) {}                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

/// For users, as in SimTK_THROW1(Exception::Cant, "why").
class Cant : public Base {
public:
    Cant(const char* file, int line, const std::string& reason) : Base(file, line) {
        setMessage(reason);
    }
};

CAROM_DEFINE_EXCEPTION(Assert, Base);
CAROM_DEFINE_EXCEPTION(ErrorCheck, Base);
CAROM_DEFINE_EXCEPTION(APIArgcheckFailed, Base);
CAROM_DEFINE_EXCEPTION(IndexOutOfRange, Base);
CAROM_DEFINE_EXCEPTION(SizeOutOfRange, Base);
CAROM_DEFINE_EXCEPTION(SizeWasNegative, Base);
CAROM_DEFINE_EXCEPTION(ValueOutOfRange, Base);
CAROM_DEFINE_EXCEPTION(ValueWasNegative, Base);
CAROM_DEFINE_EXCEPTION(UnimplementedVirtualMethod, Base);
CAROM_DEFINE_EXCEPTION(StageTooLow, Base);
CAROM_DEFINE_EXCEPTION(StageTooHigh, Base);
CAROM_DEFINE_EXCEPTION(CacheEntryOutOfDate, Base);
CAROM_DEFINE_EXCEPTION(RealizeTopologyMustBeCalledFirst, Base);

} // namespace SimTK::inline carom_abi::Exception
