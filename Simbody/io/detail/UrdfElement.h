// One element of a URDF file, whose values are read with errors that name it and its line.
#pragma once

#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/mechanics/Transform.h"
#include "Simbody/io/detail/AttributeReader.h"

#include <span>

namespace carom::detail {

/// It may be absent, and then gives the defaults.
class UrdfElement {
public:
    UrdfElement(const XmlFile& file, pugi::xml_node node) : file_(&file), node_(node) {}

    explicit operator bool() const { return bool(node_); }
    std::string_view tag() const { return node_.name(); }
    UrdfElement child(const char* tag) const { return {*file_, node_.child(tag)}; }
    UrdfElement requiredChild(const char* tag) const;
    /// All of them, if no tag is given.
    std::vector<UrdfElement> children(const char* tag = nullptr) const;

    bool has(const char* attribute) const { return bool(node_.attribute(attribute)); }
    /// It must be there.
    std::string text(const char* attribute) const;
    /// A default of NaN makes the attribute required.
    template <int N>
    Vec<N> numbers(const char* attribute, const Vec<N>& byDefault = Vec<N>(NaN)) const {
        Vec<N> values = byDefault;
        if (has(attribute) || isNaN(values[0])) readNumbers(attribute, {&values[0], N});
        return values;
    }
    Real number(const char* attribute, Real byDefault = NaN) const {
        return numbers(attribute, Vec<1>(byDefault))[0];
    }
    /// The same, but it may be infinite.
    Real bound(const char* attribute, Real byDefault) const;
    /// That which its <origin> gives.
    Transform origin() const;

    /// Such as `arm.urdf, line 4: <mass> of link "hand"`, and then the rest.
    template <class... Args>
    std::string remark(fmt::format_string<const Args&...> format, const Args&... args) const {
        return fmt::format("{}: {} {}", file_->placeOf(node_.name()), describe(),
                           fmt::format(format, args...));
    }
    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<const Args&...> format, const Args&... args) const {
        detail::fail("{}", remark(format, args...));
    }
    [[noreturn]] void failAsXacro() const;
    void refuseXacroInAttributes() const;

private:
    void readNumbers(const char* attribute, std::span<Real> values) const;
    std::string describe() const;

    const XmlFile* file_;
    pugi::xml_node node_;
};

} // namespace carom::detail
