#pragma once

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/graphs/MultibodyGraphMaker.h"

#include <unordered_map>

namespace carom::detail {

/// Items that are found by number or by name.
template <class Item> struct NamedList {
    int size() const { return static_cast<int>(items.size()); }
    Item& operator[](int number) { return items[number]; }
    int find(const std::string& name) const {
        const auto found = numbers.find(name);
        return found == numbers.end() ? -1 : found->second;
    }
    int add(const char* kind, Item item) {
        if (!numbers.emplace(item.name, size()).second)
            failArgument("There is already a {} named \"{}\". Give each its own name.", kind,
                         item.name);
        items.push_back(std::move(item));
        return size() - 1;
    }
    /// Those that remain move up.
    template <class Predicate> void removeIf(const Predicate& isRemoved) {
        std::erase_if(items, isRemoved);
        numbers.clear();
        for (int i = 0; i < size(); ++i) numbers.emplace(items[i].name, i);
    }

    std::vector<Item> items;
    std::unordered_map<std::string, int> numbers;
};

} // namespace carom::detail

struct SimTK::MultibodyGraphMaker::Data {
    void addJoint(Joint joint) {
        const int number = joints.add("joint", std::move(joint));
        link(number);
    }
    void link(int joint) {
        bodies[joints[joint].parentBodyNum].jointsAsParent.push_back(joint);
        bodies[joints[joint].childBodyNum].jointsAsChild.push_back(joint);
    }
    /// Lists each body's joints afresh, after some have been removed.
    void relink() {
        for (Body& body : bodies.items) body.jointsAsParent = body.jointsAsChild = {};
        for (int joint = 0; joint < joints.size(); ++joint) link(joint);
    }

    carom::detail::NamedList<Body> bodies;
    carom::detail::NamedList<Joint> joints;
    carom::detail::NamedList<JointType> types;
    std::vector<Mobilizer> mobilizers;
    std::vector<LoopConstraint> loops;
    bool hasGraph = false;
};
