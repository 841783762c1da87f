// The input of a MultibodyGraphMaker, and access to its results.
#include "Simmath/graphs/MultibodyGraphMaker.h"

#include "SimTKcommon/errors/Checks.h"
#include "Simmath/graphs/detail/GraphData.h"

#include <ostream>
#include <utility>

namespace SimTK::inline carom_abi {

using carom::detail::failArgument;

namespace {

template <class Item>
const Item& numbered(const char* what, const std::vector<Item>& items, int number) {
    carom::detail::requireIndex(what, number, std::ssize(items));
    return items[number];
}

} // namespace

MultibodyGraphMaker::MultibodyGraphMaker() : data_(std::make_unique<Data>()) {
    addJointType("weld", 0, true);
    addJointType("free", 6, true);
}

MultibodyGraphMaker::MultibodyGraphMaker(const MultibodyGraphMaker& other) : MultibodyGraphMaker() {
    *this = other;
}
MultibodyGraphMaker::~MultibodyGraphMaker() = default;

MultibodyGraphMaker& MultibodyGraphMaker::operator=(const MultibodyGraphMaker& other) {
    if (this == &other) return *this;
    *data_ = *other.data_;
    for (Mobilizer& mobilizer : data_->mobilizers) mobilizer.graph_ = this;
    for (LoopConstraint& loop : data_->loops) loop.graph_ = this;
    return *this;
}

void MultibodyGraphMaker::setWeldJointTypeName(const std::string& name) {
    Data fresh;
    fresh.types.add("joint type", {name, 0, true, nullptr});
    fresh.types.add("joint type", getJointType(1));
    *data_ = std::move(fresh);
}

void MultibodyGraphMaker::setFreeJointTypeName(const std::string& name) {
    Data fresh;
    fresh.types.add("joint type", getJointType(0));
    fresh.types.add("joint type", {name, 6, true, nullptr});
    *data_ = std::move(fresh);
}

int MultibodyGraphMaker::addJointType(const std::string& name, int numMobilities,
                                      bool haveGoodLoopJointAvailable, void* userRef) {
    if (numMobilities < 0 || numMobilities > 6)
        failArgument("The joint type \"{}\" has {} mobilities. Give it from 0 to 6.", name,
                     numMobilities);
    return data_->types.add("joint type",
                            {name, numMobilities, haveGoodLoopJointAvailable, userRef});
}

void MultibodyGraphMaker::addBody(const std::string& name, double mass, bool mustBeBaseBody,
                                  void* userRef) {
    const bool isGround = getNumBodies() == 0;
    if (!isGround && !(mass >= 0))
        failArgument("The mass of the body \"{}\" is {}. Give zero or a positive mass.", name,
                     carom::detail::Shown{mass});
    clearGraph();
    data_->bodies.add("body", isGround ? Body{.name = name,
                                              .mass = HUGE_VAL,
                                              .mustBeBaseBody = false,
                                              .userRef = userRef,
                                              .level = 0}
                                       : Body{name, mass, mustBeBaseBody, userRef});
}

void MultibodyGraphMaker::addJoint(const std::string& name, const std::string& type,
                                   const std::string& parentBodyName,
                                   const std::string& childBodyName, bool mustBeLoopJoint,
                                   void* userRef) {
    clearGraph();
    if (getJointTypeNum(type) < 0)
        failArgument("The joint \"{}\" has the unknown type \"{}\". Call addJointType first.", name,
                     type);
    for (const std::string* body : {&parentBodyName, &childBodyName})
        if (getBodyNum(*body) < 0)
            failArgument("The joint \"{}\" names the unknown body \"{}\". Call addBody first.",
                         name, *body);
    if (parentBodyName == childBodyName)
        failArgument("The joint \"{}\" joins the body \"{}\" to itself. Give it two bodies.", name,
                     parentBodyName);
    data_->addJoint({name, mustBeLoopJoint, userRef, getBodyNum(parentBodyName),
                     getBodyNum(childBodyName), getJointTypeNum(type)});
}

bool MultibodyGraphMaker::deleteBody(const std::string& name) {
    const int number = getBodyNum(name);
    if (number < 0) return false;
    if (number == 0 && getNumBodies() > 1)
        failArgument("The body \"{}\" is Ground. Delete the others first.", name);
    const auto isNamed = [wanted = name](const Body& body) {
        return body.name == wanted;
    }; // It may be the body's own string.
    clearGraph();
    data_->joints.removeIf([&](const Joint& joint) {
        return joint.parentBodyNum == number || joint.childBodyNum == number;
    });
    data_->bodies.removeIf(isNamed);
    for (Joint& joint : data_->joints.items)
        for (int* body : {&joint.parentBodyNum, &joint.childBodyNum})
            *body -= *body > number ? 1 : 0;
    data_->relink();
    return true;
}

bool MultibodyGraphMaker::deleteJoint(const std::string& name) {
    if (getJointNum(name) < 0) return false;
    const auto isNamed = [wanted = name](const Joint& joint) { return joint.name == wanted; };
    clearGraph();
    data_->joints.removeIf(isNamed);
    data_->relink();
    return true;
}

void MultibodyGraphMaker::clearGraph() {
    if (!std::exchange(data_->hasGraph, false)) return;
    data_->mobilizers.clear();
    data_->loops.clear();
    data_->bodies.removeIf([](const Body& body) { return body.isSlave(); });
    data_->joints.removeIf([](const Joint& joint) { return joint.isAddedBaseJoint; });
    for (Body& body : data_->bodies.items) {
        body.level = &body == &data_->bodies[0] ? 0 : -1;
        body.mobilizer = -1;
        body.slaves.clear();
    }
    for (Joint& joint : data_->joints.items) joint.mobilizer = joint.loopConstraint = -1;
    data_->relink();
}

void MultibodyGraphMaker::dumpGraph(std::ostream& out) const {
    out << fmt::format("{} bodies, {} joints, {} mobilizers, {} loop constraints\n", getNumBodies(),
                       getNumJoints(), getNumMobilizers(), getNumLoopConstraints());
    for (int i = 0; const Mobilizer& mobilizer : data_->mobilizers)
        out << fmt::format(
            "mobilizer {}, level {}: {} -> {} by {} ({}{}{})\n", i++, mobilizer.getLevel(),
            getBody(mobilizer.inboard_).name, getBody(mobilizer.outboard_).name,
            mobilizer.joint().name, mobilizer.getJointTypeName(),
            mobilizer.isReversed_ ? ", reversed" : "",
            mobilizer.isSlaveMobilizer() ? ", to be welded to " + mobilizer.master().name : "");
    for (int i = 0; const LoopConstraint& loop : data_->loops)
        out << fmt::format("loop constraint {}: {} -> {} by {} ({})\n", i++,
                           getBody(loop.joint().parentBodyNum).name,
                           getBody(loop.joint().childBodyNum).name, loop.joint().name,
                           loop.getJointTypeName());
}

int MultibodyGraphMaker::getNumMobilizers() const {
    return static_cast<int>(data_->mobilizers.size());
}
int MultibodyGraphMaker::getNumLoopConstraints() const {
    return static_cast<int>(data_->loops.size());
}
int MultibodyGraphMaker::getNumBodies() const { return data_->bodies.size(); }
int MultibodyGraphMaker::getNumJoints() const { return data_->joints.size(); }
int MultibodyGraphMaker::getNumJointTypes() const { return data_->types.size(); }
int MultibodyGraphMaker::getBodyNum(const std::string& name) const {
    return data_->bodies.find(name);
}
int MultibodyGraphMaker::getJointNum(const std::string& name) const {
    return data_->joints.find(name);
}
int MultibodyGraphMaker::getJointTypeNum(const std::string& name) const {
    return data_->types.find(name);
}

const MultibodyGraphMaker::Mobilizer& MultibodyGraphMaker::getMobilizer(int number) const {
    return numbered("A mobilizer of a graph", data_->mobilizers, number);
}
const MultibodyGraphMaker::LoopConstraint&
MultibodyGraphMaker::getLoopConstraint(int number) const {
    return numbered("A loop constraint of a graph", data_->loops, number);
}
const MultibodyGraphMaker::Body& MultibodyGraphMaker::getBody(int number) const {
    return numbered("A body of a graph", data_->bodies.items, number);
}
const MultibodyGraphMaker::Joint& MultibodyGraphMaker::getJoint(int number) const {
    return numbered("A joint of a graph", data_->joints.items, number);
}
const MultibodyGraphMaker::JointType& MultibodyGraphMaker::getJointType(int number) const {
    return numbered("A joint type of a graph", data_->types.items, number);
}

} // namespace SimTK::inline carom_abi
