// XML documents in memory, with Simbody's interface. pugixml reads and writes them.
#pragma once

#include "SimTKcommon/values/Serialize.h"

#include <memory>

namespace carom::detail {

struct XmlNode;

/// Copies refer to one node, which lives while a handle or its parent holds it.
class XmlHandle {
public:
    XmlHandle() = default;
    explicit XmlHandle(XmlNode* node);

    bool isValid() const { return node_ != nullptr; }
    bool isOrphan() const;
    void clear() { node_.reset(); }
    void clearOrphan() { clear(); }
    bool operator==(const XmlHandle& other) const { return node_ == other.node_; }

    /// Throws for an empty handle.
    XmlNode& node() const;

protected:
    std::shared_ptr<XmlNode> node_;
};

/// The next sibling in a direction whose type is in the mask, and whose name is as given, if one
/// is.
XmlNode* findXmlSibling(const XmlHandle& from, bool forward, int types, const String& name);
[[noreturn]] void failXmlValue(const XmlHandle& holder, const String& value);

template <class T> void convertXmlValue(const XmlHandle& holder, const String& text, T& value) {
    if (!text.tryConvertTo(value)) failXmlValue(holder, text);
}

/// Walks over siblings. Past either end it equals one that was made by default.
template <class Item> class XmlIterator {
public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = Item;
    using difference_type = std::ptrdiff_t;
    using pointer = Item*;
    using reference = Item&;

    XmlIterator() = default;
    explicit XmlIterator(const Item& item, int types = -1, const String& name = {})
        : item_(item), types_(types), name_(name) {}
    template <std::derived_from<Item> Other>
    XmlIterator(const XmlIterator<Other>& other) : item_(*other) {}

    Item& operator*() const { return item_; }
    Item* operator->() const { return &item_; }
    XmlIterator& operator++() { return step(true); }
    XmlIterator& operator--() { return step(false); }
    XmlIterator operator++(int) { return std::exchange(*this, ++XmlIterator(*this)); }
    XmlIterator operator--(int) { return std::exchange(*this, --XmlIterator(*this)); }
    template <class Other> bool operator==(const XmlIterator<Other>& other) const {
        return item_.XmlHandle::operator==(*other);
    }

private:
    XmlIterator& step(bool forward) {
        static_cast<XmlHandle&>(item_) = XmlHandle(findXmlSibling(item_, forward, types_, name_));
        return *this;
    }

    mutable Item item_;
    int types_ = -1;
    String name_;
};

} // namespace carom::detail

namespace SimTK::inline carom_abi::Xml {

enum NodeType {
    NoNode = 0,
    ElementNode = 1,
    TextNode = 2,
    CommentNode = 4,
    UnknownNode = 8,
    NoJunkNodes = ElementNode | TextNode,
    JunkNodes = CommentNode | UnknownNode,
    AnyNodes = NoJunkNodes | JunkNodes
};
String getNodeTypeAsString(NodeType type);

class Attribute;
class Node;
class Element;
using attribute_iterator = carom::detail::XmlIterator<Attribute>;
using node_iterator = carom::detail::XmlIterator<Node>;
using element_iterator = carom::detail::XmlIterator<Element>;

class Attribute : public carom::detail::XmlHandle {
public:
    using XmlHandle::XmlHandle;
    Attribute(const String& name, const String& value);

    const String& getName() const;
    const String& getValue() const;
    Attribute& setName(const String& name);
    Attribute& setValue(const String& value);
    void writeToString(String& out) const;
};

class Node : public carom::detail::XmlHandle {
public:
    using XmlHandle::XmlHandle;

    /// An orphan, with copies of all that this holds.
    Node clone() const;
    NodeType getNodeType() const;
    String getNodeTypeAsString() const { return Xml::getNodeTypeAsString(getNodeType()); }
    bool isTopLevelNode() const;
    bool hasParentElement() const;
    Element getParentElement() const;
    /// An element's tag, or the contents of any other node.
    const String& getNodeText() const;
    void writeToString(String& out, bool compact = false) const;

protected:
    Node(NodeType type, const String& text);
    void requireType(NodeType type) const;
};

} // namespace SimTK::inline carom_abi::Xml

