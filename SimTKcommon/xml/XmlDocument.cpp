// A Document, and its reading.
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/files/detail/WholeFile.h"
#include "SimTKcommon/xml/detail/XmlFile.h"
#include "SimTKcommon/xml/detail/XmlNode.h"

#include <atomic>

namespace SimTK::inline carom_abi::Xml {

using carom::detail::fail, carom::detail::XmlFile, carom::detail::XmlNode;

namespace {

std::atomic<bool> condensesWhiteSpace = true;

String condensed(std::string_view text) {
    String result;
    for (const char c : text) {
        if (c != ' ' && c != '\t' && c != '\n' && c != '\r') result += c;
        else if (!result.empty() && result.back() != ' ') result += ' ';
    }
    if (result.ends_with(' ')) result.pop_back();
    return result;
}

/// A second pass, so that white space which was escaped is not condensed.
String unescaped(const String& text) {
    if (text.find('&') == String::npos) return text;
    std::string tagless;
    for (const char c : text) tagless += c == '<' ? "&lt;" : std::string(1, c);
    pugi::xml_document parsed;
    parsed.load_string(tagless.c_str(), pugi::parse_fragment | pugi::parse_escapes);
    return parsed.child_value();
}

Element makeTop() {
    const auto top = std::make_shared<XmlNode>(NoNode, "");
    return Element(top.get());
}

/// Checks the limits, before anything is copied.
class Surveyor : public pugi::xml_tree_walker {
public:
    explicit Surveyor(const XmlFile& file) : file_(file) {}

    bool for_each(pugi::xml_node& node) override {
        if (node.type() == pugi::node_element) {
            lastTag_ = node.name();
            if (depth() >= Document::MaxDepth)
                fail("{}: elements are nested more than {} deep. Flatten them.",
                     file_.placeOf(lastTag_), Document::MaxDepth);
        }
        names_.clear();
        for (const pugi::xml_attribute attribute : node.attributes())
            names_.emplace_back(attribute.name());
        count_ += 1 + std::ssize(names_);
        if (count_ > Document::MaxNodes)
            fail("{}: there are more than {} nodes and attributes. Split the document.",
                 lastTag_ ? file_.placeOf(lastTag_) : "Xml", Document::MaxNodes);
        std::ranges::sort(names_);
        if (const auto twice = std::ranges::adjacent_find(names_); twice != names_.end())
            fail("{}: the attribute {} is given twice. Keep one.", file_.placeOf(node.name()),
                 carom::detail::printable(*twice, 60));
        return true;
    }

private:
    const XmlFile& file_;
    const char* lastTag_ = nullptr;
    std::ptrdiff_t count_ = 0;
    std::vector<std::string_view> names_;
};

class Copier : public pugi::xml_tree_walker {
public:
    explicit Copier(XmlNode& top) : parents_{&top} {}

    bool for_each(pugi::xml_node& node) override {
        parents_.resize(depth() + 1);
        XmlNode& parent = *parents_.back();
        switch (node.type()) {
        case pugi::node_element:
            parents_.push_back(&parent.append(ElementNode, node.name()));
            for (const pugi::xml_attribute attribute : node.attributes())
                parents_.back()->append(NoNode, attribute.name()).value =
                    unescaped(attribute.value());
            break;
        case pugi::node_pcdata: addText(parent, node.value()); break;
        case pugi::node_cdata: parent.append(TextNode, node.value()).isVerbatim = true; break;
        case pugi::node_comment: parent.append(CommentNode, node.value()); break;
        case pugi::node_doctype:
            parent.append(UnknownNode, fmt::format("!DOCTYPE {}", node.value()));
            break;
        case pugi::node_pi:
            parent.append(UnknownNode, fmt::format("?{} {}?", node.name(), node.value()));
            break;
        default: break;
        }
        return true;
    }

private:
    static void addText(XmlNode& parent, const char* escaped) {
        const bool condenses = condensesWhiteSpace;
        XmlNode& added =
            parent.append(TextNode, unescaped(condenses ? condensed(escaped) : String(escaped)));
        added.isVerbatim = condenses && added.text != condensed(added.text);
    }

