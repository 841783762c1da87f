// Attributes, nodes and elements.
#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/xml/detail/XmlNode.h"

namespace SimTK::inline carom_abi::Xml {

using carom::detail::fail, carom::detail::failArgument, carom::detail::XmlNode;

namespace {

String requireXmlName(const String& name) {
    const auto mayStart = [](unsigned char c) {
        return std::isalpha(c) != 0 || c == '_' || c == ':' || c > 127;
    };
    const auto mayFollow = [&](unsigned char c) {
        return mayStart(c) || std::isdigit(c) != 0 || c == '-' || c == '.';
    };
    if (!mayStart(name[0]) || !std::all_of(name.begin(), name.end(), mayFollow))
        failArgument(
            "Xml: \"{}\" cannot be a tag or an attribute's name. Start with a letter, and go on "
            "with letters, digits, '_', '-' or '.'.",
            carom::detail::printable(name, 60));
    return name;
}

XmlNode* findFirst(const XmlNode::List& list, int types, const String& name = {}) {
    for (const auto& node : list)
        if ((node->type == NoNode || (node->type & types) != 0) &&
            (name.empty() || node->text == name))
            return node.get();
    return nullptr;
}

XmlNode& requireChildAt(const XmlNode& parent, const node_iterator& position) {
    XmlNode& child = position->node();
    if (child.parent != &parent)
        failArgument("Xml: the iterator is at {}, which is no child of {}. Give one of its own.",
                     child.describe(), parent.describe());
    return child;
}

void insertChild(XmlNode& parent, const node_iterator& position, int offset, const Node& node) {
    XmlNode& child = node.node();
    const XmlNode* top = &parent;
    while (!child.children.empty() && top->parent) top = top->parent;
    if (child.parent || top == &child)
        failArgument("Xml: {} is in a tree already. Remove it first, or insert its clone().",
                     child.describe());
    parent.insert(position->isValid() ? std::next(requireChildAt(parent, position).place, offset)
                                      : parent.children.end(),
                  child.shared_from_this());
}

XmlNode* findValueText(const Element& element) {
    if (!element.isValueElement())
        fail("Xml: {} holds elements or several texts, and so has no value. Read its children.",
             element.node().describe());
    return findFirst(element.node().children, TextNode);
}

} // namespace

String getNodeTypeAsString(NodeType type) {
    if (type == NoNode) return "NoNode";
    if (type == NoJunkNodes) return "NoJunkNodes";
    if (type == JunkNodes) return "JunkNodes";
    if (type == AnyNodes) return "AnyNodes";
    String names;
    for (int bit = 1;
         const char* name : {"ElementNode", "TextNode", "CommentNode", "UnknownNode"}) {
        if ((type & bit) != 0) names.append(names.empty() ? "" : "|").append(name);
        bit *= 2;
    }
    return names;
}

Attribute::Attribute(const String& name, const String& value) {
    node_ = std::make_shared<XmlNode>(NoNode, requireXmlName(name));
    setValue(value);
}

const String& Attribute::getName() const { return node().text; }
const String& Attribute::getValue() const { return node().value; }
Attribute& Attribute::setName(const String& name) {
    if (name != getName() && node().parent &&
        findFirst(node().parent->attributes, NoNode, requireXmlName(name)))
        failArgument("Xml: {} has an attribute \"{}\" already. Erase that first.",
                     node().parent->describe(), name.c_str());
    node().text = requireXmlName(name);
    return *this;
}
Attribute& Attribute::setValue(const String& value) {
    node().value = value;
    return *this;
}

Node::Node(NodeType type, const String& text) {
    node_ = std::make_shared<XmlNode>(type, type == ElementNode ? requireXmlName(text) : text);
}

Node Node::clone() const {
    const Node copy(node().type, node().text);
    carom::detail::forEachXmlDescendant(
        node(), &copy.node(), [](const XmlNode& original, XmlNode* parent) {
            XmlNode& made = parent->append(original.type, original.text);
            made.value = original.value;
            made.isVerbatim = original.isVerbatim;
            return &made;
        });
    return Node(&copy.node());
}

NodeType Node::getNodeType() const { return isValid() ? node().type : NoNode; }
const String& Node::getNodeText() const { return node().text; }
bool Node::isTopLevelNode() const { return isValid() && node().parent && !hasParentElement(); }
bool Node::hasParentElement() const {
    return isValid() && node().parent && node().parent->type == ElementNode;
}

Element Node::getParentElement() const {
    if (!hasParentElement())
        fail("Xml: {} is in no element. Ask hasParentElement() first.", node().describe());
    return Element(node().parent);
}

void Node::requireType(NodeType type) const {
    if (getNodeType() != type)
        failArgument("Xml: a node of the type {} was used as one of the type {}. Ask isA() first.",
                     getNodeTypeAsString().c_str(), Xml::getNodeTypeAsString(type).c_str());
}

Element::Element(const String& tag, const String& value) : Element(tag) {
    if (!value.empty()) setValue(value);
}

void Element::setElementTag(const String& tag) { node().text = requireXmlName(tag); }

void Element::insertNodeBefore(const node_iterator& position, const Node& node) {
    insertChild(this->node(), position, 0, node);
}
void Element::insertNodeAfter(const node_iterator& position, const Node& node) {
    insertChild(this->node(), position, 1, node);
}
void Element::appendNode(const Node& node) { insertNodeAfter(node_end(), node); }

Node Element::removeNode(const node_iterator& position) {
    Node removed(&requireChildAt(node(), position));
    removed.node().leaveParent();
    return removed;
}

bool Element::isValueElement() const {
    return !hasNode(ElementNode) && std::distance(node_begin(TextNode), node_end()) <= 1;
}

const String& Element::getValue() const {
    static const String none;
    const XmlNode* const text = findValueText(*this);
    return text ? text->text : none;
}
String& Element::updValue() {
    XmlNode* const text = findValueText(*this);
    return (text ? *text : node().append(TextNode, "")).text;
}

const String& Element::getRequiredElementValue(const String& tag) const {
    return getRequiredElement(tag).getValue();
}
String Element::getOptionalElementValue(const String& tag, const String& otherwise) const {
    return hasElement(tag) ? getRequiredElementValue(tag) : otherwise;
}

bool Element::hasAttribute(const String& name) const {
    return getOptionalAttribute(name).isValid();
}

void Element::setAttributeValue(const String& name, const String& value) {
    const Attribute known = getOptionalAttribute(requireXmlName(name));
    (known.isValid() ? known.node() : node().append(NoNode, name)).value = value;
}
void Element::eraseAttribute(const String& name) {
    if (const Attribute known = getOptionalAttribute(name); known.isValid())
        known.node().leaveParent();
}

Attribute Element::getOptionalAttribute(const String& name) const {
    return Attribute(name.empty() ? nullptr : findFirst(node().attributes, NoNode, name));
}
Attribute Element::getRequiredAttribute(const String& name) const {
    if (!hasAttribute(name))
        fail("Xml: {} has no attribute \"{}\". Add it.", node().describe(), name.c_str());
    return getOptionalAttribute(name);
}
const String& Element::getRequiredAttributeValue(const String& name) const {
    return getRequiredAttribute(name).getValue();
}
String Element::getOptionalAttributeValue(const String& name, const String& otherwise) const {
    return hasAttribute(name) ? getRequiredAttributeValue(name) : otherwise;
}

Array_<Attribute> Element::getAllAttributes() const { return {attribute_begin(), attribute_end()}; }
attribute_iterator Element::attribute_begin() const {
    return attribute_iterator(Attribute(findFirst(node().attributes, NoNode)));
}
attribute_iterator Element::attribute_end() const { return {}; }

bool Element::hasElement(const String& tag) const { return getOptionalElement(tag).isValid(); }
bool Element::hasNode(NodeType allowed) const {
    return findFirst(node().children, allowed) != nullptr;
}

Element Element::getOptionalElement(const String& tag) const {
    return Element(findFirst(node().children, ElementNode, tag));
}
Element Element::getRequiredElement(const String& tag) const {
    if (!hasElement(tag))
        fail("Xml: {} has no element <{}>. Add it.", node().describe(), tag.c_str());
    return getOptionalElement(tag);
}

Array_<Element> Element::getAllElements(const String& tag) const {
    return {element_begin(tag), element_end()};
}
Array_<Node> Element::getAllNodes(NodeType allowed) const {
    return {node_begin(allowed), node_end()};
}
element_iterator Element::element_begin(const String& tag) const {
    return element_iterator(getOptionalElement(tag), ElementNode, tag);
}
element_iterator Element::element_end() const { return {}; }
node_iterator Element::node_begin(NodeType allowed) const {
    return node_iterator(Node(findFirst(node().children, allowed)), allowed);
}
node_iterator Element::node_end() const { return {}; }

} // namespace SimTK::inline carom_abi::Xml
