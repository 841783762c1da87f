// The tree behind the Xml classes. pugixml's own cannot serve: its nodes belong to one document for
// life, while Simbody's are made alone and move between documents.
#pragma once

#include "SimTKcommon/xml/Xml.h"

#include <list>

namespace carom::detail {

/// Also an attribute, or the top of a Document. Both have the type NoNode.
struct XmlNode : std::enable_shared_from_this<XmlNode> {
    using List = std::list<std::shared_ptr<XmlNode>>;

    XmlNode(Xml::NodeType givenType, String givenText)
        : type(givenType), text(std::move(givenText)) {}
    XmlNode(const XmlNode&) = delete;
    XmlNode& operator=(const XmlNode&) = delete;
    ~XmlNode();

    XmlNode& insert(List::iterator before, std::shared_ptr<XmlNode> orphan);
    XmlNode& append(Xml::NodeType childType, String childText);
    void leaveParent();
    /// That list of this node's in which the other belongs.
    List& listFor(const XmlNode& other) {
        return other.type == Xml::NoNode ? attributes : children;
    }
    /// Such as "/robot/link[2]/mass", or "/robot/@name".
    std::string describe() const;

    Xml::NodeType type;
    String text;             ///< The tag, name or contents.
    String value;            ///< Of an attribute.
    bool isVerbatim = false; ///< Of text that is written as CDATA, to keep its white space.
    List attributes, children;
    XmlNode* parent = nullptr;
    List::iterator place; ///< In its parent's list.
};

/// Calls visit(child, made) for each descendant, parents first, where `made` is what the call for
/// its parent returned.
template <class Made, class Visit>
void forEachXmlDescendant(const XmlNode& top, Made made, Visit visit) {
    std::vector<std::pair<const XmlNode*, Made>> open{{&top, made}};
    while (!open.empty()) {
        const auto [node, own] = open.back();
        open.pop_back();
        for (const XmlNode::List* list : {&node->attributes, &node->children})
            for (const auto& child : *list) open.emplace_back(child.get(), visit(*child, own));
    }
}

} // namespace carom::detail