namespace carom::detail {

template <class Derived, Xml::NodeType Type> class XmlNodeOf : public Xml::Node {
public:
    using Node::Node;
    explicit XmlNodeOf(const String& text) : Node(Type, text) {}

    Derived clone() const { return getAs(Node::clone()); }
    static bool isA(const Node& node) { return node.getNodeType() == Type; }
    static const Derived& getAs(const Node& node) {
        const auto& typed = static_cast<const Derived&>(node);
        typed.requireType(Type);
        return typed;
    }
    static Derived& getAs(Node& node) { return const_cast<Derived&>(getAs(std::as_const(node))); }
};

} // namespace carom::detail

namespace SimTK::inline carom_abi::Xml {

/// A value element holds no element, and at most one piece of text, which is its value.
class Element : public carom::detail::XmlNodeOf<Element, ElementNode> {
public:
    using XmlNodeOf::XmlNodeOf;
    Element(const String& tag, const String& value);
    template <class T> Element(const String& tag, const T& value) : Element(tag, String(value)) {}
    template <class T>
    Element(const String& tag, const T& value, int precision)
        : Element(tag, String(value, precision)) {}

    const String& getElementTag() const { return getNodeText(); }
    void setElementTag(const String& tag);

    // The node must be an orphan. At node_end(), both insertions append.
    void insertNodeBefore(const node_iterator& position, const Node& node);
    void insertNodeAfter(const node_iterator& position, const Node& node);
    void appendNode(const Node& node);
    void eraseNode(const node_iterator& position) { removeNode(position); }
    Node removeNode(const node_iterator& position);

    bool isValueElement() const;
    const String& getValue() const;
    String& updValue();
    void setValue(const String& value) { updValue() = value; }
    template <class T> void setValueAs(const T& value) { setValue(String(value)); }
    template <class T> void setValueAs(const T& value, int precision) {
        setValue(String(value, precision));
    }
    template <class T> void getValueAs(T& value) const {
        carom::detail::convertXmlValue(*this, getValue(), value);
    }
    template <class T> T getValueAs() const {
        T value{};
        getValueAs(value);
        return value;
    }

    const String& getRequiredElementValue(const String& tag) const;
    String getOptionalElementValue(const String& tag, const String& otherwise = {}) const;
    template <class T> T getRequiredElementValueAs(const String& tag) const {
        return getRequiredElement(tag).getValueAs<T>();
    }
    template <class T> T getOptionalElementValueAs(const String& tag, const T& otherwise) const {
        return hasElement(tag) ? getRequiredElementValueAs<T>(tag) : otherwise;
    }

    bool hasAttribute(const String& name) const;
    void setAttributeValue(const String& name, const String& value);
    void eraseAttribute(const String& name);
    Attribute getRequiredAttribute(const String& name) const;
    Attribute getOptionalAttribute(const String& name) const;
    const String& getRequiredAttributeValue(const String& name) const;
    String getOptionalAttributeValue(const String& name, const String& otherwise = {}) const;
    template <class T> T getRequiredAttributeValueAs(const String& name) const {
        const Attribute attribute = getRequiredAttribute(name);
        T value{};
        carom::detail::convertXmlValue(attribute, attribute.getValue(), value);
        return value;
    }
    template <class T> T getOptionalAttributeValueAs(const String& name, const T& otherwise) const {
        return hasAttribute(name) ? getRequiredAttributeValueAs<T>(name) : otherwise;
    }
    Array_<Attribute> getAllAttributes() const;
    attribute_iterator attribute_begin() const;
    attribute_iterator attribute_end() const;

