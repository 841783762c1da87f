// The attributes of XML elements, as people type them.
#pragma once

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/xml/detail/XmlFile.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace carom::detail {

/// The no-break space is one of them.
inline constexpr std::string_view XmlSpaces = " \t\r\n\xC2\xA0";

std::string_view trimmed(std::string_view text);
/// NaN unless it is a finite number. The exponent may be marked with Fortran's D.
Real parseNumber(std::string_view given);
/// In lower case, with no white space, underscores or hyphens: how names and keywords are compared.
std::string foldKeyword(std::string_view text);

/// Hands out the attributes of an element. Each goes by any of several names.
class AttributeReader {
public:
    using Names = std::initializer_list<const char*>;
    enum class Range { Any, NotNegative, Positive };

    AttributeReader(const XmlFile& file, pugi::xml_node element);

    // These leave the value alone if the attribute is absent.
    template <class Target> void read(Names names, Target& value, Range range = Range::Positive) {
        if (const pugi::xml_attribute found = take(names)) value = toNumber(found, range);
    }
    template <class Target> void readInteger(Names names, Target& value, int least, int most) {
        if (const pugi::xml_attribute found = take(names)) value = toInteger(found, least, most);
    }
    template <class Value>
    void readChoice(Names names, Value& value,
                    std::initializer_list<std::pair<const char*, Value>> choices) {
        const pugi::xml_attribute found = take(names);
        if (!found) return;
        std::string list;
        for (const auto& [keyword, meaning] : choices) {
            if (foldKeyword(keyword) == foldKeyword(found.value())) return void(value = meaning);
            list += fmt::format("{}{}", list.empty() ? "" : ", ", keyword);
        }
        refuse(found, "one of " + list);
    }

    /// Those that nobody has asked for.
    const std::vector<pugi::xml_attribute>& unread() const { return unread_; }

private:
    pugi::xml_attribute take(Names names);
    Real toNumber(pugi::xml_attribute attribute, Range range) const;
    int toInteger(pugi::xml_attribute attribute, int least, int most) const;
    [[noreturn]] void refuse(pugi::xml_attribute attribute, const std::string& wanted) const;

    const XmlFile* file_;
    std::vector<pugi::xml_attribute> unread_;
};

} // namespace carom::detail
