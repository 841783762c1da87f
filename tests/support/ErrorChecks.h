// Checks of the errors that bad input gets.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cctype>
#include <initializer_list>
#include <string>

#ifndef __clang__ // In a unity build GCC takes the tests' own files for headers.
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

namespace carom::test {

/// The message of the exception that the action throws, or nothing.
template <class Action> std::string errorOf(Action action) {
    try {
        action();
    } catch (const std::exception& error) {
        return error.what();
    }
    return {};
}

inline std::string inLowerCase(std::string text) {
    for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return text;
}

/// Does the text contain all the words, in any letter case?
inline testing::AssertionResult mentions(const std::string& text,
                                         std::initializer_list<const char*> words) {
    for (const char* word : words)
        if (inLowerCase(text).find(inLowerCase(word)) == std::string::npos)
            return testing::AssertionFailure()
                   << "\"" << word << "\" is not in the error \"" << text << '"';
    return testing::AssertionSuccess();
}

} // namespace carom::test

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a statement.
#define EXPECT_ERROR(statement, ...)                                                               \
    EXPECT_TRUE(::carom::test::mentions(::carom::test::errorOf([&] { statement; }), {__VA_ARGS__}))
