#include "SimTKcommon/utilities/NiceTypeName.h"

#include <algorithm>
#include <cctype>
#include <memory>

#include <cxxabi.h>

namespace SimTK::inline carom_abi {

std::string demangle(const char* name) {
    const std::unique_ptr<char, void (*)(void*)> readable(
        abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
    return readable ? readable.get() : name;
}

std::string canonicalizeTypeName(std::string name) {
    for (const std::string_view hidden : {"carom_abi::", "__cxx11::", "__1::"})
        for (std::size_t at = name.find(hidden); at != std::string::npos;
             at = name.find(hidden, at))
            name.erase(at, hidden.size());
    for (std::size_t at = name.find("unsigned int"); at != std::string::npos;
         at = name.find("unsigned int", at))
        name.replace(at, std::size("unsigned int") - 1, "unsigned");
    const auto isInWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    std::string compact;
    for (std::size_t i = 0; i < name.size(); ++i)
        if (name[i] != ' ' || (i > 0 && isInWord(name[i - 1]) && isInWord(name[i + 1])))
            compact += name[i];
    return compact;
}

std::string encodeTypeNameForXML(std::string name) {
    std::ranges::replace(name, '<', '{');
    std::ranges::replace(name, '>', '}');
    return name;
}

std::string decodeXMLTypeName(std::string name) {
    std::ranges::replace(name, '{', '<');
    std::ranges::replace(name, '}', '>');
    return name;
}

} // namespace SimTK::inline carom_abi
