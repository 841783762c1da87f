#include "SimTKcommon/values/String.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Words.h"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace SimTK::inline carom_abi {

String::String(double value, const char* format) {
    if (std::isnan(value)) assign("NaN");
    else if (std::isinf(value)) assign(value > 0 ? "Inf" : "-Inf");
    else assign(carom::detail::formatLikePrintf(format, value));
}

String& String::toUpper() {
    for (char& c : *this) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    return *this;
}

String& String::toLower() {
    for (char& c : *this) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return *this;
}

String& String::trimWhiteSpace() {
    constexpr const char* whiteSpace = " \t\n\v\f\r";
    erase(find_last_not_of(whiteSpace) + 1);
    erase(0, find_first_not_of(whiteSpace));
    return *this;
}

String& String::replaceAllChar(char from, char to) {
    std::replace(begin(), end(), from, to);
    return *this;
}

bool String::tryConvertToBool(bool& value) const {
    const std::string word = trimWhiteSpace(*this).toLower();
    if (word != "true" && word != "1" && word != "false" && word != "0") return false;
    value = word == "true" || word == "1";
    return true;
}

bool String::tryConvertToDouble(double& value) const {
    return carom::detail::convertWord(trimWhiteSpace(*this), value) == std::errc();
}

void String::failConversion() const {
    carom::detail::fail("String::convertTo: \"{:.60}\" is not one value of the type asked for. "
                        "Use tryConvertTo to test the text first.",
                        c_str());
}

} // namespace SimTK::inline carom_abi
