// std::string with conversions from and to other values.
#pragma once

#include "SimTKcommon/errors/Checks.h"

#include <sstream>
#include <string>
#include <type_traits>

namespace SimTK::inline carom_abi {

class String : public std::string {
public:
    String() = default;
    String(const char* text) : std::string(text) {}
    String(std::string text) : std::string(std::move(text)) {}
    String(const String& text, int start, int length) : std::string(text, start, length) {}
    explicit String(char c) : std::string(1, c) {}
    explicit String(bool value) : std::string(value ? "true" : "false") {}
    /// The default format has enough digits to read the same number back.
    explicit String(double value, const char* format = "%.17g");
    explicit String(float value, const char* format = "%.9g") : String(double(value), format) {}
    template <std::integral I>
    String(I value, const char* format)
        : std::string(carom::detail::formatLikePrintf(format, value)) {}
    template <class T>
        requires(!std::is_convertible_v<const T&, std::string>)
    explicit String(const T& value) : String(value, 6) {}
    template <class T>
        requires(!std::is_convertible_v<const T&, std::string>)
    String(const T& value, int precision) {
        std::ostringstream text;
        text.precision(precision);
        text << value;
        assign(text.str());
    }

    operator const char*() const { return c_str(); }
    int size() const { return static_cast<int>(std::string::size()); }
    int length() const { return size(); }
    // Without these, an int index would be ambiguous with indexing the converted pointer.
    template <std::integral I> char& operator[](I i) { return std::string::operator[](i); }
    template <std::integral I> char operator[](I i) const { return std::string::operator[](i); }

    String& toUpper();
    String& toLower();
    String& trimWhiteSpace();
    String& replaceAllChar(char from, char to);
    static String toUpper(const std::string& text) { return String(text).toUpper(); }
    static String toLower(const std::string& text) { return String(text).toLower(); }
    static String trimWhiteSpace(const std::string& text) { return String(text).trimWhiteSpace(); }

    /// False unless the whole text, apart from white space around it, is one value.
    template <class T> bool tryConvertTo(T& value) const {
        if constexpr (std::is_base_of_v<std::string, T>) {
            value = *this;
            return true;
        } else if constexpr (std::is_same_v<T, bool>) {
            return tryConvertToBool(value);
        } else if constexpr (std::is_same_v<T, double>) {
            return tryConvertToDouble(value);
        } else {
            std::istringstream text(*this);
            char extra = 0;
            return (text >> value) && !(text >> extra);
        }
    }
    template <class T> void convertTo(T& value) const {
        if (!tryConvertTo(value)) failConversion();
    }
    template <class T> T convertTo() const {
        T value{};
        convertTo(value);
        return value;
    }
    bool tryConvertToBool(bool& value) const;
    bool tryConvertToDouble(double& value) const;

private:
    [[noreturn]] void failConversion() const;
};

template <class T> T convertStringTo(const String& text) { return text.convertTo<T>(); }
template <class T> void convertStringTo(const String& text, T& value) { text.convertTo(value); }
template <class T> bool tryConvertStringTo(const String& text, T& value) {
    return text.tryConvertTo(value);
}

} // namespace SimTK::inline carom_abi
