#include "SimTKcommon/values/Serialize.h"

#include <cctype>

namespace carom::detail {

bool isAtEnd(std::istream& in) { return in.eof() || (in >> std::ws).eof(); }

bool skipCharacter(std::istream& in, char wanted) {
    return !isAtEnd(in) && in.peek() == wanted && in.ignore();
}

bool readListWord(std::istream& in, String& word) {
    word.clear();
    if (isAtEnd(in)) return false;
    constexpr std::string_view punctuation = ",()[]{}";
    for (int c = in.peek(); c != EOF && std::isspace(c) == 0 &&
                            punctuation.find(static_cast<char>(c)) == std::string_view::npos;
         c = in.peek())
        word += static_cast<char>(in.get());
    return !word.empty();
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

bool readOneTokenUnformatted(std::istream& in, String& token) {
    return static_cast<bool>(in >> static_cast<std::string&>(token));
}

} // namespace SimTK::inline carom_abi