    // These see its children. An empty tag stands for any.
    bool hasElement(const String& tag) const;
    bool hasNode(NodeType allowed = AnyNodes) const;
    Element getRequiredElement(const String& tag) const;
    Element getOptionalElement(const String& tag) const;
    Array_<Element> getAllElements(const String& tag = {}) const;
    Array_<Node> getAllNodes(NodeType allowed = AnyNodes) const;
    element_iterator element_begin(const String& tag = {}) const;
    element_iterator element_end() const;
    node_iterator node_begin(NodeType allowed = AnyNodes) const;
    node_iterator node_end() const;
};

class Text : public carom::detail::XmlNodeOf<Text, TextNode> {
public:
    using XmlNodeOf::XmlNodeOf;
    const String& getText() const { return getNodeText(); }
    String& updText() { return const_cast<String&>(getText()); }
};

class Comment : public carom::detail::XmlNodeOf<Comment, CommentNode> {
public:
    using XmlNodeOf::XmlNodeOf;
};

/// A document type or a processing instruction. Its contents are all between the angle brackets.
class Unknown : public carom::detail::XmlNodeOf<Unknown, UnknownNode> {
public:
    using XmlNodeOf::XmlNodeOf;
    Unknown(Element& parent, const String& contents) : Unknown(contents) {
        parent.appendNode(*this);
    }
    const String& getContents() const { return getNodeText(); }
    void setContents(const String& contents) { const_cast<String&>(getContents()) = contents; }
};

/// A value. It has one root element; text or several elements at the top get one named "_Root".
class Document {
public:
    // Reading refuses anything larger or deeper, and leaves the Document as it was.
    static constexpr int MaxBytes = 32 << 20;
    static constexpr int MaxNodes = 2'000'000; ///< Attributes count too.
    static constexpr int MaxDepth = 256;

    Document();
    explicit Document(const String& path);
    Document(const Document& other);
    Document& operator=(const Document& other);
    ~Document();
    void clear() { *this = Document(); }

    /// In UTF-8, UTF-16 or Latin-1, whatever the file declares.
    void readFromFile(const String& path);
    void readFromString(const String& text);
    // These write UTF-8.
    void writeToFile(const String& path) const;
    void writeToString(String& text, bool compact = false) const;
    void setIndentString(const String& indent) { indent_ = indent; }
    const String& getIndentString() const { return indent_; }
    /// By default, reading trims text and makes each run of white space in it one space.
    static void setXmlCondenseWhiteSpace(bool condenses);
    static bool isXmlWhiteSpaceCondensed();

    Element getRootElement() const;
    const String& getRootTag() const;
    void setRootTag(const String& tag);

    // Only comments and Unknown nodes come and go beside the root.
    void insertTopLevelNodeAfter(const node_iterator& position, const Node& node);
    void insertTopLevelNodeBefore(const node_iterator& position, const Node& node);
    void eraseTopLevelNode(const node_iterator& position) { removeTopLevelNode(position); }
    Node removeTopLevelNode(const node_iterator& position);
    node_iterator node_begin(NodeType allowed = AnyNodes) const;
    node_iterator node_end() const;

    String getXmlVersion() const { return version_; }
    String getXmlEncoding() const { return encoding_; }
    bool getXmlIsStandalone() const { return isStandalone_; }
    void setXmlVersion(const String& version) { version_ = version; }
    void setXmlEncoding(const String& encoding) { encoding_ = encoding; }
    void setXmlIsStandalone(bool isStandalone) { isStandalone_ = isStandalone; }

private:
    void read(std::string_view bytes, const std::string& name);

    Element top_; // Of the type NoNode.
    String version_, encoding_, indent_;
    bool isStandalone_ = true;
};

std::ostream& operator<<(std::ostream& out, const Attribute& attribute);
std::ostream& operator<<(std::ostream& out, const Node& node);
std::ostream& operator<<(std::ostream& out, const Document& document);

} // namespace SimTK::inline carom_abi::Xml
