#include "Simbody/io/detail/AttributeReader.h"

#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/files/detail/Words.h"
#include "SimTKcommon/values/Scalar.h"

namespace carom::detail {

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(XmlSpaces), text.size()));
    return text.substr(0, text.find_last_not_of(XmlSpaces) + 1);
}

Real parseNumber(std::string_view given) {
    std::string text(trimmed(given));
    std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
    const Real value = numberOfWord<Real>(text).value_or(NaN);
    return std::isfinite(value) ? value : NaN;
}

std::string foldKeyword(std::string_view text) {
    std::string folded;
    for (const char c : trimmed(text))
        if (c != ' ' && c != '_' && c != '-')
            folded += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return folded;
}

AttributeReader::AttributeReader(const XmlFile& file, pugi::xml_node element) : file_(&file) {
    for (const pugi::xml_attribute attribute : element.attributes()) unread_.push_back(attribute);
}

pugi::xml_attribute AttributeReader::take(Names names) {
    pugi::xml_attribute found;
    std::erase_if(unread_, [&](pugi::xml_attribute attribute) {
        const std::string folded = foldKeyword(attribute.name());
        if (std::ranges::find(names, folded, foldKeyword) == names.end()) return false;
        if (found)
            fail("{}: {} is given twice. Keep one.", file_->placeOf(attribute.name()),
                 *names.begin());
        found = attribute;
        return true;
    });
    return found;
}

Real AttributeReader::toNumber(pugi::xml_attribute attribute, Range range) const {
    const Real value = parseNumber(attribute.value());
    if (range == Range::Positive && !(value > 0))
        refuse(attribute, "a number above zero, such as 0.01 or 1E-6");
    if (range == Range::NotNegative && !(value >= 0))
        refuse(attribute, "a number that is zero or more, such as 0.01 or 1E-6");
    if (std::isnan(value)) refuse(attribute, "a number, such as 2.5 or 1E-6");
    return value;
}

int AttributeReader::toInteger(pugi::xml_attribute attribute, int least, int most) const {
    const Real value = parseNumber(attribute.value());
    if (!(value >= least && value <= most) || value != std::floor(value))
        refuse(attribute, fmt::format("a whole number from {} to {}", least, most));
    return static_cast<int>(value);
}

void AttributeReader::refuse(pugi::xml_attribute attribute, const std::string& wanted) const {
    fail("{}: {} is \"{}\". Give {}.", file_->placeOf(attribute.name()),
         printable(attribute.name(), 60), printable(attribute.value(), 60), wanted);
}

} // namespace carom::detail
