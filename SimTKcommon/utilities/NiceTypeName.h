// The names of types, as Simbody spells them.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <string>
#include <typeinfo>

namespace SimTK::inline carom_abi {

std::string demangle(const char* name);
/// Without inline namespaces, and with spaces only between words.
std::string canonicalizeTypeName(std::string name);
/// With braces in place of angle brackets, and back.
std::string encodeTypeNameForXML(std::string name);
std::string decodeXMLTypeName(std::string name);

template <class T> struct NiceTypeName {
    static const char* name() { return namestr().c_str(); }
    static const std::string& namestr() {
        static const std::string text = canonicalizeTypeName(demangle(typeid(T).name()));
        return text;
    }
    static const std::string& xmlstr() {
        static const std::string text = encodeTypeNameForXML(namestr());
        return text;
    }
};

} // namespace SimTK::inline carom_abi
