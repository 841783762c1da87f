#include "Simbody/io/detail/UrdfElement.h"

namespace carom::detail {

UrdfElement UrdfElement::requiredChild(const char* tag) const {
    const UrdfElement found = child(tag);
    if (!found) fail("has no <{}>. Give it one.", tag);
    return found;
}

std::vector<UrdfElement> UrdfElement::children(const char* tag) const {
    std::vector<UrdfElement> found;
    for (const pugi::xml_node node : node_.children())
        if (node.type() == pugi::node_element && (!tag || std::string_view(tag) == node.name()))
            found.emplace_back(*file_, node);
    return found;
}

std::string UrdfElement::text(const char* attribute) const {
    const std::string_view value = trimmed(node_.attribute(attribute).value());
    if (value.empty()) fail("has no {}. Give it one.", attribute);
    if (value.find("${") != value.npos) failAsXacro();
    return std::string(value);
}

void UrdfElement::readNumbers(const char* attribute, std::span<Real> values) const {
    const std::string whole = text(attribute);
    if (whole.find("$(") != whole.npos) failAsXacro();
    std::string_view rest = whole;
    for (Real& value : values) {
        const std::string_view word = rest.substr(0, rest.find_first_of(XmlSpaces));
        rest = trimmed(rest.substr(word.size()));
        value = parseNumber(word);
        if (isNaN(value) || (&value == &values.back() && !rest.empty()))
            fail("has {}=\"{}\". Give {}.", attribute, printable(whole, 60),
                 values.size() == 1
                     ? "a finite number, such as 0.5 or 1e-3"
                     : fmt::format("{} finite numbers, with spaces between them", values.size()));
    }
}

Real UrdfElement::bound(const char* attribute, Real byDefault) const {
    const std::string_view value = trimmed(node_.attribute(attribute).value());
    const std::string word = foldKeyword(value.substr(value.starts_with('+') ? 1 : 0));
    if (word == "inf" || word == "infinity") return value.starts_with('-') ? -Infinity : Infinity;
    return number(attribute, byDefault);
}

// Roll, pitch and yaw turn about the parent's fixed axes, in that order.
Transform UrdfElement::origin() const {
    const UrdfElement own = child("origin");
    const Vec3 angles = own.numbers("rpy", Vec3(0));
    return {Rotation(SpaceRotationSequence, angles[0], XAxis, angles[1], YAxis, angles[2], ZAxis),
            own.numbers("xyz", Vec3(0))};
}

// Files that are otherwise expanded often keep a $(find package) in the name of a mesh.
void UrdfElement::refuseXacroInAttributes() const {
    for (const pugi::xml_attribute& attribute : node_.attributes()) {
        const std::string_view name = attribute.name(), value = attribute.value();
        if (value.find("${") != value.npos ||
            (name != "filename" && value.find("$(") != value.npos))
            failAsXacro();
    }
}

void UrdfElement::failAsXacro() const {
    fail("is xacro that has not been expanded. Expand the file first, as by: xacro FILE -o "
         "robot.urdf");
}

std::string UrdfElement::describe() const {
    pugi::xml_node owner = node_;
    while (owner.parent().parent().parent()) owner = owner.parent();
    std::string own = fmt::format("<{}>", printable(node_.name(), 60));
    if (!owner.attribute("name") || tag() == "robot") return own;
    const std::string named = fmt::format("{} \"{}\"", printable(owner.name(), 60),
                                          printable(owner.attribute("name").value(), 100));
    return owner == node_ ? named : own + " of " + named;
}

} // namespace carom::detail