    std::vector<XmlNode*> parents_;
};

/// Moves everything from the first element or text to the last into one element.
void gatherUnderRoot(Element& top) {
    const Array_<Node> content = top.getAllNodes(NoJunkNodes);
    if (content.size() == 1) return;
    Element root("_Root");
    top.insertNodeBefore(node_iterator(content.front()), root);
    while (!content.back().hasParentElement())
        root.appendNode(top.removeNode(++node_iterator(root)));
}

Node requireBesideRoot(const Node& node) {
    if ((node.getNodeType() & NoJunkNodes) != 0)
        carom::detail::failArgument("Xml: {} cannot come or go at the top of a Document, which has "
                                    "one element and no text. "
                                    "Change the root element's children.",
                                    node.node().describe());
    return node;
}

} // namespace

Document::Document() : top_(makeTop()), version_("1.0"), encoding_("UTF-8"), indent_("    ") {
    top_.appendNode(Element("_Root"));
}
Document::Document(const String& path) : Document() { readFromFile(path); }
Document::Document(const Document& other) { *this = other; }
Document::~Document() = default;

Document& Document::operator=(const Document& other) {
    if (this == &other) return *this;
    top_ = Element(&other.top_.Node::clone().node());
    version_ = other.version_;
    encoding_ = other.encoding_;
    indent_ = other.indent_;
    isStandalone_ = other.isStandalone_;
    return *this;
}

void Document::readFromFile(const String& path) {
    read(carom::detail::readStartOfFile(path.c_str(), MaxBytes + 1), path);
}
void Document::readFromString(const String& text) { read(text, "The XML text"); }

void Document::read(std::string_view bytes, const std::string& name) {
    if (bytes.size() > MaxBytes) fail("{} is larger than {} MiB. Split it.", name, MaxBytes >> 20);
    // A node needs a '<', or follows one that ends a tag. The parser would take 64 bytes for each.
    if (std::ranges::count(bytes, '<') > 2L * MaxNodes)
        fail("{} has more than {} nodes. Split it.", name, MaxNodes);
    const XmlFile file(bytes, name,
                       (pugi::parse_full | pugi::parse_fragment) & ~pugi::parse_escapes);
    if (file.elements().empty())
        fail("{} has no XML element. Check that it is the right one.", name);

    pugi::xml_node parsed = file.document();
    Surveyor surveyor(file);
    parsed.traverse(surveyor);
    Element top = makeTop();
    Copier copier(top.node());
    parsed.traverse(copier);
    gatherUnderRoot(top);

    top_ = top;
    const pugi::xml_node declaration = parsed.find_child(
        [](pugi::xml_node node) { return node.type() == pugi::node_declaration; });
    version_ = declaration.attribute("version").as_string("1.0");
    encoding_ = declaration.attribute("encoding").as_string("UTF-8");
    isStandalone_ = declaration.attribute("standalone").as_bool(true);
}

void Document::setXmlCondenseWhiteSpace(bool condenses) { condensesWhiteSpace = condenses; }
bool Document::isXmlWhiteSpaceCondensed() { return condensesWhiteSpace; }

Element Document::getRootElement() const { return top_.getOptionalElement(""); }
const String& Document::getRootTag() const { return getRootElement().getElementTag(); }
void Document::setRootTag(const String& tag) { getRootElement().setElementTag(tag); }

void Document::insertTopLevelNodeAfter(const node_iterator& position, const Node& node) {
    top_.insertNodeAfter(position, requireBesideRoot(node));
}
void Document::insertTopLevelNodeBefore(const node_iterator& position, const Node& node) {
    top_.insertNodeBefore(position, requireBesideRoot(node));
}
Node Document::removeTopLevelNode(const node_iterator& position) {
    requireBesideRoot(*position);
    return top_.removeNode(position);
}
node_iterator Document::node_begin(NodeType allowed) const { return top_.node_begin(allowed); }
node_iterator Document::node_end() const { return {}; }

} // namespace SimTK::inline carom_abi::Xml
