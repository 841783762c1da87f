// The Xml classes as text.
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/files/detail/WholeFile.h"
#include "SimTKcommon/xml/detail/XmlNode.h"

#include <pugixml.hpp>

namespace SimTK::inline carom_abi::Xml {

using carom::detail::XmlNode;

namespace {

void appendUnknown(const std::string& contents, pugi::xml_node parent) {
    const std::string tag = fmt::format("<{}>", contents);
    pugi::xml_document parsed;
    if (!parsed.load_string(tag.c_str(), pugi::parse_full | pugi::parse_fragment) ||
        !parent.append_copy(parsed.first_child()))
        carom::detail::fail("Xml: {} would not be well-formed where it is. Make it a processing "
                            "instruction, or a DOCTYPE at the top.",
                            carom::detail::printable(tag, 60));
}

pugi::xml_node appendCopy(const XmlNode& node, pugi::xml_node parent) {
    const char* const text = node.text.c_str();
    if (node.type == ElementNode) return parent.append_child(text);
    if (node.type == UnknownNode) appendUnknown(node.text, parent);
    else if (node.type == NoNode) parent.append_attribute(text).set_value(node.value.c_str());
    else if (node.isVerbatim && node.text.find("]]>") == String::npos)
        parent.append_child(pugi::node_cdata).set_value(text);
    else
        parent.append_child(node.type == TextNode ? pugi::node_pcdata : pugi::node_comment)
            .set_value(text);
    return {};
}

String printXml(pugi::xml_node node, const char* indent, bool compact) {
    std::ostringstream text;
    node.print(text, indent, compact ? pugi::format_raw : pugi::format_indent, pugi::encoding_utf8);
    return text.str();
}

template <class Part> std::ostream& streamXml(std::ostream& out, const Part& part) {
    String text;
    part.writeToString(text);
    return out << text;
}

} // namespace

void Attribute::writeToString(String& out) const {
    pugi::xml_document holder;
    appendCopy(node(), holder.append_child("a"));
    out = printXml(holder, "", true);
    out = out.substr(3, out.size() - 5); // Between "<a " and "/>".
}

void Node::writeToString(String& out, bool compact) const {
    pugi::xml_document holder;
    carom::detail::forEachXmlDescendant(node(), appendCopy(node(), holder), appendCopy);
    out = printXml(holder, "    ", compact);
    if (out.ends_with('\n') && node().type != TextNode) out.pop_back();
}

void Document::writeToString(String& text, bool compact) const {
    pugi::xml_document holder;
    pugi::xml_node declaration = holder.append_child(pugi::node_declaration);
    declaration.append_attribute("version").set_value(version_.c_str());
    declaration.append_attribute("encoding").set_value("UTF-8");
    if (!isStandalone_) declaration.append_attribute("standalone").set_value("no");
    carom::detail::forEachXmlDescendant(top_.node(), holder.root(), appendCopy);
    text = printXml(holder, indent_.c_str(), compact);
}

void Document::writeToFile(const String& path) const {
    carom::detail::replaceFile(path.c_str(), [&](std::ostream& out) { out << *this; });
}

std::ostream& operator<<(std::ostream& out, const Attribute& attribute) {
    return streamXml(out, attribute);
}
std::ostream& operator<<(std::ostream& out, const Node& node) { return streamXml(out, node); }
std::ostream& operator<<(std::ostream& out, const Document& document) {
    return streamXml(out, document);
}

} // namespace SimTK::inline carom_abi::Xml
