// An XML file as editors save it, whose parts know their lines.
#pragma once

#include <pugixml.hpp>

#include <string>
#include <vector>

namespace carom::detail {

class XmlFile {
public:
    XmlFile(std::string_view bytes, std::string name, unsigned options = pugi::parse_default);

    const pugi::xml_document& document() const { return document_; }

    /// In the order of the file.
    const std::vector<pugi::xml_node>& elements() const { return elements_; }
    /// Such as "run.xml, line 4", for the name() of one of its elements or attributes.
    std::string placeOf(const char* name) const { return placeAt(name - text_.data()); }

private:
    std::string placeAt(std::ptrdiff_t offset) const;

    std::string name_;
    std::string text_; // UTF-8, which the document is parsed within.
    std::vector<std::ptrdiff_t> lineEnds_;
    pugi::xml_document document_;
    std::vector<pugi::xml_node> elements_;
};

} // namespace carom::detail
