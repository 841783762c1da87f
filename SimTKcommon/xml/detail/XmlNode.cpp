#include "SimTKcommon/xml/detail/XmlNode.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"

namespace carom::detail {

// It takes over the descendants that die with it, so that a deep tree needs no deep stack.
XmlNode::~XmlNode() {
    for (children.splice(children.end(), attributes); !children.empty(); children.pop_front()) {
        const std::shared_ptr<XmlNode>& child = children.front();
        child->parent = nullptr;
        if (child.use_count() == 1) children.splice(children.end(), child->children);
    }
}

XmlNode& XmlNode::insert(List::iterator before, std::shared_ptr<XmlNode> orphan) {
    XmlNode& child = *orphan;
    child.place = listFor(child).insert(before, std::move(orphan));
    child.parent = this;
    return child;
}

XmlNode& XmlNode::append(Xml::NodeType childType, String childText) {
    const auto child = std::make_shared<XmlNode>(childType, std::move(childText));
    return insert(listFor(*child).end(), child);
}

void XmlNode::leaveParent() { std::exchange(parent, nullptr)->listFor(*this).erase(place); }

std::string XmlNode::describe() const {
    std::string path;
    for (const XmlNode* at = this; at && !at->text.empty(); at = at->parent) {
        std::ptrdiff_t twinsBefore = 0;
        if (at->parent)
            twinsBefore = std::count_if(at->parent->listFor(*at).begin(), at->place,
                                        [&](const auto& other) { return other->text == at->text; });
        path.insert(0, fmt::format("/{}{}{}", at->type == Xml::NoNode ? "@" : "",
                                   printable(at->text, 60),
                                   twinsBefore > 0 ? fmt::format("[{}]", twinsBefore + 1) : ""));
    }
    return path;
}

XmlHandle::XmlHandle(XmlNode* node) : node_(node ? node->shared_from_this() : nullptr) {}

bool XmlHandle::isOrphan() const { return node_ && !node_->parent; }

XmlNode& XmlHandle::node() const {
    if (!node_)
        fail("An Xml handle or iterator refers to nothing. Ask isValid() first, or compare it with "
             "the end.");
    return *node_;
}

XmlNode* findXmlSibling(const XmlHandle& from, bool forward, int types, const String& name) {
    const XmlNode& start = from.node();
    if (!start.parent) return nullptr;
    XmlNode::List& list = start.parent->listFor(start);
    for (auto at = start.place; forward ? ++at != list.end() : at != list.begin();) {
        XmlNode& other = forward ? **at : **--at;
        if ((other.type == Xml::NoNode || (other.type & types) != 0) &&
            (name.empty() || other.text == name))
            return &other;
    }
    return nullptr;
}

void failXmlValue(const XmlHandle& holder, const String& value) {
    fail("Xml: {} is \"{}\", which is not one value of the type asked for. Correct it.",
         holder.node().describe(), printable(value, 60));
}

} // namespace carom::detail
